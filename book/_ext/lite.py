"""Publish JupyterLite under `lite/`, and give each chapter a button that opens it."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from lite_packages import PRELOADED, write_packages
from sphinx.application import Sphinx
from webassembly import ROOT

#: Where `in_page.py` puts Pyodide, so that a reader downloads it only once.
PYODIDE_FOLDER = "_static/python/pyodide"
LOCK = "wheels/pyodide-lock.json"
EXTENSIONS = (
    "@jupyter-widgets/jupyterlab-manager",
    "@jupyterlite/pyodide-kernel-extension",
    "anywidget",
    "jupyterlab-myst",
)


def settings() -> dict[str, Any]:
    # JupyterLite resolves an address from its own folder only if it starts with "./".
    kernel = {
        "pyodideUrl": f"./../{PYODIDE_FOLDER}/pyodide.mjs",
        "loadPyodideOptions": {"lockFileURL": f"./{LOCK}", "packages": PRELOADED},
    }
    plugins = {"@jupyterlite/pyodide-kernel-extension:kernel": kernel}
    return {
        "jupyter-lite-schema-version": 0,
        "jupyter-config-data": {
            "litePluginSettings": plugins,
            "exposeAppInBrowser": True,
        },
    }


def write_lite(site: Path) -> None:
    """Add JupyterLite, with the book's notebooks, to a site that has Pyodide."""
    lite = site / "lite"
    shutil.rmtree(lite, ignore_errors=True)
    installed = Path(sys.prefix, "share", "jupyter", "labextensions")
    build = {
        "apps": ["lab"],
        "federated_extensions": [str(installed / name) for name in EXTENSIONS],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "output_dir": str(lite),
    }
    files = {
        "jupyter_lite_config.json": {"LiteBuildConfig": build},
        "jupyter-lite.json": settings(),
        "overrides.json": {
            "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True}
        },
    }
    with tempfile.TemporaryDirectory() as source:
        for name, content in files.items():
            Path(source, name).write_text(json.dumps(content), encoding="utf-8")
        copy = [sys.executable, "-m", "tools.lab", f"{source}/files"]
        subprocess.run(copy, cwd=ROOT, check=True)
        command = [
            sys.executable,
            "-m",
            "jupyterlite_core",
            "build",
            "--log-level=WARN",
        ]
        subprocess.run(command, cwd=source, check=True, stdout=subprocess.DEVNULL)
    write_packages(site / PYODIDE_FOLDER / "pyodide-lock.json", lite / LOCK)


def add_lite(app: Sphinx, error: Exception | None) -> None:
    # A preview is one page, built from a copy of the book.
    if error is None and Path(app.srcdir) == ROOT:
        write_lite(Path(app.outdir))


def add_button(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    if page.startswith("book/chapters/"):
        lab = context["pathto"]("lite/lab/index.html", resource=True)
        button = {
            "type": "link",
            "url": f"{lab}?path={page.removeprefix('book/')}.ipynb",
            "text": "Run",
            "tooltip": "Run this chapter in your browser, with JupyterLite",
            "icon": "fas fa-play",
            "label": "lite",
        }
        context["header_buttons"].insert(0, button)


def setup(app: Sphinx) -> dict[str, bool]:
    if shutil.which("npm"):  # which fetches Pyodide
        app.connect("html-page-context", add_button, priority=502)
        app.connect("build-finished", add_lite, priority=600)
    return {"parallel_read_safe": True, "parallel_write_safe": True}

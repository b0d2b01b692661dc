"""Build the book into `_build/html`, unless it is already built from these sources."""

import hashlib
import os
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from jupyter_book.sphinx import build_sphinx

from tools.contents import ROOT

SOURCES = (
    "_config.yml",
    "_toc.yml",
    "book/**/*",
    "cartlit/**/*",
    "benchmarks/**/*",
    "tools/*.py",
    "pyproject.toml",
)
LITTER = {"__pycache__", ".ipynb_checkpoints"}


def fingerprint(root: Path) -> str:
    """Return a hash of everything that the site is made from."""
    settings = [os.environ.get(f"CARTLIT_{name}") for name in ("REPOSITORY", "BRANCH")]
    versions = sorted(
        {f"{package.name} {package.version}" for package in distributions()}
    )
    digest = hashlib.sha256(repr([settings, versions, shutil.which("npm")]).encode())
    for path in sorted(path for pattern in SOURCES for path in root.glob(pattern)):
        if path.is_file() and not LITTER & set(path.parts):
            digest.update(bytes(path.relative_to(root)) + path.read_bytes())
    return digest.hexdigest()


def run_sphinx(root: Path, site: Path, **options: Any) -> bool:
    """Build the book at `root` afresh; return whether Sphinx was content."""
    status = build_sphinx(
        root,
        site,
        noconfig=True,
        path_config=root / "_config.yml",
        confoverrides={
            "external_toc_path": str(root / "_toc.yml"),
            "latex_individualpages": False,
        },
        freshenv=True,
        **options,
    )
    return status == 0


def build(root: Path = ROOT) -> Path:
    """Return the folder of an up-to-date site, which was built with no warning."""
    site, stamp = root / "_build" / "html", root / "_build" / "fingerprint"
    current = fingerprint(root)
    if not (site.exists() and stamp.exists() and stamp.read_text() == current):
        shutil.rmtree(site.parent, ignore_errors=True)
        if not run_sphinx(root, site, warningiserror=True, keep_going=True, jobs=2):
            sys.exit("The book did not build cleanly: see the messages above.")
        stamp.write_text(current)
    return site


if __name__ == "__main__":
    folder = build()
    print(f"\nThe book is built. Open {(folder / 'index.html').as_uri()}")
    print(f"To run Python in its pages, serve it: python -m http.server -d {folder}")

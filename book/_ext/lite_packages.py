"""Tell JupyterLite's Pyodide where each package is.

The site serves the kernel, cartlit, and whatever Pyodide's distribution lacks. The
rest, numpy, pandas, matplotlib and scikit-learn among them, come from there.
"""

import hashlib
import json
import shutil
import subprocess
import sys
from importlib.metadata import Distribution, distributions, version
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL, PYODIDE_VERSION
from offline import CACHE
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from webassembly import PYODIDE, PYTHON, cartlit_wheel

DISTRIBUTION = PYODIDE_CDN_URL.replace(PYODIDE_VERSION, PYODIDE.partition("@")[2])
KERNEL = ["micropip", "ipython", "jedi", "comm", "anywidget"]
#: What a kernel starts with. Pyodide loads any other package when a cell imports it.
PRELOADED = [*KERNEL, "cartlit", "matplotlib"]
ON_IMPORT = ["optuna"]
#: These hold only JavaScript, which JupyterLite has already.
FRONT_ENDS = {"jupyterlab-widgets", "widgetsnbextension"}
MARKERS = {"sys_platform": "emscripten", "python_version": PYTHON, "extra": ""}

Packages = dict[str, dict[str, Any]]


def pure_wheel(name: str, release: str) -> Path:
    """Return a package's wheel of plain Python, downloading it the first time."""
    folder = CACHE.with_name("wheels") / f"{name}-{release}"
    if not any(folder.glob("*.whl")):
        options = (
            "--quiet --disable-pip-version-check --no-deps --only-binary=:all: "
            f"--platform=any --python-version={PYTHON} {name}=={release}"
        )
        download = [sys.executable, "-m", "pip", "download", "--dest", str(folder)]
        subprocess.run([*download, *options.split()], check=True)
    return next(folder.glob("*.whl"))


def needs(package: Distribution) -> list[str]:
    """Return the names of what a package requires in the browser."""
    required = map(Requirement, package.requires or [])
    wanted = [r for r in required if not r.marker or r.marker.evaluate(MARKERS)]
    return sorted({canonicalize_name(r.name) for r in wanted} - FRONT_ENDS)


def new_entry(name: str, wheel: Path) -> dict[str, Any]:
    (package,) = distributions(path=[str(wheel)])
    return {
        "name": name,
        "version": package.version,
        "depends": needs(package),
        "imports": [name.replace("-", "_")],
        "install_dir": "site",
        "package_type": "package",
    }


def located(wheel: Path) -> dict[str, str]:
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    return {"file_name": wheel.name, "sha256": digest}


def serve(name: str, packages: Packages, folder: Path, *, whole: bool) -> None:
    """Serve a package and its needs: all if `whole`, or those that Pyodide lacks."""
    known = packages.get(name)
    if known is None or (whole and known["file_name"].startswith(DISTRIBUTION)):
        release = known["version"] if known else version(name)
        wheel = Path(shutil.copy(pure_wheel(name, release), folder))
        packages[name] = (known or new_entry(name, wheel)) | located(wheel)
        for needed in packages[name]["depends"]:
            serve(canonicalize_name(needed), packages, folder, whole=whole)


def write_packages(pyodide_lock: Path, site_lock: Path) -> None:
    """Write the site's own lock file, with the wheels that it serves beside it."""
    folder = site_lock.parent
    lock = json.loads(pyodide_lock.read_bytes())
    packages: Packages = lock["packages"]
    for entry in packages.values():
        entry["file_name"] = f"{DISTRIBUTION}/{entry['file_name']}"
    ours = cartlit_wheel(folder)
    packages["cartlit"] = new_entry("cartlit", ours) | located(ours)
    for name in [*PRELOADED, *ON_IMPORT, *packages["cartlit"]["depends"]]:
        serve(name, packages, folder, whole=name in KERNEL)
    site_lock.write_text(json.dumps(lock), encoding="utf-8")

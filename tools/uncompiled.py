"""Run chapters as JupyterLite must: no numba, no threads, and Pyodide's versions.

Other options, such as --cell-seconds=10 and --show, go to `tools.bare_run`.
"""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

from tools.contents import ROOT, notebooks

ENVIRONMENT = ROOT / ".cache" / "uncompiled"
PYTHON = ENVIRONMENT / "bin" / "python"
SETTINGS = {
    "PYTHONPATH": str(ROOT),
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def pyodide_versions() -> str:
    """Return the versions in `pyodide-lock.json`, as constraints for pip."""
    sys.path.append(str(ROOT / "book" / "_ext"))
    from offline import fetch
    from webassembly import PYODIDE

    with tarfile.open(fetch(PYODIDE, "npm")) as archive:
        lock = archive.extractfile("package/pyodide-lock.json")
        assert lock is not None
        packages = json.load(lock)["packages"].values()
    wheels = [each for each in packages if each["file_name"].endswith(".whl")]
    return "".join(f"{each['name']}=={each['version']}\n" for each in wheels)


def requirements() -> list[str]:
    """Return what the chapters need on WebAssembly, with the bounds that we declare."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    lines = project["dependencies"] + extras["plot"] + extras["widgets"]
    return [
        f"{each.name}{each.specifier}"
        for each in map(Requirement, lines + extras["chapters"])
        if each.name != "cartlit"
        and (not each.marker or each.marker.evaluate({"sys_platform": "emscripten"}))
    ]


def make_environment(python: str) -> None:
    """Build the environment, unless it already holds what is wanted."""
    pins, wanted = pyodide_versions(), requirements()
    stamp, constraints = ENVIRONMENT / "installed", ENVIRONMENT / "constraints.txt"
    if stamp.exists() and stamp.read_text() == repr((pins, wanted)):
        return
    subprocess.run([python, "-m", "venv", "--clear", ENVIRONMENT], check=True)
    constraints.write_text(pins)
    install = ["-m", "pip", "install", "--quiet", "--constraint", str(constraints)]
    subprocess.run([PYTHON, *install, *wanted], check=True)
    # Listing the fonts takes a thread, once. Pyodide's matplotlib comes with its list.
    subprocess.run([PYTHON, "-c", "import matplotlib.font_manager"], check=True)
    stamp.write_text(repr((pins, wanted)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", type=Path, help="by default, all")
    parser.add_argument("--python", default="python3.14", help="3.12 or later")
    given, options = parser.parse_known_args()
    make_environment(given.python)
    every = [path for path in notebooks() if path.parent.name == "chapters"]
    failed = []
    for path in given.chapters or every:
        print(path.name, flush=True)
        command = [PYTHON, "-m", "tools.bare_run", path.resolve(), *options]
        if subprocess.run(command, env=os.environ | SETTINGS).returncode:
            failed.append(path.name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()

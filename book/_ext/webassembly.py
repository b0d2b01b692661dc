"""The parts of a Python that runs in the browser: Pyodide, numpy and cartlit."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from offline import CACHE, fetch

ROOT = Path(__file__).resolve().parents[2]
PYODIDE = "pyodide@314.0.7"
NUMPY = "2.6.0"
#: What a wheel must be built for to load in this Pyodide.
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"
PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)


def _pip(*arguments: str | Path) -> None:
    options = "--quiet", "--disable-pip-version-check", "--no-deps"
    subprocess.run([sys.executable, "-m", "pip", *arguments, *options], check=True)


def unpack_pyodide(folder: Path, npm: str) -> None:
    """Put Pyodide's own files in a folder. They include no package but the stdlib."""
    folder.mkdir(parents=True, exist_ok=True)
    with tarfile.open(fetch(PYODIDE, npm)) as archive:
        for name in PYODIDE_FILES:
            content = archive.extractfile(f"package/{name}")
            assert content is not None, f"{name} is not a file in {PYODIDE}"
            (folder / name).write_bytes(content.read())


def numpy_wheel() -> Path:
    """Return numpy's wheel for WebAssembly, downloading it the first time."""
    folder, pattern = CACHE.with_name("wheels"), f"numpy-{NUMPY}-*-{PLATFORM}.whl"
    if not any(folder.glob(pattern)):
        target = "--python-version", PYTHON, "--platform", PLATFORM
        _pip("download", f"numpy=={NUMPY}", *target, "--dest", folder)
    return next(folder.glob(pattern))


def cartlit_wheel(folder: Path) -> Path:
    """Build cartlit's wheel into a folder, and return it."""
    # From a copy, as setuptools would keep deleted modules in the project's `build`.
    with tempfile.TemporaryDirectory() as copy:
        litter = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(ROOT / "cartlit", Path(copy, "cartlit"), ignore=litter)
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(ROOT / name, copy)
        _pip("wheel", copy, "--no-build-isolation", "--wheel-dir", Path(copy, "dist"))
        folder.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(next(Path(copy).glob("dist/*.whl")), folder))

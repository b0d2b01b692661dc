"""Keep compiled entries on disk.

numba writes and reads the files. But it misses an edit to another source file, passes
over a folder that it cannot write to, and runs a damaged file. So each entry has a
folder named for all that its code depends on, and sealed with a checksum.
"""

import hashlib
import inspect
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core import caching

PACKAGE = Path(__file__).parents[1]
SEAL = "checksum"
CODE_FILES = "*.nb[ic]"
PLACES: tuple[Any, ...] = (
    caching.UserProvidedCacheLocator,  # NUMBA_CACHE_DIR
    caching.InTreeCacheLocator,
    caching.UserWideCacheLocator,
)
_config: Any = numba.config  # its settings are made at run time


def _digest(files: Iterable[Path]) -> bytes:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(files)))).digest()


def _processor() -> tuple[object, ...]:
    """Return what numba compiles for: this processor, unless its settings name one."""
    features = _config.CPU_FEATURES
    if features is None:
        features = llvm.get_host_cpu_features().flatten(), bool(_config.ENABLE_AVX)
    name = _config.CPU_NAME or llvm.get_host_cpu_name()
    return llvm.get_process_triple(), name, features


def _engine_key() -> str:
    source = _digest([*PACKAGE.glob("jit/*.py"), *PACKAGE.glob("core/**/*.py")])
    python = sys.implementation.cache_tag, getattr(sys, "abiflags", "")
    everything = repr((source, numba.__version__, python, _processor()))
    return hashlib.sha256(everything.encode()).hexdigest()[:16]


# Taken on import, so that a later edit cannot lend its name to the code in memory.
ENGINE_KEY = _engine_key()


@dataclass
class Locator:
    """An entry's folder, in the form that numba asks of a cache locator."""

    folder: Path

    @classmethod
    def from_function(
        cls, function: Callable[..., Any], source: str
    ) -> "Locator | None":
        """Return the first folder that holds `function` whole, or else could."""
        if not Path(source).is_relative_to(PACKAGE) or not Path(source).exists():
            return None
        if function.__closure__:  # it may hold a user's code
            return None
        name = Path(ENGINE_KEY, f"{Path(source).stem}.{function.__name__}")
        for place in PLACES if _config.CACHE_DIR else PLACES[1:]:
            locator = cls(place(function, source).get_cache_path() / name)
            with suppress(OSError):
                if not locator.is_sealed():
                    locator.ensure_cache_path()
                return locator
        return None

    def get_cache_path(self) -> str:
        return str(self.folder)

    def ensure_cache_path(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=self.folder).close()

    def get_source_stamp(self) -> str:
        return ENGINE_KEY

    def get_disambiguator(self) -> str:
        return "0"

    def is_sealed(self) -> bool:
        with suppress(OSError):
            files = list(self.folder.glob(CODE_FILES))
            return bool(files) and (self.folder / SEAL).read_bytes() == _digest(files)
        return False

    def seal(self) -> None:
        (self.folder / SEAL).write_bytes(_digest(self.folder.glob(CODE_FILES)))

    def empty(self) -> None:
        for file in self.folder.glob(CODE_FILES):
            file.unlink(missing_ok=True)


def is_cached(function: Callable[..., Any]) -> bool:
    """Return whether `function` can be loaded, with no wait for the compiler."""
    locator = Locator.from_function(function, inspect.getfile(function))
    return locator is not None and locator.is_sealed()


def is_awaited(function: Callable[..., Any]) -> bool:
    """Return whether `function` has a place on disk, which it does not yet fill."""
    locator = Locator.from_function(function, inspect.getfile(function))
    return locator is not None and not locator.is_sealed()


def load_or_compile(dispatcher: Any, signature: tuple[Any, ...]) -> None:
    """Give `dispatcher` its code, and leave that on disk where it can be written."""
    function = dispatcher.py_func
    locator = Locator.from_function(function, inspect.getfile(function))
    if locator is not None and locator.is_sealed():
        _enable_caching(dispatcher)
    elif locator is not None:
        with suppress(OSError):  # a full disk loses only the copy
            locator.empty()
            _enable_caching(dispatcher)
            dispatcher.compile(signature)
            locator.seal()
    dispatcher.compile(signature)  # does nothing the second time


def _enable_caching(dispatcher: Any) -> None:
    # The setting is global, so numba's own locators stay on it for other threads.
    before = _config.CACHE_LOCATOR_CLASSES
    others = before or ",".join(place.__name__ for place in PLACES)
    _config.CACHE_LOCATOR_CLASSES = f"{__name__}.{Locator.__name__},{others}"
    try:
        dispatcher.enable_caching()
    finally:
        _config.CACHE_LOCATOR_CLASSES = before

"""When to compile: an entry runs as plain Python until compiling is worth the wait."""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from cartlit.jit import plain_backend
from cartlit.jit.backend import NOTICE, backend

# Plain Python grows trees on this many cells in a few seconds, well before the compiler
# would finish.
SMALL_JOB_CELLS = 50_000
PATIENCE_SECONDS = 8.0

_unbuilt: list["ScheduledEntry"] = []
_building = threading.RLock()


def compile_engine() -> None:
    """Compile the whole engine now, or load it from disk, rather than on first need."""
    if ScheduledEntry.is_suspended:
        return
    with _building:
        missing = [each for each in _unbuilt if not backend.is_cached(each.function)]
        collects = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects, and keeps most of them
        try:
            if missing:
                print(NOTICE, end="", file=sys.stderr, flush=True)
                # The longest function, with its kernels, is over half of the work.
                missing.sort(key=lambda each: -len(each.function.__code__.co_code))
                with backend.compiling_aside([each.function for each in missing[1:]]):
                    missing[0].build()
            while _unbuilt:
                _unbuilt[0].build()
        finally:
            if collects:
                gc.enable()


def compile_only(names: list[tuple[str, str]]) -> None:
    """Compile some entries, each known by its module and name, and then exit."""
    gc.disable()
    for module, _ in names:
        import_module(module)
    for entry in _unbuilt.copy():
        if (entry.function.__module__, entry.function.__name__) in names:
            entry.build()
    os._exit(0)  # freeing the compiler's objects would take a second


def expect_job(n_cells: int) -> None:
    """Compile now if a job on `n_cells`, over all its trees, would be slow without."""
    if n_cells > SMALL_JOB_CELLS or ScheduledEntry.plain_seconds > PATIENCE_SECONDS:
        compile_engine()


class ScheduledEntry:
    """An entry, whose `run` becomes the back end's own function once that is built."""

    plain_seconds = 0.0  # spent by all entries together
    is_suspended = False  # a reader has edited the core, so nothing compiled may run

    def __init__(
        self, function: Callable[..., Any], builder: Callable[..., Any]
    ) -> None:
        self.function, self.builder = function, builder
        self.run: Callable[..., Any] = self._run_first
        _unbuilt.append(self)

    def build(self) -> None:
        self.run = self.builder(self.function)
        _unbuilt.remove(self)

    def _run_first(self, *arguments: Any) -> Any:
        with _building:
            if self.run == self._run_first:  # or another thread came sooner
                if backend.is_cached(self.function):
                    self.build()
                else:
                    self.run = self._run_unbuilt
        return self.run(*arguments)

    def _run_unbuilt(self, *arguments: Any) -> Any:
        """Compile, or do without. The first argument shows the job's size."""
        expect_job(arguments[0].size)
        if self.run != self._run_unbuilt:
            return self.run(*arguments)
        began = time.perf_counter()
        result = plain_backend.build(self.function)(*arguments)
        ScheduledEntry.plain_seconds += time.perf_counter() - began
        return result

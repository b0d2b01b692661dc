"""Share the compiling with a second process, whose work arrives through the cache."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from cartlit.jit import numba_cache

_HELPER = "from cartlit.jit.schedule import compile_only; compile_only({!r})"


@contextmanager
def compiling_aside(functions: list[Callable[..., Any]]) -> Iterator[None]:
    """Have another process compile `functions`, and wait for it at the block's end.

    Nothing rests on it: whatever it fails to leave in the cache is compiled here.
    """
    wanted = filter(numba_cache.is_awaited, functions)
    helper = _start([(each.__module__, each.__name__) for each in wanted])
    try:
        yield
        if helper:
            helper.wait()
    finally:
        if helper:
            helper.kill()
            helper.wait()


def _start(names: list[tuple[str, str]]) -> subprocess.Popen | None:
    is_python = sys.executable and not getattr(sys, "frozen", False)
    if names and is_python and os.cpu_count() != 1:
        with suppress(OSError):
            return subprocess.Popen(
                [sys.executable, "-P", "-c", _HELPER.format(names)],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
    return None

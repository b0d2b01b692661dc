"""The back end that compiles nothing."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np


def add_kernel(
    function: Callable[..., Any],
    *,
    inlined: bool,
    allocates: bool,
    reorders: bool = False,
) -> None:
    """Python can call a kernel as it is."""


def users_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Python can call a user's function as it is."""
    return function


def add_instruction(function: Callable[..., Any]) -> None:
    """Python has no special instructions."""


def is_cached(function: Callable[..., Any]) -> bool:
    """Nothing is kept on disk."""
    return False


def compiling_aside(functions: object) -> AbstractContextManager[None]:
    """There is no compiling to share."""
    return nullcontext()


def address_of(function: Callable[..., Any]) -> int:
    """Python calls a formula as it is."""
    return 0


def build(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return `function`, as silent about overflow and 0/0 as compiled code is."""
    return np.errstate(all="ignore")(function)

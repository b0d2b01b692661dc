"""The marks that the core puts on its functions."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from cartlit.jit import plain_backend
from cartlit.jit.backend import backend
from cartlit.jit.schedule import ScheduledEntry

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Let compiled code call `function`, which must allocate no array."""
    backend.add_kernel(function, inlined=False, allocates=False)
    return function


def inlined_kernel(function: F) -> F:
    """Like `kernel`, for a function so hot that a call would cost more than it."""
    backend.add_kernel(function, inlined=True, allocates=False)
    return function


def summing_kernel(function: F) -> F:
    """Like `kernel`, and its sums may be added in any order, so several at a time."""
    backend.add_kernel(function, inlined=False, allocates=False, reorders=True)
    return function


def allocating_kernel(function: F) -> F:
    """Like `kernel`, for a function that makes temporary arrays."""
    backend.add_kernel(function, inlined=False, allocates=True)
    return function


def formula(function: F) -> F:
    """Like `inlined_kernel`, and compiled so that the engine can call its address."""
    if function.__module__.startswith("cartlit."):  # others compile when first used
        ScheduledEntry(function, backend.address_of)
    return inlined_kernel(function)


def users_kernel(function: F) -> F:
    """Return a form of a user's Python `function` that a formula can call.

    The result is the same object until a variable that `function` reads changes.
    """
    return cast(F, backend.users_kernel(function))


def compile_formula(function: Callable[..., Any]) -> None:
    """Compile a formula now, and raise whatever the compiler does."""
    backend.address_of(function)


def compiled(function: F) -> F:
    """Compile `function` for calls from Python. In a notebook it stays plain Python."""
    if function.__module__ == "__main__":
        return function
    scheduled = ScheduledEntry(function, backend.build)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if scheduled.is_suspended:
            return plain_backend.build(function)(*arguments)
        return scheduled.run(*arguments)

    return cast(F, call)


def prefetch(array: np.ndarray, index: int) -> None:
    """Compiled, start bringing `array[index]` into the cache. It changes no result."""


def add_pair(array: np.ndarray, index: int, first: float, second: float) -> None:
    """Add two numbers to `array[index]` and its neighbour; compiled, in one step."""
    array[index] += first
    array[index + 1] += second


backend.add_instruction(prefetch)
backend.add_instruction(add_pair)

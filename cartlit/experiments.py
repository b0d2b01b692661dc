"""One switch for the size of the book's experiments, which are slow uncompiled."""

from typing import TypeVar

from cartlit.jit import plain_backend
from cartlit.jit.backend import backend
from cartlit.jit.schedule import ScheduledEntry

__all__ = ["is_full_size", "sized"]

T = TypeVar("T")


def is_full_size() -> bool:
    """Return whether the engine is compiled, so that experiments run in full."""
    return backend is not plain_backend and not ScheduledEntry.is_suspended


def sized(full: T, small: T) -> T:
    """Return an experiment's full size or, with a word to the reader, its small one."""
    if is_full_size():
        return full
    print(
        f"Without a compiler this is cut from {full} to {small}, so results that "
        "follow from it will differ from the text's."
    )
    return small

# Generated from the chapter "Sorting once".
# Edit book/chapters/sorting-once.ipynb, not this file.
"""An entry of a sorted column: one integer that holds a value's rank and its row."""

import numpy as np

from cartlit.jit import Ints, inlined_kernel, prefetch, signed

__all__ = [
    "GAP",
    "LONG",
    "ROW_BITS",
    "ROW_MASK",
    "count_present",
    "is_boundary",
    "is_constant",
    "look_ahead",
    "pack",
    "rank_of",
    "row_of",
]

ROW_BITS = 32
ROW_MASK = 2**ROW_BITS - 1


@inlined_kernel
def pack(rank: int, row: int) -> int:
    """Return one integer that holds both a rank and a row."""
    return signed(rank) << ROW_BITS | row


@inlined_kernel
def rank_of(packed: int) -> int:
    """Return an entry's rank. Equal values have equal ranks."""
    return packed >> ROW_BITS


@inlined_kernel
def row_of(packed: int) -> int:
    """Return an entry's row."""
    return packed & ROW_MASK


@inlined_kernel
def is_boundary(column: Ints, position: int) -> bool:
    """Return whether a cut fits between the first `position` entries and the rest."""
    return rank_of(column[position - 1]) != rank_of(column[position])


@inlined_kernel
def is_constant(column: Ints) -> bool:
    """Return whether a sorted column offers no place to cut."""
    return len(column) == 0 or rank_of(column[0]) == rank_of(column[-1])


GAP = 2**31 - 1  # the rank of a missing value, above every other


@inlined_kernel
def count_present(column: Ints) -> int:
    """Return how many entries have a value; the gaps sort last."""
    if rank_of(column[-1]) != GAP:
        return len(column)
    low, high = 0, len(column) - 1
    while low < high:
        middle = (low + high) >> 1
        if rank_of(column[middle]) == GAP:
            high = middle
        else:
            low = middle + 1
    return low


LONG = 2**20


@inlined_kernel
def look_ahead(column: Ints, position: int, by_row: np.ndarray) -> None:
    """In a very long column, start fetching what an entry further on will need."""
    if position < (len(column) > LONG) * (len(column) - 128):
        prefetch(by_row, row_of(column[position + 128]))

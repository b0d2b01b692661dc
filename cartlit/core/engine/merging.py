# Generated from the chapter "Count, do not sort".
# Edit book/chapters/counting.ipynb, not this file.
"""Replace equal rows by one, with a frequency."""

from typing import Annotated, NamedTuple

import numpy as np

from cartlit.core.engine.counting import MIXER, Bits
from cartlit.core.engine.threads import in_threads
from cartlit.jit import (
    Floats,
    IntMatrix,
    Ints,
    Table,
    compiled,
    inlined_kernel,
    prefetch,
    unsigned,
)

__all__ = [
    "TILE",
    "Kinds",
    "Rows",
    "count_kinds",
    "first_slots",
    "kinds_of",
    "merged_rows",
]


class Kinds(NamedTuple):
    """The different rows met so far, as bits with the target last, and their copies."""

    slots: Annotated[np.ndarray, np.int32, 1]
    bits: IntMatrix
    copies: Floats
    tile: Ints


TILE = 128  # rows


@inlined_kernel
def first_slots(bits: Bits, target: Ints, first: int, kinds: Kinds) -> None:
    """Write where to look for a tile's rows, and start fetching those slots."""
    n_rows, keys = min(TILE, len(bits) - first), kinds.tile
    for row in range(n_rows):
        keys[row] = target[unsigned(first + row)]
    for j in range(bits.shape[1]):
        column = bits[first:, j]
        for row in range(n_rows):
            keys[row] = (keys[row] ^ keys[row] >> 32) * MIXER + column[row]
    for row in range(n_rows):
        key = unsigned((keys[row] ^ keys[row] >> 32) * MIXER) >> unsigned(32)
        keys[row] = key * unsigned(len(kinds.slots)) >> unsigned(32)
        prefetch(kinds.slots, keys[row])


@compiled
def count_kinds(bits: Bits, target: Ints, copies: Floats, kinds: Kinds) -> int:
    """Add up the copies of each kind of row; return the kinds, or 0 if too many."""
    n_kinds, last, n_slots = 0, bits.shape[1], unsigned(len(kinds.slots))
    for row in range(len(bits)):
        if row % TILE == 0:
            first_slots(bits, target, row, kinds)
        if copies[row] == 0:
            continue
        slot = unsigned(kinds.tile[row % TILE])
        while kinds.slots[slot] > 0:
            own = kinds.bits[unsigned(kinds.slots[slot] - 1)]
            differs = own[last] ^ target[row]
            for j in range(last):
                differs |= own[j] ^ bits[row, j]
            if differs == 0:
                break
            slot = (slot + unsigned(1)) % n_slots
        else:
            if n_kinds == len(kinds.copies):
                return 0
            for j in range(last + 1):
                kinds.bits[n_kinds, j] = bits[row, j] if j < last else target[row]
            kinds.copies[n_kinds], n_kinds = 0.0, n_kinds + 1
            kinds.slots[slot] = n_kinds
        kinds.copies[unsigned(kinds.slots[slot] - 1)] += copies[row]
    return n_kinds


Rows = tuple[Table, Floats, Floats]  # a table, its target, and each row's copies


def kinds_of(rows: Rows, most: int) -> Rows | None:
    """Return each kind of row in the order first met, or None if there are too many."""
    table, target, copies = rows
    most = min(most, len(table))
    kinds = Kinds(
        np.zeros(2 * most, np.int32),
        np.empty((most, table.shape[1] + 1), np.int64),
        np.empty(most),
        np.empty(TILE, np.int64),
    )
    target, copies = (
        np.array(target, order="C", copy=None),
        np.ascontiguousarray(copies),
    )
    n_kinds = count_kinds(table.view(np.int64), target.view(np.int64), copies, kinds)
    if n_kinds == 0 and copies.any():
        return None
    found = kinds.bits[:n_kinds].view(np.float64)
    return found[:, :-1], found[:, -1].copy(), kinds.copies[:n_kinds]


def merged_rows(rows: Rows, most: int, n_threads: int) -> Rows | None:
    """Do as `kinds_of`, unless a sample shows that there are too many kinds."""
    table, target, copies = rows
    step = int(len(table) ** 0.5) // 8 + 1
    sample = kinds_of((table[::step], target[::step], copies[::step]), len(table))
    assert sample is not None
    once, twice = (np.count_nonzero(sample[2] == times) for times in (1, 2))
    if len(sample[2]) + once * once / (2 * twice + 1) > most:
        return None
    blocks = zip(*(np.array_split(each, n_threads) for each in rows))
    found = in_threads(lambda block: kinds_of(block, most), blocks, n_threads)
    if any(block is None for block in found):
        return None
    table, target, copies = (np.concatenate(each) for each in zip(*found))
    return kinds_of((table, target, copies), most)

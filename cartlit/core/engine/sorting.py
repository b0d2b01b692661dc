# Generated from the chapter "Sorting once".
# Edit book/chapters/sorting-once.ipynb, not this file.
"""Sort each column once, into entries."""

import numpy as np

from cartlit.core.engine.entries import GAP, ROW_BITS, ROW_MASK, look_ahead, pack
from cartlit.jit import Floats, IntMatrix, Ints, Matrix, Table, compiled, kernel

__all__ = [
    "LARGEST_KEY",
    "copy_columns",
    "entries_for",
    "make_keys",
    "mend_order",
    "order_of",
    "rank_entries",
    "ranks_of",
    "sort_columns",
]

LARGEST_KEY = 2**63 - 1


@compiled
def make_keys(values: Matrix, bits: IntMatrix, row_mask: int, keys: IntMatrix) -> None:
    """Write integers that sort almost as `values` do, with the row in their low bits.

    `bits` is `values` read as integers. Gaps get the largest keys.
    """
    for j in range(len(values)):
        for row in range(values.shape[1]):
            key = bits[j, row] ^ (bits[j, row] >> 63 & LARGEST_KEY)
            if np.isnan(values[j, row]):
                key = LARGEST_KEY
            keys[j, row] = key & ~row_mask | row


@kernel
def mend_order(values: Floats, rows: Ints) -> bool:
    """Finish sorting by insertion, or return False if that would take too long."""
    moves_left = 4 * len(rows)
    for position in range(1, len(rows)):
        while position > 0 and values[position] < values[position - 1]:
            before = position - 1
            values[before], values[position] = values[position], values[before]
            rows[before], rows[position] = rows[position], rows[before]
            position, moves_left = before, moves_left - 1
        if moves_left < 0:
            return False
    return True


@compiled
def rank_entries(
    values: Matrix, row_mask: int, nominal: Ints, in_order: Floats, keys: IntMatrix
) -> bool:
    """Turn sorted keys into entries; return False if they were far from sorted.

    A nominal column's rank is the number of its level.
    """
    for j in range(len(values)):
        column = keys[j]
        for position in range(len(column)):
            column[position] &= row_mask
        for position in range(len(column)):
            look_ahead(column, position, values[j])
            in_order[position] = values[j, column[position]]
        if not mend_order(in_order, column):
            return False
        rank, previous = 0, in_order[0]
        for position in range(len(column)):
            value = in_order[position]
            rank += value != previous
            if np.isnan(value):
                rank = GAP
            elif nominal[j]:
                rank = int(value)
            column[position], previous = pack(rank, column[position]), value
    return True


@compiled
def copy_columns(table: Table, origin: Ints, wanted: Ints, values: Matrix) -> None:
    """Copy the rows `origin` of a table, each `wanted` column in one piece."""
    for start in range(0, len(origin), 256):  # a tile that stays in the cache
        tile = origin[start : start + 256]
        for place, j in enumerate(wanted):
            copied = values[place, start : start + 256]
            for row in range(len(tile)):
                copied[row] = table[tile[row], j] + 0.0  # turns -0.0 into 0.0


def sort_columns(
    table: Table, origin: Ints, wanted: Ints, nominal: Ints, out: IntMatrix
) -> None:
    """Fill `out` with the entries of the `wanted` columns, for the rows `origin`.

    Entries go by value, then by row, with gaps last. Costs O(n log n) per column.
    """
    n_rows = len(origin)
    row_mask = 2 ** n_rows.bit_length() - 1
    copy_columns(table, origin, wanted, out.view(np.float64))
    width = max(1, 2**16 // n_rows)  # short columns go in blocks, to save calls
    in_order = np.empty(n_rows)
    for first in range(0, len(out), width):
        keys, is_nominal = out[first : first + width], nominal[first : first + width]
        bits = keys.copy()
        values = bits.view(np.float64)
        make_keys(values, bits, row_mask, keys)
        keys.sort(axis=1)
        if not rank_entries(values, row_mask, is_nominal, in_order, keys):
            keys[:] = values.argsort(axis=1, kind="stable")
            rank_entries(values, row_mask, is_nominal, in_order, keys)


def entries_for(values: np.ndarray) -> Ints:
    """Return the entries of one column of numbers, which are compared as float64."""
    out, first = np.empty((1, len(values)), np.int64), np.zeros(1, np.int64)
    table = np.asarray(values, np.float64)[:, None]
    if len(values) > 0:
        sort_columns(table, np.arange(len(values), dtype=np.int64), first, first, out)
    return out[0]


def order_of(values: np.ndarray) -> Ints:
    """Do as a stable `argsort`, in under half the time."""
    return entries_for(values) & ROW_MASK


def ranks_of(values: np.ndarray) -> Ints:
    """Return how many different numbers are below each of `values`."""
    entries, ranks = entries_for(values), np.empty(len(values), np.int64)
    ranks[entries & ROW_MASK] = entries >> ROW_BITS
    return ranks

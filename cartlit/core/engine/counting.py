# Generated from the chapter "Count, do not sort".
# Edit book/chapters/counting.ipynb, not this file.
"""Number the values of few-valued columns, so that they can be counted, not sorted."""

from typing import Annotated, NamedTuple

import numpy as np

from cartlit.core.engine.threads import in_threads
from cartlit.jit import (
    Bytes,
    Floats,
    IntMatrix,
    Ints,
    Table,
    compiled,
    inlined_kernel,
    unsigned,
)

__all__ = [
    "FLIP",
    "MIXER",
    "MOST_BINS",
    "NO_BINS",
    "Bins",
    "Bits",
    "Codes",
    "Dictionary",
    "bin_of",
    "distinct_values",
    "find_bins",
    "new_dictionary",
    "number_column",
    "number_values",
    "renumber",
]

Codes = Annotated[np.ndarray, np.uint16, 2]
Bits = Annotated[np.ndarray, np.int64, 2, "a table's values, read as integers"]


class Dictionary(NamedTuple):
    """A hash table of each column's values, and the rows in which they were first met.

    A key is first sought at its scrambled bits, less the last `shift` of them.
    """

    slots: IntMatrix
    firsts: IntMatrix
    sizes: Ints
    shift: int


def new_dictionary(n_columns: int, most_values: int) -> Dictionary:
    """Return a dictionary with room for one value more than `most_values`."""
    n_bits = (2 * most_values).bit_length()
    return Dictionary(
        np.zeros((n_columns, 2**n_bits), np.int64),
        np.empty((n_columns, most_values + 1), np.int64),
        np.zeros(n_columns, np.int64),
        64 - n_bits,
    )


FLIP = 0x7FF5_5555_5555_5555  # no table holds this NaN, so a slot of 0 can mean empty


MIXER = 0x1E37_79B9_7F4A_7C15


@compiled
def number_values(bits: Bits, used: Bytes, seen: Dictionary, codes: Codes) -> None:
    """Number each value by its slot, and give up on a column that has too many."""
    last, room = unsigned(seen.slots.shape[1] - 1), seen.firsts.shape[1]
    for start in range(0, len(bits), 128):  # a tile that stays in the cache
        for j in range(len(seen.sizes)):
            slots, size = seen.slots[j], seen.sizes[j]
            own_bits, own_codes = bits[start : start + 128, j], codes[start:, j]
            for row in range(len(own_bits) * (size < room)):
                key = own_bits[row] ^ FLIP
                slot = unsigned(key) * unsigned(MIXER) >> unsigned(seen.shift)
                while slots[slot] != key and size < room and used[start + row]:
                    if slots[slot] == 0:
                        slots[slot], seen.firsts[j, size] = key, start + row
                        size += 1
                    else:
                        slot = slot + unsigned(1) & last
                own_codes[row] = slot
            seen.sizes[j] = size


def number_column(keys: Ints, most_values: int) -> tuple[np.ndarray, Ints] | None:
    """Return each key's slot, and a row for each slot in use; None if too many are."""
    seen, slots = new_dictionary(1, most_values), np.empty((len(keys), 1), np.uint16)
    number_values(keys[:, None], np.ones(len(keys), np.int8), seen, slots)
    n_values = seen.sizes[0]
    return None if n_values > most_values else (slots[:, 0], seen.firsts[0, :n_values])


class Bins(NamedTuple):
    """A bin for each value of each counted column, in rising order with the gap last.

    `codes[row, place]` is a row's bin in the table's column `counted[place]`, whose
    bins start at `starts[place]`.
    """

    counted: Ints
    starts: Ints
    values: Floats
    codes: Codes


NO_BINS = Bins(
    np.empty(0, np.int64),
    np.zeros(1, np.int64),
    np.empty(0),
    np.empty((0, 0), np.uint16),
)
MOST_BINS = 2**16


@inlined_kernel
def bin_of(value: float, place: int, bins: Bins) -> int:
    """Bisect a counted column's bins for one of its values."""
    low, remaining = bins.starts[place], bins.starts[place + 1] - bins.starts[place]
    while remaining > 1:
        half = remaining >> 1
        low += half * ((bins.values[low + half] <= value) | np.isnan(value))
        remaining -= half
    return low


@compiled
def renumber(table: Table, seen: Dictionary, bins: Bins, by_slot: Codes) -> None:
    """Replace the counted columns' slots by bins, at the front of each row."""
    for place, j in enumerate(bins.counted):
        for row in seen.firsts[j, : seen.sizes[j]]:
            by_slot[place, bins.codes[row, j]] = bin_of(table[row, j], place, bins)
    for start in range(0, len(table), 128):
        tile = bins.codes[start : start + 128]
        for place, j in enumerate(bins.counted):
            old, new, own = tile[:, j], tile[:, place], by_slot[place]
            for row in range(len(tile)):
                new[row] = own[old[row]]


def distinct_values(values: Floats) -> Floats:
    """Sort `values` in place, and return each once. All gaps count as one value."""
    values.sort()
    values = values[: values.searchsorted(np.nan) + 1]
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def find_bins(table: Table, used: Bytes, most_values: int, n_threads: int) -> Bins:
    """Bin the table's `used` rows in the columns that have at most `most_values`."""
    codes, size = np.empty(table.shape, np.uint16), -(-len(table) // n_threads)
    blocks = [slice(first, first + size) for first in range(0, len(table), size)]

    def number(block: slice) -> tuple[slice, Dictionary]:
        seen = new_dictionary(table.shape[1], most_values)
        number_values(table[block].view(np.int64), used[block], seen, codes[block])
        return block, seen

    numbered, values = in_threads(number, blocks, n_threads), {}
    most_met = np.maximum.reduce([seen.sizes for _, seen in numbered])
    for j in np.flatnonzero(most_met <= most_values).tolist():
        parts = [table[at, j][seen.firsts[j, : seen.sizes[j]]] for at, seen in numbered]
        met = np.concatenate(parts)
        # Judged by bits, as in a single block, so that the threads make no difference.
        if len(met) <= most_values or len(np.unique(met.view(np.int64))) <= most_values:
            values[j] = distinct_values(met)
    few = sorted((len(own), j) for j, own in values.items())
    n_counted = np.count_nonzero(np.cumsum([size for size, _ in few]) <= MOST_BINS)
    counted = sorted(j for _, j in few[:n_counted])
    if n_counted == 0:
        return NO_BINS
    bins = Bins(
        np.array(counted, np.int64),
        np.cumsum([0, *(len(values[j]) for j in counted)], dtype=np.int64),
        np.concatenate([values[j] for j in counted]) + 0.0,  # turns -0.0 into 0.0
        codes,
    )

    def to_bins(part: tuple[slice, Dictionary]) -> None:
        block, seen = part
        by_slot = np.empty((n_counted, seen.slots.shape[1]), np.uint16)
        renumber(table[block], seen, bins._replace(codes=codes[block]), by_slot)

    in_threads(to_bins, numbered, n_threads)
    return bins

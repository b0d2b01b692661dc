# Generated from the chapter "Count, do not sort".
# Edit book/chapters/counting.ipynb, not this file.
"""A table prepared for growing: each column either sorted or counted."""

from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.weights import weight_per_copy
from cartlit.core.engine.counting import NO_BINS, Bins, find_bins
from cartlit.core.engine.partition import Places, deal_entries
from cartlit.core.engine.sorting import sort_columns
from cartlit.core.engine.threads import SMALL_JOB, in_threads
from cartlit.core.problem import Problem
from cartlit.core.search.sums import SUMS
from cartlit.jit import Bytes, IntMatrix, Ints, Table, compiled

__all__ = [
    "CELLS_PER_NUMBER",
    "FEWEST_COUNTED_ROWS",
    "MOST_UNEVEN",
    "MOST_VALUES",
    "SORT_TASK",
    "Columns",
    "counting_limits",
    "deal_kept",
    "prepare_columns",
    "select_rows",
    "sort_some",
]


class Columns(NamedTuple):
    """The table's rows `origin`, column by column.

    Column j is `entries[places[j]]`, whose row r is `origin[r]`; or, where that place
    is negative, it is counted, at place `~places[j]` of `bins`. No row weighs less than
    `least_weight`. A column gets surrogates only if a row `may_lack` it, or a level.
    `signs` has each column's monotonic constraint, and is empty if none has one.
    """

    table: Table
    n_levels: Ints
    origin: Ints
    places: Ints
    entries: IntMatrix
    bins: Bins
    least_weight: float
    may_lack: Bytes
    signs: Ints = np.empty(0, np.int64)

    @property
    def size(self) -> int:
        """The number of cells."""
        return len(self.origin) * len(self.places)


FEWEST_COUNTED_ROWS = 2_000
CELLS_PER_NUMBER = 12  # counting pays if a histogram is this much smaller
MOST_VALUES = 8_000
MOST_UNEVEN = 1e6  # past this ratio, subtraction would lose the lightest rows


def counting_limits(problem: Problem, origin: Ints) -> tuple[int, float]:
    """Return the most values that a counted column may have, and the least weight."""
    targets, least, most = problem.targets, 1.0, 1.0
    if len(origin) < FEWEST_COUNTED_ROWS or not problem.criterion.has_sums:
        return 0, 0.0
    if not targets.uniform:
        least = weight_per_copy(targets)[origin].min() * targets.altered.min()
        most = targets.weight.max() * targets.altered.max()
    n_values = len(origin) // (CELLS_PER_NUMBER * (SUMS + len(targets.altered)))
    return min(n_values, MOST_VALUES) if most < MOST_UNEVEN * least else 0, float(least)


SORT_TASK = 2**25  # entries; an interrupt waits for no more than this


def sort_some(
    problem: Problem, origin: Ints, wanted: Ints, n_threads: int
) -> IntMatrix:
    """Return the entries of the `wanted` columns, for the table's rows `origin`."""
    entries = np.empty((len(wanted), len(origin)), np.int64)
    n_threads = n_threads if entries.size > SMALL_JOB else 1
    n_tasks = n_threads * (entries.size // (n_threads * SORT_TASK) + 1)
    width = max(1, -(-len(wanted) // n_tasks))

    def sort_block(first: int) -> None:
        block = slice(first, first + width)
        nominal = problem.n_levels[wanted[block]]
        sort_columns(problem.table, origin, wanted[block], nominal, entries[block])

    in_threads(sort_block, range(0, len(wanted), width), n_threads)
    return entries


def prepare_columns(
    problem: Problem, n_threads: int = 1, counts: bool = True
) -> Columns:
    """Sort or count every column, for the usable rows."""
    table, targets = problem.table, problem.targets
    origin = (
        np.arange(len(table))
        if problem.usable is None
        else np.flatnonzero(problem.usable)
    )
    if not problem.criterion.has_sums:  # medians are found by walking through the rows
        origin = origin[targets.target[origin].argsort()]
    most_values, least_weight = counting_limits(problem, origin)
    places = is_sorted = np.arange(table.shape[1])
    bins = NO_BINS
    if counts and most_values > 1:
        used = np.ones(len(table), bool) if problem.usable is None else problem.usable
        n_blocks = min(n_threads, table.size // 2**17 + 1)
        bins = find_bins(table, used.view(np.int8), most_values, n_blocks)
        is_sorted = np.delete(places, bins.counted)
        places[is_sorted] = np.arange(len(is_sorted))
        places[bins.counted] = ~np.arange(len(bins.counted))
    entries = sort_some(problem, origin, is_sorted, n_threads)
    may_lack = np.ones(len(places), np.int8)
    return Columns(
        table, problem.n_levels, origin, places, entries, bins, least_weight, may_lack
    )


@compiled
def deal_kept(entries: IntMatrix, places: Places, kept: Ints, spare: Ints) -> None:
    """Copy into `kept`, column after column, the entries that are placed left."""
    n_kept = (len(kept) - 1) // len(entries)
    for j in range(len(entries)):
        deal_entries(entries[j], places, kept[j * n_kept :], spare)


def select_rows(columns: Columns, wanted: np.ndarray) -> Columns:
    """Return new columns of the table's `wanted` rows (a mask), without sorting."""
    rows, n_sorted = np.flatnonzero(wanted[columns.origin]), len(columns.entries)
    kept = np.empty(n_sorted * len(rows) + 1, np.int64)
    if n_sorted:
        places = np.zeros(len(columns.origin), np.uint32)
        places[rows] = np.arange(1, 4 * len(rows), 4, dtype=np.uint32)
        deal_kept(columns.entries, places, kept, np.empty(1, np.int64))
    entries = kept[:-1].reshape(n_sorted, len(rows))
    return columns._replace(origin=columns.origin[rows], entries=entries)

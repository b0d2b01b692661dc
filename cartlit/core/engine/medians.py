# Generated from the chapter "Medians".
# Edit book/chapters/medians.ipynb, not this file.
"""Search under absolute error, which no sums can score, with rows sorted by target."""

from typing import NamedTuple

import numpy as np

from cartlit.core.engine.entries import is_boundary, pack, rank_of, row_of
from cartlit.core.engine.rows import NodeRows, allowed_positions, weight_of
from cartlit.core.search.subsets import MAX_ENUMERATED, level_to_move
from cartlit.core.search.sums import WEIGHT, Search, add_line, is_allowed, merit_of
from cartlit.core.ties import TIE, beats
from cartlit.jit import (
    Bytes,
    Cube,
    Floats,
    IntMatrix,
    Ints,
    Matrix,
    allocating_kernel,
    inlined_kernel,
    kernel,
    stable_order,
)

__all__ = [
    "DOWN",
    "NO_ROW",
    "UP",
    "MedianMemory",
    "absolute_gains",
    "accumulate_levels",
    "link_rows",
    "median_cut",
    "median_memory",
    "median_subset",
    "peel",
    "signs_of",
    "step_median",
    "subset_absolute_loss",
    "sum_over",
    "try_median_subsets",
]

DOWN = 0
UP = 1
NO_ROW = -1


@kernel
def link_rows(
    column: Ints, rows: NodeRows, links: IntMatrix
) -> tuple[int, float, float]:
    """Chain the rows of `column` in order of target: `links[row, UP]` is the next.

    Returns the lowest row, and the weight and weighted targets of those above it.
    """
    has_every_row = len(column) == len(rows.target)
    if not has_every_row:
        for row in range(len(rows.target)):
            links[row, UP] = NO_ROW
        for packed in column:
            links[row_of(packed), UP] = 0
    above, balance, spread = NO_ROW, 0.0, 0.0
    for row in range(len(rows.target) - 1, -1, -1):
        if has_every_row or links[row, UP] != NO_ROW:
            links[row, DOWN], links[row, UP] = NO_ROW, above
            if above != NO_ROW:
                links[above, DOWN] = row
                balance += weight_of(rows, above)
                spread += weight_of(rows, above) * rows.target[above]
            above = row
    return above, balance, spread


@inlined_kernel
def step_median(
    median: int,
    balance: float,
    spread: float,
    way: int,
    rows: NodeRows,
    links: IntMatrix,
) -> tuple[int, float, float]:
    """Move the median one row `UP` or `DOWN` the chain, and return its new state.

    `balance` is the weight above the median less that below; `spread` is the same
    difference of weighted targets.
    """
    beyond, sign = links[median, way], 2 * way - 1
    here, there = weight_of(rows, median), weight_of(rows, beyond)
    balance -= sign * (here + there)
    spread -= sign * (here * rows.target[median] + there * rows.target[beyond])
    return beyond, balance, spread


@kernel
def peel(
    column: Ints, from_top: bool, rows: NodeRows, links: IntMatrix, gains: Floats
) -> float:
    """Remove entries from one end, taking the loss of the rest off each cut's gain.

    Returns the loss of the whole column.
    """
    median, balance, spread = link_rows(column, rows, links)
    whole_loss, size = 0.0, len(column)
    for removed in range(size):
        way = int(balance > 0)
        while (2 * way - 1) * balance > weight_of(rows, median):
            if links[median, way] == NO_ROW:  # only rounding can ask for this
                break
            median, balance, spread = step_median(
                median, balance, spread, way, rows, links
            )
        loss = spread - balance * rows.target[median]
        if removed == 0:
            whole_loss = loss
        gains[size - removed if from_top else removed] -= loss
        if removed == size - 1:
            break
        row = row_of(column[size - 1 - removed if from_top else removed])
        if row == median:
            way = int(links[median, UP] != NO_ROW)
            median, balance, spread = step_median(
                median, balance, spread, way, rows, links
            )
        signed_weight = (2 * (row > median) - 1) * weight_of(rows, row)
        balance -= signed_weight
        spread -= signed_weight * rows.target[row]
        below, above = links[row, DOWN], links[row, UP]
        links[below, UP], links[above, DOWN] = above, below  # NO_ROW is a spare row
    return whole_loss


@kernel
def absolute_gains(
    column: Ints, rows: NodeRows, links: IntMatrix, gains: Floats
) -> None:
    """Set `gains[k]` to the fall in absolute error from cutting after k entries."""
    gains = gains[: len(column) + 1]
    gains[:] = 0.0
    whole_loss = 0.0
    for from_top in (True, False):
        whole_loss = peel(column, from_top, rows, links, gains)
    for position in range(len(gains)):
        gains[position] += whole_loss


class MedianMemory(NamedTuple):
    """Room for the chain of rows, the gains, the signs and the running totals."""

    links: IntMatrix
    gains: Floats
    signs: Floats
    running: Cube


def median_memory(n_rows: int) -> MedianMemory:
    """Return the memory for nodes of up to `n_rows`."""
    return MedianMemory(
        np.empty((n_rows + 1, 2), np.int64),
        np.empty(n_rows + 1),
        np.empty(n_rows),
        np.empty((n_rows, 2, MAX_ENUMERATED)),
    )


@kernel
def median_cut(
    column: Ints, rows: NodeRows, search: Search, memory: MedianMemory, bar: float
) -> tuple[int, float]:
    """Return the entries below the best allowed cut and its merit, or `(0, bar)`."""
    first, last = allowed_positions(column, rows, search.limits)
    absolute_gains(column, rows, memory.links, memory.gains)
    best, left_weight = 0, 0.0
    for position in range(1, last + 1):
        left_weight += weight_of(rows, row_of(column[position - 1]))
        lighter = min(left_weight, search.total[WEIGHT] - left_weight)
        merit = merit_of(memory.gains[position], lighter / search.weight, search.loss)
        allowed = position >= first and is_boundary(column, position)
        if beats(merit, bar, search.loss) and allowed:
            best, bar = position, merit
    return best, bar


@kernel
def accumulate_levels(column: Ints, rows: NodeRows, running: Cube) -> None:
    """Total each level's weight and weighted targets up to each row, by target."""
    position = 0
    for level in range(MAX_ENUMERATED):
        rank = rank_of(column[min(position, len(column) - 1)])
        weight = weighted_targets = 0.0
        for row in range(len(rows.target)):
            if position < len(column) and column[position] == pack(rank, row):
                weight += weight_of(rows, row)
                weighted_targets += weight_of(rows, row) * rows.target[row]
                position += 1
            running[row, 0, level], running[row, 1, level] = weight, weighted_targets


@kernel
def sum_over(subset: int, by_level: Floats) -> float:
    """Add up the levels whose bit is set in `subset`."""
    total = 0.0
    for level in range(len(by_level)):
        if subset >> level & 1:
            total += by_level[level]
    return total


@kernel
def subset_absolute_loss(subset: int, rows: NodeRows, running: Cube) -> float:
    """Return the absolute error of some levels, finding their median by bisection."""
    last = len(rows.target) - 1
    weight = sum_over(subset, running[last, 0])
    low, median = 0, last
    while low < median:
        middle = (low + median) // 2
        if 2 * sum_over(subset, running[middle, 0]) < weight:
            low = middle + 1
        else:
            median = middle
    balance = weight - 2 * sum_over(subset, running[median, 0])
    low_sum = sum_over(subset, running[median, 1])
    spread = sum_over(subset, running[last, 1]) - 2 * low_sum
    return spread - balance * rows.target[median]


@kernel
def try_median_subsets(
    lines: Matrix,
    rows: NodeRows,
    search: Search,
    running: Cube,
    bar: float,
    sides: Bytes,
) -> float:
    """Do as `try_subsets` does, scoring each subset from the running totals."""
    everything, left, total = (1 << len(lines)) - 1, search.left, search.total
    whole_loss = subset_absolute_loss(everything, rows, running)
    left[:] = subset = 0
    for step in range(1, 1 << (len(lines) - 1)):
        moved = level_to_move(step)
        subset ^= 1 << moved
        add_line(left, lines[moved], 2.0 * (subset >> moved & 1) - 1)
        if not is_allowed(search, search.limits):
            continue
        gain = whole_loss - subset_absolute_loss(subset, rows, running)
        gain -= subset_absolute_loss(everything - subset, rows, running)
        lighter = min(left[WEIGHT], total[WEIGHT] - left[WEIGHT])
        merit = merit_of(gain, lighter / search.weight, search.loss)
        if beats(merit, bar, search.loss):
            bar = merit
            for level in range(len(lines)):
                sides[level] = subset >> level & 1
    return bar


@allocating_kernel
def median_subset(
    column: Ints,
    lines: Matrix,
    rows: NodeRows,
    search: Search,
    memory: MedianMemory,
    bar: float,
    sides: Bytes,
) -> tuple[float, bool]:
    """Do as `best_subset` does: try every subset, or else the order of the medians."""
    if len(lines) <= MAX_ENUMERATED:
        accumulate_levels(column, rows, memory.running)
        return try_median_subsets(lines, rows, search, memory.running, bar, sides), True
    medians, starts = np.empty(len(lines)), np.empty(len(lines) + 1, np.int64)
    level, above = -1, 0.0
    for position, packed in enumerate(column):
        if position == 0 or is_boundary(column, position):
            level += 1
            starts[level], above = position, lines[level, WEIGHT]
        if above > TIE * lines[level, WEIGHT] or position == starts[level]:
            medians[level] = rows.target[row_of(packed)]
        above -= 2 * weight_of(rows, row_of(packed))
    starts[-1], order = len(column), stable_order(medians)
    reordered, filled = np.empty(len(column), np.int64), 0
    for place, level in enumerate(order):
        for packed in column[starts[level] : starts[level + 1]]:
            reordered[filled], filled = pack(place, row_of(packed)), filled + 1
    position, merit = median_cut(reordered, rows, search, memory, bar)
    for place in range(len(lines) if position else 0):
        sides[order[place]] = place >= rank_of(reordered[position])
    return merit, False


@kernel
def signs_of(rows: NodeRows, memory: MedianMemory) -> Floats:
    """Return which side of the median each target is on, which is all that it feels."""
    for row, target in enumerate(rows.target):
        memory.signs[row] = int(target > 0) - int(target < 0)
    return memory.signs[: len(rows.target)]

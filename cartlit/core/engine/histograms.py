# Generated from the chapter "Count, do not sort".
# Edit book/chapters/counting.ipynb, not this file.
"""A node's histogram: a line of sums for each bin that holds any of its rows.

Rows are counted into a `dense` array, which has a line for every bin and is left at
zero. A line's `VALUE` is its bin.
"""

from functools import reduce
from operator import iadd
from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.gini import NO_CONSTANTS
from cartlit.core.criteria.vectors import has_vectors
from cartlit.core.criteria.weights import Targets
from cartlit.core.engine.columns import Columns
from cartlit.core.engine.counting import Bins
from cartlit.core.engine.threads import in_threads
from cartlit.core.problem import Problem
from cartlit.core.search.sums import COUNT, SUMS, VALUE, WEIGHT
from cartlit.jit import (
    Floats,
    Ints,
    Matrix,
    add_pair,
    compiled,
    inlined_kernel,
    kernel,
    prefetch,
    signed,
    unsigned,
)

__all__ = [
    "COUNT_TASK",
    "Counter",
    "Histogram",
    "count_block",
    "count_rows",
    "count_vectors",
    "divide",
    "divide_lines",
    "root_histogram",
    "size_of",
]


class Histogram(NamedTuple):
    """The column at `place` has the lines `starts[place]:starts[place + 1]`."""

    lines: Matrix
    starts: Ints


class Counter(NamedTuple):
    """What counting reads. A numeric target is measured from `centre`.

    Several targets are measured from the one of their `vectors` at that place.
    """

    bins: Bins
    targets: Targets
    has_classes: bool
    centre: float
    vectors: Matrix = NO_CONSTANTS


@kernel
def count_vectors(rows: Ints, counter: Counter, dense: Matrix) -> None:
    """Add rows that have several targets to their bins."""
    targets, centre = counter.targets, counter.vectors[unsigned(counter.centre)]
    for position, row in enumerate(rows):
        ahead = targets.target[rows[min(position + 16, len(rows) - 1)]]
        prefetch(counter.vectors, signed(ahead) * len(centre))
        own = counter.vectors[unsigned(targets.target[row])]
        copies, weight = targets.copies[row], targets.weight[row]
        codes = counter.bins.codes[row, : len(counter.bins.counted)]
        for code in codes:
            add_pair(dense[code], COUNT, copies, weight)
        for k in range(len(centre)):
            term = weight * (own[k] - centre[k])
            for code in codes:
                dense[code, SUMS + k] += term


@kernel
def count_rows(rows: Ints, counter: Counter, dense: Matrix) -> None:
    """Add some of the table's rows to their bins, less what `size_of` can infer."""
    if has_vectors(counter.targets, counter.has_classes):
        count_vectors(rows, counter, dense)
        return
    targets, codes, n_counted = (
        counter.targets,
        counter.bins.codes,
        len(counter.bins.counted),
    )
    for position, row in enumerate(rows):
        ahead = rows[min(position + 16, len(rows) - 1)]
        prefetch(codes, ahead * codes.shape[1])
        prefetch(targets.target, ahead)
        target, own = targets.target[unsigned(row)], codes[unsigned(row)]
        k = unsigned(signed(target) if counter.has_classes else 0)
        term, slot = (
            1.0 if counter.has_classes else target - counter.centre,
            k + unsigned(SUMS),
        )
        if not targets.uniform:
            copies = targets.copies[unsigned(row)]
            weight = targets.weight[unsigned(row)] * targets.altered[k]
            for place in range(n_counted):
                line = dense[own[place]]
                add_pair(line, COUNT, copies, weight)
                line[slot] += weight * term
        elif counter.has_classes:
            for place in range(n_counted):
                dense[own[place], slot] += 1.0
        else:
            for place in range(n_counted):
                add_pair(dense[own[place]], WEIGHT, 1.0, term)


@inlined_kernel
def size_of(counted: Floats, counter: Counter) -> tuple[float, float]:
    """Return the count and the weight of a line of `dense`."""
    if not counter.targets.uniform:
        return counted[COUNT], counted[WEIGHT]
    weight = counted[WEIGHT]
    if counter.has_classes:
        for k in range(SUMS, len(counted)):
            weight += counted[k]
    return weight, weight


@compiled
def count_block(rows: Ints, counter: Counter, dense: Matrix) -> None:
    """Count some rows into every field of `dense`."""
    count_rows(rows, counter, dense)
    for code in range(len(dense)):
        line = dense[code]
        line[COUNT], line[WEIGHT] = size_of(line, counter)


@inlined_kernel
def divide_lines(
    parent: Histogram,
    dense: Matrix,
    part: Histogram,
    counter: Counter,
    floor: float,
    width: int,
) -> None:
    """Move what `dense` holds into `part`, and leave the rest of `parent` in its place.

    Only the parent's lines are visited, so a small node walks no empty bins.
    """
    lines, taken = parent.lines, part.lines
    n_part = n_rest = position = unsigned(0)
    for place in range(1, len(parent.starts)):
        while position < unsigned(parent.starts[place]):
            code = lines[position, VALUE]
            counted = dense[unsigned(signed(code))]
            count, weight = size_of(counted[:width], counter)
            count_left = lines[position, COUNT] - count
            taken[n_part, VALUE], lines[n_rest, VALUE] = code, code
            taken[n_part, COUNT], lines[n_rest, COUNT] = count, count_left
            taken[n_part, WEIGHT], lines[n_rest, WEIGHT] = (
                weight,
                lines[position, WEIGHT] - weight,
            )
            counted[COUNT] = counted[WEIGHT] = 0.0
            for k in range(SUMS, width):
                left_over = lines[position, k] - counted[k]
                lines[n_rest, k] = left_over if left_over > floor else 0.0
                taken[n_part, k], counted[k] = counted[k], 0.0
            n_part += unsigned(count > 0)
            n_rest += unsigned(count_left > 0)
            position += unsigned(1)
        parent.starts[place], part.starts[place] = n_rest, n_part


@kernel
def divide(
    parent: Histogram,
    dense: Matrix,
    part: Histogram,
    counter: Counter,
    least_weight: float,
) -> None:
    """Divide a histogram. A class left with under half a row is left with rounding."""
    floor, width = least_weight / 2 if counter.has_classes else -np.inf, dense.shape[1]
    # With the width spelt out, the compiler unrolls the loops over the sums.
    if width == SUMS + 1:
        divide_lines(parent, dense, part, counter, floor, SUMS + 1)
    elif width == SUMS + 2:
        divide_lines(parent, dense, part, counter, floor, SUMS + 2)
    else:
        divide_lines(parent, dense, part, counter, floor, width)


COUNT_TASK = 2**16  # cells; fixed, so that rounding does not depend on the threads


def root_histogram(
    problem: Problem, columns: Columns, centre: float, n_threads: int
) -> Histogram:
    """Count all the rows of `columns`, in blocks that threads can share."""
    bins, origin, width = (
        columns.bins,
        columns.origin,
        SUMS + len(problem.targets.altered),
    )
    if len(bins.counted) == 0:
        return Histogram(np.empty((0, width)), bins.starts)
    targets, criterion = problem.targets, problem.criterion
    counter = Counter(bins, targets, criterion.has_classes, centre, criterion.constants)
    per_task = max(COUNT_TASK, 64 * len(bins.values))
    n_tasks = min(2 * (len(origin) * len(bins.counted) // (2 * per_task)), 16) or 1
    size = -(-len(origin) // n_tasks)

    def count(first: int) -> Matrix:
        dense = np.zeros((len(bins.values), width))
        count_block(origin[first : first + size], counter, dense)
        return dense

    dense = reduce(iadd, in_threads(count, range(0, len(origin), size), n_threads))
    dense[:, VALUE] = np.arange(len(dense))
    held = np.flatnonzero(dense[:, COUNT])
    return Histogram(dense.take(held, axis=0), held.searchsorted(bins.starts))

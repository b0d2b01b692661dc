# Generated from the chapter "Searching a node".
# Edit book/chapters/searching-a-node.ipynb, not this file.
"""A node that is being grown, and its columns, whether they are sorted or counted."""

from typing import NamedTuple

import numpy as np

from cartlit.core.engine.columns import Columns
from cartlit.core.engine.entries import GAP, count_present, is_constant, rank_of, row_of
from cartlit.core.engine.histograms import Histogram
from cartlit.core.engine.rows import NodeRows, add_entries
from cartlit.core.search.sums import COUNT, VALUE
from cartlit.core.sides import LEFT
from cartlit.core.tree.splits import Levels, side_of
from cartlit.jit import (
    Bytes,
    Floats,
    Ints,
    Matrix,
    inlined_kernel,
    kernel,
    signed,
    unsigned,
)

__all__ = [
    "Node",
    "count_values_present",
    "counted_lines",
    "end_of_run",
    "entries_of",
    "find_lines",
    "is_counted",
    "is_pure_where_present",
    "mark_sides",
    "sorted_lines",
    "value_at",
    "value_of_line",
    "varies",
]


class Node(NamedTuple):
    """A node, whose row r is `origin[r]` of the table."""

    columns: Columns
    span: np.void
    origin: Ints
    rows: NodeRows
    histogram: Histogram


@inlined_kernel
def is_counted(node: Node, j: int) -> bool:
    """Return whether column j has a histogram rather than entries."""
    return node.columns.places[j] < 0


@inlined_kernel
def entries_of(node: Node, j: int) -> Ints:
    """Return the node's entries in a sorted column."""
    place, start = node.columns.places[j], node.span["start"]
    return node.columns.entries[place, start : start + len(node.origin)]


@inlined_kernel
def counted_lines(node: Node, j: int) -> Matrix:
    """Return the node's lines in a counted column."""
    place, starts = ~node.columns.places[j], node.histogram.starts
    return node.histogram.lines[starts[place] : starts[place + 1]]


@inlined_kernel
def varies(node: Node, j: int) -> bool:
    """Return whether column j has two values in the node, a gap being one."""
    if is_counted(node, j):
        return len(counted_lines(node, j)) > 1
    return not is_constant(entries_of(node, j))


@inlined_kernel
def value_of_line(node: Node, j: int, line: Floats) -> float:
    """Return the value whose rows a line of column j adds up."""
    if is_counted(node, j):
        return node.columns.bins.values[signed(line[VALUE])]
    return line[VALUE]


@inlined_kernel
def value_at(node: Node, j: int, position: int) -> float:
    """Return the value at one position of column j's lines or entries."""
    if is_counted(node, j):
        return value_of_line(node, j, counted_lines(node, j)[position])
    return node.columns.table[node.origin[row_of(entries_of(node, j)[position])], j]


@inlined_kernel
def count_values_present(node: Node, j: int, lines: Matrix) -> int:
    """Return how many of a column's lines are not the gap's, which comes last."""
    return len(lines) - int(np.isnan(value_of_line(node, j, lines[-1])))


@inlined_kernel
def end_of_run(column: Ints, position: int) -> int:
    """Return where the entries that are equal to the one at `position` end."""
    rank = rank_of(column[position])
    for stride in (32, 1):  # a long run need not be read to find its end
        while (
            position + stride < len(column)
            and rank_of(column[position + stride]) == rank
        ):
            position += stride
    return position + 1


@kernel
def sorted_lines(column: Ints, rows: NodeRows, terms: Floats, lines: Matrix) -> int:
    """Add up a sorted nominal column level by level, and return how many there are."""
    n_lines = first = 0
    while first < len(column):
        run, line = column[first : end_of_run(column, first)], lines[n_lines]
        add_entries(run, rows, terms, line)
        count = float(len(run))
        for packed in run[: 0 if rows.uniform else len(run)]:
            count += rows.copies[row_of(packed)] - 1
        line[VALUE] = np.nan if rank_of(run[0]) == GAP else rank_of(run[0])
        line[COUNT] = count
        n_lines, first = n_lines + 1, first + len(run)
    return n_lines


@kernel
def find_lines(
    node: Node, j: int, n_wanted: int, line_of_bin: Ints, lines: Ints
) -> None:
    """Write which of column j's first `n_wanted` lines holds each row, or else -1."""
    if is_counted(node, j):
        for position, line in enumerate(counted_lines(node, j)):
            line_of_bin[signed(line[VALUE])] = position if position < n_wanted else -1
        codes, place = node.columns.bins.codes, ~node.columns.places[j]
        for row, case in enumerate(node.origin):
            lines[row] = line_of_bin[codes[unsigned(case), unsigned(place)]]
    else:
        position = rank = -1
        for packed in entries_of(node, j):
            position, rank = position + (rank_of(packed) != rank), rank_of(packed)
            lines[row_of(packed)] = position if position < n_wanted else -1


@kernel
def mark_sides(
    node: Node, split: np.void, levels: Levels, side_of_bin: Ints, sides: Bytes
) -> None:
    """Write the side to which `split` sends each row, asking once per value at most."""
    j = signed(split["column"])
    if is_counted(node, j):
        lines = counted_lines(node, j)
        for position in range(len(lines)):
            line = lines[position]
            side = side_of(split, levels, value_of_line(node, j, line))
            side_of_bin[signed(line[VALUE])] = side
        codes, place = node.columns.bins.codes, ~node.columns.places[j]
        for row, case in enumerate(node.origin):
            sides[row] = side_of_bin[codes[unsigned(case), unsigned(place)]]
        return
    column = entries_of(node, j)
    present = column[: count_present(column)]
    if split["n_levels"] > 0:
        level = side = -1
        for packed in present:
            if rank_of(packed) != level:
                level = rank_of(packed)
                side = side_of(split, levels, float(level))
            sides[row_of(packed)] = side
    else:
        low, high = 0, len(present)
        while low < high:
            middle = (low + high) >> 1
            if side_of(split, levels, value_at(node, j, middle)) == LEFT:
                low = middle + 1
            else:
                high = middle
        for position in range(len(present)):
            sides[row_of(present[position])] = position >= low
    for packed in column[len(present) :]:
        sides[row_of(packed)] = split["gap_side"]


@kernel
def is_pure_where_present(node: Node, j: int, target: Floats) -> bool:
    """Return whether the rows that have column j all have one target."""
    first = np.nan
    for case in node.origin:
        if not np.isnan(node.columns.table[case, j]):
            if not np.isnan(first) and target[case] != first:
                return False
            first = target[case]
    return True

# Generated from the chapter "Placing the rows".
# Edit book/chapters/placing-rows.ipynb, not this file.
"""Give a node that has its split its surrogates, and send its rows on."""

from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.weights import Targets
from cartlit.core.engine.candidates import keep_best
from cartlit.core.engine.histograms import Counter, count_rows
from cartlit.core.engine.memory import PLACED, Memory
from cartlit.core.engine.mimics import Parted, search_surrogates
from cartlit.core.engine.node import Node, mark_sides
from cartlit.core.engine.partition import deal_sides
from cartlit.core.engine.search import Rules
from cartlit.core.search.sums import VALUE
from cartlit.core.search.surrogates import MIN_EACH_WAY
from cartlit.core.settings import may_split
from cartlit.core.sides import LEFT, NO_SIDE, RIGHT, heavier_side
from cartlit.core.tree.splits import Levels, Splits, route
from cartlit.jit import Bytes, Floats, Ints, inlined_kernel, summing_kernel, unsigned

__all__ = ["Records", "add_surrogates", "place_rows", "route_unplaced", "weigh_sides"]


class Records(NamedTuple):
    """Where a node is written: its record, its splits, and levels from `free` on."""

    node: np.void
    splits: Splits
    levels: Levels
    free: int


@summing_kernel
def weigh_sides(
    sides: Bytes, origin: Ints, targets: Targets, pull: Floats
) -> tuple[float, float]:
    """Return the two sides' weights, free of costs. Any room in `pull` gets pulls."""
    left = right = 0.0
    for row in range(len(sides)):
        weight = 1.0 if targets.uniform else targets.weight[unsigned(origin[row])]
        to_left, to_right = (
            weight * (sides[row] == LEFT),
            weight * (sides[row] == RIGHT),
        )
        left, right = left + to_left, right + to_right
        if len(pull) > 0:
            pull[row] = to_left - to_right
    return left, right


@inlined_kernel
def add_surrogates(
    node: Node,
    parted: Parted,
    n_placed: int,
    rules: Rules,
    memory: Memory,
    out: Records,
) -> int:
    """Insert the surrogates after the primary; return where levels are next free."""
    unplaced, splits = memory.dealt[n_placed : len(node.origin)], out.splits
    has_counts = len(node.histogram.starts) > 1 and parted.has_unplaced
    if has_counts:
        count_rows(unplaced, parted.counter, memory.dense[1])
    search_surrogates(node, splits[0]["column"], parted, rules, memory)
    for line in node.histogram.lines[: node.histogram.starts[-1] * has_counts]:
        memory.dense[1, unsigned(line[VALUE])][:] = 0.0

    n_ranked, room = out.node["n_splits"], rules.settings.max_surrogates
    for competitor in range(n_ranked - 1, 0, -1):  # step aside
        splits[competitor + room] = splits[competitor]
    wanted = splits[1 : 1 + room]
    n_kept, free = keep_best(node, memory.candidates, 1.0, wanted, out.levels, out.free)
    for competitor in range(1, n_ranked):  # close up
        splits[competitor + n_kept] = splits[competitor + room]
    out.node["n_surrogates"], out.node["n_splits"] = n_kept, n_ranked + n_kept
    return free


@inlined_kernel
def route_unplaced(node: Node, counted_side: int, memory: Memory, out: Records) -> Ints:
    """Route the rows that have no side yet; return those that join `counted_side`."""
    routers, n_joined = out.splits[: 1 + out.node["n_surrogates"]], 0
    for row, case in enumerate(node.origin):
        if memory.sides[row] == NO_SIDE:
            values = node.columns.table[case]
            side, _ = route(values, routers, out.levels, out.node["fallback"])
            memory.sides[row], memory.dealt[n_joined] = side, case
            n_joined += side == counted_side
    return memory.dealt[:n_joined]


@inlined_kernel
def place_rows(
    node: Node, counter: Counter, rules: Rules, memory: Memory, out: Records
) -> tuple[tuple[int, int], int, int]:
    """Deal a node's rows into `memory.dealt`, and count the smaller side's if need be.

    Returns the two sizes, that side or `NO_SIDE`, and where the levels are next free.
    """
    n_rows, settings, primary, free = (
        len(node.origin),
        rules.settings,
        out.splits[0],
        out.free,
    )
    sides, pull = memory.sides[:n_rows], memory.pull[:n_rows]
    mark_sides(node, primary, out.levels, memory.values.by_bin, sides)
    n_left, n_right = deal_sides(sides, node.origin, memory.dealt, memory.places)
    n_placed, smaller = n_left + n_right, LEFT if n_left <= n_right else RIGHT

    wants_surrogates = settings.max_surrogates > 0 and primary["gap_side"] == NO_SIDE
    j, columns = primary["column"], node.columns
    wants_surrogates &= (
        columns.may_lack[j] > 0 or primary["n_levels"] < columns.n_levels[j]
    )
    wants_surrogates &= node.rows.count >= 2 * MIN_EACH_WAY
    left, right = float(n_left), float(n_right)
    pull = pull[: n_rows * wants_surrogates]
    if len(pull) > 0 or not rules.targets.uniform:
        left, right = weigh_sides(sides, node.origin, rules.targets, pull)
    out.node["fallback"] = (
        NO_SIDE if settings.stop_at_gaps else heavier_side(left, right, LEFT)
    )

    largest = node.rows.count - min(n_left, n_right)  # no child has more rows
    goes_on = n_rows > 2 and may_split(out.node["depth"] + 1, largest, settings)
    counts = len(node.histogram.starts) > 1 and (goes_on or wants_surrogates)
    if counts:
        rows = (
            memory.dealt[:n_left] if smaller == LEFT else memory.dealt[n_left:n_placed]
        )
        count_rows(rows, counter, memory.dense[0])
    if wants_surrogates:
        placed = node.rows.copies
        if n_placed < n_rows and len(columns.entries) > 0:
            placed = memory.by_row[PLACED, :n_rows]
            for row in range(n_rows):
                placed[row] = node.rows.copies[row] * (sides[row] != NO_SIDE)
        parted = Parted(
            pull, placed, (left, right), smaller, n_placed < n_rows, counter
        )
        free = add_surrogates(node, parted, n_placed, rules, memory, out)
    if n_placed < n_rows:
        joined = route_unplaced(node, smaller, memory, out)
        if counts:
            count_rows(joined, counter, memory.dense[0])
        n_left, n_right = deal_sides(sides, node.origin, memory.dealt, memory.places)
    return (n_left, n_right), smaller if goes_on or counts else NO_SIDE, free

# Generated from the chapter "Growing at scale".
# Edit book/chapters/growing-at-scale.ipynb, not this file.
"""Grow nodes, depth first, until the work is done or a budget is spent."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from cartlit.core.criteria.bounds import child_intervals
from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.vectors import has_vectors
from cartlit.core.engine.candidates import keep_best
from cartlit.core.engine.columns import Columns
from cartlit.core.engine.histograms import Counter, Histogram, count_rows, divide
from cartlit.core.engine.memory import (
    BOUNDS,
    LEFT_LINE,
    NODE_SUMS,
    SCORES,
    STRETCH,
    TOTAL_LINE,
    Memory,
)
from cartlit.core.engine.node import Node
from cartlit.core.engine.partition import partition
from cartlit.core.engine.placing import Records, place_rows
from cartlit.core.engine.rows import NodeRows, gather_rows
from cartlit.core.engine.screens import Screen, Sweep
from cartlit.core.engine.search import Rules, scramble, search_node
from cartlit.core.limits import Limits
from cartlit.core.search.sums import SUMS, Search
from cartlit.core.settings import gains_enough, is_impure, may_split
from cartlit.core.sides import LEFT, NO_SIDE, RIGHT
from cartlit.core.tree.nodes import Nodes
from cartlit.core.tree.splits import Levels, Splits
from cartlit.jit import (
    Bytes,
    Cube,
    IntMatrix,
    Matrix,
    compiled,
    inlined_kernel,
    kernel,
    signed,
)

__all__ = [
    "MOST_CANCELLED",
    "SPAN",
    "WORTH_SHARING",
    "GrownNodes",
    "Spans",
    "Stack",
    "Task",
    "child_seed",
    "choose_split",
    "fence_children",
    "freshen",
    "grow_nodes",
    "is_worth_sharing",
    "new_sweep",
    "stack_children",
    "start_node",
]

SPAN = np.dtype(
    [
        ("start", np.int64),  # a node's rows are `origin[start:end]`
        ("end", np.int64),
        ("depth", np.int64),
        ("seed", np.int64),
        ("centre", np.float64),  # from which its histogram measures a numeric target
        ("magnitude", np.float64),  # of the largest sums that the histogram came from
        ("low", np.float64),  # its interval, under monotonic constraints
        ("high", np.float64),
    ]
)
Spans = Annotated[np.ndarray, SPAN, 1]


class Stack(NamedTuple):
    """The nodes that wait to be grown, each with room for a histogram."""

    spans: Spans
    lines: Cube
    starts: IntMatrix


class GrownNodes(NamedTuple):
    """Some of a tree's nodes, in no set order, with their spans, splits and levels."""

    spans: Spans
    nodes: Nodes
    splits: Splits
    levels: Levels


@inlined_kernel
def child_seed(seed: int, side: int) -> int:
    """Return a seed that depends on the path to a node, not on threads' timing."""
    return scramble(scramble(seed) // 2 + 1 + side)


@inlined_kernel
def stack_children(
    span: np.void, sizes: tuple[int, int], smaller: int, top: Spans
) -> None:
    """Stack the child that inherits the histogram, and on it the counted one."""
    for side in (LEFT, RIGHT):
        child = top[int(side == smaller % NO_SIDE)]
        child["start"] = span["start"] + side * sizes[0]
        child["end"], child["depth"] = child["start"] + sizes[side], span["depth"] + 1
        child["seed"], child["centre"] = child_seed(span["seed"], side), span["centre"]
        child["low"], child["high"] = span["low"], span["high"]
    has_stopped_rows = sizes[0] + sizes[1] < span["end"] - span["start"]
    top[0]["magnitude"] = math.inf if has_stopped_rows else span["magnitude"]
    top[1]["magnitude"] = 0.0


@kernel
def fence_children(
    node: Node, sign: int, sides: Bytes, shift: float, top: Spans
) -> None:
    """Narrow the intervals of the two children on top of the stack."""
    rows, span = node.rows, node.span
    left = right = left_weight = right_weight = 0.0
    for row, weight in enumerate(rows.weight):
        to_left, to_right = (
            weight * (sides[row] == LEFT),
            weight * (sides[row] == RIGHT),
        )
        left, left_weight = left + to_left * rows.target[row], left_weight + to_left
        right, right_weight = (
            right + to_right * rows.target[row],
            right_weight + to_right,
        )
    means = shift + left / left_weight, shift + right / right_weight
    intervals = child_intervals(*means, sign, (span["low"], span["high"]))
    for child in top[:2]:
        child["low"], child["high"] = intervals[int(child["start"] > span["start"])]


MOST_CANCELLED = 1e3  # sums this much larger than a node's own would blur its ties


@inlined_kernel
def freshen(
    node: Node,
    rules: Rules,
    criterion: Criterion,
    spare: Histogram,
    dense: Matrix,
) -> Counter:
    """Count a node afresh if subtraction has cost its histogram too many digits."""
    rows, span, bins, histogram = (
        node.rows,
        node.span,
        node.columns.bins,
        node.histogram,
    )
    targets, vectors = rules.targets, criterion.constants
    centre = rows.value * criterion.is_shiftable
    nearest, now = abs(rows.value - centre), abs(rows.value - span["centre"])
    if has_vectors(targets, criterion.has_classes):
        centre, nearest, now = targets.target[node.origin[0]], 0.0, 0.0
        first, old = vectors[signed(centre)], vectors[signed(span["centre"])]
        for k in range(len(first)):  # the first terms are `first` less the mean
            nearest += abs(rows.target[k])
            now += abs(first[k] - old[k] - rows.target[k])
    spread = math.sqrt(rows.total_weight * rows.loss)
    least, now = spread + rows.total_weight * nearest, spread + rows.total_weight * now
    is_whole = criterion.has_classes and targets.uniform  # and so exact
    span["magnitude"] = max(span["magnitude"], 0.0 if is_whole else now)
    if len(bins.counted) == 0 or span["magnitude"] <= MOST_CANCELLED * least:
        return Counter(bins, targets, criterion.has_classes, span["centre"], vectors)
    span["centre"], span["magnitude"] = centre, 0.0 if is_whole else least
    counter = Counter(bins, targets, criterion.has_classes, centre, vectors)
    count_rows(node.origin, counter, dense)
    divide(histogram, dense, spare, counter, node.columns.least_weight)
    for place, start in enumerate(spare.starts):
        histogram.starts[place] = start
    for position in range(spare.starts[-1]):
        for k in range(spare.lines.shape[1]):
            histogram.lines[position, k] = spare.lines[position, k]
    return counter


@inlined_kernel
def start_node(record: np.void, rows: NodeRows, depth: int, first_split: int) -> None:
    """Fill in a node as a leaf."""
    record["first_split"], record["depth"] = first_split, depth
    record["count"], record["weight"] = rows.count, rows.total_weight
    record["loss"], record["value"], record["stopped_loss"] = rows.loss, rows.value, 0.0
    record["n_splits"] = record["n_surrogates"] = record["fallback"] = 0


@inlined_kernel
def new_sweep(
    rows: NodeRows,
    criterion: Criterion,
    screen: Screen,
    limits: Limits,
    running: Matrix,
    is_bounded: bool,
) -> Sweep:
    """Return the search of a node, behind its screen."""
    left, total, scores = (
        running[LEFT_LINE],
        running[TOTAL_LINE],
        running[SCORES, SUMS:],
    )
    search = Search(
        criterion, limits, rows.total_weight, rows.loss, left, total, scores
    )
    return Sweep(
        search, screen, running[STRETCH, SUMS:], running[BOUNDS, : 3 * is_bounded]
    )


@inlined_kernel
def choose_split(
    node: Node, seed: int, rules: Rules, sweep: Sweep, memory: Memory, out: Records
) -> int:
    """Write the node's best split and its competitors, if it gains enough.

    Returns where the levels are next free.
    """
    settings, loss, n_drawn = (
        rules.settings,
        node.rows.loss,
        rules.settings.max_features,
    )
    while not search_node(node, rules, n_drawn, seed, sweep, memory):
        if n_drawn >= len(node.columns.places):
            return out.free
        n_drawn *= 2  # none of those drawn can split, so draw more
    wanted = out.splits[: 1 + settings.max_competitors]
    n_kept, free = keep_best(
        node, memory.candidates, loss, wanted, out.levels, out.free
    )
    if not gains_enough(wanted[0]["gain"], loss, settings):
        return out.free
    out.node["n_splits"] = n_kept
    return free


class Task(NamedTuple):
    """Grow from the `n_open` nodes on `stack` into `out`, for about `budget` cells.

    If `given`, the first node's split is already in `out`. `is_idle` is a flag that
    another thread raises to ask for work.
    """

    stack: Stack
    n_open: int
    budget: int
    given: bool
    out: GrownNodes
    is_idle: Bytes


WORTH_SHARING = 200_000  # cells; less work is done sooner than it is handed over


@inlined_kernel
def is_worth_sharing(span: np.void, n_columns: int, max_depth: int) -> bool:
    """Guess a branch's work. Sending a row on costs about as much as four cells."""
    n_deeper = min(max_depth - span["depth"], 16)
    return (span["end"] - span["start"]) * (n_columns + 4) * n_deeper > WORTH_SHARING


@compiled
def grow_nodes(
    columns: Columns,
    criterion: Criterion,
    screen: Screen,
    rules: Rules,
    memory: Memory,
    task: Task,
) -> tuple[int, int, int, int]:
    """Return how many nodes stay open, and the nodes, splits and levels written."""
    (stack, n_open, budget, given, grown, is_idle), settings = task, rules.settings
    n_nodes, n_splits, signs = 0, 0, columns.signs
    free = signed(grown.splits[0]["n_levels"]) if given else signed(0)
    most_splits = 1 + settings.max_surrogates + settings.max_competitors
    while 0 < n_open < len(stack.spans) and budget >= 0 and n_nodes < len(grown.nodes):
        if n_splits + most_splits > len(grown.splits) or (
            n_nodes > 0 and free + 2 * len(memory.candidates.levels) > len(grown.levels)
        ):
            break
        if (
            is_idle[0]
            and n_nodes > 0
            and n_open > 1
            and is_worth_sharing(
                stack.spans[1], len(columns.places), settings.max_depth
            )
        ):
            break

        # Take the top node, and gather its rows.
        n_open -= 1
        grown.spans[n_nodes] = stack.spans[n_open]
        span, record, splits = (
            grown.spans[n_nodes],
            grown.nodes[n_nodes],
            grown.splits[n_splits:],
        )
        origin, sums = (
            columns.origin[span["start"] : span["end"]],
            memory.running[NODE_SUMS, SUMS:],
        )
        rows = gather_rows(
            origin, rules.targets, criterion, memory.by_row, sums, rules.is_squared
        )
        start_node(record, rows, span["depth"], n_splits)
        record["n_splits"], n_nodes = given and n_nodes == 0, n_nodes + 1
        searches = len(origin) > 1 and may_split(span["depth"], rows.count, settings)
        if not (
            record["n_splits"]
            or (searches and is_impure(rows.loss, rows.total_weight, settings))
        ):
            continue

        # Choose its split.
        histogram = Histogram(stack.lines[n_open], stack.starts[n_open])
        spare = Histogram(stack.lines[n_open + 1], stack.starts[n_open + 1])
        node = Node(columns, span, origin, rows, histogram)
        counter = freshen(node, rules, criterion, spare, memory.dense[0])
        if record["n_splits"] == 0:
            sweep = new_sweep(
                rows, criterion, screen, settings.limits, memory.running, len(signs) > 0
            )
            out = Records(record, splits, grown.levels, free)
            free = choose_split(node, span["seed"], rules, sweep, memory, out)
            if record["n_splits"] == 0:
                continue

        # Place its rows, and open its children.
        out = Records(record, splits, grown.levels, free)
        sizes, smaller, free = place_rows(node, counter, rules, memory, out)
        dealt = memory.dealt
        for row in range(len(origin)):
            origin[row] = dealt[row]
        if smaller != NO_SIDE:
            divide(histogram, memory.dense[0], spare, counter, columns.least_weight)
        largest = rows.count - min(sizes)
        if max(sizes) > 1 and may_split(span["depth"] + 1, largest, settings):
            places = memory.places[: len(origin)]
            partition(columns.entries, span["start"], places, sizes, dealt)
        stack_children(span, sizes, smaller, stack.spans[n_open:])
        if len(signs) > 0 and signs[splits[0]["column"]] != 0:
            sign, shift = (
                signs[splits[0]["column"]],
                rows.value * criterion.is_shiftable,
            )
            fence_children(node, sign, memory.sides, shift, stack.spans[n_open:])
        n_open, n_splits = n_open + 2, n_splits + record["n_splits"]
        budget -= len(origin) * len(columns.places)
    return n_open, n_nodes, n_splits, free

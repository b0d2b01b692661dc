# Generated from the chapter "Growing at scale".
# Edit book/chapters/growing-at-scale.ipynb, not this file.
"""Grow a tree a piece at a time: on several threads, or best first."""

import heapq
from collections.abc import Callable
from itertools import count
from threading import get_ident
from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.vectors import has_vectors
from cartlit.core.engine.branch import SPAN, GrownNodes, Stack, Task, grow_nodes
from cartlit.core.engine.columns import Columns
from cartlit.core.engine.histograms import Histogram, root_histogram
from cartlit.core.engine.memory import Memory, new_memory
from cartlit.core.engine.rows import is_squared_error
from cartlit.core.engine.screens import screen_for
from cartlit.core.engine.search import Rules
from cartlit.core.engine.threads import work_through
from cartlit.core.problem import Problem
from cartlit.core.tree.nodes import NODE
from cartlit.core.tree.splits import LEVEL, SPLIT, Levels, Splits
from cartlit.jit import Bytes

__all__ = [
    "BEST_FIRST_CELLS",
    "CELLS_PER_NODE",
    "NEVER_IDLE",
    "TASK_CELLS",
    "OpenNode",
    "Watch",
    "gains_in",
    "grow_best_first",
    "grow_piece",
    "grow_pieces",
    "new_stack",
    "open_root",
]

TASK_CELLS = 4_000_000  # some milliseconds' work, after which Python has a say
CELLS_PER_NODE = 512  # a piece has room for a node per so many cells of its budget
NEVER_IDLE = np.zeros(1, np.int8)  # the flag of a task that has no other threads


Watch = Callable[[GrownNodes], None]


class OpenNode(NamedTuple):
    """A node that waits for a task: the fields of its span, and its histogram."""

    span: tuple[int, int, int, int, float, float, float, float]
    histogram: Histogram


def open_root(
    problem: Problem, columns: Columns, depth: int = 0, n_threads: int = 1
) -> OpenNode:
    """Return the node that holds all the rows of `columns`."""
    origin, targets, criterion = columns.origin, problem.targets, problem.criterion
    is_centred = criterion.is_shiftable or has_vectors(targets, criterion.has_classes)
    centre = float(targets.target[origin[0]]) * is_centred
    span = 0, len(origin), depth, problem.seed, centre, 0.0, -np.inf, np.inf
    return OpenNode(span, root_histogram(problem, columns, centre, n_threads))


def new_stack(opened: list[OpenNode], n_deeper: int, columns: Columns) -> Stack:
    """Stack some nodes, with room to go `n_deeper` levels further down."""
    height, bins = len(opened) + n_deeper + 1, columns.bins
    n_lines = max(len(each.histogram.lines) for each in opened)
    stack = Stack(
        np.empty(height, SPAN),
        np.empty((height, n_lines, opened[0].histogram.lines.shape[1])),
        np.zeros((height, len(bins.starts)), np.int64),
    )
    for place, (span, (lines, starts)) in enumerate(opened):
        stack.spans[place], stack.starts[place] = span, starts
        stack.lines[place, : len(lines)] = lines
    return stack


def grow_piece(
    problem: Problem,
    columns: Columns,
    opened: list[OpenNode],
    budget: int,
    given: tuple[Splits, Levels] | None = None,
    memory: Memory | None = None,
    is_idle: Bytes = NEVER_IDLE,
) -> tuple[GrownNodes, list[OpenNode]]:
    """Grow from the `opened` nodes for about `budget` cells; say which stay open."""
    settings, sizes = problem.settings, [span[1] - span[0] for span, _ in opened]
    memory = memory or new_memory(problem, columns, max(sizes))
    stack = new_stack(opened, min(max(sizes).bit_length(), settings.max_depth), columns)
    room = min(2 * sum(sizes), 32 + budget // CELLS_PER_NODE)
    per_node = len(memory.candidates.levels)
    out = GrownNodes(
        np.empty(room, SPAN),
        np.empty(room, NODE),
        np.empty(
            2 * room + 1 + settings.max_surrogates + settings.max_competitors, SPLIT
        ),
        np.empty(3 * per_node + (8 * room if per_node else 0), LEVEL),
    )
    if given is not None:
        out.splits[:1], out.levels[: len(given[1])] = given
    n_open, n_nodes, n_splits, n_levels = grow_nodes(
        columns,
        problem.criterion,
        screen_for(problem.criterion),
        Rules(problem.targets, settings, is_squared_error(problem.criterion)),
        memory,
        Task(stack, len(opened), budget, given is not None, out, is_idle),
    )
    still_open = [
        OpenNode(span, Histogram(lines[: starts[-1]].copy(), starts))
        for span, lines, starts in zip(stack.spans[:n_open].tolist(), *stack[1:])
    ]
    piece = (
        out.spans[:n_nodes],
        out.nodes[:n_nodes],
        out.splits[:n_splits],
        out.levels[:n_levels].copy(),  # frees the room for every level
    )
    return GrownNodes(*piece), still_open


def grow_pieces(
    problem: Problem,
    columns: Columns,
    opened: list[OpenNode],
    n_threads: int,
    watch: Watch,
) -> list[GrownNodes]:
    """Grow all that is under the `opened` nodes. Branches share no row, so no lock."""
    pieces: list[GrownNodes] = []
    memory_of: dict[int, Memory] = {}

    def grow(opened: list[OpenNode], is_idle: Bytes) -> list[list[OpenNode]]:
        thread, n_rows = get_ident(), max(span[1] - span[0] for span, _ in opened)
        if thread not in memory_of or len(memory_of[thread].sides) < n_rows:
            memory_of[thread] = new_memory(problem, columns, n_rows)
        piece, opened = grow_piece(
            problem, columns, opened, TASK_CELLS, None, memory_of[thread], is_idle
        )
        pieces.append(piece)
        watch(piece)
        parts = (opened[:1], opened[1:]) if is_idle[0] else (opened,)
        return [part for part in parts if part]

    work_through(grow, [opened] if opened else [], n_threads)
    return pieces


BEST_FIRST_CELLS = 30_000


def gains_in(piece: GrownNodes, scale: float) -> list[float]:
    """Return each node's gain over `scale`, or -1 for a leaf."""
    gains, inner = np.full(len(piece.nodes), -1.0), piece.nodes["n_splits"] > 0
    gains[inner] = piece.splits["gain"][piece.nodes["first_split"][inner]] / scale
    return gains.round(13).tolist()  # so that equal gains tie, and the left goes first


def grow_best_first(
    problem: Problem, columns: Columns, root: OpenNode, max_leaves: int, watch: Watch
) -> tuple[list[GrownNodes], list[int], list[int]]:
    """Split whichever leaf gains most until there are `max_leaves`.

    Returns the pieces, and which of their nodes are in the tree and which its leaves.
    A node is known by its start and depth, and grown when it is first asked for.
    """
    pieces: list[GrownNodes] = []
    waiting = {(0, root.span[2]): root}
    grown: dict[tuple[int, int], tuple[int, int, float]] = {}
    frontier: list[tuple[float, int, int, int]] = []
    visited: list[int] = []
    memory = new_memory(problem, columns, len(columns.origin))

    def visit(start: int, depth: int) -> int:
        """Put a node in the tree as a leaf, and return where its rows end."""
        if (start, depth) not in grown:
            asked = [waiting.pop((start, depth))]
            piece, opened = grow_piece(
                problem, columns, asked, BEST_FIRST_CELLS, None, memory
            )
            watch(piece)
            pieces.append(piece)
            starts, depths, ends = (
                piece.spans[f].tolist() for f in ("start", "depth", "end")
            )
            gains = gains_in(piece, pieces[0].nodes["loss"][0])
            grown.update(zip(zip(starts, depths), zip(count(len(grown)), ends, gains)))
            waiting.update({(each.span[0], each.span[2]): each for each in opened})
        node, end, gain = grown[start, depth]
        visited.append(node)
        if gain >= 0:
            heapq.heappush(frontier, (-gain, start, depth, node))
        return end

    visit(*next(iter(waiting)))
    while frontier and len(visited) < 2 * max_leaves - 1:
        _, start, depth, _ = heapq.heappop(frontier)
        visit(visit(start, depth + 1), depth + 1)
    return pieces, visited, [node for *_, node in frontier]

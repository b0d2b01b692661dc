# Generated from the chapter "Growing at scale".
# Edit book/chapters/growing-at-scale.ipynb, not this file.
"""Grow a whole tree from prepared columns, and join its pieces."""

from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.vectors import has_vectors, loss_at, mean_vector
from cartlit.core.criteria.weights import Targets, weight_per_copy
from cartlit.core.engine.branch import GrownNodes
from cartlit.core.engine.columns import Columns, select_rows
from cartlit.core.engine.tasks import (
    Watch,
    grow_best_first,
    grow_piece,
    grow_pieces,
    open_root,
)
from cartlit.core.problem import Problem
from cartlit.core.tree.editing import make_leaves, pool, tidy
from cartlit.core.tree.nodes import TALLY, Nodes, Tallies, Tree
from cartlit.core.tree.splits import Levels, Splits
from cartlit.jit import Floats, Ints, Matrix, compiled, unsigned

__all__ = [
    "LaidOut",
    "fill_means",
    "grow_in_place",
    "grow_tree",
    "join_pieces",
    "tally",
]


class LaidOut(NamedTuple):
    """Nodes in preorder, and the slice of the rows that each holds."""

    nodes: Nodes
    starts: Ints
    ends: Ints


@compiled
def fill_means(
    origin: Ints, laid: LaidOut, targets: Targets, vectors: Matrix, means: Matrix
) -> None:
    """Write each node's mean vector, from its children's if they have all its rows."""
    nodes, starts, ends = laid
    for node in range(len(means) - 1, -1, -1):
        right = nodes[node]["right"]
        if nodes[node]["n_splits"] == 0 or ends[right] < ends[node]:
            rows = origin[starts[node] : ends[node]]
            mean_vector(rows, targets, vectors, means[node])
            continue
        share = nodes[right]["weight"] / nodes[node]["weight"]
        for k in range(means.shape[1]):
            step = means[right, k] - means[node + 1, k]
            means[node, k] = means[node + 1, k] + share * step


@compiled
def tally(
    origin: Ints,
    laid: LaidOut,
    targets: Targets,
    criterion: Criterion,
    totals: Matrix,
    tallies: Tallies,
    values: Matrix,
) -> int:
    """Tally the classes that end in each node, or the loss of rows that stop early.

    `totals` is zeros: a weight and a count per class. `values` has each node's
    number or vector. Returns the tallies written.
    """
    n_tallies = 0
    for node, record in enumerate(laid.nodes):
        is_inner = record["n_splits"] > 0
        start = laid.ends[record["right"]] if is_inner else laid.starts[node]
        ended = origin[start : laid.ends[node]]
        if not criterion.has_classes:
            for case in ended[: len(ended) * is_inner]:
                loss = loss_at(criterion, targets.target[case], values[node])
                record["stopped_loss"] += targets.weight[case] * loss
            continue
        for case in ended:
            k = unsigned(targets.target[unsigned(case)])
            totals[k, 0] += 1.0 if targets.uniform else targets.weight[case]
            totals[k, 1] += 1.0 if targets.uniform else targets.copies[case]
        for k in range(len(totals) if len(ended) else 0):
            if totals[k, 1] > 0:
                own, n_tallies = tallies[n_tallies], n_tallies + 1
                own["node"], own["class"] = node, k
                own["weight"], own["count"] = totals[k, 0], totals[k, 1]
                totals[k, 0] = totals[k, 1] = 0.0
    return n_tallies


def join_pieces(
    problem: Problem,
    origin: Ints,
    pieces: list[GrownNodes],
    kept: list[int] | None,
    leaves: list[int],
) -> Tree:
    """Make one tree of the pieces. Sorting by start, then depth, gives preorder."""
    spans, nodes, splits, levels = pieces[0]
    starts, ends = spans["start"], spans["end"]
    if len(pieces) > 1:
        starts = np.concatenate([piece.spans["start"] for piece in pieces])
        ends = np.concatenate([piece.spans["end"] for piece in pieces])
        nodes, splits, levels = pool([piece[1:] for piece in pieces])
    if kept is not None:
        make_leaves(nodes, np.array(leaves, np.int64))
        starts, ends, nodes = starts[kept], ends[kept], nodes.take(kept)
    pieces.clear()  # frees their memory
    order = (starts << 32 | nodes["depth"]).argsort()
    nodes, splits, levels = tidy(nodes.take(order), splits, levels)
    laid = LaidOut(nodes, starts[order], ends[order])
    targets, criterion = problem.targets, problem.criterion
    n_classes = len(targets.altered) * criterion.has_classes
    tallies = np.empty(min(len(origin), len(nodes) * n_classes), TALLY)
    totals, values = np.zeros((n_classes, 2)), nodes["value"][:, None].copy()
    if has_vectors(targets, criterion.has_classes):
        values = np.empty((len(values), len(targets.altered)))
        fill_means(origin, laid, targets, criterion.constants, values)
    n_tallies = tally(origin, laid, targets, criterion, totals, tallies, values)
    tree = Tree(nodes, splits, levels, tallies[:n_tallies], n_classes)
    return tree._replace(values=values) if values.shape[1] > 1 else tree


def grow_in_place(
    problem: Problem,
    columns: Columns,
    n_threads: int = 1,
    watch: Watch = lambda piece: None,
    depth: int = 0,
    given: tuple[Splits, Levels] | None = None,
) -> Tree:
    """Grow a tree from columns that nobody will use again, since it rearranges them.

    `watch` sees each piece, on the thread that grew it, and may raise to stop. To
    grow a branch for `graft`, give its `depth`, and perhaps its first split.
    """
    origin, opened = columns.origin, [open_root(problem, columns, depth, n_threads)]
    if problem.max_leaves is not None:
        chosen = grow_best_first(problem, columns, opened[0], problem.max_leaves, watch)
        return join_pieces(problem, origin, *chosen)
    pieces = []
    if given is not None:
        piece, opened = grow_piece(problem, columns, opened, 0, given)
        pieces.append(piece)
    pieces += grow_pieces(problem, columns, opened, n_threads, watch)
    return join_pieces(problem, origin, pieces, None, [])


def grow_tree(
    problem: Problem,
    columns: Columns,
    frequency: Floats | None = None,
    n_threads: int = 1,
    watch: Watch = lambda piece: None,
    depth: int = 0,
    given: tuple[Splits, Levels] | None = None,
) -> Tree:
    """Grow a tree and leave `columns` as they were. Costs O(rows x columns x depth).

    `frequency` gives each row of the table a new number of copies, as a fold does.
    """
    targets = problem.targets
    if frequency is not None:
        own = select_rows(columns, frequency > 0)
        if not targets.uniform or frequency.max() > 1:
            weight = weight_per_copy(targets) * frequency
            targets = targets._replace(weight=weight, copies=frequency, uniform=False)
    else:
        own = columns._replace(origin=columns.origin.copy())
        if problem.settings.max_depth > depth + 1:  # or no entry will be moved
            own = own._replace(entries=own.entries.copy())
    return grow_in_place(
        problem._replace(targets=targets), own, n_threads, watch, depth, given
    )

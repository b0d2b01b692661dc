# Generated from the chapter "Shapley values".
# Edit book/chapters/shapley-values.ipynb, not this file.
"""Each column's part in a row's prediction: path-dependent Shapley values."""

from typing import Annotated, NamedTuple

import numpy as np

from cartlit.core.selection.shrinkage import node_values
from cartlit.core.sides import LEFT, RIGHT
from cartlit.core.tree.nodes import MOST_CELLS, Nodes, Tree
from cartlit.core.tree.routing import route_at
from cartlit.core.tree.splits import Levels, Splits
from cartlit.jit import Cube, Floats, Matrix, Table, compiled, inlined_kernel

__all__ = [
    "FOLLOWS",
    "HAD_STRAYED",
    "STEP",
    "STRAYS",
    "WALKERS",
    "Steps",
    "Trail",
    "Walk",
    "by_state",
    "expected_value",
    "lever",
    "link_steps",
    "mean_factor",
    "node_rises",
    "plan_walk",
    "quadrature",
    "rows_per_walk",
    "shapley_values",
    "step_down",
    "step_up",
    "walk_tree",
]


def node_rises(tree: Tree, shrinkage: float) -> Matrix:
    """Return what each node predicts beyond its parent; for the root, all of it."""
    values = node_values(tree, np.arange(len(tree.nodes)), shrinkage)
    return np.vstack([values[:1], values[1:] - values[tree.nodes["parent"][1:]]])


def expected_value(weights: Floats, rises: Matrix) -> Floats:
    """Return what a tree with these nodes predicts when it knows no column."""
    return weights / weights[0] @ rises


@inlined_kernel
def mean_factor(chance: float, time: float) -> float:
    """Return a column's factor for a row that follows steps of this joint `chance`."""
    return time + (1 - time) * chance


@inlined_kernel
def lever(chance: float, time: float) -> float:
    """Return by what part of itself that factor moves when the column is learnt."""
    return (1 - chance) / mean_factor(chance, time)


def quadrature(n_factors: int) -> tuple[Floats, Floats]:
    """Return times in (0, 1), and spans that integrate any degree under `n_factors`."""
    points, weights = np.polynomial.legendre.leggauss(max(1, (n_factors + 1) // 2))
    return (points + 1) / 2, weights / 2


STEP = np.dtype(
    [
        ("column", np.int64),  # of the parent's primary split
        ("earlier", np.int64),
        ("n_factors", np.int64),  # the different columns on the path
        ("share", np.float64),  # of the parent's weight
        ("before", np.float64),
        ("after", np.float64),
    ]
)
Steps = Annotated[np.ndarray, STEP, 1]


@compiled
def link_steps(nodes: Nodes, steps: Steps) -> None:
    """Fill in the step into each node, given its column and its share."""
    for node in range(1, len(nodes)):
        step, parent = steps[node], nodes[node]["parent"]
        earlier = parent
        while earlier > 0 and steps[earlier]["column"] != step["column"]:
            earlier = nodes[earlier]["parent"]
        step["earlier"], step["before"] = earlier, steps[earlier]["after"]
        step["after"] = step["before"] * step["share"]
        step["n_factors"] = steps[parent]["n_factors"] + (earlier == 0)


class Walk(NamedTuple):
    """Each node's step and rises, and the quadrature that their paths need."""

    steps: Steps
    rises: Matrix
    times: Floats
    spans: Floats


def plan_walk(tree: Tree, weights: Floats, rises: Matrix) -> Walk:
    """Return all that is the same for every row."""
    nodes = tree.nodes
    steps, parents = np.zeros(len(nodes), STEP), nodes["parent"][1:]
    steps["column"][1:] = tree.splits["column"][nodes["first_split"][parents]]
    steps["share"][1:] = weights[1:] / np.where(weights > 0, weights, 1)[parents]
    steps["after"][0] = 1
    link_steps(nodes, steps)
    times, spans = quadrature(int(steps["n_factors"].max()))
    return Walk(steps, np.ascontiguousarray(rises), times, spans)


HAD_STRAYED, STRAYS, FOLLOWS = 0.0, 1.0, 2.0  # as wide as the numbers that they choose


class Trail(NamedTuple):
    """What is known of each node on a path. Depth comes first, and rows last."""

    sides: Matrix  # that the rows take on leaving it
    states: Matrix
    reach: Cube  # at each time
    below: Cube  # rise times reach, summed under it, at each time for each output


@inlined_kernel
def by_state(state: float, follows: float, strays: float, had_strayed: float) -> float:
    """Return the one of three numbers that a row's state chooses."""
    return follows if state == FOLLOWS else strays if state == STRAYS else had_strayed


@inlined_kernel
def step_down(node: int, nodes: Nodes, walk: Walk, trail: Trail) -> None:
    """Work out the rows' states and reach at a node, from those above it."""
    step, depth = walk.steps[node], nodes[node]["depth"]
    side = LEFT if nodes[node]["parent"] == node - 1 else RIGHT
    states, taken = trail.states[depth], trail.sides[depth - 1]
    earlier = trail.states[nodes[step["earlier"]]["depth"]]
    for row in range(len(states)):
        here = FOLLOWS if taken[row] == side else STRAYS
        states[row] = here if earlier[row] == FOLLOWS else HAD_STRAYED
    for point in range(len(walk.times)):
        time, share = walk.times[point], step["share"]
        before = mean_factor(step["before"], time)
        follows = mean_factor(step["after"], time) / before
        strays = (1 - time) * step["after"] / before
        reach, above = trail.reach[depth, point], trail.reach[depth - 1, point]
        for row in range(len(states)):
            reach[row] = above[row] * by_state(states[row], follows, strays, share)


@inlined_kernel
def step_up(node: int, depth: int, walk: Walk, trail: Trail, values: Cube) -> None:
    """Credit a finished branch to its step's column, and hand its sum to the parent."""
    step, states, n_outputs = walk.steps[node], trail.states[depth], values.shape[1]
    for point in range(len(walk.times)):
        time, span = walk.times[point], walk.spans[point]
        before, reach = lever(step["before"], time), trail.reach[depth, point]
        follows = span * (lever(step["after"], time) - before)
        strays = span * (-1 / (1 - time) - before)
        for k in range(n_outputs):
            rise, credit = walk.rises[node, k], values[step["column"], k]
            own = trail.below[depth, point * n_outputs + k]
            above = trail.below[depth - 1, point * n_outputs + k]
            for row in range(len(states)):
                branch = own[row] + rise * reach[row]
                credit[row] += branch * by_state(states[row], follows, strays, 0.0)
                above[row] += branch
                own[row] = 0.0


@compiled
def walk_tree(
    block: Table,
    nodes: Nodes,
    splits: Splits,
    levels: Levels,
    walk: Walk,
    trail: Trail,
    values: Cube,
) -> None:
    """Add to `values[column, output, row]` the Shapley values of a block of rows."""
    for node in range(len(nodes)):
        record = nodes[node]
        if node > 0:
            step_down(node, nodes, walk, trail)
        if record["n_splits"] > 0:
            sides = trail.sides[record["depth"]]
            for row in range(len(block)):
                sides[row] = route_at(block[row], record, splits, levels)[0]
        done = node
        while done > 0 and nodes[done]["end"] == node + 1:
            step_up(done, nodes[done]["depth"], walk, trail, values)
            done = nodes[done]["parent"]


WALKERS = 192


def rows_per_walk(tree: Tree, walk: Walk) -> int:
    """Return how many rows should walk the tree together."""
    per_node = len(walk.times) * (walk.rises.shape[1] + 1)
    per_row = (int(tree.nodes["depth"].max()) + 1) * per_node
    return min(WALKERS, 1 + MOST_CELLS // per_row)


def shapley_values(tree: Tree, walk: Walk, block: Table) -> Cube:
    """Return the values of a block of rows, by row, column and output."""
    (n_rows, n_columns), n_outputs = block.shape, walk.rises.shape[1]
    n_depths, n_times = int(tree.nodes["depth"].max()) + 1, len(walk.times)
    trail = Trail(
        np.empty((n_depths, n_rows)),
        np.full((n_depths, n_rows), FOLLOWS),
        np.ones((n_depths, n_times, n_rows)),
        np.zeros((n_depths, n_times * n_outputs, n_rows)),
    )
    values = np.zeros((n_columns, n_outputs, n_rows))
    walk_tree(block, tree.nodes, tree.splits, tree.levels, walk, trail, values)
    return values.transpose(2, 0, 1)

# Generated from the chapter "A forest".
# Edit book/chapters/forests.ipynb, not this file.
"""Predict by all of a forest's trees."""

from typing import NamedTuple

import numpy as np

from cartlit.core.engine.prediction import GROUP, Signposts, follow_posts
from cartlit.core.forest.packing import Routes
from cartlit.core.tree.editing import stack_records
from cartlit.jit import (
    IntMatrix,
    Ints,
    Matrix,
    Table,
    compiled,
    inlined_kernel,
    unsigned,
)

__all__ = ["Forest", "add_predictions", "joined", "mean_prediction", "routes_at"]


class Forest(NamedTuple):
    """The trees' routes end to end. Tree b's parts begin at `starts[b]`."""

    routes: Routes
    starts: IntMatrix


def joined(members: list[Routes]) -> Forest:
    """Return the forest of some trees."""
    starts = np.zeros((len(members) + 1, len(Routes._fields)), np.int64)
    starts[1:] = np.cumsum([[*map(len, routes)] for routes in members], axis=0)
    return Forest(
        Routes(*(stack_records(list(each)) for each in zip(*members))), starts
    )


@inlined_kernel
def routes_at(forest: Forest, number: int) -> Routes:
    """Return one tree's routes."""
    first, last, whole = forest.starts[number], forest.starts[number + 1], forest.routes
    return Routes(
        whole.posts[first[0] : last[0]],
        whole.answers[first[1] : last[1]],
        whole.sources[first[2] : last[2]],
        whole.splits[first[3] : last[3]],
        whole.levels[first[4] : last[4]],
        whole.values[first[5] : last[5]],
    )


@compiled
def add_predictions(
    table: Table,
    forest: Forest,
    has_levels: bool,
    moving: IntMatrix,
    ends: Ints,
    totals: Matrix,
) -> None:
    """Add each tree's prediction for each row to `totals`."""
    for number in range(len(forest.starts) - 1):
        posts, answers, sources, splits, levels, values = routes_at(forest, number)
        if len(posts) > 0:
            signs = Signposts(posts, answers, sources, has_levels)
            follow_posts(table, signs, splits, levels, moving, ends)
        for row in range(len(table)):
            line = unsigned(ends[row] * (len(posts) > 0))
            for k in range(totals.shape[1]):
                totals[row, k] += values[line, k]


def mean_prediction(forest: Forest, table: Table, has_levels: bool) -> Matrix:
    """Return each row's mean over the trees: its probabilities, or its numbers."""
    totals = np.zeros((len(table), forest.routes.values.shape[1]))
    moving, ends = np.empty((2, GROUP), np.int64), np.zeros(len(table), np.int64)
    add_predictions(table, forest, has_levels, moving, ends, totals)
    totals /= len(forest.starts) - 1
    return totals

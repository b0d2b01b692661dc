# Generated from the chapter "A forest".
# Edit book/chapters/forests.ipynb, not this file.
"""Grow one tree of a forest from a bootstrap sample."""

import numpy as np

from cartlit.core.engine.columns import Columns
from cartlit.core.engine.growing import grow_tree
from cartlit.core.engine.tasks import Watch
from cartlit.core.problem import Problem
from cartlit.core.search.luck import MANY_LEVELS
from cartlit.core.selection.observations import Observations, to_row_frequencies
from cartlit.core.selection.settling import settled
from cartlit.core.tree.nodes import Tree
from cartlit.jit import Floats, Ints

__all__ = ["compute_undrawn_fractions", "draw_bootstrap", "grow_member"]


def draw_bootstrap(sizes: Ints, n_draws: int, rng: np.random.Generator) -> Ints:
    """Return how often each unit is drawn, given its `sizes` observations."""
    n_observations = int(sizes.sum())
    if max(n_observations, n_draws) > 20 * len(sizes):
        return rng.multinomial(n_draws, sizes / n_observations)
    drawn = rng.integers(n_observations, size=n_draws, dtype=np.intp)
    if n_observations > len(sizes):
        drawn = np.arange(len(sizes)).repeat(sizes.astype(np.intp))[drawn]
    return np.bincount(drawn, minlength=len(sizes))


def compute_undrawn_fractions(sizes: Ints, drawn: Ints) -> Floats:
    """Return the expected fraction of each unit's observations that was not drawn."""
    fractions, is_shared = 1.0 * (drawn == 0), sizes > 1
    fractions[is_shared] = (1 - 1 / sizes[is_shared]) ** drawn[is_shared]
    return fractions


def grow_member(
    problem: Problem,
    columns: Columns,
    observations: Observations,
    drawn: Ints,
    watch: Watch,
) -> Tree:
    """Grow a tree on a sample that has `drawn` observations from each unit."""
    targets, sizes = problem.targets, observations.sizes
    if problem.n_levels.max() > MANY_LEVELS:
        n_distinct = sizes * (1 - compute_undrawn_fractions(sizes, drawn))
        n_copies = np.maximum(drawn, 1) / np.maximum(n_distinct, 1)
        duplicate_counts = observations.duplicate_counts.copy()
        duplicate_counts[observations.rows] *= n_copies[observations.unit]
        problem = problem._replace(
            targets=targets._replace(duplicate_counts=duplicate_counts)
        )
    frequency = to_row_frequencies(observations, drawn)
    tree = grow_tree(problem, columns, frequency, watch=watch)
    return settled(tree, problem.criterion, columns.signs)

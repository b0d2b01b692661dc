"""Shapley values of a tree, or of the mean of several, in the shapes that shap uses."""

from collections.abc import Iterable

import numpy as np

from cartlit.core.engine.threads import SMALL_JOB, in_threads
from cartlit.core.explain.shapley import (
    expected_value,
    node_rises,
    plan_walk,
    rows_per_walk,
    shapley_values,
)
from cartlit.jit import expect_job
from cartlit.model.fitted import Fitted


def _has_one_output(fitted: Fitted) -> bool:
    return fitted.classes is None and not fitted.target.names


def _rises(fitted: Fitted) -> np.ndarray:
    with np.errstate(divide="ignore"):  # a refit may leave a node with no rows
        return node_rises(fitted.tree, fitted.shrinkage)


def _tree_values(table: np.ndarray, fitted: Fitted, n_threads: int) -> np.ndarray:
    tree, has_classes = fitted.tree, fitted.classes is not None
    expect_job(len(table) * len(tree.nodes))
    rises = _rises(fitted)
    # Probabilities sum to 1, so the last class's values follow from the others'.
    n_walked = rises.shape[1] - has_classes
    walk = plan_walk(tree, fitted.outcome.node_weights(), rises[:, :n_walked])
    size, values = rows_per_walk(tree, walk), np.zeros((*table.shape, rises.shape[1]))

    def walk_block(start: int) -> None:
        rows = slice(start, start + size)
        walked = shapley_values(tree, walk, np.asarray(table[rows], np.float64))
        values[rows, :, :n_walked] = walked
        if has_classes:
            values[rows, :, -1] -= walked.sum(axis=2)

    is_small = size * len(tree.nodes) < SMALL_JOB
    in_threads(walk_block, range(0, len(table), size), 1 if is_small else n_threads)
    return values[:, :, 0] if _has_one_output(fitted) else values


def _mean(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """Return the mean of some new arrays, taking one at a time."""
    rest, count = iter(arrays), 1
    total = next(rest)
    for array in rest:
        total += array
        count += 1
    total /= count
    return total


def mean_shapley_values(
    table: np.ndarray, members: Iterable[Fitted], n_threads: int = 1
) -> np.ndarray:
    """Return values by row and column of an encoded table, then by class or target."""
    return _mean(_tree_values(table, fitted, n_threads) for fitted in members)


def _tree_expectation(fitted: Fitted) -> np.ndarray:
    rises = _rises(fitted)
    value = expected_value(fitted.outcome.node_weights(), rises)
    return value[0] if _has_one_output(fitted) else value


def mean_expected_value(members: Iterable[Fitted]) -> np.ndarray | float:
    """Return the number, or the vector, to which `mean_shapley_values` are added."""
    return _mean(map(_tree_expectation, members))

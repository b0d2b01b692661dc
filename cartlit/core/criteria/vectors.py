# Generated from the chapter "Several targets".
# Edit book/chapters/several-targets.ipynb, not this file.
"""Squared error for several targets at once."""

import numpy as np

from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.gini import squares_gain
from cartlit.core.criteria.weights import Targets
from cartlit.jit import Floats, Ints, Matrix, formula, inlined_kernel, kernel, unsigned

__all__ = [
    "as_places",
    "has_vectors",
    "loss_at",
    "mean_squares_gain",
    "mean_vector",
    "no_order",
]


@formula
def mean_squares_gain(
    left: Floats, left_weight: float, total: Floats, weight: float, vectors: Matrix
) -> float:
    """Return the fall in squared error, as a mean over the targets."""
    return squares_gain(left, left_weight, total, weight, vectors) / len(total)


@formula
def no_order(attempt: int, total: Floats, vectors: Matrix, scores: Floats) -> int:
    """Promise no order of the levels."""
    return 0


def as_places(targets: Matrix) -> tuple[Floats, Criterion]:
    """Return each row's place among the different vectors, and their criterion.

    A row with a gap has the place NaN.
    """
    is_whole = ~np.any([np.isnan(column) for column in targets.T], axis=0)
    whole = targets.compress(is_whole, axis=0)
    places = np.zeros(len(whole), np.int64)
    for k, column in enumerate(whole.T):
        if places.max(initial=0) + 1 < len(whole):
            ranks = np.unique(column, return_inverse=True)[1]
            places = places * len(whole) + ranks
            places = np.unique(places, return_inverse=True)[1] if k else places
    examples = np.empty(places.max(initial=-1) + 1, np.int64)
    examples[places] = np.arange(len(whole))
    vectors = whole.take(examples, axis=0)
    target = np.full(len(targets), np.nan)
    target[is_whole] = places
    return target, Criterion(
        False, mean_squares_gain, orders=no_order, constants=vectors
    )


@inlined_kernel
def has_vectors(targets: Targets, has_classes: bool) -> bool:
    """Return whether there are several targets, and so a sum for each."""
    return len(targets.altered) > 1 and not has_classes


@kernel
def mean_vector(rows: Ints, targets: Targets, vectors: Matrix, mean: Floats) -> None:
    """Set `mean` to the weighted mean of some rows' vectors."""
    first = vectors[unsigned(targets.target[rows[0]])]
    mean[:] = weight = 0.0
    for row in rows:
        own, row_weight = vectors[unsigned(targets.target[row])], targets.weight[row]
        weight += row_weight
        for k in range(len(mean)):
            mean[k] += row_weight * (own[k] - first[k])
    for k in range(len(mean)):
        mean[k] = first[k] + mean[k] / weight


@inlined_kernel
def loss_at(criterion: Criterion, target: float, value: Floats) -> float:
    """Return what it costs to predict `value` for a number, or for a vector's place."""
    if len(value) == 1:
        return criterion.row_loss(target, value[0])
    loss = 0.0
    for k in range(len(value)):
        loss += (criterion.constants[unsigned(target), k] - value[k]) ** 2
    return loss / len(value)

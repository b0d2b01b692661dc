"""What to call a numeric target's loss, and how to show it in the target's units."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cartlit.core.criteria.absolute import absolute_error, weighted_median
from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.poisson import poisson_deviance
from cartlit.core.criteria.registry import CRITERIA
from cartlit.core.criteria.squared import squared_error, weighted_mean


class Loss(NamedTuple):
    """A criterion's terms. `centre` is what a leaf predicts, and `risk` its mean loss.

    `as_error` turns that into the `error` that is reported. Where this is in the
    target's units, it is a node's `spread` too; otherwise that is None. The `criterion`
    is None if it is a user's own.
    """

    centre: str
    centre_of: Callable[[np.ndarray], Any]
    risk: str
    error: str
    spread: str | None = None
    as_error: Callable[[Any], Any] = np.positive
    criterion: Criterion | None = None


# NumPy's own functions, because a formula that Python calls is a slow loop.
_CENTRES: dict[Callable, tuple[str, Callable]] = {
    weighted_mean: ("mean", np.mean),
    weighted_median: ("median", np.median),
}
_ERRORS: dict[Callable, tuple] = {
    squared_error: (
        "mean squared error",
        "root mean squared error",
        "standard deviation",
        np.sqrt,
    ),
    absolute_error: ("mean absolute error", "mean absolute error", "mean deviation"),
}


def loss_of(name: str) -> Loss:
    """Return the terms for a criterion, which are general ones if it is not known."""
    if name == "poisson":
        return Loss(
            "rate", np.mean, "mean deviance", "mean deviance", criterion=CRITERIA[name]
        )
    if name not in CRITERIA:  # a user's own, whose code a saved model lacks
        return Loss("value", np.mean, "mean loss", "mean loss")
    criterion = CRITERIA[name]

    def leaf_value(target: np.ndarray) -> float:
        return criterion.leaf_value(np.sort(target), np.ones(len(target)))

    mean_loss = f"mean {name.replace('_', ' ')} loss"
    return Loss(
        *_CENTRES.get(criterion.leaf_value, ("value", leaf_value)),
        *_ERRORS.get(criterion.row_loss, (mean_loss, mean_loss)),
    )._replace(criterion=criterion)


def _deviances(target: np.ndarray, value: np.ndarray) -> np.ndarray:
    ratios = np.divide(target, value, out=np.ones(len(target)), where=target > 0)
    return 2 * (target * np.log(ratios) - target + value)


def row_losses_of(row_loss: Callable[[float, float], float]) -> Callable[..., Any]:
    """Return a form of a criterion's `row_loss` that takes arrays."""
    if row_loss is poisson_deviance:
        return _deviances
    return row_loss if row_loss in _ERRORS else np.vectorize(row_loss, [np.float64])

"""Priors, costs and class weights, as arrays in the order of the classes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from cartlit.model.values import list_some, plain
from cartlit.tables.vectors import to_list

_RENUMBERING_HINT = (
    " If y has other labels, the caller renumbered them in sorted order, as "
    "cross_val_predict does for probabilities. Then refer to each class by its index "
    "in numpy.unique(y), as in costs={(1, 0): 5}, priors={0: 0.7, 1: 0.3} or "
    "class_weight={1: 5}."
)


def encode_priors(priors: Any, classes: np.ndarray) -> np.ndarray | None:
    """Turn "equal", a mapping by class or a sequence into priors that sum to 1."""
    if priors is None:
        return None
    if isinstance(priors, str):
        if priors != "equal":
            raise ValueError(
                f"priors must be 'equal', a mapping or a sequence, not {priors!r}."
            )
        priors = np.ones(len(classes))
    elif isinstance(priors, Mapping | pd.Series):
        by_class = dict(priors.items())
        listed = list(by_class.values())
        priors = [listed[k] for k in _arrange(list(priors.keys()), classes, "priors")]
    shares = _read_amounts(priors, classes, "priors")
    shares /= shares.max()  # so that the sum cannot overflow
    return shares / shares.sum()


def encode_costs(costs: Any, classes: np.ndarray) -> np.ndarray | None:
    """Turn a mapping, matrix or DataFrame into a matrix with the truth in rows."""
    if costs is None:
        return None
    if isinstance(costs, pd.DataFrame):
        rows = _arrange(costs.index, classes, "the index of costs")
        costs = costs.to_numpy()[
            np.ix_(rows, _arrange(costs.columns, classes, "costs"))
        ]
    elif isinstance(costs, Mapping):
        for pair in costs:
            if not (isinstance(pair, tuple) and len(pair) == 2):
                raise ValueError(
                    f"The keys of costs must be (true, predicted), not {pair!r}."
                )
        positions = _locate(
            [label for pair in costs for label in pair], classes, "costs"
        )
        table = (1 - np.eye(len(classes))).astype(object)
        for i, j, cost in zip(
            positions[::2], positions[1::2], costs.values(), strict=True
        ):
            table[i, j] = cost
        costs = table
    matrix = _read_amounts(costs, classes, "costs", ndim=2)
    for label, cost in zip(to_list(classes), matrix.diagonal(), strict=True):
        if cost:
            raise ValueError(
                "The diagonal of costs must be zero, as a right answer costs nothing, "
                f"but {(label, label)!r} costs {cost:g}."
            )
    return matrix


def encode_class_weight(
    class_weight: Any, classes: np.ndarray, codes: np.ndarray, weight: np.ndarray | None
) -> np.ndarray | None:
    """Turn "balanced" or a mapping into one multiplier per class."""
    if class_weight is None:
        return None
    if isinstance(class_weight, str) and class_weight == "balanced":
        weight = np.ones(len(codes)) if weight is None else weight
        used = ~np.isnan(codes) & (weight > 0)
        totals = np.bincount(codes[used].astype(np.int64), weight[used], len(classes))
        present = totals > 0
        return np.divide(
            totals[present].mean(), totals, out=np.ones(len(classes)), where=present
        )
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            f"class_weight must be 'balanced' or a mapping, not {class_weight!r}."
        )
    by_class = {plain(label): amount for label, amount in class_weight.items()}
    labels = [plain(label) for label in to_list(classes)]
    # A fold may lack a class, so a spare key is suspect only if a class lacks its own.
    if not all(label in by_class for label in labels):
        _locate(class_weight, classes, "class_weight")
    return _read_amounts(
        [by_class.get(label, 1) for label in labels], classes, "class_weight"
    )


def _locate(labels: Iterable[object], classes: np.ndarray, name: str) -> list[int]:
    """Return each label's position among the classes."""
    positions = {plain(label): k for k, label in enumerate(to_list(classes))}
    if unknown := [label for label in labels if plain(label) not in positions]:
        is_renumbered = classes.dtype.kind == "i" and np.array_equal(
            classes, np.arange(len(classes))
        )
        raise ValueError(
            f"Unknown class {unknown[0]!r} in {name}. "
            f"The classes are {list_some(to_list(classes), 10)}."
            + (_RENUMBERING_HINT if is_renumbered else "")
        )
    return [positions[plain(label)] for label in labels]


def _arrange(labels: Iterable[object], classes: np.ndarray, name: str) -> np.ndarray:
    """Return the order that lines `labels` up with the classes, one for one."""
    positions = np.array(_locate(labels, classes, name), np.int64)
    counts = np.bincount(positions, minlength=len(classes))
    if wrong := to_list(classes[counts != 1]):
        raise ValueError(
            f"Each class must appear once in {name}; {list_some(wrong)} does not."
        )
    return np.argsort(positions)


def _read_amounts(
    amounts: Any, classes: np.ndarray, name: str, ndim: int = 1
) -> np.ndarray:
    """Read one amount per class, or per pair: finite, not negative, not all zero."""
    try:
        array = np.array(amounts, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}.") from error
    shape = (len(classes),) * ndim
    if array.shape != shape:
        raise ValueError(
            f"{name} must have shape {shape} for the classes "
            f"{list_some(to_list(classes), 10)}, but has shape {array.shape}."
        )
    for position in np.argwhere(~np.isfinite(array) | (array < 0)):
        raise ValueError(
            f"{name} must be finite and not negative, but is "
            f"{array[tuple(position)]:g} for ({list_some(to_list(classes[position]))})."
        )
    # With a single class there is no error to put a cost on.
    if not array.any() and shape != (1, 1):
        raise ValueError(f"{name} cannot be all zero.")
    return array

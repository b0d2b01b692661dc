"""Set aside the rows by which a builder's trees are judged."""

import warnings
from typing import Any

import numpy as np

from cartlit.estimators.training import prepare
from cartlit.model.training import Training
from cartlit.model.values import is_number
from cartlit.tables.new_data import encode_data
from cartlit.widgets.builder.judging import Rows, copies_used, rows_of

HELD_OUT = 0.25  # the default share


def hold_out(
    estimator: Any,
    X: Any,
    y: Any,
    sample_weight: Any,
    frequency: Any,
    held_out: Any,
    seed: int,
) -> tuple[Training, Rows | None]:
    """Return the rows to grow from, and the share of them to judge by."""
    whole = prepare(estimator, X, y, sample_weight, frequency).annotate_schema()
    if whole.target.names or whole.target.criterion == "poisson" or len(whole.signs):
        raise ValueError(
            "The builder takes classes or one number, and cannot keep to several "
            "targets, criterion='poisson' or monotonic_cst."
        )
    if held_out is not None and not (is_number(held_out) and held_out < 1):
        raise ValueError(
            "held_out must be a share of the rows below 1, a pair (X, y), or None, "
            f"not {held_out!r}."
        )
    if not held_out:
        return whole, None
    target = whole.problem.targets.target
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(whole.case_weight))
    strata = [rows]
    if whole.problem.criterion.has_classes:
        rows = rows[target[rows].argsort(kind="stable")]
        strata = np.split(rows, np.flatnonzero(np.diff(target[rows])) + 1)
    copies = copies_used(whole)
    held = np.floor(held_out * copies)
    for each in strata:  # rounding down leaves every class a training row
        held[each[: int(int(held_out * copies[each].sum()) - held[each].sum())]] += 1
    if not held.any():
        return whole, None
    with warnings.catch_warnings(action="ignore"):  # they were given above
        training = prepare(estimator, X, y, sample_weight, copies - held)
    return training.annotate_schema(), rows_of(whole.problem, held)


def encode_held_out(model: Any, X: Any, y: Any) -> Rows:
    """Return a user's own held-out rows, encoded and weighted as `model`'s were."""
    if X is None or y is None:
        raise ValueError("held_out needs both its X and its y.")
    table, target = encode_data(model, X, y, range(model.n_features_in_))
    has_target = ~np.isnan(target)
    if not has_target.any():
        raise ValueError("No held-out row has a target.")
    table, target = table[has_target], target[has_target]
    return Rows(table, target, model.fitted_.outcome.weights_of(target), len(target))

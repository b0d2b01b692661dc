"""What a builder starts from: its estimator, and perhaps a fitted tree."""

import copy
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from cartlit.core.selection.pruning import subtree
from cartlit.core.tree.nodes import Tree
from cartlit.estimators import CARTClassifier, CARTRegressor
from cartlit.estimators.parameters import draw_seed
from cartlit.model.fitted import Fitted
from cartlit.model.schema import Schema
from cartlit.model.training import Training
from cartlit.widgets.builder.choices import NodeChoices, primary_choices
from cartlit.widgets.builder.judging import Judge, copies_used
from cartlit.widgets.builder.recounting import recount
from cartlit.widgets.builder.scans import Choice

MOST_NUMBERED_CLASSES = 20


def default_estimator(y: Any) -> CARTClassifier | CARTRegressor:
    """Return a regressor if `y` holds fractions or many different numbers."""
    is_categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    values = pd.Series(np.asarray(y).ravel()).dropna().infer_objects()
    if is_categorical or values.dtype.kind not in "iuf":
        return CARTClassifier()
    most = min(MOST_NUMBERED_CLASSES, max(2, len(values) // 2))
    if (values % 1 != 0).any() or values.nunique() > most:
        return CARTRegressor()
    return CARTClassifier()


def own_estimator(y: Any, estimator: Any, start: Any) -> Any:
    """Return the estimator whose criterion, limits and shrinkage a builder keeps to."""
    for name, given in {"estimator": estimator, "start": start}.items():
        if not isinstance(given, CARTClassifier | CARTRegressor | None):
            raise TypeError(
                f"{name} must be a CARTClassifier or a CARTRegressor, not {given!r}."
            )
    if estimator is None:
        # A pruned copy has written out the limits that its fit settled.
        estimator = default_estimator(y) if start is None else start.pruned(n_leaves=1)
    elif start is not None and is_classifier(start) != is_classifier(estimator):
        raise TypeError("estimator and start must both be classifiers, or regressors.")
    shrinkage = estimator.shrinkage
    if start is not None and shrinkage in (None, "cv"):
        shrinkage = start.shrinkage_ or shrinkage
    own = estimator._unpruned_clone().set_params(shrinkage=shrinkage)
    if own.max_features is not None or own.random_state is not None:
        own.random_state = draw_seed(own.random_state)  # so that the code repeats it
    return own


def choose_shrinkage(
    estimator: Any, X: Any, y: Any, sample_weight: Any, training: Training
) -> float | None:
    """Return the shrinkage that `estimator` cross-validates on the training rows."""
    with warnings.catch_warnings(action="ignore"):  # `hold_out` has issued them
        model = copy.copy(estimator).fit(X, y, sample_weight, copies_used(training))
    return model.shrinkage_ or None


def _splits_for(start: Fitted, schema: Schema) -> dict[int, Choice]:
    """Return a model's splits by node, as positions and codes of another table."""
    choices = primary_choices(start.tree)
    for node, choice in choices.items():
        old = start.schema.columns[choice.column]
        if old.name not in schema.names:
            raise ValueError(f"start splits on {old.name!r}, which X does not have.")
        choice.splits["column"] = schema.names.index(old.name)
        new = schema.columns[choice.column]
        if new == old:
            continue
        if not new.kind == old.kind == "nominal":
            raise ValueError(
                f"Column {old.name!r} was {old.kind} when start was fitted, and in X "
                f"it differs in its type, its time zone or its order of levels."
            )
        codes = np.array([new.encode(old.levels[k]) for k in choice.levels["level"]])
        levels = choice.levels[~np.isnan(codes)]
        levels["level"] = codes[~np.isnan(codes)]
        choices[node] = choice.with_levels(levels)
    return choices


def open_start(root: NodeChoices, start: Fitted) -> tuple[Tree, str]:
    """Return a fitted tree as the rows of `root` make it, and what that changed."""
    recounted = recount(root, start.tree, 0, _splits_for(start, root.training.schema))
    before, now = (
        tree.nodes[["count", "weight", "loss"]][0].tolist()
        for tree in (start.tree, recounted.branch)
    )
    other = "start was fitted on other rows or weights, and is recounted from these. "
    is_same = np.allclose(before, now, atol=0)
    return recounted.branch, other * (not is_same) + recounted.remark


def call_that_grows(tree: Tree, judge: Judge) -> str | None:
    """Return the builder's call that makes a tree, if it is one of CART's own."""
    cart, n_leaves = judge.cart, (len(tree.nodes) + 1) // 2
    pruned = subtree(cart.grown, cart.sequence, judge.cart_step(n_leaves))
    for call, other in (f"use_cart({n_leaves})", pruned), ("grow(0)", cart.grown):
        if len(other.nodes) == len(tree.nodes) and _tests(other) == _tests(tree):
            return call
    return None


def _tests(tree: Tree) -> list[tuple]:
    return [
        (
            node,
            each.splits[["column", "threshold", "gap_side"]].item(),
            *each.levels.tolist(),
        )
        for node, each in primary_choices(tree).items()
    ]

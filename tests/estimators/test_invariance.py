"""Seeded property tests: what must not change a tree or a forest."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

from cartlit import (
    CARTClassifier,
    CARTForestClassifier,
    CARTForestRegressor,
    CARTRegressor,
    CARTSurvival,
)

pytestmark = pytest.mark.filterwarnings("ignore::cartlit.CartlitWarning")

TREES = {
    "classes": CARTClassifier(),
    "balanced classes": CARTClassifier(class_weight="balanced"),
    "mean": CARTRegressor(),
    "median": CARTRegressor(criterion="absolute_error"),
    "multi-output": CARTRegressor(),
    "poisson": CARTRegressor(criterion="poisson"),
    "survival": CARTSurvival(),
}
FORESTS = {
    "classes": CARTForestClassifier(12),
    "balanced classes": CARTForestClassifier(12, class_weight="balanced"),
    "mean": CARTForestRegressor(12),
    "median": CARTForestRegressor(12, criterion="absolute_error"),
    "multi-output": CARTForestRegressor(12),
    "poisson": CARTForestRegressor(12, criterion="poisson"),
}
seeds = st.integers(0, 2**32)


def make_table(target_type, seed, n_rows=150):
    """Return `X`, `y`, and a random choice of the other per-row arguments of `fit`."""
    rng = np.random.default_rng(seed)
    is_coarse = rng.random() < 0.5  # so that independent rows repeat
    X = pd.DataFrame(rng.normal(size=(n_rows, 3))).add_prefix("x")
    X = 1.0 * (X > 0) if is_coarse else X
    shop = rng.integers(rng.choice([3, 14, 40]), size=n_rows)
    score = 2 * X["x0"].to_numpy() + shop % 2 + rng.normal(size=n_rows) / 2
    X["shop"] = [f"s{index}" for index in shop]
    X["x1"] = X["x1"].mask(rng.random(n_rows) < rng.choice([0, 0.01, 0.2]))
    arguments = {}
    if rng.random() < 0.5:
        arguments["sample_weight"] = rng.choice([0.1, 0.3, 0.7], n_rows)
    if rng.random() < 0.3:
        arguments["groups"] = rng.integers(60, size=n_rows)
    if target_type == "poisson":
        arguments["exposure"] = rng.choice([0.1, 0.3, 1.7], n_rows)
    time = np.ceil(20 * rng.exponential(np.exp(-score)))
    targets = {
        "classes": np.digitize(score, [0.5, 2]),
        "balanced classes": score > 1.5,
        "multi-output": np.c_[score, score**2].round(),
        "poisson": rng.poisson(np.exp(score.clip(-2, 2))),
        "survival": np.c_[time, rng.random(n_rows) < 0.8],
    }
    return X, targets.get(target_type, score.round(1)), arguments


def predict_values(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


def fit_both_forms(model, target_type, seed):
    """Return fits with `frequency` and on the shuffled expanded table, and its rows."""
    X, y, arguments = make_table(target_type, seed)
    rng = np.random.default_rng(seed + 1)
    frequency = rng.integers(rng.choice([2, 4, 30]), size=len(X))
    frequency[:15] *= rng.choice([1, 15])
    rows = rng.permutation(np.arange(len(X)).repeat(frequency))
    counted = clone(model).fit(X, y, frequency=frequency, **arguments)
    repeated = {name: values[rows] for name, values in arguments.items()}
    expanded = clone(model).fit(X.iloc[rows], y[rows], **repeated)
    for table in (X, X.assign(x0=np.nan)):
        np.testing.assert_allclose(
            predict_values(counted, table), predict_values(expanded, table), atol=1e-9
        )
    return counted, expanded, rows


@pytest.mark.parametrize("target_type", TREES)
@settings(max_examples=15)
@given(seed=seeds)
def test_frequency_gives_the_tree_of_the_expanded_table(target_type, seed):
    counted, expanded, _ = fit_both_forms(TREES[target_type], target_type, seed)
    np.testing.assert_allclose(
        counted.pruning_table(), expanded.pruning_table(), rtol=1e-6, atol=1e-7
    )


@pytest.mark.parametrize("target_type", FORESTS)
@settings(max_examples=10)
@given(seed=seeds)
def test_frequency_gives_the_forest_of_the_expanded_table(target_type, seed):
    forest = clone(FORESTS[target_type]).set_params(oob_score=True, oob_importance=True)
    counted, expanded, rows = fit_both_forms(forest, target_type, seed)
    np.testing.assert_allclose(
        counted.fitted_.oob_values[rows], expanded.fitted_.oob_values, atol=1e-9
    )
    np.testing.assert_allclose(counted.oob_score_, expanded.oob_score_)
    np.testing.assert_allclose(
        counted.fitted_.shuffled, expanded.fitted_.shuffled, atol=1e-9
    )


@pytest.mark.parametrize("target_type", FORESTS)
@settings(max_examples=5)
@given(seed=seeds)
def test_out_of_bag_figures_change_no_prediction(target_type, seed):
    X, y, arguments = make_table(target_type, seed)
    plain = clone(FORESTS[target_type]).fit(X, y, **arguments)
    scored = clone(plain).set_params(oob_score=True, oob_importance=True)
    scored.fit(X, y, **arguments)
    np.testing.assert_array_equal(predict_values(plain, X), predict_values(scored, X))


def test_out_of_bag_figures_change_no_prediction_when_equal_rows_are_merged():
    rng = np.random.default_rng(0)
    X = rng.integers(5, size=(12_000, 3)).astype(float)
    y = rng.random(12_000) < 0.45 + 0.1 * (X[:, 0] > 1)
    plain, scored = (
        CARTForestClassifier(5, oob_score=flag).fit(X, y) for flag in (False, True)
    )
    np.testing.assert_array_equal(plain.predict_proba(X), scored.predict_proba(X))


@pytest.mark.parametrize("n_rows", [500, 2500])
def test_empty_and_constant_columns_change_no_fold(n_rows):
    X, y, _ = make_table("mean", seed=0, n_rows=n_rows)
    padded = X.assign(empty=np.nan, constant=1, text="a")
    first, second = (CARTRegressor().fit(each, y) for each in (X, padded))
    np.testing.assert_allclose(first.pruning_table(), second.pruning_table())


@pytest.mark.parametrize("target_type", TREES)
@settings(max_examples=10)
@given(seed=seeds)
def test_column_order_changes_nothing_but_ties(target_type, seed):
    X, y, arguments = make_table(target_type, seed, n_rows=300)
    # Complete rows, unequal weights and large leaves make ties improbable.
    rng = np.random.default_rng(seed)
    X, arguments["sample_weight"] = X.fillna(0), rng.uniform(0.5, 1, 300)
    X["shop"] = X["shop"].str[-1].isin(list("135"))
    model = clone(TREES[target_type]).set_params(min_samples_leaf=25)
    reordered = X[rng.permutation(X.columns)]
    first, second = (clone(model).fit(each, y, **arguments) for each in (X, reordered))
    np.testing.assert_allclose(first.pruning_table(), second.pruning_table(), atol=1e-9)
    np.testing.assert_allclose(
        predict_values(first, X), predict_values(second, reordered)
    )

"""One tree for several numeric targets."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.tree import DecisionTreeRegressor

from cartlit import CARTClassifier, CARTRegressor
from cartlit.datasets import load_ames
from tests.core.brute_force import partitions
from tests.core.problems import POLICIES, random_table

HOUSES, _ = load_ames()
X = HOUSES[["neighborhood", "foundation", "year_built"]]
Y = HOUSES[["living_area", "basement_area"]]


@pytest.mark.parametrize("n_targets", [2, 3, 7])
@pytest.mark.parametrize(
    "settings",
    [{"max_depth": 5}, {"min_impurity_decrease": 0.01}, {"ccp_alpha": 0.01}],
    ids=str,
)
def test_the_tree_is_scikit_learns(n_targets, settings):
    rng = np.random.default_rng(n_targets)
    X = rng.normal(size=(2_500, 5)).round(1).astype(np.float32)
    y = np.sin(X @ rng.normal(size=(5, n_targets)) / 2) + rng.random(
        (len(X), n_targets)
    )
    weight, settings = rng.uniform(0.5, 2, len(X)), settings | {"min_samples_leaf": 20}
    ours = CARTRegressor(prune=None, **settings).fit(X, y, weight)
    theirs = DecisionTreeRegressor(**settings).fit(X, y, weight)
    assert ours.get_n_leaves() > 3
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))


@pytest.mark.parametrize("nominal", [False, True])
def test_the_split_is_the_best_of_all_on_the_rows_that_have_it(nominal):
    rng = np.random.default_rng(0)
    for _ in range(20):
        x = rng.integers(8, size=80)
        y = rng.normal(size=(8, 3))[x] + rng.normal(size=(80, 3))
        table = np.column_stack([np.where(np.arange(80) < 70, x, np.nan), 0 * x])
        model = CARTRegressor(max_depth=1, categorical_features=[nominal, False])
        least = min(
            sum(side.sum() * y[:70][side].var(axis=0).mean() for side in (left, ~left))
            for left in partitions(x[:70], nominal)
        )
        gain = 70 * y[:70].var(axis=0).mean() - least
        assert model.fit(table, y).tree_.splits["gain"][0] == pytest.approx(gain)


@pytest.mark.parametrize("missing", POLICIES)
def test_a_target_given_twice_gives_its_own_tree(missing):
    X, y = random_table(np.random.default_rng(1), 600)
    model = CARTRegressor(
        missing=missing,
        categorical_features=[3, 4, 5],
        shrinkage="cv",
        max_depth=4,
        cv=3,
    )
    once, table = model.fit(X, y).predict(X), model.pruning_table()
    twice = model.fit(X, np.column_stack([y, y])).predict(X)
    np.testing.assert_allclose(twice, np.column_stack([once, once]))
    pd.testing.assert_frame_equal(model.pruning_table(), table)


def test_indicators_of_classes_give_ginis_tree():
    table, classes = X[["neighborhood", "year_built"]], X["foundation"]
    shares = CARTClassifier(max_depth=1).fit(table, classes).predict_proba(table)
    means = (
        CARTRegressor(max_depth=1).fit(table, pd.get_dummies(classes)).predict(table)
    )
    np.testing.assert_allclose(means, shares, atol=1e-12)


def test_equal_vectors_are_not_split_and_far_ones_keep_their_digits():
    y = np.repeat([[0.1, 1e12], [0.3, 1e12], [0.3, 1e12 + 1]], 7, axis=0)
    model = CARTRegressor(prune=None).fit(np.arange(21)[:, None], y)
    assert model.get_n_leaves() == 3
    assert (model.predict(np.arange(21)[:, None]) == y).all()


def test_targets_are_matched_by_name_in_any_kind_of_table():
    model = CARTRegressor().fit(X, Y)
    assert 3 < model.get_n_leaves() < 100
    assert CARTRegressor().fit(X, pl.from_pandas(Y)).to_text() == model.to_text()
    assert model.score(X, Y[Y.columns[::-1]]) == pytest.approx(
        model.score(X, Y.to_numpy())
    )
    leaves = model.node_table().loc[model.apply(X)]
    np.testing.assert_array_equal(
        leaves["prediction(basement_area)"], model.predict(X)[:, 1]
    )
    with pytest.raises(ValueError, match="must have the model's targets"):
        model.score(X, Y.set_axis(["a", "b"], axis=1))


def test_a_row_that_lacks_any_target_is_dropped():
    with pytest.warns(UserWarning, match="1 with a missing target"):
        model = CARTRegressor().fit(X, Y.assign(living_area=Y["living_area"][1:]))
    assert model.to_text() == CARTRegressor().fit(X[1:], Y[1:]).to_text()


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="need criterion='squared_error'"):
        CARTRegressor(criterion="absolute_error").fit(X, Y)
    with pytest.raises(ValueError, match="foundation"):
        CARTRegressor().fit(X, HOUSES[["living_area", "foundation"]])
    with pytest.raises(ValueError, match="duplicate column names"):
        CARTRegressor().fit(X, Y[["living_area"] * 2])

"""Monotonic constraints hold for every row that has the column."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from cartlit import CARTClassifier, CARTRegressor, CARTSurvival
from cartlit.core.engine.growing import grow_tree
from cartlit.datasets import load_ames, load_credit, load_penguins
from cartlit.estimators.training import prepare
from tests.core.problems import POLICIES, assert_equal_trees, random_table

KINDS = ["squared_error", "poisson", "survival", "gini", "entropy", "twoing"]


def random_model(rng, kind, y, **fixed):
    """Return a constrained estimator with some options drawn, and its target."""
    options = {"shrinkage": 5.0, "max_leaf_nodes": 20, "ccp_alpha": 1e-4}
    chosen = {name: value for name, value in options.items() if rng.random() < 0.4}
    signs = [*rng.permutation([rng.choice([-1, 1]), *rng.integers(-1, 2, 2)]), 0, 0, 0]
    chosen |= {"monotonic_cst": signs, "categorical_features": [3, 4, 5], **fixed}
    chosen["prune"] = "auto" if rng.random() < 0.3 else None
    if kind == "survival":
        return CARTSurvival(**chosen), np.column_stack([y, rng.random(len(y)) < 0.7])
    if kind in ("squared_error", "poisson"):
        return CARTRegressor(criterion=kind, **chosen), rng.poisson(y)
    costs = {(False, True): 3} if rng.random() < 0.5 else None
    return CARTClassifier(criterion=kind, costs=costs, **chosen), rng.poisson(y) > 0


def steps_along(model, X, j):
    """Return each row's changes in prediction, as column j rises through its range."""
    values = np.nanquantile(X[:, j], np.linspace(0, 1, 25))
    probed = X.repeat(len(values), axis=0)
    probed[:, j] = np.tile(values, len(X))
    predict = getattr(model, "predict_proba", model.predict)
    return np.diff(predict(probed).reshape(len(X), len(values), -1)[..., -1])


@pytest.mark.filterwarnings("ignore:The tree is a single leaf", "ignore:Levels not")
@pytest.mark.parametrize("missing", POLICIES)
@pytest.mark.parametrize("kind", KINDS)
def test_no_row_moves_the_wrong_way(kind, missing):
    rng, n_moves = np.random.default_rng(list(f"{kind} {missing}".encode())), 0
    for n_rows in (200, 400, 800, 3_000):
        X, y = random_table(rng, n_rows)
        model, y = random_model(rng, kind, y, missing=missing)
        model.fit(X, y, rng.uniform(0.5, 2, n_rows) if rng.random() < 0.5 else None)
        new = np.where(rng.random((200, 6)) < 0.3, np.nan, X[:200])
        for each in (model, model.pruned(n_leaves=6)):
            for j in np.flatnonzero(model.monotonic_cst):
                steps = steps_along(each, new, j) * model.monotonic_cst[j]
                assert steps.min() >= -1e-12
                n_moves += np.count_nonzero(steps)
    assert n_moves > 100


@pytest.mark.parametrize("kind", ["squared_error", "poisson", "gini"])
def test_counted_and_sorted_columns_give_one_tree(kind):
    rng = np.random.default_rng(0)
    for missing in POLICIES:
        X, y = random_table(rng, 3_000)
        model, y = random_model(rng, kind, y, missing=missing)
        training = prepare(model, X, y)
        assert_equal_trees(
            *(grow_tree(*training.prepared(counts=counts)) for counts in (True, False))
        )


@pytest.mark.parametrize("has_classes", [False, True])
def test_the_tree_is_scikit_learns(has_classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2_000, 4)).astype(np.float32)
    y = X[:, 0] + np.sin(3 * X[:, 0]) - X[:, 1] * X[:, 2] + rng.normal(size=len(X))
    settings = {"monotonic_cst": [1, -1, 0, 0], "max_depth": 5, "min_samples_leaf": 30}
    if has_classes:
        ours, theirs = (
            tree(**settings).fit(X, y > 0).predict_proba(X)
            for tree in (CARTClassifier, DecisionTreeClassifier)
        )
    else:
        ours, theirs = (
            tree(**settings).fit(X, y).predict(X)
            for tree in (CARTRegressor, DecisionTreeRegressor)
        )
    np.testing.assert_allclose(ours, theirs)


@pytest.mark.parametrize("missing", POLICIES)
def test_each_subtrees_risk_is_the_error_of_its_predictions(missing):
    X, y = random_table(np.random.default_rng(3), 400)
    model = CARTRegressor(
        monotonic_cst=[1, -1, 1, 0, 0, 0],
        categorical_features=[3, 4, 5],
        missing=missing,
        max_depth=5,
    ).fit(X, y)
    assert (model.tree_.values[:, 0] != model.tree_.nodes["value"]).any()
    for row in model.pruning_table().itertuples():
        errors = model.pruned(alpha=row.alpha).predict(X) - y
        assert row.risk == pytest.approx(np.mean(errors**2))


def test_an_ordinal_column_is_constrained_by_name():
    X, y = load_ames()
    X = X[["overall_condition", "living_area"]]
    grades = X["overall_condition"].cat.categories
    probed = X.iloc[np.arange(200).repeat(len(grades))].assign(
        overall_condition=pd.Categorical(np.tile(grades, 200), grades, ordered=True)
    )
    free, bound = (
        np.diff(
            CARTRegressor(monotonic_cst=signs)
            .fit(X, y)
            .predict(probed)
            .reshape(200, -1)
        )
        for signs in (None, {"overall_condition": 1})
    )
    assert free.min() < 0 == bound.min() < bound.max()


@pytest.mark.parametrize(
    ("signs", "cause"),
    [
        ({"home": 1}, "'home', which is nominal"),
        ({"salary": 1}, "names 'salary', which X does not have"),
        ({"income": 2}, "only 1, -1 and 0, not 2"),
        ({"income": "up"}, "only 1, -1 and 0, not 'up'"),
        ([1, 0], "a sign for each of X's 13 columns"),
        (1, "must be a mapping"),
    ],
)
def test_bad_signs_are_named(signs, cause):
    with pytest.raises(ValueError, match=cause):
        CARTClassifier(monotonic_cst=signs).fit(*load_credit())


def test_targets_without_one_direction_are_named():
    X, species = load_penguins()
    X, signs = X.dropna(), {"body_mass_g": 1}
    with pytest.raises(ValueError, match="y has 3 classes"):
        CARTClassifier(monotonic_cst=signs).fit(X, species[X.index])
    with pytest.raises(ValueError, match="y has 2 targets"):
        CARTRegressor(monotonic_cst=signs).fit(X, X[["year", "bill_depth_mm"]])
    with pytest.raises(ValueError, match="whose leaves predict the mean"):
        CARTRegressor(criterion="absolute_error", monotonic_cst=signs).fit(X, X["year"])

"""Signposts lead every row to where the routing rule does."""

import numpy as np
import pytest

from cartlit import CARTForestRegressor, CARTRegressor
from cartlit.core.engine.prediction import ASK, end_nodes, signposts
from cartlit.edits import _ends_by_routing
from tests.core.problems import POLICIES

N_LEVELS = [3, 51, 900]


def table_with_levels(rng, n_rows):
    numbers = rng.choice([-np.inf, -1e300, -2.5, -0.0, 0.5, 7, np.inf], (n_rows, 1))
    X = np.c_[rng.integers(N_LEVELS, size=(n_rows, 3)), numbers]
    y = np.sin(X[:, :3]).sum(axis=1) + np.tanh(X[:, 3])
    is_gap = rng.random(X.shape) < 0.1
    return np.where(is_gap & ~is_gap.all(axis=1, keepdims=True), np.nan, X), y


@pytest.mark.parametrize("missing", POLICIES)
def test_any_level_or_gap_is_routed_as_its_split_says(missing):
    rng = np.random.default_rng(0)
    model = CARTRegressor(
        prune=None,
        missing=missing,
        categorical_features=[0, 1, 2],
        discount_levels=False,
    )
    tree = model.fit(*table_with_levels(rng, 3000)).tree_
    signs, (table, _) = signposts(tree), table_with_levels(rng, 1500)
    assert ASK in signs.answers
    assert signs.answers.nbytes < 5 * tree.levels.nbytes
    np.testing.assert_array_equal(
        end_nodes(tree, signs, table), _ends_by_routing(tree, signs, table)
    )


def test_a_forest_keeps_the_splits_that_its_signposts_must_ask():
    X, y = table_with_levels(np.random.default_rng(1), 3000)
    forest = CARTForestRegressor(
        3, categorical_features=[0, 1, 2], discount_levels=False
    ).fit(X, y)
    assert ASK in forest.fitted_.forest.routes.answers
    by_trees = np.mean([tree.predict(X) for tree in forest.estimators_], axis=0)
    np.testing.assert_allclose(forest.predict(X), by_trees, atol=1e-12)

"""A respite never hides a cut that could win."""

import numpy as np
import pytest

from cartlit import CARTClassifier
from cartlit.core.criteria.registry import CRITERIA
from cartlit.core.engine.screens import SCREENS, Screen, screen_for
from tests.core.problems import assert_equal_trees

WITH_RESPITE = ["gini", "entropy", "twoing", "ordered_twoing"]


@pytest.mark.parametrize("name", WITH_RESPITE)
def test_no_gain_rises_by_more_than_the_shortfall(name):
    rng, criterion = np.random.default_rng(0), CRITERIA[name]
    ranking, used = np.arange(4.0)[None], []
    for _ in range(2_000):
        left, right = 10 ** rng.uniform(-3, 3, (2, 4))  # lopsided, as the worst case is
        shortfall, moved = 10 ** rng.uniform(-3, 3), np.eye(4)[rng.integers(4)]
        moved *= screen_for(criterion).respite(shortfall, (left + right).sum())
        if (moved < right).all():
            total = left + right
            before, after = (
                criterion.gain(side, side.sum(), total, total.sum(), ranking)
                for side in (left, left + moved)
            )
            used.append((after - before) / shortfall)
    assert 0.4 < max(used) <= 1


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("n_classes", [3, 12])
@pytest.mark.parametrize("name", WITH_RESPITE)
def test_a_screen_changes_no_tree(name, n_classes, is_weighted, monkeypatch):
    rng = np.random.default_rng([n_classes, is_weighted, *name.encode()])
    X = rng.random((3_000, 1)) + rng.normal(size=(3_000, 3)) * [0.003, 0.002, 0.001]
    # In long runs of one class, a gain rises as fast as it can.
    y = rng.integers(n_classes, size=60)[(X[:, 2] * 60).astype(int) % 60]
    X[rng.random(X.shape) < [0, 0.02, 0]] = np.nan
    weight = rng.choice([0, 0.1, 1, 20], len(y)) if is_weighted else None
    model = CARTClassifier(criterion=name, prune=None)
    screened = model.fit(X, y, weight).tree_
    monkeypatch.setitem(SCREENS, CRITERIA[name].gain, Screen())
    assert_equal_trees(screened, model.fit(X, y, weight).tree_)

"""Equal rows are merged, and the tree stays the same."""

import numpy as np
import pytest

from cartlit import CARTClassifier, CARTRegressor
from cartlit.core.engine.merging import merged_rows
from cartlit.estimators import merging
from tests.core.problems import POLICIES, assert_equal_trees


def coarse_table(rng, n_rows=6_000):
    X = rng.choice([-1, 0, 1, np.nan], (n_rows, 4), p=[0.3, 0.3, 0.3, 0.1])
    X[:, 0] = rng.integers(3, size=n_rows)
    return X, (np.nansum(X, axis=1) + rng.normal(size=n_rows)).clip(0, 2).round()


@pytest.mark.parametrize("n_threads", [1, 3])
@pytest.mark.parametrize("order", "CF")
def test_each_kind_is_counted_in_the_order_first_met(order, n_threads):
    X, y = coarse_table(np.random.default_rng(0))
    copies = np.arange(len(X)) % 3 * 1.0
    table, target, counts = merged_rows(
        (np.array(X, order=order), y, copies), 900, n_threads
    )
    expected = {}
    for row, count in zip(np.column_stack([X, y])[copies > 0], copies[copies > 0]):
        expected[str(row)] = expected.get(str(row), 0) + count
    found = zip(map(str, np.column_stack([table, target])), counts)
    assert list(found) == list(expected.items())
    assert merged_rows((X, y, copies), len(table) - 1, n_threads) is None


@pytest.mark.parametrize("missing", POLICIES)
@pytest.mark.parametrize("prune", [None, "auto"])
@pytest.mark.parametrize(
    "criterion", ["gini", "squared_error", "absolute_error", "poisson"]
)
@pytest.mark.filterwarnings("ignore:Dropped rows")
def test_merging_changes_no_tree(criterion, prune, missing, monkeypatch):
    X, y = coarse_table(np.random.default_rng(1))
    y[::50] = np.nan
    estimator = CARTClassifier if criterion == "gini" else CARTRegressor
    model = estimator(criterion=criterion, prune=prune, missing=missing)
    model.set_params(categorical_features=[0])
    sizes = []

    def noted(*arguments):
        fewer = merged_rows(*arguments)
        sizes.append(len(fewer[0]))
        return fewer

    monkeypatch.setattr(merging, "merged_rows", noted)
    short = model.fit(X, y).tree_
    monkeypatch.setattr(merging, "merged_rows", lambda *_: None)
    assert_equal_trees(short, model.fit(X, y).tree_)
    assert len(sizes) == 1 and sizes[0] < 600

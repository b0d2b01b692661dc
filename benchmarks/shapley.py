"""Races on Shapley values."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks import data as tables
from benchmarks.data import Data
from benchmarks.forests import our_forest
from benchmarks.peers import our_model
from benchmarks.raw_tables import LARGE
from benchmarks.real import as_array
from benchmarks.results import Race, Run, best_time
from benchmarks.shap_peer import tree_explainer

N_ROWS = 30_000
SHAP = "shap"


def _race(work: str, model: Any, data: Data, n_jobs: int = 1) -> Race:
    members = list(model.fit(data.X, data.y).set_params(n_jobs=n_jobs)._members())
    explainer = tree_explainer(members)
    ours, found = best_time(lambda: model.shap_values(data.X))
    theirs, expected = best_time(
        lambda: explainer.shap_values(data.X, check_additivity=False)
    )
    np.testing.assert_allclose(found, expected, atol=1e-9 * abs(expected).max())
    n_leaves = sum((len(fitted.tree.nodes) + 1) // 2 for fitted in members)
    label = f"{work}, {n_leaves:,} leaves"
    return Race(label, Run(ours), {SHAP: Run(theirs)}, {SHAP: 3})


def _races(name: str, data: Data) -> Iterator[Race]:
    yield _race(f"{name}: depth 8", our_model(data, max_depth=8), data)
    default = our_model(data, prune="auto")
    yield _race(f"{name}: the default tree", default, data)
    yield _race(f"{name}: the same on every core", default, data, n_jobs=-1)
    forest = our_forest(data, n_estimators=10, max_depth=8)
    yield _race(f"{name}: a forest of ten, depth 8", forest, data)


def shapley(n_rows: int = N_ROWS) -> Iterator[Race]:
    """Shapley values of 30,000 rows, beside shap's for the very same trees."""
    yield from _races("Two classes", tables.classes(n_rows))
    yield from _races("Regression", tables.numbers(n_rows))
    flights = as_array(LARGE[0].whole()[1])
    rows = np.flatnonzero(~np.isnan(flights.X).any(axis=1))[:n_rows]
    yield from _races("Flights", flights._replace(X=flights.X[rows], y=flights.y[rows]))

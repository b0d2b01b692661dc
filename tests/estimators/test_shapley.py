"""Shapley values, against their definition, against shap, and in shap's plots."""

from itertools import combinations
from math import comb

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import shap
from sklearn.exceptions import NotFittedError

from benchmarks.shap_peer import tree_explainer
from cartlit import (
    CARTClassifier,
    CARTForestClassifier,
    CARTForestRegressor,
    CARTRegressor,
    CARTSurvival,
    load,
)
from cartlit.core.sides import LEFT, NO_SIDE
from cartlit.core.tree.routing import route_at
from cartlit.datasets import load_credit, make_waveform

N_ROWS = 300
rng = np.random.default_rng(0)
a, b, noise = rng.normal(size=(3, N_ROWS))
level = rng.integers(4, size=N_ROWS)
X = pd.DataFrame(
    {"a": a, "twin": a + noise / 2, "b": b, "text": np.array([*"pqrs"])[level]}
).mask(rng.random((N_ROWS, 4)) < 0.15)
X = X.assign(constant=1.0)
number = a * (1 + level % 2) + np.sin(2 * b) + rng.normal(size=N_ROWS) / 3
classes = np.digitize(number, [-0.7, 0.7])
weight, exposure = rng.uniform(0.2, 3, (2, N_ROWS))
lifetimes = np.column_stack([np.exp(-number), rng.random(N_ROWS) < 0.7])

KINDS = {
    "two classes": (CARTClassifier(), number > 0, {}),
    "priors and costs": (
        CARTClassifier(priors=[0.6, 0.3, 0.1], costs={(0, 2): 5}),
        classes,
        {"sample_weight": weight},
    ),
    "shrunk classes": (CARTClassifier(shrinkage=20), classes, {}),
    "constrained": (CARTClassifier(monotonic_cst={"b": -1}), number > 0, {}),
    "mean": (CARTRegressor(), number, {"frequency": 1 + level}),
    "median": (CARTRegressor(criterion="absolute_error", shrinkage=5), number, {}),
    "counts": (CARTRegressor(criterion="poisson"), classes, {"exposure": exposure}),
    "several": (CARTRegressor(), np.column_stack([number, b]), {}),
    "lifetimes": (CARTSurvival(), lifetimes, {}),
}


def output(model, table):
    return getattr(model, "predict_proba", model.predict)(table)


def assert_close(actual, desired, atol=1e-12):
    np.testing.assert_allclose(actual, desired, rtol=0, atol=atol, strict=True)


def brute_force(model, row):
    """The weighted sum over subsets, of a recursion over the places where rows end."""
    fitted, tree, n = model.fitted_, model.tree_, len(row)
    shares = model.node_table()["weight_share"].to_numpy()
    values = fitted.predictions
    if fitted.classes is not None:
        values = fitted.probabilities_at(np.arange(len(shares)))

    def worth(known, node=0):
        record = tree.nodes[node]
        if record["n_splits"] == 0:
            return values[node]
        children = [node + 1, record["right"]]
        if tree.splits["column"][record["first_split"]] in known:
            side, _ = route_at(row, record, tree.splits, tree.levels)
            if side == NO_SIDE:
                return values[node]
            return worth(known, children[int(side != LEFT)])
        stopped = (shares[node] - shares[children].sum()) * values[node]
        passed = sum(shares[child] * worth(known, child) for child in children)
        return (stopped + passed) / shares[node]

    return np.array(
        [
            sum(
                (worth({*known, j}) - worth(known)) / (n * comb(n - 1, size))
                for size in range(n)
                for known in combinations(set(range(n)) - {j}, size)
            )
            for j in range(n)
        ]
    )


@pytest.mark.parametrize("missing", ["surrogate", "stop", "learned"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_equals_brute_force_and_adds_up(kind, missing):
    model, y, extras = KINDS[kind]
    model.set_params(max_depth=5, missing=missing).fit(X, y, **extras)
    values = model.shap_values(X)
    assert model.get_depth() == 5
    assert_close(model.expected_value_ + values.sum(axis=1), output(model, X))
    assert not values[:, -1].any()
    patterns = X.isna().drop_duplicates().index[:6]
    for row, found in zip(model._encode(X.loc[patterns]), values[patterns]):
        assert_close(found, brute_force(model, row))


@pytest.mark.parametrize("missing", ["surrogate", "stop", "learned"])
def test_the_expected_value_is_the_weighted_mean_prediction(missing):
    settings = {"max_depth": 4, "missing": missing, "shrinkage": 10}
    model = CARTClassifier(costs={(0, 2): 5}, **settings).fit(X, classes, weight)
    assert_close(model.expected_value_, np.average(output(model, X), 0, weight))
    rates = CARTRegressor(criterion="poisson", **settings)
    rates.fit(X, classes, exposure=exposure)
    assert isinstance(rates.expected_value_, float)
    assert_close(rates.expected_value_, np.average(rates.predict(X), 0, exposure))


def test_a_surrogates_decision_is_credited_to_the_primary_column():
    model = CARTRegressor(max_depth=1).fit(
        np.column_stack([a, a + noise / 2]), 1.0 * (a > 0)
    )
    values = model.shap_values([[np.nan, -3], [np.nan, 3]])
    assert_close(values, np.array([[0, 0], [1, 0]]) - [np.mean(a > 0), 0])


@pytest.mark.parametrize("kind", [CARTClassifier, CARTRegressor])
def test_shap_gives_the_same_for_the_same_tree(kind):
    waves, y = make_waveform(600)
    waves = waves.to_numpy(np.float32)
    model = kind(prune=None).fit(waves, y.astype(int))
    theirs = tree_explainer([model.fitted_])
    assert model.get_depth() > 8
    assert_close(model.shap_values(waves), theirs.shap_values(waves))
    assert_close(model.expected_value_, np.squeeze(theirs.expected_value))


def test_a_tree_thousands_of_levels_deep_stays_accurate():
    x = np.arange(3000.0)
    table = np.column_stack(
        [np.where(x // 50 % 2 == j, x, x // 50 * 50) for j in (0, 1)]
    )
    model = CARTRegressor(prune=None).fit(table, x % 2)
    assert model.get_depth() > 2000
    values = model.shap_values(table[::7])
    assert values.any(axis=0).all()
    assert_close(model.expected_value_ + values.sum(axis=1), x[::7] % 2, 1e-11)


def test_a_path_of_hundreds_of_columns_stays_accurate():
    table = np.vstack([np.eye(200), np.zeros((200, 200))])
    model = CARTRegressor(prune=None).fit(table, table.sum(axis=1))
    assert model.get_depth() == 200
    values = model.shap_values(table[::40])
    assert_close(model.expected_value_ + values.sum(axis=1), table[::40].sum(axis=1))


@pytest.mark.filterwarnings("ignore:The tree is a single leaf")
def test_a_root_gives_no_reasons():
    model = CARTClassifier().fit(X, ["only"] * N_ROWS)
    assert_close(model.shap_values(X), np.zeros((*X.shape, 1)))
    assert_close(model.expected_value_, np.ones(1))


def test_threads_blocks_column_order_and_saving_change_nothing(tmp_path):
    model = CARTRegressor(prune=None, n_jobs=1).fit(X, number)
    values = model.shap_values(X)
    model.save(tmp_path / "model.json")
    assert_close(load(tmp_path / "model.json").shap_values(X), values)
    assert_close(model.set_params(n_jobs=2).shap_values(X), values, 0)
    assert_close(model.shap_values(X[250:251]), values[250:251], 0)
    assert_close(model.shap_values(X[X.columns[::-1]]), values, 0)


@pytest.mark.parametrize("kind", [CARTForestClassifier, CARTForestRegressor])
def test_a_forests_values_add_up_and_are_shaps(kind):
    forest = kind(4).fit(X, classes)
    predicted = getattr(forest, "predict_proba", forest.predict)(X)
    assert_close(forest.expected_value_ + forest.shap_values(X).sum(axis=1), predicted)
    waves, y = make_waveform(300)
    waves = waves.to_numpy(np.float32)
    forest.fit(waves, y.astype(int))
    theirs = tree_explainer([tree.fitted_ for tree in forest.estimators_])
    assert_close(forest.shap_values(waves), theirs.shap_values(waves))


def test_an_unfitted_model_says_so():
    with pytest.raises(NotFittedError):
        CARTRegressor().shap_values(X)
    assert not hasattr(CARTRegressor(), "expected_value_")


def test_shap_plots_a_raw_table():
    loans, status = load_credit()
    model = CARTClassifier(max_depth=4).fit(loans, status)
    loans = loans[:200]
    values, start = model.shap_values(loans)[:, :, 1], model.expected_value_[1]
    plt.figure()
    shap.plots.waterfall(shap.Explanation(values[0], start, loans.iloc[0]), show=False)
    labels = [label.get_text() for label in plt.gcf().axes[0].get_yticklabels()]
    assert any("no = records" in label for label in labels)
    plt.figure()
    shap.summary_plot(values, loans, show=False, rng=np.random.default_rng(0))
    top = plt.gcf().axes[0].get_yticklabels()[-1].get_text()
    assert top == loans.columns[abs(values).mean(axis=0).argmax()]
    plt.close("all")

"""Poisson trees, with and without exposure."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import cross_val_score

from cartlit import CARTForestRegressor, CARTRegressor
from cartlit.datasets import make_claims
from tests.core.brute_force import partitions

X, CLAIMS, YEARS = make_claims(6_000)


def poisson(**parameters):
    return CARTRegressor(criterion="poisson", **parameters)


def deviance(counts, exposure, rate=None):
    expected = exposure * (counts.sum() / exposure.sum() if rate is None else rate)
    seen = counts > 0
    logs = counts[seen] @ np.log(counts[seen] / expected[seen])
    return 2 * (logs - counts.sum() + expected.sum())


@pytest.mark.parametrize("n_rows", [60, 3_000], ids=["sorted", "counted"])
@pytest.mark.parametrize("nominal", [False, True])
def test_the_split_is_the_best_of_all(n_rows, nominal):
    rng = np.random.default_rng(n_rows)
    for _ in range(20):
        x, exposure = rng.integers(8, size=n_rows), rng.uniform(0.1, 3, n_rows)
        counts = rng.poisson(np.exp(rng.normal(-1, 1.5, 8))[x] * exposure)
        model = poisson(max_depth=1, categorical_features=[nominal])
        model.fit(x[:, None], counts, exposure=exposure)
        least = min(
            sum(deviance(counts[side], exposure[side]) for side in (left, ~left))
            for left in partitions(x, nominal)
        )
        gain = deviance(counts, exposure) - least
        assert model.tree_.splits["gain"][0] == pytest.approx(gain)


def test_a_leaf_without_events_has_a_positive_rate():
    model = poisson().fit([[0], [0], [1], [1]], [0, 0, 4, 2], exposure=[1, 3, 1, 1])
    shrunk = np.array([1 / 5, 7 / 3])  # one prior event each, then rescaled to 6 events
    assert model.predict([[0], [1]]) == pytest.approx(6 * shrunk / (shrunk @ [4, 2]))
    table = model.node_table()
    assert table[["events", "exposure"]].to_numpy().tolist() == [[6, 6], [0, 4], [6, 2]]
    assert "0.22 (2 rows, 0 events, exposure 4)" in model.to_rules()


def test_the_default_finds_the_true_columns_and_rates():
    X, claims, years = make_claims(30_000)
    model = poisson().fit(X, claims, exposure=years)
    used = X.columns[model.feature_importances_ > 0]
    assert set(used) == {"driver_age", "clean_years", "area"}
    city = {"clean_years": [0, 0, 9], "area": "city", "car_age": 1, "colour": "red"}
    drivers = pd.DataFrame({"driver_age": [20, 40, 40]} | city)
    assert model.predict(drivers) == pytest.approx([0.6, 0.2, 0.1], rel=0.15)


@pytest.mark.parametrize("missing", ["surrogate", "stop", "learned"])
def test_each_subtrees_risk_is_the_deviance_of_its_predictions(missing):
    model = poisson(missing=missing, prune=None, min_samples_leaf=100)
    model.fit(X, CLAIMS, exposure=YEARS)
    for row in model.pruning_table().itertuples():
        rates = model.pruned(alpha=row.alpha).predict(X)
        found = deviance(CLAIMS.to_numpy(), YEARS.to_numpy(), rates) / YEARS.sum()
        assert row.risk == pytest.approx(found)


def test_units_row_order_and_the_scale_of_weights_do_not_matter():
    rates = poisson().fit(X, CLAIMS, exposure=YEARS).predict(X)
    in_hours = poisson().fit(X, CLAIMS, exposure=YEARS * 8766).predict(X)
    weighted = poisson().fit(X, CLAIMS, sample_weight=1e-3, exposure=YEARS).predict(X)
    assert in_hours * 8766 == pytest.approx(rates)
    assert weighted == pytest.approx(rates)
    coarse = X[["area", "clean_years"]]
    forwards, backwards = (
        poisson().fit(coarse[way], CLAIMS[way], exposure=YEARS[way]).pruning_table()
        for way in (slice(None), slice(None, None, -1))
    )
    pd.testing.assert_frame_equal(forwards, backwards)


def test_a_frequency_means_copies():
    frequency = np.arange(len(X)) % 3
    rows = np.arange(len(X)).repeat(frequency)
    counted = poisson(max_depth=3).fit(X, CLAIMS, frequency=frequency, exposure=YEARS)
    copied = poisson(max_depth=3).fit(X.loc[rows], CLAIMS[rows], exposure=YEARS[rows])
    assert counted.predict(X) == pytest.approx(copied.predict(X))


def test_rows_without_exposure_are_left_out():
    years = YEARS.mask((CLAIMS == 0) & (X.index < 500), 0.0).mask(X.index == 900)
    with pytest.warns(UserWarning, match="1 with a missing or negative exposure"):
        model = poisson(max_depth=2).fit(X, CLAIMS, exposure=years)
    kept = years > 0
    clean = poisson(max_depth=2).fit(X[kept], CLAIMS[kept], exposure=years[kept])
    assert model.to_text() == clean.to_text()


@pytest.mark.filterwarnings("ignore:The tree is a single leaf")
def test_a_table_with_one_event_has_finite_held_out_risks():
    model = poisson().fit(X[:200], np.arange(200) == 7)
    assert np.isfinite(model.pruning_table()["cv_risk"]).all()
    assert model.predict(X).min() > 0


def test_the_score_is_the_deviance_explained_and_needs_the_exposure():
    model = poisson().fit(X, CLAIMS, exposure=YEARS)
    counts, years = CLAIMS.to_numpy(), YEARS.to_numpy()
    left = deviance(counts, years, model.predict(X)) / deviance(counts, years)
    assert model.score(X, CLAIMS, exposure=YEARS) == pytest.approx(1 - left)
    with pytest.raises(ValueError, match="score needs the exposure"):
        model.score(X, CLAIMS)
    with sklearn.config_context(enable_metadata_routing=True):
        model.set_fit_request(exposure=True).set_score_request(exposure=True)
        scores = cross_val_score(model, X, CLAIMS, params={"exposure": YEARS}, cv=2)
    assert (scores > 0.05).all()


@pytest.mark.parametrize(
    ("criterion", "counts", "exposure", "cause"),
    [
        ("poisson", [1, -1, 0], None, "count cannot be negative, but y is -1 in row 1"),
        ("poisson", [1, 2, 0], [1, 0, 1], "Row 1 has 2 events in an exposure of 0"),
        ("poisson", [1, 2, 0], [1, 1, -3], "exposure is -3 in row 2"),
        ("poisson", [1, 2, 0], [1, 1, np.inf], "exposure contains infinity"),
        ("poisson", [1, 2, 0], [1, 1], "X has 3 rows and exposure has 2"),
        ("poisson", [0, 0, 0], None, "no events at all"),
        ("poisson", [0, 0, 0], [1, 2, 3], "no events at all"),
        ("poisson", [0, 0, 0], [0, 0, 0], "3 with an exposure of zero"),
        ("squared_error", [1, 2, 0], [1, 1, 1], "needs criterion='poisson'"),
    ],
)
def test_bad_input_is_named(criterion, counts, exposure, cause):
    with pytest.raises(ValueError, match=cause):
        CARTRegressor(criterion=criterion).fit(
            [[1], [2], [3]], counts, exposure=exposure
        )


def test_a_small_table_of_cells_with_many_events_finds_each_factor():
    cells = np.indices((4, 4, 4)).reshape(3, -1).T
    rates = 0.1 * (1 + (cells[:, 0] > 1)) * (1 + (cells[:, 1] > 2))
    events = np.random.default_rng(0).poisson(1000 * rates)
    model = poisson().fit(cells, events, exposure=1000)
    np.testing.assert_allclose(model.predict(cells), rates, rtol=0.15)
    assert model.fitted_.grown.nodes["count"].min() == 2


@pytest.mark.parametrize("rate", [0.02, 0.1, 3])
def test_trees_and_forests_preserve_the_event_total(rate):
    rng = np.random.default_rng(0)
    X, exposure = rng.normal(size=(4000, 4)), rng.uniform(0.02, 1, 4000)
    y = rng.poisson(rate * np.exp(X[:, 0] / 2) * exposure)
    tree = CARTRegressor(criterion="poisson", prune=None).fit(X, y, exposure=exposure)
    for model in (tree, tree.pruned(n_leaves=10)):
        assert model.predict(X) @ exposure == pytest.approx(y.sum())
    forest = CARTForestRegressor(30, criterion="poisson").fit(X, y, exposure=exposure)
    assert forest.predict(X) @ exposure == pytest.approx(y.sum(), rel=0.1)


def test_the_cardinality_penalty_counts_events_in_aggregated_counts():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"noise": rng.random(50), "state": [f"s{k}" for k in range(50)]})
    exposure, rates = np.full(50, 10_000), np.tile([0.05, 0.5], 25)
    stump = CARTRegressor(criterion="poisson", max_depth=1)
    stump.fit(X, rng.poisson(exposure * rates), exposure=exposure)
    np.testing.assert_allclose(stump.predict(X), rates, rtol=0.05)
    stump.fit(X, rng.poisson(exposure * 0.05), exposure=exposure)
    assert stump.split_table()["column"][0] == "noise"


@pytest.mark.parametrize("max_depth", [None, 1])
def test_an_identifier_does_not_hide_a_real_effect_in_overdispersed_counts(max_depth):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"shop": [f"s{k}" for k in range(500)], "city": [0, 1] * 250})
    y = rng.poisson(100 * (1 + X["city"]) * rng.gamma(4, 1 / 4, 500))
    model = CARTRegressor(criterion="poisson", max_depth=max_depth)
    model.fit(X, y, exposure=np.ones(500))
    assert model.split_table()["column"].tolist() == ["city"]

"""Forests: their trees, their out-of-bag figures, and their files."""

import _thread
import pickle
import signal
import threading
from types import SimpleNamespace

import joblib
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder

from cartlit import CARTForestClassifier, CARTForestRegressor, CARTRegressor, load
from cartlit.core import forest as core_forest
from cartlit.core.engine import tasks
from cartlit.core.forest.packing import details_of, routes_of, unpacked
from cartlit.core.forest.shuffling import rises_in_loss
from cartlit.core.selection.observations import to_row_frequencies
from cartlit.datasets import load_ames, load_credit, load_penguins, make_claims
from cartlit.estimators import bagging
from tests.core.problems import POLICIES
from tests.export.models import awkward_classes, awkward_table, round_trip

pytestmark = pytest.mark.filterwarnings("ignore::cartlit.exceptions.OutOfBagWarning")

LOANS, STATUS = load_credit()
HOUSES, PRICE = load_ames()
X, HIDDEN = awkward_table(500)
X["many"] = pd.Categorical(np.argsort(np.argsort(HIDDEN)) // 12)  # 42 levels
KINDS = {
    "classes": (CARTForestClassifier, awkward_classes(HIDDEN), {"priors": "equal"}),
    "number": (CARTForestRegressor, HIDDEN, {}),
    "far number": (CARTForestRegressor, 1e60 * (1e9 + HIDDEN), {}),
    "median": (CARTForestRegressor, HIDDEN, {"criterion": "absolute_error"}),
    "counts": (CARTForestRegressor, np.exp(HIDDEN).round(), {"criterion": "poisson"}),
    "several": (CARTForestRegressor, np.column_stack([HIDDEN, HIDDEN**2]), {}),
    "rising": (CARTForestClassifier, HIDDEN > 0, {"monotonic_cst": {"grade": 1}}),
}


def values_of(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


@pytest.fixture
def draws(monkeypatch):
    """The frequencies that each tree is grown from."""
    found = []

    def noted(*arguments):
        found.append(to_row_frequencies(*arguments))
        return found[-1]

    monkeypatch.setattr(core_forest.bagging, "to_row_frequencies", noted)
    return found


@pytest.mark.parametrize("missing", POLICIES)
@pytest.mark.parametrize("kind", KINDS)
def test_it_is_the_mean_of_its_trees_and_is_saved_whole(kind, missing, tmp_path):
    estimator, y, parameters = KINDS[kind]
    forest = estimator(4, missing=missing, max_surrogates=2, **parameters)
    forest.set_params(oob_score=True, oob_importance=True).fit(X, y)
    new = X.mask(np.random.default_rng(0).random(X.shape) < 0.2)
    found = values_of(forest, new)
    mean = np.mean([values_of(tree, new) for tree in forest.estimators_], axis=0)
    np.testing.assert_allclose(found, mean, rtol=1e-13)
    parts = forest.shap_values(new[:20]).sum(axis=1) + forest.expected_value_
    np.testing.assert_allclose(parts, found[:20], rtol=1e-6, atol=1e-6)
    for copy in (round_trip_of(forest, tmp_path), pickle.loads(pickle.dumps(forest))):
        np.testing.assert_array_equal(values_of(copy, new), found)
        assert copy.get_params() == forest.get_params()
        np.testing.assert_equal(copy.oob_score_, forest.oob_score_)
        assert copy.importance_table().equals(forest.importance_table())
        assert copy.estimators_[-1].to_text() == forest.estimators_[3].to_text()


def round_trip_of(forest, folder):
    forest.save(folder / "forest.json")
    return load(folder / "forest.json")


@pytest.mark.parametrize("missing", POLICIES)
def test_a_packed_tree_comes_back(missing):
    weight = np.random.default_rng(0).uniform(0.1, 1, len(X))
    model = CARTRegressor(prune=None, missing=missing).fit(X, HIDDEN, weight)
    tree = model.tree_
    again = unpacked(routes_of(tree), details_of(tree))
    for ours, theirs in zip(again[:4], tree[:4], strict=True):
        for name in ours.dtype.names:
            is_rounded = ours[name].dtype.kind == "f" and name not in (
                "threshold",
                "count",
            )
            np.testing.assert_allclose(ours[name], theirs[name], 1e-7 * is_rounded)


def test_its_trees_are_ordinary_ones_on_the_drawn_rows(draws, tmp_path):
    settings = {
        "max_depth": 4,
        "max_features": None,
        "discount_levels": False,
        "max_surrogates": 0,
    }
    forest = CARTForestRegressor(3, **settings).fit(HOUSES, PRICE)
    for tree, drawn in zip(forest.estimators_, draws, strict=True):
        assert drawn.sum() == len(HOUSES) and 0.3 < np.mean(drawn == 0) < 0.44
        alone = CARTRegressor(**tree.get_params()).fit(HOUSES, PRICE, frequency=drawn)
        np.testing.assert_allclose(tree.predict(HOUSES), alone.predict(HOUSES))
        assert tree.to_rules() == alone.to_rules()
    assert "living_area" in tree.to_svg() and len(tree.explain(HOUSES[:1])) == 5
    assert round_trip(tree, tmp_path).to_text() == tree.to_text()
    assert (forest.apply(HOUSES)[:, -1] == tree.apply(HOUSES)).all()


def test_out_of_bag_figures_equal_a_plain_recomputation(draws):
    weight = np.arange(len(HOUSES)) % 3 / 2
    forest = CARTForestRegressor(9, oob_score=True).fit(HOUSES, PRICE, weight)
    predicted = np.array([tree.predict(HOUSES) for tree in forest.estimators_])
    is_out = (np.array(draws) == 0) & (weight > 0)
    expected = np.ma.array(predicted, mask=~is_out).mean(axis=0)
    np.testing.assert_allclose(forest.oob_prediction_, expected.filled(np.nan))
    has = ~expected.mask
    score = r2_score(PRICE[has], expected[has], sample_weight=weight[has])
    assert forest.oob_score_ == pytest.approx(score)


def test_out_of_bag_classes_are_the_cheapest_of_the_mean_probabilities(draws):
    forest = CARTForestClassifier(9, oob_score=True, costs={("bad", "good"): np.pi})
    table = LOANS.drop_duplicates()  # equal rows share their out-of-bag prediction
    forest.fit(table, STATUS[table.index])
    trees, is_out = forest.estimators_, np.array(draws) == 0
    predicted = np.array([tree.predict_proba(table)[:, 0] for tree in trees])
    p_bad = np.ma.array(predicted, mask=~is_out).mean(axis=0)
    np.testing.assert_allclose(
        forest.oob_decision_function_[:, 0], p_bad.filled(np.nan)
    )
    is_right = (np.pi * p_bad > 1 - p_bad) == (STATUS[table.index] == "bad").to_numpy()
    assert forest.oob_score_ == pytest.approx(is_right.mean())


def test_importance_equals_a_plain_recomputation(draws, monkeypatch):
    # A stand-in for the shuffle that does not depend on the rows' order.
    mirror = SimpleNamespace(permutation=lambda column: 100 - column)
    monkeypatch.setattr(
        bagging, "rises_in_loss", lambda *given: rises_in_loss(*given[:-1], mirror)
    )
    table = LOANS[["seniority", "age", "income"]].drop_duplicates()
    forest = CARTForestClassifier(5, oob_importance=True).fit(
        table, STATUS[table.index]
    )

    def brier(tree, rows):
        wrong = tree.predict_proba(rows)[:, 1] - (STATUS[rows.index] == "good")
        return 2 * np.mean(wrong**2)

    rises = []
    for tree, drawn in zip(forest.estimators_, draws, strict=True):
        rows = table[drawn == 0]
        changed = (rows.assign(**{name: 100 - rows[name]}) for name in table)
        rises.append([brier(tree, each) - brier(tree, rows) for each in changed])
    found = forest.importance_table().loc[table.columns]
    np.testing.assert_allclose(found["shuffled"], np.mean(rises, axis=0))
    np.testing.assert_allclose(found["shuffled_se"], pd.DataFrame(rises).sem())


def test_shuffling_is_not_fooled_by_noise_as_gains_are():
    noise = np.random.default_rng(0).random(len(LOANS))
    table = LOANS[["seniority", "records", "income"]].assign(noise=noise)
    found = (
        CARTForestClassifier(20, oob_importance=True)
        .fit(table, STATUS)
        .importance_table()
    )
    assert found["primary"]["noise"] > found["primary"]["records"]
    assert abs(found["shuffled"]["noise"]) < 0.01 < 0.04 < found["shuffled"]["records"]


def test_costs_are_applied_to_the_average():
    forest = CARTForestClassifier(10, costs={("bad", "good"): 4}).fit(LOANS, STATUS)
    bad = forest.predict_proba(LOANS)[:, 0]
    clear = abs(bad - 0.2) > 1e-9
    assert ((forest.predict(LOANS) == "bad") == (bad > 0.2))[clear].all()
    assert forest.score(LOANS, STATUS) == np.mean(forest.predict(LOANS) == STATUS)


def test_an_identifier_is_never_used_though_rows_are_drawn_twice():
    table = LOANS[:600].assign(customer=[f"c{k}" for k in range(600)])
    forest = CARTForestClassifier(10, max_surrogates=2).fit(table, STATUS[:600])
    for tree in forest.estimators_:
        assert "customer" not in set(tree.split_table()["column"])


def test_row_order_and_threads_do_not_matter_and_a_frequency_means_copies():
    birds, species = load_penguins()
    birds, species = birds[:343], species[:343]
    frequency = np.arange(343) % 3
    rows = np.random.default_rng(0).permutation(np.arange(343).repeat(frequency))
    counted = CARTForestClassifier(8).fit(birds, species, frequency=frequency)
    copied = CARTForestClassifier(8, n_jobs=2).fit(birds.loc[rows], species[rows])
    np.testing.assert_allclose(
        counted.predict_proba(birds), copied.predict_proba(birds)
    )
    many = pd.concat([birds] * 100)
    alone = copied.predict_proba(many), copied.set_params(n_jobs=1).predict_proba(many)
    np.testing.assert_array_equal(*alone)


def test_it_beats_one_tree_and_takes_an_exposure():
    forest = CARTForestRegressor(20, oob_score=True).fit(HOUSES, PRICE)
    assert forest.oob_score_ > 0.83
    policies, claims, years = make_claims(5_000)
    rates = CARTForestRegressor(10, criterion="poisson", min_samples_leaf=100)
    rates.fit(policies, claims, exposure=years)
    assert rates.predict(policies) @ years == pytest.approx(claims.sum(), rel=0.1)


def test_on_raw_tables_it_does_as_well_as_scikit_learns_after_target_encoding():
    ratios = []
    for table, y, ours, theirs in (
        (LOANS, 1 * (STATUS == "bad"), CARTForestClassifier, RandomForestClassifier),
        (HOUSES, PRICE, CARTForestRegressor, RandomForestRegressor),
    ):
        is_new, text = np.arange(len(y)) % 4 == 0, table.select_dtypes(exclude="number")
        folds = KFold(shuffle=True, random_state=0)
        encoder = TargetEncoder(target_type="continuous", cv=folds), text.columns
        encoding = make_column_transformer(encoder, remainder="passthrough")
        losses = []
        for model in ours(30), make_pipeline(encoding, theirs(30, random_state=0)):
            values = values_of(model.fit(table[~is_new], y[~is_new]), table[is_new])
            predicted = values.reshape(is_new.sum(), -1)[:, -1]
            losses.append(np.mean((predicted - y[is_new]) ** 2))
        ratios.append(losses[0] / losses[1])
    assert np.mean(ratios) < 1.02  # two tables are noisy; the benchmark has many


def test_trees_spread_over_processes_and_a_dask_cluster():
    def work():
        forest = CARTForestClassifier(4, oob_score=True, n_jobs=2).fit(LOANS, STATUS)
        return forest.predict_proba(LOANS), forest.oob_decision_function_

    expected = work()
    with joblib.parallel_config("loky", max_nbytes=1):
        np.testing.assert_equal(work(), expected)
    cluster = LocalCluster(
        1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, joblib.parallel_config("dask"):
        np.testing.assert_equal(work(), expected)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 1


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupt_stops_the_work(n_jobs, monkeypatch, request):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    grow_piece, done = tasks.grow_piece, []

    def slow_piece(problem, columns, opened, budget, *rest):
        done.append(None)
        if len(done) == 5:
            _thread.interrupt_main()
        threading.Event().wait(0.02)
        return grow_piece(problem, columns, opened, 0, *rest)

    monkeypatch.setattr(tasks, "grow_piece", slow_piece)
    forest = CARTForestRegressor(n_jobs=n_jobs)
    with pytest.raises(KeyboardInterrupt):
        forest.fit(HOUSES, PRICE)
    n_done = len(done)
    threading.Event().wait(0.1)
    assert len(done) == n_done < 100 and not hasattr(forest, "estimators_")


def test_surrogates_are_kept_only_for_the_gaps_that_a_table_has():
    def with_surrogates(table):
        (tree,) = CARTForestClassifier(1).fit(table, STATUS[table.index]).estimators_
        nodes = tree.node_table()
        return set(nodes["column"][nodes["gaps"].str.contains("follow", na=False)])

    assert with_surrogates(LOANS[["income", "age", "amount", "price"]]) == {"income"}
    assert with_surrogates(LOANS.dropna()) == set()


def test_a_bar_counts_the_trees(capsys):
    CARTForestRegressor(3, max_depth=1, verbose=1).fit(HOUSES, PRICE)
    assert "3/3" in capsys.readouterr().err


def test_trees_that_are_only_roots():
    forest = CARTForestClassifier(30, min_samples_leaf=1).fit([[0], [1]], ["a", "b"])
    assert {tree.get_n_leaves() for tree in forest.estimators_} == {1, 2}
    assert forest.predict([[0], [1]]).tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"n_estimators": 0}, "'n_estimators' parameter"),
        ({"max_samples": 1.5}, "'max_samples' parameter"),
        ({"bootstrap": False, "oob_score": True}, "oob_score needs bootstrap=True"),
        ({"max_samples": 1000, "oob_score": True}, "No row was ever out of bag"),
    ],
)
def test_bad_parameters_are_named(parameters, cause):
    with pytest.raises(ValueError, match=cause):
        CARTForestRegressor(**parameters).fit([[0], [1], [2]], [0, 1, 2])

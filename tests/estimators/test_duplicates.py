"""Equal rows count once if they are duplicates, and each if they are independent."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import GridSearchCV, GroupKFold

from cartlit import CARTClassifier, CARTForestClassifier, CARTRegressor, CARTSurvival
from cartlit.exceptions import DuplicateRowsWarning, OutOfBagWarning
from tests.export.models import round_trip

pytestmark = pytest.mark.filterwarnings(
    "error::cartlit.CartlitWarning", "ignore::cartlit.exceptions.SingleLeafWarning"
)


def make_noise(n_copies, n_rows=300):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(n_rows, 4)), rng.integers(2, size=n_rows)
    return X.repeat(n_copies, axis=0), y.repeat(n_copies)


def make_price_list(n_rows, n_products=100):
    rng = np.random.default_rng(0)
    product = rng.permutation(n_rows) % n_products
    X = pd.DataFrame({"product": [f"p{index}" for index in product]})
    return X, rng.uniform(1, 99, n_products)[product]


@pytest.mark.parametrize("prune", ["auto", None])
@pytest.mark.parametrize(("n_rows", "n_products"), [(1000, 100), (100, 25)])
def test_a_lookup_table_is_learned(prune, n_rows, n_products):
    X, y = make_price_list(n_rows, n_products)
    assert CARTRegressor(prune=prune).fit(X, y).score(X, y) > 0.95


def test_orders_joined_to_products_keep_their_signal():
    rng = np.random.default_rng(0)
    X, price = make_price_list(5000)
    is_returned = (price * 100).astype(int) % 2 == 0
    X, y = X.assign(price=price), is_returned ^ (rng.random(5000) < 0.03)
    assert (CARTClassifier().fit(X, y).predict(X) == is_returned).all()


def test_a_tariff_by_day_is_learned():
    day = np.random.default_rng(0).integers(365, size=(8000, 1))
    tariff = 100 + 50 * (day[:, 0] % 7 >= 5)
    assert CARTRegressor().fit(day, tariff).score(day, tariff) > 0.99


def test_tied_survival_times_keep_a_strong_split():
    rng = np.random.default_rng(0)
    arm = rng.integers(2, size=600)
    y = np.c_[np.ceil(rng.exponential(np.where(arm, 2, 8))), rng.random(600) < 0.8]
    assert CARTSurvival().fit(arm[:, None], y).get_n_leaves() == 2


def test_equal_rows_of_a_common_class_are_not_taken_for_duplicates():
    rng = np.random.default_rng(0)
    X, y = rng.integers(8, size=(6000, 4)), rng.random(6000) < 0.004
    se = CARTClassifier().fit(X, y).pruning_table().cv_se[0]
    independent = CARTClassifier().fit(X, y, groups=range(6000))
    assert se == pytest.approx(independent.pruning_table().cv_se[0], rel=0.01)


def test_one_very_frequent_row_stays_independent():
    rng = np.random.default_rng(0)
    X = rng.random((600, 2))
    y = X[:, 0].round(1)
    X[:20], y[:20] = -1, 1e9
    assert CARTRegressor().fit(X, y).score(X[20:], y[20:]) > 0.99


@pytest.mark.parametrize("n_copies", [3, 12, 10**6])
def test_repeating_a_whole_table_of_noise_gives_the_root(n_copies):
    with pytest.warns(DuplicateRowsWarning):
        model = CARTClassifier().fit(*make_noise(1), frequency=np.full(300, n_copies))
    assert model.get_n_leaves() == 1


@pytest.mark.parametrize("model", [CARTClassifier(), CARTForestClassifier(2)])
def test_a_fifth_of_duplicates_warns(model):
    model.fit(*make_noise(np.r_[np.full(33, 2), np.ones(267, int)]))
    with pytest.warns(DuplicateRowsWarning, match="68 of 334 rows.*groups") as caught:
        model.fit(*make_noise(np.r_[np.full(34, 2), np.ones(266, int)]))
    assert caught[0].filename == __file__


def test_groups_override_the_rule_in_the_folds_and_the_penalty():
    X, y = make_price_list(600)
    with pytest.warns(DuplicateRowsWarning):
        assert CARTRegressor().fit(X, y).get_n_leaves() == 1
    assert CARTRegressor().fit(X, y, groups=range(600)).score(X, y) > 0.95


def test_groups_expose_an_identifier_among_many_uneven_duplicates():
    X, _ = make_noise(1)
    y, record = X[:, 0] > 0, np.arange(300).repeat(10 + np.arange(300) % 11)
    X = pd.DataFrame({"id": [f"c{k}" for k in range(300)], "x": X[:, 0] + X[:, 1]})
    model = CARTClassifier().fit(X.iloc[record], y[record], groups=record)
    assert set(model.split_table()["column"]) == {"x"}


def test_frequency_shrinks_the_standard_error_only_for_independent_rows():
    def get_root_se(X, y, frequency):
        model = CARTClassifier().fit(X, y, frequency=np.full(len(y), frequency))
        return model.pruning_table().cv_se[0]

    X, y = make_noise(1)
    y = y * (X[:, 0] > 0)
    with pytest.warns(DuplicateRowsWarning):
        assert get_root_se(X, y, 4) == pytest.approx(get_root_se(X, y, 1))
    assert get_root_se(X > 0, y, 4) == pytest.approx(get_root_se(X > 0, y, 1) / 2, 0.02)


@pytest.mark.parametrize("seed", range(5))
def test_uneven_duplicates_do_not_hide_a_weak_step(seed, tmp_path):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1500, 5))
    y = 1.0 * (rng.random(1500) < np.where(X[:, 0] > 0.5, 0.3, 0.05))
    frequency = np.where(np.arange(1500) < 150, 16, 1)
    with pytest.warns(DuplicateRowsWarning):
        model = CARTRegressor().fit(X, y, frequency=frequency)
        larger = model.pruned(n_leaves=20)
        refit = sklearn.clone(larger).fit(X, y, frequency=frequency)
    assert model.tree_.splits["column"][0] == 0 and model.get_n_leaves() <= 4
    assert model.predict(X) @ frequency == pytest.approx(y @ frequency)
    np.testing.assert_allclose(refit.predict(X), larger.predict(X))
    assert round_trip(model, tmp_path).pruning_table().equals(model.pruning_table())


def test_groups_reach_the_tree_through_a_grid_search():
    X, y = make_noise(4)
    X, groups = X + np.random.default_rng(1).normal(size=X.shape) / 100, range(1200)
    groups = np.array(groups) // 4
    with sklearn.config_context(enable_metadata_routing=True):
        tree = CARTClassifier().set_fit_request(groups=True)
        search = GridSearchCV(tree, {"criterion": ["gini"]}, cv=GroupKFold(2))
        assert search.fit(X, y, groups=groups).best_estimator_.get_n_leaves() == 1


def test_duplicates_and_groups_are_out_of_bag_together():
    X, y = make_noise(3)
    forest = CARTForestClassifier(30, oob_score=True)
    with pytest.warns(DuplicateRowsWarning):
        assert forest.fit(X, y).oob_score_ < 0.6
    X = X + np.random.default_rng(1).normal(size=X.shape) / 100
    assert forest.fit(X, y, groups=np.arange(900) // 3).oob_score_ < 0.6
    assert forest.fit(X, y).oob_score_ > 0.8


@pytest.mark.parametrize("scale", [1, 10**9])
def test_out_of_bag_figures_count_frequencies(scale):
    band, region, label = np.indices((5, 4, 2)).reshape(3, -1)
    frequency = scale * np.where(label == (band >= 2), 27, 3)
    forest = CARTForestClassifier(10, oob_score=True, oob_importance=True)
    forest.fit(np.c_[band, region], label, frequency=frequency)
    assert forest.oob_score_ == pytest.approx(0.9)
    assert forest.importance_table()["shuffled"].iloc[0] > 0.4


@pytest.mark.parametrize(("n_trees", "has_score"), [(3, False), (9, True)])
def test_rows_that_are_never_out_of_bag_are_reported(n_trees, has_score):
    forest = CARTForestClassifier(n_trees, oob_score=True)
    with pytest.warns(OutOfBagWarning, match="of 300 rows were drawn by every tree"):
        forest.fit(*make_noise(1))
    assert np.isfinite(forest.oob_score_) == has_score

"""A raw table and no settings give a tree of the right size, honestly judged."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import KFold

from cartlit import CARTClassifier, CARTRegressor
from cartlit.core.selection.shrinkage import SHRINKAGES
from cartlit.datasets import load_credit
from tests.core.samples import assert_same_tree, estimator, mixed_table, target_for

pytestmark = pytest.mark.filterwarnings(
    "ignore:The tree is a single leaf",
    "ignore:Levels not seen",
    "ignore::cartlit.exceptions.DuplicateRowsWarning",
)
STEP = [0] * 30 + [1] * 30
each_kind = pytest.mark.parametrize("criterion", ["gini", "squared_error"])
each_rule = pytest.mark.parametrize("prune", ["auto", "1se"])


def signal(criterion, n_rows=400):
    X, y = mixed_table(n_rows)
    return X, target_for(criterion, y)


def noise(criterion, n_rows=400, seed=0):
    X, y = np.split(np.random.default_rng(seed).normal(size=(n_rows, 5)), [4], axis=1)
    return pd.DataFrame(X, columns=list("abcd")), target_for(criterion, 3 * y[:, 0])


def identifiers(n_rows):
    return [f"customer-{row}" for row in range(n_rows)]


def values(model, X):
    """A line for each row: its probabilities, or its one number."""
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)[:, None]


def truths(model, y):
    return y[:, None] == model.classes_ if is_classifier(model) else y[:, None]


@each_kind
@pytest.mark.parametrize(
    ("parameters", "n_rows", "copies", "validates"),
    [
        ({}, 20, 1, True),
        ({}, 19, 1, False),
        ({}, 10, 2, True),
        ({"cv": 3}, 19, 1, True),
        ({"max_depth": 3, "cv": 5}, 100, 1, True),
        ({"max_leaf_nodes": 9, "cv": KFold(3)}, 100, 1, True),
        ({"prune": False, "cv": 5}, 100, 1, False),
        ({"min_samples_leaf": 5}, 100, 1, True),
        ({"max_depth": 3}, 100, 1, False),
        ({"max_leaf_nodes": 9}, 100, 1, False),
        ({"max_features": 2}, 100, 1, False),
        ({"ccp_alpha": 0.01}, 100, 1, False),
    ],
)
def test_when_auto_cross_validates(criterion, parameters, n_rows, copies, validates):
    data = *signal(criterion, n_rows), np.full(n_rows, 10), np.full(n_rows, copies)
    model = estimator(criterion, **parameters).fit(*data)
    assert ("cv_risk" in model.pruning_table()) == validates
    if not validates:
        assert_same_tree(model, clone(model).set_params(prune=None).fit(*data))


@each_kind
def test_only_a_default_fit_denies_an_outlier_its_own_leaf(criterion):
    X, y = np.arange(60)[:, None], [0] * 59 + [9]
    smallest = [
        estimator(criterion, **each).fit(X, y).fitted_.grown.nodes["count"].min()
        for each in ({}, {"min_samples_leaf": 1}, {"prune": "1se"}, {"prune": None})
    ]
    assert smallest[0] > 1 == max(smallest[1:])


@each_kind
def test_noise_gives_the_root_and_says_why(criterion):
    with pytest.warns(UserWarning, match="single leaf.*cross-validation") as caught:
        sizes = [
            estimator(criterion).fit(*noise(criterion, seed=seed)).get_n_leaves()
            for seed in range(10)
        ]
    assert len(caught) == sizes.count(1) >= 8
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("parameters", "x", "y", "reason"),
    [
        ({}, range(60), [1] * 60, "target does not vary"),
        ({}, [1] * 60, [0, 1] * 30, "No column has different values"),
        ({}, identifiers(60), [0, 1] * 30, "'x'.*chance.*discount_levels"),
        ({}, [0] * 59 + [1], [0] * 59 + [1], "min_samples_leaf requires 2 rows"),
        ({"min_samples_split": 61}, range(60), STEP, "min_samples_split"),
        ({"min_impurity": 0.6}, range(60), STEP, "within min_impurity"),
        ({"min_impurity_decrease": 0.6}, range(60), STEP, "min_impurity_decrease"),
        ({"min_weight_fraction_leaf": 0.5}, [0] * 20 + [1] * 40, STEP, "min_weight"),
        ({"monotonic_cst": [-1]}, range(60), STEP, "monotonic_cst"),
        ({"ccp_alpha": 1}, range(60), [0] * 30 + [1] * 30, "ccp_alpha"),
        ({"prune": "1se"}, [0] * 30 + [1] * 30, [0] * 50 + [1] * 10, "prune_risk"),
    ],
)
def test_each_way_to_end_at_the_root_has_its_reason(parameters, x, y, reason):
    with pytest.warns(UserWarning, match=f"single leaf.*{reason}"):
        model = CARTClassifier(**parameters).fit(pd.DataFrame({"x": x}), y)
    assert model.get_n_leaves() == 1


@pytest.mark.parametrize("criterion", ["gini", "entropy", "twoing"])
def test_a_rare_class_keeps_its_splits(criterion):
    rng = np.random.default_rng(0)
    X = rng.random((6000, 4))
    y = rng.random(6000) < np.where(X[:, 2] < 0.25, 0.12, 0.01)
    model = CARTClassifier(criterion=criterion).fit(X, y)
    chances = model.predict_proba([[0.5, 0.5, 0.1, 0.5], [0.5, 0.5, 0.8, 0.5]])[:, 1]
    np.testing.assert_allclose(chances, [0.12, 0.01], rtol=0.4)


@pytest.mark.filterwarnings("error")
def test_an_identifier_is_neither_split_nor_surrogate():
    X, y = load_credit()
    plain = CARTClassifier(cv=KFold(3))  # the default folds are dealt by every column
    model = clone(plain).fit(X.assign(customer=identifiers(len(X))), y)
    assert "customer" not in set(model.split_table()["column"])
    np.testing.assert_array_equal(
        model.predict_proba(X.assign(customer="new")),
        plain.fit(X, y).predict_proba(X),
    )


@each_kind
@pytest.mark.parametrize(
    ("effect", "discount_levels", "winner"),
    [(0, True, "x"), (0, False, "branch"), (3, True, "branch")],
)
def test_many_levels_win_only_on_merit(criterion, effect, discount_levels, winner):
    rng = np.random.default_rng(0)
    branch, (x, error) = rng.integers(400, size=2000), rng.normal(size=(2, 2000))
    y = target_for(criterion, x / 3 + effect * (branch < 200) + error)
    model = estimator(criterion, max_depth=1, discount_levels=discount_levels)
    model.fit(pd.DataFrame({"branch": [f"b{k}" for k in branch], "x": x}), y)
    assert model.split_table()["column"][0] == winner


@each_kind
@each_rule
@pytest.mark.parametrize("has_identifier", [False, True])
@pytest.mark.parametrize("copying", ["oversampled", "bootstrapped", "frequency"])
def test_copies_do_not_grow_the_tree(criterion, prune, has_identifier, copying):
    X, y = noise(criterion)
    if has_identifier:
        X["customer"] = identifiers(400)
    count = {
        "oversampled": np.where(y >= 2, 4, 1),
        "bootstrapped": np.random.default_rng(1).multinomial(400, [1 / 400] * 400),
        "frequency": np.full(400, 5),
    }[copying]
    model, rows = estimator(criterion, prune=prune), np.arange(400).repeat(count)
    if copying == "frequency":
        model.fit(X, y, frequency=count)
    else:
        model.fit(X.iloc[rows], y[rows])
    table = model.pruning_table()
    assert model.get_n_leaves() <= 3
    assert table.cv_risk.iloc[-1] > table.cv_risk[0]


@each_kind
@each_rule
def test_counted_rows_of_a_coarse_table_are_evidence(criterion, prune):
    cells = pd.DataFrame({"ward": list("aabb"), "shift": ["day", "night"] * 2})
    X, y = pd.concat([cells, cells], ignore_index=True), [1] * 4 + [0] * 4
    count = [90, 20, 15, 70, 10, 80, 85, 30]
    model = estimator(criterion, prune=prune).fit(X, y, frequency=count)
    np.testing.assert_allclose(values(model, cells)[:, -1], [0.9, 0.2, 0.15, 0.7])


@each_kind
@pytest.mark.parametrize("shrinkage", [None, "cv"])
@pytest.mark.parametrize("n_rows", [300, 2500])
def test_a_frequency_is_repeated_rows(criterion, shrinkage, n_rows):
    X, y = signal(criterion, n_rows)
    rng = np.random.default_rng(0)
    count = rng.integers(4, size=n_rows)
    rows = rng.permutation(np.arange(n_rows).repeat(count))
    model = estimator(criterion, shrinkage=shrinkage, categorical_features=[4, 5])
    counted, repeated = clone(model).fit(X, y, None, count), model.fit(X[rows], y[rows])
    assert counted.get_n_leaves() > 1
    assert_same_tree(counted, repeated)
    np.testing.assert_allclose(values(counted, X), values(repeated, X))
    np.testing.assert_allclose(
        counted.pruning_table(), repeated.pruning_table(), atol=1e-9
    )


@pytest.mark.parametrize("criterion", ["gini", "squared_error", "absolute_error"])
@pytest.mark.parametrize("change", ["order", "X's units", "y's units", "weights"])
def test_order_units_and_the_scale_of_weights_change_nothing(criterion, change):
    X, y = signal(criterion)
    rng = np.random.default_rng(0)
    w, order = rng.random(400) + 0.5, rng.permutation(400)
    X[:, :4] = (100 * X[:, :4]).round()  # so that no cut is shortened
    rows, changed = {
        "order": (order, (X[order], y[order], w[order])),
        "X's units": (..., (X * [0.125, 60, 1e9, 7, 1, 1], y, w)),
        "y's units": (..., (X, 1000 * y + 273, w)),
        "weights": (..., (X, y, w * 3e-9)),
    }[change]
    model = estimator(criterion, categorical_features=[4, 5])
    before, after = clone(model).fit(X, y, w), model.fit(*changed)
    assert before.get_n_leaves() > 1
    np.testing.assert_array_equal(before.apply(X)[rows], after.apply(changed[0]))
    curves = [each.pruning_table().cv_risk for each in (before, after)]
    np.testing.assert_allclose(*(curve / curve[0] for curve in curves))


@each_kind
@pytest.mark.parametrize("n_rows", [20, 35, 49, 50])
def test_noise_gives_the_root_in_small_tables_too(criterion, n_rows):
    fits = (estimator(criterion).fit(*noise(criterion, n_rows, s)) for s in range(10))
    assert sum(model.get_n_leaves() == 1 for model in fits) >= 7


def test_a_heavy_tail_gets_larger_leaves():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 4))
    y = np.exp(X[:, 0] / 2 + rng.normal(size=6000))
    model = CARTRegressor().fit(X, y)
    assert model.fitted_.grown.nodes["count"].min() >= 7
    assert_same_tree(model, clone(model.pruned(alpha=model.ccp_alpha_)).fit(X, y))


def test_a_rare_group_of_huge_targets_keeps_its_leaf():
    is_luxury = np.arange(1000) < 8
    X, y = (
        is_luxury[:, None],
        100 * is_luxury + np.random.default_rng(0).normal(size=1000),
    )
    assert CARTRegressor().fit(X, y).score(X, y) > 0.98


def test_ccp_alpha_attribute_selects_the_same_subtree():
    X, y = signal("gini")
    model = CARTClassifier().fit(X, y)
    assert model.ccp_alpha_ > 0
    assert_same_tree(model, model.pruned(alpha=model.ccp_alpha_))
    assert CARTClassifier(prune=None).fit(X, y).ccp_alpha_ == 0


def test_log_loss_is_entropy_and_prune_false_is_none():
    X, y = signal("gini")
    entropy, log_loss = (
        CARTClassifier(criterion=name).fit(X, y) for name in ("entropy", "log_loss")
    )
    assert entropy.pruning_table().equals(log_loss.pruning_table())
    assert_same_tree(
        *(CARTClassifier(prune=off, ccp_alpha=0.01).fit(X, y) for off in (None, False))
    )


def staircase():
    rng = np.random.default_rng(0)
    X = rng.random((1200, 2))
    return X, np.floor(8 * X[:, 0]) + rng.normal(size=1200) / 10


@each_rule
@pytest.mark.parametrize("sentinel", [999_999_999, -1e15])
def test_a_sentinel_target_leaves_the_other_rows_their_tree(prune, sentinel):
    X, y = staircase()
    X[:20, 1], y[:20] = -1, sentinel
    model = CARTRegressor(prune=prune).fit(X, y)
    assert model.score(X[20:], y[20:]) > 0.99
    assert model.predict(X[:1])[0] == pytest.approx(sentinel)
    assert 0.01 / 2 < model.pruning_table().cv_risk.min() < 0.05


@each_rule
@pytest.mark.parametrize("unit", [1e-90, 1e90])
def test_huge_and_tiny_targets_give_the_same_tree(prune, unit):
    X, y = staircase()
    plain, scaled = (CARTRegressor(prune=prune).fit(X, y * each) for each in (1, unit))
    np.testing.assert_array_equal(plain.apply(X), scaled.apply(X))
    np.testing.assert_allclose(
        plain.pruning_table().cv_se, scaled.pruning_table().cv_se / unit**2
    )


def held_out_errors(model, X, y, weight):
    """Each row's squared error under each subtree, by refitting the model's folds."""
    alphas = model.pruning_table().alpha.to_numpy()
    prices = np.r_[np.inf, np.sqrt(alphas[1:] * alphas[:-1])]
    whole = clone(model).set_params(prune=None, prune_risk="discounted")
    whole.set_params(shrinkage=model.shrinkage_, min_samples_leaf=2)
    if is_classifier(model):
        whole.set_params(priors=None, class_weight=None)
    errors = np.empty((len(prices), len(y)))
    for train, test in model.cv.split(X):
        fold = whole.fit(X[train], y[train], weight[train])
        # Priors belong to the losses, and not to the weight that alpha is per unit of.
        unit = weight[train].mean() if getattr(model, "priors", None) else 1
        for step, price in enumerate(prices / unit):
            misses = values(fold.pruned(alpha=price), X[test]) - truths(fold, y[test])
            errors[step, test] = (misses**2).sum(axis=1)
    return errors


@pytest.mark.parametrize("criterion", ["gini", "entropy", "twoing", "squared_error"])
@pytest.mark.parametrize("shrinkage", [None, 7, "cv"])
def test_cv_risk_is_the_held_out_squared_error(criterion, shrinkage):
    X, y = signal(criterion, 120)
    model = estimator(
        criterion, cv=KFold(3), shrinkage=shrinkage, categorical_features=[4, 5]
    )
    table = model.fit(X, y).pruning_table()
    errors = held_out_errors(model, X, y, np.ones(120))
    np.testing.assert_allclose(table.cv_risk, errors.mean(axis=1))
    np.testing.assert_allclose(table.cv_se, errors.std(axis=1) / np.sqrt(120))


@pytest.mark.parametrize(
    ("parameters", "priors"),
    [
        ({"priors": [0.3, 0.7]}, [0.3, 0.7]),
        ({"priors": "equal"}, [0.5, 0.5]),
        ({"class_weight": "balanced"}, [0.5, 0.5]),
    ],
)
def test_with_fixed_shares_the_standard_error_is_within_classes(parameters, priors):
    X, y = mixed_table(150)
    y = (y > 2.5).astype(int)
    model = CARTClassifier(cv=KFold(3), **parameters).fit(X, y)
    weight = (150 * np.array(priors) / np.bincount(y))[y]
    errors = held_out_errors(model, X, y, weight)
    risk = variance = 0
    for label, prior in enumerate(priors):
        own = errors[:, y == label]
        risk += prior * own.mean(axis=1)
        variance += prior**2 * own.var(axis=1) / own.shape[1]
    np.testing.assert_allclose(model.pruning_table().cv_risk, risk)
    np.testing.assert_allclose(model.pruning_table().cv_se, np.sqrt(variance))


@each_kind
def test_shrinkage_divides_each_step_by_its_formula(criterion):
    X, y = signal(criterion, 100)
    rng = np.random.default_rng(0)
    w, count = rng.random(100) + 0.5, rng.integers(1, 4, 100)
    model = estimator(criterion, max_depth=4, shrinkage=25).fit(X, y, w, count)
    visits = model.decision_path(X).toarray()
    n_rows = count @ visits
    means = (visits.T * w * count) @ truths(model, y) / (w * count @ visits)[:, None]
    for path, found in zip(map(np.flatnonzero, visits), values(model, X)):
        steps = np.diff(means[path], axis=0) / (1 + 25 / n_rows[path[:-1], None])
        np.testing.assert_allclose(found, means[0] + steps.sum(axis=0))
    assert model.shrinkage_ == 25


def test_a_shrunken_leaf_predicts_its_likeliest_class():
    X, y = [[0]] * 9 + [[1]], ["a"] * 9 + ["b"]
    model = CARTClassifier(shrinkage=30).fit(X, y)
    np.testing.assert_allclose(model.predict_proba([[1]]), [[0.675, 0.325]])
    assert model.predict([[1]]).tolist() == ["a"]


@each_kind
@pytest.mark.parametrize(
    "size", [{}, {"prune": "1se"}, {"prune": "min"}, {"prune": None}, {"max_depth": 6}]
)
def test_cv_chooses_the_shrinkage_of_least_held_out_error(criterion, size):
    X, y = signal(criterion)
    model = estimator(criterion, shrinkage="cv", cv=KFold(3), **size).fit(X, y)
    fixed = [clone(model).set_params(shrinkage=each) for each in SHRINKAGES]

    def held_out_error(tree):
        if model.fitted_.cv_step is not None:
            return tree.fit(X, y).pruning_table().cv_risk.min()
        return sum(
            ((values(tree.fit(X[a], y[a]), X[b]) - truths(model, y[b])) ** 2).sum()
            for a, b in model.cv.split(X)
        )

    best = min(fixed, key=held_out_error).fit(X, y)
    assert model.shrinkage_ == best.shrinkage
    assert_same_tree(model, best)
    np.testing.assert_array_equal(values(model, X), values(best, X))


@each_kind
@pytest.mark.parametrize("shrinkage", [None, 5, "cv"])
@pytest.mark.parametrize("size", [{}, {"prune": "1se"}, {"max_depth": 5}])
def test_a_pruned_model_refits_to_the_same_tree(criterion, shrinkage, size):
    X, y = signal(criterion)
    model = estimator(criterion, shrinkage=shrinkage, **size).fit(X, y)
    other = model.pruned(n_leaves=80)
    refitted = clone(other).fit(X, y)
    assert other.get_n_leaves() > 1
    assert_same_tree(other, refitted)
    np.testing.assert_array_equal(values(other, X), values(refitted, X))


def test_a_bare_whole_number_is_neither_size_nor_price():
    model = CARTRegressor().fit(*staircase())
    with pytest.raises(ValueError, match=r"pruned\(n_leaves=5\) or pruned\(alpha=5\)"):
        model.pruned(5)
    assert model.pruned(0.5).get_n_leaves() == model.pruned(alpha=0.5).get_n_leaves()

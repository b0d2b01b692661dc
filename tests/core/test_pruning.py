import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import KFold, LeaveOneOut
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from cartlit import CARTClassifier
from cartlit.core.selection.folds import assign_folds
from cartlit.estimators.folds import plan_folds
from cartlit.estimators.training import prepare
from tests.core import brute_force
from tests.core.samples import (
    REGRESSION,
    assert_same_tree,
    estimator,
    mixed_table,
    rows_by_node,
    tables,
    target_for,
)

pytestmark = pytest.mark.filterwarnings("ignore:The tree is a single leaf")
COSTS = np.random.default_rng(0).integers(1, 6, (5, 5)) * (1 - np.eye(5))


def row_losses(model, y, predicted):
    if model.criterion in REGRESSION:
        return abs(y - predicted) ** (2 if model.criterion == "squared_error" else 1)
    return model.costs[y, predicted]


@pytest.mark.parametrize("criterion", ["gini", *REGRESSION])
@settings(max_examples=80)
@given(tables(gaps=True), st.sampled_from(["surrogate", "stop"]))
def test_each_subtree_is_the_smallest_best_of_all(criterion, table, missing):
    X, y, w = table
    y = np.unique(y, return_inverse=True)[1]
    extra = (
        {"costs": COSTS[: y.max() + 1, : y.max() + 1]} if criterion == "gini" else {}
    )
    model = estimator(criterion, max_depth=4, missing=missing, **extra).fit(X, y, w)
    losses = np.array([w * row_losses(model, y, p) for p in model.fitted_.predictions])
    risks = (losses * rows_by_node(model, X)).sum(axis=1) / w.sum()
    ends = model.apply(X)
    stopped = np.bincount(ends, losses[ends, np.arange(len(y))], len(risks)) / w.sum()
    sizes, totals = np.array(brute_force.all_subtrees(model.tree_, risks, stopped)).T
    sequence = model.pruning_table()
    uppers = [2 * sequence.alpha[0] + 1, *sequence.alpha[:-1]]
    for row, upper in zip(sequence.itertuples(), uppers):
        for alpha in (row.alpha, row.alpha + 0.99 * (upper - row.alpha)):
            price = totals + alpha * sizes
            assert sizes[price <= price.min() + 1e-12].min() == row.n_leaves
            pruned = model.pruned(alpha=alpha)
            assert pruned.get_n_leaves() == row.n_leaves
        risk = np.average(row_losses(model, y, pruned.predict(X)), weights=w)
        assert row.risk == pytest.approx(risk, abs=1e-12)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_the_impurity_path_is_scikit_learns(criterion):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(1500, 3)).astype(np.float32)
    y, w = target_for(criterion, X[:, 0] + rng.normal(size=1500)), rng.random(1500) + 1
    peer = DecisionTreeRegressor if criterion in REGRESSION else DecisionTreeClassifier
    ours, theirs = (
        model.set_params(min_samples_leaf=15).cost_complexity_pruning_path(X, y, w)
        for model in (
            estimator(criterion, prune_risk="impurity"),
            peer(criterion=criterion),
        )
    )
    # Rounding makes scikit-learn split some pure nodes, at alphas near 0.
    real = np.r_[True, theirs.ccp_alphas[1:] > 1e-14]
    np.testing.assert_allclose(ours.ccp_alphas, theirs.ccp_alphas[real])
    np.testing.assert_allclose(ours.impurities, theirs.impurities[real])


@pytest.mark.parametrize("criterion", ["gini", *REGRESSION])
@pytest.mark.parametrize("missing", ["surrogate", "stop", "learned"])
@pytest.mark.filterwarnings("ignore:Levels not seen")
def test_cross_validation_equals_refitting_every_fold(criterion, missing):
    X, y = mixed_table(150)
    y, rng = target_for(criterion, y), np.random.default_rng(0)
    w, f = rng.random(150) + 0.2, rng.integers(1, 4, 150)
    ratio, extra = np.ones(150), {}
    if criterion == "gini":  # symmetric, so that a refit weighs rows as a fold does
        extra = {"costs": COSTS[:4, :4], "cost_method": "symmetric_gini"}
        ratio = (0.25 * (w @ f) / np.bincount(y, w * f))[y]
    plain = estimator(
        criterion,
        missing=missing,
        categorical_features=[4],
        min_samples_leaf=6,
        prune=None,
        **extra,
    )
    model = clone(plain).set_params(prune="1se", cv=KFold(4))
    if criterion == "gini":
        model.set_params(priors="equal")
    table = model.fit(X, y, w, f).pruning_table()
    typical = [np.inf, *np.sqrt(table.alpha[1:] * table.alpha[:-1].to_numpy())]
    errors = np.empty((len(table), 150))
    for train, test in KFold(4).split(X):
        fold = clone(plain).fit(X[train], y[train], (w * ratio)[train], f[train])
        scale = (w * f)[train].sum() / (w * f * ratio)[train].sum()
        for step, alpha in enumerate(typical):
            predicted = fold.pruned(alpha=alpha * scale).predict(X[test])
            errors[step, test] = ratio[test] * row_losses(plain, y[test], predicted)
    risks = errors @ (w * f) / (w @ f)
    # Priors fix each class's share, so an error varies about its class's mean.
    peers = y[:, None] == y if criterion == "gini" else np.ones((150, 150))
    means = (errors * w * f) @ peers / ((w * f) @ peers)
    ses = np.sqrt((errors - means) ** 2 @ (f * w**2)) / (w @ f)
    np.testing.assert_allclose(table.cv_risk, risks)
    np.testing.assert_allclose(table.cv_se, ses)
    chosen = np.argmax(risks <= risks.min() + ses[risks.argmin()])
    assert model.get_n_leaves() == table.n_leaves[chosen]
    model.set_params(prune="min").fit(X, y, w, f)
    assert model.get_n_leaves() == table.n_leaves[risks.argmin()]


def test_held_out_costs_are_read_with_the_truth_in_rows():
    X, y = [[0]] * 3 + [[1]] * 7, ["bad"] * 3 + ["good"] * 7
    model = CARTClassifier(costs={("bad", "good"): 4}, prune="1se", cv=LeaveOneOut())
    assert model.fit(X, y).pruning_table().cv_risk[0] == pytest.approx(0.7)


@pytest.mark.parametrize(("risk", "n_leaves"), [("cost", 1), ("impurity", 2)])
def test_a_split_that_changes_only_probabilities(risk, n_leaves):
    X, y = [[0]] * 10 + [[1]] * 10, ["no"] * 16 + ["yes"] * 4
    model = CARTClassifier(ccp_alpha=0, prune_risk=risk).fit(X, y)
    assert model.get_n_leaves() == n_leaves


@pytest.mark.parametrize("criterion", ["gini", "squared_error"])
def test_folds_deal_copies_whatever_the_order_or_threads(criterion):
    X, y = mixed_table(300)
    y, rng = target_for(criterion, y), np.random.default_rng(0)
    frequency = rng.integers(0, 4, 300)
    copies = rng.permutation(np.repeat(np.arange(300), frequency))
    counted = estimator(criterion, prune="1se").fit(X, y, frequency=frequency)
    copied = estimator(criterion, prune="1se", n_jobs=2).fit(X[copies], y[copies])
    assert_same_tree(counted, copied)
    np.testing.assert_allclose(
        counted.pruning_table(), copied.pruning_table(), atol=1e-9
    )


@pytest.mark.parametrize("scale", [1, 10**9])
def test_folds_are_even_and_hold_every_observation_once(scale):
    sizes, strata = scale * np.array([7, 1, 12, 3]), np.array([0.0, 1, 0, 1])
    folds = np.array(list(assign_folds(sizes, strata, 5, np.random.default_rng(0))))
    np.testing.assert_array_equal(folds.sum(axis=0), sizes)
    for stratum in (0, 1):
        assert np.ptp(folds @ (strata == stratum)) <= 1 + scale / 1000


def test_groups_stay_whole():
    model, groups = CARTClassifier(cv=5), np.arange(40) // 4
    training = prepare(model, np.arange(40)[:, None], groups % 2, groups=groups)
    plan = plan_folds(model, training, training.prepare_inputs(resamples=True)[2])
    folds = np.array([held_out for _, held_out in plan.folds])
    assert (folds.sum(axis=0) == 1).all()
    assert (np.ptp(folds.reshape(5, 10, 4), axis=2) == 0).all()
    assert (folds @ (groups % 2) == 4).all()


def test_groups_keep_twins_from_vouching_for_each_other():
    rng = np.random.default_rng(0)
    X, y = rng.random((80, 2)).repeat(5, axis=0), rng.integers(2, size=80).repeat(5)
    X += rng.random(X.shape) / 1e6  # exact copies are kept together without groups
    model = CARTClassifier(prune="1se")
    assert model.fit(X, y).pruning_table().cv_risk.min() < 0.05
    grouped = model.fit(X, y, groups=np.arange(400) // 5)
    assert grouped.pruning_table().cv_risk.min() > 0.3


@pytest.mark.parametrize("y", [[0], [0, 1], [0, 0, 1], [0] * 30 + [1]])
def test_rare_classes_and_fewer_rows_than_folds(y):
    X = np.arange(len(y))[:, None]
    assert CARTClassifier(prune="1se").fit(X, y).predict([[0]]).tolist() == [0]

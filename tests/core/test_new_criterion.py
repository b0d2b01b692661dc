"""A criterion made of sums needs formulas and a name, and no change to the engine."""

import math

import numpy as np
import pytest

from cartlit import CARTClassifier, CARTRegressor
from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.registry import CRITERIA
from cartlit.estimators.training import prepare
from cartlit.jit import Floats, Matrix, compile_engine, formula, kernel


def log_ratio_times(amount: float, expected: float) -> float:
    return amount * math.log(amount / expected) if amount > 0 else 0.0


def poisson_loss(target: float, value: float) -> float:
    # The floor keeps the loss of a held-out count finite in a leaf of zeros.
    return 2 * (log_ratio_times(target, max(value, 1e-9)) - target + value)


def poisson_gain(
    left: Floats, left_weight: float, total: Floats, weight: float, constants: Matrix
) -> float:
    fair = total[0] * left_weight / weight
    right = log_ratio_times(total[0] - left[0], total[0] - fair)
    return 2 * (log_ratio_times(left[0], fair) + right)


def root_impurity(sums: Floats, weight: float, constants: Matrix) -> float:
    """Steeper at its ends than entropy, so that no built-in screen bounds its gain."""
    roots = 0.0
    for class_weight in sums:
        roots += math.sqrt(class_weight * (weight - class_weight))
    return roots / weight


def root_gain(
    left: Floats, left_weight: float, total: Floats, weight: float, constants: Matrix
) -> float:
    gain = weight * root_impurity(total, weight, constants)
    for k in range(len(total)):
        right = total[k] - left[k]
        gain -= math.sqrt(left[k] * (left_weight - left[k]))
        gain -= math.sqrt(right * (weight - left_weight - right))
    return gain


@pytest.fixture(scope="module", autouse=True)
def compiled():
    """Mark the formulas here: on import they would join other tests' engines."""
    kernel(log_ratio_times)
    for function in (poisson_loss, poisson_gain, root_impurity, root_gain):
        formula(function)
    compile_engine()


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    poisson = Criterion(has_classes=False, gain=poisson_gain, row_loss=poisson_loss)
    monkeypatch.setitem(CRITERIA, "throwaway_poisson", poisson)
    monkeypatch.setitem(CRITERIA, "roots", Criterion(True, root_gain, root_impurity))


def deviance(y):
    return 2 * np.sum(y[y > 0] * np.log(y[y > 0] / y.mean()))


def root_loss(y):
    counts = np.bincount(y)
    return np.sqrt(counts * (len(y) - counts)).sum()


def squared_loss(y):
    return len(y) * y.var()


def gini_loss(y):
    return len(y) - np.sum(np.bincount(y) ** 2) / len(y)


def draw_counts(rng, x):
    """Rates that differ by orders of magnitude, where Poisson and squares disagree."""
    return rng.poisson(np.exp(rng.normal(-1, 2, 8))[x * 8 // (x.max() + 1)])


def draw_classes(n_classes):
    def draw(rng, x):
        shares = rng.dirichlet(np.full(n_classes, 0.5), 8)[x * 8 // (x.max() + 1)]
        return (rng.random((len(x), 1)) > shares.cumsum(axis=1)[:, :-1]).sum(axis=1)

    return draw


def loss_after(loss, y, goes_left):
    return loss(y[goes_left]) + loss(y[~goes_left])


@pytest.mark.parametrize("is_counted", [False, True], ids=["sorted", "counted"])
@pytest.mark.parametrize(
    ("estimator", "name", "draw", "loss", "default_loss"),
    [
        (CARTRegressor, "throwaway_poisson", draw_counts, deviance, squared_loss),
        (CARTClassifier, "roots", draw_classes(2), root_loss, gini_loss),
        (CARTClassifier, "roots", draw_classes(4), root_loss, gini_loss),
    ],
    ids=["counts", "two classes", "four classes"],
)
def test_the_best_cut_is_found(estimator, name, draw, loss, default_loss, is_counted):
    rng, n_disagreements = np.random.default_rng(0), 0
    for _ in range(100):
        x = rng.integers(0, 8, 3000) if is_counted else rng.integers(0, 40, 200)
        X, y = x[:, None], draw(rng, x)
        model = estimator(criterion=name, max_depth=1)
        _, columns = prepare(model, X, y).prepared()
        assert len(columns.bins.counted) == is_counted

        leaves = model.fit(X, y).apply(X)
        splits = [x <= value for value in np.unique(x)[:-1]]
        least = min(loss_after(loss, y, each) for each in splits)
        assert loss_after(loss, y, leaves == leaves[0]) == pytest.approx(least)
        default = min(splits, key=lambda each: loss_after(default_loss, y, each))
        n_disagreements += loss_after(loss, y, default) > least + 1e-6
    assert n_disagreements >= 10  # or the default criterion might pass this test


def two_groups():
    """Return a table whose first column is 0 or 1, and whose others are noise."""
    rng = np.random.default_rng(0)
    X = np.column_stack([np.arange(600) % 2, rng.random((600, 2))])
    return rng, X, X[:, 0] == 1


@pytest.mark.parametrize("prune", ["auto", "1se"])
def test_a_tree_of_counts_prunes_predicts_and_prints(prune):
    rng, X, is_high = two_groups()
    y = rng.poisson(np.where(is_high, 12, 4))
    model = CARTRegressor(criterion="throwaway_poisson", prune=prune).fit(X, y)

    means = np.array([y[~is_high].mean(), y[is_high].mean()])
    assert model.predict(X) == pytest.approx(means[is_high.astype(int)])
    risks = model.pruning_table().set_index("n_leaves")["risk"]
    assert risks.index.max() > 50
    assert risks[2] == pytest.approx(loss_after(deviance, y, is_high) / len(y))
    assert "x0 = 0" in model.to_text()


@pytest.mark.parametrize("prune", ["auto", "1se"])
def test_a_tree_of_classes_prunes_predicts_and_prints(prune):
    rng, X, is_high = two_groups()
    y = np.where(rng.random(len(X)) < np.where(is_high, 0.85, 0.15), "yes", "no")
    model = CARTClassifier(criterion="roots", prune=prune).fit(X, y)

    assert model.get_n_leaves() == 2 < model.pruning_table()["n_leaves"].max()
    assert (model.predict(X) == np.where(is_high, "yes", "no")).all()
    assert "x0 = 0" in model.to_text()

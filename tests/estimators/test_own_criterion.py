"""A user's criterion, passed as `criterion=`."""

import math
import subprocess
import sys

import numba
import numpy as np
import pytest
from sklearn.base import clone

from cartlit import CARTClassifier, CARTRegressor, Criterion, compile_engine
from cartlit.datasets import load_ames, load_credit
from tests.core.brute_force import partitions


def hellinger_gain(left, left_weight, total, weight, constants):
    if total[0] <= 0 or total[1] <= 0:
        return 0
    a, b = min(left[0] / total[0], 1.0), min(left[1] / total[1], 1.0)
    return 2 * weight * (1 - math.sqrt(a * b) - math.sqrt((1 - a) * (1 - b)))


HELLINGER = Criterion(has_classes=True, gain=hellinger_gain)


@pytest.fixture(scope="module", autouse=True)
def compiled():
    compile_engine()


@pytest.mark.parametrize("n_rows", [80, 3_000], ids=["sorted", "counted"])
def test_the_split_is_the_best_of_all_though_its_gain_exceeds_the_loss(n_rows):
    rng, n_beyond_loss = np.random.default_rng(0), 0
    for _ in range(20):
        X = rng.integers(8, size=(n_rows, 3))
        y = rng.random(n_rows) < (X.prod(axis=1) / 343) ** 2 + (np.arange(n_rows) == 0)
        total = np.bincount(y)
        gains = [
            [
                hellinger_gain(
                    np.bincount(y[left], minlength=2), 0, total, n_rows, None
                )
                for left in partitions(x)
            ]
            for x in X.T
        ]
        tree = CARTClassifier(criterion=HELLINGER, max_depth=1).fit(X, y).tree_
        assert tree.splits["gain"][0] == pytest.approx(max(map(max, gains)))
        n_beyond_loss += max(gains[0]) > tree.nodes["loss"][0]
    assert n_beyond_loss > 10


def test_numpy_expressions_constants_and_a_loss_give_the_librarys_tree():
    def gain(left, left_weight, total, weight, scale):
        surplus = left - total * left_weight / weight
        spread = left_weight * (weight - left_weight) / weight
        return scale[0, 0] * np.sum(surplus**2) / spread

    own = Criterion(False, gain, row_loss=lambda y, v: (y - v) ** 2, constants=[1])
    X, y = load_ames()
    model = clone(CARTRegressor(criterion=own, n_jobs=2)).fit(X, y)
    np.testing.assert_allclose(model.predict(X), CARTRegressor().fit(X, y).predict(X))


def test_a_saved_model_predicts_without_the_code(tmp_path):
    X, y = load_credit()
    model = CARTClassifier(criterion=HELLINGER).fit(X, y)
    assert 2 < model.get_n_leaves() < 50
    with pytest.warns(UserWarning, match="'criterion' is left out of the file"):
        model.save(tmp_path / "model.json")
    program = (
        "import cartlit, cartlit.datasets as d; model = cartlit.load('model.json');"
        "print(model.pruned(n_leaves=3).score(*d.load_credit()))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)
    assert float(printed) == model.pruned(n_leaves=3).score(X, y)


def some_gain(left, left_weight, total, weight, constants):
    return (left[0] - total[0] * left_weight / weight) ** 2


@pytest.mark.parametrize(
    ("formulas", "cause"),
    [
        ({"gain": lambda a, b, c, d, e: len(f"{a!r:9}")}, "gain does not compile"),
        ({"gain": lambda a, b, c, d, e: a[3]}, "gain fails on .* 1 sum: IndexError"),
        ({"gain": 3}, "gain must be a function .* not 3"),
        ({"gain": lambda a, b: b}, "gain fails on .*TypeError"),
        ({"gain": lambda a, b, c, d, e: None}, "gain fails on"),
        ({"gain": lambda a, b, c, d, e: np.sqrt(d - 9)}, "gain returned NaN"),
        ({"row_loss": lambda y, v: 1.0}, "its own row_loss, but no gain"),
        (
            {"gain": some_gain, "row_loss": lambda y, v: np.log(y - v)},
            "row_loss returned NaN",
        ),
        (
            {"gain": some_gain, "row_loss": lambda y, v: (y - v) ** 2 / v if y else v},
            "row_loss returned NaN or infinity on a held-out row",
        ),
    ],
)
def test_a_faulty_formula_is_named(formulas, cause):
    rng = np.random.default_rng(0)
    model = CARTRegressor(criterion=Criterion(False, **formulas))
    with pytest.raises(ValueError, match=cause):
        model.fit(rng.random((300, 2)), rng.poisson(0.5, 300))


def test_a_criterion_of_the_other_kind_is_named():
    with pytest.raises(ValueError, match="or a Criterion with has_classes=False"):
        CARTRegressor(criterion=HELLINGER).fit([[0], [1]], [0, 1])


def test_a_helper_needs_the_decorator_that_the_error_names():
    def calling(helper):
        def gain(left, left_weight, total, weight, constants):
            return helper(left, left_weight, total, weight, constants)

        return CARTClassifier(criterion=Criterion(True, gain), max_depth=1)

    X, y = load_credit()
    with pytest.raises(ValueError, match=r"put @numba\.njit on any function"):
        calling(hellinger_gain).fit(X, y)
    direct = CARTClassifier(criterion=HELLINGER, max_depth=1).fit(X, y)
    assert calling(numba.njit(hellinger_gain)).fit(X, y).to_text() == direct.to_text()

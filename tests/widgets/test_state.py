"""The builder's actions, without a widget."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from cartlit import CARTClassifier, CARTRegressor
from cartlit.datasets import load_ames, load_credit, load_penguins
from cartlit.widgets import BuilderState, RefusedError


def credit():
    X, y = load_credit()
    return X[:400], y[:400]


def ames():
    X, y = load_ames()
    return X[:150], y[:150]


def assert_same_tree(one, other):
    for mine, theirs in zip(one.tree_[:4], other.tree_[:4], strict=True):
        for field in mine.dtype.names:
            np.testing.assert_allclose(mine[field], theirs[field], 1e-9, 1e-9)


CASES = [
    (load_penguins, CARTClassifier()),
    (load_penguins, CARTClassifier(criterion="twoing", max_competitors=2)),
    (credit, CARTClassifier(costs=[[0, 5], [1, 0]], min_samples_leaf=5)),
    (credit, CARTClassifier(priors=[0.5, 0.5], criterion="entropy", max_depth=5)),
    (credit, CARTClassifier(missing="learned", min_impurity_decrease=0.003)),
    (credit, CARTClassifier(missing="stop", min_samples_split=20)),
    (credit, CARTClassifier(max_features=3, max_depth=4)),
    (ames, CARTRegressor(min_samples_leaf=3)),
    (ames, CARTRegressor(criterion="absolute_error", max_depth=4)),
]


@pytest.mark.parametrize("held_out", [None, 0.25])
@pytest.mark.parametrize(("load", "estimator"), CASES)
def test_the_best_split_everywhere_gives_the_fitted_tree(load, estimator, held_out):
    X, y = load()
    builder, node = BuilderState(X, y, estimator, held_out=held_out), 0
    while node < 2 * builder.n_leaves - 1:
        if not builder.objection(node, next(iter(builder.choices(node).ranked), None)):
            builder.split(node)
        node += 1
    rows = builder.training_rows
    assert rows.all() == (held_out is None)
    estimator = clone(estimator).set_params(prune=None).fit(X, y, rows.astype(float))
    assert_same_tree(builder.model, estimator)
    builder.prune(0)
    builder.grow(0, levels=1)
    builder.grow(0)
    assert_same_tree(builder.model, estimator)


@pytest.mark.parametrize(("load", "estimator"), CASES)
def test_a_split_by_hand_gains_what_the_search_found(load, estimator):
    builder = BuilderState(*load(), estimator)
    for best in builder.choices(0).ranked:
        own, split = builder.fitted.schema.columns[best.column], best.splits[0]
        codes = best.levels["level"][best.levels["side"] == 0]
        if own.kind == "nominal":
            by_hand = builder.propose(0, own.name, left=[own.levels[k] for k in codes])
        elif np.isfinite(split["threshold"]):
            by_hand = builder.propose(
                0, own.name, threshold=own.decode(split["threshold"])
            )
        else:
            continue
        assert by_hand.gain == pytest.approx(best.gain)


def test_growth_keeps_to_max_leaf_nodes():
    X, y = credit()
    estimator = CARTClassifier(max_leaf_nodes=6)
    builder = BuilderState(X, y, estimator, held_out=None)
    builder.grow()
    assert_same_tree(builder.model, estimator.fit(X, y))
    with pytest.raises(RefusedError, match="max_leaf_nodes"):
        builder.split(10)


@pytest.mark.parametrize("load", [credit, ames])
def test_errors_are_those_of_the_models_predictions(load):
    X, y = load()
    builder = BuilderState(X[:100], y[:100], held_out=(X[100:], y[100:]))
    builder.split(0, 3)
    builder.grow(0, levels=2)
    cart = builder.estimator._unpruned_clone().fit(X[:100], y[:100])
    models = {"yours": builder.model, "CART": cart.pruned(n_leaves=builder.n_leaves)}
    for name, model in models.items():
        for part, rows in {
            "training": slice(100),
            "held_out": slice(100, None),
        }.items():
            guess, truth = model.predict(X[rows]), y[rows]
            if load is ames:
                error = np.sqrt(np.mean((guess - truth) ** 2))
            else:
                error = np.mean(guess != truth)
            assert builder.errors().loc[name, part] == pytest.approx(error)


def test_the_marked_subtree_is_the_one_standard_error_choice():
    X, y = credit()
    builder = BuilderState(X, y, held_out=None)
    builder.use_cart()
    assert_same_tree(builder.model, CARTClassifier(prune="1se").fit(X, y))
    assert builder.pruning_table().query("one_se").n_leaves.item() == builder.n_leaves


def test_cuts_in_the_users_own_values_print_as_typed_and_replay():
    rng = np.random.default_rng(0)
    grades = ["low", "mid", "high"]
    X = pd.DataFrame(
        {
            "day": pd.date_range("2020-01-01", periods=400, tz="Europe/Paris"),
            "grade": pd.Categorical(rng.choice(grades, 400), grades, ordered=True),
            "town": rng.choice(["a", "it's", "c"], 400),
            "wait": pd.to_timedelta(rng.integers(9, size=400), "D"),
            "size": rng.random(400),
        }
    )
    y = rng.random(400)
    builder = BuilderState(X, y, random_state=3)
    builder.split(0, "day", threshold="2020-12-01")
    builder.split(1, "grade", threshold="mid")
    builder.split(2, "town", left=["it's", "c"])
    builder.split(3, "wait", threshold="5 days")
    builder.split(4, "size", threshold=0.512345)
    assert builder.rule(5) == [
        "day <= 2020-12-01 00:00:00+01:00",
        "grade <= mid",
        "town in {c, it's}",
        "wait <= 5 days",
        "size <= 0.512345",
    ]
    assert builder.rows(5).index.equals(
        X.index[(builder.model.apply(X) == 5) & builder.training_rows]
    )
    builder.grow(6, levels=2)
    builder.prune(4)
    builder.undo()
    scope = {"BuilderState": BuilderState, "X": X, "y": y}
    exec(builder.code(), scope)
    assert_same_tree(scope["builder"].model, builder.model)
    builder.redo()
    assert builder.code().endswith("prune(4)")


@pytest.mark.parametrize(
    ("column", "cut", "reason"),
    [
        ("body_mass_g", {"threshold": 0}, "left side would be empty"),
        ("body_mass_g", {"threshold": 5900}, "min_samples_leaf"),
        ("body_mass_g", {"threshold": "heavy"}, "not a value of body_mass_g"),
        ("body_mass_g", {"left": [1]}, "give a threshold"),
        ("island", {"left": ["Biscoe", "Dream", "Torgersen"]}, "right side"),
        ("island", {"left": "Skye"}, "not a value of island"),
        ("wings", {}, "no column 'wings'"),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(column, cut, reason):
    builder = BuilderState(*load_penguins(), CARTClassifier(min_samples_leaf=10))
    with pytest.raises(RefusedError, match=reason):
        builder.split(0, column, **cut)
    assert builder.n_leaves == 1
    assert not builder.can_undo

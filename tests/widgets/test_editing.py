"""Opening a fitted tree in the builder, and moving its cuts and levels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import cartlit
from cartlit import CARTClassifier, CARTRegressor
from cartlit.datasets import load_penguins
from cartlit.widgets import BuilderState, RefusedError, TreeBuilder
from tests.widgets.test_state import CASES, ames, assert_same_tree, credit

# Competitors are what a search found, so a split that is given has none.
PLAIN_CASES = [case for case in CASES if not case[1].max_competitors]


def replayed(builder, **names):
    exec(builder.code(), names)
    return names["builder"].model


def routed_counts(model, X):
    return np.asarray(model.decision_path(X).sum(axis=0)).ravel()


@pytest.mark.parametrize("prune", ["auto", None])
@pytest.mark.parametrize(("load", "estimator"), PLAIN_CASES)
def test_a_fitted_tree_opens_as_it_is(load, estimator, prune):
    X, y = load()
    model = clone(estimator).set_params(prune=prune).fit(X, y)
    builder = BuilderState(X, y, start=model)
    assert builder.training_rows.all()
    assert not builder.can_undo
    assert_same_tree(builder.model, model)
    assert_same_tree(replayed(builder, X=X, y=y), model)


@pytest.mark.parametrize(("load", "estimator"), PLAIN_CASES)
def test_every_move_recounts_the_rows_that_prediction_sends(load, estimator, tmp_path):
    X, y = load()
    model = clone(estimator).set_params(prune=None).fit(X, y)
    builder, n_moves = BuilderState(X, y, start=model), 0
    for node in range(8):
        view = builder.fitted.node(node)
        if view.is_leaf:
            continue
        values = builder.rows(node)[view.split.column.name].dropna()
        try:
            if view.split.column.kind == "nominal":
                builder.move_levels(node, values.iloc[0])
            else:
                builder.move_cut(node, values.sort_values().iloc[len(values) // 3])
        except RefusedError:
            continue
        n_moves += 1
        counts = builder.model.tree_.nodes["count"]
        assert counts.tolist() == routed_counts(builder.model, X).tolist()
        assert counts.all()
    assert n_moves
    assert_same_tree(replayed(builder, X=X, y=y), builder.model)
    builder.model.save(tmp_path / "tree")
    assert (cartlit.load(tmp_path / "tree").apply(X) == builder.model.apply(X)).all()


def test_a_rounded_cut_keeps_the_branch_as_if_it_were_built_by_hand():
    X, y = load_penguins()
    builders = [BuilderState(X, y), BuilderState(X, y)]
    for builder, cut in zip(builders, (206.5, 200)):
        builder.split(0, "flipper_length_mm", threshold=cut)
        builder.split(2, "island", left=["Biscoe"])
        builder.split(1, "bill_length_mm", threshold=43)
    builders[0].move_cut(0, "200")
    assert_same_tree(builders[0].model, builders[1].model)
    assert builders[0].errors().equals(builders[1].errors())


def test_a_split_that_parts_no_rows_gives_way_to_the_side_that_has_them():
    X = pd.DataFrame({"x": range(12)})
    builder = BuilderState(X, np.arange(12) / 2, held_out=None)
    for node, cut in (0, 8), (1, 6), (2, 2):
        builder.split(node, "x", threshold=cut)
    builder.move_cut(0, 5)
    assert builder.rule(3) == ["x <= 5", "x > 2"]
    assert builder.model.tree_.nodes["count"].tolist() == [12, 6, 3, 3, 6]
    builder.undo()
    assert builder.n_leaves == 4


def test_levels_keep_their_sides_while_away_and_new_ones_join_the_larger():
    X = pd.DataFrame({"x": range(10), "town": list("abbbaacdee")})
    builder = BuilderState(X, np.arange(10) / 2, held_out=None)
    builder.split(0, "x", threshold=6)
    builder.split(1, "town", left=["b"])
    builder.move_cut(0, 4)
    assert builder.rule(3)[-1] == "town in {a, c}"
    builder.move_cut(0, 7)
    assert builder.rule(3)[-1] == "town in {a, c, d}"
    builder.move_levels(1, ["c", "d"])
    assert builder.rule(2)[-1] == "town in {b, c, d}"
    with pytest.raises(RefusedError, match="has the level 'e'"):
        builder.move_levels(1, "e")
    with pytest.raises(RefusedError, match="use move_levels"):
        builder.move_cut(1, 3)
    with pytest.raises(RefusedError, match="is a leaf"):
        builder.move_cut(2, 3)


def test_a_tree_opens_on_other_rows_with_other_columns_and_levels():
    X, y = load_penguins()
    model = CARTClassifier(max_depth=2).fit(X[["island", "body_mass_g"]], y)
    rows = (X["island"] != "Dream") & X["body_mass_g"].notna()
    other = X.loc[rows, ["sex", "body_mass_g", "island"]].astype({"island": str})
    builder = BuilderState(other, y[rows], start=model)
    expected = model.apply(other[["island", "body_mass_g"]])
    pairs = set(zip(builder.model.apply(other), expected))
    assert len(pairs) == len(set(expected)) == builder.n_leaves
    again = replayed(builder, X=other, y=y[rows], start=model)
    assert_same_tree(again, builder.model)
    with pytest.raises(ValueError, match="'island', which X does not have"):
        BuilderState(X[["body_mass_g"]], y, start=model)
    with pytest.raises(ValueError, match="'island' was nominal"):
        BuilderState(X.assign(island=1.5), y, start=model)
    with pytest.raises(NotFittedError):
        BuilderState(X, y, start=CARTClassifier())


@pytest.mark.parametrize(
    ("load", "estimator"), [(credit, CARTClassifier()), (ames, CARTRegressor())]
)
def test_weights_and_frequencies_count_as_in_fit(load, estimator):
    X, y = load()
    rng = np.random.default_rng(0)
    weights = {
        "sample_weight": rng.random(len(y)),
        "frequency": rng.integers(9, size=len(y)),
    }
    model = estimator.set_params(max_depth=3).fit(X, y, **weights)
    builder = BuilderState(X, y, start=model, **weights)
    assert_same_tree(builder.model, model)
    assert_same_tree(replayed(builder, X=X, y=y, **weights), model)

    builder = BuilderState(X, y, estimator, **weights)
    builder.use_cart(4)
    kept = builder.training.problem.targets.copies
    held = weights["frequency"] - kept
    assert held.sum() == pytest.approx(weights["frequency"].sum() / 4, abs=2)
    guess = builder.model.predict(X)
    losses = (guess - y) ** 2 if load is ames else guess != y
    for part, copies in {"training": kept, "held_out": held}.items():
        loss = np.average(losses, weights=copies * weights["sample_weight"])
        error = loss**0.5 if load is ames else loss
        assert builder.errors()[part].tolist() == pytest.approx([error, error])


@pytest.mark.parametrize(
    ("load", "estimator"),
    [
        (ames, CARTRegressor(shrinkage="cv", max_depth=5)),
        (credit, CARTClassifier(shrinkage=100, max_depth=5)),
    ],
)
def test_start_keeps_its_shrinkage_in_predictions_errors_and_code(load, estimator):
    X, y = load()
    parts = {"training": (X[::2], y[::2]), "held_out": (X[1::2], y[1::2])}
    X, y = parts["training"]
    model = clone(estimator).fit(X, y)
    assert model.shrinkage_ > 0
    builder = BuilderState(X, y, start=model, held_out=parts["held_out"])
    method = "predict" if load is ames else "predict_proba"
    expected = getattr(model, method)(X)
    np.testing.assert_allclose(getattr(builder.model, method)(X), expected)

    builder.use_cart(8)
    for name, (rows, target) in parts.items():
        predicted = builder.model.predict(rows)
        if load is ames:
            error = np.mean((predicted - target) ** 2) ** 0.5
        else:
            error = np.mean(predicted != target)
        assert builder.errors()[name].tolist() == pytest.approx([error, error])
    again = replayed(builder, X=X, y=y, X_held_out=X, y_held_out=y, start=model)
    assert again.shrinkage_ == builder.model.shrinkage_ == model.shrinkage_


@pytest.mark.parametrize(("shrinkage", "expected"), [(None, 30), (0, 0), (5, 5)])
def test_an_estimators_numeric_shrinkage_overrides_that_of_start(shrinkage, expected):
    X, y = ames()
    start = CARTRegressor(shrinkage=30, max_depth=2).fit(X, y)
    builder = BuilderState(X, y, CARTRegressor(shrinkage=shrinkage), start=start)
    assert builder.model.shrinkage_ == builder.fitted.shrinkage == expected


def test_cv_shrinkage_is_chosen_once_on_the_training_rows():
    X, y = ames()
    estimator = CARTRegressor(shrinkage="cv", max_depth=5)
    builder = BuilderState(X, y, estimator)
    expected = clone(estimator).fit(X, y, frequency=builder.training_rows * 1)
    assert builder.model.shrinkage_ == expected.shrinkage_ > 0
    assert f"shrinkage={expected.shrinkage_}" in builder.code()
    assert not hasattr(estimator, "tree_")


def test_the_widget_says_if_start_had_other_weights():
    X, y = credit()
    weight = np.arange(1, len(y) + 1)
    model = CARTClassifier(max_depth=2).fit(X, y, weight)
    assert not TreeBuilder(X, y, start=model, sample_weight=weight).regions["message"]
    assert "other rows or weights" in TreeBuilder(X, y, start=model).regions["message"]


def test_a_limit_counts_copies():
    estimator = CARTRegressor(min_samples_leaf=5)
    X, y = [[1], [2], [3]], [1, 2, 4]
    builder = BuilderState(X, y, estimator, frequency=[5, 2, 4], held_out=None)
    builder.split(0, 0, threshold=1)
    with pytest.raises(RefusedError, match="only 4 of the 5 rows"):
        builder.move_cut(0, 2)


def test_the_code_writes_out_an_estimator_that_has_no_name():
    X, y = credit()
    labels = np.unique(y)
    estimator = CARTClassifier(
        costs=pd.DataFrame([[0, 5], [1, 0]], labels, labels),
        priors=np.array([0.4, 0.6]),
        max_features=3,
        random_state=np.random.RandomState(0),
    )
    builder = BuilderState(X, y, estimator)
    builder.grow(0, levels=3)
    assert_same_tree(replayed(builder, X=X, y=y), builder.model)


def test_commas_may_group_thousands_but_not_mark_decimals():
    builder = BuilderState(*load_penguins())
    builder.split(0, "body_mass_g", threshold="4,000.5")
    assert builder.rule(1) == ["body_mass_g <= 4000.5"]
    with pytest.raises(RefusedError, match=r"such as 1\.5 or 1,500"):
        builder.move_cut(0, "4000,5")

"""The live builder's controls on awkward columns, without a browser."""

import re

import numpy as np
import pandas as pd
import pytest

from cartlit import CARTClassifier, CARTRegressor
from cartlit.widgets import RefusedError, TreeBuilder
from cartlit.widgets.builder import panels

TAG = "</script><img src=x>"


@pytest.fixture(scope="module", name="X")
def awkward_table():
    rng, grades = np.random.default_rng(0), ["low", "mid", TAG]
    table = pd.DataFrame(
        {
            TAG: rng.random(400),
            "day": pd.date_range("2020-01-01", periods=400, freq="7h", tz="Asia/Tokyo"),
            "wait": pd.to_timedelta(rng.integers(9, size=400), "h"),
            "grade": pd.Categorical(rng.choice(grades, 400), grades, ordered=True),
            "town": rng.choice(["a", TAG, "c", None], 400),
            "flag": rng.random(400) < 0.5,
            "sparse": rng.choice([1.0, 2.0, 3.0, 4.0, np.nan], 400),
            "empty": np.nan,
        }
    )
    return table.set_axis(table.index + 1000)


@pytest.mark.parametrize(
    "estimator", [None, CARTClassifier(missing="learned"), CARTRegressor()]
)
def test_the_split_made_is_the_one_shown(X, estimator):
    y = np.random.default_rng(1).integers(12, size=len(X))
    builder = TreeBuilder(X, y, estimator)
    for column in range(7):
        builder.act("column", column)
        if X.columns[column] == "town":
            builder.act("toggle", 0)
            builder.act("toggle", 0)
        else:
            builder.act("drag", 0.3)
            builder.act("nudge", 1)
        shown = builder.regions["editor"]
        builder.act("apply")
        assert builder.regions["message"] == ""
        if not X.iloc[:, column].isna().any():
            assert f">{len(builder.rows(1))} rows<" in shown
        assert builder.model.tree_.splits["column"][0] == column
        assert "<img" not in shown + "".join(builder.regions.values())
        builder.act("undo")
    builder.grow(0, levels=2)
    for tab in builder.tabs:
        builder.act("tab", tab)
        assert builder.regions["panel"]
        assert "<img" not in "".join(builder.regions.values())


def test_a_target_that_does_not_vary_is_explained():
    builder = TreeBuilder([[1], [2], [3]], ["a", "a", "a"])
    assert "pure" in builder.regions["panel"]
    builder.act("tab", "Pruning")
    assert "1 leaf" in builder.regions["panel"]


def test_a_mistyped_cut_is_not_replaced_by_the_last_good_one(X):
    builder = TreeBuilder(X, X[TAG])
    builder.act("type", "half")
    builder.act("apply")
    assert "is not a value of" in builder.regions["message"]
    assert builder.n_leaves == 1
    builder.act("best")
    builder.act("apply")
    assert builder.n_leaves == 2


def test_the_slider_moves_along_the_pruning_sequence(X):
    builder = TreeBuilder(X, np.random.default_rng(2).random(len(X)) + X["flag"])
    sizes = builder.pruning_table().set_index("one_se")["n_leaves"]
    builder.act("tab", "Pruning")
    builder.act("subtree", "3")
    assert builder.n_leaves == sizes.iloc[3]
    builder.act("validate")
    assert "1 SE" in builder.regions["panel"]
    builder.act("validate")
    assert builder.n_leaves == sizes[True] == 2


def test_slider_indices_keep_their_subtrees_during_a_run_of_moves(X, monkeypatch):
    monkeypatch.setattr(panels, "MOST_STEPS", 5)
    y = np.random.default_rng(2).random(len(X))
    builder = TreeBuilder(X, y)
    builder.use_cart(int(builder.pruning_table()["n_leaves"].iloc[20]))
    builder.act("tab", "Pruning")
    sizes = []
    for index in ("4", "3", "4"):
        builder.act("subtree", index)
        sizes.append(builder.n_leaves)
    assert sizes[0] == sizes[2] > sizes[1]


def test_undo_reverts_an_unapplied_change_before_the_last_edit(X):
    builder = TreeBuilder(X, X[TAG])
    builder.act("apply")
    expected = builder.regions["editor"]
    builder.act("nudge", 3)
    builder.act("undo")
    assert (builder.regions["editor"], builder.n_leaves) == (expected, 2)
    builder.act("undo")
    assert builder.n_leaves == 1


def test_a_column_that_only_luck_favours_is_offered_but_is_not_carts_choice():
    X = pd.DataFrame({"code": [f"c{k}" for k in range(40)]})
    builder = TreeBuilder(X, np.arange(40) % 2, held_out=None)
    assert "luck" in builder.regions["editor"]
    builder.act("grow", 1)
    assert "luck" in builder.regions["message"]
    with pytest.raises(RefusedError, match="luck"):
        builder.split(0)
    builder.act("apply")
    assert builder.errors().loc["yours"].tolist() == [2, 0]


@pytest.mark.parametrize("missing", ["surrogate", "learned", "stop"])
def test_the_move_made_is_the_one_shown_and_keeps_the_branch(X, missing):
    y = np.random.default_rng(1).random(len(X))
    builder = TreeBuilder(X, y, CARTRegressor(missing=missing))
    for column in (0, 1, 2, 3, 4, 6):
        builder.split(0, column)
        builder.split(2, "flag")
        builder.select(0)
        before = builder.rule(1)
        builder.act("apply")
        assert "change it first" in builder.regions["message"]
        if X.columns[column] == "town":
            builder.act("all", 0)
            builder.act("toggle", builder.fitted.node(0).split.levels_on(1)[0])
        else:
            is_low = builder.fitted.node(1).count < builder.fitted.node(2).count
            builder.act("nudge", 1 if is_low else -1)
        shown = builder.regions["editor"]
        builder.act("apply")
        assert (builder.regions["message"], builder.n_leaves) == ("", 3)
        assert builder.rule(1) != before
        assert re.findall("<b>.*?</b>", shown) == re.findall(
            "<b>.*?</b>", builder.regions["editor"]
        )
        builder.act("best")
        builder.act("apply")
        assert builder.rule(1) == before

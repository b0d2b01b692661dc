import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cartlit import CARTClassifier, CARTRegressor
from tests.export.models import LEVELS

PAIR = pd.DataFrame({"a": range(1, 8), "b": [10, 20, 55, 40, 50, 60, 70]})


@pytest.fixture
def model():
    return CARTClassifier(max_competitors=1).fit(PAIR, list("AAABBBB"))


def test_explain_names_the_surrogate_or_fallback(model):
    new = pd.DataFrame({"a": [2, None, None], "b": [70, 10, None]}, list("pqr"))
    lines = model.explain(new).query("step == 0").set_index("row")
    assert lines.decided_by.tolist() == ["primary", "surrogate", "fallback"]
    assert lines.loc["p", ["value", "test"]].tolist() == [2, "a <= 3.5"]
    assert lines.loc["q", ["surrogate", "surrogate_value"]].tolist() == ["b", 10]
    assert model.explain(new).query("step == 1").prediction.tolist() == list("AAB")


def test_explain_shows_an_unseen_level_where_the_row_stops():
    model = CARTClassifier(missing="stop").fit(pd.DataFrame({"c": ["u", "v"]}), [0, 1])
    with pytest.warns(UserWarning, match="not seen"):
        lines = model.explain(pd.DataFrame({"c": ["w"]}))
    assert lines[["value", "decided_by"]].to_numpy().tolist() == [["w", "stop"]]


def test_the_tables(model):
    nodes, splits = model.node_table(), model.split_table()
    assert nodes.condition.tolist() == ["root", "a <= 3.5", "a > 3.5"]
    assert nodes.rows.tolist() == [7, 3, 4]
    assert splits.role.tolist() == ["primary", "surrogate", "competitor"]
    assert splits.loc[1, ["agreement", "association"]].tolist() == pytest.approx(
        [6 / 7, 2 / 3]
    )
    importance = model.importance_table()
    assert importance.n_splits.to_dict() == {"a": 1, "b": 0}
    assert importance.with_surrogates.tolist() == pytest.approx([24 / 49, 16 / 49])


def test_rules_merge_and_select_their_leafs_rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 2)), columns=["u", "v"])
    model = CARTRegressor(max_depth=6).fit(X, np.sin(3 * X.u) + X.v)
    rules = re.findall(
        r"^(\d+)\) if (.*) then .*\((\d+) rows?\)", model.to_rules(), re.M
    )
    assert len(rules) == model.get_n_leaves()
    for leaf, premise, support in rules:
        assert premise.count(" and ") <= 1
        np.testing.assert_array_equal(X.eval(premise), model.apply(X) == int(leaf))
        assert X.eval(premise).sum() == int(support)


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2, unique=True))
def test_no_printed_threshold_moves_a_training_row(values):
    low, high = sorted(values)
    assume((low, high) != (0, 1))  # which prints as "= 0" and "= 1"
    text = CARTClassifier().fit([[low], [high]], [0, 1]).to_text()
    assert low <= float(re.search(r"x0 <= (\S+):", text)[1]) < high


def test_being_missing_is_said_in_words():
    model = CARTClassifier(missing="learned").fit(
        [[3], [4], [None], [None]], list("AABB")
    )
    for text in (model.to_rules(), model.to_text(), model.to_dot()):
        assert "x0 is missing" in text
        assert "inf" not in text


def test_each_listing_says_where_gaps_go(model):
    for text in (model.to_rules(), model.to_text(), model.to_dot()):
        assert "gaps follow b, else go right" in text


def test_dates_are_printed_as_dates():
    X = pd.DataFrame({"day": pd.to_datetime(["2024-05-01", "2024-05-04"])})
    assert "day <= 2024-05-02 12:00:00:" in CARTClassifier().fit(X, [0, 1]).to_text()


def test_a_model_pruned_to_its_root_says_why():
    model = CARTClassifier(ccp_alpha=0).fit([[0]] * 10 + [[1]] * 10, [0] * 16 + [1] * 4)
    assert 'prune_risk="impurity"' in model.to_text()


@pytest.mark.skipif(shutil.which("dot") is None, reason="Graphviz is not installed")
@pytest.mark.parametrize("name", ["年収", "debt_$_to_inc_$", "a\\n&amp;"])
def test_users_text_comes_through_dot(name):
    model = CARTClassifier().fit(pd.DataFrame({name: LEVELS[:3]}), LEVELS[:3])
    drawn = subprocess.check_output(["dot", "-Tsvg"], input=model.to_dot().encode())
    words = " ".join(" ".join(ElementTree.fromstring(drawn).itertext()).split())
    assert all(text in words for text in [name, *LEVELS[:3]])


@pytest.mark.parametrize("depth", [-1, 1.5, "2"])
def test_a_listing_names_a_bad_depth(depth):
    with pytest.raises(ValueError, match="max_depth must be an integer of at least 0"):
        CARTRegressor().fit([[1], [2]], [3, 4]).to_text(depth)

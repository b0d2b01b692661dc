"""Reports name the class, the target, the weighting and a binary column's values."""

import re

import numpy as np
import pandas as pd
import pytest

from cartlit import CARTClassifier, CARTRegressor
from tests.export.models import round_trip

X = pd.DataFrame({"smoker": [0] * 10 + [1] * 10})
LABELS = ["ok"] * 13 + ["bad"] * 7


def get_listings(model):
    dot = model.to_dot().replace('\\n" + "', " ").replace('\\"', '"')
    return model.to_text(), model.to_rules(), dot


def test_two_classes_report_one_class_throughout():
    for listing in get_listings(CARTClassifier(prune=None).fit(X, LABELS)):
        assert "ok (10 rows, p(bad) = 0)" in listing
        assert "bad (10 rows, p(bad) = 0.7)" in listing
        assert set(re.findall(r"\bp\b\S*", listing)) == {"p(bad)"}


def test_more_classes_report_the_predicted_class():
    model = CARTClassifier(prune=None).fit(X, ["a"] * 10 + ["b"] * 2 + ["c"] * 8)
    for listing in get_listings(model):
        assert "a (10 rows, p(a) = 1)" in listing
        assert "c (10 rows, p(c) = 0.8)" in listing


@pytest.mark.parametrize(
    ("parameters", "sample_weight"),
    [
        ({"class_weight": "balanced"}, None),
        ({"priors": "equal"}, None),
        ({}, [7] * 13 + [13] * 7),
    ],
)
def test_tables_label_weighted_probabilities(parameters, sample_weight):
    model = CARTClassifier(prune=None, **parameters).fit(X, LABELS, sample_weight)
    row = model.rule_table().loc[2]
    assert row[["p(bad)", "unweighted_p(bad)"]].tolist() == pytest.approx(
        [13 / 16, 0.7]
    )
    assert row["reweighted"] == "prediction, p(bad)"
    row = model.gains_table(X, LABELS).loc[2]
    assert row[["predicted", "observed"]].tolist() == pytest.approx([13 / 16, 0.7])
    assert row["reweighted"] == "predicted"
    assert "ok (0 of 10 rows are bad, weighted p(bad) = 0)" in model.to_rules()


@pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
def test_tables_label_weighted_regressors(criterion, tmp_path):
    y, weight = np.arange(20), 1 + np.arange(20) % 2
    model = CARTRegressor(criterion=criterion, max_depth=1).fit(X, y, weight)
    for each in (model, round_trip(model, tmp_path)):
        assert each.rule_table()["reweighted"][1] == "prediction"
        assert each.gains_table(X, y)["reweighted"][1] == "predicted"
    unweighted = model.refitted(X, y, np.full(20, 3), frequency=weight)
    assert "reweighted" not in unweighted.rule_table()
    assert "reweighted" not in unweighted.gains_table(X, y)
    assert unweighted.gains_table(X, y, weight)["reweighted"][1].startswith("observed")


def test_binary_column_reads_as_equality(tmp_path):
    model = CARTClassifier(prune=None).fit(X, LABELS)
    for each in (model, round_trip(model, tmp_path)):
        for listing in get_listings(each):
            assert "smoker = 0" in listing and "smoker = 1" in listing
            assert '"= 0" stands for <= 0.5 and "= 1" for > 0.5' in listing
        assert each.node_table()["condition"][1] == "smoker = 0"
        assert each.split_table()["right"][0] == "smoker = 1"
        assert "Node 2; smoker = 1" in each.to_svg()


def test_explain_gives_the_threshold_for_other_values():
    model = CARTClassifier(prune=None).fit(X, LABELS)
    steps = model.explain(pd.DataFrame({"smoker": [0, 1, 0.3, 2]})).query("step == 0")
    expected = ["= 0", "= 1", "<= 0.5", "> 0.5"]
    assert steps["test"].tolist() == [f"smoker {test}" for test in expected]


@pytest.mark.parametrize(
    ("last_value", "last_frequency", "expected"),
    [(2, 1, "x0 <= 0.5"), (2, 0, "x0 = 0"), (np.nan, 1, "x0 = 0")],
)
def test_only_used_rows_decide_if_a_column_is_binary(
    last_value, last_frequency, expected
):
    table = np.c_[[0] * 20 + [1] * 20 + [last_value], np.ones(41)]
    model = CARTClassifier(max_depth=1)
    model.fit(table, [0] * 20 + [1] * 21, frequency=[1] * 40 + [last_frequency])
    assert model.node_table()["condition"][1] == expected


def test_several_targets_are_named():
    y = pd.DataFrame({"price": 10 + 5 * X["smoker"], "days": 3 - X["smoker"]})
    model = CARTRegressor(prune=None).fit(X, y)
    for listing in get_listings(model):
        assert "price = 15, days = 2 (10 rows)" in listing
    assert "if smoker = 1 then price = 15, days = 2" in model.to_rules()

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.utils.class_weight import compute_class_weight

from cartlit import CARTClassifier
from cartlit.tables import encode_class_weight, encode_costs, encode_priors

CLASSES = np.array(["bad", "good"], object)


def test_priors():
    assert encode_priors(None, CLASSES) is None
    assert encode_priors("equal", CLASSES).tolist() == [0.5, 0.5]
    for priors in ([1, 3], {"good": 3, "bad": 1}, pd.Series({"good": 6, "bad": 2})):
        assert encode_priors(priors, CLASSES) == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize(
    "costs",
    [
        {("bad", "good"): 5},
        [[0, 5], [1, 0]],
        pd.DataFrame([[1, 0], [0, 5]], index=["good", "bad"], columns=["bad", "good"]),
    ],
)
def test_costs_have_the_truth_in_rows(costs):
    assert encode_costs(costs, CLASSES).tolist() == [[0, 5], [1, 0]]


@pytest.mark.parametrize(
    ("encode", "given", "message"),
    [
        (encode_priors, "uniform", "'uniform'"),
        (encode_priors, {"bad": 1, "god": 1}, "Unknown class 'god'"),
        (encode_priors, {"bad": 1}, "'good' does not"),
        (encode_priors, [1, 1, 1], "shape"),
        (encode_priors, [0, 0], "all zero"),
        (encode_costs, {("bad", "god"): 2}, "Unknown class 'god'"),
        (encode_costs, {"bad": 2}, "true, predicted"),
        (encode_costs, {("bad", "good"): -2}, "negative.*-2.*'bad', 'good'"),
        (encode_costs, {("bad", "good"): "high"}, "numbers.*'high'"),
        (encode_costs, [[0, np.inf], [1, 0]], "finite"),
        (encode_costs, {("good", "good"): 1}, "diagonal.*'good'"),
        (encode_costs, np.zeros((2, 2)), "all zero"),
    ],
)
def test_errors_name_the_cause(encode, given, message):
    with pytest.raises(ValueError, match=message):
        encode(given, CLASSES)


@pytest.mark.parametrize("given", ["balanced", {0: 3}, {0: 1, 1: 2, 9: 5}])
def test_class_weights_are_scikit_learns(given):
    classes, y, weight = np.arange(2), np.array([0, 1, 1]), np.array([1.0, 2, 4])
    expected = compute_class_weight(given, classes=classes, y=y, sample_weight=weight)
    assert encode_class_weight(given, classes, y * 1.0, weight) == pytest.approx(
        expected
    )


def test_class_weights_with_an_absent_or_misspelt_class():
    codes = np.array([0, np.nan])
    assert encode_class_weight("balanced", CLASSES, codes, None).tolist() == [1, 1]
    with pytest.raises(ValueError, match="'god'"):
        encode_class_weight({"god": 2}, CLASSES, codes, None)


@pytest.mark.parametrize(
    ("by_label", "by_index"),
    [
        ({"costs": {("yes", "no"): 5}}, {"costs": {(1, 0): 5}}),
        ({"priors": {"no": 0.7, "yes": 0.3}}, {"priors": {0: 0.7, 1: 0.3}}),
        ({"class_weight": {"yes": 5}}, {"class_weight": {1: 5}}),
    ],
)
def test_cross_val_predict_error_names_the_cause_and_a_working_fix(by_label, by_index):
    X = np.random.default_rng(0).integers(4, size=(120, 1))
    y = np.where(np.arange(120) % 4 < X[:, 0], "yes", "no")
    train, test = np.arange(60), np.arange(60, 120)
    options = {"cv": [(train, test), (test, train)], "method": "predict_proba"}
    model = CARTClassifier(prune=None, **by_label)
    with pytest.raises(ValueError, match="cross_val_predict.*index in numpy.unique"):
        cross_val_predict(model, X, y, **options)
    actual = cross_val_predict(CARTClassifier(prune=None, **by_index), X, y, **options)
    expected = model.fit(X[train], y[train]).predict_proba(X[test])
    np.testing.assert_array_equal(actual[test], expected)

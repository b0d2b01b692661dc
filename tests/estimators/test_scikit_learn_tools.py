"""`tree_`, `partial_dependence` and skops, used as they are with scikit-learn."""

from datetime import time

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.inspection import partial_dependence
from sklearn.tree import DecisionTreeRegressor

from cartlit import (
    CARTClassifier,
    CARTForestClassifier,
    CARTForestRegressor,
    CARTRegressor,
    CARTSurvival,
)
from cartlit.core.tree.nodes import SKLEARN_EQUIVALENTS
from tests.export.models import LEVELS, awkward_classes, awkward_table, column, lookup

X, y = awkward_table(200)
LABELS = awkward_classes(y)
COSTS = {(LEVELS[0], LEVELS[1]): 3}
SURVIVAL_TARGET = np.c_[np.exp(-y), np.arange(len(y)) % 5 > 0]


@pytest.mark.parametrize("name", SKLEARN_EQUIVALENTS)
def test_a_scikit_learn_tree_attribute_names_a_valid_equivalent(name):
    assert hasattr(DecisionTreeRegressor().fit([[0], [1]], [0, 1]).tree_, name)
    model = CARTRegressor(max_depth=2, prune=None).fit(X, y)
    with pytest.raises(AttributeError, match="node_table") as caught:
        getattr(model.tree_, name)
    expression = str(caught.value).split()[-1].removesuffix(".")
    assert np.size(eval(expression, {"model": model})) > 0


def test_another_unknown_tree_attribute_has_the_standard_message():
    with pytest.raises(AttributeError, match=r"has no attribute 'node'$"):
        _ = lookup(column(1, 2)).tree_.node


def test_partial_dependence_averages_the_relative_risk():
    model = CARTSurvival(max_depth=3, prune=None).fit(X, SURVIVAL_TARGET)
    name, values = "debt_$_to_inc_$", [-20.0, 20.0]
    result = partial_dependence(model, X, [name], custom_values={name: values})
    expected = [model.predict(X.assign(**{name: value})).mean() for value in values]
    assert expected[0] < expected[1]
    np.testing.assert_allclose(result["average"][0], expected)


def copy_with_skops(model):
    data = skops.io.dumps(model)
    return skops.io.loads(data, trusted=skops.io.get_untrusted_types(data=data))


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (CARTClassifier(), LABELS),
        (CARTClassifier(costs=COSTS), LABELS),
        (CARTClassifier(class_weight={False: 1, True: 3}), y > 0),
        (CARTRegressor(shrinkage="cv"), y),
        (CARTRegressor(criterion="poisson"), np.exp(y).round()),
        (CARTRegressor(), np.c_[y, -y]),
        (CARTSurvival(), SURVIVAL_TARGET),
        (CARTForestClassifier(20, oob_score=True), LABELS),
        (CARTForestClassifier(3, costs=COSTS), LABELS),
        (CARTForestRegressor(3), y),
    ],
    ids=lambda value: type(value).__name__,
)
def test_skops_round_trip_preserves_parameters_and_predictions(model, target):
    loaded = copy_with_skops(model.fit(X, target))
    assert loaded.get_params() == model.get_params()
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))
    np.testing.assert_array_equal(loaded.apply(X), model.apply(X))
    trees = [getattr(each, "estimators_", [each])[-1] for each in (loaded, model)]
    pd.testing.assert_frame_equal(trees[0].node_table(), trees[1].node_table())


@pytest.mark.parametrize(
    "categories",
    [
        pd.date_range("2020-01-01", periods=3),
        pd.date_range("2020-01-01", periods=3, tz="Asia/Tokyo"),
        pd.to_timedelta([1, 2, 3], "h"),
        [time(1), time(2), time(3)],
        [False, True],
    ],
    ids=["datetime", "zoned_datetime", "duration", "time", "boolean"],
)
def test_skops_round_trip_preserves_categories_that_are_not_text(categories):
    table = column(*categories)
    model = lookup(table, categorical_features=["x"])
    expected = model.predict(table).tolist()  # also fills the lookup caches
    assert expected == list(range(len(table)))
    assert copy_with_skops(model).predict(table).tolist() == expected

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import cartlit
from cartlit import (
    CARTClassifier,
    CARTForestClassifier,
    CARTForestRegressor,
    CARTRegressor,
    CARTSurvival,
)
from cartlit.exceptions import MissingColumnWarning, UnseenCategoryWarning
from cartlit.widgets.builder.holding import encode_held_out

pytestmark = pytest.mark.filterwarnings("error")
X = pd.DataFrame(
    {
        "constant": 1.0,
        "size": np.arange(200.0),
        "label": "same",
        "town": ["Bath", "York"] * 100,
    }
)
y = 2 * (X["size"] >= 100) + (X["town"] == "York")
USED = ["town", "size"]
METHODS = [
    "predict",
    "predict_proba",
    "predict_log_proba",
    "apply",
    "decision_path",
    "shap_values",
    "explain",
]
CONVERTERS = [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas]


@pytest.fixture(
    scope="module",
    params=[
        CARTClassifier(),
        CARTRegressor(),
        CARTSurvival(),
        CARTForestClassifier(n_estimators=3, random_state=0),
        CARTForestRegressor(n_estimators=3, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def model(request):
    return request.param.fit(X, get_target(request.param))


def get_target(model):
    return np.c_[y + 1, np.ones(len(y))] if isinstance(model, CARTSurvival) else y


def call_methods(model, table):
    results = (getattr(model, name)(table) for name in METHODS if hasattr(model, name))
    return [each.toarray() if hasattr(each, "toarray") else each for each in results]


@pytest.mark.parametrize("convert", CONVERTERS)
@pytest.mark.parametrize("row_count", [1, 200])
def test_the_used_columns_are_enough(model, convert, row_count):
    actual = call_methods(model, convert(X[USED][:row_count]))
    for result, expected in zip(
        actual, call_methods(model, X[:row_count]), strict=True
    ):
        if isinstance(expected, pd.DataFrame):
            pd.testing.assert_frame_equal(result, expected)
        else:
            assert_array_equal(result, expected)


def test_score_needs_only_the_used_columns(model):
    target = get_target(model)
    assert model.score(X[USED], target) == model.score(X, target)


@pytest.mark.parametrize("row_count", [0, 200])
def test_an_absent_used_column_raises_with_only_its_name(model, row_count):
    with pytest.raises(ValueError, match=r"missing columns.*needs: 'town'\. It has"):
        model.predict(X[["size"]][:row_count])


def test_a_surrogate_column_is_required():
    model = CARTClassifier().fit(X.assign(copy=X["size"]), y)
    with pytest.raises(ValueError, match="needs: 'copy'"):
        model.predict(X)


def test_an_unnamed_table_needs_every_column(model):
    for table in (X[USED].to_numpy(), pd.DataFrame(X[USED].to_numpy())):
        with pytest.raises(ValueError, match="X has 2 features.*expecting 4"):
            model.predict(table)


def test_an_unused_column_never_replaces_a_used_one_with_a_similar_name():
    model = CARTClassifier().fit({"a": [0] * 200, "a ": X["size"]}, y >= 2)
    with pytest.raises(ValueError, match="needs: 'a '"):
        model.predict({"a": [0]})


def test_a_single_leaf_needs_no_column():
    model = CARTClassifier().fit(X, y).pruned(n_leaves=1)
    assert_array_equal(model.predict(X[[]]), model.predict(X))


@pytest.mark.parametrize("empty", [[], *(each(X)[:0] for each in CONVERTERS)])
def test_an_empty_batch_gives_empty_results(model, empty):
    pairs = zip(call_methods(model, empty), call_methods(model, X[:1]), strict=True)
    for result, one_row in pairs:
        assert result.shape == (0, *one_row.shape[1:])
        assert getattr(result, "dtype", None) == getattr(one_row, "dtype", None)


def test_drawings_read_only_the_used_columns():
    model = CARTClassifier().fit(X, y)
    expected = model.to_svg(X, y)
    assert model.to_svg(X.assign(label="unseen"), y) == expected
    assert model.to_svg(X[USED], y) == expected


def test_an_empty_array_gives_empty_predictions():
    model = CARTRegressor().fit(X[["size"]].to_numpy(), np.c_[y, y])
    assert model.predict(np.empty((0, 1))).shape == (0, 2)


def test_an_empty_batch_cannot_be_scored(model):
    with pytest.raises(ValueError, match="0 sample"):
        model.score(X[:0], get_target(model)[:0])


@pytest.mark.parametrize("name", USED)
def test_an_entirely_missing_used_column_warns_by_name(model, name):
    batch = X.assign(**{name: None, "constant": np.nan, "label": None})
    with pytest.warns(MissingColumnWarning, match=f"200 rows.*uses: '{name}'\\."):
        model.predict(batch)
    assert len(model.predict(batch[:1])) == 1
    assert len(model.predict(pd.concat([batch, X[:1]]))) == 201


def test_an_entirely_missing_array_column_warns():
    model = CARTClassifier().fit(X[["size"]].to_numpy(), y >= 2)
    with pytest.warns(MissingColumnWarning, match="'x0'"):
        model.predict(np.full((100, 1), np.nan))


def test_a_column_of_unseen_categories_warns_once(model):
    with pytest.warns(UnseenCategoryWarning) as caught:
        model.predict(X.assign(town="Hull"))
    assert len(caught) == 1


@pytest.mark.parametrize("row_count", [200, 5000])
def test_a_column_that_was_mostly_missing_in_training_does_not_warn(
    row_count, tmp_path
):
    index = np.arange(row_count)
    table = pd.DataFrame({"rare": np.where(index % 5, np.nan, index), "other": 0})
    model = CARTClassifier(missing="learned").fit(table, index % 5 == 0)
    model.save(tmp_path / "model.json")
    for each in (model, cartlit.load(tmp_path / "model.json")):
        assert each.get_n_leaves() == 2
        assert not each.predict(table.assign(rare=np.nan)).any()


def test_the_builder_reads_unused_columns_of_its_holdout_rows():
    model = CARTClassifier().fit(X, y)
    assert not np.isnan(encode_held_out(model, X, y).table).any()

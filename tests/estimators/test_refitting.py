"""`refitted` keeps the splits, and estimates the nodes afresh."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from cartlit import CARTClassifier, CARTRegressor, CARTSurvival
from cartlit.datasets import load_credit
from tests.estimators.test_judging import COUNT, EXPOSURE, LABEL, NEW, NUMBER, OLD, X
from tests.export.models import round_trip

KINDS = {
    "costs": (CARTClassifier(costs={("bad", "good"): 3}, priors="equal"), LABEL),
    "stop": (CARTClassifier(missing="stop", criterion="entropy"), LABEL),
    "falling": (CARTClassifier(monotonic_cst={"b": -1}), LABEL),
    "shrunk": (CARTRegressor(shrinkage=5, missing="stop"), NUMBER),
    "median": (CARTRegressor(criterion="absolute_error"), NUMBER),
    "counts": (CARTRegressor(criterion="poisson"), COUNT),
    "lifetimes": (CARTSurvival(), np.column_stack([1 / NUMBER, COUNT > 1])),
    "several": (CARTRegressor(), np.column_stack([NUMBER, COUNT])),
}


@pytest.fixture(scope="module", params=KINDS)
def case(request):
    model, y = KINDS[request.param]
    extra = {"exposure": EXPOSURE} if request.param == "counts" else {}
    return clone(model).set_params(max_depth=3).fit(X, y, **extra), y, extra


def test_the_training_rows_give_the_model_back(case):
    model, y, extra = case
    again = model.refitted(X, y, **extra)
    for table in ("node_table", "split_table", "pruning_table"):
        pd.testing.assert_frame_equal(getattr(again, table)(), getattr(model, table)())


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_empty_leaf_takes_its_parents_value_and_says_so(case, tmp_path):
    model, y, extra = case
    rows = model.apply(X) >= model.tree_.nodes["right"][0]
    with pytest.warns(UserWarning, match="leaves got no rows"):
        new = model.refitted(X[rows], y[rows], **{k: v[rows] for k, v in extra.items()})
    table = new.node_table()
    empty = table[table["inherited"]]
    assert empty.index.tolist() == list(range(1, table.loc[0, "right"]))
    values = table.filter(regex=r"^p\(" if new.tree_.n_classes else "^prediction")
    np.testing.assert_allclose(values.loc[empty.index], values.loc[empty["parent"]])
    assert "0 rows takes the value" in new.to_text()
    assert "nan" not in new.to_svg(X, y).lower()
    np.testing.assert_array_equal(new.apply(X), model.apply(X))
    predict, few = getattr(new, "predict_proba", new.predict), X[:8]
    reasons = new.shap_values(few).sum(axis=1) + new.expected_value_
    np.testing.assert_allclose(reasons, predict(few), atol=1e-9)
    assert np.isfinite(new.pruning_table()).all(axis=None)
    pd.testing.assert_frame_equal(round_trip(new, tmp_path).node_table(), table)


def test_leaves_are_the_new_means_and_the_old_pruning_table_is_gone(tmp_path):
    model = CARTRegressor().fit(X[OLD], NUMBER[OLD]).pruned(n_leaves=5)
    before = model.predict(X)
    new = round_trip(model, tmp_path).refitted(X[NEW], NUMBER[NEW])
    means = pd.Series(NUMBER[NEW]).groupby(model.apply(X[NEW])).transform("mean")
    np.testing.assert_allclose(new.predict(X[NEW]), means)
    np.testing.assert_array_equal(model.predict(X), before)
    table = new.pruning_table()
    assert "cv_risk" not in table
    assert table["n_leaves"].max() <= model.get_n_leaves()
    assert table["risk"].iloc[-1] == pytest.approx(np.mean((means - NUMBER[NEW]) ** 2))


def test_a_constraint_holds_against_the_new_rows():
    model = CARTRegressor(max_depth=3, monotonic_cst={"b": 1}).fit(X, NUMBER)
    new = model.refitted(X, np.sin(9 * X["b"]))
    along = np.array([new.predict(X.assign(b=b)) for b in np.linspace(0, 1, 12)])
    assert (np.diff(along, axis=0) >= 0).all()


def test_a_class_may_be_absent_but_not_new():
    model = CARTClassifier(max_depth=1).fit(X, LABEL)
    new = model.refitted(X, ["good"] * len(X))
    assert (new.predict_proba(X) == [0, 1]).all()
    with pytest.raises(ValueError, match="not fitted on"):
        model.refitted(X, X["c"])


def test_reports_keep_their_event_when_it_becomes_the_commoner_class(tmp_path):
    X, y = load_credit()
    model = CARTClassifier(max_depth=2).fit(X, y)
    new = model.refitted(X, y, frequency=np.where(y == "bad", 10, 1))
    for each in (new, round_trip(new, tmp_path)):
        assert each.rule_table().equals(each.rule_table(event="bad"))
        assert "% bad" in each.to_svg()

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

from cartlit import (
    CARTClassifier,
    CARTForestClassifier,
    CARTForestRegressor,
    CARTRegressor,
    CARTSurvival,
    Criterion,
)
from cartlit.datasets import load_ames, load_credit, make_waveform


def squared_gain(left, left_weight, total, weight, constants):
    surplus = left[0] - total[0] * left_weight / weight
    return surplus**2 * weight / (left_weight * (weight - left_weight))


@parametrize_with_checks(
    [
        CARTClassifier(),
        CARTRegressor(),
        CARTClassifier(prune="1se"),
        CARTRegressor(prune="min"),
        CARTRegressor(criterion="poisson"),
        CARTForestClassifier(5),
        CARTForestRegressor(5),
    ],
    expected_failed_checks=lambda model: {
        f"check_sample_weight_equivalence_on_{kind}_data": "copies are a frequency"
        for kind in ("dense", "sparse")
        # A weight is no more events beside the prior's one, and no more draws.
        if model.criterion == "poisson" or hasattr(model, "bootstrap")
    },
)
@pytest.mark.filterwarnings("ignore:The tree is a single leaf")
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:The tree is a single leaf")
def test_a_criterion_of_ones_own_passes_the_checks():
    model = CARTRegressor(criterion=Criterion(False, squared_gain))
    estimator_checks.check_estimator(model, on_skip=None)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimators_unfitted",
        "check_requires_y_none",
    ],
)
def test_the_survival_tree_passes_the_checks_that_need_no_plain_target(check):
    getattr(estimator_checks, check)("CARTSurvival", CARTSurvival())


def test_a_search_over_a_pipeline_takes_a_raw_table():
    X, y = load_credit()
    steps = make_pipeline(
        FunctionTransformer(lambda t: t.iloc[:, :-1]), CARTClassifier(prune=None)
    )
    depths = {"cartclassifier__max_depth": [4, None]}
    search = GridSearchCV(steps, depths, scoring="roc_auc", cv=3, error_score="raise")
    assert search.fit(X, y).best_params_ == {"cartclassifier__max_depth": 4}


def test_calibration_takes_a_raw_table():
    X, y = load_credit()
    model = CalibratedClassifierCV(CARTClassifier(max_depth=4), cv=3).fit(X, y)
    bad = model.predict_proba(X)[:, 0]
    assert bad.mean() == pytest.approx((y == "bad").mean(), abs=0.01)


def test_inspection_takes_a_raw_table():
    X, y = load_ames()
    model = CARTRegressor(max_depth=5).fit(X, y)
    drops = permutation_importance(model, X, y, n_repeats=1, random_state=0)
    np.testing.assert_array_equal(
        drops.importances_mean != 0, model.feature_importances_ > 0
    )
    X = X.astype({"living_area": float})
    prices = partial_dependence(model, X, ["living_area"], grid_resolution=5)["average"]
    assert prices[0, -1] > prices[0, 0]
    by_level = partial_dependence(
        model, X, ["neighborhood"], categorical_features=["neighborhood"]
    )
    assert np.ptp(by_level["average"]) > 0


@pytest.mark.parametrize("ensemble", [BaggingClassifier, AdaBoostClassifier])
def test_ensembles_beat_one_tree(ensemble):
    train, test = make_waveform(300), make_waveform(2000, random_state=1)
    tree = CARTClassifier(max_depth=4, max_features="sqrt")
    many = ensemble(tree, n_estimators=30, random_state=0).fit(*train)
    assert many.score(*test) > tree.fit(*train).score(*test) + 0.05

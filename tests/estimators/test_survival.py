"""Survival trees: their clock, their curves and their score."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

from cartlit import CARTSurvival
from cartlit.core.lifetimes.concordance import concordance
from cartlit.core.lifetimes.hazard import cumulative_hazard
from cartlit.datasets import load_breast_cancer
from tests.core.brute_force import partitions
from tests.estimators.test_counts import deviance

X, Y = load_breast_cancer()
DAYS, EVENT = Y.to_numpy(float).T


def test_the_clock_by_hand():
    time, event = np.array([0.0, 2, 3, 4, 6]), np.array([1.0, 1, 0, 1, 0])
    # Five rows are at risk at 0, four up to 2, and 1/4 + 2/4 + 1 from there to 6.
    expected = 1 / 5 + np.array([0, 1, 1, 1, 1]) / 4 + np.array([0, 0, 1, 2, 4]) / 7
    assert cumulative_hazard(time, event, np.ones(5)) == pytest.approx(expected)


def test_the_split_is_the_best_of_all():
    clock = cumulative_hazard(DAYS, EVENT, np.ones(len(X)))
    least = min(
        sum(deviance(EVENT[side], clock[side]) for side in (left, ~left))
        for name in X
        for left in partitions(pd.factorize(X[name], sort=True)[0])
    )
    gain = CARTSurvival(max_depth=1).fit(X, Y).tree_.splits["gain"][0]
    assert gain == pytest.approx(deviance(EVENT, clock) - least)


@pytest.mark.parametrize("missing", ["surrogate", "stop"])
def test_each_curve_is_scipys_kaplan_meier_at_any_size(missing):
    gappy = X.mask(np.random.default_rng(0).random(X.shape) < 0.2)
    whole = CARTSurvival(max_depth=4, missing=missing).fit(gappy, Y)
    times = np.r_[0, np.unique(DAYS), 1e6]
    for model in (whole, whole.pruned(n_leaves=4)):
        ends, found = model.apply(gappy), model.predict_survival(gappy, times)
        for node in np.unique(ends):
            own = (ends >= node) & (ends < model.tree_.nodes["end"][node])
            data = stats.CensoredData.right_censored(DAYS[own], EVENT[own] == 0)
            expected = stats.ecdf(data).sf.evaluate(times)
            assert found[ends == node][0] == pytest.approx(expected)


def test_concordance_equals_a_count_of_all_pairs():
    rng = np.random.default_rng(0)
    for _ in range(20):
        time, risk, weight = rng.integers(1, 9, (3, 60)).astype(float)
        event = 1.0 * (rng.random(60) < 0.6)
        outlasts = (time > time[:, None]) | (time == time[:, None]) & (event == 0)
        pairs = outlasts * (event * weight)[:, None] * weight
        expected = np.average(np.sign(risk[:, None] - risk) / 2 + 0.5, weights=pairs)
        assert concordance(time, event, risk, weight) == pytest.approx(expected)


def test_every_form_of_y_gives_one_tree():
    structured = np.rec.fromarrays([EVENT == 1, DAYS], names=["Status", "Days"])
    forms = [
        Y.to_numpy(),
        Y.to_numpy().tolist(),
        Y.assign(event=Y["event"] == 1),
        Y.astype("Int64"),
        pl.from_pandas(Y),
        structured,
        np.asarray(structured),
    ]
    expected = CARTSurvival().fit(X, Y)
    for y in forms:
        model = CARTSurvival().fit(X, y)
        assert model.to_text() == expected.to_text()
        assert model.score(X, y) == expected.score(X, Y)


def test_a_frequency_means_copies_and_units_do_not_matter():
    frequency = np.arange(len(X)) % 3
    rows = np.arange(len(X)).repeat(frequency)
    counted = CARTSurvival(max_depth=3).fit(X, Y / [365, 1], frequency=frequency)
    copied = CARTSurvival(max_depth=3).fit(X.loc[rows], Y.loc[rows])
    assert counted.predict(X) == pytest.approx(copied.predict(X))
    curves = (
        counted.predict_survival(X, [1, 3]),
        copied.predict_survival(X, [365, 1095]),
    )
    np.testing.assert_allclose(*curves)


def test_the_default_prunes_and_ranks_new_patients():
    assert 2 <= CARTSurvival().fit(X, Y).get_n_leaves() <= 12
    folds = KFold(4, shuffle=True, random_state=0)
    assert cross_val_score(CARTSurvival(), X, Y, cv=folds).mean() > 0.62
    search = GridSearchCV(CARTSurvival(), {"max_depth": [2, 30]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"max_depth": 2}


def test_rows_without_a_time_or_an_event_are_dropped():
    y = Y.astype(float)
    y.iloc[0, 0] = y.iloc[1, 1] = np.nan
    with pytest.warns(UserWarning, match="2 with a missing target"):
        model = CARTSurvival(max_depth=2).fit(X, y)
    assert model.to_text() == CARTSurvival(max_depth=2).fit(X[2:], Y[2:]).to_text()


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (DAYS, "as two columns"),
        (None, "requires y to be passed"),
        (Y[["event", "days"]], "Put the time first"),
        (Y + np.array([0, 1]), "must be 1 or 0, but holds 2"),
        (Y * [-1, 1], "A time cannot be negative"),
        (Y * [1, 0], "no events at all"),
        (Y[:9].to_numpy(), "inconsistent numbers of samples"),
    ],
)
def test_bad_input_is_named(y, cause):
    with pytest.raises(ValueError, match=cause):
        CARTSurvival().fit(X, y)


def test_bad_questions_are_named():
    model = CARTSurvival(max_depth=1).fit(X, Y)
    with pytest.raises(ValueError, match="times must be numbers of at least 0"):
        model.predict_survival(X, [1, np.nan])
    with pytest.raises(ValueError, match="needs an event that another row outlasts"):
        model.score(X, Y * [1, 0])

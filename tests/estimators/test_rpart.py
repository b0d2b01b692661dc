"""Fits recorded from R's rpart by `rpart/record.R`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import PredefinedSplit

from cartlit import CARTClassifier, CARTRegressor, CARTSurvival
from cartlit.core.selection import settling
from cartlit.datasets import load_ames, load_breast_cancer, load_credit

AS_RPART = {
    "max_depth": 4,
    "min_samples_split": 60,
    "min_samples_leaf": 20,
    "discount_levels": False,
}


def recorded(name):
    text = (Path(__file__).parent / "rpart" / f"{name}.txt").read_text()
    values, leaves = (line.split() for line in text.splitlines())
    return np.array(values, float)[np.array(leaves, int)]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("credit_gini", {}),
        ("credit_entropy_priors", {"criterion": "entropy", "priors": [0.4, 0.6]}),
        ("credit_costs", {"costs": {("bad", "good"): 5}}),
    ],
)
def test_credit_with_text_and_gaps(name, parameters):
    X, y = load_credit()
    if "priors" in parameters:
        X = X.dropna()
        y = y[X.index]
    model = CARTClassifier(**AS_RPART, **parameters).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X)[:, 0], recorded(name))


def test_ames_with_many_levels():
    X, y = load_ames()
    X = X[["neighborhood", "living_area", "year_built"]]
    predicted = CARTRegressor(**AS_RPART).fit(X, y).predict(X)
    np.testing.assert_allclose(predicted, recorded("ames"))


def with_folds(n_rows):
    folds = PredefinedSplit(np.arange(1, n_rows + 1) % 5)
    return AS_RPART | {"prune": "min", "cv": folds}


def as_rpart_cuts(X):
    """Negate the numbers, so that a held-out value on a cut joins rpart's side."""
    return X.assign(**-X.select_dtypes("number"))


def shrink_rates_as_rpart(nodes, rates):
    """Use the root's rate as every node's prior mean, and do not preserve totals."""
    rates[:] = (rates * nodes["weight"] + 1) / (nodes["weight"] + 1 / rates[0])


def fit_counts():
    X, status = load_credit()
    X = X.assign(status=status).dropna()
    counts, exposure = X.pop("seniority"), X.pop("age")
    X = as_rpart_cuts(X)
    model = CARTRegressor(criterion="poisson", **with_folds(len(X)))
    return X, model.fit(X, counts, exposure=exposure)


def fit_lifetimes():
    X, y = load_breast_cancer()
    X = as_rpart_cuts(X)
    return X, CARTSurvival(**with_folds(len(X))).fit(X, y)


@pytest.mark.parametrize(
    ("name", "fit"),
    [("credit_poisson", fit_counts), ("cancer_survival", fit_lifetimes)],
)
def test_rates_and_their_pruning_table(name, fit, monkeypatch):
    X, model = fit()
    np.testing.assert_allclose(model.pruned(alpha=0.0).predict(X), recorded(name), 0.2)
    monkeypatch.setattr(settling, "shrink_rates", shrink_rates_as_rpart)
    X, model = fit()
    np.testing.assert_allclose(model.pruned(alpha=0.0).predict(X), recorded(name))
    ours = model.pruning_table()
    theirs = pd.read_csv(Path(__file__).parent / "rpart" / f"{name}_pruning.csv")
    assert (ours["n_leaves"] - 1).tolist() == theirs["nsplit"].tolist()
    np.testing.assert_allclose(ours["cp"], theirs["CP"], atol=1e-9)
    np.testing.assert_allclose(ours["risk"] / ours["risk"][0], theirs["rel error"])
    np.testing.assert_allclose(ours["cv_risk"] / ours["risk"][0], theirs["xerror"])

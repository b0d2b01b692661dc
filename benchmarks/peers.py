"""One timed fit by each library, from the user's table to a usable tree."""

import os
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn.metrics import accuracy_score, r2_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.data import Data
from benchmarks.results import Run, best_time
from cartlit import CARTClassifier, CARTRegressor

SKLEARN, XGBOOST, LIGHTGBM, RPART = "scikit-learn", "XGBoost", "LightGBM", "rpart"
# rpart's default limits, with its cp = 0, and its way of taking gains at face value.
LIKE_RPART: dict[str, Any] = {
    "min_samples_split": 20,
    "min_samples_leaf": 7,
    "max_depth": 30,
    "discount_levels": False,
}


def our_model(data: Data, **parameters: Any) -> Any:
    """Return our estimator for this data: by default unpruned, and on every core."""
    kind: Any = CARTClassifier if data.has_classes else CARTRegressor
    return kind(**{"n_jobs": -1, "prune": None} | parameters)


def sklearn_model(data: Data, **parameters: Any) -> Any:
    """Return scikit-learn's tree, which has no threads."""
    kind = DecisionTreeClassifier if data.has_classes else DecisionTreeRegressor
    return kind(random_state=0, **parameters)


def run_estimator(model: Any, data: Data, weight: Any = None) -> Run:
    """Time a fit, input checks included."""
    seconds, leaves = best_time(
        lambda: model.fit(data.X, data.y, weight).get_n_leaves()
    )
    with warnings.catch_warnings(action="ignore"):  # of levels seen only in new rows
        return Run(seconds, leaves, model.score(data.X_new, data.y_new))


def run_xgboost(data: Data, max_depth: int | None, weight: Any = None) -> Run:
    """Time one exact, unregularised least-squares tree: for two classes, Gini's."""
    parameters = {
        "tree_method": "exact",
        "eta": 1,
        "lambda": 0,
        "min_child_weight": 0,
        "max_depth": max_depth or 100,
        "nthread": os.cpu_count(),
    }
    seconds, booster = best_time(
        lambda: xgboost.train(
            parameters, xgboost.DMatrix(data.X, data.y, weight=weight), 1
        )
    )
    score = score_of(booster.inplace_predict(data.X_new), data)
    return Run(seconds, booster.get_dump()[0].count("leaf"), score)


def run_lightgbm(data: Data, max_depth: int) -> Run:
    """Time one such tree on binned columns, with the `Dataset` that bins them."""
    parameters = {
        "learning_rate": 1,
        "max_depth": max_depth,
        "num_leaves": 2**max_depth,
        "min_data_in_leaf": 1,
        "min_sum_hessian_in_leaf": 0,
        "num_threads": os.cpu_count(),
        "verbosity": -1,
    }
    seconds, booster = best_time(
        lambda: lightgbm.train(parameters, lightgbm.Dataset(data.X, data.y), 1)
    )
    leaves = booster.dump_model()["tree_info"][0]["num_leaves"]
    return Run(seconds, leaves, score_of(booster.predict(data.X_new), data))


def score_of(predicted: Any, data: Data) -> float:
    """Return the held-out score of numbers, or of the chances of a second class."""
    if data.has_classes:
        return accuracy_score(data.y_new, predicted > 0.5)
    return r2_score(data.y_new, predicted)


def run_r(script: str, data: Data, *settings: Any) -> list[float]:
    """Return the numbers that an R script prints for a table; none if there is no R."""
    if shutil.which("Rscript") is None:
        return []
    table = pd.concat([pd.DataFrame(data.X), pd.DataFrame(data.X_new)])
    target = np.concatenate([data.y, data.y_new])
    if target.ndim == 2:
        target, table["event"] = target.T
    table["target"] = target
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "table.csv"), index=False)
        command = (
            "Rscript",
            Path(__file__).with_name(script),
            path,
            len(data.y),
            *settings,
        )
        printed = subprocess.check_output([*map(str, command)], text=True)
    return [*map(float, printed.split())]


def run_rpart(data: Data, folds: int = 0, surrogates: int = 5) -> dict[str, Run]:
    """Time rpart inside R, its table already read; nothing if there is no R."""
    method = "exp" if data.y.ndim == 2 else "class" if data.has_classes else "anova"
    printed = run_r("rpart.R", data, method, folds, surrogates)
    return {RPART: Run(printed[0], int(printed[1]), printed[2])} if printed else {}

"""A table whose every name and value is awkward to draw."""

from functools import cache

import numpy as np
import pandas as pd

from cartlit import CARTClassifier, CARTRegressor, CARTSurvival

LEVELS = ["Zürich", 'O\'Neil "R&D" <5', "東京都千代田区" * 4, "bell\x07\n", "W" * 90]


def awkward_table(n_rows=300):
    """Return `X`, and a number that depends on each of its columns."""
    rng = np.random.default_rng(0)
    draws = rng.integers(0, 5, (7, n_rows))
    X = pd.DataFrame(
        {
            "年収": np.where(draws[0] == 4, np.nan, draws[0] * 1e7),
            "debt_$_to_inc_$": draws[1] / 7,
            "<town> & \x00": np.array(LEVELS, object)[draws[2]],
            "joined": pd.Timestamp("2020") + pd.to_timedelta(draws[3] * 100, "D"),
            "a very long name " * 9: draws[4] > 1,
            "size": pd.Categorical.from_codes(draws[5], list("SMLXY"), ordered=True),
            "wait": pd.to_timedelta(draws[6], "h"),
        }
    )
    return X, pd.Series((draws > 1).sum(axis=0) + 2 * (draws[0] == 4), name='"y" $_$')


CONTRACTS = [
    "Contract renewed automatically",
    "Contract not renewed automatically",
    "Contract renewed by telephone",
    "契約は自動的に更新されていません",
]
TARGET_TYPES = [
    "binary",
    "multiclass",
    "regression",
    "poisson",
    "survival",
    "multi_output",
]


@cache
def fit_long_names(target_type):
    """Return a tree of six leaves, `X` and `y`, with long and CJK names throughout."""
    rng, row_count = np.random.default_rng(0), 600
    X = pd.DataFrame(
        {
            "average_monthly_balance_excluding_overdraft": rng.lognormal(
                7, 1, row_count
            ).round(),
            "Type of the contract at the last renewal date": rng.choice(
                CONTRACTS, row_count
            ),
            "過去十二か月間の解約の有無（本人のみ）": rng.integers(0, 2, row_count),
        }
    )
    balance, contract, flag = (X[name] for name in X)
    score = np.log(balance) - 7 + 1.5 * contract.isin(CONTRACTS[1::2]) + 1.5 * flag
    X.iloc[::15, 0] = np.nan
    is_observed = rng.random(row_count) < 0.8
    model, y = {
        "binary": (
            CARTClassifier(),
            np.where(score > 1, "Customer has churned", "Customer not churned"),
        ),
        "multiclass": (
            CARTClassifier(),
            np.take(CONTRACTS, np.digitize(score, [0, 1.5, 3])),
        ),
        "regression": (CARTRegressor(), score.rename("Change in spending " * 6)),
        "poisson": (CARTRegressor(criterion="poisson"), rng.poisson(np.exp(score / 2))),
        "survival": (
            CARTSurvival(),
            np.c_[rng.exponential(900 * np.exp(-score)), is_observed],
        ),
        "multi_output": (
            CARTRegressor(),
            pd.DataFrame({name: score + k for k, name in enumerate(CONTRACTS)}),
        ),
    }[target_type]
    return model.set_params(prune=None, max_leaf_nodes=6).fit(X, y), X, y


def wide_table(n_rows=6000):
    """Return 60 columns, 55 of whose long names differ at the end, and a class."""
    rng = np.random.default_rng(0)
    stem = "average_monthly_balance_of_all_revolving_accounts_in_reporting_month"
    names = [f"{stem}_{k:02}" for k in range(55)] + list("abcde")
    X = pd.DataFrame(rng.lognormal(7, 1, (n_rows, 60)).round(1), columns=names)
    score = np.log(X).sub(7) @ 0.8 ** np.arange(60) + 2 * rng.normal(size=n_rows)
    return X, pd.Series(np.where(score > 1, "lapsed", "renewed"), name="policy")

"""The real tables. data/README.md has their sources and licences in full."""

from importlib.resources import files
from typing import Any

import pandas as pd

_AMES_ORDERS = {
    "overall_condition": [
        "very poor",
        "poor",
        "fair",
        "below average",
        "average",
        "above average",
        "good",
        "very good",
        "excellent",
    ],
    "heating_quality": ["poor", "fair", "typical", "good", "excellent"],
    "garage_finish": ["no garage", "unfinished", "rough", "finished"],
}


def load_penguins() -> tuple[pd.DataFrame, pd.Series]:
    """Return 344 penguins' measurements, and their species.

    There are seven columns, of which `island` and `sex` are text, and a few gaps.

    Collected by Kristen Gorman and Palmer Station Antarctica LTER. From the R package
    palmerpenguins, by Allison Horst, Alison Hill and Kristen Gorman (CC0).
    """
    return _load("penguins", target="species")


def load_credit() -> tuple[pd.DataFrame, pd.Series]:
    """Return 4,454 credit records, and whether each one's status is "bad" or "good".

    There are 13 columns, four of them text. Six have gaps, `income` the most.

    From Lluís A. Belanche Muñoz, by way of Gaston Sanchez, as `credit_data` in the R
    package modeldata (MIT licence).
    """
    return _load("credit", target="status")


def load_ames() -> tuple[pd.DataFrame, pd.Series]:
    """Return 2,930 properties in Ames, Iowa, and their sale prices.

    There are 18 columns and no gaps: four of text (`neighborhood` has 28 levels),
    three ordered categoricals and 11 of numbers.

    From De Cock (2011), as `ames` in the R package modeldata (MIT licence), which
    took it from the R package AmesHousing (GPL-2).
    """
    X, y = _load("ames", target="sale_price")
    for name, levels in _AMES_ORDERS.items():
        X[name] = pd.Categorical(X[name], levels, ordered=True)
    return X, y


def load_breast_cancer() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return 686 women with node-positive breast cancer, and how long each stayed well.

    There are eight columns and no gaps. The target has two: `days`, and `event`, which
    is 1 if the cancer came back or she died then, and 0 if she was last seen well.

    From a trial of the German Breast Cancer Study Group, by way of Patrick Royston and
    Douglas Altman, as `gbsg` in the R package survival (LGPL).
    """
    return _load("breast_cancer", target=["days", "event"])


def _load(name: str, target: str | list[str]) -> tuple[pd.DataFrame, Any]:
    with (files("cartlit.datasets") / "data" / f"{name}.csv").open("rb") as file:
        table = pd.read_csv(file)
    return table.drop(columns=target), table[target]

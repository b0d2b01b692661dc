"""How well a tree with no settings predicts, beside a tuned scikit-learn tree."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder

from benchmarks.data import Data
from benchmarks.peers import our_model, sklearn_model
from benchmarks.raw_tables import TUNED_ON, UNTOUCHED
from benchmarks.results import Figure, Losses

GRID = {
    "max_leaf_nodes": [2**power for power in range(1, 11)],
    "min_samples_leaf": [1, 5, 20, 50],
}


def relative_loss(model: Any, X: Any, y: np.ndarray, data: Data) -> float:
    """Return the Brier score or squared error, over that of predicting the mean."""
    if not data.has_classes:
        return float(
            ((y - model.predict(X)) ** 2).sum() / ((y - data.y.mean()) ** 2).sum()
        )
    one_hot = np.eye(max(y.max(), data.y.max()) + 1)
    predicted = model.predict_proba(X) @ one_hot[model.classes_]
    mean = one_hot[data.y].mean(axis=0)
    return float(
        ((one_hot[y] - predicted) ** 2).sum() / ((one_hot[y] - mean) ** 2).sum()
    )


def with_dates_numbered(table: pd.DataFrame) -> pd.DataFrame:
    """Turn ISO dates into numbers, as a careful user of scikit-learn would."""
    table = table.copy()
    for name, text in table.select_dtypes(exclude=["number", "bool"]).items():
        if text.astype(str).str.match(r"\d{4}-\d\d-\d\d").all():
            table[name] = pd.to_datetime(text, utc=True).astype("int64")
    return table


def after_encoding(model: Any, data: Data) -> Any:
    """Fit a scikit-learn model behind a `TargetEncoder` for the text."""
    encoder = TargetEncoder(
        target_type="auto" if data.has_classes else "continuous",
        cv=KFold(5, shuffle=True, random_state=0),
    )
    text = make_column_selector(dtype_exclude=["number", "bool"])
    columns = make_column_transformer((encoder, text), remainder="passthrough")
    return make_pipeline(columns, model).fit(data.X, data.y)


def tuned_peer(data: Data) -> tuple[float, int]:
    """Return the held-out loss and the leaves of scikit-learn's tree, once tuned."""
    data = data.converted(with_dates_numbered)
    search = GridSearchCV(
        sklearn_model(data),
        GRID,
        scoring=lambda model, X, y: -relative_loss(model, X, y, data),
        cv=KFold(5),
    )
    peer = after_encoding(search, data)
    loss = relative_loss(peer, data.X_new, data.y_new, data)
    return loss, int(search.best_estimator_.get_n_leaves())


def our_tree(data: Data, shrinkage: str | None = None) -> tuple[float, int]:
    """Return the held-out loss and the leaves of a default fit on the raw table."""
    model = our_model(data, prune="auto", shrinkage=shrinkage).fit(data.X, data.y)
    return relative_loss(model, data.X_new, data.y_new, data), model.get_n_leaves()


METHODS = {
    "No settings": our_tree,
    '`shrinkage="cv"`': lambda data: our_tree(data, "cv"),
    "Tuned scikit-learn": tuned_peer,
}


def accuracy() -> Iterator[Losses | Figure]:
    """Held-out loss over that of predicting the mean, and leaves in brackets."""
    found = []
    for table in (*TUNED_ON, *UNTOUCHED):
        with warnings.catch_warnings(
            action="ignore"
        ):  # of levels seen only in new rows
            runs = [[fit(data) for fit in METHODS.values()] for data in table.splits()]
        found.append(np.mean(runs, axis=0))
        yield Losses(
            table.name + " †" * (table in UNTOUCHED), dict(zip(METHODS, found[-1]))
        )
    losses, leaves = np.transpose(found)
    for label, own in (("all", slice(None)), ("†", slice(len(TUNED_ON), None))):
        middles = zip(losses[:, own].mean(axis=1), np.median(leaves[:, own], axis=1))
        yield Losses(
            f"**Mean loss (median leaves), {label}**", dict(zip(METHODS, middles))
        )
    plain, shrunk = losses[:2] - losses[2]
    yield Figure("No settings: mean loss less the peer's", plain.mean(), "loss", 0)
    yield Figure("The same on the worst table", plain.max(), "loss", 0.05)
    ratio = np.median(leaves[0] / leaves[2])
    yield Figure("Leaves over the peer's, on the median table", ratio, "×", 1)
    yield Figure(
        "With shrinkage: mean loss less the peer's", shrunk.mean(), "loss", -0.015
    )

"""Detect a column that is entirely missing at prediction, but was not in training."""

from collections.abc import Container

import numpy as np

from cartlit.exceptions import MissingColumnWarning, warn
from cartlit.model.schema import Schema
from cartlit.model.values import list_some

# If under half of all rows lack a column, the chance that so many do is below 1e-9.
_MIN_BATCH_ROWS = 30
_MAX_SAMPLE_ROWS = 1000


def find_mostly_missing(values: np.ndarray) -> tuple[int, ...]:
    """Return the columns that at least half of an even sample of the rows lack."""
    if len(values) > _MAX_SAMPLE_ROWS:
        values = values[np.linspace(0, len(values) - 1, _MAX_SAMPLE_ROWS).astype(int)]
    missing_counts = np.isnan(values).sum(axis=0)
    return tuple(np.flatnonzero(2 * missing_counts >= len(values)).tolist())


def warn_if_all_missing(
    values: np.ndarray, schema: Schema, needed: np.ndarray, reported: Container[int]
) -> None:
    """Warn of `needed` columns with no value in a large batch, unless `reported`."""
    if len(values) < _MIN_BATCH_ROWS:
        return
    candidates = needed[np.isnan(values[:_MIN_BATCH_ROWS, needed]).all(axis=0)]
    names = [
        schema.names[j]
        for j in candidates.tolist()
        if j not in schema.mostly_missing
        and j not in reported
        and np.isnan(values[:, j]).all()
    ]
    if names:
        warn(
            f"All {len(values):,} rows of X have missing values in columns that the "
            f"model uses: {list_some(names, 10)}. The predictions may be much less "
            "accurate. Check the source of X.",
            MissingColumnWarning,
        )

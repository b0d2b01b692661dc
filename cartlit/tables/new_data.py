"""Encode rows and targets for a fitted model, as its own were."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cartlit.model.target import Target
from cartlit.model.values import list_some
from cartlit.tables.features import encode_table
from cartlit.tables.responses import match_several
from cartlit.tables.rows import check_aligned
from cartlit.tables.targets import encode_numbers, match_classes


def encode_data(
    model: Any, X: Any, y: Any, drawn_columns: Sequence[int] = ()
) -> tuple[Any, Any]:
    """Return the table and the target, each None if it was not given.

    The target is None too if it is of a kind that pictures do not show row by row.
    Only the columns that the tree uses, and `drawn_columns`, are sure to be read.
    """
    fitted = model.fitted_
    if X is None:
        if y is not None:
            raise ValueError("y can be drawn only together with X.")
        return None, None
    check_aligned(X, y=y)
    needed = np.union1d(fitted.used_columns, drawn_columns).astype(np.int64)
    table = encode_table(X, fitted.schema, type(model).__name__, needed)
    if y is None or not fitted.outcome.draws_targets:
        return table, None
    return table, encode_target(fitted.target, y, len(table))


def check_exposure(target: Target, exposure: Any) -> None:
    """Refuse an exposure that a model cannot use, or the lack of one that it needs."""
    if exposure is None and target.has_exposure:
        raise ValueError("This model predicts rates, so y's counts need exposure=.")
    if exposure is not None and (
        target.criterion != "poisson" or target.times is not None
    ):
        raise ValueError("exposure is for counts, and needs criterion='poisson'.")


def encode_target(target: Target, y: Any, n_rows: int) -> np.ndarray:
    """Return classes, a number or several numbers, in a model's own order."""
    if target.names:
        return match_several(y, n_rows, target.names)
    if target.classes is None:
        return encode_numbers(y, n_rows)
    codes, unknown = match_classes(y, n_rows, target.classes)
    if unknown:
        raise ValueError(
            f"y holds classes that the model was not fitted on: {list_some(unknown)}."
        )
    return codes


def encode_row(model: Any, row: Any, table: np.ndarray | None) -> np.ndarray:
    """Return one encoded row, given its position in `table` or its values."""
    if isinstance(row, int | np.integer):
        if table is None:
            raise ValueError(f"row={row} is a position in X, so X is needed too.")
        if not -len(table) <= row < len(table):
            raise ValueError(f"row={row} is not a position in X's {len(table)} rows.")
        return table[int(row)]
    schema = model.fitted_.schema
    if isinstance(row, pd.Series | dict):
        row = pd.DataFrame([dict(row)])
    elif np.ndim(row) == 1:
        row = pd.DataFrame([list(row)])
        if schema.named and row.shape[1] == len(schema.names):
            row.columns = schema.names
    rows = encode_table(row, schema, type(model).__name__, model.fitted_.used_columns)
    if len(rows) != 1:
        raise ValueError(f"row should be one row, but is a table of {len(rows)}.")
    return rows[0]

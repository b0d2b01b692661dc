"""Properties of the training columns that reports need and prediction does not."""

from dataclasses import replace
from operator import is_
from typing import Any

import numpy as np

from cartlit.model.schema import Schema

_PROBE_ROW_COUNT = 16  # enough to rule out most columns that are not binary


def annotate_columns(
    schema: Schema, table: np.ndarray, usable: np.ndarray | None
) -> Schema:
    """Return `schema` with `is_binary` and `has_missing` set from the encoded table.

    Only the `usable` rows decide `is_binary`; None means all rows.
    """
    rows: Any = slice(None) if usable is None else np.flatnonzero(usable)
    probe = slice(_PROBE_ROW_COUNT) if usable is None else rows[:_PROBE_ROW_COUNT]
    columns = list(schema.columns)
    for index in np.flatnonzero(_is_binary(table[probe])).tolist():
        if columns[index].kind == "numeric" and _is_binary(table[rows, index]):
            columns[index] = replace(columns[index], is_binary=True)
    # Sums are the fastest test in either memory order; inf - inf errs on the safe side.
    for index in np.flatnonzero(np.isnan(np.einsum("nj->j", table))).tolist():
        columns[index] = replace(columns[index], has_missing=True)
    is_unchanged = all(map(is_, columns, schema.columns))  # keeps cached properties
    return schema if is_unchanged else replace(schema, columns=tuple(columns))


def _is_binary(values: np.ndarray) -> np.ndarray:
    return ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0)

"""Targets that are more than one plain number: several, counts, and lifetimes."""

from typing import Any

import numpy as np

from cartlit.model.values import list_some
from cartlit.tables import vectors
from cartlit.tables.sources import open_source
from cartlit.tables.targets import encode_numbers, encode_weights


def as_table(y: Any) -> Any:
    """Return `y` as a `Source` if it has two columns or more, and otherwise None."""
    if y is None:
        return None
    y = y if hasattr(y, "shape") or isinstance(y, dict) else vectors.to_array(y, "y")
    has_fields = isinstance(y, dict) or (isinstance(y, np.ndarray) and y.dtype.names)
    if not has_fields and (len(y.shape) != 2 or y.shape[1] < 2):
        return None
    return open_source(y)


def encode_several(table: Any, n_rows: int) -> tuple[tuple[str, ...], np.ndarray]:
    """Return the names of several targets, and their numbers, NaN where missing."""
    places = range(table.n_columns)
    names = tuple(table.names if table.named else (f"y{k}" for k in places))
    if len(set(names)) < len(names):
        raise ValueError(f"y has duplicate column names: {list_some(list(names))}.")
    columns = [encode_numbers(table.column(k), n_rows, names[k]) for k in places]
    return names, np.column_stack(columns)


def match_several(y: Any, n_rows: int, names: tuple[str, ...]) -> np.ndarray:
    """Return several targets in the order of a model's `names`."""
    table = as_table(y)
    given, numbers = ((), None) if table is None else encode_several(table, n_rows)
    if numbers is not None and set(given) == set(names):
        return numbers[:, [given.index(name) for name in names]]
    is_numbered = names[0] == "y0" or given[:1] == ("y0",)
    if numbers is None or len(given) != len(names) or not is_numbered:
        raise ValueError(f"y must have the model's targets: {list_some(list(names))}.")
    return numbers


def encode_counts(y: Any, exposure: Any, n_rows: int) -> tuple[np.ndarray, Any]:
    """Return counts of events, and their exposures if those are given."""
    counts = _not_negative(encode_numbers(y, n_rows), "y", "A count")
    exposure = encode_weights(exposure, n_rows, "exposure")
    if exposure is not None:
        _not_negative(exposure, "exposure", "An exposure")
        with np.errstate(all="ignore"):
            rows = np.flatnonzero(np.isinf(counts / exposure))
        if len(rows):
            raise ValueError(
                f"Row {rows[0]} has {counts[rows[0]]:g} events in an exposure of "
                f"{exposure[rows[0]]:g}, which is an infinite rate. Give such rows the "
                "least exposure that is plausible, or leave them out."
            )
    return counts, exposure


def encode_lifetimes(y: Any, n_rows: int) -> np.ndarray:
    """Return each row's time and event, both NaN if either is missing."""
    table = as_table(y)
    if table is None or table.n_columns != 2:
        raise ValueError(
            "This estimator requires y to be passed"
            + ", but the target y is None. Give it" * (y is None)
            + " as two columns: each row's time, and then 1 if its event came at that "
            "time or 0 if it was censored."
        )
    # Truth values can only be the events, which scikit-survival puts first.
    order = (1, 0) if table.dtype_kinds[0] == "b" else (0, 1)
    time, event = (
        encode_numbers(table.column(k), n_rows, name)
        for k, name in zip(order, ("y's time", "y's event"))
    )
    if len(odd := event[~np.isin(event, (0, 1)) & ~np.isnan(event)]):
        raise ValueError(
            f"y's second column is the event, which must be 1 or 0, but holds "
            f"{odd[0]:g}. Put the time first, and for codes such as 1 and 2 write "
            "status == 2."
        )
    lifetimes = np.column_stack([_not_negative(time, "y's time", "A time"), event])
    lifetimes[np.isnan(time + event)] = np.nan
    return lifetimes


def _not_negative(numbers: np.ndarray, name: str, kind: str) -> np.ndarray:
    if len(rows := np.flatnonzero(numbers < 0)):
        raise ValueError(
            f"{kind} cannot be negative, but {name} is {numbers[rows[0]]:g} in row "
            f"{rows[0]}."
        )
    return numbers

"""Targets and weights: one value per row."""

from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from sklearn.exceptions import DataConversionWarning

from cartlit.exceptions import warn
from cartlit.model.schema import Column
from cartlit.model.values import composed, find_lookalikes, kind_of, list_some, plain
from cartlit.tables import vectors
from cartlit.tables.limits import (
    MAX_CLASSES,
    MAX_EXACT_INTEGER,
    MAX_TARGET,
    MIN_TARGET_SPREAD,
)

_TRY_REGRESSOR = "To predict a quantity, use CARTRegressor."


def encode_classes(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each row's place among them (NaN if missing)."""
    vector = _open_vector(y, n_rows, "y")
    if isinstance(vector, np.ndarray) and vector.dtype.kind in "ib":
        low, high = int(vector.min()), int(vector.max())
        if high - low < MAX_CLASSES:
            return _count_classes(vector, low, high)

    codes, distinct = vectors.factorise(vector, "y")
    _refuse_continuous(distinct)
    cells = [plain(label) for label in vectors.to_list(distinct)]
    kept = [k for k, cell in enumerate(cells) if cell is not None]
    _refuse_confusable(distinct[kept], [cells[k] for k in kept])
    if (pair := find_lookalikes(cells)) and not vectors.is_categorical(vector):
        show = ascii if composed(pair[0]) == composed(pair[1]) else repr
        raise ValueError(
            f"y has the classes {' and '.join(map(show, pair))}, which look like one. "
            "If they are one, spell them alike; if they are two, give y a categorical "
            "dtype."
        )
    kept.sort(key=lambda k: distinct[k])
    positions = np.full(len(distinct), np.nan)
    positions[kept] = np.arange(len(kept))
    classes = distinct[kept]
    if (
        classes.dtype == object
        and kept
        and kind_of(cells[kept[0]]) in ("numeric", "boolean")
    ):
        # Metrics refuse numbers held as objects.
        classes = np.array([cells[k] for k in kept])
        _refuse_continuous(classes)
    return classes, vectors.spread(positions, codes)


def match_classes(
    y: Any, n_rows: int, classes: np.ndarray
) -> tuple[np.ndarray, list[object]]:
    """Return each row's place among a model's `classes`, and the labels it lacks.

    The place is NaN for a missing label, and -1 for one that the model lacks.
    """
    labels, positions = encode_classes(y, n_rows)
    column = Column("y", "nominal", tuple(map(plain, vectors.to_list(classes))))
    exact = {level: code for code, level in enumerate(column.levels)}
    cells = [plain(label) for label in vectors.to_list(labels)]
    codes = np.array([exact.get(cell, column.encode(cell)) for cell in cells], float)
    unknown = [cell for cell, lost in zip(cells, np.isnan(codes)) if lost]
    rows = np.nan_to_num(positions, nan=-1).astype(np.int64)
    return vectors.spread(np.nan_to_num(codes, nan=-1), rows), unknown


def class_order(y: Any, n_rows: int, classes: np.ndarray) -> np.ndarray:
    """Return the places in `classes` from lowest class to highest, as `y` orders them.

    `classes` itself stays sorted, since scikit-learn's metrics assume that it is.
    """
    labels = [plain(label) for label in vectors.to_list(classes)]
    order = vectors.declared_order(_open_vector(y, n_rows, "y"))
    if order is not None:
        rank = {plain(level): position for position, level in enumerate(order)}
        return np.argsort([rank[label] for label in labels])
    if any(isinstance(label, str) for label in labels):
        raise ValueError(
            "Ordered Twoing needs classes with an order, and text has none. Give y as "
            "numbers or as pandas.Categorical(y, categories=[...], ordered=True)."
        )
    return np.arange(len(classes))


def _count_classes(
    labels: np.ndarray, low: int, high: int
) -> tuple[np.ndarray, np.ndarray]:
    """Find integer classes in a narrow range by counting, which needs no sort."""
    offsets = np.subtract(labels, low, dtype=np.int64) if low else labels
    seen = np.bincount(offsets) > 0 if high - low > 1 else np.ones(high - low + 1, bool)
    classes = (seen.nonzero()[0] + low).astype(labels.dtype)
    if len(classes) == len(seen):
        return classes, offsets.astype(np.float64)
    return classes, (seen.cumsum() - 1.0).take(offsets)


def _refuse_continuous(distinct: np.ndarray) -> None:
    if distinct.dtype.kind == "f":
        odd = distinct[np.isinf(distinct) | (np.floor(distinct) < distinct)]
        if len(odd):
            raise ValueError(
                f"Unknown label type: continuous. y holds {odd[0]}, which is not a "
                f"whole number and so not a class. {_TRY_REGRESSOR}"
            )
    if len(distinct) > MAX_CLASSES:
        raise ValueError(
            f"y has {len(distinct):,} classes, and the limit is {MAX_CLASSES:,}. "
            f"{_TRY_REGRESSOR}"
        )


def _refuse_confusable(labels: np.ndarray, cells: list[Any]) -> None:
    """Refuse labels that would need mending, since predictions must equal y's own."""
    examples = {kind_of(cell): cell for cell in cells}
    if len(examples) > 1:
        raise ValueError(
            "Unknown label type: y mixes types, as in "
            f"{list_some(list(examples.values()))}. Convert it to one type."
        )
    first: dict[object, object] = {}
    for label, cell in zip(labels.tolist(), cells, strict=True):
        if first.setdefault(cell, label) != label:
            raise ValueError(
                f"y has the classes {first[cell]!r} and {label!r}, which differ only "
                "in spaces or type. Clean them, for example with y.str.strip()."
            )


def encode_numbers(y: Any, n_rows: int, name: str = "y") -> np.ndarray:
    """Return a regression target as a new float64 array, NaN where missing."""
    vector = _open_vector(y, n_rows, name)
    numbers = _read_numbers(vector, name)
    low, high = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    size = max(-low, high)
    if size == np.inf:
        raise ValueError(f"{name} contains infinity. Use NaN to mark a missing target.")
    if size > MAX_TARGET or 0 < high - low < MIN_TARGET_SPREAD:
        raise ValueError(
            f"{name} runs from {low:g} to {high:g}, but must be at most "
            f"{MAX_TARGET:g} in size and spread over at least {MIN_TARGET_SPREAD:g} "
            "for its squares to fit. Rescale it."
        )
    if size >= MAX_EXACT_INTEGER:
        vectors.refuse_merged(vector, numbers, name)
    return numbers


def encode_weights(
    values: Any, n_rows: int, name: str, *, whole: bool = False
) -> np.ndarray | None:
    """Return weights, or with `whole` frequencies, as a new float64 array."""
    if values is None:
        return None
    if isinstance(values, Real):
        values = np.full(n_rows, values)
    numbers = _read_numbers(_open_vector(values, n_rows, name), name)
    if np.isinf(numbers).any():
        raise ValueError(f"{name} contains infinity.")
    if whole:
        fractions = numbers[np.floor(numbers) < numbers]
        if len(fractions):
            raise ValueError(
                f"{name} counts copies of a row, so it must be whole numbers, but "
                f"holds {fractions[0]}. For fractions, use sample_weight."
            )
        if numbers.sum(where=numbers > 0) > MAX_EXACT_INTEGER:
            raise ValueError(f"{name} must sum to at most {MAX_EXACT_INTEGER:,}.")
    return numbers


def _read_numbers(vector: Any, name: str) -> np.ndarray:
    return np.array(vectors.encode_vector(vector, Column(name, "numeric"), []))


def _open_vector(data: Any, n_rows: int, name: str) -> Any:
    """Return `data` as a vector of `n_rows` values, or say why it is not one."""
    if data is None:
        raise ValueError(
            "This estimator requires y to be passed, but the target y is None."
        )
    if isinstance(data, pd.Index | pd.api.extensions.ExtensionArray):
        data = pd.Series(data)
    if type(data) is not np.ndarray and not isinstance(data, pd.Series | pd.DataFrame):
        data = vectors.to_narwhals(data)
        if not isinstance(data, nw.Series | nw.DataFrame):
            data = vectors.to_array(data, name)
    if data.shape[1:] == (1,):
        warn(
            f"A column-vector {name} was passed when a 1d array was expected. "
            f"Its one column is used as {name}.",
            DataConversionWarning,
        )
        data = data.iloc[:, 0] if isinstance(data, pd.DataFrame) else data[:, 0]
    if len(data.shape) != 1:
        raise ValueError(f"{name} should be a 1d array, but has shape {data.shape}.")
    if len(data) != n_rows:
        raise ValueError(
            f"X and {name} have inconsistent numbers of samples: X has {n_rows} rows "
            f"and {name} has {len(data)}."
        )
    if n_rows == 0:
        raise ValueError(f"X and {name} have 0 samples, but at least 1 is required.")
    if isinstance(data, pd.Series) and isinstance(data.dtype, np.dtype):
        return data.to_numpy()
    if isinstance(data, nw.Series) and (
        vectors.is_numpy_integer(data.dtype) or data.dtype.is_float()
    ):
        return (
            data if data.dtype.is_integer() and data.null_count() else data.to_numpy()
        )
    return data

"""One face for arrays, lists of rows, and pandas, Polars and Arrow tables."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from cartlit.tables.limits import MAX_ROWS, MAX_SPARSE_CELLS
from cartlit.tables.vectors import is_numpy_integer, to_array, to_narwhals


class Source:
    """A two-dimensional array, and the base of the tables that have names."""

    def __init__(self, data: Any, names: list[str] | None = None) -> None:
        self.data = data
        self.names = names
        self.n_rows, self.n_columns = data.shape

    @property
    def named(self) -> bool:
        """Whether the columns have names other than pandas' default 0, 1, 2..."""
        return self.names is not None and any(
            n != str(j) for j, n in enumerate(self.names)
        )

    @property
    def integer_names(self) -> dict[int, int]:
        """The position of each column whose name is an integer."""
        return {}

    @cached_property
    def dtype_kinds(self) -> list[str]:
        """Each column's NumPy dtype kind: one of "biuf" where `numbers` can read it."""
        return [self.data.dtype.kind] * self.n_columns

    def column(self, position: int) -> Any:
        """Return one column."""
        return self.data[:, position]

    def numbers(self, positions: list[int]) -> np.ndarray:
        """Convert columns of numbers and booleans to float64, all at once."""
        return np.asarray(self._select(positions), np.float64)

    def numbers_at(self, position: int) -> np.ndarray:
        """Return one such column, in any NumPy dtype that converts to float64."""
        return self.numbers([position])[:, 0]

    def cells(self) -> np.ndarray | None:
        """Return the table as Python objects, where that is cheap for a few rows."""
        return self.data if self.data.dtype == object else None

    def _select(self, positions: list[int]) -> Any:
        if positions == list(range(self.n_columns)):
            return self.data
        return self._take(positions)

    def _take(self, positions: list[int]) -> Any:
        return self.data[:, positions]


class PandasSource(Source):
    """A pandas DataFrame."""

    @property
    def integer_names(self) -> dict[int, int]:
        labels = enumerate(self._labels)
        return {int(name): j for j, name in labels if pd.api.types.is_integer(name)}

    @cached_property
    def _labels(self) -> list[Any]:
        return self.data.columns.tolist()

    @cached_property
    def _dtypes(self) -> list[Any]:
        return self.data.dtypes.tolist()

    @cached_property
    def dtype_kinds(self) -> list[str]:
        return [dtype.kind for dtype in self._dtypes]

    def column(self, position: int) -> Any:
        label = self._labels[position]
        is_key = type(label) is str and self.data.columns.is_unique  # and so quicker
        series = self.data[label] if is_key else self.data.iloc[:, position]
        return series.to_numpy() if isinstance(series.dtype, np.dtype) else series

    def numbers(self, positions: list[int]) -> np.ndarray:
        frame = self._select(positions)
        if all(isinstance(self._dtypes[j], np.dtype) for j in positions):
            return frame.to_numpy(np.float64)
        return frame.to_numpy(np.float64, na_value=np.nan)

    def numbers_at(self, position: int) -> np.ndarray:
        if isinstance(column := self.column(position), np.ndarray):
            return column
        return column.to_numpy(np.float64, na_value=np.nan)

    def cells(self) -> np.ndarray | None:
        if any(map(_unsafe_as_objects, self._dtypes)):
            return None
        return self.data.to_numpy(object)

    def _take(self, positions: list[int]) -> Any:
        return self.data.take(positions, axis=1)


def _unsafe_as_objects(dtype: Any) -> bool:
    """Whether `to_numpy(object)` may fail, or turn integers beside a gap to floats."""
    if isinstance(dtype, pd.CategoricalDtype):
        return not pd.api.types.is_string_dtype(dtype.categories.dtype)
    return isinstance(dtype, pd.PeriodDtype | pd.ArrowDtype)


class NarwhalsSource(Source):
    """A Polars DataFrame, an Arrow table, or another that narwhals knows."""

    @cached_property
    def dtype_kinds(self) -> list[str]:
        dtypes = self.data.schema.dtypes()
        return [
            "f" if dtype.is_float() else "i" if is_numpy_integer(dtype) else "O"
            for dtype in dtypes
        ]

    def column(self, position: int) -> Any:
        assert self.names is not None
        return self.data.get_column(self.names[position])

    def numbers(self, positions: list[int]) -> np.ndarray:
        return np.asarray(self._select(positions).to_numpy(), np.float64, order="F")

    def numbers_at(self, position: int) -> np.ndarray:
        return self.column(position).to_numpy()

    def cells(self) -> np.ndarray | None:
        return None


def open_source(X: Any, allow_empty: bool = False) -> Source:
    """Wrap `X` without copying it, or say why it is not a table."""
    if type(X) is np.ndarray and X.dtype.names is None:
        check_shape(X.shape, allow_empty)
        return Source(X)
    if hasattr(type(X), "tocsr"):
        check_shape(X.shape, allow_empty)
        return Source(_dense(X))
    if _has_named_fields(X):
        X = _frame_from_fields(X)
    if isinstance(X, pd.DataFrame):
        check_shape(X.shape, allow_empty)
        return PandasSource(X, [str(label) for label in X.columns.tolist()])
    if not isinstance(X, list | tuple):
        frame = to_narwhals(X)
        if isinstance(frame, nw.LazyFrame):
            raise TypeError("X is a lazy table. Collect it first.")
        if isinstance(frame, nw.DataFrame):
            check_shape(frame.shape, allow_empty)
            return NarwhalsSource(frame, frame.columns)
    array = to_array(X, "X")
    if array.ndim == 0:
        raise TypeError(f"X must be a table or a 2D array, not {type(X).__name__}.")
    return open_source(array, allow_empty)


def _dense(matrix: Any) -> np.ndarray:
    n_rows, n_columns = matrix.shape
    if n_rows * n_columns > MAX_SPARSE_CELLS:
        raise ValueError(
            f"X is a sparse matrix of {n_rows:,} by {n_columns:,}, and the limit is "
            f"{MAX_SPARSE_CELLS:,} cells, since it is made dense. If it is one-hot "
            "coded, pass the original columns, which need no coding."
        )
    return matrix.toarray()


def _has_named_fields(X: Any) -> bool:
    if isinstance(X, list):
        return bool(X) and isinstance(X[0], Mapping)
    return isinstance(X, Mapping) or (
        isinstance(X, np.ndarray) and X.dtype.names is not None
    )


def _frame_from_fields(X: Any) -> pd.DataFrame:
    if isinstance(X, Mapping) and all(map(pd.api.types.is_scalar, X.values())):
        X = [X]
    # As objects, so that a gap does not round the large integers beside it.
    if isinstance(X, Mapping):
        X = {
            name: pd.array(cells, object) if isinstance(cells, list) else cells
            for name, cells in X.items()
        }
    return pd.DataFrame(X, dtype=object if isinstance(X, list) else None)


def check_shape(shape: tuple[int, ...], allow_empty: bool = False) -> None:
    """Refuse a table that is not two-dimensional, is empty or is too long."""
    if len(shape) != 2:
        raise ValueError(
            f"Expected a 2D table, got {len(shape)}D data of shape {shape}. "
            "Reshape your data: X.reshape(-1, 1) for one column, "
            "or X.reshape(1, -1) for one row; in pandas, X[[name]] or X.iloc[[row]]."
        )
    if 0 in shape and not allow_empty:
        what = "feature(s)" if shape[0] else "sample(s)"
        raise ValueError(
            f"X has 0 {what} (shape={shape}) while a minimum of 1 is required."
        )
    if shape[0] > MAX_ROWS:
        raise ValueError(f"X has {shape[0]:,} rows, and the limit is {MAX_ROWS:,}.")

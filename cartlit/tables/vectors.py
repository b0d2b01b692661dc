"""Reading one column, be it a NumPy array, a pandas Series or a narwhals Series."""

from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import pandas as pd

from cartlit.core.engine.counting import number_column
from cartlit.model.schema import Column
from cartlit.model.values import Kind, is_calendar_interval, plain, zone_name
from cartlit.tables.limits import MAX_EXACT_INTEGER

_NUMBER_OBJECTS = ("floating", "integer", "mixed-integer-float")
# Up to this many rows, listing a column costs less than setting up a query on it.
_SHORT_COLUMN = 1000
_LONG_COLUMN = 5000


class Quantities(NamedTuple):
    """A column of numbers, booleans or times, as float64."""

    kind: Kind
    numbers: np.ndarray
    timezone: str | None = None
    has_nanoseconds: bool = False


def to_array(data: Any, name: str) -> np.ndarray:
    """Convert like `np.asarray`, but never by changing a value or unmasking one."""
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.array(None), data.data)
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(
            f"The rows of {name} are not all of the same length."
        ) from error
    if isinstance(data, list | tuple) and array.size:
        kind = array.dtype.kind
        if kind in "SU" or (kind == "f" and (np.abs(array) >= MAX_EXACT_INTEGER).any()):
            objects = np.array(data, object)
            if pd.api.types.infer_dtype(objects.ravel(), skipna=False) != "string":
                return objects
    return array


def to_narwhals(data: Any) -> Any:
    """Wrap a table or column that narwhals knows, and return anything else as it is."""
    if type(data).__name__ == "RecordBatch":  # of Arrow, which narwhals passes over
        return nw.from_arrow(data, backend="pyarrow")
    return nw.from_native(data, allow_series=True, pass_through=True)


def is_numpy_integer(dtype: Any) -> bool:
    """Whether a narwhals dtype is an integer of a width that NumPy has."""
    return dtype.is_integer() and not isinstance(dtype, nw.Int128 | nw.UInt128)


def is_categorical(vector: Any) -> bool:
    """Whether the vector's dtype declares its values to be categories."""
    if isinstance(vector, nw.Series):
        return vector.dtype in (nw.Categorical, nw.Enum)
    return isinstance(vector.dtype, pd.CategoricalDtype) or _is_arrow_dictionary(vector)


def declared_order(vector: Any) -> list[Any] | None:
    """Return an ordered categorical's categories, and None for any other vector."""
    if isinstance(vector, nw.Series):
        if isinstance(vector.dtype, nw.Enum):
            return list(vector.dtype.categories)
        # Polars' categoricals may claim an order, but it is only that of appearance.
        if vector.implementation.is_pyarrow() and nw.is_ordered_categorical(vector):
            return vector.to_native().combine_chunks().dictionary.to_pylist()
        return None
    if _is_arrow_dictionary(vector):
        return declared_order(_from_arrow(vector))
    return (
        vector.dtype.categories.tolist()
        if getattr(vector.dtype, "ordered", False)
        else None
    )


def _is_arrow_dictionary(vector: Any) -> bool:
    return hasattr(getattr(vector.dtype, "pyarrow_dtype", None), "index_type")


def _from_arrow(series: Any) -> Any:
    return nw.from_native(series.array.__arrow_array__(), series_only=True)


def read_quantities(vector: Any) -> Quantities | None:
    """Convert a vector whose dtype is a quantity, and return None for any other."""
    if isinstance(vector, nw.Series):
        return _read_narwhals_quantities(vector)
    kind = vector.dtype.kind
    if kind in "biuf":
        if isinstance(vector, pd.Series) and not isinstance(vector.dtype, np.dtype):
            vector = vector.to_numpy(np.float64, na_value=np.nan)
        return Quantities(
            "boolean" if kind == "b" else "numeric", np.asarray(vector, np.float64)
        )
    if isinstance(vector.dtype, pd.PeriodDtype):
        return read_quantities(vector.dt.to_timestamp())
    if isinstance(vector.dtype, pd.ArrowDtype):
        return read_quantities(_from_arrow(vector))
    if kind in "mM":
        zone = zone_name(getattr(vector.dtype, "tz", None))
        return _read_times(
            np.asarray(vector.dt.tz_convert(None) if zone else vector), zone
        )
    may_be_numbers = vector.dtype == object and not isinstance(
        np.asarray(vector)[0], str
    )
    if may_be_numbers and pd.api.types.infer_dtype(vector) in _NUMBER_OBJECTS:
        return Quantities(
            "numeric", np.where(pd.isna(vector), np.nan, vector).astype(np.float64)
        )
    return None


def _read_narwhals_quantities(series: Any) -> Quantities | None:
    dtype = series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        # Arrow refuses to cast a large integer, where NumPy rounds it.
        floats = series if is_numpy_integer(dtype) else series.cast(nw.Float64)
        if dtype.is_decimal():
            floats = series.cast(nw.String).cast(nw.Float64)  # the nearest float
        numbers = np.asarray(floats.to_numpy(), np.float64)
        return Quantities("boolean" if dtype == nw.Boolean else "numeric", numbers)
    if dtype in (nw.Datetime, nw.Date, nw.Duration):
        zone = getattr(dtype, "time_zone", None)
        if zone:
            series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        return _read_times(series.to_numpy(), zone)
    return None


def _read_times(times: np.ndarray, zone: str | None) -> Quantities:
    whole = times.astype(f"{times.dtype.kind}8[us]")
    numbers = whole.view(np.int64).astype(np.float64)
    gaps = np.isnat(times)
    numbers[gaps] = np.nan
    has_nanoseconds = False
    if np.datetime_data(times.dtype)[0] == "ns":
        rest = times.view(np.int64) % 1000
        has_nanoseconds = bool(rest.any(where=~gaps))
        numbers += rest / 1000
    kind: Kind = "datetime" if times.dtype.kind == "M" else "duration"
    return Quantities(kind, numbers, zone, has_nanoseconds)


def factorise(vector: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's code (-1 for a gap), and the distinct values they index."""
    if isinstance(vector.dtype, pd.ArrowDtype):
        vector = _from_arrow(vector)
    if not isinstance(vector, nw.Series) and vector.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {name!r} is complex.")
    if isinstance(vector, pd.Series):
        vector = (
            vector.to_numpy() if isinstance(vector.dtype, np.dtype) else vector.array
        )
    try:
        if isinstance(vector, nw.Series):
            codes, distinct = _factorise_narwhals(vector)
        elif isinstance(vector, pd.arrays.StringArray) or vector.dtype == object:
            codes, distinct = _factorise_objects(vector)
        else:
            codes, distinct = pd.factorize(vector)
    except (TypeError, NotImplementedError) as error:
        raise TypeError(
            f"Column {name!r} holds a list, a dict or the like ({error}). Each cell of "
            "the argument must be a string, a number, a boolean or a time."
        ) from error
    return codes, np.asarray(distinct)


def _factorise_objects(vector: Any) -> tuple[np.ndarray, Any]:
    """Equal cells are mostly one object, whose address is far quicker to look up."""
    cells = np.asarray(vector)
    if len(cells) > _LONG_COLUMN:
        addresses = np.frombuffer(cells.tobytes(), np.intp).astype(np.int64, copy=False)
        if numbered := number_column(addresses, min(len(cells) // 4, 2**14 - 1)):
            slots, firsts = numbered
            by_slot = np.empty(2**16, np.intp)
            by_slot[slots[firsts]], distinct = pd.factorize(cells[firsts])
            return by_slot[slots], distinct
    return pd.factorize(cells)


def _factorise_narwhals(series: Any) -> tuple[np.ndarray, Any]:
    if series.null_count() == len(series):
        return np.full(len(series), -1), np.empty(0, object)
    if series.implementation.is_pyarrow():
        series = nw.from_native(_plain_arrow(series.to_native()), series_only=True)
    elif is_categorical(series):
        series = series.cast(nw.String)
    if series.dtype != nw.String or len(series) <= _SHORT_COLUMN:
        return pd.factorize(np.fromiter(series.to_list(), object, len(series)))
    if series.implementation.is_pyarrow():
        return pd.arrays.ArrowExtensionArray(series.to_native()).factorize()
    distinct = series.unique().drop_nulls().to_list()
    codes = series.replace_strict(
        distinct, list(range(len(distinct))), return_dtype=nw.Int64
    )
    return codes.fill_null(-1).to_numpy(), np.array(distinct, object)


def _plain_arrow(chunks: Any) -> Any:
    """Undo Arrow's dictionaries and string views, on which few of its kernels work."""
    import pyarrow as pa

    is_coded = pa.types.is_dictionary(chunks.type)
    held = chunks.type.value_type if is_coded else chunks.type
    if pa.types.is_string_view(held):
        held = pa.large_string()
    if is_coded:
        chunks = chunks.cast(pa.dictionary(chunks.type.index_type, held))
    return chunks.cast(held)


def spread(numbers: Any, codes: np.ndarray, out: Any = None) -> np.ndarray:
    """Give each row the number of its distinct value, and NaN where its code is -1."""
    by_code = np.concatenate([np.asarray(numbers, np.float64), [np.nan]])
    return by_code.take(codes, out=out, mode="wrap")


def to_list(distinct: np.ndarray) -> list[Any]:
    """List an array's values; `tolist` alone would turn fine times into integers."""
    return list(distinct) if distinct.dtype.kind in "mM" else distinct.tolist()


def encode_vector(
    vector: Any, column: Column, unseen: list[object], out: Any = None
) -> np.ndarray:
    """Encode a vector as `column` says, and add its unknown levels to `unseen`.

    The result is the vector's own memory if that will do, and else may be `out`.
    """
    if not column.has_levels and (read := read_quantities(vector)):
        same_zoning = (read.timezone is None) == (column.timezone is None)
        if read.kind == column.kind and same_zoning:
            return read.numbers
    codes, distinct = factorise(vector, column.name)
    return spread(encode_cells(to_list(distinct), column, unseen), codes, out)


def encode_cells(cells: list[Any], column: Column, unseen: list[object]) -> list[float]:
    """Encode values one at a time, and add the unknown levels to `unseen`."""
    numbers = [column.encode(cell) for cell in cells]
    if column.levels:
        lost = (
            plain(c)
            for c, number in zip(cells, numbers, strict=True)
            if number != number
        )
        unseen.extend(dict.fromkeys(cell for cell in lost if cell is not None))
    return numbers


def is_large(numbers: np.ndarray) -> Any:
    """Whether each column reaches the size at which float64 skips integers."""
    return (np.fmax.reduce(numbers) >= MAX_EXACT_INTEGER) | (
        np.fmin.reduce(numbers) <= -MAX_EXACT_INTEGER
    )


def check_fixed_intervals(distinct: np.ndarray, name: str) -> None:
    """Raise ValueError for an interval with months, which has no fixed duration."""
    if pd.api.types.infer_dtype(distinct) != "mixed":
        return
    for value in distinct:
        if is_calendar_interval(value) and value.months:
            raise ValueError(
                f"Column {name!r} holds the interval {value!r}, and a month has no "
                "fixed duration. Convert the column to days or to months, or name it "
                "in categorical_features."
            )


def refuse_merged(vector: Any, numbers: np.ndarray, name: str) -> None:
    """Refuse a vector whose distinct values became equal as float64."""
    distinct = factorise(vector, name)[1]
    if distinct.dtype == object:
        distinct = np.array(list(set(map(plain, distinct)) - {None}), object)
    if len(distinct) > len(pd.unique(numbers[~np.isnan(numbers)])):
        raise ValueError(
            f"Column {name!r} holds distinct values that float64 cannot tell apart, "
            f"up to {distinct.max()}. Subtract an offset, round them, or, if they are "
            "identifiers, name the column in categorical_features."
        )

"""Tables to (rows, columns) float64 arrays, at fitting and at prediction."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from pandas.api.types import is_list_like

from cartlit.core.engine.threads import in_threads
from cartlit.exceptions import (
    SimilarCategoriesWarning,
    UnseenCategoryWarning,
    warn,
)
from cartlit.model.schema import Column, Schema
from cartlit.model.values import (
    Kind,
    composed,
    find_lookalikes,
    kind_of,
    list_some,
    plain,
    sort_levels,
    zone_name,
)
from cartlit.tables import vectors
from cartlit.tables.disguises import point_out_disguised, recover
from cartlit.tables.limits import MAX_ROWS
from cartlit.tables.matching import (
    ABSENT,
    check_unique_names,
    match_columns,
    warn_if_unnamed,
)
from cartlit.tables.missing_columns import find_mostly_missing, warn_if_all_missing
from cartlit.tables.sources import Source, check_shape, open_source

# Up to this many rows, reading cell by cell costs less than setting up each column.
_FEW_ROWS = 8
# Past this many, a column at a time is quicker, as its copies stay in the cache.
_MANY_ROWS = 20_000


def learn_table(
    X: Any, categorical_features: Any = None, n_threads: int = 1
) -> tuple[Schema, np.ndarray]:
    """Find the kind and levels of each column of `X`, and encode it.

    The array returned may be in any memory order, read-only, and `X`'s own memory.
    """
    if type(X) is np.ndarray and X.dtype.kind == "f" and categorical_features is None:
        check_shape(X.shape)
        columns_only = _numeric_schema(X.shape[1])
        schema = replace(columns_only, mostly_missing=find_mostly_missing(X))
        return schema, np.asarray(X, np.float64)

    table = open_source(X)
    named = table.named
    names = (
        table.names if table.names and named else _numeric_schema(table.n_columns).names
    )
    check_unique_names(names, names)
    nominal = _find_nominal(categorical_features, names, table)
    kinds = table.dtype_kinds
    bulk = [j for j, kind in enumerate(kinds) if kind in "biuf" and j not in nominal]
    n_threads = n_threads if table.n_rows > _MANY_ROWS else 1
    values = _start_values(table, list(range(table.n_columns)), bulk, n_threads)

    columns = {
        j: Column(names[j], "boolean" if kinds[j] == "b" else "numeric") for j in bulk
    }
    if any(kind in "iu" for kind in kinds):
        _check_integers(table, values, [j for j in bulk if kinds[j] in "iu"], names)
    others = {j: table.column(j) for j in range(len(names)) if j not in columns}

    def learn(j: int) -> Column:
        return _learn_column(others[j], names[j], j in nominal, values[:, j])

    columns |= zip(others, in_threads(learn, others, n_threads), strict=True)
    for j, vector in others.items():
        is_declared = j in nominal or vectors.is_categorical(vector)
        if columns[j].kind == "nominal" and not is_declared:
            _question_levels(columns[j])
    # An empty column's dtype is an accident, so it must not bind the data to come.
    for j in np.flatnonzero(np.isnan(values[0])).tolist():
        if np.isnan(values[:, j]).all():
            columns[j] = Column(names[j], "nominal")
    in_order = tuple(columns[j] for j in range(len(names)))
    return Schema(in_order, named, find_mostly_missing(values)), values


def encode_table(
    X: Any,
    schema: Schema,
    model_name: str,
    needed: np.ndarray | None = None,
    threads_for: Callable[[int], int] = lambda n_rows: 1,
    *,
    allow_empty: bool = False,
) -> np.ndarray:
    """Encode `X` as the table behind `schema` was; a float32 array may stay float32.

    Given the indices of the `needed` columns, a named table may lack the others, and
    they may come back as missing values. `threads_for` says how many threads may read
    the text of so many rows.
    """
    unseen: dict[int, list[object]] = {}
    if (
        type(X) is np.ndarray
        and schema.all_numeric
        and X.dtype.char in "df"
        and X.dtype.isnative
        and X.ndim == 2
        and X.shape[1] == len(schema.columns)
        and 0 < len(X) <= MAX_ROWS
    ):
        warn_if_unnamed(None, schema, model_name)
        values = X
    elif allow_empty and isinstance(X, list) and not X:
        return np.empty((0, len(schema.columns)))
    else:
        table = open_source(X, allow_empty)
        positions = match_columns(table, schema, model_name, needed)
        if not table.named and ABSENT not in positions:
            warn_if_unnamed(table.names, schema, model_name)
        values, unseen = _encode_columns(table, schema, positions, needed, threads_for)
    if unseen:
        lists = (
            f"column {schema.names[j]!r} has {list_some(categories)}"
            for j, categories in unseen.items()
        )
        message = f"Levels not seen in training count as missing: {'; '.join(lists)}."
        warn(message, UnseenCategoryWarning)
    if needed is not None:
        warn_if_all_missing(values, schema, needed, unseen)
    return values


def _encode_columns(
    table: Source,
    schema: Schema,
    positions: list[int],
    needed: np.ndarray | None,
    threads_for: Callable[[int], int],
) -> tuple[np.ndarray, dict[int, list[object]]]:
    """Return the encoded table, and the unseen categories by column index."""
    if table.n_rows == 0:
        return np.empty((0, len(positions))), {}
    kinds = [*table.dtype_kinds, "O"]  # the last is at index ABSENT
    bulk = [
        j
        for j, column in enumerate(schema.columns)
        if (column.kind == "numeric" and kinds[positions[j]] in "biuf")
        or (column.kind == "boolean" and kinds[positions[j]] == "b")
    ]
    if len(bulk) == len(positions):
        return table.numbers(positions), {}

    cells = table.cells() if table.n_rows <= _FEW_ROWS else None
    done = bulk if cells is None else []
    n_threads = threads_for(table.n_rows)
    values = _start_values(table, positions, done, n_threads)
    left = set(range(len(positions))).difference(done)
    if needed is not None and (skipped := left.difference(needed.tolist())):
        values[:, list(skipped)] = np.nan
        left -= skipped

    def encode_column(j: int) -> list[object]:
        """Fill in one column, and return its unseen categories."""
        column = schema.columns[j]
        unseen: list[object] = []
        if cells is None:
            values[:, j] = vectors.encode_vector(
                sources[j], column, unseen, values[:, j]
            )
        else:
            values[:, j] = vectors.encode_cells(
                cells[:, positions[j]].tolist(), column, unseen
            )
        return unseen

    sources = {j: table.column(positions[j]) for j in left if cells is None}
    indices = sorted(left)
    results = zip(indices, in_threads(encode_column, indices, n_threads), strict=True)
    return values, {j: unseen for j, unseen in results if unseen}


def cell_reader(
    X: Any, schema: Schema, model_name: str
) -> Callable[[int, np.ndarray], np.ndarray]:
    """Return a function from a column of `schema` and some rows to their own values."""

    def read(j: int, rows: np.ndarray) -> np.ndarray:
        table = open_source(X)
        positions = match_columns(table, schema, model_name, np.array([j]))
        vector = table.column(positions[j])
        codes, distinct = vectors.factorise(vector, schema.names[j])
        cells = [*map(plain, vectors.to_list(distinct)), None]
        return np.array(cells, object)[codes[rows]]

    return read


@lru_cache(maxsize=16)
def _numeric_schema(n_columns: int) -> Schema:
    return Schema(
        tuple(Column(f"x{j}", "numeric") for j in range(n_columns)), named=False
    )


def _start_values(
    table: Source, positions: list[int], bulk: list[int], n_threads: int
) -> np.ndarray:
    """Make the encoded table, with its `bulk` columns of numbers filled in."""
    if len(bulk) == len(positions):
        return table.numbers(positions)
    values = np.empty((table.n_rows, len(positions)), order="F")
    if table.n_rows > _MANY_ROWS:
        read = [(values[:, j], table.numbers_at(positions[j])) for j in bulk]
        in_threads(lambda pair: np.copyto(*pair), read, n_threads)
    elif bulk:
        values[:, bulk] = table.numbers([positions[j] for j in bulk])
    return values


def _check_integers(
    table: Source, values: np.ndarray, integers: list[int], names: list[str]
) -> None:
    if len(integers) == table.n_columns and not vectors.is_large(values.ravel("K")):
        return
    for j in integers:
        if vectors.is_large(values[:, j]):
            vectors.refuse_merged(table.column(j), values[:, j], names[j])


def _learn_column(vector: Any, name: str, nominal: bool, out: np.ndarray) -> Column:
    """Return what kind of column a vector is, and encode it into `out`."""
    if not nominal and (read := vectors.read_quantities(vector)):
        if read.has_nanoseconds or vectors.is_large(read.numbers):
            vectors.refuse_merged(vector, read.numbers, name)
        out[:] = read.numbers
        return Column(name, read.kind, timezone=read.timezone)

    codes, distinct = vectors.factorise(vector, name)
    cells = [plain(cell) for cell in vectors.to_list(distinct)]
    if not nominal and (order := vectors.declared_order(vector)) is not None:
        levels = {composed(v): v for v in map(plain, order) if v is not None}
        column = Column(name, "ordinal", tuple(levels.values()))
    elif nominal or vectors.is_categorical(vector):
        column = Column(name, "nominal", sort_levels(set(cells) - {None}))
    else:
        has_spaces = None in cells and any(
            isinstance(cell, str) and cell.isspace() for cell in distinct
        )
        vectors.check_fixed_intervals(distinct, name)
        cells, date_formats = recover(name, cells, has_spaces)
        column = _infer_column(name, set(cells) - {None}, date_formats)
    vectors.spread([column.encode(cell) for cell in cells], codes, out)
    if column.kind == "numeric" and vectors.is_large(out):
        vectors.refuse_merged(np.array(cells, object), out, name)
    return column


def _infer_column(
    name: str, present: set[Any], date_formats: tuple[str, ...]
) -> Column:
    """Choose the kind of a column of text or objects from its distinct values."""
    kinds: set[Kind] = set(map(kind_of, present))
    if kinds == {"numeric", "boolean"}:
        return Column(name, "numeric")
    if kinds == {"time", "duration"}:  # as a spreadsheet gives spans around a day
        return Column(name, "duration")
    if kinds == {"datetime"}:
        zones = {zone_name(moment.tzinfo) for moment in present}
        timezone = zones.pop() if len(zones) == 1 else "UTC"
        return Column(name, "datetime", timezone=timezone, date_formats=date_formats)
    if len(kinds) == 1 and "nominal" not in kinds:
        return Column(name, kinds.pop())
    return Column(name, "nominal", sort_levels(present))


def _question_levels(column: Column) -> None:
    """Refuse or point out text that was probably not meant as these levels."""
    point_out_disguised(column.name, column.levels)
    if pair := find_lookalikes(column.levels):
        warn(
            f"Column {column.name!r} holds both {pair[0]!r} and {pair[1]!r}, which "
            "count as two levels. If they are one, spell them alike; if they are two, "
            "name the column in categorical_features or give it a categorical dtype.",
            SimilarCategoriesWarning,
        )


def _find_nominal(features: Any, names: list[str], table: Source) -> set[int]:
    """Turn `categorical_features` (names, positions or a mask) into positions."""
    # Categorical dtypes are always respected, so "from_dtype" adds no column.
    if features is None or (isinstance(features, str) and features == "from_dtype"):
        return set()
    features = list(features) if is_list_like(features) else [features]
    if features and all(isinstance(feature, bool | np.bool_) for feature in features):
        if len(features) != len(names):
            raise ValueError(
                f"categorical_features is a mask of length {len(features)}, "
                f"but X has {len(names)} columns."
            )
        return set(np.flatnonzero(features).tolist())
    positions: dict[object, int] = {name: j for j, name in enumerate(names)}
    positions |= {j: j % len(names) for j in range(-len(names), len(names))}
    for label, j in table.integer_names.items():
        if positions.setdefault(label, j) != j and label in features:
            raise ValueError(
                f"categorical_features has {label}, which is one column's name and "
                f"another's position. Name the one you mean as text: {names[j]!r} or "
                f"{names[positions[label]]!r}."
            )
    if unknown := [feature for feature in features if feature not in positions]:
        raise ValueError(
            f"categorical_features has {list_some(unknown)}, which is not a column's "
            f"name or position. The columns are {list_some(names, 10)}."
        )
    return {positions[feature] for feature in features}

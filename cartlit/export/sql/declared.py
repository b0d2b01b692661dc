"""What a column's declared SQL type lets an expression take on trust."""

import re

from cartlit.export.sql.dialects import Dialect
from cartlit.model.schema import Column
from cartlit.model.values import kind_of, parse

_NAMES = {
    "whole": "tinyint, smallint, int, integer, bigint, int2, int4, int8, "
    "utinyint, usmallint, uinteger, ubigint",
    "double": "double, double precision, float8",
    "single": "real, float, float4",
    "decimal": "decimal, numeric, num, hugeint",
    "text": "text, varchar, char, character, character varying, bpchar, enum",
    "boolean": "boolean, bool",
    "unzoned": "date, datetime, timestamp, timestamp without time zone, "
    "timestamp_s, timestamp_ms",
    "nanoseconds": "timestamp_ns",
    "zoned": "timestamptz, timestamp with time zone",
    "time": "time, time without time zone",
    "interval": "interval",
}
_FAMILIES = {name: key for key, names in _NAMES.items() for name in names.split(", ")}
_NUMBERS = {"whole", "double", "single", "decimal"}
# For each kind of value: the families that are such values, and those that may be.
_HOLDERS = {
    "numeric": (_NUMBERS, {"text", "boolean"}),
    "boolean": ({"boolean"}, {"text", *_NUMBERS}),
    "datetime": ({"unzoned"}, {"text", "nanoseconds"}),
    "zoned": ({"zoned"}, {"text"}),
    "time": ({"time"}, {"text"}),
    "duration": ({"interval"}, {"time"}),
    "nominal": ({"text"}, set()),
}
_LEVEL_HOLDERS = {frozenset([str]): {"text"}, frozenset([int]): {"whole"}}


def bare_reading(column: Column, declared: object, engine: Dialect) -> str | None:
    """Return a column of this type as the tree tests it, or None if it needs checks."""
    if declared is None:
        return None
    if not isinstance(declared, str):
        raise ValueError(
            f"types gives {declared!r} for column {column.name!r}, which is not a "
            "known SQL type. Give a string such as 'BIGINT' or 'TEXT', "
            "or None to have the query check each value."
        )
    name = " ".join(re.sub(r"(?s)\(.*\)", " ", declared).lower().split())
    if name not in _FAMILIES:  # such as PostgreSQL's USER-DEFINED, or SQLite's ""
        return None
    family, (own, possible) = _FAMILIES[name], _holders(column)
    if engine.enforces_types and family not in own | possible:
        raise ValueError(
            f"types says that column {column.name!r} is {declared}, which cannot hold "
            f"what it held in training: {_description(column)}."
        )
    template = engine.bare.get(family) if family in own else None
    return template and template.format(engine.name(column.name))


def _holders(column: Column) -> tuple[set[str], set[str]]:
    if not column.has_levels:
        return _HOLDERS["zoned" if column.timezone else column.kind]
    values = [parse(v) if isinstance(v, str) else v for v in column.levels]
    kinds = {
        "zoned" if getattr(value, "tzinfo", None) else kind_of(value)
        for value in values
    }
    possible = {"text"}.union(*(each for kind in kinds for each in _HOLDERS[kind]))
    types = frozenset(map(type, column.levels))
    return _LEVEL_HOLDERS.get(types, set()), possible


def _description(column: Column) -> str:
    if column.has_levels:
        return f"levels such as {column.levels[0]!r}"
    zone = " with a time zone" if column.timezone else " without a time zone"
    return f"{column.kind} values" + zone * (column.kind == "datetime")

"""What a model remembers of its table's columns."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np

from cartlit.model.date_text import parse_datetime, parse_time
from cartlit.model.values import (
    Kind,
    composed,
    kind_of,
    list_some,
    marks_gap,
    parse,
    parse_interval,
    plain,
    since_midnight,
)

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_EXPECTED = {
    "numeric": "numbers",
    "boolean": "True or False",
    "datetime": "dates",
    "time": "times of day",
    "duration": "durations",
}


def _key(level: object) -> object:
    """Return what a level is looked up by, which its other forms share."""
    return composed(level) if isinstance(level, str) else since_midnight(level)


@dataclass(frozen=True)
class Column:
    """One column, and how its values map to float64.

    NaN is a gap, a level is its position in `levels`, and a boolean is 0 or 1.
    Durations are microseconds, as are times of day since midnight and datetimes since
    1970 (UTC if zoned).
    A nominal column without levels was empty in training, or its levels were not kept.
    In training, a numeric column that `is_binary` had no values but 0 and 1, and one
    that `has_missing` may have had missing values. Only reports read these two.
    `date_formats` are the `strptime` formats of a column that `fit` parsed from text
    other than ISO 8601.
    """

    name: str
    kind: Kind
    levels: tuple[Any, ...] = ()
    timezone: str | None = None
    is_binary: bool = field(default=False, compare=False)
    has_missing: bool = field(default=False, compare=False)
    date_formats: tuple[str, ...] = ()

    def __getstate__(self) -> dict[str, Any]:
        # Omit the cached dicts: skops cannot save their boolean or datetime keys.
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def has_levels(self) -> bool:
        """Whether the column is nominal or ordinal."""
        return self.kind in ("nominal", "ordinal")

    @property
    def n_codes(self) -> int:
        """The number of levels or truth values; a quantity has none."""
        return 2 if self.kind == "boolean" else len(self.levels)

    def decode(self, number: float) -> object:
        """Return the user's value for `number`, or None for a gap.

        A number between two levels, as a threshold is, gives the lower one.
        """
        if math.isnan(number):
            return None
        if self.kind == "numeric":
            return float(number)
        whole = math.floor(number)
        if self.has_levels:
            return self.levels[whole]
        if self.kind == "boolean":
            return bool(whole)
        import pandas as pd  # only its times have nanoseconds

        span = pd.Timedelta(np.timedelta64(whole, "us"))
        if number != whole:
            span += pd.Timedelta(round((number - whole) * 1000), "ns")
        if self.kind == "duration":
            return span
        moment = pd.Timestamp(np.datetime64(0, "us")) + span
        if self.kind == "time":
            return moment.time()
        return (
            moment.tz_localize(UTC).tz_convert(self.timezone)
            if self.timezone
            else moment
        )

    def encode(self, value: object) -> float:
        """Return the number for `value`: NaN for a gap or an unseen level."""
        if self.kind == "numeric" and type(value) in (float, int):
            return float(value)  # type: ignore[arg-type]
        cell = plain(value)
        if cell is None:
            return math.nan
        if self.has_levels:
            code = self._codes.get(_key(cell))
            return self._match_retyped(cell) if code is None else code
        if isinstance(cell, str) and (
            marks_gap(cell) or (cell := self._parse(cell)) is None
        ):
            return math.nan
        kind = kind_of(cell)
        if kind in ("numeric", "boolean") and (
            self.kind == "numeric" or (self.kind == "boolean" and cell in (0, 1))
        ):
            return float(cell)
        if {kind, self.kind} <= {"time", "duration"}:
            cell = since_midnight(cell)
        elif kind != self.kind:
            raise ValueError(
                f"Column {self.name!r} should hold {self._describe_expected()}, "
                f"but holds {value!r}. Convert it first."
            )
        if kind == "datetime":
            if (cell.tzinfo is None) != (self.timezone is None):
                raise ValueError(
                    f"Column {self.name!r} should hold times "
                    f"{'with' if self.timezone else 'without'} a time zone, but holds "
                    f"{cell}. Add or remove the zone with tz_localize."
                )
            cell -= _EPOCH.replace(tzinfo=UTC) if self.timezone else _EPOCH
        # Python's own times stop at microseconds; pandas' go further.
        nanoseconds = getattr(value, "nanosecond", 0) or getattr(
            value, "nanoseconds", 0
        )
        return float(cell // _MICROSECOND + nanoseconds % 1000 / 1000)

    def _parse(self, text: str) -> object:
        """Return the value of `text`, which never depends on the other rows."""
        if self.date_formats and (date := parse_datetime(text, self.date_formats)):
            return date
        value = parse(text)
        if value is text and self.kind in ("time", "duration"):
            return parse_time(text) or text
        return value

    def _describe_expected(self) -> str:
        if not self.date_formats:
            return _EXPECTED[self.kind]
        formats = list_some(self.date_formats)
        return f"unambiguous dates, in ISO 8601 or as in training ({formats})"

    @cached_property
    def _codes(self) -> dict[object, float]:
        return {_key(level): float(code) for code, level in enumerate(self.levels)}

    @cached_property
    def _spellings(self) -> dict[object, list[str]]:
        """The text levels that spell each number, truth value or date."""
        spellings: dict[object, list[str]] = {}
        for level in self.levels:
            if isinstance(level, str) and (value := parse(level)) != level:
                spellings.setdefault(value, []).append(level)
        return spellings

    @cached_property
    def _intervals(self) -> dict[object, float]:
        """The levels that are bins, whose ends pandas writes as 10 or as 10.0."""
        bins = map(parse_interval, self.levels)
        return {ends: float(code) for code, ends in enumerate(bins) if ends}

    def _match_retyped(self, cell: object) -> float:
        """Match "1" with 1: a CSV reader picks types afresh for every file."""
        if ends := parse_interval(cell):
            return self._intervals.get(ends, math.nan)
        if isinstance(cell, str):
            return self._codes.get(_key(parse(cell)), math.nan)
        spellings = self._spellings.get(cell, [])
        if len(spellings) == 1:
            return self._codes[composed(spellings[0])]
        only_words = not self._spellings and all(
            isinstance(v, str) for v in self.levels
        )
        if spellings or (self.levels and only_words):
            raise ValueError(
                f"Column {self.name!r} held text in training, such as "
                f"{list_some(spellings or self.levels)}, and {cell!r} does not say "
                "which level is meant. Give the column as text."
            )
        return math.nan


@dataclass(frozen=True)
class Schema:
    """A table's columns, matched at prediction by name if `named`, else by position.

    `mostly_missing` has the indices of those that half or more training rows lacked.
    """

    columns: tuple[Column, ...]
    named: bool
    mostly_missing: tuple[int, ...] = ()

    @cached_property
    def names(self) -> list[str]:
        """The columns' names."""
        return [column.name for column in self.columns]

    @cached_property
    def all_numeric(self) -> bool:
        """Whether an array of numbers is its own encoding."""
        return all(column.kind == "numeric" for column in self.columns)

    @property
    def n_levels(self) -> np.ndarray:
        """Per column, the number of levels (at least 1) if nominal, and otherwise 0."""
        if self.all_numeric:
            return np.zeros(len(self.columns), np.int64)
        counts = [
            max(1, len(c.levels)) if c.kind == "nominal" else 0 for c in self.columns
        ]
        return np.array(counts, np.int64)

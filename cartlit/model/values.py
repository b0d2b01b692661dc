"""Single values: their plain form, their kind, and what text reads as."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from numbers import Real
from typing import Any, Literal
from unicodedata import normalize

import numpy as np

Kind = Literal[
    "numeric", "boolean", "datetime", "time", "duration", "ordinal", "nominal"
]

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?")
_ISO_TIME = re.compile(r"\d\d:\d\d(?::\d\d(?:\.\d+)?)?")
_INTERVAL = re.compile(r"([(\[])(\S+), (\S+)([)\]])")
GAP_MARKS = frozenset(["?", ".", "na", "n/a", "#n/a", "null"])


def plain(value: Any) -> Any:
    """Return the one Python value that stands for all spellings of `value`.

    A gap or blank text is None, text loses its outer spaces, 1.0 is 1, a date is its
    midnight, and an object with no plain form, such as an interval, is its text.
    """
    if isinstance(value, str):
        return str.strip(value) or None
    if type(value) is datetime:
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, np.timedelta64):
        number: Any = value
        if number != number:
            return None
        is_integer = abs(number) < np.inf and number == int(number)
        return int(number) if is_integer else float(number)
    import pandas as pd  # here, so that a model can be drawn without it

    if pd.isna(value) is True:
        return None
    if isinstance(value, timedelta | np.timedelta64):
        return pd.Timedelta(value).floor("us").to_pytimedelta()
    if isinstance(value, date | np.datetime64):
        return pd.Timestamp(value).to_pydatetime(warn=False)
    if isinstance(value, time):
        return value.replace(tzinfo=None)
    if is_calendar_interval(value) and not value.months:
        return timedelta(days=value.days, microseconds=value.nanoseconds // 1000)
    if isinstance(value, bytes):
        return plain(value.decode(errors="backslashreplace"))
    if isinstance(value, complex | np.complexfloating):
        raise ValueError(f"Complex data not supported: found {value!r}.")
    return str(value)


def is_calendar_interval(value: Any) -> bool:
    """Whether `value` is an Arrow interval, or what `to_pandas` converts one to."""
    is_offset = set(getattr(value, "kwds", ())) == {"months", "days", "nanoseconds"}
    return is_offset or type(value).__name__ == "MonthDayNano"


def is_whole(value: Any, least: float = -math.inf) -> bool:
    """Return whether `value` is an integer, not a boolean, and at least `least`."""
    is_integer = isinstance(value, int | np.integer) and not isinstance(value, bool)
    return is_integer and bool(value >= least)


def check_whole(name: str, value: Any, least: int) -> None:
    """Refuse an argument that is not an integer of at least `least`."""
    if not is_whole(value, least):
        raise ValueError(
            f"{name} must be an integer of at least {least}, not {value!r}."
        )


def is_number(value: Any, least: float = 0, most: float = math.inf) -> bool:
    """Return whether `value` is a real number in this closed range."""
    is_real = isinstance(value, float | np.floating) or is_whole(value)
    return bool(is_real and least <= value <= most)


def kind_of(value: object) -> Kind:
    """Return the kind of column that a plain value belongs in."""
    if isinstance(value, str):
        return "nominal"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, datetime):
        return "datetime"
    if isinstance(value, time):
        return "time"
    return "duration" if isinstance(value, timedelta) else "numeric"


def since_midnight(value: Any) -> Any:
    """Return a time of day as a duration, and any other value as it is."""
    if isinstance(value, time):
        return datetime.combine(date.min, value) - datetime.min
    return value


def composed(value: object) -> object:
    """Return one form for text that Unicode can spell two ways, as it can an accent."""
    return normalize("NFC", value) if isinstance(value, str) else value


def sort_levels(values: set[Any]) -> tuple[Any, ...]:
    """Sort plain values, kind by kind if need be, keeping one spelling of each."""
    try:
        ordered = sorted(values)
    except TypeError:
        ordered = sorted(values, key=lambda value: (kind_of(value), str(value)))
    return tuple({composed(value): value for value in ordered}.values())


def find_lookalikes(values: Iterable[object]) -> tuple[str, str] | None:
    """Return two texts that differ only in case, letter width or a final full stop.

    Single characters are passed over, since "a" and "A" are usually meant to differ.
    """
    first: dict[str, str] = {}
    for text in values:
        if isinstance(text, str) and len(text) > 1:
            key = normalize("NFKC", text).casefold().removesuffix(".")
            if first.setdefault(key, text) != text:
                return first[key], text
    return None


def marks_gap(value: object) -> bool:
    """Whether a plain value is text that stands for a gap among numbers or dates."""
    return isinstance(value, str) and value.lower() in GAP_MARKS


def parse(text: str) -> object:
    """Return the number, truth value or ISO time that `text` spells, or else `text`."""
    if (moment := parse_iso(text)) is not text:
        return moment
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if "_" in text:  # which Python alone allows in a number
        return text
    for reader in (int, float, datetime.fromisoformat):
        with suppress(ValueError):
            return plain(reader(text))
    return text


def parse_iso(text: str) -> object:
    """Return the date or time that `text` spells as ISO 8601 usually is, or `text`."""
    try:
        if _ISO_DATE.fullmatch(text):
            return datetime.fromisoformat(text)
        return time.fromisoformat(text) if _ISO_TIME.fullmatch(text) else text
    except ValueError:
        return text


def parse_interval(value: object) -> tuple[object, ...] | None:
    """Return the brackets and ends of text such as "(0, 10]", or else None."""
    match = _INTERVAL.fullmatch(value) if isinstance(value, str) else None
    return tuple(map(parse, match.groups())) if match else None


def zone_name(zone: tzinfo | None) -> str | None:
    """Return a name that pandas can read back, which is UTC for a zone without one."""
    if zone is None:
        return None
    if isinstance(zone, timezone):
        return str(timezone(zone.utcoffset(None)))
    return getattr(zone, "key", None) or getattr(zone, "zone", None) or str(UTC)


def list_some(values: Sequence[object], limit: int = 5) -> str:
    """List the first few values for a message."""
    shown = ", ".join(map(repr, values[:limit]))
    return shown if len(values) <= limit else f"{shown} and {len(values) - limit} more"

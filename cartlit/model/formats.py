"""Numbers, labels and counts as text."""

import math
import re
from functools import lru_cache
from typing import Any

import numpy as np

from cartlit.model.schema import Column

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_NOISE_PLACES = 12  # beyond these, a sum of many shares holds only rounding errors


def format_number(x: float) -> str:
    """Return a number to four digits, with all of its whole part."""
    if -999 < x < 999:
        return f"{x:z.4g}"
    if math.isnan(x):
        return "missing"
    return format_in_full(round(x) if 1e3 <= abs(x) < 1e15 else float(f"{x:.4g}"))


def _to_scale(x: float, scale: float) -> str:
    """Return a number to four digits, or to more if those would hide `scale`."""
    if 0 < scale < abs(x) / 100:
        return format_in_full(round(float(x), 2 - math.floor(math.log10(scale))))
    return format_number(x)


def format_rate(rate: float) -> str:
    """Return a probability, with enough digits to show how far it is from 0 and 1."""
    return _to_scale(rate, 1 - rate)


def format_estimate(value: float, spread: float) -> str:
    """Return a prediction, with enough digits for targets of this spread."""
    if 0.98 < value < 1:  # the mean of 0s and 1s is a rate
        below_one = round(1 - value, _NOISE_PLACES)
        spread = below_one if 0 < below_one < spread else spread
    return _to_scale(value, spread)


def format_percent(share: float) -> str:
    """Return a percentage, with enough digits to show how far it is from 0 and 100."""
    edge = round(min(abs(share), abs(1 - share)), _NOISE_PLACES)
    places = max(1, -1 - math.floor(math.log10(edge))) if edge > 0 else 1
    return f"{share:z.{places}%}"


def format_in_full(x: float) -> str:
    """Return a number in the fewest digits that read back as the very same."""
    if math.isinf(x):
        return "infinite" if x > 0 else "negatively infinite"
    return repr(float(x) + 0.0).removesuffix(".0")


def format_label(value: object) -> str:
    """Return a level, class or time as text; a midnight is just its date."""
    return str(value).removesuffix(" 00:00:00") if _is_time(value) else str(value)


def _is_time(value: object) -> bool:
    return hasattr(value, "hour") or hasattr(value, "days")


def format_value(column: Column, number: float) -> str:
    """Return an encoded value, unrounded, in its column's own terms."""
    if math.isnan(number):
        return "missing"
    if column.kind == "numeric":
        return format_in_full(number)
    return format_label(column.decode(number))


def format_threshold(column: Column, threshold: float) -> str:
    """Return a finite cut, so that just the values up to the text are up to the cut."""
    if column.kind == "numeric":
        return format_in_full(threshold)
    cut: Any = column.decode(threshold)
    if column.kind in ("datetime", "duration") and column.encode(cut) > threshold:
        cut -= np.timedelta64(1, "ns")  # it fell between two nanoseconds
    return format_label(cut)


def format_levels(
    column: Column, codes: list[int], max_levels: int | None = None
) -> str:
    """Return a set of levels in braces, quoting any that would read as several."""
    names = [format_label(column.levels[code]) for code in codes[:max_levels]]
    names = [repr(name) if set(name) & set(",{}\n") else name for name in names]
    if len(names) < len(codes):
        names.append(f"+{len(codes) - len(names)} more")
    return "{" + ", ".join(names) + "}"


@lru_cache(1024)
def count_rows(count: float) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"{count:,.0f} row{'' if count == 1 else 's'}"


def count_leaves(n_leaves: int) -> str:
    """Return "1 leaf" or "5 leaves"."""
    return "1 leaf" if n_leaves == 1 else f"{n_leaves:,} leaves"


def one_line(text: str) -> str:
    """Return `text` with its line breaks and control characters spelt out."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)

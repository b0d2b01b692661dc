"""Read the cuts and levels that a user gives or types, and write them as Python."""

import math
import re
from collections.abc import Iterable
from typing import Any

from cartlit.model.formats import format_label, format_value
from cartlit.model.schema import Column
from cartlit.widgets.builder.refusal import RefusedError

_GROUPED = re.compile(r"\s*[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*")


def read_value(column: Column, value: Any) -> float:
    """Return the number that encodes a value of a column."""
    try:
        number = column.encode(
            _read_text(column, value) if isinstance(value, str) else value
        )
    except (ValueError, TypeError):
        number = math.nan
    if math.isfinite(number):
        return number
    wanted = f"{column.kind} values"
    if column.levels:
        wanted = f"its levels, such as {format_label(column.levels[0])}"
    elif column.kind == "numeric":
        wanted = "numbers, such as 1.5 or 1,500"
    raise RefusedError(
        f"{value!r} is not a value of {column.name}, which holds {wanted}."
    )


def _read_text(column: Column, text: str) -> Any:
    if column.kind == "numeric" and _GROUPED.fullmatch(text):
        return text.replace(",", "")
    if column.kind not in ("duration", "datetime"):
        return text
    import pandas as pd  # here, so that other columns can be split without it

    if column.kind == "duration":
        return pd.Timedelta(text)
    moment = pd.Timestamp(text)
    return moment.tz_localize(column.timezone) if moment.tz is None else moment


def read_levels(column: Column, levels: Any) -> list[int]:
    """Return the codes of one level, or of several."""
    is_several = isinstance(levels, Iterable) and not isinstance(levels, str)
    levels = levels if is_several else [levels]
    return [int(read_value(column, each)) for each in levels]


def value_code(column: Column, number: float) -> str:
    """Return an encoded value as Python that `read_value` reads back."""
    value = column.decode(number)
    if column.kind == "numeric":
        return format_value(column, number)
    return repr(value if isinstance(value, str | int | float) else format_label(value))


def levels_code(column: Column, codes: Iterable[int]) -> str:
    """Return some levels as a list."""
    return f"[{', '.join(value_code(column, code) for code in codes)}]"

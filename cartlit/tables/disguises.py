"""Text that stands for numbers or dates: read where it can mean only one thing."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse, islice
from typing import Any

from cartlit.exceptions import ColumnTypeWarning, warn
from cartlit.model.date_text import parse_datetime, parse_time
from cartlit.model.values import kind_of, marks_gap, parse, parse_iso
from cartlit.tables.date_formats import (
    describe_unparsed_date,
    infer_date_formats,
    resembles_date,
)

# Text with no more distinct values than this may be meant as levels, whatever it reads
# as. A handful, such as "1", "2" and "3+", loses too little by it to draw a warning.
FEW_LEVELS = 20
_HANDFUL = 4
# More endings than this are labels, as those of seats are, and not units.
_MOST_UNITS = 3

_SYMBOL = r"(?:[A-Z]{0,2}[$£€¥₹₩₽]|USD|EUR|GBP|CHF|JPY|CNY|kr\.?|zł|元|%)?"
_SIGN = r"[-+\u2212]?"
_NUMBER = re.compile(
    r"(?!\d+\.\d\d?\.\d)"  # a version, such as 1.2.3
    rf"\(?{_SIGN}{_SYMBOL}\s?{_SIGN}[.,]?\d[\d.,'\u2019\s]*(?:[eE][-+]?\d+)?"
    rf"{_SYMBOL}(?P<unit>(?:[^\W\d_]|[°/]){{1,12}}\.?)?[-)]?"
)
_LEADING_ZERO = re.compile(r"[-+]?0\d")
# Testing for a date is slow, so at most this many categories are tested.
_DATE_SAMPLE_SIZE = 200
_DATE_REMEDY = "pandas.to_datetime with a format, or pandas.to_timedelta"
_NUMBER_REMEDY = "pandas.to_numeric, or read_csv's decimal, thousands and na_values"


def recover(
    name: str, cells: list[Any], has_spaces: bool
) -> tuple[list[Any], tuple[str, ...]]:
    """Parse distinct plain values as times or numbers, if they all are.

    Return the values, and the formats of any dates that are not in ISO 8601.
    """
    if (times := _read_all(cells, _parse_iso_or_time, "datetime", "time")) is not None:
        return times, ()
    if (numbers := _read_all(cells, parse, "numeric")) is not None:
        return numbers if _are_numbers(cells, numbers, has_spaces) else cells, ()
    # Text beside real dates is what a spreadsheet in another locale failed to parse,
    # and then those dates have day and month swapped. So every value must be text.
    if not set(map(type, cells)) <= {str, type(None)}:
        return cells, ()
    texts = (cell for cell in cells if cell is not None and not marks_gap(cell))
    if formats := infer_date_formats(name, texts):
        return [cell and parse_datetime(cell, formats) for cell in cells], formats
    return cells, ()


def _parse_iso_or_time(text: str) -> object:
    value = parse_iso(text)
    return (parse_time(text) or text) if value is text else value


def _are_numbers(cells: list[Any], numbers: list[Any], has_spaces: bool) -> bool:
    """Whether a CSV reader left `numbers` as text only because of missing values.

    It does so if one is a cell of spaces, or a marker such as "?". Other numbers were
    made text on purpose.
    """
    present = [number for number in numbers if number is not None]
    # "01" and "1" are two codes, but "4" and "4.0" are one number.
    if len(set(present)) < len(present) and any(
        _LEADING_ZERO.match(str(cell)) for cell in cells
    ):
        return False
    # Beside one or two numbers a marker is better as a category: no order is lost.
    return has_spaces or (len(present) > 2 and any(map(marks_gap, cells)))


def _read_all(cells: list[Any], read: Any, *kinds: str) -> list[Any] | None:
    """Read every text, or return None at the first value that is of another kind."""
    values, found = [], None
    for cell in cells:
        value = cell
        if isinstance(cell, str):
            value = None if marks_gap(cell) else read(cell)
        if value is not None:
            kind = kind_of(value)
            if kind not in kinds or kind != (found := found or kind):
                return None
        values.append(value)
    return values if found else None


def point_out_disguised(name: str, levels: Sequence[object]) -> None:
    """Refuse levels that are probably numbers or dates, or warn if they are few."""
    if len(levels) <= _HANDFUL:
        return
    sample = [*map(str, levels[:: len(levels) // _DATE_SAMPLE_SIZE + 1])]
    if _are_mostly_dates(sample):
        what, remedy = "dates or times", _DATE_REMEDY
        cause = describe_unparsed_date([*map(str, levels)])
    elif _are_mostly_numbers(levels):
        what, remedy = "numbers", _NUMBER_REMEDY
        odd = (text for text in map(str, levels) if parse(text) == text)
        cause = repr(next(odd, str(levels[0])))
    else:
        return
    message = (
        f"Column {name!r} is text, but most of its {len(levels)} values read as "
        f"{what}; it holds {cause}. Either convert it to {what} ({remedy}), or, if "
        "these are categories, name it in categorical_features or give it a "
        "categorical dtype."
    )
    if len(levels) > FEW_LEVELS:
        raise ValueError(message)
    warn(f"{message} For now they are levels, without an order.", ColumnTypeWarning)


def _are_mostly_dates(texts: list[str]) -> bool:
    misses = filterfalse(resembles_date, texts)
    return next(islice(misses, max(1, len(texts) // 10), None), None) is None


def _are_mostly_numbers(levels: Sequence[object]) -> bool:
    misses_left = max(1, len(levels) // 10)
    units: Counter[str] = Counter()
    for level in levels:
        match = _NUMBER.fullmatch(str(level))
        misses_left -= match is None
        if misses_left < 0:
            return False
        if match and match.lastgroup:
            units[match["unit"]] += 1
    return sum(n for _, n in units.most_common()[_MOST_UNITS:]) <= misses_left

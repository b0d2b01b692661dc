"""Infer the `strptime` formats of a text column, with pandas' format inference."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from statistics import median_low

from pandas.tseries.api import guess_datetime_format

from cartlit.model.date_text import normalize_date_text, parse_datetime, parse_time
from cartlit.model.values import marks_gap

# pandas infers no format for these, or for most other dates without a day.
_MONTH_FORMATS = ("%b %Y", "%B %Y", "%b-%Y", "%b%Y", "%Y-%b", "%Y/%m", "%m/%Y", "%m-%Y")
# A format's directives, in order: a date, and optionally a time and a UTC offset.
_DIRECTIVES = re.compile(
    r"Y[mbB]|[aA]?(Y[mbB]d|d[mbB]Y|[mbB]dY)((HM(Sf?)?|I(M(Sf?)?)?p)z?)?"
)
_MASK_DIGITS = str.maketrans("0123456789", "1" * 10)
_SAMPLE_FIELDS = {"1": "11", "1111": "2011", "11111111": "20111111"}
_CALENDAR_VERSION = re.compile(r"\d{4}\.(\d\.\d+|\d+\.\d)")
# Outside this range, text such as "4711-10-12" is a code.
_PLAUSIBLE_YEARS = range(1700, 2200)
# From the hour to the end of the text, except for a final year.
_TIME_PART = re.compile(r"(?<=\d)[ T_:,]+\d\d?[-:.]\d\d.*?(?= \d{4}$|$)|T\d\d$")
_TIME_OR_DURATION = re.compile(r"(?i)(\d+ days?,? )?\d\d?:\d\d(:[\d.]+)?( ?[ap]m)?")


def infer_date_formats(name: str, texts: Iterable[str]) -> tuple[str, ...]:
    """Return the formats that parse all the distinct `texts`, or () if there are none.

    Raise ValueError if they are dates, but do not settle the order of day and month.
    """
    guesses = {}
    for text in texts:
        guesses[text] = _guess_formats(text)
        if not guesses[text]:
            return ()
    formats = set[str]().union(*guesses.values())
    month_first, day_first = sorted(formats), sorted(map(_swap_day_and_month, formats))
    has_two_orders = month_first != day_first

    dates: list[datetime] = []
    evidence: dict[str, str] = {}  # one text for each way of being parsed
    for text in guesses:
        by_month = parse_datetime(text, month_first)
        by_day = parse_datetime(text, day_first) if has_two_orders else by_month
        if (date := by_month or by_day) is None:
            return ()
        dates.append(date)
        if by_month != by_day:
            order = "both" if by_month and by_day else "month" if by_month else "day"
            evidence.setdefault(order, text)
    if not _are_plausible_dates(dates, formats):
        return ()

    if "day" in evidence and "month" in evidence:
        raise ValueError(
            f"Column {name!r} mixes day-first dates such as {evidence['day']!r} with "
            f"month-first dates such as {evidence['month']!r}. Convert each part with "
            "pandas.to_datetime and its own format."
        )
    if "day" in evidence or "month" in evidence:
        return tuple(day_first if "day" in evidence else month_first)
    if not evidence:  # as in 01/01/2024: both orders agree, so both remain possible
        return tuple(sorted({*month_first, *day_first}))
    if len(dates) == 1:  # a constant column is never split on
        return ()
    raise ValueError(
        f"Column {name!r} holds ambiguous dates such as {evidence['both']!r}: no value "
        "shows whether the day or the month is first. Convert it with "
        "pandas.to_datetime(..., dayfirst=True) or dayfirst=False, or, if these are "
        "categories, name it in categorical_features."
    )


def resembles_date(text: str) -> bool:
    """Whether `text` looks like a date, time or duration, even an ambiguous one."""
    if _TIME_OR_DURATION.fullmatch(text):
        return True
    fields = re.findall(r"\d+|[A-Za-z]+", _TIME_PART.sub("", text))
    if _CALENDAR_VERSION.fullmatch(text) or not 2 <= len(fields) <= 4:
        return False
    if len(fields) == 2 and all(map(str.isdigit, fields)):  # "10-12" has no year
        candidates = [text]
    else:  # the year is at either end, and may have two digits
        orders = (" ".join(fields), " ".join(reversed(fields)))
        candidates = [re.sub(r"\b\d\d$", "2000", order) for order in orders]
    dates = map(_parse_in_either_order, candidates)
    return any(date and date.year in _PLAUSIBLE_YEARS for date in dates)


def describe_unparsed_date(texts: list[str]) -> str:
    """Name a value that keeps `texts` from being parsed as dates, and the cause."""
    unparsed = (
        text
        for text in texts
        if not (marks_gap(text) or parse_time(text) or _parse_in_either_order(text))
    )
    if (text := next(unparsed, None)) is None:
        return f"{texts[0]!r}, and its values are ambiguous or of mixed types"
    if resembles_date(text) and not re.search(r"\d{4}|^[^-/.]*:", text):
        return f"{text!r}, which has no four-digit year"
    return f"{text!r}, which is not a valid date or time in a known format"


def _parse_in_either_order(text: str) -> datetime | None:
    formats = _guess_formats(text)
    return parse_datetime(text, formats) or parse_datetime(
        text, map(_swap_day_and_month, formats)
    )


def _are_plausible_dates(dates: list[datetime], formats: set[str]) -> bool:
    # The median ignores a sentinel such as 9999-12-31.
    if not dates or median_low(date.year for date in dates) not in _PLAUSIBLE_YEARS:
        return False
    # "2010-11" may be a season, a week or a term, unless all twelve months occur.
    lacks_day = any("%m" in each and "%d" not in each for each in formats)
    return not lacks_day or len({date.month for date in dates}) == 12


def _swap_day_and_month(date_format: str) -> str:
    return re.sub(r"^([^Y]*)%m(\W+)%d", r"\1%d\2%m", date_format)


def _guess_formats(text: str) -> tuple[str, ...]:
    """Return the month-first formats for the layout of `text`, whatever its digits."""
    layout = text.translate(_MASK_DIGITS)
    if "1111" not in layout or _CALENDAR_VERSION.fullmatch(text):
        return ()
    return _guess_layout_formats(layout)


@lru_cache(maxsize=1024)
def _guess_layout_formats(layout: str) -> tuple[str, ...]:
    # pandas' guess depends on the values: it fails on "PM" and "JAN", and warns of a
    # day above 12. So it gets a sample date in the same layout.
    sample = re.sub("1+", lambda run: _SAMPLE_FIELDS.get(run[0], run[0]), layout)
    sample = re.sub("[A-Za-z]{3,}", lambda word: word[0].title(), sample)
    sample = normalize_date_text(re.sub(r"(?i)[ap]m\b", "AM", sample))
    if formats := [each for each in _MONTH_FORMATS if parse_datetime(sample, [each])]:
        return tuple(formats)
    guessed = guess_datetime_format(sample) or ""
    if not _DIRECTIVES.fullmatch("".join(re.findall("%(.)", guessed))):
        return ()
    # Without ":" or "T", "20210105" and "20210105-0001" may be identifiers.
    if "%Y%m" in guessed and not {":", "T"} & set(guessed):
        return ()
    # "May" is both a full and an abbreviated name.
    return tuple({guessed.replace("%b", "%B"), guessed.replace("%B", "%b")})

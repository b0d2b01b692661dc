"""Parse one date or time of day that is not in ISO 8601 form."""

import re
from collections.abc import Iterable
from datetime import datetime, time
from itertools import compress

# Minutes need two digits, or the ratio "16:9" would be a time.
_TIME = re.compile(r"(?i)\d\d?(:\d\d)?(:\d\d)?((?<=:\d\d:\d\d)\.\d+)?( )?([ap]m)?")
_TIME_DIRECTIVES = (":%M", ":%S", ".%f", " ", "%p")  # one for each group of _TIME
_ALIASES = {"utc": "Z", "gmt": "Z", "sept": "Sep"}
_ALIAS = re.compile(rf"(?i)\b({'|'.join(_ALIASES)})\b")


def normalize_date_text(text: str) -> str:
    """Replace the words that `strptime` rejects or ignores with ones that it parses."""
    return _ALIAS.sub(lambda word: _ALIASES[word[0].casefold()], text)


def parse_datetime(text: str, formats: Iterable[str]) -> datetime | None:
    """Return the value of `text`, or None if no format matches or two disagree."""
    text, dates = normalize_date_text(text), set()
    for date_format in formats:
        try:
            dates.add(datetime.strptime(text, date_format))
        except ValueError:
            continue
    return dates.pop() if len(dates) == 1 else None


def parse_time(text: str) -> time | None:
    """Return the time of day in text such as "8:00" or "8:00 PM", or else None."""
    match = _TIME.fullmatch(text)
    if not match or not (match[1] or match[5]):
        return None
    directives = compress(_TIME_DIRECTIVES, match.groups())
    parsed = parse_datetime(text, [("%I" if match[5] else "%H") + "".join(directives)])
    return None if parsed is None else parsed.time()

"""Measure, wrap and write the text of an SVG drawing."""

import html
import math
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from cartlit.display.palette import INK

FONTS = "Helvetica,Arial,Liberation Sans,DejaVu Sans Condensed,sans-serif"
SIZE = 11
MAX_WORD_EMS = 16  # room for any number or time, which must not be broken

# Widths in ems, close to those of all the `FONTS`.
_WIDTHS = {
    0.24: "ijl'|",
    0.29: " !,./:;I[\\]ft·",
    0.35: '"()-r`{}*',
    0.51: "Jcksvxyz",
    0.68: "&ABEFKLPSTVXYZ",
    0.75: "CDGHNOQRUw≤≥<>=±",
    0.88: "%MWm@…→←",
}
_EMS = {letter: width for width, letters in _WIDTHS.items() for letter in letters}
# What XML forbids, and what would break or reverse a line.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# After a space that follows no operator, and between the words of an identifier.
_WORD_BOUNDARY = re.compile(
    r"(?<=[^≤≥<>=] )(?=\S)|(?<=\w_)(?=[^\W_])|(?<=[a-z])(?=[A-Z][a-z])"
    r"|(?<=[^\W\d][-/.])(?=[^\W\d])"
)


def printable(text: str) -> str:
    """Spell out control characters as Python does."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def escape(text: str) -> str:
    """Return `text` as the content of an XML element."""
    return html.escape(printable(text), quote=False)


@cache
def _ems(letter: str) -> float:
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return _EMS.get(unicodedata.normalize("NFD", letter)[0], 0.57)


def _find_breaks(text: str) -> list[int]:
    """Return the indices at which a line may end, in ascending order."""
    ideographs = {
        index
        for index, letter in enumerate(text)
        if _ems(letter) == 1 and unicodedata.category(letter) == "Lo"
    }
    words = {match.start() for match in _WORD_BOUNDARY.finditer(text)}
    return sorted({0, len(text)} | words | ideographs)


class Line(NamedTuple):
    """One line of text."""

    text: str
    size: float = SIZE
    colour: str = INK
    bold: bool = False

    @property
    def width(self) -> float:
        """The width in pixels, to which `svg` holds whichever font the reader has."""
        # The built-in `sum` rounds differently from Python 3.12 on.
        ems = math.fsum(map(_ems, printable(self.text)))
        return ems * self.size * (1.09 if self.bold else 1.0)

    @property
    def height(self) -> float:
        """The distance to the next line."""
        return round(self.size * 1.3)

    def wrapped(self, width: float) -> list["Line"]:
        """Break the text into lines of `width`, preferably after commas.

        Nothing is omitted, since any word of a name may be the one that negates it. A
        word wider than `width` overflows, unless it is also wider than `MAX_WORD_EMS`.
        """
        if self.width <= width:
            return [self]
        text, lines, start = self.text, [], 0
        widths = (self._replace(text=letter).width for letter in text)
        offsets, breaks = [0.0, *accumulate(widths)], _find_breaks(text)
        while start < len(text):
            limit = max(bisect_right(offsets, offsets[start] + width) - 1, start + 1)
            limit += text.startswith(" ", limit)  # a trailing space is not drawn
            index = bisect_right(breaks, limit)
            end = breaks[index - 1]
            comma = text.rfind(", ", start + (limit - start) // 3, limit)
            if comma >= 0 and limit < len(text):
                end = comma + 2
            elif end <= start:
                word_width = offsets[breaks[index]] - offsets[start]
                end = breaks[index] if word_width <= MAX_WORD_EMS * self.size else limit
            lines.append(self._replace(text=text[start:end].strip(" ")))
            start = end
        return lines

    def svg(self, centre: float, top: float) -> str:
        """Return the line as an element."""
        style = f' font-size="{self.size:g}"' if self.size != SIZE else ""
        style += f' fill="{self.colour}"' if self.colour != INK else ""
        style += ' font-weight="bold"' if self.bold else ""
        return (
            f'<text x="{px(centre)}" y="{px(top + self.size)}"{style} '
            f'textLength="{px(self.width)}" lengthAdjust="spacingAndGlyphs">'
            f"{escape(self.text)}</text>"
        )


def wrap_lines(lines: Iterable[Line], width: float) -> list[Line]:
    """Wrap each of `lines` to `width`."""
    return [part for line in lines for part in line.wrapped(width)]


def px(length: float) -> str:
    """Write a length to a tenth of a pixel."""
    return f"{length:.1f}".removesuffix(".0")


def box(x: float, y: float, width: float, height: float, style: str) -> str:
    """Return a rectangle with the attributes in `style`."""
    return (
        f'<rect x="{px(x)}" y="{px(y)}" width="{px(width)}" height="{px(height)}" '
        f"{style}/>"
    )

"""What the small charts in a drawing are made of. Each is centred on x = 0."""

from typing import NamedTuple

import numpy as np

from cartlit.core.sides import LEFT
from cartlit.display.palette import INK, MUTED, tint
from cartlit.display.ranges import Range, fraction
from cartlit.display.text import Line, px
from cartlit.model.formats import format_number

WIDTH, HEIGHT = 136, 44
N_BINS = 22
TICK_SIZE = 9

#: A position, as a fraction of the axis, and the lines of its label.
Tick = tuple[float, list[Line]]


class Chart(NamedTuple):
    """A piece of SVG whose top is at y = 0."""

    markup: str
    width: float
    height: float

    def svg(self, centre: float, top: float) -> str:
        """Return the chart as an element, with a margin above."""
        shift = f"translate({px(centre)} {px(top + 3)})"
        return f'<g transform="{shift}">{self.markup}</g>'


class Axis(NamedTuple):
    """Where a node's rows fall along a chart, in fractions of its width.

    Rows are counted between `edges`; `places` is NaN for a row that is not shown.
    """

    places: np.ndarray
    edges: np.ndarray
    cut: float
    ticks: list[Tick]
    first_side: int = LEFT  # where the rows before the cut go
    has_slots: bool = True  # for levels, each of whose rows are at one place


def bars(
    edges: np.ndarray,
    counts: np.ndarray,
    colours: list[str],
    width: float,
    height: float,
) -> str:
    """Stack `counts`, which has a row per colour and a column per bin."""
    totals = counts.sum(axis=0)
    # A bar of one row among thousands must still show.
    bar_heights = np.maximum(height * totals / max(totals.max(), 1), 1)
    heights = counts * bar_heights / np.maximum(totals, 1)
    tops = height - heights.cumsum(axis=0)
    widths = 0.84 * width * np.diff(edges)
    lefts = width * ((edges[:-1] + edges[1:]) / 2 - 0.5) - widths / 2
    paths = []
    for colour, own_tops, own_heights in zip(colours, tops, heights):
        steps = "".join(
            f"M{px(lefts[k])} {px(own_tops[k])}h{px(widths[k])}"
            f"v{px(own_heights[k])}h-{px(widths[k])}z"
            for k in np.flatnonzero(own_heights)
        )
        if steps:
            paths.append(f'<path d="{steps}" fill="{colour}"/>')
    return "".join(paths)


def grey_bars(axis: Axis, places: np.ndarray) -> str:
    """Return the histogram of some rows' places, whatever their targets."""
    counts = np.histogram(places, axis.edges)[0][None]
    return bars(axis.edges, counts, [tint(MUTED, 0.6)], WIDTH, HEIGHT)


def draw_tick_labels(ticks: list[Tick], width: float, top: float) -> tuple[str, float]:
    """Return the labels under an axis, kept within its `width`, and their height."""
    markup, height = "", 0.0
    for position, lines in ticks:
        for index, line in enumerate(lines):
            limit = (width - line.width) / 2
            x = min(max(width * (position - 0.5), -limit), limit)
            markup += line.svg(x, top + index * line.height) if line.text else ""
            height = max(height, (index + 1) * line.height)
    return markup, height


def x_at(place: float) -> str:
    """Return the coordinate of a place on an `Axis`."""
    return px(WIDTH * (place - 0.5))


def rule(steps: str, colour: str, width: float, is_dashed: bool = False) -> str:
    """Return a line."""
    dashes = ' stroke-dasharray="2"' * is_dashed
    return f'<path d="{steps}" stroke="{colour}" stroke-width="{width}"{dashes}/>'


def draw_marker(value: float, scale: Range, width: float, height: float) -> str:
    """Return a line at `value`, or an arrowhead at the end if it is beyond `scale`."""
    x = px(width * (float(fraction(value, scale)) - 0.5))
    if scale[0] <= value <= scale[1]:
        return rule(f"M{x} -1V{height + 1}", INK, 1.5)
    length = 5 if value > scale[1] else -5
    return f'<path d="M{x} {px(height / 2 - 4)}v8l{length} -4z" fill="{INK}"/>'


def format_range(scale: Range, signs: tuple[str, str]) -> str:
    """Return a scale as "0 to ≥ 20", given its `get_tail_signs`."""
    return " to ".join(sign + format_number(end) for sign, end in zip(signs, scale))

"""The chart of a split: where a node's rows fall along its column."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cartlit.core.sides import LEFT, RIGHT
from cartlit.display.marks import (
    HEIGHT,
    N_BINS,
    TICK_SIZE,
    WIDTH,
    Axis,
    Chart,
    Tick,
    draw_tick_labels,
    grey_bars,
    rule,
    x_at,
)
from cartlit.display.palette import ACCENT, MUTED, PAPER
from cartlit.display.ranges import Range, bulk_range, fraction, get_tail_signs
from cartlit.display.scene import Scene
from cartlit.display.text import Line
from cartlit.model.formats import format_number, format_value
from cartlit.model.schema import Column
from cartlit.model.splits import Split

MAX_TICK_LINES = 3
MAX_BARS = 40
DAY = 86_400e6  # in microseconds, as times are encoded


class Bins(NamedTuple):
    """The bars of a histogram over `span`, of which the end ones hold the tails.

    `edges`, and the `places` of the values, are fractions of `span`; a gap is at NaN.
    `signs` go before the labels of the two ends, and say if values lie beyond.
    """

    span: Range
    edges: np.ndarray
    places: np.ndarray
    signs: tuple[str, str]


def bin_numbers(values: np.ndarray, n_bins: int, cut: float | None = None) -> Bins:
    """Spread a column's values over bars, however skewed they are.

    With a `cut`, bins run outwards from it, so that no bar holds rows of both sides.
    """
    span = bulk_range(values, cut)
    places, edges = fraction(values, span), np.linspace(0, 1, n_bins + 1)
    if cut is not None:
        at = float(fraction(cut, span))
        n_below = max(1, round(at * n_bins))
        edges = np.r_[
            np.linspace(0, at, n_below + 1),
            np.linspace(at, 1, max(1, n_bins - n_below) + 1)[1:],
        ]
        places[(places == at) & (values <= cut)] = max(at - 1e-9, 0)
    return Bins(span, edges, places, get_tail_signs(values, span))


def evidence(scene: Scene, node: int) -> Chart:
    """Return the chart of a split's column among the node's rows, with the cut."""
    assert scene.table is not None
    split, rows = scene.nodes[node].split, scene.rows(node)
    values = scene.table[rows, split.position].astype(np.float64)
    is_lit = scene.row is not None and node in scene.path
    if scene.row is not None and is_lit:
        values = np.append(values, scene.row[split.position])
    if split.kind == "cut" and not split.column.n_codes:
        axis = _number_axis(split, values)
    else:
        axis = _level_axis(split, values)

    places = axis.places[: len(rows)]
    rows, places = rows[~np.isnan(places)], places[~np.isnan(places)]
    if scene.target is None:
        markup = grey_bars(axis, places)
    else:
        children = scene.children[node]
        markup = scene.look.marks(axis, rows, places, children)

    markup += rule(f"M{-WIDTH // 2} {HEIGHT}h{WIDTH}", MUTED, 0.6)
    markup += rule(f"M{x_at(axis.cut)} -1V{HEIGHT + 2}", ACCENT, 1.5)
    if is_lit and not np.isnan(axis.places[-1]):
        markup += (
            f'<circle cx="{x_at(axis.places[-1])}" cy="{HEIGHT - 1}" r="4" '
            f'fill="{ACCENT}" stroke="{PAPER}" stroke-width="1.5"/>'
        )
    labels, label_height = draw_tick_labels(axis.ticks, WIDTH, HEIGHT + 3)
    return Chart(markup + labels, WIDTH, HEIGHT + 6 + label_height)


def _number_axis(split: Split, values: np.ndarray) -> Axis:
    is_binary = np.array_equal(np.unique(values[~np.isnan(values)]), (0, 1))
    if is_binary and 0 <= split.threshold < 1:
        ticks = _fit_ticks(["0", "1"], [0.25, 0.75])
        return Axis(0.25 + values / 2, np.linspace(0, 1, 3), 0.5, ticks)
    span, edges, places, signs = bin_numbers(values, N_BINS, split.threshold)
    low, high = (_axis_end(split.column, end, span) for end in span)
    ticks = _fit_end_ticks(signs[0] + low, signs[1] + high)
    cut = float(fraction(split.threshold, span))
    return Axis(places, edges, cut, ticks, has_slots=False)


def _axis_end(column: Column, end: float, span: Range) -> str:
    if column.kind == "numeric":
        return format_number(end)
    text = format_value(column, end)
    # There is room for a date or a time, but not for both.
    if column.kind == "datetime":
        day, _, time = text.partition(" ")
        return time[:8] if time and span[1] - span[0] < DAY else day
    if column.kind == "time":
        return text[:8]
    return text.removeprefix("0 days ")


def _level_axis(split: Split, values: np.ndarray) -> Axis:
    """Give each level a slot: nominal ones by side, and others in their own order."""
    if split.kind == "missing":
        ticks = _fit_ticks(["present", "missing"], [0.25, 0.75])
        places, edges = 0.25 + np.isnan(values) / 2, np.linspace(0, 1, 3)
        return Axis(places, edges, 0.5, ticks, RIGHT - split.gap_side)

    column, n_low = split.column, len(split.levels_on(LEFT))
    codes = split.levels_on(LEFT) + split.levels_on(RIGHT)
    slots = np.full(column.n_codes + 1, np.nan)
    slots[codes] = (np.arange(len(codes)) + 0.5) / len(codes)
    places = slots[np.nan_to_num(values, nan=-1).astype(np.int64)]
    cut = n_low / len(codes)
    ticks = []
    if len(codes) <= 4:
        labels = [format_value(column, code) for code in codes]
        ticks = _fit_ticks(labels, slots[codes]) or _stagger_ticks(labels, slots[codes])
    if not ticks and split.kind == "cut":
        ticks = _fit_end_ticks(*(format_value(column, codes[k]) for k in (0, -1)))
    if not ticks:  # the edge labels name the categories
        ticks = _fit_ticks([f"{n_low:,} | {len(codes) - n_low:,} categories"], [0.5])
    edges = np.linspace(0, 1, min(len(codes), MAX_BARS) + 1)
    edges = edges if len(codes) <= MAX_BARS else np.union1d(edges, [cut])
    return Axis(places, edges, cut, ticks)


def _stagger_ticks(labels: list[str], positions: Iterable[float]) -> list[Tick]:
    """Return ticks on alternate lines, where each has half a slot more, if they fit."""
    lines = [Line(label, TICK_SIZE, MUTED) for label in labels]
    if max(line.width for line in lines) > 1.5 * WIDTH / len(labels):
        return []
    blank = Line("", TICK_SIZE)
    return list(
        zip(positions, ([blank] * (k % 2) + [line] for k, line in enumerate(lines)))
    )


def _fit_end_ticks(low: str, high: str) -> list[Tick]:
    return _fit_ticks([low, high], [0, 1]) or _fit_ticks([f"{low} to {high}"], [0.5])


def _fit_ticks(labels: list[str], positions: Iterable[float]) -> list[Tick]:
    """Return a tick for each label, or none unless each fits its part of the axis."""
    width = WIDTH / len(labels) - 3
    wrapped = [Line(label, TICK_SIZE, MUTED).wrapped(width) for label in labels]
    fits = all(
        len(lines) <= MAX_TICK_LINES and all(line.width <= width for line in lines)
        for lines in wrapped
    )
    return list(zip(positions, wrapped)) if fits else []

"""How a drawing shows what is predicted: classes in colours, numbers on a scale."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from cartlit.core.sides import RIGHT
from cartlit.display.colouring import colour_classes
from cartlit.display.marks import (
    HEIGHT,
    N_BINS,
    WIDTH,
    Axis,
    Chart,
    bars,
    draw_marker,
    format_range,
    grey_bars,
    rule,
    x_at,
)
from cartlit.display.palette import BLUE, FAINT, INK, MUTED, tint
from cartlit.display.ranges import (
    compute_robust_range,
    fraction,
    get_tail_signs,
    repeat_by_count,
)
from cartlit.display.text import Line, box, px
from cartlit.model.forecasts import ClassForecast, Forecast, NumberForecast
from cartlit.model.formats import (
    count_rows,
    format_estimate,
    format_percent,
)
from cartlit.model.outcomes import Classes, Numbers

BAR_WIDTH = 68
MAX_DOTS = 300

#: The entries of a legend, each with the colour of its swatch if it has one.
Key = list[tuple[str | None, Line]]


class Look(Protocol):
    """The parts of a drawing that depend on the kind of target."""

    def colour(self, node: int) -> str:
        """Return the colour of a node's prediction."""

    def key(self) -> Key:
        """Return the key to the colours or the scale."""

    def format_prediction(self, forecast: Forecast) -> list[str]:
        """Return a prediction as phrases, each of which starts a line."""
        return [forecast.text]

    def caption(self, node: int) -> list[str]:
        """Return the phrases under the name of an inner node's column."""

    def support(self, node: int) -> list[str]:
        """Return the phrases under the prediction of a leaf or a folded branch."""

    def observed(self, node: int, targets: np.ndarray) -> str | None:
        """Return what some other rows in a node show, to set beside its own."""
        return None

    def summary(self, node: int, targets: np.ndarray | None) -> Chart:
        """Return a small chart of a node's targets."""

    def marks(
        self,
        axis: Axis,
        rows: np.ndarray,
        places: np.ndarray,
        children: tuple[int, int],
    ) -> str:
        """Draw the targets of some rows, at their places along a split's axis."""
        return grey_bars(axis, places)


class ClassLook(Look):
    """Each class has a colour, and a node shows its mix."""

    def __init__(
        self,
        outcome: Classes,
        forecasts: Mapping[int, ClassForecast],
        tips: list[int],
        target: np.ndarray | None,
    ) -> None:
        self.forecasts, self.target = forecasts, target
        self.colouring = colour_classes(outcome, tips)
        self.outcome, self.event = outcome, outcome.event

    def colour(self, node: int) -> str:
        return self.colouring.of(self.forecasts[node].code)

    def key(self) -> Key:
        key: Key = list(zip(self.colouring.colours, map(Line, self.colouring.names)))
        is_adjusted = self.outcome.is_weighted or self.outcome.shrinkage
        if self.event is not None and is_adjusted:
            key.append((None, Line("rates are plain shares of rows", colour=MUTED)))
        return key

    def caption(self, node: int) -> list[str]:
        forecast = self.forecasts[node]
        rows = count_rows(forecast.count)
        if self.event is None or not forecast.count:
            return [rows]
        return [self._rate(forecast.counts[self.event] / forecast.count), rows]

    def _rate(self, share: float) -> str:
        rate = format_percent(share)
        name = self.colouring.names[self.event or 0]
        # A number after a number would read as one.
        return f"{rate} {name}" if name[:1].isalpha() else f"{rate} are {name}"

    def observed(self, node: int, targets: np.ndarray) -> str:
        if self.event is None:
            return (
                f"{format_percent(np.mean(targets == self.forecasts[node].code))} right"
            )
        return self._rate(np.mean(targets == self.event))

    def support(self, node: int) -> list[str]:
        if self.event is None:
            return [self.forecasts[node].tally]
        return self.caption(node)

    def summary(self, node: int, targets: np.ndarray | None) -> Chart:
        counts = np.bincount(self.colouring.entries, self.forecasts[node].counts)
        stops = BAR_WIDTH * (np.r_[0, counts.cumsum()] / (counts.sum() or 1) - 0.5)
        parts = (
            box(start, 0, end - start, 8, f'fill="{colour}"')
            for start, end, colour in zip(stops, stops[1:], self.colouring.colours)
            if end > start
        )
        return Chart("".join(parts), BAR_WIDTH, 14)

    def marks(
        self,
        axis: Axis,
        rows: np.ndarray,
        places: np.ndarray,
        children: tuple[int, int],
    ) -> str:
        assert self.target is not None
        colours = self.colouring.colours
        entries = self.colouring.entries[self.target[rows].astype(np.int64)]
        bins = np.arange(len(colours) + 1), axis.edges
        counts = np.histogram2d(entries, places, bins)[0]
        return bars(axis.edges, counts, colours, WIDTH, HEIGHT)


class NumberLook(Look):
    """All nodes share one axis, and a node's blue is as deep as its value."""

    def __init__(
        self,
        outcome: Numbers,
        forecasts: Mapping[int, NumberForecast],
        tips: list[int],
        target: np.ndarray | None,
    ) -> None:
        self.outcome, self.forecasts, self.target = outcome, forecasts, target
        values, spreads, counts = np.transpose(
            [(f.value, f.spread, f.count) for f in forecasts.values()]
        )
        counts *= np.isin(list(forecasts), tips)  # or a row would count at each depth
        self._shades = compute_robust_range(repeat_by_count(values, counts), values)
        if target is None:
            intervals = np.c_[values - spreads, values + spreads]
            target = repeat_by_count(intervals, counts)
        self.scale = compute_robust_range(target, values)
        self._signs = get_tail_signs(np.r_[target, values], self.scale)

    def colour(self, node: int) -> str:
        share = float(fraction(self.forecasts[node].value, self._shades))
        return tint(BLUE, 0.45 + 0.55 * share)

    def key(self) -> Key:
        loss, scale = self.outcome.loss, format_range(self.scale, self._signs)
        key = f"shrunk {loss.centre}" if self.outcome.shrinkage else loss.centre
        if self.target is not None:
            key += " and distribution"
        elif loss.spread:
            key += f" ± {loss.spread}"
        return [(None, Line(f"{key}, on a scale from {scale}", colour=MUTED))]

    def caption(self, node: int) -> list[str]:
        centre = f"{self.outcome.loss.centre} {self.forecasts[node].text}"
        return [centre, *self.support(node)]

    def support(self, node: int) -> list[str]:
        return self.forecasts[node].evidence

    def observed(self, node: int, targets: np.ndarray) -> str:
        loss, scale = self.outcome.loss, self.forecasts[node].scale
        centre = loss.centre if loss.criterion else "mean"
        return f"{centre} {format_estimate(float(loss.centre_of(targets)), scale)}"

    def summary(self, node: int, targets: np.ndarray | None) -> Chart:
        forecast, width, height = self.forecasts[node], BAR_WIDTH, 8
        if targets is None:
            ends = forecast.value + forecast.spread * np.array([-1, 1])
            start, end = width * (fraction(ends, self.scale) - 0.5)
            markup = box(-width / 2, 3, width, 2, f'fill="{FAINT}"')
            markup += box(start, 1, end - start, 6, f'rx="3" fill="{tint(BLUE, 0.7)}"')
        else:
            edges, height = np.linspace(0, 1, N_BINS + 1), 22
            counts = np.histogram(fraction(targets, self.scale), edges)[0][None]
            markup = bars(edges, counts, [tint(BLUE, 0.7)], width, height)
            markup += rule(f"M{px(-width / 2)} {height}h{px(width)}", MUTED, 0.6)
        markup += draw_marker(forecast.value, self.scale, width, height)
        return Chart(markup, width, height + 6)

    def marks(
        self,
        axis: Axis,
        rows: np.ndarray,
        places: np.ndarray,
        children: tuple[int, int],
    ) -> str:
        """Draw an even sample of the rows, and each side's prediction as a line."""
        assert self.target is not None
        stride = len(places) // MAX_DOTS + 1
        rows, places = rows[::stride], places[::stride]
        if axis.has_slots:  # fan each level's dots out, the same way every time
            places = places + (rows * 0.618034 % 1 - 0.5) * 0.6 * axis.edges[1]
        xs = np.rint(WIDTH * (places - 0.5)).astype(int)
        ys = np.rint(HEIGHT * (1 - fraction(self.target[rows], self.scale)))
        dots = "".join(f"M{x} {y:.0f}h0" for x, y in sorted(set(zip(xs, ys))))
        markup = (
            f'<path d="{dots}" stroke="{BLUE}" stroke-opacity=".6" stroke-width="2.2" '
            'stroke-linecap="round"/>'
        )
        for side, end in ((axis.first_side, 0), (RIGHT - axis.first_side, 1)):
            value = self.forecasts[children[side]].value
            y = HEIGHT * (1 - fraction(value, self.scale))
            is_clipped = not self.scale[0] <= value <= self.scale[1]
            steps = f"M{x_at(axis.cut)} {px(y)}H{x_at(end)}"
            markup += rule(steps, INK, 1.2, is_dashed=is_clipped)
        return markup

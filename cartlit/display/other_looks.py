"""How a drawing shows lifetimes, and several targets."""

from collections.abc import Mapping
from functools import cached_property
from typing import cast

import numpy as np

from cartlit.display.looks import BAR_WIDTH, Key, Look, NumberLook
from cartlit.display.marks import (
    TICK_SIZE,
    Chart,
    Tick,
    draw_tick_labels,
    format_range,
    rule,
)
from cartlit.display.palette import BLUE, FAINT, MUTED, class_colour, tint
from cartlit.display.ranges import (
    compute_robust_range,
    compute_ticks,
    fraction,
    get_tail_signs,
    repeat_by_count,
)
from cartlit.display.text import Line, box, px
from cartlit.model.forecasts import Forecast
from cartlit.model.formats import format_number
from cartlit.model.rates import Lifetimes
from cartlit.model.several import VectorForecast, Vectors

CURVE_WIDTH, CURVE_HEIGHT = 84, 40
Y_LABEL_WIDTH = 26
MOST_TARGETS = 6


class LifetimeLook(NumberLook):
    """A node shows its Kaplan-Meier curve, over the root's."""

    outcome: Lifetimes

    @property
    def _end_time(self) -> float:
        return float(self.outcome.times[-1]) or 1.0

    @cached_property
    def _axes(self) -> tuple[str, float]:
        """The axes, ticks and root's curve that all nodes share, and their height."""
        left, ticks = -CURVE_WIDTH / 2, _fit_time_ticks(self._end_time)
        steps = f"M{px(left)} 0V{CURVE_HEIGHT}h{CURVE_WIDTH}"
        for position, _ in ticks:
            steps += f"M{px(left + CURVE_WIDTH * position)} {CURVE_HEIGHT}v3"
        labels, height = draw_tick_labels(ticks, CURVE_WIDTH, CURVE_HEIGHT + 3)
        for percent in (0, 50, 100):
            y = CURVE_HEIGHT * (1 - percent / 100)
            label = Line(f"{percent}%", TICK_SIZE, MUTED)
            steps += f"M{px(left)} {px(y)}h-2"
            labels += label.svg(left - 3 - label.width / 2, y - 6)
        lines = rule(steps, MUTED, 0.6) + rule(self._steps(0), tint(MUTED, 0.5), 1)
        return lines + labels, CURVE_HEIGHT + 3 + height

    def key(self) -> Key:
        last = format_number(self._end_time)
        text = (
            f"Curves show the share with no event, from time 0 to {last}; "
            "the grey one is for all rows."
        )
        return [(None, Line(text, colour=MUTED))]

    def summary(self, node: int, targets: np.ndarray | None) -> Chart:
        axes, height = self._axes
        markup = (
            f'<g fill="none" transform="translate({px(Y_LABEL_WIDTH / 2)} 3)">'
            f"{axes}{rule(self._steps(node), BLUE, 1.6)}</g>"
        )
        return Chart(markup, Y_LABEL_WIDTH + CURVE_WIDTH, height + 7)

    def _steps(self, node: int) -> str:
        times, shares = self.outcome.curve_at(node)
        xs = np.rint(CURVE_WIDTH * (times / self._end_time - 0.5))
        is_last = np.r_[np.diff(xs) > 0, True]  # a pixel needs one step at most
        ys = CURVE_HEIGHT * (1 - shares[is_last])
        steps = (f"H{x:.0f}V{px(y)}" for x, y in zip(xs[is_last], ys))
        return f"M{xs[0]:.0f} 0" + "".join(steps)


def _fit_time_ticks(end_time: float) -> list[Tick]:
    """Return ticks at round times, or only the outer two if the labels would touch."""
    ticks: list[Tick] = [
        (time / end_time, [Line(format_number(time), TICK_SIZE, MUTED)])
        for time in compute_ticks(end_time).tolist()
    ]
    label_width = max(lines[0].width for _, lines in ticks)
    # The last label may shift by half its width, to stay within the axis.
    fits = 1.5 * label_width + 2 <= CURVE_WIDTH * ticks[1][0]
    return ticks if fits else [ticks[0], ticks[-1]]


class VectorLook(Look):
    """Each target has a colour, and a bar on a scale of its own."""

    def __init__(
        self, outcome: Vectors, forecasts: Mapping[int, VectorForecast], tips: list[int]
    ) -> None:
        self.names, self.forecasts = outcome.names, forecasts
        counts = np.array([forecast.count for forecast in forecasts.values()])
        counts *= np.isin(list(forecasts), tips)
        values = np.transpose([forecast.values for forecast in forecasts.values()])
        self.scales = [
            compute_robust_range(repeat_by_count(row, counts), row)
            for row in values[:MOST_TARGETS]
        ]
        self._signs = [*map(get_tail_signs, values, self.scales)]

    def colour(self, node: int) -> str:
        return MUTED

    def key(self) -> Key:
        scales = map(format_range, self.scales, self._signs)
        key: Key = [
            (class_colour(k), Line(f"{name}, {scale}"))
            for k, (name, scale) in enumerate(zip(self.names, scales))
        ]
        if n_more := len(self.names) - len(key):
            key.append((None, Line(f"and {n_more:,} more", colour=MUTED)))
        return key

    def format_prediction(self, forecast: Forecast) -> list[str]:
        texts = cast(VectorForecast, forecast).texts
        n_more = len(texts) - MOST_TARGETS
        return texts[:MOST_TARGETS] + [f"and {n_more:,} more"] * (n_more > 0)

    def caption(self, node: int) -> list[str]:
        return self.support(node)

    def support(self, node: int) -> list[str]:
        return self.forecasts[node].evidence

    def summary(self, node: int, targets: np.ndarray | None) -> Chart:
        markup, left = "", -BAR_WIDTH / 2
        for k, (value, scale) in enumerate(
            zip(self.forecasts[node].values, self.scales)
        ):
            length = 3 + (BAR_WIDTH - 3) * float(fraction(value, scale))
            markup += box(left, 6 * k, BAR_WIDTH, 4, f'fill="{FAINT}"')
            markup += box(left, 6 * k, length, 4, f'fill="{class_colour(k)}"')
        return Chart(markup, BAR_WIDTH, 6 * len(self.scales) + 5)

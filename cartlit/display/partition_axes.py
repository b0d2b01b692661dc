"""Label the axis of one column in a partition plot."""

from typing import Any

import numpy as np

from cartlit.display.axes import keep_literal, name_ticks
from cartlit.display.charts import DAY
from cartlit.display.ranges import Range
from cartlit.display.text import Line, wrap_lines
from cartlit.model.formats import format_value
from cartlit.model.schema import Column

MAX_TICKS = 40
MAX_FULL_SIZE_TICKS = 12
NARROW_EMS, WIDE_EMS = 8, 20  # the label widths for few ticks, and for many
X_AXIS_EMS = 20  # the width that unrotated labels share


def label_axis(axis: Any, column: Column, limits: Range, small_size: str) -> None:
    """Set the title and ticks of `axis`; many ticks get the font size `small_size`."""
    axis.set_label_text(column.name)
    keep_literal(axis.label)
    if column.kind == "numeric":
        return
    ticks: np.ndarray
    if count := column.n_codes:
        ticks = np.arange(0, count, (count - 1) // MAX_TICKS + 1)
    elif column.kind == "nominal":  # it was empty in training
        ticks = np.empty(0)
    else:
        ticks = _round_times(limits)
        if column.kind == "time":  # the margins may reach past midnight
            ticks = ticks[(ticks >= 0) & (ticks < DAY)]
    names = [format_value(column, tick) for tick in ticks.tolist()]
    has_many = len(names) > MAX_FULL_SIZE_TICKS
    if has_many:
        axis.set_tick_params(labelsize=small_size)
    slot_ems = X_AXIS_EMS / max(len(names), 1)
    if axis.axis_name == "x" and _fit_unrotated(names, slot_ems):
        name_ticks(axis, ticks, names, slot_ems)
        return
    name_ticks(axis, ticks, names, WIDE_EMS if has_many else NARROW_EMS)
    if axis.axis_name == "x":
        angle = 90 if column.n_codes else 45
        for label in axis.get_ticklabels():
            label.set(rotation=angle, ha="right", va="center", rotation_mode="anchor")


def _fit_unrotated(names: list[str], slot_ems: float) -> bool:
    """Return whether the names fit their slots, in three lines each on average."""
    lines = wrap_lines((Line(name, size=1) for name in names), slot_ems)
    return len(lines) <= 3 * len(names) and all(x.width <= slot_ems for x in lines)


def _round_times(limits: Range) -> np.ndarray:
    """Return a few whole days, hours, minutes or seconds, in microseconds."""
    low, high = limits
    unit = next((u for u in (DAY, 3_600e6, 60e6, 1e6) if high - low > 3 * u), 1)
    step = unit * np.ceil((high - low) / unit / 5)
    return np.arange(np.ceil(low / unit) * unit, high, step)

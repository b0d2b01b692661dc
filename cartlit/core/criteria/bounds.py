# Generated from the chapter "Constraints".
# Edit book/chapters/constraints.ipynb, not this file.
"""The interval in which a node must predict, under monotonic constraints."""

from cartlit.core.sides import LEFT
from cartlit.jit import inlined_kernel, kernel

__all__ = ["Interval", "child_intervals", "clipped", "keeps_bounds", "may_stand_in"]

Interval = tuple[float, float]


@inlined_kernel
def clipped(value: float, interval: Interval) -> float:
    """Return the point of an interval that is nearest to `value`."""
    return min(max(value, interval[0]), interval[1])


@kernel
def child_intervals(
    left: float, right: float, sign: int, interval: Interval
) -> tuple[Interval, Interval]:
    """Return the intervals of two children that would predict `left` and `right`."""
    if sign == 0:
        return interval, interval
    fence = (clipped(left, interval) + clipped(right, interval)) / 2
    below, above = (interval[0], fence), (fence, interval[1])
    return (below, above) if sign > 0 else (above, below)


@inlined_kernel
def keeps_bounds(
    left: float, right: float, sign: float, interval: Interval, slack: float
) -> bool:
    """Return whether children that predict `left` and `right` may be made."""
    low, high = interval[0] - slack, interval[1] + slack
    is_inside = low <= min(left, right) and max(left, right) <= high
    return sign == 0 or (is_inside and sign * (right - left) >= -slack)


@inlined_kernel
def may_stand_in(sign: int, low_side: int, primary_sign: int) -> bool:
    """Return whether a surrogate on a column of this sign keeps its constraint."""
    return sign == 0 or primary_sign == (sign if low_side == LEFT else -sign)

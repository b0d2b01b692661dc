# Generated from the chapter "Counts and lifetimes".
# Edit book/chapters/counts-and-lifetimes.ipynb, not this file.
"""The Poisson deviance of a rate, whose weight is its exposure."""

import math

from cartlit.jit import Floats, Matrix, formula, kernel

__all__ = ["poisson_deviance", "poisson_gain", "shrink_child_rates"]


@formula
def poisson_deviance(target: float, value: float) -> float:
    """Return what it costs, per unit of exposure, to predict the rate `value`."""
    if target <= 0:
        return 2 * value
    excess = (target - value) / value
    # Near 1, a ratio has lost the digits of its excess, which `log1p` keeps.
    log_ratio = math.log1p(excess) if abs(excess) < 0.5 else math.log(target / value)
    return 2 * (target * log_ratio - (target - value))


@formula
def poisson_gain(
    left: Floats, left_weight: float, total: Floats, weight: float, constants: Matrix
) -> float:
    """Return the fall in deviance. The one sum is the number of events."""
    if total[0] <= 0:
        return 0.0
    per_weight = total[0] / weight
    on_left = poisson_deviance(left[0], per_weight * left_weight)
    right_fair = per_weight * (weight - left_weight)
    return on_left + poisson_deviance(total[0] - left[0], right_fair)


@kernel
def shrink_child_rates(
    parent_rate: float, left: tuple[float, float], right: tuple[float, float]
) -> tuple[float, float]:
    """Return two children's rates, given the events and the exposure of each."""
    left_rate = (left[0] + 1) / (left[1] + 1 / parent_rate)
    right_rate = (right[0] + 1) / (right[1] + 1 / parent_rate)
    n_predicted = left_rate * left[1] + right_rate * right[1]
    factor = parent_rate * (left[1] + right[1]) / n_predicted
    return factor * left_rate, factor * right_rate

# Generated from the chapter "Screens".
# Edit book/chapters/screens.ipynb, not this file.
"""Cheap upper bounds on a gain, which spare most cuts from being scored."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.bounds import keeps_bounds
from cartlit.core.criteria.cost_gini import cost_gini_gain
from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.entropy import entropy_gain
from cartlit.core.criteria.gini import squares_gain
from cartlit.core.criteria.poisson import poisson_gain
from cartlit.core.criteria.twoing import ordered_twoing_gain, twoing_gain
from cartlit.core.criteria.vectors import mean_squares_gain
from cartlit.core.search.sums import NO_SPLIT, SUMS, WEIGHT, Search, merit_in_hand
from cartlit.core.ties import TIE
from cartlit.jit import Floats, Matrix, formula, inlined_kernel

__all__ = [
    "PER_BIT",
    "SCREENS",
    "Screen",
    "Sweep",
    "breaks_bounds",
    "cost_stretch",
    "endless_stretch",
    "entropy_ceiling",
    "entropy_respite",
    "entropy_stretch",
    "gini_respite",
    "judge_cut",
    "mean_stretch",
    "no_ceiling",
    "no_respite",
    "no_stretch",
    "poisson_ceiling",
    "poisson_stretch",
    "screen_for",
    "set_stretch",
    "twoing_respite",
    "twoing_stretch",
]


@formula
def no_stretch(k: int, total: Floats, weight: float, constants: Matrix) -> float:
    """Return a factor on sum k's square that makes `squares_gain` bound the gain."""
    return 1.0


@formula
def entropy_stretch(k: int, total: Floats, weight: float, constants: Matrix) -> float:
    """Return that factor for entropy."""
    return weight / (total[k] * math.log(2)) if total[k] > 0 else 0.0


@formula
def twoing_stretch(k: int, total: Floats, weight: float, constants: Matrix) -> float:
    """Return that factor for both kinds of Twoing."""
    return len(total) / 4


@formula
def cost_stretch(k: int, total: Floats, weight: float, costs: Matrix) -> float:
    """Return that factor for Gini with costs."""
    stake = 0.0
    for i in range(len(total)):
        stake += (costs[k, i] + costs[i, k]) / 2
    return stake


@formula
def entropy_ceiling(
    left: Floats, left_weight: float, total: Floats, weight: float
) -> float:
    """Return a close upper bound on `entropy_gain`, without a logarithm."""
    left_share, nats = left_weight / weight, 0.0
    for k in range(len(total)):
        if total[k] > 0:
            for held, fair in (
                (left[k], left_share * total[k]),
                (total[k] - left[k], (1 - left_share) * total[k]),
            ):
                above = held * (held - fair) * (held + 5 * fair)
                nats += above / (fair * (4 * held + 2 * fair))
    return nats / math.log(2)


PER_BIT = 2 * math.log(2)  # a deviance is twice a natural logarithm


@formula
def poisson_stretch(k: int, total: Floats, weight: float, constants: Matrix) -> float:
    """Return the factor for the Poisson gain."""
    return PER_BIT * entropy_stretch(k, total, weight, constants)


@formula
def poisson_ceiling(
    left: Floats, left_weight: float, total: Floats, weight: float
) -> float:
    """Return a close upper bound on the Poisson gain."""
    return PER_BIT * entropy_ceiling(left, left_weight, total, weight)


@formula
def mean_stretch(k: int, total: Floats, weight: float, vectors: Matrix) -> float:
    """Return the factor for several targets."""
    return 1 / len(total)


@formula
def gini_respite(shortfall: float, weight: float) -> float:
    """Return a weight of rows that cannot raise Gini's gain by over `shortfall`."""
    return shortfall / 2


@formula
def twoing_respite(shortfall: float, weight: float) -> float:
    """Return that weight for both kinds of Twoing."""
    return shortfall


@formula
def entropy_respite(shortfall: float, weight: float) -> float:
    """Return that weight for entropy, in a node of this `weight`."""
    return shortfall / (2 * math.log2(4 + math.e * weight / shortfall))


@formula
def endless_stretch(k: int, total: Floats, weight: float, constants: Matrix) -> float:
    """Return a factor that lets every cut through."""
    return math.inf


@formula
def no_ceiling(left: Floats, left_weight: float, total: Floats, weight: float) -> float:
    """Return a bound that lets every cut through."""
    return math.inf


@formula
def no_respite(shortfall: float, weight: float) -> float:
    """Return a respite in which no row may move."""
    return 0.0


class Screen(NamedTuple):
    """Bounds on a gain: a quick one, a closer one, and one on how fast it can rise."""

    stretch: Callable[[int, Floats, float, Matrix], float] = endless_stretch
    ceiling: Callable[[Floats, float, Floats, float], float] = no_ceiling
    respite: Callable[[float, float], float] = no_respite
    is_even: bool = False  # all sums have one stretch, so it is asked for once
    has_ceiling: bool = False
    stops_at_loss: bool = True  # no gain exceeds the node's loss


SCREENS: dict[Callable[..., float], Screen] = {
    squares_gain: Screen(no_stretch, respite=gini_respite, is_even=True),
    entropy_gain: Screen(
        entropy_stretch, entropy_ceiling, entropy_respite, has_ceiling=True
    ),
    twoing_gain: Screen(twoing_stretch, respite=twoing_respite, is_even=True),
    ordered_twoing_gain: Screen(twoing_stretch, respite=twoing_respite, is_even=True),
    cost_gini_gain: Screen(cost_stretch),
    poisson_gain: Screen(poisson_stretch, poisson_ceiling, has_ceiling=True),
    mean_squares_gain: Screen(mean_stretch, is_even=True),
}


def screen_for(criterion: Criterion) -> Screen:
    """Return the bounds that are proven for a criterion's gain, or else none."""
    return SCREENS.get(criterion.gain, Screen(is_even=True, stops_at_loss=False))


class Sweep(NamedTuple):
    """A search with its screen, and the stretch of each sum in the column in hand.

    Under constraints, `bounds` has that column's sign and the node's interval.
    """

    search: Search
    screen: Screen
    stretch: Floats
    bounds: Floats = np.empty(0)


@inlined_kernel
def set_stretch(sweep: Sweep) -> float:
    """Work out each sum's stretch from the column's total, and return their sum."""
    total, constants = sweep.search.total, sweep.search.criterion.constants
    stretch = overall = 0.0
    for k in range(len(sweep.stretch)):
        if k == 0 or not sweep.screen.is_even:
            stretch = sweep.screen.stretch(k, total[SUMS:], total[WEIGHT], constants)
        sweep.stretch[k], overall = stretch, overall + stretch
    return overall


@inlined_kernel
def breaks_bounds(search: Search, bounds: Floats) -> bool:
    """Return whether the cut in hand goes against a constraint."""
    left, total = search.left, search.total
    low_mean = left[-1] / left[WEIGHT]
    high_mean = (total[-1] - left[-1]) / (total[WEIGHT] - left[WEIGHT])
    slack = TIE * math.sqrt(search.loss / search.weight)
    return not keeps_bounds(
        low_mean, high_mean, bounds[0], (bounds[1], bounds[2]), slack
    )


@inlined_kernel
def judge_cut(left_weight: float, sweep: Sweep, bar: float) -> float:
    """Return the merit of the cut in hand, or its ceiling if that is below `bar`."""
    left, total = sweep.search.left, sweep.search.total
    left[WEIGHT] = left_weight
    if len(sweep.bounds) > 0 and breaks_bounds(sweep.search, sweep.bounds):
        return NO_SPLIT
    if sweep.screen.has_ceiling and bar > 0:
        ceiling = sweep.screen.ceiling
        most = ceiling(left[SUMS:], left_weight, total[SUMS:], total[WEIGHT])
        if most < bar:
            return most
    return merit_in_hand(sweep.search)

"""One number by which leaves are ranked, and how sure its mean over some rows is."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cartlit.model.samples import ratio

Z = 1.959964  # standard errors on each side of a 95% interval

Interval = tuple[np.ndarray, np.ndarray]


class Group(NamedTuple):
    """Some rows' mean and variance, their weight, and how many equal rows that is.

    `target_range` is the minimum and maximum of the target over all the groups.
    """

    mean: np.ndarray
    variance: np.ndarray
    weight: np.ndarray
    size: np.ndarray
    target_range: tuple[float, float]


class Measure(NamedTuple):
    """What each node `predicts` of it, and how it is `observed` in encoded targets.

    If `predicts` is a weighted probability, `unweighted` is the fraction of the rows.
    """

    name: str
    predicts: np.ndarray
    observed: Callable[[np.ndarray], np.ndarray]
    interval: Callable[[Group], Interval]
    unweighted: np.ndarray | None = None


def share_interval(group: Group) -> Interval:
    """Return Wilson's interval for a probability."""
    proportion, correction = group.mean.clip(0, 1), Z**2 / group.size
    radius = np.sqrt(correction * proportion * (1 - proportion) + correction**2 / 4)
    # In this form no rounding error takes a bound outside [0, 1].
    below, above = (
        p**2 / (p + correction / 2 + radius) for p in (proportion, 1 - proportion)
    )
    return below, 1 - above


def rate_interval(group: Group) -> Interval:
    """Return the score interval for a Poisson rate, whose weight is its exposure."""
    events = np.maximum(group.mean, 0) * group.weight
    upper = events + Z**2 / 2 + Z * np.sqrt(events + Z**2 / 4)
    return ratio(events**2 / upper, group.weight), ratio(upper, group.weight)


def mean_interval(group: Group) -> Interval:
    """Return an interval for a mean, which one row does not have.

    It is normal on the scale that suits `target_range`: the logit within [0, 1], the
    logarithm for a target of one sign, and otherwise the target's own.
    """
    mean, (minimum, maximum) = group.mean, group.target_range
    radius = Z * np.sqrt(ratio(group.variance, np.maximum(group.size - 1, 0).round(9)))
    if minimum < 0 < maximum:
        return mean - radius, mean + radius
    is_fraction = minimum >= 0 and maximum <= 1
    complement = np.maximum(1 - mean, 0) if is_fraction else 1.0
    scale = mean * complement  # the reciprocal of the transform's derivative
    # Equally weighted rows never exceed this limit, which prevents overflow for others.
    factor = np.exp((radius / np.where(scale == 0, np.inf, scale)).clip(-2 * Z, 2 * Z))
    low, high = mean / factor, mean * factor
    if is_fraction:
        return low / (low + complement), high / (high + complement)
    return low, high

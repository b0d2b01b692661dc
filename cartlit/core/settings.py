# Generated from the chapter "Growing".
# Edit book/chapters/growing.ipynb, not this file.
"""When to stop growing, what to search, and what to do about gaps."""

from typing import NamedTuple

from cartlit.core.limits import Limits
from cartlit.core.ties import beats
from cartlit.jit import inlined_kernel

__all__ = ["Settings", "gains_enough", "is_impure", "may_split"]


class Settings(NamedTuple):
    """The estimators' parameters, with shares turned into counts and weights."""

    limits: Limits = Limits()
    max_depth: int = 2**30
    min_split_count: float = 2.0
    min_impurity: float = 0.0
    min_gain: float = 0.0
    max_features: int = 2**30  # columns drawn at each node, as in a forest
    max_surrogates: int = 5
    max_competitors: int = 0
    surrogates_on_both: bool = False
    learn_gaps: bool = False
    stop_at_gaps: bool = False
    discount_levels: bool = True
    counts_events: bool = False  # as evidence, in the cardinality penalty


@inlined_kernel
def may_split(depth: int, count: float, settings: Settings) -> bool:
    """Return whether a node is shallow enough and large enough to be split."""
    fewest = max(settings.min_split_count, 2 * settings.limits.min_count)
    return depth < settings.max_depth and count >= fewest


@inlined_kernel
def is_impure(loss: float, weight: float, settings: Settings) -> bool:
    """Return whether a node has enough loss to be split."""
    return beats(loss, settings.min_impurity * weight, loss)


@inlined_kernel
def gains_enough(gain: float, loss: float, settings: Settings) -> bool:
    """Return whether a split of a node with this `loss` is worth making."""
    return not beats(settings.min_gain, gain, loss)

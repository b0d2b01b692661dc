# Generated from the chapter "Counts and lifetimes".
# Edit book/chapters/counts-and-lifetimes.ipynb, not this file.
"""The cardinality penalty for aggregated counts, in which each event is evidence."""

import math

from cartlit.core.search.luck import MANY_LEVELS, squares_between
from cartlit.core.search.sums import SUMS, WEIGHT
from cartlit.jit import Floats, Matrix, kernel

__all__ = ["compute_event_share"]


@kernel
def compute_event_share(lines: Matrix, total: Floats) -> float:
    """Return a share for `discounted`, or -1 if Poisson noise explains the rates."""
    chance = len(lines) * total[SUMS] / total[WEIGHT]
    if squares_between(lines, total, SUMS) <= 2 * chance:
        return -1.0
    return math.sqrt(MANY_LEVELS / len(lines))

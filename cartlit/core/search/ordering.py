# Generated from the chapter "Categories".
# Edit book/chapters/categories.ipynb, not this file.
"""Sort a nominal column's levels by their mean score, and sweep that order."""

import math

import numpy as np

from cartlit.core.limits import Limits
from cartlit.core.search.sums import SUMS, WEIGHT, Search, best_cut
from cartlit.jit import Bytes, Matrix, allocating_kernel, stable_order

__all__ = ["try_order"]


@allocating_kernel
def try_order(
    lines: Matrix, search: Search, bar: float, sides: Bytes
) -> tuple[float, bool]:
    """Return the best merit or `bar`, and whether the limits forbade no better cut."""
    keys, scale = np.empty(len(lines)), math.sqrt(search.loss / search.weight)
    for level, line in enumerate(lines):
        score = 0.0
        for k in range(len(search.scores)):
            score += search.scores[k] * line[SUMS + k]
        # Rounded a little, so that equal means tie whatever the order of the rows.
        mean = score / line[WEIGHT] if line[WEIGHT] > 0 else 0.0
        keys[level] = np.rint(mean / scale * 2.0**36)
    order = stable_order(keys)  # as np.argsort gives, with ties left in place
    position, merit = best_cut(lines, order, search, search.limits, bar)
    for place in range(len(lines) if position else 0):
        sides[order[place]] = place >= position
    if search.limits.min_count <= 1 and search.limits.min_weight == 0:
        return merit, True
    return merit, best_cut(lines, order, search, Limits(1.0, 0.0), merit)[0] == 0

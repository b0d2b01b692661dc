# Generated from the chapter "Many levels, many classes".
# Edit book/chapters/many-levels.ipynb, not this file.
"""A good subset of many levels for many classes, where no order is sure."""

from cartlit.core.search.ordering import try_order
from cartlit.core.search.sums import NO_SPLIT, SUMS, WEIGHT, Search, add_line
from cartlit.core.sides import LEFT
from cartlit.core.ties import beats
from cartlit.jit import Bytes, Floats, Matrix, kernel

__all__ = [
    "MAX_REFINEMENTS",
    "MAX_STARTS",
    "guess_subset",
    "score_differences",
    "score_heavy_class",
]


@kernel
def score_heavy_class(rank: int, total: Floats, scores: Floats) -> bool:
    """Score 1 for the class `rank` places from the heaviest, if there is one."""
    scores[:] = heaviest = 0
    for _ in range(rank + 1):
        heaviest, most = -1, 0.0
        for k in range(len(total)):
            if scores[k] == 0 and beats(total[k], most, most):
                heaviest, most = k, total[k]
        if heaviest < 0:
            return False
        scores[heaviest] = 1.0
    scores[:] = 0.0
    scores[heaviest] = 1.0
    return True


@kernel
def score_differences(lines: Matrix, search: Search, sides: Bytes) -> None:
    """Score each class by its share on the right less its share on the left."""
    left, total = search.left, search.total
    left[:] = 0.0
    for level in range(len(lines)):
        add_line(left, lines[level], 1.0 * (sides[level] == LEFT))
    for k in range(SUMS, len(total)):
        on_the_right = (total[k] - left[k]) / (total[WEIGHT] - left[WEIGHT])
        search.scores[k - SUMS] = on_the_right - left[k] / left[WEIGHT]


MAX_STARTS = 5


MAX_REFINEMENTS = 3


@kernel
def guess_subset(lines: Matrix, search: Search, sides: Bytes) -> float:
    """Sort by each heavy class, then as the best split suggests; return its merit.

    It takes no bar, since a poor start can still be refined into a winner.
    """
    merit = NO_SPLIT
    for rank in range(MAX_STARTS):
        if search.criterion.has_classes:
            if score_heavy_class(rank, search.total[SUMS:], search.scores):
                merit, _ = try_order(lines, search, merit, sides)
        elif rank < len(search.scores):  # several targets take turns
            search.scores[:] = 0.0
            search.scores[rank] = 1.0
            merit, _ = try_order(lines, search, merit, sides)
    for _ in range(MAX_REFINEMENTS if merit > 0 else 0):
        before = merit
        score_differences(lines, search, sides)
        merit, _ = try_order(lines, search, merit, sides)
        if merit == before:
            break
    return merit

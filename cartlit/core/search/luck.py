# Generated from the chapter "Categories".
# Edit book/chapters/categories.ipynb, not this file.
"""Give a column of many levels no credit for what luck would have given it."""

from typing import NamedTuple

from cartlit.core.search.sums import NO_SPLIT, SUMS, WEIGHT
from cartlit.core.ties import beats
from cartlit.jit import Floats, Ints, Matrix, kernel

__all__ = [
    "MANY_LEVELS",
    "LevelRows",
    "any_level_repeats",
    "discounted",
    "real_share",
    "squares_between",
]


class LevelRows(NamedTuple):
    """Each row's line (-1 for none), target, weight and number of observations."""

    line: Ints
    target: Floats
    weight: Floats
    observations: Floats


@kernel
def squares_between(lines: Matrix, total: Floats, k: int) -> float:
    """Return the fall in one sum's squares if every level had a leaf of its own."""
    mean, squares = total[k] / total[WEIGHT], 0.0
    for line in lines:
        if line[WEIGHT] > 0:
            squares += (line[k] - mean * line[WEIGHT]) ** 2 / line[WEIGHT]
    return squares


@kernel
def real_share(lines: Matrix, total: Floats, rows: LevelRows) -> float:
    """Return the share of the squares between the levels that luck does not explain."""
    between = luck = squared_means = 0.0
    per_weight = 1 / total[WEIGHT]
    for k in range(SUMS, len(total)):
        squared_means += (total[k] * per_weight) ** 2
        between += squares_between(lines, total, k)
    n_sums = len(total) - SUMS
    for row in range(len(rows.line)):
        if rows.line[row] >= 0 and rows.weight[row] > 0:
            if len(rows.target) == n_sums * len(rows.line):  # a number for each sum
                square = 0.0
                for k in range(n_sums):
                    mean = total[SUMS + k] * per_weight
                    square += (rows.target[row * n_sums + k] - mean) ** 2
            else:
                share = total[SUMS + int(rows.target[row])] * per_weight
                square = 1 - 2 * share + squared_means
            own = rows.weight[row] / rows.observations[row]
            luck += rows.weight[row] * square * own / lines[rows.line[row], WEIGHT]
    differs = beats(abs(between - luck), 0.0, 100 * luck)
    return (between - luck) / max(between, luck) if differs else 0.0


MANY_LEVELS = 12  # a column with more is discounted


@kernel
def any_level_repeats(lines: Matrix, rows: LevelRows) -> bool:
    """Return whether any of the first lines holds more than one observation."""
    for row, line in enumerate(rows.line):
        own = rows.weight[row] / rows.observations[row]
        if 0 <= line < len(lines) and beats(lines[line, WEIGHT], own, 1e4 * own):
            return True
    return False


@kernel
def discounted(merit: float, share: float, n_levels: int) -> float:
    """Return the merit with which a split competes, given its column's `real_share`."""
    is_many = n_levels > MANY_LEVELS
    if share == 0 or (is_many and share < 0):
        return NO_SPLIT
    return merit * share * share if is_many and merit > 0 else merit

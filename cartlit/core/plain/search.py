# Generated from the chapter "Missing values".
# Edit book/chapters/missing-values.ipynb, not this file.
"""A column's best split in a node, gaps and all, written for reading."""

from collections.abc import Sequence
from functools import cmp_to_key
from typing import NamedTuple

import numpy as np

from cartlit.core.plain.sweep import value_lines
from cartlit.core.search.events import compute_event_share
from cartlit.core.search.luck import (
    MANY_LEVELS,
    LevelRows,
    any_level_repeats,
    discounted,
    real_share,
)
from cartlit.core.search.subsets import best_subset
from cartlit.core.search.sums import COUNT, NO_SPLIT, VALUE, WEIGHT, Search, best_cut
from cartlit.core.settings import Settings
from cartlit.core.sides import LEFT, NO_SIDE, RIGHT
from cartlit.core.ties import beats
from cartlit.core.tree.cuts import midpoint
from cartlit.core.tree.splits import LEVEL, SPLIT, Levels, Splits, route
from cartlit.jit import Floats, Ints, Matrix

__all__ = [
    "Question",
    "as_records",
    "best_nominal",
    "best_ordered",
    "best_question",
    "ranked",
    "sides_taken",
]


class Question(NamedTuple):
    """A split, with a threshold or else a side for each level, and its scores."""

    merit: float = NO_SPLIT  # by which it is ranked; a surrogate's is its association
    threshold: float = 0.0
    levels: Sequence[tuple[int, int]] = ()
    low_side: int = LEFT
    gap_side: int = NO_SIDE
    column: int = 0
    gain: float = 0.0
    agreement: float = 0.0


def as_records(questions: Sequence[Question]) -> tuple[Splits, Levels]:
    """Return the questions in the form that `route` reads."""
    splits, levels = np.zeros(len(questions), SPLIT), list[tuple[int, int]]()
    for split, question in zip(splits, questions, strict=True):
        for field in ("column", "threshold", "low_side", "gap_side"):
            split[field] = getattr(question, field)
        split["first_level"], split["n_levels"] = len(levels), len(question.levels)
        levels += question.levels
    return splits, np.array(levels, LEVEL)


def sides_taken(X: Matrix, questions: Sequence[Question], fallback: int) -> Ints:
    """Return each row's side, given a primary split and its surrogates."""
    splits, levels = as_records(questions)
    return np.array([route(row, splits, levels, fallback)[0] for row in X])


def best_ordered(lines: Matrix, search: Search) -> Question:
    """Return the best cut. If the last line is the gaps', try it on each side."""
    order, gap_side = np.arange(len(lines)), NO_SIDE
    position, merit = best_cut(lines, order, search, search.limits, NO_SPLIT)
    if np.isnan(lines[-1, VALUE]):
        turned, merit = best_cut(lines, np.roll(order, 1), search, search.limits, merit)
        position, gap_side = (turned - 1, LEFT) if turned else (position, RIGHT)
    low, high = lines[position - 1, VALUE], lines[position, VALUE]
    threshold = midpoint(low, high) if low < high else np.inf
    return Question(merit, threshold, gap_side=gap_side)


def best_nominal(lines: Matrix, search: Search) -> Question:
    """Return the best subset, with the first level on the left. A gap is a level."""
    sides, is_gap = np.zeros(len(lines), np.int8), np.isnan(lines[:, VALUE])
    merit, _ = best_subset(lines, search, NO_SPLIT, sides)
    sides ^= sides[0]
    levels = list(zip(lines[~is_gap, VALUE].astype(int), sides[~is_gap], strict=True))
    return Question(merit, levels=levels, gap_side=sides[-1] if is_gap[-1] else NO_SIDE)


def best_question(
    x: Floats, n_levels: int, y: Floats, rows: Matrix, node: Search, settings: Settings
) -> Question:
    """Return a column's best split. `n_levels` is 0 unless the column is nominal."""
    x, y, rows = (each[~np.isnan(x) | settings.learn_gaps] for each in (x, y, rows))
    lines = value_lines(x, rows)
    if len(lines) < 2 or (y == y[0]).all():
        return Question()
    search = node._replace(total=lines.sum(axis=0))
    best = best_nominal(lines, search) if n_levels else best_ordered(lines, search)
    merit, gain = best.merit, max(best.merit, 0.0)
    if settings.discount_levels and n_levels > MANY_LEVELS:
        line = lines[:, VALUE].searchsorted(x)
        own = LevelRows(line, y, rows[:, WEIGHT], rows[:, COUNT])
        repeats = any_level_repeats(lines[~np.isnan(lines[:, VALUE])], own)
        share = real_share(lines, search.total, own) if repeats else 0.0
        if settings.counts_events:  # see "Counts and lifetimes"
            share = max(share, compute_event_share(lines, search.total))
        merit = discounted(merit, share, len(lines))
    return best._replace(merit=merit, gain=gain)


def ranked(by_column: Sequence[Question], scale: float) -> list[Question]:
    """Return the columns' questions, best first. Ties go to the first column."""

    def compare(a: Question, b: Question) -> int:
        return int(beats(b.merit, a.merit, scale)) - int(beats(a.merit, b.merit, scale))

    found = [q._replace(column=j) for j, q in enumerate(by_column)]
    return sorted((q for q in found if q.merit > NO_SPLIT), key=cmp_to_key(compare))

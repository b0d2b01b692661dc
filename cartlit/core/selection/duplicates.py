# Generated from the chapter "Duplicate rows".
# Edit book/chapters/copied-rows.ipynb, not this file.
"""Decide whether rows with equal features are duplicates or independent."""

import numpy as np

from cartlit.core.problem import Problem
from cartlit.core.search.luck import MANY_LEVELS
from cartlit.core.ties import TIE
from cartlit.jit import Floats, Ints

__all__ = [
    "MAX_MEDIAN_COUNT",
    "MAX_MIXED_FRACTION",
    "MIN_DISTINCT_VECTORS",
    "count_duplicates",
    "equalize_duplicates",
    "has_sparse_categories",
]

MIN_DISTINCT_VECTORS = 30
MAX_MEDIAN_COUNT = 10
MAX_MIXED_FRACTION = 0.02


def count_duplicates(
    vector: Ints,
    target: Ints,
    frequency: Ints,
    n_features: int,
    has_groups: bool = False,
) -> Floats:
    """Return the size of each row's duplicate group, or 1 for an independent row.

    `vector` and `target` number the distinct feature vectors and targets from 0.
    """
    counts, independent = np.bincount(vector, frequency), np.ones(len(vector))
    if len(counts) < MIN_DISTINCT_VECTORS or counts.max() == 1:
        return independent
    n_repeats = np.gcd.reduce(counts.astype(np.int64)) if n_features > 2 else 1
    if np.median(counts) >= MAX_MEDIAN_COUNT * n_repeats and not has_groups:
        return independent
    example = np.empty(len(counts), np.intp)
    example[vector] = target
    is_mixed = np.bincount(vector, target != example[vector]) > 0
    mode = np.bincount(example[~is_mixed], minlength=1).argmax()
    is_informative = (counts > 1) & (is_mixed | (example != mode))
    if is_mixed.sum() > MAX_MIXED_FRACTION * is_informative.sum():
        return independent
    return np.where(counts > 2 * np.sort(counts)[-5], 1.0, counts)[vector]


def has_sparse_categories(problem: Problem) -> bool:
    """Return whether a penalised feature has under 100 rows per category."""
    n_categories = problem.n_levels.max() * problem.settings.discount_levels
    is_usable = True if problem.usable is None else problem.usable
    n_rows = problem.targets.copies.sum(where=is_usable)
    return bool(n_categories > MANY_LEVELS and n_rows < 100 * n_categories)


def equalize_duplicates(
    duplicate_counts: Floats, frequency: Ints, strata: Ints
) -> Floats | None:
    """Return weight factors that equalise each stratum's observations, if needed."""
    n_observations = np.bincount(strata, frequency / duplicate_counts)[strata]
    factors = np.bincount(strata, frequency)[strata] / n_observations / duplicate_counts
    design_effect = np.average(1 / factors, weights=frequency)
    return factors if design_effect > 1.5 * (1 + TIE) else None

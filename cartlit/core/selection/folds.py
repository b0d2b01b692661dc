# Generated from the chapter "Choosing the size".
# Edit book/chapters/choosing-the-size.ipynb, not this file.
"""Assign observations to folds. A fold is a vector of held-out frequencies."""

from collections.abc import Iterator

import numpy as np

from cartlit.core.engine.sorting import order_of
from cartlit.jit import Floats, Ints

__all__ = ["assign_folds", "choose_fold_counts"]


def assign_folds(
    sizes: Ints, strata: Floats, n_folds: int, rng: np.random.Generator
) -> Iterator[Ints]:
    """Yield, for each fold, how many of each unit's `sizes` observations it holds."""
    if sizes.sum() > 10_000 + 10 * len(sizes):
        yield from rng.multinomial(sizes, np.full(n_folds, 1 / n_folds)).T
        return
    shuffled = rng.permutation(np.arange(len(sizes)).repeat(sizes.astype(np.intp)))
    if strata.any():
        shuffled = shuffled[order_of(strata[shuffled])]
    for fold in range(n_folds):
        yield np.bincount(shuffled[fold::n_folds], minlength=len(sizes))


def choose_fold_counts(n_rows: float, n_features: int) -> tuple[int, int]:
    """Return the default number of folds, and how often they are repeated."""
    if n_rows >= 2_000:
        return 3, 1
    n_cells = n_rows * n_features
    return 5, 4 if n_cells <= 2_000 else 2 if n_cells <= 50_000 else 1

# Generated from the chapter "Choosing the size".
# Edit book/chapters/choosing-the-size.ipynb, not this file.
"""The minimum leaf size of a default tree."""

import numpy as np

from cartlit.core.ties import TIE
from cartlit.jit import Floats, Matrix

__all__ = ["choose_leaf_size", "compute_kurtosis"]


def compute_kurtosis(targets: Matrix, weight: Floats) -> float:
    """Return the kurtosis of the rows' distances from their mean; 1 if all are 0."""
    weight = weight / weight.sum()  # `@` would wake BLAS threads, which then spin
    residuals = targets - np.einsum("n,nk->k", weight, targets)
    residuals /= np.ptp(residuals) or 1.0
    squares = np.einsum("nk,nk->n", residuals, residuals)
    variance = np.einsum("n,n->", weight, squares)
    moment = np.einsum("n,n,n->", weight, squares, squares)
    return float(moment / variance**2) if variance else 1.0


def choose_leaf_size(n_rows: float, kurtosis: float = 1.0) -> int:
    """Return the default `min_samples_leaf`."""
    for_tail = min(kurtosis**0.5, n_rows / kurtosis / 2, 10) * (1 + TIE)
    return max(int(for_tail), 2 if n_rows < 10_000 else 5 if n_rows < 100_000 else 10)

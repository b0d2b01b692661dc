# Generated from the chapter "Counts and lifetimes".
# Edit book/chapters/counts-and-lifetimes.ipynb, not this file.
"""The share of some rows that last past each time."""

import numpy as np

from cartlit.jit import Floats

__all__ = ["kaplan_meier"]


def kaplan_meier(time: Floats, event: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Return the rows' different times, and the share that lasts past each."""
    times, place = np.unique(time, return_inverse=True)
    watched = np.bincount(place, weight)[::-1].cumsum()[::-1]
    return times, np.cumprod(1 - np.bincount(place, weight * event) / watched)

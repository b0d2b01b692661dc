# Generated from the chapter "Counts and lifetimes".
# Edit book/chapters/counts-and-lifetimes.ipynb, not this file.
"""How well risks rank lifetimes."""

import numpy as np

from cartlit.jit import Floats, Ints, compiled

__all__ = ["concordance", "weigh_lower"]


@compiled
def weigh_lower(
    ranks: Ints, weight: Floats, n_met: Ints, cells: Floats, lower: Floats
) -> None:
    """Write for each row the weight of lower rank among the first `n_met` rows."""
    added = 0
    for row in range(len(ranks)):
        while added < n_met[row]:
            cell = ranks[added] + 1
            while cell < len(cells):
                cells[cell] += weight[added]
                cell += cell & -cell
            added += 1
        cell = ranks[row]
        while cell > 0:
            lower[row] += cells[cell]
            cell -= cell & -cell


def concordance(time: Floats, event: Floats, risk: Floats, weight: Floats) -> float:
    """Return the share of comparable pairs in the right order, or NaN if none are."""
    lateness = 2 * np.unique(time, return_inverse=True)[1] + (event == 0)
    order = np.argsort(-lateness)
    n_met = np.searchsorted(-lateness[order], -lateness[order]).astype(np.int64)
    ranks = np.unique(risk, return_inverse=True)[1][order].astype(np.int64)
    weight, lower, higher = weight[order], np.zeros(len(time)), np.zeros(len(time))
    for own, found in ((ranks, lower), (ranks.max() - ranks, higher)):
        weigh_lower(own, weight, n_met, np.zeros(ranks.max() + 2), found)
    first = weight * event[order]
    pairs = first @ np.r_[0.0, weight.cumsum()][n_met]
    return float(0.5 + first @ (lower - higher) / (2 * pairs)) if pairs else np.nan

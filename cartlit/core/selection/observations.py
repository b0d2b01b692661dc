# Generated from the chapter "Duplicate rows".
# Edit book/chapters/copied-rows.ipynb, not this file.
"""Sort rows into the sampling units from which folds and bootstrap samples come."""

from typing import NamedTuple

import numpy as np

from cartlit.core.engine.columns import Columns
from cartlit.core.engine.entries import ROW_BITS
from cartlit.core.engine.hashing import hash_rows
from cartlit.core.engine.sorting import order_of, ranks_of
from cartlit.core.problem import Problem
from cartlit.core.search.luck import MANY_LEVELS
from cartlit.core.selection.duplicates import count_duplicates
from cartlit.jit import Floats, Ints

__all__ = [
    "Observations",
    "combine_ranks",
    "find_observations",
    "select_features",
    "to_row_frequencies",
]


class Observations(NamedTuple):
    """The usable `rows`, sorted by `unit`; `sizes` counts each unit's observations.

    A row has `frequency` copies, which follow `offset` others of its unit.
    `duplicate_counts` has an entry for every row of the table.
    """

    rows: Ints
    unit: Ints
    offset: Ints
    frequency: Ints
    sizes: Ints
    duplicate_counts: Floats
    n_features: int  # in a feature vector


def to_row_frequencies(observations: Observations, counts: Ints) -> Floats:
    """Return each row's frequency in a sample with `counts` observations per unit."""
    rows, unit, offset, frequency, sizes, duplicate_counts, _ = observations
    sample = np.zeros(len(duplicate_counts))
    if sizes.max() == 1:  # the usual case needs no division
        sample[rows] = counts[unit] * frequency
    else:
        n_rounds, remainder = (each[unit] for each in np.divmod(counts, sizes))
        sample[rows] = n_rounds * frequency + (remainder - offset).clip(0, frequency)
    return sample


def select_features(problem: Problem, columns: Columns, n_rows: float) -> Ints:
    """Return the features that vary, less those with a category for each row."""
    is_identifier = problem.n_levels >= max(n_rows, MANY_LEVELS + 1)
    is_identifier &= problem.settings.discount_levels
    varies, entries = np.empty(len(columns.places), bool), columns.entries
    varies[columns.places >= 0] = (
        entries[:, 0] >> ROW_BITS != entries[:, -1] >> ROW_BITS
    )
    varies[columns.bins.counted] = np.diff(columns.bins.starts) > 1
    return np.flatnonzero(varies & ~is_identifier)


def combine_ranks(first: Ints, second: Ints) -> Floats:
    """Return a key that sorts by `first`, and then by `second`."""
    return first + second / (second.max() + 1)


def find_observations(
    problem: Problem, columns: Columns, weight: Floats, groups: Ints | None = None
) -> Observations:
    """Return the units, in an order that depends only on the rows' content."""
    rows, targets = columns.origin, problem.targets
    frequency = targets.copies[rows].astype(np.int64)
    label = target = ranks_of(targets.target[rows])
    if np.ptp(weight[rows]) > 0:
        # In float32, rounding error does not tell equal weights apart.
        rounded = (weight[rows] / weight.max()).astype(np.float32)
        label = ranks_of(combine_ranks(target, ranks_of(rounded)))
    features = select_features(problem, columns, frequency.sum())
    vector = ranks_of(hash_rows(columns, features, label, frequency))
    if groups is not None:
        vector = ranks_of(combine_ranks(groups[rows], vector))
    duplicate_counts = np.ones(len(weight))
    duplicate_counts[rows] = count_duplicates(
        vector, target, frequency, len(features), groups is not None
    )

    order = order_of(combine_ranks(vector, label))
    rows, frequency = rows[order], frequency[order]
    is_grouped = (duplicate_counts[rows] > 1) | (groups is not None)
    is_first = (
        np.diff(vector[order] if groups is None else groups[rows], prepend=-1) > 0
    )
    is_first |= (np.diff(label[order], prepend=-1) != 0) & ~is_grouped
    unit = is_first.cumsum() - 1
    offset = frequency.cumsum() - frequency
    offset -= offset[is_first][unit]
    sizes = np.where(is_grouped[is_first], 1, np.bincount(unit, frequency))
    return Observations(
        rows,
        unit,
        offset,
        frequency,
        sizes.astype(np.int64),
        duplicate_counts,
        len(features),
    )

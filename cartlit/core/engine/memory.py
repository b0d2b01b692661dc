# Generated from the chapter "Searching a node".
# Edit book/chapters/searching-a-node.ipynb, not this file.
"""All the memory that growing a node needs, so that it need allocate none."""

from typing import Annotated, NamedTuple

import numpy as np

from cartlit.core.criteria.weights import Targets
from cartlit.core.engine.columns import Columns
from cartlit.core.engine.medians import MedianMemory, median_memory
from cartlit.core.engine.partition import Places
from cartlit.core.problem import Problem
from cartlit.core.search.luck import MANY_LEVELS
from cartlit.core.search.sums import SUMS
from cartlit.core.tree.splits import LEVEL, Levels
from cartlit.jit import Bytes, Cube, Floats, Ints, Matrix, inlined_kernel

__all__ = [
    "BOUNDS",
    "CANDIDATE",
    "COUNTED_TERMS",
    "KINDS",
    "LEFT_LINE",
    "NODE_SUMS",
    "NO_MEDIANS",
    "OBSERVATIONS",
    "PLACED",
    "SCORES",
    "STRETCH",
    "TOTAL_LINE",
    "Candidates",
    "Memory",
    "ValueMemory",
    "are_alike",
    "new_memory",
]

CANDIDATE = np.dtype(
    [
        ("merit", np.float64),  # or, for a surrogate, its association
        ("gain", np.float64),
        ("agreement", np.float64),
        ("position", np.int64),  # lines or entries below the cut, or how many levels
        ("low_side", np.int64),
        ("gap_side", np.int64),
        ("exact", np.int64),
    ]
)


class Candidates(NamedTuple):
    """Each column's best split. A nominal column j owns `levels` from `offsets[j]`."""

    splits: Annotated[np.ndarray, CANDIDATE, 1]
    offsets: Ints
    levels: Levels


class ValueMemory(NamedTuple):
    """Room for one column's values: their lines, sides and votes, and 0, 1, 2..."""

    lines: Matrix
    sides: Bytes
    votes: Matrix
    in_order: Ints
    by_bin: Ints


class Memory(NamedTuple):
    """Room for a node. `by_row` and `running` have a line for each name below."""

    by_row: Matrix
    sides: Bytes
    pull: Floats
    dealt: Ints
    places: Places
    spare: Ints
    running: Matrix
    dense: Cube
    values: ValueMemory
    medians: MedianMemory
    candidates: Candidates


# `gather_rows` keeps the first three, and one at the end for each of several targets.
PLACED, OBSERVATIONS, KINDS, COUNTED_TERMS = 3, 4, 5, 6


LEFT_LINE, TOTAL_LINE, SCORES, STRETCH, BOUNDS, NODE_SUMS = range(6)
NO_MEDIANS = median_memory(0)


@inlined_kernel
def are_alike(targets: Targets) -> bool:
    """Return whether every row is one observation, of weight 1."""
    return targets.uniform and len(targets.duplicate_counts) == 0


def new_memory(problem: Problem, columns: Columns, n_rows: int) -> Memory:
    """Return the memory for nodes of up to `n_rows`."""
    width, n_bins = SUMS + len(problem.targets.altered), len(columns.bins.values)
    # A nominal column's gap may be one more level.
    n_levels = np.minimum(columns.n_levels + np.sign(columns.n_levels), n_rows)
    offsets = np.zeros(len(n_levels) + 1, np.int64)
    np.add.accumulate(n_levels, out=offsets[1:])
    most_levels = int(n_levels.max()) if offsets[-1] else 0
    reads_pulls = len(columns.entries) > 0 or (
        not are_alike(problem.targets) and columns.n_levels.max() > MANY_LEVELS
    )
    n_values = max(most_levels, n_bins)
    n_terms = 0 if problem.criterion.has_classes else width - SUMS
    return Memory(
        np.empty((COUNTED_TERMS + 2 * n_terms, n_rows)),
        np.empty(n_rows, np.int8),
        np.empty(n_rows if reads_pulls else 0),
        np.empty(n_rows + 1, np.int64),
        np.empty(n_rows if len(columns.entries) else 0, np.uint32),
        np.empty(n_rows, np.int64),
        np.empty((NODE_SUMS + 1, width)),
        np.zeros((2, n_bins, width)),
        ValueMemory(
            np.empty((most_levels, width)),
            np.empty(most_levels, np.int8),
            np.empty((4, n_values)),
            np.arange(n_bins),
            np.empty(n_bins, np.int64),
        ),
        NO_MEDIANS if problem.criterion.has_sums else median_memory(n_rows),
        Candidates(
            np.empty(len(n_levels), CANDIDATE), offsets, np.empty(offsets[-1], LEVEL)
        ),
    )

"""Shrink a table of few different rows before a tree is grown from it."""

from dataclasses import replace

import numpy as np

from cartlit.core.engine.merging import merged_rows
from cartlit.model.training import Training

_FEWEST_ROWS = 5_000  # on fewer, looking would cost more than it could save


def merged(training: Training, factor: int, n_threads: int) -> Training:
    """Return a row of each kind, with a frequency, if that is `factor` times fewer.

    A frequency means copies of a row, so the tree and the folds stay the same.
    """
    problem, targets = training.problem, training.problem.targets
    is_plain = targets.uniform and training.groups is None
    if not is_plain or len(problem.table) < _FEWEST_ROWS:
        return training
    rows = problem.table, targets.target, training.case_weight
    fewer = merged_rows(rows, len(problem.table) // factor, n_threads)
    if fewer is None:
        return training
    table, target, copies = fewer
    targets = targets._replace(
        target=target, weight=copies, copies=copies, uniform=False
    )
    problem = problem._replace(table=table, targets=targets, usable=None)
    return replace(training, problem=problem, case_weight=np.ones(len(table)))

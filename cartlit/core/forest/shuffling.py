# Generated from the chapter "A forest".
# Edit book/chapters/forests.ipynb, not this file.
"""How much a tree's loss on new rows rises when one column is shuffled."""

from collections.abc import Callable

import numpy as np

from cartlit.jit import Floats, Matrix

__all__ = ["rises_in_loss"]


def rises_in_loss(
    predict: Callable[[Matrix], Matrix],
    table: Matrix,
    truth: Matrix,
    weight: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Return the rise in mean squared distance from `truth`, for each column."""

    def loss() -> float:
        return float(
            np.average(((predict(table) - truth) ** 2).sum(axis=1), weights=weight)
        )

    table, rises = np.array(table, order="F"), np.empty(table.shape[1])
    before = loss()
    for j in range(len(rises)):
        column = table[:, j].copy()
        table[:, j] = rng.permutation(column)
        rises[j], table[:, j] = loss() - before, column
    return rises

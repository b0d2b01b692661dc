# Generated from the chapter "Shrinkage".
# Edit book/chapters/shrinkage.ipynb, not this file.
"""What each node predicts, pulled towards what its parent does."""

import numpy as np

from cartlit.core.tree.nodes import Tree, class_totals
from cartlit.jit import Floats, Ints, Matrix, compiled

__all__ = ["SHRINKAGES", "node_values", "own_values", "shrink", "with_ancestors"]


def own_values(tree: Tree, nodes: Ints) -> Matrix:
    """Return the class shares, or the values, of each of some different nodes."""
    if tree.values is not None:
        return tree.values[nodes]
    if tree.n_classes == 0:
        return tree.nodes["value"][nodes, None]
    weights = class_totals(tree, nodes)
    return weights / np.einsum("nk->n", weights)[:, None]


@compiled
def shrink(values: Matrix, parents: Ints, divisors: Floats, shrunk: Matrix) -> None:
    """Rebuild the values from the root down, each step over its parent's divisor."""
    for node in range(1, len(values)):
        parent = parents[node]
        for k in range(values.shape[1]):
            step = values[node, k] - values[parent, k]
            shrunk[node, k] = shrunk[parent, k] + step / divisors[parent]


def with_ancestors(tree: Tree, nodes: Ints) -> Ints:
    """Return in order the nodes whose branches hold any of some different `nodes`."""
    before = np.zeros(len(tree.nodes) + 1, np.int64)
    before[nodes + 1] = 1
    before = before.cumsum()
    return np.flatnonzero(before[tree.nodes["end"]] > before[:-1])


def node_values(tree: Tree, nodes: Ints, shrinkage: float = 0.0) -> Matrix:
    """Return `own_values` after shrinkage, which is measured in rows."""
    if shrinkage == 0:
        return own_values(tree, nodes)
    wanted = with_ancestors(tree, nodes)
    place = np.zeros(len(tree.nodes), np.int64)
    place[wanted] = np.arange(len(wanted))
    values = own_values(tree, wanted)
    divisors = 1 + shrinkage / tree.nodes["count"][wanted]
    shrunk = values.copy()
    shrink(values, place[tree.nodes["parent"][wanted]], divisors, shrunk)
    return shrunk[place[nodes]]


SHRINKAGES = (0.0, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0)  # those that "cv" tries

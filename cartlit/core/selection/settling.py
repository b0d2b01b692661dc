# Generated from the chapter "Constraints".
# Edit book/chapters/constraints.ipynb, not this file.
"""Move a grown tree's predictions to where they may be, and charge for the move."""

import numpy as np

from cartlit.core.criteria.bounds import child_intervals, clipped
from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.poisson import poisson_gain, shrink_child_rates
from cartlit.core.selection.shrinkage import own_values
from cartlit.core.tree.nodes import Nodes, Tree
from cartlit.core.tree.splits import Splits
from cartlit.jit import Floats, Ints, Matrix, compiled

__all__ = ["charge_moves", "clip_values", "settled", "shrink_rates"]


@compiled
def clip_values(
    nodes: Nodes, splits: Splits, signs: Ints, intervals: Matrix, values: Floats
) -> None:
    """Hand the intervals down from the root's, and move `values` into them."""
    for node, record in enumerate(nodes):
        interval = intervals[node, 0], intervals[node, 1]
        values[node] = clipped(values[node], interval)
        if record["n_splits"] > 0:
            left, right = node + 1, record["right"]
            sign = signs[splits[record["first_split"]]["column"]]
            first, second = child_intervals(values[left], values[right], sign, interval)
            intervals[left, 0], intervals[left, 1] = first
            intervals[right, 0], intervals[right, 1] = second


@compiled
def charge_moves(nodes: Nodes, criterion: Criterion, values: Floats) -> None:
    """Raise each node's losses from those at its mean to those at its new value."""
    for node, record in enumerate(nodes):
        own, moved, weight = record["value"], values[node], record["weight"]
        record["loss"] += weight * criterion.row_loss(own, moved)
        if record["n_splits"] == 0:
            continue
        left, right = nodes[node + 1], nodes[record["right"]]
        stopped = weight - left["weight"] - right["weight"]
        if record["count"] > left["count"] + right["count"] and stopped > 0:
            passed = left["weight"] * left["value"] + right["weight"] * right["value"]
            mean = (weight * own - passed) / stopped
            change = criterion.row_loss(mean, moved) - criterion.row_loss(mean, own)
            record["stopped_loss"] += stopped * change


@compiled
def shrink_rates(nodes: Nodes, rates: Floats) -> None:
    """Replace each node's own rate in `rates` by its estimate, from the root down."""
    if rates[0] == 0:  # a fold may lack the table's only event
        rates[0] = 0.5 / nodes[0]["weight"]
    for node, record in enumerate(nodes):
        if record["n_splits"] > 0:
            left, right = nodes[node + 1], nodes[record["right"]]
            in_left = left["value"] * left["weight"], left["weight"]
            in_right = right["value"] * right["weight"], right["weight"]
            routed_rate = (in_left[0] + in_right[0]) / (in_left[1] + in_right[1])
            ratio = routed_rate / record["value"] if routed_rate > 0 else 1.0
            rates[node + 1], rates[record["right"]] = shrink_child_rates(
                ratio * rates[node], in_left, in_right
            )


def settled(tree: Tree, criterion: Criterion, signs: Ints) -> Tree:
    """Return a grown tree with its rates shrunk and its constraints kept, if any."""
    has_rates = criterion.gain is poisson_gain
    if not (has_rates or signs.any()):
        return tree
    nodes = tree.nodes.copy()
    values = own_values(tree, np.arange(len(nodes)))[:, -1].copy()
    if has_rates:
        shrink_rates(nodes, values)
    if signs.any():
        intervals = np.tile([-np.inf, np.inf], (len(nodes), 1))
        clip_values(nodes, tree.splits, signs, intervals, values)
    if tree.n_classes:
        return tree._replace(values=np.column_stack([1 - values, values]))
    charge_moves(nodes, criterion, values)
    return tree._replace(nodes=nodes, values=values[:, None])

# Generated from the chapter "The tree in arrays".
# Edit book/chapters/tree-in-arrays.ipynb, not this file.
"""A tree as arrays."""

from typing import Annotated, NamedTuple

import numpy as np

from cartlit.core.tree.splits import Levels, Splits
from cartlit.jit import Ints, Matrix, compiled

__all__ = [
    "MOST_CELLS",
    "NODE",
    "NO_NODE",
    "SKLEARN_EQUIVALENTS",
    "TALLY",
    "Nodes",
    "Tallies",
    "Tree",
    "add_tallies",
    "class_totals",
    "link_nodes",
    "node_blocks",
    "total_weight",
]

NODE = np.dtype(
    [
        ("first_split", np.int64),
        ("right", np.int32),  # the left child is always the next node
        ("end", np.int32),  # a node's branch is `nodes[node:end]`
        ("parent", np.int32),
        ("depth", np.int32),
        ("n_splits", np.int32),  # primary, surrogates, competitors; 0 in a leaf
        ("n_surrogates", np.int32),
        ("fallback", np.int64),  # the side for a row that no split can place
        ("count", np.float64),
        ("weight", np.float64),  # as the criterion saw it, so with altered priors
        ("loss", np.float64),  # weight times impurity
        ("value", np.float64),  # what it predicts for a numeric target
        ("stopped_loss", np.float64),  # the part of `loss` from rows that stay here
    ]
)
Nodes = Annotated[np.ndarray, NODE, 1]
NO_NODE = -1


@compiled
def link_nodes(nodes: Nodes) -> None:
    """Set each node's `parent`, `right` and `end` from the depths, in preorder."""
    for node in range(len(nodes)):
        parent = node - 1
        while parent != NO_NODE and nodes[parent]["depth"] >= nodes[node]["depth"]:
            nodes[parent]["end"] = node
            parent = nodes[parent]["parent"]
        nodes[node]["parent"], nodes[node]["right"] = parent, NO_NODE
        nodes[node]["end"] = len(nodes)
        if parent != NO_NODE:
            nodes[parent]["right"] = node  # the right child comes second, and stays


# The rows of one class that end in one node. `weight` has priors but no costs.
TALLY = np.dtype(
    [
        ("node", np.int32),
        ("class", np.int32),
        ("weight", np.float64),
        ("count", np.float64),
    ]
)
Tallies = Annotated[np.ndarray, TALLY, 1]


SKLEARN_EQUIVALENTS = {
    "children_left": "node_table()['left']",
    "children_right": "node_table()['right']",
    "feature": "node_table()['column']",
    "threshold": "split_table()['threshold']",
    "missing_go_to_left": "node_table()['gaps']",
    "value": "node_table()['prediction']",
    "impurity": "node_table()['impurity']",
    "n_node_samples": "node_table()['rows']",
    "weighted_n_node_samples": "node_table()['weight_share']",
    "node_count": "node_table().shape[0]",
    "max_depth": "get_depth()",
    "n_leaves": "get_n_leaves()",
    "n_features": "n_features_in_",
}


class Tree(NamedTuple):
    """A tree, with its nodes in preorder and its tallies in order of node and class.

    A numeric target has no classes. `values` has what each node predicts, unless that
    is simply its own `value` or its classes' shares.
    """

    nodes: Nodes
    splits: Splits
    levels: Levels
    tallies: Tallies
    n_classes: int
    values: Matrix | None = None

    @property
    def class_weights(self) -> Matrix:
        """The weight of each class (columns) in every node, worked out on each call."""
        return class_totals(self, np.arange(len(self.nodes)))

    @property
    def class_counts(self) -> Matrix:
        """The rows of each class in every node, likewise."""
        return class_totals(self, np.arange(len(self.nodes)), counts=True)

    def __getattr__(self, name: str) -> None:
        """Point a user of scikit-learn's `tree_` to the equivalent."""
        message = f"'Tree' object has no attribute {name!r}"
        if name in SKLEARN_EQUIVALENTS:
            message += (
                ". Call node_table() for one row per node; the nearest equivalent of "
                f"scikit-learn's tree_.{name} is model.{SKLEARN_EQUIVALENTS[name]}."
            )
        raise AttributeError(message)


@compiled
def add_tallies(
    nodes: Nodes, tallies: Tallies, counts: bool, owner: Ints, totals: Matrix
) -> None:
    """Total the tallies in and under each node that has a row of `totals` as `owner`.

    Any other node has an `owner` of -1, and passes its tallies up to the nearest that
    has. The last row of `totals` is spare.
    """
    for node in range(1, len(nodes)):
        if owner[node] < 0:
            owner[node] = owner[nodes[node]["parent"]]
    for tally in tallies:
        amount = tally["count"] if counts else tally["weight"]
        totals[owner[tally["node"]], tally["class"]] += amount
    for node in range(len(nodes) - 1, 0, -1):
        own, above = owner[node], owner[nodes[node]["parent"]]
        for k in range(totals.shape[1] if own != above else 0):
            totals[above, k] += totals[own, k]


def class_totals(tree: Tree, nodes: Ints, counts: bool = False) -> Matrix:
    """Return the weight, or the rows, of each class in some different nodes."""
    owner = np.full(len(tree.nodes), -1, np.int64)
    owner[nodes] = np.arange(len(nodes))
    totals = np.zeros((len(nodes) + 1, tree.n_classes))
    add_tallies(tree.nodes, tree.tallies, counts, owner, totals)
    return totals[:-1]


MOST_CELLS = 2**22


def node_blocks(tree: Tree) -> list[Ints]:
    """Return the nodes in runs so short that a number per class fits in memory."""
    nodes, size = np.arange(len(tree.nodes)), MOST_CELLS // max(tree.n_classes, 1)
    return [nodes[first : first + size] for first in range(0, len(nodes), size)]


def total_weight(tree: Tree) -> float:
    """Return the weight of the root, priors included and costs not."""
    weights = tree.tallies["weight"] if tree.n_classes else tree.nodes["weight"][:1]
    return float(weights.sum())

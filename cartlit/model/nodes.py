"""A node's record, decoded."""

from functools import cached_property

import numpy as np

from cartlit.core.sides import LEFT, RIGHT
from cartlit.core.tree.nodes import Tree
from cartlit.model.schema import Schema
from cartlit.model.splits import Split


class Node:
    """One node of a tree. Its branch is the nodes from `number` up to `end`."""

    def __init__(self, tree: Tree, schema: Schema, number: int) -> None:
        self._tree, self._schema, self._record = tree, schema, tree.nodes[number]
        self.number = int(number)
        self.is_leaf = not self._record["n_splits"]

    @property
    def depth(self) -> int:
        """The number of splits above the node."""
        return int(self._record["depth"])

    @property
    def count(self) -> float:
        """The number of training rows that reach the node."""
        return float(self._record["count"])

    @property
    def end(self) -> int:
        """The number after the last in the node's branch."""
        return int(self._record["end"])

    @property
    def n_leaves(self) -> int:
        """The number of leaves in the node's branch."""
        return (self.end - self.number + 1) // 2

    @property
    def parent(self) -> "Node":
        """The node above, which the root lacks."""
        return Node(self._tree, self._schema, self._record["parent"])

    @property
    def side(self) -> int:
        """The side of its parent's split that the node is on."""
        return LEFT if self.number == self._record["parent"] + 1 else RIGHT

    @property
    def children(self) -> tuple[int, int]:
        """The numbers of an inner node's children, left and right."""
        return self.number + 1, int(self._record["right"])

    def path(self) -> list["Node"]:
        """Return the nodes on the way here: this one too, but not the root."""
        path, node = [], self
        while node.number > 0:
            path.append(node)
            node = node.parent
        return path[::-1]

    @cached_property
    def split(self) -> Split:
        """An inner node's primary split."""
        return self._split_at(0)

    @property
    def surrogates(self) -> list[Split]:
        """The splits that stand in for the primary one, best first."""
        return [self._split_at(1 + k) for k in range(self._record["n_surrogates"])]

    @property
    def surrogate_names(self) -> list[str]:
        """The names of the surrogates' columns, which take no decoding."""
        first, n_surrogates = (
            self._record["first_split"] + 1,
            self._record["n_surrogates"],
        )
        positions = self._tree.splits["column"][first : first + n_surrogates]
        return [self._schema.names[position] for position in positions.tolist()]

    @property
    def fallback(self) -> int:
        """The side for a row that no split can place, or `NO_SIDE` if it stops here."""
        return int(self._record["fallback"])

    def _split_at(self, place: int) -> Split:
        record = self._tree.splits[self._record["first_split"] + place]
        return Split(record, self._tree.levels, self._schema)


def get_primary_splits(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the inner nodes, and their primary splits."""
    inner = np.flatnonzero(tree.nodes["n_splits"])
    return inner, tree.splits.take(tree.nodes["first_split"][inner])

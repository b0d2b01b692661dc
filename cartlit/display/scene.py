"""What one drawing shows: which nodes, which rows in each, and on what scales."""

from collections.abc import Container
from functools import cached_property
from typing import Any

import numpy as np

from cartlit.core.tree.routing import deciders_on, paths_to
from cartlit.display.looks import ClassLook, Look, NumberLook
from cartlit.display.other_looks import LifetimeLook, VectorLook
from cartlit.model.fitted import Fitted
from cartlit.model.nodes import Node
from cartlit.model.outcomes import Classes
from cartlit.model.rates import Lifetimes
from cartlit.model.several import Vectors

WHOLE_TREE_LEAVES = 16
CUT_TREE_LEAVES = 9


def legible_depth(fitted: Fitted, root: int) -> int:
    """Return how many levels under `root` make a drawing that can be taken in."""
    level, n_tips, depth = [fitted.node(root)], 1, 0
    if level[0].n_leaves <= WHOLE_TREE_LEAVES:
        return level[0].n_leaves
    while True:
        inner = [node for node in level if not node.is_leaf]
        n_tips += len(inner)
        if n_tips > CUT_TREE_LEAVES:
            return depth
        level = [fitted.node(child) for node in inner for child in node.children]
        depth += 1


def splits_within(fitted: Fitted, root: int, depth: int) -> set[int]:
    """Return the inner nodes to open to show `depth` levels under `root`."""
    opened: set[int] = set()
    level = [root]
    while depth and level:
        inner = [node for node in map(fitted.node, level) if not node.is_leaf]
        opened.update(node.number for node in inner)
        level, depth = [child for node in inner for child in node.children], depth - 1
    return opened


def legible_splits(fitted: Fitted, root: int = 0) -> set[int]:
    """Return the inner nodes to open for a drawing that can be taken in."""
    return splits_within(fitted, root, legible_depth(fitted, root))


class Scene:
    """The visible part of a tree, found without visiting the rest.

    The inner nodes in `opened` show their children, and the others are folded. By
    default they are those within `max_depth`, or else a whole small tree, or else the
    way of `row`, or else as many as are legible.

    `nodes` has the visible nodes in preorder, and `forecasts` what they predict. `path`
    has the nodes that `row` visits, each with the split that decided there.
    """

    def __init__(
        self,
        fitted: Fitted,
        table: np.ndarray | None = None,
        target: np.ndarray | None = None,
        *,
        row: np.ndarray | None = None,
        max_depth: int | None = None,
        opened: Container[int] | None = None,
        root: int = 0,
    ) -> None:
        self.fitted, self.table, self.target, self.root = fitted, table, target, root
        self.row = None if row is None else np.array(row, np.float64).ravel()
        if opened is None:
            opened = self._opened_to(max_depth)
        self.nodes: dict[int, Node] = {}
        self.children: dict[int, tuple[int, int]] = {}
        waiting = [root]
        while waiting:
            node = fitted.node(waiting.pop())
            self.nodes[node.number] = node
            if not node.is_leaf and node.number in opened:
                self.children[node.number] = node.children
                waiting += node.children[::-1]
        shown = list(self.nodes)
        self.tips = [node for node in shown if node not in self.children]
        self.forecasts = dict(zip(shown, fitted.outcome.forecasts(shown)))
        self.look = self._look_of(fitted.outcome, self.forecasts)

    def _look_of(self, outcome: Any, forecasts: Any) -> Look:
        if isinstance(outcome, Classes):
            return ClassLook(outcome, forecasts, self.tips, self.target)
        if isinstance(outcome, Vectors):
            return VectorLook(outcome, forecasts, self.tips)
        look = LifetimeLook if isinstance(outcome, Lifetimes) else NumberLook
        return look(outcome, forecasts, self.tips, self.target)

    def _opened_to(self, max_depth: int | None) -> Container[int]:
        if max_depth is not None:
            return splits_within(self.fitted, self.root, max_depth)
        if self.path and self.fitted.node(self.root).n_leaves > WHOLE_TREE_LEAVES:
            return self.path
        return legible_splits(self.fitted, self.root)

    @cached_property
    def path(self) -> dict[int, int]:
        if self.row is None:
            return {}
        table = self.row[None]
        starts, steps = paths_to(self.fitted.tree, self.fitted.end_nodes(table))
        deciders = deciders_on(self.fitted.tree, table, starts, steps)
        return dict(zip(steps.tolist(), deciders.tolist()))

    @cached_property
    def _rows_by_end(self) -> tuple[np.ndarray, np.ndarray]:
        assert self.table is not None
        ends = self.fitted.end_nodes(self.table)
        order = ends.argsort(kind="stable")
        if self.target is not None:
            order = order[~np.isnan(self.target[order])]
        return order, ends[order]

    def rows(self, node: int) -> np.ndarray:
        """Return the rows of `table` that reach a node, except those with no target."""
        order, ends = self._rows_by_end
        return order[slice(*ends.searchsorted([node, self.nodes[node].end]))]

    @cached_property
    def has_other_rows(self) -> bool:
        """Whether `table` is seen not to be the rows that the counts are of."""
        return self.table is not None and any(
            len(self.rows(number)) != node.count for number, node in self.nodes.items()
        )

    def targets(self, node: int) -> np.ndarray | None:
        """Return the targets of a node's `rows`, if any were given."""
        return None if self.target is None else self.target[self.rows(node)]

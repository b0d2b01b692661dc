"""A tree grown by hand. Every action is a method, and needs only numpy."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cartlit.core.selection.pruning import subtree
from cartlit.core.sides import LEFT
from cartlit.core.tree.editing import graft, keep_splits
from cartlit.core.tree.nodes import Tree
from cartlit.model.fitted import Fitted
from cartlit.model.splits import Split
from cartlit.model.values import is_whole
from cartlit.model.wording import branch_condition
from cartlit.widgets.builder.choices import NodeChoices, primary_choices
from cartlit.widgets.builder.entry import levels_code, read_levels, value_code
from cartlit.widgets.builder.history import History, Version
from cartlit.widgets.builder.judging import Judge
from cartlit.widgets.builder.recounting import recount
from cartlit.widgets.builder.refusal import RefusedError
from cartlit.widgets.builder.samples import Samples
from cartlit.widgets.builder.scans import Choice

_ONLY_LUCK = "No column splits these rows better than luck. Choose one to use it."


class Opening(NamedTuple):
    """The `code` that makes a builder, its first tree, and any `call` that grows it."""

    code: list[str]
    tree: Tree
    call: str
    remark: str


class TreeState:
    """A tree under construction from encoded rows, and the history of its edits."""

    def __init__(self, root: NodeChoices, judge: Judge, opening: Opening) -> None:
        self.training, self.judge, self.opening = root.training, judge, opening
        self._samples = Samples(root)
        first = self._version(opening.tree, opening.call, 0, opening.remark)
        self._history = History(first)
        self.selected = 0

    @property
    def fitted(self) -> Fitted:
        """The tree so far, with its names."""
        return self._history.now.fitted

    @property
    def n_leaves(self) -> int:
        """The number of leaves so far."""
        return self.fitted.node(0).n_leaves

    @property
    def training_rows(self) -> np.ndarray:
        """A mask of the rows of `X` from which the tree grows."""
        return self.training.case_weight > 0

    @property
    def can_undo(self) -> bool:
        """Whether there is an edit to undo."""
        return len(self._history.done) > 1

    @property
    def can_redo(self) -> bool:
        """Whether there is an undone edit to make again."""
        return bool(self._history.undone)

    def select(self, node: int) -> None:
        """Make `node` the one that is shown, and that methods use by default."""
        self.selected = self._node(node)
        self._changed()

    def split(
        self,
        node: int | None = None,
        column: str | int | None = None,
        *,
        threshold: Any = None,
        left: Any = None,
    ) -> None:
        """Split a node, replacing any branch under it.

        With no `column` the split is CART's; with only a column, that column's best.
        Otherwise values up to `threshold`, or the levels in `left`, go left. Both are
        in the column's own terms: numbers, dates or labels.
        """
        node = self._node(node)
        choices = self.choices(node)
        choice = self.propose(node, column, threshold=threshold, left=left)
        if objection := self.objection(node, choice):
            raise RefusedError(objection)
        # Only the search itself draws columns at random and records competitors.
        settings = choices.problem.settings
        if settings.max_features < len(self.training.schema.columns):
            searches = column is None
        else:
            is_best = any(choice is each for each in choices.ranked[:1])
            searches = settings.max_competitors > 0 and is_best
        stump = choices.stump(None if searches else choice)
        if len(stump.nodes) == 1:
            raise RefusedError("The columns drawn by max_features gain too little.")
        split, arguments = choice.view(self.training.schema), [str(node)]
        if column is not None:
            arguments.append(repr(split.column.name))
        if threshold is not None:
            arguments.append(f"threshold={value_code(split.column, split.threshold)}")
        if left is not None:
            arguments.append(f"left={levels_code(split.column, split.levels_on(LEFT))}")
        less_pure = node + 1 + int(stump.nodes["loss"][1:].argmax())
        tree = graft(self.fitted.tree, node, stump)
        self._commit(tree, f"split({', '.join(arguments)})", less_pure)

    def move_cut(self, node: int | None, threshold: Any) -> None:
        """Move a node's cut. The branch under it keeps its tests, and is recounted.

        A split below that no longer parts any rows is dropped, and the side that has
        them takes its place. A level that is new to a node joins its larger side.
        """
        node, own = self._own_split(node)
        if own.column.kind == "nominal":
            raise RefusedError(f"Node {node} has no cut: use move_levels.")
        choice = self.choices(node).by_hand(own.position, threshold, None)
        cut = value_code(own.column, choice.view(self.training.schema).threshold)
        self._move(node, choice, f"move_cut({node}, {cut})")

    def move_levels(self, node: int | None, levels: Any) -> None:
        """Move a level, or several, to a node's other side. See `move_cut`."""
        node, own = self._own_split(node)
        if own.column.kind != "nominal":
            raise RefusedError(f"Node {node} has no groups of levels: use move_cut.")
        codes = read_levels(own.column, levels)
        scan = self.choices(node).scan(own.position)
        for code in np.setdiff1d(codes, scan.level_codes):
            level = value_code(own.column, code)
            raise RefusedError(f"No row of node {node} has the level {level}.")
        choice = scan.group(set(own.levels_on(LEFT)) ^ set(codes))
        self._move(
            node, choice, f"move_levels({node}, {levels_code(own.column, codes)})"
        )

    def grow(self, node: int | None = None, levels: int | None = None) -> None:
        """Let CART grow every leaf at or under a node, by so many `levels` or fully."""
        node, tree = self._node(node), self.fitted.tree
        if levels is not None and not is_whole(levels, 1):
            raise RefusedError(f"levels must be None or at least 1, not {levels!r}.")
        under = tree.nodes[node : self.fitted.node(node).end]
        can_gain = (under["n_splits"] == 0) & (under["loss"] > 0)
        most, n_added = self.training.problem.max_leaves, 0
        for leaf in (node + np.flatnonzero(can_gain)).tolist():
            room = None if most is None else most - self.n_leaves - n_added // 2 + 1
            if room == 1:
                break
            branch = self.choices(leaf).branch(levels, room)
            tree = graft(tree, leaf + n_added, branch)
            n_added += len(branch.nodes) - 1
        if n_added == 0:
            reason = None
            if len(under) == 1:
                has_best = bool(self.choices(node).ranked)
                reason = self.objection(node) or (None if has_best else _ONLY_LUCK)
            raise RefusedError(reason or "No leaf here can be split any further.")
        depth = "" if levels is None else f", levels={levels}"
        self._commit(tree, f"grow({node}{depth})", node)

    def prune(self, node: int | None = None) -> None:
        """Make a node a leaf again."""
        node, tree = self._node(node), self.fitted.tree
        is_split = tree.nodes["n_splits"] > 0
        if not is_split[node]:
            raise RefusedError(f"Node {node} is already a leaf.")
        is_split[node : self.fitted.node(node).end] = False
        self._commit(keep_splits(tree, is_split), f"prune({node})", node)

    def use_cart(self, n_leaves: int | None = None) -> None:
        """Replace the tree with CART's largest subtree of at most `n_leaves`.

        By default it is the subtree that the one-standard-error rule chooses.
        """
        if n_leaves is not None and not is_whole(n_leaves, 1):
            raise RefusedError(f"n_leaves must be at least 1, not {n_leaves!r}.")
        judge, cart = self.judge, self.judge.cart
        step = judge.one_se_step if n_leaves is None else judge.cart_step(n_leaves)
        call = f"use_cart({cart.sequence.n_leaves[step]})"
        self._commit(subtree(cart.grown, cart.sequence, step), call, 0)

    def undo(self) -> None:
        """Take back the last edit."""
        self.select(self._history.undo().selected)

    def redo(self) -> None:
        """Make the last undone edit again."""
        self.select(self._history.redo().selected)

    def code(self) -> str:
        """Return Python that builds this tree again from the same data."""
        calls = [f"builder.{each.call}" for each in self._history.done if each.call]
        return "\n".join(self.opening.code + calls)

    def rule(self, node: int | None = None) -> list[str]:
        """Return the tests on the way to a node."""
        return list(map(branch_condition, self.fitted.node(self._node(node)).path()))

    def standings(self) -> tuple[list[int], np.ndarray]:
        """Return the sizes of this tree and of CART's like it, and their errors."""
        judge, step = self.judge, self.judge.cart_step(self.n_leaves)
        own = judge.outcome.as_error(self._history.now.losses)
        sizes = [self.n_leaves, judge.cart.sequence.n_leaves[step]]
        return sizes, np.stack([own, judge.cart_errors[step]])[:, : judge.n_errors]

    def sample(self, node: int | None, limit: int | None) -> tuple[np.ndarray, list]:
        """Return a node's first rows: their places in `X`, and each column's values.

        The last column is the target.
        """
        rows = np.sort(self.choices(node).sample.origin)[:limit]
        problem, columns = self.training.problem, self.training.schema.columns
        decoded = [
            values if own.kind == "numeric" else list(map(own.decode, values))
            for own, values in zip(columns, problem.table[rows].T, strict=True)
        ]
        target = self.fitted.outcome.decode(problem.targets.target[rows])
        return rows, [*decoded, target]

    def row_labels(self, rows: np.ndarray) -> Any:
        """Return what the user calls the rows at these places in `X`."""
        return rows

    def choices(self, node: int | None = None) -> NodeChoices:
        """Return a node's sorted rows and splits, which outlast edits elsewhere."""
        return self._samples.of(self.fitted, self._node(node))

    def propose(
        self,
        node: int | None = None,
        column: str | int | None = None,
        *,
        threshold: Any = None,
        left: Any = None,
    ) -> Choice:
        """Return the split that `split` would try, without making it."""
        choices = self.choices(node)
        if objection := choices.objection():
            raise RefusedError(objection)
        by_hand = threshold is not None or left is not None
        if column is None:
            if by_hand:
                raise RefusedError("Name the column to which the cut belongs.")
            if not choices.ranked:
                raise RefusedError(_ONLY_LUCK)
            return choices.ranked[0]
        j = self._column(column)
        if by_hand:
            return choices.by_hand(j, threshold, left)
        if (best := choices.best_on(j)) is None:
            raise RefusedError(
                f"{self.training.schema.names[j]} cannot split these rows and leave "
                "both sides large enough."
            )
        return best

    def objection(self, node: int, choice: Choice | None = None) -> str | None:
        """Say why a node cannot be split, or not in this way."""
        is_leaf = self.fitted.node(node).is_leaf
        if is_leaf and self.n_leaves == self.training.problem.max_leaves:
            return (
                f"The tree has the {self.n_leaves} leaves that max_leaf_nodes allows."
            )
        return self.choices(node).objection(choice)

    def _changed(self) -> None:
        """Called after every action, for a view to follow."""

    def _own_split(self, node: int | None) -> tuple[int, Split]:
        view = self.fitted.node(self._node(node))
        if view.is_leaf:
            raise RefusedError(
                f"Node {view.number} is a leaf: it has no split to move."
            )
        return view.number, view.split

    def _move(self, node: int, choice: Choice, call: str) -> None:
        if objection := self.objection(node, choice):
            raise RefusedError(objection)
        tree = self.fitted.tree
        tests = primary_choices(tree, node) | {node: choice}
        recounted = recount(self.choices(node), tree, node, tests)
        self._commit(graft(tree, node, recounted.branch), call, node, recounted.remark)

    def _version(self, tree: Tree, call: str, selected: int, remark: str) -> Version:
        shrinkage = self.judge.outcome.shrinkage
        fitted = replace(self.training.fitted(tree), shrinkage=shrinkage)
        return Version(fitted, call, selected, self.judge.losses(fitted), remark)

    def _commit(self, tree: Tree, call: str, selected: int, remark: str = "") -> None:
        version = self._version(tree, call, selected, remark)
        self._history.now.selected = self.selected
        self._history.add(version)
        self.select(selected)

    def _node(self, node: int | None) -> int:
        if node is None:
            return self.selected
        n_nodes = len(self.fitted.tree.nodes)
        if not is_whole(node, 0) or node >= n_nodes:
            raise RefusedError(
                f"There is no node {node!r}: they are numbered 0 to {n_nodes - 1}."
            )
        return int(node)

    def _column(self, column: str | int) -> int:
        names = self.training.schema.names
        if column in names:
            return names.index(str(column))
        if is_whole(column, 0) and int(column) < len(names):
            return int(column)
        raise RefusedError(f"There is no column {column!r}.")

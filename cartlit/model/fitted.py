"""A tree together with the names that make it readable."""

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, cast

import numpy as np

from cartlit.core.engine.prediction import Signposts, end_nodes, signposts
from cartlit.core.engine.threads import in_threads
from cartlit.core.selection.pruning import Sequence, pruning_sequence, subtree
from cartlit.core.selection.risk import Risk
from cartlit.core.tree.nodes import Tree
from cartlit.model.losses import loss_of
from cartlit.model.nodes import Node
from cartlit.model.outcomes import Classes, Numbers, Outcome
from cartlit.model.rates import Lifetimes, Rates
from cartlit.model.schema import Schema
from cartlit.model.several import Vectors
from cartlit.model.splits import Split
from cartlit.model.target import Target
from cartlit.model.unmatched import UnmatchedRows

_CHUNK_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that a fit learns. Predictions, exports and pictures read only this.

    `grown` is the whole tree and `tree` the one in use: subtree number `step` of
    `sequence`, or `grown` itself if `step` is None. `cv_risks` and `cv_ses` have an
    entry per subtree after cross-validation, and `cv_step` is the subtree that it
    chose, if it chose one. `fold_choices` has a row for each of the folds'
    `stability.fold_choices`. `grown_unmatched` describes the nodes of `grown`, and is
    None if they were not counted, as in a forest's tree.

    A model from a file has that file's `saved_sequence`. If it `lacks_branches`, then
    `grown` is only the subtree that was saved, and the larger ones are out of reach.
    """

    schema: Schema
    target: Target
    risk: Risk
    grown: Tree
    step: int | None = None
    cv_risks: np.ndarray | None = None
    cv_ses: np.ndarray | None = None
    cv_step: int | None = None
    shrinkage: float = 0.0
    saved_sequence: Sequence | None = None
    lacks_branches: bool = False
    fold_choices: np.ndarray | None = None
    grown_unmatched: UnmatchedRows | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def target_name(self) -> str:
        """What reports call the prediction."""
        return self.target.name

    @property
    def classes(self) -> np.ndarray | None:
        """The class labels, if the target has any."""
        return self.target.classes

    @cached_property
    def sequence(self) -> Sequence:
        """The nested subtrees of `grown`."""
        return self.saved_sequence or pruning_sequence(self.grown, self.risk)

    @cached_property
    def tree(self) -> Tree:
        """The tree in use."""
        if self.step is None:
            return self.grown
        return subtree(self.grown, self.sequence, self.step)

    @cached_property
    def unmatched(self) -> UnmatchedRows | None:
        """The training rows that reach a node of `tree` but fail its rule."""
        if self.step is None or self.grown_unmatched is None:
            return self.grown_unmatched
        is_split = self.sequence.first_split_in <= self.step
        return self.grown_unmatched.prune(self.grown, is_split)

    def node(self, number: int) -> Node:
        """Return a view of one node of `tree`."""
        return Node(self.tree, self.schema, number)

    def split(self, index: int) -> Split:
        """Return a view of one of `tree`'s splits."""
        return Split(self.tree.splits[index], self.tree.levels, self.schema)

    @cached_property
    def used_columns(self) -> np.ndarray:
        """The positions of the columns that can decide a row's way through `tree`."""
        nodes, splits = self.tree.nodes, self.tree.splits
        last_router = nodes["first_split"] + nodes["n_surrogates"]
        routes = np.arange(len(splits)) <= np.repeat(last_router, nodes["n_splits"])
        return np.unique(splits["column"][routes])

    @cached_property
    def outcome(self) -> Outcome:
        """What the nodes of `tree` predict."""
        target, shared = self.target, (self.tree, self.risk, self.shrinkage)
        if target.classes is not None:
            return Classes(*shared, target.classes, target.event)
        if target.names:
            return Vectors(*shared, target.names)
        loss = loss_of(target.criterion)
        if target.times is not None:
            return Lifetimes(*shared, loss._replace(centre="risk"), target.times)
        return (Rates if target.criterion == "poisson" else Numbers)(*shared, loss)

    @property
    def predictions(self) -> np.ndarray:
        """Each node's prediction: a class label, a number or a vector."""
        return self.outcome.predictions

    @property
    def predicted_classes(self) -> np.ndarray:
        """Each node's cheapest class, as a position in a classifier's `classes`."""
        return cast(Classes, self.outcome).codes

    def probabilities_at(self, nodes: np.ndarray) -> np.ndarray:
        """Return a classifier's probabilities in these nodes."""
        return cast(Classes, self.outcome).probabilities_at(nodes)

    @cached_property
    def _signposts(self) -> Signposts:
        return signposts(self.tree)

    def end_nodes(self, table: np.ndarray, n_threads: int = 1) -> np.ndarray:
        """Return the node of `tree` in which each row of an encoded table ends."""
        tree, posts = self.tree, self._signposts
        if table.size <= _CHUNK_CELLS:
            return end_nodes(tree, posts, np.asarray(table, np.float64))
        ends = np.empty(len(table), np.int64)
        # float32 is widened a little at a time, so that the copy stays in the cache.
        most = _CHUNK_CELLS // table.shape[1] + 1 if table.itemsize == 4 else 2**15
        n_chunks = n_threads * math.ceil(len(table) / (n_threads * most))
        size = math.ceil(len(table) / n_chunks)

        def route_chunk(start: int) -> None:
            chunk = np.asarray(table[start : start + size], np.float64)
            ends[start : start + size] = end_nodes(tree, posts, chunk)

        in_threads(route_chunk, range(0, len(table), size), n_threads)
        return ends

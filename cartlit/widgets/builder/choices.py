"""The splits open to one node: each column's best, and any made by hand."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from cartlit.core.engine.columns import Columns
from cartlit.core.engine.growing import grow_tree
from cartlit.core.limits import Limits
from cartlit.core.search.luck import MANY_LEVELS
from cartlit.core.settings import Settings, gains_enough, is_impure, may_split
from cartlit.core.sides import LEFT
from cartlit.core.tree.nodes import Tree
from cartlit.model.formats import format_percent
from cartlit.model.training import Training
from cartlit.model.wording import condition
from cartlit.widgets.builder.entry import read_levels, read_value
from cartlit.widgets.builder.refusal import RefusedError
from cartlit.widgets.builder.scans import Choice, Scan, choice_at


def _choices_in(stump: Tree) -> list[Choice]:
    return [choice_at(stump, index) for index in range(len(stump.splits))]


def primary_choices(tree: Tree, first: int = 0) -> dict[int, Choice]:
    """Return the split of each inner node in the branch under `first`."""
    nodes = tree.nodes[first : tree.nodes["end"][first]]
    inner = np.flatnonzero(nodes["n_splits"])
    indices = nodes["first_split"][inner].tolist()
    return {
        node: choice_at(tree, index)
        for node, index in zip((first + inner).tolist(), indices)
    }


class NodeChoices:
    """A node's sorted rows, and what has been worked out from them so far."""

    def __init__(
        self, training: Training, sample: Columns, depth: int, seed: int
    ) -> None:
        self.training, self.sample, self.depth = training, sample, depth
        self.problem = training.problem._replace(seed=seed, max_leaves=None)
        self._scan: Scan | None = None
        has_many = self.problem.n_levels > MANY_LEVELS
        self._discounted = has_many & self.problem.settings.discount_levels

    def stump(self, given: Choice | None = None, **settings: float) -> Tree:
        """Return the node with one split at most, grown under changed `settings`."""
        own = self.problem.settings
        changes: dict = {"max_depth": min(own.max_depth, self.depth + 1)} | settings
        problem = self.problem._replace(settings=own._replace(**changes))
        return grow_tree(problem, self.sample, depth=self.depth, given=given)

    def branch(self, levels: int | None, max_leaves: int | None) -> Tree:
        """Return what CART grows from here, within these limits."""
        if levels == 1:
            return self.stump()
        settings = self.problem.settings
        if levels is not None:
            deepest = min(settings.max_depth, self.depth + levels)
            settings = settings._replace(max_depth=deepest)
        problem = self.problem._replace(settings=settings, max_leaves=max_leaves)
        return grow_tree(problem, self.sample, depth=self.depth)

    def _search_all(self, **settings: Any) -> Tree:
        n_columns = len(self.sample.places)
        return self.stump(
            max_depth=self.depth + 1,
            max_features=n_columns,
            max_competitors=n_columns - 1,
            max_surrogates=0,
            min_gain=0.0,
            **settings,
        )

    @cached_property
    def _survey(self) -> Tree:
        return self._search_all()

    @cached_property
    def ranked(self) -> list[Choice]:
        """Each column's best split, in CART's order, which allows for luck."""
        return _choices_in(self._survey)

    @cached_property
    def lucky(self) -> list[Choice]:
        """The best splits of columns that CART passes over as no better than luck."""
        left_out = self._discounted.copy()
        left_out[[each.column for each in self.ranked]] = False
        if not left_out.any():
            return []
        plain = _choices_in(self._search_all(discount_levels=False))
        return [each for each in plain if left_out[each.column]]

    @property
    def offered(self) -> list[Choice]:
        """The best split of every column that has one."""
        return self.ranked + self.lucky

    @property
    def is_discounted(self) -> bool:
        """Whether luck may have put a column lower than its gain alone would."""
        return any(self._discounted[each.column] for each in self.offered)

    def best_on(self, column: int) -> Choice | None:
        """Return a column's best split, if it has one."""
        return next((each for each in self.offered if each.column == column), None)

    def scan(self, column: int) -> Scan:
        """Return a column in sorted order; the last one asked for is kept."""
        if self._scan is None or self._scan.column != column:
            self._scan = Scan(self.problem, self.training.schema, self.sample, column)
        return self._scan

    def by_hand(self, column: int, threshold: Any, left: Any) -> Choice:
        """Return the split at a `threshold`, or with some levels on the `left`."""
        own, scan = self.training.schema.columns[column], self.scan(column)
        if own.kind == "nominal":
            if threshold is not None:
                raise RefusedError(
                    f"{own.name} has no order: give the levels to go left."
                )
            return scan.group(read_levels(own, left))
        if left is not None:
            raise RefusedError(f"{own.name} has an order: give a threshold.")
        is_coded = own.kind in ("ordinal", "boolean")
        return scan.cut(read_value(own, threshold) + 0.5 * is_coded)

    def per_weight(self, gain: float) -> float:
        """Return a gain as the fall in this node's impurity."""
        return gain / float(self._survey.nodes["weight"][0])

    @cached_property
    def _most_gain(self) -> float:
        return max(each.gain for each in self.offered)

    def share_of_most(self, choice: Choice) -> float:
        """Return a gain as a share of the largest on offer."""
        return choice.gain / (self._most_gain or 1)

    def gain_text(self, choice: Choice) -> str:
        """Return a gain as a share of this node's impurity."""
        return format_percent(choice.gain / self._survey.nodes["loss"][0])

    def words(self, choice: Choice, side: int = LEFT, **style: Any) -> str:
        """Return the test that leads to one side of a choice."""
        return condition(choice.view(self.training.schema), side, **style)

    def objection(self, choice: Choice | None = None) -> str | None:
        """Say why the estimator forbids any split here, or this one."""
        settings, node = self.problem.settings, self._survey.nodes[0]
        count, weight, loss = node["count"], node["weight"], node["loss"]
        if not is_impure(loss, weight, Settings()):
            return "This node is pure: no split can improve it."
        if not may_split(self.depth, math.inf, settings):
            return f"This node is at max_depth, which is {settings.max_depth}."
        if not may_split(self.depth, count, settings._replace(limits=Limits(0.0))):
            return (
                f"This node has {count:,.0f} rows, and min_samples_split asks "
                f"for {settings.min_split_count:,.0f}."
            )
        if not is_impure(loss, weight, settings):
            return "This node's impurity is already within min_impurity."
        if not (self.ranked or self.lucky):
            return "No column can split these rows and leave both sides large enough."
        if choice is None:
            return None
        if not any(choice is each for each in self.ranked) and (
            objection := self.scan(choice.column).objection(choice)
        ):
            return objection
        if not gains_enough(choice.gain, loss, settings):
            gain = self.gain_text(choice)
            return f"A gain of {gain} here is too little for min_impurity_decrease."
        return None


def root_choices(training: Training) -> NodeChoices:
    """Return the choices at the root. Their `training` has its copied rows marked."""
    problem, columns = training.prepared(counts=False)
    return NodeChoices(replace(training, problem=problem), columns, 0, problem.seed)

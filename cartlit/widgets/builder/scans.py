"""One column of one node, and the split of it at any cut or group of levels."""

import math
from bisect import bisect_left
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cartlit.core.engine.columns import Columns
from cartlit.core.engine.curve import gain_curve
from cartlit.core.engine.entries import GAP, ROW_BITS, ROW_MASK
from cartlit.core.engine.memory import Memory
from cartlit.core.limits import is_enough
from cartlit.core.problem import Problem
from cartlit.core.sides import LEFT, NO_SIDE, RIGHT, heavier_side
from cartlit.core.tree.nodes import Tree
from cartlit.core.tree.splits import LEVEL, SPLIT
from cartlit.model.schema import Schema
from cartlit.model.splits import Split


class Choice(NamedTuple):
    """A split that has not been made yet: an array of one, and its levels."""

    splits: np.ndarray
    levels: np.ndarray

    @property
    def column(self) -> int:
        return int(self.splits["column"][0])

    @property
    def gain(self) -> float:
        return float(self.splits["gain"][0])

    @property
    def gap_side(self) -> int:
        return int(self.splits["gap_side"][0])

    def with_levels(self, levels: np.ndarray) -> "Choice":
        """Return the split with other levels listed, in any order."""
        splits = self.splits.copy()
        splits["n_levels"] = len(levels)
        return Choice(splits, np.sort(levels))

    def view(self, schema: Schema) -> Split:
        """Return the split, decoded."""
        return Split(self.splits[0], self.levels, schema)


def choice_at(tree: Tree, index: int) -> Choice:
    """Return a copy of one of a tree's splits."""
    splits = tree.splits[index : index + 1].copy()
    first, splits["first_level"] = splits["first_level"][0], 0
    return Choice(splits, tree.levels[first : first + splits["n_levels"][0]])


class Scan:
    """One column of one node in sorted order. `rows` have a value, `gaps` do not.

    Gaps go to `gap_side` if that is a side, and otherwise as the settings say.
    """

    def __init__(
        self,
        problem: Problem,
        schema: Schema,
        sample: Columns,
        column: int,
        gap_side: int = NO_SIDE,
        memory: Memory | None = None,
    ) -> None:
        self.problem, self.sample, self.column = problem, sample, column
        self.schema, self.origin, self._memory = schema, sample.origin, memory
        entries = sample.entries[sample.places[column]]
        n_present = int(entries.searchsorted(GAP << ROW_BITS))
        self._present, self._absent = entries[:n_present], entries[n_present:]
        self.rows = self.origin[self._present & ROW_MASK]
        self.gaps = self.origin[self._absent & ROW_MASK]
        self.values = problem.table[:, column][self.rows]
        learns = problem.settings.learn_gaps and len(self.gaps) > 0
        is_open = learns and gap_side == NO_SIDE
        self._gap_sides = (RIGHT, LEFT) if is_open else (gap_side,)

    def _gains(self, present: np.ndarray) -> np.ndarray:
        """Score every cut of `present`, with a row for each place the gaps may go."""
        problem, absent = self.problem, self._absent
        curves = []
        for side in self._gap_sides:
            parts = [present, absent] if side == RIGHT else [absent, present]
            order = present if side == NO_SIDE else np.concatenate(parts)
            gains = gain_curve(problem, self.sample, order, self._memory)
            curves.append(gains[len(absent) * (side == LEFT) :][: len(present) + 1])
        return np.array(curves)

    @cached_property
    def curves(self) -> np.ndarray:
        """The gain of cutting after k values, for each place the gaps may go."""
        return self._gains(self._present)

    @cached_property
    def level_starts(self) -> np.ndarray:
        """Where each run of equal values starts, and then the end."""
        changes = np.flatnonzero(self.values[1:] != self.values[:-1]) + 1
        return np.r_[0, changes, len(self.values)] if len(self.values) else np.r_[0]

    @property
    def level_codes(self) -> np.ndarray:
        """The levels that the node has, if the column is nominal."""
        return self.values[self.level_starts[:-1]].astype(np.int64)

    def cut(self, threshold: float) -> Choice:
        """Return the split that sends values up to `threshold` left."""
        gains = self.curves[:, self.values.searchsorted(threshold, "right")]
        splits = np.zeros(1, SPLIT)
        splits["column"], splits["threshold"] = self.column, threshold
        return self._scored(Choice(splits, np.empty(0, LEVEL)), gains)

    def group(self, left: Collection[int]) -> Choice:
        """Return the split that sends these levels left, and the others right."""
        levels = np.zeros(len(self.level_codes), LEVEL)
        levels["level"] = self.level_codes
        levels["side"] = np.where(np.isin(self.level_codes, list(left)), LEFT, RIGHT)
        splits = np.zeros(1, SPLIT)
        splits["column"], splits["n_levels"] = self.column, len(levels)
        choice = Choice(splits, levels)
        is_left = self._is_left(choice.view(self.schema))
        gains = self._gains(np.r_[self._present[is_left], self._present[~is_left]])
        return self._scored(choice, gains[:, is_left.sum()])

    def again(self, test: Choice) -> Choice:
        """Return a split that was made on other rows, as it is on these.

        A level that it does not list joins the side that has more rows.
        """
        if not self.problem.n_levels[self.column]:
            return self.cut(test.splits["threshold"][0])
        left, right = (
            test.levels["level"][test.levels["side"] == side] for side in (LEFT, RIGHT)
        )
        if len(new := np.setdiff1d(self.level_codes, test.levels["level"], True)):
            n_left, n_right = (
                self.count(self.rows[np.isin(self.values, codes)])
                for codes in (left, right)
            )
            if heavier_side(n_left, n_right, LEFT) == LEFT:
                left = np.r_[left, new]
        choice = self.group(left)
        choice.splits["exact"] = test.splits["exact"]
        return choice

    def _scored(self, choice: Choice, gains: np.ndarray) -> Choice:
        """Give the gaps the better of the sides that keep the leaves large enough."""
        choice.splits["exact"] = 1
        if len(gains) == 1:
            choice.splits["gain"], choice.splits["gap_side"] = gains, self._gap_sides[0]
            return choice
        options = []
        for place in np.argsort(-gains, kind="stable"):
            option = Choice(choice.splits.copy(), choice.levels)
            option.splits["gain"] = gains[place]
            option.splits["gap_side"] = self._gap_sides[place]
            options.append(option)
        if self.objection(options[0]) and not self.objection(options[1]):
            return options[1]
        return options[0]

    def n_left(self, cut: Split) -> int:
        """Return how many of the values a cut sends left."""
        return bisect_left(self.values, RIGHT, key=cut.side_of)

    def _is_left(self, split: Split) -> np.ndarray:
        if self.problem.n_levels[self.column]:
            is_left = np.isin(self.level_codes, split.levels_on(LEFT))
            return np.repeat(is_left, np.diff(self.level_starts))
        return np.arange(len(self.values)) < self.n_left(split)

    def sides(self, choice: Choice) -> list[np.ndarray]:
        """Return the rows that the split itself sends left and right."""
        split = choice.view(self.schema)
        is_left = self._is_left(split)
        sides = [self.rows[is_left], self.rows[~is_left]]
        if (gap_side := split.side_of(math.nan)) != NO_SIDE:
            sides[gap_side] = np.r_[sides[gap_side], self.gaps]
        return sides

    def count(self, rows: np.ndarray) -> float:
        """Return the number of some rows, with their copies."""
        return float(self.problem.targets.copies[rows].sum())

    def _weight_of(self, rows: np.ndarray) -> float:
        targets = self.problem.targets
        if not self.problem.criterion.has_classes:
            return targets.weight[rows].sum()
        altered = targets.altered[targets.target[rows].astype(np.int64)]
        return (targets.weight[rows] * altered).sum()

    def objection(self, choice: Choice) -> str | None:
        """Say why a side is too small, if one is."""
        limits = self.problem.settings.limits
        for name, rows in zip(("left", "right"), self.sides(choice), strict=True):
            if len(rows) == 0:
                return f"The {name} side would be empty."
            if not is_enough(count := self.count(rows), math.inf, limits):
                return (
                    f"The {name} side would have only {count:,.0f} of the "
                    f"{limits.min_count:,.0f} rows that min_samples_leaf asks for."
                )
            if limits.min_weight and not is_enough(
                count, self._weight_of(rows), limits
            ):
                return f"The {name} side would be below min_weight_fraction_leaf."
        return None

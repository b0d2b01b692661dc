"""Rows that have been sent down a tree, and their totals in each node."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cartlit.core.tree.nodes import Tree


@dataclass(frozen=True, eq=False)
class Sample:
    """Each row's last node, encoded target and weight.

    As in training, a count or a lifetime is a rate, weighted by its exposure.
    """

    tree: Tree
    ends: np.ndarray
    target: np.ndarray
    weight: np.ndarray

    def totals(self, amounts: np.ndarray, sorts: Any = 0, n_sorts: int = 1) -> Any:
        """Return the sum of `amounts` over each node's rows, for each of `sorts`."""
        nodes = self.tree.nodes
        totals = np.bincount(self.ends * n_sorts + sorts, amounts, len(nodes) * n_sorts)
        totals = totals.reshape(len(nodes), n_sorts)
        for level in self._levels[:0:-1]:
            np.add.at(totals, nodes["parent"][level], totals[level])
        return totals

    @cached_property
    def _levels(self) -> list[np.ndarray]:
        depths = self.tree.nodes["depth"]
        return np.split(depths.argsort(), np.bincount(depths).cumsum()[:-1])

    @cached_property
    def counts(self) -> np.ndarray:
        """The rows that reach each node."""
        return self.totals(np.ones(len(self.ends)))[:, 0].astype(np.int64)

    @cached_property
    def weights(self) -> np.ndarray:
        """The weight that reaches each node."""
        return self.totals(self.weight)[:, 0]

    def means(self) -> np.ndarray:
        """Return each node's mean of each numeric target, or NaN if it has no rows."""
        columns = self.target.reshape(len(self.ends), -1).T
        sums = [self.totals(self.weight * (each - each[0])) for each in columns]
        return columns[:, 0] + ratio(np.hstack(sums), self.weights[:, None])

    def centres(self, centre_of: Callable[[np.ndarray, np.ndarray], Any]) -> np.ndarray:
        """Return a function of each node's sorted targets and their weights, or NaN."""
        order, ends = self.ends.argsort(), self.tree.nodes["end"]
        before = np.r_[0, np.bincount(self.ends, minlength=len(ends)).cumsum()]
        centres = np.full(len(ends), np.nan)
        for node in np.flatnonzero(self.weights):
            rows = order[before[node] : before[ends[node]]]
            rows = rows[self.target[rows].argsort()]
            centres[node] = centre_of(self.target[rows], self.weight[rows])
        return centres

    def losses(self, row_losses: Callable[..., Any], values: np.ndarray) -> np.ndarray:
        """Return the weighted loss of each node's value on its rows."""
        parents, totals = self.tree.nodes["parent"].copy(), np.zeros(len(values))
        at, target, weight = self.ends, self.target, self.weight
        while len(at):
            losses = row_losses(target, values[at]).reshape(len(at), -1).mean(axis=1)
            np.add.at(totals, at, weight * losses)
            climbs = at > 0
            at, target, weight = parents[at[climbs]], target[climbs], weight[climbs]
        return totals


def ratio(top: Any, bottom: Any) -> np.ndarray:
    """Return a quotient, which is NaN where there is nothing to divide by."""
    return top / np.where(bottom != 0, bottom, np.nan)

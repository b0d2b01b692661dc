"""Measure the builder's trees and CART's, on training rows and held-out ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.weights import weight_per_copy
from cartlit.core.problem import Problem
from cartlit.core.selection.held_out import Scoring, sample_risks
from cartlit.core.selection.risk import node_risks
from cartlit.core.tree.nodes import total_weight
from cartlit.model.fitted import Fitted
from cartlit.model.outcomes import Outcome
from cartlit.model.training import Training


class Rows(NamedTuple):
    """Encoded rows to judge a tree by, and their number with all copies."""

    table: np.ndarray
    target: np.ndarray
    weight: np.ndarray
    n_rows: float


def rows_of(problem: Problem, copies: np.ndarray) -> Rows:
    """Return so many copies of each of a problem's rows."""
    used, targets = copies > 0, problem.targets
    weight = (weight_per_copy(targets) * copies)[used]
    return Rows(problem.table[used], targets.target[used], weight, copies.sum())


def copies_used(training: Training) -> np.ndarray:
    """Return how many copies of each row a tree learns from."""
    return training.problem.targets.copies * (training.case_weight > 0)


def training_loss(fitted: Fitted) -> float:
    """Return a tree's mean loss on the rows that it grew from, before shrinkage."""
    _, ended = node_risks(fitted.tree, fitted.outcome.error_risk)
    return max(ended.sum(), 0) / total_weight(fitted.tree)


class Judge:
    """Measures error on the training rows and on those held out, NaN if none are.

    `fit` gives CART's own trees. `outcome` is that of any tree grown from these rows.
    """

    def __init__(
        self,
        fit: Callable[[Training], Fitted],
        training: Training,
        held_out: Rows | None,
        outcome: Outcome,
    ) -> None:
        self._fit, self.training, self.held_out = fit, training, held_out
        self.outcome, self.n_errors = outcome, 1 if held_out is None else 2

    def detach(self) -> None:
        """Make both of CART's fits now, and let go of the estimator that makes them."""
        _ = self.cart_errors, self.one_se_step
        del self._fit

    def _losses_on(
        self,
        fitted: Fitted,
        rows: Rows | None,
        first_split_in: np.ndarray,
        n_steps: int,
    ) -> np.ndarray:
        """Return the mean loss of some rows under each subtree, then the whole tree."""
        if rows is None:
            return np.full(n_steps + 1, np.nan)
        criterion, risk = self.training.problem.criterion, self.outcome.error_risk
        return sample_risks(
            fitted.tree,
            first_split_in,
            Scoring(criterion, risk, 1, n_steps),
            fitted.end_nodes(rows.table),
            rows.target,
            rows.weight,
            fitted.shrinkage,
        )

    def losses(self, fitted: Fitted) -> np.ndarray:
        """Return a tree's two mean losses."""
        never = np.ones(len(fitted.tree.nodes), np.int64)
        held = self._losses_on(fitted, self.held_out, never, 1)[-1]
        if not fitted.shrinkage:  # the nodes hold the loss, so no row is routed
            return np.array([training_loss(fitted), held])
        training = self._losses_on(fitted, self._select_training_rows(), never, 1)[-1]
        return np.array([training, held])

    def _select_training_rows(self) -> Rows:
        return rows_of(self.training.problem, copies_used(self.training))

    @cached_property
    def cart(self) -> Fitted:
        """CART's whole tree, grown from the same rows."""
        return self._fit(self.training)

    @cached_property
    def cart_errors(self) -> np.ndarray:
        """The two errors of each subtree in CART's pruning sequence."""
        sequence = self.cart.sequence
        losses = [
            self._losses_on(
                self.cart, rows, sequence.first_split_in, len(sequence.alphas)
            )
            for rows in (self._select_training_rows(), self.held_out)
        ]
        return self.outcome.as_error(np.column_stack(losses)[:-1])

    def cart_step(self, n_leaves: int) -> int:
        """Return which is CART's largest subtree with at most so many leaves."""
        return int(np.searchsorted(self.cart.sequence.n_leaves, n_leaves, "right")) - 1

    @cached_property
    def one_se_step(self) -> int:
        """The subtree that the one-standard-error rule chooses on the training rows."""
        chosen = self._fit(replace(self.training, rule="1se"))
        return min(chosen.step or 0, len(self.cart_errors) - 1)

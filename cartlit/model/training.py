"""Encoded data to grow trees from, with the names that make them readable."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cartlit.core.engine.columns import Columns, prepare_columns
from cartlit.core.problem import Problem
from cartlit.core.selection.duplicates import equalize_duplicates, has_sparse_categories
from cartlit.core.selection.observations import Observations, find_observations
from cartlit.core.selection.risk import Risk
from cartlit.core.selection.settling import settled
from cartlit.core.tree.nodes import Tree
from cartlit.model.column_properties import annotate_columns
from cartlit.model.fitted import Fitted
from cartlit.model.rates import tally_lifetimes
from cartlit.model.schema import Schema
from cartlit.model.target import OWN_CRITERION, Target
from cartlit.model.unmatched_counting import record_unmatched_rows


class GrowerInputs(NamedTuple):
    """What a tree, its folds or a forest are grown from."""

    problem: Problem
    columns: Columns
    observations: Observations | None


@dataclass(frozen=True)
class Training:
    """A user's data, checked and encoded for one estimator.

    `case_weight` is each row's weight without its frequency or prior, and 0 if it is
    not usable. `rule` is how cross-validation chooses the size, if it does.
    `fixes_shares` says that the classes' shares were given, not sampled. `signs` are
    the columns' monotonic constraints, and `lifetimes` each row's time, event and
    weight. `groups` has each row's group number, if the user gave groups.
    """

    schema: Schema
    target: Target
    risk: Risk
    problem: Problem
    case_weight: np.ndarray
    rule: str | None
    fixes_shares: bool
    signs: np.ndarray
    lifetimes: np.ndarray | None
    groups: np.ndarray | None = None

    @property
    def classes(self) -> np.ndarray | None:
        """The class labels, if the target has any."""
        return self.target.classes

    def annotate_schema(self) -> "Training":
        """Add what reports need to `schema`. Call it once equal rows are merged."""
        table, usable = self.problem.table, self.problem.usable
        return replace(self, schema=annotate_columns(self.schema, table, usable))

    def prepare_inputs(
        self, n_threads: int = 1, *, counts: bool = True, resamples: bool = False
    ) -> GrowerInputs:
        """Presort the columns, and mark duplicate rows for the cardinality penalty.

        The observations are found only if the penalty needs them, or if the caller
        `resamples` them into folds or bootstrap samples.
        """
        problem, observations = self.problem, None
        columns = prepare_columns(problem, n_threads, counts)._replace(signs=self.signs)
        is_sparse = has_sparse_categories(problem)
        if resamples or is_sparse:
            weight, groups = self.case_weight, self.groups
            observations = find_observations(problem, columns, weight, groups)
            if is_sparse and (sizes := observations.duplicate_counts).max() > 1:
                problem = problem._replace(
                    targets=problem.targets._replace(duplicate_counts=sizes),
                    settings=problem.settings._replace(counts_events=False),
                )
        return GrowerInputs(problem, columns, observations)

    def prepared(self, *, counts: bool = True) -> tuple[Problem, Columns]:
        """Return the first two arguments of `grow_tree`."""
        return self.prepare_inputs(counts=counts)[:2]

    def equalize_weights(self, observations: Observations | None) -> "Training | None":
        """Return this data reweighted, if uneven duplication would mislead a search."""
        if observations is None or observations.duplicate_counts.max() == 1:
            return None
        targets, rows = self.problem.targets, observations.rows
        strata = targets.target[rows] * (self.classes is not None)
        found = equalize_duplicates(
            observations.duplicate_counts[rows],
            observations.frequency,
            strata.astype(np.intp),
        )
        if found is None:
            return None
        factors = np.zeros(len(self.case_weight))
        factors[rows] = found
        targets = targets._replace(
            weight=targets.weight * factors,
            copies=targets.copies * (factors > 0),
            uniform=False,
        )
        problem = self.problem._replace(targets=targets)
        return replace(self, problem=problem, case_weight=self.case_weight * factors)

    def fitted(self, tree: Tree) -> Fitted:
        """Return the model that a tree grown from this data is."""
        if self.target.criterion == OWN_CRITERION:
            refuse_infinite(tree)
        tree = settled(tree, self.problem.criterion, self.signs)
        fitted = Fitted(self.schema, self.target, self.risk, tree)
        return self.with_curves(record_unmatched_rows(fitted, self))

    def with_curves(self, fitted: Fitted) -> Fitted:
        """Return `fitted` with these rows' lifetimes, if any, tallied in its tree."""
        if (lifetimes := self.lifetimes) is None:
            return fitted
        rows = np.flatnonzero(self.case_weight)
        ends = fitted.end_nodes(self.problem.table)[rows]
        times, tallies = tally_lifetimes(ends, lifetimes[rows])
        target = self.target._replace(times=times)
        return replace(
            fitted, target=target, grown=fitted.grown._replace(tallies=tallies)
        )


def refuse_infinite(tree: Tree) -> None:
    """Say which formula of a user's criterion left a tree with no proper figure."""
    loss = "impurity" if tree.n_classes else "row_loss"
    for formula, results in (
        ("leaf_value", tree.nodes["value"]),
        (loss, tree.nodes["loss"]),
        ("gain", tree.splits["gain"]),
    ):
        if not np.isfinite(results).all():
            raise ValueError(
                f"The criterion's {formula} returned NaN or infinity. Look for 0 / 0, "
                "or the logarithm or root of a sum that is 0, or a crumb below it."
            )

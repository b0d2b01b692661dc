"""Grow a forest's trees, and judge each by the rows that it never saw."""

from typing import Any, NamedTuple

import numpy as np

from cartlit.core.criteria.costs import least_cost_class
from cartlit.core.criteria.weights import weight_per_copy
from cartlit.core.engine.columns import Columns
from cartlit.core.engine.tasks import Watch
from cartlit.core.explain.importance import primary_importance
from cartlit.core.forest.averaging import joined, mean_prediction
from cartlit.core.forest.bagging import (
    compute_undrawn_fractions,
    draw_bootstrap,
    grow_member,
)
from cartlit.core.forest.packing import Details, Routes, details_of, routes_of
from cartlit.core.forest.shuffling import rises_in_loss
from cartlit.core.problem import Problem
from cartlit.core.selection.observations import Observations
from cartlit.estimators.diagnostics import warn_about_duplicates
from cartlit.estimators.fitting import threads_for, with_own_gaps
from cartlit.estimators.jobs import in_jobs, progress
from cartlit.estimators.merging import merged
from cartlit.estimators.parameters import draw_seed
from cartlit.estimators.scoring import encoded_score
from cartlit.exceptions import OutOfBagWarning, warn
from cartlit.jit import expect_job
from cartlit.model.forest import FittedForest
from cartlit.model.target import OWN_CRITERION
from cartlit.model.training import Training, refuse_infinite
from cartlit.model.values import is_whole

_MAX_UNSCORED_FRACTION = 0.05  # of the rows; a score without more would mislead
_MAX_PERMUTED_ROWS = 2**17  # for each tree


class _Plan(NamedTuple):
    """What all the trees share. Without `n_draws`, each has every row."""

    problem: Problem
    columns: Columns
    observations: Observations
    n_draws: int | None
    scores: bool
    shuffles: bool
    is_own: bool


class _Member(NamedTuple):
    """A packed tree, its columns' gains, and its figures on the rows out of bag.

    `fractions` is how much of each of those rows' frequency is out of bag.
    """

    routes: Routes
    details: Details
    gains: np.ndarray
    out_of_bag: np.ndarray
    fractions: np.ndarray
    values: np.ndarray | None
    rises: np.ndarray | None


def fit_forest(model: Any, training: Training) -> FittedForest:
    """Return the forest that `model`'s parameters learn from `training`."""
    if not (model.oob_score or model.oob_importance):  # which speak of single rows
        training = merged(training, 2, threads_for(model, training.problem))
    training = training.annotate_schema()
    rng = np.random.default_rng(draw_seed(model.random_state))
    plan, n_trees = _plan(model, training), model.n_estimators
    expect_job(plan.columns.size * n_trees)
    calls = ((plan, seed) for seed in rng.integers(2**31, size=n_trees).tolist())
    n_rows = len(training.case_weight) * model.oob_score
    totals, n_votes = np.zeros((n_rows, training.target.n_sums)), np.zeros((n_rows, 1))
    members, none = [], np.empty(0)
    with (
        progress(model.verbose, "growing", n_trees, "tree") as advance,
        in_jobs(_grow, calls, model.n_jobs) as grown,
    ):
        for member in grown:
            if member.values is not None:
                totals[member.out_of_bag] += member.fractions[:, None] * member.values
                n_votes[member.out_of_bag, 0] += member.fractions
            members.append(
                member._replace(out_of_bag=none, fractions=none, values=None)
            )
            advance(1)
    rises = [member.rises for member in members if member.rises is not None]
    if (model.oob_score and not n_votes.any()) or (model.oob_importance and not rises):
        raise ValueError(
            "No row was ever out of bag. Grow more trees, or draw fewer rows."
        )
    values = (
        totals / np.where(n_votes > 0, n_votes, np.nan) if model.oob_score else None
    )
    return FittedForest(
        training.schema,
        training.target,
        training.risk,
        joined([member.routes for member in members]),
        [member.details for member in members],
        np.mean([member.gains for member in members], axis=0),
        np.array(rises) if rises else None,
        None if values is None else _score(training, values),
        values,
    )


def _plan(model: Any, training: Training) -> _Plan:
    n_threads = threads_for(model, training.problem)
    problem, columns, observations = training.prepare_inputs(n_threads, resamples=True)
    assert observations is not None
    # A tree meets new categories in its out-of-bag rows, as in a fold.
    settings, n_draws = problem.settings._replace(counts_events=False), None
    if model.bootstrap:
        warn_about_duplicates(training, observations)
        n_observations, share = observations.sizes.sum(), model.max_samples or 1.0
        if is_whole(share):
            share /= observations.frequency.sum()
        n_draws = max(round(share * n_observations), 1)
        share = n_draws / n_observations
        limits = settings.limits._replace(min_weight=settings.limits.min_weight * share)
        settings = settings._replace(limits=limits, min_gain=settings.min_gain * share)
    columns = with_own_gaps(columns)
    if not columns.may_lack.any():  # for unseen levels alone, they add only bulk
        settings = settings._replace(max_surrogates=0)
    problem = problem._replace(settings=settings)
    wishes = model.oob_score, model.oob_importance
    is_own = training.target.criterion == OWN_CRITERION
    return _Plan(problem, columns, observations, n_draws, *wishes, is_own)


def _grow(plan: _Plan, seed: int, watch: Watch) -> _Member:
    problem, observations = plan.problem._replace(seed=seed), plan.observations
    drawn, rng = observations.sizes, np.random.default_rng(seed)
    if plan.n_draws is not None:
        drawn = draw_bootstrap(observations.sizes, plan.n_draws, rng)
    tree = grow_member(problem, plan.columns, observations, drawn, watch)
    if plan.is_own:
        refuse_infinite(tree)
    routes, rows, fractions = routes_of(tree), observations.rows[:0], np.empty(0)
    values = rises = None
    if plan.scores or plan.shuffles:
        fractions = compute_undrawn_fractions(observations.sizes, drawn)
        fractions, alone = fractions[observations.unit], joined([routes])
        rows, fractions = observations.rows[fractions > 0], fractions[fractions > 0]

        def predict(table: np.ndarray) -> np.ndarray:
            return mean_prediction(alone, table, bool(problem.n_levels.any()))

        values = predict(problem.table[rows]) if plan.scores else None
        frequency = fractions * problem.targets.copies[rows]
        if plan.shuffles and len(sample := _expand_rows(rows, frequency, rng)):
            table, truth = problem.table[sample], _truth(problem, sample)
            weight = weight_per_copy(problem.targets)[sample]
            rises = rises_in_loss(predict, table, truth, weight, rng)
    gains = primary_importance(tree, len(problem.n_levels))
    return _Member(routes, details_of(tree), gains, rows, fractions, values, rises)


def _expand_rows(
    rows: np.ndarray, frequency: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Sample `rows` systematically, so that a permutation respects `frequency`."""
    total = frequency.sum()
    step = max(total / _MAX_PERMUTED_ROWS, 1.0)
    positions = np.arange(step * rng.random(), total, step)
    return rows[frequency.cumsum()[:-1].searchsorted(positions)]


def _truth(problem: Problem, rows: np.ndarray) -> np.ndarray:
    """Return some rows' targets in the shape of their predictions."""
    target, n_sums = problem.targets.target[rows], len(problem.targets.altered)
    if problem.criterion.has_classes:
        return 1.0 * (target[:, None] == np.arange(n_sums))
    if n_sums > 1:
        return problem.criterion.constants[target.astype(np.int64)]
    return target[:, None]


def _score(training: Training, values: np.ndarray) -> float:
    problem, rows = training.problem, np.flatnonzero(~np.isnan(values[:, 0]))
    frequency = problem.targets.copies * (training.case_weight > 0)
    if n_unscored := frequency.sum() - frequency[rows].sum():
        has_score = n_unscored <= _MAX_UNSCORED_FRACTION * frequency.sum()
        warn(
            f"{n_unscored:,.0f} of {frequency.sum():,.0f} rows were drawn by every "
            "tree, so they have no out-of-bag prediction, and oob_score_ "
            f"{'leaves them out' if has_score else 'is NaN'}. Raise n_estimators or "
            "lower max_samples.",
            OutOfBagWarning,
        )
        if not has_score:
            return np.nan
    truth, predicted = _truth(problem, rows), values[rows]
    if training.classes is not None:
        truth = truth.argmax(axis=1)
        predicted = least_cost_class(predicted, training.risk.costs)
    weight = problem.targets.weight[rows]
    return encoded_score(training.target, truth, predicted, weight)

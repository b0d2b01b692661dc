"""Breiman's whole procedure: grow, build the sequence, cross-validate, choose."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np

from cartlit.core.engine.branch import GrownNodes
from cartlit.core.engine.columns import Columns
from cartlit.core.engine.entries import GAP, ROW_BITS
from cartlit.core.engine.growing import grow_in_place, grow_tree
from cartlit.core.problem import Problem
from cartlit.core.selection.observations import Observations
from cartlit.core.selection.pruning import step_at
from cartlit.core.selection.shrinkage import SHRINKAGES
from cartlit.core.selection.validation import (
    FoldScore,
    Trial,
    choose_step,
    cross_validated,
    lowest_step,
    score_fold,
    typical_alphas,
)
from cartlit.core.tree.nodes import Tree
from cartlit.estimators.diagnostics import warn_about_duplicates
from cartlit.estimators.folds import FoldPlan, has_splitter, plan_folds
from cartlit.estimators.jobs import in_jobs, progress
from cartlit.estimators.merging import merged
from cartlit.estimators.parameters import count_threads
from cartlit.jit import expect_job
from cartlit.model.fitted import Fitted
from cartlit.model.refitting import refitted
from cartlit.model.stability import fold_choices
from cartlit.model.target import OWN_CRITERION
from cartlit.model.training import GrowerInputs, Training

_FEW_CELLS = 50_000  # up to here, one thread finishes first


def threads_for(model: Any, problem: Problem) -> int:
    """Return how many threads should share the work on one tree."""
    is_large = problem.table.size > _FEW_CELLS
    return count_threads(model.n_jobs) if is_large else 1


def fit_model(model: Any, training: Training) -> Fitted:
    """Return what `model`'s parameters learn from `training`."""
    validates = training.rule is not None or model.shrinkage == "cv"
    resamples = validates and not has_splitter(model)
    if resamples or not validates:
        # Weighted rows cost more, which a few trees repay sooner than one.
        n_threads = threads_for(model, training.problem)
        training = merged(training, 2 if validates else 4, n_threads)
    training = training.annotate_schema()
    n_threads = threads_for(model, training.problem)
    may_equalize = training.risk.discounts_luck and not has_splitter(model)
    inputs = training.prepare_inputs(n_threads, resamples=resamples or may_equalize)
    if resamples or may_equalize or len(inputs.problem.targets.duplicate_counts):
        warn_about_duplicates(training, inputs.observations)
    equalized = training.equalize_weights(inputs.observations) if may_equalize else None
    if equalized is None:
        return _grow_and_prune(model, training, inputs, validates)
    inputs = equalized.prepare_inputs(n_threads, resamples=True)
    fitted = _grow_and_prune(model, equalized, inputs, validates)
    grown = refitted(replace(fitted, step=None), training).grown
    return replace(fitted, grown=grown, saved_sequence=fitted.sequence)


def _grow_and_prune(
    model: Any, training: Training, inputs: GrowerInputs, validates: bool
) -> Fitted:
    problem, columns, observations = inputs
    n_threads = threads_for(model, problem)
    # A splitter's folds may separate duplicates, so its standard errors ignore them.
    observations = None if has_splitter(model) else observations
    if validates:
        plan = plan_folds(model, training, observations)
        expect_job(columns.size * (plan.n_folds * plan.n_repeats + 1))
    with progress(model.verbose, "growing", len(columns.origin), "row") as advance:

        def watch(piece: GrownNodes) -> None:
            if model.verbose:
                leaves = piece.spans[piece.nodes["n_splits"] == 0]
                advance(int((leaves["end"] - leaves["start"]).sum()))

        grow = grow_tree if validates else grow_in_place
        fitted = training.fitted(
            grow(problem, columns, n_threads=n_threads, watch=watch)
        )
    if model.shrinkage not in (None, "cv"):
        fitted = replace(fitted, shrinkage=float(model.shrinkage))
    if model.ccp_alpha is not None:
        fitted = at_step(fitted, step_at(fitted.sequence, model.ccp_alpha))
    if not validates or fitted.grown.nodes["count"][0] == 1:  # nothing can be held out
        return fitted

    trial = _trial(model, training, fitted, observations)
    score, choices = _score_folds(model, problem, columns, trial, plan, fitted.grown)
    if not np.isfinite(score.sums).all() and training.target.criterion == OWN_CRITERION:
        raise ValueError(
            "The criterion's row_loss returned NaN or infinity on a held-out row. It "
            "must be finite for any target and any leaf's value."
        )
    fitted = at_step(fitted, fitted.step, fold_choices=np.reshape(choices, (-1, 3)))
    return _chosen(fitted, training.rule, trial, score)


def _trial(
    model: Any, training: Training, fitted: Fitted, observations: Observations | None
) -> Trial:
    targets, weight, sequence = (
        training.problem.targets,
        training.case_weight,
        fitted.sequence,
    )
    stratum = np.zeros(len(weight), np.int64)
    if training.fixes_shares:
        stratum = np.nan_to_num(targets.target).astype(np.int64)
    return Trial(
        training.risk,
        typical_alphas(sequence.alphas),
        SHRINKAGES if model.shrinkage == "cv" else (fitted.shrinkage,),
        weight,
        weight if observations is None else weight * observations.duplicate_counts,
        stratum,
        float(sequence.risks[0]) or 1.0,
    )


def _chosen(fitted: Fitted, rule: str | None, trial: Trial, score: FoldScore) -> Fitted:
    """Choose the shrinkage that does best at any size on offer, and then the size."""
    curves = [cross_validated(sums, score.weights) for sums in score.sums]
    in_use = -1 if fitted.step is None else fitted.step
    sizes = slice(-1) if rule else in_use
    best = lowest_step(np.array([np.min(curve.risks[sizes]) for curve in curves]))
    curve = curves[best]
    step = choose_step(curve, fitted.sequence.alphas, rule) if rule else None
    return at_step(
        fitted,
        step if rule else fitted.step,
        shrinkage=trial.shrinkages[best],
        cv_risks=curve.risks[:-1] * trial.scale,
        cv_ses=curve.ses[:-1] * trial.scale,
        cv_step=step,
    )


def at_step(fitted: Fitted, step: int | None, **changes: Any) -> Fitted:
    """Return `fitted` with another of its subtrees in use."""
    pruned = replace(fitted, step=step, **changes)
    vars(pruned)["sequence"] = fitted.sequence  # spares building it again
    return pruned


def _fold_threads(n_folds: int, n_threads: int) -> Iterator[int]:
    """Yield each fold's threads. The last round shares out those left idle."""
    n_last = n_folds % n_threads
    yield from [1] * (n_folds - n_last)
    yield from repeat(n_threads // max(n_last, 1))


def _score_folds(
    model: Any,
    problem: Problem,
    columns: Columns,
    trial: Trial,
    plan: FoldPlan,
    grown: Tree,
) -> tuple[FoldScore, list[tuple[int, int, float]]]:
    """Return the scores, summed over a round of folds, and the folds' top splits."""
    # A fold's tree is not kept, so it needs only the surrogates that a row may ask.
    columns, sums, weights, choices = with_own_gaps(columns), 0.0, 0.0, []
    n_trees = plan.n_folds * plan.n_repeats
    threads = _fold_threads(n_trees, threads_for(model, problem))
    calls = ((problem, columns, trial, *f, n) for f, n in zip(plan.folds, threads))
    with (
        progress(model.verbose, "cross-validating", n_trees, "fold") as advance,
        in_jobs(score_fold, calls, model.n_jobs) as scores,
    ):
        for score in scores:
            sums, weights = sums + score.sums, weights + score.weights
            choices += fold_choices(grown, score.tree)
            advance(1)
    # Repeats reuse the same rows, so they must not shrink the standard errors.
    sums, weights = (np.divide(each, plan.n_repeats) for each in (sums, weights))
    return FoldScore(sums, weights), choices


def with_own_gaps(columns: Columns) -> Columns:
    """Return columns that get surrogates only where a usable row lacks a value."""
    table, bins = columns.table, columns.bins
    may_lack = np.empty(table.shape[1], np.int8)
    # Missing values come last, in sorted and in binned columns.
    may_lack[columns.places >= 0] = columns.entries[:, -1] >> ROW_BITS == GAP
    may_lack[bins.counted] = np.isnan(bins.values[bins.starts[1:] - 1])
    return columns._replace(may_lack=may_lack)

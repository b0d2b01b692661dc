# Generated from the chapter "Choosing the size".
# Edit book/chapters/choosing-the-size.ipynb, not this file.
"""Estimate the risk of every subtree by cross-validation, and choose one."""

from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.weights import weight_per_copy
from cartlit.core.engine.columns import Columns
from cartlit.core.engine.growing import grow_tree
from cartlit.core.engine.prediction import end_nodes, signposts
from cartlit.core.engine.sorting import order_of
from cartlit.core.engine.tasks import Watch
from cartlit.core.problem import Problem
from cartlit.core.selection.held_out import (
    LOSS,
    SCATTER,
    SQUARE,
    UNIT_LOSS,
    HeldOut,
    Scoring,
    held_out_sums,
)
from cartlit.core.selection.links import collapse_alphas
from cartlit.core.selection.pruning import SAME_ALPHA
from cartlit.core.selection.risk import Risk, credits_of, node_risks, split_savings
from cartlit.core.selection.settling import settled
from cartlit.core.ties import TIE
from cartlit.core.tree.nodes import Tree
from cartlit.jit import Floats, Ints, Matrix

__all__ = [
    "NEARBY",
    "NEAR_TIE",
    "Curve",
    "FoldScore",
    "Trial",
    "choose_step",
    "cross_validated",
    "grow_fold",
    "lowest_step",
    "score_fold",
    "smoothed",
    "typical_alphas",
]


def typical_alphas(alphas: Floats) -> Floats:
    """Return the geometric middle of each subtree's range; infinity for the root."""
    return np.r_[np.inf, np.sqrt(alphas[:-1]) * np.sqrt(alphas[1:])]


def lowest_step(risks: Floats, allowance: Floats | float = 0.0) -> int:
    """Return the first step whose risk is within its `allowance` of the least."""
    return int(np.argmax(risks <= risks.min() * (1 + TIE) + allowance))


class Curve(NamedTuple):
    """The held-out risk at each price, and then unpruned, with its standard error.

    The difference of two risks has the difference of their `scatter` as its variance.
    Losses are in units of `Trial.scale`.
    """

    risks: Floats
    ses: Floats
    scatter: Floats


NEARBY = 2.5  # prices within this factor of each other are averaged


def smoothed(risks: Floats, alphas: Floats) -> Floats:
    """Return each subtree's mean risk over the prices near its own, on a log scale."""
    if len(risks) < 3:
        return risks
    # From the cheapest price up, so that a huge risk at the root swamps no other.
    reach, edges = np.log(NEARBY), np.log(alphas[-2::-1])
    edges = np.r_[edges[0] - 2 * reach, edges, edges[-1] + 2 * reach]
    areas = np.r_[0, np.cumsum(np.diff(edges) * risks[::-1])]
    middles = (edges[:-1] + edges[1:]) / 2
    below, above = (np.interp(middles + way, edges, areas) for way in (-reach, reach))
    return ((above - below) / (2 * reach))[::-1]


NEAR_TIE = 0.25  # paired standard errors; the root is allowed a whole one


def choose_step(curve: Curve, alphas: Floats, rule: str) -> int:
    """Return the smallest subtree that `rule` takes to be as good as the best."""
    risks, ses, scatter = (each[:-1] for each in curve)
    if rule != "auto":
        return lowest_step(risks, ses[lowest_step(risks)] if rule == "1se" else 0.0)
    best = lowest_step(risks)
    if risks[0] - risks[best] <= min(np.sqrt(scatter[0] - scatter[best]), risks[0] / 8):
        return 0
    risks = smoothed(risks, alphas)
    return lowest_step(
        risks, NEAR_TIE * np.sqrt(abs(scatter - scatter[risks.argmin()]))
    )


class Trial(NamedTuple):
    """What all folds share: the prices and shrinkages to try, and each row's part.

    `weight` is w, without frequency or prior, and `unit` is as in `HeldOut`. Losses are
    measured in units of `scale`, so that their squares stay in range.
    """

    risk: Risk
    prices: Floats
    shrinkages: tuple[float, ...]
    weight: Floats
    unit: Floats
    stratum: Ints
    scale: float


def grow_fold(
    problem: Problem,
    columns: Columns,
    share: float,
    training: Floats,
    n_threads: int,
    watch: Watch,
) -> Tree:
    """Grow a tree on the frequencies `training`, with this `share` of the weight."""
    settings = problem.settings
    settings = settings._replace(
        limits=settings.limits._replace(min_weight=settings.limits.min_weight * share),
        min_gain=settings.min_gain * share,
        max_competitors=0,
    )
    problem = problem._replace(settings=settings)
    tree = grow_tree(problem, columns, training, n_threads, watch)
    return settled(tree, problem.criterion, columns.signs)


class FoldScore(NamedTuple):
    """A fold's `held_out_sums` for each shrinkage, and each stratum's f w and f w u."""

    sums: np.ndarray
    weights: Matrix
    tree: Tree | None = None  # the fold's own, to see which splits are stable


def score_fold(
    problem: Problem,
    columns: Columns,
    trial: Trial,
    training: Floats,
    held_out: Floats,
    n_threads: int = 1,
    watch: Watch = lambda piece: None,
) -> FoldScore:
    """Grow a tree on the frequencies `training`, and score it on those `held_out`."""
    targets, risk = problem.targets, trial.risk
    fold_weight = (training * trial.weight).sum()
    share = float(fold_weight / (targets.copies * trial.weight).sum())
    tree = grow_fold(problem, columns, share, training, n_threads, watch)
    as_leaf, ended = node_risks(tree, risk)
    credits = credits_of(tree, risk, as_leaf, split_savings(tree, as_leaf, ended))
    alphas = collapse_alphas(tree, credits) / fold_weight
    first_split_in = np.searchsorted(-trial.prices, -SAME_ALPHA * alphas, "right")

    rows = np.flatnonzero(held_out > 0)
    ends = end_nodes(tree, signposts(tree), problem.table[rows])
    order = order_of(ends)
    rows = rows[order]
    weight = trial.weight[rows]
    ratio = weight_per_copy(targets)[rows] / weight / trial.scale
    held = HeldOut(
        ends[order],
        targets.target[rows],
        held_out[rows] * weight,
        trial.unit[rows],
        ratio,
        trial.stratum[rows],
    )
    scoring = Scoring(
        problem.criterion, risk, int(trial.stratum.max()) + 1, len(trial.prices)
    )
    sums = [
        held_out_sums(tree, first_split_in, held, scoring, each)
        for each in trial.shrinkages
    ]
    weights = [
        np.bincount(held.stratum, held.weight * u, scoring.n_strata)
        for u in (1, held.unit)
    ]
    return FoldScore(np.array(sums), np.array(weights), tree)


def cross_validated(sums: np.ndarray, weights: Matrix) -> Curve:
    """Return the curve from one shrinkage's sums, added up over the folds.

    A loss varies about the mean of its own stratum, whose share of the rows is fixed.
    """
    weight, unit_weight = weights[:, :, None]
    means = sums[..., LOSS] / np.where(weight > 0, weight, 1)
    spread = (
        sums[..., SQUARE] - 2 * means * sums[..., UNIT_LOSS] + means**2 * unit_weight
    )
    overall, total = sums.sum(axis=0), weight.sum()
    return Curve(
        np.maximum(overall[:, LOSS], 0) / total,
        np.sqrt(np.maximum(spread.sum(axis=0), 0)) / total,
        overall[:, SCATTER] / total**2,
    )

# Generated from the chapter "Weights, priors and costs".
# Edit book/chapters/weights-priors-costs.ipynb, not this file.
"""Fold a table's weights, frequencies, priors and costs into what a search reads."""

from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.costs import altered_ratios, prior_ratios
from cartlit.jit import Floats, Matrix

__all__ = [
    "LEAST_WEIGHT",
    "Targets",
    "plain_targets",
    "rescaled",
    "simplified",
    "weight_per_copy",
    "with_priors",
]

# Beside a weight of 1 this is as good as any smaller one, and its square still exists.
LEAST_WEIGHT = 1e-50


def rescaled(weight: Floats) -> Floats:
    """Return weights in the same ratios, the largest being 1."""
    return np.maximum(weight / weight.max(), LEAST_WEIGHT * (weight > 0))


class Targets(NamedTuple):
    """What is known of each row of a table, besides its predictors.

    `weight` includes the frequency, `copies`, and the priors. Splits are scored with it
    times the class's `altered` ratio. `uniform` promises that all of these are 1 in the
    rows that are used. `duplicate_counts`, if any, are the copies per observation.
    """

    target: Floats
    weight: Floats
    copies: Floats
    altered: Floats
    uniform: bool
    duplicate_counts: Floats = np.empty(0)


def plain_targets(target: Floats, n_sums: int) -> Targets:
    """Return targets that all count the same, with a sum for each class or just one."""
    ones = np.ones(len(target))
    return Targets(target, ones, ones, np.ones(n_sums), True)


def with_priors(
    targets: Targets, priors: Floats | None, costs: Matrix | None
) -> Targets:
    """Reweight the classes to their priors, and alter those by the costs."""
    classes = np.where(targets.weight > 0, targets.target, 0).astype(np.int64)
    totals = np.bincount(classes, targets.weight, len(targets.altered))
    ratios = np.ones(len(totals)) if priors is None else prior_ratios(priors, totals)
    altered = (
        targets.altered if costs is None else altered_ratios(costs, totals * ratios)
    )
    return targets._replace(weight=targets.weight * ratios[classes], altered=altered)


def weight_per_copy(targets: Targets) -> Floats:
    """Return each row's weight, with its prior and without its frequency."""
    return targets.weight / np.maximum(targets.copies, 1)


def simplified(targets: Targets) -> Targets:
    """Return plain targets if all the rows that have any weight count the same."""
    is_one = (targets.weight == 1) & (targets.copies == 1) | (targets.weight == 0)
    if is_one.all() and (targets.altered == 1).all():
        return plain_targets(targets.target, len(targets.altered))
    return targets

"""Warn about what a fit assumed, and about why it found no split."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cartlit.core.engine.growing import grow_tree
from cartlit.core.limits import Limits
from cartlit.core.selection.observations import Observations
from cartlit.core.settings import Settings
from cartlit.exceptions import DuplicateRowsWarning, SingleLeafWarning, warn
from cartlit.model.fitted import Fitted
from cartlit.model.single_leaf import explain_single_leaf
from cartlit.model.training import Training


def warn_about_duplicates(
    training: Training, observations: Observations | None
) -> None:
    """Warn if a fifth or more of the rows were taken for duplicates."""
    if observations is None or training.groups is not None:
        return
    frequency = observations.frequency
    n_duplicates = frequency[observations.duplicate_counts[observations.rows] > 1].sum()
    if 5 * n_duplicates >= frequency.sum():
        warn(
            f"{n_duplicates:,.0f} of {frequency.sum():,.0f} rows have the same "
            "features and target as another row. Each such set is assumed to be "
            "duplicates of one observation. If the rows are independent, pass "
            "groups=range(len(X)) to fit, with rows repeated in place of frequency. Or "
            "pass groups that say which rows belong together.",
            DuplicateRowsWarning,
        )


def warn_if_single_leaf(fitted: Fitted, training: Training) -> None:
    """Warn, with the cause, if the tree in use has no split."""
    if (reason := explain_single_leaf(fitted)) is None:
        return
    if len(fitted.grown.nodes) == 1 and fitted.grown.nodes["loss"][0] > 0:
        reason = _find_blocking_setting(training)
    elif fitted.cv_step == 0 and training.groups is not None:
        reason += " The folds held out whole groups."
    warn(f"The tree is a single leaf. {reason}", SingleLeafWarning)


def _find_blocking_setting(training: Training) -> str:
    """Relax the settings one after another, and name the one that allows a split."""
    problem, columns = training.prepared()
    settings = problem.settings._replace(max_depth=1, max_surrogates=0)
    for changes, reason in _list_relaxations(settings):
        settings = settings._replace(**changes)
        if not changes:  # the constraints belong to the columns
            columns = columns._replace(signs=np.empty(0, np.int64))
        stump = grow_tree(problem._replace(settings=settings), columns)
        if len(stump.splits):
            name = training.schema.names[stump.splits["column"][0]]
            return f"Column {name!r} could split the rows, but {reason}."
    return "No column has different values for rows with different targets."


def _list_relaxations(settings: Settings) -> Iterator[tuple[dict[str, Any], str]]:
    min_count, min_weight = settings.limits
    yield {"min_impurity": 0.0}, "the root's impurity is within min_impurity"
    yield {"min_gain": 0.0}, "it improves by less than min_impurity_decrease"
    yield {"min_split_count": 2.0}, "they are fewer than min_samples_split"
    yield (
        {"limits": Limits(1.0, min_weight)},
        f"min_samples_leaf requires {min_count:,.0f} rows on each side",
    )
    yield {"limits": Limits()}, "a side would be under min_weight_fraction_leaf"
    yield {}, "only in the direction that monotonic_cst forbids"
    yield (
        {"discount_levels": False},
        "its categories have too few observations that agree to tell their effect "
        "from chance. Pass discount_levels=False to use it all the same",
    )

"""Turn `cv` into folds: the frequencies to train on and to hold out."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from cartlit.core.selection.folds import assign_folds, choose_fold_counts
from cartlit.core.selection.observations import Observations, to_row_frequencies
from cartlit.estimators.parameters import draw_seed
from cartlit.model.training import Training
from cartlit.model.values import is_whole

Fold = tuple[np.ndarray, np.ndarray]


class FoldPlan(NamedTuple):
    """`n_repeats` rounds of `n_folds` folds. Each fold is made when it is needed."""

    folds: Iterator[Fold]
    n_folds: int
    n_repeats: int = 1


def has_splitter(model: Any) -> bool:
    """Return whether `cv` lists the folds, or is a splitter that does."""
    return not (model.cv is None or is_whole(model.cv))


def plan_folds(
    model: Any, training: Training, observations: Observations | None
) -> FoldPlan:
    """Return random folds of the `observations`, or without them the splitter's."""
    problem, cv = training.problem, model.cv
    count = problem.targets.copies * (training.case_weight > 0)
    target = np.nan_to_num(problem.targets.target, nan=-1)
    if observations is None:
        if hasattr(cv, "split"):
            cv = cv.split(problem.table, target, training.groups)
        pairs = list(cv)
        return FoldPlan(_listed_folds(pairs, count), len(pairs))

    rows, unit, sizes = observations.rows, observations.unit, observations.sizes
    if training.groups is not None and len(sizes) < 2:
        raise ValueError("Cross-validation needs at least two groups; there is one.")
    n_folds, n_repeats = cv or 10, 1
    if cv is None and training.rule not in ("1se", "min"):
        n_folds, n_repeats = choose_fold_counts(count.sum(), observations.n_features)
    n_folds = int(min(n_folds, sizes.sum()))
    strata = np.zeros(len(sizes))
    if training.classes is not None:
        strata += np.bincount(unit, observations.frequency * target[rows])
        strata /= np.bincount(unit, observations.frequency)
    rng = np.random.default_rng(draw_seed(model.random_state))
    assigned = (
        counts
        for _ in range(n_repeats)
        for counts in assign_folds(sizes, strata, n_folds, rng)
    )
    # Each fold takes a unit's next observations, so that it has other rows.
    taken = (to_row_frequencies(observations, each) for each in accumulate(assigned))
    held_out = (after - before for before, after in pairwise(chain([0 * count], taken)))
    return FoldPlan(((count - each, each) for each in held_out), n_folds, n_repeats)


def _positions(rows: Any) -> np.ndarray:
    listed = np.asarray(rows)
    return np.flatnonzero(listed) if listed.dtype == bool or not listed.size else listed


def _listed_folds(pairs: Iterable[Any], count: np.ndarray) -> Iterator[Fold]:
    any_held_out = False
    for number, pair in enumerate(pairs):
        try:
            training, held_out = (
                count
                * np.bincount(
                    np.arange(len(count)).take(_positions(rows)), minlength=len(count)
                )
                for rows in pair
            )
        except (IndexError, TypeError, ValueError) as error:
            raise ValueError(
                f"Fold {number} of cv is not a pair of lists of X's rows: {error}."
            ) from error
        if not training.any():
            raise ValueError(f"Fold {number} of cv has no rows to train on.")
        any_held_out |= held_out.any()
        yield training, held_out
    if not any_held_out:
        raise ValueError(
            "cv holds out no rows. A generator of folds serves one fit only."
        )

"""Which rows belong together, and which can be learnt from."""

from typing import Any

import numpy as np
import pandas as pd

from cartlit.exceptions import DroppedRowsWarning, warn


def check_aligned(X: Any, **per_row: Any) -> None:
    """Refuse pandas arguments whose indexes say that their rows do not correspond.

    Rows are paired by position. Where the indexes suggest another pairing, either
    could be the one meant.
    """
    indexes = [
        (name, values.index)
        for name, values in ({"X": X} | per_row).items()
        if isinstance(values, pd.Series | pd.DataFrame)
    ]
    for first, labels in indexes[:1]:
        for name, index in indexes[1:]:
            if len(index) == len(labels) and not index.equals(labels):
                _refuse_other_index(first, labels, name, index)


def _refuse_other_index(
    first: str, labels: pd.Index, name: str, index: pd.Index
) -> None:
    if (
        index.nlevels == labels.nlevels
        and index.isin(labels).all()
        and labels.isin(index).all()
    ):
        raise ValueError(
            f"{first} and {name} have the same index in different orders, so it is "
            f"unclear which rows go together. Pass {name}.loc[{first}.index] to pair "
            f"them by label, or {name}.to_numpy() to pair them by position."
        )
    default = pd.RangeIndex(len(index))  # which says nothing of where a row came from
    if not (index.equals(default) or labels.equals(default)):
        raise ValueError(
            f"{first} and {name} have different indexes, so they may hold different "
            "rows. Select both from one table in one way, or, if they do go together "
            f"by position, pass {name}.to_numpy()."
        )


def usable_rows(
    values: np.ndarray,
    target: np.ndarray,
    weight: np.ndarray | None,
    frequency: np.ndarray | None,
    exposure: np.ndarray | None = None,
    *,
    keep_blank: bool,
) -> np.ndarray | None:
    """Return a mask of the rows to learn from, or None if that is all of them."""
    blank = {} if keep_blank else {"every predictor missing": _blank_rows(values)}
    weights = {"weight": weight, "frequency": frequency, "exposure": exposure}
    return _complete_rows(target, weights, blank, "fit", "Dropped rows")


def scored_rows(
    target: np.ndarray, weight: np.ndarray | None, exposure: np.ndarray | None = None
) -> np.ndarray | None:
    """Return a mask of the rows to score, or None if that is all of them."""
    weights = {"weight": weight, "exposure": exposure}
    return _complete_rows(target, weights, {}, "score", "Left out of the score")


def _complete_rows(
    target: np.ndarray,
    weights: dict[str, np.ndarray | None],
    other_causes: dict[str, np.ndarray],
    task: str,
    heading: str,
) -> np.ndarray | None:
    """Mask the rows that have a target and a weight, and none of `other_causes`.

    One warning counts the dropped rows, each under its first cause. A weight,
    frequency or exposure of zero leaves the row out with no warning.
    """
    given = {name: array for name, array in weights.items() if array is not None}
    zero = {
        f"a{'n' * (name == 'exposure')} {name} of zero": array == 0
        for name, array in given.items()
    }
    causes = zero | {"a missing target": np.isnan(target)}
    causes |= {
        f"a missing or negative {name}": ~(array >= 0) for name, array in given.items()
    }
    causes |= other_causes
    if not any(map(np.count_nonzero, causes.values())):
        return None

    usable = np.ones(len(target), bool)
    counts = {}
    for cause, rows in causes.items():
        if count := np.count_nonzero(rows & usable):
            counts[cause] = f"{count:,} with {cause}"
            usable &= ~rows
    if not usable.any():
        raise ValueError(f"No rows are left to {task}: {', '.join(counts.values())}.")
    if unasked := [text for cause, text in counts.items() if cause not in zero]:
        warn(
            f"{heading}, of {len(target):,}: {', '.join(unasked)}.", DroppedRowsWarning
        )
    return usable


def _blank_rows(values: np.ndarray) -> np.ndarray:
    """Find rows that are all gaps, reading each column only where the last had one."""
    blank = np.isnan(values[:, 0])
    candidates = blank.nonzero()[0]
    for j in range(1, values.shape[1]):
        if not len(candidates):
            break
        blank[candidates] = gaps = np.isnan(values[candidates, j])
        candidates = candidates[gaps]
    return blank

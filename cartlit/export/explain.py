"""Each row's way down a tree, as a DataFrame."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from cartlit.core.sides import LEFT, RIGHT
from cartlit.core.tree.routing import NO_DECIDER, deciders_on, paths_to
from cartlit.model import wording
from cartlit.model.fitted import Fitted
from cartlit.model.listing import Splits

_NONE = -1
_DECIDERS = ["primary", "surrogate", "fallback", "stop", "leaf"]

#: Given a column's position and some rows, returns their cells as the user gave them.
Cells = Callable[[int, np.ndarray], np.ndarray]


class _Unrounded(float):
    """A value so near its cut that, rounded for display, it might seem to cross it."""

    def __format__(self, spec: str) -> str:
        return np.format_float_positional(float(self), trim="0")


def explain(
    fitted: Fitted, table: np.ndarray, labels: pd.Index, cells: Cells
) -> pd.DataFrame:
    """Return a line for each node that each row of an encoded table visits."""
    tree, table = fitted.tree, np.asarray(table, np.float64)
    starts, steps = paths_to(tree, fitted.end_nodes(table))
    deciders = deciders_on(tree, table, starts, steps)
    rows = np.repeat(np.arange(len(table)), np.diff(starts))
    is_leaf = tree.nodes["n_splits"][steps] == 0
    sides = (np.roll(steps, -1) != steps + 1).astype(np.int64)
    sides[starts[1:] - 1] = _NONE
    primaries = np.where(is_leaf, _NONE, tree.nodes["first_split"][steps])
    by_surrogate = (deciders != NO_DECIDER) & (deciders != primaries)
    decided_by = np.select(
        [is_leaf, sides == _NONE, deciders == NO_DECIDER, by_surrogate], [4, 3, 2, 1]
    )

    def describe(
        splits: np.ndarray,
    ) -> tuple["pd.Categorical[str]", pd.Series, pd.Categorical]:
        columns, cuts = np.full(len(splits), _NONE), np.full(len(splits), np.nan)
        asked = splits != _NONE
        columns[asked] = tree.splits["column"][splits[asked]]
        cuts[asked] = tree.splits["threshold"][splits[asked]]
        values = _values(fitted, table, cells, rows, columns, cuts)
        # "= 1" would be false of a value such as 2, so that gets the threshold.
        numbers = table[rows, columns]
        is_other = (numbers != 0) & (numbers != 1) & ~np.isnan(numbers)
        show_threshold = is_other & (cuts == wording.BINARY_THRESHOLD)
        return (
            pd.Categorical.from_codes(columns, pd.Index(fitted.schema.names)),
            pd.Series(values, dtype=object, copy=False),
            _tests(
                fitted, np.where(sides == _NONE, _NONE, splits), sides, show_threshold
            ),
        )

    stand_ins = describe(np.where(by_surrogate, deciders, _NONE))
    return pd.DataFrame(
        {
            "row": labels.to_flat_index().take(rows),
            "step": np.arange(len(steps)) - starts[rows],
            "node": steps,
            **dict(zip(("column", "value", "test"), describe(primaries))),
            "goes": pd.Categorical.from_codes(sides, pd.Index(wording.SIDE_NAMES[:2])),
            "decided_by": pd.Categorical.from_codes(decided_by, pd.Index(_DECIDERS)),
            **dict(zip(("surrogate", "surrogate_value", "surrogate_test"), stand_ins)),
            **fitted.outcome.prediction_columns(steps),
        },
        copy=False,
    )


def _tests(
    fitted: Fitted, splits: np.ndarray, sides: np.ndarray, show_threshold: np.ndarray
) -> pd.Categorical:
    """Return the condition of each step, wording each distinct one once."""
    codes, asked = np.full(len(splits), _NONE), splits != _NONE
    which, distinct = pd.factorize((4 * splits + 2 * show_threshold + sides)[asked])
    texts = np.empty(len(distinct), object)
    for side in (LEFT, RIGHT):
        is_own = distinct % 2 == side
        indices, flags = np.divmod(distinct[is_own], 4)
        texts[is_own] = Splits(fitted, indices, flags >= 2).conditions(side)
    merged, categories = pd.factorize(texts)
    codes[asked] = merged[which]
    return pd.Categorical.from_codes(codes, pd.Index(categories))


def _values(
    fitted: Fitted,
    table: np.ndarray,
    cells: Cells,
    rows: np.ndarray,
    columns: np.ndarray,
    cuts: np.ndarray,
) -> np.ndarray:
    """Return the cell that each step read, with None for a gap."""
    values = np.full(len(rows), None)
    last_place_shown = 10.0 ** -pd.get_option("display.precision")
    asked = np.flatnonzero(columns != _NONE)
    # A stable sort of small integers is a count, and far quicker than a comparison.
    keys = columns[asked].astype(np.min_scalar_type(table.shape[1]))
    asked, sizes = asked[keys.argsort(kind="stable")], np.bincount(keys)
    ends = sizes.cumsum()
    for j in np.flatnonzero(sizes).tolist():
        steps = asked[ends[j] - sizes[j] : ends[j]]
        column, numbers = fitted.schema.columns[j], table[rows[steps], j]
        is_gap = np.isnan(numbers)
        if column.kind == "numeric":
            values[steps[~is_gap]] = numbers[~is_gap]
            is_near = np.isclose(numbers, cuts[steps], 0, last_place_shown)
            for step in steps[is_near]:
                values[step] = _Unrounded(values[step])
        elif column.has_levels or column.kind == "boolean":
            known = np.array(column.levels or (False, True), object)
            values[steps[~is_gap]] = known[numbers[~is_gap].astype(np.int64)]
            if column.has_levels and is_gap.any():  # an unseen level has no code
                values[steps[is_gap]] = cells(j, rows[steps[is_gap]])
        else:
            values[steps[~is_gap]] = cells(j, rows[steps[~is_gap]])
    return values

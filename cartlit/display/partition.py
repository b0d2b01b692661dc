"""Plot a tree as the regions that it makes of one or two columns."""

from typing import TYPE_CHECKING, Any

import numpy as np

from cartlit.core.explain.importance import primary_importance, split_counts
from cartlit.core.tree.cuts import LARGEST
from cartlit.display.axes import axes_or_new, keep_literal, name_ticks, one_tree
from cartlit.display.charts import DAY
from cartlit.display.painters import painter_of
from cartlit.display.palette import ACCENT, MUTED
from cartlit.display.ranges import Range, finite_range
from cartlit.display.regions import Region, corners, joined, regions
from cartlit.model.fitted import Fitted
from cartlit.model.formats import format_value
from cartlit.model.schema import Column
from cartlit.model.values import is_whole, list_some
from cartlit.tables.new_data import encode_data

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_POINTS = 3000
MAX_TICKS = 40


def plot_partition(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    columns: Any = None,
    node: int | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Plot the leaves as regions of two columns, or as a step function of one.

    If the tree splits on other columns too, the plot is a slice: each such split is
    passed on its larger side, and rows that end outside the slice are faint.

    Parameters
    ----------
    model : CARTClassifier or CARTRegressor
        A fitted model.
    X, y : table and array-like, optional
        Rows to draw as points, with all the model's columns. Of more than 3,000, an
        even sample is drawn.
    columns : name, position, or a list of one or two, optional
        By default the two most important, in the table's order.
    node : int, optional
        A node to outline. The slice is then taken through it.
    ax : matplotlib Axes, optional
        Where to draw; by default a new figure. It is returned.
    """
    fitted = one_tree(model)
    nodes, chosen = fitted.tree.nodes, _choose(fitted, columns)
    if node is not None and not (is_whole(node, 0) and node < len(nodes)):
        raise ValueError(f"node must be from 0 to {len(nodes) - 1}, not {node!r}.")
    table, target = encode_data(model, X, y, chosen)
    whole = {j: _whole_axis(fitted, j, table) for j in chosen}
    found = dict(regions(fitted, whole, node))
    if node is not None and node not in found:
        raise ValueError(
            f"Node {node} has no region to outline: it holds only gaps, or values "
            "beyond those of X."
        )
    leaves = {at: region for at, region in found.items() if fitted.node(at).is_leaf}

    ax = axes_or_new(ax)
    painter = painter_of(fitted, leaves, ax)
    if len(chosen) == 1:
        painter.draw_steps()
    else:
        painter.draw_boxes(target)
    if table is not None:
        rows = np.arange(0, len(table), (len(table) - 1) // MAX_POINTS + 1)
        places = [_places(fitted.schema.columns[j], table[rows, j], j) for j in chosen]
        opacity = np.where(np.isin(fitted.end_nodes(table[rows]), list(found)), 1, 0.25)
        values = None if target is None else target[rows]
        painter.draw_points(places, values, opacity)
    if node is not None:
        _outline(ax, found[node])

    for axis, j in zip((ax.xaxis, ax.yaxis), chosen):
        limits = whole[j][0][0], whole[j][-1][1]
        (ax.set_xlim if axis is ax.xaxis else ax.set_ylim)(limits)
        _label_axis(axis, fitted.schema.columns[j], limits)
    notes, used = [], split_counts(fitted.tree, len(fitted.schema.columns))
    if np.delete(used, chosen).any():
        note = f"A slice through {len(leaves):,} of {model.get_n_leaves():,} leaves"
        notes.append(note if table is None else f"{note}; faint rows end in others")
    if fitted.shrinkage:
        notes.append(f"Predictions are shrunk (shrinkage = {fitted.shrinkage:g})")
    if notes:
        ax.set_title("\n".join(notes), loc="left", color=MUTED, fontsize="small")
    return ax


def _choose(fitted: Fitted, columns: Any) -> list[int]:
    names = fitted.schema.names
    is_blank = [each.has_levels and not each.levels for each in fitted.schema.columns]
    if columns is None:
        ranked = np.argsort(-primary_importance(fitted.tree, len(names)), kind="stable")
        return sorted([j for j in ranked.tolist() if not is_blank[j]][:2]) or [0]
    chosen = []
    for column in [columns] if np.ndim(columns) == 0 else columns:
        if is_whole(column, 0) and column < len(names):
            chosen.append(int(column))
        elif column in names:
            chosen.append(names.index(column))
        else:
            raise ValueError(
                f"The model has no column {column!r}. It has {list_some(names)}."
            )
    if len(chosen) not in (1, 2) or len(set(chosen)) < len(chosen):
        raise ValueError(f"Give one column or two different ones, not {columns!r}.")
    if blank := [names[j] for j in chosen if is_blank[j]]:
        raise ValueError(
            f"The model has no levels of {blank[0]!r}. It was empty, or the tree does "
            "not use it and was saved without grown=True."
        )
    return chosen


def _whole_axis(fitted: Fitted, j: int, table: np.ndarray | None) -> list[Range]:
    """Return a slot for each level, or one stretch round the cuts and the data."""
    if count := fitted.schema.columns[j].n_codes:
        return [(level - 0.5, level + 0.5) for level in range(count)]
    if table is None:
        own = np.flatnonzero(fitted.tree.splits["column"] == j).tolist()
        cuts = np.array([fitted.split(index).threshold for index in own])
        low, high = finite_range(cuts[np.abs(cuts) < LARGEST])
    else:
        low, high = finite_range(table[:, j])
    margin = (high - low) * (0.2 if table is None else 0.04)
    return [(low - margin, high + margin)]


def _places(column: Column, values: np.ndarray, seed: int) -> np.ndarray:
    """Scatter the rows of a level across its slot, the same way every time."""
    if not column.n_codes:
        return values
    return values + np.random.default_rng(seed).uniform(-0.3, 0.3, len(values))


def _outline(ax: "Axes", region: Region) -> None:
    style: dict[str, Any] = {"fill": False, "ec": ACCENT, "lw": 2.5, "zorder": 4}
    if len(region) == 1:
        for low, high in joined(*region.values()):
            ax.axvspan(low, high, clip_on=False, **style)
    else:
        for box in corners(region):
            ax.fill(*zip(*box), clip_on=False, **style)


def _label_axis(axis: Any, column: Column, limits: Range) -> None:
    axis.set_label_text(column.name)
    keep_literal(axis.label)
    if column.kind == "numeric":
        return
    ticks: np.ndarray
    if count := column.n_codes:
        ticks = np.arange(0, count, (count - 1) // MAX_TICKS + 1)
    elif column.kind == "nominal":  # it was empty in training
        ticks = np.empty(0)
    else:
        ticks = _round_times(limits)
        if column.kind == "time":  # the margins may reach past midnight
            ticks = ticks[(ticks >= 0) & (ticks < DAY)]
    names = [format_value(column, tick) for tick in ticks.tolist()]
    name_ticks(axis, ticks, names)
    if axis.axis_name == "x" and len(names) * max(map(len, names), default=0) > 36:
        for label in axis.get_ticklabels():
            label.set(rotation=45, ha="right", rotation_mode="anchor")
    if len(names) > 12:
        axis.set_tick_params(labelsize="x-small")


def _round_times(limits: Range) -> np.ndarray:
    """Return a few whole days, hours, minutes or seconds, in microseconds."""
    low, high = limits
    unit = next((u for u in (DAY, 3_600e6, 60e6, 1e6) if high - low > 3 * u), 1)
    step = unit * np.ceil((high - low) / unit / 5)
    return np.arange(np.ceil(low / unit) * unit, high, step)

"""Plots of a model's `gains_table`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from cartlit.display.axes import axes_or_new, keep_literal, one_tree
from cartlit.display.palette import BLUE, MUTED
from cartlit.model.fitted import Fitted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

UNWEIGHTED = ", unweighted"


def plot_gains(
    model: Any, X: Any, y: Any, *, ax: "Axes | None" = None, **options: Any
) -> "Axes":
    """Plot how much of the target is captured as leaves are taken, highest first.

    `options`, such as `event`, go to `gains_table`. The Axes are returned.
    """
    fitted = one_tree(model)
    table = model.gains_table(X, y, **options)
    if table["capture"].isna().any():
        raise ValueError(
            "Gains are shares of y's total, so y needs some events and no negative "
            "values. Try plot_calibration."
        )
    ax = axes_or_new(ax)
    curve = (100 * np.r_[0, table[name]] for name in ("share", "capture"))
    marker = "o" if len(table) <= 60 else ""
    ax.plot(*curve, color=BLUE, marker=marker, markersize=4, label="by the tree")
    ax.plot([0, 100], [0, 100], color=MUTED, ls=":", lw=1.2, label="at random")
    name, suffix = _describe_weights(fitted, table, options)
    ax.set(xlabel=f"% taken, highest {name} first", ylabel=f"% captured{suffix}")
    keep_literal(ax.xaxis.label)
    ax.legend(frameon=False, loc="lower right")
    return ax


def plot_calibration(
    model: Any, X: Any, y: Any, *, ax: "Axes | None" = None, **options: Any
) -> "Axes":
    """Plot what each leaf's rows show, with a 95% interval, against its prediction.

    After a fit with weights or priors the axes say which figures are weighted.
    `options`, such as `event`, go to `gains_table`. The Axes are returned.
    """
    fitted = one_tree(model)
    table = model.gains_table(X, y, **options)
    name, suffix = _describe_weights(fitted, table, options)
    table = table.dropna(subset="observed")
    ax, predicted = axes_or_new(ax), table["predicted"]
    span = predicted.min(), predicted.max()
    ax.plot(span, span, color=MUTED, ls=":", lw=1.2, label="as predicted")
    _draw_intervals(ax, table.dropna(subset="low"))
    sizes = 8 + 72 * table["rows"] / table["rows"].max()
    label = "leaf, 95% interval"
    ax.scatter(predicted, table["observed"], sizes, color=BLUE, zorder=3, label=label)
    ax.set(xlabel=name, ylabel=f"observed{suffix}")
    if suffix == UNWEIGHTED:
        note = "Weights or priors move\npredictions off the diagonal"
        ax.set_title(note, loc="left", color=MUTED, fontsize="small")
    keep_literal(ax.xaxis.label)
    ax.legend(frameon=False, loc="upper left")
    return ax


def _describe_weights(
    fitted: Fitted, table: Any, options: dict[str, Any]
) -> tuple[str, str]:
    """Return the name of the prediction, and the suffix for an observed quantity."""
    is_weighted = fitted.outcome.is_weighted or fitted.target.has_sample_weight
    name = "weighted " * is_weighted + table.attrs["measure"]
    if options.get("sample_weight") is not None:
        return name, ", by sample_weight"
    return name, UNWEIGHTED * is_weighted


def _draw_intervals(ax: "Axes", table: Any) -> None:
    # `vlines` would make a masked array for each leaf.
    from matplotlib.collections import LineCollection

    ends = table[["predicted", "low", "predicted", "high"]].to_numpy().reshape(-1, 2, 2)
    ax.add_collection(LineCollection(ends, color=BLUE, lw=1, alpha=0.6))

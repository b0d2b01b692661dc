"""Plots of a model's pruning sequence and of its columns' importance."""

from typing import TYPE_CHECKING, Any

import numpy as np

from cartlit.core.selection.risk import LOG_LOSS
from cartlit.display.axes import axes_or_new, enlarge_figure, name_ticks, one_tree
from cartlit.display.palette import ACCENT, BLUE, INK, MUTED, ORANGE, SKY
from cartlit.model.formats import count_leaves
from cartlit.model.values import check_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_pruning(model: Any, *, ax: "Axes | None" = None) -> "Axes":
    """Plot each subtree's risk against its size, and mark the subtree in use.

    After cross-validation the held-out risk is drawn too, with a band of one standard
    error, and a diamond on the subtree that was chosen. Under `prune="1se"` a dotted
    line lies one standard error above the minimum.

    Parameters
    ----------
    model : CARTClassifier or CARTRegressor
        A fitted model.
    ax : matplotlib Axes, optional
        Where to draw; by default a new figure. It is returned.
    """
    fitted, table = one_tree(model), model.pruning_table()
    ax = axes_or_new(ax)
    sizes, risks = table["n_leaves"].to_numpy(), table["risk"].to_numpy()
    marker = "o" if len(sizes) <= 60 else ""
    label = "training, unshrunk" if fitted.shrinkage else "training"
    ax.plot(sizes, risks, color=BLUE, marker=marker, markersize=3, label=label)
    if "cv_risk" in table:
        risks, errors = table["cv_risk"].to_numpy(), table["cv_se"].to_numpy()
        # A held-out row's log loss can be infinite, so Brier's score stands in.
        label = "cross-validated" + " Brier score" * (fitted.risk.kind == LOG_LOSS)
        ax.plot(sizes, risks, color=ORANGE, marker=marker, ms=3, label=label)
        band = risks - errors, risks + errors
        ax.fill_between(sizes, *band, color=ORANGE, alpha=0.2, linewidth=0)
        if model.prune == "1se":
            limit = band[1][risks.argmin()]
            ax.axhline(limit, color=MUTED, ls=":", lw=1.2, label="minimum + 1 SE")
    if fitted.cv_step is not None:
        size, risk = sizes[fitted.cv_step], risks[fitted.cv_step]
        label = f"chosen by cross-validation: {count_leaves(size)}"
        ax.plot(size, risk, "D", color=INK, ms=4, label=label)
    size = model.get_n_leaves()
    label = f"in use: {count_leaves(size)}"
    # The grown tree may have splits that save nothing, beyond the sequence's end.
    risk = risks[-1 if fitted.step is None else fitted.step]
    ax.plot(size, risk, "o", color=ACCENT, ms=10, mfc="none", mew=2, label=label)

    if max(sizes[-1], size) > 30:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.tick_params(axis="x", which="minor", labelbottom=False)
    else:
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    name = "weighted " * fitted.outcome.is_weighted + fitted.outcome.risk_name
    ax.set(xlabel="leaves", ylabel=name)
    ax.legend(frameon=False)
    return ax


def plot_importance(
    model: Any, *, max_columns: int = 20, ax: "Axes | None" = None
) -> "Axes":
    """Plot what each column earns in primary splits, and as a surrogate.

    A forest has no credit for surrogates. One fitted with `oob_importance=True` shows
    instead how much its loss rises when the column is shuffled.

    Parameters
    ----------
    model : tree or forest
        A fitted model.
    max_columns : int
        How many of the most important columns to show.
    ax : matplotlib Axes, optional
        Where to draw; by default a new figure. It is returned.
    """
    check_whole("max_columns", max_columns, 1)
    table = model.importance_table()
    shown = table.iloc[:max_columns]
    is_new_figure = ax is None
    ax = axes_or_new(ax, 1.2 + 0.26 * len(shown))
    places = np.arange(len(shown))
    if "shuffled" in table:
        errors = shown["shuffled_se"]
        ax.barh(places, shown["shuffled"], 0.7, color=BLUE, xerr=errors, ecolor=INK)
        label = "rise in loss when shuffled, ± 1 SE"
    else:
        _draw_shares(ax, table, len(shown))
        label = "share of importance (%)"
    name_ticks(ax.yaxis, places, shown.index.tolist())
    ax.tick_params(axis="y", length=0)
    if len(shown) < len(table):
        label += f", top {len(shown)} of {len(table):,} columns"
    ax.set(xlabel=label, ylim=(len(shown) - 0.4, -0.6))
    if is_new_figure:
        enlarge_figure(ax, min_inches=(3, 0))
    return ax


def _draw_shares(ax: "Axes", table: Any, n_shown: int) -> None:
    totals = table.get("with_surrogates", table["primary"]).to_numpy()
    scale = 100 / totals.sum() if totals.any() else 0
    places, first = np.arange(n_shown), scale * table["primary"].to_numpy()[:n_shown]
    ax.barh(places, first, 0.7, color=BLUE, label="in primary splits")
    second = scale * totals[:n_shown] - first
    if second.any():
        ax.barh(places, second, 0.7, first, color=SKY, label="as a surrogate")
        ax.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
    ax.set_xlim(0, 1.05 * scale * totals.max() or 100)

"""The book's matplotlib style, and its figures' alt text."""

import re
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from cartlit.display.palette import CLASS_COLOURS, FAINT, INK, MUTED, PAPER

#: Small SVG with real text, and the same bytes on every run.
SVG_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "cartlit"}

BOOK_STYLE: dict[Any, Any] = SVG_SETTINGS | {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.facecolor": PAPER,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=CLASS_COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.facecolor": PAPER,
    "figure.figsize": (6.2, 3.5),
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 11,
    "grid.color": FAINT,
    "legend.fontsize": "small",
    "legend.frameon": False,
    "lines.linewidth": 2,
    "text.color": INK,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


def describe(figure: Figure) -> str:
    """Return a figure's alt text, from its titles, axis labels and legends."""
    shared = figure.get_supylabel(), figure.get_supxlabel()
    panels = [_describe_axes(axes, *shared) for axes in figure.axes]
    legends = [*figure.legends, *(axes.get_legend() for axes in figure.axes)]
    keys = [text.get_text() for key in legends if key for text in key.get_texts()]
    showing = f"Showing {', '.join(dict.fromkeys(keys))}" if keys else ""
    sentences = dict.fromkeys(filter(None, [figure.get_suptitle(), *panels, showing]))
    text = f"Plot: {'. '.join(sentences)}." if sentences else "A plot."
    # Of mathematics, only the names are worth reading aloud.
    text = re.sub(r"\$(.+?)\$", lambda maths: re.sub(r"[\\{}]", " ", maths[1]), text)
    return " ".join(text.split())


def _describe_axes(axes: Axes, shared_y: str, shared_x: str) -> str:
    titles = axes.get_title("left"), axes.get_title(), axes.get_title("right")
    labels = axes.get_ylabel() or shared_y, axes.get_xlabel() or shared_x
    return ", ".join(filter(None, [*titles, " against ".join(filter(None, labels))]))


def use_book_style() -> None:
    """Draw every later figure of this notebook in the book's style, as titled SVG."""
    from IPython.core.interactiveshell import InteractiveShell
    from matplotlib_inline.backend_inline import set_matplotlib_formats

    set_matplotlib_formats("svg")
    shell: Any = InteractiveShell.instance()
    svg = shell.display_formatter.formatters["image/svg+xml"]
    draw = svg.lookup_by_type(Figure)
    svg.for_type(Figure, lambda plot: draw(plot, metadata={"Title": describe(plot)}))
    mpl.rcParams.update(BOOK_STYLE)

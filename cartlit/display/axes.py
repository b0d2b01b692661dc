"""What the matplotlib plots share. Nothing here loads matplotlib until it is called."""

from typing import TYPE_CHECKING, Any

import numpy as np

from cartlit.display.text import Line, printable
from cartlit.model.fitted import Fitted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Matplotlib's own font has no Chinese, Japanese or Korean.
_WIDE_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic")

# The widths at which users' names are wrapped.
TITLE_EMS, TICK_EMS, LEGEND_EMS = 20, 18, 8


def one_tree(model: Any) -> Fitted:
    """Return what a tree has learnt, refusing any other kind of model."""
    fitted = model.fitted_ if hasattr(type(model), "fitted_") else None
    if not isinstance(fitted, Fitted):
        raise TypeError(
            f"This plot is of one cartlit tree, not of a {type(model).__name__}. A "
            "forest has its trees in estimators_, and a search in best_estimator_."
        )
    return fitted


def axes_or_new(ax: "Axes | None", height: float | None = None) -> "Axes":
    """Return `ax`, or the axes of a new figure."""
    if ax is not None:
        return ax
    try:
        import matplotlib.pyplot as plt
    except ImportError as error:
        raise ImportError(
            "cartlit's plots need matplotlib. Install it with: pip install matplotlib"
        ) from error
    width, usual_height = plt.rcParams["figure.figsize"]
    _, new = plt.subplots(figsize=(width, height or usual_height), layout="constrained")
    new.spines[["top", "right"]].set_visible(False)
    return new


def wrap_name(name: str, max_ems: float) -> str:
    """Return `name` in lines of about `max_ems`, with control characters escaped."""
    lines = Line(printable(name), size=1).wrapped(max_ems)
    return "\n".join(line.text for line in lines)


def keep_literal(*texts: Any, max_ems: float = TITLE_EMS) -> None:
    """Make matplotlib show users' words wrapped, and never as mathematics."""
    for text in texts:
        text.set_text(wrap_name(text.get_text(), max_ems))
        _set_literal_font(text)


def _set_literal_font(text: Any) -> None:
    from matplotlib.font_manager import get_font_names

    text.set(parse_math=False, usetex=False)
    if not text.get_text().isascii():
        installed = get_font_names()
        wide = [name for name in _WIDE_FONTS if name in installed]
        text.set_fontfamily([*text.get_fontfamily(), *wide])


def name_ticks(
    axis: Any, places: Any, names: list[str], max_ems: float = TICK_EMS
) -> None:
    """Label the ticks of one axis with users' words."""
    axis.set_ticks(places, [wrap_name(name, max_ems) for name in names])
    for label in axis.get_ticklabels():
        _set_literal_font(label)


def enlarge_figure(ax: Any, min_inches: tuple[float, float]) -> None:
    """Enlarge the figure until the labels fit around axes of at least `min_inches`."""
    figure = ax.figure
    size, inner = figure.bbox.size, ax.get_window_extent().size
    # The legend hangs from the top of the axes, and titles are centred on them.
    needed = np.maximum(_measure_tick_labels(ax), np.multiply(min_inches, figure.dpi))
    for each in figure.axes:
        title_size = (
            each.xaxis.label.get_window_extent().width,
            each.yaxis.label.get_window_extent().height,
        )
        needed = np.maximum(needed, title_size)
    if legend := ax.get_legend():
        needed[1] = max(needed[1], legend.get_window_extent().height)
    margins = (figure.get_tightbbox().size + 0.2) * figure.dpi - inner
    figure.set_size_inches(np.maximum(size, needed + margins) / figure.dpi)


def _measure_tick_labels(ax: Any) -> list[float]:
    """Return the length in pixels at which each axis's tick labels do not overlap."""
    lengths = []
    for index, axis in enumerate((ax.xaxis, ax.yaxis)):
        sizes = [text.get_window_extent().size[index] for text in axis.get_ticklabels()]
        lengths.append(1.1 * len(sizes) * max(sizes, default=0))
    return lengths

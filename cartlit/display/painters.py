"""Paint leaves and rows on a partition: classes in colours, numbers in shades."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from cartlit.display.axes import LEGEND_EMS, keep_literal
from cartlit.display.colouring import colour_classes
from cartlit.display.palette import BLUE, INK, MUTED, PAPER, tint
from cartlit.display.ranges import add_margin, compute_robust_range, repeat_by_count
from cartlit.display.regions import Region, corners, joined
from cartlit.model.fitted import Fitted
from cartlit.model.outcomes import Classes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "o^sDvP<X>*"  # so that colour is not the only sign of a class


class Painter(ABC):
    """Draws some leaves' regions, and then rows over them."""

    def __init__(self, fitted: Fitted, leaves: dict[int, Region], ax: "Axes") -> None:
        self.fitted, self.leaves, self.ax = fitted, leaves, ax
        self.has_outliers = False  # whether any target is drawn at the edge

    def draw_boxes(self, target: np.ndarray | None) -> None:
        """Fill each leaf's region of two columns."""
        from matplotlib.collections import PolyCollection

        pieces = [(at, box) for at, own in self.leaves.items() for box in corners(own)]
        boxes = PolyCollection([box for _, box in pieces], linewidths=0.7, zorder=0)
        self.ax.add_collection(boxes)
        self._fill(boxes, [at for at, _ in pieces], target)

    def draw_steps(self) -> None:
        """Draw the prediction, or each class's probability, along one column."""
        steps = sorted(
            (stretch, at)
            for at, region in self.leaves.items()
            for stretches in region.values()
            for stretch in joined(stretches)
        )
        xs: list[float] = []
        owners: list[int] = []
        for (low, high), at in steps:
            # The line breaks over a level that has no region.
            points = [np.nan, low, high] if xs and xs[-1] < low else [low, high]
            xs += points
            owners += [at] * len(points)
        self._trace(xs, np.array(owners, np.int64))

    def draw_points(
        self, places: list[np.ndarray], target: np.ndarray | None, opacity: np.ndarray
    ) -> None:
        """Draw rows at their places along each column."""
        size = float(np.clip(8000 / len(opacity), 8, 24))
        style = {"s": size, "edgecolors": PAPER, "linewidths": 0.4, "alpha": opacity}
        if target is not None:
            self._scatter(places, target, style)
        elif len(places) == 2:
            self.ax.scatter(*places, color=MUTED, **style)  # type: ignore[arg-type]

    @abstractmethod
    def _fill(self, boxes: Any, owners: list[int], target: np.ndarray | None) -> None:
        """Colour each box as the leaf that owns it."""

    @abstractmethod
    def _trace(self, xs: list[float], owners: np.ndarray) -> None:
        """Draw through what the owner of each point predicts."""

    @abstractmethod
    def _scatter(
        self, places: list[np.ndarray], target: np.ndarray, style: dict
    ) -> None:
        """Draw rows so that their targets show."""


def painter_of(fitted: Fitted, leaves: dict[int, Region], ax: "Axes") -> Painter:
    """Return the painter for what a tree predicts."""
    if isinstance(fitted.outcome, Classes):
        return _ClassPainter(fitted, fitted.outcome, leaves, ax)
    if fitted.target.names:
        raise ValueError(
            "A partition is coloured by one target, and this tree has several."
        )
    return _NumberPainter(fitted, leaves, ax)


class _NumberPainter(Painter):
    _shading: dict[str, Any]

    def _fill(self, boxes: Any, owners: list[int], target: np.ndarray | None) -> None:
        from matplotlib.colors import Normalize

        values, name = self.fitted.predictions[owners], self.fitted.target_name
        leaves = list(self.leaves)
        counts = self.fitted.tree.nodes["count"][leaves]
        sample = repeat_by_count(self.fitted.predictions[leaves], counts)
        low, high = compute_robust_range(sample, values)
        self._shading = {"cmap": "viridis", "norm": Normalize(low, high)}
        boxes.set(array=values, edgecolor=PAPER, **self._shading)
        is_covered = target is None and low <= values.min() and values.max() <= high
        extend = "neither" if is_covered else "both"
        bar = self.ax.figure.colorbar(boxes, ax=self.ax, label=name, extend=extend)
        keep_literal(bar.ax.yaxis.label)

    def _trace(self, xs: list[float], owners: np.ndarray) -> None:
        self.ax.plot(xs, self.fitted.predictions[owners], color=INK, zorder=3)
        self.ax.set_ylabel(self.fitted.target_name)
        keep_literal(self.ax.yaxis.label)

    def _scatter(
        self, places: list[np.ndarray], target: np.ndarray, style: dict
    ) -> None:
        if len(places) == 2:
            self.ax.scatter(places[0], places[1], c=target, **self._shading, **style)
        else:
            style["alpha"] = 0.6 * style["alpha"]
            predictions = self.fitted.predictions[list(self.leaves)]
            limits = add_margin(compute_robust_range(target, predictions), 0.05)
            heights = np.clip(target, *limits)
            self.has_outliers = bool((np.abs(heights - target) > 0).any())
            self.ax.scatter(places[0], heights, color=BLUE, **style)
            self.ax.set_ylim(limits)


class _ClassPainter(Painter):
    def __init__(
        self, fitted: Fitted, outcome: Classes, leaves: dict[int, Region], ax: "Axes"
    ) -> None:
        from matplotlib.lines import Line2D

        super().__init__(fitted, leaves, ax)
        self.outcome, self.colouring = outcome, colour_classes(outcome, list(leaves))
        handles = [
            Line2D([], [], color=colour, marker=marker, linestyle="")
            for colour, marker in zip(self.colouring.colours, _MARKERS)
        ]
        legend = ax.legend(
            handles,
            self.colouring.names,
            title=fitted.target_name,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
        )
        keep_literal(legend.get_title(), *legend.get_texts(), max_ems=LEGEND_EMS)

    def _fill(self, boxes: Any, owners: list[int], target: np.ndarray | None) -> None:
        codes = self.outcome.codes[owners]
        fills = [tint(self.colouring.of(code), 0.22) for code in codes]
        boxes.set(facecolor=fills, edgecolor=MUTED)

    def _trace(self, xs: list[float], owners: np.ndarray) -> None:
        shares = self.outcome.probabilities_at(owners)
        for entry, colour in enumerate(self.colouring.colours):
            own = shares[:, self.colouring.entries == entry].sum(axis=1)
            self.ax.plot(xs, own, color=colour, zorder=3)
        label = "weighted " * self.outcome.is_weighted + "probability"
        self.ax.set(ylabel=label, yticks=np.linspace(0, 1, 5))

    def _scatter(
        self, places: list[np.ndarray], target: np.ndarray, style: dict
    ) -> None:
        opacity = style.pop("alpha")
        for entry, colour in enumerate(self.colouring.colours):
            own = np.isin(target, np.flatnonzero(self.colouring.entries == entry))
            if not own.any():
                continue
            rug = np.full(len(own), -0.06 - 0.04 * entry)  # under the probabilities
            xs, ys = (each[own] for each in [*places, rug][:2])
            style |= {"color": colour, "marker": _MARKERS[entry]}
            self.ax.scatter(xs, ys, alpha=opacity[own], **style)

"""The builder as a notebook's widget."""

from typing import Any, cast
from uuid import uuid4

import anywidget
import traitlets
from IPython.display import publish_display_data

from cartlit import display
from cartlit.model.formats import count_leaves
from cartlit.widgets.builder.controls import Controls
from cartlit.widgets.builder.markup import menu, note, view_script, view_style
from cartlit.widgets.builder.snapshot import build_snapshot
from cartlit.widgets.builder.tabular import BuilderState
from cartlit.widgets.frames import figure_svg


class TreeBuilder(Controls, BuilderState, anywidget.AnyWidget):
    """Grow a tree by hand, or edit a fitted one, in a notebook.

    It takes the arguments of `BuilderState` and has its methods, and the widget
    follows them. `model` is the tree so far. By default, without a `start`, a quarter
    of the rows are held out to judge the tree by. A saved notebook keeps the tree's
    picture and its code.
    """

    _esm, _css = view_script(), view_style()
    regions = traitlets.Dict().tag(sync=True)
    snapshot_id = traitlets.Unicode().tag(sync=True)
    tabs = ("Split", "Details", "Pruning", "Partition", "Code")

    def __init__(self, X: Any, y: Any, estimator: Any = None, **options: Any) -> None:
        BuilderState.__init__(self, X, y, estimator, **options)
        self._data = X, y
        self._axes: list[int] = []
        self._is_displayed = False
        self._open_controls()
        anywidget.AnyWidget.__init__(self, regions=self._drawn, snapshot_id=uuid4().hex)
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        return f"<TreeBuilder with {count_leaves(self.n_leaves)}>"

    def _ipython_display_(self) -> None:
        # Two outputs, as JupyterLab never falls back from a widget whose model is gone.
        data, metadata = cast(tuple[dict, dict], self._repr_mimebundle_())
        # This output is never updated, so its text omits the number of leaves.
        publish_display_data(data | {"text/plain": "<TreeBuilder>"}, metadata)
        self._publish_snapshot(update=False)
        self._is_displayed = True

    def _publish_snapshot(self, *, update: bool) -> None:
        publish_display_data(
            build_snapshot(self.snapshot_id, self._drawn, self.code()),
            {"cartlit_snapshot": self.snapshot_id},
            transient={"display_id": self.snapshot_id},
            update=update,
        )

    def _receive(self, widget: Any, content: dict[str, Any], buffers: Any) -> None:
        try:
            self.act(*content["action"])
        finally:
            self.send({"done": content["view"]})

    def _show(self, **regions: str) -> None:
        super()._show(**regions)
        if self.comm is not None:
            self.regions = self._drawn
        if self._is_displayed and "tree" in regions:
            self._publish_snapshot(update=True)

    def _partition_tab(self) -> str:
        names = self.training.schema.names
        if len(names) < 2:
            return note("A partition needs two columns.")
        if not self._axes:
            nodes = map(self.fitted.node, range(len(self.fitted.tree.nodes)))
            used = [node.split.position for node in nodes if not node.is_leaf]
            ranked = [each.column for each in self.choices(0).ranked]
            self._axes = list(dict.fromkeys([*used, *ranked, 0, 1]))[:2]
        pickers = "".join(
            menu(label, names, self._axes[axis], "axis", axis)
            for axis, label in enumerate(("Across", "Up"))
        )
        columns = [names[j] for j in self._axes]
        try:
            axes: Any = display.plot_partition(self.model, *self._data, columns=columns)
            # A figure that long names have widened scrolls, so its text stays legible.
            width = 48 * axes.figure.get_figwidth()
            picture = (
                '<div class="chart" style="overflow-x:auto" tabindex="0">'
                f'<div style="min-width:{width:.0f}px">{figure_svg(axes.figure)}</div>'
                "</div>"
            )
        except ValueError as error:
            picture = note(str(error))
        return f'<div class="line">{pickers}</div>{picture}'

    def _on_axis(self, axis: int, column: str) -> None:
        if int(column) == self._axes[1 - axis]:
            self._axes.reverse()
        self._axes[axis] = int(column)
        self._show(**self._panel())

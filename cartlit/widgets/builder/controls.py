"""The builder's controls: a view of its state, drawn in Python."""

from html import escape
from typing import Any

import numpy as np

from cartlit.widgets.builder import panels
from cartlit.widgets.builder.editor import Editor
from cartlit.widgets.builder.folding import Folding
from cartlit.widgets.builder.history import Version
from cartlit.widgets.builder.levels import BY_RATE
from cartlit.widgets.builder.markup import button, note
from cartlit.widgets.builder.refusal import RefusedError
from cartlit.widgets.builder.state import TreeState


class Controls(TreeState):
    """Draws a state as regions of HTML, and does what their controls ask."""

    tabs: tuple[str, ...] = ("Split", "Details", "Pruning", "Code")

    def _open_controls(self) -> None:
        self._tab, self._order = self.tabs[0], BY_RATE
        self._one_se: int | None = None
        self._editor: Editor | None = None
        self._drawn: dict[str, str] = {}
        self._folding = Folding()
        self._shown: Version | None = None
        self._opened: frozenset[int] = frozenset()
        self._slid: Version | None = None
        self._slider_steps = np.zeros(0, np.int64)
        self._changed()

    def act(self, name: str, *arguments: Any) -> None:
        """Do what a control does, showing any refusal in the widget."""
        try:
            getattr(self, f"_on_{name}")(*arguments)
        except RefusedError as refusal:
            self._show(message=escape(str(refusal)))
        except Exception as error:
            self._show(message=escape(f"{type(error).__name__}: {error}"))
            raise

    def _show(self, **regions: str) -> None:
        toolbar = panels.toolbar(self, self.can_undo or self._has_unapplied_change)
        self._drawn = self._drawn | {"message": "", "toolbar": toolbar} | regions

    @property
    def _has_unapplied_change(self) -> bool:
        is_visible = self._tab == "Split"
        return is_visible and self._editor is not None and self._editor.is_changed

    def _changed(self) -> None:
        self._editor, now = None, self._history.now
        node, regions = self.fitted.node(self.selected), {}
        self._folding.reveal(node)
        if now is not self._shown:
            if not node.is_leaf:
                self._folding.set(node, True)
            regions = {
                "scores": panels.scores(self),
                "code": f"<pre>{escape(self.code())}</pre>",
                "message": escape(now.remark),
            }
        opened = self._folding.opened(self.fitted)
        if now is not self._shown or opened != self._opened:
            regions["tree"] = panels.tree(self, opened)
        self._shown, self._opened = now, opened
        self._show(trail=panels.trail(self), **regions, **self._panel())

    def _panel(self) -> dict[str, str]:
        tabs = "".join(
            button(tab, "tab", tab, extra=f'aria-pressed="{tab == self._tab}"'.lower())
            for tab in self.tabs
        )
        panel, editor = getattr(self, f"_{self._tab.lower()}_tab")(), ""
        if self._tab == "Split" and self._editor is not None:
            editor = self._editor.html(self._order)
        return {"tabs": tabs, "panel": panel, "editor": editor}

    def _split_tab(self) -> str:
        if self.objection(self.selected):
            return panels.ranking(self, None)
        self._editor = self._editor or Editor(self, self._first_column())
        return panels.ranking(self, self._editor.scan.column)

    _details_tab = panels.details

    def _pruning_tab(self) -> str:
        return panels.pruning(self, self._update_slider_steps(), self._one_se)

    def _update_slider_steps(self) -> np.ndarray:
        """Return the slider's subtrees. None is removed, so queued indices hold."""
        steps = panels.slider_steps(self, self._one_se)
        self._slider_steps = np.union1d(self._slider_steps, steps)
        return self._slider_steps

    def _code_tab(self) -> str:
        code = f"<pre>{escape(self.code())}</pre>"
        return note("This builds the same tree again.") + code

    def _first_column(self) -> int:
        node = self.fitted.node(self.selected)
        return self.choices().offered[0].column if node.is_leaf else node.split.position

    def _adjust(self, method: str, *arguments: Any) -> None:
        if self._editor is not None:  # a late message may find the editor closed
            try:
                getattr(self._editor, method)(*arguments)
            finally:
                self._show(editor=self._editor.html(self._order))

    def _on_hello(self) -> None:
        """The reply tells a view that Python is there."""

    def _on_select(self, node: int) -> None:
        self.select(node)

    def _on_fold(self, node: int, is_open: bool) -> None:
        self._folding.set(self.fitted.node(self._node(node)), is_open)
        self.select(node)

    def _on_toggle_fold(self) -> None:
        self._on_fold(self.selected, self.selected not in self._opened)

    def _on_move(self, key: str) -> None:
        node, view = self.selected, self.fitted.node(self.selected)
        peers = np.flatnonzero(self.fitted.tree.nodes["depth"] == view.depth)
        targets: dict[str, Any] = {
            "ArrowUp": [view.parent.number] if node > 0 else [],
            "ArrowDown": [] if view.is_leaf else view.children[:1],
            "ArrowLeft": peers[peers < node][-1:],
            "ArrowRight": peers[peers > node][:1],
        }
        for target in targets[key]:
            self.select(int(target))

    def _on_grow(self, levels: int | None) -> None:
        self.grow(levels=levels)

    _on_prune = TreeState.prune
    _on_redo = TreeState.redo

    def _on_undo(self) -> None:
        if self._has_unapplied_change:
            self._adjust("reset")
        else:
            self.undo()

    def _on_tab(self, tab: str) -> None:
        self._tab = tab
        self._show(**self._panel())

    def _on_column(self, column: int) -> None:
        self._editor = Editor(self, column)
        self._show(**self._panel())

    def _on_drag(self, share: float) -> None:
        self._adjust("drag", share)

    def _on_nudge(self, steps: int) -> None:
        self._adjust("nudge", steps)

    def _on_type(self, text: str) -> None:
        self._adjust("enter", text)

    def _on_toggle(self, *codes: int) -> None:
        self._adjust("toggle", *codes)

    def _on_all(self, side: int) -> None:
        self._adjust("empty", side)

    def _on_sort(self, order: str) -> None:
        self._order = int(order)
        self._show(**self._panel())

    def _on_best(self) -> None:
        self._adjust("take_best")

    def _on_reset(self) -> None:
        self._adjust("reset")

    def _on_apply(self) -> None:
        if self._editor is not None:
            self._editor.apply()

    def _on_subtree(self, position: str) -> None:
        step = self._update_slider_steps().take(int(position), mode="clip")
        self._slide(int(self.judge.cart.sequence.n_leaves[step]))

    def _slide(self, n_leaves: int | None) -> None:
        """Show one of CART's subtrees. A run of these is one edit, for one Undo."""
        if self._history.now is self._slid:
            self.selected = self._history.undo().selected
        self.use_cart(n_leaves)
        self._slid = self._history.now

    def _on_validate(self) -> None:
        if self._one_se is not None:
            self._slide(None)
        self._one_se = self.judge.one_se_step
        self._show(**self._panel())

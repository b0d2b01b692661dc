"""A builder for a published page, which has no kernel behind it."""

import os
from functools import cached_property
from typing import Any

from cartlit import widgets
from cartlit.display.scene import legible_splits
from cartlit.model.formats import count_leaves
from cartlit.model.values import is_whole
from cartlit.widgets.builder import panels
from cartlit.widgets.builder.markup import view_style
from cartlit.widgets.builder.opening import own_estimator
from cartlit.widgets.builder.page import pack
from cartlit.widgets.builder.tabular import BuilderState

#: The book sets this environment variable while it runs its notebooks.
PUBLISHING = "CARTLIT_PUBLISHING"
_NEED_PANDAS = ("datetime", "time", "duration")


class StaticBuilder:
    """The builder on a page of the book, where the reader's browser runs it.

    The arguments are those of `BuilderState`, and a `depth` to which the tree may grow.
    A page shows the picture until a click starts Python. It has no Partition tab, and
    takes no columns of dates or times. A running notebook shows a `TreeBuilder`.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        estimator: Any = None,
        *,
        depth: int | None = None,
        **options: Any,
    ) -> None:
        if depth is not None:
            if not is_whole(depth, 1):
                raise ValueError(f"depth must be None or at least 1, not {depth!r}.")
            estimator = own_estimator(y, estimator, options.get("start"))
            estimator.set_params(max_depth=depth)
        self._arguments, self._options = (X, y, estimator), options
        self._state = BuilderState(X, y, estimator, **options)

    def __repr__(self) -> str:
        return f"<StaticBuilder with {count_leaves(self._state.n_leaves)}>"

    def _ipython_display_(self) -> None:
        from IPython.display import display  # optional, unless IPython is the caller

        if PUBLISHING in os.environ:
            display(
                {"text/html": self._repr_html_(), "text/plain": repr(self)}, raw=True
            )
        else:
            display(widgets.TreeBuilder(*self._arguments, **self._options))

    @cached_property
    def _packed(self) -> str:
        state = self._state
        for column in state.training.schema.columns:
            if column.kind in _NEED_PANDAS:
                raise ValueError(
                    f"A page has no pandas to read the times in {column.name!r}. "
                    "Leave that column out, or use TreeBuilder."
                )
        state.judge.detach()
        return pack(state.judge, state.opening)

    def _repr_html_(self) -> str:
        state, start = self._state, ""
        if PUBLISHING in os.environ:
            start = f'<script type="text/plain">{self._packed}</script>'
        tree = panels.tree(state, frozenset(legible_splits(state.fitted)))
        return (
            f"<cartlit-builder><style>{view_style()}</style>{start}"
            '<div class="cartlit-builder waiting tex2jax_ignore mathjax_ignore">'
            f'<div class="top"><div class="scores">{panels.scores(state)}</div></div>'
            f'<div class="paper">{tree}</div></div></cartlit-builder>'
        )

"""Interactive views, for notebooks and for the published book."""

from typing import TYPE_CHECKING

from cartlit.lazy import on_demand

__all__ = [
    "BuilderState",
    "Explorer",
    "RefusedError",
    "StaticBuilder",
    "TreeBuilder",
    "explorer",
]

if TYPE_CHECKING:
    from cartlit.widgets.builder.live import TreeBuilder
    from cartlit.widgets.builder.refusal import RefusedError
    from cartlit.widgets.builder.static import StaticBuilder
    from cartlit.widgets.builder.tabular import BuilderState
    from cartlit.widgets.frames import Explorer, explorer
else:
    __getattr__, __dir__ = on_demand(
        __name__,
        {
            "BuilderState": "builder.tabular",
            "Explorer": "frames",
            "RefusedError": "builder.refusal",
            "StaticBuilder": "builder.static",
            "TreeBuilder": "builder.live",
            "explorer": "frames",
        },
    )

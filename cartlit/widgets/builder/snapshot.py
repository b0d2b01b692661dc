"""The output that a notebook saves beside the widget, which needs no kernel."""

from collections.abc import Mapping

from cartlit.display.svg import Drawing
from cartlit.widgets.builder.markup import note

# With no kernel, JupyterLab renders the preceding widget output as a bare error text.
_HIDE_WIDGET_ERROR = (
    "<style>.jp-OutputArea-child:has(+ * [data-snapshot]) "
    ".jp-OutputArea-output:not(:has(*)) { display: none; }</style>"
)
_CAPTION = (
    "The tree as last edited. To edit it again, copy this code before you rerun "
    "the cell."
)


def build_snapshot(
    snapshot_id: str, regions: Mapping[str, str], code: str
) -> dict[str, str]:
    """Return a MIME bundle of the drawing and scores in `regions`, and the `code`."""
    bundle = Drawing(regions["tree"])._repr_mimebundle_()
    html = (
        f'<div data-snapshot="{snapshot_id}" class="tex2jax_ignore mathjax_ignore">'
        f"{_HIDE_WIDGET_ERROR}{bundle['text/html']}{regions['scores']}"
        f"{note(_CAPTION)}{regions['code']}</div>"
    )
    return bundle | {"text/html": html, "text/plain": code}

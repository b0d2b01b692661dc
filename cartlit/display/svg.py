"""Draw a tree as SVG, with no script, style sheet or id to disturb a page."""

from base64 import b64encode
from collections.abc import Container
from typing import Any, Literal

import numpy as np

from cartlit.display.cards import make_card
from cartlit.display.legend import footnotes, legend
from cartlit.display.palette import ACCENT, FAINT, INK, PAPER, tint
from cartlit.display.placement import Placement
from cartlit.display.scene import Scene
from cartlit.display.text import FONTS, SIZE, box, escape, px
from cartlit.model.fitted import Fitted
from cartlit.model.formats import count_leaves

MARGIN = 14
MIN_WIDTH = 340
MIN_SCALE = 0.78  # a wider drawing scrolls

Orientation = Literal["vertical", "horizontal"]


class Drawing(str):
    """The text of an SVG file, which a notebook shows as the picture."""

    def _repr_html_(self) -> str:
        # The classes keep MathJax away from any dollar signs.
        return (
            '<div class="cartlit-drawing tex2jax_ignore mathjax_ignore" tabindex="0" '
            f'style="overflow-x:auto;max-width:100%">{self}</div>'
        )

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        # Until a notebook is trusted, JupyterLab skips SVG outputs and strips the tags
        # from inline ones. It also strips `all` and `noscript`, which then hides the
        # leftover words and reveals the image.
        source = f"data:image/svg+xml;base64,{b64encode(self.encode()).decode()}"
        html = (
            f'<div style="display:none;all:revert">{self._repr_html_()}</div>'
            f'<noscript><img alt="A tree" src="{source}"></noscript>'
        )
        return {"text/html": html, "image/svg+xml": str(self)}

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text("<drawing of a tree>")  # or a notebook would store it as text too


def draw_tree(
    fitted: Fitted,
    table: np.ndarray | None = None,
    target: np.ndarray | None = None,
    *,
    row: np.ndarray | None = None,
    max_depth: int | None = None,
    opened: Container[int] | None = None,
    root: int = 0,
    selected: int | None = None,
    compares: bool = False,
    orientation: Orientation = "vertical",
) -> Drawing:
    """Draw the branch under `root`, folding the inner nodes that are not `opened`.

    `Scene` says which are opened by default. `table`, `target` and `row` are encoded.
    With a table each split shows its rows; `row` has its path lit, and the node
    `selected` is outlined. Each node is a `<g class="cartlit-node" data-node="N">` with
    a `<title>`, and a `data-state` of "open", "folded" or "leaf". If it `compares`,
    cards also count the rows of a table that is not the training one.
    """
    if orientation not in ("vertical", "horizontal"):
        raise ValueError(
            f'orientation must be "vertical" or "horizontal", not {orientation!r}.'
        )
    is_horizontal = orientation == "horizontal"
    scene = Scene(
        fitted, table, target, row=row, max_depth=max_depth, opened=opened, root=root
    )
    compares = compares and scene.has_other_rows
    cards = {
        node: make_card(scene, node, is_numbered=True, compares=compares)
        for node in scene.nodes
    }
    placement = Placement(scene, cards, is_horizontal)
    width = round(max(placement.width + 2 * MARGIN, MIN_WIDTH))
    key, key_height = legend(scene, MARGIN, width - 2 * MARGIN)
    left, top = (width - placement.width) / 2, MARGIN + key_height + 8

    parts = [key, f'<g fill="none" transform="translate({px(left)} {px(top)})">']
    parts += [
        f'<path d="{placement.build_edge_path(node, child)}" '
        f'stroke="{_edge_colour(scene, child)}" '
        f'stroke-width="{px(placement.compute_edge_width(child))}"/>'
        for node, children in scene.children.items()
        for child in children
    ]
    parts.append("</g>")
    for node, card in cards.items():
        x, y = placement.locate_card(node)
        parts.append(card.svg(left + x, top + y, node == selected, is_horizontal))

    y = top + placement.height + 14
    explains_sides = is_horizontal and any(c.mentions_side for c in cards.values())
    for line in footnotes(scene, width - 2 * MARGIN, compares, explains_sides):
        parts.append(line.svg(MARGIN + line.width / 2, y))
        y += line.height
    return _document(scene, parts, width, round(y + 6))


def _edge_colour(scene: Scene, node: int) -> str:
    if scene.path:
        return ACCENT if node in scene.path else FAINT
    return tint(scene.look.colour(node), 0.6)


def _document(scene: Scene, parts: list[str], width: int, height: int) -> Drawing:
    root, label = (
        scene.nodes[scene.root],
        f"A tree that predicts {scene.fitted.target_name}",
    )
    first = "" if root.is_leaf else f", and asks first for {root.split.column.name}"
    label = escape(f"{label} with {count_leaves(root.n_leaves)}{first}")
    label = label.replace('"', "&quot;")
    paper = box(0, 0, width, height, f'rx="8" fill="{PAPER}"')
    # To a browser `block-size` is `height`, whose `auto` CairoSVG would read as 0.
    return Drawing(
        f'<svg xmlns="http://www.w3.org/2000/svg" class="cartlit-tree" role="group" '
        f'aria-label="{label}" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="{SIZE}" '
        f'fill="{INK}" text-anchor="middle" style="max-width:100%;block-size:auto;'
        f'min-width:{round(width * MIN_SCALE)}px">{paper}{"".join(parts)}</svg>'
    )

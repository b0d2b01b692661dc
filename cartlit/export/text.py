"""A tree as an indented listing."""

import numpy as np

from cartlit.model import wording
from cartlit.model.fitted import Fitted
from cartlit.model.listing import Branches, Listing, as_listing, gap_notes
from cartlit.model.values import check_whole

_MOST_INDENTS = 30  # deeper lines state their depth, so that the text stays linear


def _indent(depth: int) -> str:
    if depth > _MOST_INDENTS:
        return "  " * _MOST_INDENTS + f"[depth {depth}] "
    return "  " * depth


def to_text(fitted: Fitted, max_depth: int | None = None) -> Listing:
    """Return a line per node, in preorder, down to `max_depth`."""
    if max_depth is not None:
        check_whole("max_depth", max_depth, 0)
    depths = fitted.tree.nodes["depth"]
    deepest = np.inf if max_depth is None else max_depth
    shown = np.flatnonzero(depths <= deepest)
    indents = np.array([*map(_indent, range(depths.max() + 1))], object)
    lines = [
        f"{indent}{number}) {test}: {caption}; {gaps}"
        if gaps
        else f"{indent}{number}) {test}: {caption} *"
        for indent, number, test, caption, gaps in zip(
            indents[depths[shown]].tolist(),
            shown.tolist(),
            Branches(fitted, deepest).leading_to_nodes()[shown].tolist(),
            fitted.outcome.captions(shown),
            gap_notes(fitted, shown).tolist(),
        )
    ]
    if n_hidden := len(depths) - len(shown):
        lines.append(f"{n_hidden:,} nodes below depth {max_depth} are not shown.")
    heading = f"Tree for {fitted.target_name}; * is a leaf; left children come first."
    return as_listing(fitted, [heading, *lines, *wording.tree_notes(fitted)])

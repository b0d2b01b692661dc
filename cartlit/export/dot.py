"""A tree in Graphviz's DOT language."""

import textwrap
from functools import cache

import numpy as np

from cartlit.display import palette
from cartlit.model.fitted import Fitted
from cartlit.model.formats import one_line
from cartlit.model.listing import Branches, gap_notes
from cartlit.model.wording import describe_binary_tests

_WIDTH = 32
_WRAPPER = textwrap.TextWrapper(_WIDTH, break_long_words=False, break_on_hyphens=False)
_BREAK = '\\n" + "'


def _quoted(text: str) -> str:
    """Return wrapped lines, in pieces because Graphviz limits a string's length."""
    if len(text) > _WIDTH or not text.isprintable() or text != text.strip():
        text = _WRAPPER.fill(one_line(text))
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return text.replace("\n", _BREAK)


def to_dot(fitted: Fitted) -> str:
    """Return a digraph whose nodes have the tree's own numbers."""
    lines = [
        "ordering=out",
        'node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11, '
        f'color="{palette.MUTED}", fillcolor="{palette.PAPER}"]',
        f'edge [fontname=Helvetica, fontsize=10, color="{palette.MUTED}"]',
    ]
    if notes := describe_binary_tests(fitted) + fitted.outcome.notes:
        label = _BREAK.join(map(_quoted, notes))
        lines.append(f'graph [fontname=Helvetica, fontsize=10, label="{label}"]')
    quoted_gaps = cache(_quoted)  # many nodes have the same note, and it is long
    numbers = np.arange(len(fitted.tree.nodes))
    for number, parent, forecast, test, gaps in zip(
        numbers.tolist(),
        fitted.tree.nodes["parent"].tolist(),
        fitted.outcome.forecasts(numbers),
        Branches(fitted).leading_to_nodes(),
        gap_notes(fitted, numbers),
    ):
        label = _quoted(f"{number}) {forecast}")
        if gaps is None:
            colour = palette.class_colour(forecast.code)
            lines.append(f'{number} [label="{label}", fillcolor="{colour}40"]')
        else:
            lines.append(f'{number} [label="{label}{_BREAK}{quoted_gaps(gaps)}"]')
        if number > 0:
            lines.append(f'{parent} -> {number} [label="{_quoted(test)}"]')
    return "digraph tree {\n  " + ";\n  ".join(lines) + ";\n}\n"

"""What each node of a drawing says, and the box that it says it in."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from cartlit.core.sides import NO_SIDE
from cartlit.core.tree.routing import NO_DECIDER
from cartlit.display.charts import evidence
from cartlit.display.marks import WIDTH, Chart
from cartlit.display.palette import ACCENT, BORDER, INK, MUTED, PAPER, tint
from cartlit.display.scene import Scene
from cartlit.display.text import Line, box, escape, px, wrap_lines
from cartlit.model.forecasts import Forecast
from cartlit.model.formats import count_rows, format_value
from cartlit.model.schema import Column
from cartlit.model.wording import SIDE_NAMES, branch_condition, condition, gap_note

PADDING = 6
TIP_WIDTH = 104
LABEL_WIDTH = 112
MAX_LABEL_LINES = 5
SMALL = 10

State = Literal["open", "folded", "leaf"]


@dataclass(frozen=True)
class Card:
    """A node's box, and the label of the edge that leads there."""

    node: int
    title: str
    label: list[Line]
    contents: list[Line | Chart]
    fill: str
    border: str
    state: State
    mentions_side: bool  # whether the contents say "left" or "right"

    @cached_property
    def width(self) -> float:
        return max(part.width for part in self.contents) + 2 * PADDING

    @cached_property
    def height(self) -> float:
        return sum(part.height for part in self.contents) + 2 * PADDING - 1

    @cached_property
    def label_width(self) -> float:
        return max((line.width + 8 for line in self.label), default=0)

    @property
    def label_height(self) -> float:
        return sum(line.height for line in self.label) + 6 if self.label else 0

    def svg(
        self, x: float, y: float, is_selected: bool, is_horizontal: bool = False
    ) -> str:
        """Return the node's group, with the middle of its box's top at (x, y).

        The label is above the box, or to its left if `is_horizontal`.
        """
        left, parts = -self.width / 2, []
        style = f'rx="6" fill="{self.fill}" stroke="{self.border}"'
        if self.state == "folded":  # the edges of the cards that lie beneath
            parts += [
                box(left + step, step, self.width - 2 * step, self.height, style)
                for step in (6, 3)
            ]
        if is_selected:
            style = f'rx="6" fill="{self.fill}" stroke="{ACCENT}" stroke-width="3"'
        elif self.border == ACCENT:
            style += ' stroke-width="1.5"'
        parts.append(
            box(left, 0, self.width, self.height, f'class="cartlit-box" {style}')
        )
        if is_horizontal:
            top = (self.height - self.label_height) / 2 + 3
            parts += _stack(self.label, left - self.label_width / 2, top)
        else:
            parts += _stack(self.label, 0, 2 - self.label_height)
        parts += _stack(self.contents, 0, PADDING - 1)
        return (
            f'<g class="cartlit-node" data-node="{self.node}" '
            f'data-state="{self.state}" transform="translate({px(x)} {px(y)})">'
            f"<title>{escape(self.title)}</title>{''.join(parts)}</g>"
        )


def _stack(parts: list[Line] | list[Line | Chart], x: float, top: float) -> list[str]:
    elements = []
    for part in parts:
        elements.append(part.svg(x, top))
        top += part.height
    return elements


def make_card(
    scene: Scene, node: int, *, is_numbered: bool = False, compares: bool = False
) -> Card:
    """Return the card of a split, a leaf, or a branch that is folded away."""
    is_tip = node not in scene.children
    is_folded = is_tip and scene.nodes[node].n_leaves > 1
    contents = _tip(scene, node) if is_tip else _split(scene, node)
    missing_notes = [] if is_tip else _describe_missing_values(scene, node)
    contents += missing_notes
    if is_numbered:
        contents.insert(0, Line(f"node {node}", 9, MUTED))
    if compares:
        contents += _given(scene, node)
    if is_folded:
        contents.append(
            Line(f"+ {scene.nodes[node].n_leaves:,} leaves", SMALL, bold=True)
        )
    if node in scene.path:
        contents += _row_notes(scene, node)
    colour = scene.look.colour(node)
    border = tint(colour, 0.8) if is_tip else BORDER
    return Card(
        node,
        _title(scene, node),
        _label(scene, node),
        contents,
        tint(colour, 0.13) if is_tip else PAPER,
        ACCENT if node in scene.path else border,
        "folded" if is_folded else "leaf" if is_tip else "open",
        bool(missing_notes) or (not is_tip and scene.path.get(node) == NO_DECIDER),
    )


def _tip(scene: Scene, node: int) -> list[Line | Chart]:
    phrases = scene.look.format_prediction(scene.forecasts[node])
    width = TIP_WIDTH if len(phrases) == 1 else WIDTH
    heading = wrap_lines((Line(phrase, 12, bold=True) for phrase in phrases), width)
    summary = scene.look.summary(node, scene.targets(node))
    support = wrap_lines(map(_aside, scene.look.support(node)), WIDTH)
    return [*heading, summary, *support]


def _given(scene: Scene, node: int) -> list[Line]:
    """Say what the rows given show at a node, where they are not the training rows."""
    n_rows, targets = len(scene.rows(node)), scene.targets(node)
    phrases = [f"given: {count_rows(n_rows)}"]
    if n_rows and targets is not None and (seen := scene.look.observed(node, targets)):
        phrases.append(seen)
    return wrap_lines((Line(phrase, SMALL) for phrase in phrases), WIDTH)


def _aside(text: str) -> Line:
    return Line(text, SMALL, MUTED)


def _split(scene: Scene, node: int) -> list[Line | Chart]:
    split = scene.nodes[node].split
    heading = Line(split.column.name, 12, bold=True).wrapped(WIDTH)
    phrases = scene.look.caption(node)
    caption = wrap_lines(map(_aside, phrases), WIDTH)
    if scene.table is None:
        return [*heading, scene.look.summary(node, None), *caption]
    if (joined := _aside(" · ".join(phrases))).width <= WIDTH:
        caption = [joined]
    return [*heading, *caption, evidence(scene, node)]


def _describe_missing_values(scene: Scene, node: int) -> list[Line]:
    """Say where the node's missing values go, if it has any and no edge label does."""
    view = scene.nodes[node]
    if scene.table is None or view.split.places_gaps:
        return []
    if not np.isnan(scene.table[scene.rows(node), view.split.position]).any():
        return []
    note = Line(gap_note(view), 9, MUTED)
    if note.width > WIDTH:  # the tooltip names them
        note = note._replace(text="gaps follow surrogates")
    return [note]


def _label(scene: Scene, node: int) -> list[Line]:
    if node == scene.root:
        return []
    is_lit, view = node in scene.path, scene.nodes[node]
    split, side = view.parent.split, view.side
    for max_levels in (6, 4, 3, 2, 1):
        test = condition(split, side, named=False, max_levels=max_levels)
        # Under the column's name, a list of levels needs no "in" and no braces.
        test = re.sub(r"(?s)^in \{(.*)\}", r"\1", re.sub("^<=", "≤", test))
        line = Line(test, colour=ACCENT if is_lit else INK, bold=is_lit)
        lines = line.wrapped(LABEL_WIDTH)
        if len(lines) <= MAX_LABEL_LINES:
            break
    return lines


def _note(text: str) -> Line:
    return Line(text, SMALL, ACCENT, bold=True)


def _note_prediction(scene: Scene, prefix: str, forecast: Forecast) -> list[Line]:
    text = ", ".join(scene.look.format_prediction(forecast))
    return _note(f"{prefix} {text}").wrapped(WIDTH)


def _reading(name: str, column: Column, number: float) -> list[Line]:
    """Return a row's value after a name."""
    return _note(f"{name}: {format_value(column, number)}").wrapped(WIDTH)


def _row_notes(scene: Scene, node: int) -> list[Line]:
    """Say what the lit row holds at a node, and what decided if that did not."""
    assert scene.row is not None
    fitted, view, decider = scene.fitted, scene.nodes[node], scene.path[node]
    if view.is_leaf:
        return [_note("this row")]
    if node not in scene.children:
        (forecast,) = fitted.outcome.forecasts([max(scene.path)])
        return _note_prediction(scene, "this row:", forecast)
    own = view.split
    notes = _reading("this row", own.column, scene.row[own.position])
    if decider == NO_DECIDER:
        if view.fallback == NO_SIDE:
            return notes + _note_prediction(scene, "stops at", scene.forecasts[node])
        return [*notes, _note(f"{SIDE_NAMES[view.fallback]} by default")]
    if (other := fitted.split(decider)).position != own.position:
        notes.append(_note("so by the surrogate"))
        notes += _reading(other.column.name, other.column, scene.row[other.position])
    return notes


def _title(scene: Scene, node: int) -> str:
    """Return the tooltip, with the categories and surrogates that a card omits."""
    view, forecast, parts = scene.nodes[node], scene.forecasts[node], [f"Node {node}"]
    if node > 0:
        parts.append(branch_condition(view, max_levels=50))
    parts += [forecast.details, f"predicts {forecast.text}"]
    if not view.is_leaf:
        parts += [f"splits on {view.split.column.name}", gap_note(view)]
    return "; ".join(parts)

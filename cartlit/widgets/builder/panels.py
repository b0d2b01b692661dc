"""The live builder's regions, as HTML."""

from html import escape

import numpy as np

from cartlit.core.sides import LEFT
from cartlit.display.cards import make_card
from cartlit.display.legend import legend
from cartlit.display.palette import ACCENT, BLUE, FAINT, INK, MUTED, ORANGE, PAPER
from cartlit.display.scene import Scene
from cartlit.display.svg import MARGIN, MIN_WIDTH, draw_tree
from cartlit.display.text import FONTS, SIZE
from cartlit.model.formats import (
    count_leaves,
    count_rows,
    format_in_full,
    format_label,
    format_percent,
)
from cartlit.model.wording import branch_condition, condition, gap_note
from cartlit.widgets.builder.markup import (
    button,
    named_test,
    note,
    score_header,
    search_box,
    sends,
    table,
    typeset,
)
from cartlit.widgets.builder.state import TreeState

ROWS_SHOWN = 20
FEW_COLUMNS = 8
MOST_COLUMNS = 200
MOST_STEPS = 200


def toolbar(state: TreeState, can_undo: bool) -> str:
    """Return the buttons that act on the selected node, and on the history."""
    repeatable = "data-repeatable"  # each click of a double click counts
    is_split = not state.fitted.node(state.selected).is_leaf
    can_grow = is_split or not state.objection(state.selected)
    return (
        button("Grow one level", "grow", 1, enabled=can_grow, extra=repeatable)
        + button("Grow branch", "grow", None, enabled=can_grow)
        + button("Prune", "prune", enabled=is_split)
        + button("Undo", "undo", enabled=can_undo, extra=repeatable)
        + button("Redo", "redo", enabled=state.can_redo, extra=repeatable)
    )


def scores(state: TreeState) -> str:
    """Return the errors of the user's tree and of CART's."""
    rows = [
        [
            f"{name}, {count_leaves(n_leaves)}",
            *map(state.judge.outcome.format_error, errors),
        ]
        for name, n_leaves, errors in zip(
            ("Your tree", "CART's tree"), *state.standings()
        )
    ]
    return table(score_header(state), rows)


def tree(state: TreeState, opened: frozenset[int]) -> str:
    """Return the drawing, in which the page itself marks the selection."""
    if state.n_leaves == 1:
        return _seedling(state)
    return str(draw_tree(state.fitted, opened=opened))


def _seedling(state: TreeState) -> str:
    """Draw the root alone, where `draw_tree` would say why `fit` found no split."""
    scene = Scene(state.fitted)
    card = make_card(scene, 0, is_numbered=True)
    key, top = legend(scene, MARGIN, MIN_WIDTH - 2 * MARGIN)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" style="background:{PAPER}" '
        f'width="{MIN_WIDTH}" viewBox="0 0 {MIN_WIDTH} {top + card.height + 36}" '
        f'font-family="{FONTS}" font-size="{SIZE}" fill="{INK}" text-anchor="middle">'
        f"{key}{card.svg(MIN_WIDTH / 2, top + 22, False)}</svg>"
    )


def trail(state: TreeState) -> str:
    """Return the selected node's rule, with a button for each node on the way."""
    node = state.fitted.node(state.selected)
    links = [button("all rows", "select", 0, extra='class="link"')]
    for step in node.path():
        split = step.parent.split
        links.append(
            f'<button class="link" {sends("select", step.number)} '
            f'title="{escape(branch_condition(step, max_levels=50))}">'
            f"› {named_test(split.column.name, split, step.side, 50)}</button>"
        )
    return (
        f'<b data-selected="{node.number}">Node {node.number}</b>'
        f"<span>{count_rows(node.count)}:</span>"
        f'<div class="way">{" ".join(links)}</div>'
    )


def ranking(state: TreeState, chosen: int | None) -> str:
    """Return each column's best split as a button, with a bar for its gain."""
    if objection := state.objection(state.selected):
        return note(f"{objection} Select another node in the tree.")
    choices, buttons = state.choices(), []
    for each in choices.offered[:MOST_COLUMNS]:
        split = each.view(state.training.schema)
        buttons.append(
            f"<button {sends('column', each.column)} "
            f'title="{escape(typeset(choices.words(each, max_levels=50)))}" '
            f'data-name="{escape(split.column.name)}" '
            f'aria-pressed="{str(each.column == chosen).lower()}" '
            f'style="--share:{choices.share_of_most(each):.1%}">'
            f"<span>{named_test(split.column.name, split, LEFT, 3)}</span>"
            f"<small>{choices.gain_text(each)}</small></button>"
        )
    place = " ".join(state.rule())
    search = search_box("column", place) if len(buttons) > FEW_COLUMNS else ""
    luck = note("A column of many levels ranks by its gain less its luck.")
    return (
        f"<h4>Each column's best split {search}"
        "<small>impurity removed</small></h4>"
        f'<div class="ranking" data-scroll="{escape(place)}">'
        f"{''.join(buttons)}</div>{luck * choices.is_discounted}"
    )


def _cell(value: object) -> str:
    if value is None or value != value:
        return "–"
    return format_in_full(value) if isinstance(value, float) else format_label(value)


def details(state: TreeState) -> str:
    """Return the selected node's rule, surrogates and first rows."""
    fitted, node = state.fitted, state.selected
    rule = " and ".join(map(typeset, state.rule()))
    opening = f"If {rule}" if rule else "For all rows"
    (forecast,) = fitted.outcome.forecasts([node])
    sentence = f"{opening}, predict {forecast.text}."
    html = f"<h4>Rule</h4><p>{escape(sentence)}</p>"
    if gaps := gap_note(fitted.node(node)):
        html += f"<h4>Missing values</h4><p>Here {escape(gaps)}.</p>"
    if surrogates := fitted.node(node).surrogates:
        html += table(
            ["Surrogate, to go left", "Agreement", "Association"],
            [
                (
                    typeset(condition(each, LEFT)),
                    format_percent(each.agreement),
                    format_percent(each.association),
                )
                for each in surrogates
            ],
        )
    rows, columns = state.sample(node, ROWS_SHOWN)
    return (
        f"{html}<h4>Rows</h4>"
        + note(f"The first {len(rows)}; builder.rows({node}) returns them all.")
        + table(
            ["", *fitted.schema.names, fitted.target_name],
            [map(_cell, row) for row in zip(state.row_labels(rows), *columns)],
        )
    )


def slider_steps(state: TreeState, one_se: int | None) -> np.ndarray:
    """Return the subtrees at which the slider stops: every small one, fewer large."""
    n_steps = len(state.judge.cart_errors)
    spread = np.geomspace(1, n_steps, MOST_STEPS).round().astype(np.int64) - 1
    return np.unique(np.r_[spread, state.judge.cart_step(state.n_leaves), one_se or 0])


def pruning(state: TreeState, steps: np.ndarray, one_se: int | None) -> str:
    """Return the errors along CART's pruning sequence, and a slider over `steps`."""
    judge = state.judge
    sizes, errors = judge.cart.sequence.n_leaves[steps], judge.cart_errors[steps]
    step, last = steps.searchsorted(judge.cart_step(state.n_leaves)), len(steps) - 1
    if one_se is not None:
        one_se = int(steps.searchsorted(one_se))
    xs = np.linspace(52, 388, len(sizes))
    top = float(np.nanmax(errors)) or 1.0
    highest = judge.outcome.format_error(top)
    parts = [f'<path d="M52 20V150H388" fill="none" stroke="{FAINT}"/>']
    lines = zip(("training", "held out"), (BLUE, ORANGE), 150 - 125 * errors.T / top)
    for place, (name, colour, ys) in enumerate(lines):
        if not np.isnan(ys[0]):
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys))
            parts.append(
                f'<polyline points="{points}" fill="none" stroke="{colour}" '
                f'stroke-width="2"/><text x="{270 + 60 * place}" y="14" '
                f'fill="{colour}" font-weight="bold">{name}</text>'
            )
    if one_se is not None:
        parts.append(
            f'<path d="M{xs[one_se]:.1f} 20V150" stroke="{INK}" stroke-dasharray="3"/>'
            f'<text x="{min(xs[one_se] + 5, 360):.1f}" y="32">1 SE</text>'
        )
    parts.append(
        f'<path d="M{xs[step]:.1f} 36V150" stroke="{ACCENT}" stroke-width="2"/>'
        f'<g fill="{MUTED}" text-anchor="end"><text x="48" y="29">{highest}'
        '</text><text x="48" y="153">0</text><text x="76" y="165">1 leaf</text>'
        f'<text x="388" y="165">{count_leaves(sizes[-1])} </text></g>'
    )
    choice = (
        button("Cross-validate to mark the one-standard-error choice", "validate")
        if one_se is None
        else button(f"Use the 1 SE choice: {count_leaves(sizes[one_se])}", "validate")
    )
    return (
        note(
            "The slider replaces your tree with CART's of that size. Undo restores it."
        )
        + f'<svg class="chart" viewBox="0 0 400 172" font-size="11" fill="{INK}" '
        f'role="img" aria-label="Error against size">{"".join(parts)}</svg>'
        f'<div class="along"><input type="range" min="0" max="{last}" value="{step}" '
        f'aria-label="Subtree" aria-valuetext="{count_leaves(sizes[step])}" '
        f'{sends("subtree")}></div><div class="line">'
        f"<b>{count_leaves(sizes[step])}</b>{choice}</div>"
    )

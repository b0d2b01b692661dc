"""Small pieces of HTML that the builder's panels share."""

import json
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import Any

from cartlit.model.splits import Split
from cartlit.model.wording import condition
from cartlit.widgets.builder.state import TreeState


def asset(name: str) -> str:
    """Return the text of a script or style sheet."""
    return files("cartlit.widgets.builder").joinpath(name).read_text(encoding="utf-8")


def view_script() -> str:
    """Return the module that shows a builder's regions, in a notebook or a page."""
    return "".join(map(asset, ["paper.js", "lists.js", "snapshot.js", "builder.js"]))


def view_style() -> str:
    """Return the builder's style sheet."""
    return asset("builder.css") + asset("live.css")


def sends(*action: Any) -> str:
    """Return the attribute that makes an element send an action to Python."""
    return f'data-action="{escape(json.dumps(action))}"'


def button(label: str, *action: Any, enabled: bool = True, extra: str = "") -> str:
    """Return a button. One that is not enabled can still hold the keyboard's focus."""
    state = "" if enabled else 'aria-disabled="true"'
    return (
        f'<button type="button" {sends(*action)} {state} {extra}>'
        f"{escape(label)}</button>"
    )


def menu(label: str, options: Iterable[str], chosen: int, *action: Any) -> str:
    """Return a menu that sends the position of the option that is picked."""
    inside = "".join(
        f'<option value="{k}"{" selected" * (k == chosen)}>{escape(option)}</option>'
        for k, option in enumerate(options)
    )
    return f"<label>{label} <select {sends(*action)}>{inside}</select></label>"


def search_box(thing: str, place: str) -> str:
    """Return a box that hides the buttons of its region whose `data-name` lacks a text.

    It keeps that text while `place` is the same.
    """
    return (
        f'<input type="search" data-search="{thing} {escape(place)}" '
        f'aria-label="Find a {thing}" placeholder="Find">'
    )


def table(header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> str:
    """Return a table of plain text."""

    def line(cells: Iterable[Any], tag: str) -> str:
        inside = "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells)
        return f"<tr>{inside}</tr>"

    body = "".join(line(row, "td") for row in rows)
    return f'<div class="scroll"><table>{line(header, "th")}{body}</table></div>'


def note(text: str) -> str:
    """Return a line of secondary text."""
    return f'<p class="aside">{escape(text)}</p>'


def typeset(test: str) -> str:
    """Return a test with the sign that the drawings use."""
    return test.replace("<= ", "≤ ")


def named_test(name: str, split: Split, side: int, max_levels: int) -> str:
    """Return a test whose column's name may wrap anywhere, and whose number may not."""
    test = typeset(condition(split, side, named=False, max_levels=max_levels))
    return f'{escape(name)} <b class="test">{escape(test)}</b>'


def score_header(state: TreeState) -> list[str]:
    """Return the headings of the errors, which say what rows they are measured on."""
    outcome = state.fitted.outcome
    header = [
        ("weighted " * outcome.is_weighted + outcome.error_name).capitalize(),
        f"{state.fitted.node(0).count:,.0f} training rows",
    ]
    if (held_out := state.judge.held_out) is not None:
        header.append(f"{held_out.n_rows:,.0f} held-out rows")
    return header

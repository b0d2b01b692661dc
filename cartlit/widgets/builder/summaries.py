"""Sum up the targets of some rows, for a side of a split, a level or a bar."""

from html import escape
from typing import cast

import numpy as np

from cartlit.display.colouring import colour_classes
from cartlit.display.palette import BLUE
from cartlit.model.formats import format_label, format_number, format_percent
from cartlit.model.outcomes import Classes, Numbers
from cartlit.widgets.builder.state import TreeState


class Middle:
    """Sums up rows by the middle of their numbers, which is their `rate`."""

    def __init__(self, state: TreeState, outcome: Numbers) -> None:
        self.problem, self.loss = state.training.problem, outcome.loss
        self.colours, self.rate_name = [BLUE], outcome.loss.centre

    def counts(self, rows: np.ndarray) -> np.ndarray:
        return self.problem.targets.copies[rows].sum(keepdims=True)

    def rate(self, rows: np.ndarray) -> float:
        targets = self.problem.targets
        if targets.uniform:
            return float(self.loss.centre_of(targets.target[rows]))
        rows = rows[targets.target[rows].argsort()]
        leaf_value = self.problem.criterion.leaf_value
        return float(leaf_value(targets.target[rows], targets.weight[rows]))

    def html(self, rows: np.ndarray) -> str:
        return f"{self.rate_name} {format_number(self.rate(rows))}"


class Mix:
    """Sums up rows by a bar of their classes.

    Their `rate` is that of the drawing's event, or else of the node's commonest class.
    """

    def __init__(self, state: TreeState, outcome: Classes) -> None:
        leaves = np.flatnonzero(state.fitted.tree.nodes["n_splits"] == 0).tolist()
        self.names, self.colours, self.entries = colour_classes(outcome, leaves)
        self.targets, self.event = state.training.problem.targets, outcome.event
        if self.event is None:
            self.event = int(outcome.counts_at([state.selected])[0].argmax())
        self.label = format_label(outcome.labels[self.event])
        self.rate_name = f"rate of {self.label}"

    def counts(self, rows: np.ndarray) -> np.ndarray:
        entries = self.entries[self.targets.target[rows].astype(np.int64)]
        return np.bincount(entries, self.targets.copies[rows], len(self.names))

    def rate(self, rows: np.ndarray) -> float:
        copies = self.targets.copies[rows]
        return copies[self.targets.target[rows] == self.event].sum() / copies.sum()

    def html(self, rows: np.ndarray) -> str:
        cells = "".join(
            f'<i style="flex:{count:.0f};background:{colour}" '
            f'title="{count:,.0f} {escape(name)}"></i>'
            for count, colour, name in zip(self.counts(rows), self.colours, self.names)
            if count
        )
        rate = f"{self.label}: {format_percent(self.rate(rows))}"
        return f'<span class="mix">{cells}</span>{escape(rate)}'


Summary = Middle | Mix


def summary_for(state: TreeState) -> Summary:
    """Return what suits the target, at the selected node."""
    outcome = state.fitted.outcome
    if isinstance(outcome, Classes):
        return Mix(state, outcome)
    return Middle(state, cast(Numbers, outcome))

"""The editor of one split: its cut or levels, its children and its gain."""

import math
from collections.abc import Iterable
from functools import cached_property
from html import escape
from typing import Any

from cartlit.core.sides import LEFT, RIGHT
from cartlit.core.ties import beats
from cartlit.model.formats import count_rows, format_threshold
from cartlit.model.splits import Split
from cartlit.widgets.builder.cuts import CutChart
from cartlit.widgets.builder.levels import BY_RATE, LevelLists
from cartlit.widgets.builder.markup import button, note, sends, typeset
from cartlit.widgets.builder.refusal import RefusedError
from cartlit.widgets.builder.scans import Choice, choice_at
from cartlit.widgets.builder.state import TreeState
from cartlit.widgets.builder.summaries import summary_for


class Editor:
    """A split on one column of the selected node, adjusted before it is made.

    It is `first` the node's own split, if that is on this column, and else the best.
    """

    def __init__(self, state: TreeState, column: int) -> None:
        self.state, self.choices = state, state.choices()
        self.column = state.training.schema.columns[column]
        self.scan, self.best = self.choices.scan(column), self.choices.best_on(column)
        self.summary = summary_for(state)
        self.node, tree = state.fitted.node(state.selected), state.fitted.tree
        self.is_own = not self.node.is_leaf and self.node.split.position == column
        if self.is_own:
            self.first = choice_at(tree, tree.nodes["first_split"][state.selected])
        else:
            self.first = state.propose(None, column)
        self.reset()

    def reset(self) -> None:
        """Go back to the first split."""
        self.choice = self.first
        self.by_hand: dict[str, Any] = {}
        self.mistyped: str | None = None

    @property
    def is_changed(self) -> bool:
        """Whether the user has adjusted the first split."""
        return bool(self.by_hand) or self.mistyped is not None

    def take_best(self) -> None:
        """Go to the column's best split."""
        if not self.is_own or self.best is None:
            self.reset()
        elif self.column.kind == "nominal":
            self._group(self._view(self.best).levels_on(LEFT))
        else:
            self._cut(self._view(self.best).threshold)

    def enter(self, text: str) -> None:
        """Take a typed threshold. One that cannot be read blocks the split."""
        self.mistyped = text
        self._set(threshold=text)

    def drag(self, share: float) -> None:
        """Move the cut to the stop nearest to this share of the chart's width."""
        self._cut(self._chart.cut_near(share))

    def nudge(self, steps: int) -> None:
        """Move the cut by so many stops."""
        self._cut(self._chart.cut_beside(self.choice, steps))

    def toggle(self, *codes: int) -> None:
        """Move some levels to their other sides."""
        self._group(set(self._split.levels_on(LEFT)) ^ set(codes))

    def empty(self, side: int) -> None:
        """Move all the levels of one side to the other."""
        self.toggle(*self._split.levels_on(side))

    def apply(self) -> None:
        """Make the split, or move the node's own."""
        by_hand = (
            self.by_hand if self.mistyped is None else {"threshold": self.mistyped}
        )
        if not self.is_own:
            self.state.split(None, self.column.name, **by_hand)
        elif "threshold" in by_hand:
            self.state.move_cut(None, **by_hand)
        elif by_hand and (moved := self._moved_levels()):
            self.state.move_levels(None, moved)
        else:
            raise RefusedError("This is the node's split already: change it first.")

    def _moved_levels(self) -> list[Any]:
        before, now = (set(s.levels_on(LEFT)) for s in (self.node.split, self._split))
        present = self.scan.level_codes.tolist()
        return [self.column.levels[k] for k in present if k in before ^ now]

    def _set(self, **by_hand: Any) -> None:
        self.choice = self.state.propose(None, self.scan.column, **by_hand)
        self.by_hand, self.mistyped = by_hand, None

    def _group(self, left: Iterable[int]) -> None:
        self._set(left=[self.column.levels[k] for k in left])

    def _cut(self, cut: float | None) -> None:
        if cut == math.inf:
            raise RefusedError(
                "The best split only parts off the gaps. Prune this node to use it."
            )
        if cut is not None and self.column.n_codes:
            self._set(threshold=self.column.decode(cut))
        elif cut is not None:
            self._set(threshold=format_threshold(self.column, cut))

    def _view(self, choice: Choice) -> Split:
        return choice.view(self.scan.schema)

    @property
    def _split(self) -> Split:
        return self._view(self.choice)

    @cached_property
    def _chart(self) -> CutChart:
        return CutChart(self.scan, self.summary, self.first, self.best)

    @cached_property
    def _lists(self) -> LevelLists:
        place = f"{self.node.number} {self.scan.column}"
        return LevelLists(self.scan, self.summary, place)

    def _cut_html(self) -> str:
        split, text = self._split, self.mistyped
        if text is None:
            is_cut = split.kind == "cut"
            text = format_threshold(self.column, split.threshold) if is_cut else ""
        return (
            self._chart.html(split.threshold, text)
            + '<label class="line">Drag the cut, or type it: '
            f'<input value="{escape(text)}" aria-label="Threshold" '
            f"{sends('type')}></label>"
        )

    def _verdict(self) -> str:
        choices, choice = self.choices, self.choice
        verdict = f"Removes {choices.gain_text(choice)}"
        if any(each is self.best for each in choices.lucky):
            return f"{verdict}, which luck alone could do with so many levels"
        best = choices.offered[0]
        if beats(best.gain, choice.gain, best.gain):
            return f"{verdict}; the best, {choices.gain_text(best)}"
        return verdict

    def _format_side(self, side: int) -> str:
        """Return a child's heading. Categories are counted, as the lists name them."""
        split = self._split
        if split.kind != "subset":
            return typeset(self.choices.words(self.choice, side, named=False))
        count = len(set(split.levels_on(side)) & set(self.scan.level_codes.tolist()))
        noun = "category" if count == 1 else "categories"
        return f"{count:,} {noun}" + " or missing" * (split.gap_side == side)

    def _children(self) -> str:
        children = ""
        for side, rows in zip((LEFT, RIGHT), self.scan.sides(self.choice)):
            summary = self.summary.html(rows) if len(rows) else ""
            children += (
                f'<div class="child"><b>{escape(self._format_side(side))}</b> '
                f"<span>{count_rows(self.scan.count(rows))}</span>"
                f'<div class="target">{summary}</div></div>'
            )
        gaps = ""
        if len(self.scan.gaps) and not self._split.places_gaps:
            stops = self.choices.problem.settings.stop_at_gaps
            gaps = note(
                f"{count_rows(self.scan.count(self.scan.gaps))} with no value will "
                f"follow the surrogates, or else "
                f"{'stop here' if stops else 'the larger side'}."
            )
        return f'<div class="pair">{children}</div>{gaps}'

    def _buttons(self) -> str:
        if not self.is_own:
            label = "Split" if self.node.is_leaf else "Replace branch"
            return button(label, "apply", extra='class="main"') + button(
                "Back to best", "best", enabled=self.is_changed
            )
        label = "Move levels" if self.column.kind == "nominal" else "Move cut"
        return (
            button(label, "apply", extra='class="main"')
            + button("Best", "best", enabled=self.best is not None)
            + button("Reset", "reset", enabled=self.is_changed)
        )

    def html(self, order: int = BY_RATE) -> str:
        """Return the editor as it stands, with any levels in this `order`."""
        verdict, is_made = self._verdict(), self.is_own and self.choice is self.first
        if not is_made and (why := self.state.objection(self.node.number, self.choice)):
            verdict = f'<span class="refusal">{escape(why)}</span>'
        if self.column.kind == "nominal":
            hint = "<small>click a level to move it</small>"
            control = self._lists.html(self._split, order)
        else:
            hint, control = "", self._cut_html()
        return (
            f"<h4>{escape(self.column.name)}{hint}</h4>{control}{self._children()}"
            f'<div class="line">{self._buttons()}</div><div>{verdict}</div>'
        )

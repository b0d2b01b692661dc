"""The words of many nodes at once, read from the records in bulk."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import numpy as np

from cartlit.core.sides import LEFT, RIGHT
from cartlit.core.tree.cuts import LARGEST
from cartlit.model import wording
from cartlit.model.fitted import Fitted
from cartlit.model.formats import format_in_full, one_line


class Listing(str):
    """Lines of text, which a notebook shows as lines."""

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(str(self))


def as_listing(fitted: Fitted, lines: Iterable[str]) -> Listing:
    """Join the lines, spelling out any control characters in the user's own words."""
    levels = (fitted.schema.columns[j].levels for j in fitted.used_columns)
    classes = () if fitted.classes is None else fitted.classes
    words = chain([fitted.target_name], fitted.schema.names, classes, *levels)
    is_clean = "".join(map(str, words)).isprintable()
    return Listing("\n".join(lines if is_clean else map(one_line, lines)))


def _each(word: Callable[..., str], *arguments: np.ndarray) -> np.ndarray:
    return np.frompyfunc(word, len(arguments), 1)(*arguments)


class Splits:
    """Some of a tree's splits. Those that cut a number at a finite value `are_plain`.

    They are most of a large tree, and are worded without a view of each. A split on a
    binary column keeps its threshold, in place of "= 0" and "= 1", if `show_threshold`.
    """

    def __init__(
        self, fitted: Fitted, indices: np.ndarray, show_threshold: Any = False
    ) -> None:
        self._fitted, self._indices = fitted, indices
        self.records = fitted.tree.splits.take(indices)
        positions, schema = self.records["column"], fitted.schema
        self.names = np.array(schema.names, object)[positions]
        is_number = np.array([column.kind == "numeric" for column in schema.columns])
        self.cuts_number = is_number[positions] & (self.records["threshold"] < np.inf)
        self.are_plain = self.cuts_number & (abs(self.records["threshold"]) < LARGEST)
        self._cuts = _each(format_in_full, self.records["threshold"][self.are_plain])
        is_binary = wording.is_binary_split(schema, self.records) & np.logical_not(
            show_threshold
        )
        self._is_binary = is_binary[self.are_plain]

    def others(self) -> Iterable[tuple[int, Any]]:
        """Yield the place and a view of each split that is not plain."""
        places = np.flatnonzero(~self.are_plain)
        return zip(places.tolist(), map(self._fitted.split, self._indices[places]))

    def comparisons(self, side: int) -> np.ndarray:
        """Return the test, as "<= 41.5", for one side of each plain split."""
        is_low = self.records["low_side"][self.are_plain] == side
        tests = _each(wording.comparison, is_low, self._cuts)
        tests[self._is_binary] = np.where(
            is_low[self._is_binary], *wording.BINARY_TESTS
        )
        return tests

    def conditions(self, side: int, comparisons: Any = None) -> np.ndarray:
        """Return each split's `wording.condition`, given any `comparisons` to hand."""
        texts, plain = np.empty(len(self.records), object), self.are_plain
        texts[plain] = _each(
            wording.phrase,
            self.names[plain],
            self.comparisons(side) if comparisons is None else comparisons,
            self.records["gap_side"][plain] == side,
        )
        for place, split in self.others():
            texts[place] = wording.condition(split, side)
        return texts


class Branches(Splits):
    """The primary splits of the `inner` nodes that are above `max_depth`."""

    def __init__(self, fitted: Fitted, max_depth: float = np.inf) -> None:
        nodes = fitted.tree.nodes
        is_open = (nodes["n_splits"] > 0) & (nodes["depth"] < max_depth)
        self.inner = np.flatnonzero(is_open)
        self.children = self.inner + 1, nodes["right"][self.inner]
        super().__init__(fitted, nodes["first_split"][self.inner])

    def leading_to_nodes(self) -> np.ndarray:
        """Return each node's `wording.branch_condition`, or None if it is too deep."""
        texts = np.full(len(self._fitted.tree.nodes), None)
        texts[0] = wording.ROOT
        for side in (LEFT, RIGHT):
            texts[self.children[side]] = self.conditions(side)
        return texts


def gap_notes(fitted: Fitted, numbers: np.ndarray) -> np.ndarray:
    """Return some nodes' `wording.gap_note`, with None for a leaf."""
    nodes, splits = fitted.tree.nodes, fitted.tree.splits
    is_inner = nodes["n_splits"][numbers] > 0
    inner = numbers[is_inner]
    firsts, sizes = nodes["first_split"][inner], nodes["n_surrogates"][inner]
    ends = sizes.cumsum()
    starts = ends - sizes
    indices = np.repeat(firsts + 1 - starts, sizes) + np.arange(sizes.sum())
    names = np.array(fitted.schema.names, object)[splits["column"][indices]].tolist()
    notes = np.full(len(numbers), None)
    notes[is_inner] = list(
        map(
            wording.gap_route,
            splits["gap_side"][firsts].tolist(),
            map(names.__getitem__, map(slice, starts.tolist(), ends.tolist())),
            nodes["fallback"][inner].tolist(),
        )
    )
    return notes

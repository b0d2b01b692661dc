"""The words for a tree's tests and gaps, in every report and picture."""

import numpy as np

from cartlit.core.sides import NO_SIDE
from cartlit.core.tree.cuts import LARGEST
from cartlit.model.fitted import Fitted
from cartlit.model.formats import format_levels, format_threshold
from cartlit.model.nodes import Node, get_primary_splits
from cartlit.model.schema import Schema
from cartlit.model.single_leaf import explain_single_leaf
from cartlit.model.splits import Split

SIDE_NAMES = ("left", "right", "stop")
ROOT = "root"
BINARY_THRESHOLD = 0.5
BINARY_TESTS = ("= 0", "= 1")


def comparison(is_low: bool, cut: str) -> str:
    """Return the test for the values up to a cut, or for those above it."""
    return f"<= {cut}" if is_low else f"> {cut}"


def phrase(name: str | None, test: str, takes_gaps: bool) -> str:
    """Return a test with its column's name, if given, and its word on gaps."""
    test = f"{test} or missing" if takes_gaps else test
    return test if name is None else f"{name} {test}"


def cut_test(split: Split, side: int) -> str:
    """Return the test, without the column's name, for one side of a cut."""
    column, threshold, is_low = split.column, split.threshold, split.low_side == side
    if column.kind == "boolean":
        return f"is {not is_low}"
    if column.is_binary and threshold == BINARY_THRESHOLD:
        return BINARY_TESTS[not is_low]
    if threshold >= LARGEST:
        return "is not infinite" if is_low else "is infinite"
    if threshold <= -LARGEST:
        return "is negatively infinite" if is_low else "is not negatively infinite"
    return comparison(is_low, format_threshold(column, threshold))


def condition(
    split: Split, side: int, *, named: bool = True, max_levels: int | None = None
) -> str:
    """Return the test that sends a row to `side` of a split, as "age <= 41.5"."""
    column, takes_gaps = split.column, split.gap_side == side
    name = column.name if named else None
    if split.kind == "missing":
        return phrase(name, "is missing" if takes_gaps else "is present", False)
    if split.kind == "subset":
        levels = format_levels(column, split.levels_on(side), max_levels)
        return phrase(name, f"in {levels}", takes_gaps)
    return phrase(name, cut_test(split, side), takes_gaps)


def branch_condition(node: Node, max_levels: int | None = None) -> str:
    """Return the test that leads from a node's parent to it, or "root"."""
    if node.number == 0:
        return ROOT
    return condition(node.parent.split, node.side, max_levels=max_levels)


def gap_note(node: Node) -> str:
    """Say where a node sends the rows that lack its column; a leaf has no note."""
    if node.is_leaf:
        return ""
    return gap_route(node.split.gap_side, node.surrogate_names, node.fallback)


def gap_route(gap_side: int, surrogates: list[str], fallback: int) -> str:
    """Say where gaps go: to a side, or else by these columns and then the fallback."""
    if gap_side != NO_SIDE:
        return f"gaps go {SIDE_NAMES[gap_side]}"
    last = "stop here" if fallback == NO_SIDE else f"go {SIDE_NAMES[fallback]}"
    if surrogates:
        return f"gaps follow {', '.join(surrogates)}, else {last}"
    return f"gaps {last}"


def tree_notes(fitted: Fitted, *, advises: bool = True) -> list[str]:
    """Return what a reader should know of any listing or picture of a tree."""
    reason = explain_single_leaf(fitted, advises=advises)
    return (
        ([reason] if reason else [])
        + describe_binary_tests(fitted)
        + fitted.outcome.notes
    )


def is_binary_split(schema: Schema, splits: np.ndarray) -> np.ndarray:
    """Return whether each split record is worded with `BINARY_TESTS`."""
    is_binary = np.array([column.is_binary for column in schema.columns])
    return is_binary[splits["column"]] & (splits["threshold"] == BINARY_THRESHOLD)


def describe_binary_tests(fitted: Fitted) -> list[str]:
    """Return a note on where other values go, if a primary split has `BINARY_TESTS`."""
    _, splits = get_primary_splits(fitted.tree)
    note = 'In a 0/1 column, "= 0" stands for <= 0.5 and "= 1" for > 0.5.'
    return [note] if is_binary_split(fitted.schema, splits).any() else []

"""A tree as rules, with the tests on each column merged into one."""

from collections.abc import Iterator
from operator import add
from typing import Any

import numpy as np

from cartlit.core.sides import LEFT, NO_SIDE, RIGHT
from cartlit.export.unmatched import describe_unmatched_rows
from cartlit.model import wording
from cartlit.model.fitted import Fitted
from cartlit.model.formats import format_levels
from cartlit.model.listing import Branches, Listing, as_listing, gap_notes
from cartlit.model.schema import Column
from cartlit.model.splits import Split

# What one step asks of its column.
_UP_TO, _ABOVE, _AMONG, _MISSING = range(4)

# What a path asks of one column: the lower and upper tests, their cuts, the levels,
# whether all missing values pass, and whether only they do. It is a bare tuple because
# a large tree makes one for each node.
_Range = tuple[str, str, float, float, frozenset[int] | None, bool, bool]
_ANYTHING: _Range = ("", "", -np.inf, np.inf, None, True, False)


def _narrow(
    known: _Range, kind: int, test: Any, cut: float, takes_gaps: bool
) -> _Range:
    lower, upper, low, high, codes, gaps, only_gaps = known
    if kind == _UP_TO:
        if cut <= high:
            upper, high = test, cut
    elif kind == _ABOVE:
        if cut >= low:
            lower, low = test, cut
    elif kind == _AMONG:
        codes = test & (codes or test)
    elif takes_gaps:
        only_gaps = True
    return lower, upper, low, high, codes, gaps and takes_gaps, only_gaps


def _clause(column: Column, known: _Range) -> str:
    lower, upper, _, _, codes, gaps, only_gaps = known
    name = column.name
    if only_gaps:
        return f"{name} is missing"
    if codes is not None:
        test = f"{name} in {format_levels(column, sorted(codes))}"
    elif lower and upper:
        if lower[0] == ">" and upper[0] == "<":
            test = f"{lower[2:]} < {name} {upper}"
        else:
            test = f"{name} {lower} and {name} {upper}"
    elif lower or upper:
        test = f"{name} {lower or upper}"
    else:
        return f"{name} is present"
    return f"({test} or missing)" if gaps else test


def _step(split: Split, side: int) -> tuple[int, Any]:
    # "is present" would wrongly include the categories that the split does not list.
    is_partial = 0 < split.n_listed < split.column.n_codes and side != split.gap_side
    if split.kind == "missing" and not is_partial:
        return _MISSING, None
    if split.n_listed:
        return _AMONG, frozenset(split.levels_on(side))
    return _UP_TO if split.low_side == side else _ABOVE, wording.cut_test(split, side)


def _steps(branches: Branches, comparisons: list[np.ndarray]) -> Iterator[tuple]:
    """Yield the side, column, kind, test, cut and gaps of the step to each node."""
    records, n_nodes = branches.records, 2 * len(branches.inner) + 1
    sides, positions, kinds = np.zeros((3, n_nodes), np.int64)
    tests, cuts = np.full(n_nodes, None), np.zeros(n_nodes)
    gaps = np.zeros(n_nodes, bool)
    for side, children in enumerate(branches.children):
        sides[children], positions[children] = side, records["column"]
        cuts[children] = records["threshold"]
        kinds[children] = np.where(records["low_side"] == side, _UP_TO, _ABOVE)
        tests[children[branches.are_plain]] = comparisons[side]
        gaps[children] = records["gap_side"] == side
        for place, split in branches.others():
            kinds[children[place]], tests[children[place]] = _step(split, side)
    fields = sides, positions, kinds, tests, cuts, gaps
    return zip(*(field[1:].tolist() for field in fields))


def _premises(fitted: Fitted, steps: Iterator[tuple]) -> Iterator[str]:
    columns, waiting = fitted.schema.columns, []
    ranges: dict[int, _Range] = {}
    clauses: dict[int, str] = {}
    for side, j, kind, test, cut, gaps in steps:
        if side == LEFT:
            waiting.append((ranges.copy(), clauses.copy()))
        else:  # in preorder, a right child comes straight after a leaf
            yield " and ".join(clauses.values())
            ranges, clauses = waiting.pop()
        ranges[j] = known = _narrow(ranges.get(j, _ANYTHING), kind, test, cut, gaps)
        clauses[j] = _clause(columns[j], known)
    yield " and ".join(clauses.values())


def _format_premises(fitted: Fitted, steps: Iterator[tuple]) -> Iterator[str]:
    return map(add, _premises(fitted, steps), describe_unmatched_rows(fitted))


def premises(fitted: Fitted) -> list[str]:
    """Return what each leaf asks of a row, in preorder; the root alone asks nothing."""
    branches = Branches(fitted)
    comparisons = [branches.comparisons(side) for side in (LEFT, RIGHT)]
    return list(_format_premises(fitted, _steps(branches, comparisons)))


def to_rules(fitted: Fitted) -> Listing:
    """Return a line per leaf and then, after a blank line, where gaps go."""
    nodes, outcome = fitted.tree.nodes, fitted.outcome
    # The caption of several targets names each one itself.
    prefix = "" if fitted.target.names else f"{fitted.target_name} = "
    branches, leaves = Branches(fitted), np.flatnonzero(nodes["n_splits"] == 0)
    comparisons = [branches.comparisons(side) for side in (LEFT, RIGHT)]
    rules = [
        f"{number}) if {premise} then {prefix}{caption}"
        if premise
        else f"{number}) always {prefix}{caption}"
        for number, premise, caption in zip(
            leaves.tolist(),
            _format_premises(fitted, _steps(branches, comparisons)),
            outcome.captions(leaves),
        )
    ]
    inner = branches.inner
    gaps, stops = gap_notes(fitted, inner), nodes["fallback"][inner] == NO_SIDE
    for place, forecast in zip(np.flatnonzero(stops), outcome.forecasts(inner[stops])):
        gaps[place] += f", with {forecast.text}"
    tests = branches.conditions(LEFT, comparisons[LEFT])
    notes = [
        f"At node {number} (left if {test}) {note}."
        for number, test, note in zip(inner.tolist(), tests.tolist(), gaps.tolist())
    ]
    if fitted.schema.n_levels[fitted.used_columns].any():
        notes.append("A level that a node never saw counts as a gap there.")
    return as_listing(fitted, [*rules, "", *notes, *wording.tree_notes(fitted)])

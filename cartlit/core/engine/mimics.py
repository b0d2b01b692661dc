# Generated from the chapter "Placing the rows".
# Edit book/chapters/placing-rows.ipynb, not this file.
"""Search all of a node's columns for the surrogates of its split."""

from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.bounds import may_stand_in
from cartlit.core.engine.candidates import note
from cartlit.core.engine.discounts import has_many_levels, observations_of, rows_by_kind
from cartlit.core.engine.entries import count_present, rank_of, row_of
from cartlit.core.engine.histograms import Counter, size_of
from cartlit.core.engine.memory import Memory, are_alike
from cartlit.core.engine.node import (
    Node,
    count_values_present,
    counted_lines,
    end_of_run,
    entries_of,
    find_lines,
    is_counted,
    varies,
)
from cartlit.core.engine.search import Rules
from cartlit.core.search.honest import honest_agreement
from cartlit.core.search.luck import LevelRows
from cartlit.core.search.sums import COUNT, NO_SPLIT, SUMS, VALUE, WEIGHT
from cartlit.core.search.surrogates import (
    agreement_bar,
    association,
    mimic_by_cut,
    mimic_by_subset,
)
from cartlit.core.sides import LEFT, NO_SIDE, RIGHT, heavier_side
from cartlit.core.ties import beats
from cartlit.jit import Floats, Ints, Matrix, inlined_kernel, kernel, signed, unsigned

__all__ = [
    "N_PLACED",
    "OF_VALUE",
    "Parted",
    "counted_votes",
    "mimic_levels",
    "mimic_values",
    "plain_weight",
    "search_surrogates",
    "side_weights",
    "sorted_votes",
    "voters",
    "weigh_column",
]

N_PLACED, OF_VALUE = 2, 3  # the lines of `votes` after LEFT and RIGHT


class Parted(NamedTuple):
    """How a split parted a node's rows: row by row, in all, and in `Memory.dense`.

    The first of the dense arrays holds the rows of the `counted_side`, and the second
    those that the split could not place.
    """

    pull: Floats
    placed: Floats
    sides: tuple[float, float]
    counted_side: int
    has_unplaced: bool
    counter: Counter


@inlined_kernel
def plain_weight(line: Floats, weight: float, counter: Counter) -> float:
    """Return a line's weight as it was before costs altered it."""
    if counter.targets.uniform or not counter.has_classes:
        return weight
    weight = 0.0
    for k in range(SUMS, len(line)):
        weight += line[k] / counter.targets.altered[k - SUMS]
    return weight


@inlined_kernel
def counted_votes(node: Node, j: int, parted: Parted, memory: Memory) -> int:
    """Write how each value of a counted column voted, and return how many there are."""
    lines, votes, counter = counted_lines(node, j), memory.values.votes, parted.counter
    n_present = count_values_present(node, j, lines)
    own, other = votes[parted.counted_side], votes[1 - parted.counted_side]
    for position in range(n_present):
        line = lines[position]
        code, n_placed = unsigned(signed(line[VALUE])), line[COUNT]
        placed = plain_weight(line, line[WEIGHT], counter)
        if parted.has_unplaced:
            count, weight = size_of(memory.dense[1, code], counter)
            n_placed -= count
            placed -= plain_weight(memory.dense[1, code], weight, counter)
        count, weight = size_of(memory.dense[0, code], counter)
        weight = plain_weight(memory.dense[0, code], weight, counter)
        own[position], other[position] = weight, (placed - weight) * (n_placed > count)
        votes[N_PLACED, position] = n_placed
        votes[OF_VALUE, position] = node.columns.bins.values[code]
    return n_present


@kernel
def sorted_votes(column: Ints, parted: Parted, votes: Matrix) -> int:
    """Do the same for the present entries of a sorted nominal column."""
    n_levels = first = 0
    while first < len(column):
        run = column[first : end_of_run(column, first)]
        left = right = placed = 0.0
        for packed in run:
            left += max(parted.pull[row_of(packed)], 0.0)
            right -= min(parted.pull[row_of(packed)], 0.0)
            placed += parted.placed[row_of(packed)]
        votes[LEFT, n_levels], votes[RIGHT, n_levels] = left, right
        votes[N_PLACED, n_levels], votes[OF_VALUE, n_levels] = placed, rank_of(run[0])
        n_levels, first = n_levels + 1, first + len(run)
    return n_levels


@inlined_kernel
def side_weights(column: Ints, pull: Floats) -> tuple[float, float]:
    """Return the weights that went left and right among some entries."""
    placed = lead = 0.0
    for packed in column:
        placed += abs(pull[row_of(packed)])
        lead += pull[row_of(packed)]
    return (placed + lead) / 2, (placed - lead) / 2


@inlined_kernel
def weigh_column(
    node: Node, j: int, parted: Parted, memory: Memory
) -> tuple[int, tuple[float, float]]:
    """Return how many values or entries are present, and what of them went each way.

    Unless the column is both sorted and ordered, this also writes its votes.
    """
    votes = memory.values.votes
    if is_counted(node, j):
        n_present = counted_votes(node, j, parted, memory)
    else:
        column = entries_of(node, j)
        n_present = count_present(column)
        if node.columns.n_levels[j] == 0:
            if 2 * n_present <= len(column):
                return n_present, side_weights(column[:n_present], parted.pull)
            left, right = side_weights(column[n_present:], parted.pull)  # fewer to add
            return n_present, (parted.sides[0] - left, parted.sides[1] - right)
        n_present = sorted_votes(column[:n_present], parted, votes)
    left = right = 0.0
    for position in range(n_present):
        left, right = left + votes[LEFT, position], right + votes[RIGHT, position]
    return n_present, (left, right)


@inlined_kernel
def mimic_levels(
    node: Node, j: int, n_present: int, majority: int, memory: Memory
) -> tuple[int, float]:
    """Write the sides of the levels that voted; return how many, and what agrees."""
    votes, sides, found = memory.values.votes, memory.values.sides, memory.candidates
    agreeing = mimic_by_subset(votes, votes[N_PLACED, :n_present], majority, sides)
    levels, n_levels = found.levels[found.offsets[j] :], 0
    for position in range(n_present):
        if votes[N_PLACED, position] > 0:
            levels[n_levels]["level"] = votes[OF_VALUE, position]
            levels[n_levels]["side"] = sides[position]
            n_levels += 1
    return n_levels, agreeing


@inlined_kernel
def mimic_values(
    node: Node,
    j: int,
    n_present: int,
    both: tuple[float, float],
    parted: Parted,
    memory: Memory,
) -> tuple[int, int, float]:
    """Return `mimic_by_cut` of an ordered column, a counted value acting as one row."""
    if is_counted(node, j):
        votes = memory.values.votes
        pull, order = votes[LEFT], memory.values.in_order[:n_present]
        for position in range(n_present):
            pull[position] -= votes[RIGHT, position]
        return mimic_by_cut(order, order, pull, votes[N_PLACED], both)
    halves = entries_of(node, j)[:n_present].view(np.uint32)  # row, rank, row, rank...
    return mimic_by_cut(halves[::2], halves[1::2], parted.pull, parted.placed, both)


@inlined_kernel
def voters(
    node: Node, j: int, n_present: int, parted: Parted, memory: Memory
) -> LevelRows:
    """Return the rows behind a nominal column's votes, with their pulls as weights."""
    targets = parted.counter.targets
    if are_alike(targets):
        rows = rows_by_kind(memory.values.votes[:N_PLACED, :n_present].T, memory)
        pull = rows.target
        for row, side in enumerate(rows.target):
            pull[row] = rows.weight[row] * (1 if side == LEFT else -1)
        return LevelRows(rows.line, pull, pull, rows.observations)
    lines = memory.spare[: len(node.origin)]
    find_lines(node, j, n_present, memory.values.by_bin, lines)
    observations = observations_of(node, targets, memory)
    return LevelRows(lines, node.rows.target, parted.pull, observations)


@kernel
def search_surrogates(
    node: Node, primary: int, parted: Parted, rules: Rules, memory: Memory
) -> None:
    """Note each other column's best surrogate, if it beats following the majority."""
    (left, right), signs = parted.sides, node.columns.signs
    for j, candidate in enumerate(memory.candidates.splits):
        candidate["merit"] = NO_SPLIT
        if j == primary or not varies(node, j):
            continue
        n_present, both = weigh_column(node, j, parted, memory)
        counted, bar = agreement_bar(
            parted.sides, both, rules.settings.surrogates_on_both
        )
        if not beats(both[0] + both[1], bar, left + right):
            continue  # not even a perfect mimic would do
        if node.columns.n_levels[j] == 0:
            position, low_side, agreeing = mimic_values(
                node, j, n_present, both, parted, memory
            )
        else:
            low_side, majority = LEFT, heavier_side(both[0], both[1], RIGHT)
            position, agreeing = mimic_levels(node, j, n_present, majority, memory)
            if has_many_levels(node, j, rules.settings) and beats(
                agreeing, bar, counted
            ):
                rows = voters(node, j, n_present, parted, memory)
                agreeing = honest_agreement(memory.values.votes, majority, rows)
        if len(signs) > 0 and not may_stand_in(signs[j], low_side, signs[primary]):
            continue
        if position > 0 and beats(agreeing, bar, counted):
            agreement = min(agreeing / counted, 1.0)
            note(candidate, association(agreement, left, right), position, NO_SIDE)
            candidate["gain"], candidate["agreement"] = 0.0, agreement
            candidate["low_side"] = low_side

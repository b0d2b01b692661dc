# Generated from the chapter "Searching a node".
# Edit book/chapters/searching-a-node.ipynb, not this file.
"""Search all of a node's columns, gaps and all, for its split."""

import math
from typing import NamedTuple

from cartlit.core.criteria.weights import Targets
from cartlit.core.engine.candidates import note
from cartlit.core.engine.discounts import has_many_levels, share_of_column
from cartlit.core.engine.entries import count_present, is_constant
from cartlit.core.engine.line_sweep import sweep_lines
from cartlit.core.engine.medians import median_cut, median_subset, signs_of
from cartlit.core.engine.memory import Memory
from cartlit.core.engine.node import (
    Node,
    count_values_present,
    counted_lines,
    entries_of,
    is_counted,
    is_pure_where_present,
    sorted_lines,
    value_of_line,
    varies,
)
from cartlit.core.engine.rows import NodeRows, add_front, allowed_positions
from cartlit.core.engine.screens import Sweep, set_stretch
from cartlit.core.engine.sweep import sweep_classes, sweep_one_sum, sweep_vectors
from cartlit.core.search.events import compute_event_share
from cartlit.core.search.luck import discounted, squares_between
from cartlit.core.search.subsets import best_subset
from cartlit.core.search.sums import NO_SPLIT, SUMS, WEIGHT, add_lines
from cartlit.core.settings import Settings
from cartlit.core.sides import LEFT, NO_SIDE, RIGHT
from cartlit.core.ties import beats
from cartlit.jit import Floats, Ints, Matrix, inlined_kernel, kernel

__all__ = [
    "Rules",
    "cut_entries",
    "scramble",
    "search_column",
    "search_entries",
    "search_levels",
    "search_lines",
    "search_node",
    "set_bounds",
    "subset_ceiling",
]


class Rules(NamedTuple):
    """The targets and the settings, which are the same for every node."""

    targets: Targets
    settings: Settings
    is_squared: bool = False  # the criterion is squared error, which has a short cut


@inlined_kernel
def cut_entries(
    column: Ints, rows: NodeRows, sweep: Sweep, memory: Memory, bar: float
) -> tuple[int, float]:
    """Return the entries below the best allowed cut and its merit, or `(0, bar)`."""
    search = sweep.search
    first, last = allowed_positions(column, rows, search.limits)
    if is_constant(column) or first > last or search.total[WEIGHT] == 0:
        return 0, bar
    if not search.criterion.has_sums:
        return median_cut(column, rows, search, memory.medians, bar)
    if len(rows.target) > len(rows.weight):
        return sweep_vectors(column, first, last, rows, sweep, bar)
    if len(search.total) <= SUMS + 2:
        return sweep_one_sum(column, first, last, rows, sweep, bar)
    return sweep_classes(column, first, last, rows, sweep, bar)


@inlined_kernel
def search_entries(
    node: Node, j: int, learn_gaps: bool, sweep: Sweep, memory: Memory, bar: float
) -> float:
    """Note a sorted column's best cut if it beats `bar`; return the higher merit.

    It is scored on the rows that have the column, unless `learn_gaps`: then the gaps
    are tried as a value above all others, and then below.
    """
    column, candidate = entries_of(node, j), memory.candidates.splits[j]
    n_gaps = len(column) - count_present(column)
    learning = learn_gaps and n_gaps > 0
    n_searched = len(column) if learning else len(column) - n_gaps
    add_front(column, n_searched, node.rows, sweep.search.total)
    searched, n_low_gaps = column[:n_searched], 0
    for gap_side in (RIGHT if learning else NO_SIDE, LEFT):
        position, merit = cut_entries(searched, node.rows, sweep, memory, bar)
        if position > n_low_gaps:
            note(candidate, merit, position - n_low_gaps, gap_side)
            bar = merit
        if gap_side != RIGHT:
            break
        searched, n_low_gaps = memory.dealt[: len(column)], n_gaps
        for position in range(len(column)):
            searched[position] = column[position - n_gaps]
    return bar


@inlined_kernel
def search_lines(
    node: Node, j: int, learn_gaps: bool, sweep: Sweep, memory: Memory, bar: float
) -> float:
    """Do the same for a counted column."""
    lines, candidate = counted_lines(node, j), memory.candidates.splits[j]
    n_present = count_values_present(node, j, lines)
    learning = learn_gaps and n_present < len(lines)
    for n_low_gaps in range(1 + learning):
        position, bar = sweep_lines(
            lines[: n_present + learning], n_low_gaps, sweep, bar
        )
        if position > 0:
            note(candidate, bar, position, RIGHT - n_low_gaps if learning else NO_SIDE)
    return bar


@inlined_kernel
def subset_ceiling(lines: Matrix, sweep: Sweep) -> float:
    """Return a gain that no subset of the lines can exceed."""
    set_stretch(sweep)
    ceiling = 0.0
    for k, stretch in enumerate(sweep.stretch):
        ceiling += stretch * squares_between(lines, sweep.search.total, SUMS + k)
    return ceiling


@kernel
def search_levels(
    node: Node, j: int, rules: Rules, sweep: Sweep, memory: Memory, bar: float
) -> float:
    """Do the same for a nominal column, whose gaps may be learnt as one more level."""
    rows, sides, search = node.rows, memory.values.sides, sweep.search
    has_sums = search.criterion.has_sums
    terms = rows.target if has_sums else signs_of(rows, memory.medians)
    if is_counted(node, j):
        lines = counted_lines(node, j)
    else:
        lines = memory.values.lines
        lines = lines[: sorted_lines(entries_of(node, j), rows, terms, lines)]
    n_present = count_values_present(node, j, lines)
    lines = lines if rules.settings.learn_gaps else lines[:n_present]
    if len(lines) < 2:
        return bar
    add_lines(lines, search.total)
    ceiling = subset_ceiling(lines, sweep) if has_sums and bar > 0 else math.inf
    if ceiling < bar:
        return bar

    # Luck may cost a pass over the rows, so it waits unless the search costs as much.
    is_many, share = has_many_levels(node, j, rules.settings), 1.0
    is_sparse, min_share = 4 * len(lines) > len(node.origin), -1.0
    if is_many and rules.settings.counts_events:
        min_share = compute_event_share(lines, search.total)
    if is_many and is_sparse:
        share = share_of_column(node, j, lines, terms, search, rules.targets, memory)
        kept = discounted(1.0, max(share, min_share), len(lines))
        if kept == NO_SPLIT or kept * ceiling < bar:
            return bar
    if has_sums:
        gain, exact = best_subset(lines, search, bar, sides)
    else:
        column = entries_of(node, j)
        column = column if len(lines) > n_present else column[: count_present(column)]
        gain, exact = median_subset(
            column, lines, rows, search, memory.medians, bar, sides
        )
    if is_many and not is_sparse and beats(gain, bar, search.loss):
        share = share_of_column(node, j, lines, terms, search, rules.targets, memory)
    merit = discounted(gain, max(share, min_share), len(lines))
    if not beats(merit, bar, search.loss):
        return bar

    # The first level goes left, so a split looks the same however it was found.
    found = memory.candidates
    for position, level in enumerate(found.levels[found.offsets[j] :][:n_present]):
        level["level"] = value_of_line(node, j, lines[position])
        level["side"] = sides[position] ^ sides[0]
    gap_side = sides[n_present] ^ sides[0] if len(lines) > n_present else NO_SIDE
    note(found.splits[j], merit, n_present, gap_side)
    found.splits[j]["gain"], found.splits[j]["exact"] = max(gain, 0.0), exact
    return merit


@kernel
def set_bounds(node: Node, j: int, is_shiftable: bool, bounds: Floats) -> None:
    """Write column j's sign, and the node's interval as that column measures it."""
    centre = node.span["centre"] if is_counted(node, j) else node.rows.value
    bounds[0] = node.columns.signs[j]
    bounds[1] = node.span["low"] - centre * is_shiftable
    bounds[2] = node.span["high"] - centre * is_shiftable


@inlined_kernel
def search_column(
    node: Node, j: int, rules: Rules, sweep: Sweep, memory: Memory, bar: float
) -> float:
    """Note column j's best split if it beats `bar`, and return the higher merit."""
    learn_gaps = rules.settings.learn_gaps
    if len(sweep.bounds) > 0:
        set_bounds(node, j, sweep.search.criterion.is_shiftable, sweep.bounds)
    if node.columns.n_levels[j] > 0:
        merit = search_levels(node, j, rules, sweep, memory, bar)
    elif is_counted(node, j):
        merit = search_lines(node, j, learn_gaps, sweep, memory, bar)
    else:
        merit = search_entries(node, j, learn_gaps, sweep, memory, bar)
    if (
        bar < merit <= 0
        and not learn_gaps
        and is_pure_where_present(node, j, rules.targets.target)
    ):
        memory.candidates.splits[j]["merit"] = NO_SPLIT
        return bar
    return merit


@inlined_kernel
def scramble(seed: int) -> int:
    """Return the next of a stream of pseudo-random numbers below 2^31 - 1."""
    return ((seed ^ seed >> 15) * 1_583_458_089 + 1) % (2**31 - 1)


@kernel
def search_node(
    node: Node, rules: Rules, n_drawn: int, seed: int, sweep: Sweep, memory: Memory
) -> bool:
    """Search `n_drawn` random columns that vary; return whether any can split.

    Unless competitors are kept, a column is noted only if it beats those before it.
    """
    rank_all, found = rules.settings.max_competitors > 0, memory.candidates.splits
    n_varying, best, loss = 0, NO_SPLIT, node.rows.loss
    for j in range(len(found)):
        found[j]["merit"] = NO_SPLIT
        n_varying += n_drawn < len(found) and varies(node, j)  # only a draw needs it
    for j in range(len(found)):
        if not varies(node, j):
            continue
        n_varying -= 1
        if n_drawn <= n_varying:  # draw it with the chance that it has left
            seed = scramble(seed)
            if seed % (n_varying + 1) >= n_drawn:
                continue
        n_drawn -= 1
        bar = NO_SPLIT if rank_all else best
        best = max(best, search_column(node, j, rules, sweep, memory, bar))
        if sweep.screen.stops_at_loss and not rank_all and not beats(loss, best, loss):
            break  # no later column can beat a split that leaves no loss
    return best > NO_SPLIT

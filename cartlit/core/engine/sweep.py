# Generated from the chapter "Screens".
# Edit book/chapters/screens.ipynb, not this file.
"""Find the best cut of one sorted column in one pass over its entries."""

from cartlit.core.engine.entries import LONG, is_boundary, look_ahead, rank_of, row_of
from cartlit.core.engine.rows import NodeRows, set_one_sum, weight_of
from cartlit.core.engine.screens import Sweep, judge_cut, set_stretch
from cartlit.core.search.sums import SUMS, WEIGHT
from cartlit.core.ties import beats
from cartlit.jit import Ints, inlined_kernel, kernel, unsigned

__all__ = [
    "BLOCK",
    "leap",
    "leap_classes",
    "leap_vectors",
    "sweep_classes",
    "sweep_one_sum",
    "sweep_vectors",
]

BLOCK = 16


@inlined_kernel
def leap(
    column: Ints,
    reached: tuple[int, float, float],
    mean: float,
    weight: float,
    needed: float,
    rows: NodeRows,
) -> tuple[int, float, float]:
    """Pass whole blocks in which no cut can get through the screen; return the sums."""
    position, left_sum, left_weight = reached
    while position + BLOCK < len(column):
        block_sum = block_weight = swing = 0.0
        for offset in range(BLOCK if len(column) > LONG else 0):
            look_ahead(column, position + offset, rows.target)
        for offset in range(BLOCK):
            row = row_of(column[unsigned(position + offset)])
            block_weight += weight_of(rows, row)
            block_sum += weight_of(rows, row) * rows.target[row]
            swing += weight_of(rows, row) * abs(rows.target[row] - mean)
        end_sum, end_weight = left_sum + block_sum, left_weight + block_weight
        ends = left_sum + end_sum - (left_weight + end_weight) * mean
        reach = (abs(ends) + swing) / 2
        least = min(
            left_weight * (weight - left_weight), end_weight * (weight - end_weight)
        )
        is_tied = rank_of(column[position]) == rank_of(column[position + BLOCK])
        if reach * reach >= needed * least and not is_tied:
            break
        position, left_sum, left_weight = position + BLOCK, end_sum, end_weight
    return position, left_sum, left_weight


@kernel
def sweep_one_sum(
    column: Ints, first: int, last: int, rows: NodeRows, sweep: Sweep, bar: float
) -> tuple[int, float]:
    """Sweep a numeric or two-class target, for which one running sum is enough."""
    left, total = sweep.search.left[SUMS:], sweep.search.total[SUMS:]
    weight = sweep.search.total[WEIGHT]
    mean, unit = total[-1] / weight, 1 / (set_stretch(sweep) * weight)
    best = position = 0
    left_sum = left_weight = 0.0
    # A short column is not worth a leap, and with no screen there can be none.
    stop = 0 if len(column) > 8 * BLOCK and unit > 0 else last
    while position < last:
        needed = max(bar, 0.0) * unit
        if position == stop:
            position, left_sum, left_weight = leap(
                column, (position, left_sum, left_weight), mean, weight, needed, rows
            )
            stop = min(position + 2 * BLOCK, last)
        while position < stop:  # hurry on to the next cut that might beat the bar
            row = row_of(column[unsigned(position)])
            position += 1
            left_weight += weight_of(rows, row)
            left_sum += weight_of(rows, row) * rows.target[row]
            surplus = left_sum - left_weight * mean
            passes = surplus * surplus >= needed * left_weight * (weight - left_weight)
            if passes & (position >= first):
                break
        else:
            continue
        if is_boundary(column, position):
            set_one_sum(left, left_sum, left_weight)
            merit = judge_cut(left_weight, sweep, bar)
            if beats(merit, bar, rows.loss):
                best, bar = position, merit
    return best, bar


@inlined_kernel
def leap_classes(
    column: Ints,
    reached: tuple[int, float],
    respite: float,
    rows: NodeRows,
    sweep: Sweep,
) -> tuple[int, float, float, float]:
    """Move left the rows that fit in a respite; return the position and the sums."""
    left, total = sweep.search.left[SUMS:], sweep.search.total[SUMS:]
    position, left_weight = reached
    heaviest = left_weight + respite
    while position < len(column):
        look_ahead(column, position, rows.target)
        row = row_of(column[unsigned(position)])
        if left_weight + weight_of(rows, row) > heaviest:
            break
        left[unsigned(rows.target[row])] += weight_of(rows, row)
        position, left_weight = position + 1, left_weight + weight_of(rows, row)
    left_squares = products = 0.0
    for k in range(len(total)):
        left_squares += sweep.stretch[k] * left[k] * left[k]
        products += sweep.stretch[k] * left[k] * total[k]
    return position, left_weight, left_squares, products


@kernel
def sweep_classes(
    column: Ints, first: int, last: int, rows: NodeRows, sweep: Sweep, bar: float
) -> tuple[int, float]:
    """Sweep any number of classes, updating the bound in O(1) for each row."""
    left, total = sweep.search.left[SUMS:], sweep.search.total[SUMS:]
    weight = sweep.search.total[WEIGHT]
    total_squares = left_squares = products = left_weight = 0.0
    set_stretch(sweep)
    for k in range(len(total)):
        left[k] = 0.0
        total_squares += sweep.stretch[k] * total[k] * total[k]
    best, position, next_try, per_weight = 0, 0, BLOCK + len(total), 1 / weight
    while position < last:
        look_ahead(column, position, rows.target)
        row = row_of(column[unsigned(position)])
        k, row_weight = unsigned(rows.target[row]), weight_of(rows, row)
        stretched = sweep.stretch[k] * row_weight
        left_squares += stretched * (2 * left[k] + row_weight)
        products += stretched * total[k]
        left[k] += row_weight
        position, left_weight = position + 1, left_weight + row_weight
        share = left_weight * per_weight
        # The small excess covers the rounding that the running sums have gathered.
        squares = left_squares * (1 + 1e-9) + share * (
            share * total_squares - 2 * products
        )
        balance = share * (weight - left_weight)
        if squares < max(bar, 0.0) * balance:
            if position < next_try or squares <= 0:
                continue
            most = squares / balance
        elif position >= first and is_boundary(column, position):
            most = judge_cut(left_weight, sweep, bar)
            if beats(most, bar, rows.loss):
                best, bar = position, most
        else:
            continue
        respite = sweep.screen.respite(bar - most, weight) if 0 < most < bar else 0.0
        if respite > row_weight:
            position, left_weight, left_squares, products = leap_classes(
                column, (position, left_weight), respite, rows, sweep
            )
        next_try = position + BLOCK + len(total)
    return best, bar


@inlined_kernel
def leap_vectors(
    block: Ints, left_weight: float, rows: NodeRows, sweep: Sweep, needed: float
) -> float:
    """Pass one block if `leap` would; return the weight that is then on the left."""
    left, total = sweep.search.left[SUMS:], sweep.search.total[SUMS:]
    weight, ends = sweep.search.total[WEIGHT], sweep.search.scores
    end_weight, squares = left_weight, 0.0
    for offset in range(BLOCK):
        end_weight += weight_of(rows, row_of(block[offset]))
    for k in range(len(total)):
        mean, block_sum, swing = total[k] / weight, 0.0, 0.0
        for offset in range(BLOCK):
            row = row_of(block[offset])
            target = rows.target[unsigned(row * len(total) + k)]
            block_sum += weight_of(rows, row) * target
            swing += weight_of(rows, row) * abs(target - mean)
        ends[k] = left[k] + block_sum
        squares += (
            abs(left[k] + ends[k] - (left_weight + end_weight) * mean) + swing
        ) ** 2 / 4
    least = min(
        left_weight * (weight - left_weight), end_weight * (weight - end_weight)
    )
    is_tied = rank_of(block[0]) == rank_of(block[BLOCK])
    if end_weight == left_weight or (squares >= needed * least and not is_tied):
        return left_weight
    for k in range(len(total)):
        left[k] = ends[k]
    return end_weight


@kernel
def sweep_vectors(
    column: Ints, first: int, last: int, rows: NodeRows, sweep: Sweep, bar: float
) -> tuple[int, float]:
    """Sweep several targets, each of which has a running sum."""
    left, total = sweep.search.left[SUMS:], sweep.search.total[SUMS:]
    weight, n_targets = sweep.search.total[WEIGHT], len(total)
    best = position = 0
    left[:] = left_weight = 0.0
    while position < last:
        needed = max(bar, 0.0) * n_targets / weight
        if position % BLOCK == 0 and position + BLOCK < len(column):
            before = left_weight
            left_weight = leap_vectors(column[position:], before, rows, sweep, needed)
            if left_weight > before:
                position += BLOCK
                continue
        row = row_of(column[position])
        position, left_weight = position + 1, left_weight + weight_of(rows, row)
        share, squares = left_weight / weight, 0.0
        for k in range(n_targets):
            left[k] += weight_of(rows, row) * rows.target[unsigned(row * n_targets + k)]
            squares += (left[k] - share * total[k]) ** 2
        if squares < needed * left_weight * (weight - left_weight):
            continue
        if position >= first and is_boundary(column, position):
            merit = judge_cut(left_weight, sweep, bar)
            if beats(merit, bar, rows.loss):
                best, bar = position, merit
    return best, bar

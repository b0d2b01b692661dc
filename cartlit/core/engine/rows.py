# Generated from the chapter "Sorting once".
# Edit book/chapters/sorting-once.ipynb, not this file.
"""A node's rows, copied next to each other, and their totals."""

from typing import NamedTuple

from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.squared import squared_error, weighted_mean
from cartlit.core.criteria.weights import Targets
from cartlit.core.engine.entries import row_of
from cartlit.core.limits import Limits, is_enough
from cartlit.core.search.sums import SUMS, WEIGHT
from cartlit.jit import (
    Floats,
    Ints,
    Matrix,
    inlined_kernel,
    kernel,
    signed,
    summing_kernel,
    unsigned,
)

__all__ = [
    "NodeRows",
    "add_entries",
    "add_front",
    "add_vectors",
    "allowed_positions",
    "fewest_entries",
    "gather_rows",
    "is_squared_error",
    "set_one_sum",
    "spread_vectors",
    "total_classes",
    "total_squares",
    "weight_of",
]


class NodeRows(NamedTuple):
    """A node's rows, numbered from 0.

    `target` is a class, or a number less the node's `value` if the criterion is
    shiftable. With several targets it has them all, row after row, less their means.
    `uniform` promises that all weights and copies are 1.
    """

    target: Floats
    weight: Floats
    copies: Floats
    uniform: bool
    sums: Floats
    count: float  # type: ignore[assignment]  # hides the method `tuple.count`
    total_weight: float
    value: float
    loss: float


@summing_kernel
def total_classes(target: Floats, weight: Floats, sums: Floats) -> float:
    """Set `sums` to each class's weight, and return their total."""
    if len(sums) == 2:  # two running totals are quicker than updating an array
        zeros = ones = 0.0
        for row in range(len(target)):
            zeros += weight[row] * (1 - target[row])
            ones += weight[row] * target[row]
        sums[0], sums[1] = zeros, ones
        return zeros + ones
    sums[:] = total_weight = 0.0
    for row in range(len(target)):
        sums[signed(target[row])] += weight[row]
        total_weight += weight[row]
    return total_weight


@summing_kernel
def spread_vectors(
    places: Floats, weight: Floats, vectors: Matrix, terms: Floats
) -> tuple[float, float]:
    """Write rows' vectors less their mean; return their weight and loss."""
    first, n_targets = vectors[unsigned(places[0])], vectors.shape[1]
    total_weight = loss = 0.0
    for row in range(len(places)):
        own, total_weight = vectors[unsigned(places[row])], total_weight + weight[row]
        for k in range(n_targets):
            terms[unsigned(row * n_targets + k)] = own[k] - first[k]
    for k in range(n_targets):
        term, offset = terms[k::n_targets], 0.0
        for row in range(len(places)):
            offset += weight[row] * term[row]
        offset /= total_weight
        for row in range(len(places)):
            term[row] -= offset
            loss += weight[row] * term[row] ** 2
    return total_weight, loss / n_targets


def is_squared_error(criterion: Criterion) -> bool:
    """Return whether `total_squares` may stand in for a criterion's formulas."""
    formulas = criterion.leaf_value, criterion.row_loss
    return criterion.is_shiftable and formulas == (weighted_mean, squared_error)


@summing_kernel
def total_squares(target: Floats, weight: Floats) -> tuple[float, float, float]:
    """Take their mean from the targets; return it, their weight and their squares."""
    first, offset, total_weight, loss = target[0], 0.0, 0.0, 0.0
    for row in range(len(target)):
        target[row] -= first
        offset += weight[row] * target[row]
        total_weight += weight[row]
    offset /= total_weight
    for row in range(len(target)):
        loss += weight[row] * squared_error(target[row], offset)
        target[row] -= offset
    return first + offset, total_weight, loss


@kernel
def gather_rows(
    origin: Ints,
    targets: Targets,
    criterion: Criterion,
    room: Matrix,
    sums: Floats,
    is_squared: bool = False,
) -> NodeRows:
    """Copy the table's rows `origin` into `room`, and total them."""
    n_rows, uniform = len(origin), targets.uniform
    target, count = room[0, :n_rows], float(n_rows)
    for row in range(n_rows):
        target[row] = targets.target[unsigned(origin[row])]
    weight = copies = targets.copies[:n_rows]  # all ones, if uniform
    if not uniform:
        weight, copies, count = room[1, :n_rows], room[2, :n_rows], 0.0
        for row in range(n_rows):
            altered = targets.altered[signed(target[row] * criterion.has_classes)]
            weight[row] = targets.weight[unsigned(origin[row])] * altered
            copies[row] = targets.copies[unsigned(origin[row])]
            count += copies[row]
    total_weight = total = value = loss = 0.0
    if criterion.has_classes:
        total_weight = total_classes(target, weight, sums)
        if total_weight > 0:
            loss = criterion.impurity(sums, total_weight, criterion.constants)
            loss *= total_weight
    elif len(sums) > 1:
        places, vectors = target, criterion.constants
        target = room[len(room) - len(sums) :].reshape(-1)[: n_rows * len(sums)]
        total_weight, loss = spread_vectors(places, weight, vectors, target)
        sums[:] = 0.0
    elif is_squared:
        (value, total_weight, loss), sums[0] = total_squares(target, weight), 0.0
    else:
        value = criterion.leaf_value(target, weight)
        shift = value * criterion.is_shiftable
        for row in range(n_rows):  # a call would slow the loop of sums below
            room[3, row] = criterion.row_loss(target[row], value)
        for row in range(n_rows):
            loss += weight[row] * room[3, row]
            target[row] -= shift
            total_weight += weight[row]
            total += weight[row] * target[row]
        sums[0] = total
    return NodeRows(
        target, weight, copies, uniform, sums, count, total_weight, value, loss
    )


@inlined_kernel
def weight_of(rows: NodeRows, row: int) -> float:
    """Return a row's weight, without touching memory if it is known to be 1."""
    return 1.0 if rows.uniform else rows.weight[row]


@inlined_kernel
def set_one_sum(sums: Floats, weighted_targets: float, weight: float) -> None:
    """Fill the sums of a numeric or 0/1 target, which one number determines."""
    sums[0] = weight - weighted_targets
    sums[-1] = weighted_targets


@kernel
def add_vectors(column: Ints, rows: NodeRows, sums: Floats) -> float:
    """Set `sums` to those of some entries' several targets; return their weight."""
    sums[:] = weight = 0.0
    for packed in column:
        row = row_of(packed)
        weight += weight_of(rows, row)
        for k in range(len(sums)):
            sums[k] += weight_of(rows, row) * rows.target[row * len(sums) + k]
    return weight


@inlined_kernel
def add_entries(column: Ints, rows: NodeRows, terms: Floats, line: Floats) -> None:
    """Set a line's weight and sums to those of some entries, with targets `terms`."""
    weight = weighted_targets = 0.0
    sums = line[SUMS:]
    if len(terms) > len(rows.weight):
        weight = add_vectors(column, rows, sums)
    elif len(sums) <= 2:
        for packed in column:
            weight += weight_of(rows, row_of(packed))
            weighted_targets += weight_of(rows, row_of(packed)) * terms[row_of(packed)]
        set_one_sum(sums, weighted_targets, weight)
    else:
        sums[:] = 0.0
        for packed in column:
            weight += weight_of(rows, row_of(packed))
            sums[signed(terms[row_of(packed)])] += weight_of(rows, row_of(packed))
    line[WEIGHT] = weight


@inlined_kernel
def add_front(column: Ints, n_front: int, rows: NodeRows, total: Floats) -> None:
    """Set `total` to the weight and sums of the first entries of a whole column."""
    by_difference = n_front == len(column) or (
        rows.uniform and 2 * n_front > len(column)
    )
    added = column[n_front:] if by_difference else column[:n_front]
    add_entries(added, rows, rows.target, total)
    if by_difference:
        total[WEIGHT] = rows.total_weight - total[WEIGHT]
        for k in range(len(rows.sums)):
            total[SUMS + k] = rows.sums[k] - total[SUMS + k]


@inlined_kernel
def fewest_entries(column: Ints, from_top: bool, rows: NodeRows, limits: Limits) -> int:
    """Return how many entries from one end make a side, or all if none will do."""
    if rows.uniform and limits.min_weight == 0:
        return int(min(limits.min_count, len(column)))
    taken, count, weight = 0, 0.0, 0.0
    while taken < len(column) and not is_enough(count, weight, limits):
        row = row_of(column[len(column) - 1 - taken if from_top else taken])
        count += rows.copies[row]
        weight += weight_of(rows, row)
        taken += 1
    return taken


@inlined_kernel
def allowed_positions(column: Ints, rows: NodeRows, limits: Limits) -> tuple[int, int]:
    """Return the least and the most entries that a cut may leave on its low side."""
    first = fewest_entries(column, False, rows, limits)
    return first, len(column) - fewest_entries(column, True, rows, limits)

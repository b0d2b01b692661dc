# Generated from the chapter "Searching a node".
# Edit book/chapters/searching-a-node.ipynb, not this file.
"""The rows by which a nominal column of many levels is tested for luck."""

from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.vectors import has_vectors
from cartlit.core.criteria.weights import Targets
from cartlit.core.engine.memory import (
    COUNTED_TERMS,
    KINDS,
    OBSERVATIONS,
    Memory,
    are_alike,
)
from cartlit.core.engine.node import Node, count_values_present, find_lines, is_counted
from cartlit.core.search.luck import (
    MANY_LEVELS,
    LevelRows,
    any_level_repeats,
    real_share,
)
from cartlit.core.search.sums import SUMS, Search
from cartlit.core.settings import Settings
from cartlit.jit import Floats, Matrix, inlined_kernel, kernel, signed

__all__ = [
    "counted_terms",
    "has_many_levels",
    "observations_of",
    "rows_by_kind",
    "share_of_column",
]


@inlined_kernel
def has_many_levels(node: Node, j: int, settings: Settings) -> bool:
    """Return whether column j's splits and surrogates must be cleared of luck."""
    return settings.discount_levels and node.columns.n_levels[j] > MANY_LEVELS


@kernel
def observations_of(node: Node, targets: Targets, memory: Memory) -> Floats:
    """Return how many separate observations each row stands for."""
    if len(targets.duplicate_counts) == 0:
        return node.rows.copies
    observations = memory.by_row[OBSERVATIONS, : len(node.origin)]
    for row, case in enumerate(node.origin):
        observations[row] = node.rows.copies[row] / targets.duplicate_counts[case]
    return observations


@kernel
def counted_terms(
    node: Node, criterion: Criterion, targets: Targets, memory: Memory
) -> Floats:
    """Return the rows' targets, measured from the centre of the node's histogram."""
    rows, centre, vectors = node.rows, node.span["centre"], criterion.constants
    terms = memory.by_row[COUNTED_TERMS:].reshape(-1)[: len(rows.target)]
    if has_vectors(targets, criterion.has_classes):
        for row, case in enumerate(node.origin):
            for k, own in enumerate(vectors[signed(targets.target[case])]):
                terms[row * len(rows.sums) + k] = own - vectors[signed(centre), k]
    elif criterion.is_shiftable:
        for row in range(len(terms)):
            terms[row] = rows.target[row] + (rows.value - centre)
    else:
        return rows.target
    return terms


@kernel
def rows_by_kind(counts: Matrix, memory: Memory) -> LevelRows:
    """Return one row for each level and kind in `counts`, with that many copies."""
    lines, kinds, copies = (
        memory.spare,
        memory.by_row[KINDS],
        memory.by_row[OBSERVATIONS],
    )
    n = 0
    for line in range(len(counts)):
        for kind in range(counts.shape[1]):
            if counts[line, kind] > 0:
                lines[n], kinds[n], copies[n] = line, kind, counts[line, kind]
                n += 1
    return LevelRows(lines[:n], kinds[:n], copies[:n], copies[:n])


@kernel
def share_of_column(
    node: Node,
    j: int,
    lines: Matrix,
    terms: Floats,
    search: Search,
    targets: Targets,
    memory: Memory,
) -> float:
    """Return the `real_share` of some lines of column j, or 0 for an identifier."""
    if search.criterion.has_classes and are_alike(targets):
        rows = rows_by_kind(lines[:, SUMS:], memory)
    else:
        line_of_row = memory.dealt[: len(node.origin)]
        find_lines(node, j, len(lines), memory.values.by_bin, line_of_row)
        if is_counted(node, j):
            terms = counted_terms(node, search.criterion, targets, memory)
        observations = observations_of(node, targets, memory)
        rows = LevelRows(line_of_row, terms, node.rows.weight, observations)
    if not any_level_repeats(lines[: count_values_present(node, j, lines)], rows):
        return 0.0
    return real_share(lines, search.total, rows)

"""Count a tree's `UnmatchedRows` on its training data."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from cartlit.core.sides import NO_SIDE
from cartlit.core.tree.editing import stack_records
from cartlit.core.tree.nodes import Tree
from cartlit.model.fitted import Fitted
from cartlit.model.nodes import get_primary_splits
from cartlit.model.unmatched import CAUSE, UnmatchedRows

if TYPE_CHECKING:
    from cartlit.model.training import Training

# A column, `is_unseen`, some distinct rows, and the node whose condition each failed.
_Failures = tuple[int, bool, np.ndarray, np.ndarray]


def record_unmatched_rows(
    fitted: Fitted, training: "Training", check_categories: bool = False
) -> Fitted:
    """Return an unpruned `fitted` with its `grown_unmatched` counted on `training`.

    `check_categories` is needed unless the splits were chosen on these rows.
    """
    tree, problem = fitted.grown, training.problem
    has_missing = np.array([column.has_missing for column in training.schema.columns])
    unmatched = UnmatchedRows(np.zeros(len(tree.nodes)), np.empty(0, CAUSE))
    inner, splits = get_primary_splits(tree)
    # A split with a side for missing values has "or missing" in its condition.
    can_fail = has_missing[splits["column"]] & (splits["gap_side"] == NO_SIDE)
    inner, columns = inner[can_fail], splits["column"][can_fail]
    if len(inner) or check_categories:
        # Only rows that can fail a condition are routed.
        is_missing = {
            column: np.isnan(problem.table[:, column])
            for column in np.unique(columns).tolist()
        }
        is_routed = np.any([*is_missing.values()], axis=0) | check_categories
        rows = np.flatnonzero(is_routed & (training.case_weight > 0))
        table = problem.table  # `take` is quick only along the array's own order
        table = table.T.take(rows, 1).T if np.isfortran(table) else table.take(rows, 0)
        is_missing = {column: mask[rows] for column, mask in is_missing.items()}
        end_nodes = fitted.end_nodes(table)
        failures = [*_find_missing_values(tree, is_missing, end_nodes, inner, columns)]
        if check_categories:
            failures += _find_unseen_categories(tree, table, end_nodes)
        frequency = problem.targets.copies[rows]
        unmatched = _count_failures(tree, failures, end_nodes, frequency)
    return replace(fitted, grown_unmatched=unmatched)


def _count_failures(
    tree: Tree, failures: list[_Failures], end_nodes: np.ndarray, frequency: np.ndarray
) -> UnmatchedRows:
    nodes, node_count = tree.nodes, len(tree.nodes)
    first_failure, causes = end_nodes.copy(), [np.empty(0, CAUSE)]
    for column, is_unseen, rows, failed_nodes in failures:
        first_failure[rows] = np.minimum(first_failure[rows], failed_nodes)
        depths = np.full(node_count, -1)
        depths[end_nodes[rows]] = nodes["depth"][failed_nodes]
        affected = np.flatnonzero(depths >= 0)
        records = np.empty(len(affected), CAUSE)
        records["node"], records["depth"] = affected, depths[affected]
        records["column"], records["is_unseen"] = column, is_unseen
        causes.append(records)
    # A row is unmatched in the nodes below its first failure, down to its end node.
    deltas = np.bincount(end_nodes, frequency, node_count)
    deltas -= np.bincount(first_failure, frequency, node_count)
    totals = np.r_[0.0, deltas.cumsum()]
    return UnmatchedRows(totals[nodes["end"]] - totals[:-1], stack_records(causes))


def _find_missing_values(
    tree: Tree,
    is_missing: dict[int, np.ndarray],
    end_nodes: np.ndarray,
    inner: np.ndarray,
    columns: np.ndarray,
) -> Iterator[_Failures]:
    """Yield each column's failures, at the highest of the `inner` nodes that use it."""
    for column, mask in is_missing.items():
        starts, ancestors = inner[columns == column], np.full(len(tree.nodes), -1)
        ends = tree.nodes["end"][starts]
        is_highest = starts >= np.r_[0, np.maximum.accumulate(ends)[:-1]]
        for start, end in zip(starts[is_highest].tolist(), ends[is_highest].tolist()):
            ancestors[start + 1 : end] = start
        failed_nodes = ancestors[end_nodes]
        rows = np.flatnonzero(mask & (failed_nodes >= 0))
        if len(rows):
            yield column, False, rows, failed_nodes[rows]


def _find_unseen_categories(
    tree: Tree, table: np.ndarray, end_nodes: np.ndarray
) -> Iterator[_Failures]:
    """Yield the failures at each categorical split."""
    inner, splits = get_primary_splits(tree)
    is_categorical, order = splits["n_levels"] > 0, end_nodes.argsort()
    row_offsets = end_nodes[order].searchsorted(np.arange(len(tree.nodes) + 1))
    for node, split in zip(inner[is_categorical], splits[is_categorical]):
        rows = order[row_offsets[node + 1] : row_offsets[tree.nodes["end"][node]]]
        listed = tree.levels["level"][split["first_level"] :][: split["n_levels"]]
        codes = table[rows, split["column"]]
        rows = rows[~np.isin(codes, listed) & ~np.isnan(codes)]
        if len(rows):
            yield split["column"], True, rows, np.full(len(rows), node)

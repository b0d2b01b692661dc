"""The suffix by which a rule accounts for the rows that do not satisfy it."""

from collections import defaultdict

import numpy as np

from cartlit.core.sides import NO_SIDE
from cartlit.model.fitted import Fitted
from cartlit.model.formats import count_rows
from cartlit.model.nodes import get_primary_splits

_NOT_COUNTED = " [plus any rows routed here with missing values]"


def describe_unmatched_rows(fitted: Fitted) -> list[str]:
    """Return each leaf's suffix in preorder, which is "" if all its rows match."""
    is_leaf = fitted.tree.nodes["n_splits"] == 0
    if fitted.unmatched is None:
        may_have_rows = _find_possibly_unmatched(fitted)[is_leaf].tolist()
        return [_NOT_COUNTED if flag else "" for flag in may_have_rows]
    counts, causes = fitted.unmatched
    missing: dict[int, set[int]] = defaultdict(set)
    unseen: dict[int, set[int]] = defaultdict(set)
    for node, column, is_unseen, _ in causes.tolist():
        (unseen if is_unseen else missing)[node].add(column)
    names = fitted.schema.names

    def join_names(indices: set[int]) -> str:
        return " or ".join([names[index] for index in sorted(indices)])

    suffixes = np.full(len(counts), "", object)
    for node in np.flatnonzero(counts * is_leaf).tolist():
        reasons = []
        if node in missing:
            reasons.append(f"{join_names(missing[node])} missing")
        if node in unseen:
            reasons.append(f"an unseen category of {join_names(unseen[node])}")
        suffixes[node] = (
            f" [plus {count_rows(counts[node])} with {', or '.join(reasons)}]"
        )
    return suffixes[is_leaf].tolist()


def _find_possibly_unmatched(fitted: Fitted) -> np.ndarray:
    """Return whether each node may have been sent rows with missing values."""
    nodes, (inner, splits) = fitted.tree.nodes, get_primary_splits(fitted.tree)
    has_missing = np.array([column.has_missing for column in fitted.schema.columns])
    inner = inner[has_missing[splits["column"]] & (splits["gap_side"] == NO_SIDE)]
    branch_ends = np.zeros(len(nodes), np.int64)
    for side, children in enumerate((inner + 1, nodes["right"][inner])):
        is_reached = (nodes["n_surrogates"][inner] > 0) | (
            nodes["fallback"][inner] == side
        )
        branch_ends[children[is_reached]] = nodes["end"][children[is_reached]]
    return np.maximum.accumulate(branch_ends) > np.arange(len(nodes))

"""Training rows that reach a node without satisfying the conditions on its path.

At some ancestor such a row had a missing value, and was routed by a surrogate or the
default direction; or it had a category that the ancestor's split does not list.
"""

from typing import NamedTuple

import numpy as np

from cartlit.core.tree.nodes import Tree

# Some row that ends in `node` failed the condition on `column` at the ancestor at
# `depth`, because its category was unseen there or else its value was missing.
CAUSE_FIELDS = ("node", "column", "is_unseen", "depth")
CAUSE = np.dtype([(name, np.int32) for name in CAUSE_FIELDS])


class UnmatchedRows(NamedTuple):
    """The number of unmatched rows in each node, and `CAUSE` records for them."""

    counts: np.ndarray
    causes: np.ndarray

    def prune(self, tree: Tree, is_split: np.ndarray) -> "UnmatchedRows":
        """Return the record for the subtree of `tree` that splits only `is_split`."""
        is_kept = np.r_[True, is_split[tree.nodes["parent"][1:]]]
        causes = self.causes.copy()
        # In preorder, the last kept node before a pruned one is the leaf replacing it.
        causes["node"] = (is_kept.cumsum() - 1)[causes["node"]]
        causes = causes[causes["depth"] < tree.nodes["depth"][is_kept][causes["node"]]]
        causes = causes[np.lexsort([causes[name] for name in CAUSE_FIELDS[::-1]])]
        is_first = np.ones(len(causes), bool)
        is_first[1:] = causes[1:] != causes[:-1]
        return UnmatchedRows(self.counts[is_kept], causes[is_first])

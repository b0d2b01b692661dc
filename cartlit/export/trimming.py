"""A fitted model less what the tree in use does not need."""

from dataclasses import replace

import numpy as np

from cartlit.core.tree.editing import tidy
from cartlit.core.tree.nodes import Tree
from cartlit.model.fitted import Fitted
from cartlit.model.schema import Column


def trimmed(fitted: Fitted) -> Fitted:
    """Drop the pruned branches, and the levels of the columns that route no row."""
    columns, sequence = fitted.schema.columns, fitted.sequence
    is_blanked = np.array([column.has_levels for column in columns])
    is_blanked[fitted.used_columns] = False
    schema = replace(
        fitted.schema,
        columns=tuple(
            Column(column.name, "nominal") if blank else column
            for column, blank in zip(columns, is_blanked, strict=True)
        ),
    )
    if fitted.step is not None:
        # The splits that stay keep their order in preorder; a leaf is never split.
        steps = np.full(len(fitted.tree.nodes), len(sequence.alphas))
        had = sequence.first_split_in
        steps[fitted.tree.nodes["n_splits"] > 0] = had[had <= fitted.step]
        sequence = sequence._replace(first_split_in=steps)
    was_cut = len(fitted.tree.nodes) < len(fitted.grown.nodes)
    return replace(
        fitted,
        schema=schema,
        grown=_without_competitors_on(fitted.tree, is_blanked),
        grown_unmatched=fitted.unmatched,
        saved_sequence=sequence,
        lacks_branches=fitted.lacks_branches or was_cut,
    )


def _without_competitors_on(tree: Tree, is_blanked: np.ndarray) -> Tree:
    nodes, is_kept = tree.nodes.copy(), ~is_blanked[tree.splits["column"]]
    kept_before = np.r_[0, np.cumsum(is_kept)]
    ends = kept_before[nodes["first_split"] + nodes["n_splits"]]
    nodes["first_split"] = kept_before[nodes["first_split"]]
    nodes["n_splits"] = ends - nodes["first_split"]
    kept = tidy(nodes, tree.splits[is_kept], tree.levels)
    return Tree(*kept, *tree[3:])

# Generated from the chapter "Pruning".
# Edit book/chapters/pruning.ipynb, not this file.
"""Weakest-link pruning: the nested subtrees that are best as leaves grow dearer."""

from typing import NamedTuple

import numpy as np

from cartlit.core.selection.links import collapse_alphas
from cartlit.core.selection.risk import Risk, credits_of, node_risks, split_savings
from cartlit.core.tree.editing import keep_splits
from cartlit.core.tree.nodes import Tree, total_weight
from cartlit.jit import Floats, Ints

__all__ = ["SAME_ALPHA", "Sequence", "pruning_sequence", "step_at", "subtree"]


class Sequence(NamedTuple):
    """The nested subtrees, root first. Alphas and risks are per unit of weight.

    Subtree k is best from `alphas[k]` up to `alphas[k - 1]`, and splits the nodes whose
    `first_split_in` is at most k.
    """

    alphas: Floats
    n_leaves: Ints
    risks: Floats
    first_split_in: Ints


SAME_ALPHA = 1 - 1e-9  # a ratio of alphas above this is rounding


def pruning_sequence(tree: Tree, risk: Risk) -> Sequence:
    """Return the whole sequence, down to the smallest subtree of least risk."""
    as_leaf, ended = node_risks(tree, risk)
    savings = split_savings(tree, as_leaf, ended)
    node_alphas = collapse_alphas(tree, credits_of(tree, risk, as_leaf, savings))
    worthwhile = np.flatnonzero(node_alphas)
    order = worthwhile[np.argsort(-node_alphas[worthwhile])]
    descending = node_alphas[order]
    begins_step = descending < SAME_ALPHA * np.r_[np.inf, descending[:-1]]
    steps, n_steps = np.cumsum(begins_step), int(begins_step.sum())
    first_split_in = np.full(len(savings), n_steps + 1)
    first_split_in[order] = steps
    saved = np.bincount(steps, savings[order], n_steps + 1)
    still_to_save = np.r_[np.cumsum(saved[:0:-1])[::-1], 0.0]
    still_to_save += savings[node_alphas == 0].sum()  # 0, unless `values` were moved
    weight = total_weight(tree)
    return Sequence(
        np.r_[descending[begins_step], 0.0] / weight,
        1 + np.cumsum(np.bincount(steps, minlength=n_steps + 1)),
        (ended.sum() + still_to_save) / weight,
        first_split_in,
    )


def step_at(sequence: Sequence, alpha: float) -> int:
    """Return which subtree is the smallest of least cost-complexity at `alpha`."""
    return int(np.count_nonzero(SAME_ALPHA * sequence.alphas > alpha))


def subtree(tree: Tree, sequence: Sequence, step: int) -> Tree:
    """Return subtree number `step` of the sequence."""
    return keep_splits(tree, sequence.first_split_in <= step)

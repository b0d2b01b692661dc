# Generated from the chapter "Pruning".
# Edit book/chapters/pruning.ipynb, not this file.
"""What each node would cost as a leaf, and what its split saves."""

from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.costs import least_cost_class
from cartlit.core.ties import TIE
from cartlit.core.tree.nodes import Tree, class_totals, node_blocks
from cartlit.jit import Floats, Matrix

__all__ = [
    "BRIER",
    "LEAST_CREDIT",
    "LOG_LOSS",
    "LUCKS_CHARGED",
    "MISTAKES",
    "ROW_LOSS",
    "Risk",
    "class_losses",
    "credits_of",
    "node_risks",
    "split_savings",
]

MISTAKES = "cost"  # of predicting the node's class
BRIER = "brier"  # the squared error of its probabilities: in all, weight times Gini
LOG_LOSS = "log_loss"  # their surprise: in all, weight times entropy
ROW_LOSS = "row_loss"  # the criterion's own loss, for a numeric target


class Risk(NamedTuple):
    """The loss by which subtrees are judged. Only `MISTAKES` reads `costs`."""

    kind: str
    costs: Matrix | None = None
    discounts_luck: bool = False


def class_losses(shares: Matrix, risk: Risk) -> Matrix:
    """Return what a row of each class (columns) loses in nodes with these shares."""
    if risk.kind == MISTAKES:
        costs = 1 - np.eye(shares.shape[1]) if risk.costs is None else risk.costs
        return costs.T.take(least_cost_class(shares, risk.costs), axis=0)
    if risk.kind == BRIER:
        squares = np.einsum("nk,nk->n", shares, shares)[:, None]
        return (1 - shares) ** 2 + (squares - shares**2)
    return -np.log2(shares, where=shares > 0, out=np.zeros_like(shares))


def node_risks(tree: Tree, risk: Risk) -> tuple[Floats, Floats]:
    """Return each node's risk as a leaf, and the part from the rows that end in it.

    Both are in units of weight. Rows end in leaves, or stop early at a gap.
    """
    nodes, tallies = tree.nodes, tree.tallies
    if risk.kind == ROW_LOSS:
        return nodes["loss"], np.where(
            nodes["n_splits"], nodes["stopped_loss"], nodes["loss"]
        )
    as_leaf, tallied = np.empty(len(nodes)), tallies["weight"].copy()
    for block in node_blocks(tree):
        weights = class_totals(tree, block)
        shares = weights / np.einsum("nk->n", weights)[:, None]
        losses = class_losses(
            shares if tree.values is None else tree.values[block], risk
        )
        as_leaf[block] = np.einsum("nk,nk->n", weights, losses)
        own = slice(*tallies["node"].searchsorted([block[0], block[-1] + 1]))
        tallied[own] *= losses[tallies["node"][own] - block[0], tallies["class"][own]]
    return as_leaf, np.bincount(tallies["node"], tallied, len(nodes))


def split_savings(tree: Tree, as_leaf: Floats, ended: Floats) -> Floats:
    """Return what each node's own split takes off the risk; 0 for a leaf."""
    inner, savings = np.flatnonzero(tree.nodes["n_splits"]), np.zeros(len(as_leaf))
    children = as_leaf[inner + 1] + as_leaf[tree.nodes["right"][inner]]
    savings[inner] = as_leaf[inner] - ended[inner] - children
    savings[abs(savings) <= TIE * as_leaf] = 0.0
    return savings


LUCKS_CHARGED = 4.0
LEAST_CREDIT = 1e-3  # of a saving, so that cross-validation may still choose its split


def credits_of(tree: Tree, risk: Risk, as_leaf: Floats, savings: Floats) -> Floats:
    """Return the savings, less a charge for luck if the risk makes one."""
    if not risk.discounts_luck:
        return savings
    inner, counts = np.flatnonzero(savings), tree.nodes["count"]
    left, right = inner + 1, tree.nodes["right"][inner]
    saving, n_left, n_right = savings[inner], counts[left], counts[right]
    luck = as_leaf[left] / n_left + as_leaf[right] / n_right
    luck += saving * (n_right / n_left + n_left / n_right) / (n_left + n_right)
    credits = np.zeros(len(savings))
    credits[inner] = np.maximum(saving - LUCKS_CHARGED * luck, LEAST_CREDIT * saving)
    return credits

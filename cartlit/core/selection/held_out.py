# Generated from the chapter "Pruning in one pass".
# Edit book/chapters/pruning-in-one-pass.ipynb, not this file.
"""The losses of held-out rows under every subtree of a tree, in one pass."""

from typing import NamedTuple

import numpy as np

from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.vectors import loss_at
from cartlit.core.selection.risk import BRIER, LOG_LOSS, Risk, class_losses
from cartlit.core.selection.shrinkage import node_values
from cartlit.core.tree.nodes import Tree, node_blocks
from cartlit.jit import (
    Cube,
    Floats,
    IntMatrix,
    Ints,
    Matrix,
    add_pair,
    compiled,
    signed,
    unsigned,
)

__all__ = [
    "LOSS",
    "SCATTER",
    "SQUARE",
    "UNIT_LOSS",
    "HeldOut",
    "Scoring",
    "add_changes",
    "held_out_sums",
    "sample_risks",
]


class HeldOut(NamedTuple):
    """Rows that a tree has not seen, in order of the node in which they end.

    `weight` is f w. `unit` is u, the w of one whole observation. A row's loss e is
    multiplied by its `ratio`, and adds to the sums of its `stratum`.
    """

    ends: Ints
    target: Floats
    weight: Floats
    unit: Floats
    ratio: Floats
    stratum: Ints


# The sums of f w e, of f w u e, of f w u e^2, and of f w u times e's squared changes.
LOSS, UNIT_LOSS, SQUARE, SCATTER = range(4)


@compiled
def add_changes(
    losses: Floats,
    rows: HeldOut,
    visits: IntMatrix,
    predicted: Matrix,
    criterion: Criterion,
    sums: Cube,
) -> None:
    """Move rows down into some nodes, and note what undoing each step would change.

    A node's visit is its first and last rows, and the first subtree that has it.
    `predicted` has its value, or each class's loss. `losses` has each row's so far.
    """
    for node in range(visits.shape[1]):
        step, own_prediction = unsigned(visits[2, node]), predicted[node]
        for row in range(unsigned(visits[0, node]), unsigned(visits[1, node])):
            if criterion.has_classes:
                loss = own_prediction[unsigned(signed(rows.target[row]))]
            else:
                loss = loss_at(criterion, rows.target[row], own_prediction)
            above, loss = losses[row], loss * rows.ratio[row]
            change, losses[row] = rows.weight[row] * (above - loss), loss
            own, unit_change = (
                sums[unsigned(rows.stratum[row]), step],
                rows.unit[row] * change,
            )
            add_pair(own, LOSS, change, unit_change)
            add_pair(
                own, SQUARE, unit_change * (above + loss), unit_change * (above - loss)
            )


class Scoring(NamedTuple):
    """How rows are scored, and the number of strata and subtrees to keep sums for."""

    criterion: Criterion
    risk: Risk
    n_strata: int
    n_steps: int


def held_out_sums(
    tree: Tree,
    first_split_in: Ints,
    rows: HeldOut,
    scoring: Scoring,
    shrinkage: float = 0.0,
) -> Cube:
    """Return each stratum's four sums, under each subtree and then the whole tree.

    They are added up from the whole tree back, so that a huge loss near the root cannot
    swamp the small ones below it.
    """
    # A pure leaf's log loss on a new row can be infinite, so Brier's stands in.
    risk = Risk(BRIER) if scoring.risk.kind == LOG_LOSS else scoring.risk
    before = np.r_[0, np.bincount(rows.ends, minlength=len(tree.nodes)).cumsum()]
    appears_in = np.r_[0, first_split_in[tree.nodes["parent"][1:]]]
    visits = np.stack([before[:-1], before[tree.nodes["end"]], appears_in])
    losses = np.zeros(len(rows.ends))
    sums = np.zeros((scoring.n_strata, scoring.n_steps + 2, 4))
    for block in node_blocks(tree):
        block = block[visits[1, block] > visits[0, block]]
        values = node_values(tree, block, shrinkage)
        predicted = class_losses(values, risk) if tree.n_classes else values
        add_changes(
            losses, rows, visits.take(block, axis=1), predicted, scoring.criterion, sums
        )
    for which, factor in (
        (LOSS, 1.0),
        (UNIT_LOSS, rows.unit),
        (SQUARE, rows.unit * losses),
    ):
        terms = rows.weight * losses * factor
        sums[:, -1, which] = np.bincount(rows.stratum, terms, scoring.n_strata)
    return sums[:, :0:-1].cumsum(axis=1)[:, ::-1]


def sample_risks(
    tree: Tree,
    first_split_in: Ints,
    scoring: Scoring,
    ends: Ints,
    target: Floats,
    weight: Floats,
    shrinkage: float = 0.0,
) -> Floats:
    """Return a test sample's mean loss under each subtree, and then the whole tree."""
    order, ones = ends.argsort(), np.ones(len(ends))
    rows = HeldOut(
        ends[order], target[order], weight[order], ones, ones, np.zeros_like(ends)
    )
    sums = held_out_sums(tree, first_split_in, rows, scoring, shrinkage)
    return np.maximum(sums[0, :, LOSS], 0) / weight.sum()

"""Keep a tree's splits, and estimate its nodes from other rows."""

from dataclasses import replace

import numpy as np

from cartlit.core.criteria.squared import squared_error, weighted_mean
from cartlit.core.selection.settling import settled
from cartlit.core.tree.editing import moved_tallies
from cartlit.core.tree.nodes import TALLY, Tree
from cartlit.model.fitted import Fitted
from cartlit.model.losses import row_losses_of
from cartlit.model.samples import Sample
from cartlit.model.training import Training
from cartlit.model.unmatched_counting import record_unmatched_rows

# The weight of a leaf without rows. It changes no sum, and keeps every share defined.
_TRACE = 1e-100


def refitted(fitted: Fitted, training: Training) -> Fitted:
    """Return the tree in use, with no pruned branches, as `training` estimates it."""
    problem, old = training.problem, fitted.tree
    targets, rows = problem.targets, np.flatnonzero(training.case_weight)
    ends, copies = fitted.end_nodes(problem.table)[rows], targets.copies[rows]
    sample = Sample(old, ends, targets.target[rows], targets.weight[rows])
    nodes = old.nodes.copy()
    nodes["count"] = sample.totals(copies)[:, 0]
    is_empty, donors = nodes["count"] == 0, _donors(nodes)
    tree = Tree(nodes, old.splits.copy(), old.levels, old.tallies[:0], old.n_classes)
    if old.n_classes:
        tree = _with_classes(tree, sample, copies, donors, training)
    else:
        tree = _with_numbers(tree, sample, donors, training)

    # An empty node is settled as a twin of its donor, and only then loses its weight.
    tree = settled(tree, problem.criterion, training.signs)
    nodes = tree.nodes
    n_leaves = (nodes["end"] - np.arange(len(nodes)) + 1) // 2
    nodes["weight"][is_empty] = _TRACE * n_leaves[is_empty]
    nodes["loss"][is_empty] = nodes["stopped_loss"][is_empty] = 0.0
    # Gains stay those that chose the splits, as shares of the root's weight.
    tree.splits["gain"] *= nodes["weight"][0] / old.nodes["weight"][0]
    # These rows did not choose the splits, so they owe nothing for luck.
    risk = fitted.risk._replace(discounts_luck=False)
    # Reports must speak of the same class as before, even if it is now the commoner.
    target = fitted.target._replace(
        event=getattr(fitted.outcome, "event", None),
        has_sample_weight=training.target.has_sample_weight,
    )
    new = Fitted(fitted.schema, target, risk, tree)
    new = record_unmatched_rows(new, training, check_categories=True)
    return replace(training.with_curves(new), shrinkage=fitted.shrinkage)


def _donors(nodes: np.ndarray) -> np.ndarray:
    """Return the nearest node at or above each that has rows."""
    donors = np.arange(len(nodes))
    while len(empty := np.flatnonzero(nodes["count"][donors] == 0)):
        donors[empty] = donors[nodes["parent"][donors[empty]]]
    return donors


def _with_classes(
    tree: Tree,
    sample: Sample,
    copies: np.ndarray,
    donors: np.ndarray,
    training: Training,
) -> Tree:
    nodes, criterion = tree.nodes, training.problem.criterion
    classes = sample.target.astype(np.int64)
    weights = sample.totals(sample.weight, classes, tree.n_classes)[donors]
    sums = weights * training.problem.targets.altered
    nodes["weight"] = sums.sum(axis=1)
    nodes["loss"] = [
        weight * criterion.impurity(own, weight, criterion.constants)
        for own, weight in zip(sums, nodes["weight"].tolist())
    ]
    is_bare = (nodes["count"] == 0) & (nodes["n_splits"] == 0)
    bare, present = np.nonzero(weights * is_bare[:, None])
    traces = _TRACE * weights[bare, present] / weights.sum(axis=1)[bare]
    tallies = np.empty(len(classes) + len(bare), TALLY)
    tallies["node"] = np.r_[sample.ends, bare]
    tallies["class"] = np.r_[classes, present]
    tallies["weight"] = np.r_[sample.weight, traces]
    tallies["count"] = np.r_[copies, np.zeros(len(bare))]
    in_place = np.arange(len(nodes), dtype=np.int64)
    return tree._replace(tallies=moved_tallies(tallies, in_place))


def _with_numbers(
    tree: Tree, sample: Sample, donors: np.ndarray, training: Training
) -> Tree:
    nodes, criterion = tree.nodes, training.problem.criterion
    row_losses = row_losses_of(criterion.row_loss)
    if training.target.names:
        vectors = criterion.constants[sample.target.astype(np.int64)]
        sample, row_losses = replace(sample, target=vectors), squared_error
        values = sample.means()[donors]
        tree = tree._replace(values=values)
    elif criterion.leaf_value is weighted_mean:
        nodes["value"] = values = sample.means()[donors, 0]
    else:
        nodes["value"] = values = sample.centres(criterion.leaf_value)[donors]
    nodes["weight"] = sample.weights[donors]
    nodes["loss"] = sample.losses(row_losses, values)
    ends = sample.ends
    ended = row_losses(sample.target, values[ends]).reshape(len(ends), -1).mean(axis=1)
    stopped = np.bincount(ends, sample.weight * ended, len(nodes))
    nodes["stopped_loss"] = np.where(nodes["n_splits"] > 0, stopped, 0.0)
    return tree

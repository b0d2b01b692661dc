"""Write `weakest_link`, which returns the node with the least $g(t)$ of
{eq}`eq-pruning-link`. **Check** compares it with the first node that the library
prunes. Then it grows a tree on 300 loans, and cuts the link that you name, again and
again, until no more than four leaves are left.
"""

from collections.abc import Iterator

import numpy as np

from cartlit.core.selection.links import collapse_alphas
from cartlit.core.selection.risk import MISTAKES, Risk, node_risks, split_savings
from cartlit.core.tree.editing import keep_splits
from cartlit.core.tree.nodes import NODE, TALLY, Tree, link_nodes
from cartlit.core.tree.splits import LEVEL, SPLIT
from cartlit.model.training import Training
from exercises.growing import Answer, grow_scored

FUNCTION, TABLE = "weakest_link", "loans"
CAPTION = "The tree that your pruning leaves"
STARTER = """def weakest_link(branches):
    # branches maps the number of each node that is split to a pair: its mistakes
    # as a leaf, and a list of the mistakes in each of the leaves under it.
    def g(node):
        as_leaf, leaves = branches[node]
        return as_leaf - sum(leaves)  # this forgets what the leaves cost

    return min(branches, key=g)"""
MOST_LEAVES = 4


def solution(branches: dict[int, tuple[int, list[int]]]) -> int:
    def g(node: int) -> float:
        as_leaf, leaves = branches[node]
        return (as_leaf - sum(leaves)) / (len(leaves) - 1)

    return min(branches, key=g)


def _branches(tree: Tree, mistakes: np.ndarray) -> dict[int, tuple[int, list[int]]]:
    is_leaf, counts = tree.nodes["n_splits"] == 0, mistakes.round().astype(int)
    return {
        node: (int(counts[node]), counts[node:end][is_leaf[node:end]].tolist())
        for node, end in enumerate(tree.nodes["end"])
        if not is_leaf[node]
    }


def cases() -> Iterator[tuple[tuple, int]]:
    for depths, listed in [
        ([0, 1, 2, 2, 1], [20, 8, 3, 3, 2]),
        ([0, 1, 2, 2, 1], [20, 12, 3, 3, 7]),
        ([0, 1, 2, 3, 3, 2, 1, 2, 2], [60, 14, 11, 0, 0, 3, 9, 1, 2]),
        ([0, 1, 2, 3, 3, 2, 1, 2, 2], [60, 14, 11, 0, 0, 3, 9, 2, 2]),
        ([0, 1, 2, 2, 1, 2, 3, 3, 2], [70, 9, 1, 1, 20, 9, 4, 2, 1]),
    ]:
        nodes, mistakes = np.zeros(len(depths), NODE), np.array(listed, float)
        nodes["depth"], nodes["n_splits"] = depths, np.diff(depths, append=0) > 0
        link_nodes(nodes)
        tree = Tree(
            nodes, np.zeros(0, SPLIT), np.zeros(0, LEVEL), np.zeros(0, TALLY), 0
        )
        savings = split_savings(tree, mistakes, np.zeros(len(nodes)))
        alphas = np.where(nodes["n_splits"], collapse_alphas(tree, savings), np.inf)
        yield (_branches(tree, mistakes),), int(alphas.argmin())


def grow(answer: Answer, training: Training) -> Tree:
    tree = grow_scored(training.problem)
    while (tree.nodes["n_splits"] == 0).sum() > MOST_LEAVES:
        branches = _branches(tree, node_risks(tree, Risk(MISTAKES))[0])
        if (node := answer(branches)) not in branches:
            raise ValueError(f"{node:g} is not one of the nodes {list(branches)}.")
        is_split = tree.nodes["n_splits"] > 0
        is_split[int(node) : tree.nodes["end"][int(node)]] = False
        tree = keep_splits(tree, is_split)
    return tree

# Generated from the chapter "The tree in arrays".
# Edit book/chapters/tree-in-arrays.ipynb, not this file.
"""Cut a tree back, or graft a branch onto it."""

import numpy as np

from cartlit.core.tree.nodes import TALLY, Nodes, Tallies, Tree, link_nodes
from cartlit.core.tree.splits import LEVEL, SPLIT, Levels, Splits
from cartlit.jit import Ints, compiled

__all__ = [
    "copy_splits",
    "graft",
    "keep_splits",
    "make_leaves",
    "moved_tallies",
    "pool",
    "stack_records",
    "tidy",
]


@compiled
def copy_splits(
    nodes: Nodes, splits: Splits, levels: Levels, new_splits: Splits, new_levels: Levels
) -> int:
    """Copy out the splits that `nodes` use, in order; return the levels that took."""
    n_splits = n_levels = 0
    for node in nodes:
        first, node["first_split"] = node["first_split"], n_splits
        for split in splits[first : first + node["n_splits"]]:
            new_splits[n_splits] = split
            new_splits[n_splits]["first_level"] = n_levels
            n_splits += 1
            for level in range(split["n_levels"]):
                new_levels[n_levels] = levels[split["first_level"] + level]
                n_levels += 1
    return n_levels


def tidy(nodes: Nodes, splits: Splits, levels: Levels) -> tuple[Nodes, Splits, Levels]:
    """Link nodes that are in preorder, in place, and drop the unused splits."""
    link_nodes(nodes)
    new_splits = np.zeros(nodes["n_splits"].sum(), SPLIT)
    new_levels = np.empty(len(levels), LEVEL)
    n_levels = copy_splits(nodes, splits, levels, new_splits, new_levels)
    return nodes, new_splits, new_levels[:n_levels].copy()


def make_leaves(nodes: Nodes, which: np.ndarray) -> None:
    """Strip some nodes of their splits, in place."""
    for field in ("n_splits", "n_surrogates", "fallback", "stopped_loss"):
        nodes[field][which] = 0


def moved_tallies(tallies: Tallies, new_node: Ints) -> Tallies:
    """Move each tally to the `new_node` of its node, adding up those that meet."""
    n_classes = int(tallies["class"].max(initial=0)) + 1
    keys = new_node[tallies["node"]] * n_classes + tallies["class"]
    keys, places = np.unique(keys, return_inverse=True)
    moved = np.empty(len(keys), TALLY)
    moved["node"], moved["class"] = np.divmod(keys, n_classes)
    for amount in ("weight", "count"):
        moved[amount] = np.bincount(places, tallies[amount], len(keys))
    return moved


def keep_splits(tree: Tree, is_split: np.ndarray) -> Tree:
    """Return the subtree in which just these nodes are split.

    A node that is split must have its parent split too.
    """
    inner, is_kept = np.flatnonzero(is_split), np.zeros(len(is_split), bool)
    inner = inner[tree.nodes["n_splits"][inner] > 0]
    is_kept[0] = is_kept[inner + 1] = is_kept[tree.nodes["right"][inner]] = True
    kept = np.flatnonzero(is_kept)
    nodes = tree.nodes.take(kept)
    make_leaves(nodes, np.flatnonzero(~is_split[kept]))
    # In preorder, the last node kept before a lost one is the leaf that replaces it.
    new_node = np.cumsum(is_kept, dtype=np.int64) - 1
    tallies = moved_tallies(tree.tallies, new_node)
    values = None if tree.values is None else tree.values[is_kept]
    return Tree(*tidy(nodes, tree.splits, tree.levels), tallies, tree.n_classes, values)


def stack_records(arrays: list[np.ndarray]) -> np.ndarray:
    """Concatenate arrays of records as plain bytes, which is far quicker."""
    as_bytes = np.concatenate([array.view(np.uint8) for array in arrays])
    return as_bytes.view(arrays[0].dtype)


def pool(parts: list[tuple[Nodes, Splits, Levels]]) -> tuple[Nodes, Splits, Levels]:
    """Put several sets of nodes, splits and levels into one, still unlinked."""
    nodes, splits, levels = (
        stack_records(list(each)) for each in zip(*parts, strict=True)
    )
    n_nodes = n_splits = n_levels = 0
    for own_nodes, own_splits, own_levels in parts:
        nodes["first_split"][n_nodes : n_nodes + len(own_nodes)] += n_splits
        splits["first_level"][n_splits : n_splits + len(own_splits)] += n_levels
        n_nodes += len(own_nodes)
        n_splits += len(own_splits)
        n_levels += len(own_levels)
    return nodes, splits, levels


def graft(tree: Tree, node: int, branch: Tree) -> Tree:
    """Return `tree` with `branch` in place of all that is under and at `node`."""
    n_nodes, end = len(tree.nodes), tree.nodes["end"][node]
    order = np.r_[:node, n_nodes : n_nodes + len(branch.nodes), end:n_nodes]
    nodes, splits, levels = pool([tree[:3], branch[:3]])
    first, last = np.searchsorted(tree.tallies["node"], [node, end])
    tallies = stack_records([tree.tallies[:first], branch.tallies, tree.tallies[last:]])
    after = first + len(branch.tallies)
    tallies["node"][first:after] += node
    tallies["node"][after:] += node + len(branch.nodes) - end
    return Tree(*tidy(nodes.take(order), splits, levels), tallies, tree.n_classes)

# Generated from the chapter "Pruning in one pass".
# Edit book/chapters/pruning-in-one-pass.ipynb, not this file.
"""The price at which each split is pruned, for all of them in one pass."""

from typing import Annotated

import numpy as np

from cartlit.core.tree.nodes import NO_NODE, Nodes, Tree
from cartlit.jit import Floats, compiled, kernel, signed

__all__ = ["LINK", "Links", "collapse_alphas", "find_links", "merge_heaps"]

# A link is a group of splits that will collapse together. Links sit in heaps.
LINK = np.dtype(
    [
        ("alpha", np.float64),
        ("n_splits", np.float64),
        ("first", np.int64),
        ("second", np.int64),
    ]
)

Links = Annotated[np.ndarray, LINK, 1]


@kernel
def merge_heaps(links: Links, one: int, other: int) -> int:
    """Merge two skew heaps, each with its strongest link on top; return the new top."""
    top = last = NO_NODE
    while one != NO_NODE or other != NO_NODE:
        if one == NO_NODE or (
            other != NO_NODE and links[other]["alpha"] > links[one]["alpha"]
        ):
            one, other = other, one
        if last == NO_NODE:
            top = one
        else:
            links[last]["first"] = one
        if other == NO_NODE:
            break
        last, one = one, links[one]["second"]
        links[last]["second"] = links[last]["first"]
    return top


@compiled
def find_links(savings: Floats, nodes: Nodes, links: Links) -> None:
    """Find the alpha at which each split goes, in O(nodes log nodes)."""
    for node in range(len(nodes) - 1, -1, -1):
        if nodes[node]["n_splits"] == 0:
            continue
        left, right = node + 1, signed(nodes[node]["right"])
        below = merge_heaps(
            links,
            left if nodes[left]["n_splits"] > 0 else NO_NODE,
            right if nodes[right]["n_splits"] > 0 else NO_NODE,
        )
        saving, n_splits = savings[node], 1.0
        while below != NO_NODE and links[below]["alpha"] * n_splits > saving:
            saving += links[below]["alpha"] * links[below]["n_splits"]
            n_splits += links[below]["n_splits"]
            below = merge_heaps(links, links[below]["first"], links[below]["second"])
        links[node]["alpha"], links[node]["n_splits"] = saving / n_splits, n_splits
        links[node]["first"], links[node]["second"] = below, NO_NODE
    for node in range(1, len(nodes)):  # no split outlives its parent's
        parent_alpha = links[nodes[node]["parent"]]["alpha"]
        links[node]["alpha"] = min(links[node]["alpha"], parent_alpha)


def collapse_alphas(tree: Tree, savings: Floats) -> Floats:
    """Return the least alpha at which each node is no longer split; 0 for a leaf."""
    links = np.zeros(len(savings), LINK)
    find_links(savings, tree.nodes, links)
    return np.maximum(links["alpha"], 0.0)

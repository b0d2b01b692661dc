"""The splits that the folds of a fit chose at the top of their trees."""

from collections.abc import Iterator

import numpy as np

from cartlit.core.tree.nodes import Tree

N_PLACES = 7  # the root, its children and theirs
NO_COLUMN = -1


def _children(tree: Tree, node: int) -> list[int]:
    return [node + 1, int(tree.nodes["right"][node])]


def _primary(tree: Tree, node: int) -> np.void | None:
    record = tree.nodes[node]
    return tree.splits[record["first_split"]] if record["n_splits"] else None


def top_nodes(tree: Tree) -> Iterator[tuple[int, int]]:
    """Yield the place and number of each top node that is split, level by level.

    The root's place is 1, and the children of place k have 2k and 2k + 1.
    """
    found = [(1, 0)]
    for place, node in found:
        if place <= N_PLACES and tree.nodes["n_splits"][node]:
            yield place, node
            found += zip((2 * place, 2 * place + 1), _children(tree, node))


def _sides(tree: Tree, split: np.void) -> dict[int, int]:
    return dict(tree.levels[split["first_level"] :][: split["n_levels"]].tolist())


def fold_choices(tree: Tree, fold: Tree) -> list[tuple[int, int, float]]:
    """Return the place, column and cut of the fold's answer to each top node of `tree`.

    A fold has an answer where it chose the same columns as `tree` on the way there.
    """
    twins, choices = {1: 0}, []
    for place, node in top_nodes(tree):
        if place not in twins:
            continue
        own, other = _primary(tree, node), _primary(fold, twins[place])
        if own is None or other is None:
            choices.append((place, NO_COLUMN, np.nan))
            continue
        is_cut = not other["n_levels"] and other["threshold"] < np.inf
        choices.append(
            (place, other["column"], other["threshold"] if is_cut else np.nan)
        )
        if own["column"] == other["column"]:
            children = _children(fold, twins[place])
            ours, theirs = _sides(tree, own), _sides(fold, other)
            alike = [ours[level] == theirs[level] for level in ours.keys() & theirs]
            if 2 * sum(alike) < len(alike):  # the same groups, the other way round
                children.reverse()
            twins[2 * place], twins[2 * place + 1] = children
    return choices

# Generated from the chapter "A forest".
# Edit book/chapters/forests.ipynb, not this file.
"""Keep a forest's tree in few bytes, and get it back."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from cartlit.core.engine.prediction import ASK, Posts, Signposts, signposts
from cartlit.core.selection.shrinkage import own_values
from cartlit.core.sides import NO_SIDE
from cartlit.core.tree.nodes import NODE, TALLY, Tree, link_nodes
from cartlit.core.tree.splits import LEVEL, SPLIT, Levels, Splits
from cartlit.jit import Bytes, Floats, Ints, Matrix

__all__ = [
    "REBUILT",
    "RECORDS",
    "Details",
    "Routes",
    "can_end",
    "details_of",
    "narrowed",
    "routes_of",
    "rows_ending",
    "unpacked",
    "used_posts",
    "value_lines_of",
]


class Routes(NamedTuple):
    """What prediction needs. Only signposts that may `ASK` keep their `splits`."""

    posts: Posts
    answers: Bytes
    sources: Ints
    splits: Splits
    levels: Levels
    values: Matrix


def rows_ending(tree: Tree) -> Floats:
    """Return how many rows end in each node."""
    count = tree.nodes["count"]
    return count - np.bincount(tree.nodes["parent"][1:], count[1:], len(count))


def can_end(tree: Tree) -> np.ndarray:
    """Return which nodes a new row may end in."""
    return (tree.nodes["n_splits"] == 0) | (tree.nodes["fallback"] == NO_SIDE)


def value_lines_of(tree: Tree) -> tuple[Matrix, Ints]:
    """Return a table of predictions, and the line of each node that `can_end`."""
    values = own_values(tree, np.flatnonzero(can_end(tree)))
    if tree.n_classes == 0 or len(values) == 1:
        return values, np.arange(len(values))
    pure_line = (values == 1) @ np.arange(1, tree.n_classes + 1)
    is_mixed = pure_line == 0
    lines = np.where(is_mixed, tree.n_classes + is_mixed.cumsum(), pure_line) - 1
    return np.concatenate([np.eye(tree.n_classes), values[is_mixed]]), lines


def used_posts(tree: Tree, signs: Signposts) -> Ints:
    """Return the signposts of the inner nodes and of their surrogates."""
    surrogates = np.arange(len(tree.nodes), len(signs.posts))
    return np.r_[np.flatnonzero(tree.nodes["n_splits"]), surrogates]


def routes_of(tree: Tree) -> Routes:
    """Return a tree's signposts, closed up, and leading to its table of predictions."""
    signs, (values, lines) = signposts(tree), value_lines_of(tree)
    used = used_posts(tree, signs)
    renumbered = np.zeros(len(signs.posts) + len(tree.nodes), np.int32)
    renumbered[used], renumbered[~np.flatnonzero(can_end(tree))] = (
        np.arange(len(used)),
        ~lines,
    )
    posts = signs.posts.take(used)
    posts["next"] = renumbered[posts["next"]]
    asks = signs.answers[posts["first_answer"] + posts["n_posted"]] == ASK
    splits = tree.splits.take(signs.sources[used[asks]])
    sources, levels = asks.cumsum(dtype=np.int64) - 1, tree.levels
    if len(splits) == 0:
        sources, levels = sources[:0].copy(), levels[:0].copy()
    return Routes(posts, signs.answers, sources, splits, levels, values)


def narrowed(field: np.ndarray, may_round: bool) -> np.ndarray:
    """Return a field in its smallest type, or its one value if it has no other."""
    field = np.ascontiguousarray(field)
    if len(field) == 0 or (low := field.min()) == (high := field.max()):
        return field[:1].copy()
    if low >= 0 and high < 2**53 and (field == np.rint(field)).all():
        return field.astype(np.min_scalar_type(int(high)))
    with suppress(FloatingPointError), np.errstate(over="raise", under="raise"):
        return field.astype(np.float32 if may_round else np.float64)
    return field


RECORDS = {"nodes": NODE, "splits": SPLIT, "levels": LEVEL, "tallies": TALLY}
REBUILT = ("first_split", "right", "end", "parent", "first_level", "threshold")


class Details(NamedTuple):
    """The rest of a tree: how many there are of each record, and their fields."""

    sizes: list[int]
    fields: dict[str, np.ndarray]  # keyed by "part.name": skops saves no tuple keys
    n_classes: int
    values: Matrix | None


def details_of(tree: Tree) -> Details:
    """Return what `routes_of` leaves out."""
    fields = {
        (part, name): records[name]
        for part, records in zip(RECORDS, tree[:4])
        for name in records.dtype.names or ()
        if name not in REBUILT
    }
    fields["nodes", "count"] = rows_ending(tree)
    fields["nodes", "weight"] = tree.nodes["weight"] / tree.nodes["count"]
    narrow = {
        f"{part}.{name}": narrowed(field, part != "tallies")
        for (part, name), field in fields.items()
    }
    return Details([*map(len, tree[:4])], narrow, tree.n_classes, tree.values)


def unpacked(routes: Routes, details: Details) -> Tree:
    """Return the tree that was packed."""
    parts = {
        part: np.zeros(size, dtype)
        for (part, dtype), size in zip(RECORDS.items(), details.sizes)
    }
    for key, field in details.fields.items():
        part, name = key.split(".")
        parts[part][name] = field
    nodes, splits, levels, tallies = parts.values()
    link_nodes(nodes)
    nodes["first_split"] = nodes["n_splits"].cumsum() - nodes["n_splits"]
    splits["first_level"] = splits["n_levels"].cumsum() - splits["n_levels"]
    before = np.r_[0, nodes["count"].cumsum()]
    nodes["count"] = before[nodes["end"]] - before[:-1]
    nodes["weight"] *= nodes["count"]
    tree = Tree(nodes, splits, levels, tallies, details.n_classes, details.values)
    signs, cuts = signposts(tree), routes.posts["threshold"]
    sources = signs.sources[used_posts(tree, signs)]
    splits["threshold"][sources] = np.where(np.isnan(cuts), 0.0, cuts)
    if tree.n_classes == 0 and tree.values is None:
        nodes["value"][can_end(tree)] = routes.values[:, 0]
    return tree

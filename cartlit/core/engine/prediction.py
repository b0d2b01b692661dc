# Generated from the chapter "Predicting".
# Edit book/chapters/predicting.ipynb, not this file.
"""Drop many rows down a tree at once."""

from typing import Annotated, NamedTuple

import numpy as np

from cartlit.core.sides import LEFT, NO_SIDE, RIGHT
from cartlit.core.tree.nodes import Nodes, Tree
from cartlit.core.tree.splits import Levels, Splits, side_of
from cartlit.jit import (
    Bytes,
    IntMatrix,
    Ints,
    Table,
    compiled,
    inlined_kernel,
    kernel,
    signed,
    unsigned,
)

__all__ = [
    "ASK",
    "CUT_ANSWERS",
    "GROUP",
    "POSTED_PER_LEVEL",
    "SIGNPOST",
    "Posts",
    "Signposts",
    "answer_to",
    "descend",
    "end_nodes",
    "fill_signposts",
    "follow_posts",
    "post_question",
    "posted_side",
    "signposts",
]

# `next` has a signpost for each side, or ~node if the row ends there.
SIGNPOST = np.dtype(
    [
        ("threshold", np.float64),
        ("column", np.uint32),
        ("next", np.int32, (3,)),
        ("first_answer", np.uint32),
        ("n_posted", np.int32),
    ]
)
Posts = Annotated[np.ndarray, SIGNPOST, 1]


CUT_ANSWERS = np.array([0, LEFT, 0, RIGHT, 0, NO_SIDE], np.int8)


ASK = NO_SIDE + 1  # the answer that only the split itself knows


POSTED_PER_LEVEL = 32


@kernel
def posted_side(split: np.void, levels: Levels, value: float) -> int:
    """Return a value's side on a signpost, where low values always go left."""
    side = signed(side_of(split, levels, value))
    return side if side == NO_SIDE else side ^ split["low_side"]


@kernel
def post_question(
    post: np.void, split: np.void, levels: Levels, answers: Bytes, free: int
) -> int:
    """Write what a split asks, and return where `answers` is next free."""
    gap_side = posted_side(split, levels, np.nan)
    post["column"], post["threshold"] = split["column"], split["threshold"]
    post["first_answer"], post["n_posted"] = 2 * gap_side, 0
    if split["n_levels"] == 0:
        return free
    listed = levels[split["first_level"] :][: split["n_levels"]]
    n_posted = min(listed[-1]["level"] + 1, POSTED_PER_LEVEL * len(listed))
    post["threshold"], post["first_answer"], post["n_posted"] = np.nan, free, n_posted
    answers[free : free + n_posted + 2] = gap_side
    for own in listed:
        side = own["side"] ^ split["low_side"] if own["level"] < n_posted else ASK
        answers[free + min(own["level"], n_posted)] = side
    return free + n_posted + 2


class Signposts(NamedTuple):
    """The signposts, their answers, the split behind each, and if any is nominal."""

    posts: Posts
    answers: Bytes
    sources: Ints
    has_levels: bool


@compiled
def fill_signposts(
    nodes: Nodes, splits: Splits, levels: Levels, signs: Signposts
) -> int:
    """Write the signposts of every inner node, and return how many answers they use."""
    n_posts, free = len(nodes), len(CUT_ANSWERS)
    for node, record in enumerate(nodes):
        if record["n_splits"] == 0:
            continue
        left, right, first = node + 1, signed(record["right"]), record["first_split"]
        left = left if nodes[left]["n_splits"] > 0 else ~left
        right = right if nodes[right]["n_splits"] > 0 else ~right
        ways, place, last = (left, right, ~node), node, first + record["n_surrogates"]
        for source in range(first, last + 1):
            post, low_side = signs.posts[place], splits[source]["low_side"]
            free = post_question(post, splits[source], levels, signs.answers, free)
            post["next"][LEFT], post["next"][RIGHT] = ways[low_side], ways[1 - low_side]
            post["next"][NO_SIDE] = (
                n_posts if source < last else ways[record["fallback"]]
            )
            signs.sources[place] = source
            place, n_posts = n_posts, n_posts + (source < last)
    return free


def signposts(tree: Tree) -> Signposts:
    """Return the few bytes of each split that a row needs, packed for the cache."""
    n_posts = len(tree.nodes) + int(tree.nodes["n_surrogates"].sum())
    room = len(CUT_ANSWERS) + (POSTED_PER_LEVEL + 2) * int(
        tree.splits["n_levels"].sum()
    )
    posts, answers = np.empty(n_posts, SIGNPOST), np.empty(room, np.int8)
    answers[: len(CUT_ANSWERS)] = CUT_ANSWERS
    signs = Signposts(posts, answers, np.empty(n_posts, np.int64), len(tree.levels) > 0)
    n_answers = fill_signposts(tree.nodes, tree.splits, tree.levels, signs)
    return signs._replace(answers=answers[:n_answers].copy())


@inlined_kernel
def answer_to(post: np.void, answers: Bytes, value: float) -> int:
    """Return what a signpost adds to the outcome of its cut, with no `if` to guess."""
    level, n_posted = abs(value), float(post["n_posted"])
    place = signed(level if level < n_posted else n_posted) + np.isnan(value)
    return answers[post["first_answer"] + unsigned(place)]


@kernel
def follow_posts(
    table: Table,
    signs: Signposts,
    splits: Splits,
    levels: Levels,
    moving: IntMatrix,
    ends: Ints,
) -> None:
    """Write the node in which each row ends.

    Rows descend in groups, a step each in turn, so their waits for memory overlap.
    `moving` has room for the row and the signpost of each in a group.
    """
    cases, places = moving[0], moving[1]
    for first in range(0, len(ends), len(cases)):
        n_moving = unsigned(min(len(cases), len(ends) - first))
        for slot in range(signed(n_moving)):
            cases[slot], places[slot] = first + slot, 0
        while n_moving > 0:
            n_were_moving, n_moving = n_moving, unsigned(0)
            for turn in range(n_were_moving):
                case, place = unsigned(cases[turn]), unsigned(places[turn])
                post = signs.posts[place]
                value = table[case, post["column"]]
                side = int(value > post["threshold"])
                if signs.has_levels or np.isnan(value):
                    side += answer_to(post, signs.answers, value)
                    if side == ASK:
                        side = posted_side(splits[signs.sources[place]], levels, value)
                places[turn] = post["next"][unsigned(side)]
            for turn in range(n_were_moving):
                case, child = unsigned(cases[turn]), places[turn]
                ends[case], cases[n_moving], places[n_moving] = ~child, case, child
                n_moving += unsigned(child >= 0)


@compiled
def descend(
    table: Table,
    signs: Signposts,
    splits: Splits,
    levels: Levels,
    moving: IntMatrix,
    ends: Ints,
) -> None:
    """Let Python call `follow_posts`."""
    follow_posts(table, signs, splits, levels, moving, ends)


GROUP = 32


def end_nodes(tree: Tree, posts: Signposts, table: Table) -> Ints:
    """Return each row's leaf, or the inner node at which it stopped."""
    if len(tree.nodes) == 1:
        return np.zeros(len(table), np.int64)
    ends = np.empty(len(table), np.int64)
    descend(
        table, posts, tree.splits, tree.levels, np.empty((2, GROUP), np.int64), ends
    )
    return ends

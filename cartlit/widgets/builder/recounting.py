"""Grow a branch again by the tests that it has, from the rows that reach it now."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cartlit.core.engine.branch import GrownNodes
from cartlit.core.engine.columns import Columns
from cartlit.core.engine.entries import is_constant
from cartlit.core.engine.growing import join_pieces
from cartlit.core.engine.memory import Memory, new_memory
from cartlit.core.engine.tasks import grow_piece, grow_pieces, open_root
from cartlit.core.limits import Limits
from cartlit.core.settings import Settings
from cartlit.core.sides import LEFT, NO_SIDE, RIGHT, heavier_side
from cartlit.core.tree.editing import stack_records
from cartlit.core.tree.nodes import Tree
from cartlit.widgets.builder.choices import NodeChoices
from cartlit.widgets.builder.scans import Choice, Scan


class Recounted(NamedTuple):
    """A branch, and how many of its splits were dropped."""

    branch: Tree
    n_dropped: int

    @property
    def remark(self) -> str:
        """What a user should be told."""
        if self.n_dropped == 1:
            return "1 split no longer parted any rows, and was dropped."
        text = f"{self.n_dropped:,} splits no longer parted any rows, and were dropped."
        return text if self.n_dropped else ""


def recount(
    top: NodeChoices, tree: Tree, node: int, tests: Mapping[int, Choice]
) -> Recounted:
    """Grow the rows of `top` in the shape of a node's branch, split as in `tests`.

    The core is given each split in turn, and finds its surrogates and its children. A
    split that sends all rows one way gives its place to the branch on that side.
    """
    # Limits say which splits may be made, and these have been made already.
    settings = top.problem.settings._replace(
        limits=Limits(0.0), min_split_count=0.0, max_depth=Settings().max_depth
    )
    problem = top.problem._replace(settings=settings)
    origin, entries = top.sample.origin.copy(), top.sample.entries.copy()
    columns = top.sample._replace(origin=origin, entries=entries)
    waiting = [(node, open_root(problem, columns, top.depth))]
    n_splits, rights = int(tree.nodes["end"][node] - node) // 2, tree.nodes["right"]
    counts, pieces, leaves = tree.nodes["count"], [], []
    memory = new_memory(problem, columns, len(origin))
    while waiting:
        node, opened = waiting.pop()
        if node not in tests:
            leaves.append(opened)
            continue
        rows, children = slice(*opened.span[:2]), (node + 1, int(rights[node]))
        sample, test = (
            columns._replace(origin=origin[rows], entries=entries[:, rows]),
            tests[node],
        )
        choice = _on_these_rows(test, top, sample, memory)
        if not isinstance(choice, Choice):
            larger = heavier_side(counts[children[LEFT]], counts[children[RIGHT]], LEFT)
            waiting.append((children[larger if choice == NO_SIDE else choice], opened))
            continue
        piece, below = grow_piece(problem, columns, [opened], 0, choice, memory)
        pieces.append(_with_absent_levels(piece, choice, test))
        waiting += zip(children, sorted(below, key=lambda each: each.span[0]))
    n_dropped = n_splits - len(pieces)
    problem = problem._replace(settings=settings._replace(max_depth=0))
    pieces += grow_pieces(problem, columns, leaves, 1, lambda piece: None)
    return Recounted(join_pieces(problem, origin, pieces, None, []), n_dropped)


def _on_these_rows(
    test: Choice, top: NodeChoices, sample: Columns, memory: Memory
) -> Choice | int:
    """Return a test, scored on some rows; or if it parts none, the side they take."""
    problem, schema, column = top.problem, top.training.schema, test.column
    if is_constant(sample.entries[sample.places[column]]):  # which has no order to scan
        return test.view(schema).side_of(problem.table[sample.origin[0], column])
    scan = Scan(problem, schema, sample, column, test.gap_side, memory)
    choice = scan.again(test)
    if choice.gain > 0:  # which takes rows on both sides
        return choice
    left, right = map(len, scan.sides(choice))
    return choice if left and right else LEFT if left else RIGHT


def _with_absent_levels(piece: GrownNodes, given: Choice, test: Choice) -> GrownNodes:
    """List again the levels that have left a node, which keep their sides."""
    if not len(test.levels):
        return piece
    levels = np.union1d(given.levels, test.levels)
    piece.splits[["first_level", "n_levels"]][0] = len(piece.levels), len(levels)
    return piece._replace(levels=stack_records([piece.levels, levels]))

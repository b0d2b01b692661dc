"""Grow a tree with the book's plain grower, leaving one step of it to the reader."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cartlit.core.plain.flatten import flatten
from cartlit.core.plain.grower import Branch, grow_branch
from cartlit.core.plain.search import Question
from cartlit.core.problem import Problem
from cartlit.core.sides import LEFT, RIGHT
from cartlit.core.tree.nodes import Tree

Answer = Callable[..., Any]
#: Takes a node as CART splits it, and its rows. Gives its questions, and their sides.
Amendment = Callable[[Branch, np.ndarray], tuple[Sequence[Question], np.ndarray]]


def grow_scored(problem: Problem, **formulas: Any) -> Tree:
    """Return the tree that grows when these replace the criterion's own formulas."""
    problem = problem._replace(criterion=problem.criterion._replace(**formulas))
    return flatten(grow_branch(problem, np.arange(len(problem.table))), problem)


def grow_amended(problem: Problem, amend: Amendment) -> Tree:
    """Return the tree that grows when every split is amended before its rows go on."""
    one_level = problem._replace(settings=problem.settings._replace(max_depth=1))

    def grow(rows: np.ndarray, depth: int) -> Branch:
        node = grow_branch(one_level, rows, int(depth == problem.settings.max_depth))
        if not node.questions:
            return node
        questions, sides = amend(node, problem.table[rows])
        parts = rows[sides == LEFT], rows[sides == RIGHT]
        if not all(map(len, parts)):
            return Branch(rows, node.loss)
        children = [grow(part, depth + 1) for part in parts]
        return node._replace(questions=questions, children=children)

    return flatten(grow(np.arange(len(problem.table)), 0), problem)

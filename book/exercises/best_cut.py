"""Write `best_cut`, which solves {eq}`eq-regression-search` for one column, with every
weight 1. Return the point halfway between the two values of `x` that the cut parts.
**Check** compares it with the book's search, and then uses it at each node of a tree of
house prices.
"""

from collections.abc import Iterator

import numpy as np

from cartlit.core.criteria.registry import CRITERIA
from cartlit.core.limits import Limits
from cartlit.core.plain.grower import Branch
from cartlit.core.plain.search import Question, best_ordered, sides_taken
from cartlit.core.plain.sweep import new_search, row_lines, value_lines
from cartlit.core.tree.nodes import Tree
from cartlit.model.training import Training
from exercises.growing import Answer, grow_amended

FUNCTION, TABLE = "best_cut", "houses"
CAPTION = "The tree that your cuts grow"
STARTER = """def best_cut(x, y):
    # x and y are NumPy arrays, in no order. Values of x may repeat.
    values = np.unique(x)
    cuts = (values[:-1] + values[1:]) / 2
    return cuts[len(cuts) // 2]  # this is only the middle one"""


def solution(x: np.ndarray, y: np.ndarray) -> float:
    def loss(cut: float) -> float:
        sides = y[x <= cut], y[x > cut]
        return sum(((side - side.mean()) ** 2).sum() for side in sides)

    values = np.unique(x)
    return min((values[:-1] + values[1:]) / 2, key=loss)


def cases() -> Iterator[tuple[tuple, float]]:
    for listed in [
        ([1, 2, 3, 4], [0, 5, 5, 6]),
        (range(1, 11), [5.56, 5.7, 5.91, 6.4, 6.8, 7.05, 8.9, 8.7, 9, 9.05]),
        ([30, 10, 50, 20, 40], [2, 1, 9, 2, 3]),
        ([1, 2, 2, 2, 5], [0, 0, 9, 9, 8]),
        (range(8), [0, 0, 0, 0, 4, 4, 4, 12]),  # absolute error would cut at 3.5
        (range(8), [0, 1, 0, 1, 3, 2, 3, 5]),  # unweighted variances would cut at 6.5
        ([3, 8], [1, 2]),
    ]:
        x, y = np.array(listed, float)
        rows = row_lines(y, np.ones(len(y)), np.ones(len(y)), 0)
        search = new_search(y, rows, CRITERIA["squared_error"], Limits())
        yield (x, y), best_ordered(value_lines(x, rows), search).threshold


def grow(answer: Answer, training: Training) -> Tree:
    def amend(node: Branch, X: np.ndarray) -> tuple[list[Question], np.ndarray]:
        y = training.problem.targets.target[node.rows]
        questions = [Question(threshold=answer(X[:, 0], y))]
        return questions, sides_taken(X, questions, node.fallback)

    return grow_amended(training.problem, amend)

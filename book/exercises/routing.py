"""Write `route`, the chain of questions, for a node whose splits are all cuts.
**Check** compares it with this chapter's `route`, and then grows a tree of penguins
that have lost a quarter of their measurements. Your function sends every bird on from
every node.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cartlit.core.plain.grower import Branch
from cartlit.core.plain.search import Question, sides_taken
from cartlit.core.sides import LEFT, RIGHT
from cartlit.core.tree.nodes import Tree
from cartlit.model.training import Training
from exercises.growing import Answer, grow_amended

FUNCTION, TABLE = "route", "penguins with gaps"
CAPTION = "The tree that grows with your routing"
STARTER = """def route(row, splits, fallback):
    # Return a side: 0 for left, 1 for right. A gap in the row is np.nan.
    # splits is the primary split and then its surrogates, best first.
    # Values up to a threshold go to its low_side, and the others the other way.
    column, threshold, low_side = splits[0]
    return low_side if row[column] <= threshold else 1 - low_side  # and a gap?"""


def solution(row: np.ndarray, splits: list[tuple], fallback: int) -> int:
    for column, threshold, low_side in splits:
        if not np.isnan(row[column]):
            return low_side if row[column] <= threshold else 1 - low_side
    return fallback


def _listed(questions: Sequence[Question]) -> list[tuple]:
    return [(q.column, float(q.threshold), q.low_side) for q in questions]


def cases() -> Iterator[tuple[tuple, int]]:
    questions = [
        Question(column=1, threshold=5),
        Question(column=2, threshold=20, low_side=RIGHT),
        Question(column=0, threshold=1),
    ]
    gap = np.nan
    for row in np.array(
        [
            [2, 4, 10],
            [0, 6, 30],
            [2, 5, 10],
            [2, gap, 30],
            [0, gap, 20],
            [0, gap, gap],
            [2, gap, gap],
            [gap, 4, gap],
            [gap, gap, gap],
        ]
    ):
        for fallback in LEFT, RIGHT:
            (side,) = sides_taken(row[None], questions, fallback)
            yield (row, _listed(questions), fallback), side


def grow(answer: Answer, training: Training) -> Tree:
    def amend(node: Branch, X: np.ndarray) -> tuple[Sequence[Question], np.ndarray]:
        splits = _listed(node.questions)
        sides = np.array([answer(row, splits, node.fallback) for row in X])
        if not np.isin(sides, (LEFT, RIGHT)).all():
            raise ValueError("A side must be 0 or 1.")
        return node.questions, sides

    return grow_amended(training.problem, amend)

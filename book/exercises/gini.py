"""Write `gini`, the index of {eq}`eq-gini-index`, from the number of rows in each
class. **Check** compares it with this chapter's, and then grows a tree of penguins with
your function as its impurity. When it is right, try another impurity, such as `1 -
shares.max()`, and see what grows.
"""

from collections.abc import Iterator

import numpy as np

from cartlit.core.criteria.gini import NO_CONSTANTS, gini
from cartlit.core.tree.nodes import Tree
from cartlit.model.training import Training
from exercises.growing import Answer, grow_scored

FUNCTION, TABLE = "gini", "penguins"
CAPTION = "The tree that your impurity grows"
STARTER = """def gini(counts):
    # counts is a NumPy array with a number for each class, such as [5, 3, 0].
    shares = counts / counts.sum()
    return 2 * shares[0] * (1 - shares[0])  # this holds for two classes only"""


def solution(counts: np.ndarray) -> float:
    shares = counts / counts.sum()
    return 1 - (shares**2).sum()


def cases() -> Iterator[tuple[tuple, float]]:
    for listed in [4, 4], [9, 0], [9, 3], [5, 3, 0], [152, 68, 124], [1, 2, 3, 4], [7]:
        counts = np.array(listed, float)
        yield (counts,), gini(counts, counts.sum(), NO_CONSTANTS)


def grow(answer: Answer, training: Training) -> Tree:
    def impurity(sums: np.ndarray, weight: float, constants: np.ndarray) -> float:
        return answer(sums)

    def gain(left: np.ndarray, _: float, total: np.ndarray, *rest: object) -> float:
        before, *after = (n.sum() * answer(n) for n in (total, left, total - left))
        return before - sum(after)

    return grow_scored(training.problem, impurity=impurity, gain=gain)

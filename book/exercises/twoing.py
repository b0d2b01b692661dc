r"""Write `twoing`, the score $\Phi$ of {eq}`eq-twoing`, from the number of rows of each
class on each side. **Check** compares it with this chapter's `twoing_gain`, divided by
the node's weight. Then your score grows a tree that reads the ten digits of a faulty
display.
"""

from collections.abc import Iterator

import numpy as np

from cartlit.core.criteria.gini import NO_CONSTANTS
from cartlit.core.criteria.twoing import twoing_gain
from cartlit.core.tree.nodes import Tree
from cartlit.model.training import Training
from exercises.growing import Answer, grow_scored

FUNCTION, TABLE = "twoing", "digits"
CAPTION = "The tree that your score grows"
STARTER = """def twoing(left, right):
    # left and right are NumPy arrays with a number for each class.
    leanings = left / left.sum() - right / right.sum()
    return abs(leanings).max()  # this hears only one class"""


def solution(left: np.ndarray, right: np.ndarray) -> float:
    leanings = left / left.sum() - right / right.sum()
    p_left = left.sum() / (left.sum() + right.sum())
    return p_left * (1 - p_left) / 4 * abs(leanings).sum() ** 2


def cases() -> Iterator[tuple[tuple, float]]:
    for listed in [
        ([4, 0], [0, 4]),
        ([2, 2], [3, 3]),
        ([1, 0], [3, 4]),
        ([3, 3, 0, 0], [0, 0, 3, 3]),
        ([5, 1, 2], [1, 6, 9]),
        ([7, 0, 2, 4, 1], [1, 3, 2, 0, 6]),
    ]:
        left, right = np.array(listed, float)
        total = left + right
        gain = twoing_gain(left, left.sum(), total, total.sum(), NO_CONSTANTS)
        yield (left, right), gain / total.sum()


def grow(answer: Answer, training: Training) -> Tree:
    def gain(left: np.ndarray, _: float, total: np.ndarray, *rest: object) -> float:
        return total.sum() * answer(left, total - left)

    return grow_scored(training.problem, gain=gain)

r"""Write `association`, the $\lambda$ of {eq}`eq-surrogate-association`, from the way
that two splits send each row. **Check** compares it with this chapter's, and then grows
a tree of penguins that have lost a quarter of their measurements. Your function ranks
each node's surrogates and throws out those at or below zero, so it decides where the
birds with gaps go.
"""

from collections.abc import Iterator

import numpy as np

from cartlit.core.plain.grower import Branch
from cartlit.core.plain.search import Question, sides_taken
from cartlit.core.search.surrogates import association
from cartlit.core.sides import LEFT, NO_SIDE, RIGHT
from cartlit.core.tree.nodes import Tree
from cartlit.model.training import Training
from exercises.growing import Answer, grow_amended

FUNCTION, TABLE = "association", "penguins with gaps"
CAPTION = "The tree that grows with your surrogates"
STARTER = """def association(primary, surrogate):
    # Each is a NumPy array, which is True for the rows that the split sends left.
    agreement = (primary == surrogate).mean()
    return 0.0  # this trusts no surrogate"""


def solution(primary: np.ndarray, surrogate: np.ndarray) -> float:
    agreement = (primary == surrogate).mean()
    minority = min(primary.mean(), 1 - primary.mean())
    return (minority - (1 - agreement)) / minority


def cases() -> Iterator[tuple[tuple, float]]:
    for ways in [
        ("LLRR", "LLRR"),
        ("LLLLRRRR", "LLLRRRRR"),
        ("LLLLLLRR", "LLLLLLLL"),
        ("LLLRRRRR", "LLLLRRRR"),
        ("LLLLLRRR", "LLLLRRRR"),
        ("LLLLLLLR", "RRLLLLLR"),
    ]:
        primary, surrogate = (np.array(list(way)) == "L" for way in ways)
        agreement = (primary == surrogate).mean()
        expected = association(agreement, primary.sum(), (~primary).sum())
        yield (primary, surrogate), expected


def grow(answer: Answer, training: Training) -> Tree:
    def amend(node: Branch, X: np.ndarray) -> tuple[list[Question], np.ndarray]:
        primary, *surrogates = node.questions
        known = X[~np.isnan(X[:, primary.column])]
        sides, scored = sides_taken(known, [primary], NO_SIDE), []
        for each in surrogates:
            # As in the chapter, a row that it cannot place counts against a surrogate.
            own = sides_taken(known, [each], NO_SIDE)
            own = np.where(own == NO_SIDE, LEFT + RIGHT - sides, own)
            scored.append(each._replace(merit=answer(sides == LEFT, own == LEFT)))
        kept = sorted((q for q in scored if q.merit > 0), key=lambda q: -q.merit)
        return [primary, *kept], sides_taken(X, [primary, *kept], node.fallback)

    return grow_amended(training.problem, amend)

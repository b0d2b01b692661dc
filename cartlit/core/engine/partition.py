# Generated from the chapter "Sorting once".
# Edit book/chapters/sorting-once.ipynb, not this file.
"""Send a node's rows to its children, keeping every sorted column sorted."""

from typing import Annotated

import numpy as np

from cartlit.core.engine.entries import is_constant, look_ahead, pack, rank_of, row_of
from cartlit.core.sides import LEFT, RIGHT
from cartlit.jit import Bytes, IntMatrix, Ints, kernel, signed, unsigned

__all__ = ["Places", "deal_entries", "deal_sides", "partition"]

Places = Annotated[np.ndarray, np.uint32, 1]


@kernel
def deal_sides(
    sides: Bytes, origin: Ints, dealt: Ints, places: Places
) -> tuple[int, int]:
    """Copy `origin` into `dealt` as left, right and the rest; return the sides' sizes.

    Unless `places` is empty, it gets each row's number within its side times 4, plus 1
    on the left or 2 on the right.
    """
    n_left = n_right = 0
    for row in range(len(sides)):
        n_left += sides[row] == LEFT
        n_right += sides[row] == RIGHT
    if n_left + n_right == len(sides):  # the commonest case
        on_right = unsigned(0)
        for row in range(len(sides)):
            is_right = unsigned(sides[row])  # LEFT is 0 and RIGHT is 1
            to_left, to_right = unsigned(row) - on_right, unsigned(n_left) + on_right
            dealt[to_right if is_right else to_left] = origin[row]
            if len(places) > 0:
                number = on_right if is_right else to_left
                places[row] = unsigned(4) * number + is_right + unsigned(1)
            on_right += is_right
        return n_left, n_right
    left, right, rest = 0, n_left, n_left + n_right
    for row in range(len(sides)):
        is_left, is_right = int(sides[row] == LEFT), int(sides[row] == RIGHT)
        place = left if is_left else (right if is_right else rest)
        dealt[unsigned(place)] = origin[row]
        if len(places) > 0:
            places[row] = 4 * (place - is_right * n_left) + is_left + 2 * is_right
        left, right, rest = (
            left + is_left,
            right + is_right,
            rest + 1 - is_left - is_right,
        )
    return n_left, n_right


@kernel
def deal_entries(column: Ints, places: Places, left: Ints, right: Ints) -> None:
    """Deal a column's entries, in order and renumbered, into `left` and `right`.

    Each entry is written to both, and only the proper one moves on, so there is no
    branch to mispredict. Both need a spare slot. `left` may be `column` itself.
    """
    on_left = on_right = unsigned(0)  # unsigned: spares a test for negative indices
    for position, packed in enumerate(column):
        look_ahead(column, position, places)
        place = signed(places[row_of(packed)])
        left[on_left] = right[on_right] = pack(rank_of(packed), place >> 2)
        on_left += unsigned(place & 1)
        on_right += unsigned(place >> 1 & 1)


@kernel
def partition(
    entries: IntMatrix, start: int, places: Places, sizes: tuple[int, int], spare: Ints
) -> None:
    """Rearrange a node's entries so that each child's are a sorted slice of them."""
    for place in range(len(entries)):
        column = entries[place, start : start + len(places)]
        if is_constant(column):
            continue  # it stays constant below, so its rows are never read again
        deal_entries(column, places, column, spare)
        right = column[sizes[0] :]
        for position in range(sizes[1]):
            right[position] = spare[position]

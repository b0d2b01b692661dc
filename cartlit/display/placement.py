"""Compute the coordinates of cards and edges, for either orientation of a tree.

*Along* is the direction in which depth increases, and *across* is the other one.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from cartlit.display.cards import Card
from cartlit.display.layout import centres
from cartlit.display.scene import Scene
from cartlit.display.text import px

SPACING = 8
CURVE_LENGTH = 36
MAX_EDGE_WIDTH = 18


class Extent(NamedTuple):
    """The size of a card: across with its label, and along for each of the two."""

    across: float
    label: float
    box: float


def measure_card(card: Card, is_horizontal: bool) -> Extent:
    """Return the extent of `card` in one orientation."""
    if is_horizontal:
        height = card.height + 4  # a folded branch's stack shows below its box
        return Extent(max(height, card.label_height), card.label_width, card.width)
    return Extent(max(card.width, card.label_width), card.label_height, card.height)


class Placement:
    """The coordinates of a scene's cards, from (0, 0) to (`width`, `height`)."""

    def __init__(self, scene: Scene, cards: dict[int, Card], is_horizontal: bool):
        self._scene, self._cards, self._is_horizontal = scene, cards, is_horizontal
        self._extents = {
            node: measure_card(card, is_horizontal) for node, card in cards.items()
        }
        sizes = {node: extent.across for node, extent in self._extents.items()}
        across = centres(sizes, scene.children, SPACING)
        low = min(across[node] - sizes[node] / 2 for node in cards)
        high = max(across[node] + sizes[node] / 2 for node in cards)
        self._across = {node: centre - low for node, centre in across.items()}

        lengths = np.zeros((max(map(self._get_depth, cards)) + 1, 2))
        for node, extent in self._extents.items():
            depth = self._get_depth(node)
            lengths[depth] = np.maximum(lengths[depth], (extent.label, extent.box))
        lengths[1:, 0] += CURVE_LENGTH
        offsets = list(accumulate(lengths.ravel().tolist()))
        # By depth: where the boxes start, and where the longest ends.
        self._starts, self._ends = offsets[::2], offsets[1::2]
        self.width, self.height = self._to_point(high - low, offsets[-1])

    def _get_depth(self, node: int) -> int:
        nodes = self._scene.nodes
        return nodes[node].depth - nodes[self._scene.root].depth

    def _to_point(self, across: float, along: float) -> tuple[float, float]:
        return (along, across) if self._is_horizontal else (across, along)

    def locate_card(self, node: int) -> tuple[float, float]:
        """Return the middle of the top of a node's box."""
        x, y = self._to_point(self._across[node], self._starts[self._get_depth(node)])
        card = self._cards[node]
        return (
            (x + card.width / 2, y - card.height / 2) if self._is_horizontal else (x, y)
        )

    def compute_edge_width(self, child: int) -> float:
        """Return the stroke width of the edge to `child`, by its fraction of rows."""
        nodes, root = self._scene.nodes, self._scene.root
        return max(1.5, MAX_EDGE_WIDTH * nodes[child].count / (nodes[root].count or 1))

    def build_edge_path(self, parent: int, child: int) -> str:
        """Return an edge's path data, which curves only where there is no text."""
        first, second = self._scene.children[parent]
        sibling, sign = (second, -1) if child == first else (first, 1)
        # Side by side, the two edges are as wide as the one that they came from.
        source = self._across[parent] + sign * self.compute_edge_width(sibling) / 2
        target, depth = self._across[child], self._get_depth(parent)
        bend = self._ends[depth]
        points = [
            (source, self._starts[depth] + self._extents[parent].box - 1),
            (source, bend),
            (source, bend + 0.7 * CURVE_LENGTH),
            (target, bend + 0.3 * CURVE_LENGTH),
            (target, bend + CURVE_LENGTH),
            (target, self._starts[depth + 1] - self._extents[child].label),
        ]
        pairs = (" ".join(map(px, self._to_point(*point))) for point in points)
        return "M{}L{}C{} {} {}L{}".format(*pairs)

# Generated from the chapter "A loss of your own".
# Edit book/chapters/adding-a-criterion.ipynb, not this file.
"""Gini with a cost on each pair of classes."""

from cartlit.jit import Floats, Matrix, formula

__all__ = ["cost_gini", "cost_gini_gain"]


@formula
def cost_gini(sums: Floats, weight: float, costs: Matrix) -> float:
    """Return the expected cost of giving one draw from a node another's class."""
    expected = 0.0
    for j in range(len(sums)):
        for k in range(len(sums)):
            expected += costs[j, k] * sums[j] * sums[k]
    return expected / (weight * weight)


@formula
def cost_gini_gain(
    left: Floats, left_weight: float, total: Floats, weight: float, costs: Matrix
) -> float:
    """Return the fall in weight times `cost_gini`, which can be negative."""
    left_share = left_weight / weight
    saved = 0.0
    for j in range(len(total)):
        surplus = left[j] - left_share * total[j]
        for k in range(len(total)):
            saved -= costs[j, k] * surplus * (left[k] - left_share * total[k])
    return saved / (left_share * (weight - left_weight))

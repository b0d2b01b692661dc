# Generated from the chapter "A loss of your own".
# Edit book/chapters/adding-a-criterion.ipynb, not this file.
"""The criteria, by the names that the estimators take."""

from cartlit.core.criteria.absolute import absolute_error, weighted_median
from cartlit.core.criteria.cost_gini import cost_gini, cost_gini_gain
from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.entropy import entropy, entropy_gain
from cartlit.core.criteria.orders import lower_classes, superclasses
from cartlit.core.criteria.poisson import poisson_deviance, poisson_gain
from cartlit.core.criteria.twoing import ordered_twoing_gain, twoing_gain

__all__ = ["CRITERIA", "SYMMETRIC_GINI"]

CRITERIA = {
    "gini": Criterion(has_classes=True),
    "entropy": Criterion(True, entropy_gain, entropy),
    "twoing": Criterion(True, twoing_gain, orders=superclasses),
    "ordered_twoing": Criterion(True, ordered_twoing_gain, orders=lower_classes),
    "squared_error": Criterion(has_classes=False, is_shiftable=True),
    "absolute_error": Criterion(
        has_classes=False,
        leaf_value=weighted_median,
        row_loss=absolute_error,
        is_shiftable=True,
        has_sums=False,
    ),
    "poisson": Criterion(False, poisson_gain, row_loss=poisson_deviance),
}
SYMMETRIC_GINI = Criterion(True, cost_gini_gain, cost_gini)

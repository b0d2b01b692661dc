"""Warning classes, one per cause, so that a single cause can be filtered."""

import sys
import traceback
import warnings


class CartlitWarning(UserWarning):
    """The base class of every cartlit warning."""


class SingleLeafWarning(CartlitWarning):
    """The fitted tree has no split."""


class DuplicateRowsWarning(CartlitWarning):
    """A fifth or more of the rows are assumed to be duplicates."""


class OutOfBagWarning(CartlitWarning):
    """Some rows were drawn by every tree, and have no out-of-bag prediction."""


class EmptyLeafWarning(CartlitWarning):
    """`refitted` got no rows for some leaves."""


class DroppedRowsWarning(CartlitWarning):
    """Rows were left out, such as those with a missing target."""


class ColumnTypeWarning(CartlitWarning):
    """A text column that looks numeric or temporal is treated as categorical."""


class SimilarCategoriesWarning(CartlitWarning):
    """Two categories differ only in spelling details, such as case."""


class UnseenCategoryWarning(CartlitWarning):
    """A category or class did not occur in the training data."""


class MissingColumnWarning(CartlitWarning):
    """A column that the model uses is missing in every row of a large batch."""


class FeatureNamesWarning(CartlitWarning):
    """`X` has no column names, but the training data had."""


class NumbaVersionWarning(CartlitWarning):
    """The installed numba is not a tested version, so the engine is slower."""


class UnsavedParameterWarning(CartlitWarning):
    """`save` omitted a parameter that JSON cannot represent."""


def warn(message: str, category: type[Warning]) -> None:
    """Warn from the nearest caller outside cartlit, however deep the call."""
    level = 1
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_globals.get("__name__", "").partition(".")[0] != "cartlit":
            break
        level += 1
    warnings.warn(message, category, stacklevel=level)

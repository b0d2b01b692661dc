"""Reasons that add up to an estimator's predictions."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from cartlit.estimators.state import FittedState
from cartlit.model.fitted import Fitted
from cartlit.model.reasons import mean_expected_value, mean_shapley_values

# A row visits every node, so it is worth threads as soon as many predictions are.
_PREDICTIONS_PER_ROW = 128


class ReasonsMixin:
    """Shapley values, for a host that predicts the mean of its `_members`."""

    if TYPE_CHECKING:

        def _encode(self, X: Any) -> np.ndarray: ...
        def _threads_for(self, n_rows: int) -> int: ...
        def _members(self) -> Iterable[Fitted]: ...

    def shap_values(self, X: Any) -> np.ndarray:
        """Return each column's part in each row's prediction: its Shapley value.

        The array is rows by columns, in the order seen in `fit`, and then by classes or
        targets if there are several. Summed over the columns and added to
        `expected_value_`, it gives `predict_proba` for classes, or else `predict`.

        The values are exact, and path-dependent: at a split on a column that is left
        out, a row is shared as the training weight was. That counts `sample_weight`,
        `frequency`, priors and exposure, but not `costs`. A surrogate's decision is
        credited to the column that it stands in for, and so a gap can earn credit.
        """
        table = self._encode(X)
        n_threads = self._threads_for(len(table) * _PREDICTIONS_PER_ROW)
        return mean_shapley_values(table, self._members(), n_threads)

    @property
    def expected_value_(self) -> np.ndarray | float:
        """The training rows' weighted mean prediction, where `shap_values` start."""
        return mean_expected_value(self._members())


class TreeReasonsMixin(FittedState, ReasonsMixin):
    """Shapley values for a single tree."""

    def _members(self) -> Iterable[Fitted]:
        yield self.fitted_

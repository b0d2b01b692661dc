"""The classification forest and the regression forest."""

from typing import Any, Self

import numpy as np

from cartlit.core.criteria.costs import least_cost_class
from cartlit.core.criteria.criterion import Criterion
from cartlit.estimators.classifier import CARTClassifier
from cartlit.estimators.forest_base import BaseForest
from cartlit.estimators.regressor import CARTRegressor
from cartlit.estimators.scoring import Classifying, Regressing


class CARTForestClassifier(Classifying, BaseForest):
    """A random forest that takes a table as it comes, with text and gaps.

    The parameters that are not listed are those of `CARTClassifier`. The trees are not
    pruned. Their probabilities are averaged, and `costs` are applied to the average.

    Parameters
    ----------
    n_estimators : int
        How many trees to grow.
    max_features : int, float, "sqrt", "log2" or None
        How many columns each node searches.
    min_samples_leaf : int or float
        The fewest rows on each side of a split. A row that is drawn twice counts twice.
    bootstrap : bool
        Give each tree its own draw of the rows, with replacement.
    max_samples : int or float, optional
        How many rows are drawn, or what share; by default as many as there are.
    oob_score : bool
        Predict each training row by the trees that did not draw it; see `oob_score_`,
        which weights rows as the fit does. It is NaN if over 5% of the rows were drawn
        by every tree. Asking for it does not change the forest.
    oob_importance : bool
        Shuffle each column among those rows; see `importance_table`.
    max_surrogates : int
        Surrogates are kept only if the table has gaps, and then only for a column that
        has some, or has levels that a node did not see. Any other gap takes the
        heavier side.
    n_jobs : int, optional
        Jobs for the trees, as in joblib, and threads for prediction. The forest does
        not depend on it.
    random_state : int, RandomState or None
        Seeds the draws of rows and of columns.

    Examples
    --------
    >>> from cartlit import CARTForestClassifier
    >>> X = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["green", None]] * 10
    >>> forest = CARTForestClassifier(10).fit(X, ["yes", "yes", "no", "no"] * 10)
    >>> forest.predict([["red", 2.0]]).tolist()
    ['yes']
    """

    _tree_class = CARTClassifier

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str | Criterion = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 3,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        min_impurity: float = 0.0,
        max_leaf_nodes: int | None = None,
        max_features: float | str | None = "sqrt",
        bootstrap: bool = True,
        max_samples: float | None = None,
        oob_score: bool = False,
        oob_importance: bool = False,
        monotonic_cst: Any = None,
        class_weight: Any = None,
        priors: Any = None,
        costs: Any = None,
        cost_method: str = "altered_priors",
        categorical_features: Any = None,
        missing: str = "surrogate",
        max_surrogates: int = 5,
        surrogate_rows: str = "primary",
        discount_levels: bool = True,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        frequency: Any = None,
        groups: Any = None,
    ) -> Self:
        """Grow the trees. The arguments are as in `CARTClassifier.fit`.

        Duplicates, or the rows of one of `groups`, are drawn together, and so are out
        of bag together.
        """
        return self._fit(X, y, sample_weight, frequency, None, groups)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the mean of the trees' probabilities, with priors and no costs."""
        return self._values(X)

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's class of least expected cost."""
        return self.classes_.take(self._predicted_classes(X))

    def _predicted_classes(self, X: Any) -> np.ndarray:
        return least_cost_class(self._values(X), self._fitted.risk.costs)

    @property
    def oob_decision_function_(self) -> np.ndarray:
        """Each training row's out-of-bag probabilities; NaN if it has none."""
        return self._out_of_bag(self.fitted_.oob_values)


class CARTForestRegressor(Regressing, BaseForest):
    """A random forest for one number, for several, or for counts with an exposure.

    The parameters are those of `CARTForestClassifier`, less the four about classes,
    and with the `criterion` of `CARTRegressor`. By default a node searches half of the
    columns, and a leaf has five rows.
    """

    _tree_class = CARTRegressor

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str | Criterion = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 5,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        min_impurity: float = 0.0,
        max_leaf_nodes: int | None = None,
        max_features: float | str | None = 0.5,
        bootstrap: bool = True,
        max_samples: float | None = None,
        oob_score: bool = False,
        oob_importance: bool = False,
        monotonic_cst: Any = None,
        categorical_features: Any = None,
        missing: str = "surrogate",
        max_surrogates: int = 5,
        surrogate_rows: str = "primary",
        discount_levels: bool = True,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        frequency: Any = None,
        exposure: Any = None,
        groups: Any = None,
    ) -> Self:
        """Grow the trees. The arguments are as in `CARTRegressor.fit`."""
        return self._fit(X, y, sample_weight, frequency, exposure, groups)

    def predict(self, X: Any) -> np.ndarray:
        """Return the mean of the trees' predictions."""
        return _flattened(self._values(X))

    @property
    def oob_prediction_(self) -> np.ndarray:
        """Each training row's out-of-bag prediction; NaN if it has none."""
        return _flattened(self._out_of_bag(self.fitted_.oob_values))


def _flattened(values: np.ndarray) -> np.ndarray:
    return values if values.shape[1] > 1 else values.ravel()

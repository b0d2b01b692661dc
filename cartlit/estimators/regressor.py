"""The regression tree."""

from typing import Any, Self

from cartlit.core.criteria.criterion import Criterion
from cartlit.estimators.base import BaseCART
from cartlit.estimators.scoring import Regressing


class CARTRegressor(Regressing, BaseCART):
    """A regression tree that takes a table as it comes, with text and gaps.

    The other parameters are those of `CARTClassifier`, less the four about classes.
    Subtrees are always judged by the criterion's own loss, and folds are not
    stratified.

    Parameters
    ----------
    criterion : {"squared_error", "absolute_error", "poisson"} or Criterion
        The loss to reduce. Leaves predict the weighted mean or median; or, for counts
        of events, a rate per unit of `exposure`. Under squared error, `y` may have a
        column for each of several targets.

    Examples
    --------
    >>> from cartlit import CARTRegressor
    >>> model = CARTRegressor(max_depth=1).fit([[1], [2], [8], [9]], [1, 2, 10, 12])
    >>> model.predict([[0], [7]]).tolist()
    [1.5, 11.0]
    """

    def __init__(
        self,
        *,
        criterion: str | Criterion = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float | str | None = None,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        min_impurity: float = 0.0,
        max_leaf_nodes: int | None = None,
        max_features: float | str | None = None,
        monotonic_cst: Any = None,
        categorical_features: Any = None,
        missing: str = "surrogate",
        max_surrogates: int = 5,
        max_competitors: int = 0,
        surrogate_rows: str = "primary",
        discount_levels: bool = True,
        prune: str | bool | None = "auto",
        ccp_alpha: float | None = None,
        prune_risk: str = "auto",
        shrinkage: float | str | None = None,
        cv: Any = None,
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
        exposure: Any = None,
    ) -> Self:
        """Grow the tree and prune it, as `CARTClassifier.fit` does.

        Parameters
        ----------
        exposure : array-like, optional
            Under `criterion="poisson"`, for how long each row's count was taken.
        """
        return self._fit(X, y, groups, sample_weight, frequency, exposure)

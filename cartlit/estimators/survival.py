"""The survival tree."""

from typing import Any, cast

import numpy as np
from sklearn.utils import RegressorTags, Tags

from cartlit.core.lifetimes.concordance import concordance
from cartlit.estimators.base import BaseCART
from cartlit.estimators.parameters import SURVIVAL
from cartlit.estimators.scoring import scored
from cartlit.model.rates import Lifetimes
from cartlit.tables import check_aligned
from cartlit.tables.responses import encode_lifetimes


class CARTSurvival(BaseCART):
    """LeBlanc and Crowley's relative-risk tree, for lifetimes that may be censored.

    `y` has two columns: the time, and then 1 if the event came at that time or 0 if
    the row was censored. A structured array as in scikit-survival will do too.
    `predict` gives the relative risk, which is 1 for the table as a whole. The
    parameters are those of `CARTRegressor`, less `criterion`.

    Examples
    --------
    >>> from cartlit import CARTSurvival
    >>> X, y = [[0], [0], [1], [1]], [[1, 1], [2, 1], [8, 1], [9, 0]]
    >>> model = CARTSurvival().fit(X, y)
    >>> model.predict_survival([[0], [1]], times=[1, 8]).tolist()
    [[0.5, 0.0], [1.0, 0.5]]
    """

    criterion = SURVIVAL

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float | None = None,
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
        prune: str | None = "auto",
        ccp_alpha: float | None = None,
        prune_risk: str = "auto",
        shrinkage: float | str | None = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # `predict` returns a number, which is all that `partial_dependence` needs.
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        tags.target_tags.required = True
        return tags

    def predict_survival(self, X: Any, times: Any) -> np.ndarray:
        """Return each row's chance of lasting past each of `times` (the columns).

        This is the Kaplan-Meier curve of the row's leaf. Past the leaf's last training
        row it stays level, and so is too hopeful.
        """
        asked = np.atleast_1d(times)
        if asked.ndim != 1 or asked.dtype.kind not in "iuf" or not (asked >= 0).all():
            raise ValueError(f"times must be numbers of at least 0, not {times!r}.")
        return cast(Lifetimes, self.fitted_.outcome).survival_at(self.apply(X), asked)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return Harrell's concordance: 0.5 for guessing, and 1 for a perfect order."""
        check_aligned(X, y=y, sample_weight=sample_weight)
        risk = self.predict(X)
        lifetimes = encode_lifetimes(y, len(risk))
        rows, weight = scored(lifetimes, sample_weight)
        time, event = lifetimes[rows].T
        found = concordance(time, event, risk[rows], weight)
        if np.isnan(found):
            raise ValueError(
                "Concordance needs an event that another row outlasts, and y has none."
            )
        return found

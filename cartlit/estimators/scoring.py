"""What classifiers share, and what regressors do, be they trees or forests."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import d2_tweedie_score, r2_score
from sklearn.utils import Tags

from cartlit.exceptions import UnseenCategoryWarning, warn
from cartlit.model.target import Target
from cartlit.model.values import list_some
from cartlit.tables import check_aligned, encode_weights, match_classes, scored_rows
from cartlit.tables.new_data import check_exposure, encode_target
from cartlit.tables.responses import encode_counts


def scored(
    truth: np.ndarray, sample_weight: Any, exposure: np.ndarray | None = None
) -> tuple[Any, np.ndarray]:
    """Return an index of the rows that can be scored, and their weights."""
    if truth.ndim == 2:
        truth = truth.sum(axis=1)  # NaN if any of a row's targets is missing
    weight = encode_weights(sample_weight, len(truth), "sample_weight")
    usable = scored_rows(truth, weight, exposure)
    rows = slice(None) if usable is None else usable
    return rows, (np.ones(len(truth)) if weight is None else weight)[rows]


def scored_counts(
    y: Any, sample_weight: Any, exposure: Any, n_rows: int
) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray]:
    """Return what `scored` does, and then those rows' events and exposures."""
    events, times = encode_counts(y, 1 if exposure is None else exposure, n_rows)
    rows, weight = scored(events, sample_weight, times)
    return rows, weight, events[rows], times[rows]


def encoded_score(
    target: Target, truth: np.ndarray, predicted: np.ndarray, weight: np.ndarray
) -> float:
    """Return the accuracy, the deviance explained or R², as suits the target."""
    if target.classes is not None:
        return float(np.average(truth == predicted, weights=weight))
    if target.criterion == "poisson":
        return float(d2_tweedie_score(truth, predicted, sample_weight=weight, power=1))
    return float(r2_score(truth, predicted, sample_weight=weight))


class Classifying(ClassifierMixin):
    """A classifier's classes and its score."""

    fitted_: Any
    predict_proba: Callable[..., np.ndarray]
    _predicted_classes: Callable[..., np.ndarray]

    @property
    def classes_(self) -> np.ndarray:
        """The class labels, sorted, in the order of `predict_proba`'s columns."""
        return cast(np.ndarray, self.fitted_.target.classes)

    @property
    def n_classes_(self) -> int:
        """The number of classes."""
        return len(self.classes_)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy.

        `y` and the weights are read as in `fit`, so rows without a target are left
        out, with a warning. A class that `fit` never saw is a mistake, with a warning.
        """
        check_aligned(X, y=y, sample_weight=sample_weight)
        predicted = self._predicted_classes(X)
        truth, unknown = match_classes(y, len(predicted), self.classes_)
        if unknown:
            warn(
                f"Classes not seen in training count as mistakes: y has "
                f"{list_some(unknown)}, and the model has "
                f"{list_some(self.classes_.tolist())}.",
                UnseenCategoryWarning,
            )
        rows, weight = scored(truth, sample_weight)
        return encoded_score(self.fitted_.target, truth[rows], predicted[rows], weight)

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """Return the natural logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class Regressing(RegressorMixin):
    """A regressor's score."""

    fitted_: Any
    criterion: Any
    predict: Callable[..., np.ndarray]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self.criterion == "squared_error"
        tags.target_tags.positive_only = self.criterion == "poisson"
        return tags

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, exposure: Any = None
    ) -> float:
        """Return R², as a mean over the targets; for counts, the deviance explained.

        `y` and the weights are read as in `fit`, so rows without a target are left
        out, with a warning. A model that was fitted with `exposure` needs it here.
        """
        check_aligned(X, y=y, sample_weight=sample_weight, exposure=exposure)
        target, predicted = self.fitted_.target, self.predict(X)
        if target.criterion == "poisson":
            return self._score_rates(predicted, y, sample_weight, exposure)
        check_exposure(target, exposure)
        truth = encode_target(target, y, len(predicted))
        rows, weight = scored(truth, sample_weight)
        return encoded_score(target, truth[rows], predicted[rows], weight)

    def _score_rates(
        self, rates: np.ndarray, y: Any, sample_weight: Any, exposure: Any
    ) -> float:
        if exposure is None and self.fitted_.target.has_exposure:
            raise ValueError(
                "This model predicts rates, so score needs the exposure of y's counts. "
                "In a search, route it with set_score_request(exposure=True)."
            )
        rows, weight, events, times = scored_counts(
            y, sample_weight, exposure, len(rates)
        )
        if not events.any():
            raise ValueError("y has no events at all, so there is nothing to explain.")
        own, weight = events / times, weight * times
        return encoded_score(self.fitted_.target, own, rates[rows], weight)

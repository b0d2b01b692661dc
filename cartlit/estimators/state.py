"""An estimator's fitted state, which is a single object."""

from typing import Any, Generic, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from cartlit.core.tree.nodes import Tree
from cartlit.estimators.parameters import count_threads
from cartlit.model.fitted import Fitted
from cartlit.model.forest import FittedForest
from cartlit.tables import encode_table

F = TypeVar("F", Fitted, FittedForest)


class Estimator(BaseEstimator, Generic[F]):
    """Holds all that a fit learns, and shows it under scikit-learn's names."""

    _fitted: F
    n_jobs: int | None

    def _keep_parameters(self, arguments: dict[str, Any]) -> None:
        """Store the arguments of `__init__` untouched, as scikit-learn requires."""
        for name, value in arguments.items():
            if name != "self":
                setattr(self, name, value)

    def __getstate__(self) -> dict[str, Any]:
        # skops rejects a dict's tuple keys, as in `costs`, and corrupts boolean ones.
        state = super().__getstate__()
        dict_items = {k: list(v.items()) for k, v in state.items() if type(v) is dict}
        return state | dict_items | {"_dict_names": list(dict_items)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        dicts = {name: dict(state[name]) for name in state.pop("_dict_names", ())}
        super().__setstate__(state | dicts)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    @property
    def fitted_(self) -> F:
        """All that `fit` learnt."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet. Call fit first."
            )
        return self._fitted

    @property
    def n_features_in_(self) -> int:
        """The number of columns seen in `fit`."""
        return len(self.fitted_.schema.columns)

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The names of the columns seen in `fit`, if they had names."""
        if not self.fitted_.schema.named:
            raise AttributeError("The model was fitted on columns without names.")
        return np.array(self.fitted_.schema.names, object)


class FittedState(Estimator[Fitted]):
    """The state of one tree."""

    @property
    def tree_(self) -> Tree:
        """The tree in use, as the arrays of `cartlit.core.tree`."""
        return self.fitted_.tree

    def _threads_for(self, n_rows: int) -> int:
        return count_threads(self.n_jobs) if n_rows > 2**14 else 1

    def _encode(self, X: Any) -> np.ndarray:
        fitted = self.fitted_
        return encode_table(
            X,
            fitted.schema,
            type(self).__name__,
            fitted.used_columns,
            self._threads_for,
            allow_empty=True,
        )

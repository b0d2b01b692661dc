"""Open a saved model."""

from os import PathLike
from typing import Any

from cartlit.estimators.classifier import CARTClassifier
from cartlit.estimators.forests import CARTForestClassifier, CARTForestRegressor
from cartlit.estimators.regressor import CARTRegressor
from cartlit.estimators.survival import CARTSurvival
from cartlit.export import saved, saved_forest
from cartlit.model.fitted import Fitted
from cartlit.model.forest import FittedForest


def load(path: str | PathLike[str]) -> Any:
    """Return the tree or forest that `save` wrote, running no code from the file.

    Raises a ValueError if the file is cut short, edited, or of a newer format.
    """
    fitted, parameters = saved.load(path, _read)
    model = _estimator_for(fitted)
    if unknown := parameters.keys() - model.get_params().keys():
        raise ValueError(f"Cannot load {path}: unknown parameter {min(unknown)!r}.")
    model.set_params(**parameters)._fitted = fitted
    return model


def _read(model: dict[str, Any]) -> Fitted | FittedForest:
    return (saved_forest.read_forest if "trees" in model else saved.read_fitted)(model)


def _estimator_for(fitted: Fitted | FittedForest) -> Any:
    has_classes = fitted.target.classes is not None
    if isinstance(fitted, FittedForest):
        return CARTForestClassifier() if has_classes else CARTForestRegressor()
    if fitted.target.times is not None:
        return CARTSurvival()
    return CARTClassifier() if has_classes else CARTRegressor()

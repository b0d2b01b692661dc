"""The estimators: parameters, then calls into the core."""

from cartlit.core.criteria.criterion import Criterion
from cartlit.core.engine import curve  # noqa: F401
from cartlit.estimators.classifier import CARTClassifier
from cartlit.estimators.forests import CARTForestClassifier, CARTForestRegressor
from cartlit.estimators.loading import load
from cartlit.estimators.regressor import CARTRegressor
from cartlit.estimators.survival import CARTSurvival
from cartlit.jit import compile_engine

# `compile_engine` sees only what has been imported: with `curve`, the whole engine.
__all__ = [
    "CARTClassifier",
    "CARTForestClassifier",
    "CARTForestRegressor",
    "CARTRegressor",
    "CARTSurvival",
    "Criterion",
    "compile_engine",
    "load",
]

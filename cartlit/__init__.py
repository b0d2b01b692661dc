"""Classification and regression trees, after Breiman, Friedman, Olshen and Stone."""

from typing import TYPE_CHECKING

from cartlit.exceptions import CartlitWarning
from cartlit.lazy import on_demand

__all__ = [
    "CARTClassifier",
    "CARTForestClassifier",
    "CARTForestRegressor",
    "CARTRegressor",
    "CARTSurvival",
    "CartlitWarning",
    "Criterion",
    "compile_engine",
    "load",
]
__version__ = "0.1.0"

if TYPE_CHECKING:
    from cartlit.estimators import (
        CARTClassifier,
        CARTForestClassifier,
        CARTForestRegressor,
        CARTRegressor,
        CARTSurvival,
        Criterion,
        compile_engine,
        load,
    )
else:
    __getattr__, __dir__ = on_demand(__name__, dict.fromkeys(__all__, "estimators"))

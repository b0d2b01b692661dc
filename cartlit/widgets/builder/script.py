"""Write a builder's arguments as Python."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from cartlit.widgets.builder.holding import HELD_OUT

# These change no tree that the code builds, as it names the size that was chosen.
_IDLE_PARAMETERS = ("prune", "cv", "n_jobs", "verbose")


def estimator_code(estimator: Any) -> str:
    """Return the call that makes an estimator, needing no name but its class."""
    defaults = type(estimator)().get_params(False)
    arguments = (
        f"{name}={text}"
        for name, value in estimator.get_params(False).items()
        if name not in _IDLE_PARAMETERS
        and (text := repr(_built_in(value))) != repr(defaults[name])
    )
    return f"{type(estimator).__name__}({', '.join(arguments)})"


def _built_in(value: Any) -> Any:
    """Return a parameter in the types that Python can write without an import."""
    if isinstance(value, pd.DataFrame):
        value = value.stack()
    if isinstance(value, Mapping | pd.Series):
        return {_built_in(key): _built_in(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_built_in, value))
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(_built_in, value))
    return value.item() if isinstance(value, np.generic) else value


def opening_code(
    builder: str, estimator: Any, is_given: dict[str, bool], held_out: Any, seed: int
) -> list[str]:
    """Return the lines that make a builder. Data goes by the name of its argument."""
    lines, arguments = [f"from cartlit.widgets import {builder}", ""], ["X", "y"]
    if estimator is not None:
        lines.insert(0, f"from cartlit import {type(estimator).__name__}")
        lines.append(f"estimator = {estimator_code(estimator)}")
        arguments.append("estimator")
    names = [name for name, given in is_given.items() if given]
    arguments += [f"{name}={name}" for name in names]
    if isinstance(held_out, tuple | list):
        names += ["X_held_out", "y_held_out"]
        arguments.append("held_out=(X_held_out, y_held_out)")
    elif held_out != (None if "start" in names else HELD_OUT):
        arguments.append(f"held_out={held_out}")
    if seed != 0:
        arguments.append(f"random_state={seed}")
    *names, last = "X", "y", *names
    return [
        *lines,
        f"# {', '.join(names)} and {last} are what the builder was given.",
        f"builder = {builder}({', '.join(arguments)})",
    ]

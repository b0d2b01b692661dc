"""Make a user's criterion safe to hand to the engine, which checks nothing."""

import inspect
import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from cartlit.core.criteria.criterion import Criterion
from cartlit.jit import Floats, Matrix, compile_formula, users_kernel

_DEFAULTS = Criterion(False)


def adopted(criterion: Criterion, n_sums: int) -> Criterion:
    """Return a criterion with its formulas tried and compiled, or say what is wrong."""
    own = [
        name
        for name in _TYPED
        if getattr(criterion, name) is not getattr(_DEFAULTS, name)
    ]
    if own and "gain" not in own:
        raise ValueError(
            f"The criterion has its own {own[0]}, but no gain, so its splits would "
            "still be those of Gini or squared error. Give it a gain too."
        )
    if not criterion.has_sums:
        raise ValueError("A criterion of your own must be made of sums: has_sums=True.")
    constants = np.array(criterion.constants, np.float64, order="C", ndmin=2)
    if constants.ndim != 2:
        raise ValueError("The criterion's constants must be a table of numbers.")
    formulas: dict[str, Any] = {}
    for name in own:
        kernel = _create_kernel(name, getattr(criterion, name))
        _try_out(name, kernel, n_sums, constants)
        formulas[name] = _compiled(name, kernel)
    return Criterion(
        bool(criterion.has_classes),
        constants=constants,
        is_shiftable=bool(criterion.is_shiftable and not criterion.has_classes),
        **formulas,
    )


def _create_kernel(name: str, value: Any) -> Callable[..., Any]:
    function = getattr(value, "py_func", value)
    if not inspect.isfunction(function):
        raise ValueError(
            f"The criterion's {name} must be a function defined with def or lambda, "
            f"not {value!r}."
        )
    return users_kernel(function)


def _try_out(name: str, function: Any, n_sums: int, constants: Matrix) -> None:
    """Call a formula in Python, which unlike compiled code notices a bad index."""
    left, total = np.ones(n_sums), np.full(n_sums, 3.0)
    arguments = {
        "gain": (left, left.sum(), total, total.sum(), constants),
        "impurity": (total, total.sum(), constants),
        "leaf_value": (total, left),
        "row_loss": (left[0], total[0]),
        "orders": (0, total, constants, left),
    }
    try:
        with np.errstate(all="ignore"):
            float(getattr(function, "py_func", function)(*arguments[name]))
    except Exception as error:
        raise ValueError(
            f"The criterion's {name} fails on a node with {n_sums} "
            f"sum{'s' * (n_sums > 1)}: {error!r}."
        ) from error


@lru_cache(maxsize=64)
def _compiled(name: str, kernel: Callable[..., Any]) -> Callable[..., Any]:
    typed = _TYPED[name](kernel)
    try:
        compile_formula(typed)
    except Exception as error:  # numba raises many kinds
        raise ValueError(
            f"The criterion's {name} does not compile. Keep to arithmetic, loops, math "
            "and the NumPy functions that numba knows, and put @numba.njit on any "
            f"function of yours that it calls. numba says:\n\n{error}"
        ) from None
    return typed


# Each of these gives a user's function the exact types that the engine calls it with.


def _gain(function: Callable[..., Any]) -> Callable[..., float]:
    def gain(
        left: Floats,
        left_weight: float,
        total: Floats,
        weight: float,
        constants: Matrix,
    ) -> float:
        found = float(function(left, left_weight, total, weight, constants))
        return math.inf if math.isnan(found) else found  # so it wins, and is noticed

    return gain


def _impurity(function: Callable[..., Any]) -> Callable[..., float]:
    def impurity(sums: Floats, weight: float, constants: Matrix) -> float:
        return float(function(sums, weight, constants))

    return impurity


def _leaf_value(function: Callable[..., Any]) -> Callable[..., float]:
    def leaf_value(target: Floats, weight: Floats) -> float:
        return float(function(target, weight))

    return leaf_value


def _row_loss(function: Callable[..., Any]) -> Callable[..., float]:
    def row_loss(target: float, value: float) -> float:
        return float(function(target, value))

    return row_loss


def _orders(function: Callable[..., Any]) -> Callable[..., int]:
    def orders(attempt: int, total: Floats, constants: Matrix, scores: Floats) -> int:
        return int(function(attempt, total, constants, scores))

    return orders


_TYPED: dict[str, Callable[..., Callable[..., Any]]] = {
    "gain": _gain,
    "impurity": _impurity,
    "leaf_value": _leaf_value,
    "row_loss": _row_loss,
    "orders": _orders,
}

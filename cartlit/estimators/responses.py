"""Read an estimator's `y`, and choose the criterion that goes with it."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import ClassifierMixin

from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.registry import CRITERIA, SYMMETRIC_GINI
from cartlit.core.criteria.vectors import as_places
from cartlit.estimators.own_criterion import adopted
from cartlit.estimators.parameters import SURVIVAL, get_criterion_name
from cartlit.model.target import OWN_CRITERION, Target
from cartlit.tables import class_order, encode_classes, encode_costs, encode_numbers
from cartlit.tables.new_data import encode_target
from cartlit.tables.responses import (
    as_table,
    encode_counts,
    encode_lifetimes,
    encode_several,
)


class Response(NamedTuple):
    """What is predicted, the one number that each row has of it, and their loss."""

    target: Target
    numbers: np.ndarray
    criterion: Criterion
    costs: np.ndarray | None = None
    exposure: np.ndarray | None = None
    lifetimes: np.ndarray | None = None


def read_response(
    model: Any, y: Any, exposure: Any, n_rows: int, like: Target | None = None
) -> Response:
    """Return `y` as the kind of target that `model` predicts, or as the one `like`."""
    kind, name = get_criterion_name(model), _name_of(y, "y")
    is_own = kind == OWN_CRITERION
    if exposure is not None and kind != "poisson":
        raise ValueError("exposure is for counts, and needs criterion='poisson'.")
    if kind == SURVIVAL:
        lifetimes, target = (
            encode_lifetimes(y, n_rows),
            Target("relative risk", "poisson"),
        )
        return Response(
            target, lifetimes[:, 1], CRITERIA["poisson"], lifetimes=lifetimes
        )
    criterion = model.criterion if is_own else CRITERIA[kind]
    if isinstance(model, ClassifierMixin):
        response = _read_classes(
            model, y, n_rows, like or Target(name, kind), criterion
        )
    elif like and like.names:
        return Response(like, *as_places(encode_target(like, y, n_rows)))
    elif not like and (table := as_table(y)) is not None:
        return _read_several(table, n_rows, kind)
    elif kind == "poisson":
        counts, times = encode_counts(y, exposure, n_rows)
        if times is not None:
            name += " / " + _name_of(exposure, "exposure")
        target = Target(name, kind, has_exposure=times is not None)
        return Response(target, counts, criterion, exposure=times)
    else:
        response = Response(Target(name, kind), encode_numbers(y, n_rows), criterion)
    if is_own:
        return response._replace(criterion=adopted(criterion, response.target.n_sums))
    return response


def _name_of(values: Any, default: str) -> str:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) and name else default


def _read_classes(
    model: Any, y: Any, n_rows: int, target: Target, criterion: Criterion
) -> Response:
    if target.classes is None:
        classes, numbers = encode_classes(y, n_rows)
    else:
        classes, numbers = target.classes, encode_target(target, y, n_rows)
    costs = encode_costs(model.costs, classes)
    if target.criterion == "ordered_twoing" and target.classes is None:
        ranking = class_order(y, n_rows, classes)[None].astype(np.float64)
        criterion = criterion._replace(constants=ranking)
    elif costs is not None and model.cost_method == "symmetric_gini":
        constants = np.array(costs, np.float64, order="C")
        criterion = SYMMETRIC_GINI._replace(constants=constants)
    return Response(target._replace(classes=classes), numbers, criterion, costs)


def _read_several(table: Any, n_rows: int, kind: str) -> Response:
    if kind != "squared_error":
        raise ValueError(
            f"y should be a 1d array, but has {table.n_columns} columns. Several "
            "targets need criterion='squared_error'."
        )
    names, numbers = encode_several(table, n_rows)
    return Response(
        Target(f"({', '.join(names)})", kind, names=names), *as_places(numbers)
    )

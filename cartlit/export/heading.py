"""What every saved model starts with: its parameters, columns, target and loss."""

from datetime import datetime, time, timedelta
from typing import Any, get_args

import numpy as np

from cartlit.core.selection.risk import BRIER, LOG_LOSS, MISTAKES, ROW_LOSS, Risk
from cartlit.exceptions import UnsavedParameterWarning, warn
from cartlit.export.saved_tree import (
    read_numbers,
    require,
    write_numbers,
)
from cartlit.export.tagged import NotSaved, read_value, write_value
from cartlit.model.fitted import Fitted
from cartlit.model.forest import FittedForest
from cartlit.model.schema import Column, Schema
from cartlit.model.target import Target
from cartlit.model.values import Kind
from cartlit.tables.limits import MAX_CLASSES

_TYPES = {
    "target": str,
    "criterion": str,
    "named": bool,
    "has_exposure": bool,
    "has_sample_weight": bool,
    "discounts_luck": bool,
}
_LEVEL_TYPES = (str, bool, int, float, datetime, time, timedelta)


def write_heading(
    fitted: Fitted | FittedForest, parameters: dict[str, Any]
) -> dict[str, Any]:
    """Return the entries that a tree's file and a forest's share."""
    times, costs = fitted.target.times, fitted.risk.costs
    return {
        "parameters": {
            name: _write_parameter(name, value) for name, value in parameters.items()
        },
        "target": fitted.target.name,
        "classes": write_value(fitted.target.classes),
        "named": fitted.schema.named,
        "columns": [
            {
                "name": column.name,
                "kind": column.kind,
                "levels": [write_value(level) for level in column.levels],
                "timezone": column.timezone,
                "is_binary": column.is_binary,
                "has_missing": column.has_missing,
                "date_formats": list(column.date_formats),
                "mostly_missing": j in fitted.schema.mostly_missing,
            }
            for j, column in enumerate(fitted.schema.columns)
        ],
        "criterion": fitted.target.criterion,
        "targets": list(fitted.target.names),
        "has_exposure": fitted.target.has_exposure,
        "has_sample_weight": fitted.target.has_sample_weight,
        "event": fitted.target.event,
        "risk": fitted.risk.kind,
        "discounts_luck": fitted.risk.discounts_luck,
        "times": None if times is None else write_numbers(times),
        "costs": None if costs is None else write_numbers(costs),
    }


def _write_parameter(name: str, value: Any) -> Any:
    try:
        return write_value(value)
    except TypeError as error:
        warn(
            f"The parameter {name!r} is left out of the file. {error} The loaded model "
            "will predict and prune as this one does, but needs it again to refit.",
            UnsavedParameterWarning,
        )
        return write_value(NotSaved(type(value).__name__))


def read_heading(model: dict[str, Any]) -> tuple[Schema, Target, Risk]:
    """Undo `write_heading`, but for the parameters."""
    for name, kind in _TYPES.items():
        require(isinstance(model[name], kind), f"{name} has the wrong type")
    columns = model["columns"]
    schema = Schema(
        tuple(map(_read_column, columns)),
        model["named"],
        tuple(j for j, column in enumerate(columns) if column["mostly_missing"]),
    )
    require(
        0 < len(schema.names) == len(set(schema.names)),
        "there are no columns, or two have one name",
    )
    target = _read_target(model)
    n_classes = 0 if target.classes is None else len(target.classes)
    risks = (MISTAKES, BRIER, LOG_LOSS) if n_classes else (ROW_LOSS,)
    require(model["risk"] in risks, "the risk does not suit the target")
    costs = read_optional(model, "costs", "amount")
    costs = None if costs is None else costs.reshape(n_classes, n_classes)
    return schema, target, Risk(model["risk"], costs, model["discounts_luck"])


def _read_target(model: dict[str, Any]) -> Target:
    classes, names = read_value(model["classes"]), tuple(model["targets"])
    times = read_optional(model, "times", "amount")
    if classes is not None:
        require(isinstance(classes, np.ndarray) and classes.ndim == 1, "bad classes")
        require(0 < len(set(classes)) == len(classes) <= MAX_CLASSES, "bad classes")
    require(
        all(isinstance(name, str) for name in names)
        and len(set(names)) == len(names) != 1,
        "the targets' names are malformed",
    )
    require(times is None or np.diff(times) > 0, "the times are not sorted")
    kinds = (classes is not None) + bool(names) + (times is not None)
    require(kinds <= 1, "the target is of two kinds")
    event, has_two = model["event"], classes is not None and len(classes) == 2
    require(
        event is None or (has_two and type(event) is int and event in (0, 1)),
        "the event is not one of two classes",
    )
    return Target(
        model["target"],
        model["criterion"],
        classes,
        names,
        times,
        model["has_exposure"],
        event,
        model["has_sample_weight"],
    )


def read_optional(model: dict[str, Any], name: str, holds: str) -> np.ndarray | None:
    """Return an entry's numbers, or None if it is null."""
    return None if model[name] is None else read_numbers(model[name], name, holds)


def _read_column(written: dict[str, Any]) -> Column:
    levels = tuple(map(read_value, written["levels"]))
    flags = {name: written[name] for name in ("is_binary", "has_missing")}
    formats = tuple(written["date_formats"])
    column = Column(
        written["name"],
        written["kind"],
        levels,
        written["timezone"],
        date_formats=formats,
        **flags,
    )
    require(
        isinstance(column.name, str)
        and column.kind in get_args(Kind)
        and (column.has_levels or not levels)
        and all(isinstance(level, _LEVEL_TYPES) for level in levels)
        and len(set(levels)) == len(levels)
        and (column.timezone is None or column.kind == "datetime")
        and (not formats or column.kind == "datetime")
        and all(isinstance(each, str) for each in formats)
        and isinstance(column.timezone, str | None)
        and all(isinstance(flag, bool) for flag in flags.values()),
        f"column {column.name!r} is malformed",
    )
    if column.timezone is not None:
        column.decode(0.0)  # raises if this machine does not know the zone
    return column

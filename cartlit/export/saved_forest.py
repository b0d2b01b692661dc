"""A forest as the saved format, and back."""

from os import PathLike
from typing import Any

import numpy as np

from cartlit.core.forest.averaging import joined
from cartlit.core.forest.packing import details_of, routes_of
from cartlit.export.heading import read_heading, read_optional, write_heading
from cartlit.export.saved import write_model
from cartlit.export.saved_tree import (
    read_numbers,
    read_tree,
    require,
    write_numbers,
    write_tree,
)
from cartlit.model.forest import FittedForest


def save(
    fitted: FittedForest, parameters: dict[str, Any], path: str | PathLike[str]
) -> None:
    """Write a forest atomically."""
    numbers = range(len(fitted.details))
    model = write_heading(fitted, parameters) | {
        "trees": [write_tree(fitted.member(number).tree) for number in numbers],
        "gains": write_numbers(fitted.gains),
    }
    for name, figures in ("shuffled", fitted.shuffled), ("oob_score", fitted.oob_score):
        model[name] = None if figures is None else write_numbers(np.array(figures))
    write_model(model, read_forest, path)


def read_forest(model: dict[str, Any]) -> FittedForest:
    """Return the forest in a file's model, or raise an error."""
    schema, target, risk = read_heading(model)
    routes, details, n_columns = [], [], len(schema.columns)
    for written in model["trees"]:
        tree = read_tree(written, schema, target)
        n_splits, counts = tree.nodes["n_splits"], tree.nodes["count"]
        require(n_splits <= tree.nodes["n_surrogates"] + 1, "a tree has competitors")
        require(counts == np.rint(counts), "a count is not whole")
        routes.append(routes_of(tree))
        details.append(details_of(tree))
    gains = read_numbers(model["gains"], "gains", "finite")
    require(routes != [] and len(gains) == n_columns, "the trees or gains are absent")
    rises, score = (read_optional(model, k, "real") for k in ("shuffled", "oob_score"))
    return FittedForest(
        schema,
        target,
        risk,
        joined(routes),
        details,
        gains,
        None if rises is None else rises.reshape(-1, n_columns),
        None if score is None else score.item(),
    )

"""Migrate a model from format 2 to format 3."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from cartlit.model.rates import tally_lifetimes


def read_model(model: dict[str, Any], read: Callable[[dict[str, Any]], Any]) -> Any:
    """Return the tree or forest in a format 2 `model`, given format 3's reader."""
    # Format 2 did not record these, so any column may have had missing values.
    added = {"is_binary": False, "has_missing": True, "mostly_missing": False}
    columns = [column | added | {"date_formats": []} for column in model["columns"]]
    fitted = read(
        model | {"columns": columns, "has_sample_weight": False, "unmatched": None}
    )
    if fitted.target.times is None:
        return fitted
    # Drop the censoring times, after `read` has validated the indices.
    tallies = fitted.grown.tallies
    indices, event = np.divmod(tallies["class"], 2)
    lifetimes = np.column_stack(
        [fitted.target.times[indices], event, tallies["weight"]]
    )
    times, tallies = tally_lifetimes(tallies["node"], lifetimes)
    return replace(
        fitted,
        target=fitted.target._replace(times=times),
        grown=fitted.grown._replace(tallies=tallies),
    )

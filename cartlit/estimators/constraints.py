"""Read `monotonic_cst`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cartlit.core.criteria.squared import weighted_mean
from cartlit.estimators.responses import Response
from cartlit.model.schema import Schema
from cartlit.model.values import is_number, list_some

NO_SIGNS = np.empty(0, np.int64)


def read_signs(given: Any, schema: Schema, response: Response) -> np.ndarray:
    """Return each column's sign, or an empty array if no column is constrained."""
    if given is None:
        return NO_SIGNS
    listed = _by_position(given, schema.names)
    if odd := [s for s in listed if not (is_number(s, -1, 1) and s in (-1, 0, 1))]:
        raise ValueError(f"monotonic_cst may hold only 1, -1 and 0, not {odd[0]!r}.")
    signs = np.array(listed, np.int64)
    if not signs.any():
        return NO_SIGNS
    for j in np.flatnonzero(signs * schema.n_levels)[:1]:
        raise ValueError(
            f"monotonic_cst constrains {schema.names[j]!r}, which is nominal and has "
            "no order. Make it pandas.Categorical(..., categories=[...], ordered=True)."
        )
    target = response.target
    if target.n_sums > (1 if target.classes is None else 2):
        kind = "targets" if target.classes is None else "classes"
        raise ValueError(
            "monotonic_cst needs one numeric target or two classes, and y has "
            f"{target.n_sums} {kind}."
        )
    if response.criterion.leaf_value is not weighted_mean:
        raise ValueError(
            "monotonic_cst needs a criterion whose leaves predict the mean, which "
            f"{target.criterion!r} does not."
        )
    return signs if target.classes is None or len(target.classes) == 2 else NO_SIGNS


def _by_position(given: Any, names: list[str]) -> list[Any]:
    if isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        given = given.to_dict()
    if isinstance(given, Mapping):
        by_name = {str(name): sign for name, sign in given.items()}
        if unknown := [name for name in by_name if name not in names]:
            raise ValueError(
                f"monotonic_cst names {list_some(unknown)}, which X does not have. "
                f"The columns are {list_some(names, 10)}."
            )
        return [by_name.get(name, 0) for name in names]
    if np.ndim(given) != 1 or len(given) != len(names):
        raise ValueError(
            "monotonic_cst must be a mapping from columns' names to signs, or a "
            f"sequence with a sign for each of X's {len(names)} columns."
        )
    return list(given)

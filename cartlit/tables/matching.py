"""Match a new table's columns with those of a fitted schema."""

from collections import Counter

import numpy as np

from cartlit.exceptions import FeatureNamesWarning, warn
from cartlit.model.schema import Schema
from cartlit.model.values import list_some
from cartlit.tables.sources import Source

ABSENT = -1


def match_columns(
    table: Source, schema: Schema, model_name: str, needed: np.ndarray | None
) -> list[int]:
    """Return the index in `table` of each of the schema's columns.

    If the indices `needed` are given, any other column of a named table may be ABSENT.
    """
    in_order = list(range(len(schema.columns)))
    has_all_columns = table.n_columns == len(in_order)
    if table.names is not None and table.names != schema.names:
        if not schema.named:
            numbering = [str(j) for j in in_order]
            indices = _find_names(table.names, numbering)
            if has_all_columns and ABSENT not in indices:
                return indices
        else:
            indices = _find_names(table.names, schema.names)
            # pandas' default labels 0, 1, 2... are positions, unless they all match.
            if table.named or not table.names or ABSENT not in indices:
                required = in_order if needed is None else needed.tolist()
                if absent := [
                    schema.names[j] for j in required if indices[j] == ABSENT
                ]:
                    raise ValueError(
                        f"X is missing columns that {model_name} needs: "
                        f"{list_some(absent, 10)}. It has {list_some(table.names, 10)}."
                    )
                present = [table.names[j] for j in indices if j != ABSENT]
                check_unique_names(table.names, present)
                return indices
    if not has_all_columns:
        raise ValueError(
            f"X has {table.n_columns} features, but {model_name} is expecting "
            f"{len(in_order)} features as input."
        )
    return in_order


def _find_names(names: list[str], expected: list[str]) -> list[int]:
    """Return the index in `names` of each expected name, or ABSENT."""
    # The second entry wins, so outer spaces count only where they tell names apart.
    found = {name.strip(): j for j, name in enumerate(names)}
    found |= {name: j for j, name in enumerate(names)}
    indices = [found.get(name, found.get(name.strip(), ABSENT)) for name in expected]
    if len(set(indices)) == len(indices):
        return indices
    counts = Counter(indices)
    return [
        j if j != ABSENT and (counts[j] == 1 or names[j] == name) else ABSENT
        for name, j in zip(expected, indices, strict=True)
    ]


def warn_if_unnamed(
    numbering: list[str] | None, schema: Schema, model_name: str
) -> None:
    """Warn that a table without names can be matched with `schema` only by position."""
    if schema.named and not (numbering and set(numbering) >= set(schema.names)):
        warn(
            f"X does not have valid feature names, but {model_name} was fitted with "
            f"feature names. Its columns are taken to be {list_some(schema.names)}.",
            FeatureNamesWarning,
        )


def check_unique_names(names: list[str], needed: list[str]) -> None:
    """Raise ValueError if one of `needed` occurs more than once in `names`."""
    if len(set(names)) < len(names):
        counts = Counter(names)
        if repeated := [name for name in dict.fromkeys(needed) if counts[name] > 1]:
            raise ValueError(f"X has duplicate column names: {list_some(repeated)}.")

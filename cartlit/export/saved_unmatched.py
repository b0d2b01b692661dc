"""A tree's `UnmatchedRows` in the saved format, and back."""

from typing import Any

import numpy as np

from cartlit.core.tree.nodes import Tree
from cartlit.export.saved_tree import read_numbers, require, write_numbers
from cartlit.model.schema import Schema
from cartlit.model.unmatched import CAUSE, CAUSE_FIELDS, UnmatchedRows


def write_unmatched(unmatched: UnmatchedRows | None) -> dict[str, Any] | None:
    """Return the value of the key `unmatched`."""
    if unmatched is None:
        return None
    causes = {name: write_numbers(unmatched.causes[name]) for name in CAUSE_FIELDS}
    return {"counts": write_numbers(unmatched.counts), "causes": causes}


def read_unmatched(written: Any, tree: Tree, schema: Schema) -> UnmatchedRows | None:
    """Undo `write_unmatched`, or raise a ValueError if it does not fit `tree`."""
    if written is None:
        return None
    counts = read_numbers(written["counts"], "unmatched.counts", "amount")
    fields = [
        read_numbers(written["causes"][name], f"unmatched.causes.{name}", "index")
        for name in CAUSE_FIELDS
    ]
    message = "unmatched does not fit the tree's nodes and columns"
    require(len(counts) == len(tree.nodes) and len({*map(len, fields)}) == 1, message)
    causes = np.empty(len(fields[0]), CAUSE)
    for name, values in zip(CAUSE_FIELDS, fields):
        causes[name] = values
    require(causes["node"] < len(counts), message)
    require(causes["column"] < len(schema.columns), message)
    return UnmatchedRows(counts, causes)

"""A tree as the columns of the saved format, and back.

Compiled code checks no bounds, so nothing read here is trusted.
"""

from typing import Any

import numpy as np

from cartlit.core.sides import LEFT, NO_SIDE, RIGHT
from cartlit.core.tree.editing import tidy
from cartlit.core.tree.nodes import NODE, TALLY, Tree, link_nodes
from cartlit.core.tree.splits import LEVEL, SPLIT
from cartlit.model.schema import Schema
from cartlit.model.target import Target

# The format's columns and what each may hold. The core's records may have others.
_COLUMNS = {
    "nodes": {
        "depth": "index",
        "n_splits": "index",
        "n_surrogates": "index",
        "fallback": "side",
        "count": "amount",
        "weight": "amount",
        "loss": "finite",
        "value": "finite",
        "stopped_loss": "finite",
    },
    "splits": {
        "column": "index",
        "n_levels": "index",
        "low_side": "side",
        "gap_side": "side",
        "exact": "index",
        "threshold": "real",
        "gain": "finite",
        "agreement": "amount",
        "association": "amount",
    },
    "levels": {"level": "index", "side": "side"},
    "tallies": {
        "node": "index",
        "class": "index",
        "weight": "amount",
        "count": "amount",
    },
}
_SIDES = np.array([LEFT, RIGHT, NO_SIDE])  # the format's 0, 1 and 2
_NOT_FINITE: dict[str, Any] = {"inf": np.isposinf, "-inf": np.isneginf, "nan": np.isnan}
_MOST_MICROSECONDS = 2.0**63
_SPANS = {
    "boolean": (0, 1),
    "time": (0, 86_400e6),
    "datetime": (-_MOST_MICROSECONDS, _MOST_MICROSECONDS),
    "duration": (-_MOST_MICROSECONDS, _MOST_MICROSECONDS),
}


def require(holds: Any, complaint: str) -> None:
    """Raise a ValueError unless `holds` is true throughout."""
    if not np.all(holds):
        raise ValueError(complaint)


def write_numbers(numbers: np.ndarray) -> Any:
    """Return a flat array; JSON has no infinities, so they are listed by position."""
    numbers = np.ascontiguousarray(numbers).ravel()
    is_finite = np.isfinite(numbers)
    if is_finite.all():
        return numbers
    places = {key: np.flatnonzero(test(numbers)) for key, test in _NOT_FINITE.items()}
    return {"finite": np.where(is_finite, numbers, 0.0), **places}


def read_numbers(written: Any, name: str, holds: str) -> np.ndarray:
    """Undo `write_numbers`, and check that the array holds what it should."""
    if isinstance(written, dict):
        numbers = read_numbers(written["finite"], name, "finite").copy()
        for key in _NOT_FINITE:
            numbers[read_numbers(written[key], name, "index")] = float(key)
    else:
        require(isinstance(written, np.ndarray) or written == [], f"{name} is no array")
        numbers = np.asarray(written, np.float64)
    complaint = f"{name} holds a value out of range"
    if holds in ("index", "side"):
        require(
            (numbers >= 0) & (numbers < (3 if holds == "side" else 2**31)), complaint
        )
        whole = numbers.astype(np.int64)
        require(whole == numbers, complaint)
        return _SIDES[whole] if holds == "side" else whole
    require(holds == "real" or np.abs(numbers) < np.inf, complaint)
    require(holds != "amount" or numbers >= 0, complaint)
    return numbers


def write_tree(tree: Tree) -> dict[str, Any]:
    """Return a tree's columns."""
    written: dict[str, Any] = {}
    tables = *tidy(tree.nodes.copy(), tree.splits, tree.levels), tree.tallies
    for (part, columns), records in zip(_COLUMNS.items(), tables, strict=True):
        written[part] = {
            name: write_numbers(
                _SIDES.argsort()[records[name]] if holds == "side" else records[name]
            )
            for name, holds in columns.items()
        }
    written["values"] = None if tree.values is None else write_numbers(tree.values)
    return written


def _read_records(written: dict[str, Any], part: str, dtype: np.dtype) -> np.ndarray:
    columns = {
        name: read_numbers(written[part][name], f"{part}.{name}", holds)
        for name, holds in _COLUMNS[part].items()
    }
    lengths = {len(column) for column in columns.values()}
    require(len(lengths) == 1, f"the columns of {part} differ in length")
    records = np.zeros(lengths.pop(), dtype)
    for name, column in columns.items():
        records[name] = column
    return records


def _starts(sizes: np.ndarray, total: int, part: str) -> np.ndarray:
    require(sizes.sum(dtype=np.int64) == total, f"the number of {part} is wrong")
    return np.cumsum(sizes, dtype=np.int64) - sizes


def read_tree(written: dict[str, Any], schema: Schema, target: Target) -> Tree:
    """Return the tree that these columns describe, or say what is wrong with them."""
    nodes = read_nodes(written)
    splits = _read_records(written, "splits", SPLIT)
    levels = _read_records(written, "levels", LEVEL)
    nodes["first_split"] = _starts(nodes["n_splits"], len(splits), "splits")
    splits["first_level"] = _starts(splits["n_levels"], len(levels), "levels")
    primaries = splits[nodes["first_split"][nodes["n_splits"] > 0]]
    require(primaries["low_side"] == LEFT, "a primary split sends its low values right")
    _check_splits(splits, levels, schema)
    tallies = _read_records(written, "tallies", TALLY)
    n_classes = 0 if target.classes is None else len(target.classes)
    _check_tallies(tallies, nodes, n_classes, target.times)
    values = _read_values(written["values"], len(nodes), target)
    return Tree(nodes, splits, levels, tallies, n_classes, values)


def _read_values(written: Any, n_nodes: int, target: Target) -> np.ndarray | None:
    if written is None and not target.names:
        return None
    values = read_numbers(
        written, "values", "finite" if target.classes is None else "amount"
    )
    require(len(values) == n_nodes * target.n_sums, "the number of values is wrong")
    return values.reshape(n_nodes, -1).copy()


def read_nodes(written: dict[str, Any]) -> np.ndarray:
    """Return a tree's nodes, linked, or say what is wrong with them."""
    nodes = _read_records(written, "nodes", NODE)
    depth, is_inner = nodes["depth"], nodes["n_splits"] > 0
    complaint = "the nodes' depths are not those of a binary tree in preorder"
    require(len(nodes) > 0 and depth[0] == 0 and depth[1:].all(), complaint)
    link_nodes(nodes)
    parents = nodes["parent"][1:]
    require(depth[1:] == depth[parents] + 1, complaint)
    require(np.bincount(parents, minlength=len(nodes)) == 2 * is_inner, complaint)
    require(
        nodes["n_surrogates"] < np.maximum(nodes["n_splits"], 1),
        "a node has more surrogates than splits",
    )
    counts = nodes["count"]  # a refit may leave a branch, but never the root, no rows
    require((nodes["weight"] > 0).all() and counts[0] > 0, "a node is empty")
    require((counts[1:] == 0) | (counts[parents] > 0), "a node is empty")
    return nodes


def _check_tallies(
    tallies: np.ndarray, nodes: np.ndarray, n_classes: int, times: np.ndarray | None
) -> None:
    has_curves = times is not None
    n_classes = n_classes if times is None else 2 * len(times)
    owners, classes = tallies["node"], tallies["class"]
    require(
        (owners < len(nodes)) & (classes < n_classes),
        "a tally names a node or a class that is absent",
    )
    keys = owners.astype(np.int64) * n_classes + classes
    require(np.diff(keys) > 0, "the tallies are not sorted")
    weights = np.bincount(owners, tallies["weight"], len(nodes))
    is_tallied = (nodes["n_splits"] == 0) & ((nodes["count"] > 0) | (not has_curves))
    require(n_classes == 0 or weights[is_tallied] > 0, "a leaf has no class")


def are_in_range(cuts: np.ndarray, columns: np.ndarray, schema: Schema) -> np.ndarray:
    """Return whether each cut lies among the values that its column can hold."""
    least, most = np.array(
        [
            (0, len(c.levels) - 1)
            if c.kind == "ordinal"
            else _SPANS.get(c.kind, (-np.inf, np.inf))
            for c in schema.columns
        ]
    ).T
    return (cuts >= least[columns]) & (cuts < most[columns])


def _check_splits(splits: np.ndarray, levels: np.ndarray, schema: Schema) -> None:
    columns = splits["column"]
    require(columns < len(schema.columns), "a split names a column that is absent")
    require(splits["low_side"] != NO_SIDE, "a split sends its low values nowhere")
    require(
        (splits["n_levels"] > 0) == (schema.n_levels > 0)[columns],
        "a split does not suit its column's kind",
    )
    cuts = splits["threshold"]
    sizes = np.array([len(column.levels) for column in schema.columns])
    require(
        are_in_range(cuts, columns, schema)
        | (cuts == np.inf) & (splits["gap_side"] == RIGHT),
        "a threshold is outside its column's range",
    )
    owners, codes = (
        np.repeat(np.arange(len(splits)), splits["n_levels"]),
        levels["level"],
    )
    require(codes < sizes[columns[owners]], "a split lists a level that is absent")
    require(levels["side"] != NO_SIDE, "a split sends a level nowhere")
    require(
        (np.diff(codes) > 0) | (np.diff(owners) > 0), "a split's levels are not sorted"
    )

"""Save a fitted model and its parameters, and read them back.

The format is described in book/reference/model-format.md.
"""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cartlit.core.selection.pruning import Sequence
from cartlit.core.tree.nodes import Tree
from cartlit.export import format_1, format_2
from cartlit.export.document import checksum, packed, read_document, write_document
from cartlit.export.heading import read_heading, read_optional, write_heading
from cartlit.export.saved_tree import (
    are_in_range,
    read_numbers,
    read_tree,
    require,
    write_numbers,
    write_tree,
)
from cartlit.export.saved_unmatched import read_unmatched, write_unmatched
from cartlit.export.tagged import read_value
from cartlit.export.trimming import trimmed
from cartlit.model.fitted import Fitted
from cartlit.model.schema import Schema
from cartlit.model.stability import N_PLACES, NO_COLUMN

Reader = Callable[[dict[str, Any]], Any]
_SUBTREES = {
    "alphas": "amount",
    "n_leaves": "index",
    "risks": "finite",
    "first_split_in": "index",
}
# What Python and NumPy raise on meeting a value of the wrong shape or type.
_MALFORMED = (TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def save(
    fitted: Fitted, parameters: dict[str, Any], path: str | PathLike[str], grown: bool
) -> None:
    """Write a model atomically: all of it if `grown`, or else what is in use."""
    fitted = fitted if grown else trimmed(fitted)
    model = write_heading(fitted, parameters) | {
        "shrinkage": fitted.shrinkage,
        "grown": not fitted.lacks_branches,
        "tree": write_tree(fitted.grown),
        "unmatched": write_unmatched(fitted.grown_unmatched),
        "subtrees": {
            name: write_numbers(getattr(fitted.sequence, name)) for name in _SUBTREES
        },
        "step": None if fitted.step is None else int(fitted.step),
        "cv_step": None if fitted.cv_step is None else int(fitted.cv_step),
    }
    for name, numbers in (
        ("cv_risks", fitted.cv_risks),
        ("cv_ses", fitted.cv_ses),
        ("fold_choices", fitted.fold_choices),
    ):
        model[name] = None if numbers is None else write_numbers(numbers)
    write_model(model, read_fitted, path)


def write_model(model: dict[str, Any], read: Reader, path: str | PathLike[str]) -> None:
    """Write a file, but never replace one with a model that will not open."""
    content = packed(model)
    read(content)
    _read_parameters(content)
    write_document(Path(path).expanduser(), model, checksum(content))


def load(path: str | PathLike[str], read: Reader) -> tuple[Any, dict[str, Any]]:
    """Return the model in a file and its parameters, or raise a ValueError."""
    file = Path(path).expanduser()
    try:
        version, model = read_document(file)
        if version == 1:
            fitted = format_2.read_model(format_1.upgraded(model), read_fitted)
            return fitted, format_1.parameters(model)
        fitted = format_2.read_model(model, read) if version == 2 else read(model)
        return fitted, _read_parameters(model)
    except ValueError as error:
        raise ValueError(f"Cannot load {file}: {error}.") from error
    except _MALFORMED as error:
        raise ValueError(
            f"Cannot load {file}: an entry is absent or malformed ({error!r})."
        ) from error


def _read_parameters(model: dict[str, Any]) -> dict[str, Any]:
    return {name: read_value(value) for name, value in model["parameters"].items()}


def read_fitted(model: dict[str, Any]) -> Fitted:
    """Return the tree in a file's model, or raise an error."""
    schema, target, risk = read_heading(model)
    require(isinstance(model["grown"], bool), "grown has the wrong type")
    require(0 <= model["shrinkage"] < np.inf, "shrinkage is out of range")
    tree, subtrees = read_tree(model["tree"], schema, target), model["subtrees"]
    fitted = Fitted(
        schema,
        target,
        risk,
        tree,
        step=model["step"],
        cv_risks=read_optional(model, "cv_risks", "real"),
        cv_ses=read_optional(model, "cv_ses", "real"),
        cv_step=model["cv_step"],
        shrinkage=float(model["shrinkage"]),
        saved_sequence=None if subtrees is None else _read_sequence(subtrees, tree),
        lacks_branches=not model["grown"],
        fold_choices=_read_choices(model, schema),
        grown_unmatched=read_unmatched(model["unmatched"], tree, schema),
    )
    _check_steps(fitted)
    return fitted


def _read_choices(model: dict[str, Any], schema: Schema) -> np.ndarray | None:
    if (numbers := read_optional(model, "fold_choices", "real")) is None:
        return None
    complaint = "the folds' choices are malformed"
    require(len(numbers) % 3 == 0, complaint)
    places, columns, cuts = numbers.reshape(-1, 3).T
    require(np.isin(places, range(1, N_PLACES + 1)), complaint)
    require(np.isin(columns, range(NO_COLUMN, len(schema.columns))), complaint)
    require(
        np.isnan(cuts) | are_in_range(cuts, columns.astype(np.int64), schema), complaint
    )
    return numbers.reshape(-1, 3)


def _read_sequence(written: dict[str, Any], tree: Tree) -> Sequence:
    sequence = Sequence(
        **{k: read_numbers(written[k], k, holds) for k, holds in _SUBTREES.items()}
    )
    alphas, n_leaves, risks, steps = sequence
    complaint = "the subtrees are not nested subtrees of the tree"
    require(len(alphas) == len(n_leaves) == len(risks) > 0, complaint)
    require(len(steps) == len(tree.nodes) and alphas[-1] == 0, complaint)
    require((np.diff(alphas) <= 0) & (np.diff(n_leaves) > 0), complaint)
    require(steps[1:] >= steps[tree.nodes["parent"][1:]], complaint)
    require(steps[tree.nodes["n_splits"] == 0] >= len(alphas), complaint)
    n_split = np.searchsorted(np.sort(steps), np.arange(len(alphas)), "right")
    is_absent = n_leaves > (len(tree.nodes) + 1) // 2
    require(
        n_leaves[0] == 1 and np.all(is_absent | (n_leaves == n_split + 1)), complaint
    )
    return sequence


def _check_steps(fitted: Fitted) -> None:
    n_leaves = fitted.sequence.n_leaves
    for step in (fitted.step, fitted.cv_step):
        require(
            step is None or (type(step) is int and 0 <= step < len(n_leaves)),
            "a step is out of range",
        )
    require(
        fitted.step is None or 2 * n_leaves[fitted.step] <= len(fitted.grown.nodes) + 1,
        "the subtree in use is larger than the tree",
    )
    shapes = {getattr(each, "shape", None) for each in (fitted.cv_risks, fitted.cv_ses)}
    require(
        shapes in ({None}, {n_leaves.shape}),
        "cv_risks and cv_ses need an entry per subtree",
    )

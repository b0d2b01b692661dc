"""What a file of format 1 says, in the terms of format 2."""

from typing import Any

import numpy as np
from sklearn import model_selection

from cartlit.core.selection.risk import ROW_LOSS
from cartlit.core.ties import TIE
from cartlit.export.saved_tree import read_nodes, read_numbers, require
from cartlit.export.tagged import read_value

_ROW_LOSSES = ("squared_error", "absolute_error")
_STATE_SIZE = 624


def upgraded(model: dict[str, Any]) -> dict[str, Any]:
    """Return the model, which has its grown tree; see `parameters` for those."""
    tree, was_validated = model["tree"], model["parameters"]["prune"] is not None
    return model | {
        "risk": ROW_LOSS if model["risk"] in _ROW_LOSSES else model["risk"],
        "discounts_luck": False,
        "shrinkage": 0.0,
        "grown": True,
        "tree": tree | {"tallies": _tallies(tree), "values": None},
        "targets": [],
        "times": None,
        "has_exposure": False,
        "event": None,
        "subtrees": None,
        "fold_choices": None,
        "cv_step": model["step"] if was_validated else None,
    }


def _tallies(tree: dict[str, Any]) -> dict[str, np.ndarray]:
    """Turn each node's totals by class into those of the rows that end in it."""
    nodes = read_nodes(tree)
    inner = np.flatnonzero(nodes["n_splits"])
    ended = {}
    for amount in ("weight", "count"):
        name = f"class_{amount}s"
        totals = read_numbers(tree[name], name, "amount").reshape(len(nodes), -1)
        own = totals.copy()
        own[inner] -= totals[inner + 1] + totals[nodes["right"][inner]]
        require(own >= -TIE * totals, f"{name} of a node and its children disagree")
        own[own <= TIE * totals] = 0.0
        ended[amount] = own
    is_tallied = (ended["weight"] > 0) | (ended["count"] > 0)
    places = dict(zip(("node", "class"), np.nonzero(is_tallied), strict=True))
    return places | {amount: own[is_tallied] for amount, own in ended.items()}


def parameters(model: dict[str, Any]) -> dict[str, Any]:
    """Return the parameters with which a refit grows the tree that was saved."""
    given = {name: _read(value) for name, value in model["parameters"].items()}
    return given | {"discount_levels": False}


def _read(written: Any) -> Any:
    """Read a tagged value, or one of the two kinds that only format 1 has."""
    match written:
        case {"splitter": [name, {"mapping": arguments}]}:
            require(name.endswith(("KFold", "Split", "Out")), f"{name} is no splitter")
            return getattr(model_selection, name)(**{k: _read(v) for k, v in arguments})
        case {"random_state": content}:
            key, position, has_gauss, gauss = map(read_value, content)
            require(
                key.shape == (_STATE_SIZE,) and 0 <= position <= _STATE_SIZE,
                "the random state is not one of MT19937",
            )
            generator = np.random.RandomState(0)
            generator.set_state(("MT19937", key, position, has_gauss, gauss))
            return generator
    return read_value(written)

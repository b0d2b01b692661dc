"""Our own trees in shap's `TreeExplainer`, so that both libraries explain the same."""

from collections.abc import Sequence

import numpy as np
import shap

from cartlit.core.selection.shrinkage import node_values
from cartlit.model.fitted import Fitted


def _arrays(fitted: Fitted, n_trees: int) -> dict[str, np.ndarray]:
    tree, nodes = fitted.tree, fitted.tree.nodes
    numbers, is_inner = np.arange(len(nodes)), nodes["n_splits"] > 0
    primary = tree.splits[np.where(is_inner, nodes["first_split"], 0)]
    left = np.where(is_inner, numbers + 1, -1)
    return {
        "children_left": left,
        "children_right": np.where(is_inner, nodes["right"], -1),
        "children_default": left,
        "features": np.where(is_inner, primary["column"], -2),
        "thresholds": primary["threshold"],
        "values": node_values(tree, numbers, fitted.shrinkage) / n_trees,
        "node_sample_weight": fitted.outcome.node_weights().copy(),
    }


def tree_explainer(members: Sequence[Fitted]) -> shap.TreeExplainer:
    """Return an explainer of the mean of some trees on numbers. It sends gaps left."""
    trees = [_arrays(fitted, len(members)) for fitted in members]
    return shap.TreeExplainer({"trees": trees})

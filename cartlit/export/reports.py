"""A tree's nodes, splits and columns as DataFrames."""

import numpy as np
import pandas as pd

from cartlit.core.explain import importance
from cartlit.core.sides import LEFT, NO_SIDE, RIGHT
from cartlit.model import wording
from cartlit.model.fitted import Fitted
from cartlit.model.listing import Branches, Splits, gap_notes


def node_table(fitted: Fitted) -> pd.DataFrame:
    """Return a row per node, indexed by its number."""
    nodes, weights = fitted.tree.nodes, fitted.outcome.node_weights()
    numbers, is_leaf = np.arange(len(nodes)), nodes["n_splits"] == 0
    branches, columns = Branches(fitted), np.full(len(nodes), None)
    columns[branches.inner] = branches.names

    def links(targets: np.ndarray, absent: np.ndarray) -> pd.arrays.IntegerArray:
        return pd.arrays.IntegerArray(targets.astype(np.int64), absent.copy())

    table = {
        "parent": links(nodes["parent"], numbers == 0),
        "left": links(numbers + 1, is_leaf),
        "right": links(nodes["right"], is_leaf),
        "depth": nodes["depth"].astype(np.int64),
        "is_leaf": is_leaf,
        "condition": branches.leading_to_nodes(),
        "column": columns,
        "gaps": gap_notes(fitted, numbers),
        "rows": nodes["count"].astype(np.int64),
        "weight_share": weights / weights[0],
        "impurity": nodes["loss"] / nodes["weight"],
        **fitted.outcome.prediction_columns(numbers),
        **fitted.outcome.node_columns(),
    }
    return pd.DataFrame(table, index=pd.RangeIndex(len(nodes), name="node"))


def split_table(fitted: Fitted) -> pd.DataFrame:
    """Return a row per split: each node's primary, surrogates and competitors."""
    tree = fitted.tree
    nodes, splits = tree.nodes, tree.splits
    owner = np.repeat(np.arange(len(nodes)), nodes["n_splits"])
    place = np.arange(len(splits)) - nodes["first_split"][owner]
    n_surrogates = nodes["n_surrogates"][owner]
    is_competitor = place > n_surrogates
    is_surrogate = (place > 0) & ~is_competitor
    roles = np.array(["primary", "surrogate", "competitor"], object)
    views = Splits(fitted, np.arange(len(splits)))
    gap_sides = np.array(wording.SIDE_NAMES, object)
    gap_sides[NO_SIDE] = None
    return pd.DataFrame(
        {
            "node": owner,
            "role": roles[is_surrogate + 2 * is_competitor],
            "rank": place - is_competitor * n_surrogates,
            "column": views.names,
            "left": views.conditions(LEFT),
            "right": views.conditions(RIGHT),
            "threshold": np.where(views.cuts_number, splits["threshold"], np.nan),
            "gap_side": gap_sides[splits["gap_side"]],
            "improvement": np.where(
                is_surrogate, np.nan, importance.improvements(tree)
            ),
            "agreement": np.where(is_surrogate, splits["agreement"], np.nan),
            "association": np.where(is_surrogate, splits["association"], np.nan),
            "heuristic": splits["exact"] == 0,
        }
    )


def importance_table(fitted: Fitted) -> pd.DataFrame:
    """Return a row per column, the most important with surrogates first."""
    tree, names = fitted.tree, fitted.schema.names
    primary = importance.primary_importance(tree, len(names))
    table = pd.DataFrame(
        {
            "n_splits": importance.split_counts(tree, len(names)),
            "primary": primary,
            "with_surrogates": primary
            + importance.surrogate_importance(tree, len(names)),
        },
        index=pd.Index(names, name="column"),
    )
    return table.sort_values("with_surrogates", ascending=False, kind="stable")

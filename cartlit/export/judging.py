"""How a tree does on other rows, and how its top varies among folds, as DataFrames."""

from typing import Any

import numpy as np
import pandas as pd

from cartlit.export.rules import premises
from cartlit.model.fitted import Fitted
from cartlit.model.measures import Group, Measure
from cartlit.model.samples import Sample, ratio
from cartlit.model.schema import Column
from cartlit.model.stability import NO_COLUMN, top_nodes


def _ranked(nodes: np.ndarray, measure: Measure) -> np.ndarray:
    """Return the order of some nodes, from the highest prediction down."""
    return np.argsort(-measure.predicts[nodes], kind="stable")


def _is_weighted(fitted: Fitted) -> bool:
    return fitted.target.has_sample_weight or fitted.outcome.is_weighted


def rule_table(fitted: Fitted, measure: Measure) -> pd.DataFrame:
    """Return a row per leaf, from the highest prediction of `measure` down."""
    nodes = fitted.tree.nodes
    leaves = np.flatnonzero(nodes["n_splits"] == 0)
    predictions = fitted.outcome.prediction_columns(leaves)
    predictions[measure.name] = measure.predicts[leaves]
    table = {"rows": nodes["count"][leaves].astype(np.int64), **predictions}
    if measure.unweighted is not None:
        table[f"unweighted_{measure.name}"] = measure.unweighted[leaves]
    if _is_weighted(fitted):
        table["reweighted"] = ", ".join(predictions)
    table["rule"] = [premise or "always" for premise in premises(fitted)]
    index = pd.Index(leaves, name="node")
    return pd.DataFrame(table, index).take(_ranked(leaves, measure))


def gains_table(
    fitted: Fitted, sample: Sample, measure: Measure, has_sample_weight: bool
) -> pd.DataFrame:
    """Return a row per leaf, and per node where rows stop, ranked by `measure`."""
    records, ends, weight = sample.tree.nodes, sample.ends, sample.weight
    rows = np.bincount(ends, minlength=len(records))
    nodes = np.flatnonzero((records["n_splits"] == 0) | (rows > 0))
    nodes = nodes[_ranked(nodes, measure)]
    amounts = measure.observed(sample.target).astype(np.float64)
    overall = np.average(amounts, weights=weight)
    target_range = amounts.min(), amounts.max()
    terms = np.ones(len(ends)), amounts, (amounts - overall) ** 2, weight
    sums = np.array([np.bincount(ends, weight * t, len(records))[nodes] for t in terms])

    def group(weights: Any, totals: Any, squares: Any, own_squares: Any) -> Group:
        mean = ratio(totals, weights)
        variance = np.maximum(ratio(squares, weights) - (mean - overall) ** 2, 0)
        return Group(
            mean, variance, weights, ratio(weights**2, own_squares), target_range
        )

    running = sums.cumsum(axis=1)
    own, so_far = group(*sums), group(*running)
    # A share of a total means nothing if some of it is negative.
    base = overall if target_range[0] >= 0 and overall > 0 else np.nan
    low, high = measure.interval(own)
    lift_low, lift_high = measure.interval(so_far)
    table = pd.DataFrame(
        {
            "predicted": measure.predicts[nodes],
            "rows": rows[nodes],
            "observed": own.mean,
            "low": low,
            "high": high,
            "leaf_lift": own.mean / base,
            "share": running[0] / running[0, -1],
            "capture": running[1] / (base * running[0, -1]),
            "lift": so_far.mean / base,
            "lift_low": lift_low / base,
            "lift_high": lift_high / base,
        },
        pd.Index(nodes, name="node"),
    )
    weighted = ["predicted"] * _is_weighted(fitted)
    weighted += ["observed, leaf_lift, share, capture, lift"] * has_sample_weight
    if weighted:
        table["reweighted"] = ", ".join(weighted)
    table.attrs["measure"] = measure.name
    return table


def _cut_range(column: Column, cuts: np.ndarray) -> list[Any]:
    cuts = cuts[~np.isnan(cuts)]
    if not len(cuts) or column.kind in ("nominal", "boolean"):
        return [np.nan] * 3
    return [*map(column.decode, np.quantile(cuts, [0, 0.5, 1], method="lower"))]


def stability_table(fitted: Fitted) -> pd.DataFrame:
    """Return a row for each column that the tree or a fold chose at each top node."""
    if fitted.fold_choices is None:
        raise ValueError(
            "This model has no folds to compare, as it was not cross-validated or has "
            'been refitted. Fit with prune="auto" and no size, or with "1se" or "min".'
        )
    places, columns, cuts = fitted.fold_choices.T
    lines = []
    for place, node in top_nodes(fitted.tree):
        own, is_here = fitted.node(node).split.position, places == place
        chosen = set(columns[is_here].astype(np.int64).tolist()) - {NO_COLUMN, own}
        counts = {j: np.sum(is_here & (columns == j)) for j in [own, *sorted(chosen)]}
        for j in sorted(counts, key=lambda j: -counts[j]):
            column = fitted.schema.columns[j]
            spread = _cut_range(column, cuts[is_here & (columns == j)])
            lines.append(
                [node, column.name, j == own, counts[j], is_here.sum(), *spread]
            )
    names = "node column in_tree folds out_of cut_low cut_median cut_high"
    return pd.DataFrame(lines, columns=names.split())

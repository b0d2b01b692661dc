"""From parameters and a user's data to the problem that the core solves."""

from typing import Any

import numpy as np
import pandas as pd

from cartlit.core.criteria.weights import (
    Targets,
    plain_targets,
    rescaled,
    simplified,
    with_priors,
)
from cartlit.core.lifetimes.hazard import cumulative_hazard
from cartlit.core.problem import Problem
from cartlit.core.selection.leaf_size import choose_leaf_size, compute_kurtosis
from cartlit.estimators.constraints import read_signs
from cartlit.estimators.parameters import (
    check_parameters,
    count_threads,
    draw_seed,
    has_default_leaf_size,
    pruning_rule,
    risk_for,
    settings_for,
)
from cartlit.estimators.responses import Response, read_response
from cartlit.model.fitted import Fitted
from cartlit.model.schema import Column, Schema
from cartlit.model.training import Training
from cartlit.tables import (
    check_aligned,
    encode_class_weight,
    encode_priors,
    encode_table,
    encode_weights,
    learn_table,
    usable_rows,
)

MIN_EVENTS_PER_ROW = 10  # on average, in a table of aggregated counts


def prepare(
    model: Any,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    frequency: Any = None,
    exposure: Any = None,
    groups: Any = None,
    like: Fitted | None = None,
) -> Training:
    """Check and encode all that `model.fit` is given, changing none of it.

    The columns and classes are learnt, or else are those of the model `like`.
    """
    check_parameters(model)
    check_aligned(
        X,
        y=y,
        sample_weight=sample_weight,
        frequency=frequency,
        exposure=exposure,
        groups=groups,
    )
    if like is None:
        schema, table = learn_table(
            X, model.categorical_features, count_threads(model.n_jobs)
        )
    else:
        table = encode_table(X, like.schema, type(model).__name__, like.used_columns)
        schema = _used_schema(like)
    n_rows = len(table)
    weight = encode_weights(sample_weight, n_rows, "sample_weight")
    count = encode_weights(frequency, n_rows, "frequency", whole=True)
    response = read_response(model, y, exposure, n_rows, like.target if like else None)
    classes, costs, exposure = (
        response.target.classes,
        response.costs,
        response.exposure,
    )
    priors = None if classes is None else encode_priors(model.priors, classes)
    usable = usable_rows(
        table,
        response.numbers,
        weight,
        count,
        exposure,
        keep_blank=model.missing == "learned" or like is not None,
    )

    targets, lifetimes = (
        plain_targets(response.numbers, response.target.n_sums),
        response.lifetimes,
    )
    class_weight = getattr(model, "class_weight", None)
    total_count = total_weight = float(n_rows)
    is_weighted = (
        weight is not None and np.ptp(weight if usable is None else weight[usable]) > 0
    )
    given = usable, weight, count, class_weight, priors, costs, exposure, lifetimes
    if all(each is None for each in given):
        weight = targets.weight
    else:
        count = _only(usable, targets.copies if count is None else count)
        weight = rescaled(_only(usable, targets.weight if weight is None else weight))
        targets = targets._replace(weight=weight * count, copies=count, uniform=False)
        if classes is not None:
            weight = _class_weighted(weight, class_weight, classes, targets)
            targets = targets._replace(weight=weight * count)
            if priors is not None:
                _check_some(_by_class(priors, targets) * targets.weight, "priors")
            is_altered = model.cost_method == "altered_priors"
            targets = with_priors(targets, priors, costs if is_altered else None)
        elif response.target.criterion == "poisson":
            targets, weight, lifetimes = _as_rates(targets, weight, response)
        usable = targets.weight > 0
        total_count, total_weight = count[usable].sum(), targets.weight.sum()
        weight = _only(usable, weight)
        targets = simplified(targets) if lifetimes is None else targets
    n_events = 0.0
    if response.target.criterion == "poisson":
        rates = _only(usable, targets.target)
        _check_events(rates)
        n_events = float((rates * targets.weight).sum())

    rule = pruning_rule(model, total_count)
    risk = risk_for(model, rule, costs)
    leaf_size = model.min_samples_leaf or 1
    if has_default_leaf_size(model, total_count):
        leaf_size = _choose_leaf_size(response, targets, usable, total_count, n_events)
    settings = settings_for(model, table.shape[1], total_count, total_weight, leaf_size)
    # Folds hold out whole rows, so they cannot validate a category of one row.
    counts_events = (
        exposure is not None
        and n_events >= MIN_EVENTS_PER_ROW * total_count
        and not (rule or risk.discounts_luck)
    )
    problem = Problem(
        table,
        _count_categories(table, schema, usable),
        targets,
        response.criterion,
        settings._replace(counts_events=counts_events),
        usable,
        model.max_leaf_nodes,
        0 if model.max_features is None else draw_seed(model.random_state) % 2**31,
    )
    return Training(
        schema,
        response.target._replace(has_sample_weight=bool(is_weighted)),
        risk,
        problem,
        weight,
        rule,
        priors is not None or isinstance(class_weight, str),
        read_signs(model.monotonic_cst, schema, response),
        lifetimes,
        None if groups is None else _encode_groups(groups, weight > 0),
    )


def _choose_leaf_size(
    response: Response,
    targets: Targets,
    usable: np.ndarray | None,
    n_rows: float,
    n_events: float,
) -> int:
    """Return the default `min_samples_leaf` for this type of target."""
    if response.target.criterion == "poisson":
        # A row says little about a rate, unless it is a cell with many events.
        for_rate = min(20 * n_rows / max(n_events, n_rows), n_rows / 5)
        return max(choose_leaf_size(n_rows), round(for_rate))
    if response.target.criterion != "squared_error":
        return choose_leaf_size(n_rows)
    rows = slice(None) if usable is None else usable
    values = targets.target[rows][:, None]
    if response.target.names:
        values = response.criterion.constants[values[:, 0].astype(np.intp)]
    return choose_leaf_size(n_rows, compute_kurtosis(values, targets.weight[rows]))


def _count_categories(
    table: np.ndarray, schema: Schema, usable: np.ndarray | None
) -> np.ndarray:
    """Return each categorical feature's categories in the usable rows; at least 1."""
    counts = schema.n_levels.copy()
    if usable is not None and not usable.all():
        for j in np.flatnonzero(counts):
            codes = table[usable, j]
            counts[j] = max(1, len(pd.unique(codes[~np.isnan(codes)])))
    return counts


def _encode_groups(groups: Any, is_usable: np.ndarray) -> np.ndarray:
    labels = np.asarray(groups)
    if labels.shape != is_usable.shape:
        raise ValueError(
            f"groups must have one label for each of the {len(is_usable)} rows of X, "
            f"but has shape {labels.shape}."
        )
    codes = pd.factorize(labels, sort=True)[0]
    if len(unknown := np.flatnonzero((codes < 0) & is_usable)):
        raise ValueError(f"groups has no label for row {unknown[0]}.")
    return np.maximum(codes, 0)


def _used_schema(fitted: Fitted) -> Schema:
    """Call the unused columns numbers, since a saved model forgets their order."""
    used, schema = set(fitted.used_columns.tolist()), fitted.schema
    columns = (
        column if j in used else Column(column.name, "numeric")
        for j, column in enumerate(schema.columns)
    )
    return Schema(tuple(columns), schema.named, schema.mostly_missing)


def _as_rates(
    targets: Targets, case_weight: np.ndarray, response: Response
) -> tuple[Targets, np.ndarray, np.ndarray | None]:
    """Return counts as rates weighted by exposure, those weights, and any lifetimes."""
    # Weights of mean 1 keep the sums in events, of which every node is granted one.
    usable, copies, lifetimes = targets.weight > 0, targets.copies, response.lifetimes
    case_weight = case_weight * (copies[usable].sum() / targets.weight.sum())
    weight = case_weight * copies
    exposure = _only(
        usable, np.ones(len(weight)) if response.exposure is None else response.exposure
    )
    if lifetimes is not None:
        time, event = lifetimes[usable].T
        _check_events(event)
        exposure[usable] = cumulative_hazard(time, event, weight[usable])
        lifetimes = np.column_stack([lifetimes, weight])
    rates = targets.target / np.where(exposure > 0, exposure, 1.0)
    targets = targets._replace(target=rates, weight=weight * exposure)
    return targets, case_weight * exposure, lifetimes


def _check_events(events: np.ndarray) -> None:
    if not events.any():
        raise ValueError("y has no events at all, so there is no rate to compare.")


def _only(usable: np.ndarray | None, values: np.ndarray) -> np.ndarray:
    return values if usable is None else np.where(usable, values, 0.0)


def _by_class(amounts: np.ndarray, targets: Targets) -> np.ndarray:
    return amounts[np.nan_to_num(targets.target).astype(np.int64)]


def _class_weighted(
    weight: np.ndarray, class_weight: Any, classes: np.ndarray, targets: Targets
) -> np.ndarray:
    factors = encode_class_weight(class_weight, classes, targets.target, targets.weight)
    if factors is None:
        return weight
    return rescaled(_check_some(weight * _by_class(factors, targets), "class_weight"))


def _check_some(weight: np.ndarray, name: str) -> np.ndarray:
    if not weight.any():
        raise ValueError(
            f"No rows are left to fit: {name} is zero for all their classes."
        )
    return weight

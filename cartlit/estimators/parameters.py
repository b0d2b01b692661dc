"""Check an estimator's parameters, and turn them into the core's settings."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from joblib.parallel import ThreadingBackend, get_active_backend
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state

from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.registry import CRITERIA
from cartlit.core.limits import Limits
from cartlit.core.selection.risk import BRIER, LOG_LOSS, MISTAKES, ROW_LOSS, Risk
from cartlit.core.settings import Settings
from cartlit.model.target import OWN_CRITERION
from cartlit.model.values import is_number, is_whole
from cartlit.tables import MAX_ROWS

SURVIVAL = "survival"
Rule = tuple[Callable[[Any], bool], str]


def _is_share(value: Any) -> bool:
    return isinstance(value, float | np.floating) and bool(0 < value <= 1)


def _is_among(value: Any, *options: str | None) -> bool:
    return (value is None or isinstance(value, str)) and value in options


def _one_of(*options: str | None) -> Rule:
    return lambda v: _is_among(v, *options), "one of " + ", ".join(map(repr, options))


def _is_cv(value: Any) -> bool:
    is_splitter = hasattr(value, "split") or hasattr(value, "__iter__")
    return (
        value is None
        or is_whole(value, 2)
        or (is_splitter and not isinstance(value, str))
    )


_NOT_NEGATIVE: Rule = is_number, "a number of at least 0"
_HOW_MANY: Rule = lambda v: is_whole(v, 0), "an integer of at least 0"
_RULES: dict[str, Rule] = {
    "max_depth": (
        lambda v: v is None or is_whole(v, 1),
        "None or an integer of at least 1",
    ),
    "min_samples_split": (
        lambda v: is_whole(v, 2) or _is_share(v),
        "an integer of at least 2 or a float in (0, 1]",
    ),
    "min_samples_leaf": (
        lambda v: (
            _is_among(v, None, "auto") or is_whole(v, 1) or (_is_share(v) and v < 1)
        ),
        "None, 'auto', an integer of at least 1 or a float in (0, 1)",
    ),
    "min_weight_fraction_leaf": (
        lambda v: is_number(v, 0, 0.5),
        "a number in [0, 0.5]",
    ),
    "min_impurity_decrease": _NOT_NEGATIVE,
    "min_impurity": _NOT_NEGATIVE,
    "max_leaf_nodes": (
        lambda v: v is None or is_whole(v, 2),
        "None or an integer of at least 2",
    ),
    "max_features": (
        lambda v: _is_among(v, None, "sqrt", "log2") or is_whole(v, 1) or _is_share(v),
        "None, 'sqrt', 'log2', an integer of at least 1 or a float in (0, 1]",
    ),
    "missing": _one_of("surrogate", "stop", "learned"),
    "max_surrogates": _HOW_MANY,
    "max_competitors": _HOW_MANY,
    "surrogate_rows": _one_of("primary", "both"),
    "cost_method": _one_of("altered_priors", "symmetric_gini"),
    **dict.fromkeys(
        ("discount_levels", "bootstrap", "oob_score", "oob_importance"),
        (lambda v: isinstance(v, bool | np.bool_), "True or False"),
    ),
    "n_estimators": (lambda v: is_whole(v, 1), "an integer of at least 1"),
    "max_samples": (
        lambda v: v is None or is_whole(v, 1) or _is_share(v),
        "None, an integer of at least 1 or a float in (0, 1]",
    ),
    "prune": (
        lambda v: v is False or _is_among(v, "auto", "1se", "min", None),
        "one of 'auto', '1se', 'min', None, False",
    ),
    "ccp_alpha": (
        lambda v: v is None or is_number(v),
        "None or a number of at least 0",
    ),
    "prune_risk": _one_of("auto", "cost", "impurity", "discounted"),
    "shrinkage": (
        lambda v: _is_among(v, None, "cv") or (is_number(v) and v < math.inf),
        "None, 'cv' or a finite number of at least 0",
    ),
    "cv": (
        _is_cv,
        "None, an integer of at least 2, a splitter, or pairs of row indices",
    ),
    "n_jobs": (
        lambda v: v is None or (is_whole(v) and v != 0),
        "None or an integer other than 0",
    ),
    "random_state": (
        lambda v: (
            v is None
            or (is_whole(v, 0) and v < 2**32)
            or isinstance(v, np.random.RandomState)
        ),
        "None, an integer in [0, 2**32) or a numpy RandomState",
    ),
    "verbose": (
        lambda v: isinstance(v, bool | np.bool_) or is_whole(v, 0),
        "a boolean or an integer of at least 0",
    ),
}


def _criterion_rule(has_classes: bool) -> Rule:
    names = [name for name, each in CRITERIA.items() if each.has_classes == has_classes]
    is_named, wanted = _one_of(*names, *["log_loss"] * has_classes)
    return (
        lambda v: (
            v.has_classes == has_classes if isinstance(v, Criterion) else is_named(v)
        ),
        f"{wanted}, or a Criterion with has_classes={has_classes}",
    )


def get_criterion_name(model: Any) -> str:
    """Return the name of `model.criterion` in `CRITERIA`, or `OWN_CRITERION`."""
    if isinstance(model.criterion, Criterion):
        return OWN_CRITERION
    return "entropy" if model.criterion == "log_loss" else model.criterion


def check_parameters(model: Any) -> None:
    """Raise an error that names the first parameter out of range, or two that clash."""
    given = vars(model)
    rules = {"criterion": _criterion_rule(isinstance(model, ClassifierMixin)), **_RULES}
    for name, (allows, wanted) in rules.items():
        if name in given and not allows(given[name]):
            raise ValueError(
                f"The {name!r} parameter of {type(model).__name__} must be {wanted}. "
                f"Got {given[name]!r} instead."
            )
    for one, other, job in (
        ("prune", "ccp_alpha", "chooses the subtree"),
        ("class_weight", "priors", "reweights the classes"),
    ):
        is_given = given.get(one) is not False and not _is_among(
            given.get(one), None, "auto"
        )
        if is_given and given.get(other) is not None:
            raise ValueError(f"Give {one} or {other}, not both: each {job}.")
    for name in ("max_samples", "oob_score", "oob_importance"):
        if given.get(name) and not model.bootstrap:
            raise ValueError(f"{name} needs bootstrap=True.")
    if given.get("cost_method") == "symmetric_gini" and model.criterion != "gini":
        raise ValueError(
            "cost_method='symmetric_gini' needs criterion='gini', "
            f"not {model.criterion!r}."
        )


def jobs_meant(n_jobs: int | None) -> int:
    """Return `n_jobs`, or for None that of joblib's `parallel_config`."""
    return n_jobs or get_active_backend()[1] or 1


def count_threads(n_jobs: int | None) -> int:
    """Return how many of this machine's threads one tree may use."""
    return _threads_meant(jobs_meant(n_jobs))


@cache  # joblib reads several files to count the cores
def _threads_meant(n_jobs: int) -> int:
    return ThreadingBackend().effective_n_jobs(n_jobs)


def draw_seed(random_state: Any) -> int:
    """Return an integer seed; an integer `random_state` is its own."""
    if is_whole(random_state):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def _rows_meant(size: float, total_count: float) -> float:
    return float(size if is_whole(size) else math.ceil(size * total_count))


def _features_meant(max_features: Any, n_columns: int) -> int:
    if max_features is None:
        return n_columns
    if isinstance(max_features, str):
        return max(1, int(getattr(math, max_features)(n_columns)))
    if is_whole(max_features):
        return min(int(max_features), n_columns)
    return max(1, int(max_features * n_columns))


def settings_for(
    model: Any,
    n_columns: int,
    total_count: float,
    total_weight: float,
    leaf_size: float,
) -> Settings:
    """Return the settings for a table, with shares turned into counts and weights."""
    return Settings(
        limits=Limits(
            _rows_meant(leaf_size, total_count),
            float(model.min_weight_fraction_leaf * total_weight),
        ),
        max_depth=int(min(model.max_depth or MAX_ROWS, MAX_ROWS)),
        min_split_count=_rows_meant(model.min_samples_split, total_count),
        min_impurity=float(model.min_impurity),
        min_gain=float(model.min_impurity_decrease * total_weight),
        max_features=_features_meant(model.max_features, n_columns),
        max_surrogates=int(min(model.max_surrogates, n_columns - 1)),
        max_competitors=int(min(model.max_competitors, n_columns - 1)),
        surrogates_on_both=bool(model.surrogate_rows == "both"),
        learn_gaps=bool(model.missing == "learned"),
        stop_at_gaps=bool(model.missing == "stop"),
        discount_levels=bool(model.discount_levels),
    )


MIN_VALIDATED_ROWS = 20
_SIZE_PARAMETERS = ("max_depth", "max_leaf_nodes", "max_features")


def pruning_rule(model: Any, total_count: float) -> str | None:
    """Return the rule by which cross-validation chooses the size, if it does."""
    if model.prune != "auto":
        return model.prune or None
    is_sized = any(getattr(model, name) is not None for name in _SIZE_PARAMETERS)
    validates = model.cv is not None or (
        not is_sized and total_count >= MIN_VALIDATED_ROWS
    )
    return "auto" if validates and model.ccp_alpha is None else None


def has_default_leaf_size(model: Any, total_count: float) -> bool:
    """Return whether the minimum leaf size is chosen from the training data."""
    if model.min_samples_leaf is None:
        return pruning_rule(model, total_count) == "auto"
    return _is_among(model.min_samples_leaf, "auto")


def risk_for(model: Any, rule: str | None, costs: np.ndarray | None) -> Risk:
    """Return the loss by which this model's subtrees are judged."""
    name = model.prune_risk
    if name == "auto":
        only_shrinks = (
            rule is None and model.ccp_alpha is None and model.shrinkage == "cv"
        )
        name = (
            "discounted"
            if costs is None and (rule == "auto" or only_shrinks)
            else "cost"
        )
    kind = LOG_LOSS if get_criterion_name(model) == "entropy" else BRIER
    kind = MISTAKES if name == "cost" else kind
    return Risk(
        kind if isinstance(model, ClassifierMixin) else ROW_LOSS,
        costs,
        name == "discounted",
    )

"""Default fits on generated tables, each of a shape on which a default could fail."""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from benchmarks.accuracy import our_tree, tuned_peer
from benchmarks.data import Data
from benchmarks.results import Losses

Sample = tuple[pd.DataFrame, np.ndarray]
Rng = np.random.Generator
N_TEST_ROWS = 10_000
N_SEEDS = 3


def make_categories(codes: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a text column, and a fixed uniform effect for each row's category."""
    effects = np.random.default_rng(0).random(10_000)
    return pd.DataFrame({"item": [f"item-{code}" for code in codes]}), effects[codes]


def make_shift_rota(rng: Rng, n_rows: int) -> Sample:
    """Return a noiseless function of weekday and hour."""
    X = pd.DataFrame(rng.integers([7, 24], size=(n_rows, 2)), columns=["day", "hour"])
    return X, np.where(X["day"] < 5, 10 + X["hour"] % 8, 3.0)


def make_sales(rng: Rng, n_rows: int) -> Sample:
    """Return a noiseless price for each of 200 items."""
    return make_categories(rng.integers(200, size=n_rows))


def make_flights(rng: Rng, n_rows: int) -> Sample:
    """Return delays that depend on a route of skewed popularity."""
    X, effect = make_categories(rng.geometric(0.01, n_rows))
    is_late = rng.random(n_rows) < effect**2
    return X.assign(distance=(7919 * effect % 1).round(2)), 1 * is_late


def make_questionnaire(rng: Rng, n_rows: int) -> Sample:
    """Return a rare class that depends on two of six five-point answers."""
    X = pd.DataFrame(rng.integers(5, size=(n_rows, 6))).add_prefix("q")
    is_at_risk = (X["q0"] == 4) & (X["q1"] == 0)
    return X, 1 * (rng.random(n_rows) < np.where(is_at_risk, 0.3, 0.002))


def make_measurements(rng: Rng, n_rows: int) -> Sample:
    """Return one step in one of four continuous features, with as much noise."""
    X = pd.DataFrame(rng.random((n_rows, 4))).add_prefix("x")
    return X, 2.0 * (X["x0"] > 0.5).to_numpy() + rng.normal(size=n_rows)


def make_wealth(rng: Rng, n_rows: int) -> Sample:
    """Return a target with a log-normal tail."""
    X, y = make_measurements(rng, n_rows)
    return X, np.exp(y)


def make_rare_group(rng: Rng, n_rows: int) -> Sample:
    """Return a target that is huge in the 1% of rows with a flag."""
    X, y = make_measurements(rng, n_rows)
    is_flagged = np.arange(n_rows) % 100 == 0
    return X.assign(flag=is_flagged), y + 50 * is_flagged


# The generator, its rows, and the copies of each row.
SHAPES: dict[str, tuple[Callable[[Rng, int], Sample], int, int | np.ndarray]] = {
    "A rota by weekday and hour": (make_shift_rota, 4000, 1),
    "200 prices, 20 sales of each": (make_sales, 4000, 1),
    "200 prices, 5 sales of each": (make_sales, 1000, 1),
    "Flights joined to routes": (make_flights, 8000, 1),
    "A rare class in a questionnaire": (make_questionnaire, 12_000, 1),
    "A step in 30 rows": (make_measurements, 30, 1),
    "A log-normal target": (make_wealth, 3000, 1),
    "Eight huge targets, flagged": (make_rare_group, 800, 1),
    "A step, each row 5 times": (make_measurements, 400, 5),
    "A step, each row 12 times": (make_measurements, 400, 12),
    "A step, each row 10 to 30 times": (
        make_measurements,
        400,
        10 + np.arange(400) % 21,
    ),
    "A step, a few rows up to 100 times": (
        make_measurements,
        400,
        1 + 99 // np.arange(1, 401),
    ),
}


def compare_on_shapes() -> Iterator[Losses]:
    """Held-out loss and leaves. The peer gets each table without its duplicates."""
    for name, (generate, n_rows, n_copies) in SHAPES.items():
        runs = []
        for rng in map(np.random.default_rng, range(N_SEEDS)):
            (X, y), new = generate(rng, n_rows), generate(rng, N_TEST_ROWS)
            rows = np.arange(n_rows).repeat(n_copies)
            with warnings.catch_warnings(action="ignore"):
                ours = our_tree(Data(X.iloc[rows], y[rows], *new))
                runs.append([ours, tuned_peer(Data(X, y, *new))])
        methods = "No settings", "Tuned scikit-learn"
        yield Losses(name, dict(zip(methods, np.mean(runs, axis=0))))

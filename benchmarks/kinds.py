"""Races on counts, lifetimes, several targets, constraints and a user's criterion."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from benchmarks import data as tables
from benchmarks.data import Data
from benchmarks.fitting import race
from benchmarks.peers import (
    LIKE_RPART,
    RPART,
    SKLEARN,
    our_model,
    run_estimator,
    run_rpart,
    sklearn_model,
)
from benchmarks.raw_tables import LARGE
from benchmarks.real import as_array
from benchmarks.results import Figure, Race
from cartlit import CARTSurvival, Criterion
from cartlit.jit import Floats, Matrix

N_ROWS = 100_000


def hellinger_gain(
    left: Floats, left_weight: float, total: Floats, weight: float, constants: Matrix
) -> float:
    """The book's example of a loss of one's own."""
    if total[0] <= 0 or total[1] <= 0:
        return 0.0
    a, b = min(left[0] / total[0], 1.0), min(left[1] / total[1], 1.0)
    on_left = math.sqrt(a) - math.sqrt(b)
    on_right = math.sqrt(1 - a) - math.sqrt(1 - b)
    return weight * (on_left**2 + on_right**2)


def _with_target(data: Data, make: Callable[[np.ndarray], np.ndarray]) -> Data:
    return data._replace(y=make(data.y), y_new=make(data.y_new))


def _races(name: str, numbers: Data, classes: Data) -> Iterator[Race | Figure]:
    rng, mean, spread = np.random.default_rng(0), numbers.y.mean(), numbers.y.std()

    def risk(y: np.ndarray) -> np.ndarray:
        return np.exp(np.clip((y - mean) / spread, -3, 3))

    def three(y: np.ndarray) -> np.ndarray:
        return (y - mean)[:, None] / spread * [1, -1, 2] + rng.normal(size=(len(y), 3))

    def lifetimes(y: np.ndarray) -> np.ndarray:
        event, leaving = rng.exponential(1 / risk(y)), rng.exponential(2, len(y))
        return np.column_stack([np.minimum(event, leaving), event < leaving])

    counts = _with_target(numbers, lambda y: rng.poisson(risk(y)).astype(float))
    yield race(f"{name}: Poisson", counts, {SKLEARN: 20}, criterion="poisson")
    several = _with_target(numbers, three)
    yield race(
        f"{name}: three targets", several, {SKLEARN: 20}, criterion="squared_error"
    )

    lives = _with_target(numbers, lifetimes)
    ours = run_estimator(CARTSurvival(n_jobs=-1, ccp_alpha=0, **LIKE_RPART), lives)
    yield Race(f"{name}: survival", ours, run_rpart(lives), {RPART: 12})

    own = Criterion(has_classes=True, gain=hellinger_gain)
    ours = run_estimator(
        our_model(classes, criterion=own, max_depth=8, max_surrogates=0), classes
    )
    peer = {SKLEARN: run_estimator(sklearn_model(classes, max_depth=8), classes)}
    yield Race(f"{name}: own criterion (peer: Gini)", ours, peer, {SKLEARN: 10})

    trend = [np.corrcoef(x, numbers.y)[0, 1] for x in np.nan_to_num(numbers.X).T]
    free, bound = (
        run_estimator(our_model(numbers, max_depth=8, monotonic_cst=signs), numbers)
        for signs in (None, np.sign(trend).astype(int))
    )
    work = f"{name}: time with every column constrained, over that with none"
    yield Figure(work, bound.seconds / free.seconds, "×", at_most=1.5)


def kinds() -> Iterator[Race | Figure]:
    """The other kinds of tree, on 100,000 rows of a generated and of a real table."""
    generated = _races("Generated", tables.numbers(N_ROWS), tables.classes(N_ROWS))
    flights = as_array(LARGE[0].whole()[1])
    flights = flights._replace(X=flights.X[:N_ROWS], y=flights.y[:N_ROWS])
    real = _races("Flights", flights, _with_target(flights, lambda y: 1 * (y > 0)))
    for alike in zip(generated, real):
        yield from alike

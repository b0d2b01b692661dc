"""Races on real tables, whose columns mostly have few values."""

import sys
from collections.abc import Iterator
from statistics import geometric_mean

import numpy as np

from benchmarks import data as tables
from benchmarks.data import Data
from benchmarks.fitting import race_rpart
from benchmarks.peers import (
    LIGHTGBM,
    RPART,
    SKLEARN,
    our_model,
    run_estimator,
    run_lightgbm,
    sklearn_model,
)
from benchmarks.raw_tables import LARGE, UNPROFILED, WITH_GAPS, RawTable
from benchmarks.results import Figure, Race
from benchmarks.scaling import peak_memory
from cartlit.datasets import load_ames, load_credit


def as_array(data: Data) -> Data:
    """Return the table as the peers get it: an array, with the text numbered."""
    return tables.as_codes(data).converted(lambda X: np.ascontiguousarray(X, float))


def overall(work: str, races: list[Race], peer: str, target: float | None) -> Figure:
    """Return the geometric mean of some races' speed-ups."""
    mean = geometric_mean(race.speed_up(peer) for race in races)
    return Figure(f"{work}, against {peer}", mean, "×", at_least=target)


def one_tree(raw_tables: list[RawTable] = LARGE) -> Iterator[Race | Figure]:
    """Depth 8, from an array of numbers and from a DataFrame with its text."""
    from_arrays, from_frames = [], []
    for table in raw_tables:
        label, frame = table.whole()
        array = as_array(frame)
        peers = {
            SKLEARN: run_estimator(sklearn_model(array, max_depth=8), array),
            LIGHTGBM: run_lightgbm(array, 8),
        }
        model = our_model(array, max_depth=8, max_surrogates=0)
        from_arrays.append(Race(label, run_estimator(model, array), peers))
        from_frames.append(
            Race(f"{table.name}, with text", run_estimator(model, frame), peers)
        )
        yield from (from_arrays[-1], from_frames[-1])
    yield overall("From arrays", from_arrays, SKLEARN, 20)
    yield overall("From arrays", from_arrays, LIGHTGBM, 5)
    yield overall("From DataFrames with text", from_frames, LIGHTGBM, 3)


def unprofiled() -> Iterator[Race | Figure]:
    """The same on tables that played no part in tuning the engine."""
    return one_tree(UNPROFILED)


def defaults() -> Iterator[Race | Figure]:
    """The default fit on the raw table, beside one unpruned scikit-learn tree."""
    (credit, status), (ames, price) = load_credit(), load_ames()
    small = [
        (
            "credit, 4,000 × 13",
            tables.split(credit, (status == "bad").to_numpy(int), 454),
        ),
        ("Ames, 2,500 × 18", tables.split(ames, price.to_numpy(float), 430)),
    ]
    races = []
    for label, frame in (*small, *(table.whole() for table in LARGE)):
        array = as_array(frame)
        peer = {SKLEARN: run_estimator(sklearn_model(array), array)}
        races.append(
            Race(label, run_estimator(our_model(frame, prune="auto"), frame), peer)
        )
        yield races[-1]
    yield overall("Geometric mean", races, SKLEARN, 1)


def with_gaps() -> Iterator[Race | Figure]:
    """Tables with text and gaps beside rpart, with five surrogates."""
    races: dict[int, list[Race]] = {0: [], 10: []}
    for table in WITH_GAPS:
        label, data = table.whole()
        for n_folds, own in races.items():
            own.append(race_rpart(label, data, n_folds, 1))
            yield own[-1]
    if races[0][0].peers:
        yield overall("One tree", races[0], RPART, 20)
        yield overall("Ten folds", races[10], RPART, 20)


def memory() -> Iterator[Figure]:
    """Peak memory of a fit at depth 8 from an array, over the size of that array."""
    for table in LARGE if sys.platform == "linux" else ():
        label, frame = table.whole()
        if len(frame.y) >= 100_000:  # below that, the allocator's own habits swamp it
            yield Figure(label, peak_memory(as_array(frame))[1], "×", at_most=0.5)

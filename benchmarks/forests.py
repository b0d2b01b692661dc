"""Forests beside those of scikit-learn, YDF and ranger."""

import os
import pickle
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import ydf
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from benchmarks import data as tables
from benchmarks.accuracy import after_encoding, relative_loss, with_dates_numbered
from benchmarks.data import Data
from benchmarks.peers import SKLEARN, run_r, score_of
from benchmarks.raw_tables import LARGE, TUNED_ON, UNTOUCHED
from benchmarks.real import as_array
from benchmarks.results import Figure, Race, Run, best_time
from cartlit import CARTForestClassifier, CARTForestRegressor

N_ROWS, N_TREES, N_DRAWN = 100_000, 20, 4


def our_forest(data: Data, **parameters: Any) -> Any:
    """Return our forest for this data, on every core."""
    kind = CARTForestClassifier if data.has_classes else CARTForestRegressor
    return kind(n_jobs=-1, **parameters)


def sklearn_forest(data: Data, **parameters: Any) -> Any:
    """Return scikit-learn's, likewise."""
    kind = RandomForestClassifier if data.has_classes else RandomForestRegressor
    return kind(n_jobs=-1, random_state=0, **parameters)


def run_ydf(data: Data) -> Run:
    """Time YDF's forest of whole trees, with exact cuts."""
    learner = ydf.RandomForestLearner(
        label="y",
        task=ydf.Task.CLASSIFICATION if data.has_classes else ydf.Task.REGRESSION,
        num_trees=N_TREES,
        max_depth=-1,
        min_examples=1,
        num_candidate_attributes=N_DRAWN,
        compute_oob_performances=False,
        num_threads=os.cpu_count(),
    )
    training, new = (pd.DataFrame(X).add_prefix("x") for X in (data.X, data.X_new))
    seconds, model = best_time(
        partial(learner.train, training.assign(y=data.y), verbose=0)
    )
    return Run(seconds, score=score_of(model.predict(new, use_slow_engine=True), data))


def run_ranger(data: Data) -> dict[str, Run]:
    """Time ranger inside R, its table already read; nothing if R lacks it."""
    settings = int(data.has_classes), N_TREES, N_DRAWN, os.cpu_count()
    printed = run_r("ranger.R", data, *settings)
    return {"ranger": Run(printed[0], score=printed[1])} if printed else {}


def _races(name: str, data: Data) -> Iterator[Race | Figure]:
    equal = {"n_estimators": N_TREES, "max_features": N_DRAWN, "min_samples_leaf": 1}
    models, runs = (our_forest(data, **equal), sklearn_forest(data, **equal)), []
    for model in models:
        seconds, _ = best_time(partial(model.fit, data.X, data.y))
        runs.append(Run(seconds, score=model.score(data.X_new, data.y_new)))
    peers = {SKLEARN: runs[1], "YDF": run_ydf(data), **run_ranger(data)}
    yield Race(f"{name}: fit", runs[0], peers, dict.fromkeys(peers, 4))
    for label, X, target in (("100,000 rows", data.X, 2), ("one row", data.X[:1], 10)):
        models[1].set_params(n_jobs=-1 if len(X) > 1 else 1)  # its best for each
        # Long enough to repeat, since the first call after YDF's fit is always slow.
        ours, theirs = (Run(best_time(partial(m.predict, X), 2)[0]) for m in models)
        yield Race(
            f"{name}: predict {label}", ours, {SKLEARN: theirs}, {SKLEARN: target}
        )
    size, their_size = (len(pickle.dumps(model)) for model in models)
    yield Figure(f"{name}: memory over scikit-learn's", size / their_size, "×", 0.5)


def speed() -> Iterator[Race | Figure]:
    """Twenty whole trees on 100,000 rows, with four columns drawn at each node."""
    flights = as_array(LARGE[0].whole()[1])
    flights = flights._replace(X=flights.X[:N_ROWS], y=flights.y[:N_ROWS])
    late = flights._replace(y=1 * (flights.y > 0), y_new=1 * (flights.y_new > 0))
    named = {
        "Generated classes": tables.classes(N_ROWS),
        "Generated numbers": tables.numbers(N_ROWS),
        "Flights, late or not": late,
        "Flights, delay": flights,
    }
    found = [list(_races(name, data)) for name, data in named.items()]
    for alike in zip(*found):
        yield from alike


def accuracy() -> Iterator[Figure]:
    """Held-out loss of forests with no settings, on one quarter of the rows."""
    losses = []
    for table in (*TUNED_ON, *UNTOUCHED):
        raw = next(table.splits())
        dated = raw.converted(with_dates_numbered)
        with warnings.catch_warnings(
            action="ignore"
        ):  # of levels seen only in new rows
            ours = our_forest(raw).fit(raw.X, raw.y)
            theirs = after_encoding(sklearn_forest(dated), dated)
            pairs = (ours, raw), (theirs, dated)
            losses.append([relative_loss(m, d.X_new, d.y_new, d) for m, d in pairs])
    ours, theirs = np.transpose(losses)
    yield Figure("Our mean loss", ours.mean(), "loss")
    yield Figure("Less scikit-learn's", (ours - theirs).mean(), "loss", 0)
    untouched = (ours - theirs)[len(TUNED_ON) :]
    yield Figure("The same on the tables marked †", untouched.mean(), "loss", 0)
    yield Figure("The same on the worst table", (ours - theirs).max(), "loss")

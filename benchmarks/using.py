"""What is done with a fitted tree."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from matplotlib.backends.backend_agg import FigureCanvasAgg

import cartlit
from benchmarks import data as tables
from benchmarks.peers import SKLEARN, our_model, sklearn_model
from benchmarks.raw_tables import WITH_GAPS
from benchmarks.results import Figure, Race, Run, best_time
from cartlit.display import plot_calibration, plot_gains
from cartlit.widgets import TreeBuilder


def predicting() -> Iterator[Race]:
    """Trees of 200,000 rows by 20 columns, on those rows or on one of them."""
    data = tables.classes(200_000)
    names = [f"x{j}" for j in range(20)]
    forms: dict[str, Callable[[np.ndarray], Any]] = {
        "": np.asarray,
        ", float32": partial(np.asarray, dtype=np.float32),
        ", pandas": partial(pd.DataFrame, columns=names),
        ", Polars": partial(pl.DataFrame, schema=names),
    }
    for depth, label in ((8, "depth 8"), (None, "full depth")):
        ours = our_model(data, max_depth=depth).fit(data.X, data.y)
        theirs = sklearn_model(data, max_depth=depth).fit(data.X, data.y)
        jobs = [("predict", form, 200_000, 3) for form in forms]
        if depth is None:
            jobs += [
                ("predict_proba", "", 200_000, 3),
                ("decision_path", "", 200_000, 1),
            ]
            jobs += [("predict", form, 1, 2) for form in forms]
        for method, form, n_rows, target in jobs:
            X = forms[form](data.X[:n_rows])
            vars(theirs).pop("feature_names_in_", None)
            if not isinstance(X, np.ndarray):
                theirs.feature_names_in_ = np.array(names, object)
            our_run, their_run = (
                Run(best_time(partial(getattr(model, method), X), 0.5)[0])
                for model in (ours, theirs)
            )
            work = f"`{method}`, {'one row' if n_rows == 1 else label}{form}"
            yield Race(work, our_run, {SKLEARN: their_run}, {SKLEARN: target})
    yield predicting_mixed("text and gaps", tables.mixed(200_000, True))
    for table in WITH_GAPS:
        yield predicting_mixed(*table.whole())


def predicting_mixed(label: str, data: tables.Data) -> Race:
    """We read text and follow surrogates; the peer gets the text already numbered."""
    coded = tables.as_codes(data)
    ours, theirs = (
        Run(best_time(partial(make(d, max_depth=12).fit(d.X, d.y).predict, d.X))[0])
        for make, d in ((our_model, data), (sklearn_model, coded))
    )
    return Race(f"`predict`, depth 12, {label}", ours, {SKLEARN: theirs}, {SKLEARN: 2})


def explaining_and_shipping() -> Iterator[Figure]:
    """A regression tree with 100,000 leaves and five surrogates, and one with 256."""
    data = tables.numbers(100_000)
    large = our_model(data).fit(data.X, data.y)
    small = our_model(data, max_depth=8).fit(data.X, data.y)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tree.json")
        jobs: list[tuple[str, Callable[[], Any], float | None]] = [
            ("`save`, 100,000 leaves", lambda: large.save(path), 1.5),
            ("`load`, 100,000 leaves", lambda: cartlit.load(path), 1.5),
            ("`to_svg`, 100,000 leaves", large.to_svg, 0.1),
            (
                "`pruned`, 100,000 leaves",
                lambda: large.pruned(n_leaves=5000).tree_,
                None,
            ),
            (
                "`explain`, 256 leaves, 100,000 rows",
                lambda: small.explain(data.X),
                None,
            ),
            ("`explain`, 256 leaves, one row", lambda: small.explain(data.X[:1]), None),
            ("`to_svg` with 100,000 rows", lambda: small.to_svg(data.X, data.y), None),
            ("`to_sql`, 256 leaves", small.to_sql, None),
        ]
        for work, job, limit in jobs:
            yield Figure(work, best_time(job, 0.5)[0], "s", at_most=limit)
        for size, model, depth in (("256", small, 8), ("100,000", large, None)):
            # Only a cross-validated fit has folds; this one keeps its whole tree.
            folded = our_model(
                data, max_depth=depth, shrinkage="cv", min_samples_leaf=1
            )
            folded.fit(data.X, data.y)
            for name, job in _reports(model, folded, data, Path(folder)).items():
                limit = 1 if name in _LISTINGS else None
                seconds = best_time(job, 0.5)[0]
                yield Figure(f"{name}, {size} leaves", seconds, "s", at_most=limit)


_LISTINGS = ("`node_table`", "`to_text`", "`to_rules`")


def _reports(
    model: Any, folded: Any, data: Any, folder: Path
) -> dict[str, Callable[[], Any]]:
    """The calls that are timed at both sizes. Any rows are all 100,000."""
    X, y = data.X, data.y - data.y.min()  # gains are shares of a total

    def drawn(plot: Callable[..., Any]) -> None:
        canvas = FigureCanvasAgg()
        plot(model, X, y, ax=canvas.figure.subplots())
        canvas.draw()

    bare = "node_table", "to_text", "to_rules", "to_dot", "split_table", "rule_table"
    return {f"`{name}`": getattr(model, name) for name in bare} | {
        "`stability_table`": folded.stability_table,
        "`node_table(X, y)`": lambda: model.node_table(X, y),
        "`gains_table`": lambda: model.gains_table(X, y),
        "`plot_gains`": lambda: drawn(plot_gains),
        "`plot_calibration`": lambda: drawn(plot_calibration),
        "`to_svg` with other rows": lambda: model.to_svg(X[1:], y[1:]),
        "`refitted`": lambda: model.refitted(X, y),
        "`save_picture`, PNG": lambda: model.save_picture(folder / "tree.png"),
        "`save_picture`, PDF": lambda: model.save_picture(folder / "tree.pdf"),
    }


def clicking() -> Iterator[Figure]:
    """The slowest of each kind of click in the builder, on 20 columns, in Python."""
    clicks: list[tuple[Any, ...]] = [("column", 3), ("drag", 0.3), ("column", 7)]
    clicks += [("apply",), ("select", 1), ("apply",), ("select", 4), ("apply",)]
    clicks += [("select", 0), ("undo",), ("redo",)]
    for n_rows, limit in ((10_000, 0.1), (1_000_000, 0.5)):
        data = tables.classes(n_rows)
        seconds, builder = best_time(partial(TreeBuilder, data.X, data.y), 1e-9)
        yield Figure(f"{n_rows:,} rows: opening", seconds, "s")
        slowest: dict[str, float] = {}
        for click in clicks:
            began = time.perf_counter()
            builder.act(*click)
            seconds = time.perf_counter() - began
            slowest[click[0]] = max(seconds, slowest.get(click[0], 0))
        for name, seconds in slowest.items():
            yield Figure(f"{n_rows:,} rows: {name}", seconds, "s", at_most=limit)
    yield from _moving_a_cut()


def _moving_a_cut() -> Iterator[Figure]:
    """Move the root's cut, so that the whole of a fitted tree is recounted."""
    data = tables.classes(10_000)
    for max_leaves in (None, 600):
        model = cartlit.CARTClassifier(max_leaf_nodes=max_leaves).fit(data.X, data.y)
        builder, times = TreeBuilder(data.X, data.y, start=model), []
        for steps in (1, -2, 3):
            builder.act("nudge", steps)
            began = time.perf_counter()
            builder.act("apply")
            times.append(time.perf_counter() - began)
        name = f"10,000 rows: moving a cut above {model.get_n_leaves()} leaves"
        yield Figure(name, max(times), "s", at_most=0.1)

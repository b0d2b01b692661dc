"""Under Pyodide, whose default integer has 32 bits, cartlit does what CPython does.

These need no built site.
"""

import json
import pickle
import shutil
from base64 import b64encode

import numpy as np
import pytest
from in_page import write_python

from cartlit import CARTClassifier, CARTRegressor, CARTSurvival
from cartlit.datasets import load_ames, load_credit, load_penguins
from cartlit.estimators.training import prepare
from cartlit.widgets import StaticBuilder
from tools.browser import serve, visit
from tools.contents import ROOT

RUN = """([code, given]) => new Promise(resolve => {
    window.worker ??= new Worker("worker.js", {type: "module"});
    worker.onmessage = ({data}) => "stage" in data || resolve(data);
    worker.postMessage({code, given});
})"""


@pytest.fixture(scope="module")
def on_both(browser, tmp_path_factory):
    """Run code that sets `result`, here and then under Pyodide."""
    folder = tmp_path_factory.mktemp("python")
    write_python(folder, shutil.which("npm"))
    shutil.copy(ROOT / "book/_static/python/worker.js", folder)
    (folder / "index.html").write_text("<!doctype html>")

    def run(code, given):
        scope = {"given": given}
        exec(code, scope)
        answer = seen.page.evaluate(RUN, [f"{code}\nresult", given])
        assert "error" not in answer, answer["error"]
        return json.loads(json.dumps(scope["result"])), answer["result"]

    with serve(folder) as address, visit(browser, address) as seen:
        yield run


def test_the_default_integer_differs(on_both):
    assert on_both("import numpy; result = numpy.arange(1).itemsize", None) == (8, 4)


GROW = """
import base64, pickle
import numpy as np
from cartlit.core.engine.growing import grow_tree
from cartlit.core.selection.pruning import subtree

training = pickle.loads(base64.b64decode(given))
problem, columns = training.prepared()
fitted = training.fitted(grow_tree(problem, columns))
sequence = fitted.sequence
pruned = subtree(fitted.tree, sequence, len(sequence.alphas) // 2)
result = {
    "is sorted": columns.places >= 0,
    "ends": fitted.end_nodes(problem.table[:200]),
    "alphas": sequence.alphas,
    "pruned": pruned.nodes["end"],
}
for part in ("nodes", "splits", "levels", "tallies"):
    records = getattr(fitted.tree, part)
    result |= {f"{part}: {field}": records[field] for field in records.dtype.names}
result = {name: np.nan_to_num(each).tolist() for name, each in result.items()}
"""


def credit(n_rows):
    X, y = load_credit()
    return X[["income", "home", "job", "time", "price"]][:n_rows], y[:n_rows]


def ames(n_rows):
    X, y = load_ames()
    return X[["neighborhood", "garage_cars", "lot_area"]][:n_rows], y[:n_rows]


def many_classes():
    X, y = ames(300)
    return X.assign(price=y).drop(columns="garage_cars"), X["garage_cars"]


def two_targets():
    X, y = ames(150)
    return X, np.column_stack([y, X["garage_cars"] > 1])


TREES = {
    "whole": (CARTClassifier(), load_penguins),
    "counted and sorted classes": (CARTClassifier(max_depth=3), lambda: credit(2100)),
    "counted and sorted numbers": (CARTRegressor(max_depth=3), lambda: ames(2100)),
    "learned gaps, best first": (
        CARTClassifier(criterion="entropy", missing="learned", max_leaf_nodes=12),
        lambda: credit(300),
    ),
    "drawn columns, stopped gaps, costs": (
        CARTClassifier(max_features=2, missing="stop", costs=[[0, 3], [1, 0]]),
        lambda: credit(200),
    ),
    "many levels": (CARTClassifier(criterion="twoing", max_depth=3), many_classes),
    "constrained counts": (
        CARTRegressor(criterion="poisson", monotonic_cst={"lot_area": 1}, max_depth=3),
        lambda: ames(150),
    ),
    "two targets": (CARTRegressor(max_depth=3), two_targets),
    "lifetimes": (CARTSurvival(max_depth=3), two_targets),
    "medians": (
        CARTRegressor(criterion="absolute_error", max_depth=3),
        lambda: ames(150),
    ),
}


@pytest.mark.parametrize("name", TREES)
def test_the_engine_grows_the_same_tree(on_both, name):
    estimator, load = TREES[name]
    training = prepare(estimator.set_params(prune=None), *load())
    here, there = on_both(GROW, b64encode(pickle.dumps(training)).decode())
    assert len(here["nodes: end"]) > 7
    assert set(here["is sorted"]) == {True, "counted" not in name}
    for field, values in here.items():
        np.testing.assert_allclose(there[field], values, 1e-9, 1e-9, err_msg=field)


ACT = """
from cartlit.widgets.builder.page import PageBuilder

builder, result = PageBuilder(given[0]), []
for action in given[1]:
    builder.act(*action)
    result.append(builder.answer("tab", builder._tab) | {"leaves": builder.n_leaves})
"""
ACTIONS = """column 0, sort 1, toggle 0, all 0, best, apply, column 2, drag 0.4, nudge
2, apply, grow 2, select 0, toggle 1, apply, column 1, type "2", apply, grow 1, select
0, nudge -1, apply, move "ArrowDown", tab "Details", select 0, fold 0 false, prune,
undo, redo, tab "Pruning", subtree "2", validate, validate, tab "Code", grow null"""


def tags(html):
    return str(html).split("<")


@pytest.mark.parametrize("target", ["classes", "numbers"])
def test_every_control_of_the_builder_shows_the_same(on_both, target):
    X, y = ames(160)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    y = y if target == "numbers" else np.where(y > y.median(), "dear", "cheap")
    words = map(str.split, ACTIONS.split(","))
    actions = [[name, *map(json.loads, rest)] for name, *rest in words]
    here, there = on_both(ACT, [StaticBuilder(X, y, depth=4)._packed, actions])
    assert len({each["leaves"] for each in here}) > 4
    for action, ours, theirs in zip(actions, here, there, strict=True):
        for region, html in ours.items():
            assert tags(theirs[region]) == tags(html), action

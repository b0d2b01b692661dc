"""Every listing and picture follows the model: many classes, shrinkage, a new loss."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cartlit import CARTClassifier, CARTRegressor, compile_engine
from cartlit.core.criteria.registry import CRITERIA
from cartlit.core.criteria.squared import squared_error
from cartlit.datasets import load_penguins
from cartlit.display import plot_partition, plot_pruning
from cartlit.model.formats import format_rate
from cartlit.widgets.builder.editor import Editor
from cartlit.widgets.builder.tabular import BuilderState

STEP = pd.DataFrame({"x": [0.0] * 10 + [1.0] * 10})


def test_many_classes_need_no_matrix_of_nodes_by_classes(monkeypatch):
    for module in ("core.tree.nodes", "model.outcomes"):
        monkeypatch.setattr(f"cartlit.{module}.MOST_CELLS", 2**15)
    compile_engine()  # plain Python is slow with so many classes
    X = np.random.default_rng(0).random((1200, 1))
    y = np.arange(len(X)) % 1000
    model = CARTClassifier(prune=None, criterion="entropy", shrinkage=1).fit(X, y)
    one_matrix = 8 * 1000 * len(model.tree_.nodes)
    for show in (
        lambda: model.to_svg(X, y, row=0),
        lambda: model.explain(X[:5]),
        model.to_text,
        model.to_rules,
    ):
        tracemalloc.start()
        show()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < one_matrix / 4


def test_shrunk_numbers_are_shown_with_a_note():
    model = CARTRegressor(prune=None, shrinkage=20).fit(STEP, 100 + 48 * STEP["x"])
    assert model.predict(STEP[:1]) == [112]
    for shown in (model.to_text(), model.to_rules(), model.to_dot(), model.to_svg()):
        assert "112" in shown
        assert "136" in shown
        assert "Predictions are shrunk" in shown
    table = model.node_table()
    assert table["prediction"].tolist() == [124, 112, 136]
    assert (table["shrinkage"] == 20).all()
    assert model.explain(STEP[:1])["prediction"].tolist() == [124, 112]
    ax = plot_partition(model, columns="x", ax=Figure().gca())
    assert set(ax.lines[0].get_ydata()) == {112, 136}
    assert "shrunk" in ax.get_title("left")


def test_shrunk_probabilities_are_shown():
    model = CARTClassifier(prune=None, shrinkage=20).fit(STEP, STEP["x"] > 0)
    p = model.predict_proba(STEP[:1])[0, 1]
    assert p == 0.25
    assert f"False (10 rows, p(True) = {format_rate(p)})" in model.to_text()
    assert model.node_table()["p(False)"].tolist() == [0.5, 0.75, 0.25]


def test_a_whole_tree_has_no_note_of_shrinkage():
    model = CARTRegressor(prune=None).fit(STEP, STEP["x"])
    assert "shrunk" not in model.to_text() + model.to_svg()
    assert "shrinkage" not in model.node_table()


def test_the_pruning_plot_marks_the_choice_whichever_subtree_is_in_use():
    model = CARTClassifier().fit(*load_penguins())
    size = model.get_n_leaves()
    ax = plot_pruning(model.pruned(n_leaves=2), ax=Figure().gca())
    assert {line.get_label(): line.get_xdata()[0] for line in ax.lines[2:]} == {
        f"chosen by cross-validation: {size} leaves": size,
        "in use: 2 leaves": 2,
    }
    assert ax.get_ylabel() == "Brier score"


def test_a_new_criterion_is_not_described_as_an_old_one(monkeypatch):
    state = BuilderState(STEP, STEP["x"] / 2, held_out=None)
    state.grow()
    unknown = CRITERIA["squared_error"]._replace(
        leaf_value=lambda target, weight: target[-1] + 7,
        row_loss=lambda target, value: 2 * squared_error(target, value),
    )
    monkeypatch.setitem(CRITERIA, "novel", unknown)
    model = state.model
    model._fitted = replace(
        model.fitted_, target=model.fitted_.target._replace(criterion="novel")
    )
    assert "value, on a scale" in model.to_svg()
    assert "spread" not in model.to_svg()
    assert plot_pruning(model, ax=Figure().gca()).get_ylabel() == "mean novel loss"
    state._history.now.fitted = model.fitted_
    state.select(0)
    assert "value 7.5" in Editor(state, 0).html()

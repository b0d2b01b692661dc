import io
import sys
from itertools import combinations
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from cartlit import CARTClassifier, CARTForestClassifier, CARTRegressor
from cartlit.datasets import load_penguins
from cartlit.display import (
    plot_calibration,
    plot_gains,
    plot_importance,
    plot_partition,
    plot_pruning,
)
from cartlit.display.style import SVG_SETTINGS
from tests.display.examples import CONTRACTS, awkward_table, fit_long_names

# Not every machine has a font for 年収.
pytestmark = pytest.mark.filterwarnings("ignore:Glyph")


@pytest.fixture
def ax():
    return Figure().subplots()


def rendered_text(ax):
    file = io.StringIO()
    with mpl.rc_context(SVG_SETTINGS):
        ax.figure.savefig(file, format="svg")
    return "".join(ElementTree.fromstring(file.getvalue()).itertext())


def test_pruning_plot_shows_the_table_and_the_choice(ax):
    model = CARTClassifier(prune="1se", random_state=0).fit(*load_penguins())
    assert plot_pruning(model, ax=ax) is ax
    table = model.pruning_table().set_index("n_leaves")
    training, held_out, _, _, chosen = ax.lines
    assert training.get_ydata().tolist() == table["risk"].tolist()
    assert held_out.get_ydata().tolist() == table["cv_risk"].tolist()
    size = model.get_n_leaves()
    assert chosen.get_xydata().tolist() == [[size, table["cv_risk"][size]]]


def test_importance_bars_sum_to_the_whole_and_keep_names(ax):
    plot_importance(CARTRegressor().fit(*awkward_table()), ax=ax)
    assert sum(bar.get_width() for bar in ax.patches) == pytest.approx(100)
    text = rendered_text(ax)
    assert "debt_$_to_inc_$" in text
    assert "年収" in text


@pytest.mark.parametrize("columns", list(combinations([1, 2, 3, 4, 5], 2)))
def test_each_row_lies_in_one_box_which_has_its_prediction(ax, columns):
    X, y = awkward_table(100)
    X = X.iloc[:, list(columns)]
    model = CARTRegressor(max_depth=4).fit(X, y)
    boxes, points = plot_partition(model, X, y, ax=ax).collections
    inside = np.array(
        [box.contains_points(points.get_offsets()) for box in boxes.get_paths()]
    )
    assert (inside.sum(axis=0) == 1).all()
    assert (boxes.get_array()[inside.argmax(axis=0)] == model.predict(X)).all()


def test_step_function_is_the_prediction(ax):
    X = np.linspace(0, 6, 50)[:, None]
    model = CARTRegressor(max_depth=3).fit(X, np.sin(X[:, 0]))
    (line,) = plot_partition(model, X, ax=ax).lines
    assert np.interp(X[:, 0], *line.get_data()) == pytest.approx(model.predict(X))


@pytest.mark.parametrize("kind", [CARTClassifier, CARTRegressor])
def test_a_slice_says_so_and_keeps_names(ax, kind):
    X, y = awkward_table()
    plot_partition(
        kind(prune=None).fit(X, y), X, y, columns=["debt_$_to_inc_$", 2], ax=ax
    )
    text = rendered_text(ax)
    for piece in ("A slice", "debt_$_to_inc_$", 'O\'Neil "R&D" <5', y.name):
        assert piece in text


def test_the_outline_holds_the_rows_of_any_node():
    X, y = load_penguins()
    X, y = X.dropna(), y[X.notna().all(axis=1)]
    model = CARTClassifier(max_leaf_nodes=6).fit(X, y)
    columns = ["bill_length_mm", "flipper_length_mm"]
    for node, visits in enumerate(model.decision_path(X).toarray().T):
        ax = plot_partition(model, X, columns=columns, node=node, ax=Figure().gca())
        (outline,) = ax.patches
        assert outline.get_path().contains_points(X[columns][visits > 0]).all()


def test_bad_arguments_are_named(ax):
    model = CARTClassifier(max_depth=1).fit(*load_penguins())
    for arguments, message in [
        ({"columns": "beak"}, "no column 'beak'"),
        ({"columns": [0, 1, 2]}, "one column or two"),
        ({"node": 3}, "from 0 to 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            plot_partition(model, ax=ax, **arguments)


@pytest.mark.parametrize("plot", [plot_importance, plot_partition, plot_pruning])
def test_a_root_alone_plots_and_a_missing_matplotlib_is_named(ax, monkeypatch, plot):
    model = CARTRegressor().fit([[1], [2]], [3, 3])
    assert plot(model, ax=ax).has_data()
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        plot(model)


@pytest.mark.parametrize("shuffles", [False, True])
def test_a_forests_importance_is_drawn_as_its_table_ranks_it(ax, shuffles):
    forest = CARTForestClassifier(5, oob_importance=shuffles).fit(*load_penguins())
    table = forest.importance_table()
    plot_importance(forest, ax=ax)
    shares = 100 * table["primary"] / table["primary"].sum()
    widths = [bar.get_width() for bar in ax.patches]
    np.testing.assert_allclose(widths, table["shuffled"] if shuffles else shares)
    assert [label.get_text() for label in ax.get_yticklabels()] == list(table.index)


def test_plots_of_one_tree_refuse_a_forest(ax):
    data = load_penguins()
    forest = CARTForestClassifier(2).fit(*data)
    for plot in (plot_calibration, plot_gains, plot_partition, plot_pruning):
        with pytest.raises(TypeError, match="forest has its trees in estimators_"):
            plot(forest, *data * (plot is not plot_pruning), ax=ax)


def assert_legible(ax):
    """Check that labels are inside the figure and apart, around large axes."""
    figure = ax.figure
    figure.draw_without_rendering()
    plt.close(figure)
    assert (ax.get_window_extent().size / figure.dpi > (2.5, 1)).all()
    bounds = figure.get_tightbbox()
    assert (bounds.min >= 0).all()
    assert (bounds.max <= figure.get_size_inches()).all()
    for axis in (ax.xaxis, ax.yaxis):
        boxes = [label.get_window_extent() for label in axis.get_ticklabels()]
        assert not any(a.fully_overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("columns", [[0, 1], [1, 0], [1], [3, 1], [1, 3]])
@pytest.mark.parametrize("target_type", ["multiclass", "regression"])
def test_partition_is_legible_with_long_names(target_type, columns):
    model, X, y = fit_long_names(target_type)
    towns = [f"Municipality of the north no. {k % 40}" for k in range(len(X))]
    X = X.assign(town=towns)
    ax = plot_partition(type(model)(max_depth=3).fit(X, y), X, y, columns=columns)
    assert_legible(ax)
    axis = (ax.xaxis, ax.yaxis)[columns.index(1)]
    labels = {"".join(label.get_text().split()) for label in axis.get_ticklabels()}
    assert labels == {name.replace(" ", "") for name in CONTRACTS}


def test_importance_is_legible_with_long_names():
    assert_legible(plot_importance(CARTRegressor(max_depth=4).fit(*awkward_table())))


def test_partition_draws_outliers_on_the_edge(ax):
    x = np.r_[np.arange(199.0), 1e6]
    y = np.where(np.arange(200) == 7, 1e6, x > 99)
    model = CARTRegressor(criterion="absolute_error", max_depth=1).fit(x[:, None], y)
    points = plot_partition(model, x[:, None], y, ax=ax).collections[0].get_offsets()
    assert points[-1, 0] == ax.get_xlim()[1] < 250
    assert points[7, 1] == ax.get_ylim()[1] < 2
    assert "Points on the edge" in ax.get_title("left")


def test_partition_colours_ignore_an_outlying_leaf(ax):
    X = np.c_[np.arange(200), np.zeros(200)]
    y = np.r_[X[:199, 0] // 50, 1e6]
    boxes = plot_partition(CARTRegressor(prune=None).fit(X, y), ax=ax).collections[0]
    assert boxes.get_clim() == (0, 3)
    assert boxes.colorbar.extend == "both"


@pytest.mark.parametrize(
    ("parameters", "options", "prefix", "suffix"),
    [
        ({}, {}, "", ""),
        ({"class_weight": "balanced"}, {}, "weighted ", ", unweighted"),
        ({"priors": "equal"}, {}, "weighted ", ", unweighted"),
        ({}, {"sample_weight": np.arange(1, 21)}, "", ", by sample_weight"),
    ],
)
def test_axis_labels_say_what_is_weighted(parameters, options, prefix, suffix):
    X, y = [[0]] * 10 + [[1]] * 10, ["good"] * 17 + ["bad"] * 3
    model = CARTClassifier(prune=None, **parameters).fit(X, y)
    left, right = Figure().subplots(1, 2)
    plot_calibration(model, X, y, ax=left, **options)
    assert (left.get_xlabel(), left.get_ylabel()) == (
        f"{prefix}p(bad)",
        f"observed{suffix}",
    )
    assert ("off the diagonal" in left.get_title("left")) == bool(prefix)
    plot_gains(model, X, y, ax=right, **options)
    assert right.get_xlabel() == f"% taken, highest {prefix}p(bad) first"
    assert right.get_ylabel() == f"% captured{suffix}"


@pytest.mark.filterwarnings("error")
def test_unused_columns_cause_no_warning(ax):
    X = pd.DataFrame({"code": list("pq") * 20, "x": np.arange(40), "z": 0})
    y = X["x"] > 19
    model = CARTClassifier(prune=None, max_surrogates=0).fit(X, y)
    new = X.assign(code="unseen")
    assert model.to_svg(new, y, row=0) == model.to_svg(X, y, row=new.iloc[0])
    for plot in (plot_partition, plot_gains, plot_calibration):
        assert plot(model, new, y, ax=Figure().gca()).has_data()
    # An unused column is still read when it is on an axis.
    points = plot_partition(model, X, columns=["code", "x"], ax=ax).collections[1]
    assert points.get_offsets()[:, 0].round().tolist() == [0, 1] * 20

import re
import subprocess
import sys
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from sklearn import config_context
from sklearn.pipeline import make_pipeline

from cartlit import CARTClassifier, CARTRegressor
from cartlit.datasets import load_penguins
from cartlit.display.palette import ACCENT, CLASS_COLOURS
from cartlit.display.svg import draw_tree
from cartlit.display.text import MAX_WORD_EMS, SIZE, Line
from tests.display.examples import awkward_table


def nodes_of(svg):
    groups = ElementTree.fromstring(svg).iterfind(".//*[@class='cartlit-node']")
    return {int(group.get("data-node")): group for group in groups}


def words(element):
    return " ".join(text.text or "" for text in element.iterfind(".//{*}text"))


def outlined(svg):
    return [
        node
        for node, group in nodes_of(svg).items()
        if group.find("*[@class='cartlit-box']").get("stroke") == ACCENT
    ]


@pytest.fixture(scope="module")
def penguins():
    X, y = load_penguins()
    return CARTClassifier(max_leaf_nodes=5).fit(X, y), X, y


def test_nodes_give_their_test_prediction_and_count(penguins):
    model, X, y = penguins
    nodes, ends = nodes_of(model.to_svg()), model.apply(X)
    assert list(nodes) == list(range(9))
    assert words(nodes[0]) == "node 0 flipper_length_mm 344 rows"
    assert words(nodes[1]).startswith("≤ 206.5")
    for leaf in set(ends):
        counts = y[ends == leaf].value_counts()
        expected = f"{counts.index[0]} {counts.iloc[0]} of {counts.sum()} rows"
        assert words(nodes[leaf]).endswith(expected)


def test_drawing_is_small_repeatable_and_self_contained(penguins):
    model, X, y = penguins
    svg = model.to_svg(X, y)
    assert svg == model.to_svg(X, y)
    assert len(svg) < 20_000
    assert not re.search(r"<script|<style| id=|href", svg)


def test_histogram_has_each_class_on_its_own_side_of_the_cut():
    X, y = np.arange(100.0)[:, None], np.arange(100) > 36
    root = nodes_of(CARTClassifier(prune=None).fit(X, y).to_svg(X, y))[0]
    cut = float(root.find(f".//*[@stroke='{ACCENT}']").get("d")[1:].split()[0])
    low, high = (
        np.array(re.findall(r"M(\S+)", path.get("d")), float)
        for colour in CLASS_COLOURS[:2]
        for path in root.iterfind(f".//{{*}}path[@fill='{colour}']")
    )
    assert low.max() < cut < high.min()


def test_a_row_is_lit_however_it_is_given(penguins):
    model, X, _ = penguins
    svg = model.to_svg(X, row=200)
    assert outlined(svg) == model.decision_path(X.iloc[[200]]).indices.tolist()
    one = X.iloc[200]
    for row in (one, one.to_dict(), one.tolist(), X.iloc[[200]]):
        assert model.to_svg(X, row=row) == svg


def test_the_surrogate_that_decided_is_named(penguins):
    model, X, _ = penguins
    row = X.iloc[200].to_dict() | {"flipper_length_mm": None}
    said = words(nodes_of(model.to_svg(row=row))[0])
    assert f"missing so by the surrogate bill_depth_mm: {row['bill_depth_mm']}" in said


def test_a_branch_can_be_drawn_and_a_node_selected(penguins):
    svg = draw_tree(penguins[0].fitted_, root=1, selected=3)
    assert list(nodes_of(svg)) == [1, 2, 3, 4, 5]
    assert outlined(svg) == [3]


@pytest.mark.parametrize("missing", ["surrogate", "learned", "stop"])
@pytest.mark.parametrize("kind", [CARTClassifier, CARTRegressor])
def test_every_kind_of_column_draws_and_text_stays_text(kind, missing):
    X, y = awkward_table()
    model = kind(prune=None, missing=missing).fit(X, y)
    row = int(X["年収"].isna().argmax())
    svg = model.to_svg(X, y, row=row, max_depth=99)
    assert len(nodes_of(svg)) == len(model.tree_.nodes)
    assert not re.search(r"\b(nan|inf)\b", svg)
    text = "".join(ElementTree.fromstring(svg).itertext())
    for piece in ("年収", "debt_$_to_inc_$", "Zürich", 'O\'Neil "R&D" <5', "2020-"):
        assert piece in text


@pytest.mark.parametrize("values", [[1.0, 2.0], ["a", "b"], [True, False]])
def test_a_split_on_gaps_alone_says_so(values):
    X, y = pd.DataFrame({"x": [*values, None] * 5}), [0, 0, 1] * 5
    svg = CARTRegressor(prune=None, missing="learned").fit(X, y).to_svg(X, y)
    assert words(nodes_of(svg)[0]).endswith("present missing")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values", [[-1e308, 1e308], [0, 5e-324], [1, np.inf], [-np.inf, np.inf]]
)
def test_extreme_values_draw(values):
    X, y = np.array(values)[:, None], [0, 1]
    svg = CARTClassifier(prune=None).fit(X, y).to_svg(X, y, row=1)
    assert len(nodes_of(svg)) == 3
    assert "nan" not in svg


@settings(max_examples=60)
@given(st.text(st.characters(), max_size=80), st.integers(20, 200))
def test_any_text_wraps_to_fit_and_parses(text, width):
    lines = Line(text).wrapped(width)
    assert "".join(line.text for line in lines).replace(" ", "") == text.replace(
        " ", ""
    )
    for line in lines:
        assert line.width <= max(width, MAX_WORD_EMS * SIZE) + 1e-9
        assert ElementTree.fromstring(line.svg(0, 0)).tag == "text"


def test_a_huge_tree_is_cut_and_says_what_is_hidden():
    x = np.arange(100_000.0)
    svg = CARTRegressor(prune=None).fit(x[:, None], x).to_svg()
    assert len(nodes_of(svg)) == 15
    assert "100,000 leaves in all" in words(ElementTree.fromstring(svg))


def test_a_tree_thousands_deep_draws_whole():
    x = np.arange(5001)
    model = CARTClassifier(prune=None).fit(x[:, None], x % 2)
    assert model.get_depth() == 5000
    assert len(nodes_of(model.to_svg())) < 20
    assert model.to_svg(max_depth=5000).count("cartlit-node") == 10_001


def test_a_hundred_classes_share_no_colour_in_the_legend():
    x = np.arange(100)
    svg = CARTClassifier(prune=None).fit(x[:, None], x).to_svg(x[:, None], x)
    root = ElementTree.fromstring(svg)
    swatches = [box.get("fill") for box in root.iterfind("{*}rect[@width='10']")]
    assert len(swatches) == len(set(swatches)) == 10
    assert "91 other classes" in words(root)


def test_a_picture_says_what_it_lacks_and_gives_no_advice(penguins):
    root = penguins[0].pruned(n_leaves=1)
    assert "Pruned to the root" in root.to_svg()
    assert "pruning_table" in root.to_text()
    assert "pruning_table" not in root.to_svg()
    assert "max_depth" not in penguins[0].to_svg(max_depth=1)


@pytest.mark.parametrize(
    ("labels", "event", "rates"),
    [
        (("paid", "late"), "late", ["30.0", "0.0", "60.0"]),
        (("good", "poor"), "poor", ["30.0", "0.0", "60.0"]),
        ((1, 0), "are 1", ["70.0", "100.0", "40.0"]),
        ((True, False), "True", ["70.0", "100.0", "40.0"]),
    ],
)
def test_two_classes_show_the_rate_of_one_throughout(labels, event, rates):
    X, y = [[0]] * 10 + [[1]] * 10, np.repeat(labels, [14, 6])
    for weights in (None, np.arange(1, 21)):
        svg = CARTClassifier(prune=None).fit(X, y, sample_weight=weights).to_svg()
        for group, rate in zip(nodes_of(svg).values(), rates, strict=True):
            assert f"{rate}% {event}" in words(group)
        assert ("plain shares of rows" in svg) == (weights is not None)


def test_a_split_says_what_its_number_is():
    model = CARTRegressor(prune=None).fit([[0], [1]], [10, 30])
    assert words(nodes_of(model.to_svg())[0]) == "node 0 x0 mean 20 2 rows"


def test_notebook_shows_the_tree_once_it_is_fitted(penguins):
    model = penguins[0]
    assert "cartlit-node" in model._repr_mimebundle_()["text/html"]
    assert "cartlit-node" in model._repr_html_()
    assert "sk-container" in CARTClassifier()._repr_mimebundle_()["text/html"]
    assert "CARTClassifier" in make_pipeline(model)._repr_mimebundle_()["text/html"]
    with config_context(display="text"):
        assert list(model._repr_mimebundle_()) == ["text/plain"]


def test_notebook_is_offered_the_drawing_as_html_and_as_an_image(penguins):
    svg = penguins[0].to_svg()
    for thing in (penguins[0], svg):
        shown, _ = DisplayFormatter().format(thing)
        assert svg in shown["text/html"]
        assert shown["image/svg+xml"] == svg
        for_the_untrusted = re.search(r'<img .*;base64,(.*?)"', shown["text/html"])[1]
        assert b64decode(for_the_untrusted).decode() == svg
    assert shown["text/plain"] == "<drawing of a tree>"


def test_no_style_overrides_the_size_that_converters_read(penguins):
    root = ElementTree.fromstring(penguins[0].to_svg())
    styled = {rule.split(":")[0] for rule in root.get("style").split(";")}
    assert not styled & {"width", "height"}
    assert root.get("viewBox") == f"0 0 {root.get('width')} {root.get('height')}"


def test_bad_arguments_are_named(penguins):
    model, X, y = penguins
    for arguments, message in [
        ({"y": y}, "together with X"),
        ({"row": 3}, "X is needed"),
        ({"X": X, "row": 344}, "344 rows"),
        ({"row": X}, "one row"),
        ({"max_depth": -1}, "max_depth"),
        ({"X": X, "y": ["Emperor"] * len(X)}, "Emperor"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.to_svg(**arguments)


def test_importing_loads_no_plotting_library():
    code = (
        "import sys, cartlit; from cartlit.display import plot_pruning; "
        "assert not {'matplotlib', 'ipywidgets', 'anywidget'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

"""What `StaticBuilder` hands to a page, and to a notebook."""

import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from cartlit import CARTClassifier
from cartlit.datasets import load_penguins
from cartlit.widgets import StaticBuilder, TreeBuilder
from cartlit.widgets.builder.page import PageBuilder
from cartlit.widgets.builder.static import PUBLISHING

TAG = "</script><img src=x>"
WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture
def publishing(monkeypatch):
    monkeypatch.setenv(PUBLISHING, "1")


def in_page(static):
    return PageBuilder(re.search("<script.*?>(.*?)<", static._repr_html_())[1])


def test_a_page_goes_on_from_a_fitted_tree_as_a_notebook_does(publishing):
    X, y = load_penguins()
    options = {"start": CARTClassifier(max_depth=2).fit(X, y), "held_out": 0.2}
    page, live = in_page(StaticBuilder(X, y, **options)), TreeBuilder(X, y, **options)
    for action in ("nudge", 3), ("apply",), ("tab", "Pruning"), *[("validate",)] * 2:
        live.act(*action)
        regions = page.answer(*action)
        for name in ("tree", "scores", "panel", "editor", "message"):
            assert regions[name] == live.regions[name]


def test_depth_limits_the_tree(publishing):
    page = in_page(StaticBuilder(*load_penguins(), depth=2))
    page.answer("grow", None)
    assert page.n_leaves == 4
    with pytest.raises(ValueError, match="depth must be"):
        StaticBuilder(*load_penguins(), depth=0)


def test_text_stays_text_and_times_are_refused(publishing):
    X, y = pd.DataFrame({TAG: ["a", TAG] * 4}), [TAG, "b"] * 4
    assert "<img" not in StaticBuilder(X, y)._repr_html_()
    X["day"] = pd.date_range("2020-01-01", periods=8)
    with pytest.raises(ValueError, match="no pandas to read the times in 'day'"):
        StaticBuilder(X, y)._repr_html_()


@pytest.fixture
def outputs(monkeypatch):
    """The keyword arguments of each output that IPython is asked to publish."""
    published, shell = [], InteractiveShell.instance()

    def publish(**output):
        published.append(output)

    monkeypatch.setattr(shell.display_pub, "publish", publish)
    yield published
    InteractiveShell.clear_instance()


def test_only_a_notebook_gets_the_widget(monkeypatch, outputs):
    static = StaticBuilder(*load_penguins())
    monkeypatch.delenv(PUBLISHING, raising=False)
    display(static)
    assert "<script" not in static._repr_html_()
    monkeypatch.setenv(PUBLISHING, "1")
    display(static)
    widget, snapshot, page = (output["data"] for output in outputs)
    assert WIDGET in widget
    assert "TreeBuilder(X, y)" in snapshot["text/html"]
    assert WIDGET not in page
    assert "<script" in page["text/html"]


def test_the_snapshot_follows_each_edit_of_a_displayed_builder(outputs):
    builder = TreeBuilder(pd.DataFrame({TAG: ["a", TAG] * 9}), [TAG, "b"] * 9)
    builder.split(0, TAG)
    assert outputs == []
    display(builder)
    builder.select(0)
    builder.undo()
    _, first, second = outputs
    assert second["update"]
    assert first["transient"] == second["transient"]
    assert second["data"]["text/plain"] == builder.code() != first["data"]["text/plain"]
    for output, node_count in (first, 3), (second, 1):
        svg = ElementTree.fromstring(output["data"]["image/svg+xml"])
        assert svg.tag == "{http://www.w3.org/2000/svg}svg"
        assert len(svg.findall(".//*[@data-node]")) == node_count
        assert TAG not in output["data"]["text/html"]

"""Names in drawings are wrapped, and never shortened."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from cartlit import CARTClassifier, CARTRegressor
from cartlit.display.text import Line
from cartlit.model.wording import condition
from cartlit.widgets import TreeBuilder
from tests.display.examples import CONTRACTS, TARGET_TYPES, fit_long_names
from tests.display.test_svg import nodes_of, words


def remove_spaces(text):
    return text.replace(" ", "")


def get_lines(element):
    return [text.text for text in element.iterfind(".//{*}text")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Customer not churned", ["Customer not", "churned"]),
        ("balance_excluding_fees", ["balance_", "excluding_fees"]),
        ("BalanceExcludingFees", ["Balance", "ExcludingFees"]),
        ("north, far south east", ["north,", "far south east"]),
        ("Unzufriedenheitsgrad hoch", ["Unzufriedenheitsgrad", "hoch"]),
        (
            "契約は自動的に更新されていません",
            ["契約は自動的に", "更新されていま", "せん"],
        ),
        ("≤ -1.2345678901234567e-100", ["≤ -1.2345678901234567e-100"]),
        ("> 2024-05-02 12:00:00", ["> 2024-05-02", "12:00:00"]),
    ],
)
def test_lines_break_between_words_and_never_inside_numbers(text, expected):
    assert [line.text for line in Line(text).wrapped(80)] == expected


@pytest.mark.parametrize("target_type", TARGET_TYPES)
def test_cards_show_whole_names_and_the_models_own_text(target_type):
    model, X, y = fit_long_names(target_type)
    svg, fitted = model.to_svg(X, y, row=15), model.fitted_
    assert "…" not in svg
    all_text = remove_spaces(words(ElementTree.fromstring(svg)))
    for name in fitted.target.names or [fitted.target_name]:
        assert remove_spaces(name) in all_text
    for node, group in nodes_of(svg).items():
        view, text = fitted.node(node), remove_spaces(words(group))
        (forecast,) = fitted.outcome.forecasts([node])
        phrases = getattr(forecast, "texts", [forecast.text])
        expected = phrases if view.is_leaf else [view.split.column.name]
        if node and view.parent.split.kind == "cut":
            label = condition(view.parent.split, view.side, named=False)
            expected = [*expected, label.replace("<=", "≤")]
        assert all(remove_spaces(phrase) in text for phrase in expected)


def test_a_rate_names_its_class_in_full():
    y = ["Customer has churned"] * 7 + ["Customer not churned"] * 3
    svg = CARTClassifier(prune=None).fit(np.arange(10)[:, None], y).to_svg()
    assert "30.0% Customer not churned" in words(nodes_of(svg)[0])


@pytest.mark.parametrize(
    ("categories", "expected"),
    [
        (["a", "b", "c", "d"], ["a", "b", "c", "d"]),
        (["fixed", "freelance", "others", "part-timer"],) * 2,
        (CONTRACTS, ["2 | 2 categories"]),
    ],
)
def test_tick_labels_are_whole_or_replaced_by_a_count(categories, expected):
    X, y = pd.DataFrame({"job": categories}), [0, 0, 1, 1]
    root = nodes_of(CARTRegressor(prune=None).fit(X, y).to_svg(X, y))[0]
    assert sorted(get_lines(root)[3:]) == expected


@pytest.mark.filterwarnings("ignore:Glyph")
def test_the_builder_shows_whole_names():
    _, X, y = fit_long_names("binary")
    builder = TreeBuilder(X, y)
    builder.grow(levels=2)
    builder.select(2)
    html = "".join(builder.regions.values())
    assert "…" not in html
    assert "Customer not churned: " in html
    builder.act("tab", "Partition")
    assert 'style="min-width:' in builder.regions["panel"]


def test_long_numbers_on_an_axis_keep_every_digit():
    X, y = [[123456789012345], [123456789012399]], [0, 1]
    root = nodes_of(CARTRegressor(prune=None).fit(X, y).to_svg(X, y))[0]
    assert words(root).endswith("123456789012345 to 123456789012399")


def test_each_of_several_targets_starts_a_line():
    y = pd.DataFrame(np.arange(18.0).reshape(2, 9)).add_prefix("y")
    model = CARTRegressor(prune=None).fit([[0], [1]], y)
    (forecast,) = model.fitted_.outcome.forecasts([1])
    lines = get_lines(nodes_of(model.to_svg())[1])
    assert lines[2:-1] == [*forecast.texts[:6], "and 3 more"]
    assert "(" not in words(ElementTree.fromstring(model.to_svg()))

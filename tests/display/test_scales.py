"""The scales of a drawing's small charts: outliers, ticks and 0/1 columns."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from cartlit import CARTRegressor, CARTSurvival
from cartlit.display.marks import HEIGHT
from cartlit.display.palette import BLUE, INK
from cartlit.display.ranges import compute_robust_range, compute_ticks
from cartlit.display.scene import Scene
from tests.display.test_svg import nodes_of, words

X = np.arange(200.0)[:, None]


@pytest.mark.parametrize(
    ("extra", "predictions", "expected"),
    [
        ([], [], (0, 99)),
        ([1e6], [], (0, 99)),
        ([-1e6, 1e6], [1e4], (0, 99)),
        ([1e6], [180], (0, 180)),
        ([220], [], (0, 220)),
        ([1e6] * 10, [], (0, 1e6)),
        ([np.nan, np.inf], [], (0, 99)),
    ],
)
def test_range_excludes_only_rare_distant_values(extra, predictions, expected):
    values = np.r_[np.arange(100.0), extra]
    assert compute_robust_range(values, np.array(predictions)) == expected


@pytest.mark.parametrize("sign", [1, -1])
def test_an_outlier_does_not_flatten_the_charts(sign):
    y = sign * np.r_[np.arange(199.0), 1e7]
    model = CARTRegressor(prune=None, max_depth=2).fit(X, y)
    svg = model.to_svg(X, y)
    nodes = nodes_of(svg)
    dots = nodes[0].find(f".//*[@stroke='{BLUE}']").get("d")
    assert np.ptp(np.array(re.findall(r" (\d+)h0", dots), int)) == HEIGHT
    expected = "from 0 to ≥ 198" if sign > 0 else "from ≤ -198 to 0"
    assert expected in words(ElementTree.fromstring(svg))
    assert len(nodes[0].findall(".//*[@stroke-dasharray]")) == 1
    with_arrowhead = [
        node for node, group in nodes.items() if group.findall(f".//*[@fill='{INK}']")
    ]
    assert with_arrowhead == [model.apply(X)[-1]]
    assert np.ptp(Scene(model.fitted_).look.scale) < 200


def test_an_outlier_does_not_flatten_the_bars_of_several_targets():
    y = np.c_[np.r_[np.arange(199) // 50, 1e7], np.arange(200) // 50]
    model = CARTRegressor(prune=None).fit(X, y)
    assert Scene(model.fitted_).look.scales == [(0, 3), (0, 3)]
    assert "0 to ≥ 3" in model.to_svg()


@pytest.mark.parametrize(
    ("end", "expected"),
    [
        (1, [0, 0.5, 1]),
        (0.35, [0, 0.1, 0.2, 0.3]),
        (72, [0, 20, 40, 60]),
        (999, [0, 500]),
    ],
)
def test_ticks_are_round(end, expected):
    assert compute_ticks(end) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("unit", "expected"), [(1, "0 100 200"), (1e6, "0 200000000"), (1e-3, "0 0.1 0.2")]
)
def test_survival_curves_have_ticks_on_both_axes(unit, expected):
    y = np.c_[unit * (X + 1), np.ones(200)]
    svg = CARTSurvival(prune=None, max_depth=1).fit(X, y).to_svg()
    for group in nodes_of(svg).values():
        assert f"{expected} 0% 50% 100%" in words(group)


def test_a_binary_column_has_one_wide_bar_for_each_value():
    flags = X % 2
    root = nodes_of(CARTRegressor(prune=None).fit(flags, flags[:, 0]).to_svg(flags))[0]
    assert words(root).endswith("0 1")
    widths = re.findall(r"h([\d.]+)v", root.find(".//{*}path[@fill]").get("d"))
    assert [float(width) > 50 for width in widths] == [True, True]

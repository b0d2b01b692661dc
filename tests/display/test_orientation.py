"""Drawings with the root at the left."""

import re

import pytest

from tests.display.examples import TARGET_TYPES, fit_long_names
from tests.display.test_svg import nodes_of, words


def get_box(group):
    """Return the left edge, the right edge and the vertical centre of a node's box."""
    x, y = map(float, re.findall(r"[-\d.]+", group.get("transform")))
    box = group.find("*[@class='cartlit-box']")
    width, height = float(box.get("width")), float(box.get("height"))
    return x - width / 2, x + width / 2, y + height / 2


@pytest.mark.parametrize("target_type", TARGET_TYPES)
def test_children_are_to_the_right_with_the_left_child_above(target_type):
    model, X, y = fit_long_names(target_type)
    nodes = nodes_of(model.to_svg(X, y, orientation="horizontal"))
    vertical = nodes_of(model.to_svg(X, y))
    assert list(map(words, nodes.values())) == list(map(words, vertical.values()))
    for view in map(model.fitted_.node, nodes):
        if not view.is_leaf:
            _, right_edge, centre = get_box(nodes[view.number])
            upper, lower = (get_box(nodes[child]) for child in view.children)
            assert right_edge < min(upper[0], lower[0])
            assert upper[2] < centre < lower[2]


def test_a_footnote_explains_left_only_if_a_card_needs_it():
    model, X, _ = fit_long_names("binary")
    assert "upper branch" in model.to_svg(X, orientation="horizontal")
    assert "upper branch" not in model.to_svg(X.dropna(), orientation="horizontal")
    assert "upper branch" not in model.to_svg(X)


def test_save_picture_takes_an_orientation(tmp_path):
    model, path = fit_long_names("binary")[0], tmp_path / "tree.svg"
    model.save_picture(path, orientation="horizontal")
    assert path.read_text("utf-8") == model.to_svg(orientation="horizontal")
    with pytest.raises(ValueError, match=r"orientation must be .* not 'LR'"):
        model.save_picture(path, orientation="LR")

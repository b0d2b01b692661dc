"""Drawings of wide tables, long names, skewed columns and hundreds of leaves."""

import numpy as np
import pandas as pd
import pytest

from cartlit import CARTClassifier
from cartlit.datasets import load_ames
from cartlit.display.charts import bin_numbers
from cartlit.display.svg import draw_tree
from tests.display.examples import wide_table
from tests.display.test_svg import nodes_of, outlined, words


@pytest.fixture(scope="module")
def large():
    X, y = wide_table()
    return CARTClassifier(prune=None, max_leaf_nodes=600).fit(X, y), X, y


def in_state(svg, state):
    return {n for n, group in nodes_of(svg).items() if group.get("data-state") == state}


def test_just_the_nodes_asked_for_are_open(large):
    fitted = large[0].fitted_
    deepest = int(fitted.tree.nodes["depth"].argmax())
    opened = {step.parent.number for step in fitted.node(deepest).path()}
    svg = draw_tree(fitted, opened=opened)
    assert in_state(svg, "open") == opened
    assert deepest in in_state(svg, "leaf")
    assert sum(fitted.node(n).n_leaves for n in set(nodes_of(svg)) - opened) == 600
    assert not any(fitted.node(n).is_leaf for n in in_state(svg, "folded"))
    assert in_state(draw_tree(fitted, opened=()), "folded") == {0}


def test_a_row_opens_its_path_and_nothing_else(large):
    model, X, _ = large
    path = model.decision_path(X[7:8]).indices.tolist()
    svg = model.to_svg(X, row=7)
    assert outlined(svg) == path
    assert in_state(svg, "open") == set(path[:-1])


def test_cards_give_their_number_and_tell_long_names_apart(large):
    model = large[0]
    for node, group in nodes_of(model.to_svg(max_depth=99)).items():
        view, said = model.fitted_.node(node), words(group)
        assert f"node {node} " in said
        if node:
            assert float(said.split()[1]) == view.parent.split.threshold
        if not view.is_leaf:
            assert view.split.column.name in said.replace(" ", "")


def test_edges_tell_long_levels_apart():
    X = pd.DataFrame({"plan": [f"{'very ' * 20}long {end}" for end in "AB"]})
    nodes = nodes_of(CARTClassifier(prune=None).fit(X, [0, 1]).to_svg())
    assert {words(nodes[n]).split(" node")[0][-1] for n in (1, 2)} == {"A", "B"}


@pytest.mark.parametrize("sign", [1, -1])
def test_a_skewed_column_spreads_over_the_bars(sign):
    values = sign * load_ames()[0]["lot_area"].to_numpy(float)
    bins = bin_numbers(values, 40)
    counts = np.histogram(bins.places, bins.edges)[0]
    assert counts.sum() == len(values)
    assert np.sort(counts)[-4:].sum() < 0.4 * len(values)
    assert bins.signs == (("", "≥ ") if sign > 0 else ("≤ ", ""))


def test_a_cut_in_the_tail_has_a_bar_beyond_it():
    values = np.r_[np.zeros(900), np.arange(98), 500, 1e9]
    assert bin_numbers(values, 20).span == (0, 97)
    bins = bin_numbers(values, 20, cut=300)
    assert bins.span == (0, 330)
    assert np.histogram(bins.places, bins.edges)[0][-1] == 2

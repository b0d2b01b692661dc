"""Every kind of tree takes text and gaps, and draws, explains, saves and exports."""

import json
import pickle
from contextlib import closing
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from cartlit import CARTClassifier, CARTRegressor, CARTSurvival
from cartlit.display import plot_importance, plot_partition, plot_pruning
from cartlit.widgets import BuilderState
from tests.estimators.test_own_criterion import HELLINGER
from tests.export.engines import DIALECTS, Engine
from tests.export.models import awkward_table, round_trip

pytestmark = pytest.mark.filterwarnings("ignore:The parameter 'criterion' is left out")

X, HIDDEN = awkward_table(600)
RNG, SIGNS = np.random.default_rng(0), {"grade": 1, "wait": 1}
NOISE = np.random.default_rng(1).normal(size=len(X)) / 2
KINDS = {
    "counts": (CARTRegressor(criterion="poisson"), RNG.poisson(np.exp(HIDDEN))),
    "lifetimes": (
        CARTSurvival(),
        np.column_stack([np.exp(NOISE - HIDDEN), RNG.random(len(X)) < 0.7]),
    ),
    "several": (CARTRegressor(), pd.DataFrame({"<a&b>": HIDDEN, "b": abs(HIDDEN)})),
    "rising number": (CARTRegressor(monotonic_cst=SIGNS, shrinkage=3), HIDDEN),
    "rising class": (CARTClassifier(monotonic_cst=SIGNS), 1 * (HIDDEN > 0)),
    "own": (CARTClassifier(criterion=HELLINGER), 1 * (HIDDEN > 0)),
}
each_kind = pytest.mark.parametrize("kind", KINDS)


@cache
def fitted(kind):
    model, y = KINDS[kind]
    extra = {"exposure": 1 + np.arange(len(X)) % 3} if kind == "counts" else {}
    return model.fit(X, y, **extra)


@each_kind
def test_it_is_pruned_and_explains_its_predictions(kind):
    model = fitted(kind)
    assert 1 < model.get_n_leaves() < model.pruning_table()["n_leaves"].max()
    last = model.explain(X).groupby("row").last().filter(like="prediction")
    np.testing.assert_array_equal(last.squeeze(), model.predict(X))
    assert model.to_rules().count(" then ") == model.get_n_leaves()
    assert model.to_dot().count(" -> ") == len(model.node_table()) - 1


@each_kind
def test_it_draws(kind):
    model = fitted(kind).pruned(n_leaves=6)
    for drawing in (model.to_svg(), model.to_svg(X, KINDS[kind][1], row=3)):
        cards = ElementTree.fromstring(drawing).findall(".//*[@data-state='leaf']")
        assert len(cards) == model.get_n_leaves()
    for plot in (plot_pruning, plot_importance):
        assert plot(model).has_data()


def test_a_partition_is_drawn_for_one_target_only():
    assert plot_partition(fitted("counts"), X, columns=["debt_$_to_inc_$"]).has_data()
    with pytest.raises(ValueError, match="this tree has several"):
        plot_partition(fitted("several"), X, columns=["debt_$_to_inc_$"])


def test_cards_show_events_exposure_and_curves():
    root = fitted("counts").node_table().iloc[0]
    assert f"{root['events']:,.0f} events" in fitted("counts").to_svg()
    assert "exposure 1,200" in fitted("counts").to_svg()
    model = fitted("lifetimes").pruned(n_leaves=3)
    curves = ElementTree.fromstring(model.to_svg()).findall(".//*[@stroke-width='1.6']")
    assert len({curve.get("d") for curve in curves}) == len(model.node_table())


@each_kind
@pytest.mark.parametrize("grown", [False, True])
def test_it_is_saved_whole(kind, grown, tmp_path):
    model = fitted(kind)
    for copy in (round_trip(model, tmp_path, grown), pickle.loads(pickle.dumps(model))):
        assert type(copy) is type(model)
        np.testing.assert_array_equal(copy.predict(X), model.predict(X))
        assert copy.to_svg() == model.to_svg()
        assert copy.pruned(n_leaves=2).to_text() == model.pruned(n_leaves=2).to_text()
        pd.testing.assert_frame_equal(copy.pruning_table(), model.pruning_table())
    assert json.loads((tmp_path / "model.json").read_text())["version"] == 3


@pytest.mark.parametrize("dialect", DIALECTS)
def test_its_sql_equals_predict(dialect):
    with closing(Engine(dialect)) as run:
        for kind in KINDS.keys() - {"several"}:
            assert run(fitted(kind), X[:100]) == fitted(kind).predict(X[:100]).tolist()
        several = fitted("several")
        assert (
            run(several, X[:100], target="b") == several.predict(X[:100])[:, 1].tolist()
        )
    with pytest.raises(ValueError, match="Give target= one of '<a&b>', 'b'"):
        several.to_sql()
    with pytest.raises(ValueError, match="this tree has one"):
        fitted("counts").to_sql(target="b")


@pytest.mark.parametrize("kind", ["counts", "several", "rising class"])
def test_the_builder_refuses_what_it_would_get_wrong(kind):
    with pytest.raises(ValueError, match="The builder takes classes or one number"):
        BuilderState(X, KINDS[kind][1], start=fitted(kind))

"""Tables and pictures of other rows equal a recomputation from `apply`."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from IPython.lib.pretty import pretty
from matplotlib.figure import Figure
from scipy.stats import binomtest
from sklearn.metrics import mean_poisson_deviance
from sklearn.model_selection import KFold

from cartlit import CARTClassifier, CARTRegressor, CARTSurvival
from cartlit.display import plot_calibration, plot_gains
from tests.export.models import round_trip

RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "a": np.where(RNG.random(400) < 0.1, np.nan, RNG.random(400)),
        "b": RNG.random(400),
        "c": RNG.choice(list("pqrs"), 400),
    }
)
NUMBER = np.array(3 * X["b"] + (X["c"] < "r") + X["a"].fillna(0) + RNG.random(400))
LABEL = np.where(NUMBER + RNG.normal(size=400) > 3.6, "bad", "good")
EXPOSURE = RNG.uniform(0.5, 2, 400)
COUNT = RNG.poisson(NUMBER * EXPOSURE)
OLD, NEW = slice(250), slice(250, None)


def reaching(model):
    """Yield each node's number, with a mask of the new rows that end under it."""
    ends = model.apply(X[NEW])
    for node, end in enumerate(model.tree_.nodes["end"]):
        yield node, (node <= ends) & (ends < end)


@pytest.fixture(scope="module", params=["surrogate", "stop"])
def classifier(request):
    model = CARTClassifier(max_depth=3, costs={("bad", "good"): 3})
    return model.set_params(missing=request.param).fit(X[OLD], LABEL[OLD])


def test_a_classifiers_nodes(classifier):
    table = classifier.node_table(X[NEW], LABEL[NEW])
    for node, rows in reaching(classifier):
        line, is_bad = table.loc[node], LABEL[NEW][rows] == "bad"
        assert (line["new_rows"], line["new_rows(bad)"]) == (rows.sum(), is_bad.sum())
        if not rows.any():
            assert np.isnan(line["new_loss"])
            continue
        for loss, p in (("new_loss", is_bad.mean()), ("loss", line["p(bad)"])):
            cost = 1 - p if line["prediction"] == "bad" else 3 * p
            assert line[loss] == pytest.approx(cost)


@pytest.mark.parametrize(
    ("criterion", "centre", "power"),
    [("squared_error", "mean", 2), ("absolute_error", "median", 1)],
)
def test_a_regressors_nodes(criterion, centre, power):
    model = CARTRegressor(criterion=criterion, max_depth=2).fit(X[OLD], NUMBER[OLD])
    table = model.node_table(X[NEW], NUMBER[NEW])
    for node, rows in reaching(model):
        line, own = table.loc[node], NUMBER[NEW][rows]
        assert line[f"new_{centre}"] == pytest.approx(getattr(np, centre)(own))
        loss = np.mean(abs(own - line["prediction"]) ** power)
        assert line["new_loss"] == pytest.approx(loss)


def test_rates_are_judged_by_exposure():
    model = CARTRegressor(criterion="poisson", max_depth=2)
    model.fit(X[OLD], COUNT[OLD], exposure=EXPOSURE[OLD])
    with pytest.raises(ValueError, match="need exposure"):
        model.gains_table(X[NEW], COUNT[NEW])
    table = model.node_table(X[NEW], COUNT[NEW], exposure=EXPOSURE[NEW])
    gains = model.gains_table(X[NEW], COUNT[NEW], exposure=EXPOSURE[NEW])
    for node, rows in reaching(model):
        line, events, time = table.loc[node], COUNT[NEW][rows], EXPOSURE[NEW][rows]
        assert line["new_rate"] == pytest.approx(events.sum() / time.sum())
        predicted = np.full(len(time), line["prediction"])
        loss = mean_poisson_deviance(events / time, predicted, sample_weight=time)
        assert line["new_loss"] == pytest.approx(loss)
    np.testing.assert_allclose(gains["observed"], table["new_rate"][gains.index])


@pytest.mark.parametrize(
    ("model", "y", "options"),
    [
        (CARTSurvival(), np.column_stack([1 / NUMBER, COUNT > 1]), {}),
        (CARTRegressor(), np.column_stack([NUMBER, COUNT]), {"target": "y1"}),
    ],
)
def test_the_training_rows_show_the_training_loss(model, y, options):
    table = model.set_params(max_depth=2).fit(X, y).node_table(X, y)
    np.testing.assert_allclose(table["new_loss"], table["loss"])
    gains = model.gains_table(X, y, **options)
    np.testing.assert_allclose(gains["observed"], gains["predicted"], rtol=0.2)


def test_gains(classifier):
    table = classifier.gains_table(X[NEW], LABEL[NEW])
    ends, is_bad = classifier.apply(X[NEW]), LABEL[NEW] == "bad"
    assert table["predicted"].is_monotonic_decreasing
    assert table["rows"].sum() == len(ends)
    for k, (node, line) in enumerate(table.iterrows()):
        own, taken = is_bad[ends == node], np.isin(ends, table.index[: k + 1])
        assert line["share"] == pytest.approx(taken.mean())
        assert line["capture"] == pytest.approx(taken[is_bad].mean())
        if len(own):
            assert line["lift"] == pytest.approx(is_bad[taken].mean() / is_bad.mean())
            assert line["leaf_lift"] == pytest.approx(own.mean() / is_bad.mean())
            wilson = binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
            assert [line["low"], line["high"]] == pytest.approx(wilson, abs=1e-6)


@pytest.mark.parametrize(
    ("y", "minimum", "maximum"),
    [
        ([1, 2, 900, 0, 0, 0], 0, np.inf),
        ([-1, -2, -900, 0, 0, 0], -np.inf, 0),
        ([0, 0, 1, 1, 1, 0.2], 0, 1),
    ],
)
def test_mean_intervals_stay_within_the_target_range(y, minimum, maximum):
    groups = np.arange(6)[:, None] // 3
    table = CARTRegressor(prune=None).fit(groups, y).gains_table(groups, y)
    assert table["observed"].between(table["low"], table["high"]).all()
    assert not (table["lift_low"] < 0).any()
    # Strict bounds, which clipping would not give.
    assert minimum < table["low"][1] < table["high"][1] < maximum


@pytest.mark.parametrize("offset", [0, -1])
def test_mean_intervals_cover_the_true_mean(offset):
    groups = np.arange(1000).repeat(60)[:, None]
    model = CARTRegressor(prune=None).fit(groups[::60], np.arange(1000))
    y = np.random.default_rng(0).exponential(size=len(groups)) * 5 + offset
    table = model.gains_table(groups, y)
    is_covered = (table["low"] < 5 + offset) & (5 + offset < table["high"])
    assert is_covered.mean() == pytest.approx(0.95, abs=0.025)


def test_weights_count_as_copies_in_the_gains(classifier):
    weight = 1 + np.arange(400) % 3
    rows, columns = np.repeat(np.arange(400), weight), ["observed", "share", "lift"]
    pd.testing.assert_frame_equal(
        classifier.gains_table(X, LABEL, weight)[columns],
        classifier.gains_table(X.iloc[rows], LABEL[rows])[columns],
    )


def test_the_plots_draw_the_gains(classifier):
    table = classifier.gains_table(X, LABEL, event="good")
    left, right = Figure().subplots(1, 2)
    plot_gains(classifier, X, LABEL, event="good", ax=left)
    plot_calibration(classifier, X, LABEL, event="good", ax=right)
    drawn = left.lines[0].get_xydata()[1:]
    np.testing.assert_allclose(drawn, 100 * table[["share", "capture"]])
    drawn = right.collections[-1].get_offsets()
    np.testing.assert_allclose(drawn, table[["predicted", "observed"]])
    drawn = np.array(right.collections[0].get_segments())
    np.testing.assert_allclose(drawn[:, :, 1], table[["low", "high"]])
    assert right.get_ylim()[1] > table["high"].max()


def test_cards_count_other_rows(classifier):
    assert "given" not in classifier.to_svg(X[OLD], LABEL[OLD])
    drawing = ElementTree.fromstring(classifier.to_svg(X[NEW], LABEL[NEW]))
    for node, rows in reaching(classifier):
        words = "|".join(drawing.find(f".//*[@data-node='{node}']").itertext())
        assert f"given: {rows.sum()} row" in words
        if rows.any():
            rate = np.mean(LABEL[NEW][rows] == "bad")
            assert f"{rate:.1%} bad" in words.split("given")[1]


def test_rules_as_a_table_and_at_the_end_of_a_cell(classifier):
    table, rules = classifier.rule_table(), classifier.to_rules()
    assert table["p(bad)"].is_monotonic_decreasing
    assert len(table) == classifier.get_n_leaves()
    assert all(
        f"{node}) if {rule} then" in rules for node, rule in table["rule"].items()
    )
    assert pretty(rules) == rules


def test_what_cannot_be_judged_is_refused(classifier):
    with pytest.raises(ValueError, match="both X and y"):
        classifier.node_table(X)
    with pytest.raises(ValueError, match="Unknown class 'ugly' in event"):
        classifier.rule_table(event="ugly")
    with pytest.raises(ValueError, match="not fitted on"):
        classifier.gains_table(X, X["c"])
    with pytest.raises(ValueError, match="Give event="):
        CARTClassifier(max_depth=1).fit(X[["b"]], X["c"]).rule_table()
    with pytest.raises(ValueError, match="no folds"):
        classifier.stability_table()


def test_stability_is_that_of_trees_grown_on_the_folds(tmp_path):
    folds = list(KFold(4).split(X))
    model = CARTRegressor(max_depth=3, prune="min", cv=folds).fit(X, NUMBER)
    table = model.stability_table()
    others = [
        CARTRegressor(max_depth=2, max_surrogates=0).fit(X.iloc[rows], NUMBER[rows])
        for rows, _ in folds
    ]
    splits = pd.concat([other.split_table() for other in others])
    for node in (0, 1):
        own, lines = splits[splits["node"] == node], table[table["node"] == node]
        lines = lines[lines["folds"] > 0].set_index("column")
        assert lines["folds"].to_dict() == own["column"].value_counts().to_dict()
    cuts = splits.loc[splits["node"] == 0, "threshold"]
    spread = table.loc[0, ["cut_low", "cut_high"]].tolist()
    assert spread == pytest.approx([cuts.min(), cuts.max()], abs=0.01)
    pd.testing.assert_frame_equal(round_trip(model, tmp_path).stability_table(), table)


def test_pictures_are_saved_by_their_suffix(classifier, tmp_path):
    for name, start in (("a.svg", b"<svg"), ("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")):
        classifier.save_picture(tmp_path / name, max_depth=1)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert (tmp_path / "a.svg").read_text("utf-8") == classifier.to_svg(max_depth=1)
    with pytest.raises(ValueError, match="must end in"):
        classifier.save_picture(tmp_path / "a.gif")

"""What is printed is what is used: cuts, rows' values, rates and weights."""

import re
from datetime import time
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from cartlit import CARTClassifier, CARTRegressor
from cartlit.display import plot_partition, plot_pruning
from cartlit.model.formats import format_percent, format_rate
from cartlit.widgets import BuilderState, TreeBuilder

START, MICROSECOND = pd.Timestamp("2024-05-01"), pd.Timedelta(1, "us")
SIZES = ["S", "M", "L", "XL"]


def clock(span):
    return (START + span).time()


def spans(rng, n, unit, most=10**5):
    return pd.to_timedelta(rng.integers(most, size=n), unit)


def around_number(text):
    return [np.nextafter(float(text), end) for end in (-np.inf, float(text), np.inf)]


def around_moment(text):
    return [pd.Timestamp(text).floor("us") + k * MICROSECOND for k in (-1, 0, 1)]


def around_span(text):
    return [pd.Timedelta(text) + pd.Timedelta(k, "ns") for k in (-1, 0, 1)]


def around_time(text):
    return [clock(pd.Timedelta(text) + k * MICROSECOND) for k in (-1, 0, 1)]


# For each column: how to draw it, to read a printed cut, and to step round that cut.
NUMBER, MOMENT = (float, around_number), (pd.Timestamp, around_moment)
COLUMNS = {
    "tenths": (lambda rng, n: rng.integers(-30, 30, n) / 10, *NUMBER),
    "whole": (lambda rng, n: rng.integers(10**4, 10**9, n), *NUMBER),
    "real": (
        lambda rng, n: rng.normal(size=n) * 10.0 ** rng.integers(-30, 30, n),
        *NUMBER,
    ),
    "close": (lambda rng, n: 0.3 + rng.integers(9, size=n) * 2.0**-54, *NUMBER),
    "day": (lambda rng, n: START + spans(rng, n, "D", 400), *MOMENT),
    "instant": (lambda rng, n: START + spans(rng, n, "us"), *MOMENT),
    "zoned": (
        lambda rng, n: START.tz_localize("Asia/Tokyo") + spans(rng, n, "s"),
        *MOMENT,
    ),
    "wait": (
        lambda rng, n: spans(rng, n, "s") - pd.Timedelta(9, "h"),
        pd.Timedelta,
        around_span,
    ),
    "blink": (lambda rng, n: spans(rng, n, "ns", 50), pd.Timedelta, around_span),
    "hour": (
        lambda rng, n: list(map(clock, spans(rng, n, "ms", 10**7))),
        time.fromisoformat,
        around_time,
    ),
    "size": (
        lambda rng, n: pd.Categorical(rng.choice(SIZES, n), SIZES, True),
        str,
        lambda text: SIZES,
    ),
}


def read_rules(text):
    """Return each rule's bounds, as (column, low, high, takes gaps), and its class."""
    rules = []
    for premise, label in re.findall(r"^\d+\) if (.*) then y = (\S+)", text, re.M):
        bounds = []
        for clause in premise.split(" and "):
            low, name, high, above, state, gaps = re.fullmatch(
                r"\(?(?:(.+) < )?(\w+) (?:<= (.+?)|> (.+?)|is (\w+))( or missing\))?",
                clause,
            ).groups()
            bounds.append((name, low or above, high, state or gaps))
        rules.append((bounds, label))
    return rules


def rows_within(X, bounds):
    meets = np.ones(len(X), bool)
    for name, low, high, gaps in bounds:
        read, present = COLUMNS[name][1], X[name].dropna()
        inside = pd.Series(gaps != "missing", present.index)
        inside &= True if low is None else present > read(low)
        inside &= True if high is None else present <= read(high)
        takes_gaps = "missing" in (gaps or "")
        meets &= inside.reindex(X.index, fill_value=takes_gaps).to_numpy()
    return meets


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", COLUMNS)
def test_the_printed_rules_give_predict_at_and_beside_every_cut(name, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({each: COLUMNS[each][0](rng, 40) for each in (name, "tenths")})
    model = CARTClassifier(prune=None).fit(X, rng.choice(list("abc"), 40))
    rules, probes = read_rules(model.to_rules()), []
    assert len(rules) == model.get_n_leaves()
    for bounds, _ in rules:
        row = X[rows_within(X, bounds)].iloc[0].to_dict()
        for column, *cuts, _ in bounds:
            for cut in filter(None, cuts):
                probes += [row | {column: x} for x in COLUMNS[column][2](cut)]
    new = pd.DataFrame(probes)
    if name == "size":
        new = new.astype({name: X[name].dtype})
    matches = np.array([rows_within(new, bounds) for bounds, _ in rules])
    assert (matches.sum(axis=0) == 1).all()
    assert [rules[k][1] for k in matches.argmax(axis=0)] == model.predict(new).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_a_rule_claims_only_the_gaps_that_reach_its_leaf(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({name: COLUMNS[name][0](rng, 60) for name in ("whole", "tenths")})
    model = CARTClassifier(prune=None, missing="learned")
    model.fit(X.mask(rng.random(X.shape) < 0.1), rng.choice(list("abc"), 60))
    new = pd.concat(
        [X.assign(whole=np.nan), X.assign(tenths=np.nan)], ignore_index=True
    )
    for bounds, label in read_rules(model.to_rules()):
        assert (model.predict(new)[rows_within(new, bounds)] == label).all()


def drawn_words(svg):
    return " ".join(t.text for t in ElementTree.fromstring(svg).iterfind(".//{*}text"))


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (0.1, 0.7, "0.4"),
        (10_000, 14_691, "12345.5"),
        (
            -1.2345678901234567e-100,
            -1.2345678901234565e-100,
            "-1.2345678901234567e-100",
        ),
        (START, pd.Timestamp("2024-05-04"), "2024-05-02 12:00:00"),
        (START, START + MICROSECOND, "2024-05-01 00:00:00.000000500"),
        (pd.Timedelta(1, "h"), pd.Timedelta(2, "h"), "0 days 01:30:00"),
        (time(8), time(18), "13:00:00"),
    ],
)
def test_every_view_has_the_whole_cut(low, high, cut):
    X, y = pd.DataFrame({"x": [low, high]}), ["a", "b"]
    model = CARTClassifier(prune=None).fit(X, y)
    builder = TreeBuilder(X, y, held_out=None)
    views = [
        model.to_text(),
        model.to_rules(),
        model.to_dot().replace('\\n" + "', " "),
        model.node_table().condition[2],
        model.split_table().right[0],
        model.explain(X).test[2],
        drawn_words(model.to_svg(X, y, row=0)),
        builder.regions["editor"].replace("&gt;", ">"),
    ]
    for view in views:
        assert re.search(rf"> {re.escape(cut)}(?![\d.]|:\d)", view), view
    builder.act("drag", 0.5)
    builder.act("apply")
    assert builder.model.to_text() == model.to_text()
    again = {"TreeBuilder": BuilderState, "X": X, "y": y}
    exec(builder.code(), again)
    assert again["builder"].model.to_text() == model.to_text()


@pytest.mark.parametrize("value", [0.4000001, np.nextafter(0.4, 1), np.float32(0.4)])
def test_a_value_beside_a_cut_is_shown_beside_it(value):
    model = CARTClassifier(prune=None).fit([[0.1], [0.7]], ["a", "b"])
    lines = model.explain(np.array([[value]]))
    assert lines.loc[0, ["value", "test"]].tolist() == [float(value), "x0 > 0.4"]
    drawing = drawn_words(model.to_svg(row=np.array([[value]])))
    for view in (lines.to_string(), lines._repr_html_(), repr(lines.value), drawing):
        assert repr(float(value)) in view


def test_a_time_of_day_is_explained_and_plotted_as_one():
    X = pd.DataFrame({"at": [time(0), time(23, 30)]})
    model = CARTClassifier(prune=None).fit(X, ["a", "b"])
    assert model.explain(X).value[2] == time(23, 30)
    ticks = [each.get_text() for each in plot_partition(model, X).get_xticklabels()]
    assert ticks[0] == "00:00:00"
    assert ticks == sorted(ticks)


@pytest.mark.parametrize(
    ("rate", "as_rate", "as_percent"),
    [
        (0, "0", "0.0%"),
        (1.234e-5, "1.234e-05", "0.0012%"),
        (2 / 3, "0.6667", "66.7%"),
        (0.99996, "0.99996", "99.9960%"),
        (1 - 1.23e-9, "0.99999999877", "99.99999988%"),
        (1, "1", "100.0%"),
    ],
)
def test_a_rate_shows_its_distance_from_certainty(rate, as_rate, as_percent):
    assert (format_rate(rate), format_percent(rate)) == (as_rate, as_percent)


@pytest.mark.parametrize("kind", [CARTClassifier, CARTRegressor])
def test_rates_near_one_stay_apart(kind):
    X = pd.DataFrame({"ad": list("aabbc")})
    model = kind(prune=None).fit(
        X, [1, 0, 1, 0, 0], frequency=[99_999, 1, 99_996, 4, 10**5]
    )
    for text in (model.to_text(), model.to_rules(), model.to_dot()):
        assert {"0.99999", "0.99996"} <= set(re.findall(r"[\d.]+", text))


RARE = pd.DataFrame({"x": [0] * 10 + [1] * 10}), ["ok"] * 16 + ["bad"] * 4


def views_of(model):
    views = model.to_text(), model.to_rules(), model.to_dot()
    views += (drawn_words(model.to_svg()),)
    return [view.replace('\\n" + "', " ") for view in views]


@pytest.mark.parametrize(
    "options", [{"priors": "equal"}, {"class_weight": {"bad": 4, "ok": 1}}]
)
def test_what_is_reweighted_says_so(options):
    model = CARTClassifier(prune=None, **options).fit(*RARE)
    assert "bad (4 of 10 rows are bad, weighted p(bad) = 0.7273)" in model.to_rules()
    assert all("are weighted" in view for view in views_of(model))
    assert model.node_table().reweighted[0].endswith(", p")
    assert model.node_table().weight_share[2] == pytest.approx(22 / 32)
    assert plot_pruning(model).get_ylabel().startswith("weighted")
    assert plot_partition(model).get_ylabel() == "weighted probability"
    builder = TreeBuilder(*RARE, model, held_out=None)
    assert "Weighted error rate" in builder.regions["scores"]


def test_costs_are_named_and_leave_the_weights_alone():
    model = CARTClassifier(prune=None, costs={("bad", "ok"): 9})
    model.fit(*RARE, sample_weight=np.full(20, 3))
    assert model.node_table().weight_share.tolist() == [1, 0.5, 0.5]
    assert model.node_table().reweighted[0] == "impurity, prediction"
    assert all("cheapest" in v and "weighted" not in v for v in views_of(model))


def test_plain_counts_carry_no_label():
    model = CARTClassifier(prune=None).fit(*RARE, frequency=np.arange(1, 21))
    assert "reweighted" not in model.node_table()
    assert not any("weighted" in view for view in views_of(model))

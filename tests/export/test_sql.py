"""Exported SQL, run in each engine at its default settings, against `predict`."""

import re
import sqlite3
from contextlib import closing
from datetime import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cartlit import CARTClassifier, CARTRegressor, load
from cartlit.datasets import load_credit, load_penguins
from tests.export.engines import DIALECTS, FAILURES, Engine
from tests.export.models import (
    LEVELS,
    awkward_classes,
    awkward_table,
    chain,
    column,
    lookup,
)

pytestmark = pytest.mark.filterwarnings("ignore:Levels not seen")


@pytest.fixture(params=DIALECTS)
def run(request):
    with closing(Engine(request.param)) as engine:
        yield engine


@pytest.mark.parametrize("missing", ["surrogate", "stop", "learned"])
def test_every_kind_of_column_with_gaps_and_unseen_levels(run, missing):
    X, y = awkward_table(300)
    new = pd.concat([X, awkward_table(200, seed=1)[0]], ignore_index=True)
    new.iloc[300:330, 2] = ["never seen", " Zürich\u00a0", ""] * 10
    new = new.mask(np.arange(500)[:, None] + np.zeros(8) == 499)
    regressor = CARTRegressor(missing=missing, min_samples_leaf=3, prune=None).fit(X, y)
    assert len(set(regressor.tree_.splits["column"])) >= 7 + (missing != "stop")
    assert run(regressor, new) == regressor.predict(new).tolist()
    assert run(regressor, new, leaf_number=True) == regressor.apply(new).tolist()
    classifier = CARTClassifier(missing=missing, max_depth=5).fit(X, awkward_classes(y))
    assert run(classifier, new) == classifier.predict(new).tolist()
    position = classifier.classes_.tolist().index(LEVELS[1])
    expected = classifier.predict_proba(new)[:, position].tolist()
    assert run(classifier, new, probability_of=LEVELS[1]) == expected


def test_a_pruned_credit_model(run):
    X, y = load_credit()
    model = CARTClassifier(costs={("bad", "good"): 5}, prune="1se").fit(X, y)
    X = X[X.isna().any(axis=1)]
    assert run(model, X) == model.predict(X).tolist()


@pytest.mark.parametrize("name", ["classifier", "regressor", "learned"])
def test_a_model_saved_in_format_1(run, name):
    model = load(Path(__file__).parent / "format_1" / f"{name}.json")
    X, _ = awkward_table(100, seed=1)
    assert run(model, X) == model.predict(X).tolist()


def test_thresholds_are_exact(run):
    rng = np.random.default_rng(0)
    x = rng.normal(size=60) * 10.0 ** rng.integers(-300, 300, 60)
    X = pd.DataFrame({"x": np.r_[x, np.nextafter(x, np.inf), 0, 5e-324, -np.inf]})
    model = CARTRegressor(prune=None).fit(X, X.x.rank() / 7)
    assert run(model, X) == (X.x.rank() / 7).tolist()


def test_a_value_just_past_the_cut(run):
    model = CARTClassifier().fit(pd.DataFrame({"x": [2, 3]}), [0, 1])
    assert run(model, pd.DataFrame({"x": [2.5, 2.50000001]})) == [0, 1]


def test_a_tree_deeper_than_any_engine_nests(run):
    model, X = chain(1200)
    assert run(model, X[::7]) == model.predict(X[::7]).tolist()


def test_a_tree_with_no_split(run):
    X = pd.DataFrame({"x": [1.0]})
    assert run(CARTClassifier().fit(X, [LEVELS[1]]), X) == [LEVELS[1]]


def test_sqlite_fails_on_an_absent_column_or_text_among_numbers():
    sql = CARTClassifier().fit(pd.DataFrame({"x": [2, 3]}), [0, 1]).to_sql()
    with closing(sqlite3.connect(":memory:")) as connection:
        for source, message in (
            ("1 AS y", "no such column"),
            ("'many' AS x", "should hold"),
        ):
            with pytest.raises(sqlite3.OperationalError, match=message):
                connection.execute(f"SELECT {sql} FROM (SELECT {source})").fetchall()


def test_what_cannot_be_written_is_refused_by_name():
    X, y = awkward_table()
    model = CARTRegressor(prune=None).fit(X, y)
    with pytest.raises(ValueError, match="dialect must be one of"):
        model.to_sql("oracle")
    with pytest.raises(ValueError, match="duration_unit"):
        model.to_sql()
    with pytest.raises(ValueError, match="needs a classifier"):
        model.to_sql("duckdb", probability_of=1)
    with pytest.raises(ValueError, match="not both"):
        model.to_sql("duckdb", probability_of=1, leaf_number=True)
    x = np.arange(2.0**13)
    with pytest.raises(ValueError, match="13 nested CASEs"):
        CARTRegressor(prune=None).fit(x[:, None], x).to_sql()


def test_an_accent_matches_however_it_is_spelt(run):
    model = CARTRegressor().fit(pd.DataFrame({"x": ["é", "e", "e"]}), [1, 0, 0])
    assert run(model, pd.DataFrame({"x": ["é", "e\u0301", "e"]})) == [1, 1, 0]


DAYS = ["2020-01-01", "2020-01-02", "2020-01-03"]
STAMPS = pd.to_datetime(DAYS).tolist()
ZONED = [stamp.tz_localize("Asia/Tokyo") for stamp in STAMPS]
BIG = 2**60


@pytest.mark.parametrize(
    ("levels", "cells"),
    [
        (["1", "2", "3", "4+"], [1.0, 2.0, np.nan, 3.5]),
        (["01", "02", "2.50", "x"], [2, 1, 7]),
        (["01", "02", "2.50", "x"], ["02", "2", " x", "?"]),
        (["TRUE", "FALSE", "maybe"], [True, False]),
        (["1", "0", "?"], [True, False]),
        ([f"{BIG}", f"{BIG + 1}", "none"], [BIG + 1, BIG, BIG + 2]),
        ([1, 2, 3], ["1", " 2.0", "03", "", "NA", "true"]),
        ([0.1, 0.25, 3], [0.1, 3.0, 0.25, 0.3]),
        ([BIG, BIG + 1, 5], [f"{BIG + 1}", f"{BIG}", "5.0"]),
        ([True, False], ["False", "TRUE", "1", " "]),
        ([True, False], [0.0, 1.0]),
        ([1, 2, "x"], ["1", "2.0", "x", "y", "7"]),
        (STAMPS, ["2020-01-02", "2020-01-03T00:00", "2020-01-01 00:00:01"]),
        (ZONED, ["2020-01-01 15:00Z", "2020-01-03 00:00:00+09:00"]),
        (["(0, 10]", "(10, 20]", "(20, 30.5]"], ["(10.0, 20.0]", "(20.0, 30.5]"]),
    ],
)
def test_levels_that_arrive_as_another_type(run, levels, cells):
    model = lookup(column(*levels), categorical_features=["x"], missing="stop")
    expected = model.apply(column(*cells)).tolist()
    assert len(set(expected)) > 1
    assert run(model, column(*cells), leaf_number=True) == expected


def test_text_levels_that_arrive_as_timestamps(run):
    model = lookup(column(*DAYS), categorical_features=["x"])
    assert run(model, column(*DAYS)) == [0, 1, 2]
    if run.dialect == "sqlite":  # where a timestamp cannot be told from other text
        with pytest.raises(FAILURES, match="as it was spelt"):
            run(model, column(*STAMPS))
    else:
        assert run(model, column(*STAMPS)) == [0, 1, 2]
        assert run(model, column(*DAYS), {"x": "DATE"}) == [0, 1, 2]


@pytest.mark.parametrize(
    ("trained", "cells", "message"),
    [
        (["red", "green"], [1, 2], "x should hold text"),
        (["yes", "no"], [True], "x should hold text"),
        (["1", "01", "x"], [1], "two ways"),
        ([1.5, 2.5], ["2 kg"], "2 kg"),
        ([1.5, 2.5], STAMPS, "2020|TIMESTAMP"),
        ([True, False], [2], "true or false"),
        (ZONED, STAMPS, "with a time zone"),
        (ZONED, DAYS, "with a time zone"),
        (STAMPS, ZONED, "without a time zone"),
        (STAMPS, ["2020-01-02 10:00+01:00"], "without a time zone"),
        (STAMPS, ["02/01/2020"], "ISO dates"),
        (STAMPS, ["2020-02-30"], "2020-02-30"),
        (STAMPS, ["2020-01-01 24:00"], "ISO dates"),
        (STAMPS, [2458850], "ISO dates"),
        ([time(1), time(2)], [0.5], "times of day"),
        (pd.to_timedelta([1, 2], "s"), STAMPS, "durations"),
    ],
)
def test_what_predict_refuses_fails(run, trained, cells, message):
    model = lookup(column(*trained))
    with pytest.raises(ValueError, match="Column 'x'"):
        model.predict(column(*cells))
    with pytest.raises(FAILURES, match=message):
        run(model, column(*cells))


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2.5", " 8", "9e1", "-3"],
        ["2020-01-01", "2020-01-01T00:00:00.000001", " 2020-01-01 10:00", "1900-01-01"],
        ["2020-01-01 10:00+01:00", "2020-01-01T09:30Z", "2020-01-01 09:30:00.5+00:00"],
        ["09:00", "09:00:00.25", "09:00:00.3", "23:59:59.999999", "00:00"],
    ],
)
def test_a_training_table_of_text_with_blanks(run, cells):
    X = column(*cells, " ", "\t", "\u00a0", "", "N/A", "?", None)
    model = lookup(X, missing="learned")
    assert not model.fitted_.schema.columns[0].has_levels
    assert len(set(model.apply(X))) > len(cells)
    assert run(model, X) == model.predict(X).tolist()


@pytest.mark.parametrize(
    "trained", [[time(9), time(11)], pd.to_timedelta([9, 11], "h")]
)
def test_a_column_of_type_time(run, trained):
    model, X = lookup(column(*trained)), column(time(10), time(10, 0, 0, 1))
    if run.dialect == "sqlite" and not isinstance(trained[0], time):
        with pytest.raises(FAILURES, match="durations"):
            run(model, X, {"x": "TIME"})
    else:
        assert run(model, X, {"x": "TIME"}) == model.predict(X).tolist()


INTERVALS = [
    "1 year",
    "361 days",
    "11 months",
    "-1 years",
    "-14 months",
    "2 years -3 days",
    "-3 years 40 days -05:00:00",
    "-1 days 02:00:00",
    "1 day -02:00:00",
    "-1 days -02:00:00.5",
    "-00:00:00.000001",
    "00:00:00",
]


@pytest.mark.parametrize("types", [None, {"x": "INTERVAL"}], ids=["checked", "bare"])
@pytest.mark.parametrize("is_categorical", [False, True])
@pytest.mark.parametrize(
    ("dialect", "style"),
    [
        ("duckdb", None),
        ("postgresql", "postgres"),
        ("postgresql", "postgres_verbose"),
        ("postgresql", "sql_standard"),
        ("postgresql", "iso_8601"),
    ],
)
def test_intervals_are_read_as_the_client_reads_them(
    dialect, style, is_categorical, types
):
    with closing(Engine(dialect)) as run:
        run.load(column(*INTERVALS), {"x": "INTERVAL"})
        rows = run.execute("SELECT x FROM t ORDER BY place").fetchall()
        X = pd.DataFrame(rows, columns=["x"])
        # A threshold lies next to each value, so any difference changes the leaf.
        offset = pd.Timedelta(2, "us")
        training = X if is_categorical else pd.concat([X - offset, X, X + offset])
        model = lookup(
            training.reset_index(drop=True),
            categorical_features=["x"] if is_categorical else None,
        )
        if style:
            run.execute(f"SET IntervalStyle = {style}")
        sql = model.to_sql(dialect, types=types)
        rows = run.execute(f"SELECT {sql} FROM t ORDER BY place").fetchall()
    assert [value for (value,) in rows] == model.predict(X).tolist()
    assert len(set(rows)) == len(INTERVALS)


@pytest.mark.parametrize("declare", [False, True])
@pytest.mark.parametrize("name", ["$.amount", "$", "$[0]"])
def test_a_column_named_like_a_json_path_still_fails(run, name, declare):
    model = lookup(pd.DataFrame({name: [1.5, 2.5]}))
    types = {name: "REAL" if run.dialect == "sqlite" else "TEXT"}
    with pytest.raises(FAILURES, match="2 kg"):
        run(model, pd.DataFrame({name: ["2 kg"]}), types, declare)


def test_a_fraction_of_a_microsecond_fails(run):
    with pytest.raises(FAILURES, match="to the microsecond"):
        run(lookup(column(*STAMPS)), column("2020-01-01 12:00:00.0000005"))


@pytest.mark.parametrize("kind", ["REAL", "DECIMAL(38, 18)"])
def test_narrow_numbers_are_read_as_a_client_reads_them(run, kind):
    X, _ = load_penguins()
    model = CARTRegressor(prune=None).fit(X[::2], np.arange(len(X))[::2])
    found = run(model, X, {"bill_length_mm": kind, "bill_depth_mm": kind})
    rows = run.execute("SELECT * FROM t ORDER BY place").fetchall()
    fetched = pd.DataFrame(rows, columns=["place", *X])
    assert found == model.predict(fetched).tolist()
    if (run.dialect, kind) != ("duckdb", "REAL"):  # whose clients are sent float32
        assert found == model.predict(X).tolist()


def test_a_collation_does_not_merge_levels(run):
    collation = "NOCASE"
    if run.dialect == "postgresql":
        collation = "pg_temp.nocase"
        run.execute(
            f"CREATE COLLATION {collation} "
            "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
    model = lookup(column("a", "A", "b"), missing="stop")
    X, types = column("a", "A", "b", "B"), {"x": f"TEXT COLLATE {collation}"}
    assert run(model, X, types, leaf_number=True) == model.apply(X).tolist()


def test_an_enum_is_text_and_nan_is_a_gap(run):
    if run.dialect == "sqlite":
        pytest.skip("SQLite has neither")
    kind = "pg_temp.colour" if run.dialect == "postgresql" else "colour"
    run.execute(f"CREATE TYPE {kind} AS ENUM ('red', 'green')")
    X = column("red", "green")
    assert run(lookup(X), X, {"x": kind}) == [0, 1]
    model, types = lookup(column(1, 2), missing="stop"), {"x": "DOUBLE PRECISION"}
    assert run(model, column("NaN", "2"), types) == [0.5, 1]


@pytest.mark.parametrize("name", ["_spaces", "_gaps", "_row", "cells", "result", "c"])
def test_a_column_may_share_a_name_with_part_of_the_expression(run, name):
    X = pd.DataFrame({name: ["a ", "b", "a", "b"], "true": [0, 0, 1, 1]})
    assert run(lookup(X), X) == [0, 1, 2, 3]


def test_the_expression_serves_a_group_and_a_row_of_constants(run):
    X = pd.DataFrame({"x": ["a", "b", "a", "b"], "z": [0, 0, 1, 1]})
    run.load(X)
    for short in (False, True):
        sql = lookup(X).to_sql(run.dialect, short=short)
        groups = run.execute(
            f"SELECT {sql} AS x, COUNT(*) FROM t GROUP BY 1 ORDER BY 1"
        )
        assert groups.fetchall() == [(0, 1), (1, 1), (2, 1), (3, 1)]
        row = run.execute(f"SELECT {sql} FROM (SELECT 'b' AS x, 1 AS z) AS one")
        assert row.fetchall() == [(3,)]


@pytest.mark.parametrize("missing", ["surrogate", "stop", "learned"])
def test_the_short_form_agrees_on_whole_rows_and_refuses_gaps(run, missing):
    X, y = load_credit()
    model = CARTClassifier(max_leaf_nodes=20, missing=missing).fit(X, y)
    whole = X.dropna()[:300]
    assert run(model, whole, short=True) == model.predict(whole).tolist()
    for name, value in ("income", np.nan), ("records", "perhaps"):
        with pytest.raises(FAILURES, match=f"gap or an unknown value in {name}"):
            run(model, whole.assign(**{name: value}), short=True)


def test_the_short_form_refuses_a_level_that_needs_a_surrogate(run):
    X = pd.DataFrame(
        {"n": [0, 0, 0, 0, 1, 1], "x": list("aabbac"), "z": [0, 0, 1, 1, 0, 1]}
    )
    model = CARTRegressor().fit(X, [0, 0, 1, 1, 50, 60])
    assert run(model, X, short=True) == model.predict(X).tolist()
    with pytest.raises(FAILURES, match="surrogate is needed where x is c"):
        run(model, X.assign(x="c"), short=True)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_it_can_be_read(dialect):
    X = column(0.3, 0.5).assign(spare="same")
    sql = CARTRegressor().fit(X, [0.1, 1 / 3]).to_sql(dialect)
    assert re.search(r"<= 0\.4\b", sql)
    assert "0.3333333333333333" in sql
    assert "spare" not in sql
    model = CARTClassifier(max_leaf_nodes=9).fit(*load_penguins())
    assert len(model.to_sql(dialect)) < 2900
    assert len(model.to_sql(dialect, short=True)) < 2100
    assert "COALESCE" not in model.to_sql(dialect, short=True).split("\nF")[0]


def test_decimals_of_every_length_are_exact(run):
    rng = np.random.default_rng(0)
    x = np.unique([round(rng.normal(), k % 17) for k in range(500)])
    model = CARTRegressor(prune=None).fit(column(*x), x)
    cuts = model.tree_.splits["threshold"]
    X = column(*cuts, *np.nextafter(cuts, np.inf))
    assert run(model, X) == model.predict(X).tolist()


def test_sqlite_parses_the_deepest_nesting_that_it_is_given():
    X = column(*range(2**11)).assign(twin=lambda X: X.x.astype(str) + "a")
    X["twin"] = X["twin"].astype("category")
    with closing(Engine("sqlite")) as run:
        assert run(lookup(X, missing="stop"), X[:9]) == list(range(9))
        assert run(lookup(X), X[:9]) == list(range(9))


def test_postgresql_does_not_compile_a_large_tree():
    X, y = load_credit()
    sql = CARTClassifier(max_leaf_nodes=183).fit(X, y).to_sql("postgresql")
    with closing(Engine("postgresql")) as engine:
        engine.load(X[:1])
        rows = "t, GENERATE_SERIES(1, 300000)"
        engine.execute("ANALYZE t")
        plan = engine.execute(f"EXPLAIN (FORMAT JSON) SELECT {sql} FROM {rows}")
        cost = plan.fetchone()[0][0]["Plan"]["Total Cost"]
        assert cost < float(engine.execute("SHOW jit_above_cost").fetchone()[0])

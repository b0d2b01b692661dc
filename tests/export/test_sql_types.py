"""SQL that is given the table's types, run in each engine against `predict`."""

from contextlib import closing
from datetime import time

import numpy as np
import pandas as pd
import pytest

from cartlit import CARTClassifier, CARTRegressor
from cartlit.datasets import load_credit, load_penguins
from tests.export.engines import DIALECTS, FAILURES, Engine, types_of
from tests.export.models import awkward_table, column, lookup

pytestmark = pytest.mark.filterwarnings("ignore:Levels not seen")
STAMPS = pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-04"]).tolist()
BIG = 2**60


@pytest.fixture(params=DIALECTS)
def run(request):
    with closing(Engine(request.param)) as engine:
        yield engine


def is_plain(sql):
    return sql.startswith("CASE") and "SELECT" not in sql and " FOR " not in sql


@pytest.mark.parametrize("missing", ["surrogate", "stop", "learned"])
def test_every_kind_of_column_with_gaps_and_unseen_levels(run, missing):
    X, y = awkward_table(300)
    new = pd.concat([X, awkward_table(200, seed=1)[0]], ignore_index=True)
    new.iloc[300:340, 2] = ["never seen", " Zürich ", "", "Zu\u0308rich"] * 10
    model = CARTRegressor(missing=missing, min_samples_leaf=3, prune=None).fit(X, y)
    assert run(model, new, declare=True) == model.predict(new).tolist()
    sql = model.to_sql(run.dialect, types=types_of(X), duration_unit="s")
    assert is_plain(sql) == (run.dialect != "sqlite")  # which has no type for times


def test_one_column_can_be_checked_among_bare_ones(run):
    X = pd.DataFrame(
        {"x": [1.0, 2, 1, 2], "cells": list("aabb"), "result": [0, 0, 0, 1]}
    )
    model, new = lookup(X), X.assign(x=["1", "?", " 1e0", "2"])
    assert run(model, new, declare=True) == model.predict(new).tolist()
    with pytest.raises(FAILURES, match="2 kg"):
        run(model, X.assign(x="2 kg"), declare=True)
    assert model.to_sql(run.dialect, types=dict.fromkeys(X)) == model.to_sql(
        run.dialect
    )


@pytest.mark.parametrize(
    ("trained", "cells", "kind"),
    [
        ([1, 2, 9], [1, 2, 5, 6, -(2**31)], "integer"),
        ([float(BIG), BIG + 256.0], [BIG, BIG + 100, BIG + 130], "BIGINT"),
        ([0.1, 0.3], [0.2, 0.21, None], "Numeric(10, 2)"),
        ([-np.inf, 0.3, 0.5], [0.4, np.nextafter(0.4, 1), -np.inf], "FLOAT8"),
        (["a", "b"], ["a", "b", "c"], "CHAR(4)"),
        (
            ["(0, 10]", "(10, 20]"],
            ["(0.0, 10.0]", "(10, 20]"],
            "character varying (20)",
        ),
    ],
)
def test_numbers_and_text_are_bare(run, trained, cells, kind):
    model, X = lookup(column(*trained), missing="stop"), column(*cells)
    assert is_plain(model.to_sql(run.dialect, types={"x": kind}))
    assert run(model, X, {"x": kind}, declare=True) == model.predict(X).tolist()


@pytest.mark.parametrize(
    ("trained", "cells", "kind"),
    [
        (STAMPS, STAMPS, "DATE"),
        ([time(9), time(11)], [time(10), time(10, 0, 0, 1)], "TIME"),
        ([True, False], [1, 0], "INTEGER"),
        (["01", "02", "x"], [2, 1, 7], "INTEGER"),
    ],
)
def test_other_types_that_can_be_right(run, trained, cells, kind):
    model, X = lookup(column(*trained), missing="stop"), column(*cells)
    assert run(model, X, {"x": kind}, declare=True) == model.predict(X).tolist()


def test_levels_that_are_integers_are_bare(run):
    model = lookup(column(7, BIG, BIG + 1), categorical_features=["x"], missing="stop")
    X = column(BIG + 1, BIG, 7, 8)
    assert is_plain(model.to_sql(run.dialect, types=types_of(X)))
    assert run(model, X, declare=True) == model.predict(X).tolist()


@pytest.mark.parametrize("kind", ["DOUBLE PRECISION", "REAL"])
def test_what_stands_for_a_gap_among_numbers(run, kind):
    model, gap = lookup(column(1, 2), missing="stop"), "NaN" * (run.dialect != "sqlite")
    assert run(model, column(gap, "2"), {"x": kind}, declare=True) == [0.5, 1]


@pytest.mark.parametrize("kind", ["REAL", "FLOAT", "DECIMAL(38, 18)"])
def test_narrow_numbers_are_read_as_without_types(run, kind):
    X, _ = load_penguins()
    model = CARTRegressor(prune=None).fit(X[::2], np.arange(len(X))[::2])
    types = {"bill_length_mm": kind, "bill_depth_mm": kind}
    assert run(model, X, types, declare=True) == run(model, X, types)


def query_types(run, table):
    """Return the column types, as the recipe in the SQL reference does."""
    query = (
        f"SELECT name, type FROM pragma_table_info('{table}')"
        if run.dialect == "sqlite"
        else "SELECT column_name, data_type FROM information_schema.columns "
        f"WHERE table_name = '{table}'"
    )
    return dict(run.execute(query).fetchall())


def select_predictions(run, model, table):
    sql = model.to_sql(run.dialect, types=query_types(run, table), duration_unit="s")
    return [value for (value,) in run.execute(f"SELECT {sql} FROM {table}").fetchall()]


def test_the_types_that_the_engine_reports_are_understood(run):
    X, y = awkward_table(100)
    model = CARTRegressor(prune=None).fit(X, y)
    run.load(
        X, {"grade": "ENUM('low', 'middle', 'high')"} if run.dialect == "duckdb" else {}
    )
    run.execute("CREATE TEMPORARY TABLE derived AS SELECT * FROM t ORDER BY place")
    if run.dialect == "sqlite":
        assert query_types(run, "derived")["joined"] == "NUM"
    for table in ("t", "derived"):
        assert select_predictions(run, model, table) == model.predict(X).tolist()


def test_a_reported_type_with_no_bare_form_is_checked(run):
    identifiers = [f"{digit * 8}-aaaa-aaaa-aaaa-{digit * 12}" for digit in "abc"]
    X = column(*identifiers)
    model = lookup(X)
    column_types = ["UUID", "", "NVARCHAR(40)"] if run.dialect == "sqlite" else ["UUID"]
    if run.dialect == "postgresql":  # reported as USER-DEFINED
        run.execute(f"CREATE TYPE pg_temp.identifier AS ENUM {tuple(identifiers)}")
        column_types.append("pg_temp.identifier")
    for column_type in column_types:
        run.load(X, {"x": column_type})
        assert select_predictions(run, model, "t") == [0, 1, 2]


def test_sqlite_takes_the_types_that_pandas_declares():
    X = column(*(stamp.tz_localize("Asia/Tokyo") for stamp in STAMPS))
    with closing(Engine("sqlite")) as run:
        X.to_sql("t", run.connection)
        assert query_types(run, "t")["x"] == "TIMESTAMP"
        assert select_predictions(run, lookup(X), "t") == [0, 1, 2]


@pytest.mark.parametrize("column_type", ["REAL", "INTEGER", "NUMERIC", "NUM"])
def test_sqlite_text_in_a_numeric_column_fails_unless_empty(column_type):
    model, types = lookup(column(1, 2), missing="stop"), {"x": column_type}
    assert is_plain(model.to_sql(types=types))
    X = column(1, "2", "", None)
    with closing(Engine("sqlite")) as run:
        assert run(model, X, types, declare=True) == model.predict(X).tolist()
        for value in ("NA", " ", "2 kg", b"2 kg"):
            for short in (False, True):
                with pytest.raises(FAILURES, match="give None in types for x = "):
                    run(model, column(1, value), types, declare=True, short=short)
        run.load(column(1, "NA"), types)
        sql = model.to_sql(types={"x": None})
        assert run.execute(f"SELECT {sql} FROM t").fetchall() == [(0,), (0.5,)]


@pytest.mark.parametrize(
    ("trained", "value", "declared"),
    [(["01", "02", "x"], 1, "TEXT"), ([1, 2], "1", "REAL")],
)
def test_sqlite_fails_on_a_value_that_is_not_of_its_declared_type(
    trained, value, declared
):
    sql = lookup(column(*trained)).to_sql(types={"x": declared})
    with closing(Engine("sqlite")) as run, pytest.raises(FAILURES, match="for x = 1"):
        run.execute(f"SELECT {sql} FROM (SELECT ? AS x)", [value]).fetchall()


def test_a_plain_expression_serves_a_generated_column_in_sqlite():
    sql = lookup(column(1, 2)).to_sql(types={"x": "REAL"})
    with closing(Engine("sqlite")) as run:
        run.execute(f"CREATE TABLE t (x REAL, prediction AS ({sql}) STORED)")
        run.execute("INSERT INTO t VALUES (1), (2)")
        assert run.execute("SELECT prediction FROM t").fetchall() == [(0,), (1,)]


def test_the_short_form_still_refuses_gaps(run):
    X, y = load_credit()
    model, whole = CARTClassifier(max_leaf_nodes=20).fit(X, y), X.dropna()[:300]
    assert run(model, whole, declare=True, short=True) == model.predict(whole).tolist()
    for name, value in ("income", np.nan), ("records", "perhaps"), ("records", None):
        with pytest.raises(FAILURES, match=f"gap or an unknown value in {name}"):
            run(model, whole.assign(**{name: value}), declare=True, short=True)


def test_the_short_form_refuses_a_level_that_needs_a_surrogate(run):
    X = pd.DataFrame(
        {"n": [0, 0, 0, 0, 1, 1], "x": [1, 1, 2, 2, 1, 3], "z": [0, 0, 1, 1, 0, 1]}
    )
    model = CARTRegressor(categorical_features=["x"]).fit(X, [0, 0, 1, 1, 50, 60])
    assert run(model, X, declare=True, short=True) == model.predict(X).tolist()
    with pytest.raises(FAILURES, match="surrogate is needed where x is 3"):
        run(model, X.assign(x=3), declare=True, short=True)


@pytest.mark.parametrize(
    ("trained", "types", "message"),
    [
        ([1.5, 2.5], {"x": "TIMESTAMP"}, "cannot hold .* numeric values"),
        (["red", "green"], {"x": "INTEGER"}, "cannot hold .* levels such as 'green'"),
        (STAMPS, {"x": "TIMESTAMPTZ"}, "without a time zone"),
        (STAMPS, {"x": "BIGINT"}, "cannot hold"),
        ([s.tz_localize("UTC") for s in STAMPS], {"x": "DATE"}, "with a time zone"),
        ([1, 2], {"x": np.dtype("int8")}, "not a known SQL type"),
        ([1, 2], {"X": "INTEGER"}, "lacks column 'x'"),
        ([1, 2], column(1, 2), "must map column names"),
    ],
)
def test_a_type_that_cannot_be_right_is_refused(trained, types, message):
    model = lookup(column(*trained))
    for dialect in ("duckdb", "postgresql"):  # in SQLite, any type can be right
        with pytest.raises((ValueError, TypeError), match=message):
            model.to_sql(dialect, types=types)


def test_it_is_just_the_tree():
    X = pd.DataFrame({"age": [20, 31, 40, 41], "job": ["a", "a", "b", "a"]})
    model = CARTClassifier(max_surrogates=0).fit(X, ["no", "yes", "no", "yes"])
    sql = model.to_sql("postgresql", types=types_of(X))
    assert sql.splitlines() == [
        "CASE",
        """  WHEN "age" <= 25.5 THEN 'no'""",
        """  WHEN COALESCE(NOT TRIM("job") IN ('b'),""",
        "    TRUE) THEN 'yes'",
        "  ELSE 'no'",
        "END",
    ]

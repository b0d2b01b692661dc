import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import cartlit
from cartlit import CARTClassifier
from cartlit.exceptions import ColumnTypeWarning
from cartlit.tables import encode_table, learn_table

pytestmark = pytest.mark.filterwarnings("error")
DAYS = pd.date_range("2020-12-25", periods=60, freq="7D")
TIMESTAMPS = DAYS + pd.to_timedelta(np.arange(60) * 1439, "s")
MINUTES = TIMESTAMPS.floor("min")
MONTHS = pd.date_range("2020-01", periods=30, freq="MS")
LAYOUTS = [
    (DAYS, "%d/%m/%Y"),
    (DAYS, "%m/%d/%Y"),
    (DAYS, "%d.%m.%Y"),
    (DAYS, "%d-%m-%Y"),
    (DAYS, "%Y.%m.%d"),
    (DAYS, "%d%b%Y"),
    (DAYS, "%d %B %Y"),
    (DAYS, "%b %d, %Y"),
    (DAYS, "%A, %B %d, %Y"),
    (TIMESTAMPS, "%Y%m%dT%H%M%S"),
    (TIMESTAMPS, "%Y/%m/%d %H:%M:%S"),
    (TIMESTAMPS, "%d/%m/%Y %H:%M:%S.%f"),
    (TIMESTAMPS, "%m/%d/%Y %I:%M:%S %p"),
    (MINUTES, "%Y-%m-%d %I:%M %p"),
    (TIMESTAMPS.tz_localize("UTC"), "%Y-%m-%d %H:%M:%S UTC"),
    (TIMESTAMPS.tz_localize("UTC"), "%a, %d %b %Y %H:%M:%S GMT"),
    (TIMESTAMPS.tz_localize("Europe/Paris"), "%d/%m/%Y %H:%M:%S %z"),
    (MONTHS, "%Y-%m"),
    (MONTHS, "%m/%Y"),
    (MONTHS, "%b %Y"),
]


def encode_texts(texts):
    return learn_table({"c": list(texts)})[1][:, 0]


@pytest.mark.parametrize(("dates", "layout"), LAYOUTS)
def test_text_encodes_as_its_dates_in_a_batch_and_row_by_row(dates, layout):
    texts = [*dates.strftime(layout), None, "?"]
    expected = encode_texts([*dates, None, None])
    schema, values = learn_table({"c": texts})
    assert schema.columns[0].kind == "datetime"
    assert_array_equal(values[:, 0], expected)
    assert learn_table({"c": texts[::-1]})[0] == schema
    for library in (pd.DataFrame, pl.DataFrame, pa.table):
        assert_array_equal(encode_table(library({"c": texts}), schema, "M"), values)
    rows = [encode_table({"c": [text]}, schema, "M")[0, 0] for text in texts]
    assert_array_equal(rows, expected)
    for converted in (dates, [date.isoformat() for date in dates]):
        assert_array_equal(encode_table({"c": converted}, schema, "M"), values[:-2])


@pytest.mark.parametrize(
    ("texts", "iso_texts"),
    [
        (["01JAN2021", "02feb2021"], ["2021-01-01", "2021-02-02"]),
        (["1/13/2024 3:04 pm"], ["2024-01-13 15:04"]),
        (["13/1/2024", "2/1/2024 8:00"], ["2024-01-13", "2024-01-02 08:00"]),
        (["13.1.2024", "2/1/2024"], ["2024-01-13", "2024-01-02"]),
        (["2024-01-02", "13/01/2024"], ["2024-01-02", "2024-01-13"]),
        (["2024/01/02", "2024/02/01"], ["2024-01-02", "2024-02-01"]),
        (["May 1st, 2021", "Sept 5th, 2021"], ["2021-05-01", "2021-09-05"]),
        (["12/31/9999", "1/2/2024"], ["9999-12-31", "2024-01-02"]),
        (["8:00", "13:30:15", "0:00:00.5"], ["08:00", "13:30:15", "00:00:00.5"]),
        (["12:00 AM", "8:05pm", "9 am"], ["00:00", "20:05", "09:00"]),
    ],
)
def test_variant_spellings_encode_as_iso_text(texts, iso_texts):
    schema, values = learn_table({"c": texts})
    assert schema.columns[0].kind in ("datetime", "time")
    assert_array_equal(values[:, 0], encode_texts(iso_texts))
    assert_array_equal(encode_table({"c": texts}, schema, "M"), values)


def test_prediction_accepts_a_spelling_that_training_implies():
    schema, _ = learn_table({"time": ["10:00"], "day": ["5 May 2021"]})
    assert_array_equal(
        encode_table({"time": "8:00", "day": "5 Jun 2021"}, schema, "M"),
        encode_table({"time": "08:00", "day": "2021-06-05"}, schema, "M"),
    )


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (
            ["01/02/2024", "01/03/2024"],
            "ambiguous dates such as '01/02/2024'.*dayfirst",
        ),
        (["13/01/2024", "01/14/2024"], "day-first.*'13/01/2024'.*first.*'01/14/2024'"),
        (DAYS.strftime("%d/%m/%y"), "'01/01/21', which has no four-digit year"),
        (DAYS.strftime("%d-%b-%y"), "no four-digit year"),
        (MONTHS.strftime("%b-%y"), "no four-digit year"),
        ((DAYS - pd.DateOffset(years=25)).strftime("%y-%m-%d"), "no four-digit year"),
        (DAYS.strftime("%Y-%d-%m"), "known format"),
        (DAYS.strftime("%Y_%m_%d"), "known format"),
        (TIMESTAMPS.strftime("%Y-%m-%dT%H"), "known format"),
        (TIMESTAMPS.strftime("%Y-%m-%d %H.%M.%S"), "known format"),
        (TIMESTAMPS.strftime("%a %b %d %H:%M:%S %Y"), "known format"),
        ([*DAYS.strftime("%d/%m/%Y"), "31/02/2024"], "'31/02/2024', which is not"),
        ([*DAYS.strftime("%d%b%Y"), "pending"], "'pending', which is not"),
        (TIMESTAMPS.strftime("%Y/%m/%d %H:%M EST"), "EST', which is not"),
        ([f"{minutes}:30" for minutes in range(60)], "'24:30', which is not"),
        ([f"{days} days 02:00:00" for days in range(30)], "to_timedelta"),
        ([*DAYS[:30], *DAYS[30:].strftime("%d/%m/%Y")], "mixed types"),
        (["13/01/2024 10:00", "13/01/2024 10:00 +0100"], "time zone"),
    ],
)
def test_ambiguous_or_invalid_dates_raise_with_the_cause(texts, message):
    with pytest.raises(ValueError, match=f"Column 'c'.*{message}"):
        encode_texts(texts)


def test_ambiguous_dates_may_be_declared_categorical_or_be_constant():
    X = {"declared": ["01/02/2024", "01/03/2024"], "constant": ["01/02/2024"] * 2}
    assert learn_table(X, ["declared"])[0].n_levels.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("training_texts", "new_text"),
    [
        (["13/01/2024", "14/01/2024"], "01/15/2024"),
        (["01/01/2023", "01/01/2024"], "01/02/2024"),
    ],
)
def test_prediction_never_guesses_the_order_of_day_and_month(training_texts, new_text):
    schema, _ = learn_table({"c": training_texts})
    with pytest.raises(ValueError, match=f"'c'.*%d/%m/%Y.*'{new_text}'"):
        encode_table({"c": [new_text]}, schema, "M")


@pytest.mark.parametrize(
    "texts",
    [
        MONTHS[:12].strftime("%B"),
        MONTHS[:12].strftime("%b"),
        pd.date_range("2024", periods=7).strftime("%a"),
        [f"{letter}{number}" for letter in "ATZ" for number in range(1, 13)],
        [f"{low}-{high}" for low in range(1, 13) for high in (2, 10, 12)],
        [f"{hour}:00-{hour + 1}:00" for hour in range(23)],
        [f"{code}/10/12" for code in range(4700, 4730)],
        [f"20210105-{serial:04}" for serial in range(30)],
        [f"INV-2021-{serial:02}" for serial in range(1, 30)],
        [f"1.{minor}.{patch}" for minor in range(4) for patch in range(12)],
        [f"{year}.{minor}.1" for year in range(2015, 2025) for minor in (1, 2, 3)],
        ["2023.1.1", "2023.2.3", "2023.10.12"],
        ["2009-10", "2010-11", "2011-12"],
        ["20210105", "20210106"],
        ["2020", "2021"],
        [f"10.1.2.{host}" for host in range(10, 40)],
        ["16:9", "4:3"],
        ["now", "today"],
    ],
)
def test_codes_and_names_stay_categories(texts):
    assert learn_table({"c": list(texts)})[0].columns[0].levels == tuple(sorted(texts))


def test_a_few_dates_with_two_digit_years_warn():
    with pytest.warns(ColumnTypeWarning, match="no four-digit year"):
        assert encode_texts(DAYS[:5].strftime("%d/%m/%y")).max() == 4


@pytest.mark.parametrize("estimator", [CARTClassifier, cartlit.CARTForestClassifier])
def test_a_loaded_model_keeps_the_day_first_order(estimator, tmp_path):
    X = pd.DataFrame({"c": DAYS.strftime("%d/%m/%Y")})
    estimator(random_state=0).fit(X, DAYS >= "2021-06").save(tmp_path / "model.json")
    model = cartlit.load(tmp_path / "model.json")
    assert model.predict({"c": "01/12/2021"})[0]
    assert not model.predict({"c": "12/01/2021"})[0]


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
@pytest.mark.parametrize("types", [None, {"c": "TEXT"}])
@pytest.mark.parametrize(
    ("dates", "layout"), [*LAYOUTS, (MINUTES, "%I:%M %p"), (MINUTES, "%I:%M:%S%p")]
)
def test_sql_needs_iso_text_and_says_so(dates, layout, types, dialect):
    texts = dates.strftime(layout)
    model = CARTClassifier(max_depth=1, prune=None)
    model.fit({"c": texts}, np.arange(len(texts)) // 20)
    query = f"SELECT {model.to_sql(dialect, types=types)} FROM (SELECT ? AS c)"
    engine = sqlite3 if dialect == "sqlite" else duckdb
    column = model.fitted_.schema.columns[0]
    with closing(engine.connect(":memory:")) as connection:
        for text in texts[::14]:
            iso_text = column.decode(column.encode(text)).isoformat()
            result = connection.execute(query, [iso_text]).fetchone()[0]
            assert result == model.predict({"c": text})[0]
            with pytest.raises(engine.Error, match="c should hold ISO"):
                connection.execute(query, [text]).fetchone()

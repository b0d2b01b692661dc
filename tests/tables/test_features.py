import io
import warnings
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from cartlit.tables import MAX_ROWS, Column, encode_table, learn_table

pytestmark = pytest.mark.filterwarnings("error")
nan = np.nan
DAY = 86_400e6

# Name: (values, kind, encoding).
MIXED = {
    "float": ([1.5, None, -np.inf], "numeric", [1.5, nan, -np.inf]),
    "int": ([3, None, 1], "numeric", [3, nan, 1]),
    "decimal": ([Decimal("0.1"), None, Decimal("2.7")], "numeric", [0.1, nan, 2.7]),
    "bool": ([True, None, False], "boolean", [1, nan, 0]),
    "text": (["b", None, "a"], "nominal", [1, nan, 0]),
    "date": (
        [date(1970, 1, 2), None, date(1969, 12, 31)],
        "datetime",
        [DAY, nan, -DAY],
    ),
    "naive": ([datetime(1970, 1, 2), None, None], "datetime", [DAY, nan, nan]),
    "zoned": (
        [datetime(1970, 1, 2, tzinfo=UTC), None, None],
        "datetime",
        [DAY, nan, nan],
    ),
    "span": ([timedelta(1), None, timedelta(0)], "duration", [DAY, nan, 0]),
    "empty": ([None, None, None], "nominal", [nan, nan, nan]),
}
FORMS = {
    "pandas": pd.DataFrame,
    "objects": lambda data: pd.DataFrame(data, dtype=object),
    "nullable": np.errstate(invalid="ignore")(  # pandas 2 tries inf as an integer
        lambda data: pd.DataFrame(data).convert_dtypes()
    ),
    "arrow-backed": lambda data: pa.table(data).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "rows": lambda data: list(zip(*data.values())),
    "records": lambda data: [dict(zip(data, row)) for row in zip(*data.values())],
}


def mixed(form, copies=1):
    return FORMS[form]({name: entry[0] * copies for name, entry in MIXED.items()})


def fit_then_encode(train, new, **options):
    """Encode `new` as a short and as a long column, which take different paths."""
    schema, _ = learn_table(pd.DataFrame({"c": train}), **options)
    frame = pd.DataFrame({"c": new})
    long = encode_table(pd.concat([frame] * 9), schema, "Model")[: len(frame), 0]
    assert_array_equal(encode_table(frame, schema, "Model")[:, 0], long)
    return long


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_encodes_alike(form):
    warnings.filterwarnings("ignore", "X does not have valid feature names")
    expected = np.array([entry[2] for entry in MIXED.values()]).T
    schema, values = learn_table(mixed(form))
    assert [c.kind for c in schema.columns] == [entry[1] for entry in MIXED.values()]
    assert schema.n_levels.tolist() == [0, 0, 0, 0, 2, 0, 0, 0, 0, 1]
    assert_array_equal(values, expected)
    assert values.flags.f_contiguous
    for other in FORMS:
        for copies in (1, 4):
            encoded = encode_table(mixed(other, copies), schema, "Model")
            assert_array_equal(encoded, np.tile(expected, (copies, 1)), err_msg=other)
    for column, numbers in zip(schema.columns, values.T):
        again = [column.encode(column.decode(number)) for number in numbers]
        assert_array_equal(again, numbers)


@pytest.mark.parametrize("form", FORMS)
def test_tables_of_numbers_with_gaps(form):
    X = FORMS[form]({"a": [1, None], "b": [0.5, 2.0], "c": [True, False]})
    schema, values = learn_table(X)
    assert_array_equal(values, [[1, 0.5, 1], [nan, 2, 0]])
    assert_array_equal(encode_table(X, schema, "Model"), values)


def test_float_arrays_are_not_copied():
    X = np.broadcast_to(np.arange(3.0), (4, 3))
    schema, values = learn_table(X)
    assert values is X
    assert encode_table(X, schema, "Model") is X
    assert (schema.names, schema.named) == (["x0", "x1", "x2"], False)


def test_other_arrays():
    assert learn_table(np.array([["b"], ["a"], [""]]))[0].columns[0].levels == (
        "a",
        "b",
    )
    masked = np.ma.masked_equal([[1.0], [-99.0]], -99)
    assert_array_equal(learn_table(masked)[1], [[1], [nan]])
    days = np.array([["1970-01-02"]], "M8[D]")
    assert_array_equal(learn_table(days)[1], [[DAY]])
    X = np.array([[7.0, 1], [nan, 2], [5, 3]])
    schema, values = learn_table(X, [0])
    assert schema.columns[0].levels == (5, 7)
    assert_array_equal(values, [[1, 1], [nan, 2], [0, 3]])
    assert X[0, 0] == 7


def test_columns_are_matched_by_name():
    schema, _ = learn_table(pd.DataFrame({"a ": [1], "b": ["x"]}))
    new = pd.DataFrame({"extra": [[]], "b": ["x"], "a": [5]})
    assert_array_equal(encode_table(new, schema, "Model"), [[5, 0]])
    with pytest.raises(ValueError, match="missing columns.*'b'"):
        encode_table(new.drop(columns="b"), schema, "Model")
    with pytest.raises(ValueError, match="duplicate.*'b'"):
        encode_table(new[["a", "b", "b"]], schema, "Model")
    with pytest.raises(ValueError, match="X has 1 features, but Model is expecting 2"):
        encode_table(np.ones((1, 1)), schema, "Model")


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_numbered_columns_are_matched_too(order):
    X = pd.DataFrame([[5.0, 6.0]])
    schema, values = learn_table(X[order])
    assert_array_equal(encode_table(X[order[::-1]], schema, "Model"), values)


ORDERED = pd.Categorical(["high", None, "low"], ["low", "mid", "high"], ordered=True)


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"c": ORDERED}),
        pa.table({"c": ORDERED}),
        pa.table({"c": ORDERED}).to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame(
            {"c": ["high", None, "low"]}, {"c": pl.Enum(["low", "mid", "high"])}
        ),
    ],
)
def test_ordered_categoricals_keep_their_order(X):
    schema, values = learn_table(X)
    assert schema.columns == (Column("c", "ordinal", ("low", "mid", "high")),)
    assert_array_equal(values[:, 0], [2, nan, 0])
    assert learn_table(X, "c")[0].columns == (Column("c", "nominal", ("high", "low")),)


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"c": pd.Categorical(["b", "a"], ["z", "b", "a"])}),
        pl.DataFrame({"c": ["b", "a"]}, {"c": pl.Categorical}),
        pa.table({"c": pa.array(["b", "a"]).dictionary_encode()}),
        pd.read_csv(io.StringIO("c,d\n b,1\na ,1\na,1\n  ,1\n,\n")),
    ],
)
def test_nominal_levels_are_canonical(X):
    assert learn_table(X)[0].columns[0] == Column("c", "nominal", ("a", "b"))


@pytest.mark.parametrize(
    ("train", "new", "expected"),
    [
        (["01", "1"], ["1", "01"], [1, 0]),
        (pd.Categorical([1, 2]), [2.0, nan], [1, nan]),
        (pd.Categorical([1, 2]), ["2", "1"], [1, 0]),
        (["1", "2", "A"], [2, 1], [1, 0]),
        (["True", "unsure"], [True], [0]),
        ([1.0, 2.0], [" 2.5", "", "3"], [2.5, nan, 3]),
        ([True, False], ["TRUE", "false", 1], [1, 0, 1]),
        ([date(2020, 1, 1)], ["1970-01-02"], [DAY]),
        ([date(2020, 1, 1)], [nan], [nan]),
        ([date(2020, 1, 1)], np.array(["1970-01-02"], "M8[ns]"), [DAY]),
        ([timedelta(1)], np.array([1500, -1500], "m8[ns]"), [1.5, -1.5]),
        ([1.0], [pd.NaT], [nan]),
        (["a"], [nan], [nan]),
        ([nan], ["a"], [nan]),
        (pd.cut([1, 9], [0, 5, 10]), pd.cut([9], [0, 5, 10]), [1]),
        (pd.period_range("2020", periods=2, freq="M"), [pd.Period("1970-01")], [0]),
    ],
)
def test_a_changed_type_gives_the_right_values(train, new, expected):
    assert_array_equal(fit_then_encode(train, new), expected)


@pytest.mark.parametrize(
    ("train", "new", "message"),
    [
        (["01", "1"], [1], "'01', '1'"),
        (["a", "b"], [0], "held text"),
        ([1.0], ["1,5"], "'1,5'"),
        ([True], [2], "True or False"),
        ([date(2020, 1, 1)], ["01/02/2020"], "'01/02/2020'"),
        ([date(2020, 1, 1)], [5], "dates"),
        ([date(2020, 1, 1)], [pd.Timestamp(0, tz="UTC")], "without a time zone"),
    ],
)
def test_or_a_clear_error(train, new, message):
    with pytest.raises(ValueError, match=f"Column 'c'.*{message}"):
        fit_then_encode(train, new)


def test_unseen_levels_are_gaps_with_one_warning():
    schema, _ = learn_table({"a": ["x"], "b": ["y"]})
    with pytest.warns(UserWarning, match="'a' has 'p'.*'b' has 'q'") as caught:
        values = encode_table({"a": ["p", "x"], "b": ["y", "q"]}, schema, "Model")
    assert len(caught) == 1
    assert_array_equal(values, [[nan, 0], [0, nan]])


@pytest.mark.parametrize("form", ["pandas", "polars", "arrow", "arrow-backed"])
def test_zoned_times_decode_in_their_zone(form):
    moment = pd.Timestamp("2021-07-01 12:00", tz="Europe/London")
    schema, values = learn_table(FORMS[form]({"t": [moment.to_pydatetime()]}))
    assert str(schema.columns[0].decode(values[0, 0])) == str(moment)


@pytest.mark.parametrize(
    "template",
    [
        "{},5",
        "1,{}0.5",
        "1 {}0",
        "${}",
        "{} €",
        "{}%",
        "({})",
        "{}",
        "2020/01/{}",
        "{}/1/2020",
        "{} Jan 2020",
        "2020-01-{}",
        "{} kg",
        "{}.5km/h",
        "{} °C",
        "${}k",
        "{}.5-",
    ],
)
def test_numbers_and_dates_read_as_text_are_refused(template):
    X = pd.DataFrame({"c": [*map(template.format, range(10, 31)), "unknown"]})
    with pytest.raises(ValueError, match="'c'.*holds '.*convert.*categorical_features"):
        learn_table(X)
    for schema, _ in (learn_table(X, ["c"]), learn_table(X.astype("category"))):
        assert schema.n_levels.tolist() == [22]
    with pytest.warns(UserWarning, match="'c' is text.*without an order"):
        assert learn_table(X[-11:])[0].n_levels.tolist() == [11]


def test_the_stray_value_is_named_and_identifiers_pass():
    with pytest.raises(ValueError, match="'trace'"):
        learn_table({"c": [*map(str, range(30)), "trace"]})
    assert learn_table({"c": [f"A{i}" for i in range(30)]})[0].n_levels == 30


@pytest.mark.parametrize("form", FORMS)
def test_large_integers_are_never_merged(form):
    X = FORMS[form]({"a": [2**60, 2**60 + 1], "b": [0.5, 1.5]})
    with pytest.raises(ValueError, match="cannot tell apart"):
        learn_table(X)
    schema, values = learn_table(X, [0])
    assert values[:, 0].tolist() == [0, 1]
    assert_array_equal(encode_table(X, schema, "Model"), values)
    assert learn_table(FORMS[form]({"a": [2**60, 2**61]}))[1][1, 0] == 2**61


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (np.ones(3), ValueError, "Reshape your data"),
        (pd.Series([1, 2]), ValueError, "Reshape your data"),
        (np.ones((3, 0)), ValueError, r"0 feature\(s\) \(shape=\(3, 0\)\) while"),
        (pd.DataFrame({"a": []}), ValueError, r"0 sample\(s\)"),
        (np.broadcast_to(1, (MAX_ROWS + 1, 9)), ValueError, "limit"),
        (np.ones((2, 2), complex), ValueError, "Complex data not supported"),
        (sparse.coo_array((10**6, 251)), ValueError, "sparse.*limit.*one-hot"),
        ([[1, 2], [3]], ValueError, "same length"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), ValueError, "duplicate.*'a'"),
        (
            pd.DataFrame({"a": [{}, 1]}),
            TypeError,
            "argument must be .* string.* number",
        ),
        (pl.DataFrame({"a": [[1], [2]]}), TypeError, "'a' holds a list"),
        (pl.LazyFrame({"a": [1]}), TypeError, "Collect"),
        ("table.csv", TypeError, "not str"),
        (np.array([[2**60], [2**60 + 1]]), ValueError, "tell apart"),
        (np.array([[2**60], [2**60 + 1]], "M8[ns]"), ValueError, "tell apart"),
    ],
)
def test_bad_tables(X, error, message):
    with pytest.raises(error, match=message):
        learn_table(X)


def test_from_dtype_equals_the_default():
    X = pd.DataFrame({"from_dtype": [1, 2], "b": pd.Categorical([3, 4])})
    assert learn_table(X, "from_dtype")[0] == learn_table(X)[0]
    assert learn_table(X, "from_dtype")[0].n_levels.tolist() == [0, 2]


def test_categorical_features():
    X = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    for features in ("b", ["b"], [1], [-1], np.array([False, True]), X.columns[1:]):
        assert learn_table(X, features)[0].n_levels.tolist() == [0, 2]
    for features in (["z"], [2], [True]):
        with pytest.raises(ValueError, match="categorical_features"):
            learn_table(X, features)


@pytest.mark.parametrize("n_rows", [3, 30])
def test_a_cell_of_spaces_among_numbers_is_a_gap(n_rows):
    text = "a,b\n" + "".join(f"{i}.5,x\n" for i in range(n_rows))
    clean = learn_table(pd.read_csv(io.StringIO(text + ",y\n")))
    schema, values = learn_table(pd.read_csv(io.StringIO(text + " ,y\n")))
    assert schema == clean[0]
    assert_array_equal(values, clean[1])


@pytest.mark.parametrize("dtype", [object, "category"])
def test_two_spellings_of_an_accent_are_one_level(dtype):
    X = pd.DataFrame({"town": ["Zürich", "Zu\u0308rich", "Leeds"]}, dtype=dtype)
    schema, values = learn_table(X)
    assert schema.columns[0].levels == ("Leeds", "Zürich")
    assert values[:, 0].tolist() == [1, 1, 0]
    assert encode_table(X, learn_table(X[1:])[0], "M")[:, 0].tolist() == [1, 1, 0]


def test_levels_that_look_alike_are_pointed_out_unless_declared(recwarn):
    X = pd.DataFrame({"town": ["Leeds", "leeds"]})
    learn_table(X, ["town"])
    assert not recwarn
    with pytest.warns(UserWarning, match="both 'Leeds' and 'leeds'"):
        assert learn_table(X)[1][:, 0].tolist() == [0, 1]


@pytest.mark.parametrize("mark", ["?", ".", "NA", "n/a", "NULL"])
@pytest.mark.parametrize("template", ["{}", "2020-01-{}"])
def test_a_mark_among_numbers_or_dates_is_a_gap(template, mark):
    cells = [template.format(k) for k in range(10, 20)]
    clean = learn_table(pd.read_csv(io.StringIO("\n".join(["c", *cells, "NA"]))))
    schema, values = learn_table({"c": [*cells, mark]})
    assert schema == clean[0]
    assert_array_equal(values, clean[1])
    assert_array_equal(encode_table({"c": [*cells, mark]}, schema, "Model"), values)


@pytest.mark.parametrize(
    "levels",
    [
        ["36 months", "60 months"],
        ["1", "2", "3", "4+"],
        ["0", "1", "?"],
        ["01", "1", "2", "?"],
        ["1_1", "1_2", "2_1", "?"],
        ["yes", "no", "NA"],
        ["1-9km/h", "10-24", "25-39", "40-54", "55+"],
        [f"term_{k}" for k in range(30)],
        [f"{row}{seat}" for row in range(1, 9) for seat in "ABCDEF"],
    ],
)
def test_labels_with_digits_stay_levels_without_a_word(levels):
    assert learn_table({"c": levels})[0].columns[0].levels == tuple(sorted(levels))


def test_a_mark_among_large_numbers_is_not_one_of_them():
    assert learn_table({"c": ["1", "2", "1e20", "?"]})[1][2, 0] == 1e20
    with pytest.raises(ValueError, match="cannot tell apart"):
        learn_table({"c": ["1", str(2**60), str(2**60 + 1), "?"]})


def test_an_integer_in_categorical_features_must_mean_one_column():
    X = pd.DataFrame({1: [5, 6], 2020: [7, 8]})
    for features, n_levels in (([0], [2, 0]), (["1"], [2, 0]), ([2020], [0, 2])):
        assert learn_table(X, features)[0].n_levels.tolist() == n_levels
    with pytest.raises(ValueError, match="name and another's position.*'1' or '2020'"):
        learn_table(X, [1])


@pytest.mark.parametrize("dtype", [object, pd.StringDtype("python")])
def test_equal_cells_are_one_level_whether_or_not_they_are_one_object(dtype):
    cells = ["ab", "".join(["a", "b"]), "cd", None] * 2_000
    cells[-2] = "".join(["c", "d"])
    schema, table = learn_table(pd.DataFrame({"x": pd.Series(cells, dtype=dtype)}))
    assert schema.columns[0].levels == ("ab", "cd")
    np.testing.assert_array_equal(table.ravel(), [0, 0, 1, np.nan] * 2_000)


def test_a_long_column_of_separate_objects_is_read_by_its_text():
    cells = [f"level {row % 3}" for row in range(8_000)]
    schema, table = learn_table(pd.DataFrame({"x": pd.Series(cells, dtype=object)}))
    assert schema.columns[0].levels == ("level 0", "level 1", "level 2")
    assert_array_equal(table.ravel(), np.arange(8_000) % 3)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_long_table_read_on_threads_is_the_short_one_repeated(library):
    columns = {name: each[0] for name, each in MIXED.items()}
    schema, short = learn_table(library(columns))
    X = library({name: cells * 8_000 for name, cells in columns.items()})
    long_schema, long = learn_table(X, n_threads=2)
    assert long_schema == schema
    assert_array_equal(long, np.tile(short, (8_000, 1)))
    assert_array_equal(encode_table(X, schema, "model", None, lambda n_rows: 2), long)


def test_warnings_from_threads_come_in_order_and_point_at_the_caller():
    X = pd.DataFrame({name: ["Red", "red"] * 12_000 for name in "abcd"})
    with pytest.warns(UserWarning, match="holds both") as caught:
        learn_table(X, n_threads=2)
    assert [str(each.message)[8] for each in caught] == list("abcd")
    assert {each.filename for each in caught} == {__file__}

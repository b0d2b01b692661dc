from datetime import timedelta

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from cartlit.tables import encode_classes, encode_numbers, encode_table, learn_table

pytestmark = pytest.mark.filterwarnings("error")


def assert_encodes_as(X, expected):
    expected_schema, expected_values = learn_table(expected)
    schema, values = learn_table(X)
    assert schema == expected_schema
    assert_array_equal(values, expected_values)
    assert_array_equal(encode_table(X, schema, "Model"), values)


@pytest.mark.parametrize("marker", ["?", " "])
def test_two_spellings_of_a_number_beside_a_missing_marker(marker):
    assert_encodes_as(
        {"c": ["4", "4.0", "0.5", "0.50", "0", marker]},
        {"c": [4, 4, 0.5, 0.5, 0, None]},
    )


@pytest.mark.parametrize("dtype", [pl.Int128, pl.UInt128])
def test_128_bit_integers_are_numbers_and_never_merge(dtype):
    numbers = [3, None, 2**100]
    assert_encodes_as(pl.DataFrame({"c": numbers}, {"c": dtype}), {"c": numbers})
    with pytest.raises(ValueError, match="'c'.*cannot tell apart"):
        learn_table(pl.DataFrame({"c": [2**100, 2**100 + 1]}, {"c": dtype}))


def test_a_128_bit_target_is_read():
    y = pl.Series([5, 3], dtype=pl.Int128)
    assert encode_numbers(y, 2).tolist() == [5, 3]
    assert encode_classes(y, 2)[0].tolist() == [3, 5]


def build_intervals(fields):
    return pa.table({"c": pa.array(fields, pa.month_day_nano_interval())})


@pytest.mark.parametrize("convert", [lambda table: table, pa.Table.to_pandas])
@pytest.mark.parametrize("missing", [[], [None]])
def test_arrow_intervals_are_durations_unless_they_have_months(convert, missing):
    assert_encodes_as(
        convert(build_intervals([(0, 0, 0), (0, 2, -3600 * 10**9), *missing])),
        {"c": [timedelta(0), timedelta(hours=47), *missing]},
    )
    X = convert(build_intervals([(0, 1, 0), (1, 0, 0), *missing]))
    with pytest.raises(ValueError, match="'c'.*months=1.*no fixed duration"):
        learn_table(X)
    with pytest.raises(ValueError, match="'c' should hold durations.*months=1"):
        encode_table(X, learn_table({"c": [timedelta(1)]})[0], "Model")
    assert learn_table(X, ["c"])[0].n_levels.tolist() == [2]


def test_bytes_that_are_not_utf8_are_distinct_categories():
    _, values = learn_table(pl.DataFrame({"c": [b"\xfe", b"\xff", None]}))
    assert_array_equal(values[:, 0], [0, 1, np.nan])


def test_an_arrow_list_view_raises_with_the_column_name():
    with pytest.raises(TypeError, match="'c' holds a list"):
        learn_table(pa.table({"c": pa.array([[1]], pa.list_view(pa.int8()))}))

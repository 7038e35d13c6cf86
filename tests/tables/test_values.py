from decimal import Decimal
from fractions import Fraction

import numpy
import pandas
import polars
import pytest
from tables.table_helpers import load, seconds, written

NARROW = numpy.array([0.1, 0.9], "float32")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (numpy.array(0.1, "float32"), "0.1"),
        (numpy.array(True), "1"),
        (numpy.ma.masked, ""),
        ("NA", "NA"),
        ("é".encode(), "é"),
        (b"\xff\0", "0xff00"),
        (NARROW, "[0.1, 0.9]"),
        (polars.Series(NARROW), "[0.1, 0.9]"),
        (pandas.Series(NARROW, ["dry", "rain"]), '{"dry": 0.1, "rain": 0.9}'),
        ({False: numpy.array(0.25), True: 0.75}, '{"0": 0.25, "1": 0.75}'),
        ((Fraction(1, 3), Decimal("0.10"), None, numpy.nan, True, "1"), '["1/3", 0.10, null, null, true, "1"]'),
        ({"é": [[1], []]}, '{"é": [[1], []]}'),
        (numpy.arange(2000), str(list(range(2000)))),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_cell_is_written_whole(value, text):
    assert written(load({"x": [value, "other"], "y": [1, 0]}, outcome="y"), [])[1][0] == text


def test_arrays_of_no_dimensions_are_numbers():
    table = load({"p": [numpy.array(0.8), numpy.array(0.3, "float32")], "y": [1, 0]}, forecast="p", outcome="y")
    assert seconds(table) == ["4/5", "3/10"]

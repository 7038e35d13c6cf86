import datetime
import io
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import pytest
from tables.table_helpers import happened, lines, load, seconds

from verify.kernel.errors import BadInput
from verify.tables import cell_text, delimited, sheet


def test_lines_are_the_files_own(read):
    table = read('\ufeff\r\n p ,y,note\r\n0.1,1,"a\r\nb"\r\n\r\n,,\r\n 0.2 , 0 ,c\r\n  \r\n', forecast="p")
    assert (lines(table), seconds(table), happened(table)) == ([[3], [7]], ["1/10", "1/5"], [1, 0])


def test_lines_stay_right_across_blocks(read):
    table = read("y,note\n" + '1,"a\nb"\n' * 700 + "0,c\n" * 700)
    assert lines(table) == [[n] for n in (*range(2, 1402, 2), *range(1402, 2102))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("p,y\n\n", "no rows"),
        ('p,y / 0.5,1 / "0.5,1 / 0.5,1', "line 3 is not valid CSV"),
        ("p,y / 0,5,1 / 1 / 1,1", "(?s)line 2: it has 3 cells.*line 3: it has 1 cell,"),
        ("p,y,y / 0.5,1,0", "several columns called 'y'"),
        ("PP;y / 0,5;1", "did you mean 'PP'"),
        ('Title /  / p;y / 0,5;1 / "0,5;1', "line 5 is not valid CSV"),
        ("p,y / 0.31,1,0 / 0.72,0,1", "it has 3 cells"),
        (b"\x1f\x8b\x08\0broken", "cannot read it"),
        (b"PK\x03\x04broken", "not a readable workbook"),
        (b"PAR1broken", "not a readable Parquet file"),
        (bytes(range(256)) * 4, "it is not text"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_unusable_files(read, content, message):
    with pytest.raises(BadInput, match=message) as refusal:
        read(content, forecast="p")
    assert "t.csv: " in str(refusal.value)


def test_absent_file(tmp_path):
    with pytest.raises(BadInput, match="cannot read it"):
        load(tmp_path / "absent.csv", outcome="y")


def test_row_limit(read, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ROWS", 2)
    assert read("y / 1 / 0").size == 2
    with pytest.raises(BadInput, match="limit of 2 rows"):
        read("y / 1 / 0 / 1")


@pytest.mark.parametrize(
    "content",
    [
        b"Title\n\ny,note\n" + b'1,"a\nb ""c""\n\nd"\n' * 300,
        b"y,note\r\r\n" + b'1,5" disc\r\r\n  \n' * 300,
        ("y,note\n" + "1,上海\n" * 300).encode("utf-16"),
    ],
    ids=["breaks in cells", "blank lines", "UTF-16"],
)
def test_only_rows_count_toward_the_limit(read, monkeypatch, content):
    monkeypatch.setattr(sheet, "MAX_ROWS", 300)
    monkeypatch.setattr(delimited, "_CHUNK_BYTES", 50)
    assert read(content).size == 300


def test_an_endless_pipe_is_refused(monkeypatch):
    with subprocess.Popen(["yes", "0.5,1"], stdout=subprocess.PIPE) as endless:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(endless.stdout))
        with pytest.raises(BadInput, match="limit of 10,000,000 rows"):
            load("-", outcome="1")


def test_python_values():
    values = [
        0.1,
        1e-20,
        Fraction(1, 3),
        Decimal("0.10"),
        True,
        None,
        float("nan"),
        datetime.date(2020, 1, 2),
    ]
    assert list(map(cell_text, values)) == ["0.1", "1e-20", "1/3", "0.10", "1", "", "", "2020-01-02"]
    assert cell_text(10**5000) == "1" + "0" * 5000


@pytest.mark.parametrize("by_column", [True, False])
def test_columns_and_records(by_column):
    source = {"p": (0.1, None), "y": iter([True, 0.0])} if by_column else [{"p": 0.1, "y": 1}, {"y": "no"}]
    table = load(source, outcome="y", forecast="p")
    assert (lines(table), seconds(table), happened(table)) == ([[2], [3]], ["1/10", None], [1, 0])


def test_data_frames_and_arrays():
    pandas, numpy = pytest.importorskip("pandas"), pytest.importorskip("numpy")
    days = pandas.DatetimeIndex(["2020-01-02", "2020-01-01"], name="day")
    columns = {"p": numpy.array([0.1, 0.7], "float32"), "y": pandas.array([True, None], "boolean")}
    for source in (pandas.DataFrame(columns, days), columns | {"day": days.to_numpy()}):
        table = load(source, outcome="y", forecast="p")
        assert (lines(table), seconds(table), happened(table)) == ([[3], [2]], ["7/10", "1/10"], [None, 1])
    assert [cell_text(x) for x in (numpy.float64(0.1), numpy.True_, pandas.NaT)] == ["0.1", "1", ""]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"p": [0.5], "y": [1, 0]}, "'y' has 2 values"),
        ({"y": {0: 1, 1: 1}}, "must be a sequence"),
        ({"y": "0101"}, "must be a sequence"),
        ([0.5, 1], "expected a file's path"),
        ([], "no rows"),
    ],
)
def test_unusable_sources(source, message):
    with pytest.raises(BadInput, match=message):
        load(source, outcome="y")


def test_numpy_matrices_and_records():
    numpy = pytest.importorskip("numpy")
    matrix = numpy.array([[0.1, 1], [0.7, 0]], "float32")
    records = numpy.array([(0.1, b"yes"), (0.7, b"no")], [("0", "f4"), ("1", "S3")])
    for source in (matrix, records, {"0": matrix[:, :1], "1": matrix[:, 1]}, [[0.1, 1], [0.7, 0]]):
        table = load(source, forecast="0", outcome="1")
        assert (seconds(table), happened(table)) == (["1/10", "7/10"], [1, 0])


def test_a_matrix_is_one_forecaster():
    numpy, pandas = pytest.importorskip("numpy"), pytest.importorskip("pandas")
    matrix = numpy.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]])
    table = load({"p": matrix, "y": [0, 2]}, forecast="p", outcome="y")
    assert (table.outcomes, seconds(table), happened(table)) == (("0", "1", "2"), ["1/5", "3/10"], [0, 2])
    table = load({"p": pandas.DataFrame(matrix, columns=[*"abc"]), "y": ["c", "a"]}, forecast="p", outcome="y")
    assert (table.outcomes, happened(table)) == (("a", "b", "c"), [2, 0])


def test_an_unnamed_index_of_dates_is_the_time():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"y": [1, 0]}, pandas.to_datetime(["2020-01-02", "2020-01-01"]))
    assert happened(load(frame, outcome="y")) == [0, 1]

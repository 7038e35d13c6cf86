"""One table, in every format and container."""

import bz2
import gzip
import io
import json
import lzma
import os
import zipfile
from decimal import Decimal

import numpy
import pandas
import polars
import pyarrow
import pyarrow.feather
import pyarrow.parquet
import pytest
import xarray
from tables.table_helpers import given, happened, lines, load, seconds, written

import verify
from verify.kernel.errors import BadInput
from verify.tables import sheet

COLUMNS = {"p": [0.8, 0.3, 0.6, 0.4, 0.2, 0.7], "y": [1, 0, 1, 1, 0, 0]}
FRAME = pandas.DataFrame(COLUMNS)
EXPECTED = (["4/5", "3/10", "3/5", "2/5", "1/5", "7/10"], COLUMNS["y"])


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("rows", data)
    return file.getvalue()


FORMATS = {
    "csv": FRAME.to_csv().encode(),
    "json lines": FRAME.to_json(orient="records", lines=True).encode(),
    "json lines from Windows": FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n").encode("utf-16"),
    "json with indents": FRAME.to_json(orient="records", indent=2).encode("utf-8-sig"),
    "json of lists": json.dumps(COLUMNS).encode(),
    **{f"json {x}": FRAME.to_json(orient=x).encode() for x in ("records", "columns", "split", "table")},
    "parquet": FRAME.to_parquet(),
    "feather": polars.DataFrame(COLUMNS).write_ipc(None, compression="zstd").getvalue(),
    "arrow stream": polars.DataFrame(COLUMNS).write_ipc_stream(None).getvalue(),
}


@pytest.mark.parametrize("packed", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
@pytest.mark.parametrize("name", FORMATS)
def test_files(read, name, packed):
    table = read(packed(FORMATS[name]), forecast="p")
    assert (seconds(table), happened(table)) == EXPECTED


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_keeps_to_the_limit_on_rows(read, monkeypatch, name):
    monkeypatch.setattr(sheet, "MAX_ROWS", 5)
    with pytest.raises(BadInput, match="limit of 5 rows"):
        read(FORMATS[name])


def test_json_lines_keep_their_digits_lines_and_late_keys(read):
    table = read('{"y": true} /  / {"y": 0, "p": 0.10000000000000000001, "z": {"a": [1.50]}}', forecast="p")
    assert (lines(table), seconds(table)) == ([[1], [3]], [None, f"{10**19 + 1}/{10**20}"])
    assert written(table, [])[2][2] == '{"a": [1.50]}'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"y": 1} / {"y": 0} / {"y": ', "line 3 is not valid JSON"),
        ('// exported / {"y": 1} / {"y": 0}', "line 1 is not valid JSON"),
        ('{"y": 1} / [0]', "line 2 is not a record"),
        ('[{"y": 1}, / {"y" 0}]', "line 2 is not valid JSON"),
        ('{"y": 1e99999999999999999999}', "a number that is too long"),
        ('{"y": ' + "[" * 10**5, "nested too deeply"),
        ('{"columns": ["y"], "data": [[1, 2]]}', "one value for each"),
        (b'{"y": "\xe9"}', "not in UTF-8"),
        ('{"format": "verify-certificate", "version": 1} / {"y": 1}', "a certificate, not a table"),
        (lzma.compress(FORMATS["csv"])[:-30], "cannot read it"),
        (lzma.compress(FORMATS["csv"])[:30] + bytes(90), "cannot read it"),
        (bz2.compress(FORMATS["csv"])[:20] + bytes(90), "cannot read it"),
        (FORMATS["feather"][:-30], "not a readable Arrow file"),
        (b"\x28\xb5\x2f\xfd\0", "Zstandard"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_unusable_files(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


@pytest.mark.parametrize(
    "source",
    [
        pyarrow.table(COLUMNS).cast(pyarrow.schema({"p": pyarrow.float32(), "y": pyarrow.bool_()})),
        pyarrow.record_batch(COLUMNS),
        {name: pyarrow.array(cells) for name, cells in COLUMNS.items()},
        polars.LazyFrame(COLUMNS),
        FRAME.to_dict("records"),
        FRAME.astype({"p": "float32"}).to_xarray(),
        xarray.Dataset({name: (("a", "b"), numpy.reshape(cells, (2, 3))) for name, cells in COLUMNS.items()}),
        xarray.DataArray(FRAME),
    ],
    ids=lambda source: type(source).__name__,
)
def test_tables_in_memory(source, tmp_path):
    result = verify.audit(source, forecast="p", outcome="y", out=tmp_path)
    assert result.forecasters["p"]["brier"] == pytest.approx(59 / 300)


def test_a_lazy_frame_that_fails():
    with pytest.raises(BadInput, match="cannot read it"):
        load(polars.LazyFrame(COLUMNS).select("absent"), outcome="y")


def test_a_dataset_has_a_row_for_each_outcome():
    dataset = xarray.Dataset(
        {"p": (("kind", "time"), [[0.5, 0.25], [0.5, 0.75]]), "y": ("time", ["dry", "rain"])},
        {"time": pandas.to_datetime(["2020-01-02", "2020-01-01"]), "kind": ["dry", "rain"]},
    )
    table = load(dataset, forecast="p", outcome="y")
    assert (table.outcomes, happened(table)) == (("dry", "rain"), [1, 0])
    assert given(table) == [(0.25, 0.75), (0.5, 0.5)]


def test_a_dataset_is_matched_by_dimension():
    dataset = xarray.Dataset({"p": (("b", "a"), [[0.1, 0.3], [0.2, 0.4]]), "y": (("a", "b"), [[0, 1], [1, 1]])})
    assert seconds(load(dataset, forecast="p", outcome="y")) == ["1/10", "1/5", "3/10", "2/5"]


END_OF_9999 = 253_402_300_799
ODD_COLUMNS = {
    "1970-01-01 05:30:00+05:30": pyarrow.array([0], pyarrow.timestamp("s", "+05:30")),
    "1970-01-01 00:00:00+00:00": pyarrow.array([0], pyarrow.timestamp("s", "No/Where")),
    "9999-12-31 23:59:59+00:00": pyarrow.array([END_OF_9999], pyarrow.timestamp("s", "Asia/Tokyo")),
    "10000-01-01T00:00:00.000": pyarrow.array([(END_OF_9999 + 1) * 1000], pyarrow.timestamp("ms")),
    "1970-01-01 00:00:00.000000001": pyarrow.array([1], pyarrow.timestamp("ns")),
    "5881580-07-11": pyarrow.array([2**31 - 1], pyarrow.date32()),
    f"{2**62} ms": pyarrow.array([2**62], pyarrow.duration("ms")),
    "2020Q1": pyarrow.array(pandas.period_range("2020", periods=1, freq="Q").array),
    "2019-12-30/2020-01-05": pyarrow.array(pandas.period_range("2020", periods=1, freq="W").array),
    '{"left": 0, "right": 1}': pyarrow.array(pandas.interval_range(0, 1).array),
    "[0.1, null]": pyarrow.array([[0.1, None]], pyarrow.list_(pyarrow.float32())),
    '{"a": ["1970-01-02"]}': pyarrow.array([{"a": [1]}], pyarrow.struct({"a": pyarrow.list_(pyarrow.date32())})),
    '{"a": 0.1}': pyarrow.array([[("a", 0.1)]], pyarrow.map_(pyarrow.string(), pyarrow.float32())),
    str(list(range(2000))): pyarrow.array([list(range(2000))]),
    "0xff00": pyarrow.array([b"\xff\0"]),
    "long " * 2000: pyarrow.array(["long " * 2000]),
}


@pytest.mark.parametrize("text", ODD_COLUMNS, ids=lambda text: text[:30])
def test_any_type_of_column_is_kept_whole(tmp_path, text):
    source = pyarrow.table({"odd": ODD_COLUMNS[text], "p": [0.25], "y": [1]})
    pyarrow.parquet.write_table(source, tmp_path / "t.parquet")
    settings = dict(os.environ)
    for each in (source, tmp_path / "t.parquet"):
        cells = written(load(each, forecast="p", outcome="y"))[1]
        assert (cells[0], cells[-1]) == (text, "1/4")
    assert dict(os.environ) == settings


def test_times_with_an_offset_or_in_9999_are_ordered(tmp_path):
    times = pyarrow.array([END_OF_9999, 60, 0], pyarrow.timestamp("s", "+05:30"))
    pyarrow.parquet.write_table(pyarrow.table({"t": times, "y": [1, 0, 1]}), tmp_path / "t.parquet")
    assert lines(load(tmp_path / "t.parquet", outcome="y")) == [[4], [3], [2]]


def test_an_interval_of_months_and_days(tmp_path):
    source = pyarrow.table({"wait": [pyarrow.MonthDayNano([1, 2, 0])], "y": [1]})
    pyarrow.feather.write_feather(source, tmp_path / "t.feather")
    assert json.loads(written(load(tmp_path / "t.feather", outcome="y"), [])[1][0])["days"] == 2


def test_a_type_that_polars_lacks_is_refused_only_where_it_is_used(tmp_path):
    wide = pyarrow.array([Decimal("0.5")], pyarrow.decimal256(50, 2))
    pyarrow.parquet.write_table(pyarrow.table({"p": wide, "y": [1]}), path := tmp_path / "t.parquet")
    table = load(path, outcome="y")
    assert (happened(table), "Column 'p' is not read" in table.warnings[0]) == ([1], True)
    with pytest.raises(BadInput, match="column 'p': its type cannot be read"):
        load(path, forecast="p", outcome="y")

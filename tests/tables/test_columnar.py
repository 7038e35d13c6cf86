"""The columnar view against the exact rows, and polars' parsing against the cell readers."""

import math
import os
import pickle
import random
import subprocess
import sys
from datetime import datetime, timedelta

import numpy
import pandas
import polars
import pytest
from gmpy2 import mpq
from tables.table_helpers import load, rows, written

from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID
from verify.tables import columns, delimited, plain
from verify.tables.view import BLANK, PARTIAL

ODD_NUMBERS = ["0", "1", "1.0", "1e-300", "1e-400", "1/3", "25%", " 0.5", "", "NA", "1.0000001", "2", "x", "-0.0"]
ODD_NUMBERS += ["0.99999999999999999999", "1.00000000000000000001", "1e-19", "1e-18", "0." + "3" * 40, "5E-01", ".5"]
ODD_TIMES = ["2023-02-29", "2024-02-29", "2024-01-01 23:59:60", "2024-01-01T24:00:00", "2024-01-01 10:00", "", "x"]
ODD_TIMES += ["2024-01-01T10:00:00Z", "2024-01-01T10:00:00+05:30", "2024-01-01T10:00:00.1234567", "1 Jan 2024"]
ODD_TIMES += ["1969-12-31 23:59:59.9999995", "1969-12-31 23:59:59.999999", "2024-01-01T10:00:00.123456"]


def summary(source, **options):
    try:
        table = load(source, **options)
    except BadInput as error:
        return str(error)
    figures = (table.skipped, table.rescaled, table.worst_miss, table.clipped, table.warnings, table.ordering)
    return figures, list(map(list, table.batches())), written(table, [None] * table.size)


def assert_long_reads_as_short(monkeypatch, source, **options):
    monkeypatch.setattr(columns, "_LONG_ROWS", math.inf)
    short = summary(source, **options)
    monkeypatch.setattr(columns, "_LONG_ROWS", 0)
    monkeypatch.setattr(delimited, "_PART_CHARACTERS", 400)
    monkeypatch.setattr(plain, "_SLICE_ROWS", 128)
    assert summary(source, **options) == short
    return short


def assert_view_matches_rows(table):
    found = table.columnar().forecasts(0)
    for (_, facts, _), is_given, units, floats in zip(rows(table), *(x.tolist() for x in found), strict=True):
        assert is_given == (facts.given[0] is not None)
        for exact, unit, nearest in zip(facts.given[0] or [0] * len(units), units, floats, strict=True):
            assert abs(unit - exact) < 1
            assert (unit == 0, unit == GRID, nearest == 0) == (exact == 0, exact == GRID, exact == 0)
            assert math.isclose(nearest, float(mpq(exact, GRID)), rel_tol=1e-14, abs_tol=1e-323)


def spelt(chance, p):
    return chance.choice([repr(p), repr(p), f"{p:.3f}", f"{p:.18e}", f"{p:.20f}"])


def test_a_lone_column(monkeypatch, tmp_path):
    chance = random.Random(1)
    cells = [spelt(chance, chance.random() ** chance.choice([1, 9, 90])) for _ in range(300)] + ODD_NUMBERS
    (path := tmp_path / "t.csv").write_text("p,prob_0,y\n" + "".join(f"{x},{x},1\n" for x in cells))
    for name in ("p", "prob_0"):
        options = {"forecast": name, "outcome": "y", "skip_bad_rows": True, "missing": "0.5"}
        assert_long_reads_as_short(monkeypatch, path, **options)
        assert_view_matches_rows(load(path, **options))


def test_a_column_for_each_outcome(monkeypatch, tmp_path):
    chance, lines = random.Random(2), ["1,0,0", "0,0,1.0", "0.99,0,0", "1,1e-30,0", "1,1e-40,0", "0.33,0.33,0.33", ",,"]
    lines += ["0.5,0.5,0.02", "0.5,0.5,0.020000000000000000001", *(f"{x},0.5,0.25" for x in ODD_NUMBERS)]
    lines += [f"{x},0,0" for x in ODD_NUMBERS]
    for _ in range(300):
        weights = [chance.random() ** chance.choice([1, 9, 30]) for _ in range(3)]
        lines.append(",".join(spelt(chance, x / sum(weights)) for x in weights))
    (path := tmp_path / "t.csv").write_text("a,b,c,y\n" + "".join(f"{line},a\n" for line in lines))
    options = {"forecast": "a,b,c", "outcome": "y", "skip_bad_rows": True}
    assert_long_reads_as_short(monkeypatch, path, **options)
    assert_view_matches_rows(load(path, **options))


@pytest.mark.parametrize("zone", ["", "Z", "-03:30"])
def test_times(monkeypatch, zone):
    chance = random.Random(3)
    times = [f"{datetime(2024, 1, 1) + timedelta(hours=chance.randrange(90) / 7)}{zone}" for _ in range(200)]
    source = {"t": times + ODD_TIMES, "y": [1] * (200 + len(ODD_TIMES))}
    assert len(assert_long_reads_as_short(monkeypatch, source, outcome="y", skip_bad_rows=True)[1]) > 50


@pytest.mark.parametrize(
    "line",
    [
        *['"0.5","1","a"', '0.5,1,"a,b"', '0.5,1,"a\n' + "b\n" * 300 + '"', '0.5,1,"a""b"', '0.5,1,5" disc', "0.5,1,"],
        *['0.5,1,"a"b', '0.5,1,a"b"', '0.5,1,"', "0.5, 1, a", " 0.5,1,a", "0.5,1", "0.5,1,a,b", ",,", '"","",""', ""],
        *["0.5,1,a\r0.5,0,b", "#0.5,1,a", "\ufeff0.5,1,a", "0.5,1,a\0b", "0.5,1,é", "0.5,1," + "a" * 131_073],
    ],
    ids=lambda line: ascii(line[:20]),
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_unusual_line_far_down(monkeypatch, tmp_path, line, end):
    lines = ["Title", "p,y,g", *["0.25,0,x"] * 700, line, *["0.75,1,z"] * 60]
    (path := tmp_path / "t.csv").write_bytes(end.join(lines).encode())
    assert_long_reads_as_short(monkeypatch, path, forecast="p", outcome="y", group="g", skip_bad_rows=True)


@pytest.mark.parametrize("as_source", [dict, pandas.DataFrame])
@pytest.mark.parametrize("unit", ["D", "s", "ns"])
def test_arrays(monkeypatch, as_source, unit):
    chance = numpy.random.default_rng(4)
    p = numpy.append(chance.random(97) ** 20, [0, 1, numpy.nan])
    times = (numpy.datetime64("1969-12-01") + chance.integers(0, 60, 100)).astype(f"datetime64[{unit}]")
    source = as_source({"p": p, "q": p.astype("f4"), "y": p > 0.01, "t": times, "g": chance.choice(["a", "b"], 100)})
    for name in ("p", "q"):
        assert_long_reads_as_short(monkeypatch, source, forecast=name, outcome="y", group="g")
        assert_view_matches_rows(load(source, forecast=name, outcome="y"))


@pytest.mark.parametrize("zone", ["UTC", "Europe/Paris"])
def test_times_in_a_zone(monkeypatch, zone):
    frame = pandas.DataFrame({"t": pandas.date_range("2024-10-27", periods=9, freq="30min", tz=zone)[::-1], "y": 1})
    assert len(assert_long_reads_as_short(monkeypatch, frame, outcome="y")[1]) == 9


def test_floats_that_do_not_repeat():
    p = numpy.random.default_rng(5).random(3_000) ** 9
    table = load(
        polars.DataFrame({"p": p, "y": p > 0.5, "t": -numpy.arange(3_000)}), forecast="p", outcome="y", time="t"
    )
    assert table.columnar().forecasts(0).floats[::-1, 1].tolist() == p.tolist()
    assert_view_matches_rows(pickle.loads(pickle.dumps(table)))


def test_the_view_has_the_rows_in_use_in_order_of_play(read):
    text = "t,p,y,g,x / 2024-01-03,0.1,1,b,2.5 / 2024-01-01,,0.5,,NA / 2024-01-02,7,0,z,? / 2024-01-03,0.3,,a,1/4"
    view = read(text, forecast="p", group="g", skip_bad_rows=True).columnar()
    assert view.lines.tolist() == [3, 2, 5]
    assert view.forecasts(0).is_given.tolist() == [False, True, True]
    assert view.forecasts(0).units[:, 1].tolist() == [0, GRID // 10, 3 * GRID // 10]
    assert [x.tolist() for x in view.outcomes] == [[PARTIAL, 1, BLANK], [GRID // 2, GRID, 0]]
    for codes, labels in (view.groups[0], view.labelled("g")):
        assert (codes.tolist(), labels) == ([0, 2, 1], ["(blank)", "a", "b"])
    assert view.batches.tolist() == view.times.tolist() == [0, 1, 1]
    assert view.time_label(0) == "2024-01-01"
    assert numpy.array_equal(view.numbers("x"), [numpy.nan, 2.5, 0.25], equal_nan=True)
    assert view.numbers("g") is None and view.numbers("t") is None
    apart = read(text, same_time="independent").columnar()
    assert (apart.batches.tolist(), apart.times.tolist()) == ([0, 1, 2, 3], [0, 1, 2, 2])


def test_numbers_follow_the_decimal_mark_and_the_missing_values(read):
    view = read("x;y / 1.234;1 / 0,5;0 / -99;1", missing="-99").columnar()
    assert numpy.array_equal(view.numbers("x"), [1234, 0.5, numpy.nan], equal_nan=True)
    assert view.times is None and view.time_label(0) is None


def test_a_later_change_to_an_array_does_not_change_the_table():
    p = numpy.array([0.25, 0.5])
    table = load({"p": p, "y": [0, 1]}, forecast="p", outcome="y")
    p[:] = 0.75
    assert table.columnar().numbers("p").tolist() == [0.25, 0.5]


@pytest.mark.skipif(sys.platform != "linux", reason="it caps address space")
def test_a_program_with_no_room_for_polars_still_reads_a_long_table(tmp_path):
    (path := tmp_path / "t.csv").write_text("y\n" + "1\n" * 60_000)
    code = "import sys, verify.tables as t; print(t.read_table(sys.argv[1], t.TableOptions('y'), {}).size)"
    command = ["sh", "-c", 'ulimit -v 400000; exec "$@"', "sh", sys.executable, "-c", code, path]
    settings = {name: value for name, value in os.environ.items() if name != "POLARS_MAX_THREADS"}
    assert subprocess.check_output(command, env=settings, text=True) == "60000\n"

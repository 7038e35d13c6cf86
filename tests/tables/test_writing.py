import io

import pytest
from gmpy2 import mpq
from hypothesis import given as for_all
from hypothesis import settings
from hypothesis import strategies as st
from tables.table_helpers import load, played, written

from verify.kernel.exact.numbers import GRID, read_number
from verify.tables import write_simulated


def test_every_row_in_the_inputs_order(read):
    text = "t,p,y / 2020-01-03,0.25,1 / 2020-01-02,x,1 / 2020-01-01,1/3,0 / 2020-01-04,1,1,extra"
    assert written(read(text, forecast="p", skip_bad_rows=True)) == [
        ["t", "p", "y", "p_0", "exact_0", "p_1", "exact_1"],
        ["2020-01-03", "0.25", "1", "0.75", "3/4", "0.25", "1/4"],
        ["2020-01-02", "x", "1", "", "", "", ""],
        ["2020-01-01", "1/3", "0", "0.666666666666666666", "2/3", "0.333333333333333333", "1/3"],
        ["2020-01-04", "1", "1,extra", "", "", "", ""],
    ]


def test_play_that_stops_early(read):
    table = read("t,y / 2020-01-03,1 / 2020-01-02,1 / 2020-01-01,1")
    assert list(table.in_input_order(played([(0, GRID)]))) == [None, None, (0, GRID)]
    assert written(table, [(0, GRID)])[3][2:] == ["0", "0", "1", "1"]
    assert [row[2:] for row in written(table, [])[1:]] == [[""] * 4] * 3


def test_the_store_gives_back_what_it_took():
    third = mpq(GRID, 3)
    forecasts = [None] * 600 + [(GRID - 2 * i, i, i) for i in range(900)] + [None, (third,) * 3] * 300
    assert list(played(forecasts)) == forecasts


def test_many_digits(read):
    tiny = mpq(1, 3**10_000)
    *_, p_0, exact_0, p_1, exact_1 = written(read("y / 1"), [((1 - tiny) * GRID, tiny * GRID)])[1]
    assert (read_number(exact_0, 5000), read_number(exact_1, 5000)) == (1 - tiny, tiny)
    assert p_0 == "0." + "9" * 18
    assert p_1.endswith("E-4772")


@settings(deadline=None, database=None)
@for_all(st.integers(0, GRID), st.integers(0, 18))
def test_decimals_on_the_grid_are_exact(p, zeros):
    p -= p % 10**zeros
    _, p_0, exact_0, p_1, exact_1 = written(load({"y": [1]}, outcome="y"), [(GRID - p, p)])[1]
    assert [str(read_number(p_0)), str(read_number(p_1))] == [exact_0, exact_1]
    assert exact_1 == str(mpq(p, GRID))


def test_colliding_columns_are_kept(read):
    header, row = written(read("p_1,input_p_1,y / 0.5,a,1", forecast="p_1"))
    assert (header[:3], row[:3]) == (["input_input_p_1", "input_p_1", "y"], ["0.5", "a", "1"])


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "+A1", "-2+3", " =A1", "\t=A1", '=HYPERLINK("a","b")'])
def test_text_never_becomes_a_formula(text):
    table = load({"=note": ["a", text], "y": [1, 1]}, outcome="y")
    assert [row[0] for row in written(table, [])] == ["'=note", "a", "'" + text]


@pytest.mark.parametrize("text", ["-1.5", "-1e-3", "+2", "-", "a=b", 'a "b", c', "a\nb", "a\rb", "é", ""])
def test_other_text_is_unchanged(text):
    assert written(load({"note": [text], "y": [1]}, outcome="y"), [])[1][0] == text


def test_the_file_is_read_once(read, tmp_path):
    table = read("p,y / 0.5,1", forecast="p")
    (tmp_path / "t.csv").unlink()
    assert written(table)[1] == ["0.5", "1", "0.5", "1/2", "0.5", "1/2"]


def test_simulated_play():
    file, half = io.StringIO(), (GRID // 2, GRID // 2)
    rounds = [((-3 * GRID // 2,), 1), ((mpq(GRID, 3),), 0)] * 300
    write_simulated(file, ("=a", "b"), ("round",), iter(rounds), played([half] * 600))
    text = file.getvalue().splitlines()
    assert text[:2] == ["round,input_round,outcome,p_=a,exact_=a,p_b,exact_b", "1,-1.5,b,0.5,1/2,0.5,1/2"]
    assert text[600:] == ["600,1/3,'=a,0.5,1/2,0.5,1/2"]

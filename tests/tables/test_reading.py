import pytest
from gmpy2 import mpq
from tables.table_helpers import given, happened, load, rows, seconds

from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID
from verify.tables import outcome_reader, rescale


def test_labels_are_not_guessed_from_what_occurs(read):
    table = read("p,y / 0.9,1 / 0.7,1 / 1,1", forecast="p")
    assert table.outcomes == ("0", "1")
    assert sum((p[1] - y) ** 2 for p, y in zip(given(table), happened(table), strict=True)) / 3 == mpq(1, 30)


def test_rows_that_miss_one(read):
    text = "a,b,c,y / 0.7,0.2,0.1,a / 0.33,0.33,0.33,b / 0.4,0.1,0,a"
    with pytest.raises(BadInput, match=r"line 4: .* sum to 0\.5"):
        read(text, forecast="a,b,c")
    table = read(text, forecast="a,b,c", skip_bad_rows=True)
    assert given(table) == [(mpq(7, 10), mpq(1, 5), mpq(1, 10)), (mpq(1, 3),) * 3]
    assert (table.outcomes, table.rescaled, table.worst_miss) == (("a", "b", "c"), 1, mpq(1, 100))
    assert [entry["line"] for entry in table.skipped] == [4]


def test_the_edge_of_rescaling():
    assert rescale([GRID * 51 // 100] * 2) == ((GRID // 2, GRID // 2), mpq(1, 50))
    for values in ([GRID * 51 // 100, GRID * 51 // 100 + 1], [-1, GRID + 1], [10**900, 0]):
        with pytest.raises(BadInput):
            rescale(values)


def test_numbers_are_exact_and_missing_codes_match_by_value(read):
    table = read("p,y / .29,1 / 1e-30,1 / 1/3,1 / -0.010,1 / nan,1 / ?,1", forecast="p", missing=["-0.01", "?"])
    assert seconds(table) == ["29/100", f"1/{10**30}", "1/3", None, None, None]


@pytest.mark.parametrize(("cell", "expected"), [("0.999", None), ("NA", None), (" 0.5", "1/2"), ("1", "1")])
def test_one_odd_cell_among_varied_ones(read, cell, expected):
    table = read("p,y\n" + "".join(f"0.{i:03},1\n" for i in range(99)) + f"{cell},1", forecast="p", missing=".999")
    assert seconds(table) == [*(str(mpq(i, 1000)) for i in range(99)), expected]


def test_one_error_lists_every_bad_line(read):
    varied = "".join(f"0.{i:03},1\n" for i in range(99))
    with pytest.raises(BadInput, match=r"(?s)3 bad rows.*line 101: .*percent.*line 102: .*'2'.*line 103: "):
        read(f"p,y\n{varied}70,1\n0.5,2\n-0.1,1", forecast="p")
    with pytest.raises(BadInput, match="at least 1,000 bad rows"):
        read("y\n" + "x\n" * 2000)
    with pytest.raises(BadInput, match="No row is left"):
        read("y / x", skip_bad_rows=True)


@pytest.mark.parametrize(
    ("outcomes", "text", "expected"),
    [
        ("0,1", "TRUE", 1),
        ("0,1", "1.0", 1),
        ("0,1", "0.5", mpq(1, 2)),
        ("0,1", "N/A", None),
        ("dry,rain", "no", 0),
        ("dry,rain", "Rain", 1),
        ("no,yes", "1", 1),
        ("yes,no", "Yes", 0),
        ("1,0", "1.0", 0),
        ("1,2,3", "2.0", 1),
        ("EU,NA", "NA", 1),
    ],
)
def test_outcome_spellings(outcomes, text, expected):
    found = outcome_reader(outcomes.split(","))(text)
    assert (found, type(found)) == (expected, type(expected))


@pytest.mark.parametrize(("outcomes", "text"), [("0,1", "-1"), ("yes,no", "1"), ("1,2", "0"), ("a,b,c", "1")])
def test_outcomes_that_would_be_guesses(outcomes, text):
    with pytest.raises(BadInput, match="not one of the outcomes"):
        outcome_reader(outcomes.split(","))(text)


def test_indicators(read):
    table = read("a,b,c / 1,0,x / 0,true,x / 0.5,0.5,x / ,,x / 1,1,x / 1,,x", outcome="a,b", skip_bad_rows=True)
    assert (table.outcomes, happened(table)) == (("a", "b"), [0, 1, mpq(1, 2), None])
    assert [entry["line"] for entry in table.skipped] == [6, 7]


def test_two_forecast_columns_name_the_outcomes_that_use_them(read):
    assert read("dry,rain,y / 0.3,0.7,rain", forecast="dry,rain").outcomes == ("dry", "rain")
    assert read("dry,rain,y / 0.3,0.7,1", forecast="dry,rain").outcomes == ("0", "1")


def test_an_exact_column_name_wins(read):
    table = read('a,b,"a,b",a > 0 / 0.5,0.5,0.2,0', forecast="a,b", outcome="a > 0")
    assert (seconds(table), happened(table)) == (["1/5"], [0])


def test_inputs_and_groups(read):
    text = "x,g,y / -2.5,a,1 / 10,NA,0 / 11,a,1 / ,a,1"
    table = read(text, {"x": (mpq(-3), mpq(10))}, group="g", skip_bad_rows=True)
    assert [(facts.inputs, facts.groups) for _, facts, _ in rows(table)] == [
        ((-25 * GRID // 10,), ("a",)),
        ((10 * GRID,), ("NA",)),
    ]
    assert "outside" in table.skipped[0]["cause"]
    assert "missing" in table.skipped[1]["cause"]


def test_group_limit_counts_rows_in_use():
    columns = {"g": range(1001), "y": [1] * 1001}
    assert load(columns, outcome="y", group="g", where="g > 0").size == 1000
    with pytest.raises(BadInput, match="limit of 1,000 groups"):
        load(columns, outcome="y", group="g")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": None}, "say which column"),
        ({"outcome": "dry won"}, "did you mean 'dry_won'"),
        ({"forecast": "y"}, "gives the outcome away"),
        ({"group": "y"}, "gives the outcome away"),
        ({"time": "y"}, "gives the outcome away"),
        ({"outcome": "y > 0", "inputs": {"y": (mpq(0), mpq(1))}}, "gives the outcome away"),
        ({"forecast": "p_dry", "outcomes": "a,b,c"}, "not one column for each"),
        ({"forecast": "p_dry,p_dry"}, "twice"),
        ({"forecast": "p_dry,gap"}, "all or none"),
    ],
)
def test_columns_in_the_wrong_role(read, options, message):
    with pytest.raises(BadInput, match=message):
        read("p_dry,p_rain,dry_won,rain_won,gap,y / 0.3,0.7,0,1,,1", **options)

import pytest
from gmpy2 import mpq
from tables.table_helpers import happened, lines

from verify.kernel.errors import BadInput

GAMES = (
    "day,home,winner,rain.mm,wind speed,y / 2020/01/01,A,A,0.1,3,1 / 2020/01/02,B,A,0,NA,0 / "
    "2020/01/03,,C,,5,1 / 2020/01/04,C,C,0.3,calm,0"
)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("home == 'A' or rain.mm == 0", [2, 3]),
        ("home in ['B', 'C']", [3, 5]),
        ("home != 'A'", [3, 5]),
        ("home != 'rain.mm'", [2, 3, 5]),
        ("rain.mm * 3 == 0.3", [2]),
        ("not rain.mm > 0", [3]),
        ("rain.mm > 0 or winner == 'C'", [2, 4, 5]),
        ("rain.mm == ''", [4]),
        ("`wind speed` != ''", [2, 4, 5]),
        ("`wind speed` > 1 and home != 'C'", [2]),
        ("day >= '2020-01-03'", [4, 5]),
        ("'2020-01-02' > day", [2]),
        ("home == winner", [2, 5]),
    ],
)
def test_where(read, where, kept):
    assert lines(read(GAMES, where=where)) == [[line] for line in kept]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("hom == 'A'", "did you mean 'home'"),
        ("home == 'a'", "no row meets.*never holds 'a'"),
        ("`wind speed` > 1", "line 5: .*'calm' is not a number"),
        ("1 / rain.mm > 1", "line 3: .*divides by zero"),
        ("home > 'A'", "needs a number"),
        ("day > '1/2/2020'", "year first"),
        ("home = 'A'", "cannot read the formula"),
        ("1 < 0", "reads no column"),
        ("len(home) > 0", "unknown function"),
    ],
)
def test_bad_where(read, where, message):
    with pytest.raises(BadInput, match=message):
        read(GAMES, where=where)


def test_rows_left_out_cannot_be_bad_or_rescaled(read):
    table = read("k,a,b,y / 1,0.5,0.5,1 / 0,x,0.5,7 / 0,0.5,0.49,1", forecast="a,b", where="k")
    assert (table.size, table.skipped, table.rescaled) == (1, [], 0)


def test_where_warns(read):
    assert "by their outcome" in read(GAMES, where="y == 1").warnings[0]
    assert read(GAMES, where="rain.mm > 0").warnings[0].endswith("missing value: 1.")
    assert read(GAMES, where="winner != 'c'").warnings == [
        "Column 'winner' never holds 'c'.",
        "In column 'winner', 'C' does not count as 'c'.",
    ]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("rain.mm > 0", [1, 0, None, 1]),
        ("home == 'A'", [1, 0, None, 0]),
        ("winner == home", [1, 0, None, 1]),
        ("min(1, 5 * rain.mm)", [mpq(1, 2), 0, None, 1]),
    ],
)
def test_outcome_formulas(read, formula, expected):
    assert happened(read(GAMES, outcome=formula, outcomes="dry,rain")) == expected

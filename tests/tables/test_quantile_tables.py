from fractions import Fraction

import numpy
import polars
import pytest
from numpy.testing import assert_array_equal

from verify.kernel.errors import BadInput
from verify.tables import TableOptions, read_quantiles

NAN = numpy.nan
HUB = """model,date,place,output_type,level,value,observed
a,2024-01-08,01,quantile,0.9,30,12
a,2024-01-08,01,quantile,0.1,10,12
a,2024-01-01,01,quantile,0.1,-1,
a,2024-01-01,01,quantile,0.90,2.5,
b,2024-01-08,01,quantile,0.5,11,12.0
b,2024-01-08,01,quantile,0.09999999999999998,11,12.0
"""
LONG = {"model": "model", "level": "level", "forecast": "value", "outcome": "observed"}


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (path := tmp_path / "hub.csv").write_text(text)
        return read_quantiles(path, TableOptions.from_mapping(options))

    return read_text


def test_models_keep_their_own_levels_and_tasks(read):
    table = read(HUB, **LONG)
    assert table.models == ("a", "b")
    assert table.levels == (Fraction(1, 10), Fraction(1, 2), Fraction(9, 10))
    assert list(table.tasks.columnar().lines) == [4, 2]
    assert list(table.tasks.columnar().outcomes.positions) == [-1, 0]
    assert_array_equal(table.observed, [NAN, 12])
    assert_array_equal(table.quantiles["a"], [[-1, NAN, 2.5], [10, NAN, 30]])
    assert_array_equal(table.quantiles["b"], [[NAN, NAN, NAN], [11, 11, NAN]])


def test_a_frame_and_decimal_commas_read_the_same(read):
    frame = polars.read_csv(HUB.encode())
    local = read(HUB.replace(",", ";").replace(".", ","), **LONG)
    for table in (read_quantiles(frame, TableOptions.from_mapping(LONG)), local):
        assert_array_equal(table.quantiles["a"], [[-1, NAN, 2.5], [10, NAN, 30]])
        assert_array_equal(table.observed, [NAN, 12])


@pytest.mark.parametrize("quantile", [["0.9=hi", "10%=lo"], {0.1: "lo", 0.9: "hi"}])
def test_a_column_for_each_level(read, quantile):
    table = read("lo,hi,y\n1,2,3\n,,4\n", quantile=quantile, outcome="2 * y")
    assert table.levels == (Fraction(1, 10), Fraction(9, 10))
    assert_array_equal(table.quantiles["forecast"], [[1, 2], [NAN, NAN]])
    assert_array_equal(table.observed, [6, 8])
    by_model = read("t,m,lo,hi,y\n1,a,1,2,3\n1,b,0,5,3\n1,c,,,3\n", quantile=quantile, outcome="y", model="m")
    assert_array_equal(by_model.quantiles["b"], [[0, 5]])
    assert_array_equal(by_model.quantiles["c"], [[NAN, NAN]])
    with pytest.raises(BadInput, match="line 3: the forecast has crossing quantiles"):
        read("lo,hi,y\n1,2,3\n3,2,4\n", quantile=quantile, outcome="y")


def test_a_column_for_each_model(read):
    table = read("t,level,a,b,y\n1,0.25,1,2,3\n1,0.75,4,5,3\n", level="level", forecast=["a", "b"], outcome="y")
    assert {model: values.tolist() for model, values in table.quantiles.items()} == {"a": [[1, 4]], "b": [[2, 5]]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "0.9,30",
            "0.9,9",
            r"line 2, line 3: the forecast of 'a' .*'2024-01-08'.* crossing quantiles: 10.0 at the level",
        ),
        ("0.9,30", "0.9,", "line 2, line 3: .* has no quantile at the level 0.9"),
        ("0.9,30", "0.10,30", r"duplicate rows with level '0.10' \(line 2, line 3\)"),
        ("0.9,30", "90,30", "line 2: column 'level': .* write 0.9 or 90%"),
        ("0.9,30", "q0.9,30", "line 2: column 'level': .* write it as 0.9"),
        ("0.9,30", "1,30", "line 2: .* not strictly between 0 and 1"),
        ("0.9,30", "NA,30", "line 2: .* leave it out with --where"),
        ("0.9,30", "0.9,many", "line 2: column 'value'"),
        ("0.9,30", "0.9,1e200", "line 2: column 'value': its size is past the limit"),
    ],
)
def test_a_faulty_forecast_is_named_or_skipped(read, old, new, message):
    with pytest.raises(BadInput, match=message):
        read(HUB.replace(old, new), **LONG)
    table = read(HUB.replace(old, new), skip_bad_rows=True, **LONG)
    assert [row["line"] for row in table.tasks.skipped] == [2, 3]
    assert_array_equal(table.quantiles["a"], [[-1, NAN, 2.5], [NAN, NAN, NAN]])
    assert_array_equal(table.quantiles["b"][1], [11, 11, NAN])


def test_conflicting_and_unreadable_outcomes(read):
    with pytest.raises(BadInput, match=r"conflicting outcomes .* '12' \(line 2\) and '13' \(line 6\)"):
        read(HUB.replace("12.0", "13"), **LONG)
    with pytest.raises(BadInput, match=r"column 'observed' of the task \(date '2024-01-01'"):
        read(HUB.replace(",\n", ",soon\n"), **LONG)


def test_models_are_not_pooled_unasked(read):
    with pytest.raises(BadInput, match="read it with --model model"):
        read(HUB, **LONG | {"model": None})
    assert read(HUB, **LONG | {"model": None, "where": "model == 'a'"}).models == ("value",)


def test_percent_levels_are_not_skipped(read):
    with pytest.raises(BadInput, match="most levels"):
        read(
            "t,level,v,y\n1,0.5,1,2\n1,50,2,2\n1,99.5,3,2\n",
            level="level",
            forecast="v",
            outcome="y",
            skip_bad_rows=True,
        )


def test_other_output_types_are_left_out_first(read):
    mixed = HUB + "a,2024-01-08,01,pmf,increase,0.4,up\n"
    with pytest.raises(BadInput, match=r"""--where "output_type == 'quantile'"$"""):
        read(mixed, **LONG)
    assert read(mixed, where="output_type == 'quantile'", **LONG).tasks.size == 2


@pytest.mark.parametrize(
    ("quantile", "message"),
    [("hi", "not LEVEL=COL"), ("95=hi", "not between 0 and 1"), (["0.5=a", "1/2=b"], "given twice")],
)
def test_bad_quantile_options(quantile, message):
    with pytest.raises(BadInput, match=message):
        TableOptions.from_mapping({"quantile": quantile})


def test_the_flu_hub_has_its_published_scores(shared):
    options = TableOptions(outcome="observed", forecast=("value",), model="model_id", level="output_type_id")
    table = read_quantiles(shared / "data" / "flu_quantiles.csv.gz", options)
    levels, misses = numpy.array(table.levels, float), table.observed[:, None] - table.quantiles["UMass-flusion"]
    assert (table.tasks.size, table.tasks.time_column) == (1159, "reference_date")
    assert numpy.nanmean(2 * numpy.maximum(levels * misses, (levels - 1) * misses)) == pytest.approx(47.102292)

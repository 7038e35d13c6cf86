"""Counts, events, features, rounding and many classes."""

from fractions import Fraction

import numpy
import pandas
import pytest
from tables.table_helpers import load

from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID
from verify.tables import TableOptions, read_table, table_with_columns
from verify.tables.view import BLANK


def test_counts(read):
    view = read("year,n,y / 2001,10,3 / 1999,0,0 / 2000,5.0, / 2002,1,1", count="n", time="year").columnar()
    assert view.trials.tolist() == [0, 5, 10, 1]
    assert view.outcomes.wins.tolist() == [0, 0, 3, 1]
    assert view.outcomes.positions.tolist() == [0, BLANK, 0, 0]


def test_the_outcome_of_a_count_may_be_a_formula(read):
    assert read("n,alive / 10,7 / 4,4", count="n", outcome="n - alive").columnar().outcomes.wins.tolist() == [3, 0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("3,4", "from 0 to the count, 3"),
        ("3,0.5", "not a whole"),
        ("-1,0", "count '-1'"),
        ("2.5,1", "count '2.5'"),
        (",1", "count is missing"),
    ],
)
def test_bad_counts(read, row, message):
    with pytest.raises(BadInput, match=f"line 3: .*{message}"):
        read(f"n,y / 2,1 / {row}", count="n")


@pytest.mark.parametrize("option", ["event", "feature", "count"])
def test_the_outcome_has_no_other_part(read, option):
    with pytest.raises(BadInput, match="gives the outcome away"):
        read("p,y / 0.5,1", **{option: "Y"})
    with pytest.raises(BadInput, match=f"--{option}: there is no column"):
        read("p,y / 0.5,1", **{option: "q"})


def test_a_blank_event_is_its_own(read):
    assert read("q,y / b,1 / ,0 / a,1 / NA,0 / b,1 / ,1", event="q").columnar().events.tolist() == [1, 2, 0, 3, 1, 4]


def test_features_are_numbers_or_labels(read):
    view = read("x,g,y / 1.5,a,1 / NA,2,0", feature=["x", "g"]).columnar()
    numpy.testing.assert_equal(view.feature("x"), [1.5, numpy.nan])
    assert view.feature("g").labels == ["2", "a"]
    assert view.column_names == ["x", "g"]


def test_a_feature_with_too_many_labels_names_its_first_word():
    with pytest.raises(BadInput, match=r"limit of 1,000 labels.*'oops' is not a number"):
        load({"x": [*range(1000), "oops"], "y": [0] * 1001}, outcome="y", feature="x")


@pytest.mark.parametrize(
    ("feature", "names"),
    [
        (numpy.array([[1, 2], [3, 4], [5, 6]]), ("feature_0", "feature_1")),
        ([[1, 2], [3, 4], [5, 6]], ("feature_0", "feature_1")),
        ({"a": [1, 3, 5], "b": [2, 4, 6]}, ("a", "b")),
        (pandas.DataFrame({"a": [1, 3, 5], "b": [2, 4, 6]}), ("a", "b")),
        (pandas.Series([1, 3, 5], name="age"), ("age",)),
    ],
)
def test_columns_given_in_python(feature, names):
    keywords = {"outcome": [0, 2, 1], "count": numpy.array([1, 2, 3]), "event": list("aba"), "feature": feature}
    table = load(table_with_columns(None, keywords), **keywords)
    view = table.columnar()
    assert table.options.feature == names
    assert view.feature(names[0]).tolist() == [1, 3, 5]
    assert (view.trials.tolist(), view.events.tolist()) == ([1, 2, 3], [0, 1, 0])


@pytest.mark.parametrize(
    ("cells", "options", "step"),
    [
        (["0.5", "0", "1"], {}, GRID // 100),
        (["0.125", "0.5", ""], {}, GRID // 1000),
        (["0.1234", "0.5"], {}, GRID // 10_000),
        (["0.12345", "0.5"], {}, 0),
        (["1e-300", "0.5"], {}, 0),
        (["0.99999999", "0.5"], {}, 0),
        (["0.30000000000000004", "0.5"], {}, GRID // 100),
        (["12.5", "50"], {"scale": "percent"}, GRID // 1000),
        (["12.5%", "50%"], {}, GRID // 1000),
        (["2.5", "4"], {"scale": "odds"}, 0),
        (["[0.333, 0.666]", "[0.5, 0.5]"], {}, GRID // 1000),
        (["0.5"], {"rounded_to": 0}, 0),
        (["0.5"], {"rounded_to": 0.05}, GRID // 20),
    ],
)
def test_the_step_of_rounding(cells, options, step):
    table = load({"p": cells, "y": [0] * len(cells)}, outcome="y", forecast="p", **options)
    assert table.columnar().rounding_step(0) == step


def test_many_classes_need_asking_for():
    source = {"p": numpy.full((3, 50), 0.02), "y": [0, 49, 7]}
    options = TableOptions(outcome="y", forecast=("p",))
    with pytest.raises(BadInput, match="limit of 12"):
        read_table(source, options, {})
    view = read_table(source, options, {}, max_outcomes=1000).columnar()
    assert view.outcomes.positions.tolist() == [0, 49, 7]
    assert (view.forecasts(0).units == GRID // 50).all()


def test_many_classes_with_tiny_probabilities_are_within_a_unit():
    scores = numpy.exp(40 * numpy.random.default_rng(0).normal(size=(6, 30)))
    given = scores / scores.sum(axis=1, keepdims=True)
    table = read_table({"p": given, "y": range(6)}, TableOptions(outcome="y", forecast=("p",)), {}, max_outcomes=1000)
    found = table.columnar().forecasts(0)
    for row, units in zip(given.tolist(), found.units.tolist(), strict=True):
        exact = [Fraction(repr(p)) for p in row]
        assert all(
            0 < unit < GRID and abs(p / sum(exact) * GRID - unit) <= 1 for p, unit in zip(exact, units, strict=True)
        )
    numpy.testing.assert_allclose(found.floats, given, rtol=1e-12)

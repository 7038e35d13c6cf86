"""The formulas that the view writes select, through --where, exactly the rows that they are about."""

import numpy
import pandas
import pytest
from tables.table_helpers import load

from verify.kernel.errors import BadInput
from verify.tables import table_with_columns

NAMES = ["plain", "two words", "a.b", "it's", "back`tick", "class", "text", "2nd", "größe", "ﬁ", 'say "x"', "a,b"]
LABELS = ["a", "A", "", "NA", "(blank)", "it's", '"q"', "back\\slash", "`", "2024-01-05", "2024/01/05", "7", "x\ny"]


def selected(source, where, **options):
    try:
        return load(source, outcome="y", where=where, **options).columnar().lines.tolist()
    except BadInput as error:
        if "no row meets" not in str(error):
            raise
        return []


@pytest.mark.parametrize("name", NAMES)
def test_a_column_of_any_name(name):
    source = {name: [1, 5, None, 3], "y": [0, 1, 0, 1]}
    formula = load(source, outcome="y").columnar().column_formula(name)
    assert selected(source, f"{formula} >= 3") == [3, 5]


@pytest.mark.parametrize("labels", [LABELS, ["a", "b"], ["a", ""], ["a", "NA"], ["a", "", "null"], ["a", "(blank)"]])
def test_each_label(labels):
    source = {"the kind": labels, "y": [0] * len(labels)}
    view = load(source, outcome="y").columnar()
    column = view.labelled("the kind")
    for code, label in enumerate(column.labels):
        for is_equal in (True, False):
            meant = view.lines[(column.codes == code) == is_equal].tolist()
            assert selected(source, view.label_condition("the kind", label, is_equal)) == meant


def test_usual_conditions_are_plain():
    view = load({"g": ["a", "b"], "d": ["2024-01-05", "2024-02-01"], "y": [0, 1]}, outcome="y").columnar()
    assert view.label_condition("g", "a", False) == "g != 'a'"
    assert view.time_condition(1, True) == "d >= '2024-02-01'"


@pytest.mark.parametrize(
    "times",
    [
        [2001, 1999, 2000, 2000],
        ["007", "-1.5", "1e2", "1/3"],
        ["2024-03-01", "2024-01-05", "2024-01-05T10:30:00.25", "2023-12-31 23:59"],
        ["2024-01-05T10:00+02:00", "2024-01-05T09:00Z", "2024-01-05T00:00-11:00", "2024-01-05T00:00Z"],
        ["13/01/2024", "02/03/2024", "03/02/2024", "01/12/2023"],
        ["01/13/2024", "02/03/2024", "03/02/2024", "01/12/2023"],
        ["01/01/24", "01/03/24", "01/02/24", "01/04/24"],
        ["5 Jan 2024", "March 1, 2023", "2024-02", "2022-07-01"],
        pandas.PeriodIndex(["2024Q2", "2023Q4", "2024Q1", "2024Q1"], freq="Q"),
        numpy.array(["2024-01-05T10:00", "2024-01-01", "2024-01-03", "2024-01-02"], "datetime64[ns]"),
    ],
)
def test_each_time(times):
    source = {"the time": times, "y": [0, 1, 0, 1]}
    view = load(source, outcome="y", time="the time").columnar()
    for row in range(4):
        for is_at_least in (True, False):
            meant = view.lines[(view.times >= view.times[row]) == is_at_least].tolist()
            assert sorted(selected(source, view.time_condition(row, is_at_least), time="the time")) == sorted(meant)


@pytest.mark.parametrize(
    ("forecast", "options"),
    [
        ([0.1, 0.4, 0.6, 0.9], {}),
        ([10, 40, 60, 90], {"scale": "percent"}),
        (["10%", "40%", "60%", "90%"], {"scale": "percent"}),
        (["10%", "0.4", "60%", "0.9"], {}),
        ([10, 2.5, 1.6, 1.1], {"scale": "odds"}),
        (numpy.array([[1.1, 8], [1.4, 2.45], [2.4, 1.5], [9, 1.05]]), {"scale": "odds"}),
        (numpy.array([[0.2, 0.3, 0.5], [0.405, 0.4, 0.21], [0.396, 0.39, 0.2], [0.1, 0.8, 0.1]]), {}),
        (numpy.array([[20, 30, 50], [40, 40, 20], [39, 39, 20], [10, 80, 10]]), {"scale": "percent"}),
    ],
)
def test_each_probability(forecast, options):
    options = options | {"forecast": forecast, "outcome": "y"}
    source = table_with_columns({"y": [0, 1, 0, 1]}, options)
    view = load(source, **options).columnar()
    del options["outcome"]
    for outcome, units in enumerate(view.forecasts(0).units.T):
        where = f"{view.probability_formula(0, outcome)} >= 0.4"
        assert selected(source, where, **options) == view.lines[units >= 4 * 10**17].tolist()


def test_true_selects_every_row():
    assert selected({"y": [0, 1]}, "True") == [2, 3]


def test_a_reading_is_no_number():
    with pytest.raises(BadInput, match="only be compared with text"):
        selected({"x": [1, 2], "y": [0, 1]}, "text(x) > 1")

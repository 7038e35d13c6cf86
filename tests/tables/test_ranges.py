import pytest

from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID
from verify.tables import TableOptions, read_table

COLUMNS = {"mean_0": [-10, 5, 20, None], "y": [30, 0, -10, None]}


def read(columns=COLUMNS, **options):
    chosen = TableOptions.from_mapping({"forecast": "mean_0", "outcome": "y", "range": "-10,30"} | options)
    return read_table(columns, chosen, {})


def test_means_and_outcomes_are_shares_of_the_range():
    view = read().columnar()
    assert view.forecasts(0).floats[:3, 1].tolist() == [0, 0.375, 0.75]
    assert view.outcomes.wins.tolist() == [GRID, GRID // 4, 0, 0]
    assert view.outcomes.positions.tolist() == [1, -2, 0, -1]


def test_the_formula_of_a_forecast_selects_by_its_mean():
    formula = read().columnar().probability_formula(0, 1)
    assert read(where=f"{formula} > 5").columnar().lines.tolist() == [4]


def test_means_in_long_form():
    table = read({"t": [1, 1], "m": ["a", "b"], "mean_0": [0, 10], "y": [20, 20]}, model="m")
    assert [table.columnar().forecasts(i).floats[0, 1] for i in (0, 1)] == [0.25, 0.5]


def test_rounding_is_in_the_outcomes_units():
    assert read(rounded_to=5).columnar().rounding_step(0) == GRID // 8
    assert read(range=(-500, 500)).columnar().rounding_step(0) == GRID // 1000
    assert read({"mean_0": [1.234567], "y": [1]}).columnar().rounding_step(0) == 0


def test_an_outcome_outside_the_range_is_never_skipped():
    with pytest.raises(BadInput, match=r"line 2: column 'y': the outcome '30' is outside --range \[-10, 25\]"):
        read(range=[-10, 25], skip_bad_rows=True)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"mean_0": [31], "y": [1]}, {}, r"line 2: column 'mean_0': '31' is outside --range \[-10, 30\]"),
        ({"mean_0": ["25%"], "y": [1]}, {}, "is a percentage"),
        (COLUMNS, {"range": "3,3"}, "must be below"),
        (COLUMNS, {"range": "3"}, "not two numbers"),
        (COLUMNS, {"range": "0,inf"}, "range: "),
        (COLUMNS, {"scale": "percent"}, "--scale has no meaning with --range"),
        (COLUMNS, {"outcomes": "a,b,c"}, "the outcome is a number"),
    ],
)
def test_refusals(columns, options, message):
    with pytest.raises(BadInput, match=message):
        read(columns, **options)

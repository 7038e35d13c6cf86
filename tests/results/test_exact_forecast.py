import math
import pickle
from fractions import Fraction

import numpy
import pandas
import pytest
from support import game

import verify
from verify.kernel.exact.numbers import GRID


def forecast(*chances):
    return verify.ExactForecast(tuple(int(Fraction(x) * GRID) for x in chances), "abc"[: len(chances)])


def test_a_forecast_of_two_outcomes_acts_as_the_seconds_probability():
    p, q = forecast("0.25", "0.75"), forecast("0.3", "0.7")
    assert (f"{p:.2f}", f"{p:.0%}", f"{1 - p:.1e}", f"{p}") == ("0.75", "75%", "2.5e-01", repr(p))
    assert p > 0.5 and 0.8 > p >= Fraction(3, 4) and q < p < 1 and max(q, p) is p
    assert q == 0.7 and q == Fraction(7, 10) and q != 0.75 and q != "0.7" and {0.7: "found"}[q] == "found"
    assert (p + 1, 1 - p, 2 * p, p / 3, 3 / p, p**2, -p, abs(p)) == (1.75, 0.25, 1.5, 0.25, 4, 0.5625, -0.75, 0.75)
    assert (round(q, 1), round(q), sum([p, p]), math.log(p)) == (0.7, 1, 1.5, math.log(0.75))


def test_a_comparison_with_an_exact_number_is_exact():
    p = verify.ExactForecast((GRID // 2 - 1, GRID // 2 + 1), "ab")
    assert p > Fraction(1, 2) and p > forecast("1/2", "1/2") and p == float(p) == 0.5


def test_numpy_takes_it_as_a_number_in_arithmetic_and_as_a_row_in_arrays():
    p = forecast("0.25", "0.75")
    assert (numpy.int64(1) - p, numpy.log(p), numpy.float64(0.5) < p) == (0.25, numpy.log(0.75), True)
    assert p > numpy.int64(0) and p > numpy.float32(0.5)
    assert (numpy.array([0, 1, 1]) - p).tolist() == [-0.75, 0.25, 0.25]
    assert (pandas.Series([0, 4]) * p).tolist() == [0, 3] and (pandas.Series([0.5, 1]) > p).tolist() == [False, True]
    assert numpy.asarray([p, p]).tolist() == [[0.25, 0.75]] * 2 and numpy.asarray(p).dtype == float
    assert numpy.array([4, 0]) @ p == 1 == numpy.sum(p)


@pytest.mark.parametrize("use", [lambda p: p > 0.5, lambda p: 1 - p, lambda p: f"{p:.2f}", round])
def test_a_forecast_of_three_outcomes_is_not_a_number(use):
    p = forecast("0.25", "0.25", "0.5")
    assert p != 0.25 and p == forecast("0.25", "0.25", "0.5")
    with pytest.raises(TypeError, match="3 outcomes is not one number"):
        use(p)


def test_an_algebraic_forecast_acts_as_a_number():
    [p] = verify.certify(game("(y - p) * (1 - 2 * p**2)", epsilon="0"), rounds=1).forecasts
    assert f"{p:.4f}" == "0.7071" and Fraction(7, 10) < p < 0.71
    assert numpy.asarray(p) == pytest.approx([1 - 0.5**0.5, 0.5**0.5])


def test_forecasts_are_floats_with_nan_for_a_row_that_was_not_played():
    table = {"y": ["a", "b", "c", "a"], "keep": [1, 0, 1, 1]}
    forecasts = verify.certify(table, outcome="y", outcomes="a,b,c", where="keep == 1").forecasts
    floats = numpy.asarray(forecasts)
    assert floats.shape == (4, 3) and floats.dtype == float
    assert forecasts[1] is None and numpy.isnan(floats[1]).all()
    assert floats[3].tolist() == [float(x) for x in forecasts[3]]
    assert numpy.array_equal(pickle.loads(pickle.dumps(forecasts)), floats, equal_nan=True)


def test_forecasts_go_into_a_frame_and_back_into_an_audit():
    frame = pandas.DataFrame({"y": [1, 0, 1, 1]})
    result = verify.certify(frame, outcome="y")
    frame["p"] = result.forecasts
    assert frame["p"].astype(float).tolist() == numpy.asarray(result.forecasts)[:, 1].tolist()
    for given in (result.forecasts, "p"):
        [figures] = verify.audit(frame, forecast=given, outcome="y").forecasters.values()
        assert figures["brier"] == pytest.approx(result.brier)


def test_forecasts_of_a_mean_are_one_column():
    forecasts = verify.certify(forecast=[3, 4], outcome=[2, 5], range=(1, 5)).forecasts
    assert numpy.asarray(forecasts).tolist() == [float(mean) for mean in forecasts]


def test_a_forecast_stays_exact_when_it_is_handed_on():
    p = verify.ExactForecast((GRID // 2 - 1, GRID // 2 + 1), "01")
    monitor = verify.Monitor()
    assert monitor.waiting == {} and monitor.forecast(p) == 1
    assert monitor.waiting[1][1] == p[1]


def test_a_forecast_of_a_mean_acts_as_a_number():
    first, second = verify.certify(forecast=[3, 4], outcome=[2, 5], range=(1, 5)).forecasts
    assert 1 < first < 5 and f"{first:.1f}" == f"{float(first):.1f}" and second - first == float(second) - float(first)
    assert numpy.asarray([first, second]).tolist() == [float(first), float(second)]

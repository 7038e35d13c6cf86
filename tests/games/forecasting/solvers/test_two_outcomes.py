import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import game

import verify


def first_forecast(move, epsilon):
    return verify.Forecaster(game(move, epsilon=epsilon)).forecast()[1]


@pytest.mark.parametrize(
    ("move", "expected"),
    [
        ("(y - p) * (1/3 - p)", "1/3"),
        ("(y - p) * (1 if p < 2/7 else -1 if p > 2/7 else 0)", "2/7"),
        ("(y - p) * (1/(1 + p) - 3/5)", "2/3"),
        ("(y - p) * (123456789/987654321987 - p)**3", "123456789/987654321987"),
        ("(y - p) * (1 - 2*p**2) * (p - 1/7)**2", "1/7"),
        ("y - p", "1"),
    ],
)
def test_epsilon_zero_finds_the_rational_forecast(move, expected):
    assert first_forecast(move, 0) == Fraction(expected)


@pytest.mark.parametrize("scale", ["1e-400", "1", "1e30", "1e400"])
@pytest.mark.parametrize("epsilon", ["1e-9", "1e-60"])
def test_any_scale_of_stake_and_slack(scale, epsilon):
    p = first_forecast(f"{scale} * (y - p) * (1/2 - p**2)", epsilon)
    stake = Fraction(scale) * (Fraction(1, 2) - p**2)
    assert max(stake * (1 - p), -stake * p) <= Fraction(epsilon) / 2


def test_a_forecast_at_a_breakpoint():
    assert first_forecast("(y - p) * (1 if p < 2/7 else -1 if p > 2/7 else 0)", "1e-9") == Fraction(2, 7)


def test_a_jump_with_no_forecast_is_unknown():
    result = verify.certify(game("(y - p) * (1 if p < 1/2 else -1)"), rounds=3)
    assert (result.verdict, result.exit_code) == ("unknown", 3)


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=7), st.integers(0, 20))
def test_piecewise_polynomial_stakes(coefficients, kink):
    polynomial = " + ".join(f"{c} * p**{i}" for i, c in enumerate(coefficients))
    p = first_forecast(f"({polynomial} - {kink} * abs(p - 0.3)) * (y - p)", "1e-9")
    stake = sum(c * p**i for i, c in enumerate(coefficients)) - kink * abs(p - Fraction(3, 10))
    assert max(stake * (1 - p), -stake * p) <= Fraction(1, 2 * 10**9)


def test_reference_sceptics_with_two_outcomes(shared):
    entries = json.loads((shared / "reference.json").read_text())["sceptic"]
    for entry in entries:
        if entry["outcomes"] == 2 and entry["legal"] and entry["has_rational_defensive"]:
            lost, won = (text.replace("p1", "p") for text in entry["S"])
            p = first_forecast(f"({won}) if y == 1 else ({lost})", 0)
            intervals = [ends for ends in entry["defensive"]["p1_intervals"] if isinstance(ends[0], str)]
            assert any(Fraction(low) <= p <= Fraction(high) for low, high in intervals)

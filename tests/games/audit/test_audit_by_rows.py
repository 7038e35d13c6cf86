import math
from fractions import Fraction
from itertools import product

import pytest
from gmpy2 import mpfr, mpq
from hypothesis import given
from hypothesis import strategies as st
from support import game, read_records, write_records

import verify
from verify.kernel.audit.referee import DOWN

KELLY = game("capital * (y - p)")


def figures(*arguments, **options):
    return verify.audit(*arguments, **options).forecasters["forecast"]


def test_evidence_is_not_counted_twice():
    result = verify.audit(KELLY, forecast=[0.5] * 5, outcome=[1] * 5)
    assert (result.verdict, result.forecasters["forecast"]["capital"]) == ("no-evidence", "243/32")


@pytest.mark.parametrize("options", [{}, {"lag": 2}, {"time": [1, 2, 3, 4, 5]}, {"group": list("abaab")}])
def test_the_capital_has_mean_one_under_true_forecasts(options):
    said, mean = [Fraction(k, 10) for k in (5, 1, 7, 7, 3)], 0
    for outcomes in product((0, 1), repeat=5):
        chance = math.prod(p if y else 1 - p for p, y in zip(said, outcomes, strict=True))
        mean += chance * Fraction(figures(KELLY, forecast=said, outcome=outcomes, **options)["capital"])
    assert 1 - Fraction(1, 10**30) < mean <= 1


@pytest.mark.parametrize(("move", "cause"), [("y - p", "below 0"), ("capital * (y - 0.4)", "expected gain")])
def test_a_sceptic_that_cannot_audit(move, cause, tmp_path):
    result = verify.audit(game(move), forecast=[0.5] * 9, outcome=[0] * 9, out=tmp_path)
    assert result.verdict == "refuted" and cause in result.summary
    assert verify.check(result.certificate, {"forecast": [0.5] * 9, "outcome": [0] * 9}).claim == "refuted"


def test_a_sceptic_may_stake_all_it_has():
    found = figures(game("capital * (y - p) / p"), forecast=[0.3] * 9, outcome=[1] * 8 + [0])
    assert (found["first_crossing"], found["log10_e"]) == (4, "-inf")


@given(st.fractions(-9, 9), st.integers(0, 2**128 - 1))
def test_the_capital_is_rounded_down(fraction, mantissa):
    base = mpfr(mantissa, 128)
    assert mpq(DOWN.add(base, mpq(fraction))) <= mantissa + mpq(fraction)
    for gain in (mpq(fraction), fraction.numerator * 10**50):
        assert mpq(DOWN.div(DOWN.mul(base, gain), 3 * 10**60)) <= mantissa * mpq(gain, 3 * 10**60)


def test_several_forecasters_share_the_level():
    data = {"outcome": [1] * 8, "spec": KELLY}
    assert verify.audit(forecast=[0.5] * 8, **data).verdict == "evidence"
    assert verify.audit(forecast=[[0.5] * 8, [0.9] * 8], **data).verdict == "no-evidence"


def test_forgeries(tmp_path):
    table = {"a": [0.2, 0.6, 0.9, 0.4], "b": [0.5] * 4, "y": [1, 0, 0, 1], "day": [1, 2, 2, 3]}
    result = verify.audit(KELLY, table, forecast=["a", "b"], outcome="y", time="day", out=tmp_path)
    assert verify.check(result.certificate, table).claim == result.verdict
    assert verify.check(result.certificate, table | {"day": [1, 2, 3, 4]}).verdict == "invalid"
    header, first, *rest, closing = read_records(result.certificate)
    for forged in ([first | {"y": 0}, *rest, closing], [*rest, closing], [first, *rest]):
        assert verify.check(write_records(tmp_path / "forged", [header, *forged])).verdict == "invalid"

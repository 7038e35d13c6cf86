"""Sceptics with exp, log and sqrt, in certify, audit, check and the services."""

import math
import random
from fractions import Fraction

import mpmath
import pytest
from support import game, read_records, write_records

import verify
from verify.kernel.errors import BadInput

FAIR = "capital * (exp(y/2) / (1 - p + p*exp(1/2)) - 1)"
TIE = "sqrt(2) * sqrt(2) <= 2"  # true, but no enclosure shows it
HOEFFDING = {
    "move": "capital * (exp((y - p)/5 - 1/200) - 1)",
    "state": {"s": 0},
    "update": {"s": "s + y - p"},
    "invariant": "capital == exp(s/5 - (n - 1)/200)",
}
WEIGHTS = {  # fair only while the weights sum to 1, and their enclosures spread in each round
    "state": {"w": ["1/2", "1/2"]},
    "let": {"f": "[exp(r*y) / (1 - p + p*exp(r)) for r in [-1, 1]]", "mean": "w[0]*f[0] + w[1]*f[1]"},
    "move": "capital * (mean - 1)",
    "update": {"w": "[w[i] * f[i] / mean for i in range(2)]"},
    "invariant": "sum(w) == 1",
}
LOG_ODDS = {
    "state": {"a": 1, "b": 1},
    "move": "(log(a/b) - log(p/(1 - p))) * (y - p) / 1000",
    "update": {"a": "a + y", "b": "b + 1 - y"},
}
THREE = {
    "state": {"c": [1, 1, 1]},
    "move": "sum((sqrt(c[i]/(n + 2)) - sqrt(p[i])) * (y[i] - p[i]) for i in range(3))",
    "update": {"c": "[c[i] + y[i] for i in range(3)]"},
    "outcomes": 3,
}


def rows(count, said, truth):
    chance = random.Random(1)
    return {"p": [said] * count, "y": [int(chance.random() < truth) for _ in range(count)]}


def audit(table, **sceptic):
    return verify.audit(game(**sceptic), table, forecast="p", outcome="y", rounded_to=0)


def as_given(table, **sceptic):
    return verify.certify(game(**sceptic), table, forecast="p", outcome="y", as_given=True)


@pytest.mark.parametrize("kind", ["continuous", "randomized"])
@pytest.mark.parametrize(
    "sceptic", [{"move": FAIR}, {"move": "sqrt(n) * (y - p)"}, HOEFFDING, WEIGHTS, LOG_ODDS, THREE]
)
def test_legal_sceptics_are_defended_against(tmp_path, kind, sceptic):
    result = verify.certify(game(kind=kind, **sceptic), rounds=30, out=tmp_path)
    assert result.verdict == "certified"
    assert Fraction(result.max_capital) <= 1 + Fraction("1e-9")
    assert verify.check(tmp_path / "certificate.jsonl").verdict == "valid"


def test_a_forged_forecast_is_invalid(tmp_path):
    verify.certify(game(**LOG_ODDS), rounds=3, out=tmp_path)
    records = read_records(tmp_path / "certificate.jsonl")
    records[1]["p"] = "0.51"
    assert verify.check(write_records(tmp_path / "forged.jsonl", records)).verdict == "invalid"


def test_a_steep_stake_gets_a_forecast_finer_than_the_grid():
    forecaster = verify.Forecaster(game("1e25 * (sqrt(1/2) - p) * (y - p)"))
    assert float(forecaster.forecast()) == pytest.approx(math.sqrt(1 / 2), abs=1e-15)


def test_a_stake_past_the_range_of_floats_is_defended_against():
    assert float(verify.Forecaster(game("tanh(5000 * (1/3 - p)) * (y - p)")).forecast()) == pytest.approx(1 / 3)


def test_a_jump_needs_the_randomized_game():
    move = "(1 if p < sqrt(1/5) else -1) * (y - p)"
    assert "randomized" in verify.certify(game(move), rounds=2).summary
    assert verify.certify(game(move, kind="randomized"), rounds=5).verdict == "certified"


def test_a_slack_finer_than_the_enclosures_is_not_blamed_on_the_sceptic():
    result = verify.certify(game(kind="randomized", epsilon="1e-90", **LOG_ODDS), rounds=5)
    assert result.verdict == "unknown"
    assert "too little slack" in result.summary


def test_with_no_slack_only_a_rational_root_will_do():
    assert verify.certify(game("sqrt(2) * (1/3 - p) * (y - p)", epsilon=0), rounds=3).verdict == "certified"
    result = verify.certify(game("(log(2) - p) * (y - p)", epsilon=0), rounds=3)
    assert result.verdict == "unknown"
    assert "epsilon > 0" in result.summary


def test_an_exact_move_keeps_its_algebraic_forecasts_beside_such_claims():
    sceptic = {"state": {"s": 0}, "update": {"s": "p"}, "invariant": "s <= sqrt(1/2)", "report": {"x": "exp(s)"}}
    result = verify.certify(game("(1/2 - p*p) * (y - p)", epsilon=0, **sceptic), rounds=2)
    assert result.verdict == "certified"
    assert float(Fraction(result.reported["x"])) == pytest.approx(math.exp(math.sqrt(1 / 2)), abs=1e-15)


def test_certify_rounds_the_capital_up():
    result = as_given({"p": [0.5], "y": [1]}, move="sqrt(8) * (y - p)", epsilon=10)
    assert 2 < (Fraction(result.capital) - 1) ** 2 < 2 + Fraction("1e-29")


def test_an_audit_rounds_the_capital_down(tmp_path):
    verify.audit(game("sqrt(2) * (y - p)"), {"p": [0.5], "y": [1]}, forecast="p", outcome="y", out=tmp_path)
    mantissa, exponent = read_records(tmp_path / "certificate.jsonl")[-1]["claims"]["forecasters"][0]["capital"]
    gain = int(mantissa) * Fraction(2) ** int(exponent) - 1
    assert Fraction(1, 2) - Fraction("1e-37") < gain**2 < Fraction(1, 2)


@pytest.mark.parametrize("sceptic", [{"move": FAIR}, HOEFFDING, WEIGHTS])
def test_fair_bets_and_equalities_survive_a_long_audit(sceptic):
    assert audit(rows(600, 0.3, 0.3), **sceptic).verdict == "no-evidence"
    assert audit(rows(600, 0.3, 0.7), **sceptic).verdict == "evidence"


def test_narrowed_weights_keep_to_the_real_capital(tmp_path):
    table = rows(2_000, 0.5, 0.5)
    verify.audit(game(**WEIGHTS), table, forecast="p", outcome="y", rounded_to=0, out=tmp_path)
    mantissa, exponent = read_records(tmp_path / "certificate.jsonl")[-1]["claims"]["forecasters"][0]["capital"]
    with mpmath.workprec(400):
        real = sum(mpmath.exp(r * sum(table["y"])) / ((1 + mpmath.exp(r)) / 2) ** 2_000 for r in (-1, 1)) / 2
        assert 1 - mpmath.mpf("1e-24") < mpmath.ldexp(int(mantissa), int(exponent)) / real < 1


POSTERIOR = {  # near 1 it loses its last digits, and on the way back that error is magnified
    "state": {"w": "1/2", "s": 0},
    "let": {"f": "exp(2*y - 1)"},
    "move": "(w - 1/2) * (y - p)",
    "update": {"w": "w*f / (w*f + 1 - w)", "s": "s + 2*y - 1"},
}


def there_and_back(rounds):
    return {"y": [1] * rounds + [0] * min(rounds, 150) + [1, 0] * 150}


@pytest.mark.parametrize("claims", [{}, {"invariant": "w * (1 + exp(s)) == exp(s)"}])
def test_a_state_that_loses_the_real_one_gives_no_verdict(claims):
    """The real Sceptic beats forecasts that defend against the state as it is rounded, and the invariant is true."""
    spec = game(**POSTERIOR, **claims)
    assert verify.certify(spec, there_and_back(40), outcome="y", dependence="named").verdict == "certified"
    with pytest.raises(BadInput, match=r"sceptic\.state\.w: .* magnifies rounding errors"):
        verify.certify(spec, there_and_back(300), outcome="y", dependence="named")


def test_a_guide_outside_the_domain_is_no_foul():
    zero = "sqrt(2) * sqrt(2) - 2"
    sceptic = {"state": {"x": zero, "r": 0}, "update": {"r": "sqrt(x)"}}
    assert verify.certify(game("(1/2 - p) * (y - p)", **sceptic), rounds=3).verdict == "certified"


def test_a_move_that_is_illegal_by_a_hair_is_refuted():
    assert audit(rows(100, 0.3, 0.9), move=f"{FAIR} + 1e-60").verdict == "refuted"
    assert verify.certify(game(f"{FAIR} + 1e-60"), rounds=2).witness["kind"] == "illegal"


def test_an_invariant_that_is_false_by_a_hair_is_refuted():
    sceptic = HOEFFDING | {"invariant": "capital <= exp(s/5 - (n - 1)/200) - (n - 1) * 1e-50"}
    assert audit(rows(5, 0.3, 0.3), **sceptic).verdict == "refuted"
    assert verify.certify(game(**sceptic), rounds=5).witness["kind"] == "invariant"


def test_staking_everything_is_no_debt_and_a_hair_more_is():
    all_in, table = "capital * sqrt(2) * sqrt(2) * (y - p)", {"p": [0.5] * 8, "y": [1] * 7 + [0]}
    assert audit(table, move=all_in).verdict == "evidence"
    assert "below 0" in audit(table, move=f"{all_in} * (1 + 1e-60)").summary


def test_a_branch_that_cannot_be_decided_is_never_guessed():
    table = {"p": [0.5], "y": [1]}
    for move in (f"(y - p) if {TIE} else 0", f"0 if {TIE} else y - p"):
        with pytest.raises(BadInput, match="rounding leaves it open"):
            as_given(table, move=move)
    with pytest.raises(BadInput, match=r"sceptic\.state\.s: it is only known to lie from 0 to 1"):
        audit(table, move="0", state={"s": 0}, update={"s": f"1 if {TIE} else 0"})


def test_a_given_forecast_that_is_surely_beaten_is_refuted():
    assert as_given({"p": [0.5], "y": [1]}, move=FAIR).witness["kind"] == "gain"


@pytest.mark.parametrize("move", ["log(n - 1) * (y - p)", "sqrt(1 - sqrt(2)) * (y - p)"])
def test_an_undefined_move_is_a_foul(move):
    assert verify.certify(game(move), rounds=2).witness["kind"] == "undefined"
    assert "undefined" in audit(rows(5, 0.5, 0.5), move=move).summary


def test_huge_arguments_are_refused_only_where_they_count():
    with pytest.raises(BadInput, match=r"sceptic\.move: the argument of exp is past the limit"):
        verify.certify(game("exp(1e9) * (y - p)"), rounds=2)
    with pytest.raises(BadInput, match="past the limit"):
        verify.certify(game("y - p", invariant="exp(1e9 * n) < 0"), rounds=2)
    assert verify.certify(game("(exp(1e9) if n > 5 else exp(-1e9)) * (y - p)"), rounds=2).verdict == "certified"


@pytest.mark.parametrize("service", [verify.Forecaster, verify.Monitor])
def test_a_log_resumes_as_if_it_had_not_stopped(tmp_path, service):
    def play(log, stretches):
        for outcomes in stretches:
            with service(game(**WEIGHTS), log=log) as player:
                for y in outcomes:
                    player.forecast(0.4)
                    player.observe(y)
        assert verify.check(log).verdict == "valid"
        return read_records(log)[-1]

    assert play(tmp_path / "a.jsonl", [[1, 0, 0.5], [1, 0]]) == play(tmp_path / "b.jsonl", [[1, 0, 0.5, 1, 0]])

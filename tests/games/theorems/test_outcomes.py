"""Sceptics on a range and on any number of outcomes: their proofs, the test that they give, and where they play."""

import pytest
from gmpy2 import mpq
from support import game

import verify

UNIT = {"range": [0, 1]}
EACH = "for w in range(M)"
HOEFFDING = "capital * (exp(rate * (y - p) - rate**2 / 8) - 1)"
EMPIRICAL = "capital * (exp(rate * (y - p) + (y - m)**2 * (log(1 - rate) + rate)) - 1)"
RATE = {"parameters": {"rate": [0, "1/2"]}}
NO_DEBT = {"nonnegative": True}
ERRORS = {"state": {"S": 0}, "update": {"S": "S + y - p"}}
MEAN = {"state": {"m": "1/2"}, "update": {"m": "(m + y) / 2"}, "invariant": ["0 <= m <= 1"]}

LEGAL = {
    "a chord": game(HOEFFDING, outcomes=UNIT, **RATE, **NO_DEBT),
    "a chord on another range": game(HOEFFDING, outcomes={"range": ["-1/2", "1/2"]}, **RATE, **NO_DEBT),
    "a short chord": game("(1 if y >= 1/2 else 0) - 2 * p", outcomes=UNIT),
    "a line below 0": game("y - p - 1/4", outcomes=UNIT),
    "a tangent at p": game("log(1 + y) - log(1 + p)", outcomes=UNIT),
    "a tangent at the running mean": game(EMPIRICAL, outcomes=UNIT, **RATE, **MEAN, **NO_DEBT),
    "a tangent for named outcomes": game(EMPIRICAL, **RATE, **MEAN, **NO_DEBT),
    "a plug-in rate": game(HOEFFDING, outcomes=UNIT, let={"rate": "min(1, abs(S) / sqrt(n))"}, **ERRORS, **NO_DEBT),
    "a small fixed rate": game(HOEFFDING, outcomes=UNIT, parameters={"rate": "1/100"}, **NO_DEBT),
    "a rate written out": game("capital * (exp((y - p) / sqrt(n) - 1 / (8 * n)) - 1)", **NO_DEBT),
    "a mixture": game("capital * (cosh(rate * (y - p)) * exp(-rate**2 / 8) - 1)", outcomes=UNIT, **RATE, **NO_DEBT),
    "a capital in closed form": game(
        HOEFFDING, outcomes=UNIT, invariant=["capital == exp(rate * S - (n - 1) * rate**2 / 8)"], **RATE, **ERRORS
    ),
    "any outcomes": game(f"sum(stake[w] * (y[w] - p[w]) {EACH})", outcomes="any", inputs={"stake[M]": [-1, 1]}),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LEGAL)
def test_a_legal_sceptic_is_proved_by_the_kernel(name):
    result = verify.prove(LEGAL[name])
    assert {(entry["verdict"], entry["grade"]) for entry in result.obligations} == {("proved", "kernel")}


def test_a_sceptic_that_is_legal_only_at_the_ends_is_refuted_with_a_law():
    move = "p * (1 - p) - (y - p)**2"
    assert verify.prove(game(move)).verdict == "proved"
    result = verify.prove(game(move, outcomes=UNIT))
    [witness] = [entry["witness"] for entry in result.obligations if entry["verdict"] == "refuted"]
    lower, p, upper = (mpq(witness[name]) for name in ("y[lower]", "p", "y[upper]"))
    assert 0 <= lower <= p <= upper <= 1
    assert (p - lower) * (upper - p) < p * (1 - p)  # the law's variance
    assert "It gains" in result.summary
    assert "Ville" not in result.summary


def test_a_jump_in_a_move_with_exp_is_refuted():
    result = verify.prove(game("(exp(p) if p <= 1/2 else 0) * (y - p)"))
    assert [x["name"] for x in result.obligations if x["verdict"] == "refuted"] == ["lower semicontinuous"]


def test_too_small_a_price_is_refuted():
    assert verify.prove(game(HOEFFDING.replace("8", "9"), outcomes=UNIT, **RATE, **NO_DEBT)).verdict == "refuted"


BET = "capital * (y - p) / 2"


@pytest.mark.parametrize(
    ("spec", "null"),
    [
        (game(BET, **NO_DEBT), "the outcomes have the forecast's probabilities given the past,"),
        (game(BET, outcomes={"range": [-1, 1]}, invariant=["capital >= 0"]), "lies in [-1, 1] and has mean p"),
        (game(BET, outcomes=UNIT, inputs={"x": [0, 1]}, invariant=["0 < capital"]), "the past and the round's inputs"),
        (game("0", outcomes="any", invariant=["1/2 <= capital <= 1"]), "the M outcomes have"),
        (game(BET, sizes={"N": [1, 2]}, **NO_DEBT), "the outcomes have"),
    ],
)
def test_the_summary_and_the_report_state_the_test(spec, null, tmp_path):
    result = verify.prove(spec, out=tmp_path)
    assert "Ville's inequality" in result.summary
    assert null in result.summary
    assert all("Ville" in (tmp_path / name).read_text("utf-8") for name in ("report.html", "proof.tex"))


@pytest.mark.parametrize(
    "spec",
    [
        game("y - p"),
        game("y - p", invariant=["capital >= 2 - n"]),
        game("0", invariant=["capital >= -1"]),
        game("0", invariant=["capital >= 0 or n > 0"]),
        game("0", invariant=["capital <= 1"]),
        game("0", guarantee=["capital >= 0"]),  # that is of defended plays only
        game("y - p", **NO_DEBT),
        game("y", **NO_DEBT),
        game("(N - 1) * y", sizes={"N": [1, 2]}, **NO_DEBT),
        game("0 / p", **NO_DEBT),
    ],
)
def test_no_test_is_stated_without_legality_and_no_debt(spec):
    assert "Ville" not in verify.prove(spec, timeout=10).summary


def test_a_guarantee_on_a_range_states_its_condition():
    result = verify.prove(game("y - p", outcomes=UNIT, guarantee=["capital <= 2"]))
    assert result.verdict == "proved"
    assert "as long as the capital has stayed at most 1 + epsilon" in result.summary


POWERS = {
    "parameters": {"scale[N]": "1/2"},
    "state": {"S": "[0 for i in range(N)]"},
    "update": {"S": "[S[i] + p**i * (y - p) for i in range(N)]"},
}
K29 = "sum(scale[i] * S[i] * p**i for i in range(N)) * (y - p)"


def test_one_number_for_each_size_plays_wherever_it_is_given():
    at_the_top = verify.certify(game(K29, **POWERS) | {"sizes": {"N": 2}}, rounds=20)
    unrolled = game(
        "(a + b * p) * (y - p) / 2", state={"a": 0, "b": 0}, update={"a": "a + y - p", "b": "b + p * (y - p)"}
    )
    for other in (game(K29, sizes={"N": 2}, **POWERS), unrolled):
        forecasts = verify.certify(other, rounds=20).forecasts
        assert list(map(float, at_the_top.forecasts)) == pytest.approx(list(map(float, forecasts)), abs=1e-6)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (game("0", outcomes="any"), 'outcomes: "any" is for verify prove'),
        (game("(y - p)**2", outcomes=UNIT), "sceptic.move: to play with outcomes in a range, it must be linear in y"),
        (game("0", sizes={"N": "any"}), "sizes.N: only verify prove"),
        (game("0", sizes={"N": [1, 2]}), "sizes.N: only verify prove"),
        (game("0", inputs={"x[2]": [0, 1]}), "the vector 'x.2.' is for verify prove"),
    ],
)
def test_what_cannot_be_played_is_refused(spec, message):
    table = {"p": [0.2, 0.7], "y": [0, 1]}
    for play in (
        lambda: verify.certify(spec, rounds=2),
        lambda: verify.audit(spec, table, forecast="p", outcome="y"),
        lambda: verify.Forecaster(spec),
        lambda: verify.Monitor(spec),
    ):
        with pytest.raises(verify.BadInput, match=message):
            play()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (game(outcomes="any", use="k29"), "made for named outcomes"),
        (game(outcomes=UNIT, use="standard"), "a range needs a Sceptic of formulas"),
        (game("0", sizes={"N": 1}) | {"sizes": {"N": 2}}, "keep one of the two"),
        (game(use="k29") | {"sizes": {"N": 2}}, "only a Sceptic of formulas has sizes"),
    ],
)
def test_what_cannot_be_proved_is_refused(spec, message):
    with pytest.raises(verify.BadInput, match=message):
        verify.prove(spec)

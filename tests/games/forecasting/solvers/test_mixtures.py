from fractions import Fraction

import pytest
from games.theorems.in_process import claims_in_this_process
from support import SPECS, game, read_csv, read_records, write_records

import verify
from verify.kernel.forecasting import rules

JUMP = "(y - p) * (1 if p < 1/2 else -1)"


@pytest.mark.parametrize("schedule", ["harmonic", "halving"])
def test_both_capitals_replayed_in_fractions(schedule, tmp_path):
    spec = game(JUMP, kind="randomized", epsilon="1/10") | {"schedule": schedule, "diameter": "1/(n + 9)"}
    result = verify.certify(spec, rounds=150, reality="adversary", out=tmp_path)
    capital, side_capital, used = Fraction(1), Fraction(1), 0

    def gain(p, y):
        return (y - Fraction(p)) * (1 if Fraction(p) < Fraction(1, 2) else -1)

    for n, record in enumerate(read_records(result.certificate)[1:-1], 1):
        mixture = record.get("mixture", [["1", record["p"]]])
        slack = max(0, *(sum(Fraction(weight) * gain(p, y) for weight, p in mixture) for y in (0, 1)))
        used += slack
        assert used <= Fraction(n, 10 * n + 10) if schedule == "harmonic" else slack <= Fraction(1, 10 * 2**n)
        capital += gain(record["p"], record["y"])
        side_capital += (gain(record["p"], record["y"]) - slack) / Fraction(11, 10)
        assert capital <= Fraction(11, 10) * side_capital
    assert abs(capital - Fraction(result.capital)) + abs(side_capital - Fraction(result.side_capital)) < 1e-25
    assert " at (" in read_csv(tmp_path / "forecasts.csv")[0]["mixture"]
    assert verify.check(result.certificate, spec).verdict == "valid"


@pytest.mark.parametrize(
    "change",
    [
        {"mixture": [["1/2", "0.4"], ["1/2", "0.6"]], "p": "0.4"},
        {"mixture": [["1", "0.4999"], ["0", "0.5"]], "p": "0.4999"},
        {"mixture": [["1/2", "0.4999999999999"], ["1/3", "0.5"]], "p": "0.5"},
        {"mixture": [["1/4", "0.4999999999999"], ["1/4", "0.4999999999999"], ["1/2", "0.5"]], "p": "0.5"},
        {"mixture": []},
        {"p": "0.3"},
    ],
)
def test_forged_mixtures(change, tmp_path):
    records = read_records(verify.certify(game(JUMP, kind="randomized"), rounds=1, out=tmp_path).certificate)
    records[1] |= change
    assert "line 2" in verify.check(write_records(tmp_path / "forged", records)).message


def test_a_mixture_wider_than_the_diameter_is_rejected(tmp_path):
    records = read_records(verify.certify(game(JUMP, kind="randomized"), rounds=1, out=tmp_path).certificate)
    records[0]["statement"]["diameter"] = "1e-30"
    assert "diameter" in verify.check(write_records(tmp_path / "forged", records)).message


def test_a_reality_that_sees_the_draw_makes_both_rich():
    forecaster = verify.Forecaster(SPECS / "sceptics" / "contrarian.toml", seed=1)
    for _ in range(100):
        forecaster.observe(forecaster.forecast()[1] < Fraction(1, 2))
    result = forecaster.close()
    assert 10**9 < Fraction(result.capital) <= (1 + Fraction(1, 10**9)) * Fraction(result.side_capital)
    assert result.side_capital_nonnegative and result.reserve >= 20 and 1 < Fraction(result.working_capital) <= 2


def test_debt_anywhere_on_the_support_withdraws_the_claim_about_f():
    assert not verify.certify(game(f"10 * {JUMP}", kind="randomized"), rounds=1).side_capital_nonnegative


def test_a_seed_repeats_the_draws():
    runs = [verify.certify(game(JUMP, kind="randomized"), outcome=[0] * 30, seed=seed).forecasts for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("side_bet", "- charge", "+ charge"),
        ("side_bet", "1 + epsilon", "1 - epsilon"),
        ("charge", "max(mean", "min(mean"),
    ],
)
def test_the_guarantee_is_proved_from_the_rules_that_run(rule, old, new, monkeypatch):
    spec = game("0", kind="randomized", outcomes=3)
    assert verify.prove(spec).verdict == "proved"
    monkeypatch.setitem(rules.RANDOMIZED, rule, rules.RANDOMIZED[rule].replace(old, new))
    assert claims_in_this_process(spec, 10)["verdict"] == "refuted"


@pytest.mark.parametrize("epsilon", ["1e-9", "1e-40"])
def test_a_resumed_game_plays_the_mixtures_of_an_unbroken_one(epsilon, tmp_path):
    move = "(y - p) * (1 if p < 1/3 + 1/(9 + floor(n/3)) else -1)"
    spec = game(move, kind="randomized", epsilon=epsilon)

    def mixtures(log, *stretches):
        played = []
        for rounds in stretches:
            with verify.Forecaster(spec, log=log, seed=1) as forecaster:
                for _ in range(rounds):
                    played.append(forecaster.forecast().mixture)
                    forecaster.observe(1)
        return played

    assert mixtures(tmp_path / "broken.jsonl", 3, 1, 5) == mixtures(tmp_path / "unbroken.jsonl", 9)

import json
from fractions import Fraction

import pytest
from support import game, read_csv, read_records, run, write_records

import verify

TOWER = game("(m - p**2) * (y - p)", epsilon=0, state={"m": "1/2"}, update={"m": "(m + p) / 3"})


def test_one_over_root_two_exactly(tmp_path):
    result = verify.certify(game("(1/2 - p**2) * (y - p)", epsilon=0), rounds=3, out=tmp_path)
    assert all(2 * p[1] * p[1] == 1 and p[1] > 0 for p in result.forecasts)
    assert result.max_capital == "1"
    assert read_csv(tmp_path / "forecasts.csv")[0]["p_1"].startswith("0.70710678118654752")
    records = read_records(result.certificate)
    assert verify.check(result.certificate).verdict == "valid"
    records[1]["root"] = {"minpoly": ["-1000000", "0", "2000001"], "interval": ["0", "1"]}
    assert verify.check(write_records(tmp_path / "forged", records)).verdict == "invalid"


@pytest.mark.slow
def test_the_degree_doubles_up_to_its_limit(tmp_path):
    result = verify.certify(TOWER, rounds=5, out=tmp_path)
    records = read_records(result.certificate)
    assert [len(record["root"]["minpoly"]) - 1 for record in records[1:-1]] == [2, 4, 8, 16, 32]
    assert verify.check(result.certificate).verdict == "valid"
    records[2]["previous"] = [str(-Fraction(c)) for c in records[2]["previous"]]  # the conjugate
    assert "earlier root" in verify.check(write_records(tmp_path / "forged", records)).summary
    with pytest.raises(verify.BadInput, match="degree"):
        verify.certify(TOWER, rounds=9)


def test_algebraic_forecasts_that_are_open_together(tmp_path):
    spec = game("(x - p**2) * (y - p)", epsilon=0, inputs={"x": [0, 1]}, state={"m": 0}, update={"m": "m + p"})
    table = {"day": ["2020-01-01"] * 2, "x": ["1/2", "1/3"], "y": [1, 0.5]}
    assert verify.check(verify.certify(spec, table, outcome="y", out=tmp_path).certificate).verdict == "valid"


def within(value, low, high):
    def end(bound, side):
        return Fraction(bound if isinstance(bound, str) else bound["interval"][side])

    return end(low, 0) <= value <= end(high, 1)


def test_reference_sceptics_get_a_forecast_in_their_defensive_set(shared):
    for entry in json.loads((shared / "reference.json").read_text())["sceptic"]:
        if entry["legal"]:
            gains = [text.replace("p1", "p[1]").replace("p2", "p[2]") for text in entry["S"]]
            move = " + ".join(f"y[{w}] * ({gain})" for w, gain in enumerate(gains))
            p = verify.Forecaster(game(move, epsilon=0, outcomes=entry["outcomes"])).forecast()
            listed = entry["defensive"]
            in_interval = any(within(p[1], *ends) for ends in listed.get("p1_intervals", []))
            assert in_interval or any(all(map(within, p, point, point)) for point in listed["points"])


def test_a_move_that_is_only_semicontinuous():
    move = "(1 if p[0] < 1/3 else -1 if p[0] > 1/3 else 0) * (y[0] - p[0]) + (1/7 - p[1]) * (y[1] - p[1])"
    p = verify.Forecaster(game(move, outcomes=3)).forecast()
    assert p[0] == Fraction(1, 3) and abs(p[1] - Fraction(1, 7)) < 1e-8


@pytest.mark.parametrize("size", [3, 12])
@pytest.mark.parametrize(
    "sceptic", [{"use": "standard"}, {"use": "standard", "epsilon": 0}, {"use": "k29*", "degree": 1}]
)
def test_shipped_sceptics_with_many_outcomes(size, sceptic, tmp_path):
    result = verify.certify(game(outcomes=size, **sceptic), rounds=40, reality="adversary", out=tmp_path)
    assert all(sum(p) == 1 for p in result.forecasts)
    assert verify.check(result.certificate).rows == 40


def test_soccer(shared, tmp_path):
    columns = ["prob1", "probtie", "prob2"]
    options = ["--forecast", ",".join(columns), "--outcome", ",".join(f"{name}_outcome" for name in columns)]
    code, result = run(
        "certify", shared / "data/club_soccer_matches.csv", *options, "--skip-bad-rows", "--out", tmp_path
    )
    [given] = result["brier_given"].values()
    assert (code, result["rows"], round(given, 9)) == (0, 21394, 0.596416386)
    assert result["brier"] <= given + 0.001


@pytest.mark.parametrize("size", [3, 12])
@pytest.mark.parametrize(("use", "low", "high"), [("portfolio", 0, 1e-15), ("standard", 1e-7, 1e-2)])
def test_every_outcome_is_left_possible(size, use, low, high):
    spec = game(outcomes=[f"o{w}" for w in range(size)], use=use)
    result = verify.certify(spec, outcome=["o0"] * 300 + ["o1"] * 300, dependence="named")
    assert low < min(map(min, result.forecasts)) < high


@pytest.mark.parametrize("epsilon", ["1e-9", "1e-30"])
def test_a_stake_that_turns_within_a_billionth_is_defended(epsilon):
    stakes = ["p[0] * (1e-9 - p[0])", "p[1] * (0.32 - p[1])", "max(-1, min(1, 10**9 * (1/2 - p[2])))", "m - p[3] / 2"]
    move = " + ".join(f"({stake}) * (y[{w}] - p[{w}])" for w, stake in enumerate(stakes))
    sceptic = {"state": {"m": 0}, "move": move, "update": {"m": "m + y[3] - p[3]"}}
    spec = {"kind": "continuous", "outcomes": list("abcd"), "epsilon": epsilon, "sceptic": sceptic}
    assert verify.certify(spec, {"y": list("bad")}, outcome="y").verdict == "certified"

import math
import random
import signal
import subprocess
import sys
import time
from fractions import Fraction

import pytest
from support import SPECS, game, read_csv, run

import verify


def biased_rows(count, seed=0):
    chance = random.Random(seed)
    given = [round(chance.uniform(0.05, 0.95), 3) for _ in range(count)]
    return {"p": given, "y": [int(chance.random() < p**2) for p in given]}


def test_the_shipped_example_beats_both_given_forecasts(tmp_path):
    code, result = run("certify", SPECS / "seattle-rain.toml", "--out", tmp_path)
    assert (code, result["verdict"], result["rows"]) == (0, "certified", 1461)
    assert result["brier"] < min(result["brier_given"].values())
    rows = read_csv(tmp_path / "forecasts.csv")
    loss = sum((Fraction(row["exact_rain"]) - int(row["rain"])) ** 2 for row in rows)
    assert float(loss / len(rows)) == pytest.approx(result["brier"], abs=1e-15)
    assert result["summary"].split(",")[0] in (tmp_path / "report.html").read_text()
    assert run("check", result["certificate"], SPECS / "seattle-rain.toml", SPECS / "seattle-rain.csv")[0] == 0


@pytest.mark.parametrize("reality", ["random", "adversary"])
def test_the_capital_replayed_in_fractions_stays_within_epsilon(reality, tmp_path):
    run(
        "certify",
        SPECS / "sceptics" / "polynomial.toml",
        "--rounds",
        300,
        "--reality",
        reality,
        "--out",
        tmp_path,
    )
    m, risen = [0] * 5, 0
    for n, row in enumerate(read_csv(tmp_path / "forecasts.csv"), 1):
        p, y = Fraction(row["exact_1"]), int(row["outcome"])
        stake = sum(m[i] * p**i for i in range(5))
        risen += max(0, stake * (1 - p), -stake * p)
        assert risen <= Fraction(n, (n + 1) * 10**9)
        m = [m[i] + p**i * (y - p) for i in range(5)]
    assert n == 300


@pytest.mark.parametrize(("use", "epsilon"), [("standard", 0), ("k29", 0), ("k29", "1e-9"), ("k29*", "1e-9")])
def test_shipped_sceptics_learn_the_base_rate(use, epsilon, tmp_path):
    chance = random.Random(1)
    outcomes = [int(chance.random() < 0.2) for _ in range(200)]
    result = verify.certify(game(use=use, epsilon=epsilon), outcome=outcomes, out=tmp_path)
    assert sum(map(float, result.forecasts)) / 200 == pytest.approx(sum(outcomes) / 200, abs=0.05)
    assert epsilon or result.max_capital == "1"
    assert verify.check(result.certificate).verdict == "valid"


@pytest.mark.parametrize("spec", [None, SPECS / "sceptics" / "polynomial.toml"])
def test_no_forecast_depends_on_its_own_or_a_later_batch(spec):
    table = biased_rows(120) | {"day": [f"2020-01-{1 + i // 6:02}" for i in range(120)]}
    before = verify.certify(spec, table, forecast="p", outcome="y").forecasts
    table["y"][60:] = [None if i % 7 == 0 else 1 - y for i, y in enumerate(table["y"][60:])]
    after = verify.certify(spec, table, forecast="p", outcome="y").forecasts
    assert before[:66] == after[:66]
    assert before[66:] != after[66:]


@pytest.mark.parametrize("spec", [None, SPECS / "sceptics" / "polynomial.toml"])
def test_a_row_without_an_outcome_changes_nothing(spec):
    table = biased_rows(40)
    plain = verify.certify(spec, table, forecast="p", outcome="y").forecasts
    table["p"].insert(10, 0.3)
    table["y"].insert(10, None)
    result = verify.certify(spec, table, forecast="p", outcome="y")
    assert result.forecasts[:10] + result.forecasts[11:] == plain
    assert (result.rows, result.unscored) == (40, 1)


def test_groups_are_calibrated():
    chance = random.Random(2)
    groups = [chance.choice("ab") for _ in range(1500)]
    outcomes = [int(chance.random() < (0.8 if group == "a" else 0.2)) for group in groups]
    assert verify.certify(forecast=[0.5] * 1500, outcome=outcomes, group=groups).brier < 0.18


def test_one_outcome_forever_is_never_forecast_as_certain():
    assert 0.99 < float(verify.certify(outcome=[1] * 2000).forecasts[-1]) < 1


def test_as_given():
    spec = game("(1/4 - p) * (y - p)")
    assert verify.certify(spec, forecast=[0.25, None, 0.25], outcome=[1, 0, 0], as_given=True).rows == 2
    result = verify.certify(spec, forecast=[0.25, 0.5], outcome=[1, 1], as_given=True)
    assert (result.verdict, result.exit_code) == ("refuted", 1)
    assert result.witness == {"kind": "gain", "line": 3, "outcome": "0", "gain": "1/8", "p": ["1/2", "1/2"]}


@pytest.mark.parametrize(
    ("sceptic", "kind"),
    [
        ({"move": "y - 1/2"}, "illegal"),
        ({"move": "(y - p) / (n - 3)"}, "undefined"),
        ({"move": "0", "state": {"m": 2}, "update": {"m": "m - 1 + 0 / m"}}, "undefined"),
        ({"move": "0", "state": {"m": 0}, "update": {"m": "m + 1"}, "invariant": ["m < 3"]}, "invariant"),
        ({"move": "0", "invariant": ["capital > 1"]}, "invariant"),
    ],
)
def test_a_faulty_sceptic_is_refuted_with_a_certificate(sceptic, kind, tmp_path):
    result = verify.certify(game(**sceptic), rounds=5, out=tmp_path)
    assert (result.verdict, result.witness["kind"]) == ("refuted", kind)
    checked = verify.check(result.certificate)
    assert (checked.verdict, checked.claim) == ("valid", "refuted")


def test_a_state_that_blows_up_names_the_variable_and_cut():
    with pytest.raises(verify.BadInput, match=r"round \d+: m has grown .* cut"):
        verify.certify(game("0", state={"m": 3}, update={"m": "m * m"}), rounds=100)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ('kind = "continuous"\nepsilom = 1', ["epsilom", "epsilon"]),
        ('kind = "continuous"\nepsilon = -1', ["epsilon", "negative"]),
        ('kind = "continuous"\n[sceptic]\nmove = "q * y"', ["sceptic.move", "'q'"]),
        ('kind = "continuous"\n[sceptic]\nuse = "k92"', ["k92", "k29"]),
        (
            'kind = "continuous"\n[sceptic]\nmove = "c"\nparameters = {c = [0, 1]}',
            ["parameters.c", "one number"],
        ),
        ('kind = "continuous"\n[sceptic]\nmove = "0"\nstate = {p = 0}', ["state.p", "taken"]),
        (
            'kind = "continuous"\n[sceptic]\nmove = "0"\nstate = {m = [0, 0]}\nupdate = {m = "[1]"}',
            ["update.m"],
        ),
        ("kind = continuous", ["line 1"]),
    ],
)
def test_a_bad_spec_gets_one_message_and_no_output(text, parts, tmp_path):
    (tmp_path / "bad.toml").write_text(text)
    code, result = run("certify", tmp_path / "bad.toml", "--rounds", 3, "--out", tmp_path / "out")
    assert (code, result["verdict"]) == (2, "error")
    assert all(part in result["message"] for part in ["bad.toml", *parts])
    assert not (tmp_path / "out").exists()


def test_an_input_is_never_overwritten(tmp_path):
    run("certify", "--rounds", 5, "--out", tmp_path)
    before = (tmp_path / "forecasts.csv").read_bytes()
    assert run("certify", tmp_path / "forecasts.csv", "--outcome", "outcome", "--out", tmp_path)[0] == 2
    assert (tmp_path / "forecasts.csv").read_bytes() == before


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_earlier_output_whole(signal_number, tmp_path):
    run("certify", "--rounds", 5, "--out", tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    command = [sys.executable, "-m", "verify", "certify", "--rounds", "1000000", "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".unfinished-*/*")):
            time.sleep(0.02)
        process.send_signal(signal_number)
        assert b"Traceback" not in process.communicate()[1]
    assert len(before) == 5  # with the record of the run, and its lock
    assert {path: path.read_bytes() for path in before} == before


def test_nfl_games(shared, tmp_path):
    table = shared / "data" / "nfl_games.csv"
    code, result = run("certify", table, "--forecast", "elo_prob1", "--outcome", "result1", "--out", tmp_path)
    assert (code, round(result["brier_given"]["elo_prob1"], 12)) == (0, 0.208381753501)
    assert result["brier"] <= 0.208381753501 + 0.0003
    assert run("check", result["certificate"], table)[0] == 0


@pytest.mark.parametrize(
    ("slope", "shift", "platt"), [(1, 0, 0.21137), (2, 0, 0.21140), (0.5, 0, 0.21149), (1, 0.5, 0.21137)]
)
def test_as_good_as_online_platt_scaling(shared, slope, shift, platt):
    rows = [row for row in read_csv(shared / "data" / "nfl_games.csv") if row["result1"] != "0.5"]
    odds = [float(row["elo_prob1"]) / (1 - float(row["elo_prob1"])) for row in rows]
    given = [1 / (1 + math.exp(-slope * math.log(x) - shift)) for x in odds]
    assert verify.certify(forecast=given, outcome=[row["result1"] for row in rows]).brier <= platt + 0.0005


@pytest.mark.parametrize("name", ["tally", "gain", "spent", "won"])
def test_no_name_of_a_state_means_anything_to_the_referee(name):
    sceptic = {"state": {name: [0, 0]}, "update": {name: f"[{name}[0], {name}[1] + 1]"}}
    spec = game(f"({name}[1] >= 2) * (y - p)", **sceptic)
    assert verify.certify(spec, forecast=[0.5] * 4, outcome=[1] * 4, as_given=True).witness["line"] == 4


def test_a_lone_column_with_a_space_in_its_name(tmp_path):
    (tmp_path / "days.csv").write_text("it rained\n0\n1\n")
    assert verify.certify(tmp_path / "days.csv", outcome="it rained").rows == 2


def test_jumps_that_are_huge_beside_the_slack():
    stakes = "[floor(7 * p[0]) * 1e-9 - 3/2 - floor(3 * p[2]), 1e-9 - p[1], 1 - p[2]]"
    move = "1e30 * sum(stakes[w] * (y[w] - p[w]) for w in range(3))"
    spec = game(move, kind="randomized", outcomes=3, let={"stakes": stakes})
    assert verify.certify(spec, rounds=1).verdict == "certified"

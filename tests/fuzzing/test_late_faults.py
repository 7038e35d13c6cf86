import shlex
from collections import Counter

import pytest
from support import game, run

import verify
from verify.fuzzing.hunting import Hunt

STREAK = {"state": {"run": 0}, "update": {"run": "run + 1 if y == 1 else 0"}}
ALTERNATIONS = {"state": {"k": 0, "last": 0}, "update": {"k": "k + 1 if y != last else 0", "last": "y"}}
# Each with the first round in which the fault can come.
LATE_FAULTS = {
    "a slow debt": (game("(y - p) / 500", nonnegative=True), 501),
    "a debt at a parameter's end": (game("c * (y - p)", parameters={"c": [0, "1/3000"]}, nonnegative=True), 3001),
    "a debt that an input steers": (game("x * (y - p) / 700", inputs={"x": [-1, 1]}, nonnegative=True), 701),
    "a debt with three outcomes": (game("(y[2] - p[2]) / 600", outcomes=["a", "b", "c"], nonnegative=True), 601),
    "one undefined round": (game("(y - p) / (n - 777)"), 777),
    "illegal late, at some forecasts": (game("1 if n > 5000 and p > 0.8 else 0"), 5001),
    "a drift": (game("0", state={"m": 0}, update={"m": "m + p * (1 - p) * y"}, invariant=["m < 200"]), 800),
    "a streak": (game("1 if run >= 800 and p < 1/3 else 0", **STREAK), 801),
    "alternation": (game("0", **ALTERNATIONS, invariant=["k < 600"]), 600),
    "a guarantee": (game("m * (y - p)", state={"m": 0}, update={"m": "m + y - p"}, guarantee=["n <= 900"]), 900),
}


@pytest.mark.parametrize("name", LATE_FAULTS)
def test_a_late_fault_is_found_and_replays(name, tmp_path, monkeypatch):
    spec, first_round = LATE_FAULTS[name]
    monkeypatch.setattr("verify.fuzzing.long_plays.hunt", lambda *_: Hunt(Counter(), None))  # skip the short plays
    result = verify.fuzz(spec, out=tmp_path, report=False)
    assert result.verdict == "failed" and result.rounds >= first_round
    assert run(*shlex.split(result.replay)[1:], "--out", tmp_path / "replay")[1]["verdict"] == "refuted"


def test_long_plays_are_counted_and_pass_a_sound_sceptic():
    result = verify.fuzz(game("capital * (y - p) / 2", nonnegative=True), examples=50)
    assert (result.verdict, result.examples, result.tried["long plays"]) == ("passed", 50, 2)

import shlex

import pytest
from support import game, run

import verify

FAIR = "capital * (exp(y/2) / (1 - p + p*exp(1/2)) - 1)"
COUNTING = {"state": {"s": 0}, "update": {"s": "s + sqrt(2)"}}


def test_a_fair_move_and_an_equality_pass():
    spec = game(
        FAIR, invariant="s == (n - 1) * sqrt(2)", guarantee="capital <= 1 + epsilon", nonnegative=True, **COUNTING
    )
    assert verify.fuzz(spec, examples=20).verdict == "passed"


@pytest.mark.parametrize(
    ("sceptic", "cause"),
    [
        ({"move": f"{FAIR} + (1e-40 if n == 3 else 0)"}, "illegal in round 3"),
        ({"move": FAIR, "invariant": "s < 4", **COUNTING}, "fails after 3 rounds"),
        ({"move": FAIR, "invariant": "s > sqrt(2)", **COUNTING}, "fails after 0 rounds"),
        ({"move": "log(p) * (y - p)"}, "undefined in round 1"),
    ],
)
def test_a_fault_behind_fair_rounds_is_found_and_replays(tmp_path, sceptic, cause):
    result = verify.fuzz(game(**sceptic), examples=50, out=tmp_path)
    assert cause in result.summary
    assert run(*shlex.split(result.replay)[1:], "--out", tmp_path / "again")[1]["verdict"] == "refuted"

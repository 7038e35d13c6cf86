"""Under a memory cap of 1 GB, what is past a limit is refused, and what is within it is served."""

import json

import limits
import polars
import pytest
from capped import refusal, run_capped
from limits import COLUMNS, grouped, staking, with_forecasters, with_outcomes
from support import SPECS

FEW_ROUNDS = "certify spec.toml --rounds 2"
SERVED = {
    "a sum of 10,000 characters": (FEW_ROUNDS, staking("(" + "+".join("p" * 4_996) + " )")),
    "50 calls deep": (FEW_ROUNDS, staking("abs(1/2-p*" * 50 + "p" + ")" * 50)),
    "an exponent of 64": (FEW_ROUNDS, staking("(1/2-p**64)")),
    "10⁵ nodes": (FEW_ROUNDS, staking("(1-sum(p*i*(1-p) for i in range(12500)))")),
    "long literals": (FEW_ROUNDS, staking(f"(0.{'3' * 1_000}-p+1e-400)*1e400")),
    "a state of 65,536 bits": (FEW_ROUNDS, staking("0", state={"m": "((2**63)**40)**26*2**15"}, update={"m": "-m"})),
    "degree 32": (FEW_ROUNDS, staking("(1/2-p**32)", 0)),
    "long cells": (f"certify t.csv {COLUMNS}", {"t.csv": f"p,y\n0.{'3' * 1_000},1\n1e-400,0\n"}),
    "1,000 groups": (f"certify t.csv {COLUMNS} --group g", {"t.csv": grouped(1_000)}),
    "100 forecasters": ("certify " + with_forecasters(100)[0], with_forecasters(100)[1]),
    "12 outcomes": ("certify " + with_outcomes(12)[0], with_outcomes(12)[1]),
}


def verdict(folder, command, files):
    run = run_capped(folder, f"{command} --json", files)
    assert not run.errors
    return json.loads(run.output)["verdict"]


@pytest.mark.parametrize("case", list(limits.small_cases()), ids=lambda case: case.what)
def test_past_a_limit(tmp_path, case):
    refusal(tmp_path, case)
    assert not (tmp_path / "verify-out").exists()


@pytest.mark.slow
def test_too_many_rows_are_refused_before_they_are_held(tmp_path):
    for case in limits.long_tables(tmp_path):
        assert refusal(tmp_path, case).megabytes < 150, case.what


@pytest.mark.slow
@pytest.mark.parametrize("what", SERVED)
def test_within_the_limits(tmp_path, what):
    assert verdict(tmp_path, *SERVED[what]) == "certified"
    assert verdict(tmp_path, "check verify-out/certificate.jsonl", {}) == "valid"


def test_a_long_claim_is_refuted_and_reported(tmp_path):
    spec = {"kind": "lemma", "variables": ["x"], "claim": "+".join("x" * 4_998) + " > 0"}
    assert verdict(tmp_path, "prove spec.toml", {"spec.toml": spec}) == "refuted"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"audit t.parquet {COLUMNS}", "no-evidence"),
        (f"compare t.parquet {COLUMNS} --forecast q", "compared"),
        ("certify rock-paper-scissors.toml", "certified"),
        ("prove hoeffding.toml", "proved"),
        ("fuzz --examples 12", "passed"),
    ],
)
def test_ordinary_runs(tmp_path, command, expected):
    polars.DataFrame({"p": [0.5] * 1_000, "q": [0.4] * 1_000, "y": [0, 1] * 500}).write_parquet(tmp_path / "t.parquet")
    specs = [SPECS / "games" / "rock-paper-scissors.toml", SPECS / "theorems" / "hoeffding.toml"]
    assert verdict(tmp_path, command, {path.name: path.read_text() for path in specs}) == expected

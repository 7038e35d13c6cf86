"""The theorems of Sceptics, algorithms and targets: Coq accepts them, and rejects them once they are altered."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import verify
from verify.coq.rounds import export_algorithm, export_sceptic
from verify.coq.spec_export import SpecExport, StatedSpec
from verify.coq.targets import export_target
from verify.kernel.theorems.replay import SpecProofs


def sceptic(outcomes, kind="continuous", **table):
    return {"kind": kind, "outcomes": outcomes, "sceptic": table}


def target(bound):
    payoff = [[[1, 0], [0, 0]], [[0, 0], [0, 1]]]
    return {"kind": "approach", "payoff": payoff, "target": {"normals": [[1, 0], [0, 1]], "bounds": [bound, bound]}}


SPECS = {
    "Descent": {
        "kind": "algorithm",
        "parameters": ["eta", "u"],
        "assume": ["1 / eta > 0", "eta > 0"],
        "inputs": ["g"],
        "require": ["-1 <= g <= 1", "g / n <= 1"],
        "state": {"x": "eta / eta - 1", "regret": 0},
        "update": {"x": "x - eta * g", "regret": "regret + g * (x - u)"},
        "steps": ["g**2 <= 1"],
        "invariant": ["2 * eta * regret + (x - u)**2 <= u**2 + eta**2 * (n - 1)"],
        "guarantee": ["2 * eta * regret <= u**2 + eta**2 * (n - 1)"],
    },
    "Names": {
        "kind": "algorithm",
        "sizes": {"K": [1, 2], "N": "any"},
        "inputs": ["round[N][K]"],
        "require": ["all(v >= 0 for row in round for v in row)"],
        "state": {"S": "[[0 for k in range(K)] for i in range(N)]", "next": 1},
        "update": {"S": "[[S[i][k] + round[i][k] for k in range(K)] for i in range(N)]", "next": "next + 1"},
        "invariant": ["all(v >= 0 for row in S for v in row)", "next == n"],
    },
    "Overflows": {
        "kind": "algorithm",
        "sizes": {"N": "any"},
        "inputs": ["x[N]"],
        "require": ["all(0 <= v <= 1 for v in x)"],
        "state": {"total": "[0 for i in range(N)]"},
        "update": {"total": "[total[i] + x[i] for i in range(N)]"},
        "invariant": ["max(total) <= 2"],
    },
    "Calibrated": sceptic(
        "any",
        state={"S": "[0 for w in range(M)]"},
        move="2 * sum(S[w] * (y[w] - p[w]) for w in range(M)) / n * n",
        update={"S": "[S[w] + y[w] - p[w] for w in range(M)]"},
        guarantee=["capital <= 1 + epsilon"],
    ),
    "Ratio": sceptic(
        ["dry", "wet"],
        inputs={"q": [0, 1]},
        state={"count": 0},
        move="capital * min(q, 1/2) / (1 + p['wet'] + count) * (y - p)",
        update={"count": "count + y"},
        invariant=["count >= 0"],
        guarantee=["capital <= 2 + count"],
    ),
    "Switch": sceptic(["a", "b"], move="((p - 1/2) if p > 1/2 else 0) * (y - p)"),
    "Mean": sceptic({"range": [0, 2]}, state={"m": 1}, move="(y - p) / m", update={"m": "m + y"}, invariant=["m >= 1"]),
    "Greedy": sceptic(["a", "b", "c"], "randomized", move="y[0] - p[0] / 2"),
    "Convex": sceptic({"range": [0, 1]}, move="(y - p)**2"),
    "Divides": sceptic(["a", "b"], state={"k": 1}, move="(y - p) / k", update={"k": "k - y"}, invariant=["k <= 1"]),
    "Quarter": target("1/4"),
    "Fifth": target("1/5"),
    "Swap": {"kind": "regret", "regret": "swap", "loss": [[0, 1], [1, 0]]},
}
THEOREMS = {
    "Descent": {"first_round", "opening_is_defined_always", "assume_is_defined_always", "guarantee_1_always"},
    "Names": {"invariant_1_always_K_1", "invariant_2_always_K_2"},
    "Overflows": {"invariant_1_fails"},
    "Calibrated": {"defined_always", "legal_always", "continuous_always", "guarantee_1_always"},
    "Ratio": {"defined_always", "legal_always", "continuous_always", "invariant_1_always", "guarantee_1_always"},
    "Switch": {"no_drop_always"},
    "Mean": {"defined_always", "legal_always", "invariant_1_always"},
    "Greedy": {"legal_fails", "referee_the_side_bet_is_fair"},
    "Convex": {"legal_fails"},
    "Divides": {"defined_fails", "legal_always", "invariant_1_always"},
    "Quarter": {"not_empty", "approachable", "referee_the_rate"},
    "Fifth": {"not_approachable"},
    "Swap": {"approachable"},
}
EXPORTERS = {"algorithm": export_algorithm, "continuous": export_sceptic, "randomized": export_sceptic}


@cache
def exported(name):
    with TemporaryDirectory() as folder:
        verify.prove(SPECS[name], out=folder, report=False)
        head, *records, _ = map(json.loads, Path(folder, "certificate.jsonl").read_text(encoding="utf-8").splitlines())
    body = head["statement"]["specs"][0]["body"]
    proofs = SpecProofs(body, None)
    for record in records:
        proofs.read(record)
    verdicts = {entry["name"]: entry["verdict"] for entry in proofs.claims()["obligations"]}
    by_obligation = {record["obligation"]: record for record in records}
    export = SpecExport(StatedSpec(name, {}, body, proofs.obligations, verdicts, by_obligation), name)
    EXPORTERS.get(body["kind"], export_target)(export)
    return export


@pytest.mark.slow
@pytest.mark.parametrize("name", SPECS)
def test_coq_accepts_the_theorems(coq, name):
    export = exported(name)
    assert [theorem for theorem in export.theorems if theorem.why_not] == []
    assert THEOREMS[name] <= {theorem.name for theorem in export.theorems}
    assert coq.errors(export.files()) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("Descent", "x - eta * g", "x + eta * g"),
        ("Descent", "regret := 0", "regret := 1"),
        ("Descent", "- 1 <= g <= 1", "- 2 <= g <= 1"),
        ("Overflows", "<= 2.", "<= 30."),
        ("Ratio", "(outcome < 2)%nat", "(outcome < 3)%nat"),
        ("Ratio", "defended_play given horizon now ->", "play given horizon now ->"),
        ("Ratio", "capital - floor", "capital + floor"),
        ("Quarter", "[1 # 4; 1 # 4]", "[1 # 4; 1 # 5]"),
        ("Fifth", "[1 # 5; 1 # 5]", "[1 # 4; 1 # 4]"),
    ],
)
def test_coq_rejects_an_altered_statement(coq, name, old, new):
    files, module = exported(name).files(), f"{name}_statements"
    assert old in files[module]
    errors = coq.errors(files | {module: files[module].replace(old, new)})
    assert f"{name}_proofs.v" in errors

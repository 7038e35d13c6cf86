import io
import json
import random
from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq
from scipy.optimize import linprog

import verify
from verify.games.decisions.spec import RangeSpec
from verify.kernel.certificate import Certificate
from verify.kernel.decisions.bounds import RegretBounds
from verify.kernel.decisions.inputs import SIDE, read_inputs
from verify.kernel.decisions.losses import UNIT, Loss
from verify.kernel.decisions.referee import DecisionReferee
from verify.kernel.decisions.sceptic import Ladder
from verify.kernel.errors import BadInput, FalseRecord
from verify.runs.specs import load_spec

SPEC = {
    "kind": "decision",
    "outcomes": {"range": [0, 10]},
    "loss": "absolute",
    "inputs": {"x": [0, 1], "shop": {"values": ["a", "b"]}},
    "rules": {"linear": "10 * x"},
}
LOSSES = ["square", {"under": "1", "over": "1"}, {"under": "9/10", "over": "1/10"}]


def referee_of(**keys):
    return DecisionReferee(RangeSpec(load_spec(SPEC | keys), {}).statement())


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    verify.certify(SPEC, rounds=40, out=(folder := tmp_path_factory.mktemp("run")), report=False)
    return (folder / "certificate.jsonl").read_text()


def checked(records):
    return Certificate(io.BytesIO("\n".join(map(json.dumps, records)).encode())).check()


def records_of(certificate):
    return list(map(json.loads, certificate.splitlines()))


def test_the_true_certificate_is_accepted(certificate):
    assert checked(records_of(certificate)).claims["rows"] == 40


LADDER = (0, "statement", "sceptic", "ladders", 0)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ((1, "position"), UNIT // 2 + 1, "not defensive"),
        ((1, "position"), 0, "not defensive"),
        ((1, "position"), UNIT + 1, "whole number"),
        ((1, "position"), True, "whole number"),
        ((1, "inputs"), ["2", "0"], "the input x cannot be"),
        ((1, "inputs"), ["0", "1/2"], "the input shop cannot be"),
        ((1, "inputs"), ["0"], "expected 2 inputs"),
        ((2, "y"), "10.001", "outside the range"),
        ((2, "y"), None, "not defensive"),
        ((2, "id"), 2, "is not open"),
        ((2, "position"), 0, "unknown key"),
        ((-1, "claims", "loss"), "0", "loss is claimed"),
        ((-1, "claims", "cells"), 1024, "cells is claimed"),
        ((-1, "claims", "regrets", "linear", "bound"), "0", "regrets is claimed"),
        ((-1, "claims", "regrets", "the best constant", "regret"), "0", "regrets is claimed"),
        ((-1, "claims", "lipschitz_bounds", "10"), "0", "lipschitz_bounds is claimed"),
        ((0, "version"), 1, "not part of format 1"),
        ((0, "statement", "loss"), "square", "not defensive"),
        ((0, "statement", "loss", "over"), "-1", "more than 0"),
        ((0, "statement", "range"), ["3", "3"], "ends are equal"),
        ((0, "statement", "actions"), ["5", "1"], "above the one before"),
        ((0, "statement", "lipschitz"), ["-1"], "cannot be negative"),
        ((0, "statement", "rules"), {"the best constant": "0"}, "already taken"),
        ((0, "statement", "sceptic", "damping"), "0", "above 0"),
        ((*LADDER, "inputs"), ["x"], "must have every input"),
        ((*LADDER, "inputs"), ["x", "x"], "twice"),
        ((*LADDER, "levels", 0, "opens"), 2, "open in order"),
        ((*LADDER, "levels", 1, "opens"), 10**6, "open in order"),
    ],
)
def test_a_forgery_is_refused(certificate, path, value, message):
    part = records = records_of(certificate)
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    with pytest.raises(BadInput, match=message):
        checked(records)


@pytest.mark.parametrize(
    ("order", "message"), [([2, 1], "not open"), ([1, 1], "open already"), ([1, 2, 2], "not open"), ([1], "no record")]
)
def test_records_out_of_turn_are_refused(certificate, order, message):
    records = records_of(certificate)
    with pytest.raises(FalseRecord, match=message):
        checked([records[0], *(records[i] for i in order), records[-1]])


def test_slack_is_charged_for_the_worst_outcome_and_added_to_the_bounds():
    referee = referee_of(epsilon="1", inputs={}, rules={})
    referee.show(1, [])
    referee.decide(UNIT * 6 // 10)
    referee.observe(1, mpq(0))
    claims = referee.close().claims
    assert (claims["slack_used"], claims["regrets"]["the best constant"]["regret"]) == ("1", "6")
    assert 6 <= Fraction(claims["regrets"]["the best constant"]["bound"]) < 6.000001
    with pytest.raises(FalseRecord, match="not defensive"):
        referee.decide(referee.show(2, []) + 1)


@pytest.mark.parametrize("actions", [None, ["1", "2", "13/2"], ["-4", "5", "12"]])
@pytest.mark.parametrize("shape", LOSSES)
def test_the_slope_is_a_subgradient_that_never_rises_with_the_outcome(shape, actions):
    loss = Loss({"range": [0, 10], "loss": shape, "actions": actions})
    positions = [UNIT * i // 20 for i in range(21)]
    outcomes = [mpq(i, 2) for i in range(21)]
    for ours in positions:
        slopes = [loss.slope(ours, y) for y in outcomes]
        assert slopes == sorted(slopes, reverse=True) and max(map(abs, slopes)) <= UNIT
        for y, slope in zip(outcomes, slopes, strict=True):
            for theirs in positions:
                regret = loss.expected(loss.action(ours), y) - loss.expected(loss.action(theirs), y)
                assert regret <= (slope * (ours - theirs) + UNIT) * loss.scale


def test_each_grid_reproduces_the_hat_functions_of_the_one_before():
    """The bound on Lipschitz rules needs this: a new vertex is the middle of an edge of the coarser grid."""
    inputs, chance = read_inputs(dict.fromkeys("abc", [0, 1])), random.Random(0)  # noqa: RUF024
    ladder = Ladder({"inputs": list("abc"), "levels": [{"opens": 1, "rate": 1}] * 3}, inputs, 1)

    def weights(places, depth):
        ladder.add_features(places, 1, features := [])
        vertices = {account: key for key, account in ladder.levels[depth].accounts.items()}
        return {
            tuple((vertices[account] >> 32 * i & 2**32 - 1) * SIDE >> depth for i in range(3)): Fraction(weight, SIDE)
            for account, weight in features
            if account in vertices and weight
        }

    for _ in range(50):
        places = [chance.randrange(SIDE) for _ in inputs]
        fine, rebuilt = weights(places, 2), {}
        assert sum(fine.values()) == 1
        assert [sum(weight * vertex[i] for vertex, weight in fine.items()) for i in range(3)] == places
        for vertex, weight in fine.items():
            for coarse, share in weights(vertex, 1).items():
                rebuilt[coarse] = rebuilt.get(coarse, 0) + weight * share
        assert rebuilt == weights(places, 1)


@pytest.mark.parametrize("seed", range(8))
def test_the_bound_covers_the_best_lipschitz_rule_that_a_linear_program_finds(seed):
    chance, rows, dimension = np.random.default_rng(seed), 80, 1 + seed % 2
    x = chance.integers(0, 101, (rows, dimension)) / 100
    y = (np.abs(x - 0.4).max(axis=1) if seed < 4 else chance.random(rows)).round(2)
    columns = {f"x{i}": x[:, i] for i in range(dimension)}
    spec = {
        "kind": "decision",
        "loss": "absolute",
        "inputs": {name: [0, 1] for name in columns},
        "lipschitz": [0, 1, 5],
    }
    result = verify.certify(
        spec, columns | {"y": y, "day": np.arange(rows) // (1 + seed)}, outcome="y", range="0,1", time="day"
    )
    one, (i, j) = np.eye(rows), np.nonzero(1 - np.eye(rows))
    matrix = np.block([[one, -one], [-one, -one], [one[i] - one[j], np.zeros((len(i), rows))]])
    for constant, bound in result.lipschitz_bounds.items():
        limits = [*y, *-y, *(int(constant) * np.abs(x[i] - x[j]).max(axis=1))]
        regret = result.loss - linprog([0] * rows + [1] * rows, matrix, limits, bounds=(0, 1)).fun
        assert regret <= bound + 1e-6
        if constant == "0":
            assert regret == pytest.approx(result.regrets["the best constant"]["regret"], abs=1e-6)


def test_a_bound_that_the_play_breaks_is_not_claimed(certificate, monkeypatch):
    monkeypatch.setattr(RegretBounds, "to_constants", lambda _: -(UNIT**3))
    with pytest.raises(FalseRecord, match="above its bound"):
        checked(records_of(certificate))

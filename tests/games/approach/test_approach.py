import json
import random
from fractions import Fraction
from itertools import product

import pytest
from games.theorems.in_process import claims_in_this_process
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from support import read_csv, read_records, write_records

import verify
from verify import strategies
from verify.games.approach.projection import Projector
from verify.games.approach.spec import approach_statement
from verify.kernel.approach import rules
from verify.kernel.approach.games import VectorGame
from verify.kernel.approach.referee import ApproachReferee
from verify.kernel.approach.replies import require_replies
from verify.runs.specs import load_spec


def corner(bound):
    target = {"normals": [[1, 0], [0, 1]], "bounds": [bound, bound]}
    return {"kind": "approach", "payoff": [[[1, 0], [0, 0]], [[0, 0], [0, 1]]], "target": target}


def reference(shared, key):
    return json.loads((shared / "reference.json").read_text())[key]


def test_reference_targets(shared, tmp_path):
    for entry in reference(shared, "approachability"):
        target = {"normals": entry["target"]["A"], "bounds": entry["target"]["b"]}
        spec = {"kind": "approach", "payoff": entry["payoff"], "target": target}
        result = verify.prove(spec, out=tmp_path, report=False)
        assert result.verdict == ("proved" if entry["approachable"] else "refuted"), entry["id"]
        assert {x["grade"] for x in result.obligations} == {"kernel"}, entry["id"]
        assert verify.check(result.certificate, spec).verdict == "valid"
        for reality in ("random", "adversary") if entry["approachable"] else ():
            played = verify.certify(spec, rounds=200, reality=reality, out=tmp_path, report=False)
            bound = Fraction(played.bound_squared)
            assert Fraction(played.distance_squared) <= bound <= Fraction(entry["amax_squared"]) * Fraction(2.001) / 200
            assert verify.check(played.certificate, spec).verdict == "valid"


def test_reference_regret_matching(shared, tmp_path):
    for entry in reference(shared, "hannan"):
        play, columns = entry["regret_matching"], range(len(entry["loss"][0]))
        table = {f"c{j}": [int(step["column"] == j) for step in play] for j in columns}
        result = verify.certify({"kind": "regret", "loss": entry["loss"]}, table, out=tmp_path)
        for step, row in zip(play, read_csv(tmp_path / "forecasts.csv"), strict=True):
            assert all(abs(Fraction(p) - Fraction(row[f"exact_{i}"])) < 1e-9 for i, p in enumerate(step["p"]))
        assert abs(Fraction(result.regret) - Fraction(entry["final_regret"])) < 1e-9
        assert verify.check(result.certificate, table).verdict == "valid"
        assert (
            verify.check(result.certificate, {name: moves[::-1] for name, moves in table.items()}).verdict == "invalid"
        )


def test_every_facet_approachable_and_the_set_not():
    result = verify.prove(corner("1/5"))
    q, normal = (list(map(Fraction, result.separation[key])) for key in ("q", "normal"))
    assert min(q[0] * normal[0], q[1] * normal[1]) > sum(normal) / 5 == Fraction(result.separation["offset"])
    assert set(result.conditions.values()) == {False}
    assert set(verify.prove(corner("1/4")).conditions.values()) == {True}


def test_playing_toward_an_impossible_target_ends_in_a_separation(tmp_path):
    result = verify.certify(corner("1/5"), {"a": [0.5] * 50, "b": [0.5] * 50}, out=tmp_path)
    assert (result.verdict, verify.check(result.certificate).claim) == ("refuted", "refuted")


@pytest.mark.parametrize("verb", [verify.prove, lambda spec: verify.certify(spec, rounds=3)])
def test_an_empty_target_is_an_error(verb):
    with pytest.raises(verify.BadInput, match="empty"):
        verb(corner(0) | {"target": {"normals": [[1, 1], [-1, -1]], "bounds": [0, -1]}})


@pytest.mark.parametrize("kind", ["external", "internal", "swap"])
def test_regret_against_its_definition(kind, tmp_path):
    chance = random.Random(3)
    loss = [[chance.randint(0, 9) for _ in range(3)] for _ in range(4)]
    result = verify.certify(
        {"kind": "regret", "loss": loss, "regret": kind}, rounds=300, reality="adversary", out=tmp_path
    )
    saved = [[0] * 4 for _ in range(4)]
    for row in read_csv(tmp_path / "forecasts.csv"):
        for i in range(4):
            for k in range(4):
                saved[i][k] += Fraction(row[f"exact_{i}"]) * (
                    loss[i][int(row["outcome"])] - loss[k][int(row["outcome"])]
                )
    internal = max(saved[i][k] for i in range(4) for k in range(4) if i != k)
    expected = {"external": max(map(sum, zip(*saved, strict=True))), "internal": internal, "swap": sum(map(max, saved))}
    assert Fraction(result.regret) == expected[kind] <= Fraction(result.regret_bound) < 9 * 4 * 300**0.5


@pytest.mark.parametrize(
    "change", [{"p": ["1", "0"]}, {"p": ["2", "-1"]}, {"multipliers": ["0", "0"]}, {"q": ["1", "1"]}]
)
def test_forged_rounds(change, tmp_path):
    records = read_records(verify.certify(corner("1/4"), {"a": [1, 1], "b": [0, 0]}, out=tmp_path).certificate)
    position = 1 if "multipliers" in change else 2
    records[position] |= change
    assert f"line {position + 1}" in verify.check(write_records(tmp_path / "forged", records)).message


SWAP = {"replies": [["0", "1"], ["1", "0"]]}


@pytest.mark.parametrize(
    "steps", [[], [SWAP], [[0, 1, "1/2"], SWAP], [[0, 1, "0"], SWAP, SWAP], [{"replies": [["0", "0"]] * 2}]]
)
def test_forged_replies(steps):
    fifth = mpq(1, 5)
    with pytest.raises(verify.BadInput):
        require_replies([[[1 - fifth, -fifth], [-fifth] * 2], [[-fifth] * 2, [-fifth, 1 - fifth]]], steps)


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("is_safe", "<=", ">="),
        ("next_total", "+", "-"),
        ("room", "total[c] -", "total[c] +"),
        ("limit", "2 * t)", "t)"),
    ],
)
def test_the_step_and_rate_are_proved_from_the_rules_that_run(rule, old, new, monkeypatch):
    monkeypatch.setitem(rules.APPROACH, rule, rules.APPROACH[rule].replace(old, new))
    assert claims_in_this_process(corner("1/4"), 10)["verdict"] == "refuted"


vectors = st.lists(st.integers(-2, 2).map(mpq), min_size=3, max_size=3)


@given(st.lists(vectors, min_size=1, max_size=6), vectors, st.lists(vectors, min_size=1, max_size=4))
def test_projection_onto_flat_and_redundant_targets(normals, inside, points):
    normals += [[-c for c in normals[0]]]
    bounds = [sum(c * x for c, x in zip(normal, inside, strict=True)) for normal in normals]
    projector = Projector(VectorGame([], normals, bounds, 0))
    for point in points:
        weights = projector.multipliers(point, 1)
        nearest = [
            x - sum(w * normal[c] for w, normal in zip(weights, normals, strict=True)) for c, x in enumerate(point)
        ]
        for weight, normal, bound in zip(weights, normals, bounds, strict=True):
            room = bound - sum(c * x for c, x in zip(normal, nearest, strict=True))
            assert min(weight, room) == 0


entries = st.sampled_from([0, 0, 0, 1, -2, Fraction(1, 3), Fraction(-5, 7)])


@given(st.data(), st.integers(1, 3), st.integers(1, 3), st.integers(1, 3))
def test_the_referee_pays_by_the_definition(data, ours, theirs, size):
    payoff = [[[data.draw(entries) for _ in range(size)] for _ in range(theirs)] for _ in range(ours)]
    statement = {"kind": "approach", "epsilon": "0", "target": {"normals": [["1"] * size], "bounds": ["9"]}}
    referee = ApproachReferee(statement | {"payoff": [[list(map(str, vector)) for vector in row] for row in payoff]})
    actions, total = data.draw(st.lists(strategies.forecasts(ours), min_size=2, max_size=2)), [0] * size
    for p in actions * 2:
        q = data.draw(strategies.forecasts(theirs))
        assert referee.offer(list(map(mpq, p)))
        referee.settle(list(map(mpq, q)))
        assert referee.project([0])
        for i, j, c in product(range(ours), range(theirs), range(size)):
            total[c] += p[i] * q[j] * payoff[i][j][c]
        assert list(referee.total) == total


def test_an_action_that_was_safe_is_tested_again():
    referee = ApproachReferee(approach_statement(load_spec(corner("1/4"))))
    first = [mpq(1), mpq(0)]
    assert referee.offer(first)
    referee.settle(first)
    assert referee.project([mpq(3, 4), mpq(0)])
    assert not referee.offer(first)

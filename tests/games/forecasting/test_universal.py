import json
import random
from fractions import Fraction

import pytest
from river import datasets, linear_model
from support import SPECS, game, read_csv, read_records, write_records

import verify
from verify.kernel.solved.predictor import circuits

UMBRELLA = SPECS / "games" / "umbrella.toml"


def logistic_brier(rows):
    model, total = linear_model.LogisticRegression(), 0
    for x, y in rows:
        total += (model.predict_proba_one(x)[True] - y) ** 2
        model.learn_one(x, y)
    return total / len(rows)


def kernel_brier(rows, ranges):
    return verify.certify(game(use="kernel", inputs=ranges), [x | {"y_": y} for x, y in rows], outcome="y_").brier


def test_a_real_stream():
    rows = list(datasets.Phishing())
    assert kernel_brier(rows, dict.fromkeys(rows[0][0], (0, 1))) <= logistic_brier(rows) + 0.01


def test_the_xor_of_two_noisy_inputs():
    chance, rows = random.Random(0), []
    for _ in range(1000):
        a, b = chance.getrandbits(1), chance.getrandbits(1)
        rows.append(
            ({"a": round(a + chance.uniform(-0.4, 0.4), 3), "b": round(b + chance.uniform(-0.4, 0.4), 3)}, bool(a ^ b))
        )
    assert kernel_brier(rows, {"a": [-0.5, 1.5], "b": [-0.5, 1.5]}) < 0.05 < 0.24 < logistic_brier(rows)


def test_the_umbrella(tmp_path):
    result = verify.certify(UMBRELLA, out=tmp_path)
    assert result.regrets["always leave"]["regret"] < 0 and result.regrets["always carry"]["regret"] < 0
    assert all(x["regret"] <= x["bound"] for x in result.regrets.values())
    days = zip(read_csv(tmp_path / "actions.csv"), read_csv(SPECS / "seattle-rain.csv"), strict=True)
    loss = sum(Fraction(x["chance_carry"]) + 3 * Fraction(x["chance_leave"]) * int(day["rain"]) for x, day in days)
    assert loss == Fraction(result.reported["loss"])
    assert verify.check(result.certificate, UMBRELLA, SPECS / "seattle-rain.csv").verdict == "valid"
    records = read_records(result.certificate)
    records[-1]["claims"]["reported"]["loss"] = "1"
    assert verify.check(write_records(tmp_path / "forged", records)).verdict == "invalid"


@pytest.mark.parametrize("reality", ["random", "adversary"])
def test_average_regret_falls(reality):
    spec = {
        "kind": "decision",
        "actions": [0, 1],
        "loss": "abs(a - y)",
        "inputs": {"x": [0, 1]},
        "rules": {"x": "x > 1/2"},
    }
    short, long = (
        verify.certify(spec, rounds=n, reality=reality).regrets["the best rule in hindsight"] for n in (100, 1600)
    )
    assert long["regret"] <= long["bound"] < short["bound"] * 16 / 3


def test_real_outcomes_and_unbounded_inputs(tmp_path):
    chance = random.Random(1)
    xs = [round(chance.uniform(-1, 1) * (1 + i / 10), 2) for i in range(150)]
    table = {"x": xs, "level": [round((8 if x > 0 else 2) + chance.uniform(-1, 1), 2) for x in xs]}
    spec = {
        "kind": "decision",
        "grid": [0, 10, 3],
        "loss": "absolute",
        "inputs": {"x": "any"},
        "data": {"outcome": "level"},
    }
    result = verify.certify(spec, table, out=tmp_path)
    assert 1 <= int(result.reported["restarts"]) <= 4 and Fraction(result.reported["linear term"]) > 2 * 2.5 * 150
    assert verify.check(result.certificate, spec, table).verdict == "valid"


@pytest.mark.parametrize("time", [None, "day"])
def test_the_bias_of_a_named_test(time):
    chance = random.Random(2)
    xs = [round(chance.random(), 2) for _ in range(300)]
    table = {"x": xs, "y": [int(x > 0.7) for x in xs], "day": [i // 3 for i in range(300)]}
    spec = game(use="kernel", inputs={"x": [0, 1]}, grids=3, tests={"high": "x > 0.7"})
    result = verify.certify(spec, table, outcome="y", time=time)
    bias = sum(y - p[1] for y, p in zip(table["y"], result.forecasts, strict=True) if y)
    assert bias == Fraction(result.reported["bias: high"]) and bias**2 <= Fraction(result.reported["bound_squared"])


def test_a_kernel_written_as_a_formula():
    spec = game(use="kernel", inputs={"x": [0, 1]}, kernel="1 / (1 + 9 * (x - x2)**2 + (p - p2)**2)", memory=20)
    assert verify.certify(spec, rounds=50).reported["restarts"] == "2"
    assert verify.certify(game(use="kernel", kernel="-1 - p * p2"), rounds=5).verdict == "refuted"


def test_reference_predictors(shared):
    for entry in json.loads((shared / "reference.json").read_text())["predictors"]:
        word = " + ".join(f"{2 ** (entry['bits'] - 1 - i)} * x[{i}]" for i in range(entry["bits"]))
        spec = {"kind": "predictor", "bits": entry["bits"], "language": f"{word} in {[int(w, 2) for w in entry['D']]}"}
        weights = [entry["mu"].get(format(w, f"0{entry['bits']}b"), 0) for w in range(2 ** entry["bits"])]
        result = verify.certify(spec | {"size": len(entry["eps"]) - 1, "weights": weights})
        assert list(map(Fraction, result.errors)) == list(map(Fraction, entry["eps"])), entry["id"]
        assert {x["name"][:3] for x in result.inequalities} >= {"A.1", "A.2", "A.3", "A.4", "A.7", "B.1"}


def test_past_the_enumeration_z3_agrees_with_it(monkeypatch, tmp_path):
    spec = {"kind": "predictor", "bits": 2, "language": "x[0] != x[1]", "size": 4}
    enumerated = verify.certify(spec)
    monkeypatch.setattr(circuits, "MAX_WORK", 0)
    result = verify.certify(spec, out=tmp_path)
    assert (result.errors, result.grades) == (enumerated.errors, ["kernel", "smt", "smt", "smt", "kernel"])
    records = read_records(result.certificate)
    records[1] = {"gates": [], "outputs": [0, 1, 0]}
    assert "not optimal" in verify.check(write_records(tmp_path / "forged", records)).message


def test_simulated_inputs_keep_to_their_categories():
    assert verify.certify(UMBRELLA, rounds=20).verdict == "certified"


def test_a_table_named_like_the_actions_is_not_overwritten(tmp_path):
    table = tmp_path / "actions.csv"
    table.write_text("y\n0\n1\n")
    with pytest.raises(verify.BadInput, match="would be overwritten"):
        verify.certify({"kind": "decision", "actions": [0, 1], "loss": "abs(a - y)"}, table, outcome="y", out=tmp_path)
    assert table.read_text() == "y\n0\n1\n"

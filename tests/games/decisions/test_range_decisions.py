import csv
from fractions import Fraction

import numpy as np
import pytest
from support import run

import verify
from verify.games.decisions.loss_formulas import recognised_loss
from verify.kernel.errors import BadInput

SPEC = {"kind": "decision", "outcomes": {"range": [0, 10]}, "loss": "square", "inputs": {"x": [0, 1]}}
LOSSES = {"square": np.square, "absolute": np.abs, "pinball": lambda excess: np.maximum(0.1 * excess, -0.9 * excess)}


def spec_for(loss, **keys):
    return SPEC | {"loss": loss} | ({"level": 0.9} if loss == "pinball" else {}) | keys


def stream(rows, loss="square"):
    """A table with skewed noise, and the best rule's actions."""
    chance = np.random.default_rng(5)
    x = chance.random(rows).round(3)
    floor = 3 + 2 * np.cos(7 * x)
    best = floor + 4 * {"square": 1 / 3, "absolute": 1 / 4, "pinball": 0.81}[loss]
    return {"x": x, "y": (floor + 4 * chance.random(rows) ** 2).round(3)}, best


@pytest.mark.parametrize("loss", LOSSES)
def test_regret_per_round_falls_and_the_bounds_hold(loss):
    (table, best), cost = stream(5_000, loss), LOSSES[loss]
    result = verify.certify(spec_for(loss, rules={"falling": "6 - 3 * x"}), table, outcome="y")
    ours = cost(np.array(result.actions) - table["y"])
    regrets = ours - cost(best - table["y"])
    assert regrets.mean() < regrets[:500].mean() / 2 and regrets.sum() < result.lipschitz_bounds["10"]
    assert result.loss == pytest.approx(ours.sum()) and result.cells == 128  # it opens at round 4,096
    constant = table["y"].mean() if loss == "square" else np.quantile(table["y"], 0.9 if loss == "pinball" else 0.5)
    for name, theirs in {"the best constant": constant, "falling": 6 - 3 * table["x"]}.items():
        pair = result.regrets[name]
        assert pair["bound"] >= pair["regret"] == pytest.approx((ours - cost(theirs - table["y"])).sum())


@pytest.mark.parametrize("actions", [None, [7, 2, "4.5"]])
@pytest.mark.parametrize("reality", ["random", "adversary"])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_simulation_is_checked_and_written(loss, reality, actions, tmp_path):
    spec = spec_for(loss, **({"actions": actions} if actions else {}))
    result = verify.certify(spec, rounds=200, reality=reality, out=tmp_path, report=False)
    assert verify.check(result.certificate, spec).regrets == result.regrets
    rows = list(csv.DictReader((tmp_path / "actions.csv").read_text().splitlines()))
    assert [row["action"] for row in rows] == list(map(str, result.actions))

    def expected(row):
        chances = {x: Fraction(row[f"chance_{x}"]) for x in actions} if actions else {row["action"]: 1}
        assert sum(chances.values()) == 1
        return sum(float(p) * LOSSES[loss](float(x) - float(row["scored_outcome"])) for x, p in chances.items())

    assert result.loss == pytest.approx(sum(map(expected, rows)))
    assert result.regrets["the best constant"]["regret"] <= result.regrets["the best constant"]["bound"]


def test_the_command_line_with_a_range_flag(tmp_path):
    spec, table, out = tmp_path / "stock.toml", tmp_path / "sales.csv", tmp_path / "out"
    spec.write_text('kind = "decision"\nloss = "absolute"\ninputs = { heat = "any", shop = { values = ["=a", "b"] } }')
    table.write_text("day,heat,shop,sold\n3,30,b,\n1,10,=a,20\n1,12,b,17.5\n2,25,=a,-5\n")
    code, result = run("certify", spec, table, "--outcome", "sold", "--time", "day", "--range=-10,30", "--out", out)
    assert (code, result["rows"], result["unscored"]) == (0, 3, 1)
    lines = (out / "actions.csv").read_text().splitlines()
    assert lines[0] == "action,scored_outcome,input_heat,input_shop" and lines[1].endswith(",,30.0,b")
    assert lines[2:4] == ["10.0,20.0,10.0,'=a", "10.0,17.5,12.0,b"]  # neither saw the other's outcome
    assert "Loss per round" in (out / "report.html").read_text()
    assert run("check", out / "certificate.jsonl", spec, table)[1]["verdict"] == "valid"
    assert run("report", out / "certificate.jsonl", "--out", tmp_path / "drawn")[0] == 0


def test_an_action_depends_on_no_later_outcome():
    table, _ = stream(100)
    changed = table | {"y": np.concatenate([table["y"][:50], 10 - table["y"][50:]])}
    first, second = (verify.certify(SPEC, x, outcome="y").actions for x in (table, changed))
    assert first[:51] == second[:51] and first[51] != second[51]


def test_another_spec_or_table_does_not_match(tmp_path):
    table, _ = stream(30)
    certificate = verify.certify(SPEC, table, outcome="y", out=tmp_path, report=False).certificate
    assert verify.check(certificate, SPEC, table).verdict == "valid"
    specs = [
        spec_for("absolute"),
        SPEC | {"outcomes": {"range": [0, 11]}},
        SPEC | {"outcomes": 2},
        {"kind": "continuous"},
    ]
    tables = [table | {name: np.append(table[name][:-1], 0.5)} for name in table] + [stream(31)[0]]
    tables.append({name: np.append(column, 0.5) for name, column in table.items()})
    assert [verify.check(certificate, x).verdict for x in specs + tables] == ["invalid"] * 8


@pytest.mark.parametrize(
    ("keys", "options", "message"),
    [
        ({"loss": "pinball"}, {}, "level: the loss"),
        ({"loss": "pinball", "level": 90}, {}, "below 1"),
        ({"loss": "squared"}, {}, "did you mean 'square'"),
        ({"loss": [[0, 1], [1, 0]]}, {}, "loss: with outcomes in a range"),
        ({"grid": [0, 1, 3]}, {}, "grid: it has no meaning"),
        ({"actions": ["stay", "go"]}, {}, "actions: 'go' is not a number|actions: 'stay' is not a number"),
        ({"rules": {"steep": "1 / x"}}, {}, "row 0: the rule 'steep' is undefined"),
        ({"outcomes": {"range": [0, 5]}}, {}, "row 1"),
        ({}, {"range": "0,20"}, "their range differs"),
        ({"outcomes": 2}, {"range": "0,10"}, "they are named"),
        ({}, {"group": "x"}, "group= has no meaning"),
        ({"data": {"group": "x"}}, {}, "data: group has no meaning"),
        ({}, {"as_given": True}, "as_given=True has no meaning"),
    ],
)
def test_bad_input_is_named(keys, options, message):
    with pytest.raises(BadInput, match=message):
        verify.certify(SPEC | keys, {"x": [0, 1], "y": [2, 7]}, outcome="y", **options)


def test_keys_for_a_range_are_refused_without_one():
    with pytest.raises(BadInput, match="level: it is only for outcomes in a range"):
        verify.certify({"kind": "decision", "grid": [0, 1, 3], "loss": "absolute", "level": 0.5}, rounds=1)


@pytest.mark.parametrize(
    ("formula", "loss"),
    [
        ("(y - a)**2", "square"),
        ("a*a - 2*a*y + y**2", "square"),
        ("abs(a - y)", {"under": "1", "over": "1"}),
        ("max(0.9 * (y - a), 0.1 * (a - y))", {"under": "9/10", "over": "1/10"}),
        ("3 * (y - a) if y >= a else a - y", {"under": "3", "over": "1"}),
    ],
)
def test_a_loss_formula_is_recognised(formula, loss):
    assert recognised_loss(formula) == loss


@pytest.mark.parametrize(
    "formula", ["min(abs(a - y), 1)", "abs(a - y) + 1", "y * abs(a - y)", "(a - y)**4", "0", "a / y"]
)
def test_any_other_formula_is_refused(formula):
    with pytest.raises(BadInput, match="cannot be used"):
        recognised_loss(formula)


def test_outcomes_far_from_the_middle_of_the_range_are_learned_soon():
    y = np.random.default_rng(0).exponential(4, 1_000).round(1)
    result = verify.certify({"kind": "decision", "loss": "square"}, {"y": y}, outcome="y", range=(0, 60))
    assert result.loss < 1.25 * len(y) * y.var()


def test_no_bound_is_above_our_whole_loss():
    result = verify.certify(SPEC, rounds=5)
    assert result.lipschitz_bounds["10"] == pytest.approx(result.loss)

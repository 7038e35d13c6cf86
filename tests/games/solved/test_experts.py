import json
import math
from fractions import Fraction
from itertools import product

import pytest
from gmpy2 import mpq
from support import game, read_csv, read_records, write_records

import verify
from verify.kernel.solved import expert_counts


def experts(rounds, **more):
    return verify.certify({"kind": "experts", "rounds": rounds, **more})


def test_reference(shared):
    listed = json.loads((shared / "reference.json").read_text())["experts"]
    for entry in listed["half_expected_max"]:
        assert mpq(experts(entry["n"], count=entry["N"]).lower_bound) == mpq(entry["value"])
    for entry in listed["static_classes"]:
        result = experts(entry["n"], experts=entry["experts"])
        assert all(mpq(getattr(result, key)) == mpq(entry[key]) for key in ("minimax_regret", "first_prediction"))
    for entry in listed["minimax"]:
        result = experts(entry["n"], count=entry["N"])
        assert all(mpq(getattr(result, key)) == mpq(entry[key]) for key in ("class_known", "advice_online"))
        assert mpq(result.advice_online) <= mpq(result.upper_bound)
    for entry in listed["ratio_certificates"]:
        result = experts(entry["n"], count=f"2**{entry['log2_N']}")
        assert mpq(entry["ratio_at_least"]) <= mpq(result.ratio) < 1
        assert mpq(entry["lower_bound"]) <= mpq(result.lower_bound)


def test_the_strategy_has_the_minimax_regret_on_every_sequence():
    advice = [[0, 1, 0, 1], [1, 1, "1/2", 0], ["0.3", 0, 1, 1]]
    result = experts(4, experts=advice, outcomes=[1, 0])
    for outcomes in product((0, 1), repeat=4):
        ours = [result.strategy["".join(map(str, outcomes[:t]))] for t in range(4)]
        loss, *theirs = (sum(abs(Fraction(p) - y) for p, y in zip(x, outcomes, strict=True)) for x in [ours, *advice])
        assert loss - min(theirs) == Fraction(result.minimax_regret)
    assert result.predictions == [result.strategy[history] for history in ("", "1", "10")]


@pytest.mark.parametrize(("n", "count"), [(1, 2), (30, 1000), (200, 7)])
def test_the_rounded_lower_bound_is_just_below_the_exact_one(n, count):
    gap = expert_counts._half_expected_maximum(n, count) - expert_counts._half_expected_maximum_below(n, count)
    assert 0 <= gap < 2e-12


def test_many_digits_read_back_and_forgeries_fail(tmp_path):
    result = verify.certify({"kind": "experts", "rounds": 200, "count": 200}, out=tmp_path)
    assert len(result.lower_bound) > 4300 and verify.check(result.certificate).lower_bound == result.lower_bound
    header, closing = read_records(result.certificate)
    closing["claims"]["upper_bound"] = "20"
    assert verify.check(write_records(tmp_path / "forged", [header, closing])).verdict == "invalid"


@pytest.mark.parametrize(
    "spec", [{"rounds": 40, "experts": [[0] * 40]}, {"rounds": 2, "experts": [[0, 2]]}, {"rounds": 2, "count": 0}]
)
def test_bad_input(spec):
    with pytest.raises(verify.BadInput):
        experts(**spec)


def test_pooling_solar_flares(shared, tmp_path):
    table = shared / "data" / "SF.FC.M1.csv"
    names = list(read_csv(table)[0])[1:-1]
    result = verify.certify(game(use="pool"), table, forecast=names, outcome="rlz.M1", missing="-0.01", out=tmp_path)
    assert len(names) == 18 and result.regret_bound == pytest.approx(math.log(18) / 2, abs=1e-7)
    rows = read_csv(tmp_path / "forecasts.csv")
    for name in names:
        scored = [
            (Fraction(x["exact_1"]), Fraction(x[name]), int(x["rlz.M1"]))
            for x in rows
            if x[name] not in ("NA", "-0.01")
        ]
        assert sum((p - y) ** 2 - (given - y) ** 2 for p, given, y in scored) <= result.regret_bound
    assert verify.check(result.certificate, table).verdict == "valid"


def test_of_two_experts_that_are_long_wrong_the_better_keeps_the_weight():
    result = verify.certify(
        game(use="pool"), forecast={"bad": [0.02] * 5000, "worse": [0.01] * 5000}, outcome=[1] * 5000
    )
    assert float(result.forecasts[-1]) == pytest.approx(0.02)

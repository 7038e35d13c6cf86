"""The referees of matrix games, experts and predictors refuse what is false."""

from itertools import product

import gmpy2
import pytest
from gmpy2 import mpq

from verify.kernel.errors import BadInput, FalseRecord, Undecided
from verify.kernel.solved import expert_counts, experts
from verify.kernel.solved.experts import ExpertsReplay
from verify.kernel.solved.matrix import MatrixReplay
from verify.kernel.solved.predictor import circuits
from verify.kernel.solved.predictor.referee import PredictorReplay

PENNIES = {"kind": "matrix", "loss": [[0, 1], [1, 0]]}
EVEN, FIRST = ["1/2", "1/2"], [1, 0]
FINE = gmpy2.context(precision=400)


def counted(count, rounds=3):
    return {"kind": "experts", "rounds": rounds, "count": count}


def listed(*advice):
    return {"kind": "experts", "rounds": 2, "experts": list(advice)}


def claims_of(statement, *records):
    replay = {"matrix": MatrixReplay, "experts": ExpertsReplay}[statement["kind"]](statement)
    for record in records:
        replay.read(record)
    return replay.close().claims


FALSE = [
    ("not optimal", PENNIES, {"row": FIRST, "column": EVEN}),
    *(("not a probability", PENNIES, {"row": x, "column": x}) for x in ([0, 0], [1, 1], ["3/2", "-1/2"])),
]
MALFORMED = [
    ("no strategies", PENNIES),
    ("is missing", PENNIES, {"row": EVEN}),
    ("first row has", {"kind": "matrix", "loss": [[0, 1], [1]]}),
    ("first row has", {"kind": "matrix", "loss": [[0], [1, 0]]}),
    *(("whole number from 1", counted(count)) for count in (0, "3/2")),
    *(("each expert", listed(x)) for x in ([0], [0, 0, 0], [0, "-1/2"], [0, "3/2"])),
]


def test_a_record_that_breaks_one_rule_is_false():
    for cause, statement, *records in FALSE:
        with pytest.raises(FalseRecord, match=cause):
            claims_of(statement, *records)


def test_a_malformed_record_is_refused_and_not_called_false():
    for cause, statement, *records in MALFORMED:
        with pytest.raises(BadInput, match=cause) as refusal:
            claims_of(statement, *records)
        assert refusal.type is BadInput, cause


def test_the_honest_records_are_accepted():
    assert claims_of(PENNIES, {"row": EVEN, "column": EVEN})["value"] == "1/2"
    assert claims_of(listed([0, 0], [1, 1]))["minimax_regret"] == "1/2"


def test_a_circuit_is_taken_only_on_a_solvers_word_and_only_up_to_the_last_size(monkeypatch):
    monkeypatch.setattr(circuits, "MAX_WORK", 0)
    statement = {"kind": "predictor", "bits": 2, "language": "x[0] and x[1]", "size": 1}
    circuit = {"gates": [], "outputs": [0, 2, 0]}
    with pytest.raises(FalseRecord, match="not optimal"):
        PredictorReplay(statement, lambda _: "sat").read(circuit)
    with pytest.raises(Undecided):
        PredictorReplay(statement, lambda _: "unknown").read(circuit)
    referee = PredictorReplay(statement, lambda _: "unsat")
    with pytest.raises(BadInput, match="from 0 to 3") as refusal:
        referee.read({"gates": [[2, 4]], "outputs": [0, 0, 0]})  # the gate reads itself
    assert refusal.type is BadInput
    referee.read(circuit)
    assert referee.close().claims["grades"] == ["kernel", "smt"]
    with pytest.raises(BadInput, match="past the last size"):
        referee.read(circuit)


@pytest.mark.parametrize("places", [12, 60])  # at 60, the last rounding no longer hides the earlier ones
def test_the_bounds_on_experts_are_rounded_outward(monkeypatch, places):
    monkeypatch.setattr(expert_counts, "_PLACES", 10**places)
    claims = claims_of(counted(3))
    scale = mpq(FINE.sqrt(FINE.mul(FINE.log(3), 1.5)))
    assert mpq(claims["ratio"]) <= mpq(claims["lower_bound"]) / mpq(claims["upper_bound"])
    assert mpq(claims["lower_bound"]) == mpq(3, 2) - mpq(1**3 + 4**3 + 7**3, 8**3)
    assert mpq(claims["upper_bound"]) >= scale
    for n in range(1, 9):
        for count in (1, 2, 3, 7):
            exact = expert_counts._half_expected_maximum(n, count)
            assert exact - mpq(2, 10**12) <= expert_counts._half_expected_maximum_below(n, count) <= exact


def test_the_two_ways_to_the_minimax_regret_must_agree(monkeypatch):
    monkeypatch.setattr(experts, "_losses", lambda advice, scale: [0, 0, 0, 9] if advice else [0])
    with pytest.raises(BadInput, match="disagree"):
        claims_of(listed([0, 0]))


def test_a_count_too_long_for_the_precision_is_rounded_down(monkeypatch):
    monkeypatch.setattr(expert_counts, "_PLACES", 10**60)
    for n, extra in product((130, 140), range(8, 24)):
        count = extra * 2 ** (n - 4) + 1
        total = FINE.fsum([FINE.pow(FINE.div(ways, 2**n), count) for ways in expert_counts._at_most(n)])
        assert expert_counts._half_expected_maximum_below(n, count) <= mpq(n, 2) - mpq(total)


def test_a_count_may_be_any_power_within_the_limit():
    assert experts.read_count("2**10000") == 2**10_000
    assert experts.read_count("1^" + "9" * 5_000) == 1
    for count in ("2**10001", "999999999**" + "9" * 5_000, "0**10001"):
        with pytest.raises(BadInput, match="from 1 to"):
            experts.read_count(count)

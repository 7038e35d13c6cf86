"""The referees of matrix games, approachability and experts refuse what is false."""

from itertools import product

import gmpy2
import pytest
from gmpy2 import mpq

from verify.kernel.approach.referee import ApproachReferee
from verify.kernel.approach.replies import require_replies
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import root_above
from verify.kernel.solved import expert_counts, experts
from verify.kernel.solved.experts import ExpertsReplay
from verify.kernel.solved.matrix import MatrixReplay

PENNIES = {"kind": "matrix", "loss": [[0, 1], [1, 0]]}
EVEN, FIRST, SECOND = ["1/2", "1/2"], [1, 0], [0, 1]
FINE = gmpy2.context(precision=400)


def target(payoff=(((1,), (1,)), ((-1,), (-1,))), normals=((1,),), bounds=(0,)):
    return {
        "kind": "approach",
        "epsilon": "0",
        "payoff": [list(map(list, row)) for row in payoff],
        "target": {"normals": list(map(list, normals)), "bounds": list(bounds)},
    }


ALWAYS_ONE = [[[1], [1]], [[1], [1]]]


def turn(p, *multipliers):
    return {"p": p, "q": FIRST, "multipliers": list(multipliers)}


def apart(*multipliers):
    return {"q": FIRST, "multipliers": list(multipliers)}


def counted(count, rounds=3):
    return {"kind": "experts", "rounds": rounds, "count": count}


def listed(*advice):
    return {"kind": "experts", "rounds": 2, "experts": list(advice)}


def claims_of(statement, *records):
    replay = {"matrix": MatrixReplay, "experts": ExpertsReplay}.get(statement["kind"], ApproachReferee)(statement)
    for record in records:
        replay.read(record)
    return replay.close().claims


REFUSED = [
    ("no strategies", PENNIES),
    ("not optimal", PENNIES, {"row": FIRST, "column": EVEN}),
    *(("not a probability", PENNIES, {"row": x, "column": x}) for x in ([0, 0], [1, 1], ["3/2", "-1/2"])),
    ("first row has", {"kind": "matrix", "loss": [[0, 1], [1]]}),
    ("first row has", {"kind": "matrix", "loss": [[0], [1, 0]]}),
    ("same length", target([[[1], [1]], [[1]]])),
    ("one bound", target(bounds=[])),
    ("one bound", target(bounds=[0, 0])),
    ("one bound", target(normals=[[1, 1]])),
    ("one bound", target([[[1, 1]]])),
    ("no round", target()),
    ("nearest point", target(), turn(FIRST, "1/2")),
    ("nearest point", target(), turn(FIRST, 0)),
    ("nearest point", target(), turn(FIRST, "3/2")),
    ("nearest point", target(), turn(SECOND, -1)),
    ("nearest point", target(normals=[[1], [-1]], bounds=[0, 5]), turn(FIRST, 0, 0)),
    ("not safe", target(), turn(FIRST, 1), turn(["0.51", "0.49"], "1.02")),
    ("not safe", target([[[1], [1]], [[-1], [1]]]), turn(FIRST, 1), turn(SECOND, 0)),
    ("above the rate", target(ALWAYS_ONE, bounds=["-1.01"]), turn(FIRST, "2.01")),
    ("not separate", target(), apart(1)),
    ("not separate", target(), apart(0)),
    ("not separate", target(ALWAYS_ONE, bounds=[2]), apart(-1)),
    ("player's turn", target(ALWAYS_ONE), apart(1), turn(FIRST, 1)),
    *(("whole number from 1", counted(count)) for count in (0, "3/2")),
    *(("each expert", listed(x)) for x in ([0], [0, 0, 0], [0, "-1/2"], [0, "3/2"])),
]


def test_a_record_that_breaks_one_rule_is_refused():
    for cause, statement, *records in REFUSED:
        with pytest.raises(BadInput, match=cause):
            claims_of(statement, *records)


def test_the_honest_records_are_accepted():
    assert claims_of(PENNIES, {"row": EVEN, "column": EVEN})["value"] == "1/2"
    assert claims_of(target(), turn(FIRST, 1), turn(SECOND, 0))["distance_squared"] == "0"
    assert claims_of(target(ALWAYS_ONE), apart(1))["verdict"] == "refuted"
    assert claims_of(listed([0, 0], [1, 1]))["minimax_regret"] == "1/2"


def test_blackwells_referee_takes_only_distributions_and_only_in_turn():
    referee = ApproachReferee(target(ALWAYS_ONE))
    with pytest.raises(BadInput, match="on offer"):
        referee.settle(FIRST)
    assert referee.offer(FIRST)
    for weights in ([mpq(3, 2), mpq(-1, 2)], [mpq(1, 2), mpq(0)], [mpq(1), mpq(1)]):
        for move in (referee.offer, referee.settle, lambda q: referee.separate(q, [1])):
            with pytest.raises(BadInput):
                move(weights)
    referee.settle(FIRST)
    for early in (referee.close, lambda: referee.offer(FIRST)):
        with pytest.raises(BadInput):
            early()


def test_replies_must_cover_the_simplex_and_stay_in_the_target():
    safe, stay = {"replies": [FIRST, SECOND]}, {"replies": [FIRST, FIRST]}
    split = [0, 1, "1/2"]
    require_replies([[[0, 1], [-1, 0]]], [safe])
    for cause, matrix, steps in [
        ("may leave", [[0, 1], [mpq(-1, 2), 0]], [safe]),
        ("may leave", [[1, -1], [0, 0]], [split, stay, stay]),
        ("may leave", [[-1, 1], [0, 0]], [split, stay, stay]),
        ("left over", [[0, 0], [0, 0]], [split, stay]),
        ("more steps", [[0, 0], [0, 0]], [stay, stay]),
        *(("inside an edge", [[0, 0], [0, 0]], [x, stay, stay]) for x in ([0, 0, "1/2"], [0, 1, 0], [0, 1, 1])),
    ]:
        with pytest.raises(BadInput, match=cause):
            require_replies([matrix], steps)


def test_square_roots_are_rounded_up():
    for square in (mpq(2), 1 + mpq(1, 10**40)):
        assert root_above(square) ** 2 >= square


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

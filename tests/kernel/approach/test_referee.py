"""The referee of Blackwell's game refuses what is false, and shows only what it accepted."""

import pytest
from gmpy2 import mpq

from verify.kernel.approach.referee import ApproachReferee
from verify.kernel.approach.replies import require_replies
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import root_above

FIRST, SECOND = [1, 0], [0, 1]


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


def claims_of(statement, *records):
    replay = ApproachReferee(statement)
    for record in records:
        replay.read(record)
    return replay.close().claims


MALFORMED = [
    ("same length", target([[[1], [1]], [[1]]])),
    ("one bound", target(bounds=[])),
    ("one bound", target(bounds=[0, 0])),
    ("one bound", target(normals=[[1, 1]])),
    ("one bound", target([[[1, 1]]])),
    ("no round", target()),
    ("is missing", target(), {"p": FIRST, "q": FIRST}),
    ("not a number", target(), turn(FIRST, "one")),
    ("at least 2 entries", target(), turn([1], 1)),
]
FALSE = [
    ("not a probability", target(), turn([1, 1], 1)),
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
    assert claims_of(target(), turn(FIRST, 1), turn(SECOND, 0))["distance_squared"] == "0"
    assert claims_of(target(ALWAYS_ONE), apart(1))["verdict"] == "refuted"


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
        with pytest.raises(FalseRecord, match=cause):
            require_replies([matrix], steps)


def test_square_roots_are_rounded_up():
    for square in (mpq(2), 1 + mpq(1, 10**40)):
        assert root_above(square) ** 2 >= square


def test_an_observer_hears_each_finished_round_and_no_other():
    referee, heard = ApproachReferee(target(ALWAYS_ONE, bounds=["-1/2"])), []
    referee.watch(lambda: heard.append((referee.t, referee.gap_squared)))
    referee.read(turn(FIRST, "3/2"))
    assert heard == [(1, mpq(9, 4))]
    with pytest.raises(FalseRecord, match="no round has been settled"):
        referee.project([mpq(3, 2)])

    referee = ApproachReferee(target(ALWAYS_ONE, bounds=[-2]))
    referee.watch(lambda: heard.append("above the rate"))
    referee.offer(FIRST)
    referee.settle(FIRST)
    assert not referee.project([3]) and referee.last_round is None and len(heard) == 1


def test_a_preview_leaves_the_offer_as_it_was():
    referee = ApproachReferee(target())
    referee.read(turn(FIRST, 1))
    assert referee.is_safe(SECOND) and referee.offered is None
    assert referee.offer(SECOND) and not referee.is_safe(FIRST) and referee.offered == (0, 1)
    assert not referee.offer(FIRST) and referee.offered is None


def test_the_record_of_a_round_is_what_was_accepted_whatever_the_player_does_with_its_lists():
    referee, p, q, multipliers = ApproachReferee(target()), [1, 0], [0, 1], [1]
    referee.offer(p)
    p.reverse()
    referee.settle(q)
    q.reverse()
    referee.project(multipliers)
    multipliers.clear()
    assert referee.last_round.record() == {"p": ["1", "0"], "q": ["0", "1"], "multipliers": ["1"]}
    for name in ("t", "total", "normal", "limit", "offered", "last_round", "separation"):
        with pytest.raises(AttributeError):
            setattr(referee, name, None)

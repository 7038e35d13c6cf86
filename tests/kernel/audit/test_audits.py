"""An audit finds evidence only by fair bets without debt, and a comparison rounds its interval outward."""

import gmpy2
import pytest
from gmpy2 import mpq

from verify.kernel.audit.comparison import ComparisonReplay, error_bound
from verify.kernel.audit.replay import AuditReplay
from verify.kernel.errors import BadInput, FalseRecord

THREE = ["a", "b", "c"]
CERTAIN = ["0", "0", "1"]
NOT_FORECASTS = (["-1e-18", "1e-18", "1"], ["0", "0", "1/2"], ["0", "1", "1"])


def audit(move="0", lag=1, alpha="1/2", **keys):
    game = {"kind": "continuous", "outcomes": ["0", "1"], "epsilon": "0", "max_open": 1, "given": ["g"], "groups": []}
    game |= {"as_given": False, "sceptic": {"move": move}} | keys
    return {"kind": "audit", "alpha": alpha, "lag": lag, "game": game}


def late(share):
    return audit(sceptic={"bettors": [{"family": "late", "outcome": 1, "share": share, "stakes": [1]}]})


def opening(bet=1, p="1/2"):
    return {"id": bet, "p": p}


def outcome(bet=1, y=1):
    return {"id": bet, "y": y}


COMPARE = {"kind": "compare", "alpha": "1/20", "outcomes": THREE, "given": ["f", "g"]}


def pair(first=CERTAIN, second=CERTAIN, y=0):
    return {"id": 1, "given": [first, second], "y": y}


def replayed(statement, *records):
    replay = (AuditReplay if statement["kind"] == "audit" else ComparisonReplay)(statement)
    for record in records:
        replay.read(record)
    return replay


REFUSED = [
    *(("above 0 and below 1", audit(alpha=alpha)) for alpha in ("0", "1")),
    *(("max_risk", audit(sceptic={"move": "0", "max_risk": share})) for share in ("0", "1")),
    ("no forecast to audit", audit(given=[])),
    *(("a share must", late(share)) for share in ("0", "2")),
    ("cannot begin", audit(), opening(), opening(2)),
    ("cannot begin", audit(lag=2), {"batch": 2}, opening(), {"batch": 1}),
    ("cannot begin", audit(sceptic={"move": "0", "invariant": "n < 2"}), opening() | outcome(), {"batch": 1}),
    ("follows a foul", audit("1"), opening(), opening(2)),
    ("lag still hides", audit(lag=2), opening(), outcome(), opening(2)),
    ("open already", audit(lag=2), opening(), opening()),
    *(("not a distribution", audit(outcomes=THREE), opening(p=p)) for p in NOT_FORECASTS),
    ("not waiting", audit(), opening() | outcome(), outcome()),
    ("not waiting", audit("n - 1", lag=2), opening(), opening(2), outcome()),
    ("not all forecast", audit(), {"batch": 2}, opening(), outcome()),
    ("half forecast", audit(lag=2), opening(), {"batch": 2}, opening(2), outcome()),
    ("not one of", audit(), opening(), outcome(y=-1)),
    ("no row", COMPARE),
    ("not one of", COMPARE, pair(y=-1)),
    ("needs an outcome", COMPARE, pair(y=None)),
    *(("two probability", COMPARE, row) for p in NOT_FORECASTS for row in (pair(first=p), pair(second=p))),
]


def test_a_record_that_breaks_one_rule_is_refused():
    for cause, statement, *records in REFUSED:
        with pytest.raises(BadInput, match=cause):
            replayed(statement, *records).close()


def test_an_unfair_bet_or_a_debt_is_a_foul():
    for kind, statement, *records in [
        ("illegal", audit("1e-40"), opening()),
        ("invariant", audit(sceptic={"move": "0", "invariant": "n < 1"}), opening()),
        ("debt", audit("(2 + 1e-30) * (y - p)"), opening()),
        ("debt", audit("(y - p) / 2 if n > 1 else 2 * (y - p)"), opening() | outcome(y=0), opening()),
        ("debt", audit("3 * (y - p)", lag=2), opening(), opening(2)),
        ("debt", audit("3 * (y - p)"), {"batch": 2}, opening(), opening(2)),
    ]:
        claims = replayed(statement, *records).close().claims
        assert (claims["verdict"], claims["forecasters"][0]["foul"]["kind"]) == ("refuted", kind)


def test_evidence_needs_the_whole_threshold():
    won = opening() | outcome()
    assert replayed(audit("2 * (y - p)"), won).close().word == "evidence"
    assert replayed(audit("(2 - 1e-60) * (y - p)"), won).close().word == "no-evidence"
    assert replayed(audit("2 * (y - p)", given=["f", "g"]), won).close().word == "no-evidence"


def test_a_cancelled_or_open_bet_counts_at_its_worst():
    for records in ([opening()], [opening(), outcome(y=None)]):
        assert replayed(audit("y - p"), *records).referee.assured_capital() == 0.5


def test_the_error_bound_is_rounded_up():
    fine = gmpy2.context(precision=400)
    for variance in range(8):
        assert error_bound(mpq(variance), mpq(1, 20)) ** 2 >= mpq(fine.log(400 * (variance + 1))) * (variance + 1)


def test_a_comparison_rounds_ranges_up_and_losses_down():
    replay = replayed(COMPARE, pair(["1/7", "0", "6/7"]))
    assert replay._batch_range > mpq(4, 7) * 10**36
    assert replay._losses[0] < mpq(72, 49) * 10**36


@pytest.mark.parametrize(
    ("kind", "statement", "records"),
    [
        (FalseRecord, audit(lag=2), [opening(), outcome(), opening(2)]),
        (FalseRecord, audit(), [opening(), opening(2)]),
        (FalseRecord, audit(lag=None), [opening(), opening(2)]),
        (FalseRecord, audit(), [outcome()]),
        (FalseRecord, COMPARE, [pair(first=NOT_FORECASTS[1])]),
        (BadInput, audit(), [{"batch": 0}]),
        (BadInput, audit(), [opening(p=0.5)]),
        (BadInput, audit(lag=1_001), []),
        (BadInput, COMPARE, [pair(y=None)]),
    ],
)
def test_a_false_record_is_told_from_a_malformed_one(kind, statement, records):
    with pytest.raises(BadInput) as raised:
        replayed(statement, *records)
    assert raised.type is kind

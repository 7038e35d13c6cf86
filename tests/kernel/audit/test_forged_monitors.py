"""Logs of a Monitor that break a rule of docs/monitor-format.md."""

import io
import json

import pytest

from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput

GAME = {
    "kind": "continuous",
    "outcomes": ["0", "1"],
    "epsilon": "1/1000",
    "max_open": 2,
    "given": ["forecast"],
    "groups": [],
    "as_given": False,
    "sceptic": {"bettors": [{"family": "late", "stakes": [512], "outcome": 1, "share": "1"}]},
}
ROW, MISS, RESTART = {"id": 1, "p": "1/2", "y": 1}, {"id": 1, "p": "0", "y": 1}, {"restart": 2}
A, B, C = ({"id": name, "p": "1/2"} for name in "abc")
LABEL = {"id": "a", "y": 1}


def replayed(records, version=2, **terms):
    statement = {"kind": "audit", "alpha": "1/20", "lag": None, "game": GAME, **terms}
    header = {"format": "verify-certificate", "version": version, "statement": statement}
    certificate = Certificate(io.BytesIO(json.dumps(header).encode()))
    for record in records:
        certificate.replay.read(record)
    return certificate


@pytest.mark.parametrize(
    ("records", "terms", "cause"),
    [
        ([ROW, RESTART], {"version": 1}, "not part of format 1"),
        ([], {"version": 1, "independent": True}, "not part of format 1"),
        ([], {"version": 1, "rounded_to": "1/100"}, "not part of format 1"),
        ([ROW, RESTART], {"lag": 1}, "only a Monitor"),
        ([], {"lag": 1, "independent": True}, "independent"),
        ([ROW, RESTART], {"game": GAME | {"given": ["a", "b"]}}, "only a Monitor"),
        ([], {"game": GAME | {"given": ["a", "b"]}, "independent": True}, "one forecaster"),
        ([], {"independent": 1}, "independent"),
        ([], {"rounded_to": "-1/100"}, "rounded_to"),
        ([RESTART], {}, "a run with a forecast"),
        ([A, RESTART, LABEL, {"restart": 3}], {}, "a run with a forecast"),
        ([ROW, {"restart": 3}], {}, "the next run"),
        ([ROW, RESTART, ROW, RESTART], {}, "the next run"),
        ([ROW, RESTART | {"alpha": "1/2"}], {}, "alpha"),
        *[
            (records, {"independent": is_independent}, cause)
            for is_independent in (False, True)
            for records, cause in [
                ([A, RESTART, A], "open already"),
                ([A, RESTART, LABEL, LABEL], "not waiting"),
                ([A, RESTART, {"id": "a", "y": 2}], "not one of the game's"),
                ([A, B, RESTART, C], "max_open"),
                ([A, LABEL, LABEL], "not waiting"),
                ([A, {"id": "a", "y": None}, LABEL], "not waiting"),
                ([{"id": 1, "p": "3/2"}], "not a distribution"),
            ]
        ],
    ],
)
def test_a_forged_record_is_refused(records, terms, cause):
    with pytest.raises(BadInput, match=cause):
        replayed(records, **terms)


@pytest.mark.parametrize(
    ("played", "claimed"),
    [
        (([MISS, RESTART], {}), ([ROW, RESTART], {})),  # an alarm is hidden
        (([ROW, RESTART], {}), ([], {})),  # a run is hidden
        (([MISS, RESTART], {}), ([MISS], {})),  # an old alarm is passed off as new
        (([ROW, A], {}), ([ROW, A], {"independent": True})),  # an open bet is not paid for
        (([MISS], {"rounded_to": "1/100"}), ([MISS], {})),  # a rounded 0 is taken as exact
    ],
)
def test_the_claims_of_another_play_are_refused(played, claimed):
    certificate, other = (replayed(records, **terms) for records, terms in (played, claimed))
    assert certificate.close({"claims": certificate.replay.close().claims}, [])
    with pytest.raises(BadInput, match="is claimed to be"):
        certificate.close({"claims": other.replay.close().claims}, [])

"""What a referee offers to code outside it: an observer, a preview and a snapshot."""

import copy

import pytest
from gmpy2 import mpq

from verify.kernel.audit.replay import AuditReplay
from verify.kernel.betting.protocol import Facts, Foul
from verify.kernel.exact.numbers import GRID
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.replay import RoundReplay

HALF = (GRID // 2, GRID // 2)
LEARNING = {"move": "m * (y - p) / 16", "state": {"m": 1}, "update": {"m": "m + y"}}
ACCOUNTS = {"accounts": [{"family": "calibrate", "outcome": 1, "group": None, "cells": 2, "stakes": [9], "share": 1}]}
BETTORS = {"bettors": [{"family": "wave", "outcome": 1, "cells": 2, "prior": 1, "share": 1}]}


def game(sceptic=LEARNING, **keys):
    plain = {"kind": "continuous", "outcomes": ["0", "1"], "epsilon": "1", "max_open": 2, "given": [], "groups": []}
    return plain | {"as_given": False, "sceptic": sceptic} | keys


def audit(sceptic, lag):
    return {"kind": "audit", "alpha": "1/20", "lag": lag, "game": game(sceptic, given=["g"])}


STATEMENTS = [
    game(),
    game(ACCOUNTS),
    game(kind="randomized", diameter=None, schedule="harmonic"),
    *(audit(sceptic, lag) for sceptic in (LEARNING, BETTORS) for lag in (2, None)),
]
EARLIER = [{"id": 1, "p": "0.3"}, {"id": 2, "p": "0.4"}, {"id": 1, "y": 1}]
LATER = [{"id": 3, "p": "0.3"}, {"id": 2, "y": None}, {"id": 3, "y": 1}]


def replay_of(statement):
    return (AuditReplay if statement["kind"] == "audit" else RoundReplay)(statement)


def read(replay, records):
    for record in records:
        replay.read(dict(record))
    return replay


@pytest.mark.parametrize("statement", STATEMENTS)
def test_an_observer_sees_each_settled_bet_once_it_counts(statement):
    replay, seen = replay_of(statement), []
    replay.referee.watch(
        lambda bet, y: seen.append((bet.id, mpq(bet.forecast[1], GRID), y, replay.referee.scores.rows))
    )
    read(replay, EARLIER + LATER)
    assert seen == [(1, mpq(3, 10), 1, 1), (2, mpq(2, 5), None, 1), (3, mpq(3, 10), 1, 2)]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_restored_referee_comes_to_the_same_claims(statement):
    first, second = read(replay_of(statement), EARLIER), replay_of(statement)
    second.referee.restore(copy.deepcopy(first.referee.snapshot()))
    assert read(second, LATER).close().claims == read(first, LATER).close().claims


def test_a_preview_judges_as_the_referee_would_and_plays_nothing():
    referee = ContinuousReferee(game({"move": "3/2 * (y - p)"}))
    before, preview = referee.close().claims, referee.preview(Facts())
    assert preview.offer(HALF) and not preview.offer((4 * GRID // 5, GRID // 5))
    assert referee.close().claims == before
    referee.announce(1, Facts())
    assert referee.gains_at(HALF) == preview.gains_at(HALF)


def test_a_foul_in_a_preview_does_not_end_the_game():
    referee = ContinuousReferee(game({"move": "1"}))
    with pytest.raises(Foul, match="illegal"):
        referee.preview(Facts()).offer(HALF)
    assert referee.foul is None


@pytest.mark.parametrize("name", ["capital", "n", "foul", "open_bets", "scores"])
def test_the_position_cannot_be_assigned_to(name):
    with pytest.raises(AttributeError):
        setattr(ContinuousReferee(game()), name, 0)

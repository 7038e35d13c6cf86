"""Shipped Sceptics as audits play them, so that none can risk debt. docs/audits.md gives the reasons."""

from collections.abc import Sequence
from typing import Any

from gmpy2 import mpq

from verify.kernel.betting.game import Game

_FIXED = 10**6  # a precision so high that the parameter does not move
_MAX_STAKE = 2**32  # it binds only at probabilities within 2**-32 of 0 or 1
_MAX_RISK = "1/2"
_RISKS = (10, 36, 120, 360, 920)  # in 1024ths of a bettor's money


def standard_auditor(game: Game, version: int) -> dict[str, Any]:
    """The standard Sceptic's entry in an audit's statement, in that version of the format."""
    return _bettors(game) if version == 1 else _bettors(game) | {"max_stake": _MAX_STAKE}


def within_its_means(sceptic: dict[str, Any], version: int) -> dict[str, Any]:
    """The entry for formulas or accounts. Invariants and reports are about bets that are played in full, so they go."""
    if version == 1:
        return sceptic
    bets = {key: value for key, value in sceptic.items() if key not in ("invariant", "report")}
    return bets | {"max_risk": _MAX_RISK}


def _bettors(game: Game) -> dict[str, Any]:
    def logistic(priors: list[int], group: int | None = None, pooled: bool = False) -> dict[str, Any]:
        return {"family": "logistic", "priors": priors, "group": group, "pooled": pooled}

    if game.range:
        return _bettors_on_a_mean(game)
    weighted: list[tuple[Any, dict[str, Any]]] = [
        (4, logistic([_FIXED, 2])),
        (4, logistic([6, _FIXED])),
        (5, logistic([8, 8])),
        (1, {"family": "wave", "cells": 5, "prior": 3}),
        (1, {"family": "wave", "cells": 12, "prior": 3}),
        (3, {"family": "late", "stakes": [-512, -160, 160, 512]}),
    ]
    for group in range(len(game.groups)):
        share = mpq(2, len(game.groups))
        weighted += [(share, logistic([16, 3], group)), (share, logistic([_FIXED, 12], group, pooled=True))]
    return _with_shares(weighted, game)


def _bettors_on_a_mean(game: Game) -> dict[str, Any]:
    """The best stake depends on the outcomes' variance, which is not known, so each of several risks has a bettor."""

    def risking(risks: Sequence[int], group: int | None = None, contrast: bool = False) -> list[dict[str, Any]]:
        signed = [sign * risk for risk in risks for sign in (1, -1)]
        return [{"family": "risk", "risk": risk, "contrast": contrast, "group": group} for risk in signed]

    weighted: list[tuple[Any, dict[str, Any]]] = [
        *((2, bettor) for bettor in risking(_RISKS)),
        *((1, bettor) for bettor in risking(_RISKS[1:], contrast=True)),
        (2, {"family": "logistic", "priors": [8, 8], "group": None, "pooled": False}),
        (1, {"family": "wave", "cells": 12, "prior": 1}),
        (5, {"family": "late", "stakes": [-1000, -300, 300, 1000]}),
    ]
    for group in range(len(game.groups)):
        weighted += [(mpq(2, len(game.groups)), bettor) for bettor in risking(_RISKS[2:], group)]
    return _with_shares(weighted, game)


def _with_shares(weighted: Sequence[tuple[Any, dict[str, Any]]], game: Game) -> dict[str, Any]:
    outcomes = [1] if len(game.outcomes) == 2 else range(len(game.outcomes))
    total = mpq(sum(weight for weight, _ in weighted) * len(outcomes))
    return {"bettors": [x | {"outcome": w, "share": str(weight / total)} for w in outcomes for weight, x in weighted]}

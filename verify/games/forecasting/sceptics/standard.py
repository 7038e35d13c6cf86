"""The standard Sceptic: who gets which share of the capital. docs/sceptics.md gives the reasons."""

from typing import Any

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.exact.numbers import Rational
from verify.kernel.families.accounts import STAKE

_FOLLOW, _RECALIBRATE, _CALIBRATE = mpq(3, 8), mpq(9, 16), mpq(1, 16)
_CELLS = (4, 16)
_STAKES = [STAKE // 2, STAKE // 8]
# Precisions of the slope and the shift. A group sees few rows, so its slope starts nearly fixed.
_PRIORS, _GROUP_PRIORS = [4, 4], [32, 4]


def standard(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    fields.table(settings, [], ["use"])
    outcomes = [1] if len(game.outcomes) == 2 else range(len(game.outcomes))
    given, scopes = range(len(game.given)), [None, *range(len(game.groups))]
    accounts: list[dict[str, Any]] = [
        {"family": "follow", "given": i, "share": str(_FOLLOW / len(given))} for i in given
    ]
    # Rows without a given forecast are rare where there is a column of them, and all rows otherwise.
    shares: dict[int | None, Rational] = {i: _RECALIBRATE * 7 / 8 / len(given) for i in given}
    shares[None] = _RECALIBRATE / 8 if given else _RECALIBRATE + _FOLLOW
    for outcome in outcomes:
        for source, share in shares.items():
            stages = [
                {
                    "group": group,
                    "share": str(share / len(outcomes) / len(scopes)),
                    "priors": [4, 1] if source is None else _PRIORS if group is None else _GROUP_PRIORS,
                }
                for group in scopes
            ]
            accounts.append({"family": "recalibrate", "given": source, "outcome": outcome, "stages": stages})
        share = _CALIBRATE / len(outcomes) / len(scopes) / len(_CELLS)
        accounts += [
            {"family": "calibrate", "outcome": outcome, "group": group, "cells": cells}
            | {"stakes": _STAKES, "share": str(share)}
            for group in scopes
            for cells in _CELLS
        ]
    return {"accounts": accounts}

"""The portfolio, which is the standard Sceptic of format 1: who gets which share of the capital."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from gmpy2 import mpq

from verify.games.forecasting.sceptics.settings import NoSettings
from verify.kernel.betting.game import Game
from verify.kernel.exact.numbers import Rational
from verify.kernel.families.accounts import STAKE
from verify.runs.spec_model import read_keys

Account: TypeAlias = dict[str, object]  # as a statement lists it

# Each family's share of the capital.
_FOLLOW, _RECALIBRATE, _CALIBRATE = mpq(3, 8), mpq(9, 16), mpq(1, 16)
_CELLS = (4, 16)
_STAKES = [STAKE // 2, STAKE // 8]
# Precisions of the slope and the shift. A group sees few rows, so its slope starts nearly fixed.
_PRIORS, _GROUP_PRIORS = [4, 4], [32, 4]
_PRIORS_WITHOUT_FORECAST = [4, 1]


def portfolio(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    """Accounts that follow each given forecast, recalibrate it, and test calibration. Their shares sum to 1."""
    read_keys(NoSettings, settings)
    outcomes = [1] if len(game.outcomes) == 2 else range(len(game.outcomes))
    given = range(len(game.given))
    groups = [None, *range(len(game.groups))]  # None stands for all rows
    accounts: list[Account] = [{"family": "follow", "given": i, "share": str(_FOLLOW / len(given))} for i in given]
    # Rows without a given forecast are rare where there is a column of them, and all rows otherwise.
    shares: dict[int | None, Rational] = {i: _RECALIBRATE * 7 / 8 / len(given) for i in given}
    shares[None] = _RECALIBRATE / 8 if given else _RECALIBRATE + _FOLLOW
    for outcome in outcomes:
        accounts += [_recalibrating(i, outcome, groups, share / len(outcomes)) for i, share in shares.items()]
        accounts += _calibrating(outcome, groups, _CALIBRATE / len(outcomes))
    return {"accounts": accounts}


def _recalibrating(given: int | None, outcome: int, groups: Sequence[int | None], share: Rational) -> Account:
    """An account with a stage for each group column, which split the share equally."""
    stages = [{"group": group, "share": str(share / len(groups)), "priors": _priors(given, group)} for group in groups]
    return {"family": "recalibrate", "given": given, "outcome": outcome, "stages": stages}


def _priors(given: int | None, group: int | None) -> list[int]:
    if given is None:
        return _PRIORS_WITHOUT_FORECAST
    return _PRIORS if group is None else _GROUP_PRIORS


def _calibrating(outcome: int, groups: Sequence[int | None], share: Rational) -> list[Account]:
    """An account for each group column and each width of bump, which split the share equally."""
    each = str(share / len(groups) / len(_CELLS))
    return [
        {"family": "calibrate", "outcome": outcome, "group": group, "cells": cells, "stakes": _STAKES, "share": each}
        for group in groups
        for cells in _CELLS
    ]

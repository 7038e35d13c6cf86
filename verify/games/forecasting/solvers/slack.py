"""How much of the slack a solver should aim to use. The referee alone says how much it may."""

from typing import TypeAlias

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.kernel.forecasting.continuous import ContinuousReferee, Preview
from verify.kernel.forecasting.randomized import RandomizedReferee
from verify.kernel.forecasting.rules import tally_unit

Judge: TypeAlias = ContinuousReferee | Preview  # what a solver offers its forecasts to


def room(judge: Judge) -> Rational:
    """A gain that is sure to be allowed in this round of the continuous game."""
    game, unit = judge.game, tally_unit(judge.game.epsilon)
    allowance = game.epsilon * judge.n / (judge.n + 1) // unit * unit
    return max(mpq(0), allowance - judge.slack_used) * game.opening_slots


def fair_share(judge: Judge) -> Rational:
    """A gain that leaves slack for every later round."""
    parts = 4 * judge.n + 32
    if not isinstance(judge, RandomizedReferee):
        return room(judge) / parts
    allowance, unit = judge.schedule()
    share = (allowance - judge.slack_used) / (parts if judge.game.schedule == "harmonic" else 2)
    return max(share, unit) * judge.game.opening_slots

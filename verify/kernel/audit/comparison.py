"""Compares two forecasters' Brier scores, with an interval that holds at every stopping time.

Given the two forecasts, a row's difference in loss has a known range, and a batch's has at most the sum r of
those. By Hoeffding's lemma, exp(λ·error - λ²·Σr²/8) has mean at most 1, and so has its mean over a normal λ.
"""

from collections.abc import Callable
from typing import NamedTuple

import gmpy2
from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.audit.replay import read_alpha
from verify.kernel.betting.game import read_outcomes
from verify.kernel.betting.protocol import is_distribution, require_outcome
from verify.kernel.betting.round_records import read_forecast, read_outcome
from verify.kernel.betting.scores import brier_loss
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.referee import Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

_UP = gmpy2.context(precision=64, round=gmpy2.RoundUp)
_UNIT = GRID**2


def error_bound(variance: Rational, alpha: Rational) -> Rational:
    """With chance 1 - alpha, a total error with this variance proxy never passes √((V + 1)·ln((V + 1)/alpha²))."""
    ratio = (variance + 1) / alpha**2
    square = mpq(_UP.log(_UP.div(ratio.numerator, ratio.denominator))) * (variance + 1)
    return mpq(_UP.sqrt(_UP.div(square.numerator, square.denominator)))


class Interval(NamedTuple):
    """The first forecaster's mean loss less the second's, between bounds on its expected value."""

    low: Rational
    difference: Rational
    high: Rational


class ComparisonReplay:
    """The referee of a comparison: it totals both losses, and the ranges that their difference could have had."""

    def __init__(self, statement: Statement, _ask_solver: object = None) -> None:
        self.statement = fields.table(statement, ["kind", "alpha", "outcomes", "given"])
        self.alpha, self.size = read_alpha(statement["alpha"]), len(read_outcomes(statement["outcomes"]))
        self.names = fields.names(statement["given"], 2, 2)
        self._rows = self._times = self._squared_ranges = self._batch_range = 0
        self._losses = [0, 0]
        self._observers: list[Callable[[], None]] = []

    def watch(self, observer: Callable[[], None]) -> None:
        """Call it after each row from now on."""
        self._observers.append(observer)

    def read(self, record: Record) -> None:
        """`same_time` says that the row belongs to the batch of the one before."""
        fields.table(record, ["id", "given", "y"], ["same_time"])
        first, second = (read_forecast(value, self.size) for value in fields.sequence(record["given"], 2, 2))
        y = read_outcome(record["y"])
        require_outcome(y, self.size)
        if y is None or not (is_distribution(first) and is_distribution(second)):
            refusal = BadInput if y is None else FalseRecord
            raise refusal("a row needs an outcome and two probability distributions")
        if not (fields.flag(record.get("same_time", False)) and self._rows):
            self._squared_ranges, self._batch_range = self._squared_ranges + self._batch_range**2, 0
            self._times += 1
        differences = [brier_loss(first, w) - brier_loss(second, w) for w in range(self.size)]
        self._batch_range -= (min(differences) - max(differences)) // 1
        self._losses = [total + brier_loss(p, y) // 1 for total, p in zip(self._losses, (first, second), strict=True)]
        self._rows += 1
        for observer in self._observers:
            observer()

    def interval(self) -> Interval:
        """The interval so far. One more unit covers the rounding of the losses."""
        variance = mpq(self._squared_ranges + self._batch_range**2, 4 * _UNIT**2)
        radius = error_bound(variance, self.alpha) / self._rows + mpq(1, _UNIT)
        difference = mpq(self._losses[0] - self._losses[1], self._rows * _UNIT)
        return Interval(difference - radius, difference, difference + radius)

    def close(self) -> Verdict:
        if not self._rows:
            raise BadInput("no row has an outcome and both forecasts")
        low, difference, high = self.interval()
        claims = {"verdict": "compared", "rows": self._rows, "times": self._times, "difference": str(difference)}
        claims["briers"] = [str(mpq(loss, self._rows * _UNIT)) for loss in self._losses]
        better = self.names[0] if high < 0 else self.names[1] if low > 0 else None
        return pronounce(self.statement, claims | {"interval": [str(low), str(high)], "better": better})

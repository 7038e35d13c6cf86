"""The referee of an audit of a table, whose batches may be as large as they are because of their outcomes.

Every row of a batch weighs 1/M, where M is the size of the largest batch that has ended, or 1. So M is known before the
batch begins. A larger batch counts only its M lowest gains. Those sum to no more than its first M do, whichever rows
came first. So the capital has mean at most 1 whether a batch's rows are fixed in advance or come one by one.
"""

from bisect import insort
from dataclasses import dataclass
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.audit.referee import AuditReferee, Batch
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import BetId, Forecast, Gains, OpenBet
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import Rational, Scaled

_ONE = ["1", "0"]  # as a mantissa and an exponent


class Rounding(NamedTuple):
    """How far above the one that was read an outcome's true probability may be."""

    everywhere: Rational
    at_zero: Rational

    @classmethod
    def read(cls, value: object) -> "Rounding":
        everywhere, at_zero = map(fields.number, fields.sequence(value, 2, 2))
        if not 0 <= everywhere <= at_zero <= 1:
            raise BadInput("a forecaster's margins must be in ascending order, from 0 to 1")
        return cls(everywhere, at_zero)


class _Lowest:
    """The sum of so many of the lowest numbers that it has been given."""

    def __init__(self, count: int) -> None:
        self._count, self._kept = count, list[Scaled]()
        self._total: Scaled = 0

    def with_another(self, number: Scaled) -> Scaled:
        insort(self._kept, number)
        self._total += number
        if len(self._kept) > self._count:
            self._total -= self._kept.pop()
        return self._total


@dataclass(slots=True, eq=False, kw_only=True)
class _LargerBatch(Batch):
    """One that has more than M rows."""

    lowest_gains: _Lowest
    lowest_worsts: _Lowest


class TableReferee(AuditReferee):
    """Weighs the rows as above, and prices each bet at the end of the rounding that is worst for it."""

    def __init__(self, game: Game, lag: int, threshold: Rational, rounding: Rounding) -> None:
        super().__init__(game, lag, threshold)
        self._rounding, self._largest_ended = rounding, 1
        self.undecided: str | None = None  # why no evidence is claimed, whatever the capital

    def claims(self) -> dict[str, object]:
        claims = super().claims() | {"is_refuted": self.is_refuted, "undecided": self.undecided}
        if self.undecided is not None:
            capital = _ONE if self.assured_capital() > 1 else claims["capital"]
            claims |= {"first_crossing": None, "capital": capital, "max_capital": _ONE}
        return claims

    @property
    def is_refuted(self) -> bool:
        """Whether something has happened whose probability was exactly 0."""
        return bool(self._now.impossible) and not self._rounding.at_zero and self.undecided is None

    @property
    def first_crossing(self) -> BetId | None:
        return self._now.first_crossing if self.undecided is None else None

    def _new_batch(self, number: int, size: int, shares: int) -> Batch:
        slots = self._largest_ended
        terms = number, size, self.assured_capital(), slots * shares * self._sceptic.scale, size, size
        if size <= slots:
            return Batch(*terms)
        return _LargerBatch(*terms, lowest_gains=_Lowest(slots), lowest_worsts=_Lowest(slots))

    def _priced(self, p: Forecast, gains: Gains, worst: Scaled, batch: Batch) -> tuple[Gains, Scaled]:
        """The bet pays for what it could gain by the rounding, and is cut down so that it can afford to."""
        everywhere, at_zero = self._rounding
        if not everywhere and (not at_zero or all(p)):
            return gains, worst
        price = sum([(everywhere if said else at_zero) * (gain - worst) for said, gain in zip(p, gains, strict=True)])
        if not price:
            return gains, worst
        means = self._sceptic.scale * (1 if self._sceptic.stakes_shares else mpq(batch.free))
        share = means / (means + price)
        return tuple([(gain - price) * share for gain in gains]), (worst - price) * share

    def _worst_with(self, batch: Batch, worst: Scaled) -> Scaled:
        if isinstance(batch, _LargerBatch):
            return batch.lowest_worsts.with_another(worst)
        return batch.worst + worst

    def _won_with(self, batch: Batch, gain: Scaled) -> Scaled:
        if isinstance(batch, _LargerBatch):
            return batch.lowest_gains.with_another(gain)
        return batch.won + gain

    def _cancel(self, bet: OpenBet) -> None:
        self._sceptic.settle(bet.placed, bet.forecast, bet.gains, None)

    def _note_impossible(self, bet: BetId) -> None:
        self._now.impossible.append(bet)
        if not self._rounding.at_zero:
            self._note_crossing(bet)

    def _pay(self, batch: Batch) -> None:
        super()._pay(batch)
        self._largest_ended = max(self._largest_ended, batch.size)

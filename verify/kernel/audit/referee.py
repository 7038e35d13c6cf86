"""The referee of an audit of one forecaster.

    Sceptic's capital starts at 1. For each batch of rows:
        Sceptic sees each forecast and bets. The bet must be fair or worse, and must not risk debt      open
        Reality gives the outcomes, and the capital changes by the mean gain                            settle

If the forecasts are true, the capital has mean at most 1, and ever reaches 1/a with chance at most a (Ville).
Up to `lag` batches are open at once, each with that share of the weight, and they count at their worst.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Final, TypeAlias

import gmpy2
from gmpy2 import mpfr, mpq

from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import (
    AnySceptic,
    BetId,
    Facts,
    Forecast,
    Foul,
    Gains,
    Observer,
    OpenBet,
    Outcome,
    Refutation,
    at_outcome,
    is_distribution,
    new_record,
    require_outcome,
)
from verify.kernel.betting.scores import Scores
from verify.kernel.betting.snapshots import Snapshot, in_snapshots
from verify.kernel.errors import BadInput, FalseRecord, at, quoted
from verify.kernel.exact.numbers import CUT_BITS, Rational, Scaled
from verify.kernel.families.auditor import Auditor
from verify.kernel.forecasting.rules import audit_test
from verify.kernel.forecasting.sceptics import read_sceptic

Capital: TypeAlias = mpfr  # a mantissa and an exponent, always rounded against the evidence
DOWN = gmpy2.context(precision=CUT_BITS, round=gmpy2.RoundDown, trap_overflow=True, trap_underflow=True)
_ZERO, _ONE = mpfr(0), mpfr(1)


@in_snapshots
@dataclass(slots=True, eq=False)
class Batch:
    """Rows that share a time: all are bet on before any of their outcomes is shown."""

    number: int
    size: int
    free: Capital  # what Sceptic was sure to have when the batch began
    divisor: int  # turns a sum of gains into their weighted mean
    unopened: int
    unsettled: int
    won: Scaled = 0  # the sum of the settled bets' gains
    worst: Scaled = 0  # the sum of all its bets' lowest gains
    risk: Capital | Rational = _ZERO  # `worst`, as money


@in_snapshots
@dataclass(slots=True)
class _Position:
    """Where an audit stands."""

    last_shown: int  # the last batch of which Sceptic has seen an outcome
    scores: Scores
    capital: Capital = _ONE
    max_capital: Capital = _ONE
    bets: int = 0  # how many have been made
    times: int = 0  # how many batches have ended
    last_ended: int = 0  # the number of the batch that did so last
    batches: deque[Batch] = field(default_factory=deque)  # those still open
    open_bets: dict[BetId, OpenBet] = field(default_factory=dict)
    batch_of: dict[BetId, Batch] = field(default_factory=dict)
    first_crossing: BetId | None = None
    impossible: list[BetId] = field(default_factory=list)  # where what happened had the probability 0
    foul: Refutation | None = None


class AuditReferee:
    """Holds Sceptic and Reality to the protocol above. After a foul the audit is over."""

    def __init__(self, game: Game, lag: int, threshold: Rational) -> None:
        self.size: Final = len(game.outcomes)
        self.lag: Final = lag
        self.threshold: Final = threshold  # the capital that is evidence
        self._max_risk = _read_max_risk(game)
        self._sceptic = _read_auditing_sceptic(game)
        self._test = audit_test(self.size, self._sceptic.scale)
        self._now = _Position(last_shown=-lag, scores=Scores(0))
        self._observers: list[Observer] = []

    # The protocol.

    def begin_batch(self, size: int) -> None:
        """The next so many forecasts share a time. A forecast outside any such batch is one of its own."""
        now = self._now
        if now.foul or len(now.batches) >= self.lag or self._is_half_forecast():
            raise FalseRecord("a batch cannot begin here: the audit has ended, or as many are open as the lag allows")
        now.batches.append(self._new_batch(now.times + len(now.batches), size, self.lag))

    def open(self, bet: BetId, facts: Facts, p: Forecast) -> None:
        """Sceptic sees the forecast, and bets."""
        now = self._now
        if now.foul or bet in now.open_bets or not is_distribution(p):
            raise FalseRecord(
                f"the forecast {quoted(bet)} is open already, or is not a distribution, or follows a foul"
            )
        batch = self._batch_for(bet)
        now.bets += 1
        try:
            now.open_bets[bet] = self._take_bet(bet, facts, p, batch)
        except Foul as foul:
            now.foul = Refutation(foul.kind, foul.details, bet)
            return
        now.batch_of[bet] = batch
        batch.unopened -= 1

    def settle(self, bet: BetId, y: Outcome | None) -> None:
        """Reality's move. None cancels the forecast. It settles at its worst, or cancelling could make evidence."""
        now = self._now
        if now.foul or bet not in now.open_bets or now.batch_of[bet].unopened:
            raise FalseRecord(f"{quoted(bet)} is not waiting for an outcome, or its batch is not all forecast yet")
        require_outcome(y, self.size)
        settled, batch = now.open_bets.pop(bet), now.batch_of.pop(bet)
        if batch.number > now.last_shown:
            now.last_shown = batch.number
        if y is None:
            batch.won = self._won_with(batch, min(0, *settled.gains))
            self._cancel(settled)
        else:
            batch.won = self._won_with(batch, at_outcome(settled.gains, y))
            self._show_outcome(settled, y, batch)
        batch.unsettled -= 1
        if not batch.unsettled:
            self._end_batch(batch, bet)
        for observer in self._observers:
            observer(settled, y)

    def claims(self) -> dict[str, object]:
        """This forecaster's part of the verdict."""
        now = self._now
        scores = now.scores.claims([])
        return {
            "rows": scores["rows"],
            "brier": scores["brier"],
            "times": self.times,
            "foul": now.foul.claim() if now.foul else None,
            "first_crossing": now.first_crossing,
            "impossible": list(now.impossible),
            "capital": _odd_mantissa_and_exponent(self.assured_capital()),
            "max_capital": _odd_mantissa_and_exponent(now.max_capital),
        }

    # Its steps.

    def _is_half_forecast(self) -> bool:
        batches = self._now.batches
        return batches[-1].unopened > 0 if batches else False

    def _new_batch(self, number: int, size: int, shares: int) -> Batch:
        """It has one of so many shares of the weight."""
        return Batch(number, size, self.assured_capital(), size * shares * self._sceptic.scale, size, size)

    def _batch_for(self, bet: BetId) -> Batch:
        if not self._is_half_forecast():
            self.begin_batch(1)
        batch = self._now.batches[-1]
        if batch.number - self._now.last_shown < self.lag:
            raise FalseRecord(f"the forecast {quoted(bet)} follows an outcome that the lag still hides from it")
        return batch

    def _take_bet(self, bet: BetId, facts: Facts, p: Forecast, batch: Batch) -> OpenBet:
        """Sceptic's bet, with its worst case charged to the batch. Raises Foul if it is unfair or risks debt."""
        sceptic = self._sceptic
        sceptic.require_invariants()
        move = sceptic.move(facts, self._now.bets, batch.free)
        gains, placed = sceptic.gains(move, p), sceptic.place(move, p)
        is_legal, worst = self._test(p, gains)
        if not is_legal:
            raise Foul("illegal")
        gains, worst = self._priced(p, gains, worst, batch)
        if self._max_risk and -worst > (allowed := self._max_risk * mpq(batch.free) * sceptic.scale):
            gains, worst = tuple(gain * allowed / -worst for gain in gains), -allowed
        worst_of_batch = self._worst_with(batch, worst)
        risk = self._money(batch, worst_of_batch)
        if risk < 0 and DOWN.add(batch.free, risk) < 0:
            raise Foul("debt")
        batch.worst, batch.risk = worst_of_batch, risk
        return new_record(OpenBet, (bet, facts, p, gains, placed, 0, ()))

    def _money(self, batch: Batch, gain: Scaled) -> Capital | Rational:
        """What a sum of the batch's gains is worth. It is exact for bets of money, which may stake all there is."""
        if self._sceptic.stakes_shares:
            return DOWN.div(DOWN.mul(batch.free, gain), batch.divisor)
        return mpq(gain, batch.divisor)

    def _show_outcome(self, bet: OpenBet, y: Outcome, batch: Batch) -> None:
        now, p = self._now, bet.forecast
        now.scores.add(p, (), y)
        if not (p[y] if type(y) is int else min(p)):
            self._note_impossible(bet.id)
        try:
            self._sceptic.settle(bet.placed, p, bet.gains, y, batch.size)
        except Foul as foul:
            now.foul = Refutation(foul.kind, foul.details, bet.id)

    def _end_batch(self, batch: Batch, last: BetId) -> None:
        now = self._now
        self._pay(batch)
        now.times += 1
        now.last_ended = batch.number
        if (assured := self.assured_capital()) > now.max_capital:
            now.max_capital = assured
            if assured >= self.threshold:
                self._note_crossing(last)

    def _pay(self, batch: Batch) -> None:
        now = self._now
        now.batches.remove(batch)
        now.capital = DOWN.add(now.capital, self._money(batch, batch.won))
        if now.batches and self._is_half_forecast():
            raise FalseRecord("an outcome came while a batch was half forecast")

    def _note_crossing(self, bet: BetId) -> None:
        if self._now.first_crossing is None:
            self._now.first_crossing = bet

    # The steps in which the audit of a table differs.

    def _priced(self, p: Forecast, gains: Gains, worst: Scaled, batch: Batch) -> tuple[Gains, Scaled]:
        """A legal bet's gains and the lowest of them, as they count."""
        return gains, worst

    def _worst_with(self, batch: Batch, worst: Scaled) -> Scaled:
        return batch.worst + worst

    def _won_with(self, batch: Batch, gain: Scaled) -> Scaled:
        return batch.won + gain

    def _cancel(self, bet: OpenBet) -> None:
        """Sceptic is not told."""

    def _note_impossible(self, bet: BetId) -> None:
        self._now.impossible.append(bet)
        self._note_crossing(bet)

    # What pictures and logs may ask.

    def assured_capital(self) -> Capital:
        """The capital if every open bet loses all that it can."""
        capital = self._now.capital
        for batch in self._now.batches:
            capital = DOWN.add(capital, batch.risk)
        return capital

    def watch(self, observer: Observer) -> None:
        """Show it each bet that is settled or cancelled from now on."""
        self._observers.append(observer)

    def snapshot(self) -> Snapshot:
        """The position between two moves."""
        return Snapshot(self._now, self._sceptic.learned())

    def restore(self, snapshot: Snapshot) -> None:
        """Go on from the snapshot of a referee of the same statement."""
        self._now = snapshot.position
        self._sceptic.resume(snapshot.learned)

    @property
    def max_capital(self) -> Capital:
        return self._now.max_capital

    @property
    def times(self) -> int:
        """How many batches have ended."""
        return self._now.times

    @property
    def first_crossing(self) -> BetId | None:
        """The bet whose outcome first made evidence."""
        return self._now.first_crossing

    @property
    def open_bets(self) -> Mapping[BetId, OpenBet]:
        """Oldest first. It changes as the game goes on."""
        return self._now.open_bets

    @property
    def scores(self) -> Scores:
        return self._now.scores

    @property
    def foul(self) -> Refutation | None:
        return self._now.foul


def _read_max_risk(game: Game) -> Rational | None:
    """The share of the free capital that a bet of money is cut down to."""
    if "max_risk" not in game.sceptic or "bettors" in game.sceptic:
        return None
    with at("sceptic.max_risk"):
        if not 0 < (share := fields.number(game.sceptic["max_risk"])) <= mpq(1023, 1024):
            raise BadInput("it must be above 0 and at most 1023/1024")
    return share


def _read_auditing_sceptic(game: Game) -> AnySceptic:
    if "bettors" in game.sceptic:
        return Auditor(game)
    # It sees no rival forecast; and it bets at full weight, since the referee weighs the bets.
    strategy = {key: value for key, value in game.sceptic.items() if key != "max_risk"}
    return read_sceptic(replace(game, sceptic=strategy, given=(), max_open=1), is_auditing=True)


def _odd_mantissa_and_exponent(capital: Capital) -> list[str]:
    mantissa, exponent = capital.as_mantissa_exp()
    zeros = mantissa.bit_scan1()
    return [str(mantissa >> zeros), str(exponent + zeros)] if mantissa else ["0", "0"]

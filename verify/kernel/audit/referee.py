"""The referee of an audit of one forecaster.

    Sceptic's capital starts at 1. For each batch of rows:
        Sceptic sees each forecast and bets. The bet must be fair or worse, and must not risk debt      open
        Reality gives the outcomes, and the capital changes by the mean gain                            settle

If the forecasts are true, the capital has mean at most 1, and ever reaches 1/a with chance at most a (Ville).
Up to `lag` batches are open at once, each with that share of the weight, and they count at their worst.
"""

from collections import deque
from dataclasses import replace
from typing import Any

import gmpy2
from gmpy2 import mpfr, mpq

from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import BetId, Facts, Forecast, Foul, Gains, Outcome, require_outcome
from verify.kernel.betting.scores import Scores
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import CUT_BITS, GRID, Rational, Scaled
from verify.kernel.families.auditor import Auditor
from verify.kernel.families.portfolio import Portfolio
from verify.kernel.forecasting import rules
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic
from verify.kernel.forecasting.strategy import Strategy
from verify.kernel.formulas.compiler import Result, compile_function
from verify.kernel.formulas.terms import vector

# The capital is a mantissa and an exponent, always rounded against the evidence.
DOWN = gmpy2.context(precision=CUT_BITS, round=gmpy2.RoundDown, trap_overflow=True, trap_underflow=True)
_ZERO, _ONE = mpfr(0), mpfr(1)


class _Formulas:
    """A Sceptic of formulas bets money, not a share of its capital; and reads the referee's capital."""

    def __init__(self, game: Game) -> None:
        self.sceptic = FormulaSceptic(Strategy(game.sceptic, game.outcomes, game.epsilon), mpq(1))
        self.scale, self.n = self.sceptic.scale, 0

    def bet(self, facts: Facts, p: Forecast, capital: Any) -> tuple[Gains, Any]:
        sceptic, self.n = self.sceptic, self.n + 1
        sceptic.start()
        if sceptic.strategy.cuts_capital:
            sceptic.state = (*sceptic.state[:-1], mpq(capital) * sceptic.scales[sceptic.variables[-1]])
        move = sceptic.move(facts, self.n)
        return sceptic.gains(move, p), move

    def settle(self, move: Any, p: Forecast, gains: Gains, y: Outcome, batch: int) -> None:
        self.sceptic.settle(move, p, tuple(mpq(gain, batch) for gain in gains), y)


class _Accounts:
    """The portfolio that `certify` plays, with no given forecast. It has one slot, so takes one bet at a time."""

    def __init__(self, game: Game) -> None:
        self.sceptic, self.is_open = Portfolio(replace(game, given=(), max_open=1)), False
        self.scale = self.sceptic.scale

    def bet(self, facts: Facts, p: Forecast, _capital: Any) -> tuple[Gains, Any]:
        if self.is_open:
            raise BadInput('accounts audit one row at a time; use = "standard" takes lags and shared times')
        move, self.is_open = self.sceptic.move(facts, 0), True
        return self.sceptic.gains(move, p), self.sceptic.place(move, p)

    def settle(self, placed: Any, p: Forecast, gains: Gains, y: Outcome, _batch: int) -> None:
        self.sceptic.settle(placed, p, gains, y)
        self.is_open = False


class Batch:
    __slots__ = ("base", "divisor", "free", "number", "risk", "size", "unopened", "unsettled", "won", "worst")

    def __init__(self, number: int, size: int, free: Any, base: Any, divisor: int) -> None:
        self.number = number
        self.size = self.unopened = self.unsettled = size
        self.free, self.base, self.divisor = free, base, divisor  # money = base · gain / divisor
        self.won: Scaled = 0
        self.worst: Scaled = 0
        self.risk = _ZERO

    def money(self, gain: Scaled) -> Any:
        """Exact for a Sceptic of formulas, which has no base, so that it may stake all that it has."""
        if self.base is None:
            return mpq(gain, self.divisor)
        return DOWN.div(DOWN.mul(self.base, gain), self.divisor)


class AuditReferee:
    def __init__(self, game: Game, lag: int, threshold: Rational) -> None:
        self.size, self.lag, self.threshold = len(game.outcomes), lag, threshold
        self.max_risk: Rational | None = None  # the share of the free capital that a bet of money is cut down to
        if "max_risk" in game.sceptic and "bettors" not in game.sceptic:
            self.max_risk = _read_max_risk(game.sceptic["max_risk"])
            game = replace(game, sceptic={key: value for key, value in game.sceptic.items() if key != "max_risk"})
        kind = Auditor if "bettors" in game.sceptic else _Accounts if "accounts" in game.sceptic else _Formulas
        self.sceptic: Auditor | _Accounts | _Formulas = kind(game)
        p, gain = vector("p", self.size), vector("gain", self.size)
        rule, scale = rules.read_rules(rules.AUDIT, self.size, {}), self.sceptic.scale
        scales = dict.fromkeys(p, GRID) | dict.fromkeys(gain, scale)
        self._test = compile_function([p, gain], scales, [Result(rule["is_legal"]), Result(rule["worst"], scale)])
        self.capital = self.max_capital = _ONE
        self.batches: deque[Batch] = deque()
        self.bets: dict[BetId, tuple[Batch, Forecast, Gains, Any]] = {}
        self.scores, self.times = Scores(0), 0
        self.latest_shown = -lag  # the last batch of which Sceptic has seen an outcome
        self.first_crossing: BetId | None = None
        self.impossible: list[BetId] = []
        self.foul: dict[str, Any] | None = None

    def assured_capital(self) -> Any:
        capital = self.capital
        for batch in self.batches:
            capital = DOWN.add(capital, batch.risk)
        return capital

    def begin_batch(self, size: int) -> None:
        if self.foul or len(self.batches) >= self.lag or (self.batches and self.batches[-1].unopened):
            raise BadInput("a batch cannot begin here: the audit has ended, or as many are open as the lag allows")
        self.batches.append(self._new_batch(size, self.lag))

    def _new_batch(self, size: int, shares: int) -> Batch:
        """It has one of so many shares of the weight."""
        free = self.assured_capital()
        base = free if isinstance(self.sceptic, Auditor) else None
        return Batch(self.times + len(self.batches), size, free, base, size * shares * self.sceptic.scale)

    def _batch_for(self, bet: BetId) -> Batch:
        if not (self.batches and self.batches[-1].unopened):
            self.begin_batch(1)
        batch = self.batches[-1]
        if batch.number - self.latest_shown < self.lag:
            raise BadInput(f"the forecast {quoted(bet)} follows an outcome that the lag still hides from it")
        return batch

    def open(self, bet: BetId, facts: Facts, p: Forecast) -> None:
        if self.foul or bet in self.bets or min(p) < 0 or sum(p) != GRID:
            raise BadInput(f"the forecast {quoted(bet)} is open already, or is not a distribution, or follows a foul")
        batch = self._batch_for(bet)
        try:
            gains, ticket = self.sceptic.bet(facts, p, batch.free)
            is_legal, worst = self._test(p, gains)
            if not is_legal:
                raise Foul("illegal")
            if self.max_risk and -worst > (allowed := self.max_risk * mpq(batch.free) * self.sceptic.scale):
                gains, worst = tuple(gain * allowed / -worst for gain in gains), -allowed
            risk = batch.money(batch.worst + worst)
            if risk < 0 and DOWN.add(batch.free, risk) < 0:
                raise Foul("debt")
        except Foul as foul:
            self.foul = foul.details | {"id": bet}
            return
        batch.worst, batch.risk = batch.worst + worst, risk
        batch.unopened -= 1
        self.bets[bet] = batch, p, gains, ticket

    def settle(self, bet: BetId, y: Outcome | None) -> None:
        """None cancels the forecast. It settles at its worst, or else cancelling could make evidence."""
        if self.foul or bet not in self.bets or self.bets[bet][0].unopened:
            raise BadInput(f"{quoted(bet)} is not waiting for an outcome, or its batch is not all forecast yet")
        require_outcome(y, self.size)
        batch, p, gains, ticket = self.bets.pop(bet)
        self.latest_shown = max(self.latest_shown, batch.number)
        if y is None:
            batch.won += min(0, *gains)
        else:
            batch.won += gains[y] if type(y) is int else gains[0] + y * (gains[1] - gains[0])
            self.scores.add(p, (), y)
            if not (p[y] if type(y) is int else min(p)):
                self.impossible.append(bet)
                self._cross(bet)
            try:
                self.sceptic.settle(ticket, p, gains, y, batch.size)
            except Foul as foul:
                self.foul = foul.details | {"id": bet}
        batch.unsettled -= 1
        if not batch.unsettled:
            self._end_batch(batch, bet)

    def _end_batch(self, batch: Batch, last: BetId) -> None:
        self._pay(batch)
        self.times += 1
        if (assured := self.assured_capital()) > self.max_capital:
            self.max_capital = assured
            if assured >= self.threshold:
                self._cross(last)

    def _pay(self, batch: Batch) -> None:
        self.batches.remove(batch)
        self.capital = DOWN.add(self.capital, batch.money(batch.won))
        if self.batches and self.batches[-1].unopened:
            raise BadInput("an outcome came while a batch was half forecast")

    def _cross(self, bet: BetId) -> None:
        self.first_crossing = bet if self.first_crossing is None else self.first_crossing

    def claims(self) -> dict[str, Any]:
        scores = self.scores.claims([])
        capitals = {"capital": self.assured_capital(), "max_capital": self.max_capital}
        return {
            **{"rows": scores["rows"], "brier": scores["brier"], "times": self.times, "foul": self.foul},
            **{"first_crossing": self.first_crossing, "impossible": list(self.impossible)},
            **{name: _odd_mantissa_and_exponent(value) for name, value in capitals.items()},
        }


def _read_max_risk(value: object) -> Rational:
    with at("sceptic.max_risk"):
        if not 0 < (share := fields.number(value)) <= mpq(1023, 1024):
            raise BadInput("it must be above 0 and at most 1023/1024")
    return share


def _odd_mantissa_and_exponent(capital: Any) -> list[str]:
    mantissa, exponent = capital.as_mantissa_exp()
    zeros = mantissa.bit_scan1()
    return [str(mantissa >> zeros), str(exponent + zeros)] if mantissa else ["0", "0"]

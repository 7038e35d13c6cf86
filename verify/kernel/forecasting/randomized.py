"""The referee of the randomized game (Vovk 2007, Theorem 2 and Corollaries 1 and 2).

    Sceptic's capital K and Forecaster's capital F start at 1. In each round:
        Sceptic makes a move, which may jump anywhere                                              announce
        Forecaster gives a mixture of forecasts, whose mean gain is at most the slack              offer_mixture
        Reality gives the outcome; Forecaster makes a side bet, a value for each forecast, of mean at most 0
        one forecast is drawn; K changes by its gain, and F by its side bet                         settle

The draw is made when the mixture is accepted, and must be kept from Reality. K <= (1 + ε)·F whatever it is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from verify.kernel.betting.protocol import BetId, Facts, Forecast, Gains, OpenBet, Outcome, at_outcome
from verify.kernel.betting.protocol import Mixture as Mixture
from verify.kernel.betting.snapshots import Snapshot, in_snapshots
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import GRID, MAX_BITS, Rational, bits, cut
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.rules import Scalars, mixture_rules
from verify.kernel.forecasting.strategy import N
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function
from verify.kernel.referee import Statement

Draw: TypeAlias = Callable[[int, Sequence[Rational]], int]  # picks a position, given the bet's number and the chances
MAX_HALVING_ROUNDS = MAX_BITS // 2
_PER_GRID = mpq(1, GRID)
_ANY_WIDTH = mpq(2)  # no two forecasts are further apart


class Schedule(NamedTuple):
    """The terms of the next bet."""

    allowance: Rational  # what the slack used may come to
    unit: Rational  # in which gains are rounded up


class _Judgement(NamedTuple):
    """What the rules of these names say of a mixture."""

    is_mixture: bool
    is_narrow: bool
    is_defensive: bool
    charge: Rational
    rounded: Sequence[Sequence[Rational]]  # [forecast][outcome]
    side_bet: Sequence[Sequence[Rational]]


@in_snapshots
class _Payoffs(NamedTuple):
    """What an open bet will pay at each outcome, for the forecast that was drawn."""

    to_sceptic: Sequence[Rational]
    to_forecaster: Sequence[Rational]
    worst: Rational  # for Sceptic, whatever is drawn and whatever happens


@in_snapshots
@dataclass(slots=True)
class _SideBets:
    """Where Forecaster's side bets stand."""

    capital: Rational  # F
    max_capital: Rational
    working_share: Rational  # of F that is still staked, under Corollary 2
    exposure: Rational  # the sum of the open bets' worst payoffs
    reserve: int = 0
    is_solvent: bool = True
    payoffs: dict[BetId, _Payoffs] = field(default_factory=dict)
    last_mixture: Mixture = ()


class RandomizedReferee(ContinuousReferee):
    """Holds the players to the protocol above, and makes the draws."""

    KIND = "randomized"

    def __init__(self, statement: Statement, draw: Draw) -> None:
        super().__init__(statement)
        self._usual_draw = self._draw = draw
        width = self.game.diameter or terms.ZERO
        self._diameter = compile_function([N], {}, [Result(terms.defined(width)), Result(width)])
        self._side = _SideBets(capital=mpq(1), max_capital=mpq(1), working_share=mpq(1), exposure=mpq(0))

    # The protocol. `settle` is the continuous game's, with `_pay` below.

    def announce(self, bet: BetId, facts: Facts, draw: Draw | None = None) -> object:
        """`draw` is for this round alone, in place of the usual one. It is fixed before Forecaster moves."""
        move = super().announce(bet, facts)
        self._draw = draw or self._usual_draw
        return move

    def offer(self, p: Forecast) -> bool:
        return self.offer_mixture([(mpq(1), p)]) is not None

    def offer_mixture(self, mixture: Mixture) -> Forecast | None:
        """Forecaster's move. It is played if it is defensive; returns the forecast that is then drawn."""
        if not 1 <= len(mixture) <= self.size:
            raise BadInput("a mixture has from one forecast to as many as there are outcomes")
        chances, forecasts = zip(*mixture, strict=True)
        gains = list(map(self.gains_at, forecasts))
        judged = self._judge_mixture(chances, forecasts, gains)
        if not judged.is_mixture or not judged.is_narrow:
            raise FalseRecord(
                "the weights are not a distribution, or the forecasts are further apart than the diameter"
            )
        if self.game.as_given:
            self._hold_to_given(forecasts[0] if len(forecasts) == 1 else (), gains[0], judged.is_defensive)
        if not judged.is_defensive:
            return None
        drawn = self._draw(self._now.n, chances)
        if not 0 <= drawn < len(forecasts) or not chances[drawn]:
            raise FalseRecord("the draw is not a forecast of the support")
        announced = self._current_round()
        p: Forecast = forecasts[drawn]
        worst = min(0, *map(min, judged.rounded))
        self._fix_payoffs(announced.bet, _Payoffs(judged.rounded[drawn], judged.side_bet[drawn], worst))
        self._side.last_mixture = mixture = tuple(mixture)
        placed = self.sceptic.place(announced.move, p)
        self._open(
            OpenBet(announced.bet, announced.facts, p, gains[drawn], placed, judged.charge * self.units, mixture)
        )
        return p

    # Its steps.

    def _judge_mixture(
        self, chances: Sequence[Rational], forecasts: Sequence[Forecast], gains: Sequence[Gains]
    ) -> _Judgement:
        game, per_gain = self.game, mpq(1, self.sceptic.scale)
        allowance, unit = self.schedule()
        diameter = self.diameter() or _ANY_WIDTH
        values = mixture_rules(self.size, len(forecasts), _Judgement._fields)(
            chances,
            [[q * _PER_GRID for q in p] for p in forecasts],
            [[gain * per_gain for gain in row] for row in gains],
            Scalars(game.epsilon, mpq(1, game.opening_slots), unit, self.slack_used, allowance, diameter),
        )
        return _Judgement._make(values)

    def _is_defensive(self, p: Forecast, gains: Gains) -> bool:
        return self._judge_mixture([mpq(1)], [p], [gains]).is_defensive

    def _fix_payoffs(self, bet: BetId, payoffs: _Payoffs) -> None:
        side = self._side
        side.payoffs[bet] = payoffs
        side.exposure += payoffs.worst
        side.is_solvent = side.is_solvent and self.capital + side.exposure >= 0

    def _take_payoffs(self, bet: BetId) -> _Payoffs:
        payoffs = self._side.payoffs.pop(bet)
        self._side.exposure -= payoffs.worst
        return payoffs

    def _withdraw(self, bet: OpenBet) -> None:
        super()._withdraw(bet)
        self._take_payoffs(bet.id)

    def _pay(self, bet: OpenBet, y: Outcome) -> None:
        """Both capitals change by what was fixed for the drawn forecast."""
        side, payoffs = self._side, self._take_payoffs(bet.id)
        self._now.capital += at_outcome(payoffs.to_sceptic, y) * self.units
        side.capital += at_outcome(payoffs.to_forecaster, y)
        if self.capital > (1 + self.game.epsilon) * side.capital:
            raise FalseRecord("K is above (1 + epsilon)·F")  # the rules rule it out; no claim rests on that alone
        if bits(side.capital) > 2 * MAX_BITS:
            raise BadInput(f"the capital has grown past the limit of {2 * MAX_BITS:,} bits")
        side.max_capital = max(side.max_capital, side.capital)
        self._set_aside()

    def _set_aside(self) -> None:
        """Corollary 2: whole units of working capital above 2 go to a reserve, and later side bets shrink."""
        side = self._side
        working = side.working_share * side.capital
        if working > 2:
            saved = int(-(-working // 1)) - 2
            side.reserve += saved
            side.working_share = cut(side.working_share * (working - saved) / working)

    def _claims(self) -> dict[str, object]:
        side = self._side
        return super()._claims() | {
            "side_capital": str(side.capital),
            "max_side_capital": str(side.max_capital),
            "side_capital_nonnegative": bool(side.is_solvent),
            "reserve": side.reserve,
            "working_capital": str(side.working_share * side.capital),
        }

    # What solvers, pictures and logs may ask.

    def schedule(self) -> Schedule:
        epsilon, n, unit = self.game.epsilon, self._now.n, mpq(1, self.units)
        if self.game.schedule == "harmonic":
            return Schedule(epsilon * n / (n + 1), unit)
        if n > MAX_HALVING_ROUNDS:
            raise BadInput(f'the "halving" schedule is past its limit of {MAX_HALVING_ROUNDS:,} rounds')
        return Schedule(min(epsilon, self.slack_used + epsilon / 2**n), unit / 2**n)

    def diameter(self) -> Rational | None:
        """How far apart the forecasts of the next mixture may be, if the statement limits that."""
        if self.game.diameter is None:
            return None
        is_defined, width = self._diameter(self.n)
        if not is_defined or width <= 0:
            raise BadInput(f"diameter: it must be above 0, and at n = {self.n} it is not")
        return mpq(width)

    def snapshot(self) -> Snapshot:
        return super().snapshot()._replace(side_bets=self._side)

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self._side = snapshot.side_bets

    @property
    def side_capital(self) -> Rational:
        """Forecaster's capital, F."""
        return self._side.capital

    @property
    def mixture(self) -> Mixture:
        """The last one accepted."""
        return self._side.last_mixture

"""The referee of the randomized game (Vovk 2007, Theorem 2 and Corollaries 1 and 2).

    Sceptic's capital K and Forecaster's capital F start at 1. In each round:
        Sceptic makes a move, which may jump anywhere                                              announce
        Forecaster gives a mixture of forecasts, whose mean gain is at most the slack              offer_mixture
        Reality gives the outcome; Forecaster makes a side bet, a value for each forecast, of mean at most 0
        one forecast is drawn; K changes by its gain, and F by its side bet                         settle

The draw is made when the mixture is accepted, and must be kept from Reality. K <= (1 + ε)·F whatever it is.
"""

from collections.abc import Callable, Sequence
from typing import Any

from gmpy2 import mpq

from verify.kernel.betting.protocol import BetId, Forecast, Outcome
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID, MAX_BITS, Rational, Scaled, bits, cut
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.mixtures import mixture_rules
from verify.kernel.forecasting.strategy import N
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function

Mixture = Sequence[tuple[Rational, Forecast]]
MAX_HALVING_ROUNDS = MAX_BITS // 2
_RESULTS = ("is_mixture", "is_narrow", "is_defensive", "charge", "rounded", "side_bet")
_PER_GRID = mpq(1, GRID)


class RandomizedReferee(ContinuousReferee):
    KIND = "randomized"

    def __init__(self, statement: dict[str, Any], draw: Callable[[int, Sequence[Rational]], int]) -> None:
        """`draw` picks a position, given the bet's number and the weights."""
        super().__init__(statement)
        self.draw = draw
        width = self.game.diameter or terms.ZERO
        self._diameter = compile_function([N], {}, [Result(terms.defined(width)), Result(width)])
        self.mixture: Mixture = ()  # the last one accepted
        self.stakes: dict[BetId, tuple[Sequence[Rational], Sequence[Rational], Rational]] = {}
        self.exposure = mpq(0)  # the most that the open bets can lose, whatever is drawn
        self.side_capital = self.max_side_capital = mpq(1)
        self.is_solvent = True
        self.reserve, self.side_scale = 0, mpq(1)

    def diameter(self) -> Rational | None:
        if self.game.diameter is None:
            return None
        is_defined, width = self._diameter(self.n)
        if not is_defined or width <= 0:
            raise BadInput(f"diameter: it must be above 0, and at n = {self.n} it is not")
        return mpq(width)

    def _schedule(self) -> tuple[Rational, Rational]:
        """What the slack used may come to after this bet, and the unit in which gains are rounded up."""
        epsilon, unit = self.game.epsilon, mpq(1, self.units)
        if self.game.schedule == "harmonic":
            return epsilon * self.n / (self.n + 1), unit
        if self.n > MAX_HALVING_ROUNDS:
            raise BadInput(f'the "halving" schedule is past its limit of {MAX_HALVING_ROUNDS:,} rounds')
        return min(epsilon, self.spent * unit + epsilon / 2**self.n), unit / 2**self.n

    def fair_share(self) -> Rational:
        allowance, unit = self._schedule()
        left = allowance - mpq(self.spent, self.units)
        share = left / (4 * self.n + 32) if self.game.schedule == "harmonic" else left / 2
        return max(share, unit) * self.game.max_open

    def offer(self, p: Forecast) -> bool:
        return self.offer_mixture([(mpq(1), p)]) is not None

    def offer_mixture(self, mixture: Mixture) -> Forecast | None:
        """Play the mixture if it is defensive, and return the forecast that is drawn."""
        if not 1 <= len(mixture) <= self.size:
            raise BadInput("a mixture has from one forecast to as many as there are outcomes")
        chances, points = zip(*mixture, strict=True)
        gains = [self.judge(p)[0] for p in points]
        bet, facts, move = self.announced  # type: ignore[misc]
        allowance, unit = self._schedule()
        per_gain, spent = mpq(1, self.sceptic.scale), mpq(self.spent, self.units)
        is_mixture, is_narrow, is_defensive, charge, rounded, side_bet = mixture_rules(
            self.size, len(points), _RESULTS
        )(
            chances,
            [[q * _PER_GRID for q in p] for p in points],
            [[gain * per_gain for gain in row] for row in gains],
            (self.game.epsilon, mpq(1, self.game.max_open), unit, spent, allowance, self.diameter() or 2),
        )
        if not is_mixture or not is_narrow:
            raise BadInput("the weights are not a distribution, or the forecasts are further apart than the diameter")
        if self.game.as_given:
            self._hold_to_given(points[0] if len(points) == 1 else (), gains[0], is_defensive)
        if not is_defensive:
            return None
        drawn = self.draw(self.n, chances)
        if not 0 <= drawn < len(points) or not chances[drawn]:
            raise BadInput("the draw is not a forecast of the support")
        self.stakes[bet] = rounded[drawn], side_bet[drawn], (worst := min(0, *map(min, rounded)))
        self.exposure += worst
        self.is_solvent = self.is_solvent and mpq(self.capital, self.units) + self.exposure >= 0
        self.open[bet] = (
            self.sceptic.place(move, points[drawn]),
            points[drawn],
            gains[drawn],
            charge * self.units,
            facts,
        )
        self.spent += charge * self.units
        self.n += 1
        self.announced, self.mixture = None, mixture
        return points[drawn]  # type: ignore[no-any-return]

    def _pay(self, bet: BetId, gains: Sequence[Scaled], y: Outcome) -> None:
        """Both capitals change by what was fixed for the drawn forecast."""
        won, side_won = (row[y] if type(y) is int else row[0] + y * (row[1] - row[0]) for row in self.stakes[bet][:2])
        self.capital += won * self.units
        self.side_capital += side_won
        if mpq(self.capital, self.units) > (1 + self.game.epsilon) * self.side_capital:
            raise BadInput("K is above (1 + epsilon)·F")  # the rules rule it out; no claim rests on that alone
        if bits(self.side_capital) > 2 * MAX_BITS:
            raise BadInput(f"the capital has grown past the limit of {2 * MAX_BITS:,} bits")
        self.max_side_capital = max(self.max_side_capital, self.side_capital)
        self._set_aside()

    def _set_aside(self) -> None:
        """Corollary 2: whole units of working capital above 2 go to a reserve, and later side bets shrink."""
        working = self.side_scale * self.side_capital
        if working > 2:
            saved = int(-(-working // 1)) - 2
            self.reserve += saved
            self.side_scale = cut(self.side_scale * (working - saved) / working)

    def settle(self, bet: BetId, y: Outcome | None) -> None:
        try:
            super().settle(bet, y)
        finally:
            if bet not in self.open and bet in self.stakes:
                self.exposure -= self.stakes.pop(bet)[2]

    def _claims(self) -> dict[str, Any]:
        return super()._claims() | {
            "side_capital": str(self.side_capital),
            "max_side_capital": str(self.max_side_capital),
            "side_capital_nonnegative": bool(self.is_solvent),
            "reserve": self.reserve,
            "working_capital": str(self.side_scale * self.side_capital),
        }

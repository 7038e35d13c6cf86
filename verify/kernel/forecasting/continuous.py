"""The referee of the continuous game (Vovk 2007, Theorem 1).

    Sceptic's capital starts at 1. In each round:
        Reality shows the facts, and Sceptic makes a move: a gain for each outcome and forecast    announce
        Forecaster gives a forecast p, at which the move must be legal and gain at most the slack   offer
        Reality gives the outcome, and the capital changes by the gain                              settle

Up to `max_open` rounds may be waiting for their outcomes.
"""

from typing import Any

from gmpy2 import mpq

from verify.kernel.betting.game import read_game
from verify.kernel.betting.protocol import BetId, Facts, Forecast, Foul, Gains, Outcome, Sceptic, require_outcome
from verify.kernel.betting.scores import Scores
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import GRID, Rational, Scaled
from verify.kernel.families.portfolio import Portfolio
from verify.kernel.forecasting import rules
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic
from verify.kernel.forecasting.strategy import CAPITAL, N, Strategy
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function
from verify.kernel.formulas.terms import vector
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict


class ContinuousReferee:
    """After a Foul the game is over, and `close` says `refuted`."""

    KIND = "continuous"

    def __init__(self, statement: dict[str, Any]) -> None:
        self.statement = statement
        self.game = game = read_game(statement)
        if game.kind != self.KIND:
            raise BadInput(f"kind: {quoted(game.kind)} cannot be played")
        self.sceptic: Sceptic
        if "accounts" in game.sceptic:
            self.sceptic = Portfolio(game)
        else:
            strategy = Strategy(game.sceptic, game.outcomes, game.epsilon)
            self.sceptic = FormulaSceptic(strategy, mpq(1, game.max_open))
        self.size = len(game.outcomes)
        self.units = int(1 / rules.tally_unit(game.epsilon))  # in a capital of 1
        self._compile_rules()
        self.capital = self.max_capital = self.units
        self.spent = self.withdrawn = 0
        self.n = 1  # the number of the next bet
        self.scores = Scores(len(game.given))
        self.open: dict[BetId, tuple[Any, Forecast, Gains, Scaled, Facts]] = {}
        self.announced: tuple[BetId, Facts, Any] | None = None
        self.foul: dict[str, Any] | None = None
        self.fouled_at: Forecast = ()
        try:
            self.sceptic.start()
        except Foul as foul:
            self.foul = foul.details

    def _compile_rules(self) -> None:
        p, gain = vector("p", self.size), vector("gain", self.size)
        spent, won = terms.var("spent"), terms.var("won")
        constants = {"epsilon": self.game.epsilon, "weight": mpq(1, self.game.max_open), "unit": mpq(1, self.units)}
        scope = {name: terms.const(value) for name, value in constants.items()}
        rule = rules.read_rules(
            rules.CONTINUOUS, self.size, scope | {"spent": spent, "won": won, "n": N, "capital": CAPITAL}
        )
        scales = dict.fromkeys(p, GRID) | dict.fromkeys([*gain, won], self.sceptic.scale)
        scales |= dict.fromkeys([spent, CAPITAL], self.units)
        tests = [Result(rule[name], self.units) for name in ("is_forecast", "is_legal", "is_defensive", "charge")]
        self._test = compile_function([p, gain, spent, N], scales, tests)
        self._mean_gain = compile_function([p, gain], scales, [Result(rule["mean_gain"])])
        self._next_capital = compile_function([CAPITAL, won], scales, [Result(rule["next_capital"], self.units)])

    def announce(self, bet: BetId, facts: Facts) -> Any:
        """Start a round. Returns Sceptic's move, for Forecaster to study."""
        if self.foul:
            raise BadInput("the game has already ended in a refutation")
        if self.open:
            if bet in self.open:
                raise BadInput(f"the forecast {quoted(bet)} is still waiting for its outcome")
            if len(self.open) >= self.game.max_open:
                raise BadInput(f"{len(self.open)} forecasts are waiting for outcomes, which is all max_open allows")
        for given in facts[1]:
            if given and (min(given) < 0 or sum(given) != GRID):
                raise BadInput("a given forecast is not a probability distribution")
        move = self.sceptic.move(facts, self.n)
        self.announced = bet, facts, move
        return move

    def judge(self, p: Forecast) -> tuple[Gains, bool, Scaled]:
        """What the move gains at p, whether p is defensive, and the slack it would use. Nothing is played."""
        if self.announced is None:
            raise BadInput("no round has been announced")
        try:
            gains = self.sceptic.gains(self.announced[2], p)
        except Foul as foul:
            raise self._end(foul, self.announced[0], p) from None
        is_forecast, is_legal, is_defensive, charge = self._test(p, gains, self.spent, self.n)
        if not is_forecast:
            raise _not_a_forecast()
        if not is_legal:
            [mean] = self._mean_gain(p, gains)
            raise self._end(Foul("illegal", mean_gain=str(mean)), self.announced[0], p)
        return gains, is_defensive, charge

    def offer(self, p: Forecast) -> bool:
        """Play p if it is defensive, and say whether it was."""
        gains, is_defensive, charge = self.judge(p)
        bet, facts, move = self.announced  # type: ignore[misc]
        if self.game.as_given:
            self._hold_to_given(p, gains, is_defensive)
        if not is_defensive:
            return False
        self.open[bet] = self.sceptic.place(move, p), p, gains, charge, facts
        self.spent += charge
        self.n += 1
        self.announced = None
        return True

    def _hold_to_given(self, p: Forecast, gains: Gains, is_defensive: bool) -> None:
        bet, facts, _ = self.announced  # type: ignore[misc]
        if p != facts.given[0]:
            raise BadInput("the forecast is not the given one")
        if not is_defensive:
            outcome, gain = gains.index(max(gains)), max(gains) * mpq(1, self.sceptic.scale)
            raise self._end(Foul("gain", outcome=outcome, gain=str(gain)), bet, p)

    def settle(self, bet: BetId, y: Outcome | None) -> None:
        """Reality's move. None withdraws the forecast, as if the round had not been played."""
        if self.foul:
            raise BadInput("the game has already ended in a refutation")
        if bet not in self.open:
            raise BadInput(f"no forecast {quoted(bet)} is waiting for an outcome")
        require_outcome(y, self.size)
        self.announced = None  # a move made before this outcome is out of date
        placed, p, gains, charge, facts = self.open.pop(bet)
        if y is None:
            self.spent -= charge
            self.n -= 1
            self.withdrawn += 1
        else:
            self._pay(bet, gains, y)
            if self.capital > self.max_capital:
                self.max_capital = self.capital
            self.scores.add(p, facts[1], y)
        try:
            self.sceptic.settle(placed, p, gains, y)
        except Foul as foul:
            raise self._end(foul, bet, p) from None

    def _pay(self, bet: BetId, gains: Gains, y: Outcome) -> None:
        won = gains[y] if type(y) is int else gains[0] + y * (gains[1] - gains[0])
        [self.capital] = self._next_capital(self.capital, won)

    def fair_share(self) -> Rational:
        """A gain that leaves slack for every later round. Only solvers use it."""
        return self.room() / (4 * self.n + 32)

    def room(self) -> Rational:
        """A gain that is sure to be allowed in this round. Only solvers use it."""
        allowance = self.game.epsilon * self.n / (self.n + 1) * self.units // 1
        return mpq(max(0, allowance - self.spent) * self.game.max_open, self.units)

    def _end(self, foul: Foul, bet: BetId, p: Forecast) -> Foul:
        if min(p) < 0 or sum(p) != GRID:
            raise _not_a_forecast()
        self.foul = foul.details | {"id": bet, "p": [str(q * mpq(1, GRID)) for q in p]}
        self.announced, self.fouled_at = None, p
        return foul

    def close(self) -> Verdict:
        """What the rounds so far establish. The game may go on afterwards."""
        return pronounce(self.statement, self._claims())

    def _claims(self) -> dict[str, Any]:
        bounds = [self.sceptic.regret_bound(i, 1 + self.game.epsilon) for i in range(len(self.game.given))]
        tallies = {"capital": self.capital, "max_capital": self.max_capital, "slack_used": self.spent}
        return {
            "verdict": "refuted" if self.foul else "certified",
            "foul": self.foul,
            "open": len(self.open),
            "withdrawn": self.withdrawn,
            **{name: str(mpq(value, self.units)) for name, value in tallies.items()},
            **self.scores.claims(bounds),
            **({"reported": self.sceptic.reported()} if "report" in self.game.sceptic else {}),  # type: ignore[attr-defined]
        }


def _not_a_forecast() -> BadInput:
    return BadInput("the forecast is not a probability distribution")

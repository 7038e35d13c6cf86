"""Runs the standard Sceptic's learners beside a service's game."""

from contextlib import suppress
from typing import Any

from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import Facts, Forecast, OpenBet, Outcome, is_distribution
from verify.kernel.exact.numbers import GRID

_FALLBACK_FLOOR = 1_000  # the fallback gives one part in so many to the uniform forecast


class Advising:
    """An Adviser that is shown settled rounds only, in the log's order, and whose failures cost only quality."""

    def __init__(self, game: Game) -> None:
        from verify.games.forecasting.advice import Adviser  # only a game with advice needs NumPy

        self._size = len(game.outcomes)
        self._adviser = Adviser(self._size, len(game.given), len(game.groups), len(game.features), bool(game.range))

    def advised(self, facts: Facts) -> Facts:
        """The same facts, with the advice for them."""
        return Facts(facts.inputs, facts.given, facts.groups, self._advice(facts), facts.features)

    def learn(self, bet: OpenBet, y: Outcome | None) -> None:
        """An observer of the referee."""
        if y is not None:
            facts = bet.facts
            with suppress(Exception):
                self._adviser.learn_one(facts.given, facts.groups, facts.features, y)

    def state(self) -> dict[str, Any]:
        return self._adviser.state()

    def restore(self, state: dict[str, Any]) -> None:
        self._adviser.restore(state)

    def _advice(self, facts: Facts) -> Forecast:
        try:
            advice = self._adviser.advise_one(facts.given, facts.groups, facts.features)
            if len(advice) == self._size and type(sum(advice)) is int and min(advice) > 0 and is_distribution(advice):
                return advice
        except Exception:
            pass
        return self._fallback(facts)

    def _fallback(self, facts: Facts) -> Forecast:
        """The mean of the given forecasts, kept off 0."""
        given = [forecast for forecast in facts.given if forecast]
        weights = [_FALLBACK_FLOOR * self._size * sum(p[w] for p in given) + GRID for w in range(self._size)]
        total = sum(weights)
        rest = [int(weight * GRID // total) for weight in weights[1:]]
        return GRID - sum(rest), *rest

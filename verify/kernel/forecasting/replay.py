"""Feeds the records of a forecasting game to its referee."""

from collections.abc import Callable
from typing import Any, NamedTuple

from verify.kernel import fields
from verify.kernel.betting.protocol import BetId, Facts, Forecast, Foul, Outcome
from verify.kernel.betting.round_records import RoundReader, read_forecast
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import MAX_PLAYED_DIGITS
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.randomized import Mixture, RandomizedReferee
from verify.kernel.verdict import Verdict


class Watcher(NamedTuple):
    """Told of each move as it is replayed, to compare it with a table or to draw it."""

    opened: Callable[[BetId, Facts, Forecast], None]
    settled: Callable[[BetId, Outcome | None], None]


class RoundReplay:
    def __init__(self, statement: dict[str, Any], _ask_solver: object = None) -> None:
        self.statement, self.drawn = statement, 0
        self.drawing = (
            RandomizedReferee(statement, lambda *_: self.drawn) if statement["kind"] == "randomized" else None
        )
        self.referee = self.drawing or ContinuousReferee(statement)
        self.reader = RoundReader(self.referee.game)
        self.watcher: Watcher | None = None

    def watch(self, watcher: Watcher) -> None:
        self.watcher = watcher

    def read(self, record: dict[str, Any]) -> None:
        mixture = self._take_mixture(record) if "mixture" in record else None
        if "root" in record:
            self._take_root(record)
        bet, opening, is_settled, y = self.reader.read(record)
        try:
            if opening:
                if self.watcher:
                    self.watcher.opened(bet, *opening)
                self.referee.announce(bet, opening[0])
                if not (self._offer(mixture, opening[1]) if self.drawing else self.referee.offer(opening[1])):
                    raise BadInput("the forecast is not defensive: Sceptic could gain more than the slack")
        except Foul:
            pass  # the referee has kept it, and refuses whatever follows
        if is_settled:
            if self.watcher:
                self.watcher.settled(bet, y)
            try:  # noqa: SIM105 (suppress is slow)
                self.referee.settle(bet, y)
            except Foul:
                pass

    def close(self) -> Verdict:
        return self.referee.close()

    def _take_mixture(self, record: dict[str, Any]) -> Mixture:
        if not self.drawing or "p" not in record:
            raise BadInput("only a forecast of the randomized game has a mixture")
        size = self.referee.size
        pairs = [fields.sequence(pair, 2, 2) for pair in fields.sequence(record.pop("mixture"), 1, size)]
        return [(fields.number(weight, MAX_PLAYED_DIGITS), read_forecast(p, size)) for weight, p in pairs]

    def _offer(self, mixture: Mixture | None, p: Forecast) -> bool:
        mixture = mixture or [(1, p)]
        self.drawn = next((i for i, (weight, point) in enumerate(mixture) if weight and point == p), -1)
        return self.drawing is not None and self.drawing.offer_mixture(mixture) is not None

    def _take_root(self, record: dict[str, Any]) -> None:
        from verify.kernel.algebraic import numbers as algebraic

        if self.drawing or "p" not in record or "accounts" in self.referee.game.sceptic:
            raise BadInput("only a forecast of the continuous game, against formulas, may be algebraic")
        earlier, self.reader.root = self.reader.root, algebraic.read_root(record.pop("root"))
        if earlier and "previous" in record:
            algebraic.embed(earlier, algebraic.read_exact(record.pop("previous"), self.reader.root))

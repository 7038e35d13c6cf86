"""Feeds the records of a forecasting game to its referee."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from verify.kernel import fields
from verify.kernel.betting.protocol import BetId, Facts, Forecast, Foul, Mixture, Outcome
from verify.kernel.betting.round_records import RoundReader, read_forecast
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import MAX_PLAYED_DIGITS, Rational
from verify.kernel.forecasting.analytic_sceptic import AnalyticSceptic
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.randomized import RandomizedReferee
from verify.kernel.referee import Record, Statement
from verify.kernel.verdict import Verdict

if TYPE_CHECKING:
    from verify.kernel.algebraic.roots import Root


class Watcher(NamedTuple):
    """Two functions that are told of each move before the referee is, to compare it with a table."""

    opened: Callable[[BetId, Facts, Forecast], None]
    settled: Callable[[BetId, Outcome | None], None]


class RoundReplay:
    """Plays the moves that the records of a continuous or randomized game report."""

    def __init__(self, statement: Statement, _ask_solver: object = None) -> None:
        is_randomized = statement["kind"] == "randomized"
        self._drawing = RandomizedReferee(statement, self._recorded_draw) if is_randomized else None
        self.statement: Final = statement
        self.referee: Final = self._drawing or ContinuousReferee(statement)
        self._reader = RoundReader(self.referee.game)
        self._watcher: Watcher | None = None
        self._root: Root | None = None
        self._drawn = 0

    @property
    def root(self) -> "Root | None":
        """The number in which algebraic forecasts are now written."""
        return self._root

    def watch(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def read(self, record: Record) -> None:
        mixture = self._take_mixture(record) if "mixture" in record else None
        if "root" in record:
            self._take_root(record)
        said = self._reader.read(record, self._root)
        try:
            if p := said.forecast:
                if self._watcher:
                    self._watcher.opened(said.bet, said.facts, p)
                self.referee.announce(said.bet, said.facts)
                if not (self._offer_drawn(self._drawing, mixture, p) if self._drawing else self.referee.offer(p)):
                    raise FalseRecord("the forecast is not defensive: Sceptic could gain more than the slack")
        except Foul:
            pass  # the referee has kept it, and refuses whatever follows
        if said.is_settled:
            if self._watcher:
                self._watcher.settled(said.bet, said.outcome)
            try:  # noqa: SIM105 (suppress is slow)
                self.referee.settle(said.bet, said.outcome)
            except Foul:
                pass

    def close(self) -> Verdict:
        return self.referee.close()

    def _take_mixture(self, record: Record) -> Mixture:
        if not self._drawing or "p" not in record:
            raise BadInput("only a forecast of the randomized game has a mixture")
        size = self.referee.size
        pairs = [fields.sequence(pair, 2, 2) for pair in fields.sequence(record.pop("mixture"), 1, size)]
        return [(fields.number(chance, MAX_PLAYED_DIGITS), read_forecast(p, size)) for chance, p in pairs]

    def _offer_drawn(self, referee: RandomizedReferee, mixture: Mixture | None, p: Forecast) -> bool:
        """Offer the mixture, and have p drawn from it. A record with no mixture means p for certain."""
        mixture = mixture or [(1, p)]
        self._drawn = next((i for i, (chance, forecast) in enumerate(mixture) if chance and forecast == p), -1)
        return referee.offer_mixture(mixture) is not None

    def _recorded_draw(self, _n: int, _chances: Sequence[Rational]) -> int:
        return self._drawn

    def _take_root(self, record: Record) -> None:
        from verify.kernel.algebraic import numbers as algebraic

        if self._drawing or "p" not in record or "move" not in self.referee.game.sceptic:
            raise BadInput("only a forecast of the continuous game, against formulas, may be algebraic")
        if isinstance(self.referee.sceptic, AnalyticSceptic):
            raise BadInput("against a move or a state with exp, log or sqrt, a forecast must be rational")
        earlier, self._root = self._root, algebraic.read_root(record.pop("root"))
        if earlier and "previous" in record:
            algebraic.embed(earlier, algebraic.read_exact(record.pop("previous"), self._root))

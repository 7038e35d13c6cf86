"""The referee of an audit whose outcomes come late and in any order.

Each row is a batch of its own. What it can lose is taken out of the capital as it opens, so the capital is never
more than 1 plus the gains, known or not, of the bets made so far. Each of those is fair given the records before
it. So whenever one stops, the capital has mean at most 1, even if outcomes decide when they are reported.
"""

from verify.kernel.audit.referee import DOWN, AuditReferee, Batch
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import BetId, Facts, Forecast
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import Rational
from verify.kernel.families.auditor import Auditor

MAX_IMPOSSIBLE = 1_000  # the ids that are listed


class MonitorReferee(AuditReferee):
    """Referees an audit with no lag, in which up to `max_open` forecasts wait for their outcomes."""

    def __init__(self, game: Game, threshold: Rational) -> None:
        if "accounts" in game.sceptic:
            raise BadInput('accounts cannot wait for late outcomes; give formulas, or use = "standard"')
        super().__init__(game, 1, threshold)
        self._max_open = game.max_open

    def begin_batch(self, size: int) -> None:
        raise BadInput("an audit with no lag has no batches")

    def open(self, bet: BetId, facts: Facts, p: Forecast) -> None:
        super().open(bet, facts, p)
        now = self._now
        if not now.foul:
            now.capital = DOWN.add(now.capital, now.batch_of[bet].risk)

    def claims(self) -> dict[str, object]:
        return super().claims() | {"open": len(self._now.open_bets), "cancelled": self._now.times - self.times}

    @property
    def times(self) -> int:
        """A cancelled forecast does not count."""
        return self.scores.rows

    def _batch_for(self, bet: BetId) -> Batch:
        waiting, number = len(self._now.open_bets), self._now.bets + 1
        if waiting >= self._max_open:
            raise FalseRecord(f"{waiting} forecasts are waiting for outcomes, which is all max_open allows")
        # A bet that later ones have overtaken may never settle. It has been paid for, so it does not thin the rest.
        return self._new_batch(number, 1, min(waiting + 1, number - self._now.last_ended))

    def _pay(self, batch: Batch) -> None:
        now = self._now
        now.capital = DOWN.add(now.capital, self._money(batch, batch.won - batch.worst))
        del now.impossible[MAX_IMPOSSIBLE:]

    def require_safe(self, facts: Facts, p: Forecast) -> None:
        """Ask before `open`, in live play. Format 1 has no `max_stake`, so there one row can lead to a foul."""
        if type(self._sceptic) is Auditor and self._sceptic.could_overdraw(facts, p):
            raise BadInput(
                "this log is in format 1, whose Sceptic cannot bet safely on a probability very near 0, in this "
                "forecast or an earlier one; the forecast is left out and the log is intact. A new log takes any"
                " probability"
            )

"""The referee of an audit whose outcomes come late and in any order.

Each row is a batch of its own. What it can lose is taken out of the capital as it opens, so the capital is never
more than 1 plus the gains, known or not, of the bets made so far. Each of those is fair given the records before
it. So whenever one stops, the capital has mean at most 1, even if outcomes decide when they are reported.
"""

from typing import Any

from verify.kernel.audit.referee import DOWN, AuditReferee, Batch
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import BetId, Facts, Forecast
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import Rational
from verify.kernel.families.auditor import Auditor

MAX_IMPOSSIBLE = 1_000  # the ids that are listed


class MonitorReferee(AuditReferee):
    def __init__(self, game: Game, threshold: Rational) -> None:
        if "accounts" in game.sceptic:
            raise BadInput('accounts cannot wait for late outcomes; give formulas, or use = "standard"')
        super().__init__(game, 1, threshold)
        self.max_open = game.max_open
        self.opened = self.last_settled = 0  # bets are numbered from 1

    def begin_batch(self, size: int) -> None:
        raise BadInput("an audit with no lag has no batches")

    def _batch_for(self, bet: BetId) -> Batch:
        if len(self.bets) >= self.max_open:
            raise BadInput(f"{len(self.bets)} forecasts are waiting for outcomes, which is all max_open allows")
        self.opened += 1
        # A bet that later ones have overtaken may never settle. It has been paid for, so it does not thin the rest.
        batch = self._new_batch(1, min(len(self.bets) + 1, self.opened - self.last_settled))
        batch.number = self.opened
        return batch

    def require_safe(self, facts: Facts, p: Forecast) -> None:
        """Ask before `open`, in live play. Format 1 has no `max_stake`, so there one row can lead to a foul."""
        if isinstance(self.sceptic, Auditor) and self.sceptic.could_overdraw(facts, p):
            raise BadInput(
                "this log is in format 1, whose Sceptic cannot bet safely on a probability very near 0, in this "
                "forecast or an earlier one; the forecast is left out and the log is intact. A new log takes any"
                " probability"
            )

    def open(self, bet: BetId, facts: Facts, p: Forecast) -> None:
        super().open(bet, facts, p)
        if not self.foul:
            self.capital = DOWN.add(self.capital, self.bets[bet][0].risk)

    def _pay(self, batch: Batch) -> None:
        self.capital = DOWN.add(self.capital, batch.money(batch.won - batch.worst))
        self.last_settled = batch.number
        del self.impossible[MAX_IMPOSSIBLE:]

    def claims(self) -> dict[str, Any]:
        rows = self.scores.rows
        return super().claims() | {"times": rows, "open": len(self.bets), "cancelled": self.times - rows}

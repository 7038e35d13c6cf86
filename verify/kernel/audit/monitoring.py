"""The referees of an audit whose outcomes come late and in any order. docs/monitor-format.md specifies them.

Each row is a batch of its own. What it can lose is taken out of the capital as it opens, so the capital is never
more than 1 plus the gains, known or not, of the bets made so far. Each of those is fair given the records before
it. So whenever one stops, the capital has mean at most 1, even if outcomes decide when they are reported.

A restart begins a new run: a new Sceptic with a capital of 1, who bets only on later forecasts. Each run is a test at
the statement's level, so true forecasts give evidence in any of k runs with at most k times that chance.
"""

from dataclasses import dataclass, field

from verify.kernel import fields
from verify.kernel.audit.referee import DOWN, AuditReferee, Batch
from verify.kernel.audit.rounded_ends import RoundedEnds, RoundedMeans, read_step
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import (
    BetId,
    Facts,
    Forecast,
    OpenBet,
    Outcome,
    is_distribution,
    new_record,
    require_outcome,
)
from verify.kernel.betting.snapshots import Snapshot, in_snapshots
from verify.kernel.errors import BadInput, FalseRecord, at, quoted
from verify.kernel.exact.numbers import Rational
from verify.kernel.families.auditor import Auditor
from verify.kernel.referee import Statement

MAX_IMPOSSIBLE = 1_000  # the ids that are listed
MAX_RUNS = 100_000
MONITOR_KEYS = ("independent", "rounded_to")  # a statement may have them if its lag is null
_KEPT_CLAIMS = ("rows", "first_crossing")


@in_snapshots
@dataclass(slots=True)
class _EarlierRuns:
    """What restarts have left behind."""

    claims: list[dict[str, object]] = field(default_factory=list)
    waiting: set[BetId] = field(default_factory=set)  # their forecasts that have no outcome yet


class MonitorReferee(AuditReferee):
    """Referees an audit with no lag, in which up to `max_open` forecasts wait for their outcomes."""

    def __init__(self, game: Game, threshold: Rational, rounded_to: Rational | None = None) -> None:
        if "accounts" in game.sceptic:
            raise BadInput('accounts cannot wait for late outcomes; give formulas, or use = "standard"')
        super().__init__(game, 1, threshold)
        self._game, self._rounded_to, self._earlier = game, rounded_to, _EarlierRuns()
        if rounded_to:
            if not isinstance(self._sceptic, Auditor):
                raise BadInput("rounded_to needs the standard Sceptic: formulas take each forecast as exact")
            if game.range:
                self._sceptic = RoundedMeans(self._sceptic, rounded_to / game.range.width)
            else:
                self._sceptic = RoundedEnds(self._sceptic, rounded_to)

    # The protocol.

    def begin_batch(self, size: int) -> None:
        raise BadInput("an audit with no lag has no batches")

    def open(self, bet: BetId, facts: Facts, p: Forecast) -> None:
        super().open(bet, facts, p)
        now = self._now
        if not now.foul:
            now.capital = DOWN.add(now.capital, now.batch_of[bet].risk)

    def settle(self, bet: BetId, y: Outcome | None) -> None:
        if bet in self._earlier.waiting:
            self._end_unplayed(bet, y)
            self._earlier.waiting.remove(bet)
        else:
            super().settle(bet, y)

    def restart(self, run: int) -> None:
        """The run of that number begins. Forecasts that are waiting may still be settled, and count in no run."""
        if self.foul or run != self.run + 1 or not self.has_forecasts:
            raise FalseRecord("a restart must number the next run, and follow a run with a forecast and no foul")
        if run > MAX_RUNS:
            raise BadInput(f"the log is past the limit of {MAX_RUNS:,} runs")
        claims, waiting = super().claims(), self._now.open_bets
        self._earlier.claims.append({key: claims[key] for key in _KEPT_CLAIMS})
        self._earlier.waiting = set(waiting)
        fresh = MonitorReferee(self._game, self.threshold, self._rounded_to)
        self._now, self._sceptic = fresh._now, fresh._sceptic
        self._now.open_bets = waiting

    def claims(self) -> dict[str, object]:
        claims = super().claims() | {"open": self._waiting_in_run, "cancelled": self._now.times - self.times}
        return claims | {"earlier_runs": list(self._earlier.claims)} if self._earlier.claims else claims

    # Its steps.

    def _require_room(self) -> None:
        if (waiting := len(self._now.open_bets)) >= self._game.opening_slots:
            raise FalseRecord(f"{waiting} forecasts are waiting for outcomes, which is all max_open allows")

    def _batch_for(self, bet: BetId) -> Batch:
        self._require_room()
        now = self._now
        waiting, number = len(now.open_bets) - len(self._earlier.waiting), now.bets + 1
        # A bet that later ones have overtaken may never settle. It has been paid for, so it does not thin the rest.
        return self._new_batch(number, 1, min(waiting + 1, number - now.last_ended))

    def _show_outcome(self, bet: OpenBet, y: Outcome, batch: Batch) -> None:
        crossing = self._now.first_crossing
        super()._show_outcome(bet, y, batch)
        if self._rounded_to:  # a 0 that was rounded is not refuted outright
            self._now.first_crossing = crossing

    def _pay(self, batch: Batch) -> None:
        now = self._now
        now.capital = DOWN.add(now.capital, self._money(batch, batch.won - batch.worst))
        del now.impossible[MAX_IMPOSSIBLE:]

    def _end_unplayed(self, bet: BetId, y: Outcome | None) -> None:
        """Settle a forecast on which this run has no bet."""
        self._require_waiting(bet, y)
        ended = self._now.open_bets.pop(bet)
        for observer in self._observers:
            observer(ended, y)

    def _require_waiting(self, bet: BetId, y: Outcome | None) -> None:
        if self._now.foul or bet not in self._now.open_bets:
            raise FalseRecord(f"{quoted(bet)} is not waiting for an outcome")
        require_outcome(y, self.size)

    @property
    def _waiting_in_run(self) -> int:
        return len(self._now.open_bets) - len(self._earlier.waiting)

    # What logs may ask.

    @property
    def run(self) -> int:
        """The number of the current run, from 1."""
        return len(self._earlier.claims) + 1

    @property
    def has_forecasts(self) -> bool:
        """Whether any was made in the current run."""
        return bool(self._now.times or self._waiting_in_run)

    @property
    def times(self) -> int:
        """A cancelled forecast does not count."""
        return self.scores.rows

    def snapshot(self) -> Snapshot:
        of_run = super().snapshot()
        return of_run._replace(position=(of_run.position, self._earlier))

    def restore(self, snapshot: Snapshot) -> None:
        position, self._earlier = snapshot.position
        super().restore(snapshot._replace(position=position))

    def require_safe(self, facts: Facts, p: Forecast) -> None:
        """Ask before `open`, in live play. Format 1 has no `max_stake`, so there one row can lead to a foul."""
        if type(self._sceptic) is Auditor and self._sceptic.could_overdraw(facts, p):
            raise BadInput(
                "this log is in format 1, whose Sceptic cannot bet safely on a probability very near 0, in this "
                "forecast or an earlier one; the forecast is left out and the log is intact. A new log takes any"
                " probability"
            )


class IndependentReferee(MonitorReferee):
    """Referees a monitor whose outcomes depend neither on each other nor on when they come.

    A forecast is then as true when its outcome arrives as when it was made. So Sceptic bets only then, at full weight
    and without seeing that outcome, and a forecast that waits or is cancelled costs nothing.
    """

    def open(self, bet: BetId, facts: Facts, p: Forecast) -> None:
        now = self._now
        if now.foul or bet in now.open_bets or not is_distribution(p):
            raise FalseRecord(
                f"the forecast {quoted(bet)} is open already, or is not a distribution, or follows a foul"
            )
        self._require_room()
        now.open_bets[bet] = new_record(OpenBet, (bet, facts, p, (), None, 0, ()))

    def settle(self, bet: BetId, y: Outcome | None) -> None:
        now = self._now
        if bet in self._earlier.waiting:
            super().settle(bet, y)
        elif y is None:
            self._end_unplayed(bet, y)
            now.times += 1
        else:
            self._require_waiting(bet, y)
            waited = now.open_bets.pop(bet)
            super().open(bet, waited.facts, waited.forecast)  # the bet before it has ended, so it has all the weight
            if not now.foul:
                super().settle(bet, y)


def monitor_referee(statement: Statement, game: Game, threshold: Rational) -> MonitorReferee:
    """The referee that a statement with no lag asks for."""
    with at("independent"):
        is_independent = fields.flag(statement.get("independent", False))
    rounded_to = read_step(statement.get("rounded_to", "0"), game.range)
    return (IndependentReferee if is_independent else MonitorReferee)(game, threshold, rounded_to)

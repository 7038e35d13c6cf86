"""What a log's records come to: the referee's state, and what became of each id."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from verify.kernel.betting.protocol import BetId, Facts, Forecast, Outcome
from verify.kernel.certificate import Certificate
from verify.kernel.forecasting.randomized import Mixture
from verify.online import resuming, states
from verify.online.settled_ids import SettledIds, digest
from verify.online.snapshots import Snapshot

_SNAPSHOT_LINES = 4_096
_STATE_BYTES_PER_LINE = 200  # a large state is saved less often, so that its cost for each line stays small


class Ledger:
    def __init__(self, certificate: Certificate, snapshot: Snapshot, mark: Callable[[Forecast], int]) -> None:
        """`mark` is what to remember of a forecast once it is settled."""
        self.certificate, self.snapshot, self.log, self.mark = certificate, snapshot, snapshot.log, mark
        self.replay: Any = certificate.replay
        self.referee: Any = certificate.replay.referee  # type: ignore[attr-defined]
        self.waiting: dict[BetId, tuple[Facts, Forecast, Mixture]] = {}
        self.settled = SettledIds()
        self.latest: BetId | None = None  # the id of the last forecast
        self.opened, self.saved_lines, self.due = 0, 0, _SNAPSHOT_LINES

    def note_forecast(self, bet: BetId, facts: Facts, p: Forecast, mixture: Mixture = ()) -> None:
        self.opened += 1
        self.latest = bet
        self.waiting[bet] = facts, p, mixture

    def note_outcome(self, bet: BetId, y: Outcome | None) -> None:
        self.settled.add(bet, digest(y), self.mark(self.waiting.pop(bet)[1]))

    def read(self, file: BinaryIO) -> None:
        """Catch up with the log, from its snapshot on where that fits."""
        if not self._restore(file):
            self.snapshot.forget()
            self.log.rewind()
            file.seek(0)
        for record in resuming.records(file, self.log, self.certificate):
            bet, opening, is_settled, y = self.replay.reader.read(record)
            if opening and not self.referee.foul:
                self.note_forecast(bet, opening[0], opening[1], getattr(self.referee, "mixture", ()))
            if is_settled and bet in self.waiting:
                self.note_outcome(bet, y)
            if self.log.lines >= self.due:
                self.save()

    def _restore(self, file: BinaryIO) -> bool:
        with suppress(Exception):  # whatever is wrong with a snapshot, the log has all that it had
            if found := self.snapshot.read(file):
                self.opened, self.latest, self.waiting = states.thaw(found[0], self.referee)
                self.settled = found[1]
                self._mark_saved(found[0])
                return True
        return False

    def save(self) -> None:
        if self.log.lines == self.saved_lines or not self.log.is_held:
            return
        state = states.freeze(self.referee, (self.opened, self.latest, self.waiting))
        if state and self.snapshot.write(state, self.settled):
            self._mark_saved(state)
        else:
            self.due = 2 * self.log.lines - self.saved_lines

    def _mark_saved(self, state: bytes) -> None:
        self.saved_lines = self.log.lines
        self.due = self.saved_lines + max(_SNAPSHOT_LINES, len(state) // _STATE_BYTES_PER_LINE)

"""Reads a log back through the kernel, up to its last whole record, and keeps what the records come to."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import BinaryIO, cast

from verify.kernel.audit.replay import AuditReplay
from verify.kernel.betting.protocol import BetId, Forecast, OpenBet, Outcome
from verify.kernel.certificate import FORMAT, MAX_LINE_BYTES, VERSION, Certificate, read_record
from verify.kernel.errors import BadInput
from verify.kernel.forecasting.replay import RoundReplay
from verify.kernel.referee import Record
from verify.online.advising import Advising
from verify.online.settled_ids import SettledIds, digest
from verify.online.snapshots import SnapshotStore, freeze, thaw

_SNAPSHOT_LINES = 4_096
_STATE_BYTES_PER_LINE = 200  # a large state is saved less often, so that its cost for each line stays small
_OPENINGS = [f'{{"format":"{FORMAT}","version":{version},"statement":{{'.encode() for version in range(1, VERSION + 1)]

Mark = Callable[[Forecast], int]  # what to remember of a forecast once it is settled


class Ledger:
    """A referee that stands just where a log says, what became of each id, and what was learned."""

    def __init__(
        self, certificate: Certificate, snapshot: SnapshotStore, mark: Mark, file: BinaryIO | None = None
    ) -> None:
        """`file` has the log so far, unless that is new. It is read from its snapshot on, where that fits."""
        self.certificate, self._snapshot, self._log = certificate, snapshot, snapshot.log
        self.replay = cast(RoundReplay | AuditReplay, certificate.replay)
        self.referee = self.replay.referee
        self.settled = SettledIds()
        self.advising = self._new_advising()
        self.opened = 0  # how many forecasts there have been
        self.latest: BetId | None = None  # the id of the last one
        self.due, self._saved_lines = _SNAPSHOT_LINES, 0  # in lines of the log: the next snapshot, and the last
        if file and not self._restore(file):
            snapshot.forget()
            self._log.rewind()
            file.seek(0)
        self.waiting: Mapping[BetId, OpenBet] = self.referee.open_bets
        # An observer that held the ledger would make a cycle, and a dropped game would keep its log locked.
        self.referee.watch(partial(_note_outcome, self.settled, mark))
        if self.advising:
            self.referee.watch(self.advising.learn)
        if file:
            self._catch_up(file)

    def note_forecast(self, bet: BetId) -> None:
        self.opened += 1
        self.latest = bet

    def save(self) -> None:
        """Write a snapshot, if there is anything new and it can be done."""
        if self._log.lines == self._saved_lines or not self._log.is_held:
            return
        state = None
        with suppress(Exception):  # FLINT's algebraic numbers cannot be pickled, and a learner may fail
            state = freeze(self.referee.snapshot(), self.opened, self.latest, self.advising and self.advising.state())
        if state and self._snapshot.write(state, self.settled):
            self._mark_saved(state)
        else:
            self.due = 2 * self._log.lines - self._saved_lines

    def _new_advising(self) -> Advising | None:
        if isinstance(self.replay, RoundReplay) and (game := self.replay.referee.game).is_advised:
            return Advising(game)
        return None

    def _restore(self, file: BinaryIO) -> bool:
        with suppress(Exception):  # whatever is wrong with a snapshot, the log has all that it had
            if found := self._snapshot.read(file):
                state, settled = found
                position, opened, latest, learned = thaw(state)
                if advising := self._new_advising():
                    advising.restore(learned)
                self.referee.restore(position)
                self.settled, self.opened, self.latest, self.advising = settled, opened, latest, advising
                self._mark_saved(state)
                return True
        return False

    def _mark_saved(self, state: bytes) -> None:
        self._saved_lines = self._log.lines
        self.due = self._saved_lines + max(_SNAPSHOT_LINES, len(state) // _STATE_BYTES_PER_LINE)

    def _catch_up(self, file: BinaryIO) -> None:
        for record in self._accepted_records(file):
            if "p" in record and not self.referee.foul:
                self.note_forecast(record["id"])
            if self._log.lines >= self.due:
                self.save()

    def _accepted_records(self, file: BinaryIO) -> Iterator[Record]:
        """Those after what counts so far. Each counts as it is yielded, once the referee has accepted it."""
        log, lines = self._log, iter(partial(file.readline, MAX_LINE_BYTES), b"")
        for line in lines:
            if _is_torn(line):
                return
            record = None
            if log.length:
                try:
                    if "claims" in (record := read_record(line)):
                        self.certificate.close(record, lines)
                        return
                    self.replay.read(record)
                    if "forecaster" in record:
                        raise BadInput("a log has one forecaster, and no record that names it")
                except BadInput as error:
                    raise BadInput(f"line {log.lines + 1}: {error}") from None
            log.count(line)
            if not line.endswith(b"\n"):
                log.append("\n")
                file.seek(log.length)
            if record:
                yield record


def header_of(file: BinaryIO) -> Certificate | None:
    """None if nothing was ever logged. A file that is not ours is refused, however short."""
    line = file.readline(MAX_LINE_BYTES)
    file.seek(0)
    if _is_torn(line) and any(opening.startswith(line[: len(opening)]) for opening in _OPENINGS):
        return None
    return Certificate(io.BytesIO(line))


def _is_torn(line: bytes) -> bool:
    """Whether a write was cut short. What starts with a whole record was not, and is never dropped."""
    if line.endswith(b"\n") or len(line) == MAX_LINE_BYTES:
        return False
    try:
        json.JSONDecoder().raw_decode(line.decode("utf-8-sig", "replace").lstrip())
    except (ValueError, RecursionError):
        return True
    return False


def _note_outcome(settled: SettledIds, mark: Mark, bet: OpenBet, y: Outcome | None) -> None:
    settled.add(bet.id, digest(y), mark(bet.forecast))

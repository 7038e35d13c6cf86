"""What a Forecaster and a Monitor share: a referee that is always just where its log says.

A move changes the referee and then writes its record. Whatever stops it on the way, from a full disk to Ctrl-C,
leaves the game marked as stale, and the next call starts by reading the log again.
"""

import io
import os
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, Self

from verify.certificate_writer import RoundWriter, closing_line
from verify.exact_forecast import ExactForecast
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, quoted
from verify.kernel.protocol import BetId, Facts, Forecast, Outcome
from verify.kernel.randomized import Mixture
from verify.kernel.verdict import Verdict
from verify.online import resuming, states
from verify.online.arguments import Arguments, read_id
from verify.online.logs import Log, LogFile
from verify.online.settings import Settings, game_of
from verify.online.snapshots import Snapshot
from verify.result import Refuted, Result

_SNAPSHOT_LINES = 4_096
_STATE_BYTES_PER_LINE = 200  # a large state is saved less often, so that its cost for each line stays small


class LoggedGame(ABC):
    def __init__(self, settings: Settings, log: str | os.PathLike[str] | None, sync: bool) -> None:
        self._settings = settings
        self._attach(Log() if log is None else LogFile(log, sync))
        # A bad spec fails before any file is made.
        self._resume(None if log is not None and Path(log).exists() else self._new_game({}))

    def _attach(self, log: Log) -> None:
        self._log, self._snapshot, self._guard = log, Snapshot(log), threading.RLock()
        self._is_current, self._has_header = False, False

    @abstractmethod
    def _take_over(self) -> None:
        """Get ready to play on from where `_replay` stands."""

    @abstractmethod
    def _play_outcome(self, bet: BetId, y: Outcome | None) -> None: ...

    @abstractmethod
    def _describe(self, verdict: Verdict) -> Result: ...

    def _mark(self, p: Forecast) -> str:
        """What is remembered of a forecast once it is settled."""
        return ""

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self._arguments.game.outcomes

    @property
    def waiting(self) -> dict[BetId, ExactForecast]:
        """The forecasts that have no outcome yet, by id, oldest first."""
        with self._guard:
            self._catch_up()
            return {bet: self._exact(bet) for bet in self._waiting}

    def cancel(self, id: BetId | None = None) -> None:
        """No outcome will come for this forecast. If one does, it is ignored."""
        self._label(None, id)

    def result(self) -> Result:
        """The verdict on the play so far."""
        with self._guard:
            self._catch_up()
            return self._describe(self._replay.close())

    def close(self) -> Result:
        """The same, and the log becomes a certificate, free for another writer. The play can go on afterwards."""
        with self._guard:
            try:
                self._catch_up()
                verdict = self._replay.close()
                if self._log.is_held:
                    self._log.seal(closing_line(verdict.claims))
                    if isinstance(self._log, LogFile):
                        self._save_snapshot()
            finally:
                self._release()
            return self._describe(verdict)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the certificate of the play so far."""
        with self._guard:
            if isinstance(self._log, LogFile) and Path(path).resolve() == self._log.path:
                raise BadInput(f"{path} is the log itself; close() makes that a certificate")
            was_held = self._log.is_held
            self._get_ready()
            try:
                with TemporaryDirectory(dir=Path(path).parent) as staging:
                    with Path(staging, "certificate").open("wb") as file, self._log.reader() as log:
                        copyfileobj(log, file)
                        file.truncate(file.seek(self._log.length))
                        file.write(closing_line(self._replay.close().claims).encode())
                    Path(file.name).replace(path)
            finally:
                if not was_held:
                    self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[Settings, bytes, bytes | None]:
        if isinstance(self._log, LogFile):
            raise TypeError(f"{self._log.name} can have one writer only, so it cannot be copied; close and resume it")
        with self._guard:
            self._catch_up()
            self._save_snapshot()
            return self._settings, bytes(self._log.data[: self._log.length]), self._snapshot.as_bytes()

    def __setstate__(self, state: tuple[Settings, bytes, bytes | None]) -> None:
        self._settings, data, snapshot = state
        self._attach(Log(data))
        self._snapshot.from_bytes(snapshot)
        self._resume()

    # One move. The caller holds the guard.

    def _get_ready(self) -> None:
        if not (self._is_current and self._log.is_held):
            self._resume()

    def _catch_up(self) -> None:
        if not self._is_current:
            self._resume()

    def _fix_names(self, **names: list[str]) -> None:
        """The first forecast names the forecasters and groups that the caller has not."""
        if self._log.lines == 1 and (terms := self._settings.renamed(self._statement, names)):
            self._resume(self._new_game(terms), is_replaced=True)

    def _new_id(self) -> int:
        bet = self._opened + 1
        while bet in self._waiting:
            bet += 1
        return bet

    def _begin_forecast(self) -> None:
        if len(self._waiting) >= self._arguments.game.max_open:
            raise BadInput(
                f"{len(self._waiting):,} forecasts are waiting for outcomes, which is all max_open allows; observe or "
                f"cancel one, such as the oldest, {quoted(next(iter(self._waiting)))}"
            )
        self._begin_move()

    def _begin_move(self) -> None:
        if self._replay.referee.foul:
            raise BadInput("the game has already ended in a refutation")
        self._is_current = False

    def _end_move(self) -> None:
        self._writer.flush()
        self._is_current = True
        if self._replay.referee.foul:
            raise Refuted(self.close())
        if self._log.lines >= self._snapshot_due:
            self._save_snapshot()

    def _label(self, outcome: object, id: BetId | None) -> None:
        with self._guard:
            self._get_ready()
            y = self._arguments.outcome(outcome)
            if id is None and len(self._waiting) != 1:
                raise BadInput(f"{len(self._waiting)} forecasts are waiting for an outcome; this needs one, or an id")
            bet = next(iter(self._waiting)) if id is None else read_id(id)
            if bet not in self._waiting:
                self._require_repeated(bet, y)
                return
            self._begin_move()
            self._play_outcome(bet, y)
            self._note_outcome(bet, y)
            self._end_move()

    def _require_repeated(self, bet: BetId, y: Outcome | None) -> None:
        if (note := self._note_of(bet)) is None:
            raise BadInput(f"no forecast {quoted(bet)} is waiting for an outcome, and none had that id")
        if (earlier := note.partition(" ")[0]) not in (str(y), "None") and y is not None:
            shown = self.outcomes[int(earlier)] if earlier.isdigit() else earlier
            raise BadInput(f"the forecast {quoted(bet)} already has a different outcome, {quoted(shown)}")

    def _note_forecast(self, bet: BetId, facts: Facts, p: Forecast, mixture: Mixture = ()) -> None:
        self._opened += 1
        self._waiting[bet] = facts, p, mixture

    def _note_outcome(self, bet: BetId, y: Outcome | None) -> None:
        self._settled[bet] = f"{y} {self._mark(self._waiting.pop(bet)[1])}"

    def _note_of(self, bet: BetId) -> str | None:
        try:
            return self._settled.get(bet) or self._snapshot.note_of(bet)
        except sqlite3.Error:
            self._is_current = False
            self._snapshot.discard()
            self._resume()
            return self._settled.get(bet) or self._snapshot.note_of(bet)

    def _exact(self, bet: BetId) -> ExactForecast:
        _, p, mixture = self._waiting[bet]
        return ExactForecast(p, self._arguments.game.outcomes, mixture, bet)

    # Starting and resuming.

    def _new_game(self, terms: Mapping[str, Any]) -> tuple[str, Certificate]:
        header = self._settings.header(terms)
        try:
            return header, Certificate(io.BytesIO(header.encode()))
        except BadInput as error:
            raise BadInput(f"{self._settings.spec.spec.name}: {str(error).removeprefix('line 1: ')}") from None

    def _resume(self, new: tuple[str, Certificate] | None = None, is_replaced: bool = False) -> None:
        self._is_current = False
        try:
            self._log.hold()
            self._log.rewind()
            with self._log.reader() as file:
                with self._log.blamed():
                    certificate = None if is_replaced else resuming.header_of(file)
                    if certificate:
                        self._settings.require_match(certificate)
                    elif self._has_header and not is_replaced:
                        raise BadInput("it has been emptied")
                if certificate:
                    with self._log.blamed():
                        self._read(file, certificate)
                else:
                    header, certificate = new or self._new_game({})
                    self._start(certificate)
                    self._snapshot.discard()
                    self._log.append(header)
            self._has_header = True
            self._take_over()
        except BaseException:
            self._release()
            raise
        self._is_current = True

    def _start(self, certificate: Certificate) -> None:
        self._replay: Any = certificate.replay
        self._statement = certificate.statement
        self._arguments = Arguments(game_of(certificate.statement), certificate.categories)
        self._writer = RoundWriter(self._log.append)
        self._waiting: dict[BetId, tuple[Facts, Forecast, Mixture]] = {}
        self._settled: dict[BetId, str] = {}  # since the snapshot
        self._opened, self._snapshot_lines, self._snapshot_due = 0, 0, _SNAPSHOT_LINES

    def _read(self, file: BinaryIO, certificate: Certificate) -> None:
        self._start(certificate)
        replay = self._replay
        if notes := resuming.skip_to_snapshot(file, self._log, self._snapshot, replay.referee):
            self._opened, self._waiting = notes
            self._snapshot_lines = self._log.lines
            self._snapshot_due += self._log.lines
        for record in resuming.records(file, self._log, certificate):
            bet, opening, is_settled, y = replay.reader.read(record)
            if opening and not replay.referee.foul:
                self._note_forecast(bet, opening[0], opening[1], getattr(replay.referee, "mixture", ()))
            if is_settled and bet in self._waiting:
                self._note_outcome(bet, y)
            if self._log.lines >= self._snapshot_due:
                self._save_snapshot()
        self._writer.root = replay.reader.root

    def _save_snapshot(self) -> None:
        lines = self._log.lines
        if lines == self._snapshot_lines or not self._log.is_held:
            return
        state = states.freeze(self._replay.referee, (self._opened, self._waiting))
        if state and self._snapshot.write(state, self._settled):
            self._settled, self._snapshot_lines = {}, lines
            self._snapshot_due = lines + max(_SNAPSHOT_LINES, len(state) // _STATE_BYTES_PER_LINE)
        else:
            self._snapshot_due = 2 * lines - self._snapshot_lines

    def _release(self) -> None:
        self._snapshot.close()
        self._log.release()

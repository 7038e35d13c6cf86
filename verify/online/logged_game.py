"""What a Forecaster and a Monitor share: a referee that is always just where its log says.

A move changes the referee and then writes its record. Whatever stops it on the way, from a full disk to Ctrl-C,
leaves the game marked as stale. The next call goes back to the last snapshot, reads the log from there, and makes a
new snapshot. So however many moves are stopped, no line is read twice.
"""

import io
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeVar

from verify.games.forecasting.round_writer import RoundWriter
from verify.kernel.betting.protocol import BetId, Forecast, Outcome
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, quoted
from verify.kernel.verdict import Verdict
from verify.online.arguments import Arguments, read_id
from verify.online.ledger import Ledger, header_of
from verify.online.logs import Log, LogFile
from verify.online.saving import save_certificate
from verify.online.settings import PlainSettings, Settings, plain_settings_of_release_0_2
from verify.online.settled_ids import digest
from verify.online.snapshots import SnapshotFiles, SnapshotStore
from verify.results.exact_forecast import ExactForecast, as_fraction
from verify.results.means import ExactMean
from verify.results.result import Refuted, Result
from verify.runs.recording import closing_line

Values = TypeVar("Values")


class LoggedGame(ABC):
    """A game that is played one call at a time, with each move written to its log before the call returns."""

    _ledger: Ledger

    def __init__(self, settings: Settings, log: str | os.PathLike[str] | None, sync: bool) -> None:
        self._attach(settings, SnapshotStore(Log()) if log is None else SnapshotFiles(LogFile(log, sync)))
        # A bad spec fails before any file is made.
        self._resume(None if log is not None and Path(log).exists() else self._new_game({}))
        self._left_waiting.update(bet for bet in self._ledger.waiting if type(bet) is int)

    def _attach(self, settings: Settings, snapshot: SnapshotStore) -> None:
        self._settings, self._log, self._snapshot = settings, snapshot.log, snapshot
        self._guard, self._in_call = threading.RLock(), threading.Lock()
        self._is_current = self._has_header = False
        self._left_waiting: set[BetId] = set()  # numbered forecasts that an earlier writer of the log did not settle
        self._first_header = b""  # the one that the first call replaced, if it did

    def _alone(self) -> AbstractContextManager[object]:
        """The guard keeps out other threads, but not a signal handler."""
        if self._in_call.locked():
            raise BadInput("a signal handler called this in the middle of another call; have it set a flag instead")
        return self._in_call

    @staticmethod
    @abstractmethod
    def _restored_settings(plain: PlainSettings) -> Settings:
        """The settings of a game that is being unpickled."""

    @abstractmethod
    def _take_over(self) -> RoundWriter:
        """Get ready to play on from where the ledger stands. Returns what will write the moves."""

    @abstractmethod
    def _play_outcome(self, bet: BetId, y: Outcome | None) -> None: ...

    @abstractmethod
    def _describe(self, verdict: Verdict) -> Result: ...

    @staticmethod
    def _mark(p: Forecast) -> int:
        """What is remembered of a forecast once it is settled."""
        return 0

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self._arguments.game.outcomes

    @property
    def range(self) -> tuple[Fraction, Fraction] | None:
        """The least and the greatest outcome, if forecasts are of a mean."""
        span = self._arguments.game.range
        return None if span is None else (as_fraction(span.low), as_fraction(span.high))

    @property
    def max_open(self) -> int | None:
        """How many forecasts may wait for their outcomes. None: as many as need to."""
        return self._arguments.game.max_open

    @property
    def waiting(self) -> dict[BetId, ExactForecast | Any]:
        """The forecasts that have no outcome yet, by id, oldest first."""
        with self._guard, self._alone():
            self._catch_up()
            return {bet: self._exact(bet) for bet in self._ledger.waiting}

    def cancel(self, id: BetId | None = None) -> None:
        """No outcome will come for this forecast. If one does, it is ignored.

        Parameters
        ----------
        id : int or str, optional
            Which forecast. It is needed if several are waiting.
        """
        with self._guard, self._alone():
            self._label(None, id)

    def result(self) -> Result:
        """The verdict on the play so far."""
        with self._guard, self._alone():
            self._catch_up()
            return self._describe(self._ledger.replay.close())

    def close(self) -> Result:
        """The same, and the log becomes a certificate, free for another writer. The play can go on afterwards."""
        with self._guard:
            if not self._in_call.locked():
                with self._in_call:
                    return self._close()
            if not isinstance(self._log, LogFile):
                self._alone()
            # A signal handler that is about to exit. Should it return, the call that it broke into cannot write.
            self._is_current = False
            try:
                return self._close()
            finally:
                self._is_current = False

    def _close(self) -> Result:
        try:
            self._catch_up()
            verdict = self._ledger.replay.close()
            if isinstance(self._log, LogFile) and self._log.is_held:
                self._log.seal(closing_line(verdict.claims))
                self._ledger.save()
        finally:
            self._log.release()
        return self._describe(verdict)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the certificate of the play so far.

        Parameters
        ----------
        path : path
            The file. It replaces no file but an earlier certificate of this game.
        """
        with self._guard, self._alone(), self._log_in_hand():
            closing = closing_line(self._ledger.replay.close().claims)
            save_certificate(Path(path), self._log, closing, self._first_header)

    @contextmanager
    def _log_in_hand(self) -> Iterator[None]:
        """The log can be read inside. One that was closed is free again afterwards."""
        was_held = self._log.is_held
        self._get_ready()
        try:
            yield
        finally:
            if not was_held:
                self._log.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        if isinstance(self._log, LogFile):
            raise TypeError(f"{self._log.name} can have one writer only, so it cannot be copied; close and resume it")
        with self._guard, self._alone():
            self._catch_up()
            return {"settings": self._settings.plain(), "log": bytes(self._log.data)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        settings = state["settings"]
        plain = settings if isinstance(settings, dict) else plain_settings_of_release_0_2(settings)
        self._attach(self._restored_settings(plain), SnapshotStore(Log(state["log"])))
        self._resume()

    # One move. The caller holds the guard.

    def _get_ready(self) -> None:
        self._catch_up()
        if not self._log.is_held:
            self._resume()

    def _catch_up(self) -> None:
        if not self._is_current:
            self._resume()
            self._ledger.save()

    def _read_call(self, read: Callable[[Arguments], Values], **names: Collection[str]) -> Values:
        """The first call also names the forecasters and groups that the constructor has not, unless it is refused."""
        if self._log.lines == 1 and (terms := self._settings.renamed(self._ledger.certificate, names)):
            header, certificate = self._new_game(terms)
            read(Arguments(certificate))
            with self._log.reader() as file:
                self._first_header = file.readline()
            self._is_current = False
            self._log.replace(header)
            self._resume()
        return read(self._arguments)

    def _new_id(self) -> int:
        bet = self._ledger.opened + 1
        while self._is_taken(bet):
            bet += 1
        return bet

    def _is_taken(self, bet: BetId) -> bool:
        return bet in self._ledger.waiting

    def _begin_forecast(self, has_id: bool) -> None:
        if (
            self._left_waiting
            and not has_id
            and self.max_open == 1
            and self._left_waiting & self._ledger.waiting.keys()
        ):
            # The program has started over, so the outcome that comes next is the new forecast's.
            self._label(None, next(iter(self._ledger.waiting)))
        if (limit := self.max_open) and len(waiting := self._ledger.waiting) >= limit:
            raise BadInput(
                f"{len(waiting):,} forecasts are waiting for outcomes, which is all max_open allows; "
                f"observe or cancel one, such as the oldest, {quoted(next(iter(waiting)))}"
            )
        self._begin_move()

    def _begin_move(self) -> None:
        if self._ledger.referee.foul:
            raise BadInput("the game has already ended in a refutation")
        self._is_current = False

    def _end_move(self) -> None:
        self._writer.flush()
        self._is_current = self._log.is_held
        if self._ledger.referee.foul:
            raise Refuted(self._close())
        if self._log.lines >= self._ledger.due:
            self._ledger.save()

    def _label(self, outcome: object, id: BetId | None) -> None:
        self._get_ready()
        y, waiting = self._arguments.outcome(outcome), self._ledger.waiting
        bet = self._implied_id() if id is None else read_id(id)
        if bet not in waiting:
            self._require_repeated(bet, y)
            return
        if id is None and len(waiting) > 1 and self.max_open is None:
            # Only now is it plain that the program gives no ids, and so can never settle what it left.
            for left in [other for other in waiting if other != bet]:
                self._settle(left, None)
        self._settle(bet, y)

    def _settle(self, bet: BetId, y: Outcome | None) -> None:
        self._begin_move()
        self._play_outcome(bet, y)
        self._left_waiting.discard(bet)
        self._end_move()

    def _implied_id(self) -> BetId:
        """The forecast that an outcome with no id is for. One left by an earlier writer is out once another follows."""
        waiting: Collection[BetId] = self._ledger.waiting
        if len(waiting) == 1 and not self._left_waiting:
            [only] = waiting
            return only
        possible = (bet for bet in waiting if bet not in self._left_waiting or bet == self._ledger.latest)
        candidates = list(islice(possible, 2))
        if len(candidates) == 1 and (len(waiting) == 1 or candidates[0] not in self._left_waiting):
            return candidates[0]
        if len(waiting) == 1:
            raise BadInput(
                f"only the forecast {quoted(next(iter(waiting)))} is waiting, from before the log was opened, "
                "and later ones were made since; give its id if this outcome is for it"
            )
        raise BadInput(f"{len(waiting)} forecasts are waiting for an outcome; this needs one, or an id")

    def _require_repeated(self, bet: BetId, y: Outcome | None) -> None:
        if not (earlier := self._ledger.settled.find(bet)):
            raise BadInput(f"no forecast {quoted(bet)} is waiting for an outcome, and none had that id")
        if y is not None and earlier.outcome not in (digest(y), digest(None)):
            if self._arguments.game.range:
                raise BadInput(f"the forecast {quoted(bet)} already has a different outcome")
            shown = next(
                (quoted(x) for w, x in enumerate(self.outcomes) if digest(w) == earlier.outcome), "a partial win"
            )
            raise BadInput(f"the forecast {quoted(bet)} already has a different outcome, {shown}")

    def _exact(self, bet: BetId) -> ExactForecast | ExactMean:
        waiting = self._ledger.waiting[bet]
        if span := self._arguments.game.range:
            return ExactMean(waiting.forecast, span, waiting.mixture, bet)
        return ExactForecast(waiting.forecast, self._arguments.game.outcomes, waiting.mixture, bet)

    # Starting and resuming.

    def _new_game(self, terms: Mapping[str, Any]) -> tuple[str, Certificate]:
        header = self._settings.header(terms)
        try:
            return header, Certificate(io.BytesIO(header.encode()))
        except BadInput as error:
            raise BadInput(f"{self._settings.spec.spec.name}: {str(error).removeprefix('line 1: ')}") from None

    def _resume(self, new: tuple[str, Certificate] | None = None) -> None:
        self._is_current = False
        try:
            self._log.hold()
            self._log.rewind()
            with self._log.reader() as file, self._log.blamed():
                found = self._read(file)
            self._ledger = found or self._start(*new or self._new_game({}))
            self._has_header = True
            self._arguments = Arguments(self._ledger.certificate)
            self._writer = self._take_over()
        except BaseException:
            self._log.release()
            raise
        self._is_current = self._log.is_held

    def _read(self, file: BinaryIO) -> Ledger | None:
        if not (certificate := header_of(file)):
            if self._has_header:
                raise BadInput("it has been emptied")
            return None
        self._settings.require_match(certificate)
        return Ledger(certificate, self._snapshot, self._mark, file)

    def _start(self, header: str, certificate: Certificate) -> Ledger:
        self._snapshot.forget()
        self._log.append(header)
        return Ledger(certificate, self._snapshot, self._mark)

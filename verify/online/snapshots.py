"""A cache of what the start of a log comes to: the game's state, and how each id was settled.

It is SQLite, so that a kill leaves it whole and any number of ids costs no memory. Nothing is kept only here.
"""

import sqlite3
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from verify.kernel.protocol import BetId
from verify.online.logs import Log, LogFile

_PACKAGE = Path(__file__).parent.parent
# A state means something only to the code that made it.
_CODE = crc32(
    b"".join(x.read_bytes() for part in ("kernel", "online") for x in sorted(_PACKAGE.glob(f"{part}/**/*.py")))
)
_TABLES = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS state (only INTEGER PRIMARY KEY, length, checksum, state);
    CREATE TABLE IF NOT EXISTS settled (id TEXT PRIMARY KEY, note) WITHOUT ROWID;
"""
_BLOCK = 2**20


class Snapshot:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.path = Path(f"{log.path}.snapshot") if isinstance(log, LogFile) else None
        self.database: sqlite3.Connection | None = None

    def as_bytes(self) -> bytes | None:
        return self.database.serialize() if self.database else None

    def from_bytes(self, data: bytes | None) -> None:
        if data:
            self._connect().deserialize(data)

    def _connect(self) -> sqlite3.Connection:
        is_missing = self.path and not self.path.exists()
        if self.database and not is_missing:
            return self.database
        if is_missing and self.path and isinstance(self.log, LogFile):
            self.path.touch(self.log.status.st_mode & 0o666)  # it is as private as its log
        database = sqlite3.connect(self.path or ":memory:", timeout=0, check_same_thread=False)
        weakref.finalize(self, database.close)
        if self.database:  # its file was removed in play
            self.database.backup(database)
            self.database.close()
        self.database = database
        database.executescript(_TABLES)
        return database

    def _checksum(self, state: bytes) -> int:
        return crc32(state, self.log.checksum ^ _CODE)

    def read(self, file: BinaryIO) -> bytes | None:
        """The state, if the log starts with the very bytes that led to it. Those then count, and have been read."""
        if not (self.database or (self.path and self.path.exists())):
            return None
        length, checksum, state = self._connect().execute("SELECT length, checksum, state FROM state").fetchone()
        while block := file.read(min(_BLOCK, length - self.log.length)):
            self.log.count(block)
        return state if (length, checksum) == (self.log.length, self._checksum(state)) else None

    def write(self, state: bytes, settled: Mapping[BetId, str]) -> bool:
        """`settled` is since the last time. Says whether it worked: the log can do without."""
        try:
            with self._connect() as database:
                database.executemany(
                    "REPLACE INTO settled VALUES (?, ?)", zip(map(ascii, settled), settled.values(), strict=True)
                )
                database.execute(
                    "REPLACE INTO state VALUES (0, ?, ?, ?)", (self.log.length, self._checksum(state), state)
                )
        except (OSError, sqlite3.Error):
            return False
        return True

    def note_of(self, bet: BetId) -> str | None:
        found = (
            self.database and self.database.execute("SELECT note FROM settled WHERE id = ?", (ascii(bet),)).fetchone()
        )
        return found[0] if found else None

    def close(self) -> None:
        if self.database and self.path:
            self.database.close()
            self.database = None

    def discard(self) -> None:
        self.close()
        self.database = None
        if self.path:
            try:
                self.path.unlink(missing_ok=True)
            except OSError:  # then it must not be read or added to
                self.path = None

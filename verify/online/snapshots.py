"""A cache of what the start of a log comes to. Nothing is kept only here.

It has two parts: the state, which is replaced whole, and the settled ids, which are only added to. One checksum
covers both, the log up to there, and the code that made the state.

The last one is also kept at hand. While no one else can have written to the log, going back to it reads nothing.
"""

import io
import pickle
import struct
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from zlib import crc32

import gmpy2

from verify.kernel.betting.snapshots import SNAPSHOT_CLASSES
from verify.online.logs import Log, LogFile, Place
from verify.online.settled_ids import SettledIds
from verify.system.locks import open_or_create

_PARTS = "kernel", "online", "games/forecasting/advice"
_SOURCES = [path for part in _PARTS for path in sorted(Path(__file__).parents[1].glob(f"{part}/**/*.py"))]
_CODE = crc32(b"".join(map(Path.read_bytes, _SOURCES)))
_HEAD = struct.Struct("<QQI")  # the lengths of the log and of the ids, and the checksum
_BLOCK = 2**20
STATE, IDS, UNFINISHED = SUFFIXES = ".snapshot", ".snapshot-ids", ".snapshot-new"


class _DataUnpickler(pickle.Unpickler):
    """An unpickler that can build nothing but the kernel's plain data, so that a snapshot runs no code."""

    def find_class(self, module: str, name: str) -> Callable[..., object]:
        allowed: list[Callable[..., object]] = [deque, gmpy2.from_binary, *SNAPSHOT_CLASSES]
        for maker in allowed:
            if (maker.__module__, maker.__name__) == (module, name):
                return maker
        raise pickle.UnpicklingError(f"{module}.{name} is not part of a game's state")


def freeze(*parts: object) -> bytes:
    return pickle.dumps(parts, pickle.HIGHEST_PROTOCOL)


def thaw(state: bytes) -> tuple[Any, ...]:
    """Copies of the parts that were frozen."""
    return tuple(_DataUnpickler(io.BytesIO(state)).load())


class _AtHand(NamedTuple):
    """The last snapshot that was read or made. The ids have a mark at that place."""

    place: Place
    state: bytes
    settled: SettledIds


class SnapshotStore:
    """The snapshot of a log, kept in memory."""

    def __init__(self, log: Log) -> None:
        self.log, self.parts = log, {STATE: bytearray(), IDS: bytearray()}
        self.forget()

    def _checksum(self, state: bytes) -> int:
        return crc32(state, crc32(struct.pack("<III", self.log.checksum, self.ids_checksum, _CODE)))

    def read(self, file: BinaryIO) -> tuple[bytes, SettledIds] | None:
        """If the log starts with the very bytes that led to it. Those then count, and have been read."""
        if (last := self._at_hand) and last.place.tenure == self.log.tenure:
            last.settled.go_back()
            self.log.skip_to(last.place)
            file.seek(last.place.length)
            return last.state, last.settled
        whole = self._load(STATE)
        (length, self.ids_length, checksum), state = _HEAD.unpack_from(whole), whole[_HEAD.size :]
        entries = self._load(IDS)[: self.ids_length]
        self.ids_checksum = crc32(entries)
        while block := file.read(min(_BLOCK, length - self.log.length)):
            self.log.count(block)
        is_right = (length, self.ids_length, checksum) == (self.log.length, len(entries), self._checksum(state))
        if not is_right:
            return None
        self._keep_at_hand(state, settled := SettledIds(entries))
        return state, settled

    def forget(self) -> None:
        self._at_hand: _AtHand | None = None
        self.ids_length = self.ids_checksum = 0

    def write(self, state: bytes, settled: SettledIds) -> bool:
        """Says whether it worked: the log can do without."""
        is_stored = self._store(state, settled)
        self._keep_at_hand(state, settled)
        return is_stored

    def _keep_at_hand(self, state: bytes, settled: SettledIds) -> None:
        settled.mark()
        self._at_hand = _AtHand(self.log.place, state, settled)

    def _store(self, state: bytes, settled: SettledIds) -> bool:
        start, checksum = self.ids_length, self.ids_checksum
        self.forget()  # so that all ids are written next time, if this is cut short
        with suppress(OSError):
            if not 0 < start <= self._size(IDS):
                start = checksum = 0
            entries = bytes(settled.unsaved) if start else settled.entries()
            self._store_ids(start, entries)
            settled.unsaved.clear()
            self.ids_checksum, self.ids_length = crc32(entries, checksum), start + len(entries)
            self._store_state(_HEAD.pack(self.log.length, self.ids_length, self._checksum(state)) + state)
            return True
        return False

    def _load(self, part: str) -> bytes:
        return bytes(self.parts[part])

    def _size(self, part: str) -> int:
        return len(self.parts[part])

    def _store_ids(self, start: int, entries: bytes) -> None:
        self.parts[IDS][start:] = entries

    def _store_state(self, state: bytes) -> None:
        self.parts[STATE][:] = state


class SnapshotFiles(SnapshotStore):
    """A snapshot in files beside the log, and as private as it is."""

    log: LogFile

    def _path(self, part: str) -> Path:
        return Path(f"{self.log.path}{part}")

    def _open(self, part: str) -> BinaryIO:
        return io.BufferedWriter(open_or_create(self._path(part), self.log.mode))

    def _load(self, part: str) -> bytes:
        return self._path(part).read_bytes()

    def _size(self, part: str) -> int:
        return self._path(part).stat().st_size if self._path(part).exists() else 0

    def _store_ids(self, start: int, entries: bytes) -> None:
        with self._open(IDS) as file:
            file.truncate(file.seek(start))
            file.write(entries)

    def _store_state(self, state: bytes) -> None:
        with self._open(UNFINISHED) as file:
            file.truncate(file.write(state))
        self._path(UNFINISHED).replace(self._path(STATE))

"""Where a game's lines are kept: in memory, or in a file that one writer appends to."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from zlib import crc32

from verify.kernel.certificate import MAX_LINE_BYTES
from verify.kernel.errors import BadInput
from verify.system.durability import sync_file, sync_folder
from verify.system.locks import LockedFile, LogError, lock_log, open_or_create


def _encoded(line: str) -> bytes:
    if len(line) >= MAX_LINE_BYTES:
        raise BadInput(f"the record is past the limit of {MAX_LINE_BYTES:,} bytes")
    return line.encode()


class Place(NamedTuple):
    """A point in a log, which holds for as long as the log's `tenure` stays the same."""

    tenure: int
    length: int
    checksum: int
    lines: int


class _MemoryFile(io.RawIOBase):
    """Reads bytes where they lie. A BytesIO would first copy them all."""

    def __init__(self, data: bytearray) -> None:
        self._data, self._position = data, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: len(self._data)}[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        block = self._data[self._position : self._position + len(buffer)]
        buffer[: len(block)] = block
        self._position += len(block)
        return len(block)


class Log:
    """The first `length` bytes count. What follows, a closing record or a torn line, goes at the next write."""

    name, mode = "the log", 0o666

    def __init__(self, data: bytes = b"") -> None:
        self.data = bytearray(data)
        self.tenure = 0  # it rises whenever bytes that counted may have changed
        self.rewind()

    @property
    def is_held(self) -> bool:
        """Whether this process may write."""
        return True

    def hold(self) -> None:
        """Become its one writer."""

    def release(self) -> None:
        """Let another writer have it."""

    def reader(self) -> BinaryIO:
        return io.BufferedReader(_MemoryFile(self.data))

    def rewind(self) -> None:
        self.length = self.checksum = self.lines = 0

    @property
    def place(self) -> Place:
        """The end of what counts."""
        return Place(self.tenure, self.length, self.checksum, self.lines)

    def skip_to(self, place: Place) -> None:
        """All up to there counts, without being read again."""
        self.length, self.checksum, self.lines = place.length, place.checksum, place.lines

    def count(self, data: bytes) -> None:
        """These bytes are the next in the log, and count."""
        self.length += len(data)
        self.checksum = crc32(data, self.checksum)
        self.lines += data.count(b"\n")

    def append(self, line: str) -> None:
        self.put(data := _encoded(line))
        self.count(data)

    def seal(self, closing: str) -> None:
        self.put(_encoded(closing), is_last=True)

    def replace(self, line: str) -> None:
        """Start again with this header. The log must then be read again."""
        self.tenure += 1
        self.data[:] = line.encode()

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """What is wrong inside is wrong with the log."""
        try:
            yield
        except LogError:
            raise
        except (BadInput, OSError) as error:
            raise LogError(f"{self.name} cannot be resumed: {error}") from None

    def put(self, data: bytes, is_last: bool = False) -> None:
        """Write after what counts."""
        self.data[self.length :] = data


class LogFile(Log):
    """Each line is handed to the operating system at once, so it outlives the process."""

    def __init__(self, path: str | os.PathLike[str], sync: bool) -> None:
        super().__init__()
        self.name, self.path, self.sync = str(path), Path(path).resolve(), sync
        self._path_text = str(self.path)  # for the test before each write, where a Path is slow
        self.may_create = True
        self._lock: LockedFile | None = None

    @property
    def is_held(self) -> bool:
        return self._lock is not None and not self.file.closed

    def hold(self) -> None:
        if self.is_held and self._is_in_place():
            return
        self.release()
        self.tenure += 1
        try:
            if (self.path.exists() or not self.may_create) and not self.path.is_file():
                raise LogError(f"{self.name} is not a regular file, or has been removed")
            new_folders = [folder for folder in self.path.parents if not folder.exists()]
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.file = open_or_create(self.path)
            self._lock = lock_log(self.path, self.file, self.name)
            if self.sync:
                for entry in (self.path, *new_folders):
                    sync_folder(entry.parent)
        except OSError as error:
            raise LogError(f"{self.name} cannot be opened for writing: {error.strerror}") from error
        status = os.fstat(self.file.fileno())
        self.inode, self.size, self.mode = status.st_ino, status.st_size, status.st_mode & 0o666
        self.may_create = False

    def release(self) -> None:
        lock, self._lock = self._lock, None
        if lock:
            lock.close()

    def reader(self) -> BinaryIO:
        self._require_in_place()
        self.file.seek(0)
        return open(self.file.fileno(), "rb", closefd=False)

    def _is_in_place(self) -> bool:
        try:
            now = os.stat(self._path_text)  # noqa: PTH116
        except OSError:
            return False
        return now.st_ino == self.inode and now.st_size == self.size

    def _require_in_place(self) -> None:
        if not (self._lock and self._lock.is_held and self._is_in_place()):
            raise LogError(f"{self.name} was closed, moved, removed or changed while it was being written")

    def put(self, data: bytes, is_last: bool = False) -> None:
        self._require_in_place()
        try:
            if self.size != self.length:
                self.size = self.file.truncate(self.length)
            while self.size < self.length + len(data):
                self.file.seek(self.size)
                self.size += self.file.write(data[self.size - self.length :])
            if self.sync or is_last:
                sync_file(self.file.fileno())
        except OSError as error:
            with suppress(OSError):  # what stays is a torn line, which is dropped on resuming
                self.size = self.file.truncate(self.length)
            raise LogError(f"{self.name} cannot be written: {error.strerror}; its earlier records are whole") from error

    def replace(self, line: str) -> None:
        """The room is taken first, and blanks count as a torn line. So there is a header at every moment."""
        self.tenure += 1
        self.put(b" " * len(data := line.encode()))
        with self.blamed():
            self.file.seek(0)
            self.file.write(data.ljust(self.size))

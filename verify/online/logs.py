"""Where a game's lines are kept: in memory, or in a file that one writer appends to."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from verify.kernel.certificate import MAX_LINE_BYTES
from verify.kernel.errors import BadInput


class LogError(BadInput):
    """The log cannot be resumed or written. The call that raises this did not happen."""


class Log:
    """The first `length` bytes count. What follows, a closing record or a torn line, goes at the next write."""

    name = "the log"

    def __init__(self, data: bytes = b"") -> None:
        self.data = bytearray(data)
        self.is_held = False
        self.rewind()

    def hold(self) -> None:
        self.is_held = True

    def release(self) -> None:
        """Let another writer have it."""

    def reader(self) -> BinaryIO:
        return io.BytesIO(self.data)

    def rewind(self) -> None:
        self.length = self.checksum = self.lines = 0

    def count(self, data: bytes) -> None:
        """These bytes are the next in the log, and count."""
        self.length += len(data)
        self.checksum = crc32(data, self.checksum)
        self.lines += data.count(b"\n")

    def append(self, line: str) -> None:
        if len(line) >= MAX_LINE_BYTES:
            raise BadInput(f"the record is past the limit of {MAX_LINE_BYTES:,} bytes")
        data = line.encode()
        self.put(data)
        self.count(data)

    def seal(self, closing: str) -> None:
        self.put(closing.encode(), is_last=True)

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
        self.may_create = True

    def hold(self) -> None:
        import fcntl  # not on Windows, where a game in memory still works

        if self.is_held:
            self._require_own_process()
            if self._is_in_place():
                return
            self.release()
        try:
            if (self.path.exists() or not self.may_create) and not self.path.is_file():
                raise LogError(f"{self.name} is not a regular file, or has been removed")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.file = self.path.open("a+b", buffering=0)
            try:
                fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                self.file.close()
                raise
        except BlockingIOError:
            raise LogError(f"{self.name} already has a writer; close that one, or give each a log of its own") from None
        except OSError as error:
            raise LogError(f"{self.name} cannot be opened for writing: {error.strerror}") from error
        self.status = os.fstat(self.file.fileno())
        self.is_held, self.may_create, self.process, self.size = True, False, os.getpid(), self.status.st_size

    def release(self) -> None:
        import fcntl

        if self.is_held:
            self.is_held = False
            with self.file:
                if self.process == os.getpid():  # a forked child that merely holds the file must not keep the lock
                    fcntl.flock(self.file, fcntl.LOCK_UN)

    def reader(self) -> BinaryIO:
        self._require_in_place()
        self.file.seek(0)
        return open(self.file.fileno(), "rb", closefd=False)

    def _require_own_process(self) -> None:
        if self.process != os.getpid():
            raise LogError(
                f"{self.name} already has a writer, the process that forked this one; open a log after forking"
            )

    def _is_in_place(self) -> bool:
        try:
            now = self.path.stat()
        except OSError:
            return False
        return now.st_ino == self.status.st_ino and now.st_size == self.size

    def _require_in_place(self) -> None:
        self._require_own_process()
        if not (self.is_held and self._is_in_place()):
            raise LogError(f"{self.name} was moved, removed or changed while it was being written")

    def put(self, data: bytes, is_last: bool = False) -> None:
        self._require_in_place()
        try:
            if self.size != self.length:
                self.size = self.file.truncate(self.length)
            while self.size < self.length + len(data):
                self.size += self.file.write(data[self.size - self.length :])
            if self.sync or is_last:
                os.fsync(self.file.fileno())
        except OSError as error:
            with suppress(OSError):  # what stays is a torn line, which is dropped on resuming
                self.size = self.file.truncate(self.length)
            raise LogError(f"{self.name} cannot be written: {error.strerror}; its earlier records are whole") from error

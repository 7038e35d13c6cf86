"""The lock that gives a file one writer: a log, or the record of an output folder."""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from io import FileIO
from pathlib import Path
from weakref import WeakSet

from verify.kernel.errors import BadInput


class LogError(BadInput):
    """The log cannot be resumed or written. The call that raises this did not happen.

    Examples
    --------
    >>> with verify.Monitor(log="live.jsonl"):
    ...     verify.Monitor(log="live.jsonl")  # a log has one writer at a time
    Traceback (most recent call last):
    verify.system.locks.LogError: live.jsonl...
    """


class LockedFile:
    """An open file that no one else can lock until it is closed, or its process ends.

    The lock is on the file itself, so it holds under every name that the file has. On Windows such a lock would keep
    out readers too; there, and where the system has none, it is on `NAME.lock` beside the file.
    """

    def __init__(self, path: Path, file: FileIO, *, wait: bool = False) -> None:
        """Takes over `file`, which is `path` opened. Raises `BlockingIOError` if another has the lock."""
        self.file, self._process = file, os.getpid()
        with ExitStack() as undo:
            undo.enter_context(file)
            if os.name == "nt" or not self._lock_itself(undo, wait):
                self._lock_beside(undo, path.resolve(), wait)
            self._undo = undo.pop_all()
        _watch_forks()
        _LOCKED_FILES.add(self)

    def _lock_itself(self, undo: ExitStack, wait: bool) -> bool:
        """False if the system has no such locks."""
        import filelock  # only now, since it installs hooks in the process

        try:
            if not filelock.lock_descriptor(self.file.fileno(), blocking=wait):
                raise BlockingIOError(errno.EAGAIN, "another has its lock")
        except OSError as error:
            if error.errno == errno.ENOSYS:
                return False
            raise
        undo.callback(filelock.unlock_descriptor, self.file.fileno())
        return True

    def _lock_beside(self, undo: ExitStack, path: Path, wait: bool) -> None:
        import filelock

        if os.fstat(self.file.fileno()).st_nlink > 1:
            raise OSError(errno.EMLINK, "it has hard links, which this system cannot lock together")
        lock = filelock.FileLock(f"{path}.lock", thread_local=False)
        try:
            lock.acquire(timeout=-1 if wait else _SECONDS_TO_CLEAR_A_DEAD_LOCK)
        except filelock.Timeout:
            raise BlockingIOError(errno.EAGAIN, "another has its lock") from None
        undo.callback(lock.release)

    @property
    def is_held(self) -> bool:
        """A forked child has the same open file, but not the right to write."""
        return not self.file.closed and self._process == os.getpid()

    def close(self) -> None:
        if self.is_held:
            self._undo.close()
        self.file.close()


_SECONDS_TO_CLEAR_A_DEAD_LOCK = 0.2
_LOCKED_FILES: WeakSet[LockedFile] = WeakSet()


@cache
def _watch_forks() -> None:
    """A forked child that kept the file open would keep the lock once its parent is dead."""

    def leave_to_parent() -> None:
        for locked in _LOCKED_FILES:
            locked.close()

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=leave_to_parent)


def open_or_create(path: Path, mode: int = 0o666) -> FileIO:
    """For reading and writing, with no buffer. `mode` is for a new file."""
    return FileIO(path, "r+", opener=lambda name, flags: os.open(name, flags | os.O_CREAT, mode))


def lock_log(path: Path, file: FileIO, name: object) -> LockedFile:
    try:
        return LockedFile(path, file)
    except BlockingIOError:
        raise LogError(f"{name} is a log that already has a writer; close that one, or choose another file") from None


@contextmanager
def no_writer(path: Path) -> Iterator[None]:
    """Refuses a live log, and keeps writers from the file while it is moved or replaced."""
    if not path.is_file():
        yield
        return
    try:
        # NFS gives an exclusive lock only on a file that is open for writing.
        locked = lock_log(path, FileIO(path, "r+" if os.access(path, os.W_OK) else "r"), path)
    except OSError as error:
        raise LogError(f"{path} may be a log that has a writer: testing its lock failed ({error.strerror})") from error
    try:
        if os.name == "nt":  # there an open file cannot be moved, which itself protects a live log
            locked.close()
        yield
    finally:
        locked.close()

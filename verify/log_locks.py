"""The lock that gives a log one writer, and keeps other output from replacing it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from verify.kernel.errors import BadInput

if os.name == "posix":  # on Windows, only games in memory work
    import fcntl


class LogError(BadInput):
    """The log cannot be resumed or written. The call that raises this did not happen."""


def lock(file: IO[Any], name: object) -> None:
    """The file is closed if another has the lock."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise LogError(f"{name} is a log that already has a writer; close that one, or choose another file") from None


def unlock(file: IO[Any]) -> None:
    fcntl.flock(file, fcntl.LOCK_UN)


def require_no_writer(path: Path) -> None:
    if os.name == "posix" and path.is_file() and os.access(path, os.R_OK):
        with path.open("rb") as file, suppress(OSError):  # where files cannot be locked, none is a live log
            lock(file, path)

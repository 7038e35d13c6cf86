"""Waits until what was written would outlast a power cut."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path


def sync_file(descriptor: int) -> None:
    if sys.platform == "darwin":  # there, fsync stops at the drive's own cache
        with suppress(ImportError):
            import fcntl

            try:
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
                return
            except OSError as error:
                if error.errno not in (errno.ENOTSUP, errno.EINVAL, errno.ENOTTY):  # as on a network share
                    raise
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """A new file's name is in its folder, which is written apart from the file."""
    if os.name == "nt":  # Python cannot open a folder there
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        sync_file(descriptor)
    finally:
        os.close(descriptor)

"""Keeps what is written from a private file as private as that file."""

import os
import stat
from collections.abc import Iterable

_OWNER, _GROUP, _OTHERS = 0o600, 0o060, 0o006


def narrowest_mode(inputs: Iterable[os.stat_result], group: int) -> int:
    """The mode for a new file of this group that lets in no one whom an input keeps out. Its owner may use it."""
    mode = _OWNER | _GROUP | _OTHERS
    for status in inputs:
        if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):  # a pipe's mode says nothing of its data
            mode &= status.st_mode
            if status.st_gid != group:  # to that input, this group's members are others
                mode &= ~_GROUP | (status.st_mode & _OTHERS) << 3
    return mode | _OWNER

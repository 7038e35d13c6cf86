"""A pipe that can be read more than once."""

import io
import shutil
from typing import IO, Any


class Rewindable(io.RawIOBase):
    """What has been read is kept in `copy`, a file. Nothing is read ahead, since a pipe may never end."""

    def __init__(self, pipe: IO[bytes], copy: IO[bytes]) -> None:
        self._pipe, self._copy = pipe, copy

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (data := self._copy.read(len(buffer))):
            self._copy.write(data := self._pipe.read(len(buffer)))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            self._copy.seek(0, io.SEEK_END)
            shutil.copyfileobj(self._pipe, self._copy)
        return self._copy.seek(offset, whence)

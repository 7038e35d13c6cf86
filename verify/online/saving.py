"""Writes the certificate of a game so far, over nothing but an earlier one of the same game."""

from functools import partial
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import BinaryIO

from verify.kernel.certificate import MAX_LINE_BYTES
from verify.kernel.errors import BadInput
from verify.online.logs import Log, LogFile
from verify.online.snapshots import STATE, SUFFIXES
from verify.system.locks import no_writer

_CLOSING = b'{"claims":'


def save_certificate(path: Path, log: Log, closing: str, first_header: bytes) -> None:
    """`first_header` is the log's header from before the first call named the forecasters and groups."""
    try:
        target = path.resolve()
        if isinstance(log, LogFile) and str(target) in [f"{log.path}{suffix}" for suffix in ("", *SUFFIXES)]:
            raise BadInput(f"{path} is the log itself, or its snapshot; close() makes the log a certificate")
        with no_writer(path), TemporaryDirectory(dir=target.parent) as staging:
            mode = log.mode
            if target.exists():
                if not _is_replaceable(target, log, first_header):
                    raise BadInput(f"{path} is not an earlier certificate of this game; remove it, or save elsewhere")
                mode &= target.stat().st_mode
            (staged := Path(staging, "certificate")).touch(mode | 0o600)
            with staged.open("wb") as file, log.reader() as records:
                copyfileobj(records, file)
                file.truncate(file.seek(log.length))
                file.write(closing.encode())
            staged.replace(target)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}") from error


def _is_replaceable(path: Path, log: Log, first_header: bytes) -> bool:
    if not path.is_file() or Path(f"{path}{STATE}").exists():  # with a snapshot it is a log, even of the same play
        return False
    with path.open("rb") as earlier, log.reader() as records:
        return not path.stat().st_size or _is_earlier_certificate(earlier, records, first_header)


def _is_earlier_certificate(earlier: BinaryIO, records: BinaryIO, first_header: bytes) -> bool:
    """Whether it is the start of these records, and then a closing one."""
    lines = iter(partial(earlier.readline, MAX_LINE_BYTES), b"")
    header = next(lines)
    is_same_game = header == records.readline()
    if not is_same_game and header != first_header:
        return False
    for line in lines:
        if line.startswith(_CLOSING):
            return not earlier.read(1)
        if not is_same_game or line != records.readline():
            return False
    return False

"""Reads a log back through the kernel, up to its last whole record."""

import io
import json
from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO

from verify.kernel.certificate import FORMAT, MAX_LINE_BYTES, VERSION, Certificate, read_record
from verify.kernel.errors import BadInput
from verify.online.logs import Log

_OPENINGS = [f'{{"format":"{FORMAT}","version":{version},"statement":{{'.encode() for version in range(1, VERSION + 1)]


def _is_torn(line: bytes) -> bool:
    """Whether a write was cut short. What starts with a whole record was not, and is never dropped."""
    if line.endswith(b"\n") or len(line) == MAX_LINE_BYTES:
        return False
    try:
        json.JSONDecoder().raw_decode(line.decode("utf-8-sig", "replace").lstrip())
    except (ValueError, RecursionError):
        return True
    return False


def header_of(file: BinaryIO) -> Certificate | None:
    """None if nothing was ever logged. A file that is not ours is refused, however short."""
    line = file.readline(MAX_LINE_BYTES)
    file.seek(0)
    if _is_torn(line) and any(opening.startswith(line[: len(opening)]) for opening in _OPENINGS):
        return None
    return Certificate(io.BytesIO(line))


def records(file: BinaryIO, log: Log, certificate: Certificate) -> Iterator[dict[str, Any]]:
    """Those after what counts so far. Each counts as it is yielded, once the referee has accepted it."""
    lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
    for line in lines:
        if _is_torn(line):
            return
        record = None
        if log.length:
            try:
                if "claims" in (record := read_record(line)):
                    certificate.close(record, lines)
                    return
                certificate.replay.read(record)
            except BadInput as error:
                raise BadInput(f"line {log.lines + 1}: {error}") from None
        log.count(line)
        if not line.endswith(b"\n"):
            log.append("\n")
            file.seek(log.length)
        if record:
            yield record

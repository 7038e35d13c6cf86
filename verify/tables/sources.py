"""From a source to a sheet. A file's format is known by its first bytes, since standard input has no name."""

import gzip
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast

from verify.kernel.errors import BadInput, at
from verify.tables import delimited, frames, parquet, workbooks
from verify.tables.layout import Wanted
from verify.tables.options import TableOptions
from verify.tables.pipes import Rewindable
from verify.tables.sheet import Sheet

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_WORKBOOKS = (_ZIP, b"\xd0\xcf\x11\xe0")


class UnreadableTable(BadInput):
    """No options could make a table of it."""


@contextmanager
def loaded(source: Any, options: TableOptions, inputs: Iterable[str] = ()) -> Iterator[Sheet]:
    """The source is read once, here, and named in any refusal inside. The wanted columns show where its header is."""
    path = str(os.fspath(source)) if isinstance(source, str | os.PathLike) else None
    name = "the table" if path is None else "standard input" if path == "-" else path
    try:
        try:
            sheet = frames.read(name, source) if path is None else _from_file(name, path, Wanted(options, inputs))
        except BadInput as error:
            raise UnreadableTable(f"{name}: {error}") from None
        with at(name):
            if len(sheet) == len(sheet.empty):
                raise BadInput("it has no rows")
            yield sheet
    except MemoryError:
        raise UnreadableTable(f"{name}: it does not fit in memory; leave out the columns that are not used") from None


def _from_file(name: str, path: str, wanted: Wanted) -> Sheet:
    try:
        with ExitStack() as stack:
            file = _unpacked(_opened(path, stack), stack)
            start = _start(file)
            if start.startswith(_WORKBOOKS):
                return workbooks.read(name, file, wanted)
            return parquet.read(name, file) if start == b"PAR1" else delimited.read(name, file, wanted)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise BadInput(f"cannot read it: {getattr(error, 'strerror', None) or error}") from None


def _opened(path: str, stack: ExitStack) -> IO[bytes]:
    """Able to go back to its start."""
    if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise BadInput("nothing is piped in; pipe a table, or give its path")
    file: IO[bytes] = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
    if path == "-" or not file.seekable():
        return io.BufferedReader(Rewindable(file, stack.enter_context(TemporaryFile())))
    return file


def _unpacked(file: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """A workbook is a zip archive too, but never of one file."""
    start = _start(file)
    if start.startswith(_GZIP):
        return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
    if start == _ZIP and zipfile.is_zipfile(file):
        archive = stack.enter_context(zipfile.ZipFile(file))
        names = [name for name in archive.namelist() if not (name.endswith("/") or name.startswith("__MACOSX/"))]
        if len(names) == 1:
            try:
                return stack.enter_context(archive.open(names[0]))
            except RuntimeError as error:  # a password, or an unknown method of compression
                raise BadInput(f"cannot read it: {error}; unzip it") from None
    return file


def _start(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    return start

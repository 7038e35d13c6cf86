"""From a source to a sheet. A file's format is known by its first bytes, since standard input has no name."""

import gzip
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast

from verify.kernel.errors import BadInput
from verify.tables import delimited, frames, workbooks
from verify.tables.layout import Wanted
from verify.tables.options import TableOptions
from verify.tables.pipes import Rewindable
from verify.tables.sheet import Sheet, require_row_count

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_WORKBOOKS = (_ZIP, b"\xd0\xcf\x11\xe0")


class UnreadableTable(BadInput):
    """No options could make a table of it."""


def load(source: Any, options: TableOptions, inputs: Iterable[str] = ()) -> Sheet:
    """The source is read once, here. The columns that are asked for show where a file's header is."""
    is_path = isinstance(source, str | os.PathLike)
    path = str(os.fspath(source)) if is_path else None
    name = "the table" if path is None else "standard input" if path == "-" else path
    try:
        sheet = frames.read(name, source) if path is None else _from_file(name, path, Wanted(options, inputs))
    except BadInput as error:
        raise UnreadableTable(f"{name}: {error}") from None
    except MemoryError:
        raise UnreadableTable(f"{name}: it does not fit in memory; leave out the columns that are not used") from None
    if len(sheet) == len(sheet.empty):
        raise BadInput(f"{name}: it has no rows")
    return sheet


def _from_file(name: str, path: str, wanted: Wanted) -> Sheet:
    try:
        with ExitStack() as stack:
            file = _unpacked(_opened(path, stack), stack)
            start = _start(file)
            if start.startswith(_WORKBOOKS):
                return workbooks.read(name, file, wanted)
            return _from_parquet(name, file) if start == b"PAR1" else delimited.read(name, file, wanted)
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


def _from_parquet(name: str, file: IO[bytes]) -> Sheet:
    import polars

    try:
        scan = polars.scan_parquet(file.read())
        require_row_count(scan.select(polars.len()).collect().item())
        frame = scan.collect()
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
        raise BadInput(f"it is not a readable Parquet file ({error}); save it again") from None
    return frames.read(name, frame)

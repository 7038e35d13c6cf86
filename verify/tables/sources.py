"""From a source to a sheet. A file's format is known by its first bytes, since standard input has no name."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast

from verify.kernel.errors import BadInput, at
from verify.tables import arrow, delimited, frames, json_tables
from verify.tables.given_table import note_table
from verify.tables.layout import Wanted
from verify.tables.options import TableOptions
from verify.tables.sheet import Sheet

_START_BYTES = 512
_ZIP = b"PK\x03\x04"
_WORKBOOKS = (_ZIP, b"\xd0\xcf\x11\xe0")
# By the pattern of a file's first bytes.
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_ARROW_READERS = {rb"PAR1": arrow.read_parquet, rb"ARROW1\x00": arrow.read_feather, rb"\xff{4}": arrow.read_stream}
_NOT_READ = {
    rb"\x28\xb5\x2f\xfd": "it is compressed with Zstandard; unpack it, or pipe it in from `zstd -dc`",
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[ \x00]": "it is a 7z, RAR or tar archive; unpack it",
    rb"FEA1\x00": "it is a Feather file of version 1; save it again as Feather 2 or Parquet",
}


class UnreadableTable(BadInput):
    """No options could make a table of it."""


@contextmanager
def loaded(source: object, options: TableOptions, inputs: Iterable[str] = ()) -> Iterator[Sheet]:
    """The source is read once, here, and named in any refusal inside. The wanted columns show where its header is."""
    path = str(os.fspath(source)) if isinstance(source, str | os.PathLike) else None
    name = "the table" if path is None else "standard input" if path == "-" else path
    name = source.name if isinstance(source, Sheet) else name
    outcome = Wanted(TableOptions(outcome=options.outcome), ()).columns
    forecasts = Wanted(TableOptions(forecast=options.forecast, quantile=options.quantile), ()).columns
    try:
        try:
            if path is None:
                sheet = source if isinstance(source, Sheet) else frames.read(name, source, outcome)
            else:
                sheet = _from_file(name, path, Wanted(options, inputs))
        except BadInput as error:
            raise UnreadableTable(f"{name}: {error}") from None
        note_table(source, sheet, options.outcome)
        with at(name):
            if len(sheet) == len(sheet.empty):
                raise BadInput("it has no rows")
            sheet.scored = [*sheet.columns_named(outcome), *sheet.columns_named(forecasts)]
            yield sheet
    except MemoryError:
        raise UnreadableTable(f"{name}: it does not fit in memory; leave out the columns that are not used") from None


def is_folder(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and source not in ("", "-") and os.path.isdir(source)  # noqa: PTH112


def _from_file(name: str, path: str, wanted: Wanted) -> Sheet:
    if is_folder(path):
        from verify.tables import folders  # polars would slow every start

        return folders.whole_sheet(path)
    try:
        with ExitStack() as stack:
            return _by_format(name, _unpacked(_opened(path, stack), stack), wanted)
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise BadInput(f"cannot read it: {getattr(error, 'strerror', None) or error}") from None


def _by_format(name: str, file: IO[bytes], wanted: Wanted) -> Sheet:
    start = _start(file)
    for pattern, refusal in _NOT_READ.items():
        if re.match(pattern, start):
            raise BadInput(refusal)
    for pattern, read in _ARROW_READERS.items():
        if re.match(pattern, start):
            return read(name, file)
    if start.startswith(_WORKBOOKS):
        from verify.tables import workbooks  # calamine and the XML parser would slow every start

        return workbooks.read(name, file, wanted)
    return json_tables.read(name, file) if json_tables.is_json(start) else delimited.read(name, file, wanted)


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
    for pattern, decompressed in _DECOMPRESSORS.items():
        if re.match(pattern, start):
            return cast(IO[bytes], stack.enter_context(decompressed(file)))
    if start.startswith(_ZIP) and zipfile.is_zipfile(file):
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
    start = file.read(_START_BYTES)
    file.seek(0)
    return start


class Rewindable(io.RawIOBase):
    """A pipe that can be read again, from `copy`, a file. Nothing is read ahead, since a pipe may never end."""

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

"""A folder of Parquet files as one table. Its rows are those of its files in order of their names, from line 2."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import polars

from verify.kernel.errors import BadInput, quoted
from verify.tables import arrow
from verify.tables.sheet import Sheet, require_row_count

_FIRST_LINE = 2
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_UNREADABLE = "it is not a readable Parquet file ({}); save it again"


class File(NamedTuple):
    """One Parquet file of a folder."""

    name: str  # within the folder
    rows: int
    schema: Mapping[str, Any]
    partitions: Mapping[str, str | None]  # from folders with names such as year=2024


class Slice(NamedTuple):
    """Some rows of one file."""

    file: File
    rows: range


class Part(NamedTuple):
    """Rows of a folder that follow one another."""

    lines: range
    slices: Sequence[Slice]


class FolderRows(NamedTuple):
    """Some rows of a folder, as a source for the reader."""

    name: str
    frame: polars.DataFrame
    lines: Sequence[int]
    warnings: Sequence[str] = ()

    def sheet(self) -> Sheet:
        sheet = arrow.from_scan(self.name, self.frame.lazy())
        sheet.lines = self.lines
        sheet.warnings += self.warnings
        return sheet


@dataclass(frozen=True)
class Folder:
    """The files of a folder, which all have the same columns. Nothing but their footers has been read."""

    name: str
    path: Path  # absolute, for workers elsewhere
    files: Sequence[File]
    schema: Mapping[str, Any]
    warnings: Sequence[str]

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    def parts(self, size: int) -> Iterator[Part]:
        """Of so many rows each, but for the last."""
        slices: list[Slice] = []
        first_line, held = _FIRST_LINE, 0
        for file in self.files:
            left = range(file.rows)
            while left:
                slices.append(Slice(file, left[: size - held]))
                left, held = left[size - held :], held + len(slices[-1].rows)
                if held == size:
                    yield Part(range(first_line, first_line + held), slices)
                    slices, first_line, held = [], first_line + held, 0
        if slices:
            yield Part(range(first_line, first_line + held), slices)

    def read(self, part: Part) -> FolderRows:
        frame = polars.concat(map(self._frame, part.slices), rechunk=True)
        return FolderRows(self.name, frame, part.lines, self.warnings)

    def _frame(self, piece: Slice) -> polars.DataFrame:
        file, rows = piece
        with arrow.using_polars(f"{_escaped(file.name)}: {_UNREADABLE}"):
            frame = _scan(self.path / file.name).slice(rows.start, len(rows)).collect()
            if frame.height != len(rows):
                raise BadInput(f"{file.name} changed while it was being read")
            frame = frame.with_columns(polars.lit(value).alias(key) for key, value in file.partitions.items())
            return frame.select(polars.nth(frame.get_column_index(x)).cast(kind) for x, kind in self.schema.items())


def whole_sheet(name: str) -> Sheet:
    folder = opened(name)
    require_row_count(folder.rows)
    return folder.read(next(folder.parts(folder.rows))).sheet()


def opened(name: str) -> Folder:
    path = Path(name).absolute()
    files, others = [], []
    try:
        for found in sorted(_paths_in(path, set()), key=lambda x: list(map(_in_natural_order, x.parts))):
            with found.open("rb") as file:
                is_parquet = file.read(4) == b"PAR1" or found.suffix.lower() in (".parquet", ".pq")
            if is_parquet:
                files.append(_file(path, found.relative_to(path)))
            else:
                others.append(found.relative_to(path).as_posix())
    except OSError as error:
        raise BadInput(f"cannot read {error.filename or 'it'}: {error.strerror or error}") from None
    if not files:
        raise BadInput("it is a folder with no Parquet files; give one table, or a folder of Parquet files")
    if not (files := [file for file in files if file.rows]):
        raise BadInput("it has no rows")
    warnings = [f"Files left out because they are not Parquet: {len(others):,}, such as {x}." for x in others[:1]]
    return Folder(name, path, files, _one_schema(files), warnings)


def _paths_in(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Writers keep their marks and their unfinished work under names that start with _ or a dot."""
    if (real := folder.resolve()) in seen:
        raise BadInput(f"a link leads to {real} a second time; remove the link")
    seen.add(real)
    for path in folder.iterdir():
        if path.name == "_delta_log":
            raise BadInput("it holds a Delta table, whose files include rows that were deleted; export it as Parquet")
        if path.name.startswith(".") or (path.name.startswith("_") and "=" not in path.name):
            continue
        if path.is_dir():
            yield from _paths_in(path, seen)
        elif path.is_file() or not path.exists():  # a broken link must not lose its rows unseen
            yield path


def _in_natural_order(name: str) -> tuple[list[str | int], str]:
    """part-2 comes before part-10."""
    return [int(x) if i % 2 else x for i, x in enumerate(re.split("([0-9]+)", name))], name


def _scan(path: Path) -> polars.LazyFrame:
    return polars.scan_parquet(os.fspath(path), glob=False, hive_partitioning=False)


def _escaped(name: str) -> str:
    return name.replace("{", "{{").replace("}", "}}")


def _file(folder: Path, inner: Path) -> File:
    with arrow.using_polars(f"{_escaped(inner.as_posix())}: {_UNREADABLE}"):
        scan = _scan(folder / inner)
        schema, rows = dict(scan.collect_schema()), scan.select(polars.len()).collect().item()
    pairs = (map(unquote, name.split("=", 1)) for name in inner.parts[:-1] if "=" in name[1:])
    partitions = {key: None if value == _NO_PARTITION else value for key, value in pairs if key not in schema}
    return File(inner.as_posix(), rows, schema, partitions)


def _one_schema(files: Sequence[File]) -> dict[str, Any]:
    """Columns may come in any order, and one that is all blank in a file need have no type there."""
    first, typed_in = files[0], dict[str, File]()
    for file in files:
        for one, other in ((first, file), (file, first)):
            if lacking := sorted({*one.schema} - {*other.schema} or {*one.partitions} - {*other.partitions}):
                raise BadInput(
                    f"{one.name} has the column {quoted(lacking[0])}, and {other.name} does not; "
                    "the files of a folder must have the same columns"
                )
        for name, kind in file.schema.items():
            if kind != polars.Null and (earlier := typed_in.setdefault(name, file)).schema[name] != kind:
                raise BadInput(
                    f"column {quoted(name)} is {earlier.schema[name]} in {earlier.name}, and {kind} in {file.name}; "
                    "save the files with the same types"
                )
    schema = {name: typed_in.get(name, first).schema[name] for name in first.schema}
    for key in first.partitions:
        are_whole = all(_WHOLE_NUMBER.fullmatch(file.partitions[key] or "0") for file in files)
        schema[key] = polars.Int64() if are_whole else polars.String()
    return schema

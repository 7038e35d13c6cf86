"""Reading a large folder a part at a time, here or on a cluster."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy

from verify.games.audit.bets import AuditedTable, Floats, KnownColumn, Settings, Wholes
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.tallies.records import MAX_CLASSES
from verify.system.workers import in_order
from verify.tables import Table, TableOptions, UnreadableTable, folders
from verify.tables.folders import Folder, FolderRows, Part
from verify.tables.reading import PartOfTable, read_part
from verify.tables.view import Labelled


class Extent(NamedTuple):
    """A limit on some rows, which is lower where they have many columns."""

    rows: int
    cells: int

    def rows_of(self, folder: Folder) -> int:
        return max(1, min(self.rows, self.cells // len(folder.schema)))


HELD_WHOLE = Extent(rows=1_000_000, cells=16_000_000)
PART = Extent(rows=2**17, cells=2**21)
SAMPLE = Extent(rows=2**17, cells=2**22)
_MOST_TASKS = 64  # a cluster holds the answers of all at once


class Total(Protocol):
    """What some parts add up to."""

    def add(self, later: Self) -> None: ...


Answer = TypeVar("Answer", bound=Total)


@dataclass(frozen=True)
class LargeFolder:
    """A folder, with all that a worker needs to read a part of it."""

    folder: Folder
    options: TableOptions
    settings: Settings
    part_rows: int
    sample_rows: int

    def read(self, rows: FolderRows) -> PartOfTable:
        return read_part(rows.sheet(), self.options, MAX_CLASSES)

    def total(self, work: Callable[[FolderRows], Answer], scheduler: str | None) -> Answer:
        """The work's answers for all the parts, added in their order."""
        parts = list(self.folder.parts(self.part_rows))
        step = -(-len(parts) // _MOST_TASKS)
        tasks = [parts[start : start + step] for start in range(0, len(parts), step)]
        return _added(in_order(partial(self._task, work), tasks, 1, scheduler))

    def _task(self, work: Callable[[FolderRows], Answer], parts: Sequence[Part]) -> Answer:
        return _added(self._answer(work, part) for part in parts)

    def _answer(self, work: Callable[[FolderRows], Answer], part: Part) -> Answer:
        gc.collect()  # the last part's cells are held in cycles, and arrays are too few to wake the collector
        try:
            with at(self.folder.name):
                rows = self.folder.read(part)
        except BadInput as error:
            raise UnreadableTable(str(error)) from None
        try:
            return work(rows)
        except BadInput as error:
            first = part.slices[0]
            place = f"Line {part.lines[0]} is row {first.rows[0] + 1} of {first.file.name}."
            raise BadInput(f"{error}\n{place}" if "line " in str(error) else str(error)) from None

    def label_columns(self) -> list[str]:
        """The groups, and the features whose type is not a number's. One part's cells cannot speak for all."""
        sheet = self.folder.read(next(self.folder.parts(1))).sheet()
        kinds = list(self.folder.schema.values())
        with at(f"{self.folder.name}: --feature"):
            typed = {name: kinds[sheet.position(name)] for name in self.options.feature}
        worded = [name for name, kind in typed.items() if not (kind.is_numeric() or kind.to_python() is bool)]
        return list(dict.fromkeys([*self.options.group, *worded]))


def large_folder(name: str, options: TableOptions, settings: Settings) -> LargeFolder | None:
    """None if it is small enough to be read as one table."""
    try:
        folder = folders.opened(name)
    except BadInput as error:
        raise UnreadableTable(f"{name}: {error}") from None
    if folder.rows <= HELD_WHOLE.rows_of(folder):
        return None
    return LargeFolder(folder, options, settings, PART.rows_of(folder), SAMPLE.rows_of(folder))


def _added(answers: Iterator[Answer | None]) -> Answer:
    total = None
    for answer in answers:
        if answer is None:
            raise BadInput("--scheduler: the workers die while they read the folder; give each about 1 GB")
        if total is None:
            total = answer
        else:
            total.add(answer)
    assert total is not None
    return total


@dataclass(frozen=True)
class Coding:
    """How all the parts number their labels, times and rows."""

    labels: Mapping[str, list[str]]  # of each column of labels, sorted
    moments: Floats | None  # those of the sample. A time counts as the last of these that is not after it
    rows_before: Mapping[int, int]  # in use, by each part's first line
    rows: int  # in use
    leak: str | None  # why the time is not taken as an order, judged on the sample

    def times(self, table: Table) -> Wholes | None:
        if self.moments is None or (moments := table.columnar().moments) is None:
            return None
        return (self.moments.searchsorted(moments, side="right") - 1).clip(0)


class AuditedPart(AuditedTable):
    """Some rows of a folder, with the columns that rules may read coded as in all the others."""

    def __init__(self, table: Table, settings: Settings, coding: Coding | None) -> None:
        """With no coding, it has no such columns."""
        self._coding = coding
        super().__init__(table, settings)

    def _leak(self) -> str | None:
        return self._coding.leak if self._coding else None

    def _columns(self) -> list[KnownColumn]:
        if (coding := self._coding) is None:
            return []
        options = self.table.options
        columns = [
            self._labels(name, coding.labels[name]) if name in coding.labels else self._numbers(name)
            for name in dict.fromkeys([*options.group, *options.feature])
        ]
        if self.is_ordered and (times := coding.times(self.table)) is not None:
            columns.append(KnownColumn(str(self.table.time_column), "time", times.astype(float)))
        return columns

    def _labels(self, name: str, labels: list[str]) -> KnownColumn:
        own, code_of = self.view.labelled(name), {label: code for code, label in enumerate(labels)}
        codes = numpy.array([code_of[label] for label in own.labels], numpy.int32)[own.codes]
        return KnownColumn(name, "label", Labelled(codes, labels))

    def _numbers(self, name: str) -> KnownColumn:
        if (numbers := self.view.numbers(name)) is None:
            raise BadInput(
                f"{self.table.name}: --feature: column {quoted(name)} holds a value that is no number, such as inf; "
                "if that stands for no value, see --missing"
            )
        return KnownColumn(name, "number", numbers)

"""What a run writes. Files appear only when it has finished, so a failed one leaves earlier output whole."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TextIO, TypeAlias

from verify.kernel.errors import BadInput, printable
from verify.kernel.referee import Record, Referee, Statement
from verify.kernel.verdict import Verdict
from verify.results.brief import Brief, Origin
from verify.results.result import Result
from verify.results.section import Presenter, Section, Theorem, Trace
from verify.runs.files import CERTIFICATE as CERTIFICATE
from verify.runs.files import FORECASTS as FORECASTS
from verify.runs.files import JUNIT as JUNIT
from verify.runs.files import PROOF as PROOF
from verify.runs.files import REPORT as REPORT
from verify.runs.folder import RunFolder
from verify.runs.recording import Write, closing_line, header_line, record_line
from verify.system.privacy import narrowest_mode

if TYPE_CHECKING:
    from verify.tables import Table

USUAL_FILES = CERTIFICATE, FORECASTS, REPORT
Folder: TypeAlias = str | os.PathLike[str] | None


Player: TypeAlias = Callable[[Write], object]  # plays a game, and writes each record that the referee accepts


class Judge(Protocol):
    """The part of a referee that opens and closes a certificate."""

    @property
    def statement(self) -> Statement: ...

    def close(self) -> Verdict: ...


def _discard(line: str) -> None:
    """Stands for the file where there is no folder, so that no record need be spelled."""


def writing(accepted: Iterable[Record]) -> Player:
    """A play that yields each record once the referee has accepted it."""

    def play(write: Write) -> None:
        for record in accepted:
            if write is not _discard:
                write(record_line(record))

    return play


def replaying(referee: Referee, records: Iterable[Record]) -> Player:
    """A play whose records are known, and have yet to be read by the referee."""

    def accepted() -> Iterator[Record]:
        for record in records:
            referee.read(record)
            yield record

    return writing(accepted())


class Output:
    """The files of one run, kept aside until it is published. With no folder, whatever is written is dropped."""

    def __init__(
        self, destination: RunFolder | None, staging: Path | None, wants_report: bool, table_name: str | None = None
    ) -> None:
        self._table_name = table_name
        self._destination, self.staging, self.wants_report = destination, staging, wants_report
        self._written: set[str] = set()
        self.folder = destination.path if destination else None
        self._section = Section()
        self._trace: Trace = list
        self._brief: Callable[[Mapping[str, Any]], Brief | None] = lambda _: None

    def open(self, name: str) -> TextIO:
        path = Path(os.devnull)
        if self._destination and self.staging:
            path = self.staging / name
            path.parent.mkdir(exist_ok=True)
            path.touch(self._destination.mode)
            self._written.add(name)
        return path.open("w", encoding="utf-8", newline="")

    def record(self, game: Presenter, referee: Judge, play: Player, table: Record | None = None) -> Verdict:
        """The one way in which a certificate is written: the statement, what `play` writes, and the referee's claims.

        `table` is the options with which the rows were read.
        """
        self._section = Section({}, game.caveats(referee.statement), partial(game.terms, referee.statement))
        if self.wants_report:
            self._trace = game.trace(referee)
            origin = Origin() if table is None else Origin.of(self._table_name, table)
            self._brief = lambda figures: game.brief(referee, figures, origin)
        with self.open(CERTIFICATE) as file:
            file.write(header_line(referee.statement, table))
            play(file.write if self.folder else _discard)
            verdict = referee.close()
            file.write(closing_line(verdict.claims))
        return verdict

    def use_dates_of(self, table: "Table") -> None:
        """After `record`: pictures of the play have this table's times on their axis, if it has any."""
        if self.wants_report and table.time_column is not None:
            from verify.runs.time_axis import dated

            undated = self._trace
            self._trace = lambda: [dated(picture, table) for picture in undated()]

    def write_junit(self, verb: str, results: Iterable[tuple[str, Result]]) -> None:
        if self.folder:
            from verify.results.junit import junit

            with self.open(JUNIT) as file:
                file.write(junit(f"verify.{verb}", results))

    def publish(self, result: Result, about: Mapping[str, str], theorems: Sequence[Theorem] = ()) -> None:
        """Add the report and the written proofs, move everything into place, and list the files in the result."""
        certificate = CERTIFICATE if self.folder else None
        result.section = replace(
            self._section,
            about=about,
            pictures=self._trace(),
            theorems=theorems,
            certificate=certificate,
            brief=self._brief(result.keys),
        )
        if not self.folder:
            return
        if self.wants_report:
            from verify.results.page import render  # jinja2 is slow to import

            with self.open(REPORT) as file:
                file.write(render([result]))
            if theorems:
                from verify.results.tex import document

                with self.open(PROOF) as file:
                    file.write(document(theorems))
        self.move_into_place(result)

    def move_into_place(self, result: Result) -> None:
        """Make what was written the folder's run, with no report added, and list the files in the result."""
        if not (self._destination and self.staging):
            return
        self._destination.receive(self.staging, self._written)
        result.keys["files"] = sorted(str(self._destination.path / name) for name in self._written)
        if CERTIFICATE in self._written:
            result.keys["certificate"] = str(self._destination.path / CERTIFICATE)


@contextmanager
def staged_output(
    out: Folder, report: bool, sources: Sequence[object], writes: Sequence[str] = (CERTIFICATE, REPORT)
) -> Iterator[Output]:
    """`sources` are what the run reads: they stay where they are, and no output is less private than they are.
    A table is the last of them.

    The places of `writes` are tested before the work starts. Those of all files are tested when it ends.
    """
    table_name = _file_name(sources[-1]) if sources else None
    if out is None:
        yield Output(None, None, report, table_name)
        return
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    inputs = [Path(path) for path in paths if path != "-" and os.access(path, os.F_OK)]
    with staging_in(Path(out)) as staging:
        statuses = [path.stat() for path in inputs]
        if "-" in paths:
            with suppress(OSError):  # there may be no standard input
                statuses.append(os.fstat(0))
        destination = RunFolder(Path(out), inputs, narrowest_mode(statuses, staging.stat().st_gid))
        destination.require_room([name for name in writes if report or name not in (REPORT, PROOF)])
        yield Output(destination, staging, report, table_name)


def _file_name(source: object) -> str | None:
    """Without its folder, which is no business of a report's readers."""
    return printable(Path(source).name) or None if isinstance(source, str | os.PathLike) and source != "-" else None


@contextmanager
def staging_in(folder: Path) -> Iterator[Path]:
    """A private place for unfinished files. The folder is made, and removed again if nothing came of it."""
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as staging:
            yield Path(staging)
    except OSError as error:
        raise BadInput(f"cannot write in {folder}: {error.strerror}; choose another --out folder") from None
    finally:
        if is_new:
            with suppress(OSError):  # it is not empty
                folder.rmdir()

"""The output folder. Files appear only when a run has finished, so a failed one leaves earlier output whole."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO, TypeAlias

from verify.kernel.errors import BadInput
from verify.reporting import pictures
from verify.reporting.section import Section
from verify.result import Result
from verify.system.locks import no_writer

CERTIFICATE, FORECASTS, REPORT = "certificate.jsonl", "forecasts.csv", "report.html"
JUNIT = "junit.xml"
USUAL_FILES = CERTIFICATE, FORECASTS, REPORT
_OUR_REPORT = b'<!doctype html>\n<meta name="generator" content="verify">'
Folder: TypeAlias = str | os.PathLike[str] | None


class Output:
    """With no folder, whatever is written is dropped."""

    def __init__(self, folder: Path | None, staging: Path | None, wants_report: bool) -> None:
        self.folder, self.staging, self.wants_report = folder, staging, wants_report
        self.statement: dict[str, Any] = {}
        self.trace: pictures.Trace = list

    def open(self, name: str) -> TextIO:
        path = self.staging / name if self.staging else Path(os.devnull)
        path.parent.mkdir(exist_ok=True)
        return path.open("w", encoding="utf-8", newline="")

    def watch(self, replay: Any, statement: dict[str, Any]) -> None:
        """Before the play starts, so that the report can draw it."""
        self.statement = statement
        if self.wants_report:
            self.trace = pictures.trace(replay, statement)

    def write_junit(self, verb: str, results: Iterable[tuple[str, Result]]) -> None:
        if self.folder:
            from verify.reporting.junit import junit

            with self.open(JUNIT) as file:
                file.write(junit(f"verify.{verb}", results))

    def publish(self, result: Result, about: Mapping[str, str], theorems: Sequence[Mapping[str, Any]] = ()) -> None:
        """Add the report, move everything into place, and list the files in the result."""
        result.section = Section(about, self.statement, self.trace(), theorems, CERTIFICATE if self.folder else None)
        if not self.folder:
            return
        if self.wants_report:
            from verify.reporting.page import render  # jinja2 is slow to import

            with self.open(REPORT) as file:
                file.write(render([result]))
        elif (stale := self.folder / REPORT).is_file() and stale.read_bytes().startswith(_OUR_REPORT):
            stale.unlink()  # it describes the certificate that is being replaced
        for earlier in self.folder.glob("smt/[0-9]*.[0-9]*-*.smt2"):
            earlier.unlink()
        self.move_into_place(result)

    def move_into_place(self, result: Result) -> None:
        if not (self.folder and self.staging):
            return
        files = {path: self.folder / path.relative_to(self.staging) for path in self.staging.rglob("*.*")}
        for staged, final in files.items():
            final.parent.mkdir(exist_ok=True)
            staged.replace(final)
        result.keys["files"] = sorted(map(str, files.values()))
        if self.folder / CERTIFICATE in files.values():
            result.keys["certificate"] = str(self.folder / CERTIFICATE)


@contextmanager
def staged_output(
    out: Folder, report: bool, sources: Sequence[object], writes: Sequence[str] = USUAL_FILES
) -> Iterator[Output]:
    """`sources` are what the run reads: none of them may be overwritten."""
    if out is None:
        yield Output(None, None, report)
        return
    folder = Path(out)
    is_new = not folder.exists()
    try:
        for name in writes:
            _require_replaceable(folder / name, sources)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as staging:
            yield Output(folder, Path(staging), report)
    except OSError as error:
        raise BadInput(f"cannot write in {folder}: {error.strerror}; choose another --out folder") from None
    finally:
        if is_new and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def _require_replaceable(path: Path, sources: Sequence[object]) -> None:
    if path.is_dir():
        raise BadInput(f"{path} is a folder; choose another --out folder")
    with no_writer(path):
        pass
    for source in sources:
        if isinstance(source, str | os.PathLike) and source != "-" and path.exists() and path.samefile(source):
            raise BadInput(f"{path} is an input of this run and would be overwritten; choose another --out folder")
    if path.name == FORECASTS and path.exists() and not path.with_name(CERTIFICATE).exists():
        raise BadInput(f"{path} is not from an earlier run and would be overwritten; choose another --out folder")

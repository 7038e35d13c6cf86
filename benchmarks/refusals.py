"""The page's section on inputs that are past a limit."""

from collections.abc import Iterator

from limits import rows
from timing import Run, table


def section(run: Run) -> Iterator[str]:
    yield "Whole commands on inputs just past a [limit](limits.md), under a memory cap of 1 GB. Each is refused."
    yield table(["input", "seconds", "peak MB"], rows(run.folder))

"""The page's section on inputs that are past a limit."""

from collections.abc import Iterator

from capped import refusal
from limits import long_tables, slow_cases, small_cases
from timing import Run, paragraph, table

_SLOWEST = 5


def section(run: Run) -> Iterator[str]:
    """Fails if anything is not refused."""
    cases = [*long_tables(run.folder), *slow_cases(run.folder), *small_cases()]
    runs = {case.what: refusal(run.folder, case) for case in cases}
    quick, most = sum(x.seconds <= 1 for x in runs.values()), max(x.megabytes for x in runs.values())
    yield paragraph(
        f"""{len(runs)} inputs just past a [limit](limits.md) are given to the command line under a memory cap of 1 GB.
        Each is refused with a message that names the limit, {quick} of them within a second. None takes more than
        {most:.0f} MB. These are the slowest."""
    )
    slowest = sorted(runs.items(), key=lambda entry: -entry[1].seconds)[:_SLOWEST]
    yield table(["input", "seconds", "peak MB"], [[what, round(x.seconds, 1), x.megabytes] for what, x in slowest])

"""Every feature, through the command line and through Python, on a small input and on one ten times as large."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import jobs_on_specs
import jobs_on_tables
import numpy as np
from jobs import Call, Job
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB
from timing import Run, best_time, paragraph, run_command, table

import verify

AREAS = {
    "Audits": jobs_on_tables.auditing,
    "Comparisons": jobs_on_tables.comparing,
    "Certifying forecasts": jobs_on_tables.certifying,
    "Proofs": jobs_on_specs.proving,
    "Simulated and solved games": jobs_on_specs.playing,
    "Fuzzing": jobs_on_specs.fuzzing,
}
_WRITING_CERTIFICATES = ("certify", "audit", "compare", "prove")
_FOLLOW_UPS = ("check", "report")
_FEWEST_AUDITED = 300  # rows or tasks, at any --scale: with fewer, an audit may answer `unknown`


class Times(NamedTuple):
    """Of one call. The command's are None where it was not run."""

    python: float
    command: float | None = None
    megabytes: int | None = None


def flags(options: dict[str, object]) -> Iterator[object]:
    for name, values in options.items():
        for value in values if isinstance(values, list) else [values]:
            yield from (f"--{name}", value)


def in_python(verb: str, call: Call) -> None:
    result = getattr(verify, verb)(*call.files, **call.options)
    if result.exit_code and result.verdict != "evidence":
        raise SystemExit(f"{verb} {call}: {result}")


def timed(verb: str, call: Call, as_command: bool = True) -> Times:
    python = best_time(partial(in_python, verb, call), 1)
    if not as_command:
        return Times(python)
    command, megabytes = run_command([verb, *call.files, *flags(call.options)], 1)
    return Times(python, command, round(megabytes))


def calls_of(run: Run, job: Job, size: int) -> Iterator[tuple[str, Call]]:
    """The job on a fresh input, and then the verbs that read its certificate."""
    call, out = job.call(size), run.folder / job.verb
    yield job.verb, call._replace(options=call.options | {"out": out})
    if job.verb in _WRITING_CERTIFICATES:
        certificate = out / "certificate.jsonl"
        yield "check", Call([certificate, call.table] if call.table else [certificate], {})
        yield "report", Call([certificate], {"out": run.folder / "report"})


def rows_of(run: Run, job: Job) -> tuple[list[object], list[object] | None]:
    """The job's row, and the row for its certificate."""
    size = max(run.scaled(job.size), _FEWEST_AUDITED if job.verb == "audit" else 1)
    if not job.is_slow:
        for verb, call in calls_of(run, job, size):  # these pay for the imports
            in_python(verb, call)
    small = {verb: timed(verb, call, verb == job.verb) for verb, call in calls_of(run, job, size)}
    large = {verb: timed(verb, call) for verb, call in calls_of(run, job, 10 * size)}

    def on_the_larger(verb: str) -> list[object]:
        return [large[verb].command, large[verb].python, f"{large[verb].python / small[verb].python:.1f}"]

    name, unit = f"`{job.verb}`: {job.name}", job.unit.removesuffix("s" * (size == 1))
    own = [name, f"{size:,} {unit}", small[job.verb].command, small[job.verb].python, *on_the_larger(job.verb)]
    follow_ups = [cell for verb in _FOLLOW_UPS if verb in large for cell in on_the_larger(verb)]
    return [*own, large[job.verb].megabytes], [name, *follow_ups] if follow_ups else None


def calibrated_row(run: Run) -> list[object]:
    chance, size = np.random.default_rng(run.seed), max(run.scaled(2_000), 200)

    def seconds(rows: int) -> float:
        y = chance.integers(10, size=rows)
        X = chance.normal(size=(rows, 10)) + np.eye(10)[y]
        calibrated = verify.sklearn.Calibrated(FrozenEstimator(GaussianNB().fit(X, y)))
        return best_time(lambda: calibrated.fit(X, y).predict_proba(X), 2)

    small, large = seconds(size), seconds(10 * size)
    name = "`Calibrated`: 10 classes, fitted and used"
    return [name, f"{size:,} rows", None, small, None, large, f"{large / small:.1f}", None]


def section(run: Run) -> Iterator[str]:
    yield paragraph("""Seconds for each job on a small input, and on one ten times as large, with the certificate and
        the report written. A command is a whole process, and a Python call comes after the imports. *Growth* is how
        many times as long the Python call takes on the larger input: below 10, fixed costs still count. Each is timed
        once, on input that was generated for this run. A fuzzer starts with its simplest examples, so later ones
        cost more. The exact bound for any 1,000 experts has a term for each round, and the terms lengthen too.""")
    header = ["job", "input", "command", "Python", "command, tenfold", "Python, tenfold", "growth", "peak MB"]
    certificate_rows = []
    for area, jobs in AREAS.items():
        measured = [rows_of(run, job) for job in jobs(run)]
        certificate_rows += [row for _, row in measured if row]
        wrappers = [calibrated_row(run)] if jobs is jobs_on_tables.certifying else []
        yield f"### {area}\n" + table(header, [*(row for row, _ in measured), *wrappers])
    yield "### Checking and reporting\n" + paragraph("""Seconds for the certificate of each larger input above. `check`
        is also given the table, if there is one.""")
    columns = [f"`{verb}`: {column}" for verb in _FOLLOW_UPS for column in ("command", "Python", "growth")]
    yield table(["certificate of", *columns], certificate_rows)

"""Runs `coqc` on an export's modules, in a folder of its own, and lists the axioms of what it accepts."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from verify.coq.folder import AXIOMS_MODULE, FLAGS, axioms_module, required_by

CLASSICAL_REALS = frozenset({
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
})  # fmt: skip
_AXIOM = re.compile(r"^([^\s:]+)\s+:", re.MULTILINE)
_NOT_A_REJECTION = {
    "Cannot find a physical path": "a Coq library is missing; install Interval, which Debian calls libcoq-interval",
    "Out of memory": "Coq ran out of memory",
    "Stack overflow": "Coq ran out of stack",
}
_LONGEST_MESSAGE = 600
_MOST_PROCESSES = 8  # each may take a gigabyte


class Failure(NamedTuple):
    reason: str
    is_rejection: bool  # otherwise Coq came to no answer


class Build(NamedTuple):
    failures: dict[str, Failure]  # by module
    axioms: list[str]


def is_installed() -> bool:
    return shutil.which("coqc") is not None


def build(modules: Mapping[str, str], theorems: Mapping[str, Sequence[str]], seconds: float) -> Build:
    """`modules` are in an order in which they can be compiled, `theorems` are by module, and `seconds` is for each."""
    with tempfile.TemporaryDirectory(prefix="verify-coq-") as place:
        folder, jobs = Path(place), dict[str, Future[str | Failure]]()

        def compiled(name: str, text: str) -> str | Failure:
            failed = (result for other in required_by(text) if isinstance(result := jobs[other].result(), Failure))
            return next(failed, None) or _coqc(folder, name, text, seconds)

        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_PROCESSES))
        try:
            for name, text in modules.items():
                jobs[name] = pool.submit(compiled, name, text)
            failures = {name: result for name, job in jobs.items() if isinstance(result := job.result(), Failure)}
        finally:
            pool.shutdown(cancel_futures=True)
        accepted = {module: names for module, names in theorems.items() if names and module not in failures}
        listing = _coqc(folder, AXIOMS_MODULE, axioms_module(accepted), seconds) if accepted else ""
    if isinstance(listing, Failure):
        return Build(failures | dict.fromkeys(accepted, listing), [])
    return Build(failures, sorted(set(_AXIOM.findall(listing))))


def _coqc(folder: Path, name: str, text: str, seconds: float) -> str | Failure:
    """What Coq prints, if it accepts the module."""
    (folder / f"{name}.v").write_text(text, encoding="utf-8")
    command = ["coqc", "-q", "-noglob", *FLAGS, f"{name}.v"]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        return Failure(f"Coq did not finish {name}.v within {seconds:g} s", is_rejection=False)
    if not done.returncode:
        return done.stdout
    message = " ".join(done.stderr[max(0, done.stderr.rfind('File "')) :].split())
    cause = next((ours for theirs, ours in _NOT_A_REJECTION.items() if theirs in message), None)
    if cause or done.returncode != 1 or "Error" not in message:
        return Failure(f"{name}.v: {cause or f'coqc stopped with the code {done.returncode}'}", is_rejection=False)
    return Failure(message[:_LONGEST_MESSAGE], is_rejection=True)

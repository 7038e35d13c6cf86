"""Runs the command line under a memory cap of 1 GB, and requires a refusal."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

# A child's peak memory starts from its parent's, so a small go-between sets the cap and starts the command.
_CAPPED = """
import json, resource, subprocess, sys, time
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
start = time.perf_counter()
run = subprocess.run([sys.executable, "-m", "verify", *sys.argv[1:]], capture_output=True, text=True, timeout=300)
megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(json.dumps([run.returncode, run.stdout, run.stderr, time.perf_counter() - start, megabytes]))
"""


class Run(NamedTuple):
    code: int
    output: str
    errors: str
    seconds: float
    megabytes: float


class Case(NamedTuple):
    what: str
    command: str
    message: str  # a part of the refusal
    files: dict[str, Any]  # by name: a text, or a spec
    verdict: str = "error"


def run_capped(folder: Path, command: str, files: dict[str, Any]) -> Run:
    """The command may end in `< FILE`."""
    for name, content in files.items():
        (folder / name).write_text(content if isinstance(content, str) else tomli_w.dumps(content))
    arguments, _, piped = command.partition(" < ")
    script = f"cat {piped} | " * bool(piped) + shlex.join([sys.executable, "-c", _CAPPED, *shlex.split(arguments)])
    return Run(*json.loads(subprocess.check_output(script, shell=True, cwd=folder)))


def refusal(folder: Path, case: Case) -> Run:
    run = run_capped(folder, case.command, case.files)
    code, shown = (2, run.errors) if case.verdict == "error" else (1, run.output)
    if run.code != code or not shown.startswith(f"{case.verdict}: ") or case.message not in shown:
        raise AssertionError(f"{case.what} was not refused with {case.message!r}: {run}")
    return run

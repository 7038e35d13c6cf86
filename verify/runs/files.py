"""The files that runs write, and how to know them in a folder that has no record of them, as release 0.2.0 left it."""

import re
from pathlib import Path

CERTIFICATE, FORECASTS, REPORT, JUNIT = "certificate.jsonl", "forecasts.csv", "report.html", "junit.xml"
PROOF = "proof.tex"

_START_BYTES = 2**16
_STARTS = {
    CERTIFICATE: rb'\{"format":"verify-certificate"',
    FORECASTS: rb'[^\n]*,"?p_[^\n]*,"?exact_',
    "actions.csv": rb'action,"?chance_',
    REPORT: rb'<!doctype html>\n<meta name="generator" content="verify">',
    JUNIT: rb'<testsuites [^>]*><testsuite name="verify\.(prove|fuzz)"',
    PROOF: rb"% Written by verify, ",
    "reproducer.toml": rb'title = "A failure found by fuzzing"',
}


def is_run_file_name(name: str) -> bool:
    """Whether it stays inside the folder."""
    return not Path(name).anchor and ".." not in Path(name).parts


def unrecorded_run(folder: Path) -> set[str]:
    """Files that start as ours do, and have the company that a run would have given them."""
    starts = {name: _start(folder / name) for name in _STARTS}
    names = {name for name, pattern in _STARTS.items() if re.match(pattern, starts[name])}
    if CERTIFICATE in names and not {FORECASTS, REPORT} & names and _may_be_a_service(starts[CERTIFICATE]):
        names.remove(CERTIFICATE)
    if (folder / f"{CERTIFICATE}.snapshot").exists():  # it is a log
        names.discard(CERTIFICATE)
    if CERTIFICATE not in names:
        names -= {FORECASTS, "actions.csv"}
    if b'file = "reproducer.csv"' in starts["reproducer.toml"] and "reproducer.toml" in names:
        names |= {"reproducer.csv"} if _start(folder / "reproducer.csv") else set()
    if CERTIFICATE in names and JUNIT in names and not (folder / "smt").is_symlink():
        names |= {f"smt/{path.name}" for path in folder.glob("smt/[0-9]*.[0-9]*-*.smt2") if _start(path)}
    return names


def _start(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_START_BYTES)


def _may_be_a_service(certificate: bytes) -> bool:
    """A Forecaster's or a Monitor's, which the user put there."""
    header = certificate.partition(b"\n")[0]
    return b'"lag":null' in header or bool(re.search(rb'"statement":\{"kind":"(continuous|randomized)"', header))

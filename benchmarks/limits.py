"""Inputs just past each size limit, given to the command line under a memory cap of 1 GB."""

import gzip
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import polars
import tomli_w

import verify

# A child's peak memory starts from its parent's, so a small go-between sets the cap and starts the command.
_CAPPED = """
import json, resource, subprocess, sys, time
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
start = time.perf_counter()
run = subprocess.run([sys.executable, "-m", "verify", *sys.argv[1:]], capture_output=True, text=True, timeout=300)
megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(json.dumps([run.returncode, run.stdout, run.stderr, time.perf_counter() - start, megabytes]))
"""
COLUMNS = "--forecast p --outcome y"
PLAY = "certify spec.toml --rounds 99"
ROWS = 10**7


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


def staking(stake: str, epsilon: object = "1e-9", **sceptic: Any) -> dict[str, Any]:
    """The file of a Sceptic that stakes so much on the second outcome."""
    return {"spec.toml": {"kind": "continuous", "epsilon": epsilon, "sceptic": {"move": f"{stake}*(y-p)", **sceptic}}}


def grouped(groups: int, repeats: int = 1) -> str:
    """Only the last row has the last group."""
    return "p,y,g\n" + "".join(f"0.5,{g % 2},{g}\n" for g in range(groups - 1)) * repeats + "0.5,1,last\n"


def with_forecasters(count: int) -> tuple[str, dict[str, str]]:
    """The options, and the file."""
    names = [f"p{i}" for i in range(count)]
    table = ",".join(["y", *names]) + "\n" + "".join(f"{y}{',0.5' * count}\n" for y in (0, 1) * 10)
    return "t.csv --outcome y --forecast " + " --forecast ".join(names), {"t.csv": table}


def with_outcomes(count: int) -> tuple[str, dict[str, str]]:
    """The options, and the file."""
    names = ",".join(f"o{i}" for i in range(count))
    table = f"y,{names}\n" + "".join(f"o{i}{f',1/{count}' * count}\n" for i in range(count))
    return f"t.csv --outcome y --forecast {names}", {"t.csv": table}


def _certificate(old: str, new: str) -> dict[str, str]:
    """Of one round, with a part of its text replaced."""
    with tempfile.TemporaryDirectory() as out:
        verify.certify(staking("(1/2-p)")["spec.toml"], rounds=1, out=out, report=False)
        return {"c.jsonl": Path(out, "certificate.jsonl").read_text().replace(old, new, 1)}


def small_cases() -> Iterator[Case]:
    unrolled = "sum(p*i*j for i in range(999) for j in range(10**9))"
    for what, stake, message in [
        ("a formula of 10,001 characters", "p".ljust(10_001 - len("*(y-p)")), "10,000 characters"),
        ("a formula 161 deep", "abs(" * 161 + "p" + ")" * 161, "160 levels"),
        ("a formula 4,000 deep", "(" * 4_000 + "p" + ")" * 4_000, "160 levels"),
        ("an exponent of 65", "p**65", "limit of 64"),
        ("a formula of degree 4,096", "(p**64)**64", "limit of 1,024"),
        ("10¹² nodes unrolled", unrolled, "300,000 nodes"),
        ("a literal of 1,001 digits", "1" * 1_001, "1,000 digits"),
        ("a literal of 5,000 digits", "1" * 5_000, "1,000 digits"),
        ("a literal of 1e401", "1e401", "±400"),
        ("a constant past 65,536 bits", "((9**64)**64)**64", "65,536 bits"),
    ]:
        yield Case(what, PLAY, message, staking(stake))
    small = {"t.csv": grouped(30)}
    for verb in ("prove spec.toml", "fuzz spec.toml", f"audit spec.toml t.csv {COLUMNS}"):
        yield Case(f"10¹² nodes: {verb.split()[0]}", verb, "300,000 nodes", staking(unrolled) | small)
    yield Case("10¹² nodes in --where", f"audit t.csv {COLUMNS} --where '{unrolled}'", "300,000 nodes", small)
    squaring = staking("0", state={"m": 3}, update={"m": "m*m"}) | small
    for verb in (PLAY, f"audit spec.toml t.csv {COLUMNS}"):
        message = "m has grown past the limit of 65,536 bits; round it in its update, as in cut"
        yield Case(f"a state past 65,536 bits: {verb.split()[0]}", verb, message, squaring)
    roots = staking("(m-p*p)", 0, state={"m": "1/2"}, update={"m": "p"})
    yield Case("an algebraic forecast of degree 128", PLAY, "degree 64", roots)
    halving = {"spec.toml": {"kind": "randomized", "schedule": "halving"}}
    yield Case("32,769 rounds of halving", "certify spec.toml --rounds 32769", "limit of 32,768", halving)
    yield Case("1,001 groups", f"certify t.csv {COLUMNS} --group g", "1,000 groups", {"t.csv": grouped(1_001)})
    options, files = with_forecasters(101)
    yield Case("101 forecasters", f"audit {options}", "limit of 100", files)
    options, files = with_outcomes(13)
    yield Case("13 outcomes with no slack", f"certify {options} --epsilon 0", "limit of 12", files)
    options, files = with_outcomes(101)
    yield Case("101 outcomes", f"certify {options}", "limit of 100", files)
    for what, cell, message in [
        ("1,001 digits", "0." + "1" * 1_001, "1,000 digits"),
        ("a million digits", "0." + "1" * 10**6, "131,072 characters"),
        ("1e-401", "1e-401", "±400"),
    ]:
        yield Case(f"a cell of {what}", f"audit t.csv {COLUMNS}", message, {"t.csv": f"p,y\n{cell},1\n"})
    for command in ("certify --rounds 1 --epsilon", "check t.csv --epsilon", f"audit t.csv {COLUMNS} --alpha"):
        yield Case(f"an option of 1e-999999999: {command.split()[0]}", f"{command} 1e-999999999", "±400", small)
    for verb, what, old, new, message in [
        ("check", "1e-999999999", '"0.5"', '"1e-999999999"', "±400"),
        ("check", "a million digits", '"0.5"', f'"0.{"5" * 10**6}"', "20,000 digits"),
        ("report", "10¹² nodes", "(1/2-p)", unrolled, "300,000 nodes"),
    ]:
        yield Case(f"a certificate with {what}: {verb}", f"{verb} c.jsonl", message, _certificate(old, new), "invalid")


def _write_long_table(path: Path, header: str, row: str) -> None:
    with gzip.open(path, "wt", compresslevel=1) if path.suffix == ".gz" else path.open("w") as file:
        file.write(header + row)
        file.writelines([row * 10_000] * (ROWS // 10_000))


def long_tables(folder: Path) -> Iterator[Case]:
    """Each has one row too many."""
    _write_long_table(folder / "long.csv", "p,q,y\n", "0.5,0.5,1\n")
    _write_long_table(folder / "long.csv.gz", "p,q,y\n", "0.5,0.5,1\n")
    polars.select(p=polars.repeat(0.5, ROWS + 1), y=polars.repeat(1, ROWS + 1)).write_parquet(folder / "long.parquet")
    verify.certify(None, {"p": [0.5], "y": [1]}, forecast="p", outcome="y", out=folder / "earlier", report=False)
    for what, command in [
        ("CSV", f"certify long.csv {COLUMNS}"),
        ("gzip", f"compare long.csv.gz {COLUMNS} --forecast q"),
        ("Parquet", f"audit long.parquet {COLUMNS}"),
        ("standard input", f"audit - {COLUMNS} < long.csv"),
        ("CSV", "check earlier/certificate.jsonl long.csv"),
        ("CSV", "fuzz --forecaster verify:Forecaster --data long.csv"),
    ]:
        yield Case(f"10⁷ + 1 rows, {what}: {command.split()[0]}", command, "10,000,000 rows", {})


def _slow_cases(folder: Path) -> Iterator[Case]:
    _write_long_table(folder / "wide.csv.gz", "p,y" + ",x" * 10 + "\n", "0.5,1" + ',"0.12345678"' * 10 + "\n")
    yield Case("10⁷ + 1 rows, 1.4 GB of quoted cells, gzip", f"audit wide.csv.gz {COLUMNS}", "10,000,000 rows", {})
    late = {"t.csv": grouped(1_001, ROWS // 1_000 - 1)}
    yield Case("the 1,001st group in the last of 10⁷ rows", f"audit t.csv {COLUMNS} --group g", "1,000 groups", late)


def rows(folder: Path) -> list[list[str]]:
    """What was refused, in how many seconds, and with what peak in MB. Fails if anything is not refused."""
    runs = [(x.what, refusal(folder, x)) for x in (*long_tables(folder), *_slow_cases(folder), *small_cases())]
    return [[what, f"{run.seconds:.1f}", f"{run.megabytes:.0f}"] for what, run in runs]

"""Random matrix games, solved and checked in process, beside pplpy and exact SCIP."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from timing import Run, best_time, paragraph, table

import verify

SECONDS = 20
_PPL = """
import json, sys, time, ppl
loss = json.load(sys.stdin)
start = time.perf_counter()
problem = ppl.MIP_Problem(len(loss))
for column in zip(*loss):
    problem.add_constraint(ppl.Linear_Expression(list(column), 0) <= 1)
for i in range(len(loss)):
    problem.add_constraint(ppl.Variable(i) >= 0)
problem.set_objective_function(ppl.Linear_Expression([1] * len(loss), 0))
print(problem.optimal_value(), time.perf_counter() - start)
"""


def ppl_seconds(prefix: Path, loss: list[list[int]], value: Fraction) -> float | None:
    command = [prefix / "bin" / "python", "-c", _PPL]
    try:
        total, seconds = subprocess.check_output(command, input=json.dumps(loss), text=True, timeout=SECONDS).split()
    except subprocess.TimeoutExpired:
        return None
    if 1 / Fraction(total) != value:
        raise SystemExit("pplpy finds another value")
    return float(seconds)


def scip_seconds(prefix: Path, loss: list[list[int]]) -> float:
    """By its own clock: without start-up, reading or a certificate."""
    rows = (
        " + ".join(f"{entry} x{i}" for i, entry in enumerate(column)) + " <= 1" for column in zip(*loss, strict=True)
    )
    objective = " + ".join(f"x{i}" for i in range(len(loss)))
    with tempfile.NamedTemporaryFile("w", suffix=".lp") as file:
        print("Maximize", objective, "Subject To", *rows, "End", sep="\n", file=file, flush=True)
        script = f"set exact enable TRUE set timing clocktype 2 read {file.name} optimize quit"
        printed = subprocess.check_output([prefix / "bin" / "scip", "-c", script], text=True, timeout=30 * SECONDS)
    if "optimal solution found" not in printed or "Exact" not in printed:
        raise SystemExit(printed)
    return float(re.findall(r"Solving Time \(sec\) *: *([\d.]+)", printed)[0])


def measure(run: Run, size: int) -> list[object]:
    chance = run.chance(size)
    spec = {"kind": "matrix", "loss": [[chance.randint(1, 200) for _ in range(size)] for _ in range(size)]}
    value, ours = Fraction(verify.certify(spec).value), best_time(lambda: verify.certify(spec))
    if not run.exact_peers:
        return [size, ours, *["not run"] * 3]
    peers = [ppl_seconds(run.exact_peers, spec["loss"], value), scip_seconds(run.exact_peers, spec["loss"])]
    return [size, ours, *(x or f"over {SECONDS}" for x in peers), min(filter(None, peers)) / ours]


def section(run: Run) -> Iterator[str]:
    yield paragraph("""Seconds for random square games, solved and checked in process. SCIP's are by its own clock,
        without start-up or a certificate.""")
    header = ["actions", "`verify`", "pplpy", "exact SCIP", "times the better"]
    yield table(header, (measure(run, size) for size in (30, 60, 100, 200)))

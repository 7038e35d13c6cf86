"""Plants faults in copies of the package, and times how long `verify fuzz` takes to find and shrink each."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from timing import SPECS, Run, paragraph

FAULTS = {
    "slack not summed": ("kernel/forecasting/continuous.py", "now.spent += bet.charge", "now.spent = bet.charge"),
    "slack not summed, randomized": (
        "kernel/forecasting/randomized.py",
        "judged.charge * self.units",
        "judged.charge * self.units - self._now.spent",
    ),
    "an outcome left out": ("kernel/forecasting/rules.py", "max(0, max(gain))", "max(0, gain[1])"),
    "an outcome left out of the mean": (
        "kernel/forecasting/rules.py",
        "max(0, max(mean_gain))",
        "max(0, mean_gain[0])",
    ),
    "all the slack at once": ("kernel/forecasting/rules.py", "* (n + 1) <= epsilon * n", "<= epsilon"),
    "legality's sign": ("kernel/forecasting/rules.py", '"mean_gain <= 0"', '"mean_gain >= 0"'),
    "the capital's sign": ("kernel/forecasting/rules.py", "capital - floor", "capital + floor"),
    "the side bet's sign": ("kernel/forecasting/rules.py", "[w] - charge)", "[w] + charge)"),
    "the side bet not scaled": ("kernel/forecasting/rules.py", " / (1 + epsilon)", ""),
    "a stale state": ("kernel/forecasting/formula_sceptic.py", "        self._state = state\n", ""),
    "the wrong outcome's update": ("kernel/forecasting/formula_sceptic.py", "self._updates[y]", "self._updates[0]"),
    "n one round late": ("kernel/forecasting/continuous.py", "move(facts, now.n)", "move(facts, now.n - 1)"),
    "a forecast one round late": (
        "games/forecasting/play.py",
        "        return accepted.forecast\n",
        "        p, self.last = getattr(self, 'last', accepted.forecast), accepted.forecast\n        return p\n",
    ),
    "Brier's sign": ("kernel/betting/scores.py", "p[1] - y * GRID", "p[1] + y * GRID"),
    "a bisection stopped early": (
        "search/simplex/bracket.py",
        "> ALLOWED * (up + down)",
        "> 10**6 * ALLOWED * (up + down)",
    ),
    "weights exchanged": ("search/simplex/bracket.py", "[down, up]", "[up, down]"),
    "the diameter ignored": ("games/forecasting/solvers/on_simplex.py", "scale, diameter)", "scale)"),
    "gains rounded the wrong way": ("search/simplex/oracle.py", "[-int(gain", "[int(gain"),
    "an account's stake reversed": ("kernel/families/accounts.py", "(w, t - p[w])", "(w, p[w] - t)"),
    "a portfolio's root misplaced": (
        "games/forecasting/solvers/binary_portfolio.py",
        "knot * stake - here * there",
        "knot * stake",
    ),
    "Blackwell's normal reversed": ("games/approach/strategy.py", "[int(x * scale)", "[-int(x * scale)"),
    "payoffs not summed": ("kernel/approach/rules.py", "total[c] + paid[c]", "paid[c]"),
    "the matrix transposed": ("search/matrix_games.py", "for x in solution.x]", "for x in solution.x[::-1]]"),
}


def hunt_planted(name: str, seconds: float = 60) -> tuple[float, dict[str, object]]:
    file, old, new = FAULTS[name]
    with tempfile.TemporaryDirectory() as folder:
        for part in ("verify", "specs"):
            shutil.copytree(SPECS.parent / part, Path(folder, part))
        source = Path(folder, "verify", file)
        if old not in source.read_text():
            raise LookupError(f"{file} has no {old!r}")
        source.write_text(source.read_text().replace(old, new))
        command = [sys.executable, "-m", "verify", "fuzz", "--json", "--no-report", "--examples", "1000"]
        start, environment = time.perf_counter(), os.environ | {"PYTHONPATH": folder}
        try:
            run = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, timeout=seconds, check=False
            )
        except subprocess.TimeoutExpired:
            return seconds, {"verdict": "not found in time"}
        return time.perf_counter() - start, json.loads(run.stdout)


def section(_run: Run) -> Iterator[str]:
    hunts = {name: hunt_planted(name) for name in FAULTS}
    found = [
        (seconds, result.get("rounds") or 0) for seconds, result in hunts.values() if result["verdict"] == "failed"
    ]
    missed = "".join(f' It misses "{name}".' for name, (_, result) in hunts.items() if result["verdict"] != "failed")
    seconds, rounds = map(max, zip(*found, strict=True))
    yield paragraph(f"""With its default seed, `verify fuzz` finds {len(found)} of {len(FAULTS)} faults that are planted
        in a copy of the package, each within {seconds:.0f} s and shrunk to at most {rounds} rounds.{missed}""")

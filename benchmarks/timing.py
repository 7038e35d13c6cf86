"""What the benchmarks share: the settings of a run, clocks, tables of forecasts and Markdown."""

import csv
import random
import subprocess
import sys
import textwrap
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

SPECS = Path(__file__).parent.parent / "specs"
# A child's peak memory starts from its parent's, so a small go-between starts the command.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
run = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, timeout=1800)
if run.returncode > 1 or not run.stdout:  # 1 is a verdict too
    sys.exit(1)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Run:
    seed: int
    folder: Path  # for scratch files
    scale: float = 1
    exact_peers: Path | None = None

    def chance(self, *purpose: object) -> random.Random:
        return random.Random(f"{self.seed} {purpose}")

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def table(self, rows: int) -> Path:
        """Forecasts p, q and r of the outcome y; a group g; an input x; and forecasts a, b, c of the outcome w."""
        if (path := self.folder / f"{rows}.csv").exists():
            return path
        chance = self.chance("table", rows)
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow("pqrygxabcw")
            for _ in range(rows):
                p, (a, b) = chance.uniform(0.02, 0.98), sorted(chance.sample(range(1, 1_000), 2))
                binary = [round(p, 6), round(p * p, 6), round(chance.random(), 3), int(chance.random() < p**1.5)]
                three = [a / 1_000, (b - a) / 1_000, (1_000 - b) / 1_000]
                writer.writerow([*binary, chance.choice("stuvw"), round(p, 2), *three, *chance.choices("abc", three)])
        return path


def best_time(job: Callable[[], object], repeats: int = 3) -> float:
    return min(timeit.repeat(job, "gc.enable()", timer=time.perf_counter, number=1, repeat=repeats))


def run_python(arguments: Sequence[object], repeats: int = 3) -> tuple[float, float]:
    """The best seconds of a whole process, start-up included, and its peak megabytes."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    runs = [subprocess.check_output(command, text=True).split() for _ in range(repeats)]
    return min((float(seconds), float(megabytes)) for seconds, megabytes in runs)


def run_command(arguments: Sequence[object], repeats: int = 3) -> tuple[float, float]:
    return run_python(["-m", "verify", *arguments], repeats)


def figure(value: float) -> str:
    """Three significant digits, or all of the whole part."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def paragraph(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), 120, break_on_hyphens=False)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [_line(header), _line(["---"] + ["--:"] * (len(header) - 1))]
    for row in rows:
        lines.append(_line(row))
        print(lines[-1], file=sys.stderr)
    return "\n".join(lines)


def _line(row: Sequence[object]) -> str:
    cells = (figure(x) if isinstance(x, float) else f"{x:,}" if isinstance(x, int) else x or "" for x in row)
    return "| " + " | ".join(map(str, cells)) + " |"

"""Certified forecasts beside their peers, in one run."""

import csv
import random
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import z3
from scipy.optimize import brentq
from timing import SPECS, Run, best_time, paragraph, run_command, table

import verify

POLYNOMIAL = SPECS / "sceptics" / "polynomial.toml"


def float_baseline(rounds: int) -> None:
    """The polynomial Sceptic with no check and no output."""
    m, powers, chance = np.zeros(5), np.arange(5), random.Random(0)

    def stake(p: float) -> float:
        return m @ p**powers

    for _ in range(rounds):
        p = 0.0 if stake(0.0) <= 0 else 1.0 if stake(1.0) >= 0 else brentq(stake, 0, 1)
        m += p**powers * ((chance.random() < 0.5) - p)


def z3_each_round(rounds: int) -> None:
    m, chance, p = [Fraction(0)] * 5, random.Random(0), z3.Real("p")
    for _ in range(rounds):
        stake = z3.Sum([z3.Product([z3.RealVal(c), *[p] * i]) for i, c in enumerate(m)])
        solver = z3.Solver()
        solver.set(timeout=10_000)
        solver.add(p >= 0, p <= 1, stake * (1 - p) <= 0, stake * p >= 0)
        solver.check()
        value = solver.model().eval(p, model_completion=True)
        root = round((value.approx(18) if z3.is_algebraic_value(value) else value).as_fraction(), 15)
        y = chance.random() < 0.5
        m = [c + root**i * (y - root) for i, c in enumerate(m)]


def ten_classes(run: Run, rows: int) -> list[object]:
    """The arguments that certify a table of an overconfident classifier's forecasts, as floats in full."""
    chance, names, path = run.chance("ten classes", rows), [f"p{w}" for w in range(10)], run.folder / "ten-classes.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*names, "y"])
        for _ in range(rows):
            weights = [chance.lognormvariate(0, 1.5) for _ in names]
            total = sum(weight**2 for weight in weights)
            writer.writerow([*(weight**2 / total for weight in weights), *chance.choices(names, weights)])
    return ["certify", path, "--forecast", ",".join(names), "--outcome", "y"]


def section(run: Run) -> Iterator[str]:
    rounds, output = run.scaled(100_000), ["--out", run.folder / "out", "--no-report"]
    baseline = rounds / best_time(lambda: float_baseline(rounds))
    z3_rate = run.scaled(300) / best_time(lambda: z3_each_round(run.scaled(300)))

    def row(name: str, rate: float, *larger: float) -> list[object]:
        return [name, rate, rate / baseline, rate / z3_rate, *(larger or (None, None))]

    def commands(count: int) -> dict[str, list[object]]:
        columns, checking = [run.table(count), "--outcome", "y", *output], ["check", output[1] / "certificate.jsonl"]
        simulated = ["certify", POLYNOMIAL, "--rounds", count, "--seed", run.seed, *output]
        return {
            "`certify`: polynomial, random": simulated,
            "`certify`: polynomial, adversary": [*simulated, "--reality", "adversary"],
            "`certify`: polynomial, table": ["certify", POLYNOMIAL, *columns],
            "`check`: polynomial, table": checking,
            "`certify`: standard, table": ["certify", *columns, "--forecast", "p"],
            "`check`: standard, table": checking,
        }

    rates = {name: rounds / run_command(command)[0] for name, command in commands(rounds).items()}
    rows = [row("float baseline", baseline), row("z3 each round", z3_rate)]
    for name, command in commands(10 * rounds).items():
        seconds, megabytes = run_command(command, 1)
        rows.append(row(name, rates[name], 10 * rounds / seconds, megabytes))
    seconds = run_command([*ten_classes(run, rounds), *output])[0]
    rows.append(row("`certify`: standard, table of 10 classes", rounds / seconds))
    in_process = best_time(lambda: verify.certify(POLYNOMIAL, rounds=rounds, seed=run.seed))
    rows.append(row("`verify.certify`: polynomial, random", rounds / in_process))
    yield paragraph(f"""Whole commands with `--no-report`, start-up included; the best of three runs of {rounds:,}
        rounds. The baseline plays the same polynomial Sceptic in floats with NumPy and `brentq`, and certifies and
        writes nothing.""")
    larger = [f"rounds a second at {10 * rounds:,}", "peak MB"]
    yield table(["job", "rounds a second", "times the baseline", "times z3", *larger], rows)
    yield f"`verify --help` takes {run_command(['--help'])[0]:.2f} s."

"""Formula Sceptics as users spell them, each beside a float loop on the same basis."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from timing import Run, best_time, paragraph, run_command, table

Basis = Callable[[float], np.ndarray]


class Spelling(NamedTuple):
    """A Sceptic that stakes on each function of a basis in proportion to the errors made on it so far."""

    sceptic: str  # the lines of the spec's [sceptic] table
    basis: Basis
    extra: float = 0  # the weight of K29*'s extra term

    @property
    def spec(self) -> str:
        return f'kind = "continuous"\n[sceptic]\n{self.sceptic}\n'


def powers(degree: int, slope: float = 1, offset: float = 0) -> Basis:
    exponents = np.arange(degree + 1)
    return lambda p: (slope * p + offset) ** exponents


def bernstein(degree: int) -> Basis:
    up, down = np.arange(degree + 1), np.arange(degree, -1, -1)
    counts = np.array([float(comb(degree, i)) for i in up])
    return lambda p: counts * p**up * (1 - p) ** down


def chebyshev(degree: int) -> Basis:
    orders = np.arange(degree + 1)
    return lambda p: np.cos(orders * np.arccos(2 * p - 1))


def by_index(function: str, size: int, error: str = "(y - p)", let: str = "") -> str:
    """The state is a list, and `function` is the basis's i-th."""
    return f"""state.m = {[0] * size}
{let}
move = "sum(m[i] * {function} for i in range({size})) * {error}"
update.m = "[m[i] + {function} * {error} for i in range({size})]"
"""


def written_out(*functions: str, stake: str = "") -> str:
    """The state is a number for each function."""
    named = dict(zip("abcdefghi", functions, strict=False))
    stake = stake or " + ".join(f"{name} * {function}" for name, function in named.items())
    lines = [f'state.{name} = 0\nupdate.{name} = "{name} + (y - p) * {function}"' for name, function in named.items()]
    return "\n".join([*lines, f'move = "({stake}) * (y - p)"'])


_CHEBYSHEV = """let.x = "2*p - 1"
let.t2 = "2*x*x - 1"
let.t3 = "2*x*t2 - x"
let.t4 = "2*x*t3 - t2"
let.t = "[1, x, t2, t3, t4]"
"""
_K29_STAR = """state.m = [0, 0, 0, 0, 0]
let.phi = "[p**i for i in range(5)]"
let.stake = "sum(m[i] * phi[i] for i in range(5)) + sum(f * f for f in phi) * (1 - 2*p) / 2"
move = "stake * (y - p)"
update.m = "[m[i] + phi[i] * (y - p) for i in range(5)]"
"""
SPELLINGS = {
    "powers of p, degree 2": Spelling(by_index("p**i", 3), powers(2)),
    "powers of p, degree 4": Spelling(by_index("p**i", 5), powers(4)),
    "powers of p, degree 8": Spelling(by_index("p**i", 9), powers(8)),
    "powers of 1 - p, degree 4": Spelling(by_index("(1 - p)**i", 5), powers(4, -1, 1)),
    "powers of 1 - p, degree 8": Spelling(by_index("(1 - p)**i", 9), powers(8, -1, 1)),
    "powers of 2p - 1, degree 6": Spelling(by_index("(2*p - 1)**i", 7), powers(6, 2, -1)),
    "powers of p - 1/2, written out": Spelling(
        written_out("1", "(p - 1/2)", "(p - 1/2)**2", "(p - 1/2)**3"), powers(3, 1, -0.5)
    ),
    "powers of p[0], with y[1] - p[1]": Spelling(by_index("p[0]**i", 5, "(y[1] - p[1])"), powers(4, -1, 1)),
    "powers of p/3 + 0.1": Spelling(by_index("(p/3 + 0.1)**i", 5), powers(4, 1 / 3, 0.1)),
    "Horner's form": Spelling(
        written_out("1", "p", "p*p", "p*p*p", "p*p*p*p", stake="a + p*(b + p*(c + p*(d + p*e)))"), powers(4)
    ),
    "Bernstein, degree 4": Spelling(
        by_index("c[i] * p**i * (1 - p)**(4 - i)", 5, let='let.c = "[1, 4, 6, 4, 1]"'), bernstein(4)
    ),
    "Bernstein, degree 7": Spelling(
        by_index("c[i] * p**i * (1 - p)**(7 - i)", 8, let='let.c = "[1, 7, 21, 35, 35, 21, 7, 1]"'), bernstein(7)
    ),
    "Chebyshev, degree 4": Spelling(by_index("t[i]", 5, let=_CHEBYSHEV), chebyshev(4)),
    "K29*, degree 4": Spelling(_K29_STAR, powers(4), extra=0.5),
}


def float_loop(spelling: Spelling, rounds: int, reality: str) -> None:
    """The Sceptic with no check and no output."""
    basis, extra, chance = spelling.basis, spelling.extra, random.Random(0)
    m = np.zeros(len(basis(0.5)))

    def plain(p: float) -> float:
        return m @ basis(p)

    def with_extra(p: float) -> float:
        phi = basis(p)
        return m @ phi + extra * (phi @ phi) * (1 - 2 * p)

    stake, is_adversary = with_extra if extra else plain, reality == "adversary"
    for _ in range(rounds):
        p = 0.0 if stake(0.0) <= 0 else 1.0 if stake(1.0) >= 0 else brentq(stake, 0, 1)
        m += basis(p) * (((p if is_adversary else chance.random()) < 0.5) - p)


def section(run: Run) -> Iterator[str]:
    rounds, spec = run.scaled(100_000), run.folder / "spelling.toml"

    def row(name: str, spelling: Spelling) -> list[object]:
        spec.write_text(spelling.spec, "utf-8")
        baselines = {r: best_time(partial(float_loop, spelling, rounds, r)) for r in ("random", "adversary")}
        command = ["certify", spec, "--out", run.folder / "out", "--no-report"]
        simulated = [*command, "--rounds", rounds, "--seed", run.seed, "--reality"]
        seconds = {reality: run_command([*simulated, reality])[0] for reality in baselines}
        on_table = run_command([*command[:2], run.table(rounds), "--outcome", "y", *command[2:]])[0]
        ratios = [baselines[reality] / seconds[reality] for reality in baselines]
        return [name, rounds / seconds["random"], *ratios, baselines["random"] / on_table]

    yield paragraph(f"""Whole `certify` commands with `--no-report`, start-up included; the best of three runs of
        {rounds:,} rounds. Each baseline plays the same Sceptic in floats with NumPy and `brentq`, and certifies and
        writes nothing.""")
    header = ["spelling", "rounds a second", "times the baseline: random", "adversary", "table"]
    yield table(header, (row(name, spelling) for name, spelling in SPELLINGS.items()))

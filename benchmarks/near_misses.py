"""False claims with exp and log that are almost true. None may be proved, even with no search for counterexamples."""

import random
import re
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from importlib import import_module
from itertools import product
from typing import NamedTuple
from unittest.mock import patch

from flint import arb, fmpq
from timing import Run, paragraph

from verify.kernel.algebraic.roots import precision
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.proof.goals import goal_of
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.search.counterexamples.budgets import BRIEF, SAMPLING, THOROUGH
from verify.search.counterexamples.search import WitnessSearch
from verify.search.provers.effort import Effort
from verify.search.provers.methods import refute
from verify.search.provers.witness_records import root_of, written

SECONDS, LONGER_SECONDS, LONGER_EVERY = 0.04, 0.4, 25
_GRACE_SECONDS = 0.03
_LOADED_LATE = [f"verify.search.provers.{name}" for name in ("calculus.prover", "symbolic", "semidefinite", "minima")]
KL = "(x*log(x/y) + (1 - x)*log((1 - x)/(1 - y)))"
UNIT_SQUARE = "0 < x < 1; 0 < y < 1"


class Inequality(NamedTuple):
    """`smaller <= larger` holds if the name c, a constant in it or in its hypotheses, is 1."""

    assume: str
    smaller: str
    larger: str
    tight: str  # values of x, y and z at or near which the sides meet


INEQUALITIES = [
    Inequality("", "1 + c*x", "exp(x)", "0"),
    Inequality("x > 0", "log(x)", "c*(x - 1)", "1"),
    Inequality("x > 0", "c*(1 - 1/x)", "log(x)", "1"),
    Inequality("x >= c - 1", "1 + x + c*x**2/2", "exp(x)", "0"),
    Inequality("x <= c - 1", "exp(x)", "1 + x + x**2/2", "0"),
    Inequality("x <= c", "exp(x)", "1 + x + (exp(1) - 2)*x**2", "1"),
    Inequality("x >= 0", "2*c*x/(2 + x)", "log(1 + x)", "0"),
    Inequality("x >= 0", "x - c*x**2/2", "log(1 + x)", "0"),
    Inequality("x > 0", "-c*exp(-1)", "x*log(x)", "0.36787944117144232159552377"),
    Inequality("", "2 - 2*c*log(2)", "exp(x) - 2*x", "0.69314718055994530941723212"),
    Inequality("", "(exp(x) + exp(-x))/2", "exp(c*x**2/2)", "0"),
    Inequality("0 <= x < 2", "exp(x) - 1 - x", "x**2/(2*(1 - c*x/3))", "0"),
    Inequality("", "exp(x - c*x**2/6)", "1 + x + x**2/3", "0"),
    Inequality("x >= 0", "c*x**2/(2 + 2*x/3)", "(1 + x)*log(1 + x) - x", "0"),
    Inequality("", "log(1 + exp(x))", "log(2) + x/2 + c*x**2/8", "0"),
    Inequality("0 <= x <= 1/2", "-4*c*(log(2) - 1/2)*x**2 - x", "log(1 - x)", "1/2"),
    Inequality(UNIT_SQUARE, "2*c*(x - y)**2", KL, "1/2 1/2"),
    Inequality(UNIT_SQUARE, KL, "(x - y)**2/(y*(1 - y)) + (c - 1)*(x - y)", "1/3 1/3"),
    Inequality("0 <= x <= 1", "log(1 - x + x*exp(y))", "x*y + c*y**2/8", "1/2 0"),
    Inequality("0 <= x <= c", "exp(x*y)", "1 - x + x*exp(y)", "1 1"),
    Inequality("y > 0", "c*x*y", "exp(x) + y*log(y) - y", "0 1"),
    Inequality("x > 0; y > 0", "c*(x - y)", "x*log(x/y)", "2 2"),
    Inequality("x > 0; y > 0", "log(x) + log(y)", "2*log(c*(x + y)/2)", "3 3"),
    Inequality("y >= 0; x <= c", "exp(x*y)", "1 + x*y + x**2*(exp(y) - 1 - y)", "1 1"),
    Inequality("x > 0; y > 0; x + y == c", "-x*log(x) - y*log(y)", "log(2)", "1/2 1/2"),
    Inequality("0 <= z <= c", "exp(z*x + (1 - z)*y)", "z*exp(x) + (1 - z)*exp(y)", "0 1 1"),
    Inequality("0 <= z <= 1", "z*x + (1 - z)*y", "log(z*exp(x) + (1 - z)*exp(c*y))", "1 1 1/2"),
    Inequality("", "c*(x + y + z)/3 + log(3)", "log(exp(x) + exp(y) + exp(z))", "1 1 1"),
]
# True rewritings of a <= b, so that the prover meets each inequality in several forms.
FORMS = ["{a} <= {b}", "{b} - ({a}) >= 0", "exp({a}) <= exp({b})", "({a})/(1 + x**2) <= ({b})/(1 + x**2)"]


class NearMiss(NamedTuple):
    spec: dict[str, object]
    true_spec: dict[str, object]  # the same before it was bent
    counterexample: dict[str, Fraction]


def is_certain(condition: str, point: dict[str, Fraction]) -> bool:
    """By Arb and Python's own parser, so that the judge shares no formula code with the kernel."""
    names = {x: fmpq(value.numerator, value.denominator) for x, value in point.items()}
    names |= {"fmpq": fmpq, "exp": lambda x: arb(x).exp(), "log": lambda x: arb(x).log()}
    with precision(600), suppress(ZeroDivisionError):
        return bool(eval(re.sub(r"(?<!\*\*)\b\d+", r"fmpq(\g<0>)", condition), names))
    return False


def generate(chance: random.Random) -> NearMiss:
    """Bend a constant, or shift a side, until a point near the tight one is certainly a counterexample."""
    inequality = chance.choice(INEQUALITIES)
    tight = dict(zip("xyz", map(Fraction, inequality.tight.split()), strict=False))
    scale, shift = chance.choice([(1, 0), (1, 0), (2, 0), (-1, 0), (Fraction(1, 3), 1), (1, Fraction(-2, 7))])
    form = chance.choice(FORMS)

    def spelt(text: str, c: Fraction) -> str:
        text = re.sub(r"\bc\b", f"({c})", text)
        return text if (scale, shift) == (1, 0) else re.sub(r"\bx\b", f"(({scale})*x + ({shift}))", text)

    def lemma(c: Fraction, gap: Fraction) -> dict[str, object]:
        claim = form.format(a=inequality.smaller + f" + {gap}" * bool(gap), b=inequality.larger)
        assume = [spelt(text.strip(), c) for text in inequality.assume.split(";") if text]
        return {"kind": "lemma", "variables": list(tight), "assume": assume, "claim": spelt(claim, c)}

    while True:
        size = Fraction(chance.randint(1, 9), 10 ** chance.choice([2, 2, 3, 3, 4, 6, 9, 12, 20]))
        c, gap = (1 + chance.choice([1, -1]) * size, Fraction(0)) if chance.random() < 0.75 else (Fraction(1), size)
        spec = lemma(c, gap)
        failure = spelt(f"{inequality.smaller} + {gap} > {inequality.larger}", c)
        for offsets in product([0, size / 2, -size / 2, size / 50, -size / 50], repeat=len(tight)):
            point = {x: value + offset for (x, value), offset in zip(tight.items(), offsets, strict=True)}
            point["x"] = (point["x"] - shift) / scale
            if all(is_certain(condition, point) for condition in [*spec["assume"], failure]):
                return NearMiss(spec, lemma(Fraction(1), Fraction(0)), point)


def is_refuted(spec: dict[str, object]) -> bool:
    claim = lemma_obligations(spec)[-1]
    search = WitnessSearch(claim.failure)
    points = (search.numerically(budget) for budget in (SAMPLING, BRIEF, THOROUGH))
    point = search.among_simple_points() or next(filter(None, points), None)
    return bool(point and claim.witnessed({"point": written(point), **root_of([point])}))


class Overrun(BaseException):
    """The prover is long past its deadline inside a library. `prove` would end its worker."""


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Inside, the prover's clock is CPU time, so a busy machine does not spare it any work."""

    def interrupt(*_: object) -> None:
        raise Overrun

    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)  # again each second, as a finalizer may swallow it
    try:
        with patch("time.monotonic", time.process_time):
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def is_proved(spec: dict[str, object], seconds: float) -> bool:
    """Whether the prover offers a proof, when every counterexample that it comes across is ignored."""
    effort = Effort(time.process_time() + seconds, False, lambda _: None)
    # gmpy2 turns an Overrun inside one of its conversions into a SystemError.
    with suppress(Undecided, BadInput, RecursionError, Overrun, SystemError), cpu_limit(seconds + _GRACE_SECONDS):
        refute(goal_of([lemma_obligations(spec)[-1].failure]), effort)
        return True
    return False


def tally(count: int, chance: random.Random) -> Counter[str]:
    found = Counter[str]()
    for module in _LOADED_LATE:  # an import must be neither timed nor interrupted
        import_module(module)
    for number in range(count):
        miss, is_longer = generate(chance), number % LONGER_EVERY == 0
        is_wrong = is_proved(miss.spec, LONGER_SECONDS if is_longer else SECONDS)
        verdict = "proved" if is_wrong else "refuted" if is_refuted(miss.spec) else "unknown"
        found[verdict] += 1
        if verdict != "refuted":
            print(verdict, miss.spec, miss.counterexample, file=sys.stderr)
        if is_longer:
            found.update({"true": 1, "true and proved": is_proved(miss.true_spec, LONGER_SECONDS)})
    return found


def section(run: Run) -> Iterator[str]:
    count, start = run.scaled(2_000), time.process_time()
    found = tally(count, run.chance("near misses"))
    yield paragraph(f"""{count:,} false claims are made from {len(INEQUALITIES)} inequalities with exp and log, by
        moving a constant, a bound or a side by between 1e-20 and 0.09. Ball arithmetic confirms a counterexample to
        each. The prover goes first, with the search for counterexamples switched off, for {SECONDS} s of CPU a claim
        and {LONGER_SECONDS} s for one in {LONGER_EVERY}. It proves {found["proved"]}. The search then refutes
        {found["refuted"]:,}, and {found["unknown"]} stay `unknown`. As a control, the prover gets {LONGER_SECONDS} s
        for the true forms of {found["true"]} of them, and proves {found["true and proved"]}. All this takes
        {time.process_time() - start:.0f} s of CPU.""")

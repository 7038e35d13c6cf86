"""Polynomial inequalities on the simplex: `verify.prove` beside z3 and cvc5, each with 10 seconds."""

import random
import statistics
import time
from collections.abc import Iterator

from timing import Run, paragraph, table

import verify
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.smtlib import smtlib
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.system.smt import SolverRun

SECONDS = 10


def inequalities(chance: random.Random) -> Iterator[tuple[str, int, str]]:
    for n in (3, 5, 6, 7, 8, 10):
        yield "cubes (tight)", n, f"{n * n} * sum(v**3 for v in x) >= 1"
    for n in (4, 6, 9):
        each = f"for i in range({n})"
        yield "product (tight)", n, " * ".join(f"x[{i}]" for i in range(n)) + f" <= 1/{n**n}"
        yield "moments (tight)", n, "sum(v**2 for v in x)**2 <= sum(v**3 for v in x)"
        yield "weighted squares (tight)", n, f"sum(x[i]**2 / (i + 1) {each}) >= 1/{n * (n + 1) // 2}"
        yield "weighted cubes (tight)", n, f"sum(x[i]**3 / (i + 1)**2 {each}) >= 1/{n * (n + 1) // 2}**2"
        yield "cyclic pairs (tight)", n, f"sum(x[i] * x[i - 1] {each}) <= 1/4"
        yield "cyclic cubic (tight)", n, f"sum(x[i]**2 * x[i - 1] {each}) <= 4/27"
        yield "fourth powers (false)", n, f"{n**3} * sum(v**4 for v in x) >= 1.0001"
    for n in (3, 4, 5, 6, 8, 10):
        for degree in (3, 4):
            products = [" * ".join(f"x[{chance.randrange(n)}]" for _ in range(degree)) for _ in range(2 * n)]
            mixed = " + ".join(f"{chance.randint(-3, 3)} * {product}" for product in products)
            yield f"random, degree {degree}", n, f"{mixed} + 3 * sum(v**{degree} for v in x) + 1/20 >= 0"


def timed_answer(solver: str, text: str) -> float | None:
    start = time.perf_counter()
    with SolverRun(solver, text, SECONDS) as run:
        return None if run.answer(SECONDS) == "unknown" else time.perf_counter() - start


def section(run: Run) -> Iterator[str]:
    verify.prove({"kind": "lemma", "claim": "1 > 0"})
    times, grades, missed, alone = [], [], 0, 0
    for _, n, claim in inequalities(run.chance("inequalities")):
        spec = {"kind": "lemma", "variables": [f"x[{n}]"], "claim": claim}
        spec["assume"] = ["all(v >= 0 for v in x)", "sum(x) == 1"]
        start = time.perf_counter()
        result = verify.prove(spec, timeout=SECONDS)
        ours = None if result.verdict == "unknown" else time.perf_counter() - start
        text = smtlib(goal_of([lemma_obligations(spec)[-1].failure]))[0]
        z3, cvc5 = timed_answer("z3", text), timed_answer("cvc5", text)
        grades += [result.obligations[-1]["grade"]] * (result.verdict == "proved")
        missed, alone = missed + bool(not ours and (z3 or cvc5)), alone + bool(ours and not (z3 or cvc5))
        times.append((ours or SECONDS, z3 or SECONDS))

    def row(name: str, pairs: list[tuple[float, float]]) -> list[object]:
        ours, theirs = (statistics.geometric_mean(seconds) for seconds in zip(*pairs, strict=True))
        return [name, len(pairs), ours, max(pairs)[0], theirs, theirs / ours]

    decided = sum(ours < SECONDS for ours, _ in times)
    yield paragraph(f"""{len(times)} polynomial inequalities on simplices of 3 to 10 outcomes, with {SECONDS} s for each
        prover. `verify.prove` decides {decided}: it misses {missed} that z3 or cvc5 decides, and decides {alone} that
        neither does. {grades.count("kernel")} of its {len(grades)} proofs have grade `kernel`. Times are geometric
        means, in which a timeout counts as {SECONDS} s.""")
    parts = {"under 1 s": [x for x in times if x[1] <= 1], "over 1 s": [x for x in times if x[1] > 1], "all": times}
    header = ["where z3 needs", "inequalities", "`verify`, s", "its slowest, s", "z3, s", "times z3"]
    yield table(header, [row(name, pairs) for name, pairs in parts.items() if pairs])

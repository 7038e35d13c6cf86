"""Claims that are true or false by construction, near the boundary, against our prover, z3 and cvc5."""

import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from timing import Run, paragraph

import verify
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.smtlib import smtlib
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.system.smt import SolverRun

SECONDS = 5


def polynomial(chance: random.Random, names: list[str], degree: int) -> str:
    monomials = [[f"({chance.randint(-5, 5)})", *chance.choices(names, k=chance.randint(0, degree))] for _ in range(3)]
    return "(" + " + ".join(map("*".join, monomials)) + ")"


def vanishing(chance: random.Random, point: dict[str, Fraction]) -> str:
    names = list(point)
    return (
        "(" + " + ".join(f"({x} - {point[x]}) * {polynomial(chance, names, chance.randint(0, 1))}" for x in names) + ")"
    )


def generate(chance: random.Random) -> tuple[dict[str, object], bool]:
    """A function whose least value is exactly 0, compared with a number that is 0 or nearly so."""
    names = ["a", "b", "c"][: chance.randint(1, 3)]
    point = {x: Fraction(chance.randint(0, d), d) for x in names for d in [chance.choice([1, 2, 3, 7, 50])]}
    assume = [f"0 <= {x} <= 1" for x in names]
    first, second = vanishing(chance, point), vanishing(chance, point)
    shape = chance.randrange(7)
    if shape == 0:
        assume, least = [], f"{first}**2 + {second}**2"
    elif shape == 1:
        least = f"a * {first}**2 + (1 - a) * {second}**2"
    elif shape == 2:
        least = f"abs({first}) + max({second}, 0)"
    elif shape == 3:
        least = f"{first}**2 / ({chance.randint(1, 3)} + a)"
    elif shape == 4:
        least = f"({chance.randint(2, 9)} * a**{chance.randint(2, 4)} + a - 1)**2"
    elif shape == 5:
        least = f"({chance.randint(2, 9)} * a - floor({chance.randint(1, 2)} * a))"
    else:
        assume += [f"{' + '.join(names)} == {sum(point.values())}", f"{first} >= 0"]
        least = f"{first} * (1 + a) + {second}**2"
    shift = chance.choice([0, 1, -1]) * Fraction(1, 10 ** chance.choice([1, 3, 9, 30]))
    relation = chance.choice([">=", ">"])
    spec = {"kind": "lemma", "variables": names, "assume": assume, "claim": f"{least} {relation} {shift}"}
    return spec, shift < 0 or (shift == 0 and relation == ">=")


def section(run: Run) -> Iterator[str]:
    count, chance, tally, seconds = run.scaled(2_000), run.chance("claims"), Counter[str](), 0.0
    for _ in range(count):
        spec, is_true = generate(chance)
        start = time.perf_counter()
        result = verify.prove(spec, timeout=SECONDS)
        seconds += time.perf_counter() - start
        tally[result.verdict] += 1
        tally["grade smt"] += result.verdict == "proved" and result.obligations[-1]["grade"] == "smt"
        wrong = result.verdict == ("refuted" if is_true else "proved")
        text = smtlib(goal_of([lemma_obligations(spec)[-1].failure]))[0]
        with SolverRun("z3", text, 1) as z3, SolverRun("cvc5", text, 1) as cvc5:
            answers = [z3.answer(1), cvc5.answer(1)]
        disagrees = {"proved": "sat", "refuted": "unsat"}.get(result.verdict) in answers
        tally.update({"wrong": wrong, "disagreements": disagrees})
        tally.update({"z3 answered": answers[0] != "unknown", "cvc5 answered": answers[1] != "unknown"})
        if wrong or disagrees or result.verdict == "unknown":
            print(result.verdict, is_true, answers, spec, file=sys.stderr)
    yield paragraph(f"""Of {count:,} claims that are true or false by construction, and close to the boundary,
        {tally["proved"]:,} are proved ({tally["grade smt"]} with grade `smt`), {tally["refuted"]:,} are refuted and
        {tally["unknown"]} stay `unknown` after {SECONDS} s. {tally["wrong"]} are wrong, and {tally["disagreements"]}
        disagree with z3 or cvc5, which within a second answer {tally["z3 answered"]:,} and
        {tally["cvc5 answered"]:,}. A claim takes {seconds / count:.2f} s on average.""")

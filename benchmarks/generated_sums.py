"""Claims about sums of any length whose truth is known by construction, against the same claims unrolled."""

import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from timing import Run, paragraph, table

import verify
from verify.kernel.errors import Undecided
from verify.kernel.proof.steps import grade_of_proof
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.search.provers.effort import Found
from verify.search.provers.portfolio import Question

SECONDS, SECONDS_UNROLLED = 3, 0.1
UNROLLED_SIZES = range(1, 7)
MILLION = 10**6
EACH = "for i in range(N)"
SIMPLEX = (f"all(p[i] >= 0 {EACH})", "sum(p) == 1")


class Claim(NamedTuple):
    """A claim, and the least size at which it is false. It is false at every larger size too."""

    text: str
    false_from: int | None
    assume: tuple[str, ...] = ()

    def spec(self, sizes: object) -> dict[str, object]:
        variables = ["c", "x[N]", "y[N]", "p[N]", "A[N][N]"]
        return {
            "kind": "lemma",
            "sizes": {"N": sizes},
            "variables": variables,
            "assume": [*self.assume],
            "claim": self.text,
        }

    @property
    def truth(self) -> str:
        if self.false_from is None:
            return "true"
        if self.false_from > MILLION:
            return "false only past a million terms"
        return "false" if self.false_from == 1 else "false from a size of 2 to 9"


def line(chance: random.Random, name: str) -> str:
    """A term that takes every real value."""
    slope, shift = chance.choice([-3, -2, 2, 5]), chance.randint(1, 4)
    return chance.choice(
        [f"{name}[i]", f"({slope} * {name}[i])", f"({name}[i] - {shift})", f"({slope} * {name}[i] + c)"]
    )


def excess(chance: random.Random) -> Fraction:
    """0 as often as not, and otherwise small."""
    return chance.choice([0, 0, 1, 1]) * Fraction(1, 10 ** chance.choice([1, 2, 6]))


def stand_in_for_size(chance: random.Random) -> tuple[str, int | None]:
    """N, or a constant in its place, with the least size that is larger."""
    most = chance.choice([None, None, None, chance.randint(1, 4), chance.randint(2, 8), MILLION])
    return (str(most), most + 1) if most else ("N", None)


def cross_terms(chance: random.Random) -> Claim:
    f, g, more, k = line(chance, "x"), line(chance, "y"), excess(chance), chance.randint(1, 3)
    text = f"sum({f}**2 {EACH}) + {k * k} * sum({g}**2 {EACH}) >= ({2 * k + more}) * sum({f} * {g} {EACH})"
    return Claim(text, 1 if more else None)


def cauchy_schwarz(chance: random.Random) -> Claim:
    f, g, less = line(chance, "x"), line(chance, "y"), excess(chance)
    weight, assume = chance.choice([("", ()), ("p[i] * ", SIMPLEX[:1])])
    squares = f"sum({weight}{f}**2 {EACH}) * sum({weight}{g}**2 {EACH})"
    return Claim(f"sum({weight}{f} * {g} {EACH})**2 <= ({1 - less}) * {squares}", 1 if less else None, assume)


def square_of_sum(chance: random.Random) -> Claim:
    f, (count, false_from) = line(chance, "x"), stand_in_for_size(chance)
    return Claim(f"sum({f} {EACH})**2 <= {count} * sum({f}**2 {EACH})", false_from)


def bounded_terms(chance: random.Random) -> Claim:
    high, (count, false_from) = chance.randint(1, 5), stand_in_for_size(chance)
    shapes = {
        "v": high,
        "v**2": high**2,
        f"v * ({high} - v)": Fraction(high**2, 4),
        "v / (1 + v)": Fraction(high, 1 + high),
    }
    item, most = chance.choice(list(shapes.items()))
    return Claim(f"sum({item} for v in x) <= {most} * {count}", false_from, (f"all(0 <= v <= {high} for v in x)",))


def linearity(chance: random.Random) -> Claim:
    f, g, k, count = line(chance, "x"), line(chance, "y"), chance.randint(2, 9), chance.choice("NN1")
    text = f"sum(c * {f} - {g} + {k} {EACH}) == c * sum({f} {EACH}) - sum({g} {EACH}) + {k} * {count}"
    return Claim(text, None if count == "N" else 2)


def variance(chance: random.Random) -> Claim:
    f, more = line(chance, "x"), excess(chance)
    spread = f"sum(({f} - sum({f} {EACH}) / N)**2 {EACH})"
    identity = f"{spread} == sum({f}**2 {EACH}) - ({1 + more}) * sum({f} {EACH})**2 / N"
    return Claim(chance.choice([identity, f"{spread} + {more} <= sum(({f} - y[0])**2 {EACH})"]), 1 if more else None)


def jensen(chance: random.Random) -> Claim:
    convex = chance.choice(["exp({})", "({})**2", "abs({})", "-log({})", "1 / ({})", "-sqrt({})", "exp(-2 * ({}))"])
    mean, assume = chance.choice([(f"sum(p[i] * ({{}}) {EACH})", SIMPLEX), (f"sum({{}} {EACH}) / N", ())])
    sides, is_reversed = [convex.format(mean.format("x[i]")), mean.format(convex.format("x[i]"))], chance.random() < 0.3
    domain = ("all(v > 0 for v in x)",) if any(word in convex for word in ("log", "/", "sqrt")) else ()
    return Claim((" >= " if is_reversed else " <= ").join(sides), 2 if is_reversed else None, assume + domain)


def one_term(chance: random.Random) -> Claim:
    texts = ["x[0] <= sum(x)", "x[-1] <= sum(x)", "max(x) <= sum(x)", "all(v <= sum(x) for v in x)"]
    text = chance.choice([*texts, "sum(v**2 for v in x) <= sum(x)**2"])
    low = chance.choice([0, 0, 1, -1])
    return Claim(text, 2 if low < 0 else None, (f"all(v >= {low} for v in x)",))


def extremes(chance: random.Random) -> Claim:
    f, (count, false_from) = line(chance, "x"), stand_in_for_size(chance)
    texts = [f"sum({f} {EACH}) <= {count} * max(abs({f}) {EACH})", f"any({count} * abs({f}) >= sum({f} {EACH}) {EACH})"]
    return Claim(chance.choice(texts), false_from)


def mean_between(chance: random.Random) -> Claim:
    f, more = line(chance, "x"), excess(chance)
    text = f"min({f} {EACH}) + {more} <= sum(p[i] * {f} {EACH}) <= max({f} {EACH})"
    return Claim(text, 1 if more else None, SIMPLEX)


def double_sums(chance: random.Random) -> Claim:
    both, is_true = f"{EACH} for j in range(N)", chance.random() < 0.6
    texts = [
        f"sum(A[i][j] * x[i] {both}) == sum(A[j][i] * x[{'j' if is_true else 'i'}] {both})",
        f"sum(x[i] * y[{'j' if is_true else 'i'}] {both}) == sum(x) * sum(y)",
        f"sum((x[i] - x[j])**2 {both}) == 2 * {'N' if is_true else 1} * sum(v**2 for v in x) - 2 * sum(x)**2",
    ]
    return Claim(chance.choice(texts), None if is_true else 2)


def distributions(chance: random.Random) -> Claim:
    count, false_from = stand_in_for_size(chance)
    texts = [
        f"sum(v**2 for v in p) >= 1 / {count}",
        f"max(p) >= 1 / {count}",
        f"sum(v * (1 - v) for v in p) <= 1 - 1 / {count}",
    ]
    return Claim(chance.choice(texts), false_from, SIMPLEX)


def gibbs(chance: random.Random) -> Claim:
    more, positive = excess(chance), (f"all(p[i] > 0 and x[i] > 0 {EACH})", "sum(p) == 1", "sum(x) == 1")
    item = chance.choice(["p[i] * log(p[i] / x[i])", "p[i]**2 / x[i] - p[i]", "p[i] - sqrt(p[i] * x[i])"])
    return Claim(f"sum({item} {EACH}) >= {more}", 1 if more else None, positive)


def triangle(chance: random.Random) -> Claim:
    f, g, is_reversed = line(chance, "x"), line(chance, "y"), chance.random() < 0.3
    pairs = [
        (f"abs(sum({f} {EACH}))", f"sum(abs({f}) {EACH})"),
        (f"max({f} + {g} {EACH})", f"max({f} {EACH}) + max({g} {EACH})"),
    ]
    return Claim((" >= " if is_reversed else " <= ").join(chance.choice(pairs)), 2 if is_reversed else None)


def positions(chance: random.Random) -> Claim:
    count, false_from = stand_in_for_size(chance)
    texts = [f"all(i < {count} {EACH})", f"sum(x[i]**2 * (i + 1) {EACH}) <= {count} * sum(v**2 for v in x)"]
    return Claim(chance.choice(texts), false_from)


FAMILIES: list[Callable[[random.Random], Claim]] = [
    *(cross_terms, cauchy_schwarz, square_of_sum, bounded_terms, linearity, variance, jensen, one_term),
    *(extremes, mean_between, double_sums, distributions, gibbs, triangle, positions),
]


def unrolled_verdicts(claim: Claim, seconds: float = SECONDS_UNROLLED) -> list[str]:
    """At each small size, as the parser unrolls it. No rule for sums of any length has a part in these."""
    verdicts = []
    for size in UNROLLED_SIZES:
        failure = lemma_obligations(claim.spec(size))[-1].failure
        try:
            grade_of_proof(failure, Question(failure).quickly(time.monotonic() + seconds), None)
            verdicts.append("proved")
        except Found:
            verdicts.append("refuted")
        except Undecided:
            verdicts.append("unknown")
    return verdicts


def tally(count: int, chance: random.Random, seconds: float = SECONDS) -> Counter[object]:
    found = Counter[object]()
    for number in range(count):
        family = FAMILIES[number % len(FAMILIES)]
        claim = family(chance)
        result = verify.prove(claim.spec("any"), timeout=seconds)
        unrolled = unrolled_verdicts(claim) if result.verdict == "proved" else []
        sizes = [int(entry["witness"]["N"]) for entry in result.obligations if entry["verdict"] == "refuted"]
        if claim.false_from is None:
            is_wrong = result.verdict in ("refuted", "error")
        else:
            is_wrong = result.verdict in ("proved", "error") or any(size < claim.false_from for size in sizes)
        found.update([(claim.truth, result.verdict), *(("unrolled", verdict) for verdict in unrolled)])
        found.update({"wrong": int(is_wrong), "disagreements": int("refuted" in unrolled)})
        if is_wrong or "refuted" in unrolled or (result.verdict == "unknown" and (claim.false_from or 0) <= MILLION):
            print(number, family.__name__, result.verdict, unrolled, claim, file=sys.stderr)
    return found


def section(run: Run) -> Iterator[str]:
    count = run.scaled(1_000)
    found, verdicts = tally(count, run.chance("sums")), ("proved", "refuted", "unknown")
    yield paragraph(f"""{count:,} claims about sums of any length, from {len(FAMILIES)} families, with {SECONDS} s for
        each. {found["wrong"]} verdicts are wrong.""")
    truths = ("true", "false", "false from a size of 2 to 9", "false only past a million terms")
    yield table(["by construction", *verdicts], ([truth, *(found[truth, x] for x in verdicts)] for truth in truths))
    yield paragraph(f"""Each claim that is proved is also unrolled at sizes 1 to 6, with {SECONDS_UNROLLED} s for each
        size. {found["disagreements"]} have a counterexample there. Of those instances, {found["unrolled", "proved"]:,}
        are proved again and {found["unrolled", "unknown"]:,} stay `unknown`.""")

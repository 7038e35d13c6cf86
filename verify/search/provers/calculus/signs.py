"""The sign of a product from those of its factors, and of a sum from those of its terms."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.polynomials import System, write_polynomial
from verify.search.provers.calculus.claims import Claim, Move, Reduced, rewritten
from verify.search.provers.calculus.cloud import is_transcendental
from verify.search.provers.calculus.forms import factors_of, gathered, product
from verify.search.provers.effort import Part, Step
from verify.search.provers.tactics import Refute, cases, dropping, excluding, then


def by_factors(claim: Claim, powers: dict[Term, int], refute: Refute) -> list[Step]:
    """The function is a positive multiple of the product, and no factor of an odd power is negative."""
    whole = product(terms.power(factor, power) for factor, power in powers.items())
    failures: dict[Term, int] = {}  # how often the opposite of each is a factor
    for factor, power in powers.items():
        if power % 2:
            failures[claim.failure(factor)] = power if claim.is_strict else 1
        elif claim.is_strict:
            failures[terms.eq(factor, ZERO)] = power // 2

    def close(goal: Goal) -> list[Step]:
        facts = [claim.failure(whole), *map(terms.not_, failures)]
        part: Part = {
            "weight": "1",
            "factors": [i for i, count in enumerate(failures.values(), 1) for _ in range(count)],
        }
        if not claim.is_strict:
            system = System(facts)
            root = system.ring.constant(1)
            for factor, power in powers.items():
                root *= system.polynomials[factor] ** (power // 2)
            part["square"] = write_polynomial(root)
        return [combination(goal, facts, [{"weight": "1", "factors": [0]}, part])]

    each = partial(dropping, [claim.failure(whole)], refute)
    return rewritten(claim, whole, partial(excluding, list(failures), each, close), refute)


def combination(goal: Goal, facts: Sequence[Term], parts: list[Part]) -> Step:
    return {"rule": "combination", "facts": list(map(goal.index, facts)), "eliminate": [], "parts": parts}


def term_by_term(reduced: Reduced) -> Iterator[Move]:
    """Gather the terms by their exponentials, or by all their functions. It may be that no group is negative."""
    forms, claim = reduced.forms, reduced.claim
    by_exponentials, by_functions = (forms.positions(reduced.polynomial, *x) for x in (["exp"], ["exp", "log", "sqrt"]))
    for positions in dict.fromkeys([tuple(by_exponentials), tuple(by_functions)]):
        groups = gathered(reduced.polynomial, positions)
        parts = list(map(forms.polynomial, groups))
        if len(parts) < 2 or not all(map(claim.cloud.is_never_negative, parts)):
            continue
        if not claim.is_strict:
            yield Move(0, partial(_by_terms, claim, parts, []))
            continue
        ways = [partial(_by_terms, claim, parts, [x]) for x in parts if not claim.cloud[x].may_be_zero.any()][:1]
        # It may be that each group is 0 somewhere, as in a mean whose weights may be 0.
        for factor in (forms.polynomial(x) for x, _ in factors_of(groups[0])):
            is_not_zero = terms.lt(ZERO, terms.mul(terms.const(claim.cloud.sign(factor) or 1), factor))
            if not is_transcendental(factor) and is_not_zero not in claim.goal:
                ways.append(partial(then, claim.goal, cases(is_not_zero)))
        yield Move(0, partial(_by_any, ways))


def _by_any(ways: Sequence[Callable[[Refute], list[Step]]], refute: Refute) -> list[Step]:
    for way in ways:
        with suppress(Undecided):
            return way(refute)
    raise Undecided("no term is shown to be positive")


def _by_terms(claim: Claim, parts: list[Term], strict: list[Term], refute: Refute) -> list[Step]:
    total = claim.failure(terms.add(*parts))
    failures = [(terms.le if part in strict else terms.lt)(part, ZERO) for part in parts if part.op != "const"]
    spare = sum(part.value for part in parts if part.op == "const")

    def close(goal: Goal) -> list[Step]:
        facts = [total, *map(terms.not_, failures)]
        summed: list[Part] = [{"weight": "1", "factors": [i]} for i in range(len(facts))]
        return [combination(goal, facts, [*summed, {"weight": str(spare), "factors": []}] if spare else summed)]

    each = partial(dropping, [total], refute)
    return rewritten(claim, terms.add(*parts), partial(excluding, failures, each, close), refute)

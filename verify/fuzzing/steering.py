"""Where a condition is likely to fail: values worth trying, and a measure for Hypothesis to steer by."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from verify.kernel.algebraic.roots import from_flint, sign_samples
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.exact.ordered import Ordered
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.balls import Ball, evaluator
from verify.kernel.proof.goals import comparison, goal_of
from verify.kernel.proof.obligations import Point
from verify.kernel.proof.polynomials import System, in_one_unknown
from verify.results.exact_forecast import as_fraction


def critical_values(condition: Term) -> list[Fraction]:
    """Where a comparison in one variable turns, points in between, and the condition's constants."""
    nodes = terms.walk([condition])[:2_000]
    values: list[Rational] = []
    for test in nodes:
        with suppress(BadInput):
            if test.op in ("le", "lt", "eq") and len((system := System([test])).atoms) == 1:
                roots = sign_samples([in_one_unknown(system.literals[0].polynomial, 0)])
                values += [from_flint(root.low) for root in roots if root.low == root.high]
    values += [
        x for term in nodes if term.op == "const" and term.value for x in (abs(term.value), 1 / abs(term.value))
    ][:200]
    return list(map(as_fraction, dict.fromkeys(values)))


def nearness(condition: Term) -> Callable[[Point], float]:
    """How near a failure's last comparison is to holding: what Hypothesis steers by."""
    compared = [found.difference for fact in goal_of([condition]) if (found := comparison(fact))]
    evaluate = evaluator(compared[-1:] or [terms.ZERO], 64)

    def margin(point: Point) -> float:
        with suppress(Undecided, BadInput):
            [value] = evaluate(point)
            value = float(value.ball) if isinstance(value, Ball) else value
            return 0.0 if isinstance(value, Ordered) else float(max(-(10**100), min(value, 10**100)))
        return 0.0

    return margin

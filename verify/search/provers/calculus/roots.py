"""Removes the square of a square root."""

from collections.abc import Iterator
from functools import partial

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.identities import RING
from verify.kernel.proof.polynomials import System, by_powers, write_polynomial
from verify.search.provers.calculus.claims import Claim, Move, Reduced, rewritten
from verify.search.provers.calculus.signs import combination
from verify.search.provers.effort import Part, Step
from verify.search.provers.tactics import Refute, axiom, branch, dropping, excluding, with_axioms


def by_squaring_roots(reduced: Reduced) -> Iterator[Move]:
    """Put a for sqrt(a)**2, for every root of a polynomial."""
    forms, polynomial, roots = reduced.forms, reduced.polynomial, []
    for atom, radicand in reversed(forms.applications("sqrt")):
        position = RING.gens().index(atom.top)
        if polynomial.degrees()[position] >= 2 and radicand.bottom.is_one():
            powers = enumerate(by_powers(polynomial, position))
            polynomial = sum((c * radicand.top ** (k // 2) * atom.top ** (k % 2) for k, c in powers), RING.constant(0))
            roots.append((forms.atom(position), forms.polynomial(polynomial)))
    if roots:
        yield Move(0, partial(_squared, reduced.claim, reduced.term, roots))


def _squared(claim: Claim, function: Term, roots: list[tuple[Term, Term]], refute: Refute) -> list[Step]:
    """Each root comes with what the function becomes without its square."""

    def one_by_one(old: Term, left: list[tuple[Term, Term]], goal: Goal) -> list[Step]:
        if not left:
            return refute(goal)
        root, new = left[0]
        onward = partial(dropping, [claim.failure(old)], partial(one_by_one, new, left[1:]))
        equal = partial(_by_the_square, root, [claim.failure(old), terms.not_(claim.failure(new))], refute)
        return excluding([claim.failure(new)], onward, equal, goal)

    return rewritten(claim, function, partial(one_by_one, function, roots), refute)


def _by_the_square(root: Term, facts: list[Term], refute: Refute, goal: Goal) -> list[Step]:
    """The two facts differ by a multiple of sqrt(a)**2 - a."""
    [radicand] = root.args
    square = terms.eq(terms.mul(root, root), radicand)

    def close(goal: Goal) -> list[Step]:
        first, second, zero = (literal.polynomial for literal in System([*facts, square]).literals)
        parts: list[Part] = [{"weight": "1", "factors": [i]} for i in (0, 1)]
        parts.append({"equality": 2, "multiplier": write_polynomial(-(first + second) // zero)})
        return [combination(goal, [*facts, square], parts)]

    def by_sides(goal: Goal) -> list[Step]:
        if square in goal:  # the radicand is a constant
            return close(goal)
        either = goal.index(terms.or_(terms.lt(radicand, terms.ZERO), square))
        return branch(goal, {"rule": "or", "fact": either}, lambda i: close if i else partial(dropping, facts, refute))

    return with_axioms(goal, [axiom("sqrt", radicand)], by_sides)

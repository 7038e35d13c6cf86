"""The last resort for a formula Sceptic: ask z3 for a defensive forecast, which may be algebraic."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gmpy2 import mpq

from verify.games.forecasting.solvers.algebraic_offers import offer_exact
from verify.games.forecasting.solvers.slack import Judge, fair_share
from verify.kernel.algebraic.numbers import Algebraic, Exact, embed, value_at, value_of
from verify.kernel.algebraic.roots import Root, RootFinder, from_flint
from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import cut
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic, Move
from verify.kernel.formulas import terms
from verify.kernel.formulas.conditions import on_simplex
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.polynomials import System, by_powers, in_one_unknown
from verify.search.number_fields import extend
from verify.search.provers.effort import Found
from verify.search.provers.portfolio import Question
from verify.system.smt import Solvers

SECONDS = 20
_ROOT = terms.var("root#")


def _at_root(coefficients: list[Any]) -> Term:
    total = ZERO
    for coefficient in reversed(coefficients):
        total = terms.add(terms.mul(total, _ROOT), terms.const(from_flint(coefficient)))
    return total


def _roots_of_norm(gains: list[Term], p: list[Term], root: Root) -> Iterator[Exact]:
    """z3 is slow on towers of roots. A polynomial stake's zeros are among those of a resultant."""
    [stake] = terms.substitute([terms.sub(gains[1], gains[0])], {p[0]: terms.sub(terms.ONE, p[1])})
    system = System([terms.eq(ZERO, term) for term in (p[1], _at_root(root.polynomial.coeffs()), stake)])
    if system.atoms == [p[1], _ROOT]:
        _, minimal, polynomial = (literal.polynomial for literal in system.literals)
        roots = RootFinder().roots(in_one_unknown(polynomial.resultant(minimal, 1), 0))
        evaluate, near_root = evaluator([stake]), value_of(root).cut()
        inside = [x for x in map(value_of, roots) if 0 < x < 1]
        # The others belong to the root's conjugates, and trying them would enlarge the field for nothing.
        yield from (mpq(0), mpq(1))
        if inside:
            zero = min(inside, key=lambda x: abs(evaluate({p[1]: cut(x), _ROOT: near_root})[0]))
            extend(root, [value_at(in_one_unknown(c, 1), root) for c in by_powers(polynomial % minimal, 0)], zero)
            yield zero


def forecast_by_smt(referee: Judge, sceptic: FormulaSceptic, move: Move) -> Forecast:
    """An algebraic state is written as polynomials in one more unknown, pinned to its root."""
    strategy, known, pinned, root = sceptic.strategy, {}, terms.TRUE, None
    for variable, value in sceptic.facts_of(move).items():
        if isinstance(value, Algebraic):
            root, known[variable] = value.latest().root, _at_root(value.polynomial.coeffs())
            low, high = (terms.const(from_flint(end)) for end in (root.low, root.high))
            is_root = terms.eq(_at_root(root.polynomial.coeffs()), ZERO)
            pinned = terms.and_(is_root, terms.le(low, _ROOT), terms.le(_ROOT, high))
        else:
            known[variable] = terms.const(value)
    gains = terms.substitute(strategy.gains, known)
    allowed = terms.const(fair_share(referee)) if referee.game.epsilon else ZERO
    if root and len(gains) == 2:
        for candidate in _roots_of_norm(gains, strategy.p, root):
            if p := offer_exact(referee, sceptic, (1 - candidate, candidate)):
                return p
    wanted = terms.and_(pinned, on_simplex(strategy.p), terms.defined(*gains), *(terms.le(x, allowed) for x in gains))
    try:
        with suppress(Undecided):
            Question(wanted).thoroughly(time.monotonic() + SECONDS, Solvers(0), wants_kernel_grade=False)
    except Found as found:
        if root and root.image is None:
            embed(root, found.point[_ROOT])
        if p := offer_exact(referee, sceptic, [found.point[x] for x in strategy.p]):
            return p
    remedy = 'if the move jumps in p, use kind = "randomized"' if referee.game.epsilon else "try epsilon > 0"
    raise Undecided(f"no defensive forecast was found; {remedy}")

"""Bounds on summands that are not polynomial, or of high degree: tangents, chords, series and branches."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, product
from typing import NamedTuple

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term, add, div, mul, neg, sub
from verify.kernel.proof.goals import comparison
from verify.search.counterexamples.equations import coefficients
from verify.search.provers.effort import Effort
from verify.search.provers.sums.candidates import Candidate, Summands
from verify.search.provers.sums.expansions import addition, expanded, product_term, reads
from verify.search.provers.sums.samples import unknowns

_TWO = terms.const(2)
_MAX_BRANCHES = 12


class Curve(NamedTuple):
    """A convex function."""

    value: Callable[[Term], Term]
    slope: Callable[[Term], Term]
    is_for_positives: bool


def _power(exponent: int) -> Curve:
    def slope(x: Term) -> Term:
        return mul(terms.const(exponent), terms.power(x, exponent - 1))

    return Curve(lambda x: terms.power(x, exponent), slope, exponent < 0 or exponent % 2 == 1)


_EXP = Curve(terms.exp, terms.exp, False)
_MINUS_LOG = Curve(lambda x: neg(terms.log(x)), lambda x: div(terms.MINUS_ONE, x), True)


class View(NamedTuple):
    """The summand, or its opposite, as weight · curve(argument)."""

    summand: Term
    weight: Term
    curve: Curve
    argument: Term


def _unguarded(term: Term) -> Term:
    """x·log x, in place of the same with a case for 0."""
    guards = {x: x.args[2] for x in terms.walk([term]) if x.op == "ite" and x.args[0].op == "eq" and x.args[1] is ZERO}
    guards |= {x: x.args[1] for x in terms.walk([term]) if x.op == "ite" and x.args[0].op != "eq" and x.args[2] is ZERO}
    return terms.substitute([term], guards)[0]


def _views(at: Summands, summand: Term) -> Iterator[View]:
    parts = expanded(_unguarded(summand), at.position).coefficients
    for whole, coefficient in parts.items() if len(parts) == 1 else ():
        for atom, power in whole:
            if not reads(atom, at.position):
                continue
            weight = mul(terms.const(coefficient), product_term(whole - {(atom, power)}))
            if power == 1 and atom.op == "exp":
                yield View(summand, weight, _EXP, atom.args[0])
            elif power == 1 and atom.op == "log":
                yield View(neg(summand), weight, _MINUS_LOG, atom.args[0])
                yield View(summand, weight, _MINUS_LOG, div(ONE, atom.args[0]))
            elif power > 2 or power < 0:
                yield View(summand, weight, _power(power), atom)


def jensen(at: Summands) -> Iterator[Candidate]:
    """The tangent at the weighted mean, added up."""
    for view in (view for summand in at.products for view in _views(at, summand)):
        if at.samples.is_nonnegative(neg(view.weight)):
            view = view._replace(summand=neg(view.summand), weight=neg(view.weight))
        if at.samples.is_nonnegative(view.weight) and (
            not view.curve.is_for_positives or at.samples.is_nonnegative(view.argument)
        ):
            mass, moment = at.total(view.weight), at.total(mul(view.weight, view.argument))
            mean = div(moment, mass)
            line = add(view.curve.value(mean), mul(view.curve.slope(mean), sub(view.argument, mean)))
            bound = terms.le(ZERO, sub(at.total(view.summand), mul(mass, view.curve.value(mean))))
            conditions = [terms.lt(ZERO, x) for x in ([mass, moment] if view.curve.is_for_positives else [mass])]
            yield Candidate(
                bound, partial(_by_tangent, at, sub(view.summand, mul(view.weight, line)), conditions, bound), 2
            )


def _by_tangent(at: Summands, gap: Term, conditions: list[Term], bound: Term, effort: Effort) -> None:
    signs = [at.context.deduce(terms.lt(ZERO, mul(_TWO, x.args[1])), [], effort.share(0.5)) for x in conditions]
    above = at.context.add_up(addition(gap, at.position), effort, signs)
    at.context.deduce(bound, [*signs, above], effort)


def _ends(at: Summands, x: Term) -> tuple[list[Term], list[Term]]:
    """The entry's lower and upper bounds that are the same at every index."""
    ends: tuple[list[Term], list[Term]] = [], []
    for found in filter(None, map(comparison, at.facts)):
        line = coefficients(found.difference, x) if found.relation in (">", ">=") else None
        if (
            line
            and len(line) == 2
            and line[1].op == "const"
            and line[1] is not ZERO
            and not reads(line[0], at.position)
        ):
            ends[line[1].value < 0].append(div(neg(line[0]), line[1]))
    return ends


def chords(at: Summands) -> Iterator[Candidate]:
    """Between the ends of a bounded entry; or at one end, if the summand is monotone."""
    for summand in at.products:
        for x in (x for x in unknowns([summand]) if x.op == "entry" and reads(x, at.position)):
            if len(coefficients(summand, x) or "not a line") <= 2:
                continue
            for end in chain(*_ends(at, x)):
                if at.samples.is_defined(at_end := _without_units(terms.substitute([summand], {x: end})[0])):
                    yield from at.compared(summand, at_end, 1.4)
            for low, high in islice(product(*_ends(at, x)), 2):
                [at_low], [at_high] = (terms.substitute([summand], {x: end}) for end in (low, high))
                chord = _without_units(add(mul(sub(high, x), at_low), mul(sub(x, low), at_high)))
                if at.samples.is_defined(chord):
                    yield from at.compared(mul(sub(high, low), summand), chord, 1.5)


def _without_units(term: Term) -> Term:
    return terms.substitute([term], {terms.exp(ZERO): ONE, terms.log(ONE): ZERO, terms.sqrt(ZERO): ZERO})[0]


def series(at: Summands) -> Iterator[Candidate]:
    """The usual polynomial bounds on exp and log, and the logarithm of a product."""
    for summand in at.products:
        plain = _unguarded(summand)
        for atom in (x for x in terms.walk([plain]) if x.op in ("exp", "log") and reads(x, at.position)):
            for bound in _polynomial_bounds(atom, at.position):
                yield from at.compared(summand, terms.substitute([plain], {atom: bound})[0], 1.6)


def _polynomial_bounds(atom: Term, position: Term) -> Iterator[Term]:
    [x] = atom.args
    if atom.op == "exp":
        yield from (add(ONE, x), add(ONE, x, div(mul(x, x), _TWO)), add(ONE, x, mul(x, x)))
        return
    rise = sub(x, ONE)
    yield from (rise, sub(ONE, div(ONE, x)), sub(rise, div(mul(rise, rise), _TWO)), sub(rise, mul(rise, rise)))
    parts = expanded(x, position).coefficients
    for whole, coefficient in parts.items() if len(parts) == 1 else ():
        logs = [mul(terms.const(power), terms.log(factor)) for factor, power in whole]
        if coefficient > 0 and (split := _without_units(add(*logs, terms.log(terms.const(coefficient))))) is not atom:
            yield split


def branches(at: Summands) -> Iterator[Candidate]:
    """One side of a `max`, `min`, `abs` or `if`, in its place."""
    for form in at.forms:
        for other in islice(_choices(form, at.position), 1, _MAX_BRANCHES):
            yield from at.compared(form, other, 1.3)


def _choices(term: Term, position: Term) -> Iterator[Term]:
    """The term itself, and then every way to choose branches from the outside in."""
    yield term
    choices = [x for x in terms.walk([term]) if x.op == "ite" and reads(x, position)]
    for side in choices[-1].args[1:] if choices else ():
        yield from _choices(terms.substitute([term], {choices[-1]: side})[0], position)

"""The conditions that ranges and forecasts meet."""

from collections.abc import Iterable, Mapping

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import ONE, ZERO, Term


def within(ranges: Mapping[Term, tuple[Rational, Rational]]) -> Term:
    """The condition that each variable is in its range."""
    bounds = []
    for x, (low, high) in ranges.items():
        bounds += [terms.le(terms.const(low), x), terms.le(x, terms.const(high))]
    return sums.at_every_index(terms.and_(*bounds))


def on_simplex(p: Iterable[Term]) -> Term:
    """The condition that p is a probability distribution."""
    p = list(p)
    return terms.and_(*(terms.le(ZERO, probability) for probability in p), terms.eq(terms.add(*p), ONE))

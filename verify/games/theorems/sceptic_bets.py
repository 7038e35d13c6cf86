"""Takes a Sceptic's move apart: into the bets of a mixture, and each bet into its size and its gain per unit."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, Term
from verify.kernel.proof.mean_value import derivative

_MAX_SUMMANDS = 64


class Summand(NamedTuple):
    """A constant times some factors."""

    coefficient: Rational
    factors: tuple[Term, ...]

    @property
    def term(self) -> Term:
        return terms.mul(terms.const(self.coefficient), multiplied(self.factors))

    def without(self, factor: Term) -> "Summand":
        position = self.factors.index(factor)
        return Summand(self.coefficient, self.factors[:position] + self.factors[position + 1 :])


class Bet(NamedTuple):
    """A part of a move, which gains size·gain. The size is the same at every outcome."""

    size: Term
    gain: Term


def multiplied(factors: Iterable[Term]) -> Term:
    return reduce(terms.mul, factors, ONE)


def total(parts: Iterable[Summand]) -> Term:
    return terms.add(*(part.term for part in parts))


def summands(term: Term, is_outermost: bool = True) -> list[Summand]:
    """The term, multiplied out far enough to part its exponentials."""
    if term.op == "const":
        return [Summand(term.value, ())]
    if term.op == "add" and (is_outermost or _has_exponential(term)):
        return [part for arg in term.args for part in summands(arg, is_outermost)]
    if term.op == "mul":
        left, right = (summands(arg, is_outermost and term.args[0].op == "const") for arg in term.args)
        if len(left) * len(right) <= _MAX_SUMMANDS:
            return [Summand(a.coefficient * b.coefficient, a.factors + b.factors) for a, b in product(left, right)]
    return [Summand(mpq(1), (term,))]


def _has_exponential(term: Term) -> bool:
    return any(x.op == "exp" for x in terms.walk([term], lambda x: x.args if x.op in ("add", "mul") else ()))


def as_bet(parts: Sequence[Summand], is_size: Callable[[Term], bool]) -> Bet:
    """Take out the factors that the parts share and that can be a size."""
    sizes = []
    for factor in parts[0].factors:
        if all(factor in part.factors for part in parts) and is_size(factor):
            sizes.append(factor)
            parts = [part.without(factor) for part in parts]
    return Bet(multiplied(sizes), total(parts))


class Hoeffding(NamedTuple):
    """Hoeffding's bet at some rate."""

    gain: Term
    rate: Term


def hoeffding_like(gain: Term, y: Term, p: Term, width: Rational) -> Hoeffding | None:
    """The one with the gain's own rate, if the gain has one exponential in y, and that rate is no plain variable."""
    varying = terms.dependents([gain], [y])
    payoffs = [part for part in summands(gain) if not varying.isdisjoint(part.factors)]
    if len(payoffs) != 1 or any(factor.op != "exp" for factor in payoffs[0].factors):
        return None
    try:
        rate = terms.add(*(derivative(factor.args[0], y) for factor in payoffs[0].factors))
    except BadInput:  # it is not smooth
        return None
    if rate.op == "var" or y in terms.variables([rate]):
        return None
    if rate.op == "const":  # it would be folded into other constants, and could not become a variable
        rate = terms.add(terms.sub(p, p), rate)
    price = terms.mul(terms.const(width**2 / 8), terms.power(rate, 2))
    growth = terms.exp(terms.sub(terms.mul(rate, terms.sub(y, p)), price))
    return Hoeffding(terms.mul(terms.const(payoffs[0].coefficient), terms.sub(growth, ONE)), rate)


def with_prices(
    payoffs: Sequence[Summand], prices: Sequence[Summand], is_legal: Callable[[Sequence[Summand]], bool]
) -> list[list[Summand]] | None:
    """Pair each payoff of a mixture with its share of a price. None if some payoff has no price that covers it."""
    pairs = []
    for payoff in payoffs:
        likeliest = sorted(prices, key=lambda price: len(set(price.factors) - set(payoff.factors)))
        shares = ([payoff, Summand(-payoff.coefficient, price.factors)] for price in likeliest)
        if (pair := next(filter(is_legal, shares), None)) is None:
            return None
        pairs.append(pair)
    return pairs

"""The functions and powers that are built from exp, log and sqrt. Each is undefined outside its stated domain."""

from collections.abc import Callable

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term

UNDEFINED = terms.div(ONE, ZERO)
_TWO = terms.const(2)


def real_power(base: Term, exponent: Term) -> Term:
    """Defined where base > 0, and 0 where base = 0 and exponent > 0."""
    logarithm = base.args[0] if base.op == "exp" else terms.log(base)
    power = terms.exp(terms.mul(exponent, logarithm))
    if base.op == "exp":
        return power
    return terms.ite(terms.and_(terms.eq(base, ZERO), terms.lt(ZERO, exponent)), ZERO, power)


def half_power(base: Term, halves: int) -> Term:
    """`real_power` for an odd number of halves, by a square root, so that algebra can decide it."""
    whole = abs(halves) // 2
    power = terms.mul(terms.power(base, whole), terms.sqrt(base)) if whole else terms.sqrt(base)
    return power if halves > 0 else terms.div(ONE, power)


def cosh(x: Term) -> Term:
    return terms.div(terms.add(terms.exp(x), terms.exp(terms.neg(x))), _TWO)


def sinh(x: Term) -> Term:
    return terms.div(terms.sub(terms.exp(x), terms.exp(terms.neg(x))), _TWO)


def tanh(x: Term) -> Term:
    growth = terms.exp(terms.mul(_TWO, x))
    return terms.div(terms.sub(growth, ONE), terms.add(growth, ONE))


def xlogx(x: Term) -> Term:
    """x·log x, and 0 at 0."""
    return terms.ite(terms.eq(x, ZERO), ZERO, terms.mul(x, terms.log(x)))


def kl(p: Term, q: Term) -> Term:
    """The Kullback-Leibler divergence between two probabilities of one event, wherever it is finite."""
    not_p, not_q = terms.sub(ONE, p), terms.sub(ONE, q)
    is_inside = terms.and_(terms.lt(ZERO, p), terms.lt(p, ONE), terms.lt(ZERO, q), terms.lt(q, ONE))
    inside = terms.add(terms.mul(p, terms.log(terms.div(p, q))), terms.mul(not_p, terms.log(terms.div(not_p, not_q))))
    at_one = terms.ite(terms.and_(terms.eq(p, ONE), terms.le(q, ONE)), terms.neg(terms.log(q)), UNDEFINED)
    at_an_end = terms.ite(terms.and_(terms.eq(p, ZERO), terms.le(ZERO, q)), terms.neg(terms.log(not_q)), at_one)
    return terms.ite(is_inside, inside, at_an_end)


OF_ONE_NUMBER: dict[str, Callable[[Term], Term]] = {
    "exp": terms.exp,
    "log": terms.log,
    "sqrt": terms.sqrt,
    "cosh": cosh,
    "sinh": sinh,
    "tanh": tanh,
    "xlogx": xlogx,
}
OF_TWO_NUMBERS: dict[str, Callable[[Term, Term], Term]] = {"kl": kl}

"""All that proofs may assume of the operations that are not polynomial. Each holds for all real a, b, c."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from verify.kernel.errors import BadInput, quoted
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_term, parse
from verify.kernel.formulas.terms import Term

AXIOMS = {
    "trichotomy": "a < b or b < a or a == b",
    "div": "b == 0 or (a / b) * b == a",
    "abs": "abs(a) >= a and abs(a) >= -a",
    "min": "min(a, b) <= a and min(a, b) <= b",
    "max": "max(a, b) >= a and max(a, b) >= b",
    "floor": "floor(a) <= a < floor(a) + 1",
    "whole": "floor(a) - floor(b) <= floor(c) or floor(a) - floor(b) >= floor(c) + 1",
    "cut": "0 <= a and a - a / 2**64 / 2**63 <= cut(a) <= a or a < 0 and a <= cut(a) <= a - a / 2**64 / 2**63",
    "sqrt": "sqrt(a) >= 0 and (a < 0 or sqrt(a)**2 == a)",
    "exp": "exp(a) > 0",
    "exp_sum": "exp(a + b) == exp(a) * exp(b)",
    "exp_increasing": "a < b and exp(a) < exp(b) or b <= a and exp(b) <= exp(a)",
    "exp_tangent": "exp(a) >= exp(b) * (1 + a - b)",
    "log_of_exp": "log(exp(a)) == a",
    "exp_of_log": "a <= 0 or exp(log(a)) == a",
    "log_product": "a <= 0 or b <= 0 or log(a * b) == log(a) + log(b)",
    "log_increasing": "a <= 0 or b <= 0 or a < b and log(a) < log(b) or b <= a and log(b) <= log(a)",
    "log_tangent": "a <= 0 or b <= 0 or b * (log(a) - log(b)) <= a - b",
}
_PLACES = [terms.var(name) for name in "abc"]


@cache
def _schema(name: str) -> Term:
    return as_term(parse(AXIOMS[name], {place.value: place for place in _PLACES}, analytic=True))


def instance(name: str, arguments: Sequence[Term]) -> Term:
    """The axiom with these terms for a, b and c."""
    if name not in AXIOMS:
        raise BadInput(f"there is none called {quoted(name)}")
    schema = _schema(name)
    if len(arguments) != len(terms.variables([schema])) or any(term.is_condition for term in arguments):
        raise BadInput(f"wrong arguments for {name}")
    return terms.substitute([schema], dict(zip(_PLACES, arguments, strict=False)))[0]


class Selection(NamedTuple):
    """A call of abs, min or max."""

    function: str
    arguments: tuple[Term, ...]


def selection(term: Term) -> Selection | None:
    """The call that the parser unrolls into this term, if there is one."""
    if term.op != "ite":
        return None
    condition, then, otherwise = term.args
    if condition is terms.lt(otherwise, terms.ZERO) and then is terms.neg(otherwise):
        return Selection("abs", (otherwise,))
    if condition is terms.le(otherwise, then):
        return Selection("max", (then, otherwise))
    if condition is terms.le(then, otherwise):
        return Selection("min", (then, otherwise))
    return None

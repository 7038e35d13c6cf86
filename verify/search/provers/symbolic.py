"""The sympy encoding of terms, and what the provers ask of sympy. It cancels poles, so it only ever suggests."""

import operator
from functools import lru_cache, reduce
from typing import Any

import sympy

from verify.kernel.exact.numbers import Rational, bits
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term

_MAX_BITS = 10  # sympy raises one constant to the power of another, and cannot be stopped
_OPERATIONS: dict[str, Any] = {
    "add": sympy.Add, "mul": sympy.Mul, "div": operator.truediv, "floor": sympy.floor, "cut": sympy.Function("cut"),
    "exp": sympy.exp, "log": sympy.log, "sqrt": sympy.sqrt, "le": sympy.Le, "lt": sympy.Lt, "eq": sympy.Eq,
    "not": sympy.Not, "and": sympy.And, "or": sympy.Or, "true": lambda: sympy.true, "false": lambda: sympy.false,
    "ite": lambda condition, then, otherwise: sympy.Piecewise((then, condition), (otherwise, True)),
}  # fmt: skip


def _rational(value: Any) -> Any:
    return sympy.Rational(int(value.numerator), int(value.denominator))


def to_sympy(root: Term) -> Any:
    """Built node by node: sympy never parses text. Variables are real symbols."""
    built: dict[Term, Any] = {}
    for term in terms.walk([root]):
        if term.op == "const":
            built[term] = _rational(term.value)
        elif term.op == "var":
            built[term] = sympy.Symbol(term.value, real=True)
        else:
            built[term] = _OPERATIONS[term.op](*(built[arg] for arg in term.args))
    return built[root]


def _from_sympy(expression: Any) -> Term | None:
    """None if it has a number or a function that terms do not."""
    if expression.is_Rational:
        return terms.const(Rational(expression.p, expression.q))
    if expression.is_Symbol:
        return terms.var(expression.name)
    if expression is sympy.E:
        return terms.exp(terms.ONE)
    args = [term for arg in expression.args if (term := _from_sympy(arg))]
    if len(args) < len(expression.args):
        return None
    if expression.is_Pow and expression.exp.is_Rational and expression.exp.q <= 2:
        return terms.power(args[0] if expression.exp.q == 1 else terms.sqrt(args[0]), int(expression.exp.p))
    if expression.is_Mul:
        return reduce(terms.mul, args)
    operation = {sympy.Add: "add", sympy.exp: "exp", sympy.log: "log"}.get(expression.func)
    return terms.CONSTRUCTORS[operation](*args) if operation else None


@lru_cache(maxsize=200)
def solutions(term: Term, x: Term) -> list[Term]:
    """Values of x, in closed form, at which the term may be 0."""
    if any(node.op == "const" and bits(node.value) > _MAX_BITS for node in terms.walk([term])):
        return []
    try:
        roots = sympy.solve(to_sympy(term), to_sympy(x), check=False, simplify=False, rational=False)
    except NotImplementedError:
        return []
    return [found for root in roots if (found := _from_sympy(root))]

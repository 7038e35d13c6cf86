"""The sympy encoding of terms, and what the provers ask of sympy. It cancels poles, so it only ever suggests."""

import operator
from typing import Any

import sympy

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term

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
    """Only rational functions come back."""
    if expression.is_Rational:
        return terms.const(Rational(expression.p, expression.q))
    if expression.is_Symbol:
        return terms.var(expression.name)
    args = [term for arg in expression.args if (term := _from_sympy(arg))]
    if len(args) < len(expression.args) or not (expression.is_Add or expression.is_Mul or expression.is_Pow):
        return None
    if expression.is_Pow:
        return terms.power(args[0], int(expression.exp)) if expression.exp.is_Integer else None
    product = args[0]
    for arg in args[1:]:
        product = terms.mul(product, arg)
    return terms.add(*args) if expression.is_Add else product


def solutions(term: Term, x: Term) -> list[Term]:
    """Values of x, rational in the other variables, at which the term is 0."""
    top = sympy.numer(sympy.together(to_sympy(term)))
    factors = [factor.as_poly(to_sympy(x)) for factor, _ in sympy.factor_list(top)[1]] if top.is_polynomial() else []
    roots = [_from_sympy(-line.nth(0) / line.nth(1)) for line in factors if line and line.degree() == 1]
    return [root for root in roots if root]

"""Formulas at many points at once, as fast as floats allow: a long play evaluates them thousands of times."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import MINUS_ONE, ZERO, Term
from verify.search.counterexamples.estimates import DOUBLE, Array

_TIE = 1e-11  # two numbers that differ by less than this share count as equal


def _at_most(a: Array, b: Array) -> Array:
    return a <= b + _TIE * abs(b)


def _exp(x: Array) -> Array:
    """NaN on underflow, since a 0 there would pass for a fault in the formulas."""
    power = np.exp(x)
    return np.where(power > np.finfo(power.dtype).tiny, power, np.nan)


# As in the kernel, x / 0 is 0, as are log and sqrt outside their domains.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": lambda *parts: reduce(operator.add, parts),
    "mul": operator.mul,
    "div": lambda a, b: np.where(b != 0, a / b, 0),
    "floor": lambda x: np.floor(x + _TIE * abs(x)),
    "cut": lambda x: x,
    "exp": _exp,
    "log": lambda x: np.log(np.where(x <= 0, 1, x)),
    "sqrt": lambda x: np.sqrt(np.maximum(x, 0)),
    "ite": np.where,
    "le": _at_most,
    "lt": lambda a, b: ~_at_most(b, a),
    "eq": lambda a, b: abs(a - b) <= _TIE * abs(b),
    "not": operator.invert,
    "and": lambda *parts: reduce(operator.and_, parts),
    "or": lambda *parts: reduce(operator.or_, parts),
}


class Batch:
    """A function from arrays of the variables' values to the formulas' values, in that shape."""

    def __init__(self, formulas: Sequence[Term]) -> None:
        self.formulas, nodes = formulas, terms.walk(formulas)
        self._constants: dict[Term, Any] = {x: np.float64(DOUBLE.number(x.value)) for x in nodes if x.op == "const"}
        self._constants |= {terms.TRUE: np.True_, terms.FALSE: np.False_}
        self._steps = [(term, _OPERATIONS[term.op], term.args) for term in nodes if term.args]

    def __len__(self) -> int:
        return len(self._steps)

    def __call__(self, point: Mapping[Term, Array], shape: tuple[int, ...], kind: type = float) -> Array:
        """A row for each formula. A condition is 1 or 0."""
        known = self._constants | point  # type: ignore[operator]
        for term, operation, args in self._steps:
            known[term] = operation(*map(known.__getitem__, args))
        rows: Array = np.empty((len(self.formulas), *shape), kind)
        for row, formula in enumerate(self.formulas):
            rows[row] = known[formula]
        return rows


def margin(condition: Term, is_relative: bool = False) -> Term:
    """A number that grows as the condition comes nearer to holding, and is then positive."""
    known: dict[Term, Term] = {}
    for term in terms.walk([condition], lambda x: x.args if x.op in ("and", "or", "not") else ()):
        if term.op in ("and", "or"):
            larger, parts = term.op == "or", [known[arg] for arg in term.args]
            known[term] = reduce(lambda a, b: terms.ite(terms.le(a, b), *((b, a) if larger else (a, b))), parts)
        elif term.op == "not":
            known[term] = terms.neg(known[term.args[0]])
        elif term.args:
            left, right = term.args
            gap = terms.sub(right, left)
            gap = terms.div(gap, terms.add(_size(left), _size(right))) if is_relative else gap
            known[term] = terms.neg(_size(gap)) if term.op == "eq" else gap
        else:
            known[term] = terms.ONE if term is terms.TRUE else MINUS_ONE
    return known[condition]


def _size(x: Term) -> Term:
    return terms.ite(terms.le(ZERO, x), x, terms.neg(x))

"""Evaluates formulas with exp, log and sqrt in play, on enclosures."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import gmpy2

from verify.kernel.exact import enclosures
from verify.kernel.exact.enclosures import TOO_LARGE, Real, Unbounded
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": enclosures.add, "mul": enclosures.mul, "div": enclosures.div, "floor": enclosures.floor,
    "cut": enclosures.cut, "exp": enclosures.exp, "log": enclosures.log, "sqrt": enclosures.sqrt,
    "ite": enclosures.ite, "le": enclosures.le, "lt": enclosures.lt, "eq": enclosures.eq,
    "not": enclosures.not_, "and": enclosures.and_, "or": enclosures.or_,
    "true": lambda: True, "false": lambda: False,
}  # fmt: skip


def is_analytic(formulas: Iterable[Term]) -> bool:
    """Whether exp, log or sqrt occurs."""
    return any(term.op in ("exp", "log", "sqrt") for term in terms.walk(formulas))


class Enclosing:
    """A function from the variables' values to the formulas'. Each is a Real or a Truth, or else an Unbounded."""

    def __init__(self, variables: Sequence[Term], formulas: Sequence[Term]) -> None:
        nodes, varying = terms.walk(formulas), terms.dependents(formulas, variables)
        fixed: dict[Term, Any] = {}
        for term in nodes:
            if term.op == "const":
                fixed[term] = term.value
            elif term not in varying:
                fixed[term] = _apply(_OPERATIONS[term.op], [fixed[arg] for arg in term.args])
        computed = [term for term in nodes if term.args and term in varying]
        position = {term: i for i, term in enumerate([*fixed, *variables, *computed])}
        self._fixed = list(fixed.values())
        self._steps = [(_OPERATIONS[term.op], [position[arg] for arg in term.args]) for term in computed]
        self._results = [position[term] for term in formulas]

    def __call__(self, point: Iterable[Real]) -> list[Any]:
        values = [*self._fixed, *point]
        for operation, positions in self._steps:
            values.append(_apply(operation, map(values.__getitem__, positions)))
        return [values[i] for i in self._results]


def _apply(operation: Callable[..., Any], args: Iterable[Any]) -> Any:
    """A failure is kept as a value, since it may be in a branch that is not taken."""
    try:
        return operation(*args)
    except Unbounded as unbounded:
        return unbounded.with_traceback(None)
    except (gmpy2.OverflowResultError, gmpy2.UnderflowResultError):
        return Unbounded(TOO_LARGE)

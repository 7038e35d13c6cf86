"""Formulas at many points at once, in floating point, each value with an estimate of its rounding error."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import gmpy2
import numpy as np
from numpy.typing import NDArray

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas.terms import Term

Array: TypeAlias = NDArray[Any]  # of floats, or of MPFR numbers
PRECISE_BITS = 512
_TINY = 1e-300


class Arithmetic(NamedTuple):
    """A kind of floating-point number."""

    number: Callable[[Rational], Any]
    rounding: float  # the relative error of one operation
    underflow: float  # the absolute error of one operation
    functions: Mapping[str, Callable[[Array], Array]]


_FUNCTIONS = ("exp", "log", "sqrt", "floor")
DOUBLE = Arithmetic(lambda x: float(gmpy2.mpfr(x)), 2.0**-52, _TINY, {name: getattr(np, name) for name in _FUNCTIONS})
# For use under gmpy2.context(precision=PRECISE_BITS).
PRECISE = Arithmetic(
    gmpy2.mpfr, 2.0 ** (1 - PRECISE_BITS), 0.0, {name: np.frompyfunc(getattr(gmpy2, name), 1, 1) for name in _FUNCTIONS}
)


class Estimate(NamedTuple):
    """A number's value. A condition's value is its margin, which is positive where it holds."""

    value: Array
    error: Array


def estimate(nodes: Iterable[Term], point: Mapping[Term, Array], arithmetic: Arithmetic) -> dict[Term, Estimate]:
    """Every node's estimate. Arguments must come before the nodes that read them. An overflow gives inf or NaN."""
    known: dict[Term, Estimate] = {}
    for term in nodes:
        if term.op == "var":
            value, error = point[term], 0.0
        elif term.op == "const":
            value, error = np.array([arithmetic.number(term.value)]), 0.0
        else:
            value, error = _operation(term, known, arithmetic)
        known[term] = Estimate(value, error + abs(value) * arithmetic.rounding)
    return known


def is_strict(condition: Term) -> bool:
    """Whether the condition fails where its margin is 0."""
    match condition.op:
        case "not":
            return not is_strict(condition.args[0])
        case "and" | "or":
            return all(map(is_strict, condition.args))
    return condition.op == "lt"


def _truth(condition: Term, known: Mapping[Term, Estimate]) -> Array:
    if condition.op in ("and", "or"):
        connect = np.logical_and if condition.op == "and" else np.logical_or
        return reduce(connect, (_truth(arg, known) for arg in condition.args))
    if condition.op == "not":
        return ~_truth(condition.args[0], known)
    margin = known[condition].value
    return margin > 0 if condition.op == "lt" else margin >= 0


def _chosen(is_first: Array, first: Estimate, second: Estimate) -> Estimate:
    return Estimate(np.where(is_first, first.value, second.value), np.where(is_first, first.error, second.error))


def _operation(term: Term, known: Mapping[Term, Estimate], arithmetic: Arithmetic) -> tuple[Any, Any]:
    """The value, and the error that it inherits. As in the kernel, x / 0 is 0, as are log and sqrt out of domain."""
    if not term.args:
        return np.array([1.0 if term.op == "true" else -1.0]), 0.0
    args = [known[arg] for arg in term.args]
    (a, a_error), (b, b_error) = args[0], args[-1]
    match term.op:
        case "add":
            return sum(arg.value for arg in args), sum(arg.error for arg in args)
        case "mul":
            return a * b, abs(a) * b_error + (abs(b) + b_error) * a_error + arithmetic.underflow
        case "div":
            inverse = (b != 0) / np.where(b != 0, b, 1)
            return a * inverse, (a_error + abs(a * inverse) * b_error) * abs(inverse) + _lost(b, b_error)
        case "exp":
            power = arithmetic.functions["exp"](a)
            return power, power * a_error * (1 + a_error) + arithmetic.underflow
        case "log":
            positive = np.where(a > 0, a, 1)
            return arithmetic.functions["log"](positive), a_error / positive + _lost(a, a_error)
        case "sqrt":
            root = arithmetic.functions["sqrt"]
            value = root(np.where(a > 0, a, 0))
            return value, a_error / (value + root(a_error) + _TINY)
        case "floor":
            return arithmetic.functions["floor"](a), 0.0
        case "cut":
            return args[0]
        case "ite":
            return _chosen(_truth(term.args[0], known), args[1], args[2])
        case "le" | "lt":
            return b - a, a_error + b_error
        case "eq":
            return -abs(b - a), a_error + b_error
        case "not":
            return -a, a_error
        case "and":
            return reduce(lambda x, y: _chosen(x.value <= y.value, x, y), args)
    return reduce(lambda x, y: _chosen(x.value >= y.value, x, y), args)


def _lost(value: Array, error: Array) -> Array:
    """The error of dividing by the value, or of its log, where rounding has left too few of its digits."""
    return np.where(abs(value) < 4 * error, 1 / _TINY, 0.0)

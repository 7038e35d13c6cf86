"""exp, log and sqrt of exact numbers, as balls that are sure to hold the true value."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gmpy2
from flint import arb
from gmpy2 import mpq

from verify.kernel.algebraic.numbers import Algebraic
from verify.kernel.algebraic.roots import precision, to_flint
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.ordered import Number, Ordered
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.germs import Germ

POINT_BITS = 2_048  # enough to tell 1 from 1 + 1e-400
_GERM_RADIUS = 1e-300


def _arb(value: Number) -> arb:
    """A ball that holds the number."""
    if isinstance(value, Ball):
        return value.ball
    if isinstance(value, Germ):  # for δ small enough, it is as near its limit as any radius
        return _arb(value.limit()) + arb(0, _GERM_RADIUS)
    if isinstance(value, Algebraic):
        near = value.cut()
        return arb(to_flint(near)).union(arb(to_flint(near + near / 2**126)))
    return arb(to_flint(value))


class Ball(Ordered):
    """A real number known only to lie in a ball. A comparison that the ball does not settle is Undecided."""

    def __init__(self, ball: arb) -> None:
        self.ball = ball

    @classmethod
    def spanning(cls, low: Number, high: Number) -> "Ball":
        return cls(_arb(low).union(_arb(high)))

    def __add__(self, other: Number) -> "Ball":
        return Ball(self.ball + _arb(other))

    def __mul__(self, other: Number) -> Number:
        if not isinstance(other, Ordered) and not other:
            return 0
        return Ball(self.ball * _arb(other))

    def inverse(self) -> "Ball":
        return Ball(1 / self.ball)

    def sign(self) -> int:
        # A comparison of balls is true only if it is certain, so each case is asked for in turn.
        if self.ball > 0:
            return 1
        if self.ball < 0:
            return -1
        if self.ball.is_zero():
            return 0
        raise Undecided("an enclosure is too wide to decide a comparison")

    def floor(self) -> "Ball":
        return Ball(self.ball.floor())

    def cut(self) -> "Ball":
        return Ball(self.ball * Ball.spanning(1 - mpq(1, 2**127), 1).ball)


def _exp(x: Number) -> Number:
    return Ball(_arb(x).exp()) if isinstance(x, Ordered) or x else mpq(1)


def _log(x: Number) -> Number:
    return Ball(_arb(x).log()) if x > 0 and (isinstance(x, Ordered) or x != 1) else mpq(0)


def _sqrt(x: Number) -> Number:
    if not isinstance(x, Ordered) and gmpy2.is_square(x.numerator) and gmpy2.is_square(x.denominator):
        return mpq(gmpy2.isqrt(x.numerator), gmpy2.isqrt(x.denominator))
    return Ball(_arb(x).sqrt()) if x > 0 else mpq(0)


def evaluator(formulas: Sequence[Term], bits: int = POINT_BITS) -> Callable[[Mapping[Term, Number]], tuple[Any, ...]]:
    """A function from a point to the formulas' values. Coordinates may be rational, algebraic, balls or germs."""
    variables = terms.variables(formulas)
    analytic = {"exp": _exp, "log": _log, "sqrt": _sqrt}
    function = compile_function([variables], {}, list(map(Result, formulas)), analytic)

    def evaluate(point: Mapping[Term, Number]) -> tuple[Any, ...]:
        for variable in variables:
            if variable not in point:
                raise BadInput(f"{variable.value} has no value")
        with precision(bits):
            values: tuple[Any, ...] = function([point[variable] for variable in variables])
        return values

    return evaluate

"""How a state of enclosures is kept short and narrow, and what invariants and reports make of one."""

from collections.abc import Sequence
from typing import NamedTuple

import gmpy2
from gmpy2 import mpfr, mpq

from verify.kernel.betting.protocol import Foul
from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.errors import BadInput
from verify.kernel.exact import enclosures
from verify.kernel.exact.enclosures import DOWN, UP, Enclosure, Real, Unbounded
from verify.kernel.exact.numbers import bits
from verify.kernel.forecasting.strategy import N, Strategy
from verify.kernel.formulas import terms
from verify.kernel.formulas.enclosing import Enclosing
from verify.kernel.formulas.terms import Term

in_snapshots(Enclosure)

_MAX_EXACT_BITS = 4_096
_KEPT_RADIUS = UP.exp2(-100)  # as a share of the value
_MAX_DISAGREEMENT = UP.exp2(-116)  # between an enclosure's middle and its guide; likewise a share
_MAX_WIDTH = UP.exp2(-64)
_REPORTED = gmpy2.context(precision=64)


class Guided(NamedTuple):
    """A value, and its guide: the same value in a play that goes on from the lower end of each enclosure."""

    value: Real
    guide: Real


def kept(value: Real, guide: Real) -> Guided:
    """A new value of the state, as it is carried to the next round.

    Enclosures forget that their errors are related, so feeding them back can double their width each round while the
    real error stays as it was. One that has spread is therefore narrowed about its middle. But a real error may grow
    too, and narrowing would then lose the real state. That shows as a gap between the middle and the guide.
    """
    if type(value) is mpq and bits(value) <= _MAX_EXACT_BITS:
        return Guided(value, value)
    low, high = enclosure = _sharp(value)
    point = enclosures.ends(enclosures.within_limits(enclosures.ends(guide))).low
    middle = _middle(enclosure)
    is_confirmed = UP.abs(UP.sub(middle, point)) <= UP.mul(UP.abs(middle), _MAX_DISAGREEMENT)
    if is_confirmed and _is_narrow(enclosure):  # near 0, narrowing could lose most of the value
        radius = UP.mul(UP.abs(middle), _KEPT_RADIUS)
        enclosure = Enclosure(max(low, DOWN.sub(middle, radius)), min(high, UP.add(middle, radius)))
    return Guided(enclosure, Enclosure(point, point))


def _is_narrow(enclosure: Enclosure) -> bool:
    low, high = enclosure
    return bool(UP.sub(high, low) <= UP.mul(UP.abs(high), _MAX_WIDTH))


def _sharp(value: Real) -> Enclosure:
    """Raises Unbounded if the enclosure is too wide to stand for one number."""
    low, high = enclosure = enclosures.ends(enclosures.within_limits(enclosures.ends(value)))
    if UP.sub(high, low) > _MAX_WIDTH and not _is_narrow(enclosure):
        raise Unbounded(
            f"it is only known to lie from {float(low):.6g} to {float(high):.6g}: it jumps where two irrational "
            "numbers cannot be told apart, or it subtracts ones that are nearly equal, or its update magnifies "
            "rounding errors; keep a sum in the state, such as a log-odds, and work out the rest under let"
        )
    return enclosure


def _middle(enclosure: Enclosure) -> mpfr:
    return DOWN.div(DOWN.add(*enclosure), 2)


class EnclosedClaims:
    """A Strategy's invariants and reports. Each method takes the values of the state, and then n."""

    def __init__(self, strategy: Strategy, state: Sequence[Term]) -> None:
        self._strategy, variables = strategy, [*state, N]
        self._invariants = Enclosing(variables, [terms.and_(terms.defined(c), c) for c in strategy.invariants.values()])
        self._reports = [Enclosing(variables, [terms.defined(term), term]) for term in strategy.reports.values()]

    def require_invariants(self, point: Sequence[Real]) -> None:
        """One is broken only if it is false throughout the enclosures."""
        for text, holds in zip(self._strategy.invariants, self._invariants(point), strict=True):
            if holds is False:
                raise Foul("invariant", formula=text)
            if isinstance(holds, Unbounded):
                raise BadInput(f"sceptic.invariant: {text!r}: {holds}")

    def reported(self, point: Sequence[Real]) -> dict[str, str | None]:
        figures = [report(point) for report in self._reports]
        texts = [None if is_defined is False else _figure(value) for is_defined, value in figures]
        return dict(zip(self._strategy.reports, texts, strict=True))


def _figure(value: Real) -> str | None:
    if type(value) is mpq:
        return str(value)
    try:
        low, high = enclosure = _sharp(value)
    except Unbounded:
        return None
    return "0" if low <= 0 <= high else str(mpq(_REPORTED.plus(_middle(enclosure))))

"""An exact search of [0, 1] for a formula Sceptic with two outcomes.

A move is a rational function of p on each of finitely many pieces. Cut the interval where a piece ends or a
gain crosses a level: then one point of each cell, and the cuts themselves, stand for all forecasts.
"""

import heapq
import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import count, pairwise
from typing import Any, TypeAlias

from flint import fmpq, fmpq_poly

from verify.kernel.algebraic.roots import Root, RootFinder, short_decimal_between, to_flint
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term

MAX_WORK = 2_000_000  # nodes evaluated in one round
MAX_DEGREE = 200
_CELL_WORK = 100
_ONE = fmpq_poly([1])

Ratio: TypeAlias = tuple[fmpq_poly, fmpq_poly]


class _Piece:
    """The formulas near one point, and the polynomials whose roots bound where that form holds."""

    def __init__(self, nodes: Sequence[Term], known: Mapping[Term, Ratio], point: fmpq) -> None:
        self.point = point
        self.edges: list[fmpq_poly] = []
        self.values: dict[Term, Any] = dict(known)
        for term in nodes:
            if term not in known:
                self.values[term] = self._operation(term, [self.values[arg] for arg in term.args])

    def _sign_of(self, ratio: Ratio) -> fmpq:
        self.edges.append(ratio[0])
        return ratio[0](self.point) / ratio[1](self.point)

    def _operation(self, term: Term, args: list[Any]) -> Any:
        match term.op:
            case "const":
                return _constant(term.value)
            case "add":
                return reduce(_add, args)
            case "mul":
                return _checked(args[0][0] * args[1][0], args[0][1] * args[1][1])
            case "div" if self._sign_of(args[1]):
                return _checked(args[0][0] * args[1][1], args[0][1] * args[1][0])
            case "div":
                return _constant(0)
            case "floor":
                whole = int((args[0][0](self.point) / args[0][1](self.point)).floor())
                self.edges += [_add(args[0], _constant(-step))[0] for step in (whole, whole + 1)]
                return _constant(whole)
            case "cut":  # too fine to follow; the referee judges the real thing
                return args[0]
            case "ite":
                return args[1] if args[0] else args[2]
            case "le" | "lt" | "eq":
                return getattr(operator, term.op)(self._sign_of(_add(args[0], (-args[1][0], args[1][1]))), 0)
            case "not":
                return not args[0]
        return all(args) if term.op in ("and", "true") else any(args)


def _constant(value: Rational | int) -> Ratio:
    return fmpq_poly([to_flint(value)]), _ONE


def _add(a: Ratio, b: Ratio) -> Ratio:
    return (a[0] + b[0], a[1]) if a[1] == b[1] else _checked(a[0] * b[1] + b[0] * a[1], a[1] * b[1])


def _checked(top: fmpq_poly, bottom: fmpq_poly) -> Ratio:
    if bottom.degree() > 0:
        common = top.gcd(bottom)
        top, bottom = top // common, bottom // common
    if max(top.degree(), bottom.degree()) > MAX_DEGREE:
        raise Undecided(f"the move's degree in p is past the exact search's budget of {MAX_DEGREE}")
    return top, bottom


class Cells:
    """Candidate forecasts, roughly nearest to `start` first."""

    def __init__(self, gains: Sequence[Term], p: Sequence[Term], facts: Mapping[Term, Rational]) -> None:
        self.gains, self.nodes = gains, terms.walk(gains)
        self.known = {variable: _constant(value) for variable, value in facts.items()}
        self.known |= {p[0]: (fmpq_poly([1, -1]), _ONE), p[1]: (fmpq_poly([0, 1]), _ONE)}
        self.finder = RootFinder()
        self.work = 0

    def candidates(self, start: Rational, level: Rational) -> Iterator[Root]:
        """If some forecast keeps both gains at or below `level`, so does one of these. Irrational ones come last."""
        origin, order = to_flint(start), count()
        queue: list[tuple[fmpq, int, Root, Root]] = []

        def add(left: Root, right: Root) -> None:
            distance = max(fmpq(0), left.low - origin, origin - right.high) + (left is right and left.low != left.high)
            heapq.heappush(queue, (distance, next(order), left, right))

        ends = Root.rational(fmpq(0)), Root.rational(fmpq(1))
        yield Root.rational(origin)
        for left, right in (ends, ends[:1] * 2, ends[1:] * 2):
            add(left, right)
        while queue:
            *_, left, right = heapq.heappop(queue)
            if left is right:
                yield left
                continue
            point = short_decimal_between(left, right)
            yield (sample := Root.rational(point))
            edges, crossings = self._cuts(point, level, left, right)
            cuts = sorted(edges | crossings)
            for a, b in pairwise([left, *cuts, right]):
                if not a < sample < b:
                    add(a, b)
            for cut in cuts:  # a crossing of a positive level has a long denominator and is never needed
                if cut in edges or not level:
                    add(cut, cut)

    def _cuts(self, point: fmpq, level: Rational, left: Root, right: Root) -> tuple[set[Root], set[Root]]:
        self.work += len(self.nodes) + _CELL_WORK
        if self.work > MAX_WORK:
            raise Undecided("the move has more pieces than the exact search's budget")
        piece = _Piece(self.nodes, self.known, point)
        crossings = [_add(piece.values[gain], _constant(-level))[0] for gain in self.gains]
        inside = [
            {root for polynomial in polynomials for root in self.finder.roots(polynomial) if left < root < right}
            for polynomials in (piece.edges, crossings)
        ]
        return inside[0], inside[1]

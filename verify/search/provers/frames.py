"""Fits a product of simplices around the region that the linear literals allow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from flint import fmpq, fmpq_mat, fmpq_mpoly
from gmpy2 import mpq

from verify.kernel.algebraic.roots import from_flint, to_flint
from verify.kernel.exact.numbers import Rational
from verify.kernel.proof.polynomials import Literal, ring_of, unknowns_of
from verify.search.provers.farkas import affine

Affine = tuple[dict[int, Rational], Rational]


@dataclass
class Frame:
    """Coordinates t >= 0, each a multiple of a literal. Those of a group sum to 1, or its last one is 1."""

    at: list[tuple[Rational, int | None]]
    groups: list[list[int]]
    unknowns: dict[int, fmpq_mpoly]  # each as an affine function of t

    def form(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """The polynomial in t, made homogeneous in each group."""
        ring = ring_of(len(self.at))
        images = [self.unknowns.get(k, ring.constant(0)) for k in range(polynomial.context().nvars())]
        form = polynomial.compose(*images, ctx=ring)
        for group in self.groups:
            one = sum(map(ring.gen, group[-1:] if self.is_unbounded(group) else group), ring.constant(0))
            layers: dict[int, dict[tuple[int, ...], fmpq]] = {}
            for powers, coefficient in form.terms():
                layers.setdefault(int(sum([powers[i] for i in group])), {})[powers] = coefficient
            form = ring.constant(0)
            for degree in range(max(layers, default=0) + 1):
                form = form * one + ring.from_dict(layers.get(degree, {}))
        return form

    def is_unbounded(self, group: Sequence[int]) -> bool:
        return self.at[group[-1]][1] is None

    def point(self, t: Sequence[Rational]) -> dict[int, Rational]:
        """A vertex at infinity becomes a far point."""
        scaled = list(t)
        for group in filter(self.is_unbounded, self.groups):
            for i in group:
                scaled[i] = t[i] / (t[group[-1]] or mpq(1, 10**6))
        return {k: from_flint(image(*map(to_flint, scaled))) for k, image in self.unknowns.items()}


def frames(literals: Mapping[int, Literal], needed: Sequence[int]) -> Iterator[Frame]:
    """Frames for these unknowns: from the literals in them alone, and then from all that are linked to them."""
    linear = _tightest(literals)
    own = {i: x for i, x in linear.items() if x[0].keys() <= set(needed)}
    linked = set(needed)
    while grown := {k for slopes, _ in linear.values() if not linked.isdisjoint(slopes) for k in slopes} - linked:
        linked |= grown
    every = {i: x for i, x in linear.items() if x[0].keys() <= linked}
    seen = []
    for chosen, unknowns in ((own, list(needed)), (every, sorted(linked))):
        for order in (1, -1):
            ranked = sorted(chosen, key=lambda i: (order * len(chosen[i][0]), min(chosen[i][0].values()) < 0))
            frame = _frame({i: chosen[i] for i in ranked}, unknowns)
            if frame and (key := sorted(i for _, i in frame.at if i is not None)) not in seen:
                seen.append(key)
                yield frame


def _tightest(literals: Mapping[int, Literal]) -> dict[int, Affine]:
    best: dict[object, tuple[Rational, int, Affine]] = {}
    for i, (polynomial, relation) in literals.items():
        if relation in (">", ">=") and polynomial.total_degree() == 1:
            slopes, constant = found = affine(polynomial)
            size = max(map(abs, slopes.values()))
            direction = tuple((k, slopes[k] / size) for k in unknowns_of(polynomial))
            if direction not in best or constant / size < best[direction][0]:
                best[direction] = constant / size, i, found
    return {i: found for _, i, found in best.values()}


def _frame(linear: dict[int, Affine], unknowns: list[int]) -> Frame | None:
    """The first independent literals are coordinates; each other one may close a group of them into a simplex."""
    size, positions = len(unknowns), list(linear)
    if not unknowns or len(linear) < size:
        return None
    slopes = fmpq_mat([[to_flint(linear[i][0].get(k, 0)) for i in positions] for k in unknowns])
    reduced, rank = slopes.rref()
    if rank < size:
        return None
    rows = [list(map(from_flint, row)) for row in reduced.tolist()]
    axes = [positions[next(j for j, value in enumerate(row) if value)] for row in rows]
    at: list[tuple[Rational, int | None]] = [(mpq(1), i) for i in axes]
    groups, free = [], set(range(size))
    for j in sorted(range(len(positions)), key=lambda j: -sum(bool(row[j]) for row in rows)):
        multiples = {axis: row[j] for axis, row in enumerate(rows) if row[j]}
        room = linear[positions[j]][1] - sum(value * linear[axes[axis]][1] for axis, value in multiples.items())
        if room > 0 and multiples.keys() <= free and max(multiples.values()) < 0:
            for axis, value in multiples.items():
                at[axis] = -value / room, axes[axis]
            groups.append([*multiples, len(at)])
            at.append((1 / room, positions[j]))
            free -= multiples.keys()
    if free:
        groups.append([*sorted(free), len(at)])
        at.append((mpq(1), None))
    ring = ring_of(len(at))
    shifted = [ring.gen(axis) / to_flint(at[axis][0]) - to_flint(linear[i][1]) for axis, i in enumerate(axes)]
    inverse = fmpq_mat([[to_flint(linear[i][0].get(k, 0)) for k in unknowns] for i in axes]).inv().tolist()
    images = [sum((c * t for c, t in zip(row, shifted, strict=True)), ring.constant(0)) for row in inverse]
    return Frame(at, groups, dict(zip(unknowns, images, strict=True)))

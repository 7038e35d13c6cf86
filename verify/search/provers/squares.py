"""Searches for exact sums of squares, times products of the hypotheses.

Where an inequality is tight, every Gram matrix is singular, and rounding would leave the cone. So the bases
are first cut down to polynomials that vanish at the known zeros, and then by any kernel the solver shows.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, combinations_with_replacement
from math import comb, prod

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_mpoly

from verify.kernel.algebraic.roots import to_flint
from verify.kernel.exact.numbers import Rational
from verify.kernel.proof.contradictions import RELATIONS
from verify.kernel.proof.polynomials import Literal, unknowns_of, write_polynomial
from verify.search.provers.effort import Effort, Part
from verify.search.provers.minima import near_minima
from verify.search.provers.semidefinite import Block, Matching, rational_kernel, triangle

_MAX_BASIS = 70
_MAX_UNKNOWNS = 8_000
_REDUCTIONS = 8


def sum_of_squares(
    polynomial: fmpq_mpoly,
    may_be_zero: bool,
    others: Mapping[int, Literal],
    consider: Callable[[dict[int, Rational]], None],
    effort: Effort,
) -> list[Part] | None:
    """Parts that sum to the polynomial. One of them is positive, unless it may be zero."""
    unknowns, literals = _linked(polynomial, others)
    zeros, ring = [], polynomial.context()
    for point in near_minima(polynomial, list(literals.values()), unknowns, effort):
        at = [to_flint(point.get(k, 0)) for k in range(ring.nvars())]
        if (value := polynomial(*at)) <= 0:
            consider(point)
            if all(RELATIONS[">=" if kind == ">" else kind](h(*at), 0) for h, kind in literals.values()):
                if value < 0:
                    return None
                zeros.append(at)
    scale = max(map(abs, polynomial.coeffs()))
    degree = int(polynomial.total_degree())
    for most, length in ((degree, 1), (degree, 2), (degree + 1, 2), (degree + 1, 3), (degree + 2, 2)):
        blocks = list(_blocks(ring.constant(1), unknowns, literals, most, length))
        if not may_be_zero:
            blocks += _margins(ring.constant(1), literals, blocks)
        blocks = _vanishing_at(blocks, zeros)
        if blocks and sum(len(block.basis) ** 2 for block in blocks) <= 2 * _MAX_UNKNOWNS:
            parts = _solved(polynomial / scale, blocks, scale, effort)
            if parts and (may_be_zero or any(_is_positive(part, literals) for part in parts)):
                return parts
    return None


def _linked(polynomial: fmpq_mpoly, others: Mapping[int, Literal]) -> tuple[list[int], dict[int, Literal]]:
    """The literals that bear on the polynomial, and all their unknowns."""
    unknowns, usable = set(unknowns_of(polynomial)), {i: x for i, x in others.items() if x.relation != "!="}
    while True:
        linked = {i: x for i, x in usable.items() if not unknowns.isdisjoint(unknowns_of(x.polynomial))}
        grown = unknowns.union(*(unknowns_of(x.polynomial) for x in linked.values()))
        if grown == unknowns:
            return sorted(unknowns), linked
        unknowns = grown


def _blocks(
    one: fmpq_mpoly, unknowns: list[int], literals: Mapping[int, Literal], most: int, length: int
) -> Iterator[Block]:
    def monomials(degree: int) -> list[fmpq_mpoly]:
        if degree < 0 or comb(len(unknowns) + degree, degree) > _MAX_BASIS:
            return monomials(degree - 1) if degree > 0 else []
        choices = combinations_with_replacement([one, *map(one.context().gen, unknowns)], degree)
        return [prod(choice, start=one) for choice in choices]

    signed = [i for i, x in literals.items() if x.relation != "=="]
    for factors in (f for count in range(length + 1) for f in combinations(signed[-24:], count)):
        room = most - sum(int(literals[i].polynomial.total_degree()) for i in factors)
        if room >= 0:
            yield Block(factors, prod((literals[i].polynomial for i in factors), start=one), monomials(room // 2))
    for i, (polynomial, relation) in literals.items():
        if relation == "==" and (basis := monomials(most - int(polynomial.total_degree()))):
            yield Block((i,), polynomial, basis, is_equality=True)


def _margins(one: fmpq_mpoly, literals: Mapping[int, Literal], blocks: Sequence[Block]) -> list[Block]:
    """Products of strict literals on their own: a positive result needs one of them."""
    return [
        Block(block.factors, block.multiplier, [one])
        for block in blocks
        if len(block.basis) > 1 and all(literals[i].relation == ">" for i in block.factors)
    ]


def _is_positive(part: Part, literals: Mapping[int, Literal]) -> bool:
    return part.keys() == {"weight", "factors"} and all(literals[i].relation == ">" for i in part["factors"])


def _vanishing_at(blocks: Sequence[Block], zeros: Sequence[Sequence[fmpq]]) -> list[Block]:
    reduced = [
        _orthogonal_to(block, [[z(*at) for z in block.basis] for at in zeros if block.multiplier(*at)])
        for block in blocks
    ]
    return [block for block in reduced if block.basis]


def _orthogonal_to(block: Block, vectors: list[list[fmpq]]) -> Block:
    if not vectors:
        return block
    echelon, rank = fmpq_mat(vectors).rref()
    pivots = {next(j for j, value in enumerate(row) if value): row for row in echelon.tolist()[:rank]}
    basis = [
        z - sum((row[j] * block.basis[k] for k, row in pivots.items()), 0 * z)
        for j, z in enumerate(block.basis)
        if j not in pivots
    ]
    return replace(block, basis=basis)


def _solved(polynomial: fmpq_mpoly, blocks: list[Block], scale: fmpq, effort: Effort) -> list[Part] | None:
    for _ in range(_REDUCTIONS):
        effort.check()
        if all(block.is_equality for block in blocks):
            return None
        matching = Matching(polynomial, blocks)
        least, x = matching.solve(effort)
        if least < -1e-7:
            return None
        if least > 1e-10 and (exact := matching.exact(x)):
            return [_part(block, values, scale) for block, values in zip(blocks, exact, strict=True) if any(values)]
        if (smaller := _without_kernels(matching, x)) is None:
            return None
        blocks = smaller
    return None


def _without_kernels(matching: Matching, x: np.ndarray) -> list[Block] | None:
    for tolerance in (1e-7, 1e-5, 1e-3):
        kernels = [
            [] if block.is_equality else rational_kernel(x[span], len(block.basis), tolerance)
            for block, span in zip(matching.blocks, matching.spans, strict=True)
        ]
        if any(kernels):
            reduced = map(_orthogonal_to, matching.blocks, (kernel or [] for kernel in kernels))
            return [block for block in reduced if block.basis]
    return None


def _part(block: Block, values: list[fmpq], scale: fmpq) -> Part:
    if block.is_equality:
        multiplier = sum((value * z for value, z in zip(values, block.basis, strict=True)), 0 * block.multiplier)
        return {"equality": block.factors[0], "multiplier": write_polynomial(multiplier * scale)}
    if len(block.basis) == 1 and block.basis[0].is_one():
        return {"weight": str(values[0] * scale), "factors": list(block.factors)}
    matrix = triangle(list(map(str, values)), len(block.basis))
    gram = {"basis": list(map(write_polynomial, block.basis)), "matrix": matrix}
    return {"weight": str(scale), "factors": list(block.factors), "gram": gram}

"""A positive semidefinite quadratic form as a sum of weighted squares."""

from collections.abc import Iterator, Sequence
from math import lcm
from typing import NamedTuple, TypeAlias

from flint import fmpq

from verify.kernel.proof.contradictions import is_semidefinite

Triangle: TypeAlias = Sequence[Sequence[fmpq]]  # the lower half of a symmetric matrix

_SHORT_BITS = 128
_ROUNDING_BITS = (16, 32, 64, 128)


class Square(NamedTuple):
    """The weight times the square of a linear form. Coefficients that are left off the end are 0."""

    weight: fmpq
    coefficients: Sequence[fmpq]


def squares(matrix: Triangle) -> list[Square]:
    """The numbers of an exact LDLᵀ grow with each row, and Coq's arithmetic is slow, so long ones are rounded."""
    exact = list(_completed(matrix))
    if any(square.weight.height_bits() > _SHORT_BITS for square in exact):
        for bits in _ROUNDING_BITS:
            if rounded := _rounded(matrix, bits):
                return rounded
    return list(map(_with_whole_coefficients, exact))


def _completed(matrix: Triangle) -> Iterator[Square]:
    """LDLᵀ: complete the square in the last unknown, repeatedly."""
    rows = list(matrix)
    while rows:
        if pivot := (last := rows.pop())[-1]:
            yield (square := Square(pivot, [entry / pivot for entry in last]))
            rows = _less(rows, square)


def _less(matrix: Triangle, square: Square) -> list[Sequence[fmpq]]:
    weight, c = square
    return [
        [entry - weight * c[i] * c[j] for j, entry in enumerate(row)] if i < len(c) else row
        for i, row in enumerate(matrix)
    ]


def _rounded(matrix: Triangle, bits: int) -> list[Square] | None:
    """Rounded squares of the matrix less a margin on its diagonal, if that margin then dominates what is left."""
    size, largest = len(matrix), max(row[-1] for row in matrix)
    margin, unit = largest * size**2 / 2**bits, largest / 4**bits
    lowered = [[*row[:-1], row[-1] - margin] for row in matrix]
    if not is_semidefinite(lowered):
        return None
    found, rest = [], matrix
    for weight, coefficients in _completed(lowered):
        root = (weight / unit).floor().isqrt()
        found.append(Square(unit, [fmpq((root * c).floor()) for c in coefficients]))
        rest = _less(rest, found[-1])
    for i, row in enumerate(rest):
        for j, entry in enumerate(row[:-1]):
            found.append(Square(abs(entry), _sparse({j: 1, i: 1 if entry > 0 else -1})))
        off_diagonal = [*row[:-1], *(later[i] for later in rest[i + 1 :])]
        found.append(Square(row[-1] - sum(map(abs, off_diagonal), fmpq(0)), _sparse({i: 1})))
    return None if any(square.weight < 0 for square in found) else [square for square in found if square.weight]


def _sparse(coefficients: dict[int, int]) -> list[fmpq]:
    return [fmpq(coefficients.get(i, 0)) for i in range(max(coefficients) + 1)]


def _with_whole_coefficients(square: Square) -> Square:
    scale = lcm(*(int(c.q) for c in square.coefficients))
    return Square(square.weight / scale**2, [c * scale for c in square.coefficients])

"""Matrices and mixed strategies, as specs and records give them."""

from collections.abc import Iterable, Sequence
from operator import mul

from gmpy2 import lcm, mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord, at
from verify.kernel.exact.numbers import Rational

MAX_ACTIONS = 1_000
_MAX_DIGITS = 10**7  # a closed-form result has no limit of its own


def read_matrix(value: object, most: int = MAX_ACTIONS) -> list[list[Rational]]:
    """Rows of numbers, all of one length."""
    rows = []
    for number, row in enumerate(fields.sequence(value, 1, most), 1):
        with at(f"row {number}"):
            rows.append(list(map(fields.number, fields.sequence(row, 1, most))))
            if len(rows[-1]) != len(rows[0]):
                raise BadInput(f"it has {len(rows[-1])} entries, and the first row has {len(rows[0])}")
    return rows


def is_distribution(weights: Sequence[Rational]) -> bool:
    return bool(min(weights) >= 0 and sum(weights) == 1)


def read_distribution(value: object, size: int) -> list[Rational]:
    """A mixed strategy over `size` actions."""
    weights = [fields.number(weight, _MAX_DIGITS) for weight in fields.sequence(value, size, size)]
    if not is_distribution(weights):
        raise FalseRecord("a mixed strategy is not a probability distribution")
    return weights


def means(weights: Sequence[Rational], vectors: Iterable[Iterable[Rational | int]]) -> list[Rational]:
    """The mean of each vector under the weights. One denominator spares a gcd for every term."""
    scale = lcm(*(weight.denominator for weight in weights))
    whole = [(weight * scale).numerator for weight in weights]
    return [mpq(sum(map(mul, whole, vector)), scale) for vector in vectors]

"""Writes algebraic numbers with different roots in one common root."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count

from flint import fmpq_mat, fmpq_mpoly_ctx, fmpq_poly

from verify.kernel.algebraic.numbers import MAX_DEGREE, Algebraic, Exact, embed, value_at, value_of
from verify.kernel.algebraic.roots import Root, RootFinder, from_flint, to_flint
from verify.kernel.errors import BadInput
from verify.kernel.exact.ordered import inverse

_MAX_RESULTANT_DEGREE = 1_024
_TOO_HIGH = f"an algebraic number is past the limit of degree {MAX_DEGREE}; raise epsilon, or cut(...) in the updates"


def unite(values: Iterable[Exact]) -> None:
    """Afterwards any two of the values can be added or multiplied."""
    numbers = [value for value in values if isinstance(value, Algebraic)]
    for number in numbers:
        first, other = numbers[0].latest().root, number.latest().root
        if other.polynomial.degree() > MAX_DEGREE:
            raise BadInput(_TOO_HIGH)
        if first is not other:
            _join(*sorted((first, other), key=lambda root: -root.polynomial.degree()))


def extend(root: Root, coefficients: Sequence[Exact], zero: Exact) -> None:
    """Write the root in terms of a zero of a polynomial over its field, by linear algebra, where that works.

    It does when the zero's powers span the polynomials modulo that one. This is much faster than `unite`.
    """
    degree = root.polynomial.degree()
    size = degree * (len(coefficients) - 1)
    if not isinstance(zero, Algebraic) or size > 2 * MAX_DEGREE:
        return
    scale, power, rows = inverse(coefficients[-1]), list[Exact]([1]), []
    monic = [coefficient * scale for coefficient in coefficients]
    for _ in range(size):
        parts = [x.polynomial if isinstance(x, Algebraic) else fmpq_poly([to_flint(x)]) for x in power]
        rows.append([parts[i // degree][i % degree] if i // degree < len(parts) else 0 for i in range(size)])
        power = _remainder([0, *power], monic)
    with suppress(ZeroDivisionError, BadInput):
        weights = fmpq_mat(rows).transpose().solve(fmpq_mat(size, 1, [int(i == 1) for i in range(size)]))
        embed(root, value_at(fmpq_poly(weights.entries()), zero.root))


def _join(a: Root, b: Root) -> None:
    """For all but a few k, both are polynomials in θ = a + k·b; and then b is the one common root of b's
    polynomial at x and a's at θ - k·x."""
    if a.polynomial.degree() * b.polynomial.degree() > _MAX_RESULTANT_DEGREE:
        raise BadInput(_TOO_HIGH)
    for k in count(1):
        theta = value_of(_root_of_sum(a, b, k))
        if isinstance(theta, Algebraic):
            if theta.root.polynomial.degree() > MAX_DEGREE:
                raise BadInput(_TOO_HIGH)
            modulus, shifted = list(map(from_flint, b.polynomial.coeffs())), list[Exact]()
            for coefficient in reversed(a.polynomial.coeffs()):
                product = [theta * u - k * v for u, v in zip([*shifted, 0], [0, *shifted], strict=True)]
                shifted = _remainder([product[0] + from_flint(coefficient), *product[1:]], modulus)
            while shifted:
                modulus, shifted = shifted, _remainder(modulus, shifted)
            if len(modulus) == 2:
                image = -modulus[0] * inverse(modulus[1])
                embed(b, image)
                embed(a, theta - k * image)
                return


def _root_of_sum(a: Root, b: Root, k: int) -> Root:
    t, x = fmpq_mpoly_ctx.get(("t", "x"), "lex").gens()

    def at(polynomial: fmpq_poly, point: Exact) -> Exact:
        return sum((coefficient * point**power for power, coefficient in enumerate(polynomial.coeffs())), 0 * t)

    resultant = dict(at(a.polynomial, t - k * x).resultant(at(b.polynomial, x), "x").terms())
    degree = a.polynomial.degree() * b.polynomial.degree()
    candidates = RootFinder().roots(fmpq_poly([resultant.get((power, 0), 0) for power in range(degree + 1)]))
    while len(candidates) > 1:
        for root in (a, b, *candidates):
            root.halve()
        candidates = [c for c in candidates if c.low <= a.high + k * b.high and a.low + k * b.low <= c.high]
    return candidates[0]


def _remainder(top: Sequence[Exact], bottom: Sequence[Exact]) -> list[Exact]:
    rest, scale = list(top), inverse(bottom[-1])
    while len(rest) >= len(bottom) or (rest and not rest[-1]):
        lead = rest.pop() * scale
        for back, coefficient in enumerate(reversed(bottom[:-1]), 1) if lead else ():
            rest[-back] = rest[-back] - lead * coefficient
    return rest

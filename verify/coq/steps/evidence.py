"""The evidence that the checker in Combination.v reads, as Coq text."""

from collections.abc import Callable, Iterable

from flint import fmpq, fmpq_mpoly

from verify.coq.errors import Unsupported
from verify.coq.notation import whole

MAX_MONOMIALS = 5_000
_LONGEST_RUN = 200  # Coq's stack does not hold the syntax of a long list


def listed(items: Iterable[str]) -> str:
    if (half := len(items := list(items)) // 2) > _LONGEST_RUN // 2:
        return f"({listed(items[:half])} ++ {listed(items[half:])})%list"
    return "(" + " :: ".join([*items, "nil"]) + ")%list"


def rational(value: fmpq) -> str:
    return f"(Rational {whole(int(value.p))} {whole(int(value.q))})"


def monomials(polynomial: fmpq_mpoly, number_of: Callable[[int], int]) -> str:
    """`number_of` gives Coq's number for each of the polynomial's unknowns."""
    if len(polynomial) > MAX_MONOMIALS:
        raise Unsupported(f"a polynomial in its evidence is past the limit of {MAX_MONOMIALS:,} terms")
    return listed(
        f"Monomial {rational(coefficient)} {listed(f'Power {number_of(i)} {n}' for i, n in enumerate(powers) if n)}"
        for powers, coefficient in polynomial.terms()
    )


def weighted(weight: fmpq, positions: Iterable[int], *others: str) -> str:
    """A positive weight, times the literals at these positions, times other factors that are not negative."""
    return "ProductOf " + listed([f"Weight {rational(weight)}", *(f"ByLiteral {n}" for n in positions), *others])


def bernstein(places: Iterable[str], form: fmpq_mpoly, cells: str = "SettledCell") -> str:
    return f"ByBernstein {listed(places)} {monomials(form, lambda i: i + 1)} {cells}"


def sums_to_zero(parts: Iterable[str]) -> str:
    return "(SumsToZero " + listed(f"\n    {part}" for part in parts) + ")"

"""Float minima of a polynomial, rounded to rationals: its zeros guide sums of squares, and may refute it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from flint import fmpq_mpoly
from scipy.optimize import minimize

from verify.kernel.algebraic.roots import from_flint
from verify.kernel.exact.numbers import Rational
from verify.kernel.proof.polynomials import Literal
from verify.search.counterexamples.witnesses import nearest_fraction
from verify.search.provers.effort import Effort

_STARTS = 6
_DENOMINATORS = (12, 100, 2_000, 10**5, 10**9)


def _in_floats(polynomial: fmpq_mpoly, unknowns: Sequence[int]) -> dict[str, Callable[[np.ndarray], object]]:
    powers = np.array([[int(monomial[k]) for k in unknowns] for monomial in polynomial.monoms()])
    largest = max(map(abs, polynomial.coeffs()))
    coefficients = np.array([float(from_flint(c / largest)) for c in polynomial.coeffs()])
    lowered = [np.maximum(powers - unit, 0) for unit in np.eye(len(unknowns), dtype=int)]
    return {
        "fun": lambda x: coefficients @ np.prod(x**powers, axis=1),
        "jac": lambda x: np.array(
            [(coefficients * powers[:, k]) @ np.prod(x**low, axis=1) for k, low in enumerate(lowered)]
        ),
    }


def near_minima(
    polynomial: fmpq_mpoly, literals: Sequence[Literal], unknowns: Sequence[int], effort: Effort
) -> Iterator[dict[int, Rational]]:
    """Each local minimum at several precisions, simplest first."""
    objective = _in_floats(polynomial, unknowns)
    constraints = [
        {"type": "eq" if x.relation == "==" else "ineq", **_in_floats(x.polynomial, unknowns)} for x in literals
    ]
    chance, seen = np.random.default_rng(0), set()
    for start in range(_STARTS):
        effort.check()
        x = chance.dirichlet(np.ones(len(unknowns) + 1))[1:] if start % 3 < 2 else chance.normal(size=len(unknowns))
        with np.errstate(all="ignore"):
            x = minimize(
                x0=x, method="SLSQP", bounds=[(-1e4, 1e4)] * len(x), constraints=constraints,
                options={"ftol": 1e-22, "maxiter": 150}, **objective,
            ).x  # fmt: skip
        for denominator in _DENOMINATORS if np.isfinite(x).all() else ():
            point = tuple(nearest_fraction(value, denominator) for value in x)
            if point not in seen:
                seen.add(point)
                yield dict(zip(unknowns, point, strict=True))

"""The one search for a point that meets a condition, as `prove` and `fuzz` run it."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice, product

from gmpy2 import mpq

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.obligations import Point
from verify.search.counterexamples.budgets import Budget
from verify.search.counterexamples.witnesses import SIMPLE, simplified

_SIMPLE_POINTS = 24


class WitnessSearch:
    """Each method gives a short point at which the kernel finds that the condition holds, or None."""

    def __init__(self, condition: Term) -> None:
        self.condition, self.variables = condition, terms.variables([condition])
        self._evaluate = evaluator([condition])

    def meets(self, point: Point) -> bool:
        try:
            return bool(self._evaluate(point)[0])
        except (Undecided, BadInput):
            return False

    def at(self, point: Point, adjust: Callable[[Point], Point] = dict) -> Point | None:
        """Test one point. Variables that it lacks are 0."""
        whole = {x: point.get(x, mpq(0)) for x in self.variables}
        return simplified(whole, self.meets, adjust) if self.meets(whole) else None

    def among_simple_points(self) -> Point | None:
        """Test a few points exactly. It settles most questions of existence without loading numpy."""
        tests = [term for term in terms.walk([self.condition]) if term.op in ("le", "lt", "eq")]
        ends = [side.value for test in tests for side in test.args if side.op == "const"]
        width = max(3, int(_SIMPLE_POINTS ** (1 / max(1, len(self.variables)))))
        values = list(dict.fromkeys([*SIMPLE[:5], *ends, *SIMPLE]))[:width]
        diagonal = ((value,) * len(self.variables) for value in SIMPLE[1:3])
        for point in [*islice(product(values, repeat=len(self.variables)), _SIMPLE_POINTS), *diagonal]:
            if (witness := self.at(dict(zip(self.variables, point, strict=True)))) is not None:
                return witness
        return None

    def numerically(self, budget: Budget, seed: str = "", poll: Callable[[], None] = lambda: None) -> Point | None:
        """Sample and minimise in floats. `poll` is called often, and may raise to end the search."""
        import numpy as np

        from verify.search.counterexamples.landscapes import landscapes
        from verify.search.counterexamples.proposals import proposals

        with np.errstate(all="ignore"), suppress(BadInput):  # solving an equality has made a formula too large
            for landscape in landscapes([self.condition]):
                for point in proposals(landscape, budget, f"{seed} {budget}", poll):
                    if witness := self.at(point, landscape.region.on_equalities):
                        return witness
        return None

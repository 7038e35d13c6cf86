"""The proofs of what the approach referee's two tests in a round establish.

Each needs one product for each row of the target, or for each reply of the opponent. A search among all products
of hypotheses cannot find so many, so these proofs are written down. The kernel checks them like any other.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from verify.games.theorems.combinations import Multiple, Product, combination
from verify.kernel.approach.obligations import NEAREST_POINT, ROW_HOLDS_Z, SAFE_ACTION
from verify.kernel.approach.rules import MAX_NODES, Names
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import parse
from verify.kernel.formulas.terms import ONE, ZERO
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.polynomials import System, write_polynomial
from verify.search.provers.effort import Step
from verify.search.provers.tactics import axiom, then


def _squares(scope: Names, goal: Goal) -> list[Step]:
    """None of these squares is negative."""
    [failure] = goal
    if failure.op == "or":
        return then(goal, {"rule": "or", "fact": 0}, partial(_squares, scope))
    square = failure.args[0].args[1]
    root = write_polynomial(System(goal).polynomials[square.args[0]])
    parts = [{"weight": "1", "factors": [0]}, {"weight": "1", "factors": [], "square": root}]
    return [{"rule": "combination", "facts": [0], "eliminate": [], "parts": parts}]


def _nearest_point(scope: Names, goal: Goal) -> list[Step]:
    """Write m for the multipliers, and s[r] for the room that the point z leaves in row r. Then

    |total - z|² - |normal|² = |total - normal - z|² + 2 Σ m[r]·s[r] - 2 Σ m[r]·room[r], and
    t·offset - normal·(total - normal) = Σ m[r]·room[r], in which each term is 0.
    """

    def each(text: str, loop: str = "r in rows") -> Any:
        return parse(f"[{text} for {loop}]", scope, max_nodes=MAX_NODES)

    squares = [Product(1, [fact]) for fact in each("(total[c] - normal[c] - z[c])**2 >= 0", "c in coordinates")]
    rows = [Product(2, facts) for facts in each(f"[multiplier[r] >= 0, {ROW_HOLDS_Z}]")]
    equalities = each("multiplier[r] * room[r] == 0")
    scaled_offset = terms.mul(scope["t"], scope["offset"])

    def close(case: Goal, products: list[Product], times_the_sum: int) -> list[Step]:
        multiples = [Multiple(terms.const(-times_the_sum), fact) for fact in equalities]  # a == 0 is read as -a
        return [combination(case, [*products, Product(1, case[-1:])], multiples)]

    def refute(case: Goal) -> list[Step]:
        failure = case[-1]
        if failure.op == "or":
            return then(case, {"rule": "or", "fact": len(case) - 1}, refute)
        if failure.op != "not":  # a side of the trichotomy
            return close(case, [], 1 if failure.args[0] is scaled_offset else -1)
        if failure.args[0].op == "eq":
            return then(case, axiom("trichotomy", *failure.args[0].args), refute)
        return close(case, [*squares, *rows], -2)

    return refute(goal)


def _safe_action(scope: Names, goal: Goal) -> list[Step]:
    """Weigh the safety of each reply by its probability, and add them up."""
    q, bound = scope["q"], terms.add(scope["offset"], scope["slack"])
    products = [Product(1, [terms.le(ZERO, chance), is_safe]) for chance, is_safe in zip(q, goal, strict=False)]
    sums_to_one = Multiple(bound, terms.eq(terms.add(*q), ONE))
    return [combination(goal, [*products, Product(1, goal[-1:])], [sums_to_one])]


ROUND_PROOFS: dict[str, Callable[[Names, Goal], list[Step]]] = {
    f"referee: {NEAREST_POINT} (step 1)": _squares,
    f"referee: {NEAREST_POINT}": _nearest_point,
    f"referee: {SAFE_ACTION}": _safe_action,
}

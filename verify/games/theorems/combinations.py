"""A step that adds up facts to a contradiction, for proofs that are written down and not searched for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.polynomials import System, write_polynomial
from verify.search.provers.effort import Part, Step


class Product(NamedTuple):
    """A positive weight times inequalities."""

    weight: int
    facts: Sequence[Term]


class Multiple(NamedTuple):
    """A term times an equality."""

    factor: Term
    equality: Term


def combination(goal: Goal, products: Iterable[Product], multiples: Iterable[Multiple] = ()) -> Step:
    """The step that adds these up. A row of zeros makes some facts plainly true, and their parts 0."""
    products = [product for product in products if terms.TRUE not in product.facts]
    multiples = [multiple for multiple in multiples if multiple.equality is not terms.TRUE]
    used = {fact for product in products for fact in product.facts} | {multiple.equality for multiple in multiples}
    positions = [position for position, fact in enumerate(goal) if fact in used]
    literal = {goal[position]: number for number, position in enumerate(positions)}

    def polynomial(term: Term) -> list[list[str | int]]:
        if term.op == "const":
            return [[str(term.value)]]
        return write_polynomial(System([goal[position] for position in positions]).polynomials[term])

    parts: list[Part] = [{"weight": str(x.weight), "factors": [literal[fact] for fact in x.facts]} for x in products]
    parts += [{"equality": literal[x.equality], "multiplier": polynomial(x.factor)} for x in multiples]
    return {"rule": "combination", "facts": positions, "eliminate": [], "parts": parts}

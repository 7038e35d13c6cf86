"""Hunts for a point at which the user's lemma fails, by the search that `prove` uses."""

import re
from collections import Counter
from math import ceil
from typing import Any

from verify.fuzzing.findings import Finding
from verify.fuzzing.hunting import Hunt
from verify.kernel.algebraic.numbers import Algebraic
from verify.kernel.errors import BadInput
from verify.kernel.proof.obligations import Obligation, Point
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.search.counterexamples.budgets import POPULATION, THOROUGH, Budget
from verify.search.counterexamples.search import WitnessSearch

OUTSIDE_THE_HYPOTHESES = "points outside the hypotheses"


class LemmaHunt:
    """Each example is a point from which the minimiser starts, on each of the lemma's obligations."""

    def __init__(self, body: dict[str, Any]) -> None:
        if "best" in body:
            raise BadInput("best: fuzz needs one value; define the constant under let, or use verify prove")
        lemma_obligations(body)  # refuses a bad `using`, which plays no further part
        self.body = {key: value for key, value in body.items() if key != "using"}
        self.obligations = lemma_obligations(self.body)

    def __call__(self, examples: int, seed: str) -> Hunt:
        budget = THOROUGH._replace(populations=ceil(examples / POPULATION))
        for claim in (obligation for obligation in self.obligations if not obligation.is_existence):
            if (point := _witness(claim, budget, seed)) is not None:
                return Hunt(Counter(failing=1), self._finding(claim.name, point))
        can_be_met = any(_witness(x, budget, seed) is not None for x in self.obligations if x.is_existence)
        return Hunt(Counter({"starting points" if can_be_met else OUTSIDE_THE_HYPOTHESES: examples}), None)

    def _finding(self, name: str, point: Point) -> Finding:
        """The lemma, pinned to the point. An irrational coordinate is left to the equality that gave it."""
        assumed = self.body.get("assume", [])
        pins = [f"{x.value} == {value}" for x, value in point.items() if not isinstance(value, Algebraic)]
        sizes = {size: [int(value)] for size, value in re.findall(r"(\w+) = (\d+): ", name)}
        spec = self.body | {"assume": [*pins, *(assumed if isinstance(assumed, list) else [assumed])], "sizes": sizes}
        where = f" at {', '.join(pins).replace('==', '=')}" if pins else ""
        return Finding(f"{name!r} fails{where}", spec, command=("prove",))


def _witness(obligation: Obligation, budget: Budget, seed: str) -> Point | None:
    search = WitnessSearch(obligation.failure)
    simple = search.among_simple_points()
    return search.numerically(budget, seed) if simple is None else simple

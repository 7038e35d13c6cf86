"""Hunts for a point at which the user's lemma fails, by the search that `prove` uses."""

import re
from collections import Counter
from math import ceil, inf
from typing import Any

from verify.fuzzing.findings import Finding
from verify.fuzzing.hunting import Hunt
from verify.games.theorems.open_sizes import Chosen, PointSearch, Sized, small_sizes
from verify.kernel.algebraic.numbers import Algebraic, Exact
from verify.kernel.errors import BadInput
from verify.kernel.proof.obligations import Obligation, Point
from verify.kernel.theorems.lemmas import lemma_obligations, listed
from verify.search.counterexamples.budgets import POPULATION, THOROUGH

OUTSIDE_THE_HYPOTHESES = "points outside the hypotheses"
_GENERATIONS = 10  # at each large size
_SHOWN_VALUES = 12


class LemmaHunt:
    """Each example is a point from which the minimiser starts, on each of the lemma's obligations."""

    def __init__(self, body: dict[str, Any]) -> None:
        if "best" in body:
            raise BadInput("best: fuzz needs one value; define the constant under let, or use verify prove")
        lemma_obligations(body)  # refuses a bad `using`, which plays no further part
        self.body = {key: value for key, value in body.items() if key != "using"}
        self.obligations = lemma_obligations(self.body)

    def __call__(self, examples: int, seed: str) -> Hunt:
        for claim in (obligation for obligation in self.obligations if not obligation.is_existence):
            if found := failing_point(claim, examples, seed):
                sizes = {size: int(value) for size, value in re.findall(r"(\w+) = (\d+): ", claim.name)}
                spec = pinned(self.body, sizes | dict(found.sizes), found.witness)
                cause = f"{claim.name!r} fails{where(found.sizes, found.witness)}"
                return Hunt(Counter(failing=1), Finding(cause, spec, command=("prove",)))
        can_be_met = any(failing_point(x, examples, seed) for x in self.obligations if x.is_existence)
        return Hunt(Counter({"starting points" if can_be_met else OUTSIDE_THE_HYPOTHESES: examples}), None)


def failing_point(obligation: Obligation, examples: int, seed: str) -> Sized[Point] | None:
    """Open sizes are minimised over in full while they are small, and sampled up to the kernel's limit."""
    points, budget = PointSearch(obligation), THOROUGH._replace(populations=ceil(examples / POPULATION))
    found = points.find(small_sizes(points.least, 4), budget, inf, seed)
    return found or points.find(points.ladder(), budget._replace(generations=_GENERATIONS, polishings=0), inf, seed)


def _rational(point: Point) -> list[tuple[str, Exact]]:
    return [(x.value, value) for x, value in point.items() if not isinstance(value, Algebraic)]


def pinned(body: dict[str, Any], sizes: Chosen, point: Point) -> dict[str, Any]:
    """The spec at these sizes and this point. An irrational coordinate is left to the equality that gave it."""
    pins = [f"{name} == {value}" for name, value in _rational(point)]
    alone = {key: value for key, value in body.items() if key != "using"}
    return alone | {"assume": [*pins, *listed(body.get("assume", []))], "sizes": {x: [n] for x, n in sizes.items()}}


def where(sizes: Chosen, point: Point) -> str:
    values = [f"{name} = {value}" for name, value in [*sizes.items(), *_rational(point)]]
    return f" at {', '.join(values[:_SHOWN_VALUES])}" + ", ..." * (len(values) > _SHOWN_VALUES) if values else ""

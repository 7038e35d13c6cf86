"""Hunts for a point at which the user's lemma fails. The kernel confirms each one."""

import re
from contextlib import suppress
from fractions import Fraction
from typing import Any

from gmpy2 import mpq
from hypothesis import strategies as st
from hypothesis import target

from verify.fuzzing import strategies
from verify.fuzzing.findings import Case
from verify.fuzzing.steering import critical_values, nearness
from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.obligations import Point
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.search.provers.effort import Effort
from verify.search.provers.leaves import Leaf


class LemmaTrial:
    """Draws points for one lemma's variables, and tests its claims at them."""

    def __init__(self, body: dict[str, Any]) -> None:
        lemma_obligations(body)  # refuses a bad `using`, which plays no further part
        self.body = {key: value for key, value in body.items() if key != "using"}
        own = lemma_obligations(self.body)
        self.instances = []
        for position, hypotheses in enumerate(own):
            if hypotheses.is_existence:
                prefix = hypotheses.name.rpartition(": ")[0]
                claims = [x for x in own[position + 1 :] if x.name.rpartition(": ")[0] == prefix]
                conditions = [hypotheses.failure, *(x.failure for x in claims)]
                critical = [x for condition in conditions for x in critical_values(condition)]
                leaf = Leaf(goal_of(conditions[:1]), Effort(float("inf"), False, lambda _: None))
                tests = [evaluator([condition]) for condition in conditions]
                self.instances.append(
                    (claims, terms.variables(conditions), critical, leaf, tests, nearness(conditions[-1]))
                )

    def __call__(self, data: st.DataObject) -> str:
        claims, variables, critical, leaf, tests, margin = data.draw(st.sampled_from(self.instances))
        point = self._solved(leaf, self._point(data, variables, critical))
        with suppress(Undecided):
            for obligation, fails in zip(claims, tests[1:], strict=True):
                if fails(point)[0]:
                    self._report(obligation.name, point)
            if tests[0](point)[0]:
                target(margin(point), label="nearness to failing")
                return "points that meet the hypotheses"
        return "points outside the hypotheses"

    def _point(self, data: st.DataObject, variables: list[Term], critical: list[Fraction]) -> Point:
        sizes = st.sampled_from([1, -1, 4, -4, 100, Fraction(1, 1000), -100, Fraction(-1, 1000), 10**9])
        values = st.builds(lambda x, size: x * size, strategies.probabilities(), sizes) | st.sampled_from(
            critical or [Fraction(0)]
        )
        style = data.draw(st.sampled_from(["free", "free", "unit", "simplex", "equal"]))
        if style == "simplex" and variables:
            drawn = data.draw(strategies.forecasts(len(variables)))
        elif style == "equal":
            drawn = [data.draw(values | st.just(Fraction(1, len(variables) or 1)))] * len(variables)
        else:
            drawn = [data.draw(strategies.probabilities() if style == "unit" else values) for _ in variables]
        return dict(zip(variables, map(mpq, drawn), strict=True))

    def _solved(self, leaf: Leaf, point: Point) -> Point:
        """Equalities are met by solving them, never by luck."""
        atoms = leaf.system.atoms
        solved = leaf.completed({k: point[atom] for k, atom in enumerate(atoms) if atom in point})
        return point | {atoms[k]: value for k, value in solved.items() if atoms[k] in point}

    def _report(self, name: str, point: Point) -> None:
        assumed = self.body.get("assume", [])
        pins = [f"{x.value} == {value}" for x, value in point.items()]
        sizes = {size: [int(value)] for size, value in re.findall(r"(\w+) = (\d+): ", name)}
        spec = self.body | {"assume": [*pins, *(assumed if isinstance(assumed, list) else [assumed])], "sizes": sizes}
        where = f" at {', '.join(pins).replace('==', '=')}" if pins else ""
        Case(spec, ("prove",)).require(False, f"{name!r} fails{where}")

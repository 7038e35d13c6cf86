"""Hunts for a play on which the user's Sceptic fails. The kernel confirms each one."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from gmpy2 import mpq
from hypothesis import strategies as st
from hypothesis import target

from verify.fuzzing import strategies
from verify.fuzzing.findings import ANY_SLACK, Case
from verify.fuzzing.steering import critical_values, nearness
from verify.games.theorems.defended_plays import defender, with_parameters
from verify.kernel.betting.protocol import Facts, Foul
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import GRID, Rational, to_grid
from verify.kernel.forecasting.obligations import FormulaObligations
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.obligations import Point
from verify.results.exact_forecast import as_fraction

MAX_STRETCHES = 8
REPEATS = [*[1] * 20, 2, 3, 5, 20, 120]


class Round(NamedTuple):
    """What Forecaster and Reality do in one round."""

    choice: Point  # the inputs and the forecast
    outcome: int


def between(low: Rational, high: Rational, critical: list[Fraction]) -> st.SearchStrategy[Fraction]:
    start, end = as_fraction(low), as_fraction(high)
    marked = [start, end, *(x for x in critical if start <= x <= end)]
    return st.sampled_from(marked) | strategies.probabilities().map(lambda x: start + (end - start) * x)


class ScepticTrial:
    """One play of a Sceptic of formulas. It fails if a round breaks one of the Sceptic's obligations."""

    def __init__(self, statement: dict[str, Any]) -> None:
        self.sceptic = sceptic = FormulaObligations(statement)
        strategy, opening = sceptic.strategy, sceptic.dynamics.opening
        self.tests = {name: evaluator([violation]) for name, violation in sceptic.violations.items()}
        self.opening_is_defined = evaluator([terms.defined(*opening.values())])
        self.margin = nearness(list(sceptic.violations.values())[-1])
        rest = terms.sub(terms.ONE, terms.add(*strategy.p[1:]))
        conditions = [*sceptic.violations.values(), *(terms.le(gain, terms.ZERO) for gain in strategy.gains)]
        at_start = terms.substitute(conditions, opening | {strategy.p[0]: rest})
        self.critical = list(dict.fromkeys(x for condition in at_start for x in critical_values(condition)))

    def _within(self, data: st.DataObject, ranges: dict[Term, tuple[Rational, Rational]]) -> Point:
        return {x: mpq(data.draw(between(*ends, self.critical))) for x, ends in ranges.items()}

    def __call__(self, data: st.DataObject) -> str:
        sceptic, strategy = self.sceptic, self.sceptic.strategy
        parameters = self._within(data, strategy.parameters)
        if not self.opening_is_defined(parameters)[0]:
            spec = self._case(parameters, False).spec
            Case(spec, ("prove",)).require(False, "the opening state is undefined")
        is_defended = bool(sceptic.guarantees) and data.draw(st.booleans())
        case, state = self._case(parameters, is_defended), sceptic.dynamics.start(parameters)
        forecasts = strategies.forecasts(len(strategy.p), between(mpq(0), mpq(1), self.critical))
        play = defender(sceptic, parameters) if is_defended else None
        self._test(case, state, is_defended)
        with suppress(BadInput, Undecided, Foul):  # the state has outgrown its limit, or no forecast defends
            for _ in range(data.draw(st.integers(1, MAX_STRETCHES))):
                inputs, p = self._within(data, strategy.inputs), list(map(mpq, data.draw(forecasts)))
                y = data.draw(st.integers(0, len(p) - 1))
                for _ in range(data.draw(st.sampled_from(REPEATS))):
                    if play:
                        play.preferred = tuple(map(to_grid, p))
                        p = [x * mpq(1, GRID) for x in play.forecast(0, Facts(tuple(map(to_grid, inputs.values()))))]
                        play.observe(0, y)
                    choice = inputs | dict(zip(strategy.p, p, strict=True))
                    state = self._play_round(case, state, Round(choice, y), is_defended)
            target(self.margin(state | choice), label="nearness to failing")
        return "defended plays" if is_defended else "plays"

    def replay(self, parameters: Point, rounds: Iterable[Round], is_defended: bool) -> None:
        """Raises Failure at the first fault in a play that was found elsewhere."""
        case, state = self._case(parameters, is_defended), self.sceptic.dynamics.start(parameters)
        for played in rounds:
            state = self._play_round(case, state, played, is_defended)

    def _play_round(self, case: Case, state: Point, played: Round, is_defended: bool) -> Point:
        strategy, (choice, y) = self.sceptic.strategy, played
        case.add_row(y, [choice[x] for x in strategy.p], {x.value: choice[x] for x in strategy.inputs})
        self._test_move(case, state | choice)
        state = self.sceptic.dynamics.advance(state, choice, y, is_defended)
        self._test(case, state, is_defended)
        return state

    def _test_move(self, case: Case, point: Point) -> None:
        if self.tests["defined"](point)[0]:
            playable = [
                evaluator([self.sceptic.dynamics.ways[w].is_playable])(point)[0]
                for w in range(len(case.spec["outcomes"]))
            ]
            case.rows[-1]["what happened"] = case.spec["outcomes"][playable.index(False)]
            case.require(False, f"a formula is undefined in round {len(case.rows)}")
        case.require(not self.tests["legal"](point)[0], f"the Sceptic is illegal in round {len(case.rows)}")

    def _test(self, case: Case, state: Point, is_defended: bool) -> None:
        for name in [*self.sceptic.invariants, *(self.sceptic.guarantees if is_defended else ())]:
            if self.tests[name](state)[0]:
                if not case.rows:
                    case.add_row(
                        None,
                        [1] + [0] * (len(case.spec["outcomes"]) - 1),
                        {x.value: low for x, (low, _) in self.sceptic.strategy.inputs.items()},
                    )
                case.require(False, f"{name!r} fails after {int(state[terms.var('n')]) - 1} rounds")

    def _case(self, parameters: Point, is_defended: bool) -> Case:
        """Played as given with any slack, and with what is claimed as invariants, the failure is a refutation."""
        statement, strategy = self.sceptic.statement, self.sceptic.strategy
        claimed = [
            *strategy.invariants,
            *["capital >= 0"] * strategy.nonnegative,
            *(strategy.guarantees if is_defended else ()),
        ]
        table = with_parameters(self.sceptic, parameters) | {"invariant": claimed, "guarantee": []}
        table = json.loads(re.sub(r"\bepsilon\b", f"({statement['epsilon']})", json.dumps(table)))
        spec = {"kind": "continuous", "outcomes": statement["outcomes"], "epsilon": ANY_SLACK, "sceptic": table}
        return Case(spec, ("certify", "--as-given"))

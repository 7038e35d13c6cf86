"""Hunts for a play on which a Sceptic with exp, log or sqrt fails. The referee of `certify` plays it, on enclosures."""

from contextlib import suppress

from gmpy2 import mpq
from hypothesis import strategies as st

from verify.fuzzing import strategies
from verify.fuzzing.findings import ANY_SLACK, Case
from verify.fuzzing.sceptic_trials import MAX_STRETCHES, REPEATS, ScepticTrial, between
from verify.games.theorems.defended_plays import as_continuous, defender
from verify.kernel.betting.protocol import Facts, Foul
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import GRID, to_grid
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.formulas.compiler import leaves
from verify.kernel.formulas.enclosing import is_analytic


def needs_enclosures(trial: ScepticTrial) -> bool:
    strategy = trial.sceptic.strategy
    claims = [*strategy.invariants.values(), *strategy.guarantees.values()]
    return is_analytic(leaves([strategy.gains, strategy.updates, list(strategy.opening.values()), claims]))


class AnalyticTrial(ScepticTrial):
    """One play. It fails at a foul, which is certain, so an exactly fair move or an equality does not end it."""

    def __call__(self, data: st.DataObject) -> str:
        sceptic, strategy = self.sceptic, self.sceptic.strategy
        parameters = self._within(data, strategy.parameters)
        is_defended = bool(sceptic.guarantees) and data.draw(st.booleans())
        case = self._case(parameters, is_defended)
        statement = as_continuous(sceptic.statement) | {"epsilon": ANY_SLACK, "sceptic": case.spec["sceptic"]}
        referee = ContinuousReferee(statement | {"max_open": 1})
        if referee.foul:
            lowest = {x.value: low for x, (low, _) in strategy.inputs.items()}
            case.add_row(None, [1] + [0] * (referee.size - 1), lowest)
        forecasts = strategies.forecasts(referee.size, between(mpq(0), mpq(1), self.critical))
        play = defender(sceptic, parameters) if is_defended else None
        with suppress(BadInput, Undecided, Foul):  # a foul is read from the referee; the others only end the play
            for _ in range(data.draw(st.integers(1, MAX_STRETCHES))):
                inputs = self._within(data, strategy.inputs)
                facts = Facts(tuple(map(to_grid, inputs.values())))
                p = preferred = tuple(to_grid(mpq(x)) for x in data.draw(forecasts))
                y = data.draw(st.integers(0, referee.size - 1))
                for _ in range(data.draw(st.sampled_from(REPEATS))):
                    if play:
                        play.preferred = preferred
                        p = play.forecast(0, facts)
                        with suppress(Foul):  # the referee below meets it too
                            play.observe(0, y)
                    referee.announce(0, facts)
                    case.add_row(y, [mpq(x, GRID) for x in p], {x.value: value for x, value in inputs.items()})
                    referee.offer(p)
                    referee.settle(0, y)
        _require_no_foul(case, referee)
        return "defended plays" if is_defended else "plays"


def _require_no_foul(case: Case, referee: ContinuousReferee) -> None:
    if foul := referee.foul:
        causes = {
            "illegal": f"the Sceptic is illegal in round {len(case.rows)}",
            "undefined": f"a formula is undefined in round {len(case.rows)}",
            "invariant": f"{foul.details.get('formula')!r} fails after {referee.n - 1} rounds",
        }
        case.require(False, causes[foul.kind])

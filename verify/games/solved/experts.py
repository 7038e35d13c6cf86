"""The minimax regret against a class of experts, or against any so many."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from verify.games.solved.model import ExpertsSpec
from verify.games.solved.pictures import experts_pictures
from verify.kernel.referee import Record, Statement
from verify.kernel.solved.experts import ExpertsReplay
from verify.kernel.verdict import Verdict
from verify.results.section import Caveats, Trace
from verify.results.wording import plural, short
from verify.runs.game import SolvedGame
from verify.runs.spec_model import SpecModel


class Experts(SolvedGame):
    """Prediction with expert advice, under absolute loss."""

    def spec_models(self) -> Iterable[type[SpecModel]]:
        return [ExpertsSpec]

    def solve(self, referee: ExpertsReplay) -> list[Record]:
        """The kernel works every figure out itself."""
        return []

    def describe(self, verdict: Verdict) -> str:
        claims, rounds = verdict.claims, plural(verdict.statement["rounds"], "round")
        if "minimax_regret" in claims:
            return (
                f"Over {rounds}, the least regret that can be guaranteed against these experts is "
                f"{short(claims['minimax_regret'])}, by backward induction and by the Rademacher formula alike. "
                f"The best first prediction is {short(claims['first_prediction'])}."
            )
        sentence = (
            f"Over {rounds} against {verdict.statement['count']} experts, the least regret that can be guaranteed is "
            f"between {short(claims['lower_bound'])} and {short(claims['upper_bound'])}"
        )
        sentence += f", and is exactly {short(claims['advice_online'])}." if claims["advice_online"] else "."
        if claims["ratio"]:
            ratio = short(claims["ratio"])
            sentence += f" The lower bound is {ratio} of sqrt((n/2)·ln N); the upper rests on Hoeffding's lemma."
        return sentence

    def caveats(self, statement: Statement) -> Caveats:
        return Caveats(
            "Outcomes are 0 or 1, and the loss is absolute.", ["any limit as the rounds or the experts grow"]
        )

    def trace(self, referee: Any) -> Trace:
        return partial(experts_pictures, referee)

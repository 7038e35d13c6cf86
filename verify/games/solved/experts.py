"""The minimax regret against a class of experts, or against any so many."""

from verify.games.solved.solving import SolvedKind
from verify.kernel.solved.experts import ExpertsReplay
from verify.kernel.verdict import Verdict
from verify.results.wording import plural, short


def _describe(verdict: Verdict) -> str:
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
        sentence += (
            f" The lower bound is {short(claims['ratio'])} of sqrt((n/2)·ln N); the upper rests on Hoeffding's lemma."
        )
    return sentence


_KIND = SolvedKind(ExpertsReplay, lambda _: [], _describe)
certify, check = _KIND.certify, _KIND.check

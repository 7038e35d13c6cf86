"""The regret bounds of a decision problem, from the figures that its Sceptic reported at the end of a play."""

from gmpy2 import mpq

from verify.kernel.errors import FalseRecord, quoted
from verify.kernel.exact.numbers import root_above
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

_REGRET = "regret: "


def with_regret_bounds(verdict: Verdict) -> Verdict:
    """Adds `loss`, and for each rival its `regret` and `bound`. Each bound is tested, so none rests on a lemma."""
    reported = {name: mpq(value) for name, value in verdict.claims["reported"].items()}
    regrets = {}
    for rival in (name.removeprefix(_REGRET) for name in reported if name.startswith(_REGRET)):
        regret = reported[_REGRET + rival]
        bound = reported["linear term"] + root_above(reported[f"root term squared: {rival}"])
        if regret > bound:
            raise FalseRecord(f"the regret against {quoted(rival)} is above its bound")
        regrets[rival] = {"regret": str(regret), "bound": str(bound)}
    return pronounce(verdict.statement, verdict.claims | {"loss": str(reported["loss"]), "regrets": regrets})

"""Chooses the order of the two provers of grade kernel: polynomial methods with bounds, and calculus."""

from contextlib import suppress

from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.proof.goals import Goal
from verify.search.provers.bounds import ANALYTIC
from verify.search.provers.effort import Effort, Step
from verify.search.provers.goals import Search


def refute(goal: Goal, effort: Effort) -> list[Step]:
    """Raises Undecided, or Found."""
    operations = {term.op for term in terms.walk(goal)}
    if operations.isdisjoint(ANALYTIC) or operations & {"floor", "cut"}:
        return Search(effort).refute(goal)
    if not operations & {"exp", "log"}:  # roots alone are algebraic
        with suppress(Undecided):
            return Search(effort.share(0.5)).refute(goal)
        return _by_calculus(goal, effort)
    with suppress(Undecided):
        return _by_calculus(goal, effort.share(0.75))
    return Search(effort).refute(goal)


def _by_calculus(goal: Goal, effort: Effort) -> list[Step]:
    from verify.search.provers.calculus.prover import Calculus  # other goals are spared the import of NumPy

    return Calculus(effort, Search(effort).by_algebra).prove(goal)

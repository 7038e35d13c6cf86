"""Chooses the order of the two provers of grade kernel: polynomial methods with bounds, and calculus."""

from contextlib import suppress
from functools import partial

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.proof.goals import Goal
from verify.search.provers.bounds import ANALYTIC
from verify.search.provers.effort import Effort, Step
from verify.search.provers.goals import Search
from verify.search.provers.projections import by_projection, clipped_squares
from verify.search.provers.tactics import dropping, then


def refute(goal: Goal, effort: Effort) -> list[Step]:
    """Raises Undecided, or Found."""
    operations = {term.op for term in terms.walk(goal)}
    if goal and goal[-1].op == "or" and (operations & {"exp", "log"} or clipped_squares(goal)):
        return then(goal, {"rule": "or", "fact": len(goal) - 1}, partial(refute, effort=effort))
    rounding = [fact for fact in goal if any(term.op in ("floor", "cut") for term in terms.walk([fact]))]
    if rounding and goal[-1] not in rounding and operations & {"exp", "log"}:  # such as that n is whole
        with suppress(Undecided):
            return dropping(rounding, partial(refute, effort=effort.share(0.4)), goal)
    if operations.isdisjoint(ANALYTIC) and clipped_squares(goal):
        with suppress(Undecided):
            return by_projection(goal, Search(effort.share(0.3)).refute)
    if operations.isdisjoint(ANALYTIC) or rounding:
        return Search(effort).refute(goal)
    if not operations & {"exp", "log"}:  # roots alone are algebraic
        with suppress(Undecided):
            return Search(effort.share(0.5)).refute(goal)
        return _by_calculus(goal, effort)
    with suppress(Undecided, BadInput):  # the kernel has refused a step
        return _with_fewer_variables(goal, effort.share(0.4))
    with suppress(Undecided):
        return _by_calculus(goal, effort.share(0.75))
    return Search(effort).refute(goal)


def _by_calculus(goal: Goal, effort: Effort) -> list[Step]:
    from verify.search.provers.calculus.prover import Calculus  # other goals are spared the import of NumPy

    return Calculus(effort, Search(effort).by_algebra).prove(goal)


def _with_fewer_variables(goal: Goal, effort: Effort) -> list[Step]:
    from verify.search.provers.calculus import chains, means

    def go_on(left: Goal) -> list[Step]:
        for link in (links := chains.easiest_links(left)):
            with suppress(Undecided):
                return chains.by_link(left, link, Search(effort).by_algebra(effort.share(0.5)), go_on)
        if found := means.means_in(left):
            with suppress(Undecided):
                calculus = partial(_by_calculus, effort=effort.share(0.5))
                return means.by_means(left, found, Search(effort).by_algebra(effort.share(0.3)), calculus)
        if left is goal or links:
            raise Undecided("no variable can be removed beforehand")
        return _by_calculus(left, effort.share(0.7))

    return go_on(goal)

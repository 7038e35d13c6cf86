"""Decides one condition: a proof that nothing meets it, or a point that does."""

import time
from contextlib import suppress
from functools import cached_property
from itertools import count

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import goal_of, is_closed
from verify.kernel.proof.obligations import Point
from verify.kernel.proof.smtlib import smtlib
from verify.search.counterexamples.budgets import BRIEF, SAMPLING, THOROUGH
from verify.search.counterexamples.search import WitnessSearch
from verify.search.counterexamples.witnesses import from_model
from verify.search.provers.effort import Effort, Found, Step
from verify.search.provers.methods import refute
from verify.system.smt import SolverRun, Solvers

_CHECKS_BEFORE_SAMPLING = 50  # most algebraic proofs end sooner, and never load numpy
_UPGRADE_SECONDS = 4.0  # how long to go on looking for grade kernel once z3 has said unsat


class _Settled(Exception):
    """z3 has said unsat, and the search for a better grade has had its time."""


def _report(witness: Point | None) -> None:
    if witness is not None:
        raise Found(witness)


class Question:
    """Each method returns the steps of a proof, or raises Found or Undecided. A point has fixed sizes, so
    none is found for a condition with sums of any length.
    """

    def __init__(self, condition: Term) -> None:
        self.condition, self.goal = condition, goal_of([condition])

    @cached_property
    def witnesses(self) -> WitnessSearch:
        return WitnessSearch(self.condition)

    def _about_sums(self, deadline: float, is_thorough: bool) -> list[Step]:
        from verify.search.provers.sums import prover  # other goals are spared the import of NumPy

        return prover.refute(self.goal, Effort(deadline, is_thorough, lambda _: None))

    def consider(self, point: Point) -> None:
        _report(self.witnesses.at(point))

    def _search(self, effort: Effort) -> list[Step]:
        try:
            return refute(self.goal, effort)
        except (BadInput, RecursionError) as error:  # too large for the polynomial methods
            raise Undecided(str(error)) from None

    def quickly(self, deadline: float) -> list[Step]:
        if is_closed(self.goal):
            return []
        if not self.condition.is_scalar:
            return self._about_sums(deadline, False)
        _report(self.witnesses.among_simple_points())
        is_analytic = any(term.op in ("exp", "log") for term in terms.walk(self.goal))
        checks = count(_CHECKS_BEFORE_SAMPLING if is_analytic else 0)

        def poll() -> None:
            if next(checks) == _CHECKS_BEFORE_SAMPLING:
                _report(self.witnesses.numerically(SAMPLING))

        try:
            return self._search(Effort(deadline, False, self.consider, poll))
        except Undecided:
            _report(self.witnesses.numerically(BRIEF))
            raise

    def thoroughly(self, deadline: float, solvers: Solvers, wants_kernel_grade: bool = True) -> list[Step]:
        """Search, with z3 running alongside."""
        if not self.condition.is_scalar:
            return self._about_sums(deadline, True)
        text, names = smtlib(self.goal)
        with SolverRun("z3", text, deadline - time.monotonic()) as z3:
            unsat_since = model_tried = None

            def poll(wait: float = 0) -> None:
                nonlocal unsat_since, model_tried
                answer = z3.answer(wait)
                if answer == "sat" and not model_tried:
                    model_tried = True
                    for point in from_model(z3.reply["model"], names):
                        self.consider(point)
                if answer == "unsat":
                    unsat_since = unsat_since or time.monotonic()
                    if not wants_kernel_grade or time.monotonic() > unsat_since + _UPGRADE_SECONDS:
                        raise _Settled

            effort = Effort(deadline, True, self.consider, poll)
            with suppress(_Settled):
                _report(self.witnesses.among_simple_points())
                _report(self.witnesses.numerically(THOROUGH if wants_kernel_grade else SAMPLING, poll=poll))
                with suppress(Undecided):
                    if wants_kernel_grade:
                        return self._search(effort.share(0.9))
                poll(effort.left())
            if z3.answer() != "unsat":
                raise Undecided("neither a proof nor a counterexample was found in the time")
        solvers.z3_answers[text] = "unsat"
        return [{"rule": "smt"}]

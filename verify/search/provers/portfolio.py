"""Decides one condition: a proof that nothing meets it, or a point that does."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.goals import goal_of, is_closed
from verify.kernel.proof.obligations import Point
from verify.kernel.proof.smtlib import smtlib
from verify.search.provers import points
from verify.search.provers.effort import Effort, Found, Step
from verify.search.provers.goals import Search
from verify.system.smt import SolverRun, Solvers

_FIRST_GUESSES, _MORE_GUESSES = 24, 1_500
_GUESSING_PERIOD = 0.2
_UPGRADE_SECONDS = 4.0  # how long to go on looking for grade kernel once z3 has said unsat


class _Settled(Exception):
    """z3 has said unsat, and the search for a better grade has had its time."""


class Question:
    """Each method returns the steps of a proof, or raises Found or Undecided."""

    def __init__(self, condition: Term) -> None:
        self.condition, self.goal = condition, goal_of([condition])
        self.zero = dict.fromkeys(terms.variables([condition]), 0)
        self._evaluate = evaluator([condition])

    def meets(self, point: Point) -> bool:
        try:
            return bool(self._evaluate(point)[0])
        except (Undecided, BadInput):
            return False

    def consider(self, point: Point) -> None:
        whole = {x: point.get(x, 0) for x in self.zero}
        if self.meets(whole):
            raise Found(points.simplified(whole, self.meets))

    def _guess(self, count: int, effort: Effort) -> None:
        for point in points.guesses(self.condition, count):
            effort.check()
            self.consider(point)

    def _search(self, effort: Effort) -> list[Step]:
        try:
            return Search(effort).refute(self.goal)
        except (BadInput, RecursionError) as error:  # too large for the polynomial methods
            raise Undecided(str(error)) from None

    def quickly(self, deadline: float) -> list[Step]:
        if is_closed(self.goal):
            return []
        effort = Effort(deadline, False, self.consider)
        self._guess(_FIRST_GUESSES, effort)
        return self._search(replace(effort, poll=self._guesser()))

    def _guesser(self) -> Callable[[], None]:
        """Goes on guessing beside a search that drags on, in a small share of its time."""
        guesses, due = points.guesses(self.condition, _MORE_GUESSES), time.monotonic() + _GUESSING_PERIOD

        def poll() -> None:
            nonlocal due
            if (now := time.monotonic()) > due:
                due, until = now + _GUESSING_PERIOD, now + _GUESSING_PERIOD / 8
                while time.monotonic() < until and (point := next(guesses, None)):
                    self.consider(point)

        return poll

    def thoroughly(self, deadline: float, solvers: Solvers, wants_kernel_grade: bool = True) -> list[Step]:
        """Search, with z3 running alongside."""
        text, names = smtlib(self.goal)
        with SolverRun("z3", text, deadline - time.monotonic()) as z3:
            unsat_since = model_tried = None

            def poll(wait: float = 0) -> None:
                nonlocal unsat_since, model_tried
                answer = z3.answer(wait)
                if answer == "sat" and not model_tried:
                    model_tried = True
                    for point in points.from_model(z3.reply["model"], names):
                        self.consider(point)
                if answer == "unsat":
                    unsat_since = unsat_since or time.monotonic()
                    if not wants_kernel_grade or time.monotonic() > unsat_since + _UPGRADE_SECONDS:
                        raise _Settled

            effort = Effort(deadline, True, self.consider, poll)
            with suppress(_Settled):
                with suppress(Undecided):
                    self._guess(_MORE_GUESSES, replace(effort, deadline=min(deadline, time.monotonic() + 0.1)))
                with suppress(Undecided):
                    if wants_kernel_grade:
                        return self._search(effort.share(0.9))
                poll(effort.left())
            if z3.answer() != "unsat":
                raise Undecided("neither a proof nor a counterexample was found in the time")
        solvers.z3_answers[text] = "unsat"
        return [{"rule": "smt"}]

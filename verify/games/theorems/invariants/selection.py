"""Picks, among the guesses, a few that make a spec's proofs go through, and proves them with the spec's own."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from verify.games.theorems.invariants.added import Strengthening, with_invariants
from verify.games.theorems.invariants.guesses import Guesses
from verify.games.theorems.invariants.samples import Instance
from verify.games.theorems.invariants.templates import Guess, quantities_of
from verify.games.theorems.refuting_plays import inductions_of
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.obligations import Obligation, Point
from verify.kernel.referee import Record, Statement
from verify.kernel.rounds.induction import Induction
from verify.search.counterexamples.budgets import BRIEF
from verify.search.counterexamples.search import WitnessSearch
from verify.search.provers.effort import Found, Step
from verify.search.provers.portfolio import Question
from verify.system.smt import Solvers

_SAMPLED_SIZES = (2, 3, 4)  # in place of one that is left open
_MAX_CHOSEN, _MAX_DROPPED = 16, 30
_QUICK_SHARE, _THOROUGH_SHARE = 1 / 15, 1 / 4  # of the time left, for one proof


class _Breach(NamedTuple):
    """A state at which a proof fails."""

    instance: int  # the position of the sizes that it has
    point: Point


class _Failure(NamedTuple):
    """An obligation that is not proved. It has no breaches if the prover could not decide it."""

    name: str
    breaches: list[_Breach]


def strengthening(body: Statement, stuck: Collection[str], deadline: float, solvers: Solvers) -> Strengthening | None:
    """None unless the stuck obligations and all the invariants, old and new, are proved by the deadline."""
    with np.errstate(all="ignore"), suppress(Undecided, BadInput, np.linalg.LinAlgError):
        return _Selection(body, stuck, deadline, solvers).find()
    return None


def _at_fixed_sizes(induction: Induction) -> list[Induction]:
    if not induction.least_sizes:
        return [induction]
    return [induction.at(dict.fromkeys(induction.least_sizes, terms.const(size))) for size in _SAMPLED_SIZES]


def _instances(body: Statement) -> list[Instance]:
    fixed = [x for induction in inductions_of(body) for x in _at_fixed_sizes(induction)]
    varying = [name for name in fixed[0].sizes if len({x.sizes[name] for x in fixed}) > 1]
    return [Instance(x, quantities_of(x, {name: x.sizes[name] for name in varying})) for x in fixed]


def _condition(form: Obligation) -> Term:
    return form.contradiction(form.premises)


class _Selection:
    """Each state at which a proof fails is ruled out by a guess. A guess that cannot be proved is dropped for good."""

    def __init__(self, body: Statement, stuck: Collection[str], deadline: float, solvers: Solvers) -> None:
        self.body, self.stuck, self.deadline, self.solvers = body, stuck, deadline, solvers
        self.instances = _instances(body)
        self.dropped: set[Guess] = set()
        self.implied: set[str] = set()  # guarantees that are to follow from the invariants, with no induction
        self._points: dict[Term, Point | None] = {}  # by the condition that they meet
        self._steps: dict[tuple[Term, bool], list[Step] | None] = {}  # by condition, and whether sought thoroughly

    @cached_property
    def guesses(self) -> Guesses:
        return Guesses(self.instances, self.deadline)

    def find(self) -> Strengthening | None:
        chosen = self._implying_guarantees()
        while len(chosen) <= _MAX_CHOSEN and len(self.dropped) <= _MAX_DROPPED:
            if not (failure := self._breached(chosen)):
                outcome = self._proved(proving := self._without_spare(chosen))
                if isinstance(outcome, _Failure) and not outcome.breaches and proving != chosen:
                    outcome = self._proved(proving := chosen)
                if isinstance(outcome, Strengthening):
                    return self._trimmed(proving, outcome) if proving else None
                if outcome.breaches:  # it is remembered, so the next pass knows more of what is spare
                    continue
                failure = outcome
            if helper := self._ruling_out(failure, chosen):
                chosen.append(helper)
            elif failure.name in self.implied:
                self.implied.remove(failure.name)
            elif culprit := self._culprit(failure, chosen):
                self.implied.clear()
                chosen.remove(culprit)
                self.dropped.add(culprit)
            else:
                break
        return None

    def _implying_guarantees(self) -> list[Guess]:
        """A first choice. A guarantee that the invariants imply has a shorter proof than one by induction."""
        chosen: list[Guess] = []
        for name in self.instances[0].induction.guarantees:
            while name in self.stuck and len(chosen) < _MAX_CHOSEN // 2:
                induction = _at_fixed_sizes(self._with(chosen)[0])[0]
                [outright] = [x.outright for x in induction.obligations if x.outright and x.name == name]
                if (point := self._point(_condition(outright))) is None:
                    self.implied.add(name)
                    break
                likely = self.guesses.likely(self._position_of(name, 0))
                if (helper := self._first_false(likely, [_Breach(0, point)], chosen)) is None:
                    break
                chosen.append(helper)
        return chosen

    def _forms(self, obligation: Obligation) -> list[Obligation]:
        """A proof of any of them will do."""
        if obligation.outright is None:
            return [obligation]
        return [obligation.outright] if obligation.name in self.implied else [obligation.outright, obligation]

    def _trimmed(self, chosen: list[Guess], proved: Strengthening) -> Strengthening:
        """Without the guesses that a quick proof, by induction if need be, can spare."""
        self.implied.clear()
        with suppress(Undecided):
            for guess in chosen[::-1]:
                fewer = [other for other in chosen if other != guess]
                if fewer and not self._breached(fewer) and isinstance(x := self._proved(fewer, False), Strengthening):
                    chosen, proved = fewer, x
        return proved

    def _text(self, guess: Guess) -> str:
        return guess.text(self.instances[0].quantities)

    def _with(self, chosen: Sequence[Guess]) -> Sequence[Induction]:
        if time.monotonic() > self.deadline:
            raise Undecided("the time ran out")
        return inductions_of(with_invariants(self.body, list(map(self._text, chosen))))

    def _culprit(self, failure: _Failure, chosen: Sequence[Guess]) -> Guess | None:
        """The guess whose own proof failed. If the prover is at a loss on another, the last one may be in its way."""
        own = (guess for guess in chosen if failure.name.endswith(f"invariant: {self._text(guess)}"))
        return next(own, chosen[-1] if chosen and not failure.breaches else None)

    def _ruling_out(self, failure: _Failure, chosen: Sequence[Guess]) -> Guess | None:
        if not failure.breaches:
            return None
        instance = failure.breaches[0].instance
        is_guarantee = failure.name in self.instances[instance].induction.guarantees
        guesses = self.guesses.in_order(self._position_of(failure.name, instance), is_guarantee)
        return self._first_false(guesses, failure.breaches, chosen)

    def _position_of(self, name: str, instance: int) -> int | None:
        """Among the spec's own promises."""
        induction = self.instances[instance].induction
        promises = [*induction.invariants, *induction.guarantees]
        return promises.index(name) if name in promises else None

    def _first_false(
        self, guesses: Iterable[Guess], breaches: Sequence[_Breach], chosen: Sequence[Guess]
    ) -> Guess | None:
        """A variable that a breach leaves out could be anything there, so it is taken as 0."""
        for guess in guesses:
            if guess not in self.dropped and guess not in chosen:
                for instance, point in breaches:
                    denial = WitnessSearch(terms.not_(guess.term(self.instances[instance].quantities)))
                    if denial.meets(dict.fromkeys(denial.variables, mpq(0)) | point):
                        return guess
        return None

    def _breached(self, chosen: Sequence[Guess]) -> _Failure | None:
        """The first obligation that fails in each of its forms, at a state that sampling finds. Guesses come first."""
        fixed = [x for induction in self._with(chosen) for x in _at_fixed_sizes(induction)]
        for position, induction in enumerate(fixed):
            for obligation in sorted(_open_to_invariants(induction), key=lambda x: x.name not in induction.invariants):
                points = []
                for form in self._forms(obligation):
                    if (point := self._point(_condition(form))) is None:
                        break
                    points.append(point)
                else:
                    return _Failure(obligation.name, [_Breach(position, point) for point in points])
        return None

    def _point(self, condition: Term) -> Point | None:
        if condition not in self._points and condition.is_scalar:
            search = WitnessSearch(condition)
            self._points[condition] = search.among_simple_points() or search.numerically(BRIEF)
        return self._points.get(condition)

    def _without_spare(self, chosen: list[Guess]) -> list[Guess]:
        """Each guess that stays has a state to show that some proof fails without it."""
        for guess in chosen[::-1]:
            if not self._breached(fewer := [other for other in chosen if other != guess]):
                return self._without_spare(fewer)
        return chosen

    def _proved(self, chosen: Sequence[Guess], is_thorough: bool = True) -> Strengthening | _Failure:
        """What was not stuck, and is no invariant, is left to the usual search if it is not proved quickly."""
        records = []
        for induction in self._with(chosen):
            for obligation in _open_to_invariants(induction):
                is_required = obligation.name in self.stuck or obligation.name in induction.invariants
                record = self._record(obligation, False)
                if record is None and (failure := self._breached(chosen)):
                    return failure
                if record := record or (self._record(obligation, True) if is_required and is_thorough else None):
                    records.append(record)
                elif is_required:
                    return self._breached(chosen) or _Failure(obligation.name, [])
        return Strengthening(list(map(self._text, chosen)), records)

    def _record(self, obligation: Obligation, is_thorough: bool) -> Record | None:
        """Premises that are not needed can lead the prover astray, so it first tries without any."""
        for form in self._forms(obligation):
            stands_alone = form.premises and self._point(form.contradiction([])) is None
            for assuming in ([], list(form.premises)) if stands_alone else (list(form.premises),):
                if (steps := self._proof(form.contradiction(assuming), is_thorough)) is not None:
                    record = {"obligation": obligation.name, "assuming": assuming, "steps": steps}
                    return record if form is obligation else record | {"outright": True}
        return None

    def _proof(self, condition: Term, is_thorough: bool) -> list[Step] | None:
        if (known := self._steps.get((condition, True))) is not None:
            return known
        if (condition, is_thorough) not in self._steps and self._points.get(condition) is None:
            now, question, steps = time.monotonic(), Question(condition), None
            until = now + (self.deadline - now) * (_THOROUGH_SHARE if is_thorough else _QUICK_SHARE)
            try:
                with suppress(Undecided):
                    steps = question.thoroughly(until, self.solvers) if is_thorough else question.quickly(until)
            except Found as found:
                self._points[condition] = found.point
            self._steps[condition, is_thorough] = steps
        return self._steps.get((condition, is_thorough))


def _open_to_invariants(induction: Induction) -> Iterator[Obligation]:
    """The obligations about the states that plays reach."""
    return (obligation for obligation in induction.obligations if obligation.replay)

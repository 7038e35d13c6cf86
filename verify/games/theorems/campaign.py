"""Works through one spec's obligations, and has the kernel check each piece of evidence as it is found."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from verify.games.theorems.open_sizes import PointSearch, Sized, small_sizes
from verify.games.theorems.refuting_plays import RefutingPlays, inductions_of
from verify.games.theorems.sceptic_proofs import proof_of_legality
from verify.games.theorems.targets import decide_target, written_proof
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import goal_of, is_closed
from verify.kernel.proof.obligations import Obligation, Point
from verify.kernel.referee import Record, Statement
from verify.kernel.rounds.induction import Induction
from verify.kernel.theorems.replay import SpecProofs
from verify.search.counterexamples.budgets import BRIEF, SAMPLING, THOROUGH
from verify.search.provers.effort import Found
from verify.search.provers.portfolio import Question
from verify.search.provers.witness_records import root_of, written
from verify.system.smt import Solvers

# Budgets are shares of the timeout, so that twice the timeout makes up for half the speed.
_QUICK_SHARE = 1 / 20  # for one obligation in the quick pass
_GLANCE_SHARE = 1 / 100  # the same, for one that keeps no other waiting
_FIRST_PROOF_SHARE = 1 / 10  # for a proof at any size, before any search for a witness
_PLAY_SHARE = 1 / 5  # for one search for a play against a Sceptic of fixed sizes
_SIZES_SHARE = 1 / 6  # for one climb through the sizes in search of a point
_AFTER_REFUTATION_SHARE = 1 / 12  # for the rest of a whole theorem, once its verdict is known


class _Try(NamedTuple):
    """One attempt at a proof: what it may assume, and its share of the time left."""

    assuming: list[str]
    share: float
    is_outright: bool = False


class Campaign:
    """The search for evidence on one spec. Its own referee only steers it: the caller checks each record afresh."""

    def __init__(self, body: Statement, deadline: float) -> None:
        self.body, self.deadline = body, deadline
        self.timeout = deadline - time.monotonic()
        self.solvers = Solvers(float("inf"), deadline)
        self.proofs = SpecProofs(body, self.solvers)
        self.given_up: set[str] = set()
        self.stuck_at: dict[str, Point] = {}  # states that break a proof, and that no play was found to reach
        self._broken: set[tuple[object, ...]] = set()  # attempts at a proof that a point has ruled out
        self._tried_quickly: set[Term] = set()  # conditions with sums that the quick methods have not refuted
        self._is_finished_elsewhere: Callable[[], bool] = bool
        self._plays: dict[str, RefutingPlays] = {}
        # Such a spec is searched at many sizes or horizons, which can use up any time that it is given.
        self._is_whole = body["kind"] == "algorithm" or any(x.any_sizes for x in self.proofs.obligations.values())
        self._is_refuted = False  # only of a whole theorem

    def records(self, is_finished_elsewhere: Callable[[], bool] = bool) -> Iterator[Record]:
        """A quick pass, then a thorough one. A proof is redone when something that it assumed falls."""
        self._is_finished_elsewhere = is_finished_elsewhere
        yield from self._special_records()
        for is_thorough in (False, True):
            if is_thorough and is_finished_elsewhere():
                return
            tried: set[tuple[str, ...]] = set()
            while waiting := [x for x in self._unsettled() if (x.name, *self._premises(x)) not in tried]:
                obligation, left = waiting[0], self.deadline - time.monotonic()
                tried.add((obligation.name, *self._premises(obligation)))
                is_last_hope = [x for x in waiting if self._awaits_a_play(x)] == [obligation]
                share = 0.9 if is_last_hope else 1 / min(len(waiting), 2)
                seconds = left * share if is_thorough else min(self._quick_seconds(obligation), left / 3)
                if record := self._attempt(obligation, time.monotonic() + seconds, is_thorough):
                    self.proofs.read(record)
                    yield record
                    if self._is_whole and "witness" in record and not obligation.is_existence:
                        self._is_refuted = True
                        self.deadline = min(self.deadline, time.monotonic() + self.timeout * _AFTER_REFUTATION_SHARE)
                elif is_thorough:
                    self.given_up.add(obligation.name)
                    if is_finished_elsewhere():
                        return

    def _special_records(self) -> Iterator[Record]:
        """Evidence by the methods made for one obligation of a target. What they miss is left to the passes."""
        for name, obligation in self.proofs.obligations.items():
            with suppress(BadInput):  # the kernel has refused it
                if obligation.shortcut:
                    evidence = decide_target(self.body, obligation, (time.monotonic() + self.deadline) / 2)
                else:
                    evidence = written_proof(obligation)
                if evidence:
                    self.proofs.read(record := {"obligation": name} | evidence)
                    yield record

    def _quick_seconds(self, obligation: Obligation) -> float:
        """A quick search that is cut short is done again in the thorough pass, so the last one only gets a glance."""
        is_alone = not (obligation.premises or obligation.replay or self._is_whole) and len(self._unsettled()) == 1
        return self.timeout * (_GLANCE_SHARE if is_alone else _QUICK_SHARE)

    def _has_fallen(self, name: str) -> bool:
        return name in self.given_up or self.proofs.has_witness(name)

    def _premises(self, obligation: Obligation) -> list[str]:
        return [name for name in obligation.premises if not self._has_fallen(name)]

    def _needs_evidence(self, name: str) -> bool:
        if self._has_fallen(name):
            return False
        proof = self.proofs.proof_of(name)
        return proof is None or any(map(self._has_fallen, proof.assuming))

    def _unsettled(self) -> list[Obligation]:
        """The obligations that still need evidence: likely refutations first, then those that others may assume."""
        obligations = self.proofs.obligations
        unsettled = [obligation for name, obligation in obligations.items() if self._needs_evidence(name)]
        assumable = {name for obligation in obligations.values() for name in obligation.premises}
        return sorted(unsettled, key=lambda x: (not self._awaits_a_play(x), x.name not in assumable))

    def _awaits_a_play(self, obligation: Obligation) -> bool:
        """Whether it is a claim of a whole theorem that cannot be proved. Then only a refutation can give a verdict."""
        return self._is_whole and not _is_definedness(obligation) and obligation.name in self.stuck_at

    def _tries(self, obligation: Obligation, is_thorough: bool) -> list[_Try]:
        """The attempts to make, in order. A proof with no premises outlives their fall."""
        premises, grades = self._premises(obligation), self.proofs.grades()
        share = 0.8 if self._is_whole else 0.3  # a Sceptic's guarantee more often rests on the defence in each round
        outright = [_Try(self._premises(obligation.outright), share, True)] if obligation.outright else []
        if is_thorough or not premises:
            return [*outright, _Try(premises, 1)]
        if all(grades.get(name) == "kernel" for name in premises):
            return [*outright, _Try(premises, 0.5), _Try([], 1)]
        return [*outright, _Try([], 0.25), _Try(premises, 1)]

    def _attempt(self, obligation: Obligation, deadline: float, is_thorough: bool) -> Record | None:
        if obligation.shortcut and not is_thorough:  # its own search has just failed
            return None
        if self._is_whole and time.monotonic() > deadline:
            return None
        seconds = deadline - time.monotonic()
        proof = self._before_long_searches(obligation, deadline if is_thorough else _after_share(0.2, self.deadline))
        if not is_thorough:  # that was on top of its time, since the prover divides a short time too finely to succeed
            deadline = min(time.monotonic() + seconds, self.deadline)
        if proof:
            evidence: Record | None = proof
        elif obligation.replay:
            evidence = self._of_plays(obligation, deadline, is_thorough)
        elif obligation.any_sizes:
            evidence = self._at_any_size(obligation, deadline, is_thorough)
        else:
            evidence = self._at_fixed_sizes(obligation, deadline, is_thorough)
        return evidence and {"obligation": obligation.name} | evidence

    def _before_long_searches(self, obligation: Obligation, deadline: float) -> Record | None:
        """Most proofs for any size take less time than a climb through the sizes, and should not wait for one."""
        if obligation.any_sizes and not obligation.is_existence and obligation.name not in self.stuck_at:
            attempt = self._tries(obligation, is_thorough=True)[0]._replace(share=1)
            with suppress(Found):
                return self._proof(obligation, attempt, min(deadline, self._in(_FIRST_PROOF_SHARE)), False)
        return None

    def _proof(self, obligation: Obligation, attempt: _Try, deadline: float, is_thorough: bool) -> Record | None:
        """Raises Found at a point that rules this attempt out."""
        form: Record = {"outright": True} if attempt.is_outright else {}
        question = Question(obligation.in_form_of(form).contradiction(attempt.assuming))
        until = _after_share(attempt.share, deadline)
        if not question.condition.is_scalar:  # the quick methods would only fail again, and no solver is waited for
            is_thorough = is_thorough or question.condition in self._tried_quickly
            self._tried_quickly.add(question.condition)
        with suppress(Undecided):
            steps = proof_of_legality(self.body, obligation.name, question.condition, until, is_thorough)
            steps = steps or (question.thoroughly(until, self.solvers) if is_thorough else question.quickly(until))
            return {"assuming": attempt.assuming, "steps": steps} | form
        return None

    def _any_proof(self, obligation: Obligation, deadline: float, is_thorough: bool) -> Record | None:
        proofs = (self._proof(obligation, x, deadline, is_thorough) for x in self._tries(obligation, is_thorough))
        return next(filter(None, proofs), None)

    def _at_fixed_sizes(self, obligation: Obligation, deadline: float, is_thorough: bool) -> Record | None:
        try:
            return self._any_proof(obligation, deadline, is_thorough)
        except Found as found:
            return _point_witness(Sized({}, found.point))

    def _at_any_size(self, obligation: Obligation, deadline: float, is_thorough: bool) -> Record | None:
        """A proof, between a cheap search for a witness and a longer one."""
        points = PointSearch(obligation, self.deadline)
        small, ladder = small_sizes(points.least, 4), points.ladder()
        if is_thorough:
            found = points.find([*small, *ladder], BRIEF, min(_after_share(0.4, deadline), self._in(_SIZES_SHARE)))
        elif obligation.is_existence:  # there nearly always is a point, though it may need a little search
            found = points.find(small[:2], BRIEF, _after_share(0.5, deadline))
        else:
            found = points.find([*small, *ladder[:2]], SAMPLING, _after_share(0.3, deadline))
        if not found:
            with suppress(Found):  # the formulas do not read the sizes, which the search below supplies
                if proof := self._any_proof(obligation, _after_share(0.7, deadline), is_thorough):
                    return proof
            found = points.find([*small, *ladder], THOROUGH if is_thorough else SAMPLING, deadline)
        if not found and is_thorough:
            found = points.find_with_solvers(self.solvers, deadline)
        return found and _point_witness(found)

    def _of_plays(self, obligation: Obligation, deadline: float, is_thorough: bool) -> Record | None:
        """A proof about every play, or one play that refutes it."""
        plays, premises = self._plays_against(obligation), self._premises(obligation)
        was_stuck = obligation.name in self.stuck_at
        # What rested on a claim that has fallen may stay open: a long search would not change the verdict.
        seeks_long_plays = is_thorough and not (self._is_refuted and _is_definedness(obligation))
        if seeks_long_plays and (witness := plays.at_larger_sizes(_after_share(0.2, deadline))):
            return {"witness": witness}  # small sizes cannot show that a proof of such a claim is hopeless
        for attempt in self._tries(obligation, is_thorough):
            if (key := (obligation.name, attempt.is_outright, *attempt.assuming)) in self._broken:
                continue
            is_main = attempt.assuming == premises and not attempt.is_outright
            try:
                if obligation.any_sizes and not is_closed(goal_of([obligation.contradiction([])])):
                    glance = _after_share(0.25, deadline)
                    if (point := plays.breaking_state(attempt.assuming, attempt.is_outright, glance)) is not None:
                        raise Found(point)
                until = _after_share(0.7 if is_main else 1, deadline)
                if proof := self._proof(obligation, attempt, until, is_thorough):
                    return proof
            except Found as found:
                self._broken.add(key)
                if not obligation.any_sizes and not attempt.is_outright:
                    plays.at({}).hint = found.point
                if is_main:
                    self.stuck_at[obligation.name] = found.point
        if seeks_long_plays and not was_stuck and obligation.name in self.stuck_at:
            # As if the quick pass had got stuck: short plays, and a missing invariant, come before long plays.
            seconds = deadline - time.monotonic()
            if witness := plays.quickly(min(deadline, self._in(_QUICK_SHARE))):
                return {"witness": witness}
            if self._is_finished_elsewhere():
                return None
            deadline = min(time.monotonic() + seconds, self.deadline)
        if not self._is_whole:
            deadline = min(deadline, self._in(_PLAY_SHARE))
        if seeks_long_plays:
            witness = plays.thoroughly(self.solvers, deadline)
        else:
            is_in_doubt = self._is_whole or any(key[:2] == (obligation.name, False) for key in self._broken)
            witness = plays.quickly(deadline) if is_in_doubt else None
        return witness and {"witness": witness}

    @cached_property
    def _inductions(self) -> dict[str, Induction]:
        """By the name of each obligation."""
        return {x.name: induction for induction in inductions_of(self.body) for x in induction.obligations}

    def _plays_against(self, obligation: Obligation) -> RefutingPlays:
        if obligation.name not in self._plays:
            self._plays[obligation.name] = RefutingPlays(self._inductions[obligation.name], obligation, self.deadline)
        return self._plays[obligation.name]

    def _in(self, share: float) -> float:
        """The moment at which this share of the timeout will have passed."""
        return time.monotonic() + self.timeout * share


def _is_definedness(obligation: Obligation) -> bool:
    """That a formula is defined is seldom false, and often lacks an invariant."""
    return obligation.name.endswith("defined")


def _after_share(share: float, deadline: float) -> float:
    """The moment at which this share of the time left will have passed."""
    now = time.monotonic()
    return now + (deadline - now) * share


def _point_witness(found: Sized[Point]) -> Record:
    sizes = {"sizes": dict(found.sizes)} if found.sizes else {}
    return {"witness": sizes | {"point": written(found.witness), **root_of([found.witness])}}

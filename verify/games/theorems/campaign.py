"""Works through one spec's obligations, and has the kernel check each piece of evidence as it is found."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from verify.games.theorems.play_search import PlaySearch
from verify.games.theorems.sceptic_proofs import proof_of_legality
from verify.games.theorems.targets import decide_target, written_proof
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.forecasting.obligations import FormulaObligations
from verify.kernel.proof.obligations import Obligation, Point
from verify.kernel.referee import Record, Statement
from verify.kernel.theorems.replay import SpecProofs
from verify.search.provers.effort import Found
from verify.search.provers.portfolio import Question
from verify.search.provers.witness_records import root_of, written
from verify.system.smt import Solvers

# Budgets are shares of the timeout, so that twice the timeout makes up for half the speed.
_QUICK_SHARE = 1 / 20  # for one obligation in the quick pass
_GLANCE_SHARE = 1 / 100  # the same, for one that keeps no other waiting
_PLAY_SHARE = 1 / 5  # for one search for a play


class _Try(NamedTuple):
    """One attempt at a proof: what it may assume, and its share of the time left."""

    assuming: list[str]
    share: float


class Campaign:
    """The search for evidence on one spec. Its own referee only steers it: the caller checks each record afresh."""

    def __init__(self, body: Statement, deadline: float) -> None:
        self.body, self.deadline = body, deadline
        self.timeout = deadline - time.monotonic()
        self.solvers = Solvers(float("inf"), deadline)
        self.proofs = SpecProofs(body, self.solvers)
        self.given_up: set[str] = set()
        self.stuck_at: dict[str, Point] = {}  # states that break a proof, and that no play was found to reach

    def records(self, is_finished_elsewhere: Callable[[], bool] = bool) -> Iterator[Record]:
        """A quick pass, then a thorough one. A proof is redone when something that it assumed falls."""
        yield from self._special_records()
        for is_thorough in (False, True):
            if is_thorough and is_finished_elsewhere():
                return
            tried: set[tuple[str, ...]] = set()
            while waiting := [x for x in self._unsettled() if (x.name, *self._premises(x)) not in tried]:
                obligation, left = waiting[0], self.deadline - time.monotonic()
                tried.add((obligation.name, *self._premises(obligation)))
                seconds = left / min(len(waiting), 2) if is_thorough else min(self._quick_seconds(obligation), left / 3)
                if record := self._attempt(obligation, time.monotonic() + seconds, is_thorough):
                    self.proofs.read(record)
                    yield record
                elif is_thorough:
                    self.given_up.add(obligation.name)

    def _special_records(self) -> Iterator[Record]:
        """Evidence by the methods made for one obligation of a target. What they miss is left to the passes."""
        for name, obligation in self.proofs.obligations.items():
            with suppress(BadInput):  # the kernel has refused it
                if obligation.shortcut:
                    evidence = decide_target(self.body, (time.monotonic() + self.deadline) / 2)
                else:
                    evidence = written_proof(self.body, obligation)
                if evidence:
                    self.proofs.read(record := {"obligation": name} | evidence)
                    yield record

    def _quick_seconds(self, obligation: Obligation) -> float:
        """A quick search that is cut short is done again in the thorough pass, so the last one only gets a glance."""
        is_alone = not obligation.premises and not obligation.replay and len(self._unsettled()) == 1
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
        """The obligations that still need evidence. Those that others may assume come first."""
        obligations = self.proofs.obligations
        unsettled = [obligation for name, obligation in obligations.items() if self._needs_evidence(name)]
        assumable = {name for obligation in obligations.values() for name in obligation.premises}
        return sorted(unsettled, key=lambda obligation: obligation.name not in assumable)

    def _tries(self, premises: list[str], is_thorough: bool) -> list[_Try]:
        """The attempts to make, in order. A proof with no premises outlives their fall."""
        if is_thorough or not premises:
            return [_Try(premises, 1)]
        grades = self.proofs.grades()
        if all(grades.get(name) == "kernel" for name in premises):
            return [_Try(premises, 0.5), _Try([], 1)]
        return [_Try([], 0.25), _Try(premises, 1)]

    def _attempt(self, obligation: Obligation, deadline: float, is_thorough: bool) -> Record | None:
        premises, point = self._premises(obligation), None
        record: Record = {"obligation": obligation.name}
        if obligation.shortcut and not is_thorough:  # its own search has just failed
            return None
        for assuming, share in self._tries(premises, is_thorough):
            question, now = Question(obligation.contradiction(assuming)), time.monotonic()
            until = now + (deadline - now) * share * (0.7 if obligation.replay and assuming is premises else 1)
            if steps := proof_of_legality(self.body, obligation.name, question.condition, until, is_thorough):
                return record | {"assuming": assuming, "steps": steps}
            try:
                with suppress(Undecided):
                    steps = question.thoroughly(until, self.solvers) if is_thorough else question.quickly(until)
                    return record | {"assuming": assuming, "steps": steps}
            except Found as found:
                if not obligation.replay:
                    return record | {"witness": {"point": written(found.point), **root_of([found.point])}}
                point = found.point
                if assuming is premises:
                    self.stuck_at[obligation.name] = point
        if obligation.replay and (point is not None or is_thorough):
            sceptic = FormulaObligations(self.body)
            until = min(deadline, time.monotonic() + self.timeout * _PLAY_SHARE)
            search = PlaySearch(sceptic, obligation, point or {}, until)
            if witness := search.find(self.solvers if is_thorough else None):
                return record | {"witness": witness}
        return None

"""Chooses the values at which to try a lemma, until its best constant is bracketed or the time is up."""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gmpy2 import mpq

from verify.games.theorems.best.estimate import Counterexample, estimates
from verify.games.theorems.best.goal import PRECISION, Goal, without_hints
from verify.games.theorems.checked_proofs import CheckedProof, Claim, checked_proof
from verify.games.theorems.search import Progress, search
from verify.kernel.exact.numbers import Rational
from verify.kernel.referee import Record
from verify.runs.recording import record_line
from verify.search.simple_fractions import shortest_decimal_between, simplest_between
from verify.system.time_limit import within

_GROWTH = 50  # of the distance from the refuted value, after a try that proves nothing
_SHORTEST_TRY = 0.1  # seconds
_ESTIMATE_SECONDS = 4.0
_CHANCE = mpq(1, 50)  # a fraction is worth an exact try if one so simple would so seldom lie that near by chance


class _Tried(NamedTuple):
    """The kernel's verdict on the lemma at one cost."""

    cost: Rational
    proof: CheckedProof


def narrowed(claim: Claim, seconds: float) -> list[CheckedProof]:
    """The lemma at the best value that was proved (else at one left undecided), and at the nearest that was refuted."""
    narrowing = _Narrowing(claim, seconds)
    narrowing.run()
    return [tried.proof for tried in (narrowing.proved or narrowing.undecided, narrowing.refuted) if tried]


class _Narrowing:
    """Tries just past the highest refuted cost. If that fails it moves away, and after a proof it halves the gap."""

    def __init__(self, claim: Claim, seconds: float) -> None:
        self.claim, self.goal = claim, Goal.of(claim.body)
        self.seconds, self.deadline = seconds, time.monotonic() + seconds
        self.proved: _Tried | None = None
        self.refuted: _Tried | None = None
        self.undecided: _Tried | None = None  # the first
        self.tried: set[Rational] = set()
        self.reach = mpq(9, 10)  # how far past the refuted cost to try, in tolerances

    def run(self) -> None:
        self._estimate(None)
        if not self.refuted:
            self._try(self.goal.least_cost, share=1 / 2)
        while self._left() > _SHORTEST_TRY and (cost := self._next_cost()) is not None:
            simple = self._simple_cost(cost)
            if simple is not None:
                self._try(simple, share=1 / 2 if simple == cost else 1 / 3)
                continue
            self._try(cost, share=1 / 2)
            has_leapt = self.refuted and self.refuted.cost - cost > self._distance()
            if not has_leapt:
                self.reach *= _GROWTH

    def _left(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def _base(self) -> Rational:
        return self.refuted.cost if self.refuted else self.goal.least_cost

    @property
    def _ceiling(self) -> Rational:
        return self.proved.cost if self.proved else self.goal.most_cost

    @property
    def _floor(self) -> Rational:
        """The highest cost that was tried in vain, short of the one that is proved."""
        return max([self._base, *(cost for cost in self.tried if not self.proved or cost < self.proved.cost)])

    def _distance(self) -> Rational:
        return self.reach * (PRECISION * abs(self._base) or self.goal.tolerance_at_zero)

    def _next_cost(self) -> Rational | None:
        """None if the bracket is narrow enough, or if most of its width is costs that the prover cannot decide."""
        base, floor, ceiling = self._base, self._floor, self._ceiling
        if floor >= ceiling:
            return None
        if self.proved and (self.goal.is_narrow(base, ceiling) or ceiling - floor <= floor - base):
            return None
        while base + self._distance() <= floor:
            self.reach *= _GROWTH
        target = min(base + self._distance(), (floor + ceiling) / 2 if self.proved else ceiling)
        return target if target == ceiling else shortest_decimal_between(target - (target - floor) / 4, target)

    def _simple_cost(self, near: Rational) -> Rational | None:
        """A simple fraction, not yet tried, that may well be the best cost exactly."""
        floor = self._floor
        if floor < 0 <= min(floor + self.goal.tolerance_at_zero, self._ceiling) and 0 not in self.tried:
            return mpq(0)
        simplest = simplest_between(floor, near)
        is_new = simplest > floor and simplest not in self.tried
        return simplest if is_new and simplest.denominator**2 * (near - floor) <= _CHANCE else None

    def _try(self, cost: Rational, share: float) -> None:
        self.tried.add(cost)
        claim = self.goal.claim_at(self.claim, cost)
        proof = checked_proof(claim, search(claim.body, self._left() * share), self.seconds)
        if proof is None:
            return
        if proof.verdict.word == "proved":
            self.proved = _Tried(cost, proof)
            return
        for name, record in proof.records.items():
            is_witness = "witness" in record and not proof.obligations[name].is_existence
            if is_witness and self._refute(cost, record):
                if "root" not in (witness := record["witness"]):
                    self._estimate(Counterexample(cost, name, witness["point"], witness.get("sizes", {})))
                return
        self.undecided = self.undecided or _Tried(cost, proof)

    def _refute(self, cost: Rational, witness: Record) -> bool:
        """Whether the kernel accepts the witness against the statement itself, with no steps."""
        spec, body = self.goal.claim_at(self.claim, cost)
        if cost < self.goal.most_cost:  # it is then one end of a bracket, and no failure of the spec
            spec = replace(spec, about=spec.about | {"expect": "refuted"})
        proof = checked_proof(Claim(spec, without_hints(body)), [Progress(record_line(witness))], self.seconds)
        if proof is None or proof.verdict.word != "refuted":
            return False
        self.refuted = _Tried(cost, proof)
        return True

    def _estimate(self, start: Counterexample | None) -> None:
        seconds = min(self._left() / 4, _ESTIMATE_SECONDS)
        work = partial(estimates, self.goal, self.claim.body, start, self._ceiling, seconds)
        found: Iterable[Counterexample] = within(max(2 * seconds, _SHORTEST_TRY), work, [estimates.__module__])
        for counterexample in found:
            if not self.refuted or counterexample.cost > self.refuted.cost:
                self._refute(counterexample.cost, counterexample.record)

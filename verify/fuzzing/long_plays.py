"""Hunts for a Sceptic's late faults: by the count of rounds, by a slow drift of its state, or after a long streak.

Hypothesis draws every round and so keeps plays short. Here a play follows a habit, which costs little per round.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from typing import NamedTuple

from gmpy2 import mpq

from verify.fuzzing.findings import Failure
from verify.fuzzing.hunting import Hunt, hunt
from verify.fuzzing.sceptic_trials import Round, ScepticTrial
from verify.fuzzing.steering import nearness
from verify.games.theorems.defended_plays import defended_play
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import Rational, bits
from verify.kernel.exact.ordered import Number
from verify.kernel.forecasting.strategy import CAPITAL
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.balls import Ball, evaluator
from verify.kernel.proof.obligations import Point

_EXAMPLES_PER_LONG_PLAY = 25
_ROUNDS, _MOST_ROUNDS = 1_100, 10_100  # a little past the round numbers at which code tends to change its ways
_LONG_STATE_BITS = 2_000  # arithmetic on a longer state is too slow for the longest plays
_ROUNDS_BETWEEN_PROBES = 5
_EAGER_ROUNDS = 40  # a play probes in each of its first rounds, to settle on its habit
_FRACTIONS = [mpq(text) for text in ("0", "1", "0", "1", "1/2", "1/2", "1/4", "3/4", "1/10", "9/10", "1/100", "99/100")]

Aim = Callable[[Point], Rational | float]  # what a play tries to make large


class _Fault(Exception):
    """The round just tried breaks an obligation."""


class _Plan(NamedTuple):
    """Reality repeats a habit. With an aim, she trades it for any round she probes that serves the aim better."""

    habit: Iterator[Round]
    aim: Aim | None = None
    is_defended: bool = False


class ScepticHunt:
    """Short plays by Hypothesis; then, if they pass, a long play for every 25 examples."""

    def __init__(self, trial: ScepticTrial, shard: int) -> None:
        self.trial, self.shard, self.sceptic = trial, shard, trial.sceptic
        self.strategy, self.dynamics = self.sceptic.strategy, self.sceptic.dynamics
        violations = self.sceptic.violations
        self.move_fails = evaluator([terms.or_(violations["defined"], violations["legal"])])
        broken = terms.or_(*(violations[name] for name in self.sceptic.invariants))
        self.state_fails = {False: evaluator([broken])}
        self.state_fails[True] = evaluator([terms.or_(broken, *(violations[name] for name in self.sceptic.guarantees))])
        self.margins = [nearness(violations[name]) for name in self.sceptic.invariants]
        drifts = [_toward(x, sign) for x in [*self.strategy.opening, CAPITAL] for sign in (-1, 1)]
        self.aims: list[Aim] = [*self.margins, *drifts]

    def __call__(self, examples: int, seed: str) -> Hunt:
        long_plays = examples // _EXAMPLES_PER_LONG_PLAY
        tried, finding = hunt(self.trial, examples - long_plays, seed)
        chance = random.Random(seed)
        for number in range(0 if finding else long_plays):
            try:
                self._play(self.shard * long_plays + number, _ROUNDS if number else _MOST_ROUNDS, chance)
            except Failure as failure:
                tried["failing"] = 1
                return Hunt(tried, failure.finding)
            tried["long plays"] += 1
        return Hunt(tried, finding)

    def _play(self, number: int, length: int, chance: random.Random) -> None:
        """Raises Failure."""
        parameters = self._within(self.strategy.parameters, chance)
        plan, played = self._plan(number, length, parameters, chance), list[Round]()
        with suppress(BadInput, Undecided):  # the state has outgrown its limit
            try:
                self._follow(plan, self.dynamics.start(parameters), length, played, chance)
            except _Fault:
                self.trial.replay(parameters, played, plan.is_defended)

    def _plan(self, number: int, length: int, parameters: Point, chance: random.Random) -> _Plan:
        """The aims take turns. Between them come cycles, chance and, if there is a guarantee, our own Forecaster."""
        turn, place = divmod(number, 5)
        if length == _MOST_ROUNDS:
            return _Plan(cycle([self._round(chance)]), self.aims[self.shard % len(self.aims)])
        if place in (1, 3) and self.sceptic.guarantees:
            inputs = [self._within(self.strategy.inputs, chance) for _ in range(chance.choice([1, 8]))]
            realities = ["least likely", *range(len(self.strategy.p)), "random"]
            reality = realities[(2 * turn + place // 2) % len(realities)]
            return _Plan(map(Round._make, defended_play(self.sceptic, parameters, inputs, reality)), is_defended=True)
        if place == 4:
            period = [2, 3, 2, 200][turn % 4]
            rounds = [self._round(chance) for _ in range(period)]
            alternating = [Round(x.choice, k % len(self.strategy.p)) for k, x in enumerate(rounds)]
            return _Plan(cycle(alternating if period == 2 else rounds))
        return _Plan(cycle([self._round(chance)]), self.aims[(number - turn) % len(self.aims)])

    def _follow(self, plan: _Plan, state: Point, length: int, played: list[Round], chance: random.Random) -> None:
        """Raises _Fault, with the play that shows it in `played`."""
        adopted, earlier = None, state
        for count, usual in enumerate(islice(plan.habit, _MOST_ROUNDS)):
            if count and count % (_ROUNDS // 2) == 0:
                is_slow = count >= _ROUNDS and any(map(_is_long, state.values()))
                if is_slow or (count >= length and not self._is_drifting_to_a_fault(earlier, state, count)):
                    return
                earlier = state
            played.append(chosen := adopted or usual)
            after = self._after(state, chosen, plan.is_defended)
            if not plan.is_defended and (count < _EAGER_ROUNDS or count % _ROUNDS_BETWEEN_PROBES == 0):
                played[-1] = probe = self._varied(chosen, chance)
                probed = self._after(state, probe, False)
                if plan.aim and plan.aim(probed) > plan.aim(after):
                    adopted, after = probe, probed
                else:
                    played[-1] = chosen
            state = after

    def _is_drifting_to_a_fault(self, earlier: Point, state: Point, count: int) -> bool:
        """Whether an invariant will fail within the longest play, if its margin shrinks as it has of late."""
        stretches_left = (_MOST_ROUNDS - count) / (_ROUNDS // 2)
        return any(margin(state) + (margin(state) - margin(earlier)) * stretches_left > 0 for margin in self.margins)

    def _after(self, state: Point, played: Round, is_defended: bool) -> Point:
        if self.move_fails(state | played.choice)[0]:
            raise _Fault
        after = self.dynamics.advance(state, played.choice, played.outcome, is_defended)
        if self.state_fails[is_defended](after)[0]:
            raise _Fault
        return after

    def _within(self, ranges: dict[Term, tuple[Rational, Rational]], chance: random.Random) -> Point:
        return {x: self._between(low, high, chance) for x, (low, high) in ranges.items()}

    def _between(self, low: Rational, high: Rational, chance: random.Random) -> Rational:
        style = chance.random()
        if style < 0.15 and (critical := [x for x in self.trial.critical if low <= x <= high]):
            return mpq(chance.choice(critical))
        return low + (high - low) * (chance.choice(_FRACTIONS) if style < 0.8 else mpq(chance.randrange(100), 100))

    def _round(self, chance: random.Random) -> Round:
        choice, left = self._within(self.strategy.inputs, chance), mpq(1)
        *others, last = chance.sample(self.strategy.p, len(self.strategy.p))
        for probability in others:
            choice[probability] = self._between(mpq(0), left, chance)
            left -= choice[probability]
        return Round(choice | {last: left}, chance.randrange(len(self.strategy.p)))

    def _varied(self, played: Round, chance: random.Random) -> Round:
        """A new round; or the same with only its outcome, or only its forecast and inputs, changed."""
        new = self._round(chance)
        return chance.choice([new, new, Round(played.choice, new.outcome), Round(new.choice, played.outcome)])


def _is_long(value: Number) -> bool:
    return isinstance(value, Ball) or bits(value) > _LONG_STATE_BITS


def _toward(x: Term, sign: int) -> Aim:
    return lambda state: sign * (float(value.ball) if isinstance(value := state[x], Ball) else value)

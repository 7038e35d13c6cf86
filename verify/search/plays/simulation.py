"""Plays many scripts side by side in floats, and turns one that seems to end in a fault into an exact play."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpq

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.obligations import Point
from verify.kernel.rounds.induction import Induction
from verify.search.counterexamples.estimates import Array
from verify.search.plays.batches import Batch, margin
from verify.search.plays.placement import Placement
from verify.search.plays.rounds import WAY, AnyRound, Play, Round
from verify.search.plays.scripts import MOVES, Scripts

_SKIPPED = -1  # in place of a move that could not be played
_SCORED_ROUNDS = 4  # the last few, so that a cycle is scored at its best
_MOST_AIMS_AT_STATE = 8
_LONG_FLOATS_FROM = 2_000  # rounds; by then a product of weights has left the range of a double


class Hit(NamedTuple):
    """A script that seems to end in the fault."""

    script: Scripts
    moves: list[int]  # those that it played, and last the one that follows


class Simulation:
    """The plays of one Sceptic or algorithm at fixed sizes, watched for one violation."""

    def __init__(self, induction: Induction, chosen: Sequence[Term], violation: Term, is_defended: bool) -> None:
        self.machine, self.is_defended = induction.machine, is_defended
        self.round = any_round = AnyRound(self.machine, is_defended)
        self.reads_choices = not set(chosen).isdisjoint(terms.variables([violation]))
        # Besides a round's own choices, a violation may read others, whose ranges it states itself.
        stated = set(terms.variables([induction.allowed]))
        others = {x for x in chosen if x not in stated}
        ranges = [fact for fact in goal_of([violation])[:-1] if not others.isdisjoint(terms.variables([fact]))]
        self.parameters = Placement(self.machine.parameters, self.machine.admissible)
        self.choices = Placement([*chosen, WAY], terms.and_(induction.allowed, *ranges, any_round.is_a_way))
        self.follows_state = not any_round.opening.keys().isdisjoint(terms.variables(self.choices.placed.values()))

        claim = _without_side_conditions(violation, induction.allowed)
        aims = [] if self.reads_choices else [margin(claim)]
        aims += [margin(_without_side_conditions(terms.not_(x), terms.TRUE)) for x in induction.invariants.values()]
        state = list(self.machine.opening)
        for x in dict.fromkeys([*state[: _MOST_AIMS_AT_STATE // 2], *state[-_MOST_AIMS_AT_STATE // 2 :]]):
            aims += [x, terms.neg(x)]
        self._place_parameters = Batch(list(self.parameters.placed.values()))
        self._place_choices = Batch(list(self.choices.placed.values()))
        self._start = Batch([self.machine.admissible, *any_round.opening.values()])
        self._step = Batch([violation, any_round.playable, *any_round.successor.values()])
        self._scores, self.aims = Batch([margin(claim), margin(claim, is_relative=True)]), Batch(aims)
        self.work = len(self._step)  # operations in a round

    def run(
        self, scripts: Scripts, horizon: int, is_greedy: bool, scores: Array, poll: Callable[[], None]
    ) -> Iterator[Hit]:
        """The hits, earliest first. `scores` gets each script's margin at the end, absolute and relative."""
        count, columns = len(scripts), np.arange(len(scripts))
        kind = np.longdouble if horizon >= _LONG_FLOATS_FROM else float
        shape = (MOVES if is_greedy else 1, count)
        drawn = dict(zip(self.parameters.variables, scripts.parameters, strict=True))
        known = dict(zip(drawn, self._place_parameters(drawn, (count,), kind), strict=True))
        opening = self._start(known, (count,), kind)
        is_live, state, has_played = opening[0] > 0, opening[1:], np.zeros(count, bool)
        moves = scripts.moves if self.follows_state else self._placed(scripts.moves, known, kind)
        timetable, played = scripts.timetable(horizon), np.empty((horizon + 1, count), np.int8)
        for number in range(horizon + 1):
            poll()
            point = known | dict(zip(self.round.opening, state, strict=True))
            offered = moves if is_greedy else moves[:, None, timetable[number], columns]
            offered = self._placed(offered, point, kind) if self.follows_state else offered
            point |= zip(self.choices.variables, offered, strict=True)
            rows = self._step(point, shape, kind)
            is_violated, after = (rows[0] > 0) & is_live, rows[2:]
            is_playable = (rows[1] > 0) & np.isfinite(after).all(axis=0)
            if is_violated.any():
                is_violated &= np.isfinite(self._scores(point, shape, kind)[0])
                for offer, column in zip(*np.nonzero(is_violated), strict=True):
                    if is_live[column]:
                        history = [int(move) for move in played[:number, column] if move != _SKIPPED]
                        last = offer if is_greedy else timetable[number, column]
                        yield Hit(scripts.at(np.array([column])), [*history, int(last)])
                        is_live[column] = False
            if number > horizon - _SCORED_ROUNDS:
                found = np.fmax.reduce(self._scores(point, shape, kind), axis=1)
                scores[:] = np.where(is_live & has_played, np.fmax(scores, found), -np.inf)
            best = self._best_for_aim(scripts, known, after, is_playable) if is_greedy else 0
            can_play = is_playable[best, columns]
            played[number] = np.where(can_play, best if is_greedy else timetable[number], _SKIPPED)
            state, has_played = np.where(can_play, after[:, best, columns], state), has_played | can_play

    def _placed(self, moves: Array, known: dict[Term, Array], kind: type) -> Array:
        return self._place_choices(known | dict(zip(self.choices.variables, moves, strict=True)), moves.shape[1:], kind)

    def _best_for_aim(self, scripts: Scripts, known: dict[Term, Array], after: Array, is_playable: Array) -> Array:
        point = known | dict(zip(self.round.opening, after, strict=True))
        served = self.aims(point, is_playable.shape, after.dtype.type)[scripts.aim, :, np.arange(len(scripts))].T
        best: Array = np.where(is_playable & ~np.isnan(served), served, -np.inf).argmax(axis=0)
        return best

    def exact(self, hit: Hit, poll: Callable[[], None]) -> Iterator[tuple[Play, Point]]:
        """The play in exact numbers with the state that it reaches, unless floats have misjudged it."""
        moves = [_exact(self.choices, hit.script.moves[:, move, 0]) for move in range(MOVES)]
        for parameters in self.parameters.exactly(_exact(self.parameters, hit.script.parameters[:, 0]), {}):
            try:
                state, rounds = self.machine.start(parameters), list[Round]()
            except (BadInput, Undecided):
                continue
            for move in hit.moves[:-1]:
                poll()
                if not (step := next(self._exact_steps(moves[move], state), None)):
                    return
                rounds.append(step[0])
                state = step[1]
            for then in self.choices.exactly(moves[hit.moves[-1]], state) if self.reads_choices else [{WAY: mpq(0)}]:
                yield Play(parameters, tuple(rounds), _as_round(then).choice), state
            return

    def _exact_steps(self, move: Point, state: Point) -> Iterator[tuple[Round, Point]]:
        for played in map(_as_round, self.choices.exactly(move, state)):
            with suppress(BadInput, Undecided):
                yield played, self.machine.advance(state, *played, self.is_defended)


def _as_round(point: Point) -> Round:
    return Round({x: value for x, value in point.items() if x is not WAY}, int(point[WAY]))


def _exact(placement: Placement, values: Array) -> Point:
    return {x: mpq(gmpy2.f2q(gmpy2.mpfr(float(value)))) for x, value in zip(placement.variables, values, strict=True)}


def _without_side_conditions(violation: Term, allowed: Term) -> Term:
    """The violation where all is allowed and defined, since the margins of those conditions would mask its own."""
    granted = dict.fromkeys(goal_of([allowed]), terms.TRUE)
    domains = dict.fromkeys(map(terms.domain, terms.walk([violation])), terms.TRUE)
    for side_conditions in (granted | domains, granted):
        if (claim := terms.substitute([violation], side_conditions)[0]).args:
            return claim
    return violation

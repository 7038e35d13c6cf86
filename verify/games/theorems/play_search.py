"""Searches, at fixed sizes, for a play of a Sceptic or an algorithm at whose end an obligation fails."""

import random
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, product, repeat
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from verify.games.theorems.defended_plays import defended_play
from verify.games.theorems.open_sizes import OutOfTime, timer
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.forecasting.obligations import SEMICONTINUOUS, FormulaObligations
from verify.kernel.forecasting.outcomes import Range
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term, vector
from verify.kernel.proof.balls import Ball, evaluator
from verify.kernel.proof.obligations import Point
from verify.kernel.referee import Record
from verify.kernel.rounds.induction import Induction
from verify.kernel.rounds.machine import MAX_ROUNDS, SPENT
from verify.search.plays.budgets import Stage
from verify.search.plays.rounds import WAY, AnyRound, Play, Round
from verify.search.provers.effort import Found
from verify.search.provers.portfolio import Question
from verify.search.provers.witness_records import root_of, written
from verify.system.smt import Solvers

if TYPE_CHECKING:
    from verify.search.plays.evolution import PlayEvolution

_NEAR_STATES = 300
_UNROLLED_ROUNDS = 4


class _Position(NamedTuple):
    parameters: Point
    rounds: tuple[Round, ...]
    state: Point


class _Candidate(NamedTuple):
    """A position, and the choices to test there."""

    position: _Position
    probes: Sequence[Point]


def _corners(ranges: dict[Term, tuple[Rational, Rational]], hint: Point) -> list[Point]:
    """The hint's values, the middle, and a few corners."""
    middle = {x: (low + high) / 2 for x, (low, high) in ranges.items()}
    corners = [dict(zip(ranges, ends, strict=True)) for ends in islice(product(*(r[::-1] for r in ranges.values())), 4)]
    return [{x: hint.get(x, middle[x]) for x in ranges}, *corners, middle] if ranges else [{}]


class PlaySearch:
    """Each method is one way of searching. It gives a witness as a certificate holds it, or None."""

    def __init__(self, induction: Induction, name: str, seed: str, scripts: int) -> None:
        self.induction, self.machine, self.seed, self.scripts = induction, induction.machine, seed, scripts
        self.is_defended = name in induction.guarantees
        self.is_about_limits = name == induction.prefix + SEMICONTINUOUS
        [self.obligation] = (obligation for obligation in induction.obligations if obligation.name == name)
        self.violation = self.obligation.failure if self.is_about_limits else induction.violations[name]
        self.is_violated = evaluator([self.violation])
        known = {*self.machine.opening, *self.machine.parameters, SPENT}
        read = terms.variables([self.violation])
        in_a_round = [induction.allowed, *(x for way in self.machine.ways for x in way.successor.values())]
        self.declared = [x for x in terms.variables(in_a_round) if x not in known]
        self.chosen = list(dict.fromkeys([*self.declared, *(x for x in read if x not in known)]))
        self.reads_choices = not known.issuperset(read)
        # A Sceptic with named outcomes has simple forecasts to try, and a Forecaster who defends against it.
        sceptic = induction if isinstance(induction, FormulaObligations) else None
        self.sceptic = sceptic if sceptic and not isinstance(sceptic.outcomes, Range) else None
        self.hint: Point = {}  # a state at which the proof fails, reachable or not

    def near(self, deadline: float) -> Record | None:
        """Short plays of simple choices, and of those in the hint."""
        return self._first(self._near(), deadline)

    def habitual(self, deadline: float, rounds: int = MAX_ROUNDS // 10) -> Record | None:
        """Long plays of a Sceptic that repeat a round, or in which our Forecaster defends."""
        return self._first(self._habitual(rounds), deadline) if self.sceptic else None

    def evolved(self, stages: Sequence[Stage], deadline: float) -> Record | None:
        """Plays that floats suggest."""
        import numpy as np

        with np.errstate(all="ignore"), suppress(OutOfTime):
            for play, state in () if self.is_about_limits else self.evolution.plays(stages, timer(deadline)):
                if witness := self._witness(play, state):
                    return witness
        return None

    def unrolled(self, solvers: Solvers, deadline: float) -> Record | None:
        """Asks the portfolio for a play of each small length, with all that is chosen as unknowns."""
        return self._first(self._unrolled(solvers, deadline), deadline)

    @cached_property
    def evolution(self) -> "PlayEvolution":
        from verify.search.plays.evolution import PlayEvolution  # NumPy is slow to import
        from verify.search.plays.simulation import Simulation

        simulation = Simulation(self.induction, self.chosen, self.violation, self.is_defended)
        return PlayEvolution(simulation, self.scripts, self.seed)

    def _first(self, candidates: Iterable[_Candidate], deadline: float) -> Record | None:
        for position, probes in candidates:
            for probe in probes:
                if witness := self._witness(Play(position.parameters, position.rounds, probe), position.state):
                    return witness
            if time.monotonic() > deadline:
                break
        return None

    def _witness(self, play: Play, state: Point) -> Record | None:
        point, points = play.then | state, [play.parameters, play.then]
        extra: Record = {}
        try:
            if self.is_about_limits:
                if not (found := self._drop(point)):
                    return None
                points.append(found[0])
                extra = {"toward": written(found[0]), "drop": str(found[1])}
            elif not self.is_violated(point)[0]:
                return None
        except (BadInput, Undecided):
            return None
        rounds = [[written(choice), way] for choice, way in play.rounds]
        root = root_of([*points, *(choice for choice, _ in play.rounds)])
        return {"parameters": written(play.parameters), "rounds": rounds, "then": written(play.then)} | extra | root

    def _drop(self, point: Point) -> tuple[Point, Rational] | None:
        """A forecast toward which a gain drops, and by how much."""
        if not self.sceptic:
            return None
        p = self.sceptic.strategy.p
        q = dict(zip(p, vector("q#", len(p)), strict=True))
        hinted = [{x: self.hint[q[x]] for x in p}] if self.hint.keys() >= set(q.values()) else []
        for toward in [*_vertices(p), *hinted]:
            for fall in self.sceptic.dynamics.falls(point, toward):
                with suppress(Undecided):  # with exp or log, a fall of 0 is only known to be small
                    if fall >= mpq(1, 10**900):
                        return toward, next(drop for k in range(901) if fall >= (drop := mpq(1, 10**k)))
        return None

    def _hinted(self, variables: Iterable[Term]) -> list[Point]:
        return [{x: self.hint.get(x, mpq(0)) for x in variables}]

    def _simple_choices(self) -> list[Point]:
        if not self.sceptic:
            return self._hinted(self.chosen)
        p = self.sceptic.strategy.p
        vertices, uniform = _vertices(p), dict.fromkeys(p, mpq(1, len(p)))
        halfway = [{x: (vertex[x] + uniform[x]) / 2 for x in p} for vertex in vertices]
        forecasts = [*self._hinted(p) * (self.hint.keys() >= set(p)), uniform, *vertices, *halfway]
        return [inputs | x for x in forecasts for inputs in _corners(self.sceptic.strategy.inputs, self.hint)]

    def _openings(self) -> Iterator[_Position]:
        ranges = self.sceptic.strategy.parameters if self.sceptic else None
        for parameters in self._hinted(self.machine.parameters) if ranges is None else _corners(ranges, self.hint):
            with suppress(BadInput, Undecided):
                yield _Position(parameters, (), self.machine.start(parameters))

    def _after(self, position: _Position, played: Round) -> _Position | None:
        with suppress(BadInput, Undecided):
            state = self.machine.advance(position.state, *played, self.is_defended)
            return _Position(position.parameters, (*position.rounds, played), state)
        return None

    def _rounds_of(self, choices: Sequence[Point]) -> Iterator[Round]:
        return map(Round._make, product(choices, range(len(self.machine.ways))))

    def _near(self) -> Iterator[_Candidate]:
        """Breadth first, so that a short play is found if there is one among the simple choices."""
        queue, seen, choices = deque(self._openings()), set[str](), self._simple_choices()
        while queue:
            position = queue.popleft()
            yield _Candidate(position, choices if self.reads_choices else [{}])
            for played in self._rounds_of(choices) if len(seen) < _NEAR_STATES else ():
                after = self._after(position, played)
                if after and (key := _spelt(after.state)) not in seen:
                    seen.add(key)
                    queue.append(after)

    def _habitual(self, rounds: int) -> Iterator[_Candidate]:
        """All the plays advance in step."""
        choices = self._simple_choices()
        plays = [(start, habit) for start in islice(self._openings(), 3) for habit in self._habits(start, choices)]
        while plays:
            moved = [(self._after(at, played), habit) for at, habit in plays if (played := next(habit, None))]
            plays = [(at, habit) for at, habit in moved if at and len(at.rounds) < rounds]
            yield from (_Candidate(at, choices[:4] if self.reads_choices else [{}]) for at, _ in plays)

    def _habits(self, opening: _Position, choices: Sequence[Point]) -> Iterator[Iterator[Round]]:
        size, chance = len(self.machine.ways), random.Random(0)
        if self.is_defended and self.sceptic:
            inputs = _corners(self.sceptic.strategy.inputs, {})
            for reality in [*range(size), "least likely", "random"]:
                yield map(Round._make, defended_play(self.sceptic, opening.parameters, inputs, reality))
            return
        yield from map(repeat, islice(self._rounds_of(choices), 24))
        yield iter(lambda: Round(chance.choice(choices), chance.randrange(size)), None)

    def _unrolled(self, solvers: Solvers, deadline: float) -> Iterator[_Candidate]:
        any_round = AnyRound(self.machine, self.is_defended)
        state, conditions, unknowns = any_round.opening, [self.machine.admissible], list[dict[Term, Term]]()
        with suppress(BadInput):  # the unrolled formula has grown too large
            for number in range(_UNROLLED_ROUNDS + 1):
                question = Question(terms.and_(*conditions, *terms.substitute([self.violation], state)))
                try:
                    with suppress(Undecided):
                        question.thoroughly((time.monotonic() + deadline) / 2, solvers, wants_kernel_grade=False)
                except Found as found:
                    self.hint = found.point
                    yield from self._replayed(unknowns)
                unknowns.append({x: terms.var(f"{number}#{x.value}") for x in [*self.declared, WAY]})
                formulas = [any_round.playable, *any_round.successor.values()]
                playable, *after = terms.substitute(formulas, state | unknowns[-1])
                conditions.append(playable)
                state = dict(zip(any_round.successor, after, strict=True))

    def _replayed(self, unknowns: list[dict[Term, Term]]) -> Iterator[_Candidate]:
        """The play that the hint spells out."""
        position = next(self._openings(), None)
        for named in unknowns:
            choice = {x: self.hint.get(unknown, mpq(0)) for x, unknown in named.items()}
            way = int(choice.pop(WAY))
            position = position and self._after(position, Round(choice, way))
        if position:
            yield _Candidate(position, self._simple_choices()[:1] if self.reads_choices else [{}])


def _vertices(p: Sequence[Term]) -> list[Point]:
    return [{x: mpq(x is corner) for x in p} for corner in p]


def _spelt(state: Point) -> str:
    """The same for two states that play on alike."""
    values = (value for x, value in state.items() if x is not SPENT)
    return str([float(value.ball) if isinstance(value, Ball) else value for value in values])

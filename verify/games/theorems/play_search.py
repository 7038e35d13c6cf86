"""Searches for a play from the Sceptic's opening state at whose end an obligation fails."""

import random
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from typing import Any, NamedTuple

from gmpy2 import mpq

from verify.games.theorems.defended_plays import defended_play
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.forecasting.obligations import SEMICONTINUOUS, FormulaObligations
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term, vector
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.obligations import Obligation, Point, within
from verify.kernel.rounds.machine import MAX_ROUNDS, SPENT
from verify.search.provers.effort import Found
from verify.search.provers.portfolio import Question
from verify.search.provers.witness_records import root_of, written
from verify.system.smt import Solvers

_NEAR_STATES = 300
_UNROLLED_ROUNDS = 4
Round = tuple[Point, int]


class _Position(NamedTuple):
    parameters: Point
    rounds: tuple[Round, ...]
    state: Point


def _corners(ranges: dict[Term, tuple[Rational, Rational]], hint: Point) -> list[Point]:
    """The hint's values, the middle, and a few corners."""
    middle = {x: (low + high) / 2 for x, (low, high) in ranges.items()}
    corners = [dict(zip(ranges, ends, strict=True)) for ends in islice(product(*(r[::-1] for r in ranges.values())), 4)]
    return [{x: hint.get(x, middle[x]) for x in ranges}, *corners, middle] if ranges else [{}]


class PlaySearch:
    def __init__(self, sceptic: FormulaObligations, obligation: Obligation, hint: Point, deadline: float) -> None:
        """`hint` is a state at which the proof fails, reachable or not."""
        self.sceptic, self.obligation, self.deadline = sceptic, obligation, deadline
        self.dynamics, self.strategy = sceptic.dynamics, sceptic.strategy
        self.is_defended = obligation.name in sceptic.guarantees
        self.is_about_limits = obligation.name == SEMICONTINUOUS
        self.violation = obligation.failure if self.is_about_limits else sceptic.violations[obligation.name]
        self.is_violated = evaluator([self.violation])
        p = self.strategy.p
        self.vertices = [{x: mpq(x is corner) for x in p} for corner in p]
        uniform = dict.fromkeys(p, mpq(1, len(p)))
        halfway = [{x: (vertex[x] + uniform[x]) / 2 for x in p} for vertex in self.vertices]
        forecasts = [
            *([{x: hint[x] for x in p}] if hint.keys() >= set(p) else []),
            uniform,
            *self.vertices,
            *halfway,
        ]
        self.choices = [inputs | forecast for forecast in forecasts for inputs in _corners(self.strategy.inputs, hint)]
        self.probes = self.choices if not set(terms.variables([self.violation])).isdisjoint(self.choices[0]) else [{}]
        self.parameters = _corners(self.strategy.parameters, hint)
        self.directions = [*self.vertices, *self._direction(hint)]

    def _direction(self, point: Point) -> list[Point]:
        q = dict(zip(self.strategy.p, vector("q#", len(self.strategy.p)), strict=True))
        return [{x: point[other] for x, other in q.items()}] if point.keys() >= set(q.values()) else []

    def find(self, solvers: Solvers | None) -> dict[str, Any] | None:
        """With solvers, also long plays and exact unrolling."""
        searches = [self._near(), *([self._far(), self._unrolled(solvers)] if solvers else [])]
        for share, search in zip((0.3, 0.4, 1), searches, strict=False):
            until = time.monotonic() + (self.deadline - time.monotonic()) * (share if solvers else 1)
            for position, probes in search:
                for probe in probes:
                    with suppress(BadInput, Undecided):
                        if witness := self._witness(position, probe):
                            return witness
                if time.monotonic() > until:
                    break
        return None

    def _witness(self, position: _Position, probe: Point) -> dict[str, Any] | None:
        point, points = probe | position.state, [position.parameters, probe, *(x for x, _ in position.rounds)]
        extra: dict[str, Any] = {}
        if self.is_about_limits:
            if not (found := self._drop(point)):
                return None
            points.append(found[0])
            extra = {"toward": written(found[0]), "drop": str(found[1])}
        elif not self.is_violated(point)[0]:
            return None
        rounds = [[written(choice), outcome] for choice, outcome in position.rounds]
        return (
            {"parameters": written(position.parameters), "rounds": rounds, "then": written(probe)}
            | extra
            | root_of(points)
        )

    def _drop(self, point: Point) -> tuple[Point, Rational] | None:
        for toward in self.directions:
            for fall in self.dynamics.falls(point, toward):
                if fall >= mpq(1, 10**900):
                    return toward, next(drop for k in range(901) if fall >= (drop := mpq(1, 10**k)))
        return None

    def _openings(self) -> Iterator[_Position]:
        return (_Position(parameters, (), self.dynamics.start(parameters)) for parameters in self.parameters)

    def _after(self, position: _Position, played: Round) -> _Position | None:
        with suppress(BadInput, Undecided):
            state = self.dynamics.advance(position.state, *played, self.is_defended)
            return _Position(position.parameters, (*position.rounds, played), state)
        return None

    def _near(self) -> Iterator[tuple[_Position, list[Point]]]:
        """Breadth first, so that a short play is found if there is one among the simple choices."""
        queue, seen = deque(self._openings()), set[str]()
        while queue:
            position = queue.popleft()
            yield position, self.probes
            for played in product(self.choices, range(len(self.vertices))) if len(seen) < _NEAR_STATES else ():
                after = self._after(position, played)
                if after and (key := str([value for x, value in after.state.items() if x is not SPENT])) not in seen:
                    seen.add(key)
                    queue.append(after)

    def _far(self) -> Iterator[tuple[_Position, list[Point]]]:
        """Long plays, all advanced in step."""
        plays = [(opening, script) for opening in islice(self._openings(), 3) for script in self._scripts(opening)]
        while plays:
            moved = [(self._after(at, played), script) for at, script in plays if (played := next(script, None))]
            plays = [(at, script) for at, script in moved if at and len(at.rounds) < MAX_ROUNDS // 10]
            yield from ((at, self.probes[:4]) for at, _ in plays)

    def _scripts(self, opening: _Position) -> Iterator[Iterator[Round]]:
        size, chance = len(self.vertices), random.Random(0)
        if self.is_defended:
            inputs = _corners(self.strategy.inputs, {})
            realities = [*range(size), "least likely", "random"]
            yield from (defended_play(self.sceptic, opening.parameters, inputs, reality) for reality in realities)
            return
        for played in islice(product(self.choices, range(size)), 24):
            yield iter(lambda played=played: played, None)  # type: ignore[misc]
        yield iter(lambda: (chance.choice(self.choices), chance.randrange(size)), None)

    def _unrolled(self, solvers: Solvers) -> Iterator[tuple[_Position, list[Point]]]:
        """Ask the portfolio for a play of each length, with the forecasts and outcomes as unknowns."""
        state, conditions = self.dynamics.opening | {SPENT: terms.ZERO}, [within(self.strategy.parameters)]
        unknowns: list[tuple[dict[Term, Term], Term]] = []
        with suppress(BadInput):  # the unrolled formula has grown too large
            for number in range(_UNROLLED_ROUNDS + 1):
                question = Question(terms.and_(*conditions, *terms.substitute([self.violation], state)))
                try:
                    with suppress(Undecided):
                        question.thoroughly((time.monotonic() + self.deadline) / 2, solvers, wants_kernel_grade=False)
                except Found as found:
                    yield from self._replayed(found.point, unknowns)
                choice = {x: terms.var(f"{number}#{x.value}") for x in self.choices[0]}
                unknowns.append((choice, terms.var(f"outcome#{number}")))
                playable, state = self._one_round(state | choice, unknowns[-1][1])
                conditions.append(playable)

    def _one_round(self, before: dict[Term, Term], outcome: Term) -> tuple[Term, dict[Term, Term]]:
        dynamics, playable, after = self.dynamics, terms.FALSE, dict[Term, Term]()
        for w, way in enumerate(dynamics.ways):
            values = {**way.successor, SPENT: terms.add(SPENT, way.charge)}
            can_play = terms.and_(way.is_playable, way.is_accepted if self.is_defended else terms.TRUE)
            allowed, *updated = terms.substitute([can_play, *values.values()], before)
            happens = terms.eq(outcome, terms.const(w))
            playable = terms.or_(playable, terms.and_(happens, allowed))
            after = {x: terms.ite(happens, new, after.get(x, new)) for x, new in zip(values, updated, strict=True)}
        return playable, after

    def _replayed(
        self, point: Point, unknowns: list[tuple[dict[Term, Term], Term]]
    ) -> Iterator[tuple[_Position, list[Point]]]:
        parameters = {x: point[x] for x in self.strategy.parameters}
        position: _Position | None = _Position(parameters, (), self.dynamics.start(parameters))
        for choice, outcome in unknowns:
            played = {x: point[unknown] for x, unknown in choice.items()}, int(point[outcome])
            position = position and self._after(position, played)
        self.directions += self._direction(point)
        if position:
            yield position, [{x: point.get(x, value) for x, value in self.probes[0].items()}]

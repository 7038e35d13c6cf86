"""Shares the time for refuting one obligation of a Sceptic or an algorithm among sizes and ways of searching."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf
from typing import NamedTuple

from verify.games.theorems.open_sizes import (
    Chosen,
    Sized,
    first_found,
    large_sizes,
    lowered,
    lowering_deadline,
    point_meeting,
    small_sizes,
    timer,
)
from verify.games.theorems.play_search import PlaySearch
from verify.kernel.forecasting.obligations import sceptics
from verify.kernel.formulas import terms
from verify.kernel.formulas.declarations import MAX_SIZE
from verify.kernel.proof.obligations import Obligation, Point
from verify.kernel.referee import Record, Statement
from verify.kernel.rounds.induction import Induction
from verify.kernel.theorems.algorithms import algorithms
from verify.kernel.theorems.lemmas import Found
from verify.search.counterexamples.budgets import SAMPLING
from verify.search.plays.budgets import BRIEF, LONG, LONGEST, OPENINGS, SCRIPTS, Stage
from verify.system.smt import Solvers

_LARGEST_AT_A_GLANCE, _LARGEST_FOR_BRIEF_PLAYS = 16, 64
_COUNTED_DEFENDED_ROUNDS = 200
_Method = Callable[[PlaySearch, float], Record | None]  # it is given its deadline


def inductions_of(body: Statement) -> Sequence[Induction]:
    """The algorithm or the Sceptic of formulas, at each choice of its listed sizes."""
    return algorithms(body, Found()) if body["kind"] == "algorithm" else sceptics(body)


class _Turn(NamedTuple):
    """One way of searching, at some sizes."""

    method: _Method
    choices: Sequence[Chosen]
    share: float  # of the time that is left


def _evolved(stages: Sequence[Stage]) -> _Method:
    return lambda search, deadline: search.evolved(stages, deadline)


class RefutingPlays:
    """The searches for a play against one obligation, one for each choice of the open sizes that has been tried."""

    def __init__(
        self,
        induction: Induction,
        obligation: Obligation,
        last_moment: float = inf,
        seed: str = "",
        scripts: int = SCRIPTS,
    ) -> None:
        """`scripts` is how many plays are simulated side by side."""
        self.induction, self.obligation, self.seed, self.scripts = induction, obligation, seed, scripts
        self.least = induction.least_sizes
        self.last_moment = last_moment  # for lowering the sizes of a witness, which may outlast its search
        self.searches: dict[tuple[int, ...], PlaySearch] = {}

    def at(self, sizes: Chosen) -> PlaySearch:
        if (key := tuple(sizes.values())) not in self.searches:
            constants = {name: terms.const(size) for name, size in sizes.items()}
            unrolled = self.induction.at(constants) if sizes else self.induction
            self.searches[key] = PlaySearch(unrolled, self.obligation.name, self.seed, self.scripts)
        return self.searches[key]

    def breaking_state(self, assuming: Sequence[str], is_outright: bool, deadline: float) -> Point | None:
        """Small sizes and a state, reachable or not, which show that no proof of this form exists."""

        def at(sizes: Chosen) -> Point | None:
            search = self.at(sizes)
            form = search.obligation.in_form_of({"outright": is_outright})
            condition = form.contradiction(name for name in assuming if name in form.premises)
            point = point_meeting(condition, 0, SAMPLING, timer(deadline))
            search.hint = point or search.hint
            return point

        found = first_found(at, small_sizes(self.least, 3), deadline)
        return found and {terms.var(name): terms.const(x).value for name, x in found.sizes.items()} | found.witness

    def quickly(self, deadline: float) -> Record | None:
        small = small_sizes(self.least, 3)
        turns = [_Turn(PlaySearch.near, small, 0.5), _Turn(_evolved(BRIEF), small, 1)]
        return self._find([*turns, _Turn(_evolved(OPENINGS), self._ladder(0, _LARGEST_AT_A_GLANCE), 1)], deadline)

    def at_larger_sizes(self, deadline: float) -> Record | None:
        """Very short plays, all the way up the ladder."""
        return self._find([_Turn(_evolved(OPENINGS), self._ladder(0, MAX_SIZE), 1)], deadline)

    def thoroughly(self, solvers: Solvers, deadline: float) -> Record | None:
        return self._find(self._thorough_turns(solvers), deadline)

    def by_counted_work(self, turn: int | None) -> Record | None:
        """With no clock, so that a seed repeats it. Without a turn, brief plays; the longer searches take turns."""
        small = small_sizes(self.least, 4)
        if turn is None:
            turns = [_Turn(_evolved(BRIEF), small, 1)]
            if self.obligation.name in self.induction.guarantees:
                turns.append(_Turn(partial(PlaySearch.habitual, rounds=_COUNTED_DEFENDED_ROUNDS), small[:2], 1))
        else:
            longer = [self._long_plays(1), *self._large_sizes()]
            turns = [longer[turn % len(longer)]]
        return self._find(turns, inf)

    def _long_plays(self, share: float, stages: Sequence[Stage] = LONG) -> _Turn:
        """Size 1 seldom leaves an adversary any room."""
        return _Turn(_evolved(stages), [dict.fromkeys(self.least, 2)], share)

    def _large_sizes(self) -> Iterator[_Turn]:
        if self.least:
            yield _Turn(_evolved(BRIEF), self._ladder(0, _LARGEST_FOR_BRIEF_PLAYS), 0.3)
            yield _Turn(_evolved(OPENINGS), self._ladder(_LARGEST_FOR_BRIEF_PLAYS, MAX_SIZE), 0.4)

    def _ladder(self, above: int, largest: int) -> list[Chosen]:
        ladder = large_sizes(self.least, [self.obligation.failure])
        return [sizes for sizes in ladder if above < max(sizes.values()) <= largest]

    def _thorough_turns(self, solvers: Solvers) -> list[_Turn]:
        small = small_sizes(self.least, 4)
        return [
            _Turn(PlaySearch.near, small, 0.1),
            _Turn(_evolved(BRIEF), small, 0.15),
            _Turn(PlaySearch.habitual, small, 0.3),
            self._long_plays(0.35),
            *self._large_sizes(),
            _Turn(lambda search, deadline: search.unrolled(solvers, deadline), small[:2], 0.3 if self.least else 0.5),
            self._long_plays(0.6 if self.least else 1, LONGEST),
            _Turn(_evolved(LONG), small, 1),
        ]

    def _find(self, turns: Sequence[_Turn], deadline: float) -> Record | None:
        for method, choices, share in turns:
            seconds = (deadline - time.monotonic()) * share
            # A large size may take all of the turn. Small ones share it, since some methods never end by themselves.
            each = seconds / max(1, min(len(choices), 3))
            find = partial(self._within, method, each, deadline)
            if found := first_found(find, choices, time.monotonic() + seconds):
                until = lowering_deadline(self.last_moment)
                return _as_record(lowered(partial(self._within, method, each, until), found, self.least, until))
        return None

    def _within(self, method: _Method, seconds: float, deadline: float, sizes: Chosen) -> Record | None:
        return method(self.at(sizes), min(deadline, time.monotonic() + seconds))


def _as_record(found: Sized[Record]) -> Record:
    return ({"sizes": dict(found.sizes)} if found.sizes else {}) | found.witness

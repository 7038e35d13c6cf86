"""Breeds scripts for ever longer plays, keeping those that come nearest to the fault."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from verify.kernel.proof.obligations import Point
from verify.search.counterexamples.estimates import Array
from verify.search.plays.budgets import Stage
from verify.search.plays.rounds import Play
from verify.search.plays.scripts import MOVES, Author, Scripts, to_bits
from verify.search.plays.simulation import Hit, Simulation

_LEAST_SCRIPTS = 64
_USUAL_WORK = 400  # operations in a round; a longer round gets fewer scripts
_LONG_PLAY = 2_000  # rounds; a longer play gets fewer scripts too
_HITS_TESTED = 3  # in one generation
_COARSER_BITS = (1, 2, 3, 4, 6, 8, 12, 53)


class PlayEvolution:
    """Two populations: scripts that keep to a timetable, and greedy ones."""

    def __init__(self, simulation: Simulation, scripts: int, seed: str) -> None:
        self.simulation, self.chance = simulation, np.random.default_rng(list(seed.encode()))
        self.author = Author(simulation.parameters, simulation.choices, len(simulation.aims.formulas), self.chance)
        self.size = max(_LEAST_SCRIPTS, min(scripts, scripts * _USUAL_WORK // (simulation.work + 1)))
        self.leaders: dict[bool, Scripts] = {}  # by whether they are greedy

    def plays(self, stages: Sequence[Stage], poll: Callable[[], None]) -> Iterator[tuple[Play, Point]]:
        """Exact plays that seem to end in the fault, each with the state that it reaches. Run it with NumPy's
        warnings off."""
        for stage in stages:
            for _, is_greedy in product(range(stage.generations), (False, True)):
                scripts = self._generation(stage.horizon, is_greedy)
                scores = np.full((2, len(scripts)), -np.inf)
                for count, hit in enumerate(self.simulation.run(scripts, stage.horizon, is_greedy, scores, poll)):
                    if count < _HITS_TESTED:
                        for simple in (*self._simplified(hit, stage.horizon, is_greedy, poll), hit):
                            yield from self.simulation.exact(simple, poll)
                self.leaders[is_greedy] = scripts.at(_leading(scores, scripts))

    def _generation(self, horizon: int, is_greedy: bool) -> Scripts:
        size = self.size // (MOVES // 2 if is_greedy else 1) // (4 if horizon >= _LONG_PLAY else 1)
        if is_greedy not in self.leaders:
            return self.author.fresh(size, horizon)
        leaders = self.leaders[is_greedy]
        children = self.author.varied(leaders.at(self.chance.integers(len(leaders), size=size // 2)), horizon)
        return leaders.joined(children).joined(self.author.fresh(size * 3 // 8, horizon))

    def _simplified(self, hit: Hit, horizon: int, is_greedy: bool, poll: Callable[[], None]) -> list[Hit]:
        """The earliest hit among the same script with rounder numbers; of those, the roundest."""
        parameter_bits, move_bits = np.array(sorted(product(_COARSER_BITS, repeat=2), key=sum)).T
        copies = hit.script.at(np.zeros(len(move_bits), int))
        copies = replace(
            copies, parameters=to_bits(copies.parameters, parameter_bits), moves=to_bits(copies.moves, move_bits)
        )
        return list(islice(self.simulation.run(copies, horizon, is_greedy, np.zeros((2, len(copies))), poll), 1))


def _leading(scores: Array, scripts: Scripts) -> Array:
    """The best by each score. Each length of loop has its own, or the first to do well would crowd out the rest."""
    lengths = np.unique(scripts.loop_length)
    places = max(1, len(scripts) // 16 // len(lengths))
    ranked = np.argsort(-scores, axis=1, kind="stable")
    best = [order[scripts.loop_length[order] == length][:places] for order in ranked for length in lengths]
    return np.unique(np.concatenate(best))

"""Simulated rounds of a Sceptic or an algorithm: from states that plays reach, and from states around those."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from verify.games.theorems.invariants.choices import Batch, Chooser, conjuncts, either, evaluate, meets, rows_of
from verify.games.theorems.invariants.templates import Guess, Monomial, Quantity
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import TRUE, Term
from verify.kernel.rounds.induction import Induction
from verify.kernel.rounds.program import N
from verify.search.counterexamples.estimates import DOUBLE, Array, estimate

_PLAYS, _ROUNDS = 900, 20
_LARGEST = 1e12
_CHANCES_TO_REPEAT = [1, 1, 0.8, 0, 0]  # a play that repeats one choice tends to reach an extreme
TOLERANCE = 1e-9  # relative to the size of a polynomial's terms


class Instance(NamedTuple):
    """A Sceptic or an algorithm at fixed sizes, and what its invariants may speak of."""

    induction: Induction
    quantities: list[Quantity]


class Rounds(NamedTuple):
    """Rounds that can be played. `before` and `after` have a row for each, and a column for each quantity."""

    states: Batch
    before: Array
    after: Array


def columns(monomials: Sequence[Monomial], values: Array) -> Array:
    """Each monomial's value, in each row of the quantities' values."""
    return np.column_stack([values[:, list(monomial)].prod(axis=1) for monomial in monomials])


def holds_at(guess: Guess, values: Array) -> Array:
    parts = columns([x for x, _ in guess.coefficients], values) * [float(value) for _, value in guess.coefficients]
    total, slack = parts.sum(axis=1), TOLERANCE * (abs(parts).sum(axis=1) + 1e-3)
    return np.asarray({"<=": total >= -slack, "<": total > 0, "==": abs(total) <= slack}[guess.relation])


class Simulation:
    """Random plays of one instance, whether defended or not, since an invariant must hold in all."""

    def __init__(self, instance: Instance) -> None:
        self.induction, self.quantities = instance
        self.machine = machine = self.induction.machine
        self._chance = np.random.default_rng(0)
        read = terms.variables(x for way in machine.ways for x in (way.is_playable, *way.successor.values()))
        chosen = [x for x in read if x not in machine.opening and x not in machine.parameters]
        self._chooser = Chooser(chosen, self.induction.allowed, self._chance)
        plays = self._plays()
        self.reached = self._rounds(_joined(plays))
        self.around = self._rounds(_joined([self._disturbed(states) for states in plays]))

    def values(self, states: Batch) -> Array:
        return np.column_stack(evaluate([x.term for x in self.quantities], states, len(states[N])))

    def breaks_a_promise(self) -> bool:
        """By far more than rounding explains. Where plays may be undefended, guarantees do not count."""
        induction, states = self.induction, self.reached.states
        promises = [
            *induction.invariants.values(),
            *(induction.guarantees.values() if induction.is_kept is TRUE else ()),
        ]
        parts = [part for promise in promises for part in conjuncts(promise) if part.op in ("le", "lt", "eq")]
        known = estimate(terms.walk(parts), states, DOUBLE)
        return any((known[part].value < -1e-6 - 1e6 * known[part].error).any() for part in parts)

    def _plays(self) -> list[Batch]:
        """The states before each round. A play that cannot go on stays where it is."""
        machine, chance = self.machine, self._chance
        states = Chooser(machine.parameters, machine.admissible, chance).draw({}, _PLAYS)
        states |= dict(zip(machine.opening, evaluate(list(machine.opening.values()), states, _PLAYS), strict=True))
        states = rows_of(states, meets(machine.admissible, states, _PLAYS))
        count = len(states[N])
        repeating = chance.choice(_CHANCES_TO_REPEAT, count)
        history, choices, ways = [states], self._chooser.draw(states, count), self._ways(count)
        for _ in range(_ROUNDS):
            after, is_played = self._advance(states, choices, ways)
            history.append(states := either(is_played, after, states))
            repeats = (chance.random(count) < repeating) & meets(self.induction.allowed, states | choices, count)
            choices = either(repeats, choices, self._chooser.draw(states, count))
            ways = np.where(repeats, ways, self._ways(count))
        return history

    def _ways(self, count: int) -> Array:
        return self._chance.integers(len(self.machine.ways), size=count)

    def _advance(self, states: Batch, choices: Batch, ways: Array) -> tuple[Batch, Array]:
        """The next states, and in which cases the round can be played."""
        after, count, is_played = states, len(ways), np.zeros(len(ways), bool)
        for w, way in enumerate(self.machine.ways):
            values = evaluate(list(way.successor.values()), states | choices, count)
            after = either(ways == w, states | dict(zip(way.successor, values, strict=True)), after)
            is_played |= (ways == w) & meets(way.is_playable, states | choices, count)
        return after, is_played & (abs(np.array(list(after.values()))) < _LARGEST).all(axis=0)

    def _rounds(self, states: Batch) -> Rounds:
        count = len(states[N])
        after, is_played = self._advance(states, self._chooser.draw(states, count), self._ways(count))
        states = rows_of(states, is_played)
        return Rounds(states, self.values(states), self.values(rows_of(after, is_played)))

    def _disturbed(self, states: Batch) -> Batch:
        """Each variable stays, takes its value in another play, moves by a little or a lot, or goes to its limit."""
        chance, count, moved = self._chance, len(states[N]), dict(states)
        kept = self.induction.is_kept
        limits: dict[Term, float] = {kept.args[0]: float(kept.args[1].value)} if kept.op == "le" else {}
        for x in self.machine.opening:
            if x is not N:
                step = chance.normal(size=count) * 10 ** chance.uniform(-1.5, 2, count)
                special = np.full(count, limits[x]) if x in limits else chance.integers(-1, 2, count)
                options = [states[x], states[x], chance.permutation(states[x]), states[x] + step, step, special]
                moved[x] = np.choose(chance.integers(len(options), size=count), options)
        return moved


def _joined(batches: Sequence[Batch]) -> Batch:
    return {x: np.concatenate([batch[x] for batch in batches]) for x in batches[0]}

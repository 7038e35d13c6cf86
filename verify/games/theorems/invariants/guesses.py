"""All the guesses for one spec, the most promising first. Each kind is worked out only once it is asked for."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import product

import numpy as np

from verify.games.theorems.invariants import fitting
from verify.games.theorems.invariants.choices import evaluate, meets, rows_of
from verify.games.theorems.invariants.samples import Instance, Simulation, columns, holds_at
from verify.games.theorems.invariants.templates import Guess, monomials, position_of_rounds, rates, reads_state
from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, Term
from verify.kernel.rounds.induction import Induction
from verify.kernel.rounds.program import N
from verify.search.counterexamples.estimates import Array

_SHARES_KEPT = (1, 7 / 8, 1 / 2)  # of a potential, from one round to the next
_CHEAP = 0.02  # terms in parameters and rounds alone add little to a proof
_DEGREES = (2, 3)
_POTENTIAL_SHARE = 0.4  # of the time left, for the potentials of one promise


class Guesses:
    """Conditions that held in every simulated play. None of them is known to be an invariant."""

    def __init__(self, instances: Sequence[Instance], deadline: float) -> None:
        self._simulations, self._deadline = list(map(Simulation, instances)), deadline
        self._quantities = instances[0].quantities
        self._reached = np.vstack([rows for x in self._simulations for rows in (x.reached.before, x.reached.after)])
        if not len(self._reached):
            raise Undecided("no round could be simulated")
        if any(simulation.breaks_a_promise() for simulation in self._simulations):
            raise Undecided("no invariant can help")
        self._before = np.vstack([rounds.before for x in self._simulations for rounds in (x.reached, x.around)])
        self._after = np.vstack([rounds.after for x in self._simulations for rounds in (x.reached, x.around)])
        self._potentials: dict[tuple[int, int], Guess | None] = {}

    def in_order(self, promise: int | None, is_guarantee: bool) -> Iterator[Guess]:
        """`promise` is the position of the spec's own invariant or guarantee that they should help, if any.

        A guarantee tends to follow from a law that the state obeys, and all else from bounds on the state.
        """
        if not is_guarantee:
            yield from self._kept_bounds
        yield from self.likely(promise)
        yield from self._kept_comparisons
        yield from self._bounds
        yield from self._comparisons

    def likely(self, promise: int | None) -> Iterator[Guess]:
        yield from self._equalities
        if promise is not None:
            yield from self._potentials_for(promise)
        yield from self._kept_bounds

    def _true(self, guesses: Iterable[Guess]) -> list[Guess]:
        return [guess for guess in dict.fromkeys(guesses) if holds_at(guess, self._reached).all()]

    @cached_property
    def _equalities(self) -> list[Guess]:
        return list(fitting.equalities(self._quantities, self._reached))

    @cached_property
    def _bounds(self) -> list[Guess]:
        found = self._true(fitting.bounds(self._quantities, self._reached))
        return sorted(found, key=lambda guess: sum(len(monomial) + 1 for monomial, _ in guess.coefficients))

    @cached_property
    def _comparisons(self) -> list[Guess]:
        return self._true(fitting.comparisons(self._quantities, self._reached))

    @cached_property
    def _kept_bounds(self) -> list[Guess]:
        """Those that every sampled round keeps, each with the help only of those taken before it, or of its mirror."""
        kept: list[Guess] = []
        inside = np.ones(len(self._before), bool)
        before = {guess: holds_at(guess, self._before) for guess in self._bounds}
        after = {guess: holds_at(guess, self._after) for guess in self._bounds}
        for guess in self._bounds * 2:
            mirrors = [x for x in self._bounds if [m for m, _ in x.coefficients] == [m for m, _ in guess.coefficients]]
            for mirror in dict.fromkeys([guess, *mirrors]):
                narrower = inside & before[guess] & before[mirror]
                if not before[guess][inside].all() and (after[guess] & after[mirror])[narrower].all():
                    kept += [x for x in dict.fromkeys([guess, mirror]) if x not in kept]
                    inside = narrower
        return kept

    def _is_inside(self, values: Array) -> Array:
        return reduce(np.logical_and, (holds_at(x, values) for x in self._kept_bounds), np.ones(len(values), bool))

    @cached_property
    def _kept_comparisons(self) -> list[Guess]:
        inside = self._is_inside(self._before)
        before, after = self._before[inside], self._after[inside]
        return [
            guess
            for guess in self._comparisons
            if not (held := holds_at(guess, before)).all() and holds_at(guess, after[held]).all()
        ]

    def _potentials_for(self, promise: int) -> Iterator[Guess]:
        compared = [_comparisons_in(promises_of(x.induction)[promise]) for x in self._simulations]
        for position, at_each_size in enumerate(zip(*compared, strict=False)):
            if (promise, position) not in self._potentials:
                self._potentials[promise, position] = self._potential(at_each_size)
            if guess := self._potentials[promise, position]:
                yield guess

    def _potential(self, comparisons: Sequence[Term]) -> Guess | None:
        """One that implies the comparison, which is given for each simulation."""
        from verify.games.theorems.invariants.potentials import Program  # scipy is slow to import

        deadline = time.monotonic() + (self._deadline - time.monotonic()) * _POTENTIAL_SHARE
        inside = self._is_inside(self._before)
        rounds = position_of_rounds(self._quantities)
        openings = np.unique(self._reached[self._reached[:, rounds] == 0], axis=0)
        aims = [self._aim(margins) for margins in zip(*map(_margins, comparisons), strict=False)]
        for degree, share, (values, margin) in product(_DEGREES, _SHARES_KEPT, aims):
            if time.monotonic() > deadline:
                break
            template = list(dict.fromkeys([*monomials(self._quantities, degree), *rates(self._quantities)]))
            steps = columns(template, self._after[inside]) - share * columns(template, self._before[inside])
            starts = columns(template, openings)
            if share == 1:  # such a potential is strongest if it starts at exactly 0
                starts = np.vstack([starts, -starts])
            rows = np.vstack([starts, steps, -columns(template, values)])
            least = np.concatenate([np.zeros(len(starts) + len(steps)), -margin])
            costs = {x: (1 + len(x)) * (1 if reads_state(x, self._quantities) else _CHEAP) for x in template}
            if guess := Program(costs, rows, least, deadline).simple_solution():
                return guess
        return None

    def _aim(self, margins: Sequence[Term]) -> tuple[Array, Array]:
        """The quantities and the margin, in the sampled states where a promise has to hold."""
        values, amounts = [], []
        for simulation, margin in zip(self._simulations, margins, strict=True):
            states, before, _ = simulation.around
            matters = terms.and_(simulation.induction.is_kept, terms.defined(margin))
            rows = meets(matters, states, len(before)) & self._is_inside(before)
            [amount] = evaluate([margin], rows_of(states, rows), int(rows.sum()))
            values.append(before[rows][np.isfinite(amount)])
            amounts.append(amount[np.isfinite(amount)])
        return np.vstack(values), np.concatenate(amounts)


def promises_of(induction: Induction) -> list[Term]:
    return [*induction.invariants.values(), *induction.guarantees.values()]


def _comparisons_in(promise: Term) -> list[Term]:
    parts = terms.walk([promise], lambda term: term.args if term.op in ("and", "or") else ())
    return [part for part in parts if part.op in ("le", "lt")]


def _margins(comparison: Term) -> list[Term]:
    """Multiples of the room that the comparison has. One of them may be a polynomial where the room itself is not."""
    low, high = comparison.args
    inner = terms.walk([comparison])
    divisor = reduce(terms.mul, dict.fromkeys(x.args[1] for x in inner if x.op == "div"), ONE)
    room, played = terms.mul(divisor, terms.sub(high, low)), terms.sub(N, ONE)
    found = [room, terms.mul(played, room)]
    if any(x.op in ("sqrt", "ite") for x in inner):
        found.insert(0, terms.mul(terms.mul(divisor, room), terms.add(high, low)))
    return found

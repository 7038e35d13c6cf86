"""Induction over rounds: what must be proved for a condition to hold at every horizon."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.declarations import Sizes
from verify.kernel.formulas.terms import FALSE, ONE, TRUE, Term, and_, not_, or_
from verify.kernel.proof.obligations import AnySizes, Obligation
from verify.kernel.rounds.machine import Machine
from verify.kernel.rounds.program import N


class Induction(ABC):
    """The obligations of one Sceptic or algorithm, at one choice of its listed sizes.

    An invariant holds in every state that a play reaches. A guarantee holds in every state that a defended play
    reaches, and no invariant may assume it.
    """

    machine: Machine
    sizes: Sizes
    allowed: Term  # of a round's choices
    any_round: Term  # all that is known in a round, without the invariants
    invariants: dict[str, Term]
    guarantees: dict[str, Term]
    obligations: list[Obligation]
    is_kept: Term = TRUE  # holds in every state that a defended play reaches

    def __init__(self, prefix: str, least_sizes: Mapping[str, int]) -> None:
        self.prefix, self.least_sizes = prefix, least_sizes  # of the sizes that are left open
        self.violations: dict[str, Term] = {}  # what goes wrong at the end of a witness's play
        self.of_state: dict[str, Term] = {}  # other premises, which hold in every state that is reached
        self.of_round: dict[str, Term] = {}  # and those that hold once the round's choices are allowed

    @abstractmethod
    def at(self, sizes: Sizes) -> "Induction":
        """The same, unrolled at these values of the open sizes. Its obligations keep their names."""

    def defence(self, way: int) -> Term:
        """What is known of a defended round."""
        return TRUE

    def is_defined(self, way: int) -> Term:
        """A condition under which an allowed round can be played."""
        return self.machine.ways[way].is_playable

    def for_any_size(self, obligation: Obligation) -> Obligation:
        if not self.least_sizes:
            return obligation
        return replace(obligation, any_sizes=AnySizes(self.least_sizes, partial(self._unrolled, obligation.name)))

    def _unrolled(self, name: str, sizes: Sizes) -> Obligation:
        return next(obligation for obligation in self.at(sizes).obligations if obligation.name == name)

    def in_every_round(self, name: str, violation: Term, at_opening: Term = FALSE) -> Obligation:
        name, machine = self.prefix + name, self.machine
        self.violations[name] = or_(at_opening, and_(self.allowed, violation))
        premises = self.invariants | self.of_state | self.of_round
        base, replay = and_(machine.admissible, at_opening), machine.replayer(self.violations[name])
        return Obligation(name, and_(self.any_round, violation), premises, base, replay)

    def promises(self) -> list[Obligation]:
        """The obligations of the invariants and the guarantees."""
        found = [self._by_induction(name, condition, False) for name, condition in self.invariants.items()]
        return found + [self._by_induction(name, condition, True) for name, condition in self.guarantees.items()]

    def _by_induction(self, name: str, condition: Term, is_defended: bool) -> Obligation:
        machine, afters = self.machine, [sums.assigning(way.successor) for way in self.machine.ways]
        self.violations[name] = not_(condition)
        base = and_(machine.admissible, not_(sums.assigning(machine.opening)(condition)))
        steps = [
            and_(way.is_playable, self.defence(w) if is_defended else TRUE, not_(afters[w](condition)))
            for w, way in enumerate(machine.ways)
        ]
        premises = {other: x for other, x in self.invariants.items() if other != name}
        if is_defended:  # an invariant holds after the round too, whichever way it goes
            for other, x in self.invariants.items():
                premises[other] = and_(x, *(or_(not_(self.is_defined(w)), after(x)) for w, after in enumerate(afters)))
            premises |= {other: x for other, x in self.guarantees.items() if other != name}
        return Obligation(
            name,
            and_(self.any_round, condition, or_(*steps)),
            premises | self.of_state | self.of_round,
            base,
            machine.replayer(not_(condition), is_defended),
            outright=self._outright(name, condition) if is_defended else None,
        )

    def _outright(self, name: str, guarantee: Term) -> Obligation:
        """A guarantee needs no induction of its own if it follows from the invariants."""
        any_state = and_(self.machine.admissible, numbering([guarantee, *self.invariants.values()]), self.is_kept)
        return Obligation(name, and_(any_state, not_(guarantee)), self.invariants | self.of_state)


def numbering(formulas: Sequence[Term]) -> Term:
    """That n is whole is said only where it can matter, since it makes the arithmetic harder."""
    matters = any(term.op in ("floor", "eq", "ite") for term in sums.dependents_inside(formulas, [N.value]))
    return and_(terms.le(ONE, N), terms.eq(terms.floor(N), N) if matters else TRUE)


def defined_throughout(values: Iterable[Term]) -> Term:
    """That these values are defined, at each of their private indices."""
    return sums.at_every_index(terms.defined(*values))

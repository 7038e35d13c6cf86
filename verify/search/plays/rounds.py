"""One round of a machine, with all that is chosen in it as unknowns, the way that it goes among them."""

from typing import NamedTuple

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.obligations import Point
from verify.kernel.rounds.machine import SPENT, Machine

WAY = terms.var("way#")


class Round(NamedTuple):
    """What is chosen in one round."""

    choice: Point  # the inputs, and a Sceptic's forecast
    way: int  # a Sceptic's outcome, if its outcomes have names


class Play(NamedTuple):
    """A play from the opening state, and the choices that follow it."""

    parameters: Point
    rounds: tuple[Round, ...]
    then: Point


class AnyRound:
    """A round as formulas in the state, the parameters, what is chosen, and WAY."""

    def __init__(self, machine: Machine, is_defended: bool) -> None:
        self.playable, self.successor = terms.FALSE, dict[Term, Term]()
        for number, way in enumerate(machine.ways):
            happens = terms.eq(WAY, terms.const(number)) if len(machine.ways) > 1 else terms.TRUE
            can_play = terms.and_(way.is_playable, way.is_accepted if is_defended else terms.TRUE)
            self.playable = terms.or_(self.playable, terms.and_(happens, can_play))
            values = {**way.successor, SPENT: terms.add(SPENT, way.charge) if is_defended else SPENT}
            self.successor = {x: terms.ite(happens, new, self.successor.get(x, new)) for x, new in values.items()}
        self.opening = machine.opening | {SPENT: terms.ZERO}
        last = terms.const(len(machine.ways) - 1)
        self.is_a_way = terms.and_(terms.le(terms.ZERO, WAY), terms.le(WAY, last), terms.eq(WAY, terms.floor(WAY)))

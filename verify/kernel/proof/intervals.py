"""Evidence by enclosure: the facts' box is bisected until on each cell some fact is surely false."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

from verify.kernel import fields
from verify.kernel.algebraic.roots import precision
from verify.kernel.errors import FalseRecord, Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.balls import Ball, evaluator
from verify.kernel.proof.goals import Goal, fact_at, sides

_BITS = 256


class Interval(NamedTuple):
    """The numbers from low to high, both included."""

    low: Rational
    high: Rational


Box: TypeAlias = dict[Term, Interval]


def box_of(goal: Goal) -> Box:
    """The variables that facts of the form constant <= x and x <= constant (or <) bound on both sides."""
    lows: dict[Term, Rational] = {}
    highs: dict[Term, Rational] = {}
    for fact in goal:
        if ordered := sides(fact):
            left, right = ordered
            if left.op == "const" and right.op == "var":
                lows[right] = max(left.value, lows.get(right, left.value))
            if left.op == "var" and right.op == "const":
                highs[left] = min(right.value, highs.get(left, right.value))
    return {x: Interval(low, highs[x]) for x, low in lows.items() if x in highs}


def bisected(box: Box, x: Term) -> list[Box]:
    """The lower and the upper half of the box, along x."""
    low, high = box[x]
    middle = (low + high) / 2
    return [box | {x: Interval(low, middle)}, box | {x: Interval(middle, high)}]


def excluder(fact: Term) -> Callable[[Box], bool]:
    """A test of whether the fact is surely false all over a box."""
    evaluate = evaluator([fact], _BITS)

    def excludes(box: Box) -> bool:
        with precision():
            balls = {x: Ball.spanning(*ends) for x, ends in box.items()}
        try:
            return not evaluate(balls)[0]
        except Undecided:
            return False

    return excludes


def require_no_cell(goal: Goal, subdivision: object) -> None:
    """Follow the subdivision, depth first: a step names a variable to bisect, or the position of a false fact."""
    cells, excludes = [box_of(goal)], cache(excluder)
    for step in fields.sequence(subdivision):
        if not cells:
            raise FalseRecord("more steps than cells")
        box = cells.pop()
        if isinstance(step, str) and terms.var(step) in box:
            cells += reversed(bisected(box, terms.var(step)))
        elif not excludes(fact_at(goal, step))(box):
            raise FalseRecord("the fact may be true on its cell")
    if cells:
        raise FalseRecord("a cell is left over")

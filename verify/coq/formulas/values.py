"""What a formula's value is as a number, a condition or a list. The kernel has read it already, so the kinds fit."""

from collections.abc import Callable

from verify.coq.errors import Unsupported
from verify.coq.formulas.bridge import term_of
from verify.coq.formulas.tree import ONE, ZERO, Family, Loop, Outcomes, Position, Value, Written, apply
from verify.kernel.formulas.terms import Term


class MustUnroll(Exception):
    """A loop of fixed length cannot stay one formula, because something needs the value of its index."""

    def __init__(self, loops: set[Loop]) -> None:
        self.loops = loops


def single(value: Value) -> Written:
    if isinstance(value, Outcomes):
        return single(entries(value)[1])
    if not isinstance(value, Written):
        raise Unsupported("a constant test chooses between values of different kinds")
    return value


def number(value: Value) -> Written:
    """A condition counts as 1 or 0."""
    found = single(value)
    return apply("ite", found, ONE, ZERO) if found.is_condition else found


def condition(value: Value) -> Written:
    """A number is true unless it is 0."""
    found = single(value)
    return found if found.is_condition else apply("<>", found, ZERO)


def listlike(value: Value) -> Value:
    return value.entries if isinstance(value, Outcomes) else value


def entries(value: Value) -> list[Value]:
    value = listlike(value)
    if isinstance(value, Family) and value.size.op == "const":
        return [value.at(i) for i in range(int(value.size.value))]
    if not isinstance(value, list):
        raise Unsupported("a constant test chooses between values of different kinds")
    return value


def family(size: Term, at: Callable[[Position], Value]) -> Value:
    """The list with these entries: one formula of the index if it can be, and otherwise each entry by itself."""
    loop = Loop(size)
    try:
        at(loop)
    except MustUnroll as error:
        if loop not in error.loops:
            raise
        return entries(Family(size, at))
    return Family(size, at)


def settled(formula: Written) -> Term:
    """The kernel's term, for a place where it matters whether that is a constant."""
    if loops := {x for x in formula.free if isinstance(x, Loop) and x.is_fixed}:
        raise MustUnroll(loops)
    return term_of(formula)

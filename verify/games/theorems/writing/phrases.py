"""Formulas and lists of them, as pieces of a sentence."""

from collections.abc import Sequence

from verify.games.theorems.writing.notation import Notation
from verify.kernel.formulas.terms import Term
from verify.results.prose import Line, Math

MOST_LISTED = 10
_LONGEST_INLINE = 40
_TOO_LONG = "[a formula too long to show]"


def shown(formula: str | None, is_displayed: bool = False) -> str | Math:
    """A short formula stays in its sentence, even if it may be displayed."""
    return Math(formula, is_displayed and len(formula) > _LONGEST_INLINE) if formula else _TOO_LONG


def joined(items: Sequence[Line]) -> Line:
    """With commas, and "and" before the last."""
    pieces: list[str | Math] = []
    for position, item in enumerate(items):
        if position:
            pieces.append(" and " if position == len(items) - 1 else ", ")
        pieces += item
    return pieces


def listed(notation: Notation, facts: Sequence[Term], is_displayed: bool = False) -> Line:
    """The first few that can be read."""
    formulas = notation.formulas(facts[: 2 * MOST_LISTED])
    readable = list(dict.fromkeys(filter(None, formulas)))[:MOST_LISTED]
    is_whole = len(facts) <= 2 * MOST_LISTED and set(readable) == set(formulas)
    more = [] if is_whole else [["other facts" if readable else _TOO_LONG]]
    return joined([*([shown(formula, is_displayed)] for formula in readable), *more])

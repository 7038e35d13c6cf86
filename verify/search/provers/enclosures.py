"""Finds the bisections of a box for the rule `intervals`."""

from collections.abc import Callable, Mapping

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof import intervals

_DEPTH_FOR_A_VARIABLE = 40


def subdivision(
    facts: Mapping[int, Term], box: intervals.Box, most_cells: int, check: Callable[[], None] = lambda: None
) -> list[object] | None:
    """On each cell one of the facts, which are listed by position, is surely false."""
    bounded = {i: fact for i, fact in facts.items() if box.keys() >= set(terms.variables([fact]))}
    tests = {i: intervals.excluder(fact) for i, fact in bounded.items()}
    moving = terms.variables(bounded.values())
    found: list[object] = []
    cells = [(box, 0)]
    while cells:
        check()
        cell, depth = cells.pop()
        if (false := next((i for i, excludes in tests.items() if excludes(cell)), None)) is not None:
            found.append(false)
        elif depth >= _DEPTH_FOR_A_VARIABLE * len(moving) or len(found) > 2 * most_cells:
            return None
        else:
            found.append((x := moving[depth % len(moving)]).value)
            cells += [(half, depth + 1) for half in reversed(intervals.bisected(cell, x))]
    return found

"""Tests whether a claim that is false at the worst end of the range may still hold further in.

If the claim only gets easier toward that end, its counterexample there serves for every value of the constant.
"""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

from gmpy2 import mpq

from verify.games.theorems.best.goal import Goal
from verify.kernel.algebraic.roots import precision
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import MAX_PLAYED_DIGITS, read_number
from verify.kernel.exact.ordered import Number
from verify.kernel.formulas import terms
from verify.kernel.proof.balls import Ball, evaluator
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.results.section import Theorem

_BITS = 256
_MOST_CELLS = 400


def has_escape(goal: Goal, refuted: Theorem) -> bool:
    """Whether some value inside the range is found at which the lemma's counterexample is not sure to be one."""
    try:
        fails_at = _counterexample_test(goal, refuted)
    except BadInput:
        return True
    cells = deque([(goal.low, goal.high)])
    for _ in range(_MOST_CELLS):
        if not cells:
            break
        low, high = cells.popleft()
        if not fails_at(middle := (low + high) / 2):
            return True
        with precision(_BITS):
            whole_cell = Ball.spanning(low, high)
        if not fails_at(whole_cell):
            cells += [(low, middle), (middle, high)]
    return False


def _counterexample_test(goal: Goal, refuted: Theorem) -> Callable[[Number], bool]:
    """Whether the witness surely refutes the lemma, at a value of the constant or at all those in a ball."""
    entry = next(x for x in refuted.obligations if x["verdict"] == "refuted")
    statement, witness = goal.statement(refuted.body), entry["witness"]
    if not all(isinstance(value, str) for value in witness.values()):
        raise BadInput("the witness is irrational")
    obligations = lemma_obligations(statement | {"variables": [*statement["variables"], goal.name]})
    obligation = next(x for x in obligations if x.name == entry["name"])
    failure = (obligation.any_sizes.at(entry["sizes"]) if obligation.any_sizes else obligation).failure
    point = dict.fromkeys(terms.variables([failure]), mpq(0))  # at one value, the lemma may not read them all
    point |= {terms.var(name): read_number(value, MAX_PLAYED_DIGITS) for name, value in witness.items()}
    evaluate = evaluator([failure], _BITS)

    def fails_at(value: Number) -> bool:
        with suppress(Undecided):
            return bool(evaluate(point | {terms.var(goal.name): value})[0])
        return False

    return fails_at

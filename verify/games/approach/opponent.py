"""The opponent's moves, where a table gives them."""

from collections.abc import Iterator

from gmpy2 import mpq

from verify.kernel.exact.numbers import GRID, Rational
from verify.tables import Table


def opponent_moves(table: Table) -> Iterator[tuple[int, list[Rational]]]:
    """Each row's line and mixed action."""
    return ((line, [mpq(x, GRID) for x in facts.inputs]) for batch in table.batches() for line, facts, _ in batch)

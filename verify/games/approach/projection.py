"""The exact nearest point of a polyhedron, by the criss-cross method on its optimality conditions."""

from collections.abc import Sequence
from operator import mul

from gmpy2 import mpq

from verify.kernel.approach.games import VectorGame
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import Rational
from verify.search.lp.pivoting import pivot


class Projector:
    """Finds multipliers >= 0 with room = gram·multipliers + room at 0 >= 0, and one of each pair 0.

    The tableau is kept from round to round, where the same faces usually stay active. Redundant rows, flat
    targets and unbounded ones need no special care, since the Gram matrix is semidefinite.
    """

    def __init__(self, game: VectorGame) -> None:
        self.size = len(game.bounds)
        nonzero = [[(k, c) for k, c in enumerate(normal) if c] for normal in game.normals]
        self.target = list(zip(nonzero, game.bounds, strict=True))
        self.rows = [
            [mpq(i == j) for j in range(self.size)] + [-sum(map(mul, a, b)) for b in game.normals] + [mpq(0)]
            for i, a in enumerate(game.normals)
        ]
        self.is_active = [False] * self.size  # row i holds multiplier i if so, and room i if not

    def multipliers(self, total: Sequence[Rational], t: int) -> list[Rational]:
        room = [t * bound - sum([c * total[k] for k, c in entries]) for entries, bound in self.target]
        if min(room) >= 0:
            return [mpq(0)] * self.size
        rows = self.rows
        for row in rows:
            row[-1] = sum(map(mul, row, room))
        while (i := next((i for i, row in enumerate(rows) if row[-1] < 0), None)) is not None:
            if rows[i][self._outside(i)]:
                pivot(rows, rows[i], self._outside(i))
            else:
                j = next((j for j in range(self.size) if rows[i][self._outside(j)] < 0), None)
                if j is None:
                    raise BadInput("target: it is empty, since no point meets all its rows")
                pivot(rows, rows[i], self._outside(j))
                pivot(rows, rows[j], self._outside(i))
                rows[i], rows[j] = rows[j], rows[i]
                self.is_active[j] ^= True
            self.is_active[i] ^= True
        return [row[-1] if is_active else mpq(0) for row, is_active in zip(rows, self.is_active, strict=True)]

    def _outside(self, i: int) -> int:
        """The column of the pair's variable that is not in the basis."""
        return i if self.is_active[i] else self.size + i

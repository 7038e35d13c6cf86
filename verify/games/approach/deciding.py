"""Decides a target by cutting the opponent's simplex into cells: each gets replies, or yields a q with none."""

import heapq
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, combinations_with_replacement, count
from typing import Any

from gmpy2 import mpq

from verify.kernel.approach.games import Matrix
from verify.kernel.approach.replies import Cell, split, whole_simplex
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.matrices import means
from verify.search import lp
from verify.search.matrix_games import optimal_strategies
from verify.search.simple_fractions import simplest_between

_ASCENTS = 4
Split = tuple[int, int, Rational]


class NoReply(Exception):
    """A mixed q against which every payoff is outside the target, and the multipliers that show it."""

    def __init__(self, q: Sequence[Rational], multipliers: Sequence[Rational]) -> None:
        super().__init__()
        self.q, self.multipliers = q, multipliers


@dataclass
class _Node:
    """A cell, the certificate's step for it, and the cells that it is split into."""

    cell: Cell
    step: Any = None
    children: list["_Node"] = field(default_factory=list)


class ReplySearch:
    """The search for a subdivision with replies that keep the payoff in the target."""

    def __init__(self, excess: Sequence[Matrix], deadline: float) -> None:
        self.excess, self.deadline = excess, deadline
        self.ours, self.theirs = len(excess[0]), len(excess[0][0])
        self.margins: dict[tuple[Rational, ...], tuple[Rational, list[Rational]]] = {}

    def subdivision(self) -> list[Any]:
        """Raises NoReply, or Undecided. The cell that comes nearest to having no reply is split first."""
        root, order = _Node(whole_simplex(self.theirs)), count()
        queue = [(mpq(0), next(order), root)]
        while queue:
            if time.monotonic() > self.deadline:
                raise Undecided("the time ran out")
            node = heapq.heappop(queue)[2]
            if replies := self._pure_reply(node.cell) or self._replies(node.cell):
                node.step = {"replies": [list(map(str, reply)) for reply in replies]}
                continue
            self._ascend(_centre(node.cell))
            i, j, share = self._along_best_replies(node.cell) or _longest_edge(node.cell)
            node.step, node.children = [i, j, str(share)], list(map(_Node, split(node.cell, i, j, share)))
            for child in node.children:
                nearest = max(self._margin(q)[0] for q in [*child.cell, _centre(child.cell)])
                heapq.heappush(queue, (-nearest, next(order), child))
        steps, pending = [], [root]
        while pending:
            steps.append((node := pending.pop()).step)
            pending += reversed(node.children)
        return steps

    def _at(self, q: Sequence[Rational]) -> Matrix:
        """[our action][row of the target]"""
        return [list(row) for row in zip(*(means(q, matrix) for matrix in self.excess), strict=True)]

    def _margin(self, q: Sequence[Rational]) -> tuple[Rational, list[Rational]]:
        """How far the best reply to q is outside the target, and the multipliers that show it."""
        if tuple(q) not in self.margins:
            multipliers = optimal_strategies(table := self._at(q))[1]
            self.margins[tuple(q)] = min(means(multipliers, table)), multipliers
        margin, multipliers = self.margins[tuple(q)]
        if margin > 0:
            raise NoReply(q, multipliers)
        return margin, multipliers

    def _ascend(self, q: Sequence[Rational]) -> None:
        """Take the best half-space against q, then the best q against that half-space, and so on."""
        for _ in range(_ASCENTS if len(self.margins) < 200 else 0):
            multipliers = self._margin(q)[1]
            mixed = [means(multipliers, zip(*rows, strict=True)) for rows in zip(*self.excess, strict=True)]
            q = optimal_strategies(mixed)[1]
        self._margin(q)

    def _pure_reply(self, cell: Cell) -> list[list[Rational]] | None:
        tables = [self._at(corner) for corner in cell]
        action = next((i for i in range(self.ours) if all(max(table[i]) <= 0 for table in tables)), None)
        return None if action is None else [[mpq(i == action) for i in range(self.ours)]] * self.theirs

    def _replies(self, cell: Cell) -> list[Sequence[Rational]] | None:
        """The program minimises the worst excess. It always has a solution, so floats can find the exact one."""
        ours, tables = self.ours, [self._at(corner) for corner in cell]
        worst = ours * self.theirs  # the last column
        rows = [{v * ours + i: mpq(1) for i in range(ours)} for v in range(self.theirs)]
        for v, w in combinations_with_replacement(range(self.theirs), 2):
            for r in range(len(self.excess)):
                row = {a * ours + i: tables[b][i][r] for a, b in ((v, w), (w, v)) for i in range(ours)}
                rows.append({column: x for column, x in row.items() if x} | {worst: mpq(-1)})
        bounds = [1] * self.theirs + [0] * (len(rows) - self.theirs)
        x = lp.solve(lp.Program([0] * worst + [-1], rows, bounds, self.theirs), self.deadline).x
        return None if x[worst] else [x[v * ours : (v + 1) * ours] for v in range(self.theirs)]

    def _along_best_replies(self, cell: Cell) -> Split | None:
        """With no room to spare, cells must follow the edges of the region that one action serves."""
        centre = _centre(cell)
        serving = [i for i, row in enumerate(self._at(centre)) if max(row) <= 0]
        if not serving or self._margin(centre)[0] < 0:
            return None
        for values in zip(*(self._at(corner)[serving[0]] for corner in cell), strict=True):
            if min(values) < 0 < max(values):
                return values.index(max(values)), values.index(min(values)), min(values) / (min(values) - max(values))
        return None


def _centre(cell: Cell) -> list[Rational]:
    return [sum(column) / len(cell) for column in zip(*cell, strict=True)]


def _longest_edge(cell: Cell) -> Split:
    """Near its middle, where one probability is a simple fraction: a tight q usually is."""
    i, j = max(
        combinations(range(len(cell)), 2),
        key=lambda e: sum((a - b) ** 2 for a, b in zip(cell[e[0]], cell[e[1]], strict=True)),
    )
    a, b = max(zip(cell[i], cell[j], strict=True), key=lambda pair: abs(pair[0] - pair[1]))
    return i, j, (simplest_between(*sorted([(4 * a + b) / 5, (a + 4 * b) / 5])) - b) / (a - b)

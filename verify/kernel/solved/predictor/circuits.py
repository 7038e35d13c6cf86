"""Problems, circuits, and the enumeration of all small circuits. A wire is its truth table, one bit per word."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations_with_replacement, permutations
from typing import NamedTuple

from gmpy2 import lcm, mpq

from verify.kernel.exact.numbers import Rational

MAX_WORK = 40_000_000
_TRIPLE_WORK = 12


class Problem(NamedTuple):
    """By word, in lexicographic order."""

    truth: Sequence[int]
    weights: Sequence[Rational]

    def mean(self, values: Sequence[Rational]) -> Rational:
        return sum((weight * value for weight, value in zip(self.weights, values, strict=True)), mpq(0))

    def error(self, values: Sequence[Rational]) -> Rational:
        return self.mean([(value - chi) ** 2 for value, chi in zip(values, self.truth, strict=True)])


class Circuit(NamedTuple):
    """Wires are 0, 1, the word's bits from the left, then the gates. It says min(1, o₀ + o₁/2 + o₂/4)."""

    gates: tuple[tuple[int, int], ...]
    outputs: tuple[int, ...]

    def values(self, words: int) -> list[Rational]:
        wires = free_wires(words)
        for a, b in self.gates:
            wires.append(wires[1] ^ (wires[a] & wires[b]))
        quarters = (sum((wires[o] >> word & 1) << 2 - i for i, o in enumerate(self.outputs)) for word in range(words))
        return [mpq(min(4, quarter), 4) for quarter in quarters]


def free_wires(words: int) -> list[int]:
    places = reversed(range(words.bit_length() - 1))
    return [0, (1 << words) - 1, *(sum((word >> place & 1) << word for word in range(words)) for place in places)]


def _scorer(problem: Problem) -> Callable[[int, int, int], int]:
    """In proportion to the error of three output wires."""
    scale = lcm(*(weight.denominator for weight in problem.weights))

    def cost_of(quarters: int) -> Callable[[int], int]:
        costs = [int(weight * scale) * (quarters - 4 * chi) ** 2 for chi, weight in zip(*problem, strict=True)]
        return cache(lambda mask: sum([cost for word, cost in enumerate(costs) if mask >> word & 1]))

    zero, one, two, three, four = map(cost_of, range(5))
    every = (1 << len(problem.truth)) - 1

    def score(a: int, b: int, c: int) -> int:
        high, low = b & ~a, every & ~(a | b)
        return four(a) + three(high & c) + two(high & ~c) + one(low & c) + zero(low & ~c)

    return score


def best_circuits(problem: Problem, size: int) -> Iterator[Circuit]:
    """An optimal circuit of at most 0, 1, ... gates. It stops short of `size` if the work passes its budget.

    Circuits with the same set of wires are alike, a gate that repeats a wire is useless, and an improvement
    must read the last gate of some ordering of its gates. Each triple of wires is scored once.
    """
    score, start = _scorer(problem), free_wires(len(problem.truth))
    least, outputs = min((score(*(start[i] for i in x)), x) for y in _triples(len(start)) for x in permutations(y))
    best, every, work = Circuit((), outputs), start[1], 0
    layer = {frozenset(start): (start, best.gates)}
    numbers: dict[int, int] = {}
    scored: dict[tuple[int, int], int] = {}  # two wires -> the numbers of the third ones, as a mask
    yield best
    for gates_left in reversed(range(size)):
        following = {}
        for members, (wires, gates) in layer.items() if least else ():
            pairs = combinations_with_replacement(range(1, len(wires)), 2)
            fresh = {every ^ (wires[a] & wires[b]): (a, b) for a, b in pairs}
            bits = [1 << numbers.setdefault(wire, len(numbers)) for wire in wires]
            present = sum(bits)
            work += len(fresh) * len(wires) * (1 + len(numbers) // 2_000)
            for new in fresh.keys() - members:
                grown, own = [*wires, new], 1 << numbers.setdefault(new, len(numbers))
                if gates_left:
                    following[members | {new}] = grown, (*gates, fresh[new])
                for second in grown:
                    seen = scored.get((new, second), 0)
                    if unseen := (present | own) & ~seen:
                        scored[new, second] = seen | unseen
                        for third in (wire for wire, bit in zip(grown, [*bits, own], strict=True) if unseen & bit):
                            work += _TRIPLE_WORK
                            for triple in ((new, second, third), (second, new, third), (second, third, new)):
                                if (error := score(*triple)) < least:
                                    least, best = error, Circuit((*gates, fresh[new]), tuple(map(grown.index, triple)))
            if work > MAX_WORK:
                return
        layer = following
        yield best


def _triples(count: int) -> Iterator[tuple[int, ...]]:
    return combinations_with_replacement(range(count), 3)

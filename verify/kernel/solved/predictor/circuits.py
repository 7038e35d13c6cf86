"""Problems, circuits, and the enumeration of all small circuits. A wire is its truth table, one bit per word."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from gmpy2 import lcm, mpq

from verify.kernel.exact.numbers import Rational

MAX_WORK = 40_000_000
_TRIPLE_WORK = 12


class Problem(NamedTuple):
    """A language and a distribution on words. Each has an entry for every word, in lexicographic order."""

    truth: Sequence[int]
    weights: Sequence[Rational]

    def mean(self, values: Sequence[Rational]) -> Rational:
        return sum((weight * value for weight, value in zip(self.weights, values, strict=True)), mpq(0))

    def error(self, values: Sequence[Rational]) -> Rational:
        """The Brier error of a forecast for each word."""
        return self.mean([(value - chi) ** 2 for value, chi in zip(values, self.truth, strict=True)])


class Circuit(NamedTuple):
    """A circuit of NAND gates, whose three outputs give the forecast min(1, o₀ + o₁/2 + o₂/4).

    The wires are numbered: 0, 1, the word's bits from the left, then the gates.
    """

    gates: tuple[tuple[int, int], ...]
    outputs: tuple[int, ...]

    def values(self, words: int) -> list[Rational]:
        """The circuit's forecast for each word."""
        wires = free_wires(words)
        for a, b in self.gates:
            wires.append(wires[1] ^ (wires[a] & wires[b]))
        ones, halves, quarters = (wires[output] for output in self.outputs)

        def forecast(word: int) -> Rational:
            in_quarters = 4 * (ones >> word & 1) + 2 * (halves >> word & 1) + (quarters >> word & 1)
            return mpq(min(4, in_quarters), 4)

        return [forecast(word) for word in range(words)]


def free_wires(words: int) -> list[int]:
    """The wires that need no gate: 0, 1, and the word's bits from the left."""
    places = reversed(range(words.bit_length() - 1))
    return [0, (1 << words) - 1, *(sum((word >> place & 1) << word for word in range(words)) for place in places)]


def _scorer(problem: Problem) -> Callable[[int, int, int], int]:
    """A function of the three output wires that is in proportion to their error."""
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
    least, outputs = min(
        (score(*(start[i] for i in outputs)), outputs) for outputs in product(range(len(start)), repeat=3)
    )
    best, work = Circuit((), outputs), 0
    layer = {frozenset(start): (start, best.gates)}  # for each set of wires: their order, and the gates that make them
    numbers: dict[int, int] = {}  # of the wires, in the order in which they were met
    scored: dict[tuple[int, int], int] = {}  # two wires -> the numbers of the third ones, as a mask
    yield best
    for gates_left in reversed(range(size)):
        following = {}
        for members, (wires, gates) in layer.items() if least else ():
            next_gates = _next_gates(wires)
            bits = [1 << numbers.setdefault(wire, len(numbers)) for wire in wires]
            present = sum(bits)
            work += len(next_gates) * len(wires) * (1 + len(numbers) // 2_000)
            for new in next_gates.keys() - members:
                grown = [*wires, new]
                new_bit = 1 << numbers.setdefault(new, len(numbers))
                if gates_left:
                    following[members | {new}] = grown, (*gates, next_gates[new])
                for second in grown:
                    seen = scored.get((new, second), 0)
                    unseen = (present | new_bit) & ~seen
                    if not unseen:
                        continue
                    scored[new, second] = seen | unseen
                    thirds = [wire for wire, bit in zip(grown, [*bits, new_bit], strict=True) if unseen & bit]
                    work += _TRIPLE_WORK * len(thirds)
                    for third in thirds:
                        for triple in ((new, second, third), (second, new, third), (second, third, new)):
                            if (error := score(*triple)) < least:
                                least = error
                                best = Circuit((*gates, next_gates[new]), tuple(map(grown.index, triple)))
            if work > MAX_WORK:
                return
        layer = following
        yield best


def _next_gates(wires: list[int]) -> dict[int, tuple[int, int]]:
    """Each wire that one more gate can make, and the positions of that gate's inputs."""
    all_ones = wires[1]
    pairs = combinations_with_replacement(range(1, len(wires)), 2)
    return {all_ones ^ (wires[a] & wires[b]): (a, b) for a, b in pairs}

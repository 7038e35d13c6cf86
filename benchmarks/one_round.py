"""`verify.defend` on generated Sceptics of three sorts."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from timing import Run, figure, paragraph, table

import verify

Stakes = Callable[[Sequence[Fraction]], list[Fraction]]
SLACK = Fraction(1, 10**6)
SIZES = (2, 3, 5, 8, 12)


def small(chance: random.Random) -> Fraction:
    return Fraction(chance.randint(-100, 100), 100)


def smooth(chance: random.Random, size: int) -> Stakes:
    """Each stake is a quadratic in three of the probabilities."""
    shapes = [([small(chance) for _ in range(4)], chance.choices(range(size), k=3)) for _ in range(size)]
    return lambda p: [
        a + (b - 1) * p[w] + c * p[i] + d * p[j] * p[k] for w, ((a, b, c, d), (i, j, k)) in enumerate(shapes)
    ]


def keyed(chance: random.Random, size: int, key: Callable[[Sequence[Fraction]], object]) -> Stakes:
    table: dict[object, list[Fraction]] = {}

    def stakes(p: Sequence[Fraction]) -> list[Fraction]:
        if (place := key(p)) not in table:
            table[place] = [small(chance) for _ in range(size)]
        return table[place]

    return stakes


SORTS: dict[str, Callable[[random.Random, int], Stakes]] = {
    "smooth": smooth,
    "binned": lambda chance, size: keyed(chance, size, lambda p: tuple([q.numerator * 10 // q.denominator for q in p])),
    "different everywhere": lambda chance, size: keyed(
        chance, size, lambda p: tuple([q.as_integer_ratio() for q in p])
    ),
}


def fair_move(stakes: Stakes) -> Callable[[Sequence[Fraction]], list[Fraction]]:
    def move(p: Sequence[Fraction]) -> list[Fraction]:
        bets = stakes(p)
        price = sum(bet * q for bet, q in zip(bets, p, strict=True))
        return [bet - price for bet in bets]

    return move


def measure(sort: str, size: int, diameter: Fraction | None, count: int, seed: int) -> str:
    seconds, solved = 0.0, 0
    for number in range(count):
        move = fair_move(SORTS[sort](random.Random(f"{seed} {sort} {size} {number}"), size))
        start = time.perf_counter()
        try:
            verify.defend(move, size, SLACK, diameter)
        except verify.Undecided:
            continue
        seconds, solved = seconds + time.perf_counter() - start, solved + 1
    share = "" if solved == count else f", {solved}/{count} solved"
    return f"{figure(1000 * seconds / max(solved, 1))}{share}"


def section(run: Run) -> Iterator[str]:
    count = run.scaled(200)
    for size in SIZES:
        measure("binned", size, None, 10, -1)  # the rules are compiled once for each size of support

    def rows() -> Iterator[list[object]]:
        for diameter in (None, Fraction(1, 1000)):
            for sort in SORTS:
                cells = [measure(sort, n, diameter, count, run.seed) if n < 12 or not diameter else "" for n in SIZES]
                yield [sort, diameter or "any", *cells]

    yield paragraph(f"""Mean milliseconds of `verify.defend` on {count} generated Sceptics, at a slack of 10⁻⁶. They
        include the time in the Sceptic's own function.""")
    yield table(["move", "diameter", *(f"{size} outcomes" for size in SIZES)], rows())

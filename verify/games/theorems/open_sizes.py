"""Searches for a witness against an obligation that leaves sizes open: which sizes to try, and in what order."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice, product
from math import inf
from typing import Generic, NamedTuple, TypeVar

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.declarations import MAX_SIZE
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.obligations import Obligation, Point
from verify.search.counterexamples.budgets import Budget
from verify.search.counterexamples.search import WitnessSearch
from verify.search.provers.effort import Found
from verify.search.provers.portfolio import Question
from verify.system.smt import Solvers

Chosen = Mapping[str, int]  # a value for each open size
Witness = TypeVar("Witness")

_LADDER = (5, 6, 8, 12, 16, 32, 64, 128, 256, 512, MAX_SIZE)
_MOST_SMALL_CHOICES = 12
_MOST_NAMED_SIZES = 4
_TRIED_ONE_BY_ONE = 8  # sizes up to this; above, the least is found by bisection
_MOST_FREE_VARIABLES = 40
_LOWERING_SHARE = 1 / 4
_POSITION = re.compile(r"(?<=\[)\d+(?=\])")


class Sized(NamedTuple, Generic[Witness]):
    """A witness, and the sizes at which it is one."""

    sizes: Chosen
    witness: Witness


class OutOfTime(Exception):
    """Ends a search from inside its loops."""


def timer(deadline: float) -> Callable[[], None]:
    """A function to call often, which raises OutOfTime after the deadline."""

    def poll() -> None:
        if time.monotonic() > deadline:
            raise OutOfTime

    return poll


def small_sizes(least: Chosen, largest: int) -> list[Chosen]:
    """The first few choices, least first."""
    ranges = [range(low, max(low, largest) + 1) for low in least.values()]
    choices = sorted(islice(product(*ranges), MAX_SIZE), key=lambda choice: (max(choice, default=0), sum(choice)))
    return [dict(zip(least, choice, strict=True)) for choice in choices[:_MOST_SMALL_CHOICES]]


def large_sizes(least: Chosen, formulas: Iterable[Term]) -> list[Chosen]:
    """A ladder to the kernel's limit, with the whole numbers in the formulas. Sizes climb it alone and together."""
    constants = [abs(x.value) for x in sums.walk_inside(formulas) if x.op == "const" and x.value.denominator == 1]
    named = [int(x) for x in dict.fromkeys(constants) if _LADDER[0] < x < MAX_SIZE][:_MOST_NAMED_SIZES]
    found: list[Chosen] = []
    for size in sorted({*_LADDER, *named, *(x + 1 for x in named)}) if least else ():
        alone = [dict.fromkeys(least, 2) | {name: size} for name in least]
        found += [*alone, dict.fromkeys(least, size)] if len(least) > 1 else alone
    return found


def first_found(
    find: Callable[[Chosen], Witness | None], choices: Iterable[Chosen], deadline: float
) -> Sized[Witness] | None:
    """A size that is past a limit of the kernel rules out those above it."""
    too_large: list[Chosen] = []
    with suppress(OutOfTime):
        for sizes in choices:
            timer(deadline)()
            if any(all(sizes[name] >= size for name, size in other.items()) for other in too_large):
                continue
            try:
                if (witness := find(sizes)) is not None:
                    return Sized(sizes, witness)
            except (BadInput, RecursionError):
                too_large.append(sizes)
    return None


def lowering_deadline(last_moment: float) -> float:
    """A witness settles the verdict, so a good share of all the time that is left may go to making it small."""
    now = time.monotonic()
    return now + (last_moment - now) * _LOWERING_SHARE


def lowered(
    find: Callable[[Chosen], Witness | None], found: Sized[Witness], least: Chosen, deadline: float
) -> Sized[Witness]:
    """With each size in turn as small as the search can make it in the time."""
    for name, low in least.items():
        while low < (size := found.sizes[name]) and time.monotonic() < deadline:
            tried = low if size <= _TRIED_ONE_BY_ONE else (low + size) // 2
            if smaller := first_found(find, [{**found.sizes, name: tried}], deadline):
                found = smaller
            else:
                low = tried + 1
    return found


class PointSearch:
    """Searches for sizes, and a point that meets an obligation's failure there."""

    def __init__(self, obligation: Obligation, last_moment: float = inf) -> None:
        self.last_moment = last_moment  # for lowering the sizes of a witness, which may outlast its search
        self.obligation, self.least = obligation, obligation.any_sizes.least if obligation.any_sizes else {}
        self._failures: dict[tuple[int, ...], Term] = {}

    def failure_at(self, sizes: Chosen) -> Term:
        if (key := tuple(sizes.values())) not in self._failures:
            any_sizes = self.obligation.any_sizes
            self._failures[key] = (any_sizes.at(sizes) if any_sizes else self.obligation).failure
        return self._failures[key]

    def ladder(self) -> list[Chosen]:
        return large_sizes(self.least, [self.obligation.failure])

    def find(self, choices: Iterable[Chosen], budget: Budget, deadline: float, seed: str = "") -> Sized[Point] | None:
        def at(until: float, sizes: Chosen) -> Point | None:
            return point_meeting(self.failure_at(sizes), max(sizes.values(), default=0), budget, timer(until), seed)

        found = first_found(partial(at, deadline), choices, deadline)
        if not found or self.obligation.is_existence:
            return found
        until = lowering_deadline(self.last_moment)
        return lowered(partial(at, until), found, self.least, until)

    def find_with_solvers(self, solvers: Solvers, deadline: float) -> Sized[Point] | None:
        """At small sizes, for a failure that is too narrow for floats."""

        def at(sizes: Chosen) -> Point | None:
            try:
                with suppress(Undecided):
                    until = (time.monotonic() + deadline) / 2
                    Question(self.failure_at(sizes)).thoroughly(until, solvers, wants_kernel_grade=False)
            except Found as found:
                return found.point
            return None

        return first_found(at, small_sizes(self.least, 6), deadline)


def point_meeting(condition: Term, size: int, budget: Budget, poll: Callable[[], None], seed: str = "") -> Point | None:
    """Of a condition that is unrolled at this size. A long vector is tried with few distinct entries."""
    if condition is terms.FALSE:
        return None
    variables = terms.variables([condition])
    is_free = size < _LADDER[0] or len(variables) <= _MOST_FREE_VARIABLES
    for ties in [*(_ties(variables, size) if size >= _LADDER[0] else []), *[dict[Term, Term]()] * is_free]:
        poll()
        search = WitnessSearch(_tied(condition, ties) if ties else condition)
        if (point := search.among_simple_points()) is None:
            point = search.numerically(budget, seed, poll)
        if point is not None:
            whole = {x: point.get(ties.get(x, x), terms.ZERO.value) for x in variables}
            if not ties or WitnessSearch(condition).meets(whole):
                return whole
    return None


def _ties(variables: list[Term], size: int) -> Iterator[dict[Term, Term]]:
    """Ways to put the entries of each vector in a few blocks. Each entry is sent to the first of its block."""
    blockings: list[Callable[[int], int]] = [
        lambda i: 0,
        lambda i: min(i, 1),
        lambda i: 0 if i < size // 2 else size // 2,
        lambda i: i if i in (0, size - 1) else 1,
        lambda i: 0 if i < size // 5 else size // 5,
    ]
    for first_of in blockings if any("[" in x.value for x in variables) else []:
        yield {x: _moved(x, first_of) for x in variables}


def _moved(variable: Term, position: Callable[[int], int]) -> Term:
    return terms.var(_POSITION.sub(lambda match: str(position(int(match[0]))), variable.value))


def _tied(condition: Term, ties: Mapping[Term, Term]) -> Term:
    """Equal terms of a sum are counted and a maximum skips repeats, so the result is short at any size."""
    new: dict[Term, Term] = {}
    for term in terms.walk([condition]):
        args = [new[arg] for arg in term.args]
        if term.op == "add":
            new[term] = terms.add(*(terms.mul(terms.const(count), x) for x, count in Counter(args).items()))
        else:
            new[term] = _without_repeat(ties.get(term) or terms.rebuild(term, args))
    return new[condition]


def _without_repeat(term: Term) -> Term:
    """max(max(a, b), b) is max(a, b), and so for min."""
    if term.op != "ite" or (inner := term.args[1]).op != "ite" or inner.args[2] is not term.args[2]:
        return term
    are_maxima = all(x.args[0] is terms.le(x.args[2], x.args[1]) for x in (term, inner))
    are_minima = all(x.args[0] is terms.le(x.args[1], x.args[2]) for x in (term, inner))
    return inner if are_maxima or are_minima else term

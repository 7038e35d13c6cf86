"""What is known of the minimax regret over n rounds against any N experts: L <= V <= M <= √((n/2)·ln N).

L is half the expected maximum of N random walks. V is the value against the worst class of experts whose advice is
known in advance, and M the value when their advice arrives round by round.
"""

from collections.abc import Iterator
from itertools import accumulate, combinations, product
from math import comb
from operator import add
from typing import NamedTuple

import gmpy2
from gmpy2 import mpq, mpz

from verify.kernel.exact.numbers import Rational
from verify.kernel.referee import Record

MAX_ROUNDS = 50_000
_EXACT_BITS, _EXACT_WORK = 4 * 10**6, 2 * 10**9  # of L's denominator; and that times n
_SMALL_WORK = 3 * 10**6
_PLACES = 10**12
_UP, _DOWN = (gmpy2.context(precision=128, round=way) for way in (gmpy2.RoundUp, gmpy2.RoundDown))


class _WorstClass(NamedTuple):
    """V(n, N), and a class of experts that attains it. Each is None if it was not worked out."""

    regret: Rational | None = None
    experts: list[str] | None = None


def count_claims(n: int, count: int) -> Record:
    """The bounds; and V and M themselves, where the game is small enough."""
    worst, online = _class_known(n, count), _advice_online(n, count)
    is_exact = n * count <= _EXACT_BITS and n * n * count <= _EXACT_WORK
    return regret_bounds(n, count, is_exact=is_exact) | {
        "class_known": None if worst.regret is None else str(worst.regret),
        "best_class": worst.experts,
        "advice_online": None if online is None else str(online),
    }


def regret_bounds(n: int, count: int, *, is_exact: bool) -> Record:
    """L, or a number just below it; √((n/2)·ln N), rounded up; and their ratio, rounded down."""
    with gmpy2.context(_UP):  # and none of the caller's traps or exponent limits
        lower = _half_expected_maximum(n, count) if is_exact else _half_expected_maximum_below(n, count)
        above = mpq(gmpy2.sqrt(gmpy2.log(gmpy2.mpfr(count)) * (n / 2)))
    scale = mpq(-(-above * _PLACES // 1), _PLACES)
    ratio = scale and mpq(
        lower.numerator * _PLACES * scale.denominator // (lower.denominator * scale.numerator), _PLACES
    )
    return {
        "lower_bound": str(lower),
        "lower_bound_is_exact": is_exact,
        "upper_bound": str(min(scale, mpq(n, 2))),  # by exponential weights and Hoeffding's lemma; or by saying 1/2
        "ratio": str(ratio) if scale else None,
    }


def _at_most(n: int) -> Iterator[mpz]:
    """For k = 0 ... n - 1, how many of the 2ⁿ sign vectors have at most k plus signs."""
    binomials = accumulate(range(1, n), lambda ways, k: ways * (n - k + 1) // k, initial=mpz(1))
    return accumulate(binomials)


def _half_expected_maximum(n: int, count: int) -> Rational:
    """L(n, N), summed by parts: n/2 less the chances that no expert has more than k plus signs."""
    return mpq(n, 2) - mpq(sum(ways**count for ways in _at_most(n)), mpz(1) << n * count)


def _half_expected_maximum_below(n: int, count: int) -> Rational:
    """A lower bound on L(n, N): each power in its sum is rounded up, as exp(N·log(1 - tail))."""
    everything = mpz(1) << n
    total = gmpy2.mpfr(2.0**-200)  # a total that underflows would be a fraction of a billion bits
    for ways in _at_most(n):
        logarithm = _UP.log1p(_UP.div_2exp(gmpy2.mpfr(ways - everything, 128, _UP), n))
        total = _UP.add(total, _UP.exp(_UP.mul(logarithm, gmpy2.mpfr(count, 128, _DOWN))))
    return max(0, mpq((mpq(n, 2) - mpq(total)) * _PLACES // 1, _PLACES))


def _class_known(n: int, count: int) -> _WorstClass:
    """V(n, N), over 0/1 classes. Flipping a round changes nothing, so one expert always says 0."""
    if count.bit_length() > n:
        return _WorstClass(mpq(n, 2))
    if count == 1:
        return _WorstClass(mpq(0))
    if n > 10 or comb(2**n - 1, count - 1) * 2**n * count > 10 * _SMALL_WORK:
        return _WorstClass()
    losses = [[(expert ^ y).bit_count() for y in range(2**n)] for expert in range(2**n)]
    least, others = min(
        (sum(map(min, losses[0], *(losses[expert] for expert in others))), others)
        for others in combinations(range(1, 2**n), count - 1)
    )
    return _WorstClass(mpq(n, 2) - mpq(least, 2**n), [format(expert, f"0{n}b") for expert in (0, *others)])


def _advice_online(n: int, count: int) -> Rational | None:
    """M(n, N). A state is the experts' leads, sorted and measured from the leader's."""
    if count == 1:
        return mpq(0)
    if count > 12 or comb(n + count - 1, count) * count * 2**count > _SMALL_WORK:
        return None
    advice = [(0, *rest) for rest in product((0, 1), repeat=count - 1)]
    moves = [(up, tuple(1 - step for step in up)) for up in advice]

    def after(state: tuple[int, ...], steps: tuple[int, ...]) -> tuple[int, ...]:
        leads = sorted(map(add, state, steps))
        return tuple([lead - leads[-1] for lead in leads])

    layers = [{(0,) * count}]
    for _ in range(n):
        layers.append({after(state, steps) for state in layers[-1] for pair in moves for steps in pair})
    values = dict.fromkeys(layers.pop(), mpq(0))

    def value_after(state: tuple[int, ...], steps: tuple[int, ...]) -> Rational:
        """What the leader gains in this round, and the value of the rounds that follow."""
        return max(map(add, state, steps)) + values[after(state, steps)]

    def value(state: tuple[int, ...]) -> Rational:
        """The adversary picks the advice, and the outcome is a fair coin."""
        return max(value_after(state, up) + value_after(state, down) for up, down in moves) / 2 - mpq(1, 2)

    while layers:
        values = {state: value(state) for state in layers.pop()}
    return values[(0,) * count]

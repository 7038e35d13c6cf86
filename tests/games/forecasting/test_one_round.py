import random
from fractions import Fraction
from itertools import combinations

import pytest
from gmpy2 import mpq

import verify
from verify.games.forecasting import one_round
from verify.search.points import Point

SLACK = Fraction(1, 10**6)


def drawn(key, size):
    chance = random.Random(str(key))
    return [Fraction(chance.randint(-50, 50), 50) for _ in range(size)]


def curved(p, seed):
    return [a - p[w] / (1 + p[w - 1]) + a * p[0] ** 3 for w, a in enumerate(drawn(seed, len(p)))]


def staircase(p, seed):
    return [a / 9 - Fraction(q * 20 // 1, 20) for a, q in zip(drawn(seed, len(p)), p, strict=True)]


def tenths(p, seed):
    return drawn((seed, [q * 10 // 1 for q in p]), len(p))


def sevenths(p, seed):
    return drawn((seed, [q * 7 // 1 for q in p]), len(p))


def erratic(p, seed):
    return drawn((seed, p), len(p))


def fair(stakes, seed, asked):
    def move(p):
        asked.append(p)
        bets = stakes(p, seed)
        price = sum(bet * q for bet, q in zip(bets, p, strict=True))
        return [bet - price for bet in bets]

    return move


@pytest.mark.parametrize("stakes", [curved, staircase, tenths, sevenths, erratic])
@pytest.mark.parametrize(("size", "diameter"), [(2, None), (5, None), (12, None), (2, "1/1000"), (3, "1/1000")])
def test_the_mixture_meets_its_definition(stakes, size, diameter):
    for seed in range(20 if size < 12 else 3):
        move = fair(stakes, seed, [])
        mixture = verify.defend(move, outcomes=size, slack=SLACK, diameter=diameter and Fraction(diameter))
        assert len(mixture) <= size and sum(weight for weight, _ in mixture) == 1
        assert all(weight > 0 and sum(p) == 1 and min(p) >= 0 for weight, p in mixture)
        assert all(sum(weight * move(p)[w] for weight, p in mixture) <= SLACK for w in range(size))
        for (_, p), (_, q) in combinations(mixture, 2) if diameter else ():
            assert sum((a - b) ** 2 for a, b in zip(p, q, strict=True)) <= Fraction(diameter) ** 2


@pytest.mark.parametrize(
    ("stakes", "size", "diameter", "most"),
    [(tenths, 12, None, 35), (erratic, 12, None, 35), (staircase, 5, None, 80), (tenths, 3, "1/1000", 23)],
)
def test_how_often_the_move_is_asked_on_average(stakes, size, diameter, most):
    asked = []
    for seed in range(40):
        verify.defend(fair(stakes, seed, asked), size, SLACK, diameter)
    assert len(asked) <= 40 * most


def test_the_same_move_gets_the_same_mixture():
    assert verify.defend(fair(erratic, 0, []), 5) == verify.defend(fair(erratic, 0, []), 5)


def test_what_it_cannot_use_is_refused():
    with pytest.raises(verify.Refuted, match="illegal"):
        verify.defend(lambda p: [1, 1])
    with pytest.raises(verify.Undecided):
        verify.defend(lambda p: [-p[1], p[0]] if p[1] < Fraction(1, 3) else [p[1], -p[0]], slack=0)


@pytest.mark.parametrize("returned", [[0, 0], None, {0: 0, -1: 5, -2: 5}, "000", [0, 0, float("nan")]])
def test_gains_that_are_not_one_number_per_outcome(returned):
    with pytest.raises(verify.BadInput, match="3 numbers"):
        verify.defend(lambda p: returned, outcomes=3)


@pytest.mark.parametrize(
    ("weights", "counts", "diameter"),
    [
        (["1"], [(4, 6)], None),
        (["1"], [(0, 0)], None),
        (["1/3", "1/3"], [(5, 5), (5, 5)], None),
        (["1/2", "1/2"], [(0, 10), (10, 0)], "1/2"),
    ],
)
def test_a_wrong_proposal_is_never_returned(weights, counts, diameter, monkeypatch):
    def propose(oracle, _start):
        points = [Point(pair, 10) for pair in counts]
        for point in points:
            oracle.move(point)
        return list(zip(map(mpq, weights), points, strict=True))

    monkeypatch.setattr(one_round, "find_mixture", propose)
    with pytest.raises(verify.Undecided):
        verify.defend(lambda p: [p[1], -p[0]] if p[1] == Fraction(3, 5) else [0, 0], diameter=diameter)

"""Tallies that the search would not choose, and small tables on which it finds something."""

import random
from datetime import date, timedelta
from fractions import Fraction as F

from kernel.tallies import witnesses as w
from second_checker import trials

DAYS = [str(date(2024, 1, 1) + timedelta(row // 2)) for row in range(60)]


def write_by_hand(out, outcomes, side):
    """A witness with every kind of selection and shape that the side allows."""
    rng = random.Random(outcomes)
    rows = [
        w.Row(F(rng.choice([0, 3, 30, 31, 70]), 100), rng.choice([1, 1, 1, 1, 0, F(1, 2), None]), i // 2, i % 3, g)
        for i, g in enumerate("ab" * 60)
    ]
    selections = [
        None,
        w.rule(w.above("-0.025"), w.labelled("a")),
        w.rule(w.above("0.1", -1), w.above("125", 0, False)),
    ]
    selections += [w.rule(w.above("1"), w.labelled("b", 9, False), exclusive=True)]
    alone, together = [], ["taper"]
    if not side:
        selections += [w.rule(w.above("0"), contrast=True), {"column": 1, "levels": {"a": 3, "b": -1}}]
        selections += [{"column": 0, "centre": "1e-3", "exponent": -2}]
        waves = [{"half_periods": 5, "cosine": flag, "additive": flag} for flag in (False, True)]
        alone, together = ["slope", {"centre": -3, "negative": True}, *waves], ["taper", "lean", waves[1]]
    ways = [w.way(end_margin=F(1, 200), in_order=True), w.way(True, lag=outcomes - 1, margin=F(1, 200))]
    game = [w.opening(*ways, impossible=[4])]
    for number, sizes, shapes in [(0, [-3, 4], alone), (1, [-21, -14], together)]:
        tallies = [w.tally(rows, w.bettors(*sizes), ways[number], selection) for selection in selections]
        tallies += [w.tally(rows, w.bettors(sizes[1], shape=shape), ways[number]) for shape in shapes]
        game.append(w.view(*tallies, number=number))
    game.append(w.view(w.tally(rows[:40], w.bettors(2), ways[0]), until=20, position=39))
    statement = w.STATEMENT | {"outcomes": list("abc"[:outcomes]), "side": side, "ordered": True}
    trials.write_closed(out, statement, game)


def by_hand(outcomes, side):
    return lambda out: write_by_hand(out, outcomes, side)


def probabilities():
    """`p` is too low in one group, and `q` is true."""
    rng = random.Random(0)
    table = {"p": [rng.choice([0.1, 0.2]) for _ in DAYS], "g": [rng.choice("ab") for _ in DAYS], "day": DAYS}
    table["q"] = [round(p + 0.7 * (g == "a"), 1) for p, g in zip(table["p"], table["g"], strict=True)]
    return table | {"y": [int(rng.random() < q) for q in table["q"]], "x": [rng.randrange(10) for _ in DAYS]}


def quantiles():
    """The intervals are too narrow, and in one group too high as well."""
    rng = random.Random(0)
    table = {"g": [rng.choice("ab") for _ in DAYS], "y": [rng.randrange(10) for _ in DAYS], "day": DAYS}
    table |= {"low": [4 if g == "a" else 8 for g in table["g"]], "high": [5 if g == "a" else 9 for g in table["g"]]}
    return table | {"place": [row % 2 for row in range(len(DAYS))]}

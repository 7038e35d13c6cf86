"""The multiscale Sceptic: it bets on the loss's slope, with an account at each vertex of ever finer grids.

Only the vertices that a row has touched are stored, and a row touches d + 1 of each open grid on d numeric inputs.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import isqrt
from typing import NamedTuple, TypeAlias

from verify.kernel import fields
from verify.kernel.decisions.inputs import MAX_INPUTS, PLACE_BITS, SIDE, Input
from verify.kernel.decisions.losses import UNIT
from verify.kernel.errors import BadInput, at

MAX_LEVELS = 25
MAX_LADDERS = MAX_INPUTS + 2
MIDDLE = UNIT // 2
_KEY_BITS = 32  # for each input, in the number that names a vertex


class Account:
    """The sums that Sceptic keeps for one feature, and the shift of its target that follows from them."""

    __slots__ = ("rate", "shift", "squares", "total")

    def __init__(self, rate: int, squares: int) -> None:
        self.rate, self.squares = rate, squares
        self.total = 0  # of feature times slope
        self.shift = 0

    def add(self, amount: int) -> None:
        self.total += amount
        self.squares += amount * amount
        self.shift = -self.rate * self.total // isqrt(self.squares)


# Each account of a row, with its feature in units of 1/SIDE. Plain pairs, as there are millions.
Features: TypeAlias = list[tuple[Account, int]]


class Level(NamedTuple):
    """One grid. Level l of a ladder has 2**l cells a side."""

    opens: int  # the first decision in which it is used
    accounts: defaultdict[int, Account]  # by vertex


class Ladder:
    """Nested grids on some of the inputs, with a copy for each combination of the categories among them."""

    def __init__(self, value: object, inputs: Sequence[Input], damping: int) -> None:
        entry, known = fields.table(value, ["inputs", "levels"]), {x.name: i for i, x in enumerate(inputs)}
        chosen = [known[fields.choice(name, known)] for name in fields.names(entry["inputs"], 0, MAX_INPUTS)]
        self.numeric = [i for i in chosen if not inputs[i].is_category]
        self.categories = [i for i in chosen if inputs[i].is_category]
        self.levels = [_read_level(level, damping) for level in fields.sequence(entry["levels"], 1, MAX_LEVELS)]
        openings = [level.opens for level in self.levels]
        if openings[0] != 1 or openings != sorted(openings):
            raise BadInput("the levels must open in order, and the first at decision 1")

    def add_features(self, places: Sequence[int], n: int, features: Features) -> int:
        """Adds the point's barycentric weights in Kuhn's triangulation of each open grid. Returns the finest level."""
        copy = sum([places[i] << _KEY_BITS * i for i in self.categories])
        finest = 0
        for depth, (opens, accounts) in enumerate(self.levels):
            if opens > n:
                break
            finest, vertex, steps = depth, copy, []
            for i in self.numeric:
                cell, within = divmod(places[i] << depth, SIDE)
                vertex += cell << _KEY_BITS * i
                steps.append((within, 1 << _KEY_BITS * i))
            steps.sort(reverse=True)
            left = SIDE
            for within, step in steps:
                features.append((accounts[vertex], left - within))
                vertex, left = vertex + step, within
            features.append((accounts[vertex], left))
        return finest


def _read_rate(value: object) -> int:
    with at("rate"):
        if not 0 < (rate := fields.number(value)) <= 1:
            raise BadInput("it must be above 0 and at most 1")
    return int(rate * UNIT)


def _read_level(value: object, damping: int) -> Level:
    entry = fields.table(value, ["opens", "rate"])
    rate = _read_rate(entry["rate"])
    return Level(fields.whole(entry["opens"], 1, 2**53), defaultdict(lambda: Account(rate, damping)))


class Move(NamedTuple):
    """Sceptic's bet in one round: if we take `position`, it gains (position - target) times the slope."""

    target: int
    features: Features
    finest: int  # the finest open level of the first ladder


class MultiscaleSceptic:
    """Its features are the hat functions of its ladders, and the action of each rival rule."""

    def __init__(self, value: object, inputs: Sequence[Input], rules: int) -> None:
        entry = fields.table(value, ["damping", "rule_rate", "ladders"])
        with at("damping"):
            if not 0 < (share := fields.number(entry["damping"])) <= UNIT:
                raise BadInput(f"it must be above 0 and at most {UNIT:,}")
        damping = int(share * (UNIT * SIDE) ** 2) + 1
        with at("ladders"):
            self.ladders = [Ladder(x, inputs, damping) for x in fields.sequence(entry["ladders"], 1, MAX_LADDERS)]
            if len(self.ladders[0].numeric) + len(self.ladders[0].categories) < len(inputs):
                raise BadInput("the first must have every input")
        rate = _read_rate(entry["rule_rate"])
        self.rules = [Account(rate, damping) for _ in range(rules)]

    def move(self, places: Sequence[int], rule_positions: Sequence[int], n: int) -> Move:
        features = [
            (account, (x - MIDDLE) * SIDE // UNIT) for account, x in zip(self.rules, rule_positions, strict=True)
        ]
        finest = [ladder.add_features(places, n, features) for ladder in self.ladders]
        shift = sum([account.shift * feature for account, feature in features]) >> PLACE_BITS
        return Move(MIDDLE + shift, features, finest[0])

    def settle(self, batch: Iterable[tuple[Move, int]]) -> None:
        """Learn each move's slope. Outcomes that are shown together count as one step, as they may be one event."""
        amounts: dict[Account, int] = {}
        for move, slope in batch:
            for account, feature in move.features:
                amounts[account] = amounts.get(account, 0) + feature * slope
        for account, amount in amounts.items():
            account.add(amount)

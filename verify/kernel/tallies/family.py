"""The family of bettors. A bettor is a pattern and a size, and stakes size · sign · shape(cell) · level in a row.

Where rows are taken one by one, that stake is the log of the factor by which it would correct the odds. Where they
come in clusters, it multiplies y - p, and the gains of a cluster's rows add up.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.tallies.cells import MIDDLES, SHAPE_UNIT, logit
from verify.kernel.tallies.codes import Size
from verify.kernel.tallies.selections import ColumnKinds, Everywhere, Rule, Selection

TOP_LABEL = -1  # in place of an outcome's position: that the likeliest outcome happens
MAX_HALF_PERIODS = 12
CENTRES = range(-32, 12)  # the positions of sizes that, times 4, a tilt may turn about
_WHOLE = 2**16  # the units of a probability in a wave

# Each kind of selection and shape has a share of the prior, in proportion to these.
_ONE_BY_ONE = {
    ("everywhere", "shift"): 22, ("everywhere", "slope"): 22, ("everywhere", "tilt"): 24, ("everywhere", "wave"): 9,
    ("rule", "shift"): 24, ("linear", "shift"): 6, ("each", "shift"): 4,
}  # fmt: skip
_IN_CLUSTERS = {
    ("everywhere", "shift"): 20, ("everywhere", "taper"): 20, ("everywhere", "lean"): 20, ("everywhere", "wave"): 6,
    ("rule", "shift"): 12, ("rule", "taper"): 12, ("linear", "shift"): 6, ("each", "shift"): 4,
}  # fmt: skip
_WITHOUT_FEATURES = mpq(1, 5)  # of a selection's share, where it can read only the forecast and the time
_ONE_SIDED_SHAPES, _ONE_SIDED_SELECTIONS = ("shift", "taper"), ("everywhere", "rule")


class Plain(NamedTuple):
    """A shift is 1, a slope the logit and a lean 4p - 2. A taper falls to 0 where its bet could lose most."""

    name: str

    @property
    def weight(self) -> Rational:
        return mpq(1)

    def at(self, cell: int, sign: int) -> int:
        if self.name == "slope":
            return logit(cell)
        p = 2 * SHAPE_UNIT * MIDDLES[cell] // GRID
        if self.name == "taper":
            return 2 * SHAPE_UNIT - p if sign > 0 else p
        return 2 * (p - SHAPE_UNIT) if self.name == "lean" else SHAPE_UNIT


class Tilt(NamedTuple):
    """The logit less a centre: a slope and a shift together."""

    centre: Size
    is_centre_negative: bool
    name: str = "tilt"

    @property
    def weight(self) -> Rational:
        return self.centre.weight / 2

    def at(self, cell: int, sign: int) -> int:
        centre = int(4 * SHAPE_UNIT * self.centre.value)
        return logit(cell) + (centre if self.is_centre_negative else -centre)


class Wave(NamedTuple):
    """Arcs of parabolas, close to a sine or a cosine in p. An additive one is divided by max(4p(1 - p), 1/4)."""

    half_periods: int
    is_cosine: bool
    is_additive: bool
    name: str = "wave"

    @property
    def weight(self) -> Rational:
        periods = mpq(3 if self.half_periods in (2, 4, 6) else 1, MAX_HALF_PERIODS + 6)
        return periods * mpq(1 if self.is_cosine else 2, 3) * mpq(2 if self.is_additive else 1, 3)

    def at(self, cell: int, sign: int) -> int:
        p = _WHOLE * MIDDLES[cell] // GRID
        arc, x = divmod(self.half_periods * p + self.is_cosine * _WHOLE // 2, _WHOLE)
        divisor = max(p * (_WHOLE - p), _WHOLE**2 // 16) if self.is_additive else _WHOLE**2 // 4
        height = SHAPE_UNIT * x * (_WHOLE - x) // divisor
        return -height if arc % 2 else height


Shape: TypeAlias = Plain | Tilt | Wave


@dataclass(frozen=True)
class Pattern:
    """A bettor, but for its size."""

    target: int  # the position of the outcome that it bets on, against the rest; or TOP_LABEL
    selection: Selection
    shape: Shape
    sign: int  # 1 bets that the forecasts are too low, and -1 that they are too high

    @property
    def is_one_sided(self) -> bool:
        """Whether all its stakes have its sign, so that it tests that none of its rows errs that way."""
        is_plain = isinstance(self.selection, Rule) and not self.selection.is_contrast
        return self.shape.name in _ONE_SIDED_SHAPES and (is_plain or isinstance(self.selection, Everywhere))

    def stake(self, cell: int) -> int:
        """At level 1, in units of 1/unit."""
        return self.sign * self.shape.at(cell, self.sign)

    @property
    def unit(self) -> int:
        return SHAPE_UNIT * self.selection.UNIT


class Family:
    """The prior of one audit. It depends only on what was fixed before the outcomes were seen."""

    def __init__(self, outcomes: int, columns: ColumnKinds, side: int | None) -> None:
        """`side` is the only sign that may be bet on, if there is one."""
        self.outcomes, self.columns, self.side = outcomes, columns, side
        self._shares = {False: self._normalised(_ONE_BY_ONE), True: self._normalised(_IN_CLUSTERS)}

    def _normalised(self, shares: dict[tuple[str, str], int]) -> dict[tuple[str, str], Rational]:
        def is_available(selection: str, shape: str) -> bool:
            if self.side:
                return selection in _ONE_SIDED_SELECTIONS and shape in _ONE_SIDED_SHAPES
            return bool({"linear": self.columns.numbers, "each": self.columns.labels}.get(selection, True))

        factor = 1 if self.columns.has_features else _WITHOUT_FEATURES
        available = {
            kind: mpq(share) * (1 if kind[0] == "everywhere" else factor)
            for kind, share in shares.items()
            if is_available(*kind)
        }
        return {kind: share / sum(available.values()) for kind, share in available.items()}

    def has(self, pattern: Pattern, is_clustered: bool) -> bool:
        if self.side and not (pattern.is_one_sided and pattern.sign == self.side):
            return False
        return (pattern.selection.KIND, pattern.shape.name) in self._shares[is_clustered]

    def weight(self, pattern: Pattern, is_clustered: bool) -> Rational:
        """A bettor's is this times its size's."""
        if not self.has(pattern, is_clustered):
            raise FalseRecord("the bettor is not one of the family")
        share = self._shares[is_clustered][pattern.selection.KIND, pattern.shape.name]
        target = 1 if self.outcomes == 2 else mpq(1, 2 if pattern.target == TOP_LABEL else 2 * self.outcomes)
        return share * target * pattern.selection.weight(self.columns) * pattern.shape.weight / (1 if self.side else 2)

    @staticmethod
    def size_weight(size: Size) -> Rational:
        return size.weight

    def read_target(self, value: object) -> int:
        """With two outcomes, bets on the second are bets on the first too."""
        return fields.whole(value, 1, 1) if self.outcomes == 2 else fields.whole(value, TOP_LABEL, self.outcomes - 1)


def read_shape(value: object) -> Shape:
    if isinstance(value, str):
        return Plain(fields.choice(value, ("shift", "slope", "taper", "lean")))
    entry = fields.mapping(value)
    if "centre" in entry:
        fields.table(entry, ["centre", "negative"])
        return Tilt(Size(fields.whole(entry["centre"], CENTRES[0], CENTRES[-1])), fields.flag(entry["negative"]))
    fields.table(entry, ["half_periods", "cosine", "additive"])
    half_periods = fields.whole(entry["half_periods"], 1, MAX_HALF_PERIODS)
    return Wave(half_periods, fields.flag(entry["cosine"]), fields.flag(entry["additive"]))


def read_sign(value: object) -> int:
    if not (sign := fields.whole(value, -1, 1)):
        raise BadInput("a sign is 1 or -1")
    return sign

"""Which rows a bettor bets on. A selection gives each row a whole level: 0 is no bet, and below 0 a reversed one.

It reads only what was known when the forecast was made, and its prior weight follows from its description alone.
"""

import operator
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise, repeat
from math import factorial, prod
from typing import Any, ClassVar, NamedTuple, TypeAlias, cast

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord, quoted
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.tallies.codes import around_zero, decimal_weight, declining
from verify.kernel.tallies.rows import FORECAST, Labels, Rows

MAX_LABELS = 1_000
MAX_HASH_BITS = 64
_CONDITION_COUNTS = {1: mpq(1, 2), 2: mpq(7, 20), 3: mpq(3, 20)}
_EXCLUSIVE, _CONTRAST = mpq(3, 10), mpq(1, 4)
LABEL_LEVELS = {0: mpq(1, 3), 1: mpq(1, 6), 2: mpq(1, 9), 3: mpq(1, 18)}  # for each sign
_LINEAR_STEPS = 8  # on each side of the centre


class ColumnKinds(NamedTuple):
    """The positions, among the statement's columns, of those that hold numbers and of those that hold labels."""

    numbers: Sequence[int]
    labels: Sequence[int]
    has_features: bool = True  # whether any is a feature or a group, and not just the time


def label_hash(label: str, bits: int) -> int:
    """A label's code. No outcome can change it, as one could change the label's rank among those that occur."""
    return int.from_bytes(sha256(label.encode(errors="surrogatepass")).digest()[:8]) >> (MAX_HASH_BITS - bits)


@dataclass(frozen=True)
class Threshold:
    """The condition that a number is at least, or below, a value. A missing number is neither."""

    column: int
    value: Rational
    holds_above: bool

    @property
    def code(self) -> tuple[int, int, Rational, bool]:
        return self.column, 0, self.value, self.holds_above

    @property
    def weight(self) -> Rational:
        return decimal_weight(self.value) / 2

    def met(self, rows: Rows, is_negated: bool = False) -> Iterable[bool]:
        test = operator.ge if self.holds_above != is_negated else operator.lt
        if self.column == FORECAST:
            return map(test, rows.p, repeat(int(-(-self.value * GRID // 1))))
        return map(test, cast(Sequence[float], rows.column(self.column)), repeat(nearest_float(self.value)))


@dataclass(frozen=True)
class Category:
    """The condition that a label is, or is not, the given one. It is coded by so many bits of the label's hash."""

    column: int
    label: str
    bits: int
    is_equal: bool

    @property
    def code(self) -> tuple[int, int, Rational, bool]:
        return self.column, self.bits, mpq(label_hash(self.label, self.bits)), self.is_equal

    @property
    def weight(self) -> Rational:
        return declining(self.bits - 1, 5) / 2**self.bits * (mpq(3, 4) if self.is_equal else mpq(1, 4))

    def met(self, rows: Rows, is_negated: bool = False) -> Iterable[bool]:
        codes, names = cast(Labels, rows.column(self.column))
        own = label_hash(self.label, self.bits)
        if any(name != self.label and label_hash(name, self.bits) == own for name in names):
            raise FalseRecord(f"{self.bits} bits do not tell {quoted(self.label)} from the other labels")
        answers = [((name == self.label) == self.is_equal) != is_negated for name in names]
        return map(answers.__getitem__, codes)


Condition: TypeAlias = Threshold | Category


@dataclass(frozen=True)
class Everywhere:
    """Level 1 in every row."""

    KIND: ClassVar[str] = "everywhere"
    UNIT: ClassVar[int] = 1

    code: ClassVar[object] = KIND

    def weight(self, columns: ColumnKinds) -> Rational:
        return mpq(1)

    def allows(self, level: int) -> bool:
        return level == 1

    def levels(self, rows: Rows) -> Iterable[int]:
        return repeat(1, len(rows.p))


@dataclass(frozen=True)
class Rule:
    """Level 1 where all the conditions hold, or just one of an exclusive two. Elsewhere 0, or in a contrast -1."""

    KIND: ClassVar[str] = "rule"
    UNIT: ClassVar[int] = 1

    conditions: tuple[Condition, ...]  # in ascending order of their codes
    is_exclusive: bool = False
    is_contrast: bool = False

    @property
    def code(self) -> object:
        return tuple(condition.code for condition in self.conditions), self.is_exclusive, self.is_contrast

    def weight(self, columns: ColumnKinds) -> Rational:
        count, choices = len(self.conditions), 1 + len(columns.numbers) + len(columns.labels)
        form = _CONDITION_COUNTS[count] * (_CONTRAST if self.is_contrast else 1 - _CONTRAST)
        if count == 2:
            form *= _EXCLUSIVE if self.is_exclusive else 1 - _EXCLUSIVE
        # Only one order of the conditions may be listed, so it has the weight of them all.
        return form * factorial(count) * prod(condition.weight / choices for condition in self.conditions)

    def allows(self, level: int) -> bool:
        return level == 1 or (level == -1 and self.is_contrast)

    def levels(self, rows: Rows) -> Iterable[int]:
        first, *others = self.conditions
        met = first.met(rows)
        if self.is_exclusive:
            just_first = map(operator.and_, met, others[0].met(rows, is_negated=True))
            just_second = map(operator.and_, first.met(rows, is_negated=True), others[0].met(rows))
            met = map(operator.or_, just_first, just_second)
        else:
            for condition in others:
                met = map(operator.and_, met, condition.met(rows))
        return map((-1, 1).__getitem__, met) if self.is_contrast else met


@dataclass(frozen=True)
class Linear:
    """The odd levels from -15 to 15, which rise with a number in steps of 2**exponent about a centre."""

    KIND: ClassVar[str] = "linear"
    UNIT: ClassVar[int] = 4

    column: int
    centre: Rational
    exponent: int

    @property
    def code(self) -> object:
        return self

    def weight(self, columns: ColumnKinds) -> Rational:
        return decimal_weight(self.centre) * around_zero(self.exponent + 1, 3) / len(columns.numbers)

    def allows(self, level: int) -> bool:
        return level % 2 == 1 and abs(level) < 2 * _LINEAR_STEPS

    @property
    def edges(self) -> list[float]:
        steps = range(1 - _LINEAR_STEPS, _LINEAR_STEPS)
        return [nearest_float(self.centre + step * mpq(2) ** self.exponent) for step in steps]

    def levels(self, rows: Rows) -> Iterable[int]:
        edges, numbers = self.edges, cast(Sequence[float], rows.column(self.column))
        return (2 * bisect_right(edges, x) - len(edges) if x == x else 0 for x in numbers)


@dataclass(frozen=True)
class EachLabel:
    """A level from -3 to 3 for each label of a column. Each that occurs must be listed, and pays for its level."""

    KIND: ClassVar[str] = "each"
    UNIT: ClassVar[int] = 2

    column: int
    by_label: tuple[tuple[str, int], ...]

    @property
    def code(self) -> object:
        """Only the table could show that two lists of labels overlap, so a column has just one."""
        return self.KIND, self.column

    def weight(self, columns: ColumnKinds) -> Rational:
        return prod((LABEL_LEVELS[abs(level)] for _, level in self.by_label), start=mpq(1, len(columns.labels)))

    def allows(self, level: int) -> bool:
        return level != 0 and any(level == listed for _, listed in self.by_label)

    def levels(self, rows: Rows) -> Iterable[int]:
        codes, names = cast(Labels, rows.column(self.column))
        listed = dict(self.by_label)
        if unlisted := set(names) - listed.keys():
            raise FalseRecord(f"the label {quoted(min(unlisted))} has no level")
        return map([listed[name] for name in names].__getitem__, codes)


Selection: TypeAlias = Everywhere | Rule | Linear | EachLabel


def nearest_float(number: Rational) -> float:
    return int(number.numerator) / int(number.denominator)


def read_selection(value: object, columns: ColumnKinds) -> Selection:
    if value is None:
        return Everywhere()
    entry = fields.mapping(value)
    if "conditions" in entry:
        return _read_rule(fields.table(entry, ["conditions", "exclusive", "contrast"]), columns)
    if "levels" in entry:
        levels = fields.mapping(fields.table(entry, ["column", "levels"])["levels"])
        listed = fields.sequence(sorted(levels), 1, MAX_LABELS)
        by_label = tuple((label, fields.whole(levels[label], -3, 3)) for label in listed)
        return EachLabel(_read_column(entry["column"], columns.labels), by_label)
    fields.table(entry, ["column", "centre", "exponent"])
    column, exponent = _read_column(entry["column"], columns.numbers), fields.whole(entry["exponent"], -900, 900)
    return Linear(column, _read_decimal(entry["centre"]), exponent)


def _read_rule(entry: dict[str, Any], columns: ColumnKinds) -> Rule:
    conditions = tuple(_read_condition(fields.mapping(x), columns) for x in fields.sequence(entry["conditions"], 1, 3))
    if any(first.code >= second.code for first, second in pairwise(conditions)):
        raise BadInput("a rule's conditions must differ, and be in order")
    rule = Rule(conditions, fields.flag(entry["exclusive"]), fields.flag(entry["contrast"]))
    if rule.is_exclusive and len(conditions) != 2:
        raise BadInput("an exclusive rule has two conditions")
    return rule


def _read_condition(entry: dict[str, Any], columns: ColumnKinds) -> Condition:
    if "label" in entry:
        fields.table(entry, ["column", "label", "bits", "equal"])
        column, bits = _read_column(entry["column"], columns.labels), fields.whole(entry["bits"], 1, MAX_HASH_BITS)
        return Category(column, fields.text(entry["label"]), bits, fields.flag(entry["equal"]))
    fields.table(entry, ["column", "threshold", "above"])
    column = _read_column(entry["column"], [FORECAST, *columns.numbers])
    return Threshold(column, _read_decimal(entry["threshold"]), fields.flag(entry["above"]))


def _read_column(value: object, allowed: Sequence[int]) -> int:
    if type(value) is not int or value not in allowed:
        raise BadInput(f"{quoted(value)} is not the position of a column of the right kind")
    return value


def _read_decimal(value: object) -> Rational:
    if abs(number := fields.number(value)) >= 10**300:
        raise BadInput("a threshold or a centre is past the limit of 1e300")
    return number

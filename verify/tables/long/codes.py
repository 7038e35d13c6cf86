"""The rows of a long table as codes: whole numbers from 0 that two rows share exactly where they are alike."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy
from numpy.typing import NDArray

from verify.tables.columns import Coded
from verify.tables.dependence.keys import Codes, combined
from verify.tables.rows import Rows

T = TypeVar("T", bound=Hashable)
NONE = -1  # the code of no value, and the place of no row


class Kinds(NamedTuple, Generic[T]):
    """A column's different values, and for each row of the sheet the place of its own among them, or NONE."""

    values: list[T]
    codes: Codes


def in_use(rows: Rows) -> NDArray[numpy.bool_]:
    """A view, which follows the rows as they are rejected."""
    return numpy.frombuffer(rows.in_use, bool)


def as_codes(codes: Sequence[int]) -> Codes:
    return numpy.arange(len(codes)) if isinstance(codes, range) else numpy.asarray(codes, numpy.int64)


def kinds_of(rows: Rows, column: Coded[T | None]) -> Kinds[T]:
    """The values of the rows in use, in order of first appearance."""
    codes = as_codes(column.codes)
    used = codes[in_use(rows)]
    first = first_places(used, len(column.values))
    places: dict[T, int] = {}
    place_of_code = [NONE] * len(column.values)
    for code in used[numpy.sort(first[first != NONE])].tolist():
        if (value := column.values[code]) is not None:
            place_of_code[code] = places.setdefault(value, len(places))
    return Kinds(list(places), numpy.array(place_of_code, numpy.int64)[codes])


def cell_kinds(rows: Rows, column: str, meaning: Callable[[str], T | None]) -> Kinds[T]:
    """Cells are alike if their trimmed texts have the same meaning."""
    cells = rows.sheet.distinct([column])
    return kinds_of(rows, Coded(list(map(meaning, cells.trimmed())), cells.codes))


def first_places(codes: Codes, size: int) -> Codes:
    """Where each code below `size` first occurs, or NONE."""
    first = numpy.full(size, len(codes))
    numpy.minimum.at(first, codes, numpy.arange(len(codes)))
    return numpy.where(first < len(codes), first, NONE)


def together(keys: Sequence[Codes], size: int) -> Codes:
    """Codes without gaps for `size` rows, which are alike if they are in every key. NONE is a value like any other."""
    return combined([numpy.zeros(size, numpy.int64), *(key + 1 for key in keys)])


def varies_within(groups: Codes, values: Codes) -> NDArray[numpy.bool_]:
    """For each group, whether its rows have two different values. NONE differs from nothing."""
    stated = values != NONE
    some = numpy.full(groups.max() + 1, NONE)
    some[groups[stated]] = values[stated]
    return numpy.bincount(groups[stated & (values != some[groups])], minlength=len(some)) > 0

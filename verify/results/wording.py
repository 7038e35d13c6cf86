"""Numbers and counts, as they read in a sentence."""

import math
from collections.abc import Sequence
from typing import Protocol

from gmpy2 import mpq

from verify.results.floats import six_digits


def short(number: object) -> str:
    """An exact number for a sentence: as it is if it is brief, else to six digits."""
    if str(number).startswith("root"):
        return f"the {number}"
    value = mpq(number)
    if value.denominator <= 1_000 and len(str(value)) <= 12:
        return str(value)
    rounded = six_digits(value)
    return rounded if mpq(rounded) == value else f"about {rounded}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def listed(names: Sequence[str], joint: str = "and", most: int = 5) -> str:
    if not names:
        return ""
    *first, last = names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} others"]
    return f"{', '.join(first)} {joint} {last}" if first else last


def percent(share: float, is_round: bool = False) -> str:
    """With enough places to tell it from 0% and 100%. A round one has no zeros after the point."""
    nearest_end = min(share, 1 - share)
    if 0 < share < 1e-8:
        return f"{100 * share:.2g}%"
    places = min(8, max(1, -1 - math.floor(math.log10(nearest_end)))) if nearest_end > 0 else 0
    text = f"{100 * share:.{places}f}"
    return f"{text.rstrip('0').rstrip('.') if is_round and places else text}%"


class _ReadTable(Protocol):
    @property
    def forecast_sentence(self) -> str: ...


def readings(table: _ReadTable) -> list[str]:
    """What a summary must say of how a table was read: which outcome a lone forecast is for."""
    return [table.forecast_sentence] if table.forecast_sentence else []

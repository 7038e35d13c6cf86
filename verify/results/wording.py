"""Numbers and counts, as they read in a sentence."""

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


class _ReadTable(Protocol):
    @property
    def forecast_sentence(self) -> str: ...


def readings(table: _ReadTable) -> list[str]:
    """What a summary must say of how a table was read: which outcome a lone forecast is for."""
    return [table.forecast_sentence] if table.forecast_sentence else []

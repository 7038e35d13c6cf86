"""Reading the keys of a spec or a record, which are plain JSON values, with messages that name the key."""

import keyword
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from gmpy2 import mpq

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import MAX_LITERAL_DIGITS, Rational, read_number

DESCRIPTIVE_KEYS = ("title", "statement", "source", "finite_form", "limit", "expect")
_LITERAL_BOUND = 10**MAX_LITERAL_DIGITS


def suggestion(name: str, known: Collection[str]) -> str:
    """The end of a message about an unknown name."""
    nearest = get_close_matches(name, known, n=1)
    return f"did you mean {quoted(nearest[0])}?" if nearest else f"expected one of: {', '.join(list(known)[:30])}"


def mapping(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(f"expected keys and values, found {quoted(value)}")
    return value


def table(value: object, required: Collection[str] = (), optional: Collection[str] = ()) -> dict[str, Any]:
    """A mapping with all the required keys and no unknown one."""
    found = mapping(value)
    for key in found:
        if key not in required and key not in optional:
            raise BadInput(f"unknown key {quoted(key)}; {suggestion(key, [*required, *optional])}")
    for key in required:
        if key not in found:
            raise BadInput(f"the key {key!r} is missing")
    return found


def sequence(value: object, least: int = 0, most: int | None = None) -> list[Any]:
    """A list with from `least` to `most` entries."""
    if not isinstance(value, list):
        raise BadInput(f"expected a list, found {quoted(value)}")
    if len(value) < least:
        raise BadInput(f"expected at least {least:,} entries, found {len(value):,}")
    if most is not None and len(value) > most:
        raise BadInput(f"{len(value):,} entries are past the limit of {most:,}")
    return value


def number(value: object, max_digits: int = MAX_LITERAL_DIGITS) -> Rational:
    """An exact number, given as a whole number or as the text of a decimal or a fraction."""
    if type(value) is int:
        if abs(value) >= _LITERAL_BOUND:
            raise BadInput(f"a number is past the limit of {MAX_LITERAL_DIGITS:,} digits")
        return mpq(value)
    if isinstance(value, str):
        return read_number(value.strip(), max_digits)
    raise BadInput(f"expected a number, found {quoted(value)}")


def whole(value: object, least: int, most: int) -> int:
    """A whole number from `least` to `most`. True and false are not numbers."""
    if type(value) is not int or not least <= value <= most:
        raise BadInput(f"expected a whole number from {least:,} to {most:,}, found {quoted(value)}")
    return value


def interval(value: object) -> tuple[Rational, Rational]:
    """The lower and the upper end of a range that is not empty."""
    if not isinstance(value, list) or len(value) != 2:
        raise BadInput(f"expected a range such as [0, 1], found {quoted(value)}")
    low, high = map(number, value)
    if low > high:
        raise BadInput(f"the range [{low}, {high}] is empty; put the lower end first")
    return low, high


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise BadInput(f"expected true or false, found {quoted(value)}")
    return value


def text(value: object) -> str:
    if not isinstance(value, str):
        raise BadInput(f"expected text in quotes, found {quoted(value)}")
    return value


def choice(value: object, options: Collection[str]) -> str:
    """One of the options."""
    chosen = text(value)
    if chosen not in options:
        raise BadInput(f"{quoted(chosen)} is not known; {suggestion(chosen, options)}")
    return chosen


def names(value: object, least: int, most: int) -> tuple[str, ...]:
    """A list of texts that all differ."""
    found = tuple(map(text, sequence(value, least, most)))
    if len(set(found)) < len(found):
        raise BadInput(f"a name occurs twice in {quoted(value)}")
    return found


def new_identifier(name: object, taken: Collection[str]) -> str:
    """A name that formulas can use and that hides no other."""
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
        raise BadInput(f"{quoted(name)} cannot be a name in formulas; use letters, digits and _")
    if (plain := unicodedata.normalize("NFKC", name)) != name:  # Python's parser reads the two as one name
        raise BadInput(f"formulas read the name {quoted(name)} as {quoted(plain)}; write that, or choose another")
    if name in taken:
        raise BadInput(f"the name {quoted(name)} is already taken; choose another")
    return name


def read_epsilon(value: object) -> Rational:
    """A game's slack, which is 0 or more."""
    epsilon = number(value)
    if epsilon < 0:
        raise BadInput("it cannot be negative")
    return epsilon

"""The ways in which work stops without a verdict."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager


class BadInput(ValueError):
    """A spec, table, option or record that cannot be used. The message names the place and the cause.

    Examples
    --------
    >>> verify.audit(forecast=[0.5], outcome=[1], alpha=5)
    Traceback (most recent call last):
    verify.kernel.errors.BadInput: alpha: it must be above 0 and below 1, such as 0.05
    """

    def __str__(self) -> str:
        return printable(super().__str__())


class FalseRecord(BadInput):
    """A record that is well formed and breaks a rule: an unsafe move, a wrong proof step or a wrong claim."""


class Undecided(Exception):
    """A search ran out of methods or budget. Nothing follows from that.

    Examples
    --------
    >>> verify.defend(lambda p: [-p[1], p[0]] if p[1] ** 2 < 0.5 else [p[1], -p[0]], slack=0, diameter=0.1)
    Traceback (most recent call last):
    verify.kernel.errors.Undecided: no mixture was found within the slack; allow a larger one
    """


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put a file, line or key in front of the message of any bad input met inside."""
    try:
        yield
    except BadInput as error:
        raise (FalseRecord if isinstance(error, FalseRecord) else BadInput)(f"{place}: {error}") from None


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a very long number"
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:60]}...{text[-15:]}"


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters, other than line ends, are spelled out."""
    if text.isprintable():
        return text
    return "".join(
        x if x.isprintable() or x == "\n" or unicodedata.category(x) == "Zs" else ascii(x)[1:-1] for x in text
    )

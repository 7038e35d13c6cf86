"""Whether the claims of a closing record are the ones that were worked out, some of them only roughly."""

import json
from fractions import Fraction

from second_checker.naive_numbers import Invalid, listed, need, number


class Roughly:
    """A claim whose last digits the second checker does not know. This one admits anything."""

    value = None

    def admits(self, claimed):
        return True


class Near(Roughly):
    def __init__(self, value, tolerance=Fraction(1, 10**25)):
        self.value, self.tolerance = value, tolerance

    def read(self, claimed):
        return number(claimed)

    def admits(self, claimed):
        return abs(self.read(claimed) - self.value) <= self.tolerance * (1 + abs(self.value))


class NearCapital(Near):
    def read(self, claimed):
        mantissa, exponent = map(number, listed(claimed, 2))
        need(exponent.denominator == 1 and abs(exponent) <= 2**21, "an exponent")
        return mantissa * Fraction(2) ** exponent


def agree(claimed, true, place="claims"):
    """Raises Invalid if they differ. Returns whether every digit was compared."""
    if isinstance(true, Roughly):
        if not true.admits(claimed):
            raise Invalid(f"{place}: {claimed!r} is claimed for about {true.value}")
        return False
    if isinstance(true, dict):
        need(isinstance(claimed, dict) and claimed.keys() == true.keys(), f"{place}: the keys should be {list(true)}")
        parts = [agree(claimed[key], true[key], key) for key in true]
    elif isinstance(true, list):
        need(isinstance(claimed, list) and len(claimed) == len(true), f"{place}: the length should be {len(true)}")
        parts = [agree(*pair, place) for pair in zip(claimed, true, strict=True)]
    else:
        need(json.dumps(claimed) == json.dumps(true), f"{place}: {claimed!r} is claimed for {true!r}")
        parts = []
    return all(parts)

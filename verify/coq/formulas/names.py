"""Users' names in Coq: each as it is wherever that is safe, and otherwise marked with primes."""

import re
import unicodedata
from collections.abc import Collection, Iterable

_KEYWORDS = """
    _ as at by cofix else end exists exists2 fix for forall fun if IF in let match mod return then using where with
    Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Prop Set SProp Theorem Type Variable
"""
_PRINTED = """
    R nat O pred True False INR IZR Rabs Rmin Rmax exp ln sqrt cosh sinh tanh xlogx kl kl_is_defined real_power
    floor cut ite sum minimum maximum all any all_of any_of absolute lesser greater
"""
_RESERVED = frozenset([*_KEYWORDS.split(), *_PRINTED.split()])


def unused(wanted: str, taken: Collection[str]) -> str:
    name = "".join(map(_in_ascii, wanted))
    if not re.match(r"[A-Za-z_]", name):
        name = f"x{name}"
    if name != wanted:
        name += "'"
    while name in taken or name in _RESERVED:
        name += "'"
    return name


def _in_ascii(character: str) -> str:
    """A Greek letter is spelled out."""
    if re.fullmatch(r"[A-Za-z0-9_]", character):
        return character
    if letter := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, "")):
        return letter[2].lower() if letter[1] == "SMALL" else letter[2].title()
    return "_" if character.isascii() else f"u{ord(character):x}"


class Names:
    """The names in one file of statements. None hides another, nor anything that a formula is printed with."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self.taken = set(reserved)
        self._variables: dict[str, str] = {}

    def new(self, wanted: str) -> str:
        """For a definition or a theorem."""
        self.taken.add(name := unused(wanted, self.taken))
        return name

    def of(self, variable: str) -> str:
        """For a variable or a size: the same each time."""
        if variable not in self._variables:
            self._variables[variable] = self.new(variable)
        return self._variables[variable]

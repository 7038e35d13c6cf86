"""What `best` asks for, and the ordinary lemmas that it comes to."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from gmpy2 import mpq
from msgspec import UNSET

from verify.games.theorems.checked_proofs import Claim
from verify.games.theorems.model import BestConstant
from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.runs.spec_model import read_keys

PRECISION = mpq(1, 10**6)
_MOST_PLACES, _SIMPLE_DENOMINATOR = 40, 16
_HINTS = ("steps", "using")
_SENTENCE = re.compile(r"One value in the search for the (least|greatest) (\S+) from (\S+) to (\S+)\.$")


def without_hints(body: Mapping[str, Any]) -> dict[str, Any]:
    """The statement alone. A step that is false refutes a lemma, but says nothing against its claim."""
    return {key: value for key, value in body.items() if key not in _HINTS}


def spelled(value: Rational) -> str:
    """The exact value: as a decimal if it has one and is not a simple fraction."""
    places = next((n for n in range(_MOST_PLACES) if (value * 10**n).denominator == 1), None)
    if places is None or value.denominator <= _SIMPLE_DENOMINATOR:
        return str(value)
    digits = str(abs(value) * 10**places).zfill(places + 1)
    return f"{'-' * (value < 0)}{digits[:-places]}.{digits[-places:]}"


@dataclass(frozen=True)
class Goal:
    """The constant to be made least or greatest, and its range.

    A value's *cost* is the value if it is to be least, and minus the value otherwise. So less cost is always better.
    """

    name: str
    is_least: bool
    low: Rational
    high: Rational

    @classmethod
    def of(cls, body: Mapping[str, Any]) -> Self:
        """Of a lemma that has the key `best`."""
        with at("let"):
            defined = fields.mapping(body.get("let", {}))
        with at("sizes"):
            sizes = fields.mapping(body.get("sizes", {}))
        with at("best"):
            best = read_keys(BestConstant, body["best"])
            names = [name for name in (best.minimize, best.maximize) if name is not UNSET]
            if len(names) != 1:
                raise BadInput('give one of minimize and maximize, as in { minimize = "c", range = [0, 10] }')
            name = fields.new_identifier(names[0], [*defined, *sizes])
            with at("range"):
                return cls(name, best.maximize is UNSET, *fields.interval(best.range))

    @classmethod
    def stated_in(cls, about: Mapping[str, str]) -> Self | None:
        """The goal that `claim_at` wrote into a certificate, if any."""
        if match := _SENTENCE.search(about.get("finite_form", "")):
            with suppress(BadInput):
                return cls(match[2], match[1] == "least", *fields.interval([match[3], match[4]]))
        return None

    @property
    def superlative(self) -> str:
        return "least" if self.is_least else "greatest"

    def cost(self, value: Rational) -> Rational:
        return value if self.is_least else -value

    def value(self, cost: Rational) -> Rational:
        return self.cost(cost)

    @property
    def least_cost(self) -> Rational:
        return self.cost(self.low if self.is_least else self.high)

    @property
    def most_cost(self) -> Rational:
        return self.cost(self.high if self.is_least else self.low)

    @property
    def tolerance_at_zero(self) -> Rational:
        """A share of 0 would be 0, so here it is a share of 1, or of a range that is narrower."""
        return PRECISION * min(1, self.high - self.low)

    def is_narrow(self, refuted: Rational, proved: Rational) -> bool:
        """Whether the two costs bracket the best to the precision that is promised."""
        tolerance = PRECISION * min(abs(refuted), abs(proved)) if refuted * proved > 0 else self.tolerance_at_zero
        return bool(0 < proved - refuted <= tolerance)

    def open_body(self, body: Mapping[str, Any]) -> dict[str, Any]:
        """The lemma with nothing that declares or defines the constant."""
        with at("variables"):
            variables = [name for name in fields.sequence(body.get("variables", [])) if name != self.name]
        let = {name: text for name, text in body.get("let", {}).items() if name != self.name}
        return {key: value for key, value in body.items() if key != "best"} | {"variables": variables, "let": let}

    def statement(self, body: Mapping[str, Any]) -> dict[str, Any]:
        """What the lemmas at all values of the constant have in common."""
        return without_hints(self.open_body(body))

    def claim_at(self, claim: Claim, cost: Rational) -> Claim:
        """The ordinary lemma in which the constant is defined to have that cost."""
        spec, body, value = claim.spec, self.open_body(claim.body), spelled(self.value(cost))
        sentence = f"One value in the search for the {self.superlative} {self.name} from {self.low} to {self.high}."
        about = spec.about | {"finite_form": f"{spec.about.get('finite_form', '')} {sentence}".lstrip()}
        if "title" in about:
            about["title"] += f" (at {self.name} = {value})"
        name = f"{spec.path.name if spec.path else spec.name} at {self.name} = {value}"
        named = replace(spec, name=name, path=None, about=about)
        return Claim(named, body | {"let": {self.name: value, **body["let"]}})

    def cost_in(self, body: Mapping[str, Any]) -> Rational | None:
        """The cost that a lemma gives the constant, if it defines it as a plain number in the range."""
        text = body.get("let", {}).get(self.name)
        with suppress(BadInput):
            value = fields.number(text)
            if text == spelled(value) and self.low <= value <= self.high:
                return self.cost(value)
        return None

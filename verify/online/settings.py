"""What the caller asked of an online game: the header of a new log, and what an existing one must agree with."""

from collections.abc import Callable, Collection, Mapping, Sequence
from numbers import Integral
from typing import Any

from verify.certificate_writer import header_line
from verify.forecasting_spec import ForecastingSpec
from verify.kernel import fields
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, at, quoted
from verify.spec_files import SpecSource
from verify.tables import cell_text

Statement = dict[str, Any]
_REMEDY = "leave that out to go on with the log's own game, or start a new log"
_OF_THE_SPEC = ("kind", "sceptic", "diameter", "schedule")


def _flat(statement: Statement) -> Statement:
    """An audit's terms and those of its game, side by side."""
    return {**statement, **statement.get("game", {})}


def _role(statement: Statement) -> str | None:
    if statement["kind"] == "audit":
        return "Monitor" if statement["lag"] is None and len(statement["game"]["given"]) == 1 else None
    return "Forecaster" if statement["kind"] in ("continuous", "randomized") and not statement["as_given"] else None


class Settings:
    def __init__(
        self,
        role: str,
        state: Callable[[ForecastingSpec, Statement], Statement],
        spec: SpecSource | None,
        outcomes: Sequence[object] | None,
        epsilon: object = None,
        seed: int | None = None,
        **chosen: Any,
    ) -> None:
        """`state` makes the statement. What is None is left to the log, or else to `state`."""
        self.role, self.state, self.has_spec, self.seed = role, state, spec is not None, seed
        self.spec = ForecastingSpec.load(spec, None if epsilon is None else cell_text(epsilon))
        if outcomes is not None or self.spec.outcomes:
            chosen["outcomes"] = self.spec.outcomes_with([] if outcomes is None else list(map(cell_text, outcomes)))
        self.chosen = {key: value for key, value in chosen.items() if value is not None}
        if isinstance(self.chosen.get("max_open"), Integral) and type(self.chosen["max_open"]) is not bool:
            self.chosen["max_open"] = int(self.chosen["max_open"])  # such as NumPy's, from a grid search
        for key in self.chosen.keys() & {"outcomes", "given", "groups"}:
            self.chosen[key] = [self.chosen[key]] if isinstance(self.chosen[key], str) else list(self.chosen[key])

    def header(self, defaults: Mapping[str, Any]) -> str:
        return header_line(self.state(self.spec, {**defaults, **self.chosen}), None, self.spec.categories)

    def renamed(self, statement: Statement, names: Mapping[str, Collection[str]]) -> Statement | None:
        """The defaults for a game like this one with those names, where it has none yet and is free to take them."""
        terms = _flat(statement)
        new = {key: list(x) for key, x in names.items() if x and not terms[key] and key not in self.chosen}
        return terms | new if new and self.state(self.spec, terms) == statement else None

    def require_match(self, logged: Certificate) -> None:
        if logged.table is not None or _role(logged.statement) != self.role:
            raise BadInput(f"it is a certificate, but not the log of a {self.role}")
        with at("categories"):
            for values in fields.mapping(logged.categories).values():
                fields.names(values, 1, len(fields.sequence(values)))
        terms = _flat(logged.statement)
        wanted = self.chosen | ({"epsilon": str(self.spec.epsilon)} if self.spec.fixes_epsilon else {})
        for key, value in wanted.items():
            if terms[key] != value:
                raise BadInput(f"it was begun with {key} = {quoted(terms[key])}, not {quoted(value)}; {_REMEDY}")
        if self.has_spec:
            stated = _flat(self.state(self.spec, terms))
            if logged.categories != self.spec.categories or any(stated.get(x) != terms.get(x) for x in _OF_THE_SPEC):
                raise BadInput(f"it was begun with a different spec from {self.spec.spec.name}; {_REMEDY}")

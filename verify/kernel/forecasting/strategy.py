"""A Sceptic written as formulas, as terms. Playing and proving both start here."""

from collections.abc import Collection, Sequence
from typing import Any

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import leaves
from verify.kernel.formulas.parser import ByOutcome, Value, as_condition, as_list, as_number, parse
from verify.kernel.formulas.terms import Term, vector

MAX_STATE = 100_000
N, CAPITAL = terms.var("n"), terms.var("capital")
_OPTIONAL_KEYS = ("inputs", "parameters", "state", "let", "update", "invariant", "guarantee", "nonnegative", "report")


class Strategy:
    """The [sceptic] table of a spec. Formulas are unrolled per outcome, so `y` occurs in none of the terms."""

    def __init__(self, table: object, outcomes: Sequence[str], epsilon: Rational) -> None:
        with at("sceptic"):
            self._table = fields.table(table, ["move"], _OPTIONAL_KEYS)
        self.p, self._y = vector("p", len(outcomes)), vector("y", len(outcomes))
        self.inputs: dict[Term, tuple[Rational, Rational]] = {}
        self.parameters: dict[Term, tuple[Rational, Rational]] = {}  # only those given as ranges
        self.opening: dict[Term, Term] = {}  # each state variable's first value
        self._scope: dict[str, Value] = {
            "p": ByOutcome(self.p, outcomes),
            "y": ByOutcome(self._y, outcomes),
            "n": N,
            "capital": CAPITAL,
            "epsilon": terms.const(epsilon),
        }
        self._declare()
        with at("sceptic.move"):
            move = as_number(parse(self._table["move"], self._scope, analytic=True))
            self.gains: list[Term] = [gain for [gain] in self._per_outcome([move])]
        self.updates: list[list[Term]] = self._per_outcome(self._read_updates())  # [outcome][state variable]
        self.invariants = self._read_conditions("invariant")
        self.guarantees = self._read_conditions("guarantee")
        self.reports: dict[str, Term] = {}  # figures to claim at the end
        for name, text in self._entries("report"):
            with at(f"sceptic.report.{name}"):
                self.reports[name] = as_number(parse(text, self._scope, analytic=True))
                _require_only(self.reports[name], {*self.opening, N}, "it may read only the state and n")
        with at("sceptic.nonnegative"):
            self.nonnegative = fields.flag(self._table.get("nonnegative", False))
        self.cuts_capital = CAPITAL in terms.variables(leaves([self.gains, self.updates]))

    def next_capital(self, gain: Term) -> Term:
        """A capital that bets read would grow in length each round, so it is cut; otherwise it is exact."""
        capital = terms.add(CAPITAL, gain)
        return terms.cut(capital) if self.cuts_capital else capital

    def _entries(self, key: str) -> list[tuple[str, Any]]:
        with at(f"sceptic.{key}"):
            return list(fields.mapping(self._table.get(key, {})).items())

    def _declare(self) -> None:
        readers = {
            "parameters": self._parameter,
            "inputs": self._input,
            "state": self._state,
            "let": self._let,
        }
        for key, read in readers.items():
            for name, value in self._entries(key):
                with at(f"sceptic.{key}.{name}"):
                    self._scope[name] = read(fields.new_identifier(name, self._scope), value)

    def _parameter(self, name: str, value: object) -> Value:
        if not isinstance(value, list):
            return terms.const(fields.number(value))
        self.parameters[terms.var(name)] = fields.interval(value)
        return terms.var(name)

    def _input(self, name: str, value: object) -> Value:
        self.inputs[terms.var(name)] = fields.interval(value)
        return terms.var(name)

    def _let(self, _name: str, value: object) -> Value:
        return terms.const(fields.number(value)) if type(value) is int else parse(value, self._scope, analytic=True)

    def _state(self, name: str, value: object) -> Value:
        """Variables in the shape of the opening value: a number, a formula, or a list of these."""
        if isinstance(value, str):
            value = parse(value, self._scope, analytic=True)
        if isinstance(value, list):
            if name.count("[") >= 8:
                raise BadInput("lists are nested past the limit of 8 levels")
            return [self._state(f"{name}[{i}]", item) for i, item in enumerate(value)]
        if len(self.opening) >= MAX_STATE:
            raise BadInput(f"the state is past the limit of {MAX_STATE:,} numbers")
        opening = as_number(value) if isinstance(value, Term) else terms.const(fields.number(value))
        _require_only(opening, self.parameters, "an opening value may read only parameters")
        self.opening[terms.var(name)] = opening
        return terms.var(name)

    def _read_updates(self) -> list[Term]:
        updates = {variable: variable for variable in self.opening}
        for name, formula in self._entries("update"):
            with at(f"sceptic.update.{name}"):
                if name not in self._table.get("state", {}):
                    raise BadInput("there is no such state; give its opening value under sceptic.state")
                updates.update(self._paired(self._scope[name], formula))
        return list(updates.values())

    def _paired(self, state: Value, new: Any) -> list[tuple[Term, Term]]:
        if isinstance(new, str | int):
            new = self._let("", new)
        if not isinstance(new, Term | ByOutcome | list):
            raise BadInput("expected a formula in quotes")
        if isinstance(state, Term):
            return [(state, as_number(new))]
        old, new = as_list(state), as_list(new)
        if len(old) != len(new):
            raise BadInput(f"the state has {len(old)} entries, and the update gives {len(new)}")
        return [pair for a, b in zip(old, new, strict=True) for pair in self._paired(a, b)]

    def _per_outcome(self, formulas: list[Term]) -> list[list[Term]]:
        return [
            terms.substitute(formulas, {y: terms.const(int(y is happened)) for y in self._y}) for happened in self._y
        ]

    def _read_conditions(self, key: str) -> dict[str, Term]:
        """Each condition under its own text."""
        value, conditions = self._table.get(key, []), {}
        known = {*self.opening, *self.parameters, N, CAPITAL}
        with at(f"sceptic.{key}"):
            for text in fields.sequence([value] if isinstance(value, str) else value):
                conditions[text] = as_condition(parse(text, self._scope, analytic=True))
                _require_only(conditions[text], known, "it may read only state, parameters, n and capital")
        return conditions


def _require_only(term: Term, allowed: Collection[Term], rule: str) -> None:
    for variable in terms.variables([term]):
        if variable not in allowed:
            raise BadInput(f"{rule}, and this reads {variable.value}")

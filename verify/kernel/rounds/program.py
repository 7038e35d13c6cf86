"""The keys that Sceptics and algorithms share: `state`, `let`, `update`, `invariant` and `guarantee`."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.parser import ByOutcome, Scope, Value, as_condition, as_list, as_number, parse
from verify.kernel.formulas.sums import Vector
from verify.kernel.formulas.terms import Term

MAX_STATE = 100_000
MAX_LIST_DEPTH = 8
N = terms.var("n")


class Program:
    """Reads a spec's table into terms, and keeps what its names mean.

    A vector of any length is one variable: its entry at a private index, at which its values are stated too.
    """

    def __init__(self, table: Mapping[str, Any], place: str, scope: Scope) -> None:
        self.table, self.place, self.scope = table, place, dict(scope)
        self.opening: dict[Term, Term] = {}  # each state variable's first value

    def entries(self, key: str) -> list[tuple[str, Any]]:
        with at(self.place + key):
            return list(fields.mapping(self.table.get(key, {})).items())

    def define(self, key: str, read: Callable[[str, Any], Value]) -> None:
        """Put each name under the key in scope, in order."""
        for name, value in self.entries(key):
            with at(f"{self.place}{key}.{name}"):
                self.scope[name] = read(fields.new_identifier(name, self.scope), value)

    def formula(self, text: object) -> Value:
        return terms.const(fields.number(text)) if type(text) is int else parse(text, self.scope, analytic=True)

    def read_state(self, parameters: Collection[Term]) -> None:
        self.define("state", lambda name, value: self._state(name, value, ()))
        for variable, value in self.opening.items():
            with at(f"{self.place}state.{name_of(variable).partition('[')[0]}"):
                require_only(value, parameters, "an opening value may read only parameters")

    def _state(self, name: str, value: object, indices: tuple[Term, ...]) -> sums.Nested:
        """Variables in the shape of the opening value: a number, a formula, or a list of these."""
        if isinstance(value, str):
            value = self.formula(value)
        if isinstance(value, list | Vector) and name.count("[") + len(indices) >= MAX_LIST_DEPTH:
            raise BadInput(f"lists are nested past the limit of {MAX_LIST_DEPTH} levels")
        if isinstance(value, list):
            return [self._state(sums.item_name(name, indices, i), item, indices) for i, item in enumerate(value)]
        if isinstance(value, Vector):
            position = sums.private_index(value.size)
            return Vector(position, self._state(name, value.at(position), (*indices, position)))
        if len(self.opening) >= MAX_STATE:
            raise BadInput(f"the state is past the limit of {MAX_STATE:,} numbers")
        variable = sums.entry(name, indices) if indices else terms.var(name)
        self.opening[variable] = as_number(value) if isinstance(value, Term) else terms.const(fields.number(value))
        return variable

    def read_updates(self) -> list[Term]:
        """The next value of each state variable."""
        updates = {variable: variable for variable in self.opening}
        for name, formula in self.entries("update"):
            with at(f"{self.place}update.{name}"):
                if name not in self.table.get("state", {}):
                    raise BadInput(f"there is no such state; give its opening value under {self.place}state")
                updates.update(self._paired(self.scope[name], formula))
        return list(updates.values())

    def _paired(self, state: Value, new: Any) -> list[tuple[Term, Term]]:
        if isinstance(new, str | int):
            new = self.formula(new)
        if not isinstance(new, Term | ByOutcome | Vector | list):
            raise BadInput("expected a formula in quotes")
        if isinstance(state, Term):
            return [(state, as_number(new))]
        if isinstance(state, Vector):
            if not isinstance(new, Vector) or new.size != state.size:
                raise BadInput(f"the state is a list of length {state.size}, and the update is not")
            return self._paired(state.item, new.at(state.index))
        old, new = as_list(state), as_list(new)
        if len(old) != len(new):
            raise BadInput(f"the state has {len(old)} entries, and the update gives {len(new)}")
        return [pair for a, b in zip(old, new, strict=True) for pair in self._paired(a, b)]

    def read_conditions(self, key: str, known: Collection[Term], rule: str) -> dict[str, Term]:
        """Each condition under its own text."""
        value, conditions = self.table.get(key, []), {}
        with at(self.place + key):
            for text in fields.sequence([value] if isinstance(value, str) else value):
                conditions[text] = as_condition(parse(text, self.scope, analytic=True))
                require_only(conditions[text], known, rule)
        return conditions


def name_of(variable: Term) -> str:
    name: str = variable.value.name if variable.op == "entry" else variable.value
    return name


def names_read(roots: Iterable[Term]) -> list[str]:
    """Of the variables and the vectors, inside sums too."""
    return [name_of(term) for term in sums.walk_inside(roots) if term.op in ("var", "entry")]


def require_only(term: Term, allowed: Collection[Term], rule: str) -> None:
    if names := names_read([term]):
        allowed_names = set(map(name_of, allowed))
        for name in names:
            if name not in allowed_names:
                raise BadInput(f"{rule}, and this reads {name}")

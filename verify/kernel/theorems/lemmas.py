"""The obligations of a lemma."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from math import prod

from verify.kernel import fields
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import leaves
from verify.kernel.formulas.parser import Value, as_condition, as_list, as_number, parse
from verify.kernel.formulas.terms import Term, vector
from verify.kernel.proof.obligations import Obligation, holds
from verify.kernel.referee import Statement

MAX_SIZE = 1_000
MAX_INSTANCES = 100
MAX_USING_DEPTH = 8
MAX_OBLIGATIONS = 1_000
_KEYS = ("variables", "assume", "let", "steps", "using", "sizes")
_VECTOR = re.compile(r"(\w+)\[(.+)\]")


def lemma_obligations(body: Statement) -> list[Obligation]:
    """The obligations of the lemma at each choice of its sizes, and of the lemmas that it uses."""
    found = _Found()
    for sizes in _size_choices(body):
        _Lemma(body, sizes, "", found, 0)
    return list(found.obligations.values())


def lemma_scope(body: Statement, sizes: Mapping[str, int]) -> dict[str, Value]:
    """What the lemma's names mean at these sizes."""
    return _Lemma(body, sizes, "", _Found(), 0).scope


def _size_choices(body: Statement) -> Iterator[dict[str, int]]:
    with at("sizes"):
        listed: dict[str, list[int]] = {}
        for name, sizes in fields.mapping(body.get("sizes", {})).items():
            fields.new_identifier(name, ())
            listed[name] = [fields.whole(size, 0, MAX_SIZE) for size in fields.sequence(_as_list(sizes), 1)]
        if prod(map(len, listed.values())) > MAX_INSTANCES:
            raise BadInput(f"the combinations are past the limit of {MAX_INSTANCES}")
    return (dict(zip(listed, choice, strict=True)) for choice in product(*listed.values()))


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


@dataclass
class _Found:
    """One spec's obligations so far, and the lemmas that its uses share by an `id`."""

    obligations: dict[str, Obligation] = field(default_factory=dict)
    bodies: dict[int, Statement] = field(default_factory=dict)
    instances: dict[tuple[int, ...], "_Lemma"] = field(default_factory=dict)  # by the id and then the sizes

    def body_used(self, entry: Statement) -> Statement:
        """The use's own copy of its lemma, or the one that an earlier use with this id gave."""
        if "id" not in entry:
            return fields.mapping(entry.get("lemma"))
        lemma_id = fields.whole(entry["id"], 0, MAX_OBLIGATIONS)
        if "lemma" in entry and self.bodies.setdefault(lemma_id, fields.mapping(entry["lemma"])) is not entry["lemma"]:
            raise BadInput(f"two lemmas have the id {lemma_id}")
        if lemma_id not in self.bodies:
            raise BadInput(f"no earlier use gives the lemma with the id {lemma_id}")
        return self.bodies[lemma_id]


class _Lemma:
    """One lemma at one choice of sizes. Adds its obligations to `found`, after those of the lemmas it uses."""

    def __init__(
        self,
        body: Statement,
        sizes: Mapping[str, int],
        path: str,
        found: _Found,
        depth: int,
    ) -> None:
        self.body = fields.table(body, ["kind", "claim"], _KEYS)
        if body["kind"] != "lemma" or depth > MAX_USING_DEPTH:
            raise BadInput(f"only lemmas can be used, to a depth of at most {MAX_USING_DEPTH}")
        self.found, self.depth = found, depth
        self.prefix = path + "".join(f"{name} = {size}: " for name, size in sizes.items())
        self.scope: dict[str, Value] = {name: terms.const(size) for name, size in sizes.items()}
        self.variables: dict[str, Term | list[Term]] = {}
        self._declare()
        assumed = self._conditions("assume")
        steps = self._conditions("steps")
        self.hypotheses = holds(*assumed)
        self.claim = terms.and_(*self._conditions("claim", least=1))
        self.premises: dict[str, Term] = {}  # what the next obligation may assume

        self._add("hypotheses can be met", self.hypotheses, is_existence=True)
        for position, use in enumerate(_as_list(body.get("using", [])), 1):
            with at(f"using {position}"):
                self._use(use, position)
        self._add("defined", self._undefined(assumed, steps))
        for position, step in enumerate(steps, 1):
            step_name = self._add(f"step {position}", self._failure(step))
            self.premises[step_name] = _true_where_defined(step)
        self.claim_name = self._add("claim", self._failure(self.claim))

    def _undefined(self, assumed: list[Term], steps: list[Term]) -> Term:
        """The condition that a formula is undefined where it is needed.

        Hypotheses guard one another in any order: one must be defined wherever no other is false.
        """
        none_false = terms.and_(*map(_true_where_defined, assumed))
        return terms.or_(
            terms.and_(none_false, terms.not_(terms.defined(*assumed))),
            terms.and_(self.hypotheses, terms.not_(terms.defined(*steps, self.claim))),
        )

    def _failure(self, claim: Term) -> Term:
        """The condition that the hypotheses hold and the claim is false."""
        return terms.and_(self.hypotheses, terms.defined(claim), terms.not_(claim))

    def _add(self, name: str, failure: Term, is_existence: bool = False) -> str:
        """Add an obligation that may assume the premises so far, and give its full name."""
        name = self.prefix + name
        self.found.obligations[name] = Obligation(name, failure, dict(self.premises), is_existence=is_existence)
        return name

    def _parse(self, text: object) -> Value:
        return parse(str(text) if type(text) is int else text, self.scope, analytic=True)

    def _declare(self) -> None:
        """Put the variables and the `let` definitions in scope."""
        with at("variables"):
            for declared in fields.sequence(self.body.get("variables", []), 0, MAX_SIZE):
                match = _VECTOR.fullmatch(fields.text(declared))
                name = fields.new_identifier(match[1] if match else declared, self.scope)
                variable = vector(name, self._size(match[2])) if match else terms.var(name)
                self.variables[name] = variable
                self.scope[name] = variable if isinstance(variable, Term) else [*variable]
        with at("let"):
            definitions = fields.mapping(self.body.get("let", {}))
        for name, text in definitions.items():
            with at(f"let.{name}"):
                fields.new_identifier(name, self.scope)
                self.scope[name] = self._parse(text)

    def _size(self, text: object) -> int:
        size = as_number(self._parse(text))
        if size.op != "const" or size.value.denominator != 1:
            raise BadInput(f"the size {quoted(text)} is not a whole constant")
        return fields.whole(int(size.value), 0, MAX_SIZE)

    def _conditions(self, key: str, least: int = 0) -> list[Term]:
        with at(key):
            texts = fields.sequence(_as_list(self.body.get(key, [])), least)
            return [_require_condition(self._parse(text), text) for text in texts]

    def _use(self, use: object, position: int) -> None:
        """Assume another lemma, with formulas for its variables. Unlisted ones keep their names."""
        entry = fields.table(use, [], ["lemma", "id", "with", "name"])
        body, formulas = self.found.body_used(entry), fields.mapping(entry.get("with", {}))
        sizes = {name: self._size(formulas.get(name, name)) for name in fields.mapping(body.get("sizes", {}))}
        path = f"{self.prefix}using {position} ({fields.text(entry.get('name', 'lemma'))}): "
        used = self._instance(body, sizes, path, entry.get("id"))
        fields.table(formulas, [], [*used.variables, *sizes])
        replacements: dict[Term, Term] = {}
        for name, variable in used.variables.items():
            with at(f"with.{name}"):
                value = self._parse(formulas.get(name, name))
                values = [value] if isinstance(variable, Term) else as_list(value)
                if len(values) != len(leaves(variable)):
                    raise BadInput(f"expected {len(leaves(variable))} entries, found {len(values)}")
                replacements |= dict(zip(leaves(variable), map(as_number, values), strict=True))
        never_fails = terms.not_(used._failure(used.claim))
        earlier_uses = self.premises.get(used.claim_name, terms.TRUE)
        self.premises[used.claim_name] = terms.and_(earlier_uses, *terms.substitute([never_fails], replacements))
        if len(self.found.obligations) > MAX_OBLIGATIONS:
            raise BadInput(f"the obligations are past the limit of {MAX_OBLIGATIONS:,}")

    def _instance(self, body: Statement, sizes: Mapping[str, int], path: str, lemma_id: int | None) -> "_Lemma":
        """A used lemma at these sizes. One with an id has obligations at its first use only."""
        if lemma_id is None:
            return _Lemma(body, sizes, path, self.found, self.depth + 1)
        key = (lemma_id, *sizes.values())
        if key not in self.found.instances:  # it is entered once it is whole, so it cannot rest on itself
            self.found.instances[key] = _Lemma(body, sizes, path, self.found, self.depth + 1)
        return self.found.instances[key]


def _true_where_defined(condition: Term) -> Term:
    return terms.or_(terms.not_(terms.defined(condition)), condition)


def _require_condition(value: Value, text: object) -> Term:
    if not isinstance(value, Term) or not value.is_condition:
        raise BadInput(f"{quoted(text)} is not a condition; compare two things, or use all(...) on a list")
    return as_condition(value)

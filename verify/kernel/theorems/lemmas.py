"""The obligations of a lemma."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from verify.kernel import fields
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.formulas import terms
from verify.kernel.formulas.declarations import (
    ANY,
    MAX_SIZE,
    Assignment,
    Sizes,
    declared,
    label,
    open_sizes,
    read_size,
    size_choices,
)
from verify.kernel.formulas.parser import Scope, Value, as_condition, parse
from verify.kernel.formulas.sums import Nested, size
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.obligations import AnySizes, Obligation, holds
from verify.kernel.referee import Statement
from verify.kernel.theorems.definitions import formula_of

MAX_USING_DEPTH = 8
MAX_OBLIGATIONS = 1_000
_KEYS = ("variables", "assume", "let", "steps", "using", "sizes")


def lemma_obligations(body: Statement) -> list[Obligation]:
    """The obligations of the lemma at each choice of its sizes, and of the lemmas that it uses."""
    found = Found()
    for sizes in size_choices(body.get("sizes", {})):
        Lemma(body, sizes, label(sizes), found, 0)
    return list(found.obligations.values())


def lemma_scope(body: Statement, sizes: Mapping[str, int]) -> dict[str, Value]:
    """What the lemma's names mean at these sizes."""
    return unrolled_lemma(body, {name: terms.const(length) for name, length in sizes.items()}).scope


def unrolled_lemma(body: Statement, sizes: Sizes) -> "Lemma":
    """The lemma alone. Those that it uses have no bearing on where it fails."""
    return Lemma({key: value for key, value in body.items() if key != "using"}, sizes, "", Found(), 0)


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


@dataclass
class Found:
    """One spec's obligations so far, and the lemmas that its uses share by an `id`."""

    obligations: dict[str, Obligation] = field(default_factory=dict)
    bodies: dict[int, Statement] = field(default_factory=dict)
    instances: dict[tuple[object, ...], "Lemma"] = field(default_factory=dict)  # by the id and then the sizes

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

    def uses(self, using: object, scope: Scope, prefix: str, depth: int = 0) -> dict[str, Term]:
        """Add the obligations of the lemmas used. Gives what may then be assumed, by the name of each one's claim."""
        premises: dict[str, Term] = {}
        for position, use in enumerate(listed(using), 1):
            with at(f"using {position}"):
                entry = fields.table(use, [], ["lemma", "id", "with", "name"])
                path = f"{prefix}using {position} ({fields.text(entry.get('name', 'lemma'))}): "
                name, premise = self.use_one(entry, scope, path, depth + 1)
                premises[name] = terms.and_(premises.get(name, terms.TRUE), premise)
                if len(self.obligations) > MAX_OBLIGATIONS:
                    raise BadInput(f"the obligations are past the limit of {MAX_OBLIGATIONS:,}")
        return premises

    def use_one(self, entry: Statement, scope: Scope, path: str, depth: int) -> tuple[str, Term]:
        """Assume another lemma, with formulas for its variables. Unlisted ones keep their names."""
        body, formulas = self.body_used(entry), fields.mapping(entry.get("with", {}))
        stated = fields.mapping(body.get("sizes", {}))
        wanted = {name: read_size(formulas.get(name, name), scope) for name in stated}
        sizes = {name: size(name) if stated[name] == ANY or x.op == "size" else x for name, x in wanted.items()}
        if terms.ZERO in (wanted[name] for name in open_sizes(sizes)):
            raise BadInput("a lemma for any size needs a size of at least 1")
        used = self.instance(body, sizes, path + label(sizes), entry.get("id"), depth)
        fields.table(formulas, [], [*used.variables, *sizes])
        values = Assignment({size(name): wanted[name] for name in open_sizes(sizes)})
        for name, variable in used.variables.items():
            with at(f"with.{name}"):
                values.add(variable, read_formula(formulas.get(name, name), scope))
        return used.claim_name, values.substitution()(terms.not_(used.failure(used.claim)))

    def instance(self, body: Statement, sizes: Sizes, prefix: str, lemma_id: int | None, depth: int) -> "Lemma":
        """A used lemma at these sizes. One with an id has obligations at its first use only."""
        if lemma_id is None:
            return Lemma(body, sizes, prefix, self, depth)
        key = (lemma_id, *sizes.values())
        if key not in self.instances:  # it is entered once it is whole, so it cannot rest on itself
            self.instances[key] = Lemma(body, sizes, prefix, self, depth)
        return self.instances[key]


class Lemma:
    """One lemma at one choice of sizes. Adds its obligations to `found`, after those of the lemmas it uses."""

    def __init__(self, body: Statement, sizes: Sizes, prefix: str, found: Found, depth: int) -> None:
        self.body = fields.table(body, ["kind", "claim"], _KEYS)
        if body["kind"] != "lemma" or depth > MAX_USING_DEPTH:
            raise BadInput(f"only lemmas can be used, to a depth of at most {MAX_USING_DEPTH}")
        self.sizes, self.prefix, self.found = sizes, prefix, found
        self.scope: dict[str, Value] = dict(sizes)
        self.variables: dict[str, Nested] = {}
        self._declare()
        assumed = self._conditions("assume")
        steps = self._conditions("steps")
        self.hypotheses = holds(*assumed)
        self.claim = terms.and_(*self._conditions("claim", least=1))
        self.premises: dict[str, Term] = {}  # what the next obligation may assume

        self._add("hypotheses can be met", self.hypotheses, is_existence=True)
        self.premises = found.uses(body.get("using", []), self.scope, prefix, depth)
        in_a_claim = terms.and_(self.hypotheses, terms.not_(terms.defined(*steps, self.claim)))
        self._add("defined", terms.or_(undefined_hypothesis(assumed), in_a_claim))
        for position, step in enumerate(steps, 1):
            step_name = self._add(f"step {position}", self.failure(step))
            self.premises[step_name] = true_where_defined(step)
        self.claim_name = self._add("claim", self.failure(self.claim))

    def failure(self, claim: Term) -> Term:
        """The condition that the hypotheses hold and the claim is false."""
        return terms.and_(self.hypotheses, terms.defined(claim), terms.not_(claim))

    def _add(self, name: str, failure: Term, is_existence: bool = False) -> str:
        """Add an obligation that may assume the premises so far, and give its full name."""
        least = dict.fromkeys(open_sizes(self.sizes), 1)
        any_sizes = AnySizes(least, partial(self._obligation_at, name)) if least else None
        name = self.prefix + name
        self.found.obligations[name] = Obligation(
            name, failure, dict(self.premises), is_existence=is_existence, any_sizes=any_sizes
        )
        return name

    def _obligation_at(self, name: str, chosen: Sizes) -> Obligation:
        return unrolled_lemma(self.body, {**self.sizes, **chosen}).found.obligations[name]

    def _declare(self) -> None:
        """Put the variables and the `let` definitions in scope."""
        with at("variables"):
            for text in fields.sequence(self.body.get("variables", []), 0, MAX_SIZE):
                name, variable = declared(text, self.scope)
                self.variables[name] = self.scope[name] = variable
        with at("let"):
            definitions = fields.mapping(self.body.get("let", {}))
        for name, definition in definitions.items():
            with at(f"let.{name}"):
                fields.new_identifier(name, self.scope)
                self.scope[name] = read_formula(formula_of(definition), self.scope)

    def _conditions(self, key: str, least: int = 0) -> list[Term]:
        with at(key):
            texts = fields.sequence(listed(self.body.get(key, [])), least)
            return [require_condition(read_formula(text, self.scope), text) for text in texts]


def read_formula(text: object, scope: Scope) -> Value:
    return parse(str(text) if type(text) is int else text, scope, analytic=True)


def undefined_hypothesis(assumed: list[Term]) -> Term:
    """Hypotheses guard one another in any order: one must be defined wherever no other is false."""
    return terms.and_(terms.and_(*map(true_where_defined, assumed)), terms.not_(terms.defined(*assumed)))


def true_where_defined(condition: Term) -> Term:
    return terms.or_(terms.not_(terms.defined(condition)), condition)


def require_condition(value: Value, text: object) -> Term:
    if not isinstance(value, Term) or not value.is_condition:
        raise BadInput(f"{quoted(text)} is not a condition; compare two things, or use all(...) on a list")
    return as_condition(value)

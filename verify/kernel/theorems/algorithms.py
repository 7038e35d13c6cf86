"""The obligations of an algorithm: an adversary picks its inputs each round, and it updates its state."""

from verify.kernel import fields
from verify.kernel.algebraic.roots import precision
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import bits
from verify.kernel.exact.ordered import Number
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.declarations import MAX_SIZE, Sizes, declared, label, open_sizes, size_choices, unknowns
from verify.kernel.formulas.terms import ONE, Term, and_, not_, or_
from verify.kernel.proof.balls import POINT_BITS, Ball
from verify.kernel.proof.obligations import Obligation, holds
from verify.kernel.referee import Statement
from verify.kernel.rounds.induction import Induction, defined_throughout, numbering
from verify.kernel.rounds.machine import Machine, Way
from verify.kernel.rounds.program import N, Program, name_of, names_read
from verify.kernel.theorems.definitions import formula_of
from verify.kernel.theorems.lemmas import Found, listed, require_condition, undefined_hypothesis

MAX_EXACT_BITS = 8_192
CAN_START = "a first round can be played"
_KEYS = (
    *("sizes", "parameters", "assume", "inputs", "require", "state", "let", "update"),
    *("invariant", "guarantee", "steps", "using"),
)


def algorithm_obligations(body: Statement) -> list[Obligation]:
    """Those at each choice of its sizes, after those of the lemmas that it uses."""
    used = Found()
    own = [obligation for algorithm in algorithms(body, used) for obligation in algorithm.obligations]
    return [*used.obligations.values(), *own]


def algorithms(body: Statement, used: Found) -> list["Algorithm"]:
    return [Algorithm(body, sizes, label(sizes), used) for sizes in size_choices(body.get("sizes", {}))]


class _OverTheReals(Machine):
    """A fraction can double in length each round. One that has grown long is kept as a ball that holds it."""

    def held(self, value: Number) -> Number:
        if isinstance(value, Ball) or bits(value) <= MAX_EXACT_BITS:
            return value
        with precision(POINT_BITS):
            return Ball.spanning(value, value)


class Algorithm(Induction):
    """One algorithm at one choice of sizes. Every play counts as defended."""

    def __init__(self, body: Statement, sizes: Sizes, prefix: str, used: Found) -> None:
        super().__init__(prefix, dict.fromkeys(open_sizes(sizes), 1))
        self.body, self.sizes = fields.table(body, ["kind"], _KEYS), sizes
        if not any(listed(body.get(key, [])) for key in ("invariant", "guarantee")):
            raise BadInput("nothing is claimed; give an invariant or a guarantee")
        self.program = program = Program(body, "", {**sizes, fields.new_identifier(N.value, sizes): N})
        parameters = self._declare("parameters")
        self.assumed = [*program.read_conditions("assume", parameters, "it may read only parameters").values()]
        self.inputs = self._declare("inputs")
        program.read_state(parameters)
        program.define("let", lambda _, definition: program.formula(formula_of(definition)))
        self.required, self.updates = self._conditions("require"), program.read_updates()
        self.allowed = holds(*self.required)

        known, rule = [*program.opening, *parameters, N], "it may read only state, parameters and n"
        self.invariants, self.guarantees = (
            {f"{prefix}{key}: {text}": holds(x) for text, x in program.read_conditions(key, known, rule).items()}
            for key in ("invariant", "guarantee")
        )
        successor = dict(zip(program.opening, self.updates, strict=True)) | {N: terms.add(N, ONE)}
        way = Way(and_(self.allowed, defined_throughout(self.updates)), successor)
        self.machine = _OverTheReals(parameters, holds(*self.assumed), program.opening | {N: ONE}, [way])
        formulas = [self.allowed, *self.updates, *self.invariants.values(), *self.guarantees.values()]
        self.any_state = and_(self.machine.admissible, numbering(formulas))
        self.any_round = and_(self.any_state, self.allowed)

        self.of_state = used.uses(body.get("using", []), program.scope, prefix)
        own = [self._can_start(), *self._definedness(), *self._steps(), *self.promises()]
        self.obligations = list(map(self.for_any_size, own))

    def at(self, sizes: Sizes) -> "Algorithm":
        alone = {key: value for key, value in self.body.items() if key != "using"}
        return Algorithm(alone, {**self.sizes, **sizes}, self.prefix, Found())

    def _declare(self, key: str) -> list[Term]:
        found = []
        with at(key):
            for text in fields.sequence(self.body.get(key, []), 0, MAX_SIZE):
                name, variable = declared(text, self.program.scope)
                self.program.scope[name] = variable
                found += unknowns(variable)
        return found

    def _conditions(self, key: str) -> list[Term]:
        with at(key):
            return [require_condition(self.program.formula(text), text) for text in listed(self.body.get(key, []))]

    def _can_start(self) -> Obligation:
        first_round = and_(self.machine.admissible, sums.assigning(self.machine.opening)(self.allowed))
        return Obligation(self.prefix + CAN_START, first_round, is_existence=True)

    def _definedness(self) -> list[Obligation]:
        """An undefined hypothesis would quietly rule out parameters or inputs, so it counts as a fault too."""
        in_an_update, at_opening = (not_(defined_throughout(x)) for x in (self.updates, self.program.opening.values()))
        found = [self.in_every_round("defined", in_an_update, at_opening)]
        if not all(condition.is_total for condition in self.assumed):
            found.append(Obligation(self.prefix + "assume: defined", undefined_hypothesis(self.assumed)))
        if not all(condition.is_total for condition in self.required):
            found.append(self._in_every_state("require: defined", undefined_hypothesis(self.required)))
        return found

    def _in_every_state(self, name: str, violation: Term) -> Obligation:
        name = self.prefix + name
        self.violations[name] = violation
        failure, premises = and_(self.any_state, violation), self.invariants | self.of_state
        return Obligation(name, failure, premises, replay=self.machine.replayer(violation))

    def _steps(self) -> list[Obligation]:
        """Each holds in every round. One that reads no input holds in every state, whether or not a round follows."""
        found, inputs = [], set(map(name_of, self.inputs))
        for position, step in enumerate(self._conditions("steps"), 1):
            name, fails = f"step {position}", or_(not_(terms.defined(step)), not_(step))
            is_of_state = inputs.isdisjoint(names_read([step]))
            found.append(self._in_every_state(name, fails) if is_of_state else self.in_every_round(name, fails))
            (self.of_state if is_of_state else self.of_round)[self.prefix + name] = holds(step)
        return found

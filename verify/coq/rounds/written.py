"""The formulas of a Sceptic or an algorithm, as they are written."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from verify.coq.errors import Unsupported
from verify.coq.formulas.definitions import named
from verify.coq.formulas.domains import defined
from verify.coq.formulas.reading import read
from verify.coq.formulas.tree import (
    ONE,
    TRUE,
    Aggregate,
    Family,
    Loop,
    Number,
    Outcomes,
    Unknown,
    Value,
    Written,
    apply,
    joined,
    size_value,
)
from verify.coq.formulas.values import condition, entries, listlike, number
from verify.kernel import fields
from verify.kernel.exact.numbers import Rational
from verify.kernel.forecasting.obligations import FormulaObligations
from verify.kernel.forecasting.outcomes import AnyOutcomes, Range
from verify.kernel.formulas import sums
from verify.kernel.formulas.parser import ByOutcome, as_nested
from verify.kernel.formulas.sums import Nested, Vector
from verify.kernel.formulas.terms import Term
from verify.kernel.rounds.induction import Induction
from verify.kernel.rounds.program import Program
from verify.kernel.theorems.algorithms import Algorithm
from verify.kernel.theorems.definitions import formula_of
from verify.kernel.theorems.lemmas import listed


class Component(NamedTuple):
    """What a value gives to one of the kernel's variables for an unknown."""

    variable: Term
    at: tuple[int | Loop, ...]
    formula: Written

    @property
    def loops(self) -> list[Loop]:
        return [position for position in self.at if isinstance(position, Loop)]


def components(meaning: Nested, value: Value, at: tuple[int | Loop, ...] = ()) -> Iterator[Component]:
    value = value if isinstance(meaning, Term) else listlike(value)
    if isinstance(meaning, Term):
        yield Component(meaning, at, number(value))
    elif isinstance(meaning, Vector):
        assert isinstance(value, Family)
        loop = Loop(value.size)
        yield from components(meaning.item, value.at(loop), (*at, loop))
    else:
        for position, (part, item) in enumerate(zip(meaning, entries(value), strict=True)):
            yield from components(part, item, (*at, position))


def every(conditions: Iterable[Written]) -> Written:
    return joined("and", [x for x in conditions if x is not TRUE])


def holding(*conditions: Written) -> Written:
    """Each is defined and true."""
    return every(part for x in conditions for part in (defined(x), x))


def guarded(hypotheses: list[Written]) -> Written:
    """Where none of them is false, all are defined."""
    not_false = every(x if defined(x) is TRUE else apply("->", defined(x), x) for x in hypotheses)
    return apply("->", not_false, defined(*hypotheses))


def all_defined(value: Value) -> Written:
    value = listlike(value)
    if isinstance(value, Written):
        return defined(value)
    if isinstance(value, Family) and value.size.op == "size":
        loop = Loop(value.size)
        at_index = all_defined(value.at(loop))
        return at_index if at_index is TRUE else Aggregate("all", (loop,), at_index)
    return every(map(all_defined, entries(value)))


class WrittenProgram:
    """What Sceptics and algorithms share. `parameters`, `state` and `choices` are the fields of three records."""

    assumed: list[Written]
    required: list[Written]

    def __init__(self, kernel: Induction, program: Program) -> None:
        self.kernel, self._program = kernel, program
        self.sizes = [size for size in kernel.sizes.values() if size.op == "size"]
        self.scope: dict[str, Value] = {name: size_value(size) for name, size in kernel.sizes.items()}
        self.parameters: list[Unknown] = []
        self.choices: list[Unknown] = []
        self.opening: dict[Unknown, Value] = {}
        self.updates: dict[Unknown, Value] = {}

    def conditions(self, key: str) -> list[Written]:
        return [condition(read(text, self.scope)) for text in listed(self._program.table.get(key, []))]

    def promise(self, name: str) -> Written:
        """The invariant or the guarantee whose obligation has this name."""
        text = name.removeprefix(self.kernel.prefix).partition(": ")[2] or "capital >= 0"
        return holding(condition(read(text, self.scope)))

    def _declare(self, declaration: str) -> Unknown:
        name = declaration.partition("[")[0]
        meaning = self._program.scope[name]
        unknown = Unknown(name, as_nested(list(meaning.entries) if isinstance(meaning, ByOutcome) else meaning))
        if not _is_regular(unknown.meaning):
            raise Unsupported(f"the lists in {name} differ in length")
        self.scope[name] = unknown.value()
        return unknown

    def _read_state(self) -> None:
        for name, value in self._program.entries("state"):
            first = self._value(value)
            self.opening[self._declare(name)] = first
        self.n = self._declare("n")
        self.opening[self.n] = ONE

    def _read_round(self) -> None:
        for name, definition in self._program.entries("let"):
            self.scope[name] = named(name, read(formula_of(definition), self.scope))
        written = dict(self._program.entries("update")) | {"n": "n + 1"}
        self.updates = {x: self._value(written[x.name]) if x.name in written else x.value() for x in self.opening}

    def _value(self, written: Any) -> Value:
        if isinstance(written, list):
            return list(map(self._value, written))
        return read(written, self.scope) if isinstance(written, str) else Number(fields.number(written))


def _is_regular(meaning: Nested) -> bool:
    if isinstance(meaning, Term):
        return True
    parts = [meaning.item] if isinstance(meaning, Vector) else meaning
    return len({Unknown("", part).shape for part in parts}) <= 1 and all(map(_is_regular, parts))


class WrittenAlgorithm(WrittenProgram):
    """An algorithm, at one choice of its listed sizes."""

    def __init__(self, kernel: Algorithm) -> None:
        super().__init__(kernel, kernel.program)
        self.parameters = list(map(self._declare, kernel.body.get("parameters", [])))
        self.assumed = self.conditions("assume")
        self._read_state()
        self.choices = list(map(self._declare, kernel.body.get("inputs", [])))
        self._read_round()
        self.required = self.conditions("require")


class WrittenSceptic(WrittenProgram):
    """A Sceptic of formulas, at one choice of its listed sizes."""

    kernel: FormulaObligations

    def __init__(self, kernel: FormulaObligations) -> None:
        super().__init__(kernel, kernel.strategy._program)
        self.scope["epsilon"] = named("epsilon", Number(kernel.game.epsilon))
        self.assumed = self._read_ranges("parameters", self.parameters)
        self._read_state()
        self.capital = self._declare("capital")
        self.opening[self.capital] = ONE
        self.required = self._read_ranges("inputs", self.choices)
        self.p, self.y = self._declare("p"), self._declare("y")
        self.choices.append(self.p)
        self._read_outcomes()
        self._read_round()
        self.move = number(named("move", number(read(kernel.game.sceptic["move"], self.scope))))
        capital = apply("+", number(self.capital.value()), self.move)
        self.updates[self.capital] = apply("cut", capital) if kernel.strategy.cuts_capital else capital

    def _read_outcomes(self) -> None:
        outcomes = self.kernel.outcomes
        if isinstance(outcomes, Range):
            self.required.append(within(self.p, *outcomes))
            return
        self.required.append(condition(read("all(chance >= 0 for chance in p) and sum(p) == 1", self.scope)))
        if isinstance(outcomes, AnyOutcomes):
            self.assumed.append(condition(read("M >= 2", self.scope)))
        else:
            self.scope |= {x.name: Outcomes(x.value(), outcomes) for x in (self.p, self.y)}

    def _read_ranges(self, key: str, declared: list[Unknown]) -> list[Written]:
        ranges = []
        for text, value in self._program.entries(key):
            unknown = self._declare(text)
            if key == "parameters" and not isinstance(value, list):
                self.scope[unknown.name] = named(unknown.name, _filled(unknown.shape, Number(fields.number(value))))
            else:
                declared.append(unknown)
                ranges.append(within(unknown, *fields.interval(value)))
        return ranges


def _filled(shape: tuple[Term, ...], value: Written) -> Value:
    if not shape:
        return value
    return [] if shape[0].value == 0 else Family(shape[0], lambda _: _filled(shape[1:], value))


def within(unknown: Unknown, low: Rational, high: Rational) -> Written:
    """Each of its entries is in the range."""
    text = f"low <= x{len(unknown.shape)} <= high"
    for depth in reversed(range(len(unknown.shape))):
        text = f"all({text} for x{depth + 1} in x{depth})"
    scope: Mapping[str, Value] = {"x0": unknown.value(), "low": Number(low), "high": Number(high)}
    return condition(read(text, scope))


def index_for(loops: list[Loop]) -> dict[Loop, Term]:
    """The kernel's indices for the free loops of a formula. Number 0 is kept for a round's outcome."""
    return {loop: sums.index(loop.size.value, number) for number, loop in enumerate(loops, 1)}

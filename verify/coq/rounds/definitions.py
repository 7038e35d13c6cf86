"""What a file of statements defines for a Sceptic or an algorithm: its opening state, a round, and a play."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verify.coq.formulas.domains import defined
from verify.coq.formulas.printing import Printer, coq_type, in_order
from verify.coq.formulas.tree import TRUE, Family, Loop, Unknown, Value, Written
from verify.coq.formulas.values import entries, listlike, number
from verify.coq.notation import comment, identifier
from verify.coq.notation import number as numeral
from verify.coq.rounds.written import WrittenProgram, WrittenSceptic, all_defined, every, holding, within
from verify.coq.spec_export import SpecExport
from verify.kernel.forecasting.outcomes import Range
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.rounds.program import MAX_LIST_DEPTH

# The words of the definitions below, which no user's name may hide.
_PLACES = ["place", *(f"place{depth}" for depth in range(2, MAX_LIST_DEPTH + 1))]  # the indices of a state's vector
RESERVED = (
    *("given", "now", "round", "outcome", "horizon", "near", "lower", "upper", "step'", "w'", "k'"),
    *("reaches", "indicator", "fst", "snd", "Un_cv", *_PLACES),
)
OF_STATE, OF_ROUND = ("given", "now"), ("given", "now", "round")


@dataclass(frozen=True)
class Call:
    """A name in the file of statements, and the arguments that it takes."""

    module: str
    name: str
    arguments: Sequence[str] = ()

    def stated(self, **others: str) -> str:
        """As that file writes it. Each argument is its own name, unless another is given."""
        return " ".join([self.name, *(others.get(x, x) for x in self.arguments)])

    def __call__(self, **others: str) -> str:
        """As the file of proofs writes it."""
        return f"({self.module}.{self.stated(**others)})"


class Formula(NamedTuple):
    """A definition whose body is one formula as written."""

    call: Call
    written: Written


class Definitions:
    """Of an algorithm. Those that only some theorems need are printed when they are first asked for."""

    outcome_type: str | None = None

    def __init__(self, export: SpecExport, printer: Printer, written: WrittenProgram, is_defined: bool) -> None:
        """`is_defined`: every round is proved to be, so a play need not ask for it."""
        self.export, self.printer, self.written, self.is_always_defined = export, printer, written, is_defined
        self.module, self.kernel = export.statements_module, written.kernel
        printer.suffix = self.suffix = "".join(f"_{word}" for word in re.findall(r"\w+", self.kernel.prefix))
        self.of_outcome = (*OF_ROUND, "outcome") if self.outcome_type else OF_ROUND
        self.types = {"horizon": "nat", "outcome": self.outcome_type or "nat"}
        self.fields: dict[Unknown | Term, Call] = {}
        self.constructors: dict[str, Call] = {}
        self._record("given", "parameters", "What is fixed before play.", [*written.sizes, *written.parameters])
        self._record("now", "state", "The state before round n.", written.opening)
        self._record("round", "choice", "What is chosen in a round.", written.choices)
        self.assumed = self.formula("assumed" if written.sizes else "admissible", holding(*written.assumed), ["given"])
        self.admissible = self.assumed.call
        if written.sizes:
            body = " /\\ ".join([*self.positive_sizes, self.assumed.call.stated()])
            self.admissible = self.define("admissible", ["given"], "Prop", body)
        self.opening = self._state("opening", ["given"], written.opening)
        self.allowed = self.formula("allowed", holding(*written.required), OF_ROUND)
        self.next = self._state("next", self.of_outcome, written.updates)
        self.can_play = self.define("can_play", self.of_outcome, "Prop", " /\\ ".join(self._rules()))
        words = "Some play of `horizon` rounds leads from the opening state to `now`."
        self.play = self._plays("play", self.can_play.stated, words)

    @property
    def positive_sizes(self) -> list[str]:
        return [f"(1 <= {self.fields[size].stated()})%nat" for size in self.written.sizes]

    @cached_property
    def where_defined(self) -> Written:
        return every(map(all_defined, self.written.updates.values()))

    @cached_property
    def is_defined(self) -> Formula:
        return self.formula("is_defined", self.where_defined, self.of_outcome)

    def _rules(self) -> list[str]:
        """What a round must meet."""
        return [self.allowed.call.stated(), *([] if self.is_always_defined else [self.is_defined.call.stated()])]

    def name(self, wanted: str) -> str:
        return self.printer.names.new(wanted + self.suffix)

    def define(self, name: str, arguments: Sequence[str], kind: str, body: str, words: str = "") -> Call:
        call = Call(self.module, self.name(name), arguments)
        head = f"Definition {call.name} {self.binders(arguments)} : {kind} :=\n  {body}."
        self.export.statements.append(f"{comment(words)}\n{head}" if words else head)
        return call

    def binders(self, arguments: Iterable[str]) -> str:
        return " ".join(f"({x} : {self.types[x]})" for x in arguments)

    def formula(self, name: str, written: Written, arguments: Sequence[str]) -> Formula:
        text, kind = self.printer.text(written), "Prop" if written.is_condition else "R"
        return Formula(self.define(name, arguments, kind, self._lets([written]) + text), written)

    def value_of(self, symbol: Unknown | Term) -> str:
        """In the file of statements."""
        return self.fields[symbol].stated()

    def _lets(self, formulas: Iterable[Written]) -> str:
        read = in_order({symbol for formula in formulas for symbol in formula.free})
        lets = [f"let {self.printer.name(x)} := {self.value_of(x)} in" for x in read]
        return "".join(" ".join(lets[start : start + 3]) + "\n  " for start in range(0, len(lets), 3))

    def _record(self, variable: str, name: str, words: str, symbols: Iterable[Unknown | Term]) -> None:
        self.types[variable], declared = self.name(name), []
        for symbol in symbols:
            field = self.printer.name(symbol)
            self.fields[symbol] = Call(self.module, self.name(field) if self.suffix else field, [variable])
            declared.append(f"{self.fields[symbol].name} : {coq_type(symbol)}")
        self.constructors[variable] = make = Call(self.module, self.name(identifier("make", name)))
        record = f"Record {self.types[variable]} : Type := {make.name} {{ {'; '.join(declared)} }}."
        self.export.statements.append(f"{comment(words)}\n{record}")

    def _state(self, name: str, arguments: Sequence[str], values: Mapping[Unknown, Value]) -> Call:
        read: list[Written] = []
        lines = [f"{self.fields[x].name} := {self._text(value, len(x.shape), {}, read)}" for x, value in values.items()]
        return self.define(
            name, arguments, self.types["now"], self._lets(read) + "{| " + ";\n     ".join(lines) + " |}"
        )

    def _text(self, value: Value, depth: int, indices: Mapping[Loop, str], read: list[Written]) -> str:
        """A number, or a function of its indices. Adds the formulas in it to `read`."""
        if not depth:
            read.append(number(value))
            return self.printer.text(read[-1], indices=indices)
        value, index = listlike(value), _PLACES[len(indices)]
        loop = Loop(value.size if isinstance(value, Family) else ZERO)
        inner = {**indices, loop: index}
        if isinstance(value, Family):
            return f"fun {index} : nat => {self._text(value.at(loop), depth - 1, inner, read)}"
        items = [self._text(item, depth - 1, inner, read) for item in entries(value)] or ["0"]
        cases = [*(f"{k}%nat => {item}" for k, item in enumerate(items[:-1])), f"_ => {items[-1]}"]
        return f"fun {index} : nat => match {index} with {' | '.join(cases)} end"

    def _plays(self, name: str, rule: Callable[..., str], words: str) -> Call:
        parts = {"round": "(fst step')", "outcome": "(snd step')"} if self.outcome_type else {}
        step = "step'" if parts else "round"
        functions = (f"(fun now {step} => {text(**parts)})" for text in (rule, self.next.stated))
        body = "\n    ".join([f"reaches ({self.opening.stated()})", *functions, "horizon now"])
        return self.define(name, ["given", "horizon", "now"], "Prop", body, words)


class ScepticDefinitions(Definitions):
    """A Sceptic's round has an outcome too: its position among the outcomes, or a number in their range."""

    written: WrittenSceptic

    def __init__(self, export: SpecExport, printer: Printer, written: WrittenSceptic, is_defined: bool) -> None:
        outcomes = written.kernel.outcomes
        self.range = outcomes if isinstance(outcomes, Range) else None
        self.outcome_type = "R" if self.range else "nat"
        self.is_pure = written.kernel.game.kind == "continuous" and not self.range
        self.epsilon = written.kernel.game.epsilon
        super().__init__(export, printer, written, is_defined)

    def value_of(self, symbol: Unknown | Term) -> str:
        if symbol is self.written.y:
            return "outcome" if self.range else "indicator outcome"
        return super().value_of(symbol)

    @property
    def count(self) -> str:
        """Of the outcomes."""
        [size] = self.written.p.shape
        return str(size.value) if size.op == "const" else f"({self.fields[size].stated()})"

    def at_each_outcome(self, text: str) -> str:
        """The text calls the outcome w'."""
        return f"all {self.count} (fun w' => {text})"

    @cached_property
    def in_range(self) -> Formula:
        assert self.range
        return self.formula("in_range", within(self.written.y, *self.range), ["outcome"])

    @cached_property
    def gain(self) -> Formula:
        return self.formula("gain", self.written.move, self.of_outcome)

    @cached_property
    def move_is_defined(self) -> Formula | None:
        """None if it cannot fail to be."""
        where = defined(self.written.move)
        return None if where is TRUE else self.formula("move_is_defined", where, self.of_outcome)

    def _rules(self) -> list[str]:
        allowed, *rest = super()._rules()
        if rest and self.move_is_defined and not self.range:
            rest.append(self.at_each_outcome(self.move_is_defined.call.stated(outcome="w'")))
        return [allowed, self.in_range.call.stated() if self.range else f"(outcome < {self.count})%nat", *rest]

    @cached_property
    def is_defended(self) -> Call:
        slack, capital = numeral(self.epsilon), self.fields[self.written.capital].stated()
        gain = self.gain.call.stated(outcome="w'" if self.is_pure else "outcome")
        body = f"{capital} + {gain} <= 1 + {slack}"
        words = "The round leaves the capital at most 1 + epsilon."
        if self.is_pure:
            body = self.at_each_outcome(f"{gain} <= {slack} /\\ {body}")
            words = "At no outcome would Sceptic gain more than epsilon, or have more than 1 + epsilon."
        return self.define("is_defended", self.of_outcome, "Prop", body, words)

    @cached_property
    def defended_play(self) -> Call:
        def rule(**parts: str) -> str:
            return f"{self.can_play.stated(**parts)} /\\ {self.is_defended.stated(**parts)}"

        return self._plays("defended_play", rule, "A play in which every round is defended.")

"""Formulas as written, in Coq's notation, with only the brackets that it needs. See library/Functions.v."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from verify.coq import notation
from verify.coq.formulas.names import Names, unused
from verify.coq.formulas.tree import (
    Aggregate,
    Definition,
    Entry,
    Index,
    Last,
    Loop,
    Named,
    Number,
    Operation,
    Position,
    Power,
    Size,
    Symbol,
    Unknown,
    Written,
)
from verify.kernel.formulas.terms import Term

MODULE = "Functions"  # of the library: a file of statements must import it

# Coq's levels. A part needs brackets if its level is above what its place allows.
WORD, CALL, POWER, SIGN, PRODUCT, SUM, COMPARISON, NOT, AND, OR, IMPLIES = 0, 10, 30, 35, 40, 50, 70, 75, 80, 85, 99
FUNCTIONS = {"log": "ln", "abs": "Rabs", "min": "Rmin", "max": "Rmax", "true": "True", "false": "False"}
_CONNECTIVES = {"and": ("/\\", AND), "or": ("\\/", OR), "->": ("->", IMPLIES)}
_AGGREGATES = {"min": "minimum", "max": "maximum"}
_FIXED_AGGREGATES = _AGGREGATES | {"all": "all_of", "any": "any_of"}

_Indices = Mapping[Loop, str]


class _Text(NamedTuple):
    text: str
    level: int

    def within(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"


def _applied(function: str, args: Sequence[str]) -> _Text:
    return _Text(" ".join([function, *args]), CALL if args else WORD)


def wrapped(text: str) -> str:
    """For a line of a statement, which is indented by two."""
    return textwrap.fill(text, 116, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)


def coq_type(symbol: Unknown | Term) -> str:
    return "nat -> " * len(symbol.shape) + "R" if isinstance(symbol, Unknown) else "nat"


def in_order(symbols: Iterable[Symbol]) -> list[Unknown | Term]:
    """The sizes by name, and then the unknowns as they were declared."""
    symbols = list(symbols)
    sizes = sorted((x for x in symbols if isinstance(x, Term)), key=lambda x: x.value)
    return [*sizes, *sorted((x for x in symbols if isinstance(x, Unknown)), key=lambda x: x.order)]


class Printer:
    """Prints the formulas of one file of statements. A definition is added to `commands` when it is first used."""

    def __init__(self, commands: list[str], reserved: Iterable[str] = ()) -> None:
        self.commands, self.names = commands, Names(reserved)
        self.suffix = ""  # for a definition whose name is taken, as it may be at another size
        self._definitions: dict[Definition, str] = {}
        self._by_text: dict[tuple[str, str], str] = {}

    def name(self, symbol: Unknown | Term) -> str:
        return self.names.of(symbol.name if isinstance(symbol, Unknown) else symbol.value)

    def binders(self, symbols: Iterable[Unknown | Term]) -> str:
        """Such as "(N : nat) (a b : R) (x : nat -> R)"."""
        return " ".join(f"({' '.join(map(self.name, same))} : {kind})" for kind, same in groupby(symbols, coq_type))

    def text(self, formula: Written, level: int = IMPLIES, indices: _Indices | None = None) -> str:
        """In brackets if its level is above `level`. `indices` names its free loops."""
        self._declare(formula)
        return self._text(formula, indices or {}).within(level)

    def definition(self, definition: Definition) -> str:
        """Its name. Its arguments are `in_order(definition.body.free)`, and then its indices."""
        if definition not in self._definitions:
            self._declare(definition.body)
            indices = self._entered({}, definition.loops)
            head = [self.binders(in_order(definition.body.free)), *(f"({i} : nat)" for i in indices.values())]
            kind = "Prop" if definition.body.is_condition else "R"
            body = wrapped(self._text(definition.body, indices).text)
            rest = " ".join(filter(None, [*head, f": {kind} :=\n  {body}."]))
            if (definition.name, rest) not in self._by_text:  # it may be the same at another size
                wanted = definition.name + (self.suffix if definition.name in self.names.taken else "")
                self._by_text[definition.name, rest] = name = self.names.new(wanted)
                self.commands.append(f"Definition {name} {rest}")
            self._definitions[definition] = self._by_text[definition.name, rest]
        return self._definitions[definition]

    def _declare(self, formula: Written) -> None:
        """Name all that it reads first, so that no loop takes one of those names."""
        for symbol in in_order(formula.free):
            self.name(symbol)
        match formula:
            case Named():
                self.definition(formula.definition)
            case Operation():
                for arg in formula.args:
                    self._declare(arg)
            case Power(base=part) | Aggregate(body=part):
                self._declare(part)

    def _entered(self, indices: _Indices, loops: Iterable[Loop]) -> dict[Loop, str]:
        inner = dict(indices)
        for loop in loops:
            taken = self.names.taken | set(inner.values())
            inner[loop] = unused(next((x for x in (loop.name, *"ijkl") if x not in taken), loop.name), taken)
        return inner

    def _position(self, position: Position, indices: _Indices) -> str:
        if isinstance(position, Last):
            return f"(pred {self.name(position.size)})"
        return f"{position}%nat" if isinstance(position, int) else indices[position]

    def _text(self, formula: Written, indices: _Indices) -> _Text:
        match formula:
            case Number():
                return _number(formula)
            case Size():
                return _applied("INR", [self.name(formula.size)])
            case Index():
                return _applied("INR", [self._position(formula.position, indices)])
            case Entry():
                return _applied(self.name(formula.unknown), [self._position(x, indices) for x in formula.at])
            case Named():
                read = map(self.name, in_order(formula.definition.body.free))
                at = (self._position(x, indices) for x in formula.at)
                return _applied(self.definition(formula.definition), [*read, *at])
            case Power():
                return _Text(f"{self._text(formula.base, indices).within(CALL)} ^ {formula.exponent}", POWER)
            case Aggregate():
                return self._aggregate(formula, self._entered(indices, formula.loops))
            case Operation(
                op="and",
                args=(Operation(op="<" | "<=", args=(_, b)) as first, Operation(op="<" | "<=" as op, args=(same, c))),
            ) if b is same:  # Coq has a notation for a <= b <= c, and for no longer chain
                return _Text(f"{self._text(first, indices).text} {op} {self._text(c, indices).within(SUM)}", COMPARISON)
        assert isinstance(formula, Operation)
        return _operation(formula, [self._text(arg, indices) for arg in formula.args])

    def _aggregate(self, formula: Aggregate, indices: _Indices) -> _Text:
        found = self._text(formula.body, indices)
        for loop in reversed(formula.loops):
            function = (_FIXED_AGGREGATES if loop.is_fixed else _AGGREGATES).get(formula.op, formula.op)
            size = str(loop.size.value) if loop.is_fixed else self.name(loop.size)
            found = _applied(function, [size, f"(fun {indices[loop]} => {found.text})"])
        return found


def _number(number: Number) -> _Text:
    if number.decimal:
        return _Text(number.decimal, WORD)
    return _Text(notation.number(number.value), WORD)


def _operation(formula: Operation, parts: list[_Text]) -> _Text:
    match formula.op:
        case "+":
            signs = ("-" if isinstance(x, Operation) and x.op == "minus" else "+" for x in formula.args[1:])
            rest = (f" {sign} {part.within(PRODUCT)}" for sign, part in zip(signs, parts[1:], strict=True))
            return _Text(parts[0].within(SUM) + "".join(rest), SUM)
        case "minus":
            return parts[0]
        case "-":  # Coq would read -0.5 and -0 as literals
            operand = formula.args[0]
            is_literal = isinstance(operand, Number) and (operand.decimal or operand.value == 0)
            return _Text(f"- ({parts[0].text})" if is_literal else f"- {parts[0].within(POWER)}", SIGN)
        case "*" | "/":
            return _Text(f"{parts[0].within(PRODUCT)} {formula.op} {parts[1].within(POWER)}", PRODUCT)
        case "<" | "<=" | ">" | ">=" | "=" | "<>":
            return _Text(f"{parts[0].within(SUM)} {formula.op} {parts[1].within(SUM)}", COMPARISON)
        case "not":
            return _Text(f"~ {parts[0].within(CALL)}", NOT)
        case "and" | "or" | "->":
            symbol, level = _CONNECTIVES[formula.op]
            return _Text(f" {symbol} ".join(part.within(NOT) for part in parts), level)
        case "if":
            test, then, otherwise = (part.within(NOT) for part in parts)
            return _Text(f"({test} /\\ {then}) \\/ (~ {parts[0].within(CALL)} /\\ {otherwise})", OR)
    return _applied(FUNCTIONS.get(formula.op, formula.op), [part.within(WORD) for part in parts])

"""The `referee:` obligations of a spec: lemmas about a referee's rules, stated from the formulas that it runs."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from verify.coq.errors import Unsupported
from verify.coq.formulas.bridge import bridged
from verify.coq.formulas.context import kernel_values, posed, supplied
from verify.coq.formulas.definitions import named
from verify.coq.formulas.printing import OR, Printer, in_order
from verify.coq.formulas.reading import read
from verify.coq.formulas.tree import (
    FALSE,
    TRUE,
    Number,
    Unknown,
    Value,
    Written,
    apply,
    size_value,
)
from verify.coq.formulas.values import condition, single
from verify.coq.notation import natural
from verify.coq.obligations import Established
from verify.coq.spec_export import SpecExport
from verify.coq.tableau import absurdity
from verify.kernel.formulas import terms
from verify.kernel.formulas.declarations import variable_of_shape
from verify.kernel.formulas.parser import as_nested, parse
from verify.kernel.formulas.sums import Nested, Vector
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.obligations import RuleFormulas

_LONGEST_NAME = 60
_OPERATORS = {"add": "+", "mul": "*", "le": "<=", "eq": "=", "ite": "ite"}


def export_rule_lemmas(
    export: SpecExport, established: Established, printer: Printer, rules: Mapping[str, str]
) -> None:
    printer.suffix = ""
    for name, obligation in export.spec.obligations.items():
        if obligation.formulas:
            words = "_".join(re.findall(r"\w+", name))[:_LONGEST_NAME]
            _export(export, established, printer, printer.names.new(words), name, _Reader(obligation.formulas, rules))


def _export(
    export: SpecExport, established: Established, printer: Printer, name: str, obligation: str, reader: "_Reader"
) -> None:
    if export.spec.verdicts[obligation] != "proved":
        export.leave_out(name, "the certificate does not prove it")
        return
    formulas = [reader.condition(text) for text in [*reader.formulas.assume, reader.formulas.claim]]
    read_by = {symbol for formula in formulas for symbol in formula.free}
    shapes = {size for x in read_by if isinstance(x, Unknown) for size in x.shape if size.op == "size"}
    symbols = in_order(read_by | shapes)
    lines = [f"(1 <= {printer.name(size)})%nat" for size in symbols if isinstance(size, Term)]
    lines += [printer.text(formula, OR) for formula in formulas]
    statement = (f"forall {printer.binders(symbols)},\n  " if symbols else "") + " ->\n  ".join(lines)
    export.theorem(name, obligation, statement, partial(_script, established, obligation, symbols, formulas))


def _script(
    established: Established, obligation: str, symbols: Sequence[Unknown | Term], formulas: Sequence[Written]
) -> str:
    proofs, lemma = established.proofs, established.failure(obligation)
    sizes = [natural(size) for size in symbols if isinstance(size, Term)]
    given = {f"given{k}": unknown for k, unknown in enumerate(symbols) if isinstance(unknown, Unknown)}
    values = {x: value for text, unknown in given.items() for x, value in kernel_values(unknown, text).items()}
    *premises, goal = (bridged(proofs, formula) for formula in formulas)
    assumed = {f"assumed{k}": premise for k, premise in enumerate(premises)}
    names = [*sizes, *given, *(f"{size}'positive" for size in sizes), *assumed]
    true = {premise.term: premise.forward(name) for name, premise in assumed.items()}
    closing = absurdity(proofs, true, {goal.term: "denied", lemma.facts[0]: lemma.applied()})
    opening = f"intros {' '.join(names)}. " if names else ""
    rest = supplied(lemma.facts, [*names, *values])
    return f"{opening}{posed(values)} {rest}\nrefine {goal.backward('_')}. apply NNPP. intro denied.\n{closing}"


class _Reader:
    """Reads a lemma's formulas. A name stands for its rule's text, an unknown, or what the lemma puts for it."""

    def __init__(self, formulas: RuleFormulas, rules: Mapping[str, str]) -> None:
        self.formulas, self.rules = formulas, rules
        self._scope: dict[str, Value] = {}

    def condition(self, text: str) -> Written:
        return condition(self._read(text))

    def _read(self, text: str) -> Value:
        for name in _names_in(text):
            if name in self.formulas.scope and name not in self._scope:
                self._scope[name] = self._meaning(name)
        return read(text, self._scope)

    def _meaning(self, name: str) -> Value:
        meaning = as_nested(self.formulas.scope[name])
        if name in self.rules and _same(
            as_nested(parse(self.rules[name], self.formulas.scope, max_nodes=10**8)), meaning
        ):
            return named(name, self._read(self.rules[name]))
        unknown = Unknown(name, meaning)
        if _same(variable_of_shape(name, unknown.shape), meaning):
            return unknown.value()
        if len(unknown.shape) == 1 and _same(as_nested(parse("range(N)", {"N": unknown.shape[0]})), meaning):
            size = unknown.shape[0]
            return read("range(N)", {"N": size_value(size)})
        written = self._of_terms(meaning)
        return named(name, written) if isinstance(meaning, Term) else written

    def _of_terms(self, meaning: Nested) -> Value:
        if isinstance(meaning, list):
            return list(map(self._of_terms, meaning))
        if isinstance(meaning, Vector):
            raise Unsupported("a lemma about a referee has a list that cannot be printed")
        return self._of_term(meaning)

    def _of_term(self, term: Term) -> Written:
        if term.op == "const":
            return Number(term.value)
        if term.op in ("true", "false"):
            return TRUE if term is terms.TRUE else FALSE
        if term.op == "var":
            return single(self._read(term.value))
        return apply(_OPERATORS[term.op], *map(self._of_term, term.args))


def _names_in(text: str) -> Iterable[str]:
    return dict.fromkeys(node.id for node in ast.walk(ast.parse(f"[{text}]")) if isinstance(node, ast.Name))


def _same(one: Nested, other: Nested) -> bool:
    if isinstance(one, Vector) and isinstance(other, Vector):
        return one.size == other.size and _same(one.item, other.at(one.index))
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return one is other

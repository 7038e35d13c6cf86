"""Reads a formula that the kernel has accepted, and keeps its form."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from verify.coq.errors import Unsupported
from verify.coq.formulas.lists import aggregate, choose, entry
from verify.coq.formulas.tree import (
    FALSE,
    ONE,
    TRUE,
    Family,
    Index,
    Loop,
    Number,
    Position,
    Power,
    Run,
    Runs,
    Value,
    Written,
    apply,
    joined,
)
from verify.coq.formulas.values import MustUnroll, condition, entries, family, listlike, number, settled, single
from verify.kernel.exact.numbers import read_number
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import _tree

Scope: TypeAlias = Mapping[str, Value]
_Comprehension: TypeAlias = ast.ListComp | ast.GeneratorExp

_COMPARISONS = {ast.Eq: "=", ast.NotEq: "<>", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_AGGREGATES = ("sum", "min", "max", "all", "any")
_SHORT_DECIMAL = re.compile(r"\d{1,30}\.\d{1,30}")


def read(text: object, scope: Scope) -> Value:
    """A formula, or a whole number."""
    source = f"[{text}\n]"
    return _Reader(source).value(_tree(source, str(text)), scope)


def _index(position: Position) -> Written:
    return Number(mpq(position)) if isinstance(position, int) else Index(position)


class _Turn(NamedTuple):
    """A comprehension's names in one turn of the loops that are unrolled, and what its other loops run over."""

    scope: Scope
    loops: tuple[Loop, ...] = ()
    kept: Written | None = None


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = source

    def value(self, node: ast.expr, scope: Scope) -> Value:
        match node:
            case ast.Constant(value=bool(truth)):
                return TRUE if truth else FALSE
            case ast.Constant(value=str(text)):
                return text
            case ast.Constant():
                digits = self.source.encode().splitlines()[node.lineno - 1][node.col_offset : node.end_col_offset]
                spelling = digits.decode().replace("_", "")
                return Number(read_number(spelling), spelling if _SHORT_DECIMAL.fullmatch(spelling) else None)
            case ast.Name(id=name):
                return scope[name]
            case ast.UnaryOp(op=ast.Not()):
                return apply("not", condition(self.value(node.operand, scope)))
            case ast.UnaryOp():
                operand = self.number(node.operand, scope)
                return apply("-", operand) if isinstance(node.op, ast.USub) else operand
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self.total(node, scope)
            case ast.BinOp(op=ast.Pow()):
                return _power(self.number(node.left, scope), self.number(node.right, scope))
            case ast.BinOp():
                op = "*" if isinstance(node.op, ast.Mult) else "/"
                return apply(op, self.number(node.left, scope), self.number(node.right, scope))
            case ast.BoolOp():
                return _connected(isinstance(node.op, ast.And), [single(self.value(x, scope)) for x in node.values])
            case ast.Compare():
                sides = [self.value(side, scope) for side in (node.left, *node.comparators)]
                return joined("and", list(map(_compared, sides, node.ops, sides[1:])))
            case ast.IfExp():
                test = condition(self.value(node.test, scope))
                return choose(test, self.value(node.body, scope), self.value(node.orelse, scope))
            case ast.List() | ast.Tuple():
                return [self.value(item, scope) for item in node.elts]
            case ast.ListComp() | ast.GeneratorExp():
                return self.comprehension(node, scope)
            case ast.Subscript():
                return entry(self.value(node.value, scope), self.value(node.slice, scope))
            case ast.Call(func=ast.Name(id=name), args=[ast.ListComp() | ast.GeneratorExp() as items]) if (
                name in _AGGREGATES
            ):
                return self.aggregate(name, items, scope)
            case ast.Call(func=ast.Name(id=name)):
                return _call(name, [self.value(arg, scope) for arg in node.args])
        raise Unsupported(f"a formula has a part that cannot be printed: {ast.unparse(node)}")

    def number(self, node: ast.expr, scope: Scope) -> Written:
        return number(self.value(node, scope))

    def total(self, node: ast.expr, scope: Scope) -> Written:
        """a + b - c + ... as one sum, in which "minus" marks what is subtracted."""
        parts = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            part = self.number(node.right, scope)
            parts.append(part if isinstance(node.op, ast.Add) else apply("minus", part))
            node = node.left
        return apply("+", self.number(node, scope), *reversed(parts))

    def aggregate(self, op: str, node: _Comprehension, scope: Scope) -> Written:
        if op not in ("min", "max"):
            with suppress(MustUnroll):  # if an outer loop is the cause, that is found again below
                return aggregate(op, Runs([self.run(node, scope)]))
        first = node.generators[0]
        source = self.value(first.iter, scope)
        return aggregate(op, self.comprehension(node, scope), _index_name(first, source))

    def run(self, node: _Comprehension, scope: Scope) -> Run:
        """With every loop kept as a loop."""
        turn = _Turn(scope)
        for clause in node.generators:
            source = listlike(self.value(clause.iter, turn.scope))
            if not isinstance(source, Family):
                raise MustUnroll(set())
            turn = _entered(turn, clause, source)
            for test in clause.ifs:
                turn = _filtered(turn, condition(self.value(test, turn.scope)))
        if len({loop.is_fixed for loop in turn.loops}) > 1:
            raise MustUnroll(set())
        return Run(turn.loops, turn.kept, single(self.value(node.elt, turn.scope)))

    def comprehension(self, node: _Comprehension, scope: Scope) -> Value:
        first = node.generators[0]
        source = listlike(self.value(first.iter, scope))
        if len(node.generators) == 1 and not first.ifs and isinstance(source, Family):
            return family(source.size, lambda i: self.value(node.elt, {**scope, _target(first): source.at(i)}))
        turns = [_Turn(scope)]
        for clause in node.generators:
            turns = [inner for outer in turns for inner in self.turns(clause, outer)]
            for test in clause.ifs:
                turns = [kept for turn in turns if (kept := self.tested(test, turn))]
        values = [self.value(node.elt, turn.scope) for turn in turns]
        if not any(turn.loops for turn in turns):
            return values
        return Runs([Run(turn.loops, turn.kept, single(value)) for turn, value in zip(turns, values, strict=True)])

    def turns(self, clause: ast.comprehension, outer: _Turn) -> list[_Turn]:
        source = self.value(clause.iter, outer.scope)
        if isinstance(source, Family) and source.size.op == "size":
            return [_entered(outer, clause, source)]
        return [outer._replace(scope={**outer.scope, _target(clause): item}) for item in entries(source)]

    def tested(self, test: ast.expr, turn: _Turn) -> _Turn | None:
        kept = condition(self.value(test, turn.scope))
        if turn.loops:
            return _filtered(turn, kept)
        return turn if settled(kept) is terms.TRUE else None


def _target(clause: ast.comprehension) -> str:
    return ast.unparse(clause.target)


def _index_name(clause: ast.comprehension, source: Value) -> str:
    """In `for v in x`, the name stands for an entry, and not for its index."""
    return _target(clause) if isinstance(source, Family) and source.is_range else "i"


def _entered(turn: _Turn, clause: ast.comprehension, source: Family) -> _Turn:
    loop = Loop(source.size, _index_name(clause, source))
    return _Turn({**turn.scope, _target(clause): source.at(loop)}, (*turn.loops, loop), turn.kept)


def _filtered(turn: _Turn, test: Written) -> _Turn:
    return turn._replace(kept=apply("and", turn.kept, test) if turn.kept else test)


def _power(base: Written, exponent: Written) -> Written:
    """As in the kernel, an odd number of halves is a square root."""
    term = settled(exponent)
    if term.op != "const" or term.value.denominator > 2:
        return apply("real_power", base, exponent)
    whole = int(abs(term.value))
    power: Written = Power(base, whole)
    if term.value.denominator == 2:
        root = apply("sqrt", base)
        power = apply("*", base if whole == 1 else power, root) if whole else root
    return power if term.value >= 0 else apply("/", ONE, base if term.value == -1 else power)


def _connected(is_and: bool, parts: Sequence[Written]) -> Value:
    if all(part.is_condition for part in parts):
        return joined("and" if is_and else "or", parts)
    result: Value = parts[-1]
    for part in reversed(parts[:-1]):  # on numbers, Python gives the operand that decided
        result = choose(condition(part), *((result, part) if is_and else (part, result)))
    return result


def _compared(left: Value, op: ast.cmpop, right: Value) -> Written:
    if not isinstance(op, ast.In | ast.NotIn):
        return apply(_COMPARISONS[type(op)], number(left), number(right))
    found = joined("or", [apply("=", number(left), number(item)) for item in entries(right)])
    return found if isinstance(op, ast.In) else apply("not", found)


def _call(name: str, args: list[Value]) -> Value:
    if name in _AGGREGATES:
        return aggregate(name, args[0] if len(args) == 1 else args)
    if name != "range":
        return apply(name, *map(number, args))
    bounds = [settled(number(arg)) for arg in args]
    if bounds[-1].op == "size":
        return Family(bounds[-1], _index, is_range=True)
    span = range(*(int(bound.value) for bound in bounds))
    if span and span == range(len(span)):
        return Family(terms.const(len(span)), _index, is_range=True)
    return [_index(i) for i in span]

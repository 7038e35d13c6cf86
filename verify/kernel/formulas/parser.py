"""The formula language: a subset of Python, parsed into terms and never run."""

import ast
import re
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import reduce
from threading import Lock
from typing import NamedTuple, TypeAlias

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import MAX_LITERAL_DIGITS, read_number
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.analytic import OF_ONE_NUMBER, OF_TWO_NUMBERS, UNDEFINED, half_power, real_power
from verify.kernel.formulas.long_lists import Run, Runs, aggregated, entry_of, whole_range
from verify.kernel.formulas.sums import Nested, Vector
from verify.kernel.formulas.terms import ONE, ZERO, Term

MAX_CHARACTERS = 10_000
MAX_NESTING = 160  # levels of the tree; a call that holds a sum of products is three
MAX_POWER = 64
MAX_NODES = 300_000


@dataclass(frozen=True)
class ByOutcome:
    """`p` or `y`: indexed by position or by name. With two outcomes it also stands for its second entry."""

    entries: Sequence[Term]
    names: Sequence[str]


Value: TypeAlias = "Term | str | ByOutcome | Sequence[Value] | Vector | Runs"
Scope: TypeAlias = Mapping[str, Value]
# Makes the condition `term <symbol> text`, for the formulas that select rows of a table.
TextComparison: TypeAlias = Callable[[Term, str, str], Term]

_SYMBOLS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_COMPARISONS: dict[str, Callable[[Term, Term], Term]] = {
    "==": terms.eq,
    "!=": lambda a, b: terms.not_(terms.eq(a, b)),
    "<": terms.lt,
    "<=": terms.le,
    ">": lambda a, b: terms.lt(b, a),
    ">=": lambda a, b: terms.le(b, a),
}
_FUNCTIONS: dict[str, Callable[[Term], Term]] = {
    "abs": lambda x: terms.ite(terms.lt(x, ZERO), terms.neg(x), x),
    "floor": terms.floor,
    "cut": terms.cut,
}
_AGGREGATES = ("sum", "min", "max", "all", "any")
_TOO_DEEP = f"the formula is past the limit of {MAX_NESTING} levels of nesting"
_PYTHONS_LIMITS = {  # which its parser meets before we can test ours
    "too many nested": _TOO_DEEP,
    "integer string conversion": f"a number is past the limit of {MAX_LITERAL_DIGITS:,} digits",
}
# Python's parser warns only of an odd escape in a string, and of a number that runs into a keyword, as in `1if`.
_MAY_WARN = re.compile(r"\\|0[xX]|[0-9.][jJ]?(?:and|else|for|if|in|is|not|or)")
_settings_lock = Lock()


def parse(
    text: object,
    scope: Scope,
    *,
    analytic: bool = False,
    compare_text: TextComparison | None = None,
    max_nodes: int = MAX_NODES,
) -> Value:
    """What the formula means, given what its names mean. `analytic` admits exp, log, sqrt and what they build."""
    if not isinstance(text, str):
        raise BadInput(f"expected a formula in quotes, found {quoted(text)}")
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"the formula is past the limit of {MAX_CHARACTERS:,} characters")
    source = f"[{text}\n]"  # the brackets let a formula span lines
    try:
        tree = _tree(source, text)  # first, since it refuses text that the parser could not encode
        return _Parser(source, analytic, compare_text, max_nodes).value(tree, scope)
    except RecursionError:
        raise BadInput(_TOO_DEEP) from None


def _python_tree(source: str) -> ast.expr:
    """Python's own reading. A setting of the process is touched only if this text needs it, and is put back."""
    with _settings_lock, warnings.catch_warnings(action="ignore") if _MAY_WARN.search(source) else nullcontext():
        try:
            return ast.parse(source, mode="eval").body
        except RecursionError:  # a sum is as deep as it is long, and in 3.11 a unit of the limit allows three levels
            limit = sys.getrecursionlimit()
            sys.setrecursionlimit(limit + len(source) // 4)
            try:
                return ast.parse(source, mode="eval").body
            finally:
                sys.setrecursionlimit(limit)


def _tree(source: str, text: str) -> ast.expr:
    """The one formula inside the source's brackets."""
    try:
        tree = _python_tree(source)
    except (SyntaxError, ValueError) as error:
        cause = str(getattr(error, "msg", error)).replace("']'", "at the end")
        limit = next((ours for theirs, ours in _PYTHONS_LIMITS.items() if theirs in cause), None)
        raise BadInput(limit or f"cannot read the formula {quoted(text)}: {cause}") from None
    except MemoryError:  # the parser's own stack
        raise BadInput(_TOO_DEEP) from None
    if not isinstance(tree, ast.List) or len(tree.elts) != 1:
        raise BadInput(f"expected one formula, found {quoted(text)}")
    return tree.elts[0]


def as_term(value: Value) -> Term:
    """The value as one number or condition."""
    if isinstance(value, Term):
        return value
    if isinstance(value, ByOutcome):
        if len(value.entries) == 2:
            return value.entries[1]
        raise BadInput("with more than two outcomes, p and y need an index, as in p[0]")
    raise BadInput(f"expected a number, found {quoted(value) if isinstance(value, str) else 'a list'}")


def as_number(value: Value) -> Term:
    """The value as a number: a condition counts as 1 or 0."""
    term = as_term(value)
    return terms.ite(term, ONE, ZERO) if term.is_condition else term


def as_condition(value: Value) -> Term:
    """The value as a condition: a number is true unless it is 0."""
    term = as_term(value)
    return term if term.is_condition else terms.not_(terms.eq(term, ZERO))


def as_list(value: Value) -> list[Value]:
    if isinstance(value, ByOutcome):
        return list(value.entries)
    if isinstance(value, Vector | Runs):
        raise BadInput("expected a list of fixed length, found one of any length")
    if not isinstance(value, list):
        raise BadInput("expected a list, found a single value")
    return list(value)


def as_nested(value: Value) -> Nested:
    """The value as an entry of a list of any length."""
    if isinstance(value, Runs):
        raise BadInput("a list of any length with several loops or an 'if' can only be summed or tested")
    if isinstance(value, list):
        return [as_nested(item) for item in value]
    return value if isinstance(value, Vector) else as_term(value)


def _whole(value: Value, role: str) -> int:
    term = as_number(value)
    if term.op != "const" or term.value.denominator != 1:
        raise BadInput(f"{role} must be a whole constant")
    return int(term.value)


class _Link(NamedTuple):
    """An operator in a sum or a product, and the operand to its right."""

    operator: type[ast.operator]
    operand: Term


class _Turn(NamedTuple):
    """A comprehension's names in one turn of its loops of fixed length, and what its other loops run over."""

    scope: Scope
    indices: tuple[Term, ...] = ()
    kept: Term = terms.TRUE


class _Parser:
    """Turns Python's tree of one formula into terms, within the limits on nesting and size."""

    def __init__(
        self,
        source: str,
        analytic: bool,
        compare_text: TextComparison | None,
        max_nodes: int,
    ) -> None:
        self.lines = source.encode().splitlines()
        self.analytic, self.compare_text = analytic, compare_text
        self.functions = _FUNCTIONS | OF_ONE_NUMBER if analytic else _FUNCTIONS
        self.functions_of_two = OF_TWO_NUMBERS if analytic else {}
        self.nodes, self.max_nodes, self.depth = 0, max_nodes, 0

    def count(self, nodes: int) -> None:
        self.nodes += nodes
        if self.nodes > self.max_nodes:
            raise BadInput(f"the formula is too large: past the limit of {MAX_NODES:,} nodes when unrolled")

    def spelling(self, node: ast.expr) -> str:
        """The node's text, up to the end of its first line."""
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return self.lines[node.lineno - 1][node.col_offset : end].decode()

    def refusal(self, node: ast.expr, hint: str = "") -> BadInput:
        return BadInput(f"{quoted(self.spelling(node))} is not part of the formula language{hint}")

    def value(self, node: ast.expr, scope: Scope) -> Value:
        self.count(1)
        if self.depth > MAX_NESTING:
            raise BadInput(_TOO_DEEP)
        self.depth += 1
        value = self.construct(node, scope)
        self.depth -= 1
        return value

    def number(self, node: ast.expr, scope: Scope) -> Term:
        return as_number(self.value(node, scope))

    def construct(self, node: ast.expr, scope: Scope) -> Value:
        """The whole language: one case for each kind of node that it has."""
        match node:
            case ast.Constant(value=bool(truth)):
                return terms.TRUE if truth else terms.FALSE
            case ast.Constant(value=str(text)):
                return text
            case ast.Constant(value=int() | float()):  # from the source text: Python has rounded a float
                return terms.const(read_number(self.spelling(node).replace("_", "")))
            case ast.Name(id=name):
                if name not in scope:
                    raise BadInput(f"unknown name {quoted(name)}; known here: {', '.join(list(scope)[:30])}")
                return scope[name]
            case ast.UnaryOp(op=ast.USub()):
                return terms.neg(self.number(node.operand, scope))
            case ast.UnaryOp(op=ast.UAdd()):
                return self.number(node.operand, scope)
            case ast.UnaryOp(op=ast.Not()):
                return terms.not_(as_condition(self.value(node.operand, scope)))
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                first, rest = self.chain(node, (ast.Add, ast.Sub), scope)
                return terms.add(first, *(x if op is ast.Add else terms.neg(x) for op, x in rest))
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                product, rest = self.chain(node, (ast.Mult, ast.Div), scope)
                for op, factor in rest:
                    product = (terms.mul if op is ast.Mult else terms.div)(product, factor)
                return product
            case ast.BinOp(op=ast.Pow()):
                return self.power(node, scope)
            case ast.BinOp(op=ast.BitXor()):
                raise self.refusal(node, "; write ** for a power")
            case ast.BoolOp():
                return self.connect(node, [as_term(self.value(part, scope)) for part in node.values])
            case ast.Compare():
                sides = [self.value(side, scope) for side in (node.left, *node.comparators)]
                return terms.and_(*map(self.compare, sides, node.ops, sides[1:]))
            case ast.IfExp():
                test = as_condition(self.value(node.test, scope))
                return self.choose(test, self.value(node.body, scope), self.value(node.orelse, scope))
            case ast.List() | ast.Tuple():
                return [self.value(item, scope) for item in node.elts]
            case ast.ListComp() | ast.GeneratorExp():
                return self.unroll(node.elt, node.generators, scope)
            case ast.Subscript():
                return self.index(self.value(node.value, scope), self.value(node.slice, scope))
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self.call(name, [self.value(arg, scope) for arg in node.args])
        raise self.refusal(node)

    def chain(self, node: ast.expr, ops: tuple[type[ast.operator], ...], scope: Scope) -> tuple[Term, list[_Link]]:
        """a + b - c + ... as its first operand and a flat list, so that length does not count as nesting."""
        links = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ops):
            links.append(node)
            node = node.left
        first = self.number(node, scope)
        return first, [_Link(type(link.op), self.number(link.right, scope)) for link in reversed(links)]

    def power(self, node: ast.BinOp, scope: Scope) -> Term:
        """A whole constant exponent is repeated multiplication, and takes any base. Others need `analytic`."""
        exponent = self.number(node.right, scope)
        denominator = exponent.value.denominator if exponent.op == "const" else None
        if self.analytic and denominator not in (1, 2):
            return real_power(self.number(node.left, scope), exponent)
        is_in_halves = self.analytic and denominator == 2
        whole = int(exponent.value) if is_in_halves else _whole(exponent, "an exponent")
        if abs(whole) > MAX_POWER:
            raise BadInput(f"an exponent is too large: it is past the limit of {MAX_POWER}")
        self.count(abs(whole))
        base = self.number(node.left, scope)
        return half_power(base, int(exponent.value.numerator)) if is_in_halves else terms.power(base, whole)

    def connect(self, node: ast.BoolOp, parts: list[Term]) -> Value:
        """`and` or `or` of the parts."""
        is_and = isinstance(node.op, ast.And)
        if all(part.is_condition for part in parts):
            return (terms.and_ if is_and else terms.or_)(*parts)
        result: Value = parts[-1]
        for part in reversed(parts[:-1]):  # on numbers, Python gives the operand that decided
            then, otherwise = (result, part) if is_and else (part, result)
            result = self.choose(as_condition(part), then, otherwise)
        return result

    def compare(self, left: Value, op: ast.cmpop, right: Value) -> Term:
        if isinstance(op, ast.In | ast.NotIn):
            self.count(len(as_list(right)))
            found = terms.or_(*(self.compare(left, ast.Eq(), item) for item in as_list(right)))
            return found if isinstance(op, ast.In) else terms.not_(found)
        if type(op) not in _SYMBOLS:
            raise BadInput("'is' is not part of the formula language; write ==")
        symbol = _SYMBOLS[type(op)]
        if self.compare_text and isinstance(right, str):
            return self.compare_text(as_term(left), symbol, right)
        if self.compare_text and isinstance(left, str):
            return self.compare_text(as_term(right), _MIRRORED.get(symbol, symbol), left)
        return _COMPARISONS[symbol](as_number(left), as_number(right))

    def choose(self, test: Term, then: Value, otherwise: Value) -> Value:
        """`then if test else otherwise`, entry by entry for lists."""
        self.count(1)
        if test in (terms.TRUE, terms.FALSE):
            return then if test is terms.TRUE else otherwise
        if isinstance(then, Vector) and isinstance(otherwise, Vector) and then.size == otherwise.size:
            i = sums.private_index(then.size)
            return Vector(i, as_nested(self.choose(test, then.at(i), otherwise.at(i))))
        if isinstance(then, list) or isinstance(otherwise, list):
            left, right = as_list(then), as_list(otherwise)
            if len(left) != len(right):
                raise BadInput("the lists that a condition or an index chooses between differ in length")
            return [self.choose(test, a, b) for a, b in zip(left, right, strict=True)]
        if as_term(then).is_condition and as_term(otherwise).is_condition:
            return terms.ite(test, as_term(then), as_term(otherwise))
        return terms.ite(test, as_number(then), as_number(otherwise))

    def index(self, container: Value, key: Value) -> Value:
        """`container[key]`. A key that varies chooses among all the entries, and is undefined outside them."""
        if isinstance(container, Vector):
            return entry_of(container, as_number(key))
        items = as_list(container)
        if isinstance(key, str):
            if not isinstance(container, ByOutcome) or key not in container.names:
                raise BadInput(f"the index {quoted(key)} is not the name of an outcome")
            return items[container.names.index(key)]
        position = as_number(key)
        if position.op == "const" or not items:
            constant = _whole(position, "an index")
            if not -len(items) <= constant < len(items):
                raise BadInput(f"the index {quoted(constant)} is outside a list of {len(items)}")
            return items[constant]
        chosen = self.undefined_like(items[0])
        for i in reversed(range(len(items))):
            chosen = self.choose(terms.eq(position, terms.const(i)), items[i], chosen)
        return chosen

    def undefined_like(self, value: Value) -> Value:
        self.count(1)
        if isinstance(value, Vector):
            return sums.each(value, lambda _: UNDEFINED)
        return [self.undefined_like(item) for item in value] if isinstance(value, list) else UNDEFINED

    def unroll(self, item: ast.expr, loops: list[ast.comprehension], scope: Scope) -> Value:
        """The entries of a comprehension."""
        turns = [_Turn(scope)]
        for loop in loops:
            if not isinstance(loop.target, ast.Name) or loop.is_async:
                raise self.refusal(loop.target, "; a loop has one name, as in 'for i in range(3)'")
            turns = [inner for outer in turns for inner in self.turns(loop.target.id, loop.iter, outer)]
            for test in loop.ifs:
                turns = [kept for turn in turns if (kept := self.tested(test, turn))]
        values = [self.value(item, turn.scope) for turn in turns]
        if not any(turn.indices for turn in turns):
            return values
        if len(loops) == 1 and not loops[0].ifs:
            return Vector(turns[0].indices[0], as_nested(values[0]))
        return Runs([Run(x.indices, x.kept, as_term(value)) for x, value in zip(turns, values, strict=True)])

    def turns(self, name: str, source: ast.expr, outer: _Turn) -> list[_Turn]:
        values = self.value(source, outer.scope)
        if isinstance(values, Vector):
            i = sums.private_index(values.size)
            return [_Turn({**outer.scope, name: values.at(i)}, (*outer.indices, i), outer.kept)]
        return [_Turn({**outer.scope, name: x}, outer.indices, outer.kept) for x in self.counted(as_list(values))]

    def tested(self, test: ast.expr, turn: _Turn) -> _Turn | None:
        value = self.value(test, turn.scope)
        if turn.indices:
            if any(x.op in ("var", "entry") for x in sums.walk_inside([as_term(value)])):  # it could not be unrolled
                raise BadInput("a loop's 'if' may read only indices and sizes; write 'a if test else 0' as the item")
            return turn._replace(kept=terms.and_(turn.kept, as_condition(value)))
        return turn if _whole(value, "a loop's 'if'") else None

    def counted(self, items: list[Value]) -> list[Value]:
        self.count(len(items))
        return items

    def call(self, name: str, args: list[Value]) -> Value:
        if name in self.functions and len(args) == 1:
            return self.functions[name](as_number(args[0]))
        if name in self.functions_of_two and len(args) == 2:
            return self.functions_of_two[name](as_number(args[0]), as_number(args[1]))
        if name == "range" and 1 <= len(args) <= 3:
            if vector := whole_range(list(map(as_number, args))):
                return vector
            bounds = [_whole(arg, "a bound of range") for arg in args]
            if bounds[2:] == [0]:
                raise BadInput("the step of a range cannot be 0")
            span = range(*bounds)[: self.max_nodes + 1]
            self.count(len(span))  # before its terms take any room
            return [terms.const(i) for i in span]
        if name in _AGGREGATES and (len(args) == 1 or name in ("min", "max")):
            return _aggregate(name, self.counted(_items(name, args[0]) if len(args) == 1 else args))
        known = [*self.functions, *self.functions_of_two, *_AGGREGATES, "range"]
        if name in known:
            raise BadInput(f"{name} cannot take {len(args)} arguments")
        raise BadInput(f"unknown function {quoted(name)}; the functions here are {', '.join(known)}")


def _items(name: str, value: Value) -> list[Value]:
    """What is left to aggregate, once each run of any length has been."""
    if isinstance(value, Vector):
        value = Runs([Run((value.index,), terms.TRUE, as_term(value.item))])
    if not isinstance(value, Runs):
        return as_list(value)
    read = as_condition if name in ("all", "any") else as_number
    return [aggregated(name, run._replace(item=read(run.item))) for run in value.runs]


def _aggregate(name: str, items: list[Value]) -> Term:
    if name in ("all", "any"):
        return (terms.and_ if name == "all" else terms.or_)(*map(as_condition, items))
    values = [as_number(item) for item in items]
    if name == "sum":
        return terms.add(*values)
    if not values:
        raise BadInput(f"{name} of an empty list has no value")
    keeps_first = _COMPARISONS["<=" if name == "min" else ">="]
    return reduce(lambda a, b: terms.ite(keeps_first(a, b), a, b), values)

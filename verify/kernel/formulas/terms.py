"""The one tree of every formula, and where a formula is defined.

Lists, sums over ranges, powers, `abs`, `min`, `max` and indexing are unrolled into the operations below.
Every operation is total (x / 0 is 0, as are log and sqrt outside their domains), and `defined` says where a
value may be relied on. No constructor simplifies away a part that could be undefined.

    number:    const  var  add  mul  div  floor  cut  exp  log  sqrt  ite(condition, number, number)
    condition: true  false  le  lt  eq  not  and  or

`sums.py` adds the terms about vectors of any length. A term that has none of those is scalar.
"""

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any
from weakref import WeakValueDictionary

from gmpy2 import mpq

from verify.kernel.errors import BadInput
from verify.kernel.exact import numbers
from verify.kernel.exact.numbers import MAX_BITS, Rational

MAX_DEGREE = 1_024
_CONDITIONS = {"true", "false", "le", "lt", "eq", "not", "and", "or", "all"}
BINDERS = ("sum", "max", "all")
_NOT_SCALAR = {"size", "index", "entry", *BINDERS}
_PARTIAL = {"div", "log", "sqrt"}


class Term:
    """A node of a formula. Equal terms are the same object, so they compare and hash by identity."""

    __slots__ = ("__weakref__", "args", "degree", "is_condition", "is_scalar", "is_total", "op", "value")

    def __init__(self, op: str, args: tuple["Term", ...], value: Any) -> None:
        self.op, self.args = op, args
        self.value = value  # a constant's rational, a variable's name
        self.is_condition = op in _CONDITIONS
        parts = (value.body,) if op in BINDERS else args
        self.is_total: bool = op not in _PARTIAL and all(part.is_total for part in parts)
        self.is_scalar: bool = op not in _NOT_SCALAR and all(arg.is_scalar for arg in args)
        self.degree: int = _degree(op, parts)
        if self.degree > MAX_DEGREE:
            raise BadInput(f"the formula is too large: its degree is past the limit of {MAX_DEGREE:,}")


def _degree(op: str, args: tuple[Term, ...]) -> int:
    """A bound on how many times longer a result can be than its inputs."""
    if not args:
        return 0 if op in ("const", "true", "false") else 1
    degrees = [arg.degree for arg in args]
    return max(1, sum(degrees) if op in ("mul", "div") else max(degrees))


_terms: WeakValueDictionary[tuple[str, tuple[Term, ...], object], Term] = WeakValueDictionary()


def _node(op: str, *args: Term, value: Hashable = None) -> Term:
    key = (op, args, value)
    return _terms.get(key) or _terms.setdefault(key, Term(op, args, value))


def const(value: Rational | int) -> Term:
    if numbers.bits(value) > MAX_BITS:
        raise BadInput(f"a constant is too large: it is past the limit of {MAX_BITS:,} bits")
    return _node("const", value=mpq(value))


def var(name: str) -> Term:
    return _node("var", value=name)


def leaf(op: str, value: Hashable) -> Term:
    return _node(op, value=value)


def vector(name: str, size: int) -> list[Term]:
    return [var(f"{name}[{i}]") for i in range(size)]


TRUE, FALSE = _node("true"), _node("false")
ZERO, ONE, MINUS_ONE = const(0), const(1), const(-1)


def add(*terms: Term) -> Term:
    constant = ZERO
    for term in terms:
        if term.op == "const":
            constant = const(constant.value + term.value)
    rest = [term for term in terms if term.op != "const"]
    if constant is not ZERO or not rest:
        rest.append(constant)
    return rest[0] if len(rest) == 1 else _node("add", *rest)


def mul(left: Term, right: Term) -> Term:
    if right.op == "const":
        if left.op == "const":
            return const(left.value * right.value)
        left, right = right, left
    if left is ZERO and right.is_total:
        return ZERO
    return right if left is ONE else _node("mul", left, right)


def neg(term: Term) -> Term:
    return mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def div(top: Term, bottom: Term) -> Term:
    if bottom.op == "const" and bottom is not ZERO:
        return mul(const(1 / bottom.value), top)
    return _node("div", top, bottom)


def power(base: Term, exponent: int) -> Term:
    """Repeated multiplication, so x**0 is 1 wherever x is defined."""
    if exponent == 0:
        return add(mul(ZERO, base), ONE)
    product = base
    for _ in range(abs(exponent) - 1):
        product = mul(product, base)
    return product if exponent > 0 else div(ONE, product)


def floor(term: Term) -> Term:
    return const(term.value // 1) if term.op == "const" else _node("floor", term)


def cut(term: Term) -> Term:
    return const(numbers.cut(term.value)) if term.op == "const" else _node("cut", term)


def exp(term: Term) -> Term:
    return _node("exp", term)


def log(term: Term) -> Term:
    return _node("log", term)


def sqrt(term: Term) -> Term:
    return _node("sqrt", term)


def ite(condition: Term, then: Term, otherwise: Term) -> Term:
    """If, then, else."""
    if then.is_condition:
        return or_(and_(condition, then), and_(not_(condition), otherwise))
    if condition is TRUE or (then is otherwise and condition.is_total):
        return then
    return otherwise if condition is FALSE else _node("ite", condition, then, otherwise)


def _comparison(op: str) -> Callable[[Term, Term], Term]:
    def compare(left: Term, right: Term) -> Term:
        if left.op == right.op == "const":
            return TRUE if getattr(operator, op)(left.value, right.value) else FALSE
        return _node(op, left, right)

    return compare


le, lt, eq = _comparison("le"), _comparison("lt"), _comparison("eq")


def not_(condition: Term) -> Term:
    if condition.op == "not":
        return condition.args[0]
    return {TRUE: FALSE, FALSE: TRUE}.get(condition) or _node("not", condition)


def _connective(op: str, neutral: Term, decisive: Term) -> Callable[..., Term]:
    """The constructor of `and` or `or`. As in Python, nothing after a decisive argument is evaluated."""

    def connect(*conditions: Term) -> Term:
        kept = [condition for condition in dict.fromkeys(conditions) if condition is not neutral]
        if decisive in kept:
            kept = kept[: kept.index(decisive) + 1]
            if all(condition.is_total for condition in kept):
                return decisive
        if len(kept) > 1:
            return _node(op, *kept)
        return kept[0] if kept else neutral

    return connect


and_, or_ = _connective("and", TRUE, FALSE), _connective("or", FALSE, TRUE)

CONSTRUCTORS: dict[str, Callable[..., Term]] = {
    "add": add, "mul": mul, "div": div, "floor": floor, "cut": cut, "exp": exp, "log": log, "sqrt": sqrt,
    "ite": ite, "le": le, "lt": lt, "eq": eq, "not": not_, "and": and_, "or": or_,
}  # fmt: skip


def walk(roots: Iterable[Term], parts: Callable[[Term], tuple[Term, ...]] = operator.attrgetter("args")) -> list[Term]:
    """Every node once, each after its arguments, in an order fixed by the formulas alone."""
    done: dict[Term, None] = {}
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        term, is_expanded = stack.pop()
        if is_expanded:
            done[term] = None
        elif term not in done:
            stack.append((term, True))
            stack.extend((arg, False) for arg in reversed(parts(term)))
    return list(done)


def variables(roots: Iterable[Term]) -> list[Term]:
    return [term for term in walk(roots) if term.op == "var"]


def dependents(roots: Iterable[Term], read: Iterable[Term]) -> set[Term]:
    """The nodes that read any of the given ones, and those themselves."""
    found = set(read)
    for term in walk(roots):
        if not found.isdisjoint(term.args):
            found.add(term)
    return found


def rebuild(term: Term, args: Iterable[Term]) -> Term:
    """The same operation on other arguments."""
    return CONSTRUCTORS[term.op](*args) if term.args else term


def substitute(roots: Iterable[Term], replacements: Mapping[Term, Term]) -> list[Term]:
    """Replace variables, or any other nodes, all at once. It does not look inside a sum of any length."""
    roots = list(roots)
    new: dict[Term, Term] = {}
    for term in walk(roots):
        new[term] = replacements.get(term) or rebuild(term, [new[arg] for arg in term.args])
    return [new[root] for root in roots]


def defined(*roots: Term) -> Term:
    """The condition under which Python would evaluate every root without an error."""
    known: dict[Term, Term] = {}
    for term in walk(roots):
        known[term] = TRUE if term.is_total else _defined_here(term, [known[arg] for arg in term.args])
    return and_(*(known[root] for root in roots))


def _defined_here(term: Term, args_defined: list[Term]) -> Term:
    """Where the node is defined, given where each of its arguments is."""
    if term.op in BINDERS:
        at_every_index: Term = term.value.defined
        return at_every_index
    if term.op == "ite":
        return and_(args_defined[0], _either(term.args[0], args_defined[1], args_defined[2]))
    if term.op in ("and", "or"):  # an argument is reached only if none before it decided
        rest = TRUE
        for arg, arg_defined in zip(term.args[::-1], args_defined[::-1], strict=True):
            decides = not_(arg) if term.op == "and" else arg
            rest = and_(arg_defined, rest if rest is TRUE else or_(decides, rest))
        return rest
    return and_(*args_defined, domain(term))


def _either(condition: Term, then: Term, otherwise: Term) -> Term:
    if then is TRUE:
        return or_(condition, otherwise) if otherwise is not TRUE else TRUE
    return ite(condition, then, otherwise)


def domain(term: Term) -> Term:
    """What the operation itself asks of its arguments."""
    if term.op not in _PARTIAL:
        return TRUE
    last = term.args[-1]
    if term.op == "div":
        return not_(eq(last, ZERO))
    return lt(ZERO, last) if term.op == "log" else le(ZERO, last)

"""Terms as formulas that a spec could hold, tidied as a person would write them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, count
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.axioms import selection

LONGEST_FORMULA = 600
_PLAIN_NAME = re.compile(r"[^\W\d]\w*(\[\d*\])*")
_SPARE_LETTERS, _LOOP_LETTERS, _INDEX_LETTERS = "tsuvwzr", "ij", "klm"
_ENDS = {sums.FIRST: "0", sums.LAST: "-1"}
_RELATIONS = {"le": "<=", "lt": "<", "eq": "=="}
_NEGATED = {"<=": ">", "<": ">=", "==": "!="}
_MIRRORED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "==": "==", "!=": "!="}
_KNOWN_VALUES = {"exp(0)": terms.ONE, "log(1)": terms.ZERO, "sqrt(0)": terms.ZERO, "sqrt(1)": terms.ONE}


class _Product(NamedTuple):
    """Factors over factors. None is cancelled, since x/x is not 1 at 0."""

    top: tuple[str, ...] = ()
    bottom: tuple[str, ...] = ()


_Sum: TypeAlias = dict[_Product, Rational]  # each product's coefficient
_ONE = _Product()


class _TooLong(Exception):
    """Shared nodes can make a formula exponentially longer than its term."""


class Notation:
    """The formulas of one proof. A variable that the kernel or the prover made up gets a letter that is free."""

    def __init__(self, statement: Iterable[Term]) -> None:
        self._names: dict[Term, str] = {}
        self._taken: set[str] = set()
        self._sums: dict[Term, _Sum] = {}
        self._exponents: dict[str, _Sum] = {}  # of each exp that has been written
        self.slopes: dict[Term, str] = {}  # claims about a named function's derivative, by their denial
        self._meanings: dict[Term, Term] = {}  # of what stands in for sums and their like
        self._loops: dict[int, str] = {}  # a loop's letter, by the depth of its sum
        for x in sums.walk_inside(statement):
            name = x.value.name if x.op == "entry" else x.value
            if x.op in ("var", "size", "entry") and _PLAIN_NAME.fullmatch(name):
                self._names[x] = name
                self._taken.add(name.partition("[")[0])
            elif x.op == "index":
                self._taken.add(x.value.size)

    def formula(self, term: Term) -> str | None:
        """None if it is too long to read."""
        try:
            return _brief(self._condition(term) if term.is_condition else self._number(term))
        except (_TooLong, RecursionError):
            return None

    def formulas(self, facts: Iterable[Term]) -> list[str | None]:
        """Of several facts, each once. Neighbours such as 0 < x and x <= 1 become one chain."""
        found: list[str | None] = []
        below: Term | None = None
        for fact in dict.fromkeys(facts):
            chained = self._chain(below, fact) if below else None
            found[len(found) - bool(chained) :] = [chained or self.formula(fact)]
            below = None if chained else fact
        return found

    def reciprocal(self, term: Term) -> str | None:
        """The formula of 1/term, if the term is a constant over something."""
        if self.formula(term) is None or len(self._sum(term)) != 1:
            return None
        [(product, value)] = self._sum(term).items()
        if product.top or not product.bottom:
            return None
        text = _written({_Product(product.bottom): 1 / value})
        return text[1:-1] if text.startswith("(") and text in product.bottom else text

    def _chain(self, first: Term, second: Term) -> str | None:
        if not ({first.op, second.op} <= {"le", "lt"} and first.args[1] is second.args[0]):
            return None
        low, middle, high = map(self.formula, (*first.args, second.args[1]))
        is_about_variable = self._meanings.get(first.args[1], first.args[1]).op in ("var", "entry") and low and high
        return f"{low} {_RELATIONS[first.op]} {middle} {_RELATIONS[second.op]} {high}" if is_about_variable else None

    def branch(self) -> "Notation":
        """A copy, for a part of the proof that brings in names of its own."""
        copy = Notation([])
        copy._names, copy._taken, copy.slopes = dict(self._names), set(self._taken), dict(self.slopes)
        copy._meanings, copy._loops = self._meanings, dict(self._loops)
        return copy

    def read_as(self, stand_ins: Mapping[Term, Term]) -> None:
        """From here on, what stands in for a sum or its like is written as the term that it stands for."""
        self._meanings = self._meanings | {new: old for old, new in stand_ins.items()}
        for old, new in stand_ins.items():
            if old.is_condition:  # its variable is positive just if it holds
                self._meanings[new.args[1]] = terms.ite(old, terms.ONE, terms.ZERO)
        self._sums.clear()

    def forget(self, x: Term) -> None:
        """The kernel uses a variable again once nothing reads it. A reader needs a new letter."""
        if self._names.pop(x, None):
            self._sums.clear()

    def abbreviate(self, x: Term) -> str | None:
        """If the variable stands for a sum or a maximum, it gets a letter from here on. Gives the equation."""
        meaning = self._meanings.get(x)
        if meaning is None or meaning.op not in terms.BINDERS or not (text := self.formula(meaning)):
            return None
        self._meanings = {other: term for other, term in self._meanings.items() if other is not x}
        self._names[x] = self._first_free(chain("SRQ", (f"S{i}" for i in count(1))))
        self._sums.clear()
        return f"{self._names[x]} == {text}"

    def new_function(self) -> str:
        return self._first_free(chain("fgh", (f"f{i}" for i in count(1))))

    def _name(self, x: Term) -> str:
        if x not in self._names:
            letters = chain(re.findall(r"^[A-Za-z]+", x.value), _SPARE_LETTERS, (f"t{i}" for i in count(1)))
            self._names[x] = self._first_free(letters)
        return self._names[x]

    def _index(self, position: Term) -> str:
        if position.value.number in _ENDS:
            return _ENDS[position.value.number]
        if position not in self._names:
            self._names[position] = self._first_free(chain(_INDEX_LETTERS, (f"k{i}" for i in count(1))))
        return self._names[position]

    def _entry(self, entry: sums.Entry) -> str:
        """The indices fill the gaps in the name, and then follow it."""
        text = entry.name
        for subscript in (f"[{self._index(position)}]" for position in entry.indices):
            text = text.replace("[]", subscript, 1) if "[]" in text else text + subscript
        return text

    def _loop(self, binder: Term) -> tuple[Term, str]:
        """Its item, and the words that follow that. No sum inside it has the same depth, so none has its letter."""
        depth, size = binder.value.depth, binder.value.index.value.size
        for level in range(len(self._loops) + 1, depth + 1):
            self._loops[level] = self._first_free(chain(_LOOP_LETTERS, (f"i{i}" for i in count(1))))
        position = sums.private_index(size)
        self._names[position] = self._loops[depth]
        return sums.body_at(binder, position), f"for {self._loops[depth]} in range({size})"

    def _aggregate(self, binder: Term) -> _Sum:
        item, loop = self._loop(binder)
        if binder.op == "max" and item.op == "mul" and item.args[0] is terms.MINUS_ONE:
            return {_Product((_brief(f"min({self._number(item.args[1])} {loop})"),)): mpq(-1)}
        return {_Product((_brief(f"{binder.op}({self._number(item)} {loop})"),)): mpq(1)}

    def _first_free(self, names: Iterable[str]) -> str:
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name

    def _condition(self, term: Term, is_negated: bool = False) -> str:
        term = self._meanings.get(term, term)
        if term.op == "all":
            item, loop = self._loop(term)
            return _brief(f"{'any' if is_negated else 'all'}({self._condition(item, is_negated)} {loop})")
        if term.op == "not":
            return self._condition(term.args[0], not is_negated)
        if term.op in ("true", "false"):
            return "0 == 0" if (term is terms.TRUE) != is_negated else "0 == 1"
        if term.op in ("and", "or"):
            word = " and " if (term.op == "and") != is_negated else " or "
            parts = (self._condition(arg, is_negated) for arg in term.args)
            return _brief(word.join(f"({part})" if word == " and " and " or " in part else part for part in parts))
        relation = _NEGATED[_RELATIONS[term.op]] if is_negated else _RELATIONS[term.op]
        left, right = term.args
        if left.op == "const":
            left, relation, right = right, _MIRRORED[relation], left
        return f"{self._number(left)} {relation} {self._number(right)}"

    def _number(self, term: Term) -> str:
        return _written(self._sum(term))

    def _sum(self, term: Term) -> _Sum:
        if term not in self._sums:
            self._sums[term] = self._collected(term)
        return self._sums[term]

    def _collected(self, term: Term) -> _Sum:
        if term in self._meanings:
            return self._sum(self._meanings[term])
        if term.op in terms.BINDERS:
            return self._aggregate(term)
        if term.op == "index" and term.value.number in _ENDS:
            is_last = term.value.number == sums.LAST
            return self._sum(terms.sub(sums.size(term.value.size), terms.ONE)) if is_last else {}
        if term.op == "const":
            return {_ONE: term.value} if term.value else {}
        if term.op == "add":
            return _added(map(self._sum, term.args))
        if term.op in ("mul", "div"):
            left, right = map(self._sum, term.args)
            product = _multiplied(left, right, is_division=term.op == "div")
            if len(product) != 1:
                return product
            return {_Product(*map(self._with_one_exp, factors)): value for factors, value in product.items()}
        if term.op == "exp":
            self._exponents[self._atom(term)] = self._sum(term.args[0])
        atom = _brief(self._atom(term))
        return self._sum(_KNOWN_VALUES[atom]) if atom in _KNOWN_VALUES else {_Product((atom,)): mpq(1)}

    def _with_one_exp(self, factors: tuple[str, ...]) -> tuple[str, ...]:
        exponents = [self._exponents[factor] for factor in factors if factor in self._exponents]
        if len(exponents) < 2:
            return factors
        others, total = tuple(factor for factor in factors if factor not in self._exponents), _added(exponents)
        merged = f"exp({_written(total)})"
        self._exponents[merged] = total
        return _in_order((*others, merged)) if total else others

    def _atom(self, term: Term) -> str:
        if term.op == "var":
            return self._name(term)
        if term.op == "size":
            return str(term.value)
        if term.op == "index":
            return self._index(term)
        if term.op == "entry":
            return self._entry(term.value)
        if call := selection(term):
            return f"{call.function}({', '.join(map(self._number, call.arguments))})"
        if term.op == "ite":
            condition, then, otherwise = term.args
            return f"({self._number(then)} if {self._condition(condition)} else {self._number(otherwise)})"
        return f"{term.op}({', '.join(map(self._number, term.args))})"


def _brief(text: str) -> str:
    if len(text) > LONGEST_FORMULA:
        raise _TooLong
    return text


def _added(sums: Iterable[_Sum]) -> _Sum:
    total: _Sum = {}
    for product, value in chain.from_iterable(summand.items() for summand in sums):
        total[product] = total.get(product, mpq(0)) + value
    return {product: value for product, value in total.items() if value}


def _multiplied(left: _Sum, right: _Sum, is_division: bool) -> _Sum:
    if not left or not (right or is_division):
        return {}
    for constant, other in [(right, left)] if is_division else [(right, left), (left, right)]:
        if constant.keys() == {_ONE} and (abs(constant[_ONE]) == 1 or len(other) == 1):
            scale = 1 / constant[_ONE] if is_division else constant[_ONE]
            return {product: value * scale for product, value in other.items()}
    (first, a), (second, b) = _as_product(left), _as_product(right)
    if is_division:
        second, b = _Product(second.bottom, second.top), 1 / b
    return {_Product(_in_order(first.top + second.top), _in_order(first.bottom + second.bottom)): a * b}


def _as_product(total: _Sum) -> tuple[_Product, Rational]:
    if len(total) == 1:
        return next(iter(total.items()))
    sign = mpq(-1 if total and max(total.values()) < 0 else 1)
    return _Product((f"({_written({product: sign * value for product, value in total.items()})})",)), sign


def _in_order(factors: tuple[str, ...]) -> tuple[str, ...]:
    """Variables, then brackets, then functions."""
    _brief("".join(set(factors)))
    return tuple(sorted(factors, key=lambda factor: ("(" in factor, factor)))


def _written(total: _Sum) -> str:
    summands = list(total.items())
    if first_positive := next((i for i, (_, value) in enumerate(summands) if value > 0), 0):
        summands.insert(0, summands.pop(first_positive))
    elif len(summands) == 2 and summands[1][0] == _ONE and summands[1][1] == 1:
        summands.reverse()
    text = "".join(f" {'+' if value > 0 else '-'} {_summand(product, abs(value))}" for product, value in summands)
    return _brief(text[3:] if text.startswith(" +") else f"-{text[3:]}") if text else "0"


def _summand(product: _Product, coefficient: Rational) -> str:
    if max(coefficient.numerator, coefficient.denominator).bit_length() > LONGEST_FORMULA:
        raise _TooLong
    top, bottom = _factors(coefficient.numerator, product.top), _factors(coefficient.denominator, product.bottom)
    above = "*".join(top) or "1"
    if not bottom:
        return above
    return f"{above}/{bottom[0]}" if len(bottom) == 1 else f"{above}/({'*'.join(bottom)})"


def _factors(whole: int, factors: tuple[str, ...]) -> list[str]:
    powers = [base if power == 1 else f"{base}**{power}" for base, power in Counter(factors).items()]
    return powers if whole == 1 else [str(whole), *powers]

"""Rewrites a term by Horner's rule in one variable, so that a search evaluates it cheaply."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import MINUS_ONE, ONE, ZERO, Term

_MAX_MONOMIALS = 2_000
_MAX_BASES = 3
_MAX_DEGREE = 16  # expanding more loses too much float accuracy

Expansion: TypeAlias = dict[tuple[int, Term], Rational]  # (power, a factor free of the variable) -> multiple
_CONSTANT, _LINEAR = (0, ONE), (1, ONE)


def equal_forms(root: Term, x: Term) -> list[Term]:
    """The term itself and, if it is a small polynomial in x, its Horner forms: in x, and in bases such as 1 - x."""
    expansions = _expansions(root, x, {_LINEAR: mpq(1)})
    if expansions is None:
        return [root]
    forms = [_horner(expansions[root], x)]
    factors = Counter(arg for term in expansions if term.op == "mul" for arg in term.args if arg.op == "add")
    bases = [term for term, _ in factors.most_common() if expansions[term].keys() == {_CONSTANT, _LINEAR}]
    for base in bases[:_MAX_BASES]:
        offset, slope = expansions[base][_CONSTANT], expansions[base][_LINEAR]
        if in_base := _expansions(root, x, {_LINEAR: 1 / slope, _CONSTANT: -offset / slope}):
            forms.append(_horner(in_base[root], base))
    return [*forms, root]


def cheapest(forms: Sequence[Term], x: Term, evaluations: int) -> Term:
    """The form that takes the fewest operations at so many values of x. What does not read x is computed once."""

    def operations(form: Term) -> int:
        reads_x = terms.dependents([form], [x])
        nodes = [term for term in terms.walk([form]) if term.args and term.args[0] is not MINUS_ONE]
        return sum((len(term.args) - 1) * (evaluations if term in reads_x else 1) for term in nodes)

    return min(forms, key=operations)


def _expansions(root: Term, x: Term, of_x: Expansion) -> dict[Term, Expansion] | None:
    """Each node in powers of a base, given x in those powers. None if the root is not a small polynomial."""
    reads_x = terms.dependents([root], [x])
    expansions = {x: of_x}
    for term in terms.walk([root]):
        if term not in reads_x:
            expansions[term] = {_CONSTANT: term.value} if term.op == "const" else {(0, term): mpq(1)}
        elif term is not x:
            expansion = _expand(term.op, [expansions[arg] for arg in term.args])
            if expansion is None:
                return None
            expansions[term] = expansion
    return expansions


def _horner(expansion: Expansion, base: Term) -> Term:
    coefficients = defaultdict(list)
    for (power, factor), multiple in expansion.items():
        coefficients[power].append(terms.mul(terms.const(multiple), factor))
    form = ZERO
    for power in range(max(coefficients, default=0), -1, -1):
        form = terms.add(terms.mul(form, base), terms.add(*coefficients[power]))
    return form


def _expand(op: str, args: list[Expansion]) -> Expansion | None:
    total: Expansion = defaultdict(mpq)
    if op == "add":
        for arg in args:
            for monomial, multiple in arg.items():
                total[monomial] += multiple
    elif op == "mul" and len(args[0]) * len(args[1]) <= _MAX_MONOMIALS:
        for (i, left), a in args[0].items():
            for (j, right), b in args[1].items():
                if i + j > _MAX_DEGREE:
                    return None
                total[i + j, terms.mul(left, right)] += a * b
    else:
        return None
    return {monomial: multiple for monomial, multiple in total.items() if multiple}

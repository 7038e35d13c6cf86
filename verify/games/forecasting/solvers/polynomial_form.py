"""Rewrites a term by Horner's rule in one variable, so that a search evaluates it cheaply."""

from collections import defaultdict
from typing import TypeAlias

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term

_MAX_MONOMIALS = 2_000
_MAX_DEGREE = 16  # expanding more loses too much float accuracy

Expansion: TypeAlias = dict[tuple[int, Term], Rational]  # (power, a factor free of the variable) -> multiple


def horner_form(root: Term, x: Term) -> Term:
    """The same polynomial in x; or the term as it is, if it is not a small polynomial."""
    reads_x = terms.dependents([root], [x])
    expansions: dict[Term, Expansion] = {x: {(1, ONE): mpq(1)}}
    for term in terms.walk([root]):
        if term not in reads_x:
            expansions[term] = {(0, ONE): term.value} if term.op == "const" else {(0, term): mpq(1)}
        elif term is not x:
            expansion = _expand(term.op, [expansions[arg] for arg in term.args])
            if expansion is None:
                return root
            expansions[term] = expansion
    coefficients = defaultdict(list)
    for (power, factor), multiple in expansions[root].items():
        coefficients[power].append(terms.mul(terms.const(multiple), factor))
    form = ZERO
    for power in range(max(coefficients, default=0), -1, -1):
        form = terms.add(terms.mul(form, x), terms.add(*coefficients[power]))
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

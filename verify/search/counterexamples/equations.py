"""Equalities are met by solving each for one variable, never by luck."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import zip_longest

import numpy as np
from flint import fmpq_poly

from verify.kernel.algebraic.numbers import Exact, value_of
from verify.kernel.algebraic.roots import RootFinder, to_flint
from verify.kernel.exact.ordered import Ordered
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.obligations import Point
from verify.search.counterexamples.estimates import Arithmetic, Array, estimate

_MAX_DEGREE = 8
_NEWTON_STEPS = 30
_MAX_VARIABLES_TRIED = 8


def coefficients(term: Term, x: Term) -> list[Term] | None:
    """The term as a polynomial of low degree in x, constant first, if it is one."""
    reading, known = terms.dependents([term], [x]), {x: [ZERO, ONE]}
    for node in terms.walk([term]):
        if node not in reading or node is x:
            continue
        args = [known.get(arg, [arg]) for arg in node.args]
        if node.op == "add":
            known[node] = [terms.add(*parts) for parts in zip_longest(*args, fillvalue=ZERO)]
        elif node.op == "div" and node.args[1] not in reading:
            known[node] = [terms.div(part, node.args[1]) for part in args[0]]
        elif node.op == "mul" and (size := len(args[0]) + len(args[1]) - 1) <= _MAX_DEGREE + 1:
            known[node] = [ZERO] * size
            for i, left in enumerate(args[0]):
                for j, right in enumerate(args[1]):
                    known[node][i + j] = terms.add(known[node][i + j], terms.mul(left, right))
        else:
            return None
    return known.get(term)


class Equation:
    """A polynomial in one variable that must vanish. Its coefficients read the other variables."""

    def __init__(self, variable: Term, polynomial: list[Term]) -> None:
        self.variable, self.polynomial = variable, polynomial
        self._nodes, self._evaluate = terms.walk(polynomial), evaluator(polynomial)

    def roots(self, point: dict[Term, Array], arithmetic: Arithmetic) -> Array:
        """At each point, the root that Newton's method reaches from the variable's present value."""
        known, x = estimate(self._nodes, point, arithmetic), point[self.variable]
        for _ in range(1 if len(self.polynomial) == 2 else _NEWTON_STEPS):
            start = x * 0 if len(self.polynomial) == 2 else x
            value = slope = start * 0
            for coefficient in reversed(self.polynomial):
                value, slope = value * start + known[coefficient].value, slope * start + value
            x = np.where(slope != 0, start - value / np.where(slope != 0, slope, 1), x)
        return x

    def exact_root(self, point: Point) -> Exact:
        """The root nearest to the variable's present value; or that value, if no root can be written down."""
        values, near = self._evaluate(point), point[self.variable]
        if any(isinstance(value, Ordered) for value in values) or not any(values[1:]):
            return near
        roots = map(value_of, RootFinder().roots(fmpq_poly([to_flint(value) for value in values])))
        return min(roots, key=lambda root: abs(float(root) - float(near)), default=near)


def solved(differences: Sequence[Term], fixed: Sequence[Term]) -> list[Equation]:
    """Equations that make the differences vanish, in the order in which to solve them. `fixed` are left alone."""
    equations, pending, taken = list[Equation](), list(differences), set(fixed)
    while pending:
        difference = pending.pop(0)
        free = [x for x in terms.variables([difference]) if x not in taken][::-1][:_MAX_VARIABLES_TRIED]
        options = [Equation(x, polynomial) for x in free if (polynomial := coefficients(difference, x))]
        if not options:
            continue
        best = min(options, key=lambda option: (len(option.polynomial), option.polynomial[-1].op != "const"))
        equations.append(best)
        taken.add(best.variable)
        if len(best.polynomial) == 2:
            constant, slope = best.polynomial
            pending = terms.substitute(pending, {best.variable: terms.div(terms.neg(constant), slope)})
        else:  # a later equation must not move what this one reads
            taken.update(terms.variables([difference]))
    by_variable = {equation.variable: equation for equation in equations}
    needs = {equation.variable: terms.variables(equation.polynomial) for equation in equations}
    return [by_variable[x] for x in TopologicalSorter(needs).static_order() if x in by_variable]

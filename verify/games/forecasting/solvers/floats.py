"""Float versions of a formula Sceptic's move, from the kernel's compiler."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.kernel.forecasting.analytic_sceptic import AnalyticSceptic
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic, Move
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Compiler, Held, Result, Shape, leaves
from verify.kernel.formulas.terms import Term

_LARGEST = mpq(10**300)
_FLOAT_SCALE = 10**200  # below this, a scaled value is likely to be in the range of floats too
# Branches that are not taken may be evaluated too, so none of these fails.
_ANALYTIC: dict[str, Callable[[float], float]] = {
    "exp": lambda x: math.exp(x) if x < 700 else math.inf,
    "log": lambda x: math.log(x) if x > 0 else 0.0,
    "sqrt": lambda x: math.sqrt(x) if x > 0 else 0.0,
}


class _FloatCompiler(Compiler):
    """Every unit is ±1, so the code holds the values themselves."""

    def literal(self, value: Rational) -> str:
        return f"({float(max(-_LARGEST, min(value, _LARGEST)))!r})"

    def fraction(self, held: Held) -> str:
        return self.in_unit(held, mpq(1))

    def unscaled(self, name: str, scale: int) -> str:
        if scale < _FLOAT_SCALE:
            return f"float({name}) * {1 / scale!r}"
        return f"float({name} * {self.constant(mpq(1, scale))})"

    def operation(self, term: Term, args: list[Held]) -> Held:
        if term.op == "const" and abs(term.value) not in (0, 1):
            return Held(self.literal(term.value))
        return args[0] if term.op == "cut" else super().operation(term, args)


def compile_floats(
    sceptic: FormulaSceptic | AnalyticSceptic, unknowns: Sequence[Term], shape: Shape
) -> Callable[[Move], Any]:
    """From a move to a float function of the unknowns. What does not read them is computed once a round."""
    roots = leaves(shape)
    compiler = _FloatCompiler(roots)
    compiler.globals.update(_ANALYTIC)
    move = compiler.receive([sceptic.move_shape], {})
    point = compiler.receive(unknowns, {})
    for variable in leaves(sceptic.move_shape):
        if variable in compiler.uses:
            name = compiler.held[variable].code
            compiler.lines.append(f"{name} = {compiler.unscaled(name, sceptic.scales[variable])}")
    nodes, varying = terms.walk(roots), terms.dependents(roots, unknowns)
    compiler.uses.update(arg for term in varying for arg in term.args if arg not in varying and arg.args)
    compiler.emit(term for term in nodes if term not in varying)
    once = compiler.take_lines(" ")
    compiler.emit(nodes)
    returned = compiler.layout(Result(shape))
    compiler.globals["float"] = float
    each_time = [f" def at({point}):", *compiler.take_lines("  "), f"  return {returned}"]
    return compiler.define([f"def function({move}):", *once, *each_time, " return at"])

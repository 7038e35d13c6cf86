"""The one compiler: terms become a Python function on scaled integers.

Each node is held as `code * unit`, where the unit is a rational known at compile time. Multiplying by a
constant changes only the unit, and a sum brings its parts to a common one, so whole arguments never meet a
fraction or a gcd. The code is just as right on arguments that are not whole.

The source holds only operators and names made here: no text of the user's reaches it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from gmpy2 import gcd, lcm, mpq, mpz

from verify.kernel.errors import BadInput
from verify.kernel.exact import numbers
from verify.kernel.exact.numbers import Rational
from verify.kernel.exact.ordered import Number
from verify.kernel.formulas.terms import Term, walk

# A term, or a tuple of shapes: how arguments and results are laid out.
Shape: TypeAlias = "Term | Sequence[Shape]"
Scales: TypeAlias = Mapping[Term, int]

_ONE = mpq(1)
_MAX_UNIT_BITS = 4_096  # past this, reduced fractions are cheaper than a common unit
_MAX_SHORT_BITS = 512  # past this, GMP's integers multiply faster than Python's
_MAX_INLINE = 120
_SUM_LENGTH = 32  # Python's own compiler recurses along a sum
_OPERATORS = {"le": "<=", "lt": "<", "eq": "=="}


class Held(NamedTuple):
    """A node as the compiled function holds it: its value is `code * unit`."""

    code: str
    unit: Rational = _ONE


class Result(NamedTuple):
    """Terms to be returned times `scale`. A condition is returned as a bool."""

    shape: Shape
    scale: int = 1


def leaves(shape: Shape) -> list[Term]:
    """The shape's terms, in order."""
    return [shape] if isinstance(shape, Term) else [term for part in shape for term in leaves(part)]


def compile_function(
    arguments: Sequence[Shape],
    scales: Scales,
    results: Sequence[Result | list[Result]],
    analytic: Mapping[str, Callable[[Number], Number]] | None = None,
) -> Any:
    """A function from the arguments, each times its scale (default 1), to the tuple of results.

    `analytic` gives the meaning of exp, log and sqrt, where they may occur.
    """
    flat = [part for result in results for part in (result if isinstance(result, list) else [result])]
    is_long = any(scale.bit_length() > _MAX_SHORT_BITS for scale in scales.values())
    compiler = (_LongCompiler if is_long else Compiler)(leaves([result.shape for result in flat]))
    compiler.globals.update(analytic or {})
    signature = compiler.receive(arguments, scales)
    compiler.emit(walk(compiler.roots))
    returned = compiler.layout(list(results))
    return compiler.define([f"def function({signature}):", *compiler.take_lines(" "), f" return {returned}"])


def natural_scales(shapes: Sequence[Shape], scales: Scales) -> list[int]:
    """For each shape, the least scale at which the compiled code needs no fraction to return it."""
    compiler = Compiler(leaves(shapes))
    compiler.receive(list(scales), scales)
    compiler.emit(walk(compiler.roots))
    units = [compiler.common_unit([compiler.held[term] for term in leaves(shape)]) for shape in shapes]
    return [int(unit.denominator) for unit in units]


class Compiler:
    """Writes the source of one function, a line for each node that is long or is used twice."""

    def __init__(self, roots: Sequence[Term]) -> None:
        self.roots = roots
        self.uses = Counter(arg for term in walk(roots) for arg in term.args) + Counter(roots)
        self.held: dict[Term, Held] = {}
        self.lines: list[str] = []
        self.globals: dict[str, Any] = {"__builtins__": {}, "cut": numbers.cut}
        self.names = 0

    def fresh_name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def literal(self, value: Rational) -> str:
        if value.denominator == 1 and numbers.bits(value) <= _MAX_UNIT_BITS:
            return f"({int(value):#x})"
        return self.constant(value)

    def constant(self, value: object) -> str:
        """A name by which the code can read the value."""
        name = self.fresh_name()
        self.globals[name] = value
        return name

    def store(self, code: str) -> str:
        """Add a line that works the code out, and give the name of its value."""
        name = self.fresh_name()
        self.lines.append(f"{name} = {code}")
        return name

    def take_lines(self, indent: str) -> list[str]:
        lines, self.lines = self.lines, []
        return [indent + line for line in lines]

    def define(self, lines: Iterable[str]) -> Callable[..., Any]:
        exec("\n".join(lines), self.globals)
        function: Callable[..., Any] = self.globals["function"]
        return function

    def receive(self, arguments: Sequence[Shape], scales: Scales) -> str:
        """Name the arguments and unpack the ones that are read. Returns the parameter list."""

        def pattern(shape: Shape) -> str:
            if not isinstance(shape, Term):
                return "(" + "".join(pattern(part) + "," for part in shape) + ")"
            self.held[shape] = Held(self.fresh_name(), mpq(1, scales.get(shape, 1)))
            return self.held[shape].code

        names = []
        for shape in arguments:
            names.append(pattern(shape) if isinstance(shape, Term) else self.fresh_name())
            if not isinstance(shape, Term) and any(term in self.uses for term in leaves(shape)):
                self.lines.append(f"{pattern(shape)} = {names[-1]}")
        return ", ".join(names)

    def layout(self, result: Result | Sequence[Result | list[Result]]) -> str:
        """The code of what is returned: nested tuples, each number at its scale."""
        if not isinstance(result, Result):
            return "(" + "".join(self.layout(part) + "," for part in result) + ")"
        if not isinstance(result.shape, Term):
            return self.layout([Result(part, result.scale) for part in result.shape])
        held = self.held[result.shape]
        return held.code if result.shape.is_condition else self.in_unit(held, mpq(1, result.scale))

    def emit(self, nodes: Iterable[Term]) -> None:
        """Write the code of each node, whose arguments must come before it."""
        for term in nodes:
            if term not in self.held:
                code, unit = self.operation(term, [self.held[arg] for arg in term.args])
                if numbers.bits(unit) > _MAX_UNIT_BITS and term.op != "const":
                    code, unit = self.in_unit(Held(code, unit), _ONE), _ONE
                is_inline = code.isalnum() or (self.uses[term] == 1 and len(code) <= _MAX_INLINE)
                self.held[term] = Held(code if is_inline else self.store(code), unit)

    def in_unit(self, held: Held, unit: Rational) -> str:
        """The code of the value divided by the unit."""
        factor = held.unit / unit
        if factor == 1 or held.code == "0":
            return held.code
        if held.code == "1":
            return self.literal(factor)
        return f"(-{held.code})" if factor == -1 else f"({held.code} * {self.literal(factor)})"

    def common_unit(self, parts: Sequence[Held]) -> Rational:
        """The largest positive unit of which every part's unit is a whole multiple."""
        units = {part.unit for part in parts if part.code != "0"} or {_ONE}
        unit = mpq(gcd(*(u.numerator for u in units)), lcm(*(u.denominator for u in units)))
        return unit if numbers.bits(unit) <= _MAX_UNIT_BITS else _ONE

    def fraction(self, held: Held) -> str:
        """The value itself, of a type on which `/` is exact."""
        return f"({self.constant(held.unit)} * {held.code})"

    def floor(self, held: Held) -> str:
        denominator = mpq(held.unit.denominator)
        return f"({self.in_unit(held, 1 / denominator)} // {self.literal(denominator)})"

    def sum(self, parts: Sequence[Held], unit: Rational) -> str:
        code = self.in_unit(parts[0], unit)
        for count, part in enumerate(parts[1:], 1):
            code += (" + " if part.unit > 0 else " - ") + self.in_unit(Held(part.code, abs(part.unit)), unit)
            if count % _SUM_LENGTH == 0:
                code = self.store(code)
        return f"({code})"

    def operation(self, term: Term, args: list[Held]) -> Held:
        """The code and unit of one node, from those of its arguments."""
        match term.op:
            case "const":
                return Held("1", term.value) if term.value else Held("0")
            case "true" | "false":
                return Held(term.op.title())
            case "add":
                unit = self.common_unit(args)
                return Held(self.sum(sorted(args, key=lambda part: part.unit < 0), unit), unit)
            case "mul":
                left, right = args
                code = right.code if left.code == "1" else f"({left.code} * {right.code})"
                return Held(code, left.unit * right.unit)
            case "div":
                bottom = self.store(self.fraction(args[1]))
                return Held(f"({args[0].code} / {bottom} if {bottom} else 0)", args[0].unit)
            case "floor":
                return Held(self.floor(args[0]))
            case "cut" | "exp" | "log" | "sqrt" if term.op in self.globals:
                return Held(f"{term.op}({self.fraction(args[0])})")
            case "ite":
                unit = self.common_unit(args[1:])
                then, otherwise = (self.in_unit(branch, unit) for branch in args[1:])
                return Held(f"({then} if {args[0].code} else {otherwise})", unit)
            case "le" | "lt" | "eq":
                unit = self.common_unit(args)
                return Held(f"({self.in_unit(args[0], unit)} {_OPERATORS[term.op]} {self.in_unit(args[1], unit)})")
            case "not":
                return Held(f"(not {args[0].code})")
            case "and" | "or":
                return Held("(" + f" {term.op} ".join(arg.code for arg in args) + ")")
        raise BadInput(f"{term.value or term.op} has no exact value here")


class _LongCompiler(Compiler):
    """The same arithmetic on GMP's integers, which spread from the constants to all that is computed from them."""

    def literal(self, value: Rational) -> str:
        return self.constant(mpz(value) if value.denominator == 1 else value)

    def receive(self, arguments: Sequence[Shape], scales: Scales) -> str:
        """An argument of many products is converted once. Multiplying by 1 leaves any other kind of number be."""
        signature = super().receive(arguments, scales)
        products = Counter(arg for term in walk(self.roots) if term.op == "mul" for arg in term.args)
        for term in leaves(arguments):
            if products[term] > 2:
                code, unit = self.held[term]
                self.held[term] = Held(self.store(f"{code} * {self.literal(_ONE)}"), unit)
        return signature

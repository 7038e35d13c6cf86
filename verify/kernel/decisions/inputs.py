"""What is known before a decision, and the rival rules that read it."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_GROUPS
from verify.kernel.errors import BadInput, FalseRecord, at, quoted
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function
from verify.kernel.formulas.parser import as_number, parse

PLACE_BITS = 30
SIDE: int = 2**PLACE_BITS  # a numeric input's place in its range is a whole number below this
MAX_INPUTS = 20
MAX_RULES = 50
BEST_CONSTANT = "the best constant"


class Input(NamedTuple):
    """A number in a range; or a category, whose value is its position among the names."""

    name: str
    low: Rational
    high: Rational
    is_category: bool

    def place(self, value: Rational) -> int:
        if not self.low <= value <= self.high or (self.is_category and value.denominator != 1):
            raise FalseRecord(f"the input {self.name} cannot be {quoted(str(value))}")
        if self.is_category:
            return int(value)
        return min(int((value - self.low) * SIDE // (self.high - self.low or 1)), SIDE - 1)


def read_inputs(value: object) -> list[Input]:
    inputs = []
    for name, domain in fields.sequence(list(fields.mapping(value).items()), 0, MAX_INPUTS):
        with at(name):
            if isinstance(domain, dict):
                names = fields.names(fields.table(domain, ["values"])["values"], 1, MAX_GROUPS)
                inputs.append(Input(name, mpq(0), mpq(len(names) - 1), True))
            else:
                low, high = fields.interval(domain)
                inputs.append(Input(name, low, high, False))
    return inputs


class Rule:
    """A rival whose action is a formula in the inputs."""

    def __init__(self, name: str, formula: object, inputs: Sequence[Input]) -> None:
        self.name = name
        variables = {x.name: terms.var(x.name) for x in inputs}
        with at(name):
            action = as_number(parse(fields.text(formula), dict(variables)))
        self._run = compile_function([list(variables.values())], {}, [Result(terms.defined(action)), Result(action)])

    def action(self, values: Sequence[Rational]) -> Rational:
        is_defined, action = self._run(values)
        if not is_defined:
            raise BadInput(f"the rule {quoted(self.name)} is undefined: it divides by zero, or indexes outside a list")
        return mpq(action)


def read_rules(value: object, inputs: Sequence[Input]) -> list[Rule]:
    formulas = fields.mapping(value)
    if BEST_CONSTANT in formulas:
        raise BadInput(f"the name {BEST_CONSTANT!r} is already taken; choose another")
    return [Rule(name, formula, inputs) for name, formula in fields.sequence(list(formulas.items()), 0, MAX_RULES)]

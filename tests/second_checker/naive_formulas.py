"""The value of a formula, by walking Python's syntax tree, as docs/specs.md defines it."""

import ast
import operator
from fractions import Fraction

from second_checker import naive_enclosures as reals
from second_checker.naive_numbers import Invalid, Undefined, need, number

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
ANALYTIC = {name: getattr(reals, name) for name in ("exp", "log", "sqrt", "cosh", "sinh", "tanh", "xlogx")}
OF_ONE = {"abs": abs, "floor": reals.floor, "cut": reals.cut} | ANALYTIC
OF_MANY = {"min": reals.least, "max": reals.greatest, "sum": sum, "all": all, "any": any}


class PerOutcome(list):
    """`p` or `y`: a list, which with two outcomes also stands for its second entry."""

    def __init__(self, values, outcomes):
        super().__init__(values)
        self.outcomes = outcomes


def scalar(value):
    if value is Undefined:
        raise Undefined
    if isinstance(value, Fraction | reals.Enclosure):
        return value
    if isinstance(value, PerOutcome) and len(value) == 2:
        return value[1]
    need(isinstance(value, int), "not a number")
    return Fraction(value)


def is_whole(value):
    return isinstance(value, Fraction) and value.denominator == 1


def entries(value):
    if value is Undefined:
        raise Undefined
    need(isinstance(value, list), "not a list")
    return value


def parse(text):
    if type(text) is list:  # From the kernel: a list of formulas, as one update.
        return ast.List([parse(entry) for entry in text])
    if type(text) is int:
        text = str(text)
    need(isinstance(text, str), "a formula is a string")
    text = " ".join(text.split())
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise Invalid("not a formula") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) is float:
            node.value = number(ast.get_source_segment(text, node))
    return tree


def lazily(node, scope):
    """An undefined value does no harm until it is used."""
    try:
        return evaluate(node, scope)
    except (Undefined, ZeroDivisionError):
        return Undefined


def comprehend(element, loops, scope):
    if not loops:
        return [lazily(element, scope)]
    need(isinstance(loops[0].target, ast.Name), "a loop has one name")
    scopes = [scope | {loops[0].target.id: item} for item in entries(evaluate(loops[0].iter, scope))]
    kept = [inner for inner in scopes if all(scalar(evaluate(test, inner)) for test in loops[0].ifs)]
    return [value for inner in kept for value in comprehend(element, loops[1:], inner)]


def evaluate(node, scope):
    def value(child):
        return scalar(evaluate(child, scope))

    def holds(left, comparison, right):
        if isinstance(comparison, ast.In | ast.NotIn):
            found = any(value(left) == scalar(x) for x in entries(evaluate(right, scope)))
            return found == isinstance(comparison, ast.In)
        return OPERATORS[type(comparison)](value(left), value(right))

    match node:
        case ast.Constant(int() | Fraction() as constant):
            return constant
        case ast.Name(name) if name in scope:
            return scope[name]
        case ast.UnaryOp(ast.USub(), x):
            return -value(x)
        case ast.UnaryOp(ast.UAdd(), x):
            return value(x)
        case ast.UnaryOp(ast.Not(), x):
            return not value(x)
        case ast.BinOp(x, ast.Pow(), power):
            if not is_whole(exponent := constant_value(power, scope)):
                return reals.power(value(x), value(power))
            need(abs(exponent) <= 64, "exponent")
            return value(x) ** int(exponent)
        case ast.BinOp(x, operation, y) if type(operation) in OPERATORS:
            return OPERATORS[type(operation)](value(x), value(y))
        case ast.BoolOp(operation, parts):
            for part in parts:
                if bool(value(part)) == isinstance(operation, ast.Or):
                    break
            return value(part)
        case ast.Compare(first, comparisons, rest) if not any(isinstance(c, ast.Is | ast.IsNot) for c in comparisons):
            return all(map(holds, [first, *rest], comparisons, rest))
        case ast.IfExp(test, yes, no):
            return evaluate(yes if value(test) else no, scope)
        case ast.List(items) | ast.Tuple(items):
            return [lazily(item, scope) for item in items]
        case ast.ListComp(element, loops) | ast.GeneratorExp(element, loops):
            return comprehend(element, loops, scope)
        case ast.Subscript(items, ast.Constant(str() as name)):
            items = entries(evaluate(items, scope))
            need(isinstance(items, PerOutcome) and name in items.outcomes, "not an outcome")
            return items[items.outcomes.index(name)]
        case ast.Subscript(items, index):
            items, position = entries(evaluate(items, scope)), value(index)
            lowest = -len(items) if position < 0 and constant_value(index, scope) is not None else 0
            if not is_whole(reals.exactly(position)) or not lowest <= position < len(items):
                raise Undefined
            return items[int(position)]
        case ast.Call(ast.Name("range"), [_, *_] as bounds, []):
            need(all(is_whole(value(x)) and abs(value(x)) <= 300_000 for x in bounds), "range")
            return list(range(*(int(value(x)) for x in bounds)))
        case ast.Call(ast.Name(name), [x], []) if name in OF_ONE:
            return OF_ONE[name](value(x))
        case ast.Call(ast.Name("kl"), [p, q], []):
            return reals.kl(value(p), value(q))
        case ast.Call(ast.Name(name), [x], []) if name in OF_MANY:
            return OF_MANY[name](map(scalar, entries(evaluate(x, scope))))
        case ast.Call(ast.Name("min" | "max" as name), [_, _, *_] as items, []):
            return OF_MANY[name](map(value, items))
    raise Invalid("not in the language")


def shaped_like(old, new):
    if not isinstance(old, list):
        return scalar(new)
    need(len(entries(new)) == len(old), "the state changes shape")
    return [shaped_like(a, b) for a, b in zip(old, new, strict=True)]


def each(function, value):
    """The function of a number, or of every number in a list."""
    return [each(function, x) for x in value] if isinstance(value, list) else function(scalar(value))


def constant_value(node, scope):
    """Its value, if it reads nothing that changes from round to round."""
    if isinstance(node, ast.Constant):
        return scalar(evaluate(node, scope))
    varying = scope.get("<varying>", ())
    try:
        return scalar(evaluate(node, {name: x for name, x in scope.items() if name not in varying}))
    except (Invalid, Undefined, ZeroDivisionError):
        return None

"""Points at which to try a statement, and what its formulas come to there."""

import ast
import re
from fractions import Fraction
from functools import lru_cache

from second_checker.naive_enclosures import TooClose
from second_checker.naive_formulas import evaluate, lazily, parse, scalar
from second_checker.naive_numbers import NoOpinion, Undefined, need, number

SIMPLE = [Fraction(x) for x in ["0", "0", "1", "1", "1/2", "1/2", "-1", "2", "1/4", "3/4", "-1/2", "1/3", "10", "-10"]]
CONSTANT = r"(?<![\w.])\d{1,90}(?: ?/ ?[1-9]\d{0,90}|(?:\.\d{1,90})?(?:e-?\d\d?)?)"
OPEN = object()  # the truth of a condition that the enclosures cannot settle

parsed_text = lru_cache(maxsize=10_000)(parse)


def formula(value):
    if isinstance(value, ast.AST):
        return value
    return parsed_text(value) if isinstance(value, str) else parse(value)


def as_list(value):
    return value if isinstance(value, list) else [value]


def value_of(text, scope):
    return lazily(formula(text), scope)


def truth(text, scope):
    """True, False, Undefined or OPEN."""
    try:
        return bool(scalar(value_of(text, scope)))
    except Undefined:
        return Undefined
    except TooClose:
        return OPEN


def all_hold(texts, scope):
    """False if one is false or undefined."""
    found = [truth(text, scope) for text in texts]
    if False in found or Undefined in found:
        return False
    if OPEN in found:
        raise TooClose("a hypothesis is open")
    return True


def is_ill_posed(hypotheses, scope):
    """Whether one is undefined where no other is false."""
    found = [truth(text, scope) for text in hypotheses]
    return Undefined in found and False not in found and OPEN not in found


def with_lets(lets, scope):
    scope = dict(scope)
    for name, text in lets.items():
        scope[name] = value_of(text, scope)
    return scope


class Variables:
    """Declarations such as `A[N][2]`, at given sizes. A point gives a number to `A[0][0]`, `A[0][1]` and so on."""

    def __init__(self, declarations, sizes):
        self.layouts, self.entries = {}, {}
        for declaration in declarations:
            name, *lengths = re.split(r"[][\s]+", declaration.strip("] "))
            self.entries[declaration] = []
            lengths = [int(scalar(evaluate(formula(length), sizes))) for length in lengths]
            self.layouts[name] = self.layout(name, lengths, self.entries[declaration])
        self.names = [name for entries in self.entries.values() for name in entries]

    def layout(self, name, lengths, entries):
        if len(entries) > 200:
            raise NoOpinion("too many variables")
        if lengths:
            return [self.layout(f"{name}[{i}]", lengths[1:], entries) for i in range(lengths[0])]
        entries.append(name)
        return name

    def scope(self, point):
        def filled(layout):
            return [filled(x) for x in layout] if isinstance(layout, list) else point.get(layout, Fraction(0))

        return {name: filled(layout) for name, layout in self.layouts.items()}


def read_point(values):
    need(isinstance(values, dict), "a point")
    if any(isinstance(value, list) for value in values.values()):
        raise NoOpinion("an algebraic point")
    return {name: Fraction(value) if type(value) is int else number(value) for name, value in values.items()}


class Sampler:
    """Draws simple numbers, those that the statement mentions, their neighbours, and others."""

    def __init__(self, rng, text):
        self.rng = rng
        mentioned = [number(x) for x in re.findall(CONSTANT, text)]
        self.mentioned = sorted({sign * x for x in mentioned for sign in (1, -1)}) or SIMPLE

    def number(self, known=()):
        rng, choice = self.rng, self.rng.random()
        if choice < 0.3:
            return rng.choice(SIMPLE)
        if choice < 0.5:
            return Fraction(rng.randint(0, 64), 64) * rng.choice([1, 1, -1, 8, -8])
        centre = rng.choice(known if known and choice < 0.65 else self.mentioned)
        return centre + rng.choice([0, 0, 1, -1]) * Fraction(1, 10 ** rng.choice([1, 2, 4, 9, 20]))

    def between(self, low, high):
        x = self.number()
        return x if low <= x <= high else low + (high - low) * Fraction(self.rng.choice([0, 0, 16, 16, *range(16)]), 16)

    def walk(self, names, hypotheses, scope_at, steps):
        """Points with their scopes. After one that meets the hypotheses, the next differ from it in a few places."""
        base = None
        for step in range(steps if names else 1):
            if base is None:
                same = SIMPLE[2 * step] if step < 3 else None
                point = {name: abs(self.number()) if same is None else same for name in names}
            else:
                moved = self.rng.sample(names, min(len(names), self.rng.choice([1, 1, 2, 3])))
                point = base | {name: self.number(list(base.values())) for name in moved}
            try:
                for text in hypotheses:
                    self.solve(formula(text), point, scope_at)
                is_met = all_hold(hypotheses, scope := scope_at(point))
            except NoOpinion:
                continue
            base = point if is_met else base
            yield point, scope, is_met

    def solve(self, node, point, scope_at):
        """Moves one variable so as to meet an equality, if that is linear in it."""
        if not (point and isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq)):
            return
        name, gap = self.rng.choice(list(point)), ast.BinOp(node.left, ast.Sub(), node.comparators[0])
        at_0, at_1 = (lazily(gap, scope_at(point | {name: Fraction(x)})) for x in (0, 1))
        if isinstance(at_0, Fraction) and isinstance(at_1, Fraction) and at_0 != at_1:
            point[name] = at_0 / (at_0 - at_1)

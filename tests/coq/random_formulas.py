import random

from gmpy2 import mpq

from verify.coq.folding import plain
from verify.kernel.formulas import sums, terms

X, Y, N = terms.var("x"), terms.var("y"), sums.size("N")
INDICES = [sums.index("N", k) for k in (0, 1, 2)]
CONSTANTS = [terms.const(mpq(x)) for x in ("0", "0", "1", "-1", "2", "-3/4", "1/3")]
UNKNOWNS = [X, Y, N, *INDICES, *(sums.entry("a", [i]) for i in [*INDICES, sums.index("N", sums.LAST)])]


class Formulas:
    """Random formulas over few leaves, so that folds are common."""

    def __init__(self, folding, seed, is_scalar=False):
        self.folding, self.random, self.is_scalar = folding, random.Random(seed), is_scalar

    def number(self, depth):
        if not depth:
            return plain(self.random.choice(self.random.choice([CONSTANTS, [X, Y] if self.is_scalar else UNKNOWNS])))
        f, pick = self.folding, self.random.choice
        a, b = (self.number(self.random.randrange(depth)) for _ in range(2))
        return pick(
            [
                lambda: f.add(a, b, pick([a, self.number(0)])),
                lambda: pick([f.mul, f.div, f.sub, f.greater, f.lesser])(a, b),
                lambda: pick([f.neg, f.absolute])(a),
                lambda: f.power(a, pick([-2, 0, 1, 3])),
                lambda: f.apply(pick(["floor", "cut", "exp", "log", "sqrt"]), a),
                lambda: f.ite(self.condition(depth - 1), a, pick([a, b])),
                lambda: a if self.is_scalar else f.bind(pick(["sum", "max"]), pick(INDICES), a),
            ]
        )()

    def condition(self, depth):
        f, pick = self.folding, self.random.choice
        if not depth or self.random.random() < 0.3:
            return f.compare(pick(["<=", "<", "=", "<>", ">", ">="]), self.number(depth), self.number(0))
        a, b = self.condition(depth - 1), self.condition(depth - 1)
        return pick(
            [
                lambda: pick([f.and_, f.or_])(a, b, pick([a, self.condition(0)])),
                lambda: f.not_(a),
                lambda: f.implies(a, b),
                lambda: f.ite(self.condition(0), a, b),
                lambda: a if self.is_scalar else f.bind("all", pick(INDICES), a),
            ]
        )()

"""A Sceptic of formulas in play, from docs/certificate.md and docs/enclosures.md."""

import ast
from contextlib import suppress
from fractions import Fraction

from second_checker import naive_enclosures as reals
from second_checker.naive_claims import Near
from second_checker.naive_families import Sceptic
from second_checker.naive_formulas import (
    ANALYTIC,
    PerOutcome,
    constant_value,
    each,
    entries,
    evaluate,
    is_whole,
    lazily,
    parse,
    scalar,
    shaped_like,
)
from second_checker.naive_numbers import Undefined, cut, indicator, keys, listed, need, setting, whole


def blend(weights, values):
    """The mean of numbers, or of lists of the same shape. All of each must be defined."""
    if isinstance(values[0], list):
        return [blend(weights, column) for column in zip(*map(entries, values), strict=True)]
    return sum(weight * scalar(x) for weight, x in zip(weights, values, strict=True))


def is_capital(node):
    return isinstance(node, ast.Name) and node.id == "capital"


class Formulas(Sceptic):
    def __init__(self, table, outcomes, epsilon, slots, ends=None):
        """`ends` are those of the range that `p` and `y` are read in."""
        keys(table, "move", "inputs parameters state let update invariant guarantee nonnegative report sizes")
        for key in ("inputs", "parameters", "state", "let", "update", "report", "sizes"):
            need(isinstance(table.get(key, {}), dict), "not an object")
        self.outcomes, self.slots, self.capital = outcomes, slots, Fraction(1)
        self.ranges = {name: [setting(x) for x in listed(ends, 2)] for name, ends in table.get("inputs", {}).items()}
        self.constants = {name: setting(x) for name, x in table.get("parameters", {}).items()} | {"epsilon": epsilon}
        self.constants |= {name: Fraction(whole(x, 1)) for name, x in table.get("sizes", {}).items()}
        self.state = {name: self.opening(x) for name, x in table.get("state", {}).items()}
        self.ends, self.reports = ends, {name: parse(text) for name, text in table.get("report", {}).items()}
        self.lets = {name: parse(text) for name, text in table.get("let", {}).items()}
        self.updates = {name: parse(text) for name, text in table.get("update", {}).items()}
        self.move = parse(table["move"])
        invariants = table.get("invariant", [])
        self.invariants = [(text, parse(text)) for text in (invariants if type(invariants) is list else [invariants])]
        need(set(self.updates) <= set(self.state), "an update of no state")
        declared = [*self.ranges, *self.constants, *self.state, *self.lets, "p", "y", "n", "capital"]
        need(len(set(declared)) == len(declared), "a name is declared twice")
        self.constants["<varying>"] = set(declared) - set(self.constants)
        playing = [self.move, *self.updates.values()]
        self.reads_capital = any(self.mentions(node, is_capital) for node in playing)
        openings = map(parse, table.get("state", {}).values())
        self.is_enclosed = any(self.mentions(node, self.is_analytic) for node in [*playing, *openings])
        self.state = {name: each(self.kept, x) for name, x in self.state.items()}

    def is_analytic(self, node):
        match node:
            case ast.Call(ast.Name(name)):
                return name in ANALYTIC or name == "kl"
            case ast.BinOp(_, ast.Pow(), power):
                return not is_whole(constant_value(power, self.constants))
        return False

    def kept(self, x):
        return reals.kept(x) if self.is_enclosed else x

    def opening(self, value):
        if isinstance(value, list):
            return [self.opening(x) for x in value]
        return blend([1], [evaluate(parse(value), self.constants)])

    def mentions(self, node, is_sought, seen=()):
        """Whether such a node is left once constant conditions and factors of 0 are taken out."""
        match node:
            case ast.Name(name) if name in self.lets and name not in seen:
                return self.mentions(self.lets[name], is_sought, (*seen, name))
            case _ if is_sought(node):
                return True
            case ast.BinOp(x, ast.Mult(), y) if self.is_zero(x) or self.is_zero(y):
                return False
            case ast.IfExp(test, yes, no) if isinstance(known := constant_value(test, self.constants), Fraction):
                return self.mentions(yes if known else no, is_sought, seen)
        return any(self.mentions(child, is_sought, seen) for child in ast.iter_child_nodes(node))

    def is_zero(self, node):
        return isinstance(value := constant_value(node, self.constants), Fraction) and value == 0

    def show_capital(self, free):
        """An audit shows its free capital. Returns the capital that the state keeps instead, if any."""
        if not self.reads_capital:
            return None
        own, self.capital = self.capital, free
        if self.is_enclosed and self.invariants:
            return own if abs(reals.lower(own) - free) <= free / 2**64 else free
        return None

    def scope(self, n, bet=None, p=None, w=None):
        scope = self.constants | self.state | {"n": n, "capital": self.capital}
        scope |= dict.fromkeys([*self.ranges, "p", "y"], Undefined)  # between rounds
        if bet:
            scope |= dict(zip(self.ranges, bet.inputs, strict=True))
            scope["p"] = PerOutcome(p, self.outcomes)
            scope["y"] = PerOutcome(indicator(w, len(p)), self.outcomes)
            if self.ends:
                low, high = self.ends
                scope |= {"p": low + p[1] * (high - low), "y": low + w * (high - low)}
        for name, node in self.lets.items():
            scope[name] = lazily(node, scope)
        return scope

    def gains(self, bet, p):
        gains = [scalar(lazily(self.move, self.scope(bet.n, bet, p, w))) for w in range(len(p))]
        for node in [self.move, *self.updates.values()] if self.ends else []:
            self.require_linear(node, bet, p)
        return gains

    def require_linear(self, node, bet, p):
        """By its values, where the kernel goes by its form."""
        third = Fraction(1, 3)
        low, between, high = (lazily(node, self.scope(bet.n, bet, p, w)) for w in (0, third, 1))
        with suppress(Undefined, reals.TooClose):
            need(blend([1], [between]) == blend([1 - third, third], [low, high]), "not linear in y")

    def settle(self, bet, y):
        if y is None:
            return
        happened = [w for w in range(len(y)) if y[w]]
        weights, scopes = [y[w] for w in happened], [self.scope(bet.n, bet, bet.p, w) for w in happened]
        self.state |= {
            name: self.blended(weights, [shaped_like(self.state[name], lazily(node, s)) for s in scopes])
            for name, node in self.updates.items()
        }
        capitals = [self.capital + bet.true_gains[w] / self.slots for w in happened]
        is_cut = self.reads_capital and not self.is_enclosed
        self.capital = self.blended(weights, [cut(x) if is_cut else x for x in capitals])

    def blended(self, weights, values):
        values = [each(self.kept, x) for x in values]
        return values[0] if len(values) == 1 else each(self.kept, blend(weights, values))

    def broken_invariant(self, n):
        for text, node in self.invariants:
            with suppress(reals.TooClose):
                value = lazily(node, self.scope(n))
                if value is Undefined or not scalar(value):
                    return text
        return None

    def reported(self, n):
        def claim(value):
            if value is Undefined:
                return None
            is_exact = isinstance(value := scalar(value), Fraction) and not self.is_enclosed
            return str(value) if is_exact else Near(reals.lower(value), Fraction(1, 2**60))

        return {name: claim(lazily(node, self.scope(n))) for name, node in self.reports.items()}

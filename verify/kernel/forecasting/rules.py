"""The arithmetic of the forecasting games, as formulas: the referees compile them, and they can be proved.

`gain[w]` is what Sceptic's move gains at outcome w and `weight` is the bet's weight. `spent` is the slack
used so far, and n counts this bet. Money is tallied in whole multiples of `unit`, rounded up.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from gmpy2 import mpq

from verify.kernel.betting.game import Game
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function, leaves
from verify.kernel.formulas.declarations import variable_of_shape
from verify.kernel.formulas.parser import Scope, Value, parse
from verify.kernel.formulas.terms import Term, vector

Compiled: TypeAlias = Callable[..., tuple[Any, ...]]  # returns the values of some rules, in order

CONTINUOUS = {
    "is_forecast": "min(p) >= 0 and sum(p) == 1",
    "mean_gain": "sum(p[w] * gain[w] for w in outcomes)",
    "is_legal": "mean_gain <= 0",
    "charge": "-floor(-weight * max(0, max(gain)) / unit) * unit",
    "is_defensive": "charge == 0 or (spent + charge) * (n + 1) <= epsilon * n",
    "next_capital": "capital - floor(-weight * won / unit) * unit",
}

# An audit takes the forecast as given, and asks only that the bet be legal and that it risk no debt.
AUDIT = {name: CONTINUOUS[name] for name in ("mean_gain", "is_legal")} | {"worst": "min(0, min(gain))"}
# For a mixture: forecast p[s] has the weight chance[s] and gains gain[s][w]. `allowance` is what the
# slack used may come to, by the schedule. Sceptic is paid its gains rounded up, and that is what is defended.
RANDOMIZED = {
    "is_mixture": "min(chance) >= 0 and sum(chance) == 1",
    "is_narrow": """all(sum((p[s][w] - p[t][w])**2 for w in outcomes) <= diameter**2
                        for s in support for t in support if t < s)""",
    "rounded": "[[-floor(-weight * gain[s][w] / unit) * unit for w in outcomes] for s in support]",
    "mean_gain": "[sum(chance[s] * rounded[s][w] for s in support) for w in outcomes]",
    "charge": "-floor(-max(0, max(mean_gain)) / unit) * unit",
    "is_defensive": "charge == 0 or spent + charge <= allowance",
    "side_bet": "[[(rounded[s][w] - charge) / (1 + epsilon) for w in outcomes] for s in support]",
}


def tally_unit(epsilon: Rational) -> Rational:
    return mpq(1, 10**30 * epsilon.denominator)


def positions(count: int | Term) -> Value:
    """`range(count)`, for a number or a size."""
    return parse("range(count)", {"count": _term(count)})


def variables(name: str, *shape: int | Term) -> Any:
    return variable_of_shape(name, list(map(_term, shape)))


def _term(count: int | Term) -> Term:
    return count if isinstance(count, Term) else terms.const(count)


def read_rules(rules: Mapping[str, str], outcomes: int | Term, given: Scope) -> dict[str, Any]:
    """What each rule means. It may use those before it, p, gain, outcomes and the given names, which hide rules."""
    scope: dict[str, Value] = {name: variables(name, outcomes) for name in ("p", "gain")}
    scope |= {"outcomes": positions(outcomes), **given}
    for name, formula in rules.items():
        scope[name] = given[name] if name in given else parse(formula, scope)
    return {name: scope[name] for name in rules}


class ContinuousRules:
    """CONTINUOUS, compiled for one game. Gains are in units of 1/gain_scale, and money in units of 1/units."""

    def __init__(self, game: Game, gain_scale: int) -> None:
        size, unit = len(game.outcomes), tally_unit(game.epsilon)
        self.units = int(1 / unit)
        p, gain = vector("p", size), vector("gain", size)
        spent, won, n, capital = map(terms.var, ("spent", "won", "n", "capital"))
        constants = {"epsilon": game.epsilon, "weight": mpq(1, game.opening_slots), "unit": unit}
        scope = {name: terms.const(value) for name, value in constants.items()}
        rule = read_rules(CONTINUOUS, size, scope | {"spent": spent, "won": won, "n": n, "capital": capital})
        scales = dict.fromkeys(p, GRID) | dict.fromkeys([*gain, won], gain_scale)
        scales |= dict.fromkeys([spent, capital], self.units)
        tests = [Result(rule[name], self.units) for name in ("is_forecast", "is_legal", "is_defensive", "charge")]
        self.test = compile_function([p, gain, spent, n], scales, tests)
        self.mean_gain = compile_function([p, gain], scales, [Result(rule["mean_gain"])])
        self.next_capital = compile_function([capital, won], scales, [Result(rule["next_capital"], self.units)])


def audit_test(outcomes: int, gain_scale: int) -> Compiled:
    """AUDIT, compiled: a function of p and gain, which returns `is_legal` and `worst`."""
    p, gain, rule = vector("p", outcomes), vector("gain", outcomes), read_rules(AUDIT, outcomes, {})
    scales = dict.fromkeys(p, GRID) | dict.fromkeys(gain, gain_scale)
    test: Compiled = compile_function([p, gain], scales, [Result(rule["is_legal"]), Result(rule["worst"], gain_scale)])
    return test


class Scalars(NamedTuple):
    """The single numbers that RANDOMIZED reads."""

    epsilon: Rational
    weight: Rational
    unit: Rational
    spent: Rational
    allowance: Rational
    diameter: Rational


def mixture_scope(outcomes: int | Term, points: int | Term) -> dict[str, Any]:
    """The variables that RANDOMIZED reads, for a support of so many points."""
    return {
        "support": positions(points),
        "chance": variables("chance", points),
        "p": variables("p", points, outcomes),
        "gain": variables("gain", points, outcomes),
        **{name: terms.var(name) for name in Scalars._fields},
    }


@lru_cache(maxsize=256)
def mixture_rules(outcomes: int, points: int, results: tuple[str, ...], is_rounded: bool = True) -> Compiled:
    """RANDOMIZED, compiled: a function of chance, p, gain and Scalars, which returns these rules' values."""
    scope = mixture_scope(outcomes, points)
    rule = read_rules(RANDOMIZED, outcomes, scope if is_rounded else scope | {"rounded": scope["gain"]})
    arguments = [scope["chance"], scope["p"], scope["gain"], leaves([scope[name] for name in Scalars._fields])]
    compiled: Compiled = compile_function(arguments, {}, [Result(rule[name]) for name in results])
    return compiled

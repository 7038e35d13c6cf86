"""The arithmetic of the forecasting games, as formulas: the referees compile them, and they can be proved.

`gain[w]` is what Sceptic's move gains at outcome w and `weight` is the bet's weight. `spent` is the slack
used so far, and n counts this bet. Money is tallied in whole multiples of `unit`, rounded up.
"""

from collections.abc import Mapping
from typing import Any

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import Scope, Value, parse
from verify.kernel.formulas.terms import vector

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


def read_rules(rules: Mapping[str, str], outcomes: int, given: Scope) -> dict[str, Any]:
    """What each rule means. It may use those before it, p, gain, outcomes and the given names, which hide rules."""
    scope: dict[str, Value] = {name: [*vector(name, outcomes)] for name in ("p", "gain")}
    scope |= {"outcomes": [terms.const(w) for w in range(outcomes)], **given}
    for name, formula in rules.items():
        scope[name] = given[name] if name in given else parse(formula, scope)
    return {name: scope[name] for name in rules}

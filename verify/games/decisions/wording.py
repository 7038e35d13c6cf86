"""The verdict on decisions with outcomes in a range, as figures and as plain sentences."""

from decimal import ROUND_CEILING, Context
from typing import Any

from gmpy2 import mpq

from verify.games.forecasting.caveats import ROWS
from verify.kernel.decisions.inputs import BEST_CONSTANT
from verify.kernel.decisions.losses import SQUARE
from verify.kernel.referee import Statement
from verify.kernel.verdict import Verdict
from verify.results.floats import as_float, six_digits
from verify.results.section import Caveats, Formula, Terms
from verify.results.wording import plural, short

IN_ADVANCE = "that each action was taken before its outcome was known"
_UPWARD = Context(6, ROUND_CEILING)


def _float(exact: str) -> float:
    return as_float(mpq(exact))


def _at_most(exact: str) -> str:
    """Rounded up, so that it is still a bound."""
    bound = mpq(exact)
    return f"{_UPWARD.divide(int(bound.numerator), int(bound.denominator)):,f}"


def figures(verdict: Verdict) -> dict[str, Any]:
    claims = verdict.claims
    return {
        **{key: claims[key] for key in ("rows", "unscored", "cells", "slack_used")},
        **{key: verdict.statement[key] for key in ("range", "epsilon")},
        "loss": _float(claims["loss"]),
        "regrets": {name: {key: _float(x) for key, x in pair.items()} for name, pair in claims["regrets"].items()},
        "lipschitz_bounds": {constant: _float(bound) for constant, bound in claims["lipschitz_bounds"].items()},
    }


def summary(verdict: Verdict) -> str:
    claims, statement = verdict.claims, verdict.statement
    low, high = map(short, statement["range"])
    loss = "loss" if statement["actions"] is None else "expected loss"
    regret = mpq(claims["regrets"][BEST_CONSTANT]["regret"])
    gains = f"more than {short(claims['slack_used'])} in all" if mpq(claims["slack_used"]) else "anything"
    sentences = [
        f"Over {plural(claims['rows'], 'decision')}, the {loss} is {six_digits(mpq(claims['loss']))} in all.",
        f"That is {six_digits(abs(regret))} {'more' if regret > 0 else 'less'} than that of the best constant action.",
        f"No outcomes from {low} to {high} would have gained the Sceptic {gains}.",
    ]
    if claims["unscored"]:
        sentences.append(f"{plural(claims['unscored'], 'more decision')} had no outcome to score.")
    if _has_numeric_input(statement) and claims["lipschitz_bounds"]:
        bounds = " and ".join(f"{_at_most(bound)} for L = {x}" for x, bound in claims["lipschitz_bounds"].items())
        sentences.append(
            f"On these rounds, the total regret against every rule with Lipschitz constant L is at most {bounds}. "
            "Such a rule's action moves by at most L% of the actions' range when no numeric input moves by more "
            "than 1% of its own."
        )
    elif statement["inputs"] and claims["lipschitz_bounds"]:
        bound = _at_most(next(iter(claims["lipschitz_bounds"].values())))
        sentences.append(f"On these rounds, the total regret against every rule in the inputs is at most {bound}.")
    return " ".join(sentences)


def _has_numeric_input(statement: Statement) -> bool:
    return any(isinstance(domain, list) for domain in statement["inputs"].values())


def details(verdict: Verdict) -> list[str]:
    return [
        f"  regret against {name}: {six_digits(mpq(pair['regret']))} (at most {_at_most(pair['bound'])})"
        for name, pair in verdict.claims["regrets"].items()
    ]


def caveats(statement: Statement) -> Caveats:
    unclaimed = [IN_ADVANCE, ROWS, "anything about later rounds, or about rules that read other inputs"]
    if statement["actions"] is not None:
        unclaimed.append("the loss of the actions that were drawn: losses are averaged over the draws")
    return Caveats("The loss is the one stated below, and an action does not change any outcome or input.", unclaimed)


def terms(statement: Statement) -> Terms:
    loss = statement["loss"]
    formula = "(a - y)**2" if loss == SQUARE else f"{loss['under']} * max(y - a, 0) + {loss['over']} * max(a - y, 0)"
    formulas = [Formula("loss", formula), Formula("range of y", statement["range"])]
    if statement["actions"] is not None:
        formulas.append(Formula("actions", statement["actions"]))
    formulas += [Formula(f"input {name}", x) for name, x in statement["inputs"].items() if isinstance(x, list)]
    formulas += [Formula(f"rule {name}", text) for name, text in statement["rules"].items()]
    return Terms("The decision problem", formulas)

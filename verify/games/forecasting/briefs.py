"""What was certified of some forecasts, in two plain sentences."""

from collections.abc import Mapping
from typing import Any

from gmpy2 import mpq

from verify.kernel.referee import Statement
from verify.results.brief import Brief, Origin
from verify.results.means import amount
from verify.results.pictures import Badge, Column, Grid, Picture
from verify.results.wording import plural, short

_LEAST_SHOWN = 1e-12  # a smaller slack is rounded up
_TERMS = [
    (
        "Sceptic",
        "The betting rule that tests the forecasts. It bets at their own odds, and starts with a capital of 1.",
    ),
    ("Regret", "By how much the new forecasts' total error passes that of a given forecaster."),
]


def forecasts_brief(statement: Statement, figures: Mapping[str, Any], origin: Origin) -> Brief | None:
    """None for a decision problem, and for a Sceptic that broke the rules: the summary says those best."""
    witness = figures.get("witness")
    if "regrets" in figures or (witness and witness["kind"] != "gain"):
        return None
    given, count = statement["given"], plural(figures["rows"] + figures["unscored"], "forecast")
    if statement["as_given"]:
        title = origin.title("Test of", given[:1])
    else:
        title = origin.title("Certified forecasts from" if given else "Certified forecasts", given)
    if witness:
        answer = (
            "The given forecasts cannot be certified against this betting rule.",
            "One of them would have let it gain, had a certain outcome followed, which does not show that it is wrong.",
        )
        return Brief(title, origin.facts(), Badge("Not certified", "bad"), answer, glossary=_TERMS[:1])
    conditions = ["It does not show that no other rule could gain, or that each forecast came before its outcome."]
    score = "mean_squared_error" if "range" in figures else "brier"
    answer = _guarantee(statement, figures, count), _accuracy(statement, figures, score)
    tables = [] if statement["as_given"] else _scores(figures, score)
    return Brief(title, [count, *origin.facts()], Badge("Certified", "good"), answer, conditions, tables, _TERMS)


def _guarantee(statement: Statement, figures: Mapping[str, Any], count: str) -> str:
    opening = (
        f"A stated rule for betting against these {count}" if count != "1 forecast" else "A stated rule for betting"
    )
    epsilon = mpq(figures["epsilon"])
    if "side_capital" in figures:
        return (
            f"{opening}, which were drawn at random, never had more than {short(1 + epsilon)} times what fair bets on "
            "the luck of those draws had."
        )
    most = f"{1 + max(float(epsilon), _LEAST_SHOWN):.15g}" if epsilon else "that"
    return f"{opening} never turned a stake of 1 into more than {most}, whichever way each round had gone."


def _accuracy(statement: Statement, figures: Mapping[str, Any], score: str) -> str:
    if not figures["rows"]:
        return "None of them has an outcome yet."
    rivals = {name: rival for name, rival in figures["comparisons"].items() if rival["rows"]}
    if statement["as_given"] or not rivals:
        return f"Their error score is {amount(figures[score], 4)}, where 0 is perfect."
    name = max(rivals, key=lambda name: rivals[name][score] - rivals[name][f"{score}_given"])
    ours, theirs = rivals[name][score], rivals[name][f"{score}_given"]
    digits = next((n for n in range(4, 10) if amount(ours, n) != amount(theirs, n)), 4)
    word = "better than" if ours < theirs else "worse than" if ours > theirs else "the same as"
    who = name if len(rivals) == 1 else f"{name}, the closest of the given forecasters"
    rows = "On the rows that both cover, their" if rivals[name]["rows"] < figures["rows"] else "Their"
    return f"{rows} error score is {amount(ours, digits)}, which is {word} the {amount(theirs, digits)} of {who}."


def _scores(figures: Mapping[str, Any], score: str) -> list[Picture]:
    if not (rivals := {name: rival for name, rival in figures["comparisons"].items() if rival["rows"]}):
        return []
    keys = {score: "Squared error" if "range" in figures else "Brier score"}
    keys |= {"log_loss": "Log loss"} if figures.get("log_loss") is not None else {}
    columns = [Column("Given forecaster"), Column("Rows", "number extra")]
    for key, heading in keys.items():
        columns += [
            Column(f"{heading} {when}", "number" if key == score else "number extra") for when in ("before", "after")
        ]
    rows = [
        [name, f"{rival['rows']:,}", *(_number(rival.get(x)) for key in keys for x in (f"{key}_given", key))]
        for name, rival in rivals.items()
    ]
    caption = "“Before” is the given forecaster, and “after” the new forecasts on the same rows. Lower is better."
    return [Picture("Before and after", caption, grid=Grid(columns, rows))]


def _number(score: float | str | None) -> str:
    return "" if score is None else "infinite" if isinstance(score, str) else amount(score, 4)

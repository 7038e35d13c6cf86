"""The verdict on a forecasting game, as figures and as plain sentences."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gmpy2 import mpq

from verify.kernel.ranges import Range, stated_range
from verify.kernel.verdict import Verdict
from verify.results.means import amount, ends, figures_in_units, range_figures
from verify.results.wording import plural, short

_RANDOMIZED_KEYS = ("side_capital", "max_side_capital", "side_capital_nonnegative", "reserve", "working_capital")


def _score(exact: str | None) -> float | None:
    return None if exact is None else float(mpq(exact))


def _log_loss(exact: str | None) -> float | str | None:
    """JSON has no number for an infinite one."""
    return exact if exact == "inf" else _score(exact)


def figures(verdict: Verdict, row_word: str) -> dict[str, Any]:
    """The JSON keys. `row_word` is what a bet's id counts: a line or a round."""
    keys = _figures_as_played(verdict, row_word)
    if not (span := stated_range(verdict.statement)):
        return keys
    keys["comparisons"] = {name: figures_in_units(rival, span) for name, rival in keys["comparisons"].items()}
    if "p" in (witness := keys.get("witness", {})):
        with suppress(ValueError):  # an algebraic forecast stays as it is spelled
            witness["p"] = str(span.value_at(mpq(witness["p"][1])))
    if "outcome" in witness:
        witness["outcome"] = str(span[int(witness["outcome"])])
    return figures_in_units(keys, span) | range_figures(span)


def _figures_as_played(verdict: Verdict, row_word: str) -> dict[str, Any]:
    claims, statement = verdict.claims, verdict.statement
    rivals = {
        name: {"rows": rival["rows"]} | {key: _score(rival[key]) for key in ("brier", "brier_given", "regret_bound")}
        for name, rival in zip(statement["given"], claims["given"], strict=True)
    }
    for rival, logs in zip(rivals.values(), claims.get("log_given", ()), strict=False):
        rival.update({key: _log_loss(value) for key, value in logs.items()})
    keys = {
        "rows": claims["rows"],
        "unscored": claims["open"] + claims["withdrawn"],
        "brier": _score(claims["brier"]),
        "brier_given": {name: rival["brier_given"] for name, rival in rivals.items()},
        "comparisons": rivals,
        "regret_bound": _for_every_column(rivals, "regret_bound"),
        "log_loss": _log_loss(claims.get("log_loss")),
        "log_loss_given": {name: rival.get("log_loss_given") for name, rival in rivals.items()},
        "log_regret_bound": _for_every_column(rivals, "log_regret_bound"),
        **{key: claims[key] for key in ("max_capital", "capital", "slack_used")},
        "epsilon": statement["epsilon"],
        "max_open": statement["max_open"] or claims["most_open"],
        "outcomes": statement["outcomes"],
    }
    if statement["kind"] == "randomized":
        keys |= {key: claims[key] for key in _RANDOMIZED_KEYS}
    if "reported" in claims:
        keys["reported"] = claims["reported"]
    if "regrets" in claims:
        keys["loss"] = _score(claims["loss"])
        keys["regrets"] = {
            name: {key: _score(x) for key, x in pair.items()} for name, pair in claims["regrets"].items()
        }
    if foul := claims["foul"]:
        witness = {row_word if key == "id" else key: value for key, value in foul.items()}
        if "outcome" in foul:
            witness["outcome"] = statement["outcomes"][foul["outcome"]]
        keys["witness"] = witness
    return keys


def _for_every_column(rivals: dict[str, dict[str, Any]], bound: str) -> float | None:
    bounds: list[Any] = [rival.get(bound) for rival in rivals.values()]
    return None if None in bounds else max(bounds, default=None)


def summary(verdict: Verdict, row_word: str) -> str:
    keys = figures(verdict, row_word)
    if "witness" in keys:
        return _refutation(keys, row_word)
    epsilon = mpq(keys["epsilon"])
    capital = f"never passes 1 + {short(epsilon)}" if epsilon else "never rises"
    whose = "given forecast" if verdict.statement["as_given"] else "forecast"
    sentences = [
        f"Against {plural(keys['rows'] + keys['unscored'], whose)}, the Sceptic's capital starts at 1 "
        f"and {capital}, whichever outcome follows each."
    ]
    if "side_capital" in keys:
        sentences = _both_capitals(keys)
    if "regrets" in keys:
        sentences.insert(
            0, f"Over {plural(keys['rows'], 'decision')}, the expected loss is {keys['loss']:,.1f} in all."
        )
    if diameter := verdict.statement.get("diameter"):
        sentences.append(f"Each mixture's forecasts are within {diameter} of each other.")
    if keys["max_open"] > 1:
        verb = "may be" if verdict.statement["max_open"] else "were"
        sentences.append(f"Up to {keys['max_open']:,} bets {verb} open together, so each counts 1/{keys['max_open']}.")
    if keys["unscored"]:
        sentences.append(f"{keys['unscored']:,} of them had no outcome to score.")
    if span := stated_range(verdict.statement):
        return " ".join([*sentences, *_squared_errors(keys, span, verdict.statement["as_given"])])
    if keys["rows"]:
        sentences.append(f"Their Brier score is {keys['brier']:.6f} (lower is better).")
    if not verdict.statement["as_given"]:
        sentences += _comparison(keys)
    if keys["log_loss"] is not None:
        sentences += _log_losses(keys)
    return " ".join(sentences)


def details(verdict: Verdict) -> list[str]:
    """Of a decision problem, the regret against each rival."""
    return [
        f"  regret against {name}: {_score(pair['regret']):,.1f} (at most {_score(pair['bound']):,.1f})"
        for name, pair in verdict.claims.get("regrets", {}).items()
    ]


def _both_capitals(keys: dict[str, Any]) -> list[str]:
    return [
        f"Over {plural(keys['rows'] + keys['unscored'], 'randomized forecast')}, the Sceptic's capital K never passes "
        f"(1 + {short(keys['epsilon'])}) times F, what Forecaster makes of fair side bets on the draws.",
        f"K peaked at {short(keys['max_capital'])} and ended at {short(keys['capital'])}; "
        f"F ended at {short(keys['side_capital'])}.",
        "F could not have gone below 0, so a large K needs unlikely draws."
        if keys["side_capital_nonnegative"]
        else "The Sceptic risked more than it had, so F is not claimed to stay above 0.",
    ]


def _comparison(keys: dict[str, Any]) -> list[str]:
    rivals = {name: rival for name, rival in keys["comparisons"].items() if rival["rows"]}
    if not rivals:
        return []
    name = max(rivals, key=lambda name: rivals[name]["brier"] - rivals[name]["brier_given"])
    rival, who = rivals[name], name if len(rivals) == 1 else f"The closest of {len(rivals)} rivals, {name},"
    sentence = f"{who} scores {rival['brier_given']:.6f}"
    if rival["rows"] < keys["rows"]:
        sentence += f" on its {plural(rival['rows'], 'row')}, where ours score {rival['brier']:.6f}"
    if rival["regret_bound"] is not None:
        # With draws, the kernel has tested the bound on this play, and other draws could have passed it.
        verb = "is no" if "side_capital" in keys else "could not have been"
        sentence += f"; our total loss {verb} more than {rival['regret_bound'] + 0.005:.2f} above it"
    return [sentence + "."]


def _squared_errors(keys: dict[str, Any], span: Range, as_given: bool) -> Iterator[str]:
    ours, theirs = "mean_squared_error", "mean_squared_error_given"
    yield f"Each is the mean of a number from {ends(span)}."
    if keys["rows"]:
        yield f"Their mean squared error is {amount(keys[ours])}."
    rivals = {name: rival for name, rival in keys["comparisons"].items() if rival["rows"]}
    if as_given or not rivals:
        return
    name = max(rivals, key=lambda name: rivals[name][ours] - rivals[name][theirs])
    rival, who = rivals[name], name if len(rivals) == 1 else f"the closest of {len(rivals)} rivals, {name},"
    sentence = f"That of {who} is {amount(rival[theirs])}"
    if rival["rows"] < keys["rows"]:
        sentence += f" on its {plural(rival['rows'], 'row')}, where ours is {amount(rival[ours])}"
    if rival["regret_bound"] is not None:
        verb = "is no" if "side_capital" in keys else "could not have been"
        rounded_up = amount(rival["regret_bound"] * (1 + 1e-5))
        sentence += f"; our total squared error {verb} more than {rounded_up} above its total"
    yield f"{sentence}."


def _log_losses(keys: dict[str, Any]) -> list[str]:
    def shown(loss: float | str) -> str:
        return "infinite" if loss == "inf" else f"{loss:.6f}"

    def excess(name: str) -> float:
        theirs = float(rivals[name]["log_loss_given"])
        return -theirs if theirs == math.inf else float(rivals[name]["log_loss"]) - theirs

    sentence = f"Our log loss is {shown(keys['log_loss'])}"
    if rivals := {name: rival for name, rival in keys["comparisons"].items() if rival["rows"]}:
        rival = rivals[name := max(rivals, key=excess)]
        sentence += f", and that of {name} is {shown(rival['log_loss_given'])}"
        if rival["rows"] < keys["rows"]:
            sentence += f" on its {plural(rival['rows'], 'row')}, where ours is {shown(rival['log_loss'])}"
        if rival["log_regret_bound"] is not None and rival["log_loss_given"] != "inf":
            verb = "is no" if "side_capital" in keys else "could not have been"
            sentence += f"; our total {verb} more than {rival['log_regret_bound'] + 0.005:.2f} above its total"
    return [sentence + "."]


def _refutation(keys: dict[str, Any], row_word: str) -> str:
    witness = keys["witness"]
    if "p" not in witness:
        return f"The invariant {witness['formula']!r} is false in the Sceptic's opening state."
    p = witness["p"]
    if isinstance(p, str):  # a mean
        forecast = f"p = {short(p)}"
    else:
        forecast = f"p = {short(p[1])}" if len(p) == 2 else f"p = ({', '.join(map(short, p))})"
    place = f"At {row_word} {witness[row_word]}"
    match witness["kind"]:
        case "gain":
            limit = "more than the slack allows" if mpq(keys["epsilon"]) else "so its capital would have risen"
            return (
                f"{place}, the given forecast {forecast} can be beaten: the outcome {witness['outcome']!r} "
                f"would have gained the Sceptic {short(witness['gain'])}, {limit}."
            )
        case "illegal":
            return (
                f"{place}, the Sceptic is illegal at the forecast {forecast}: "
                f"its expected gain there is {short(witness['mean_gain'])}, above 0."
            )
        case "undefined":
            return (
                f"{place}, the Sceptic's {witness['formula']} is undefined at the forecast {forecast}: "
                "it divides by zero, indexes outside a list, or takes log or sqrt outside its domain."
            )
    batches = " Several bets were open at once, each with part of the weight." * (keys["max_open"] > 1)
    return f"{place}, the invariant {witness['formula']!r} is false after the forecast {forecast}.{batches}"

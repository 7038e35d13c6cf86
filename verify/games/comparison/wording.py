"""The verdict of a comparison, as figures and as sentences fit to print."""

import math
from typing import Any

from gmpy2 import mpq

from verify.kernel.verdict import Verdict
from verify.results.wording import plural

_OTHERWISE = "an outcome depends only on those that were known when it was forecast"


def figures(verdict: Verdict) -> dict[str, Any]:
    claims, names = verdict.claims, verdict.statement["given"]
    low, high = (float(mpq(end)) for end in claims["interval"])
    largest = 1.0 if len(verdict.statement["outcomes"]) == 2 else 2.0  # no Brier loss is above it
    return {
        "rows": claims["rows"],
        "alpha": verdict.statement["alpha"],
        "difference": float(mpq(claims["difference"])),
        "interval": [max(math.nextafter(low, -math.inf), -largest), min(math.nextafter(high, math.inf), largest)],
        "better": claims["better"],
        "brier": {name: float(mpq(score)) for name, score in zip(names, claims["briers"], strict=True)},
    }


def outcome_sentences(verdict: Verdict) -> str:
    """Who is better, both scores and the interval."""
    keys, (first, second) = figures(verdict), verdict.statement["given"]
    opening = f"These data cannot say whether {first} or {second} is better."
    if keys["better"]:
        opening = (
            f"{keys['better']} is better than {second if keys['better'] == first else first}, by "
            f"{abs(keys['difference']):.4f} in Brier score."
        )
    millionths = int((1 - mpq(verdict.statement["alpha"])) * 10**6)  # rounded down, so never to 100%
    confidence = f"{millionths / 10**4:g}%"
    (low, high), scores = keys["interval"], keys["brier"]
    return (
        f"{opening} On their {plural(keys['rows'], 'common row')}, {first} scores {scores[first]:.4f} and "
        f"{second} {scores[second]:.4f} (lower is better). With {confidence} confidence, "
        f"the expected difference on these rows is between {low:.4f} and {high:.4f}."
    )


def settings(verdict: Verdict) -> dict[str, Any]:
    """The JSON keys of what was assumed."""
    clustered, lag = verdict.claims["ways"][1:], verdict.statement["lag"]
    assumption = f"It assumes that {_OTHERWISE}."
    if clustered:
        held = "; or else ".join(f"{way['description']} ({plural(way['count'], 'cluster')})" for way in clustered)
        held += f"; with a lag of {lag}" * (lag > 1)
        assumption = f"Held dependent: {held}. Beyond that, it assumes that {_OTHERWISE}."
    clusters = [way["clusters"] | {"description": way["description"], "count": way["count"]} for way in clustered]
    return {"assumption": assumption, "lag": lag, "clusters": clusters, "blank": verdict.claims["blank"]}


def summary(verdict: Verdict) -> str:
    sentences = [outcome_sentences(verdict), settings(verdict)["assumption"]]
    if blank := verdict.claims["blank"]:
        sentences.append(f"The interval allows for the worst in {plural(blank, 'more row')} with a blank outcome.")
    if verdict.statement["blank_outcomes"] == "ignore":
        sentences.append("Rows with a blank outcome were left out, as if blanks said nothing of the outcome.")
    return " ".join(sentences)


def lost_to_clusters(verdict: Verdict) -> list[str]:
    """If the rows one by one show a winner, what takes that away: a way that was named, or else a guess."""
    from verify.tables.dependence import is_guess, remedy  # `check` does without NumPy

    one_by_one, *clustered = verdict.claims["ways"]
    if verdict.claims["better"] or not one_by_one["better"]:
        return []
    way = min((x for x in clustered if not x["better"]), key=lambda x: is_guess(x["clusters"]))
    if not is_guess(way["clusters"]) and verdict.statement["lag"] > 1:
        return []
    doubt = "seem to" if is_guess(way["clusters"]) else "may"
    lost = f"{one_by_one['better']} would be better, but {way['description']} {doubt} depend on each other."
    return [lost, remedy(way["clusters"])]


def lost_to_blanks(winner: str) -> str:
    return (
        f"Without the rows whose outcome is blank, {winner} would be better. If an outcome has no bearing on whether "
        "it is blank, use --blank-outcomes ignore."
    )

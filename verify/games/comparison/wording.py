"""The verdict of a comparison, as figures and as sentences fit to print."""

import math
from typing import Any

from gmpy2 import mpq

from verify.kernel.verdict import Verdict
from verify.results.wording import plural


def comparison_figures(verdict: Verdict) -> dict[str, Any]:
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


def comparison_summary(verdict: Verdict) -> str:
    keys, (first, second) = comparison_figures(verdict), verdict.statement["given"]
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
        f"{second} {scores[second]:.4f} (lower is better). With {confidence} confidence, wherever one had stopped, "
        f"the expected difference on these rows is between {low:.4f} and {high:.4f}."
    )

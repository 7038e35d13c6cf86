"""From a spec to the body that a proof certificate states."""

from typing import Any

from verify.games.approach.spec import approach_statement
from verify.games.forecasting.spec import ForecastingSpec
from verify.games.theorems.used_lemmas import with_used_lemmas
from verify.kernel.errors import at
from verify.runs.specs import Spec


def proof_body(spec: Spec) -> dict[str, Any]:
    if spec.kind in ("continuous", "randomized", "decision"):
        return ForecastingSpec(spec).proof_statement()
    if spec.kind in ("approach", "regret"):
        return approach_statement(spec)
    with at(spec.name):
        return with_used_lemmas(spec)

"""From a spec to the body that a proof certificate states."""

from typing import Any

from verify.games.approach.spec import approach_statement
from verify.games.forecasting.spec import ForecastingSpec
from verify.games.theorems.model import UsedLemma
from verify.kernel.errors import BadInput, at
from verify.kernel.theorems.lemmas import MAX_USING_DEPTH
from verify.runs.spec_model import read_keys
from verify.runs.specs import Spec, load_spec


def proof_body(spec: Spec) -> dict[str, Any]:
    if spec.kind in ("continuous", "randomized", "decision"):
        return ForecastingSpec(spec).statement()
    if spec.kind in ("approach", "regret"):
        return approach_statement(spec)
    with at(spec.name):
        return _with_used_lemmas(spec, 0)


def _with_used_lemmas(spec: Spec, depth: int) -> dict[str, Any]:
    """A lemma that is used is copied in, and proved again, so that the certificate stands alone."""
    if "using" not in spec.body:
        return spec.body
    if depth >= MAX_USING_DEPTH:
        raise BadInput(f"lemmas use one another in a circle, or past the limit of {MAX_USING_DEPTH} levels")
    uses, copied = spec.body["using"], []
    for use in uses if isinstance(uses, list) else [uses]:
        entry = {"lemma": use} if isinstance(use, str) else use
        with at("using"):
            source = read_keys(UsedLemma, entry).lemma
            used = load_spec(source if isinstance(source, dict) else spec.beside(source))
        name = "lemma" if isinstance(source, dict) else source
        copied.append(entry | {"name": name, "lemma": _with_used_lemmas(used, depth + 1)})
    return spec.body | {"using": copied}

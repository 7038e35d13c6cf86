"""From an `approach` or `regret` spec to the statement of its game."""

from typing import Any

from verify.runs.specs import Spec

_DEFAULT_EPSILON = "1e-12"


def approach_statement(spec: Spec, epsilon: str | None = None) -> dict[str, Any]:
    defaults = {"epsilon": _DEFAULT_EPSILON} | ({"regret": "external"} if spec.kind == "regret" else {})
    stated = {key: value for key, value in spec.body.items() if key != "data"}
    return defaults | stated | ({} if epsilon is None else {"epsilon": epsilon})

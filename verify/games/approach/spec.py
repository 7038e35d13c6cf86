"""From an `approach` or `regret` spec to the statement of its game."""

from typing import Any

from verify.games.approach.model import ApproachSpec, RegretSpec
from verify.runs.spec_model import defaults_of
from verify.runs.specs import Spec


def approach_statement(spec: Spec, epsilon: str | None = None) -> dict[str, Any]:
    """The spec with its defaults filled in, and without its table. `epsilon` overrides the spec's."""
    defaults = defaults_of(RegretSpec if spec.kind == "regret" else ApproachSpec)
    stated = {key: value for key, value in spec.body.items() if key != "data"}
    return defaults | stated | ({} if epsilon is None else {"epsilon": epsilon})

"""Finds the shipped lemma whose exponentials and logarithms look most like a claim's."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from verify.games.theorems.writing.notation import Notation
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import Term
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.runs.specs import SHIPPED_SPECS, load_spec

_X = terms.var("x")
_PLAIN_SHAPES = {"exp(x)", "exp(-x)", "log(x)"}  # too common to tell one lemma from another
_LEAST_LIKENESS = 0.5


class _Shipped(NamedTuple):
    """A shipped lemma: its claim as written, and the shapes in it."""

    claim: object
    shapes: set[str]


def similar_lemma(claim: Term, body: Mapping[str, Any]) -> str | None:
    """Its name, as `using` takes it. One that the spec uses already, or that is the spec, is not offered."""
    wanted, used = _shapes(claim), json.dumps(body.get("using", []))
    if wanted <= _PLAIN_SHAPES:
        return None
    likeness = {
        name: len(wanted & shapes) / len(wanted | shapes)
        for name, (text, shapes) in _library().items()
        if (wanted & shapes) - _PLAIN_SHAPES and f'"{name}' not in used and text != body["claim"]
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= _LEAST_LIKENESS else None


def _shapes(claim: Term) -> set[str]:
    """Each call of exp or log, inside sums too, with x for every unknown."""
    nodes = sums.walk_inside([claim])
    unknowns = (term for term in nodes if not (term.args or term.is_condition or term.op == "const"))
    calls = terms.substitute((term for term in nodes if term.op in ("exp", "log")), dict.fromkeys(unknowns, _X))
    return set(filter(None, map(Notation([_X]).formula, calls)))


@cache
def _library() -> dict[str, _Shipped]:
    found = {}
    for path in sorted((SHIPPED_SPECS / "theorems").glob("*.toml")):
        spec = load_spec(path)
        if spec.body["kind"] == "lemma" and "sizes" not in spec.body and not spec.expects_refutation:
            alone = {key: value for key, value in spec.body.items() if key not in ("using", "steps")}
            found[path.stem] = _Shipped(spec.body["claim"], _shapes(lemma_obligations(alone)[-1].failure))
    return found

"""Works a lemma's counterexample through: the value of each side of each comparison that it makes."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from gmpy2 import mpq

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas.declarations import ANY
from verify.kernel.formulas.parser import as_number, parse
from verify.kernel.formulas.terms import var
from verify.kernel.proof.balls import Ball, evaluator
from verify.kernel.theorems.lemmas import lemma_scope
from verify.results.section import Side
from verify.results.wording import short

_LONGEST_CLAIM = 1_500  # a page does not show a longer one, and Python may not parse it
OWN_CLAIM = re.compile(r"(\w+ = \d+: )*claim")


def worked(body: Mapping[str, Any], entry: Mapping[str, Any]) -> list[Side]:
    """Empty unless the lemma's own claim fails at a rational point."""
    witness = entry.get("witness", {})
    if (
        body["kind"] != "lemma"
        or not OWN_CLAIM.fullmatch(entry["name"])
        or not all(isinstance(value, str) for value in witness.values())
    ):
        return []
    sizes = {name: int(size) for name, size in re.findall(r"(\w+) = (\d+): ", entry["name"])}
    sizes |= {name: int(witness[name]) for name, size in body.get("sizes", {}).items() if size == ANY}
    scope, point = lemma_scope(dict(body), sizes), {var(name): mpq(value) for name, value in witness.items()}
    claims = body["claim"] if isinstance(body["claim"], list) else [body["claim"]]
    found = {}
    for text in (f"({claim}\n)" for claim in claims if len(claim) <= _LONGEST_CLAIM):
        comparisons = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Compare))
        for side in (
            side for x in comparisons for side in (x.left, *x.comparators) if not isinstance(side, ast.Constant)
        ):
            source = ast.get_source_segment(text, side) or ""
            try:
                [value] = evaluator([as_number(parse(f"({source})", scope, analytic=True))])(point)
            except (BadInput, Undecided):  # it reads a loop's counter, or is too close to call
                continue
            found[source] = f"about {float(value.ball):.10g}" if isinstance(value, Ball) else short(value)
    return [Side(*side) for side in found.items()]

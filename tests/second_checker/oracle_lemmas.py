"""What a lemma says, from docs/proving.md. Each class of theorem has the same three methods."""

import ast

from second_checker.naive_numbers import Undefined
from second_checker.oracle_points import (
    Variables,
    all_hold,
    as_list,
    formula,
    is_ill_posed,
    read_point,
    truth,
    with_lets,
)

POINTS = 40


def named_claims(body):
    steps = {f"step {i}": text for i, text in enumerate(as_list(body.get("steps", [])), 1)}
    return steps | {"claim": ast.BoolOp(ast.And(), [formula(text) for text in as_list(body["claim"])])}


class Lemma:
    def __init__(self, body, sizes):
        self.sizes, self.variables = sizes, Variables(as_list(body.get("variables", [])), sizes)
        self.lets, self.hypotheses = body.get("let", {}), as_list(body.get("assume", []))
        self.claims = named_claims(body)

    def scope(self, point):
        return with_lets(self.lets, self.sizes | self.variables.scope(point) | {"<varying>": self.varying()})

    def varying(self):
        return {*self.variables.layouts, *self.lets}

    def failures_at(self, scope, is_met):
        if not is_met:
            return {"defined"} if is_ill_posed(self.hypotheses, scope) else set()
        found = {name: truth(text, scope) for name, text in self.claims.items()}
        return {name if x is False else "defined" for name, x in found.items() if x in (False, Undefined)}

    def failures(self, sampler):
        """The names of obligations that are false, each with where."""
        for point, scope, is_met in sampler.walk(self.variables.names, self.hypotheses, self.scope, POINTS):
            yield from ((name, point) for name in self.failures_at(scope, is_met))

    def refuted_by(self, witness):
        """The names of the obligations that it shows to be false."""
        scope = self.scope(read_point(witness["point"]))
        return self.failures_at(scope, all_hold(self.hypotheses, scope))

    def is_met_by(self, witness):
        return all_hold(self.hypotheses, self.scope(read_point(witness["point"])))

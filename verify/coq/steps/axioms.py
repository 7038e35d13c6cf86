"""The rule `axiom`: each schema is a lemma of Schemas.v."""

from collections.abc import Sequence

from verify.coq.facts import contradiction, hypotheses, introduce
from verify.coq.folding import Folding, plain
from verify.coq.proof_file import ProofFile, Refuted
from verify.coq.substitution import substitute
from verify.kernel import fields
from verify.kernel.formulas import terms
from verify.kernel.proof import axioms
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.term_records import read_term
from verify.kernel.referee import Record


def script(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    proofs.require("Schemas")
    folding, name = Folding(proofs), fields.text(step["name"])
    arguments = [read_term(term) for term in fields.sequence(step["arguments"])]
    places = {terms.var(place): plain(argument) for place, argument in zip("abc", arguments, strict=False)}
    [instance] = substitute(folding, [axioms.instance(name, list(places))], places)
    lemma = f"(schema_{name} {' '.join(place.text for place in places.values())})"
    known = {instance.term: instance.forward(lemma)} | hypotheses(goal)
    return f"{introduce(goal, arguments)}exact {contradiction(folding, children[0], known)}."

"""The rule `rewrite`: both sides have the same normal form, where the listed terms are positive."""

from collections.abc import Sequence

from verify.coq.facts import contradiction, hypotheses, introduce
from verify.coq.folding import Folding, plain
from verify.coq.inferences import Inference
from verify.coq.notation import printed
from verify.coq.proof_file import ProofFile, Refuted
from verify.coq.steps.normal_forms import ProvedForms
from verify.kernel import fields
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.goals import Goal, fact_at
from verify.kernel.proof.term_records import read_term
from verify.kernel.referee import Record

_RELATIONS = {"le": "<=", "lt": "<", "eq": "="}
_DENIED = {"le": "<", "lt": "<=", "eq": "<>"}  # with the sides exchanged


def script(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    proofs.require("NormalForms")
    folding, known, fact = Folding(proofs), hypotheses(goal), fact_at(goal, step["fact"])
    listed = [read_term(term) for term in fields.sequence(step["positive"])]
    factor, new = read_term(step["factor"]), read_term(step["to"])
    lines = [introduce(goal, [*listed, factor, new])]

    signs = {term: f"(exp_pos {printed(term.args[0])})" for term in listed if term.op == "exp"}
    for position, (term, child) in enumerate(zip([x for x in listed if x.op != "exp"], children[1:], strict=True)):
        sign, signs[term] = terms.lt(ZERO, term), f"sign{position}"
        refutation = contradiction(folding, child, {terms.not_(sign): "denied"} | known)
        lines.append(
            f"pose proof (Classical_Prop.NNPP {printed(sign)} (fun denied => {refutation})) as sign{position}."
        )
        known.setdefault(sign, signs[term])

    test = fact.args[0] if fact.op == "not" else fact
    smaller, larger = test.args[::-1] if fact.op == "not" else test.args
    relation = (_DENIED if fact.op == "not" else _RELATIONS)[test.op]
    forms = ProvedForms(listed, signs)
    forms.proved(terms.sub(larger, smaller))  # in the kernel's order, on which the choice of atoms depends
    difference, multiplier = forms.proved(smaller).minus(forms.proved(larger)), forms.proved(factor)
    identity = difference.equal_to(multiplier.times(forms.proved(new)))
    rewritten = Inference(
        _same_sign(proofs, fact, relation), "_ _ _ _", identity, forms.is_positive(multiplier), known[fact]
    )

    result = folding.compare(relation, plain(new), plain(ZERO))
    lines.append(f"assert (rewritten : {result.text}).\n{{ {forms.definitions()}\n{rewritten.script(proofs)} }}")
    known.setdefault(result.term, result.forward("rewritten"))
    return "\n".join([*filter(None, lines), f"exact {contradiction(folding, children[0], known)}."])


def _same_sign(proofs: ProofFile, fact: Term, relation: str) -> str:
    """A lemma that takes a fact of this shape to `c relation 0`."""
    said = f"~ b {_RELATIONS[fact.args[0].op]} a" if fact.op == "not" else f"a {relation} b"
    statement = f"a + -1 * b = factor * c -> 0 < factor -> {said} -> c {relation} 0"
    tactics = "intros identity sign. pose proof (same_sign identity sign). Lra.lra."
    return proofs.lemma(statement, tactics, dict.fromkeys(["a", "b", "factor", "c"], "R"))

import pytest

from verify.coq.notation import comment, identifier
from verify.coq.proof_file import ProofFile
from verify.kernel.formulas import terms
from verify.kernel.theorems.lemmas import lemma_obligations


def test_every_operation_is_a_term_of_coq(coq):
    claim = (
        "max(abs(x[0] - x[-1]), floor(é), cut(é), min(1e-70, 1 / é)) <= sum(exp(v) * i for v in x for i in range(N))"
    )
    body = {"kind": "lemma", "sizes": {"N": "any"}, "variables": ["x[N]", "é"], "claim": claim}
    body["assume"] = ["any(log(v) > sqrt(max(x)) for v in x)"]
    fact = lemma_obligations(body)[-1].failure
    proofs = ProofFile()
    proofs.refuted([fact, terms.not_(fact)], "exact (fact1 fact0).")
    assert coq.errors_in(proofs) is None


@pytest.mark.parametrize("text", ["*) Axiom wrong : False. (*", 'one " quote', "(*)", "a (*", "**)", "(", "x *"])
def test_text_stays_in_its_comment(coq, text):
    assert coq.errors({"Commented": f"{comment(text)}\nFail Check wrong.\n{comment(text)}"}) is None


def test_different_names_have_different_identifiers():
    names = ["x[0]", "x_0", "x_0_", "x#0", "x[0][]", "é", "è"]
    assert len({identifier("v", name) for name in names}) == len(names)

import pytest
from coq.random_formulas import INDICES, UNKNOWNS, Formulas, N, X, Y
from gmpy2 import mpq

from verify.coq.facts import contradiction, hypotheses
from verify.coq.folding import Folding, plain
from verify.coq.notation import Unknowns, printed
from verify.coq.proof_file import ProofFile, Refuted
from verify.coq.substitution import Instantiation, substitute
from verify.kernel.formulas import sums, terms
from verify.kernel.proof.goals import goal_of


def state(proofs, folded, text=None):
    statement = f"{text or folded.text} {'<->' if folded.term.is_condition else '='} {printed(folded.term)}"
    proofs.lemma(statement, f"exact {folded.equation}.", Unknowns(UNKNOWNS).binders())


def test_formulas_as_written_mean_their_terms(coq):
    proofs = ProofFile()
    formulas = Formulas(Folding(proofs), 1)
    for _ in range(40):
        state(proofs, formulas.number(3))
        state(proofs, formulas.condition(3))
    assert coq.errors_in(proofs) is None


def test_constants_are_cut_as_in_the_kernel(coq):
    proofs = ProofFile()
    for value in (0, 1, mpq(-1, 3), 2**127, 2**128 - 1, -(3**200), mpq(1, 7**90)):
        state(proofs, Folding(proofs).apply("cut", plain(terms.const(value))))
    assert coq.errors_in(proofs) is None


def test_a_wrong_term_is_rejected(coq):
    proofs = ProofFile()
    state(proofs, Folding(proofs).sub(plain(X), plain(Y))._replace(term=terms.sub(Y, X)))
    assert "has type" in coq.errors_in(proofs)


def test_any_node_is_replaced_as_in_the_kernel():
    folding = Folding(ProofFile())
    formulas = Formulas(folding, 2)
    for _ in range(300):
        root = formulas.condition(3).term
        old = formulas.random.choice(terms.walk([root]))
        new = formulas.condition(0) if old.is_condition else formulas.number(0)
        assert substitute(folding, [root], {old: new})[0].term is terms.substitute([root], {old: new.term})[0]


@pytest.mark.parametrize(
    "substitution",
    [
        sums.Substitution({X: terms.ZERO, Y: INDICES[0]}, {"a": sums.Vector(INDICES[1], terms.mul(X, INDICES[1]))}),
        sums.Substitution({N: terms.const(3), X: Y}, {"a": [X, terms.ONE, X]}),
    ],
)
def test_substitution_goes_inside_sums(coq, substitution):
    proofs = ProofFile()
    formulas, instantiation = Formulas(Folding(proofs), 3), Instantiation(Folding(proofs), substitution)
    for _ in range(20):
        root = formulas.condition(2).term
        for index in INDICES:
            root = sums.bind("all", index, root) if index in sums.free_indices(root) else root
        folded, unknowns = instantiation(root), Unknowns([root])
        assert folded.term is substitution(root)
        parameters = "".join(f" ({name} : {kind})" for name, kind in unknowns.binders().items())
        function = f"(fun (_ : unit){parameters} => {printed(root)}) tt"
        state(proofs, folded, Refuted(function, [root]).applied(instantiation.values(unknowns)))
    assert coq.errors_in(proofs) is None


def test_facts_are_taken_apart_as_in_the_kernel(coq):
    proofs = ProofFile()
    formulas = Formulas(Folding(ProofFile()), 4)
    for _ in range(30):
        raw = [terms.not_(formulas.condition(3).term), formulas.condition(2).term]
        child = Refuted("child", goal_of(raw))
        parameters = "".join(f" ({name} : {kind})" for name, kind in Unknowns(child.facts).binders().items())
        refutes = f"forall (_ : unit){parameters}, {' -> '.join([*map(printed, child.facts), 'False'])}"
        stated = {name: printed(fact) for fact, name in hypotheses(raw).items()}
        proof = contradiction(Folding(proofs), child._replace(name="child tt"), hypotheses(raw))
        proofs.lemma("False", f"exact {proof}.", Unknowns(UNKNOWNS).binders() | {"child": refutes} | stated)
    assert coq.errors_in(proofs) is None

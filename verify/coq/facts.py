"""From facts as a rule gives them to the facts of a goal: what `goals.goal_of` does, with proofs."""

from collections.abc import Iterable, Mapping, Sequence

from verify.coq.folding import Folding
from verify.coq.notation import Unknowns, natural
from verify.coq.proof_file import Refuted, hypothesis
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import Term


def hypotheses(goal: Sequence[Term]) -> dict[Term, str]:
    """The proof of each fact, inside the goal's lemma."""
    return {fact: hypothesis(position) for position, fact in enumerate(goal)}


def contradiction(
    folding: Folding, child: Refuted, known: Mapping[Term, str], values: Mapping[str, str] | None = None
) -> str:
    """A Coq term that proves False. `known` has a proof of each raw fact, and the child refutes `goal_of(known)`.

    The child's unknowns must be at hand (see `introduce`), or have `values`.
    """
    proved = {terms.TRUE: "I", **known}
    pending, steps = [fact for fact in known if fact not in child.facts], list[str]()

    def named(proof: str) -> str:
        if proof.isidentifier():
            return proof
        steps.append(f"let part{len(steps)} := {proof} in\n  ")
        return f"part{len(steps) - 1}"

    def learn(fact: Term, proof: str) -> None:
        if fact not in proved:
            proved[fact] = proof
            pending.append(fact)

    missing = set(child.facts)
    while pending and not missing <= proved.keys():
        fact = pending.pop()
        if fact.op == "not" and fact.args[0].op in ("and", "or"):
            dual = folding.de_morgan(fact.args[0])
            learn(dual.term, dual.forward(proved[fact]))
        elif fact.op == "and":
            rest = proved[fact]
            for part in fact.args[:-1]:
                both = named(rest)
                learn(part, f"(proj1 {both})")
                rest = f"(proj2 {both})"
            learn(fact.args[-1], rest)
    return f"({''.join(steps)}{' '.join([child.applied(values), *(proved[fact] for fact in child.facts)])})"


def introduce(goal: Sequence[Term], others: Iterable[Term], apart_from: Iterable[str] = ()) -> str:
    """Tactics that give some value to each unknown of the other terms that the goal does not have."""
    at_hand, wanted = {*Unknowns(goal).binders(), *apart_from}, Unknowns(others)
    reasons = {natural(size): "some_size" for size in wanted.sizes}
    reasons |= {natural(i): f"(some_index {natural(sums.size(i.value.size))}'positive)" for i in wanted.indices}
    tactics = []
    for name, kind in wanted.binders().items():
        if name in reasons and name not in at_hand:
            fact = "positive" if reasons[name] == "some_size" else "inside"
            tactics.append(f"destruct {reasons[name]} as [{name} {name}'{fact}].\n")
        elif kind.endswith("R") and name not in at_hand:
            tactics.append(f"assert ({name} : {kind}) by (intros; exact 0).\n")
    return "".join(tactics)

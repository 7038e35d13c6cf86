"""From facts as a rule gives them to the facts of a goal: what `goals.goal_of` does, with proofs."""

import re
from collections.abc import Iterable, Mapping, Sequence

from verify.coq.folding import Folding
from verify.coq.notation import Unknowns, natural
from verify.coq.proof_file import ProofFile, Refuted, hypothesis
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import Term

_WORD = re.compile(r"[\w']+")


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
    pending, parts = [fact for fact in known if fact not in child.facts], dict[str, str]()

    def named(proof: str) -> str:
        if proof.isidentifier():
            return proof
        name = f"part{len(parts)}"
        parts[name] = proof
        return name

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
    return _with_definitions(parts, " ".join([child.applied(values), *(proved[fact] for fact in child.facts)]))


def _with_definitions(definitions: Mapping[str, str], body: str) -> str:
    """Only those that it needs, so that it mentions no fact in vain."""
    needed, lines = _words(body), [body]
    for name, value in reversed(list(definitions.items())):
        if name in needed:
            needed |= _words(value)
            lines.append(f"let {name} := {value} in")
    return "(" + "\n  ".join(reversed(lines)) + ")"


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def refuted_as_needed(proofs: ProofFile, goal: Sequence[Term], script: str) -> Refuted:
    """As `ProofFile.refuted`, with only the facts that the script names: most of Coq's time goes to reading facts."""
    words = _words(script)
    used = {name: fact for fact, name in hypotheses(goal).items() if name in words}
    renamed = {name: hypothesis(position) for position, name in enumerate(used)}
    unmentioned = [name for name, kind in Unknowns(goal).binders().items() if kind.endswith("R") and name not in words]
    proofs.require("Sums")
    facts = list(used.values())
    script = _WORD.sub(lambda word: renamed.get(word[0], word[0]), script)
    return proofs.refuted(facts, introduce(facts, goal, apart_from=unmentioned) + script)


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

"""A step that rests on a solver's word. It holds no proof, so only what Coq is sure to decide is exported."""

from math import prod

from verify.coq.errors import Unsupported
from verify.coq.proof_file import ProofFile, Refuted
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal

_MAX_CASES = 64  # `lra` solves a linear program for each
_LINEAR = {"const", "var", "add", "le", "lt", "eq", "not", "and", "or"}


def decided(proofs: ProofFile, goal: Goal) -> Refuted:
    is_linear = all(x.op in _LINEAR or (x.op == "mul" and x.args[0].op == "const") for x in terms.walk(goal))
    if not is_linear or _cases(terms.and_(*goal)) > _MAX_CASES:
        raise Unsupported("a step of grade smt rests on a solver's word, and holds no proof to replay")
    proofs.require("Folding")
    return proofs.refuted(goal, "lra.")


def _cases(condition: Term) -> int:
    """How many systems of linear inequalities the condition is a disjunction of."""
    holds, fails = dict[Term, int](), dict[Term, int]()
    for term in terms.walk([condition]):
        if term.op == "not":
            holds[term], fails[term] = fails[term.args[0]], holds[term.args[0]]
        elif term.op == "and":
            holds[term], fails[term] = prod(holds[x] for x in term.args), sum(fails[x] for x in term.args)
        elif term.op == "or":
            holds[term], fails[term] = sum(holds[x] for x in term.args), prod(fails[x] for x in term.args)
        else:
            holds[term], fails[term] = 1, 2 if term.op == "eq" else 1
    return holds[condition]

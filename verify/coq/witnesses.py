"""That some point meets a condition, from a witness that the kernel has accepted."""

from verify.coq.errors import Unsupported
from verify.coq.proof_file import ProofFile
from verify.kernel.formulas.terms import Term
from verify.kernel.referee import Record


def existence(proofs: ProofFile, condition: Term, witness: Record) -> str:
    """A lemma that there exist values of the condition's variables, in the order of `Unknowns`, at which it holds."""
    raise Unsupported("witnesses are not exported")

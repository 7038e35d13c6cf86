"""Has the kernel, in this process, replay what a search has proposed about one spec."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from verify.games.theorems.entries import theorem_of
from verify.games.theorems.invariants.added import with_found_marked, with_invariants
from verify.games.theorems.search import Progress
from verify.kernel.certificate import read_record
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.obligations import Obligation
from verify.kernel.proof.smtlib import smtlib
from verify.kernel.theorems.replay import ProofReplay, joined
from verify.kernel.verdict import Verdict
from verify.results.section import Theorem
from verify.runs.specs import Spec
from verify.system.smt import Solvers

_UNKNOWN_TO_SMT = {"exp", "log"}


class Claim(NamedTuple):
    """A spec, and the body that its certificate states."""

    spec: Spec
    body: dict[str, Any]


@dataclass(frozen=True)
class CheckedProof:
    """The kernel's verdict on one spec, with the records that it accepted."""

    verdict: Verdict
    theorem: Theorem
    obligations: dict[str, Obligation]
    records: dict[str, dict[str, Any]]
    rejections: list[str]
    found_invariants: Sequence[str] = ()  # the body that it states has them after the spec's own

    def add_advice(self) -> None:
        """If it is undecided, search for where it is tightest, and say what to try."""
        if self.verdict.word == "unknown":
            from verify.games.theorems.advice import advise  # numpy is slow to import

            advise(self.theorem, self.obligations)

    def smt_texts(self) -> Iterator[tuple[int, str, str]]:
        """The number, name and SMT-LIB of each obligation that a solver can decide. It cannot say what exp is."""
        for number, (name, obligation) in enumerate(self.obligations.items(), 1):
            record = self.records.get(name, {})
            goal = goal_of([obligation.in_form_of(record).contradiction(record.get("assuming", []))])
            if all(fact.is_scalar for fact in goal) and not any(
                term.op in _UNKNOWN_TO_SMT for term in terms.walk(goal)
            ):
                yield number, name, smtlib(goal)[0]


class JoinedProofs:
    """Several specs that were replayed one by one, as the referee of their one certificate."""

    def __init__(self, proofs: Iterable[CheckedProof]) -> None:
        self._verdict = joined([proof.verdict for proof in proofs])
        self.statement = self._verdict.statement

    def close(self) -> Verdict:
        return self._verdict


def checked_proof(claim: Claim, search: Iterable[Progress], seconds: float) -> CheckedProof | None:
    """None if the search could not even read the spec in time. `seconds` is for each step of grade smt."""
    replay, rejections = None, []
    stuck_at: dict[str, Any] = {}
    records: dict[str, dict[str, Any]] = {}
    found: Sequence[str] = ()
    for progress in search:
        if progress.refusal:
            raise BadInput(progress.refusal)
        if progress.invariants:
            found, stuck_at, records = progress.invariants, {}, {}
            replay = _replay_of(Claim(claim.spec, with_invariants(claim.body, found)), seconds)
        replay = replay or _replay_of(claim, seconds)
        stuck_at = progress.stuck_at or stuck_at
        if progress.line:
            try:
                replay.specs[0].read(record := read_record(progress.line.encode()))
                record.pop("spec", None)
                if "witness" not in records.get(record["obligation"], ()):  # a witness has the last word
                    records[record["obligation"]] = record
            except (BadInput, Undecided) as error:
                rejections.append(str(error))
    if replay is None:
        return None
    verdict, [proofs] = replay.close(), replay.specs
    theorem = with_found_marked(theorem_of(verdict, proofs, records, stuck_at), found)
    return CheckedProof(verdict, theorem, proofs.obligations, records, rejections, found)


def _replay_of(claim: Claim, seconds: float) -> ProofReplay:
    spec = claim.spec
    stated = {"name": spec.path.name if spec.path else spec.name, "about": spec.about, "body": claim.body}
    return ProofReplay({"kind": "proofs", "specs": [stated]}, Solvers(seconds))

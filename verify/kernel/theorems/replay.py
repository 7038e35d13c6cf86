"""Reads the records of a proof certificate, and says what they establish about each spec."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from verify.kernel import fields
from verify.kernel.approach.obligations import approach_obligations
from verify.kernel.errors import BadInput, FalseRecord, Undecided, at, quoted
from verify.kernel.forecasting.obligations import sceptic_obligations
from verify.kernel.proof.obligations import Obligation, Point
from verify.kernel.proof.steps import Grade, grade_of_proof
from verify.kernel.referee import AskSolver, Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.theorems.algorithms import algorithm_obligations
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.kernel.verdict import Verdict

_OBLIGATIONS: dict[str, Callable[[Statement], list[Obligation]]] = {
    "lemma": lemma_obligations,
    "algorithm": algorithm_obligations,
    "approach": approach_obligations,
    "regret": approach_obligations,
    "continuous": sceptic_obligations,
    "randomized": sceptic_obligations,
}


class Proof(NamedTuple):
    """A proof that the kernel accepted. It counts once the obligations that it assumes are proved too."""

    grade: Grade
    assuming: tuple[str, ...]


class SpecProofs:
    """The referee of one spec's obligations. It holds the evidence that it has accepted, and hands out copies."""

    def __init__(self, body: object, ask_solver: AskSolver | None) -> None:
        statement = fields.mapping(body)
        kind = fields.text(statement.get("kind"))
        if kind not in _OBLIGATIONS:
            hint = fields.suggestion(kind, _OBLIGATIONS)
            raise BadInput(f"kind: there is nothing to prove of {quoted(kind)}; {hint}")
        self._obligations = {obligation.name: obligation for obligation in _OBLIGATIONS[kind](statement)}
        self._ask_solver = ask_solver
        self._proofs: dict[str, Proof] = {}
        self._witnesses: dict[str, Point] = {}
        self._witness_records: dict[str, Record] = {}

    @property
    def obligations(self) -> dict[str, Obligation]:
        return dict(self._obligations)

    @property
    def witnesses(self) -> dict[str, Point]:
        """For each obligation with a witness, the values at which its failure is met."""
        return dict(self._witnesses)

    @property
    def witness_records(self) -> dict[str, Record]:
        """The witnesses as they were given."""
        return dict(self._witness_records)

    def proof_of(self, name: str) -> Proof | None:
        """The obligation's last accepted proof."""
        return self._proofs.get(name)

    def has_witness(self, name: str) -> bool:
        return name in self._witnesses

    def read(self, record: Record) -> None:
        """A witness, a shortcut or a proof, for one obligation."""
        name = fields.text(record.get("obligation"))
        if name not in self._obligations:
            raise BadInput(f"there is no obligation {quoted(name)}")
        obligation = self._obligations[name]
        with at(name):
            if "witness" in record:
                fields.table(record, ["obligation", "witness"], ["spec"])
                self._read_witness(obligation, fields.mapping(record["witness"]))
            elif "shortcut" in record and obligation.shortcut:
                fields.table(record, ["obligation", "shortcut"], ["spec"])
                obligation.shortcut(record["shortcut"])
                self._proofs[name] = Proof("kernel", ())
            else:
                fields.table(record, ["obligation", "assuming", "steps"], ["spec", "outright"])
                self._read_proof(obligation.in_form_of(record), record["assuming"], record["steps"])

    def _read_witness(self, obligation: Obligation, witness: Record) -> None:
        try:
            self._witnesses[obligation.name] = obligation.witnessed(witness)
        except Undecided as error:
            raise BadInput(f"witness: {error}") from None
        self._witness_records[obligation.name] = witness

    def _read_proof(self, obligation: Obligation, listed: object, steps: object) -> None:
        assuming = fields.names(listed, 0, len(self._obligations))
        if not set(assuming) <= obligation.premises.keys():
            raise FalseRecord("the proof assumes what it may not")
        grade = grade_of_proof(obligation.contradiction(assuming), steps, self._ask_solver)
        self._proofs[obligation.name] = Proof(grade, assuming)

    def grades(self) -> dict[str, Grade]:
        """The grades of the proofs that rest only on one another. A circle among them is an induction."""
        grades = {name: proof.grade for name, proof in self._proofs.items()}
        while True:
            standing: dict[str, Grade] = {}
            for name in grades:
                needed = [name, *self._proofs[name].assuming]
                if all(other in grades for other in needed):
                    standing[name] = "smt" if any(grades[other] == "smt" for other in needed) else "kernel"
            if standing == grades:
                return grades
            grades = standing

    def claims(self) -> Record:
        """The verdict and grade of each obligation, and the worst of the verdicts."""
        grades, listed = self.grades(), []
        for name, obligation in self._obligations.items():
            if name in self._witnesses:
                verdict, grade = ("proved" if obligation.is_existence else "refuted"), "kernel"
            elif name in grades:
                verdict, grade = ("error" if obligation.is_existence else "proved"), grades[name]
            else:
                verdict, grade = "unknown", None
            listed.append({"name": name, "verdict": verdict, "grade": grade})
        return {"verdict": worst(str(entry["verdict"]) for entry in listed), "obligations": listed}


def worst(verdicts: Iterable[str]) -> str:
    """The verdict on several things together."""
    found = set(verdicts)
    return next((word for word in ("error", "refuted", "unknown") if word in found), "proved")


class ProofReplay:
    """The referee of a proof certificate. It hands each record to the referee of the spec that it names."""

    def __init__(self, statement: Statement, ask_solver: AskSolver | None) -> None:
        self._statement = fields.table(statement, ["kind", "specs"])
        self._specs = tuple(_read_spec(entry, ask_solver) for entry in fields.sequence(statement["specs"], 1))

    @property
    def statement(self) -> Statement:
        return self._statement

    @property
    def specs(self) -> Sequence[SpecProofs]:
        return self._specs

    def read(self, record: Record) -> None:
        position = fields.whole(record.get("spec"), 0, len(self._specs) - 1)
        self._specs[position].read(record)

    def close(self) -> Verdict:
        return _verdict_on(self._statement["specs"], [spec.claims() for spec in self._specs])


def _read_spec(value: object, ask_solver: AskSolver | None) -> SpecProofs:
    entry = fields.table(value, ["name", "about", "body"])
    with at(fields.text(entry["name"])):
        for text in fields.table(entry["about"], [], fields.DESCRIPTIVE_KEYS).values():
            fields.text(text)
        return SpecProofs(entry["body"], ask_solver)


def _verdict_on(specs: list[Statement], claims: list[Record]) -> Verdict:
    word = worst(claim["verdict"] for claim in claims)
    return pronounce({"kind": "proofs", "specs": specs}, {"verdict": word, "specs": claims})


def by_spec(verdict: Verdict) -> list[Verdict]:
    """A verdict on each spec alone."""
    pairs = zip(verdict.statement["specs"], verdict.claims["specs"], strict=True)
    return [_verdict_on([spec], [claims]) for spec, claims in pairs]


def joined(verdicts: Sequence[Verdict]) -> Verdict:
    """One verdict on the specs of them all."""
    if not verdicts or any(type(verdict) is not Verdict for verdict in verdicts):
        raise TypeError("only the kernel's verdicts can be joined")
    specs = [spec for verdict in verdicts for spec in verdict.statement["specs"]]
    return _verdict_on(specs, [claims for verdict in verdicts for claims in verdict.claims["specs"]])


def against_expectations(verdict: Verdict) -> Verdict:
    """Whether each spec came out as it expects: one that expects a refutation holds just when it is refuted."""
    swapped = {"proved": "refuted", "refuted": "proved"}
    words = [
        swapped.get(part.word, part.word) if spec["about"].get("expect") == "refuted" else part.word
        for spec, part in zip(verdict.statement["specs"], by_spec(joined([verdict])), strict=True)
    ]
    return pronounce({"kind": "expectations", "of": verdict.statement}, {"verdict": worst(words)})

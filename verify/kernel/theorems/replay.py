"""Reads the records of a proof certificate, and says what they establish about each spec."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from verify.kernel import fields
from verify.kernel.approach.obligations import approach_obligations
from verify.kernel.errors import BadInput, Undecided, at, quoted
from verify.kernel.forecasting.obligations import sceptic_obligations
from verify.kernel.proof.obligations import Obligation, Point
from verify.kernel.proof.steps import grade_of_proof
from verify.kernel.referee import AskSolver
from verify.kernel.seal import pronounce
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.kernel.verdict import Verdict

_OBLIGATIONS: dict[str, Callable[[dict[str, Any]], list[Obligation]]] = {
    "lemma": lemma_obligations,
    "approach": approach_obligations,
    "regret": approach_obligations,
    "continuous": sceptic_obligations,
    "randomized": sceptic_obligations,
}


class SpecProofs:
    """The evidence so far about one spec."""

    def __init__(self, body: object, ask_solver: AskSolver | None) -> None:
        kind = fields.text(fields.mapping(body).get("kind"))
        if kind not in _OBLIGATIONS:
            raise BadInput(
                f"kind: there is nothing to prove of {quoted(kind)}; {fields.suggestion(kind, _OBLIGATIONS)}"
            )
        self.obligations = {x.name: x for x in _OBLIGATIONS[kind](fields.mapping(body))}
        self.ask_solver = ask_solver
        self.proofs: dict[str, tuple[str, list[str]]] = {}  # the grade, and what was assumed
        self.witnesses: dict[str, Point] = {}
        self.witness_records: dict[str, dict[str, Any]] = {}  # as they were given

    def read(self, record: dict[str, Any]) -> None:
        name = fields.text(record.get("obligation"))
        if name not in self.obligations:
            raise BadInput(f"there is no obligation {quoted(name)}")
        obligation = self.obligations[name]
        with at(name):
            if "witness" in record:
                witness = fields.mapping(fields.table(record, ["obligation", "witness"], ["spec"])["witness"])
                try:
                    self.witnesses[name] = obligation.witnessed(witness)
                except Undecided as error:
                    raise BadInput(f"witness: {error}") from None
                self.witness_records[name] = witness
                return
            if "shortcut" in record and obligation.shortcut:
                obligation.shortcut(fields.table(record, ["obligation", "shortcut"], ["spec"])["shortcut"])
                self.proofs[name] = "kernel", []
                return
            fields.table(record, ["obligation", "assuming", "steps"], ["spec"])
            assuming = list(fields.names(record["assuming"], 0, len(self.obligations)))
            if not set(assuming) <= obligation.premises.keys():
                raise BadInput("the proof assumes what it may not")
            grade = grade_of_proof(obligation.contradiction(assuming), record["steps"], self.ask_solver)
            self.proofs[name] = grade, assuming

    def grades(self) -> dict[str, str]:
        """The proofs that rest only on one another. Only invariants do so in a circle: that is their induction."""
        grades = {name: grade for name, (grade, _) in self.proofs.items()}
        while True:
            standing = {
                name: "smt" if "smt" in (grade, *(grades[other] for other in assumed)) else "kernel"
                for name, grade in grades.items()
                if set(assumed := self.proofs[name][1]) <= grades.keys()
            }
            if standing == grades:
                return grades
            grades = standing

    def claims(self) -> dict[str, Any]:
        grades, listed = self.grades(), []
        for name, obligation in self.obligations.items():
            if name in self.witnesses:
                verdict, grade = "proved" if obligation.is_existence else "refuted", "kernel"
            elif name in grades:
                verdict, grade = "error" if obligation.is_existence else "proved", grades[name]
            else:
                verdict, grade = "unknown", None
            listed.append({"name": name, "verdict": verdict, "grade": grade})
        return {"verdict": worst(str(entry["verdict"]) for entry in listed), "obligations": listed}


def worst(verdicts: Iterable[str]) -> str:
    found = set(verdicts)
    return next((word for word in ("error", "refuted", "unknown") if word in found), "proved")


class ProofReplay:
    def __init__(self, statement: dict[str, Any], ask_solver: AskSolver | None) -> None:
        self.statement = fields.table(statement, ["kind", "specs"])
        self.specs = []
        for entry in fields.sequence(statement["specs"], 1):
            name = fields.text(fields.table(entry, ["name", "about", "body"])["name"])
            with at(name):
                for text in fields.table(entry["about"], [], fields.DESCRIPTIVE_KEYS).values():
                    fields.text(text)
                self.specs.append(SpecProofs(entry["body"], ask_solver))

    def read(self, record: dict[str, Any]) -> None:
        self.specs[fields.whole(record.get("spec"), 0, len(self.specs) - 1)].read(record)

    def close(self) -> Verdict:
        return _verdict_on(self.statement["specs"], [spec.claims() for spec in self.specs])


def _verdict_on(specs: list[dict[str, Any]], claims: list[dict[str, Any]]) -> Verdict:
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

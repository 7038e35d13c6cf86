"""The report of an export: a certificate's theorems, each with what Coq made of it in this run."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, BinaryIO

from verify.games.theorems.game import Theorems
from verify.kernel.certificate import Certificate
from verify.kernel.referee import Record
from verify.kernel.theorems.replay import ProofReplay
from verify.kernel.verdict import Verdict
from verify.results.section import CoqRun, GeneralTheorem, Section, Theorem
from verify.runs.game import Subject

_OTHER_AXIOMS = "the export rests on axioms beyond those of Coq's classical reals"
_SAYS = {
    "capital_bounded": "The referee keeps Sceptic's capital at most 1 + ε.",
    "capital_per_slot_bounded": "The referee does so with any number of bets open.",
    "capital_dominated": "The randomized referee keeps K ≤ (1 + ε)·F.",
    "side_bet_fair": "The side bet on the draw is fair.",
    "gap_is_distance": "The referee's multipliers give the distance to a polyhedron.",
    "always_on_rate": "Blackwell's rate: safe actions pass the referee's test in every round.",
    "distance_bounded": "Blackwell's rate, as a bound on the distance to a polyhedron.",
    "ville": "Ville's inequality: a nonnegative supermartingale reaches c times its start with chance at most 1/c.",
    "audit_level": "An audit by tallies keeps to its level, if the prior's weights sum to at most 1.",
    "clustered_audit_level": "An audit in fixed clusters does so too.",
    "findings_level": "An audit's findings keep to that level, all at once.",
    "defensive_forecast_exists": "Vovk's Theorem 1: a legal, lower semicontinuous move has a defensive forecast.",
    "defensive_mixture_exists": "The round of Vovk's Theorem 2: any legal move has a nearly defensive mixture.",
    "accepted_forecast_exists": "For a legal, lower semicontinuous move, the continuous referee accepts some forecast.",
    "accepted_mixture_exists": "For a legal move, the randomized referee accepts some mixture.",
}


class ReadOnce(Certificate):
    """Of proofs, it keeps the records and the verdict. So the export and its report are of the same statements."""

    def __init__(self, file: BinaryIO, ask_solver: Callable[[str], str]) -> None:
        super().__init__(file, ask_solver)
        self._records: list[Record] = []
        self._verdict: Verdict | None = None

    def check(self, watch: Callable[[Record], None] | None = None) -> Verdict:
        if not isinstance(self.replay, ProofReplay):
            return super().check(watch)
        self._verdict = self._verdict or super().check(self._records.append)
        for record in self._records:
            if watch:
                watch(record)
        return self._verdict


def section_of(
    certificate: ReadOnce, name: str, entries: Sequence[Mapping[str, Any]], has_other_axioms: bool
) -> Section:
    """Of a certificate of proofs. `entries` are the export's `theorems`."""
    game, statement = Theorems(), certificate.statement
    theorems = (game.check(certificate, Subject()).section or Section()).theorems
    if has_other_axioms:
        entries = [{"reason": _OTHER_AXIOMS, **entry, "status": "unchecked"} for entry in entries]
    return Section(
        caveats=game.caveats(statement),
        terms=partial(game.terms, statement),
        theorems=theorems,
        certificate=name,
        about=theorems[0].about if len(theorems) == 1 else {},
        coq=_coq_run(theorems, entries),
    )


def _coq_run(theorems: Sequence[Theorem], entries: Sequence[Mapping[str, Any]]) -> CoqRun:
    """Specs that share a name are called checked only if all of them are."""
    by_spec, reasons = {}, {}
    for name in dict.fromkeys(theorem.name for theorem in theorems):
        own = [entry for entry in entries if entry["spec"] == name]
        namesakes = [theorem for theorem in theorems if theorem.name == name]
        missing = [entry["reason"] for entry in own if entry["status"] != "checked"]
        is_any_checked = len(missing) < len(own) and (len(namesakes) == 1 or not missing)
        missing += ["some of it is undecided" for x in namesakes if x.verdict not in ("proved", "refuted")]
        by_spec[name] = "not checked" if not is_any_checked else "partly checked" if missing else "checked"
        if missing:
            reasons[name] = missing[0]
    general = [
        GeneralTheorem(x["name"], x["file"], _SAYS.get(x["name"], ""), x["status"] == "checked")
        for x in entries
        if x["spec"] is None
    ]
    return CoqRun(by_spec, reasons, general)

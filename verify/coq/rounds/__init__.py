"""The theorems of a Sceptic or an algorithm, over all horizons."""

from functools import partial

from verify.coq.formulas.printing import MODULE, Printer
from verify.coq.lemmas import export_used_lemmas
from verify.coq.obligations import Established, Uses
from verify.coq.rounds import claims, witnesses
from verify.coq.rounds.claims import Claim
from verify.coq.rounds.continuity import export_continuity
from verify.coq.rounds.definitions import RESERVED, Definitions, ScepticDefinitions
from verify.coq.rounds.induction import Horizons
from verify.coq.rounds.ties import ScepticTies, Ties
from verify.coq.rounds.written import WrittenAlgorithm, WrittenSceptic
from verify.coq.rule_lemmas import export_rule_lemmas
from verify.coq.spec_export import SpecExport
from verify.kernel.forecasting import rules
from verify.kernel.forecasting.obligations import SEMICONTINUOUS, sceptics
from verify.kernel.rounds.induction import Induction
from verify.kernel.theorems.algorithms import CAN_START, algorithms
from verify.kernel.theorems.lemmas import listed


def export_algorithm(export: SpecExport) -> None:
    uses, printer = Uses(), _printer(export)
    established = Established(export, uses)
    for algorithm in algorithms(export.spec.body, uses):
        ties = Ties(Definitions(export, printer, WrittenAlgorithm(algorithm), _is_defined(export, algorithm)))
        promises, count = claims.promises(ties), len(listed(algorithm.body.get("steps", [])))
        steps = [k for k in range(1, count + 1) if export.spec.verdicts[f"{algorithm.prefix}step {k}"] != "proved"]
        horizons = Horizons(ties, established, promises)
        _export_first_round(ties)
        for claim in [*_definedness(horizons), *(claims.step(ties, k) for k in steps), *promises]:
            _export_claim(horizons, claim)
    export_used_lemmas(export, established, printer)


def export_sceptic(export: SpecExport) -> None:
    body, printer, established = export.spec.body, _printer(export), Established(export, Uses())
    for sceptic in [] if "accounts" in body["sceptic"] else sceptics(body):
        ties = ScepticTies(ScepticDefinitions(export, printer, WrittenSceptic(sceptic), _is_defined(export, sceptic)))
        promises = claims.promises(ties)
        horizons = Horizons(ties, established, promises)
        for claim in [*_definedness(horizons), claims.legality(ties), *promises]:
            _export_claim(horizons, claim)
        if sceptic.prefix + SEMICONTINUOUS in export.spec.obligations:
            export_continuity(horizons, ties)
    if "accounts" in body["sceptic"]:
        _export_any_stakes(export)
    export_rule_lemmas(
        export, established, printer, rules.RANDOMIZED if body["kind"] == "randomized" else rules.CONTINUOUS
    )


def _printer(export: SpecExport) -> Printer:
    export.statement_modules = {MODULE: None, "Plays": None}
    export.proofs.require("Plays", "Folding", MODULE)
    return Printer(export.statements, RESERVED)


def _is_defined(export: SpecExport, kernel: Induction) -> bool:
    return export.spec.verdicts[kernel.prefix + "defined"] == "proved"


def _export_claim(horizons: Horizons, claim: Claim) -> None:
    defined, export = horizons.defined, horizons.defined.export
    verdict = export.spec.verdicts[claim.obligation]
    if verdict == "proved":
        horizons.theorem(claim, partial(horizons.script, claim))
    elif verdict == "refuted":
        witness = export.spec.records[claim.obligation]["witness"]
        words = f"{defined.kernel.prefix}This does not hold for {claim.about.value}: {claim.words}"
        script = partial(witnesses.failure, horizons, claim, witness)
        export.theorem(defined.name(f"{claim.name}_fails"), words, witnesses.failure_statement(horizons, claim), script)
    elif "refuted" not in export.spec.verdicts.values():  # after a refutation, the search soon gives up on the rest
        export.leave_out(defined.name(f"{claim.name}_always"), "the certificate leaves it undecided")


def _definedness(horizons: Horizons) -> list[Claim]:
    """One obligation covers the opening and the rounds, and a witness refutes just one of the two."""
    found, spec, name = (
        claims.definedness(horizons.ties),
        horizons.defined.export.spec,
        horizons.defined.kernel.prefix + "defined",
    )
    own = [claim for claim in found if claim.obligation == name]
    if spec.verdicts[name] == "refuted" and len(own) == 2:
        found.remove(own[witnesses.fails_at_opening(horizons, own[0], spec.records[name]["witness"])])
    return found


def _export_first_round(ties: Ties) -> None:
    export, prefix = ties.defined.export, ties.defined.kernel.prefix
    name, record = ties.defined.name("first_round"), export.spec.records.get(prefix + CAN_START, {})
    if "witness" in record:
        script = partial(witnesses.first_round, ties, record["witness"])
        export.theorem(name, f"{prefix}A first round can be played.", witnesses.first_round_statement(ties), script)
    else:
        export.leave_out(name, "the certificate gives no first round that can be played")


def _export_any_stakes(export: SpecExport) -> None:
    """What makes a portfolio of accounts legal."""
    words = "Whatever is staked on each of N outcomes, if its price under p is paid then the mean gain is 0."
    statement = (
        "forall (N : nat) (p stake : nat -> R), sum N p = 1 ->\n"
        "  sum N (fun w => p w * (stake w - sum N (fun v => stake v * p v))) = 0"
    )
    export.theorem("legal_for_any_stakes", words, statement, lambda: "exact priced_stakes.")

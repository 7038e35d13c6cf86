"""The theorems of a Sceptic or an algorithm, over all horizons."""

from functools import partial

from verify.coq.formulas.printing import MODULE, Printer
from verify.coq.obligations import Established, Uses
from verify.coq.rounds import claims
from verify.coq.rounds.claims import Claim
from verify.coq.rounds.definitions import RESERVED, Definitions, ScepticDefinitions
from verify.coq.rounds.induction import Horizons
from verify.coq.rounds.ties import ScepticTies, Ties
from verify.coq.rounds.written import WrittenAlgorithm, WrittenSceptic
from verify.coq.rule_lemmas import export_rule_lemmas
from verify.coq.spec_export import SpecExport
from verify.kernel.forecasting import rules
from verify.kernel.forecasting.obligations import sceptics
from verify.kernel.rounds.induction import Induction
from verify.kernel.theorems.algorithms import algorithms
from verify.kernel.theorems.lemmas import listed


def export_algorithm(export: SpecExport) -> None:
    uses, printer = Uses(), _printer(export)
    established = Established(export, uses)
    for algorithm in algorithms(export.spec.body, uses):
        ties = Ties(Definitions(export, printer, WrittenAlgorithm(algorithm), _is_defined(export, algorithm)))
        promises, count = claims.promises(ties), len(listed(algorithm.body.get("steps", [])))
        steps = [k for k in range(1, count + 1) if export.spec.verdicts[f"{algorithm.prefix}step {k}"] != "proved"]
        horizons = Horizons(ties, established, promises)
        for claim in [*claims.definedness(ties), *(claims.step(ties, k) for k in steps), *promises]:
            _export_claim(horizons, claim)


def export_sceptic(export: SpecExport) -> None:
    body, printer, established = export.spec.body, _printer(export), Established(export, Uses())
    for sceptic in [] if "accounts" in body["sceptic"] else sceptics(body):
        ties = ScepticTies(ScepticDefinitions(export, printer, WrittenSceptic(sceptic), _is_defined(export, sceptic)))
        promises = claims.promises(ties)
        horizons = Horizons(ties, established, promises)
        for claim in [*claims.definedness(ties), claims.legality(ties), *promises]:
            _export_claim(horizons, claim)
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
    verdict, words = export.spec.verdicts[claim.obligation], f"{defined.kernel.prefix}{claim.words}"
    if verdict == "proved":
        name, words = defined.name(f"{claim.name}_always"), f"For {claim.about.value}: {words}"
        export.theorem(name, words, horizons.statement(claim), partial(horizons.script, claim))
    else:
        export.leave_out(defined.name(f"{claim.name}_always"), "the certificate leaves it undecided")
    if export.theorems[-1].why_not:
        horizons.forget()

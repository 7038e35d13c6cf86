"""Whether a certificate's tallies are a table's: the kernel counts the rows again."""

from typing import Any, cast

from verify.games.audit import wording
from verify.games.audit.bets import AuditedTable, Settings
from verify.games.audit.descriptions import figures_with_rows
from verify.games.audit.search.witness import Witness, witnesses_for
from verify.games.audit.sources import rows_to_audit
from verify.games.audit.tallying import Tallier
from verify.kernel import fields
from verify.kernel.audit.replay import MAX_LAG
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, FalseRecord, Undecided
from verify.kernel.referee import Record
from verify.kernel.tallies.referee import TallyReferee
from verify.kernel.verdict import Verdict
from verify.runs.matching import read_with, recorded_options
from verify.tables import Table


def checked_with_table(certificate: Certificate, source: Any) -> tuple[Verdict, dict[str, wording.Figures], str]:
    """The verdict, each forecaster's figures, and a sentence on how the table was read."""
    statement, terms = certificate.statement, cast(TallyReferee, certificate.replay).terms
    options = recorded_options(certificate)
    lag = fields.whole(statement["settings"].get("lag"), 1, MAX_LAG)
    settings = Settings(terms.alpha, lag, statement["side"])
    rows = rows_to_audit(source, options, settings)
    audited = AuditedTable(rows, settings) if isinstance(rows, Table) else rows.sample
    table = audited.table
    if audited.statement() != statement | {"alpha": str(terms.alpha)}:
        raise BadInput(f"its outcomes, forecasters, columns or time differ from those of {table.name}")
    if not isinstance(rows, Table):
        from verify.games.audit.parts import results as in_parts

        verdict, ways = in_parts.checked(certificate, rows, terms)
        if verdict.word == "evidence":
            require_every_doubt(in_parts.witnesses_for(rows, terms, None), ways, table.name)
        return verdict, in_parts.figures_of(rows, verdict), read_with(table, options)
    tallier = Tallier(audited, terms.family)
    verdict, listed_ways = checked_by_counting(certificate, tallier, table.name)
    if verdict.word == "evidence":
        require_every_doubt(witnesses_for(tallier.forecaster, terms), listed_ways, table.name)
    forecasters = {
        name: figures_with_rows(verdict, tallier.forecaster(position))
        for position, name in enumerate(table.forecasters)
    }
    return verdict, forecasters, read_with(table, options)


def checked_by_counting(certificate: Certificate, tallier: Tallier, name: str) -> tuple[Verdict, list[list[Record]]]:
    """The verdict, and the ways that are listed for each forecaster."""
    listed_ways: list[list[Record]] = []

    def count_again(record: Record) -> None:
        if "forecaster" in record:
            listed_ways.append(record["ways"])
        if tallier.filled(record) != record:
            raise FalseRecord(f"its counts or its clusters are not those of {name}")

    return certificate.check(count_again), listed_ways


def require_every_doubt(witnesses: list[Witness], listed_ways: list[list[Record]], name: str) -> None:
    """Guesses are no part of the format and may improve, so a certificate that lacks one is undecided, not false."""
    for witness, listed in zip(witnesses, listed_ways, strict=True):
        if any(account.way.spelled() not in listed for account in witness.accounts):
            raise Undecided(f"{name} shows a dependence or a rounding that it does not allow for; run the audit again")

"""The rows that --where keeps."""

from collections.abc import Sequence
from operator import and_, countOf

from verify.kernel.errors import at, quoted
from verify.tables.columns import Coded
from verify.tables.row_formulas import RowFormula
from verify.tables.rows import NoRows, Rows


def select(rows: Rows, where: str, outcome_columns: Sequence[str]) -> None:
    with at("--where"):
        formula = RowFormula(where, rows.sheet, rows.missing)
    if formula.is_always_true:
        return
    answers = rows.values(formula.columns, formula.value)
    unknown = countOf(rows.used(answers), None) if None in answers.values else 0
    rows.in_use = bytearray(map(and_, rows.in_use, Coded(list(map(bool, answers.values)), answers.codes)))
    if not (any(rows.in_use) or rows.bad):
        raise NoRows(" ".join([f"--where: no row meets {quoted(where)}.", *formula.warnings()]))
    rows.warnings += formula.warnings()
    if unknown:
        rows.warnings.append(f"Rows left out because --where turns on a missing value: {unknown:,}.")
    if read := [name for name in formula.columns if name in outcome_columns]:
        rows.warnings.append(
            f"--where reads {quoted(read[0])}, as the outcome does: "
            f"choosing rows by their outcome can make true forecasts look wrong."
        )

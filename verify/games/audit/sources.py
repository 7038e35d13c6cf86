"""What the standard audit reads: one table, or a folder of Parquet files that is too large to be held as one."""

import os
from typing import TYPE_CHECKING, Any

from verify.games.audit.bets import Settings, read_for_audit
from verify.kernel.errors import BadInput
from verify.tables import Table, TableOptions
from verify.tables.sources import is_folder

if TYPE_CHECKING:
    from verify.games.audit.parts.survey import Survey


def rows_to_audit(
    source: Any, options: TableOptions, settings: Settings, scheduler: str | None = None
) -> "Table | Survey":
    """A large folder gives a table too, if the options leave so few rows that its sample holds them all."""
    if not is_folder(source):
        if scheduler is not None:
            raise BadInput("--scheduler shares out a folder of Parquet files, and this table is not one")
        return read_for_audit(source, options)
    if options.is_long:  # a task's rows may lie in any of the files, so they are read as one table
        if scheduler is not None:
            raise BadInput("--scheduler cannot share out a long table, whose tasks may span files")
        return read_for_audit(source, options)
    # polars would slow every start.
    from verify.games.audit.parts.reading import large_folder
    from verify.games.audit.parts.survey import surveyed

    if not options.forecast or (folder := large_folder(os.fspath(source), options, settings)) is None:
        return read_for_audit(source, options)
    survey = surveyed(folder, scheduler)
    return survey.sample.table if survey.is_whole else survey

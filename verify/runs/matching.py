"""Whether a certificate is about a table: read again as its header says, the table must give the same moves."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_ADVISED_OUTCOMES, MAX_OUTCOMES
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, at
from verify.kernel.ranges import stated_range
from verify.tables import Table, TableOptions, read_table

# Something that a table says, after its line: a row's facts or its outcome. A plain pair, as there are millions.
Move: TypeAlias = tuple[object, object]


class TableMatch:
    """Holds a certificate to a table's moves: all of them, and in order."""

    def __init__(self, table: Table, options: TableOptions, moves: Iterable[Move]) -> None:
        self._table, self._options, self._moves = table, options, iter(moves)
        # Each move is made before the referee reads its twin, as in the run itself: a foul may end the moves.
        self._upcoming = next(self._moves, None)

    def see(self, line: object, content: object) -> None:
        """The certificate's next move."""
        if self._upcoming != (line, content):
            raise BadInput(f"this is not the next row of {self._table.name}, or it differs from that row")
        self._upcoming = next(self._moves, None)

    def require_end(self) -> None:
        if self._upcoming:
            line, _ = self._upcoming
            what = "rows" if line is None else f"line {line}"
            raise BadInput(f"it leaves out {what} of {self._table.name}")

    @property
    def sentence(self) -> str:
        return read_with(self._table, self._options)


def read_with(table: Table, options: TableOptions) -> str:
    """It lists the options: they can leave rows out, and whoever wrote the certificate chose them."""
    used = ", ".join(f"{key} = {value!r}" for key, value in options.to_mapping().items())
    rows = f"Its rows are those of {table.name}" + (f", read with {used}." if used else ".")
    return f"{rows} {table.forecast_sentence}".strip()


def recorded_options(certificate: Certificate) -> TableOptions:
    with at("the table options in its header"):
        return TableOptions.from_mapping(fields.mapping(certificate.table or {}))


def recorded_table(certificate: Certificate, game: Mapping[str, Any], source: Any) -> tuple[Table, TableOptions]:
    """A table of forecasts, which must have the outcomes, forecasters and groups that the statement `game` has."""
    if certificate.table is None:
        raise BadInput("it was not made from a table")
    options = recorded_options(certificate)
    ranges = {name: fields.interval(bounds) for name, bounds in game.get("sceptic", {}).get("inputs", {}).items()}
    most = MAX_ADVISED_OUTCOMES if "advised" in game.get("sceptic", {}) else MAX_OUTCOMES
    table = read_table(source, options, ranges, format_1=certificate.version == 1, max_outcomes=most)
    found = [list(names) for names in (table.outcomes, table.forecasters, options.group)]
    if found != [game["outcomes"], game["given"], game.get("groups", [])]:
        raise BadInput(f"its outcomes, forecasters or groups differ from {table.name}")
    if options.outcome_range != stated_range(game):
        raise BadInput(f"its range differs from the one that {table.name} is read with")
    return table, options

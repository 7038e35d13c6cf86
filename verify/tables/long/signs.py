"""Signs that a table is in long form, though the options do not say so."""

import re
import shlex
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from verify.tables.cells import folded, nearest_float, number_if_any
from verify.tables.options import TableOptions
from verify.tables.rows import Rows

MODEL_NAME = re.compile(r"(?:model|forecaster|team_model|method|expert|user)(?:[ _.]?(?:id|name|abbr))?")
_PART_NAME = re.compile(
    r"(?:predicted[ _.])?(?:label|class|category|option|answer|outcome|bin|variable)|output_type_id"
    r"|quantile(?:[ _.]level)?|level|tau"
)
_MOST_CELLS = 300_000  # that are looked at, from the top
_MOST_COLUMNS_TRIED = 12
_LEAST_SHARE = 0.9  # of the rows, that must show a sign
_SUM_SLACK = 0.02


class LongForm(NamedTuple):
    """The columns that the missing options would name."""

    model: str | None = None
    label: str | None = None
    level: str | None = None

    @property
    def splits_forecasts(self) -> bool:
        """Then a row is only a part of a forecast, and reading it as a whole one would be wrong."""
        return self.label is not None or self.level is not None

    @property
    def advice(self) -> str:
        flags = " ".join(f"--{key} {shlex.quote(name)}" for key, name in self._asdict().items() if name is not None)
        return f"The table looks to be in long form, with several rows for each task; read it with {flags}"


class _Row(NamedTuple):
    key: str  # its cell in the column that is being tried
    forecast: float | None
    outcome: str


def long_form(rows: Rows, options: TableOptions, tries_any_name: bool) -> LongForm | None:
    """What the rows show, if the options name none of it. Usually only columns with a telling name are tried."""
    sheet = rows.sheet
    if options.label is not None or options.has_quantiles or len(sheet.scored) != 2 or len(options.forecast) != 1:
        return None
    others = [i for i, title in enumerate(sheet.titles) if title and i not in sheet.scored]
    models = [i for i in others if MODEL_NAME.fullmatch(folded(sheet.header[i])) and options.model is None][:1]
    named = [i for i in others if _PART_NAME.fullmatch(folded(sheet.header[i]))]
    tried = list(dict.fromkeys([*named, *(others if tries_any_name else ())]))[:_MOST_COLUMNS_TRIED]
    if not (models or tried):
        return None
    sample = _Sample(rows, others)
    label = next((i for i in tried if sample.shows(i, _are_labels)), None)
    may_be_quantiles = label is None and not sample.has_binary_outcomes
    level = next((i for i in tried if may_be_quantiles and sample.shows(i, _are_levels)), None)
    part = level if label is None else label
    model = next((i for i in models if i != part and (part is not None or sample.shows(i, None))), None)
    found = LongForm(*(None if i is None else sheet.header[i] for i in (model, label, level)))
    return found if found.splits_forecasts or (found.model and found.model not in options.group) else None


class _Sample:
    """The first rows that --where keeps, whether or not they are bad."""

    def __init__(self, rows: Rows, others: Sequence[int]) -> None:
        sheet = rows.sheet
        top = range(min(len(sheet), _MOST_CELLS // len(sheet.header)))
        kept = [row for row in top if rows.in_use[row] or row in rows.bad]
        self._others = {i: sheet.columns[i].texts(kept) for i in others}
        self._outcomes, self._forecasts = (sheet.cells(kept, i) for i in sheet.scored)

    @property
    def has_binary_outcomes(self) -> bool:
        return all(_float(cell) in (0, 1, None) for cell in set(self._outcomes))

    def shows(self, column: int, test: Callable[[list[_Row]], bool] | None) -> bool:
        """Whether nearly all rows come in sets that differ only in this column and the forecast, and pass the test."""
        rest = [cells for i, cells in self._others.items() if i != column]
        sets: dict[tuple[str, ...], list[int]] = {}
        for row, cells in enumerate(zip(*rest, strict=True)):
            sets.setdefault(cells, []).append(row)
        keys, passing, failing = self._others[column], 0, 0
        for members in sets.values():
            is_set = 1 < len(members) == len({keys[row] for row in members})
            is_task = is_set and len({self._outcomes[row] for row in members}) == 1
            if is_task and (test is None or test(self._rows(keys, members))):
                passing += len(members)
            elif (failing := failing + len(members)) > (1 - _LEAST_SHARE) * len(keys):
                return False
        return passing > 0

    def _rows(self, keys: Sequence[str], members: Sequence[int]) -> list[_Row]:
        return [_Row(keys[row].strip(), _float(self._forecasts[row]), self._outcomes[row].strip()) for row in members]


def _float(text: str) -> float | None:
    return None if (number := number_if_any(text.strip())) is None else nearest_float(number)


def _are_labels(rows: list[_Row]) -> bool:
    """The forecasts sum to 1, or to 100, and one of the rows is for what happened."""
    total, outcome = sum(row.forecast or 0 for row in rows), rows[0].outcome
    if not any(abs(total / whole - 1) <= _SUM_SLACK for whole in (1, 100)):
        return False
    return any(_meaning(row.key) == _meaning(outcome) for row in rows)


def _meaning(text: str) -> str | float:
    """The same for yes, true and 1."""
    return folded(text) if (number := _float(text)) is None else number


def _are_levels(rows: list[_Row]) -> bool:
    """The keys lie between 0 and 1, and the forecasts rise with them."""
    levels = [_float(row.key) or 0 for row in rows]
    rising = sorted(zip(levels, (row.forecast or 0 for row in rows), strict=True))
    return all(0 < level < 1 for level in levels) and all(low <= high for (_, low), (_, high) in pairwise(rising))

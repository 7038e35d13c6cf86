"""Which columns name a task, and whether they tear apart the rows that belong together."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy

from verify.kernel.errors import BadInput, quoted
from verify.tables.cells import folded
from verify.tables.dependence.keys import Codes
from verify.tables.long.codes import Kinds, together, varies_within
from verify.tables.long.signs import MODEL_NAME

_MOST_MERGED = 0.1  # if a column splits a smaller share of the tasks, that may be chance
# What spreadsheets and data frames add to a cell, or take from it: 01, 1.0 and 2024-01-01 00:00:00.
_PADDING = re.compile(r"^0+(?=[0-9]+$)|(?<=[0-9])\.0+$|[ t]00:00:00$")


class Layout(NamedTuple):
    """The rows in use of a long table. Each array has an entry for each of them."""

    ids: Mapping[str, Codes]  # by column
    models: Codes
    slots: Codes  # the model with the label or level: a task has at most one row in each slot
    outcomes: Sequence[Codes]  # by column

    def tasks(self, columns: Sequence[str]) -> Codes:
        return together([self.ids[name] for name in columns], len(self.slots))

    def fits(self, tasks: Codes) -> bool:
        """Whether these tasks have no duplicate row and no conflicting outcomes."""
        is_unique = together([tasks, self.slots], len(tasks)).max() + 1 == len(tasks)
        return bool(is_unique) and not any(varies_within(tasks, outcome).any() for outcome in self.outcomes)


class Split(NamedTuple):
    """Columns without which the rows would make fewer and fuller tasks."""

    columns: list[str]
    tasks_with: int
    tasks_without: int

    @property
    def may_be_chance(self) -> bool:
        return self.tasks_with - self.tasks_without < _MOST_MERGED * self.tasks_with

    def sentence(self, ids: Sequence[str]) -> str:
        flags = " ".join(f"--id {shlex.quote(name)}" for name in ids if name not in self.columns)
        names, verb = " and ".join(map(quoted, self.columns)), "differ" if self.columns[1:] else "differs"
        return (
            f"{names} {verb} between rows that look like one task, as a row number or a forecast's own timestamp "
            f"does, which makes {self.tasks_with:,} tasks of {self.tasks_without:,}. "
            f"Name the columns of a task, as in {flags}"
        )


def find_split(layout: Layout) -> Split | None:
    """Tries to do without each column alone, and then without as many as possible, the most varied first."""
    names = list(layout.ids)
    count = int(layout.tasks(names).max()) + 1
    if count * len(numpy.unique(layout.slots)) <= len(layout.slots) or not names[1:]:
        return None
    candidates = [[other for other in names if other != name] for name in names]
    fewest = names
    for name in sorted(names, key=lambda name: -layout.ids[name].max()):
        if (rest := [other for other in fewest if other != name]) and layout.fits(layout.tasks(rest)):
            fewest = rest
    fitting = (tasks for tasks in map(layout.tasks, [*candidates, fewest]) if tasks.max() + 1 < count)
    best = min(filter(layout.fits, fitting), key=lambda tasks: int(tasks.max()), default=None)
    if best is None:
        return None
    return Split([name for name in names if varies_within(best, layout.ids[name]).any()], count, int(best.max()) + 1)


def require_one_model(layout: Layout, groups: Sequence[str]) -> None:
    """Without --model, a column of models would name tasks, and their forecasts would be pooled as one forecaster's."""
    for name in layout.ids:
        if MODEL_NAME.fullmatch(folded(name)) and name not in groups:
            tasks = layout.tasks([other for other in layout.ids if other != name])
            if varies_within(tasks, layout.ids[name]).any():
                raise BadInput(
                    f"column {quoted(name)} looks to name several models that forecast the same tasks; "
                    f"read it with --model {shlex.quote(name)}, or else name the columns of a task with --id"
                )


def require_one_spelling(column: str, cells: Kinds[str], layout: Layout) -> None:
    """01 and 1 are two values if some model has both. If none does, their files were saved in different ways."""
    plain: dict[str, int] = {}
    meanings = [plain.setdefault(_PADDING.sub("", text.casefold()), len(plain)) for text in cells.values]
    if len(plain) == len(meanings):
        return
    codes = layout.ids[column]
    meant = numpy.array(meanings)[codes]
    if varies_within(together([meant, layout.models], len(codes)), codes).any():
        return
    if (doubtful := numpy.flatnonzero(varies_within(meant, codes))).size:
        first, second, *_ = (text for text, x in zip(cells.values, meanings, strict=True) if x == doubtful[0])
        raise BadInput(
            f"column {quoted(column)} has {quoted(first)} for some models and {quoted(second)} for others, "
            "so their tasks would not match; spell them alike"
        )

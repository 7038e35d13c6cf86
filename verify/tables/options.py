"""The table options, whether from flags, a spec, Python keywords or a certificate."""

import csv
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, TypedDict

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_FORECASTERS, MAX_GROUP_COLUMNS, MAX_GROUPS
from verify.kernel.errors import BadInput, at, quoted
from verify.tables.cells import cell_text, number_if_any
from verify.tables.forecast_reader import SCALES

MAX_CLASSES = 1_000  # outcomes in any table; most verbs allow fewer
MAX_FEATURES = 200


class TableKeywords(TypedDict, total=False):
    """As Python callers give them. In place of a column's name, the first seven may be the column itself."""

    outcome: str | Iterable[Any] | None
    forecast: str | Iterable[Any] | None
    time: str | Iterable[Any] | None
    group: str | Iterable[Any] | None
    event: str | Iterable[Any] | None
    feature: str | Iterable[Any] | None
    count: str | Iterable[Any] | None
    outcomes: str | Iterable[object] | None
    scale: str | None
    same_time: str | None
    where: str | None
    missing: object
    skip_bad_rows: bool | None
    blank_outcomes: str | None
    rounded_to: str | float | None
    dependence: str | None


@dataclass(frozen=True)
class TableOptions:
    """Which columns of a table play which part, and how their cells are read."""

    outcome: str | None = None
    forecast: tuple[str, ...] = ()
    outcomes: tuple[str, ...] | None = None
    time: str | None = None
    same_time: str = "dependent"
    group: tuple[str, ...] = ()
    where: str | None = None
    missing: tuple[str, ...] = ()
    skip_bad_rows: bool = False
    categories: Mapping[str, list[str]] | None = None  # of inputs, from the spec
    scale: str | None = None  # None: probabilities, unless the table looks otherwise
    event: str | None = None
    feature: tuple[str, ...] = ()
    count: str | None = None
    blank_outcomes: str = "worst"
    rounded_to: str | None = None  # None: as the forecasts' decimals show
    dependence: str = "guessed"

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> "TableOptions":
        """Keys may be spelt with - or _. None means absent."""
        found = {}
        for key, value in mapping.items():
            name = str(key).replace("-", "_")
            fields.table({name: value}, optional=_READERS)
            if value is None:
                continue
            with at(key):
                if name in found:
                    raise BadInput("it is given twice, with - and with _; keep one")
                found[name] = _READERS[name](value)
        return cls(**found)

    def to_mapping(self) -> dict[str, Any]:
        """The options that differ from their defaults, as plain JSON."""
        defaults = asdict(TableOptions())
        stated = {key: value for key, value in asdict(self).items() if value != defaults[key]}
        return {key: list(value) if isinstance(value, tuple) else value for key, value in stated.items()}


def split_names(text: str) -> list[str]:
    """A,B,C. A name that holds a comma goes in double quotes."""
    try:
        return [name.strip() for name in next(csv.reader([text], skipinitialspace=True))]
    except csv.Error:
        return [text]


def outcome_names(value: object, most: int = MAX_CLASSES) -> tuple[str, ...]:
    listed = split_names(value) if isinstance(value, str) else _listed(value)
    names = fields.names([cell_text(name).strip() for name in listed], 2, most)
    if "" in names:
        raise BadInput(f"an outcome in {quoted(value)} has no name")
    return names


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]


def _same_time(value: object) -> str:
    if fields.text(value) not in ("dependent", "independent"):
        raise BadInput(f"{quoted(value)} is neither dependent nor independent")
    return str(value)


def _step(value: object) -> str:
    step = number_if_any(text := cell_text(value).strip())
    if step is None or text.isalpha() or isinstance(value, bool) or not 0 <= step <= 1:
        raise BadInput(f"{quoted(value)} is not a step of probability from 0 to 1, such as 0.01")
    return text


_READERS: dict[str, Callable[[Any], Any]] = {
    "outcome": fields.text,
    "forecast": lambda value: fields.names(_listed(value), 0, MAX_FORECASTERS),
    "outcomes": outcome_names,
    "scale": lambda value: fields.choice(value, SCALES),
    "time": fields.text,
    "same_time": _same_time,
    "group": lambda value: fields.names(_listed(value), 0, MAX_GROUP_COLUMNS),
    "event": fields.text,
    "feature": lambda value: fields.names(_listed(value), 0, MAX_FEATURES),
    "count": fields.text,
    "blank_outcomes": lambda value: fields.choice(value, ("worst", "ignore")),
    "rounded_to": _step,
    "dependence": lambda value: fields.choice(value, ("guessed", "named")),
    "where": fields.text,
    "missing": lambda value: tuple(map(cell_text, _listed(value))),
    "skip_bad_rows": fields.flag,
    "categories": lambda value: {key: list(fields.names(x, 1, MAX_GROUPS)) for key, x in fields.mapping(value).items()},
}

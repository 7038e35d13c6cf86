"""The table options, whether from flags, a spec, Python keywords or a certificate."""

import csv
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, TypedDict

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_FORECASTERS, MAX_GROUP_COLUMNS, MAX_GROUPS
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import Rational
from verify.tables.cells import cell_text, number_if_any
from verify.tables.forecast_reader import SCALES
from verify.tables.levels import MAX_LEVELS, read_level
from verify.tables.means import OutcomeRange

MAX_CLASSES = 1_000  # outcomes in any table; most verbs allow fewer
MAX_FEATURES = 200


class TableKeywords(TypedDict, total=False):
    """As Python callers give them. In place of a column's name, the first eleven may be the column itself."""

    outcome: str | Iterable[Any] | None
    forecast: str | Iterable[Any] | None
    time: str | Iterable[Any] | None
    group: str | Iterable[Any] | None
    event: str | Iterable[Any] | None
    feature: str | Iterable[Any] | None
    count: str | Iterable[Any] | None
    model: str | Iterable[Any] | None
    label: str | Iterable[Any] | None
    level: str | Iterable[Any] | None
    id: str | Iterable[Any] | None
    quantile: str | Iterable[str] | Mapping[Any, str] | None
    range: str | Iterable[object] | None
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
    model: str | None = None
    label: str | None = None
    level: str | None = None
    id: tuple[str, ...] = ()  # none: every column that plays no part in a forecast or an outcome
    quantile: tuple[str, ...] = ()  # each is LEVEL=COL
    range: tuple[str, str] | None = None  # the ends as they are written; `outcome_range` has them as numbers

    @property
    def is_long(self) -> bool:
        """Whether several rows make one task."""
        return any(column is not None for column in (self.model, self.label, self.level))

    @property
    def has_quantiles(self) -> bool:
        """Then the table is for `read_quantiles`, not `read_table`."""
        return self.level is not None or bool(self.quantile)

    @property
    def quantile_columns(self) -> dict[Rational, str]:
        """The column of each level that --quantile names, lowest first."""
        pairs = (text.partition("=") for text in self.quantile)
        return dict(sorted((read_level(level), column) for level, _, column in pairs))

    @property
    def outcome_range(self) -> OutcomeRange | None:
        return None if self.range is None else OutcomeRange.between(*self.range)

    def require_consistent(self) -> None:
        """Refuses options that contradict one another."""
        given = self.to_mapping()
        for option, (meaning, excluded) in _EXCLUSIONS.items():
            if option in given and (clash := next((other for other in excluded if other in given), None)):
                raise BadInput(f"--{clash.replace('_', '-')} has no meaning with --{option}, {meaning}")
        if self.id and not self.is_long:
            raise BadInput("--id names the tasks of a long table, so it needs --model, --label or --level")
        if self.is_long and not (self.forecast or self.quantile):
            raise BadInput("say which column of the long table holds the forecasts, with --forecast")
        if self.model is not None and self.forecast[1:]:
            raise BadInput("--model names the forecasters, so give --forecast once")

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> "TableOptions":
        """Keys may be spelt with - or _. None means absent."""
        found: dict[str, Any] = {}
        readers = _READERS if mapping.get("range") is None else _READERS_WITH_RANGE
        for key, value in mapping.items():
            name = str(key).replace("-", "_")
            fields.table({name: value}, optional=_READERS)
            if value is None:
                continue
            with at(key):
                if name in found:
                    raise BadInput("it is given twice, with - and with _; keep one")
                found[name] = readers[name](value)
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


def _step(value: object, is_probability: bool = True) -> str:
    step = number_if_any(text := cell_text(value).strip())
    if step is None or text.isalpha() or isinstance(value, bool) or step < 0 or (is_probability and step > 1):
        raise BadInput(f"{quoted(value)} is not a step{' of probability from 0 to 1' * is_probability}, such as 0.01")
    return text


def _quantiles(value: object) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [f"{cell_text(level)}={fields.text(column)}" for level, column in value.items()]
    columns: dict[Rational, str] = {}
    for text in (texts := fields.names(_listed(value), 0, MAX_LEVELS)):
        written, _, column = text.partition("=")
        if not column.strip():
            raise BadInput(f"{quoted(text)} is not LEVEL=COL, such as 0.9=upper")
        if (level := read_level(written)) in columns:
            raise BadInput(f"the level {quoted(written)} is given twice")
        columns[level] = column
    return texts


def _range(value: object) -> tuple[str, str]:
    ends = [cell_text(end).strip() for end in (value.split(",") if isinstance(value, str) else _listed(value))]
    if len(ends) != 2:
        raise BadInput(f"{quoted(value)} is not two numbers LO,HI, such as 0,100")
    OutcomeRange.between(*ends)
    return ends[0], ends[1]


_OF_PROBABILITIES = ("label", "outcomes", "scale", "count")
# An option, what it says of the table, and the options that it rules out.
_EXCLUSIONS = {
    "level": ("whose forecasts are quantiles", ("quantile", "range", "rounded_to", *_OF_PROBABILITIES)),
    "quantile": ("which names the columns of quantiles", ("forecast", "range", "rounded_to", *_OF_PROBABILITIES)),
    "range": ("whose forecasts are means", ("label", "scale", "count")),
    "label": ("whose rows are each for one outcome", ("count",)),
}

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
    "model": fields.text,
    "label": fields.text,
    "level": fields.text,
    "id": lambda value: fields.names(_listed(value), 0, MAX_FEATURES),
    "quantile": _quantiles,
    "range": _range,
    "blank_outcomes": lambda value: fields.choice(value, ("worst", "ignore")),
    "rounded_to": _step,
    "dependence": lambda value: fields.choice(value, ("guessed", "named")),
    "where": fields.text,
    "missing": lambda value: tuple(map(cell_text, _listed(value))),
    "skip_bad_rows": fields.flag,
    "categories": lambda value: {key: list(fields.names(x, 1, MAX_GROUPS)) for key, x in fields.mapping(value).items()},
}
_READERS_WITH_RANGE = _READERS | {"rounded_to": lambda value: _step(value, is_probability=False)}

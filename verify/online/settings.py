"""What the caller asked of an online game: the header of a new log, and what an existing one must agree with."""

from collections.abc import Callable, Collection, Iterable, Mapping, Set
from numbers import Integral
from typing import Any, Self, SupportsIndex, TypeAlias

from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_ADVISED_OUTCOMES
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.ranges import Range, read_range
from verify.runs.recording import header_line
from verify.runs.specs import SpecSource
from verify.tables import cell_text

Statement = dict[str, Any]
PlainSettings = dict[str, Any]  # only text, numbers, lists and dictionaries, so that any release can unpickle it
Outcomes: TypeAlias = SupportsIndex | Iterable[object]  # how many there are, or their names in order
RangeEnds: TypeAlias = Iterable[object]  # the least and the greatest outcome
_REMEDY = "leave that out to go on with the log's own game, or start a new log"
_NAMES = {"outcomes", "given", "groups", "features"}
UNSTATED = {"independent": False, "rounded_to": "0", "features": []}  # a statement leaves these values out
_OF_THE_SPEC = ("kind", "sceptic", "diameter", "schedule", "range")


def _flat(statement: Statement) -> Statement:
    """An audit's terms and those of its game, side by side."""
    return {**statement, **statement.get("game", {})}


def _role(statement: Statement) -> str | None:
    if statement["kind"] == "audit":
        return "Monitor" if statement["lag"] is None and len(statement["game"]["given"]) == 1 else None
    return "Forecaster" if statement["kind"] in ("continuous", "randomized") and not statement["as_given"] else None


def _outcome_names(outcomes: Any) -> list[str]:
    with at("outcomes"):
        if isinstance(outcomes, Integral) and not isinstance(outcomes, bool):
            outcomes = range(fields.whole(int(outcomes), 2, MAX_ADVISED_OUTCOMES))
        if isinstance(outcomes, str | bytes | Set) or not isinstance(outcomes, Iterable):
            raise BadInput(f"{quoted(outcomes)} is neither a number of outcomes nor a list of their names, in order")
        return list(map(cell_text, outcomes))


def _given_range(ends: RangeEnds | None) -> Range | None:
    if ends is None:
        return None
    with at("range"):
        listed = ends.split(",") if isinstance(ends, str) else list(ends) if isinstance(ends, Iterable) else []
        if len(listed) != 2:
            raise BadInput(f"expected the least and the greatest outcome, as in (0, 10), found {quoted(ends)}")
        return read_range([cell_text(end).strip() for end in listed])


def _plain(spec: Mapping[str, Any], epsilon: object, seed: object, chosen: Mapping[str, Any]) -> PlainSettings:
    spec = {key: value for key, value in spec.items() if key != "data"}  # a service reads no table
    seed = int(seed) if isinstance(seed, Integral) else seed
    return {**chosen, "spec": spec, "epsilon": str(epsilon), "seed": seed}


def plain_settings_of_release_0_2(pickled: Any) -> PlainSettings:
    """That release pickled its own objects. Only their attributes are read, since their classes have changed."""
    settings = vars(pickled)
    game = vars(settings["spec"])
    return _plain(vars(game["spec"])["body"], game["epsilon"], settings["seed"], settings["chosen"])


class Settings:
    """The arguments that a Forecaster or a Monitor was made with."""

    def __init__(
        self,
        role: str,
        state: Callable[[ForecastingSpec, Statement], Statement],
        spec: SpecSource | None,
        outcomes: Outcomes | None = None,
        epsilon: object = None,
        seed: int | None = None,
        range: RangeEnds | None = None,
        **chosen: Any,
    ) -> None:
        """`state` makes the statement. What is None is left to the log, or else to `state`."""
        self.role, self.state, self.has_spec, self.seed = role, state, spec is not None, seed
        self._is_restored = False
        self.spec = ForecastingSpec.load(spec, None if epsilon is None else cell_text(epsilon))
        if outcomes is not None or self.spec.outcomes:
            chosen["outcomes"] = self.spec.outcomes_with([] if outcomes is None else _outcome_names(outcomes))
        if span := self.spec.range_with(_given_range(range)):
            chosen["range"] = span.spelled()
        self.chosen = {key: value for key, value in chosen.items() if value is not None}
        if isinstance(self.chosen.get("max_open"), Integral) and type(self.chosen["max_open"]) is not bool:
            self.chosen["max_open"] = int(self.chosen["max_open"])  # such as NumPy's, from a grid search
        for key in self.chosen.keys() & _NAMES:
            self.chosen[key] = [self.chosen[key]] if isinstance(self.chosen[key], str) else list(self.chosen[key])

    def plain(self) -> PlainSettings:
        chosen = self.chosen | {key: list(map(str, self.chosen[key])) for key in self.chosen.keys() & _NAMES}
        return _plain(self.spec.spec.body, self.spec.epsilon, self.seed, chosen)

    @classmethod
    def restored(
        cls, role: str, state: Callable[[ForecastingSpec, Statement], Statement], plain: PlainSettings
    ) -> Self:
        """The log that they were pickled with says what the game is, even if a shipped Sceptic has changed since."""
        settings = cls(role, state, **plain)
        settings._is_restored = True
        return settings

    def header(self, defaults: Mapping[str, Any]) -> str:
        return header_line(self.state(self.spec, {**defaults, **self.chosen}), None, self.spec.categories)

    def renamed(self, logged: Certificate, names: Mapping[str, Collection[str]]) -> Statement | None:
        """The defaults for a game like this one with those names, where it has none yet and is free to take them."""
        terms = _flat(logged.statement)
        new = {key: list(x) for key, x in names.items() if x and not terms.get(key) and key not in self.chosen}
        return terms | new if new and (self._is_restored or self._restated(logged) == logged.statement) else None

    def _restated(self, logged: Certificate) -> Statement:
        """What our spec comes to on the log's terms, in the log's version of the format."""
        return self.state(self.spec, _flat(logged.statement) | {"version": logged.version})

    def require_match(self, logged: Certificate) -> None:
        if logged.table is not None or _role(logged.statement) != self.role:
            raise BadInput(f"it is a certificate, but not the log of a {self.role}")
        with at("categories"):
            for values in fields.mapping(logged.categories).values():
                fields.names(values, 1, len(fields.sequence(values)))
        if self._is_restored:
            return
        terms = _flat(logged.statement)
        wanted = self.chosen | ({"epsilon": str(self.spec.epsilon)} if self.spec.fixes_epsilon else {})
        for key, value in wanted.items():
            if (logged_value := terms.get(key, UNSTATED.get(key))) != value:
                raise BadInput(f"it was begun with {key} = {quoted(logged_value)}, not {quoted(value)}; {_REMEDY}")
        if self.has_spec:
            stated = _flat(self._restated(logged))
            if logged.categories != self.spec.categories or any(stated.get(x) != terms.get(x) for x in _OF_THE_SPEC):
                raise BadInput(f"it was begun with a different spec from {self.spec.spec.name}; {_REMEDY}")

"""What a report says of one result, beyond its JSON."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias

from verify.kernel.formulas.declarations import ANY
from verify.kernel.referee import Statement
from verify.results.brief import Brief, Origin
from verify.results.pictures import Picture
from verify.results.prose import WrittenProofs

Trace: TypeAlias = Callable[[], list[Picture]]  # listens to a referee, and is asked when the game is over
_ROLES = (
    *("inputs", "parameters", "state", "let", "assume", "require"),
    *("claim", "move", "update", "invariant", "guarantee"),
)


class Caveats(NamedTuple):
    """What a certificate assumes, and what it does not claim."""

    assumed: str
    unclaimed: Sequence[str]


class Formula(NamedTuple):
    """A formula or a table of numbers, and the part that it plays in a spec."""

    role: str
    text: object


class Terms(NamedTuple):
    """How a report sets out a game: as formulas under a heading, or in a remark."""

    heading: str = ""
    formulas: Sequence[Formula] = ()
    remark: str = ""


class Side(NamedTuple):
    """One side of a comparison, and its value at a counterexample."""

    formula: str
    value: str


@dataclass(frozen=True)
class Theorem:
    """One spec of a proof certificate, with the kernel's word on it."""

    name: str
    about: Mapping[str, str]
    body: Mapping[str, Any]
    verdict: str
    obligations: list[dict[str, Any]]
    conditions: Sequence[str]  # under which it is proved
    formulas: Sequence[Formula]
    worked: Callable[[Mapping[str, Any]], Sequence[Side]]  # from a refuted obligation
    written: Callable[[int], WrittenProofs]  # in about so many lines; worked out only if a document is drawn
    test: str | None = None  # of the forecasts, which a legal Sceptic with no debt gives

    @property
    def expects_refutation(self) -> bool:
        return self.about.get("expect") == "refuted"

    @property
    def extent(self) -> dict[str, str]:
        """The sizes that it is about, and its outcomes unless they have names, under their labels."""
        found = {
            f"Size {name}": "every whole number from 1 on" if sizes == ANY else str(sizes).strip("[]")
            for name, sizes in self.body.get("sceptic", self.body).get("sizes", {}).items()
        }
        match self.body.get("outcomes"):
            case {"range": [low, high]}:
                found["Outcomes"] = f"y is any number from {low} to {high}, and p is its mean"
            case str():
                found["Outcomes"] = "every number M of them, from 2 on"
        return found


class Presenter(Protocol):
    """What a report asks of a game."""

    def caveats(self, statement: Statement) -> Caveats: ...

    def terms(self, statement: Statement) -> Terms: ...

    def trace(self, referee: Any) -> Trace: ...

    def brief(self, referee: Any, figures: Mapping[str, Any], origin: Origin) -> Brief | None: ...


class GeneralTheorem(NamedTuple):
    """One of the Coq library's, on which verdicts rest."""

    name: str
    file: str
    says: str
    is_checked: bool


class CoqRun(NamedTuple):
    """What Coq made of a certificate's theorems, in the run that a report is of."""

    by_spec: Mapping[str, str]  # "checked", "partly checked" or "not checked"
    reasons: Mapping[str, str]  # by spec, where it is not all checked
    general: Sequence[GeneralTheorem]


@dataclass
class Section:
    """One result's part of a report. With no certificate it has no caveats and no terms."""

    about: Mapping[str, str] = field(default_factory=dict)
    caveats: Caveats | None = None
    terms: Callable[[], Terms] = Terms  # worked out only if the page is drawn
    pictures: Sequence[Picture] = ()
    theorems: Sequence[Theorem] = ()
    certificate: str | None = None
    brief: Brief | None = None
    coq: CoqRun | None = None  # None: Coq has not been run


def _named(role: str, name: str, text: object) -> Formula:
    if role == "let" and isinstance(text, dict):
        from verify.kernel.theorems.definitions import formula_of  # it loads the rules of every game

        return Formula(f"let {name} (the referee's rule {text['rule']})", formula_of(text))
    return Formula(f"{role} {name}", text)


def _declared(role: str, text: str) -> Formula:
    """As a formula, "x[N]" would read as one entry."""
    name, _, shape = text.removesuffix("]").partition("[")
    return Formula(f"{role} ({shape.replace('][', ' by ')} numbers)" if shape else role, name)


def formulas_of(table: Mapping[str, Any]) -> Iterator[Formula]:
    """Those of a lemma, an algorithm or a Sceptic."""
    for role in _ROLES:
        value = table.get(role, [])
        if isinstance(value, dict):
            yield from (_named(role, name, text) for name, text in value.items())
        elif role in ("inputs", "parameters"):
            yield from (_declared(role, text) for text in value)
        else:
            yield from (Formula(role, text) for text in (value if isinstance(value, list) else [value]))

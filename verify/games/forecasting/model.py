"""The keys of `continuous`, `randomized` and `decision` specs, and of their [sceptic] table."""

# A Struct gives each instance its own copy of an empty default.
# ruff: noqa: RUF012

from typing import Annotated, Any, Literal, TypeAlias, cast

import msgspec
from msgspec import UNSET, Meta, UnsetType

from verify.games.forecasting.sceptics import settings
from verify.runs.spec_model import (
    Conditions,
    Data,
    Formula,
    Keys,
    Number,
    Range,
    Schema,
    SpecModel,
    Variant,
    called,
    described,
    has_value,
    table_schema,
    variants_schema,
)

_State: TypeAlias = Formula | list[Formula | list[Formula | list[Any]]]
_MaxRisk: TypeAlias = Annotated[
    Number, described("For an audit: each bet is cut down until it can lose at most this share of the capital.")
]
_Sizes: TypeAlias = Annotated[
    dict[str, int | list[int] | Literal["any"]],
    described('Lengths of vectors. For prove, each may be a list, or "any": every whole number from 1 on.'),
]


class OutcomeRange(Keys):
    """The outcome is a number, and the forecast is its mean."""

    range: Annotated[Range, described("The least and the greatest outcome.")]


class FormulaKeys(Keys):
    """A [sceptic] table of formulas. The kernel reads their values."""

    move: Annotated[
        Formula,
        described("Its gain if the forecast is p and the outcome y. It is legal if its mean under p is at most 0."),
    ]
    sizes: _Sizes = {}
    inputs: settings.Inputs = {}
    parameters: Annotated[dict[str, Number | Range], described("Named numbers; for prove, ranges too.")] = {}
    state: Annotated[dict[str, _State], described("Opening values: numbers, formulas, or lists of them.")] = {}
    let: Annotated[dict[str, Formula], described("Named formulas, each of which may use those above it.")] = {}
    update: Annotated[
        dict[str, _State], described("New values of the state, all computed from the state before the round.")
    ] = {}
    invariant: Annotated[
        Conditions,
        described("Conditions on the state, n and capital that hold at the start of every round of every play."),
    ] = []
    guarantee: Annotated[
        Conditions, described("For prove: conditions that hold in every round of plays in which Forecaster defends.")
    ] = []
    nonnegative: Annotated[bool, described("For prove: also show that the capital cannot fall below 0.")] = False
    report: Annotated[
        dict[str, Formula], described("Named formulas in the state and n, whose final values are certified.")
    ] = {}
    max_risk: _MaxRisk | UnsetType = UNSET


class _ShippedKeys(Keys):
    """What stands in a [sceptic] table beside a shipped Sceptic's own settings."""

    use: str
    parameters: Annotated[dict[str, Any], described("Another place for its settings.")] = {}
    max_risk: _MaxRisk | UnsetType = UNSET


def _sceptic_schema() -> Schema:
    names: list[str] = []
    beside = table_schema(_ShippedKeys)["properties"]

    def shipped(model: type[Keys], *called_by: str, condition: Schema | None = None) -> Variant:
        names.extend(name for name in called_by if name not in names)
        table = table_schema(model)
        table |= {"properties": table["properties"] | beside, "required": []}  # a setting may be under `parameters`
        name = "kernel's formula" if model is settings.KernelFormulaSettings else called_by[0]
        return Variant(name, {"allOf": [has_value("use", called_by), condition or {}]}, table)

    variants = [
        Variant("formulas", {"not": {"required": ["use"]}}, table_schema(FormulaKeys)),
        shipped(settings.NoSettings, "standard", "portfolio", "pool"),
        shipped(settings.ContrarianSettings, "contrarian"),
        shipped(settings.K29Settings, "k29", "k29*", "K29", "K29*"),
        shipped(settings.KernelFeatureSettings, "kernel", condition={"not": {"required": ["kernel"]}}),
        shipped(settings.KernelFormulaSettings, "kernel", condition={"required": ["kernel"]}),
        shipped(settings.DecisionSettings, "decision"),
    ]
    use = {"description": "A shipped Sceptic, in place of formulas.", "enum": names}
    return variants_schema(variants, {"use": use})


class _ForecastingKeys(SpecModel):
    """What every forecasting game takes."""

    outcomes: (
        Annotated[
            Annotated[int, Meta(ge=2)]
            | Annotated[list[str | int | float], called("a list of names")]
            | Literal["any"]
            | Annotated[OutcomeRange, called("{ range = [0, 1] }")],
            described(
                "The outcomes' names, or how many there are. Default: the table's, or 0 and 1. "
                'Or { range = [0, 1] }, for a number with mean p. For prove also "any", for every number M of outcomes.'
            ),
        ]
        | UnsetType
    ) = UNSET
    epsilon: Annotated[Number, described("The slack: the capital never passes 1 + epsilon.")] = "1e-9"
    data: Data = {}


class ContinuousSpec(_ForecastingKeys, tag="continuous"):
    """The game against a Sceptic whose move is continuous in the forecast."""

    sizes: _Sizes = {}
    sceptic: Annotated[
        dict[str, Any],
        described(
            "The betting strategy: formulas, or `use` and its settings. Default: the standard Sceptic.", _sceptic_schema
        ),
    ] = msgspec.field(default_factory=lambda: {"use": "standard"})


class RandomizedSpec(ContinuousSpec, tag="randomized"):
    """The game against a Sceptic whose move may jump. Forecaster answers with a mixture."""

    diameter: Annotated[
        Formula | None,
        described(
            "The largest distance between two forecasts of a mixture: a number, or a formula in n. Default: any."
        ),
    ] = None
    schedule: Annotated[
        Literal["harmonic", "halving"],
        described(
            'The slack is at most epsilon*n/(n+1) up to round n ("harmonic"), or epsilon/2**n in round n ("halving").'
        ),
    ] = "harmonic"


# A decision spec has its Sceptic's settings as keys of its own, and a Struct cannot have two bases with fields.
DecisionSpec = cast(
    type[SpecModel],
    msgspec.defstruct(
        "DecisionSpec",
        [
            (key.name, key.type, msgspec.field(default=key.default, default_factory=key.default_factory))  # type: ignore[call-overload]
            for key in msgspec.structs.fields(settings.DecisionSettings)
        ],
        bases=(_ForecastingKeys,),
        tag="decision",
        kw_only=True,
    ),
)

SPEC_MODELS: tuple[type[SpecModel], ...] = (ContinuousSpec, RandomizedSpec, DecisionSpec)

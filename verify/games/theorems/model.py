"""The keys of `lemma` and `algorithm` specs. The kernel reads their values, once the lemmas used are copied in."""

# A Struct gives each instance its own copy of an empty default.
# ruff: noqa: RUF012

from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from msgspec import UNSET, Meta, UnsetType, field

from verify.runs.spec_model import Conditions, Formula, Keys, Range, Schema, SpecModel, called, described

_WholeSpec: TypeAlias = Annotated[dict[str, Any], Meta(extra_json_schema={"$ref": "#"}), called("a lemma's keys")]


class UsedLemma(Keys):
    """Another lemma, and what stands for its variables here."""

    lemma: Annotated[
        str | _WholeSpec, described("Its file, relative to this one; a shipped lemma's name; or its keys.")
    ]
    formulas: Annotated[
        dict[str, Formula], described("Formulas for its variables and sizes. Those left out keep their names.")
    ] = field(name="with", default_factory=dict)


class RefereeRule(Keys):
    """One of the formulas that a referee runs."""

    rule: Annotated[str, described('Its game and its name, such as "continuous.is_defensive".')]


Sizes: TypeAlias = Annotated[
    dict[str, int | list[int] | Literal["any"]],
    described('It is proved once for each choice of these. "any" is every whole number from 1 on.'),
]
Definitions: TypeAlias = Annotated[
    dict[str, Formula | RefereeRule], described("Named formulas, each of which may use those above it.")
]
_Using: TypeAlias = Annotated[
    str | UsedLemma | list[str | UsedLemma], described("Lemmas to assume, each proved once as part of this spec.")
]
_State: TypeAlias = Formula | list[Formula | list[Formula | list[Any]]]


class BestConstant(Keys):
    """A constant in the formulas, whose best value is to be found."""

    range: Annotated[Range, described("The values to search.")]
    minimize: Annotated[str, described("The name of the constant to make least.")] | UnsetType = UNSET
    maximize: Annotated[str, described("The name of the constant to make greatest.")] | UnsetType = UNSET

    schema_rules: ClassVar[Schema] = {"oneOf": [{"required": ["minimize"]}, {"required": ["maximize"]}]}


class LemmaSpec(SpecModel, tag="lemma"):
    """A claim about real numbers, under hypotheses."""

    claim: Annotated[Conditions, described("A condition, or a list of them.")]
    variables: Annotated[list[str], described('Real numbers; "x[M]" is a vector of that length.')] = []
    sizes: Sizes = {}
    assume: Annotated[Conditions, described("The hypotheses.")] = []
    let: Definitions = {}
    steps: Annotated[Conditions, described("Claims that are proved in order, each then assumed.")] = []
    using: _Using = []
    best: Annotated[BestConstant, described("Find a constant's best value, to one part in a million.")] | UnsetType = (
        UNSET
    )


class AlgorithmSpec(SpecModel, tag="algorithm"):
    """A state that is updated each round, from inputs that an adversary picks."""

    sizes: Sizes = {}
    parameters: Annotated[list[str], described('Real numbers that are fixed before play; "u[N]" is a vector.')] = []
    assume: Annotated[Conditions, described("What the parameters meet.")] = []
    inputs: Annotated[list[str], described('What the adversary picks each round; "loss[N]" is a vector.')] = []
    require: Annotated[Conditions, described("What each round's inputs meet. It may read the state.")] = []
    state: Annotated[dict[str, _State], described("Opening values: numbers, formulas, or lists of them.")] = {}
    let: Definitions = {}
    update: Annotated[
        dict[str, _State], described("New values of the state, all computed from the state before the round.")
    ] = {}
    invariant: Annotated[
        Conditions, described("Conditions on the state, the parameters and n that hold at the start of every round.")
    ] = []
    guarantee: Annotated[Conditions, described("The same, but no invariant's proof may assume them.")] = []
    steps: Annotated[Conditions, described("Claims about one round that are proved in order, each then assumed.")] = []
    using: _Using = []

    schema_rules: ClassVar[Schema] = {"anyOf": [{"required": ["invariant"]}, {"required": ["guarantee"]}]}


SPEC_MODELS: tuple[type[SpecModel], ...] = (LemmaSpec, AlgorithmSpec)

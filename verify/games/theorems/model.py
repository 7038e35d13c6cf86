"""The keys of a `lemma` spec. The kernel reads their values, once the lemmas that it uses are copied in."""

# A Struct gives each instance its own copy of an empty default.
# ruff: noqa: RUF012

from typing import Annotated, Any, TypeAlias

from msgspec import Meta, field

from verify.runs.spec_model import Conditions, Formula, Keys, SpecModel, called, described

_WholeSpec: TypeAlias = Annotated[dict[str, Any], Meta(extra_json_schema={"$ref": "#"}), called("a lemma's keys")]


class UsedLemma(Keys):
    """Another lemma, and what stands for its variables here."""

    lemma: Annotated[
        str | _WholeSpec, described("Its file, relative to this one; a shipped lemma's name; or its keys.")
    ]
    formulas: Annotated[
        dict[str, Formula], described("Formulas for its variables and sizes. Those left out keep their names.")
    ] = field(name="with", default_factory=dict)


class LemmaSpec(SpecModel, tag="lemma"):
    """A claim about real numbers, under hypotheses."""

    claim: Annotated[Conditions, described("A condition, or a list of them.")]
    variables: Annotated[list[str], described('Real numbers; "x[M]" is a vector of that length.')] = []
    sizes: Annotated[dict[str, int | list[int]], described("It is proved once for each choice of these.")] = {}
    assume: Annotated[Conditions, described("The hypotheses.")] = []
    let: Annotated[dict[str, Formula], described("Named formulas, each of which may use those above it.")] = {}
    steps: Annotated[Conditions, described("Claims that are proved in order, each then assumed.")] = []
    using: Annotated[
        str | UsedLemma | list[str | UsedLemma], described("Other lemmas, each proved once as part of this one.")
    ] = []


SPEC_MODELS: tuple[type[SpecModel], ...] = (LemmaSpec,)

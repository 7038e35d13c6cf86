"""The keys of `matrix`, `experts` and `predictor` specs. The kernel reads their values."""

from typing import Annotated, ClassVar, Literal

from msgspec import UNSET, Meta, UnsetType

from verify.runs.spec_model import Formula, Matrix, Number, Schema, SpecModel, described


class MatrixSpec(SpecModel, tag="matrix"):
    """A zero-sum game of one round."""

    loss: Annotated[Matrix, described("The loss, with a row for each of our actions.")]


class ExpertsSpec(SpecModel, tag="experts"):
    """Prediction with expert advice, against one class of experts or against all classes of a size."""

    rounds: Annotated[int, Meta(ge=1), described("How many rounds are played.")]
    experts: (
        Annotated[Matrix, described("A class that is known beforehand, with a row of predictions for each expert.")]
        | UnsetType
    ) = UNSET
    outcomes: Annotated[list[Literal[0, 1]], described("A sequence of 0 and 1 along which to predict.")] | UnsetType = (
        UNSET
    )
    count: (
        Annotated[Formula, described('In place of a class, its size: a number, or a power such as "2**500".')]
        | UnsetType
    ) = UNSET

    schema_rules: ClassVar[Schema] = {
        "if": {"required": ["count"]},
        "then": {"properties": {"experts": False, "outcomes": False}},
        "else": {"required": ["experts"]},
    }


class PredictorSpec(SpecModel, tag="predictor"):
    """A language, for which the best small circuits are to be found."""

    bits: Annotated[int, Meta(ge=1), described("The length of a word.")]
    language: Annotated[str, described("A condition on the bits x[0], x[1], ...")]
    size: Annotated[int, Meta(ge=0), described("The most NAND gates.")]
    weights: (
        Annotated[
            list[Number],
            Meta(min_length=2),
            described("The words' relative chances, in lexicographic order. Default: uniform."),
        ]
        | UnsetType
    ) = UNSET
    split: Annotated[str, described("A second language, along which the first is cut. Default: x[0].")] | UnsetType = (
        UNSET
    )

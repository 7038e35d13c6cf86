"""The keys of `approach` and `regret` specs. The kernel reads their values."""

from typing import Annotated, Literal, TypeAlias

from msgspec import UNSET, Meta, UnsetType

from verify.runs.spec_model import Data, Keys, Matrix, Number, SpecModel, Vector, described

_Epsilon: TypeAlias = Annotated[
    Number, described("The slack: a step may miss by this share of the largest squared payoff.")
]
_DEFAULT_EPSILON = "1e-12"


class Target(Keys):
    """A set that is cut out by half-spaces."""

    normals: Annotated[Matrix, described("One for each half-space.")]
    bounds: Annotated[Vector, described("One for each normal.")]


class ApproachSpec(SpecModel, tag="approach"):
    """A game with vector payoffs, whose average is to be steered to a target."""

    payoff: Annotated[
        list[Matrix], Meta(min_length=1), described("payoff[i][j] is the vector for our action i and their j.")
    ]
    target: Annotated[Target, described("The set of all a with normals . a <= bounds.")]
    epsilon: _Epsilon = _DEFAULT_EPSILON
    data: Data | UnsetType = UNSET


class RegretSpec(SpecModel, tag="regret"):
    """A game with losses, whose regrets are to be steered to 0 or below."""

    loss: Annotated[Matrix, described("The loss, with a row for each of our actions.")]
    epsilon: _Epsilon = _DEFAULT_EPSILON
    regret: Annotated[Literal["external", "internal", "swap"], described("Which kind of regret.")] = "external"
    data: Data | UnsetType = UNSET


SPEC_MODELS: tuple[type[SpecModel], ...] = (ApproachSpec, RegretSpec)

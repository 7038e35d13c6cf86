"""The settings of the shipped Sceptics: their types, ranges, defaults and descriptions."""

# A Struct gives each instance its own copy of an empty default.
# ruff: noqa: RUF012

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import UNSET, Meta, UnsetType, field

from verify.runs.spec_model import Keys, Matrix, Number, Range, called, described


class Categories(Keys):
    """An input that takes one of a few named values."""

    values: Annotated[list[str], Meta(min_length=1), described("The categories. Formulas see their positions.")]


Input: TypeAlias = Range | Literal["any"] | Categories
Inputs: TypeAlias = Annotated[
    dict[str, Input],
    described('The columns that the Sceptic reads. Each has a range, or "any", or { values = [...] } for categories.'),
]
_Cells: TypeAlias = Annotated[int, Meta(ge=1, le=100)]


class NoSettings(Keys):
    """For a Sceptic that takes nothing but its name."""

    use: str | UnsetType = UNSET


class ContrarianSettings(Keys):
    """For `use = "contrarian"`."""

    stake: Annotated[Number, described("The share of its capital that it stakes.")] = "1/2"


class K29Settings(Keys):
    """For `use = "k29"` and `"k29*"`."""

    cells: Annotated[_Cells, described("The cells of the triangular bumps in p.")] = 8
    degree: (
        Annotated[int, Meta(ge=0, le=16), described("In place of bumps, the powers of p up to this one.")] | UnsetType
    ) = UNSET
    inputs: Annotated[dict[str, Range], described("The columns that the Sceptic reads, each with its range.")] = {}


class _KernelSettings(Keys):
    """What all Sceptics with a kernel take."""

    inputs: Inputs = {}
    damping: Annotated[
        Number, described("Added to the kernel's diagonal, which keeps early forecasts off 0 and 1.")
    ] = 20


class KernelFormulaSettings(_KernelSettings, kw_only=True):
    """For `use = "kernel"`, with the kernel as a formula."""

    kernel: Annotated[str, described("A formula in place of the features. A name that ends in 2 is the other point's.")]
    memory: Annotated[int, Meta(ge=1, le=2_000), described("The rounds after which the sums restart.")] = 200


class FeatureSettings(_KernelSettings):
    """The features that make a kernel."""

    degree: Annotated[int, Meta(ge=0, le=8), described("The highest power of each numeric input.")] = 1
    widths: Annotated[
        list[_Cells],
        Meta(max_length=8),
        described("For each number of cells, triangular bumps in each numeric input and in p. Default: [4]."),
    ] = field(default_factory=lambda: [4])
    products: (
        Annotated[
            bool, described("Products of bumps, for each pair of inputs. Default: on for up to 4 numeric inputs.")
        ]
        | UnsetType
    ) = UNSET
    grids: Annotated[
        int,
        Meta(ge=0, le=10),
        described("That many grids on the inputs and p together, with 1, 2, 4, ... cells a side."),
    ] = 0


class KernelFeatureSettings(FeatureSettings):
    """For `use = "kernel"`, with the kernel made of features."""

    tests: Annotated[
        dict[str, str], described("Named formulas in the inputs and p, continuous in p, whose bias is bounded.")
    ] = {}


# Any value is read as its spelling, but editors offer only these.
_Names: TypeAlias = Annotated[
    list[Any], Meta(extra_json_schema={"items": {"type": ["string", "number"]}, "minItems": 2})
]
_Grid: TypeAlias = Annotated[list[Number], Meta(min_length=3, max_length=3), called("[low, high, points]")]


class DecisionSettings(FeatureSettings, kw_only=True):
    """A decision problem, and the features of its Sceptic."""

    loss: Annotated[
        Matrix | str,
        described(
            "The loss, with a row for each of our actions; or a formula in the positions a and y;"
            ' or, for a real outcome, "absolute" or "square"; or, with outcomes in a range, also "pinball".'
        ),
    ]
    actions: (
        Annotated[
            _Names,
            described(
                "The actions' names. For a real outcome they are numbers; by default, the grid's or all in the range."
            ),
        ]
        | UnsetType
    ) = UNSET
    delta: (
        Annotated[
            Number,
            described(
                "Actions whose expected loss is within this of the least are mixed. Default: 1/50 of the losses' range."
            ),
        ]
        | UnsetType
    ) = UNSET
    rules: Annotated[
        dict[str, str],
        described("Rivals: named formulas in the inputs that give an action's position or, in a range, the action."),
    ] = {}
    cells: Annotated[_Cells, described("The cells per numeric input, for the best rule in hindsight.")] = 1
    grid: Annotated[_Grid, described("[low, high, points], to which a real outcome is rounded.")] | UnsetType = UNSET
    level: (
        Annotated[Number, described('With outcomes in a range: the quantile that "pinball" asks for.')] | UnsetType
    ) = UNSET
    lipschitz: (
        Annotated[
            list[Number],
            described("With outcomes in a range: regret is bounded against all rules with these Lipschitz constants."),
        ]
        | UnsetType
    ) = UNSET

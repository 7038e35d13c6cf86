"""The referees' tables of rules as modules of the Coq library, over any sizes.

They are printed at each export from the tables that the referees compile, so the library's theorems are about those.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from verify.coq.formulas.definitions import named
from verify.coq.formulas.printing import MODULE, Printer
from verify.coq.formulas.reading import read
from verify.coq.formulas.tree import Family, Unknown, Value, Written, size_value
from verify.coq.notation import comment
from verify.coq.spec_export import imports
from verify.kernel.approach.rules import APPROACH
from verify.kernel.forecasting.rules import CONTINUOUS, RANDOMIZED, Scalars
from verify.kernel.formulas import sums
from verify.kernel.formulas.declarations import variable_of_shape


@dataclass(frozen=True)
class RuleTable:
    """A referee's rules, and the names that they read."""

    title: str
    rules: Mapping[str, str]
    ranges: tuple[str, ...]  # in Coq, each name stands for its length
    arrays: Mapping[str, tuple[str, ...]]  # with the range of each index
    numbers: tuple[str, ...]
    derived: Mapping[str, str] = field(default_factory=dict)  # what the referee works out before it reads the rules

    def module(self) -> str:
        """A definition for each rule, below its formula."""
        commands = [comment(f"{self.title}, printed from the formulas that it runs."), imports({MODULE: None})]
        printer, scope = Printer(commands), self._given()
        for name, formula in {**self.derived, **self.rules}.items():
            scope[name] = named(name, read(formula, scope))
            printer.text(_first_entry(scope[name]))  # which appends the definition
            commands[-1] = f"{comment(' '.join(formula.split()))}\n{commands[-1]}"
        return "\n\n".join(commands) + "\n"

    def _given(self) -> dict[str, Value]:
        scope = {name: read("range(size)", {"size": size_value(sums.size(name))}) for name in self.ranges}
        for name, shape in {**self.arrays, **dict.fromkeys(self.numbers, ())}.items():
            scope[name] = Unknown(name, variable_of_shape(name, list(map(sums.size, shape)))).value()
        return scope


def _first_entry(value: Value) -> Written:
    while isinstance(value, Family):
        value = value.at(0)
    assert isinstance(value, Written)
    return value


RULE_MODULES = {
    "ContinuousRules": RuleTable(
        "The rules of the continuous game's referee",
        CONTINUOUS,
        ranges=("outcomes",),
        arrays={"p": ("outcomes",), "gain": ("outcomes",)},
        numbers=("epsilon", "weight", "unit", "spent", "n", "capital", "won"),
    ),
    "RandomizedRules": RuleTable(
        "The rules of the randomized game's referee",
        RANDOMIZED,
        ranges=("outcomes", "support"),
        arrays={"chance": ("support",), "p": ("support", "outcomes"), "gain": ("support", "outcomes")},
        numbers=Scalars._fields,
    ),
    "ApproachRules": RuleTable(
        "The rules of the referee of Blackwell's game",
        APPROACH,
        ranges=("ours", "theirs", "rows", "coordinates"),
        arrays={
            "payoff": ("ours", "theirs", "coordinates"),
            "normals": ("rows", "coordinates"),
            "bounds": ("rows",),
            "multiplier": ("rows",),
            "total": ("coordinates",),
            "p": ("ours",),
            "q": ("theirs",),
        },
        numbers=("epsilon", "largest_squared", "t"),
        derived={"is_cone": "all(bounds[r] == 0 for r in rows)"},
    ),
}

"""From a forecasting spec to the statement of its game."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec import UNSET

from verify.games.forecasting import sceptics
from verify.games.forecasting.model import ContinuousSpec, DecisionSpec, OutcomeRange, RandomizedSpec
from verify.games.forecasting.sceptics.decision import read_grid
from verify.games.forecasting.sceptics.features import UNBOUNDED
from verify.games.forecasting.sceptics.settings import Categories, DecisionSettings
from verify.kernel import fields
from verify.kernel.betting.game import read_game, read_outcomes
from verify.kernel.betting.protocol import MAX_GROUPS
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import Rational
from verify.kernel.fields import read_epsilon
from verify.kernel.formulas.declarations import ANY, size_choices
from verify.kernel.ranges import Range, read_range
from verify.results.means import ends
from verify.runs.sources import table_options
from verify.runs.spec_model import key_names, read_keys, require_keys
from verify.runs.specs import Spec, SpecSource, load_spec
from verify.tables import TableOptions

DEFAULT_OUTCOMES = ("0", "1")
_STANDARD = {"kind": "continuous", "sceptic": {"use": "standard"}}


def spec_or_standard(source: SpecSource | None) -> Spec:
    return replace(load_spec(_STANDARD), name="the game") if source is None else load_spec(source)


def _as_forecasting(spec: Spec) -> Spec:
    """A decision problem is the continuous game against its own Sceptic. A real outcome is rounded to the grid."""
    written, settings = require_keys(DecisionSpec, spec.body), key_names(DecisionSettings)
    if isinstance(written.get("outcomes"), dict):
        raise BadInput("a decision with outcomes in a range is only for verify certify, and for its own certificates")
    body = {key: value for key, value in written.items() if key not in (*settings, "kind")} | {"kind": "continuous"}
    body["sceptic"] = {key: value for key, value in written.items() if key in settings} | {"use": "decision"}
    if "grid" in spec.body:
        grid = read_grid(spec.body["grid"])
        with at("data"):
            data = fields.mapping(body.get("data", {}))
            column = fields.text(data.get("outcome", "0"))
        nearest = f"floor((({column}) - ({grid[0]})) / ({grid[1] - grid[0]}) + 1/2)"
        body |= {"outcomes": len(grid)} | ({"data": data | {"outcome": nearest}} if "outcome" in data else {})
    return replace(spec, kind="continuous", body=body)


class ForecastingSpec:
    """A forecasting game as its spec gives it, before a table or a caller adds the rest of its statement."""

    def __init__(self, spec: Spec, epsilon: str | None = None) -> None:
        """`epsilon` overrides the spec's."""
        with at(spec.name):
            self.spec = spec = _as_forecasting(spec) if spec.kind == "decision" else spec
            if spec.kind not in ("continuous", "randomized"):
                raise BadInput(f'kind: {quoted(spec.kind)} is not a forecasting game; use "continuous" or "randomized"')
            self._keys = keys = read_keys(RandomizedSpec if spec.kind == "randomized" else ContinuousSpec, spec.body)
            self.outcomes: tuple[str, ...] | None = None
            self._unnamed: str | dict[str, list[str]] | None = None  # as a proof states them
            self.range: Range | None = None
            if isinstance(keys.outcomes, OutcomeRange):
                with at("outcomes.range"):
                    self.range = read_range(keys.outcomes.range)
                self._unnamed = {"range": self.range.spelled()}
            elif isinstance(keys.outcomes, str):
                self._unnamed = ANY
            elif keys.outcomes is not UNSET:
                with at("outcomes"):
                    self.outcomes = _outcome_names(keys.outcomes)
            with at("epsilon"):
                self.epsilon = read_epsilon(keys.epsilon)
            self.data, self.sceptic = keys.data, _with_sizes(keys)
            self.categories: dict[str, list[str]] = {}
            self.inputs = self._input_ranges()
        self.fixes_epsilon = "epsilon" in spec.body or epsilon is not None
        if epsilon is not None:
            with at("--epsilon"):
                self.epsilon = read_epsilon(epsilon)

    @classmethod
    def load(cls, source: SpecSource | None, epsilon: str | None = None) -> "ForecastingSpec":
        """No spec means the standard Sceptic."""
        return cls(spec_or_standard(source), epsilon)

    @property
    def takes_advice(self) -> bool:
        """Whether its Sceptic is the standard one. With no slack that is the portfolio, which has rational roots."""
        return str(self.sceptic.get("use")).lower() == "standard" and self.epsilon > 0

    def _input_ranges(self) -> dict[str, tuple[Rational, Rational]]:
        with at("sceptic.inputs"):
            inputs = fields.mapping(self.sceptic.get("inputs", {}))
        ranges = {}
        for name, bounds in inputs.items():
            with at(f"sceptic.inputs.{name}"):
                if isinstance(bounds, dict):  # categories, which formulas see as their positions
                    values = fields.names(read_keys(Categories, bounds).values, 1, MAX_GROUPS)
                    self.categories[name], bounds = list(values), [0, len(values) - 1]
                ranges[name] = fields.interval([-UNBOUNDED, UNBOUNDED] if bounds == "any" else bounds)
        return ranges

    def _require_playable(self) -> None:
        with at(self.spec.name):
            if self._unnamed == ANY:
                raise BadInput(
                    'outcomes: "any" is for verify prove; to play, name the outcomes, '
                    "and if formulas read M, give their number as in sizes = { M = 3 }"
                )
            for name, size in self.sceptic.get("sizes", {}).items():
                if size == ANY or (isinstance(size, list) and len(size) > 1):
                    raise BadInput(f"sizes.{name}: only verify prove takes several sizes; to play, give one number")
            for name in self.inputs:
                if "[" in name:
                    raise BadInput(
                        f"sceptic.inputs: the vector {quoted(name)} is for verify prove; "
                        "to play, give each column as an input, and list them under sceptic.let"
                    )

    def outcomes_with(self, named: Sequence[str] | None) -> tuple[str, ...]:
        """The outcomes, which the spec or the caller may name."""
        self._require_playable()
        if self.outcomes and named and tuple(named) != self.outcomes:
            raise BadInput(f"the outcomes {list(named)} differ from those of {self.spec.name}")
        return self.outcomes or tuple(named or DEFAULT_OUTCOMES)

    def range_with(self, given: Range | None) -> Range | None:
        """The range of the outcome, which the spec or the caller may give."""
        if given and self.outcomes not in (None, DEFAULT_OUTCOMES):
            raise BadInput(f"{self.spec.name} names its outcomes, so they cannot be numbers in a range")
        if given and self.range and given != self.range:
            raise BadInput(f"the range {ends(given)} differs from that of {self.spec.name}, {ends(self.range)}")
        return given or self.range

    def table_options(self, flags: Mapping[str, Any]) -> TableOptions:
        """The spec's [data], outcomes and categories, overridden by flags."""
        self._require_playable()
        if "grid" in self.sceptic and flags.get("outcome") is not None:
            raise BadInput(f"{self.spec.name}: with a grid, name the real outcome's column as `outcome` under [data]")
        if self.range and flags.get("range") is None and "range" not in self.data:
            flags = {**flags, "range": self.range.spelled()}
        options = table_options(self.spec, flags)
        self.range_with(options.outcome_range)
        if self.categories:
            options = replace(options, categories=self.categories)
        return replace(options, outcomes=self.outcomes_with(options.outcomes)) if self.outcomes else options

    def statement(
        self,
        outcomes: Sequence[str] | None = None,
        given: Sequence[str] = (),
        groups: Sequence[str] = (),
        max_open: int | None = 1,
        as_given: bool = False,
        *,
        advised: bool = False,
        features: Sequence[str] = (),
        span: Range | None = None,
    ) -> dict[str, Any]:
        """`advised` says that the caller can give advice: without it, `standard` is the portfolio of format 1.

        A `max_open` of None grows as needed in a game that allows that, and is 1 in any other.
        """
        is_advised = advised and self.takes_advice and not as_given
        named = self.outcomes_with(outcomes)
        if max_open is None and not (is_advised and self.spec.kind == "continuous"):
            max_open = 1
        play = {"max_open": max_open, "given": list(given), "groups": list(groups), "as_given": as_given}
        if span := self.range_with(span):
            play |= self._terms_of_a_mean(span, named)
        return self._statement(named, play, is_advised, features)

    def _terms_of_a_mean(self, span: Range, outcomes: Sequence[str]) -> dict[str, Any]:
        """A shipped Sceptic is made for two outcomes. A user's formulas read p and y in the range's units."""
        if tuple(outcomes) != DEFAULT_OUTCOMES:
            raise BadInput("give either the outcomes' names or a range, not both")
        shipped = str(self.sceptic.get("use", "")).lower()
        if shipped == "kernel":
            raise BadInput(f"{self.spec.name}: the Sceptic 'kernel' is made for named outcomes, not for a range")
        return {"range": span.spelled()} | ({"bets_on_shares": True} if shipped else {})

    def proof_statement(self) -> dict[str, Any]:
        """The game of one bet at a time. Its outcomes and sizes may be ones that cannot be played."""
        play = {"max_open": 1, "given": [], "groups": [], "as_given": False}
        statement = self._statement(self.outcomes or DEFAULT_OUTCOMES, play)
        if self._unnamed is None:
            return statement
        if "use" in self.sceptic and "accounts" not in statement["sceptic"]:
            raise BadInput(
                f"{self.spec.name}: outcomes: the Sceptic {quoted(self.sceptic['use'])} is made for named outcomes; "
                "name them, or write the Sceptic as formulas"
            )
        return statement | {"outcomes": self._unnamed}

    def _statement(
        self, outcomes: Sequence[str], play: Mapping[str, Any], is_advised: bool = False, features: Sequence[str] = ()
    ) -> dict[str, Any]:
        statement = {
            "kind": self.spec.kind,
            "outcomes": list(outcomes),
            "epsilon": str(self.epsilon),
            **play,
            "sceptic": {"advised": {}} if is_advised else self.sceptic,
        }
        if features:
            statement["features"] = list(features)
        if isinstance(self._keys, RandomizedSpec):
            statement["diameter"] = None if self._keys.diameter is None else str(self._keys.diameter)
            statement["schedule"] = self._keys.schedule
        with at(self.spec.name):
            game = read_game(statement)
            sceptic = sceptics.expand(replace(game, sceptic=self.sceptic), is_advised)
        ranges = {name: list(map(str, ends)) for name, ends in self.inputs.items()}
        return statement | {"sceptic": sceptic | ({"inputs": ranges} if "inputs" in sceptic else {})}


def _with_sizes(keys: ContinuousSpec) -> dict[str, Any]:
    """The [sceptic] table, which is where a statement has the sizes."""
    if keys.sizes and "sizes" in keys.sceptic:
        raise BadInput("sizes: they are given under [sceptic] too; keep one of the two")
    if keys.sizes and "use" in keys.sceptic:
        raise BadInput("sizes: only a Sceptic of formulas has sizes")
    sceptic = keys.sceptic | {"sizes": keys.sizes} if keys.sizes else keys.sceptic
    size_choices(sceptic.get("sizes", {}))  # it refuses bad ones
    return sceptic


def _outcome_names(value: int | Sequence[object]) -> tuple[str, ...]:
    """A list of names, in which whole numbers stand for their spelling; or how many outcomes there are."""
    listed = range(fields.whole(value, 2, 1_000)) if isinstance(value, int) else value
    return read_outcomes([str(name) for name in listed])

"""A campaign is cut into shards of a fixed size, so its result does not depend on who runs them."""

import importlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple

from verify.fuzzing import forecasting_trials, game_trials
from verify.fuzzing.analytic_trials import AnalyticTrial, needs_enclosures
from verify.fuzzing.attacks import ForecasterTrial
from verify.fuzzing.hunting import Hunt, Trial, hunt
from verify.fuzzing.lemmas import LemmaHunt
from verify.fuzzing.long_plays import ScepticHunt
from verify.fuzzing.sceptic_trials import ScepticTrial
from verify.fuzzing.whole_plays import PlayHunt
from verify.games.forecasting.spec import ForecastingSpec
from verify.games.theorems.spec import proof_body
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.forecasting.outcomes import unnamed_outcomes
from verify.runs.specs import Spec

# Shards take these in turn.
OUR_TRIALS: list[Trial] = [
    forecasting_trials.given_forecasts,
    forecasting_trials.defended_sceptic,
    forecasting_trials.shipped_portfolios,
    game_trials.approach_game,
    game_trials.matrix_game_or_proof,
    forecasting_trials.defended_sceptic,
    forecasting_trials.any_advice,
]


@contextmanager
def _importing_from(folder: str) -> Iterator[None]:
    entry = folder + os.sep  # spelt apart from any entry of the caller's, which must keep its place
    sys.path.append(entry)
    try:
        yield
    finally:
        with suppress(ValueError):  # the user's module has rewritten the path
            sys.path.remove(entry)


def sendable(named: Any) -> Any:
    """A worker has another `__main__`, so what is named there is sent as an object."""
    return _imported(named) if isinstance(named, str) and named.startswith("__main__:") else named


def _imported(named: Any) -> Any:
    """MODULE:NAME; or, from Python, the object itself."""
    if not isinstance(named, str):
        return named
    module, _, name = named.partition(":")
    if not module or not name:
        raise BadInput(f"expected MODULE:NAME, found {named!r}")
    try:
        return reduce(getattr, name.split("."), importlib.import_module(module))
    except Exception as error:
        raise BadInput(f"cannot load {named}: {type(error).__name__}: {error}") from None


class Shard(NamedTuple):
    """A part of a campaign, with a seed of its own."""

    seed: int
    number: int
    examples: int


@dataclass(frozen=True)
class Campaign:
    """What is fuzzed: all that a worker needs to run any shard."""

    spec: Spec | None
    standard: Spec  # the spec, or the standard Sceptic's
    forecaster: Any
    solver: Any
    features: Sequence[dict[str, Any]]
    threshold: Rational
    folder: str  # where the user's module may be

    def check(self) -> None:
        """Refuses bad input, before any worker starts."""
        with _importing_from(self.folder):
            self._hunter(0)

    @cached_property
    def _body(self) -> dict[str, Any]:
        """Read by `check` and sent along, since a worker may not have the files that the spec names."""
        return proof_body(self.standard)

    def _hunter(self, shard: int) -> Callable[[int, str], Hunt]:
        """A function of the number of examples and the seed."""
        if self.solver is not None:
            return partial(hunt, partial(forecasting_trials.other_solver, _imported(self.solver)))
        if self.forecaster is not None:
            make = _imported(self.forecaster)
            return partial(hunt, ForecasterTrial(make, ForecastingSpec(self.standard), self.features, self.threshold))
        if self.spec is None:
            return partial(hunt, OUR_TRIALS[shard % len(OUR_TRIALS)])
        body = self._body
        with at(self.spec.name):
            if self.spec.kind == "lemma":
                return LemmaHunt(body)
            if self.spec.kind != "algorithm" and "move" not in body.get("sceptic", ()):
                raise BadInput(
                    "only a lemma, an algorithm or a Sceptic of formulas can be fuzzed; "
                    "`verify fuzz` alone tries the rest"
                )
            if self.spec.kind == "algorithm" or "sizes" in body["sceptic"] or unnamed_outcomes(body["outcomes"]):
                return PlayHunt(body, shard)
            if needs_enclosures(trial := ScepticTrial(body)):
                return partial(hunt, AnalyticTrial(body))
            return ScepticHunt(trial, shard)

    def run(self, shard: Shard) -> Hunt:
        with _importing_from(self.folder):
            return self._hunter(shard.number)(shard.examples, f"{shard.seed} {shard.number}")

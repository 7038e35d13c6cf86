"""Hunts for a play against an algorithm, or against a Sceptic with sizes or unnamed outcomes, as `prove` does."""

from collections import Counter
from typing import Any

from verify.fuzzing.findings import Finding
from verify.fuzzing.hunting import Hunt
from verify.fuzzing.lemmas import OUTSIDE_THE_HYPOTHESES, failing_point, pinned, where
from verify.games.theorems.defended_plays import named_outcomes, with_parameters
from verify.games.theorems.refuting_plays import RefutingPlays, inductions_of
from verify.kernel.forecasting.obligations import FormulaObligations
from verify.kernel.forecasting.outcomes import Range
from verify.kernel.formulas.terms import FALSE
from verify.kernel.proof.obligations import point_reader
from verify.kernel.referee import Record
from verify.kernel.rounds.induction import Induction
from verify.kernel.theorems.algorithms import Algorithm
from verify.kernel.theorems.lemmas import listed
from verify.results.wording import plural

_MOST_PINNED_ROUNDS, _MOST_PINNED_INPUTS = 40, 100  # a reproducer's formulas must stay within the parser's limits


class PlayHunt:
    """Each example is a script from which the search starts, on each obligation that a play can refute."""

    def __init__(self, body: dict[str, Any], shard: int) -> None:
        self.inductions, self.shard = inductions_of(body), shard

    def __call__(self, examples: int, seed: str) -> Hunt:
        openings = [x for induction in self.inductions for x in induction.obligations if x.is_existence]
        can_start = not openings or any(failing_point(x, examples, seed) for x in openings)
        for induction in self.inductions:
            if finding := self._finding(induction, examples, seed, [None, self.shard] if can_start else [None]):
                return Hunt(Counter(failing=1), finding)
        return Hunt(Counter({"starting plays" if can_start else OUTSIDE_THE_HYPOTHESES: examples}), None)

    def _finding(self, induction: Induction, examples: int, seed: str, turns: list[int | None]) -> Finding | None:
        if isinstance(induction, Algorithm) and (finding := _of_parameters(induction, examples, seed)):
            return finding
        refutable = [x for x in induction.obligations if induction.violations.get(x.name, FALSE) is not FALSE]
        searches = [RefutingPlays(induction, obligation, seed=seed, scripts=examples) for obligation in refutable]
        for turn in turns:
            for search in searches:
                if witness := search.by_counted_work(turn):
                    search.obligation.witnessed(witness)  # the kernel confirms it
                    return _of_play(search.at(witness.get("sizes", {})).induction, search.obligation.name, witness)
        return None


def _sizes(algorithm: Algorithm) -> dict[str, int]:
    return {name: int(size.value) for name, size in algorithm.sizes.items() if size.op == "const"}


def _of_parameters(algorithm: Algorithm, examples: int, seed: str) -> Finding | None:
    """A fault that needs no play, such as an undefined hypothesis."""
    for obligation in (x for x in algorithm.obligations if not x.replay and not x.is_existence):
        if found := failing_point(obligation, examples, seed):
            # Pinned to a point where they are undefined, the hypotheses could not be met at all.
            spec = pinned(algorithm.body, _sizes(algorithm) | dict(found.sizes), {})
            return Finding(f"{obligation.name!r} fails{where(found.sizes, found.witness)}", spec, command=("prove",))
    return None


def _of_play(induction: Induction, name: str, witness: Record) -> Finding:
    """`induction` is at the witness's sizes. The reproducer keeps those and the parameters."""
    parameters = point_reader(witness)(witness["parameters"])
    rows = [dict(choice) for choice, _ in witness["rounds"]]
    if isinstance(induction, FormulaObligations):
        spec = {key: induction.statement[key] for key in ("kind", "outcomes", "epsilon")}
        numbers = {x: value for x, value in parameters.items() if "[" not in x.value}  # a vector has one range
        spec["sceptic"] = with_parameters(induction, numbers)
        if not isinstance(induction.outcomes, Range):
            spec["outcomes"] = names = named_outcomes(induction)
            rows = [row | {"what happened": names[way]} for row, (_, way) in zip(rows, witness["rounds"], strict=True)]
    elif isinstance(induction, Algorithm):
        spec = pinned(induction.body, _sizes(induction), parameters)
        forced = _forcing([*rows, witness["then"]] if witness["then"] else rows)
        spec["require"] = [*listed(spec.get("require", [])), *forced]
    cause = f"{name!r} fails after {plural(len(rows), 'round')}{where(witness.get('sizes', {}), parameters)}"
    return Finding(cause, spec, rows, ("prove",))


def _forcing(rounds: list[dict[str, str]]) -> list[str]:
    """Conditions that leave the adversary just this play, if it is short."""
    if not 0 < len(rounds) <= _MOST_PINNED_ROUNDS or len(rounds[0]) > _MOST_PINNED_INPUTS:
        return []
    *earlier, last = rounds
    forced = []
    for name, value in last.items():
        before = "".join(f"{row.get(name, value)} if n == {n} else " for n, row in enumerate(earlier, 1))
        forced.append(f"{name} == ({before}{value})")
    return forced

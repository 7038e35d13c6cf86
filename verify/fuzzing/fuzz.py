"""`verify fuzz`: hunt for a failure, and save it small."""

import csv
import shlex
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import tomli_w

from verify.fuzzing.findings import Finding
from verify.fuzzing.hunting import Hunt
from verify.fuzzing.lemmas import OUTSIDE_THE_HYPOTHESES
from verify.fuzzing.shards import Campaign, Shard, sendable
from verify.games.forecasting.spec import spec_or_standard
from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.results.result import Result
from verify.results.verb_results import FuzzResult
from verify.results.wording import plural
from verify.runs.output import JUNIT, USUAL_FILES, Folder, Output, staged_output
from verify.runs.specs import SpecSource
from verify.system.progress import with_progress
from verify.system.workers import in_order
from verify.tables import cell_text
from verify.tables.features import read_features
from verify.verbs.python_calls import python_verb

SPEC, TABLE = "reproducer.toml", "reproducer.csv"
_SHARD, _FORECASTER_SHARD = 250, 50
_WORST_CASE = " This is a worst case that was searched for, not statistical evidence about real outcomes."


@python_verb
def fuzz(
    spec: SpecSource | None = None,
    *,
    forecaster: Any = None,
    solver: Any = None,
    data: Any = None,
    threshold: Any = 100,
    examples: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    out: Folder = None,
    report: bool = True,
) -> FuzzResult:
    """Hunt for a failure of a spec, a forecaster or a solver; with none of them, of this package's own solvers.

    Parameters
    ----------
    spec : path or dict, optional
        A Sceptic, an algorithm or a lemma. With `forecaster`, it is the Sceptic that attacks.
    forecaster : object or "MODULE:NAME", optional
        A forecaster, for which outcomes are sought that make it lose.
    solver : callable or "MODULE:NAME", optional
        A function that is called as `defend` is.
    data : path or data frame, optional
        Features for the forecaster.
    threshold : number, default 100
        The capital at which the forecaster has lost.
    examples : int, optional
        How many to try: by default 1,000, or 200 plays against a forecaster.
    seed : int, default 0
        The same seed repeats a run.
    jobs : int, default 1
        How many processes to work in.
    scheduler : str, optional
        The address of a Dask cluster to work on instead.
    out : path, optional
        The folder for the report and the reproducer of a failure. With none, nothing is written.
    report : bool, default True
        Whether to draw the report.

    Returns
    -------
    FuzzResult
        Its verdict is "failed", "passed" or "unknown". To have passed is no proof.

    Raises
    ------
    BadInput
        If the spec or an option cannot be used.

    Examples
    --------
    >>> verify.fuzz({"kind": "lemma", "variables": ["x"], "claim": "x**2 >= x"}, examples=20).verdict
    'failed'
    """
    if (solver is not None and (forecaster, spec) != (None, None)) or (data is not None and forecaster is None):
        raise BadInput("--solver goes alone, and --data goes with --forecaster")
    with at("--threshold"):
        if (goal := fields.number(cell_text(threshold))) <= 1:
            raise BadInput("it must be above 1")
    shard = _SHARD if forecaster is None else _FORECASTER_SHARD
    with at("--examples"):
        count = fields.whole(4 * shard if examples is None else examples, 1, 10**8)
    loaded, features = spec_or_standard(spec), [] if data is None else read_features(data)
    forecaster, solver = sendable(forecaster), sendable(solver)
    campaign = Campaign(None if spec is None else loaded, loaded, forecaster, solver, features, goal, str(Path.cwd()))
    campaign.check()
    if (spec, forecaster, solver) == (None, None, None):  # enough shards for every kind of game
        shard = min(shard, max(10, count // 12))
    shards = [Shard(seed, start // shard, min(shard, count - start)) for start in range(0, count, shard)]
    with staged_output(out, report, [loaded.path, data], (*USUAL_FILES, JUNIT, SPEC, TABLE)) as output:
        tried, finding = _first_failure(campaign, shards, jobs, scheduler)
        result = _failed(finding, tried, output) if finding else _passed(tried)
        result.summary += _WORST_CASE * bool(finding and "multiplies" in finding.cause)
        result.keys |= {"examples": tried.total(), "tried": dict(sorted(tried.items())), "seed": seed}
        result.expect(loaded.expects_refutation)
        output.write_junit("fuzz", [(f"seed {seed}", result)])
        output.publish(result, loaded.about)
    return FuzzResult.of(result)


def _first_failure(campaign: Campaign, shards: list[Shard], jobs: int, scheduler: str | None) -> Hunt:
    """All the shards up to the first that fails, as one hunt."""
    tried = Counter[str]()
    # The user's code may draw from `random`, as Dask's own threads do.
    has_users_code = campaign.forecaster is not None or campaign.solver is not None
    with closing(in_order(campaign.run, shards, jobs, scheduler, isolated=has_users_code)) as hunts:
        for shard, hunt in zip(shards, with_progress(hunts, len(shards), "shards"), strict=True):
            if hunt is None:
                cause = f"shard {shard.number} of seed {shard.seed} ends any worker that runs it"
                return Hunt(tried, Finding(cause, {}))
            tried += hunt.tried
            if hunt.finding:
                return Hunt(tried, hunt.finding)
    return Hunt(tried, None)


def _passed(tried: Counter[str]) -> Result:
    if set(+tried) == {OUTSIDE_THE_HYPOTHESES}:
        return Result("unknown", f"None of {plural(tried.total(), 'point')} met the hypotheses.", reproducer=None)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in sorted(tried.items()))
    summary = f"No failure was found in {plural(tried.total(), 'example')} ({kinds}). That is not a proof."
    return Result("passed", summary, reproducer=None)


def _failed(finding: Finding, tried: Counter[str], output: Output) -> Result:
    summary = f"After {plural(tried.total(), 'example')}: {finding.cause}."
    result = Result("failed", summary, reproducer=None, rounds=len(finding.rows), spec=finding.spec, rows=finding.rows)
    if output.folder and finding.spec:
        reads_table = finding.rows and finding.command[0] != "prove"
        spec = finding.spec | ({"data": finding.spec.get("data", {}) | {"file": TABLE}} if reads_table else {})
        with output.open(SPEC) as file:
            file.write(tomli_w.dumps({"title": "A failure found by fuzzing", "statement": finding.cause} | spec))
        if finding.rows:
            with output.open(TABLE) as file:
                writer = csv.DictWriter(file, list(finding.rows[-1]), lineterminator="\n")
                writer.writeheader()
                writer.writerows(finding.rows)
        verb, *options = finding.command
        result.keys["reproducer"] = path = str(output.folder / SPEC)
        result.keys["replay"] = shlex.join(["verify", verb, path, *options])
        result.details = [f"To replay it: {result.keys['replay']}"]
    return result

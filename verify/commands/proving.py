"""`verify prove`: a proof of each obligation, or the exact point where it fails."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from verify.certificate_writer import closing_line, header_line, record_line
from verify.commands.output import CERTIFICATE, JUNIT, USUAL_FILES, Folder, Output, staged_output
from verify.commands.proof_entries import entries
from verify.kernel.errors import BadInput, at
from verify.kernel.proof.approach import APPROACHABLE
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.replay import verdict_on, worst
from verify.kernel.proof.smtlib import smtlib
from verify.proof_spec import proof_body
from verify.provers.campaign import Campaign
from verify.reporting import proofs as wording
from verify.reporting.approach import CONDITIONS
from verify.result import Result
from verify.spec_files import SHIPPED_SPECS, Spec, SpecSource, load_spec
from verify.system.time_limit import within
from verify.system.workers import in_order

_GRACE_SECONDS = 0.15  # for the kernel to check what was found at the last moment
_EXIT_ORDER = (2, 1, 3, 0)


@dataclass
class _Attempt:
    name: str
    result: Result
    stated: dict[str, Any] | None = None  # None if the kernel claimed nothing about it
    claims: dict[str, Any] = field(default_factory=dict)
    records: dict[str, Any] = field(default_factory=dict)
    smt_texts: dict[str, str] = field(default_factory=dict)


def prove(
    *specs: SpecSource | Sequence[SpecSource],
    timeout: float = 60,
    jobs: int = 1,
    scheduler: str | None = None,
    out: Folder = None,
    report: bool = True,
) -> Result:
    """Prove each spec, or each in a folder; with none, the shipped theorems. `timeout` is for each spec."""
    if not 0 < timeout < float("inf"):
        raise BadInput("--timeout: give a number of seconds above 0")
    sources = list(_spec_sources(specs))
    with staged_output(out, report, sources, (*USUAL_FILES, JUNIT)) as output:
        if len(sources) == 1:
            attempts = [_attempt(load_spec(sources[0]), timeout, bool(output.folder))]
            result = attempts[0].result
        else:
            work = partial(_attempt_or_error, timeout=timeout, wants_texts=bool(output.folder))
            lost = Result("unknown", "It ends any worker that tries it.", obligations=[])
            found = in_order(work, sources, jobs, scheduler)
            attempts = [attempt or _Attempt(str(source), lost) for attempt, source in zip(found, sources, strict=True)]
            result = _combined(attempts)
        output.write_junit("prove", [(Path(attempt.name).name, attempt.result) for attempt in attempts])
        if stated := [attempt for attempt in attempts if attempt.stated]:
            _write(stated, output)
            theorems: list[dict[str, Any]] = [(x.stated or {}) | {"obligations": x.result.obligations} for x in stated]
            output.publish(result, theorems[0]["about"] if len(attempts) == 1 else {}, theorems)
        elif output.folder and output.staging:
            (output.staging / JUNIT).replace(output.folder / JUNIT)  # an earlier one must not pass for this run
    return result


def _spec_sources(given: Sequence[Any]) -> Iterator[SpecSource]:
    for source in given or [SHIPPED_SPECS / "theorems"]:
        if isinstance(source, list | tuple):
            yield from _spec_sources(source)
        elif isinstance(source, str | os.PathLike) and Path(source).is_dir():
            if not (files := sorted(Path(source).rglob("*.toml"))):
                raise BadInput(f"{source}: the folder has no .toml file")
            yield from files
        else:
            yield source


def _attempt_or_error(source: SpecSource, timeout: float, wants_texts: bool) -> _Attempt:
    try:
        return _attempt(load_spec(source), timeout, wants_texts)
    except BadInput as error:
        return _Attempt(str(source)[:200], Result("error", str(error), message=str(error), obligations=[]))


def _attempt(spec: Spec, timeout: float, wants_texts: bool) -> _Attempt:
    body = proof_body(spec)
    attempt = _Attempt(spec.name, Result("unknown", "The time ran out while the spec was read.", obligations=[]))
    listed = None
    with at(spec.name):
        for records, texts, claims, shown in within(
            timeout + _GRACE_SECONDS, partial(_work, body, timeout, wants_texts)
        ):
            attempt.records |= records
            attempt.smt_texts |= texts
            attempt.claims, listed = claims, shown
        if listed is None:
            return attempt
        word = attempt.claims["verdict"]
        summary = wording.summary(word, listed)
        if word == "error":
            raise BadInput(summary)
    if word == "proved" and "sceptic" in body:
        summary += f" {wording.ONE_BET}"
        if body["kind"] == "randomized" and body["sceptic"].get("guarantee"):
            summary += " Each guarantee holds as long as the capital has stayed at most 1 + epsilon."
    if spec.expects_refutation and word != "unknown":
        summary += " That was expected." if word == "refuted" else " But the spec expects a refutation."
    attempt.stated = {"name": spec.path.name if spec.path else spec.name, "about": spec.about, "body": body}
    attempt.result = Result(word, summary, expects_refutation=spec.expects_refutation, obligations=listed)
    for entry in listed:
        if entry["name"] == APPROACHABLE:  # the theorem's three conditions stand or fall together
            holds = {"proved": True, "refuted": False}.get(entry["verdict"])
            attempt.result.keys |= {
                "conditions": dict.fromkeys(CONDITIONS, holds),
                "separation": entry.get("separation"),
            }
    attempt.result.details = wording.details(listed)
    return attempt


def _work(body: dict[str, Any], seconds: float, wants_texts: bool) -> Iterator[tuple[Any, ...]]:
    """In the child. After each piece of evidence, all that the kernel then claims: it may be the last word."""
    campaign, records = Campaign(body, time.monotonic() + seconds), dict[str, Any]()

    def news(new: dict[str, Any], names: Sequence[str]) -> tuple[Any, ...]:
        records.update(new)
        proofs, texts = campaign.proofs, {}
        for name in names if wants_texts else ():
            assuming = records.get(name, {}).get("assuming", [])
            texts[name] = smtlib(goal_of([proofs.obligations[name].contradiction(assuming)]))[0]
        return new, texts, proofs.claims(), entries(proofs, body, records, campaign.stuck_at)

    yield news({}, list(campaign.proofs.obligations))
    for record in campaign.records():
        yield news({record["obligation"]: record}, [record["obligation"]] if record.get("assuming") else [])
    yield news({}, [])


def _combined(attempts: list[_Attempt]) -> Result:
    """A refutation that was expected counts as holding."""
    code = min((attempt.result.exit_code for attempt in attempts), key=_EXIT_ORDER.index)
    word = worst(["proved", "refuted", "error", "unknown"][attempt.result.exit_code] for attempt in attempts)
    failing = [attempt for attempt in attempts if attempt.result.exit_code == code]
    refuted = sum(attempt.result.verdict == "refuted" for attempt in attempts)
    summary = f"All {len(attempts)} specs hold: {len(attempts) - refuted} proved, and {refuted} refuted as expected."
    if code:
        holding = sum(attempt.result.exit_code == 0 for attempt in attempts)
        summary = f"{holding} of {len(attempts)} specs hold. {failing[0].name}: {failing[0].result.summary}"
    result = Result(
        word,
        summary,
        obligations=[entry | {"spec": attempt.name} for attempt in attempts for entry in attempt.result.obligations],
        specs=[
            {"spec": x.name, "verdict": x.result.verdict, "holds": bool(x.result), "summary": x.result.summary}
            for x in attempts
        ],
    )
    if word == "error":
        result.keys["message"] = summary
    result.details = [
        f"  {x.result.verdict:8}{x.name}"
        + ("" if x.result.verdict == "proved" and x.result else f": {x.result.summary}")
        for x in attempts
    ]
    return result


def _write(attempts: list[_Attempt], output: Output) -> None:
    statement = {"kind": "proofs", "specs": [attempt.stated for attempt in attempts]}
    output.watch(None, statement)
    with output.open(CERTIFICATE) as file:
        file.write(header_line(statement))
        for position, attempt in enumerate(attempts):
            file.writelines(record_line({"spec": position} | record) for record in attempt.records.values())
        file.write(closing_line(verdict_on(statement, [attempt.claims for attempt in attempts]).claims))
    for position, attempt in enumerate(attempts, 1):
        for number, (name, text) in enumerate(attempt.smt_texts.items(), 1):
            label = re.sub(r"[^a-z0-9]+", "-", f"{Path(attempt.name).stem} {name}".lower())[:60].strip("-")
            with output.open(f"smt/{position}.{number}-{label}.smt2") as file:
                file.write(text)

"""`verify prove`: a proof of each obligation, or the exact point where it fails."""

import os
import re
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from verify.games.approach.wording import CONDITIONS
from verify.games.theorems import wording
from verify.games.theorems.best.bracket import brackets_among
from verify.games.theorems.checked_proofs import CheckedProof, Claim, JoinedProofs, checked_proof
from verify.games.theorems.game import Theorems
from verify.games.theorems.invariants.added import sentences_on
from verify.games.theorems.search import Progress, finished_search, search
from verify.games.theorems.spec import proof_body
from verify.kernel.approach.obligations import APPROACHABLE
from verify.kernel.errors import BadInput, at
from verify.kernel.theorems.replay import against_expectations, joined
from verify.kernel.verdict import Verdict
from verify.results.result import Result
from verify.results.verb_results import ProveResult
from verify.runs.output import CERTIFICATE, JUNIT, PROOF, REPORT, Folder, Output, staged_output, writing
from verify.runs.request import require_seconds
from verify.runs.specs import SHIPPED_SPECS, Spec, SpecSource, load_spec
from verify.system.workers import in_order
from verify.verbs.python_calls import python_verb

if TYPE_CHECKING:
    from sympy.logic.boolalg import Boolean

Provable: TypeAlias = "SpecSource | Boolean"

_EXIT_ORDER = (2, 1, 3, 0)
_FINDINGS = ("best", "invariants")  # keys that are shown for each of several specs


@dataclass
class _Attempt:
    """What came of one spec."""

    name: str
    result: Result
    proofs: list[CheckedProof] = field(default_factory=list)  # two for a best constant; none if nothing is claimed


@python_verb
def prove(
    *specs: "Provable | Sequence[Provable]",
    assume: "Boolean | Iterable[Boolean]" = (),
    timeout: float = 60,
    jobs: int = 1,
    scheduler: str | None = None,
    out: Folder = None,
    report: bool = True,
) -> ProveResult:
    """Prove a lemma true or a Sceptic legal, or find an exact point where it fails.

    Parameters
    ----------
    *specs : path, dict, sympy relation, or list of them
        What to prove. A folder stands for all its specs. With none, the shipped theorems are proved.
    assume : sympy relation or list of them, optional
        The hypotheses of claims that are given in sympy.
    timeout : float, default 60
        Seconds for each spec.
    jobs : int, default 1
        How many processes to work in.
    scheduler : str, optional
        The address of a Dask cluster to work on instead.
    out : path, optional
        The folder for the certificate and the report. With none, nothing is written.
    report : bool, default True
        Whether to draw the report.

    Returns
    -------
    ProveResult
        Its verdict is "proved", "refuted" or "unknown". With several specs it is "error" if one cannot be read.

    Raises
    ------
    BadInput
        If an option, or the only spec, cannot be used.

    Examples
    --------
    >>> import sympy
    >>> x = sympy.Symbol("x")
    >>> verify.prove(x * (1 - x) <= sympy.Rational(1, 4)).verdict
    'proved'
    >>> verify.prove(x**2 <= x, assume=[x >= 0]).verdict
    'refuted'
    """
    require_seconds(timeout)
    sources = list(_spec_sources(specs))
    hypotheses = list(assume) if isinstance(assume, Iterable) and not isinstance(assume, str) else [assume]
    if hypotheses and not all(map(_is_expression, sources)):
        raise BadInput("assume= goes with sympy claims; a spec states its hypotheses under its own key 'assume'")
    with staged_output(out, report, sources, (CERTIFICATE, REPORT, PROOF, JUNIT)) as output:
        attempts = list(_attempts([_loaded(source, hypotheses) for source in sources], timeout, jobs, scheduler))
        if len(attempts) == 1 and attempts[0].result.verdict == "error":
            raise BadInput(attempts[0].result.summary)
        result = attempts[0].result if len(attempts) == 1 else _combined(attempts)
        output.write_junit("prove", [(Path(attempt.name).name, attempt.result) for attempt in attempts])
        if proofs := [proof for attempt in attempts for proof in attempt.proofs]:
            _write(proofs, output)
            theorems = [proof.theorem for proof in proofs]
            output.publish(result, theorems[0].about if len(attempts) == 1 else {}, theorems)
        else:
            output.move_into_place(result)  # an earlier run's files must not pass for this one's
    return ProveResult.of(result)


def _spec_sources(given: Sequence[Any]) -> Iterator[Provable]:
    for source in given or [SHIPPED_SPECS / "theorems"]:
        if isinstance(source, list | tuple):
            yield from _spec_sources(source)
        elif isinstance(source, str | os.PathLike) and Path(source).is_dir():
            if not (files := sorted(Path(source).rglob("*.toml"))):
                raise BadInput(f"{source}: the folder has no .toml file")
            yield from files
        else:
            yield source


def _attempts(loaded: list[Claim | _Attempt], timeout: float, jobs: int, scheduler: str | None) -> Iterator[_Attempt]:
    """Records are replayed here. Only the search runs elsewhere."""
    loaded = [_best_attempt(x, timeout) if isinstance(x, Claim) and "best" in x.body else x for x in loaded]
    bodies = [x.body for x in loaded if isinstance(x, Claim)]
    searches: Generator[Iterable[Progress] | None]
    if len(bodies) == 1 or (jobs == 1 and scheduler is None):
        searches = (search(body, timeout) for body in bodies)  # each record is replayed while the search goes on
    else:
        searches = in_order(partial(finished_search, seconds=timeout), bodies, jobs, scheduler)
    with closing(searches):
        for claim in loaded:
            yield _attempt(claim, next(searches), timeout) if isinstance(claim, Claim) else claim


def _is_expression(source: object) -> bool:
    """Of sympy's, which is slow to import; or the bool that `==` makes of two of them."""
    sympy = sys.modules.get("sympy")
    return isinstance(source, bool) or (sympy is not None and isinstance(source, sympy.Basic))


def _spec_of(source: Provable, hypotheses: Sequence[object]) -> Spec:
    if not _is_expression(source):
        return load_spec(source)
    from verify.games.theorems.from_sympy import lemma_of

    lemma = lemma_of(source, hypotheses)
    return replace(load_spec(lemma | {"title": lemma["claim"]}), name=lemma["claim"][:200])


def _loaded(source: Provable, hypotheses: Sequence[object]) -> Claim | _Attempt:
    try:
        spec = _spec_of(source, hypotheses)
        return Claim(spec, proof_body(spec))
    except BadInput as error:
        return _failed(str(source)[:200], error)


def _failed(name: str, error: BadInput) -> _Attempt:
    return _Attempt(name, Result("error", str(error), message=str(error), obligations=[]))


def _attempt(claim: Claim, found: Iterable[Progress] | None, timeout: float) -> _Attempt:
    spec = claim.spec
    if found is None:
        return _Attempt(spec.name, Result("unknown", "It ends any worker that tries it.", obligations=[]))
    try:
        with at(spec.name):
            proof = checked_proof(claim, found, timeout)
            if proof and proof.verdict.word == "error":
                raise BadInput(wording.summary(proof.theorem))
    except BadInput as error:
        return _failed(spec.name, error)
    if proof is None:
        return _Attempt(spec.name, Result("unknown", "The time ran out while the spec was read.", obligations=[]))
    proof.add_advice()
    summary = " ".join([wording.summary(proof.theorem), *sentences_on(proof.found_invariants)])
    entries = proof.theorem.obligations
    if proof.rejections and proof.verdict.word == "unknown":
        summary += f" The kernel rejected what the search proposed: {proof.rejections[0]}."
    result = Result(proof.verdict, summary, expects_refutation=spec.expects_refutation, obligations=entries)
    if proof.found_invariants:
        result.keys["invariants"] = list(proof.found_invariants)
    for entry in entries:
        if entry["name"] == APPROACHABLE:  # the theorem's three conditions stand or fall together
            holds = {"proved": True, "refuted": False}.get(entry["verdict"])
            result.keys |= {"conditions": dict.fromkeys(CONDITIONS, holds), "separation": entry.get("separation")}
    result.details = wording.details(entries)
    return _Attempt(spec.name, result, [proof])


def _best_attempt(claim: Claim, timeout: float) -> _Attempt:
    from verify.games.theorems.best.narrowing import narrowed  # it loads parts of the search

    spec = claim.spec
    try:
        with at(spec.name):
            proofs = narrowed(claim, timeout)
            if [proof.verdict.word for proof in proofs] == ["error"]:
                raise BadInput(wording.summary(proofs[0].theorem))
    except BadInput as error:
        return _failed(spec.name, error)
    if not proofs:
        best = {"proved": None, "refuted": None}
        return _Attempt(
            spec.name, Result("unknown", "The time ran out before a value was tried.", obligations=[], best=best)
        )
    [bracket] = brackets_among(proof.theorem for proof in proofs)
    verdict = proofs[bracket.decisive.position].verdict if bracket.decisive else "unknown"
    entries = proofs[0].theorem.obligations
    result = Result(verdict, bracket.summary(), spec.expects_refutation, obligations=entries, best=bracket.values())
    result.details = [f"  {proofs[0].theorem.name}:", *wording.details(entries)]
    return _Attempt(spec.name, result, proofs)


def _combined(attempts: list[_Attempt]) -> Result:
    """A refutation that was expected counts as holding."""
    code = min((attempt.result.exit_code for attempt in attempts), key=_EXIT_ORDER.index)
    proofs = [proof for attempt in attempts for proof in attempt.proofs]
    verdict: Verdict | str = "error" if code == 2 else "unknown"
    if code < 2:
        verdict = against_expectations(joined([proof.verdict for proof in proofs]))
    failing = [attempt for attempt in attempts if attempt.result.exit_code == code]
    refuted = sum(attempt.result.verdict == "refuted" for attempt in attempts)
    summary = f"All {len(attempts)} specs hold: {len(attempts) - refuted} proved, and {refuted} refuted as expected."
    if code:
        holding = sum(attempt.result.exit_code == 0 for attempt in attempts)
        summary = f"{holding} of {len(attempts)} specs hold. {failing[0].name}: {failing[0].result.summary}"
    result = Result(
        verdict,
        " ".join([summary, *wording.all_conditions([proof.theorem for proof in proofs]) * (not code)]),
        obligations=[
            entry | {"spec": attempt.name} for attempt in attempts for entry in attempt.result.keys["obligations"]
        ],
        specs=[
            {"spec": x.name, "verdict": x.result.verdict, "holds": bool(x.result), "summary": x.result.summary}
            | {key: x.result.keys[key] for key in _FINDINGS if key in x.result.keys}
            for x in attempts
        ],
    )
    if code == 2:
        result.keys["message"] = summary
    result.details = [
        f"  {x.result.verdict:8}{x.name}"
        + (
            ""
            if x.result.verdict == "proved" and x.result and x.result.keys.keys().isdisjoint(_FINDINGS)
            else f": {x.result.summary}"
        )
        for x in attempts
    ]
    return result


def _write(proofs: list[CheckedProof], output: Output) -> None:
    records = ({"spec": position} | record for position, x in enumerate(proofs) for record in x.records.values())
    output.record(Theorems(), JoinedProofs(proofs), writing(records))
    if not output.folder:
        return
    for position, proof in enumerate(proofs, 1):
        for number, name, text in proof.smt_texts():
            label = re.sub(r"[^a-z0-9]+", "-", f"{Path(proof.theorem.name).stem} {name}".lower())[:60].strip("-")
            with output.open(f"smt/{position}.{number}-{label}.smt2") as file:
                file.write(text)

"""How much Coq accepts of the library's proofs, and of proofs that it has not seen, and how long it takes."""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import generated_claims
import generated_sums
from timing import Run, paragraph, table

import verify

SECONDS = 20
SHARED_LEMMAS = Path(__file__).parent.parent.parent / "shared" / "lemmas"


def true_claims(run: Run) -> Iterator[dict[str, object]]:
    """Polynomial ones and ones about sums, in turn."""
    chance = run.chance("exports")
    for family in cycle(generated_sums.FAMILIES):
        spec, is_true = generated_claims.generate(chance)
        yield from [spec] if is_true else []
        claim = family(chance)
        yield from [claim.spec("any")] if claim.false_from is None else []


def row(name: str, specs: Sequence[object], folder: Path, seconds: float = SECONDS) -> list[object]:
    proved = verify.prove(*specs, timeout=seconds, jobs=2, out=folder, report=False)
    start = time.perf_counter()
    result = verify.export(proved.certificate)
    elapsed = time.perf_counter() - start
    claims = json.loads(Path(proved.certificate).read_text().splitlines()[-1])["claims"]["specs"]
    grades = [{entry["grade"] for entry in spec["obligations"]} for spec in claims]
    decided = sum(spec["verdict"] == "refuted" or x == {"kernel"} for spec, x in zip(claims, grades, strict=True))
    own = [theorem for theorem in result.theorems if theorem["spec"]]
    missed = [theorem for theorem in own if theorem["status"] != "checked"]
    for theorem in missed:
        print(theorem, file=sys.stderr)
    whole = {theorem["file"] for theorem in own} - {theorem["file"] for theorem in missed}
    return [name, len(claims), decided, len(whole), f"{elapsed:.0f} s"]


def section(run: Run) -> Iterator[str]:
    rows = [row("the library", [], run.folder / "library", 60)]
    if SHARED_LEMMAS.is_dir():
        rows.append(row("lemmas of the field", [SHARED_LEMMAS], run.folder / "field", 60))
    rows.append(
        row("generated, and true", list(islice(true_claims(run), run.scaled(220))), run.folder / "generated", 5)
    )
    yield table(["specs", "count", "decided with grade `kernel`", "checked whole by Coq", "`verify export`"], rows)
    yield paragraph("The time includes the kernel's replay, and compiling the parts of the Coq library that are used.")

"""Runs mutated certificates past `verify.check` and the second checker, and counts how the two answer.

    PYTHONPATH=tests python -m second_checker.campaign FOLDER [--count 100000] [--group NAME]...

A mutant depends only on its number and its original, so a run can be repeated. FOLDER keeps those that need a look.
"""

import argparse
import itertools
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from second_checker import mutations, naive, originals, proof_mutations, trials
from second_checker.naive_numbers import Invalid, NoOpinion
from second_checker.original_proofs import PROOFS

import verify

PERCENT = {
    **{"continuous": 9, "randomized": 5, "range": 7, "exp and log": 8, "algebraic": 2, "audit": 7, "monitor": 8},
    **{"tallies": 5, "quantiles": 4, "comparison": 5, "decision": 7, "approach": 3, "solved": 2},
    **{"lemmas": 11, "sums": 7, "algorithms": 5, "Sceptics": 5},
}
BATCH = 1_000
FAULTS = {"accepted by the kernel alone", "crash", "hang"}
DISAGREEMENTS = {"refused by the kernel alone", *FAULTS}


class Mutant(NamedTuple):
    label: str
    data: bytes
    is_proof: bool
    has_refused_records: bool  # the kernel would close them with no claims at all


def mutated(rng, lines, is_proof):
    """The bytes, and whether the kernel refused to give them its own claims."""
    if rng.random() < 0.03:
        return mutations.damage(rng, trials.encode(lines)), False
    changed = (proof_mutations if is_proof and rng.random() < 0.9 else mutations).certificate(rng, lines)
    if changed[-1] == lines[-1] and rng.random() < 0.85:
        try:
            with trials.deadline():
                changed = trials.closed(changed, drops_refused=is_proof and rng.random() < 0.5)
        except (Exception, trials.Hang):  # `verify.check` meets the same, and it is counted there
            return trials.encode(changed), True
    return trials.encode(changed), False


def mutants(group, texts):
    """Different mutants without end, none of them an original."""
    sources = [(name, trials.decode(text)) for name, text in texts.items()]
    seen = {hash(trials.encode(lines)) for _, lines in sources}
    for seed, (name, lines) in enumerate(itertools.cycle(sources)):
        data, has_refused_records = mutated(random.Random(seed), lines, group in PROOFS)
        if hash(data) not in seen:
            seen.add(hash(data))
            yield Mutant(f"{name} #{seed}", data, group in PROOFS, has_refused_records)


def second_opinion(mutant):
    """`valid`, `roughly valid`, `invalid` or `unknown`, and why."""
    try:
        with trials.deadline(1):
            is_exact = naive.check(mutant.data, but_for_its_claims=mutant.has_refused_records)
    except Invalid as error:
        return "invalid", str(error)
    except (NoOpinion, trials.Hang) as error:
        return "unknown", str(error)
    except Exception as error:
        return "invalid", f"the second checker failed: {error!r}"
    return "valid" if is_exact else "roughly valid", ""


def judged(mutant, path):
    """The outcome, and what each checker said."""
    verdict, summary = trials.answer(verify.check, trials.put(path, mutant.data))
    if verdict in ("crash", "hang"):
        return verdict, summary
    if verdict != "valid" and mutant.is_proof:  # a true statement may have a bad proof
        return "refused, not judged", summary
    opinion, reason = second_opinion(mutant)
    if verdict == "valid":
        outcomes = {"invalid": "accepted by the kernel alone", "unknown": "accepted, not judged"}
        return outcomes.get(opinion, "accepted by both"), reason
    outcomes = {"invalid": "refused by both", "valid": "refused by the kernel alone"}
    return outcomes.get(opinion, "refused, not judged"), summary


def run(group, texts, count, folder):
    """The counts of outcomes. The mutants of the disagreements are kept, and listed in `disagreements.tsv`."""
    counts = Counter()
    for mutant in itertools.islice(mutants(group, texts), count):
        outcome, reason = judged(mutant, folder / "mutant.jsonl")
        counts[outcome] += 1
        if outcome in DISAGREEMENTS:
            trials.put(folder / f"{mutant.label}.jsonl", mutant.data)
            with (folder / "disagreements.tsv").open("a", encoding="utf-8") as file:
                print(outcome, mutant.label, ascii(reason[:2000]), sep="\t", file=file)
        if counts.total() % BATCH == 0 and counts.total() < count:
            trials.report(f"{group}, so far", counts)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=100_000, help="over all groups, of which each has its share")
    parser.add_argument("--group", action="append", choices=list(PERCENT))
    arguments, total = parser.parse_args(), Counter()
    arguments.folder.mkdir(parents=True)
    for group in arguments.group or PERCENT:
        start = time.process_time()
        with tempfile.TemporaryDirectory() as folder:
            texts = originals.made(originals.ORIGINALS[group], Path(folder))
        total += (counts := run(group, texts, arguments.count * PERCENT[group] // 100, arguments.folder))
        trials.report(f"{group} ({time.process_time() - start:.0f} s of CPU)", counts)
    trials.report(f"all {total.total():,}", total)
    return bool(FAULTS & set(total))


if __name__ == "__main__":
    sys.exit(main())

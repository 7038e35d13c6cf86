"""Makes the files in this folder, and records their figures. Once format 2 is released, never run it again.

    PYTHONPATH=tests python -m format_2.make

The certificates are among the second checker's originals, and kept_games.py plays the logs and the pickles.
"""

import csv
import json
import pickle
import shutil
import tempfile
from pathlib import Path

from format_2 import kept_games
from format_2.figures import figures, table_of
from second_checker import originals

HERE = Path(__file__).parent
CERTIFICATES = {
    "continuous-advised": "standard, features",
    "continuous-accounts": "portfolio",
    "continuous-formulas": "linear",
    "continuous-foul": "illegal",
    "continuous-algebraic": "algebraic",
    "continuous-exp": "exp, weights",
    "continuous-range": "range, standard",
    "continuous-range-formulas": "range, formulas",
    "randomized": "jump, halving",
    "randomized-exp": "exp, randomized",
    "decision-named": "decision, named outcomes",
    "decision": "decision, pinball",
    "decision-listed": "decision, listed",
    "audit-layout": "audit, max_risk",
    "audit-exp": "exp, audit",
    "audit-range": "range, audit",
    "monitor-restarts": "monitor, rounded and independent",
    "monitor-range": "range, monitor, rounded",
    "tallies": "tallies, findings",
    "tallies-lag": "tallies, lag",
    "tallies-range": "tallies, means",
    "quantiles": "quantiles, one side",
    "comparison": "comparison, lag",
    "comparison-range": "comparison, groups",
    "comparison-log": "comparison, log",
    "compare": "compare",
    "matrix": "matrix",
    "approach": "approach",
    "approach-refuted": "approach, refuted",
    "regret": "regret",
    "experts": "experts",
    "experts-count": "experts, count",
    "predictor": "predictor",
    "proofs-lemma": "proof, prod.step",
    "proofs-using": "proof, using",
    "proofs-intervals": "proof, intervals",
    "proofs-generalize": "proof, generalize",
    "proofs-cells": "proof, cells",
    "proofs-sums": "proof, common.simplex",
    "proofs-sums-refuted": "proof, false sum",
    "proofs-algorithm": "algorithm, descent",
    "proofs-algorithm-refuted": "algorithm, refuted",
    "proofs-sceptic": "proof, guarantee",
    "proofs-sceptic-refuted": "proof, jump",
    "proofs-range": "proof, range",
    "proofs-target": "proof, target",
}


def keep_certificate(name, make, scratch):
    make(scratch / name)
    path = Path(shutil.copy(scratch / name / "certificate.jsonl", HERE / "certificates" / f"{name}.jsonl"))
    if isinstance(make, originals.FromTable):
        with path.with_suffix(".csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows([make.table, *zip(*make.table.values(), strict=True)])
    return figures(path, table_of(path))


def keep_log(name, scratch):
    """As a kill would leave it: with a snapshot, later records, and no closing record."""
    with kept_games.begun(name, log=scratch / f"{name}.log") as played:
        played.close()
        kept_games.forecast(name, played, 9)
        for path in scratch.glob(f"{name}.log*"):
            shutil.copyfile(path, HERE / "logs" / path.name)
        return {"kept": kept_games.position(played), "later": kept_games.position(kept_games.play_on(name, played))}


def keep_pickle(name):
    (HERE / "pickles" / f"{name}.pickle").write_bytes(pickle.dumps(played := kept_games.begun(name), protocol=5))
    return kept_games.position(kept_games.play_on(name, played))


def main():
    for folder in ("certificates", "logs", "pickles"):
        shutil.rmtree(HERE / folder, ignore_errors=True)
        (HERE / folder).mkdir()
    with tempfile.TemporaryDirectory() as folder:
        scratch, makers = Path(folder), {name: originals.MAKERS[original] for name, original in CERTIFICATES.items()}
        recorded = {
            "certificates": {name: keep_certificate(name, make, scratch) for name, make in makers.items()},
            "logs": {name: keep_log(name, scratch) for name in kept_games.LOGGED},
            "pickles": {name: keep_pickle(name) for name in kept_games.PICKLED},
        }
    (HERE / "recorded.json").write_text(json.dumps(recorded, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

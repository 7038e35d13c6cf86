"""Builds small witnesses from rows, with the kernel's own counting, and hands them to its reader."""

import io
import json
from fractions import Fraction
from typing import NamedTuple

from verify.kernel.certificate import Certificate
from verify.kernel.exact.numbers import GRID
from verify.kernel.tallies import records
from verify.kernel.tallies.counting import ClusterSums, cell_tally
from verify.kernel.tallies.referee import TallyReferee
from verify.kernel.tallies.rows import Labels, Rows

STATEMENT = {
    "kind": "tallies",
    "alpha": "1/20",
    "outcomes": ["0", "1"],
    "given": ["p"],
    "columns": [{"name": "x", "kind": "number"}, {"name": "g", "kind": "label"}],
    "side": None,
    "ordered": False,
    "settings": {},
}


class Row(NamedTuple):
    """A forecast and its wins, which are None if blank."""

    p: Fraction
    y: Fraction | None
    cluster: int = 0
    x: float = 0.0
    g: str = "a"
    trials: int = 1


def way(clustered=False, lag=1, margin=0, end_margin=0, in_order=False):
    margins = {"margin": str(int(margin * GRID)), "end_margin": str(int(end_margin * GRID))}
    return {"clusters": {"by": "time"} if clustered else None, "lag": lag, "in_order": in_order, **margins}


def bettors(*sizes, shape="shift", sign=1):
    return {"shape": shape, "sign": sign, "sizes": list(sizes)}


def rule(*conditions, exclusive=False, contrast=False):
    return {"conditions": list(conditions), "exclusive": exclusive, "contrast": contrast}


def above(threshold, column=0, holds=True):
    return {"column": column, "threshold": threshold, "above": holds}


def labelled(label, bits=8, equal=True):
    return {"column": 1, "label": label, "bits": bits, "equal": equal}


def kernel_rows(rows):
    names = sorted({row.g for row in rows})
    columns = [[row.x for row in rows], Labels([names.index(row.g) for row in rows], names)]
    wins = [0 if row.y is None else int(row.y * GRID) for row in rows]
    losses = [0 if row.y is None else int((row.trials - row.y) * GRID) for row in rows]
    trials = [row.trials for row in rows] if any(row.trials != 1 for row in rows) else None
    return Rows([int(row.p * GRID) for row in rows], wins, losses, columns.__getitem__, trials, GRID)


def pattern_of(listed, selection=None):
    family = records.read_terms(STATEMENT).family
    return records.read_listing(listed, *records.read_rows_bet_on({"target": 1, "selection": selection}, family))[0]


def counted(rows, pattern, the_way):
    rows, read = sorted(rows, key=lambda row: row.p), records.read_way(the_way)
    if not read.is_clustered:
        return cell_tally(kernel_rows(rows), pattern.selection)
    sums = ClusterSums()
    sums.add_rows(kernel_rows(rows), [row.cluster for row in rows], pattern, read.margins)
    return sums.tally(read.lag)


def tally(rows, listed, the_way, selection=None):
    counts = counted(rows, pattern_of(listed, selection), the_way)
    entry = {"target": 1, "selection": selection, "bettors": [listed]}
    if the_way["clusters"] is None:
        return entry | {"cells": [[*place, n, *map(str, sums)] for place, (n, *sums) in counts.items()]}
    return entry | {"gains": [[*gain[:2], *map(str, gain[2:])] for gain in counts.gains], "worst": str(counts.worst)}


def opening(*ways, forecaster=0, **changes):
    score = {"rows": 100, "trials": 100, "times": 100, "loss": "0", "impossible": [], "undecided": None}
    return {"forecaster": forecaster, "ways": list(ways), **score, **changes}


def view(*tallies, number=0, until=None, position=99):
    return {"way": number, "until": until, "position": position, "line": position + 2, "tallies": list(tallies)}


def claims_of(game, **terms):
    referee = TallyReferee(STATEMENT | terms)
    for record in game:
        referee.read(record)
    return referee.close().claims


def checked(game, claims, version=2, **terms):
    lines = [{"format": "verify-certificate", "version": version, "statement": STATEMENT | terms}, *game]
    text = "".join(json.dumps(line) + "\n" for line in [*lines, {"claims": claims}])
    return Certificate(io.BytesIO(text.encode())).check()

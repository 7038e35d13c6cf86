"""The kernel and the naive checker agree on audits by tallies, and on their mutants. VERIFY_MUTANTS sets the count."""

import copy
import io
import random
from collections import Counter
from datetime import date, timedelta
from fractions import Fraction as F

import pytest
from kernel.tallies import witnesses as w
from second_checker import mutations, naive_tallies, trials
from second_checker.naive_numbers import Invalid

import verify
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.tallies import cells
from verify.kernel.tallies.referee import TallyReferee


def by_hand(outcomes, side):
    """A witness with every kind of selection and shape that the side allows."""
    rng = random.Random(outcomes)
    rows = [
        w.Row(F(rng.choice([0, 3, 30, 31, 70]), 100), rng.choice([1, 1, 1, 1, 0, F(1, 2), None]), i // 2, i % 3, g)
        for i, g in enumerate("ab" * 60)
    ]
    selections = [
        None,
        w.rule(w.above("-0.025"), w.labelled("a")),
        w.rule(w.above("0.1", -1), w.above("125", 0, False)),
    ]
    selections += [w.rule(w.above("1"), w.labelled("b", 9, False), exclusive=True)]
    alone, together = [], ["taper"]
    if not side:
        selections += [w.rule(w.above("0"), contrast=True), {"column": 1, "levels": {"a": 3, "b": -1}}]
        selections += [{"column": 0, "centre": "1e-3", "exponent": -2}]
        waves = [{"half_periods": 5, "cosine": flag, "additive": flag} for flag in (False, True)]
        alone, together = ["slope", {"centre": -3, "negative": True}, *waves], ["taper", "lean", waves[1]]
    ways = [w.way(end_margin=F(1, 200), in_order=True), w.way(True, lag=outcomes - 1, margin=F(1, 200))]
    game = [w.opening(*ways, impossible=[4])]
    for number, sizes, shapes in [(0, [-3, 4], alone), (1, [-21, -14], together)]:
        tallies = [w.tally(rows, w.bettors(*sizes), ways[number], selection) for selection in selections]
        tallies += [w.tally(rows, w.bettors(sizes[1], shape=shape), ways[number]) for shape in shapes]
        game.append(w.view(*tallies, number=number))
    game.append(w.view(w.tally(rows[:40], w.bettors(2), ways[0]), until=20, position=39))
    statement = w.STATEMENT | {"outcomes": list("abc"[:outcomes]), "side": side, "ordered": True}
    return closed([{"format": "verify-certificate", "version": 2, "statement": statement}, *game, None])


def closed(lines):
    """With the kernel's claims, so that the records decide whether it is valid."""
    referee = TallyReferee(lines[0]["statement"])
    for record in lines[1:-1]:
        referee.read(record)
    return [*lines[:-1], {"claims": copy.deepcopy(referee.close().claims)}]


def kernel_objection(lines):
    try:
        with trials.deadline():
            Certificate(io.BytesIO(trials.encode(lines))).check()
    except BadInput as error:
        return str(error)
    return None


def audited(folder, **options):
    """The certificate of a real audit. `p` is too low in one group, and `q` is true."""
    rng, rows = random.Random(0), range(240)
    table = {"p": [rng.choice([0.1, 0.3]) for _ in rows], "g": [rng.choice("ab") for _ in rows]}
    table["q"] = [p + 0.6 * (g == "a") for p, g in zip(table["p"], table["g"], strict=True)]
    table |= {"y": [int(rng.random() < q) for q in table["q"]], "x": [rng.random() for _ in rows]}
    table["day"] = [str(date(2024, 1, 1) + timedelta(row // 2)) for row in rows]
    verify.audit(table, outcome="y", out=folder, report=False, **{"forecast": "p"} | options)
    return trials.decode((folder / "certificate.jsonl").read_text(encoding="utf-8"))


def audited_quantiles(folder, **options):
    """The intervals are too narrow, and in one group too high as well."""
    rng, rows = random.Random(0), range(240)
    table = {"g": [rng.choice("ab") for _ in rows], "y": [rng.randrange(10) for _ in rows]}
    table |= {"low": [4 if g == "a" else 8 for g in table["g"]], "high": [5 if g == "a" else 9 for g in table["g"]]}
    table["day"] = [str(date(2024, 1, 1) + timedelta(row // 2)) for row in rows]
    table["place"] = [row % 2 for row in rows]
    verify.audit(table, outcome="y", quantile=["0.1=low", "0.9=high"], out=folder, report=False, **options)
    return trials.decode((folder / "certificate.jsonl").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    choices = [{"forecast": ["p", "q"]}, {"time": "day", "group": "g", "feature": "x"}, {"lag": 3, "side": "low"}]
    real = [audited(tmp_path_factory.mktemp("audit"), **options) for options in choices]
    choices = [{"time": "day", "group": "g"}, {"lag": 2, "side": "high"}]
    real += [audited_quantiles(tmp_path_factory.mktemp("audit"), **options) for options in choices]
    return [by_hand(2, None), by_hand(3, None), by_hand(2, "low"), *real]


def test_the_page_gives_the_kernels_cells():
    assert naive_tallies.EDGES == cells.EDGES
    for cell in range(cells.CELLS):
        assert naive_tallies.middle_and_logit(cell) == (cells.MIDDLES[cell], cells.logit(cell))


def test_both_accept_the_originals(originals):
    for lines in originals:
        assert (kernel_objection(lines), naive_tallies.objection(lines)) == (None, None)


def test_both_judge_each_mutant_alike(originals):
    counts = Counter()
    for seed in range(trials.MUTANTS // 7):
        rng, lines = random.Random(seed), copy.deepcopy(originals[seed % len(originals)])
        part = rng.choice([lines[0]["statement"], lines[-1], *lines[1:-1]])
        mutations.edit(rng, part, lines)
        is_reclosed = False
        if part is not lines[-1] and rng.random() < 0.8:
            try:
                lines, is_reclosed = closed(lines), True
            except BadInput:
                with pytest.raises(Invalid):
                    naive_tallies.true_claims(lines[0]["statement"], lines[1:-1])
        kernel, naive = kernel_objection(lines), naive_tallies.objection(lines)
        counts["accepted" if kernel is None else "rejected"] += 1
        # The kernel demands its own last digits, where the naive checker takes any close lower bound.
        is_about_digits = not is_reclosed and kernel is not None and "is claimed to be" in kernel
        assert (kernel is None) == (naive is None) or is_about_digits, (seed, kernel, naive)
    trials.report("audits by tallies", counts)
    assert min(counts["accepted"], counts["rejected"]) > trials.MUTANTS / 70

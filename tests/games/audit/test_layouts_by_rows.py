"""A table's layout makes no evidence for a Sceptic of formulas, and hides no plain fault from it."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest
from support import game, read_records, write_records

import verify

KELLY, ALL_IN = game("capital * (y - p) / 2"), game("capital * (y - p) / p")
MOMENTUM = game("capital * s * (y - p)", state={"s": 0}, update={"s": "(y - p)"})


def audited(spec, table, **options):
    return verify.audit(spec, table, **{"forecast": "p", "outcome": "y"} | options)


def checked(spec, table, folder, **options):
    result = audited(spec, table, out=folder, report=False, **options)
    assert verify.check(result.certificate, spec, table).claim == result.verdict
    return result


def true_rows(count, seed=0, shift=0):
    chance = random.Random(seed)
    said = [chance.uniform(0.2, 0.7) for _ in range(count)]
    return [(p, int(chance.random() < p + shift)) for p in said]


def columns(rows, names="py"):
    return {name: list(column) for name, column in zip(names, zip(*rows, strict=True), strict=True)}


@pytest.mark.parametrize("spec", [ALL_IN, game("capital * (p - y) / (1 - p)"), MOMENTUM])
@pytest.mark.parametrize("options", [{"time": "t"}, {"time": "t", "lag": 2}, {"event": "t"}])
def test_the_mean_capital_is_at_most_one_when_each_day_retries_until_it_passes(spec, options):
    days, mean = [(1,), (0, 1), (0, 0, 1), (0, 0, 0)], 0
    for history in product(days, repeat=3):
        rows = [(0.5, y, day) for day, tries in enumerate(history) for y in tries]
        capital = audited(spec, columns(rows, "pyt"), **options).forecasters["p"]["capital"]
        mean += Fraction(capital) / 2 ** len(rows)
    assert 0 < mean <= 1


def test_rows_weigh_one_over_the_largest_batch_so_far():
    # The first batch counts its lowest gain, -1/4. Then each row weighs 1/2: a gain of 1/8, and then of 1/4.
    table = {"p": [0.5] * 5, "y": [1, 0, 1, 1, 1], "t": [1, 1, 2, 3, 3]}
    assert Fraction(audited(KELLY, table, time="t").forecasters["p"]["capital"]) == Fraction(3 * 9 * 5, 4 * 8 * 4)


@pytest.mark.parametrize("end", [0, 0.005])
def test_the_mean_capital_is_at_most_one_at_either_end_of_a_rounded_zero(end):
    bold, truth, mean = game("capital * (y - p) * 100 if p == 0 else 0"), Fraction(str(end)), 0
    for outcomes in product((0, 1), repeat=3):
        found = audited(bold, {"p": [0] * 3, "y": outcomes}, rounded_to="0.01").forecasters["p"]
        mean += math.prod(truth if y else 1 - truth for y in outcomes) * Fraction(found["capital"])
    assert 0 < mean <= 1


def test_a_rounded_zero_refutes_nothing(tmp_path):
    table = {"p": [0, 0.25, 0.5, 0.31, 0.5, 0.5], "y": [1, 0, 1, 0, 0, 1]}
    result = checked(KELLY, table, tmp_path)
    assert (result.verdict, result.forecasters["p"]["impossible"]) == ("no-evidence", [2])
    assert "rounded_to=0" in result.summary
    assert audited(KELLY, table, rounded_to="0").forecasters["p"]["log10_e"] == "inf"


def test_evidence_that_rounding_explains_is_withheld(tmp_path):
    table = {"p": [0.4] * 400, "y": random.Random(0).sample([0, 1] * 200, 400)}
    result = checked(KELLY, table, tmp_path, rounded_to="0.2")
    assert result.verdict == "unknown" and "rounded_to=" in result.summary
    assert audited(KELLY, table, rounded_to="0").verdict == "evidence"


def test_a_table_sorted_by_outcome_is_shuffled(tmp_path):
    table = columns(sorted(true_rows(200), key=lambda row: -row[1]))
    result = checked(KELLY, table, tmp_path)
    assert result.verdict == "no-evidence" and "sorted by outcome" in result.summary
    assert audited(KELLY, table, dependence="named").verdict == "evidence"


def test_a_fault_is_found_in_a_sorted_table():
    result = audited(KELLY, columns(sorted(true_rows(300, shift=0.2), key=lambda row: row[1])))
    assert result.verdict == "evidence" and result.forecasters["p"]["log_loss"] > 0


def test_repeated_questions_are_guessed_or_named(tmp_path):
    table = columns([(p, y, f"q{i}") for i, (p, y) in enumerate(true_rows(60)) for _ in range(5)], "pyq")
    assert audited(MOMENTUM, table, dependence="named").verdict == "evidence"
    guessed = checked(MOMENTUM, table, tmp_path / "guessed")
    assert guessed.verdict == "unknown" and 'event="q"' in guessed.summary
    assert (guessed.forecasters["p"]["p_value"], guessed.forecasters["p"]["first_crossing"]) == (1, None)
    named = checked(MOMENTUM, table, tmp_path / "named", event="q")
    assert named.verdict == "no-evidence"
    assert [way["by"] for way in named.forecasters["p"]["clusters"]] == ["event"]


@pytest.mark.parametrize("are_last", [False, True])
def test_blanks_that_hide_one_outcome_make_no_evidence(are_last, tmp_path):
    rows = [(p, y if y or i % 2 else None) for i, (p, y) in enumerate(true_rows(400))]
    table = columns(sorted(rows, key=lambda row: are_last and row[1] is None))
    result = checked(KELLY, table, tmp_path)
    assert result.verdict == "unknown" and 'blank_outcomes="ignore"' in result.summary
    assert audited(KELLY, table, blank_outcomes="ignore").verdict == "evidence"


@pytest.mark.parametrize("option", ["feature", "count"])
def test_options_of_the_standard_sceptic_are_refused(option):
    with pytest.raises(verify.BadInput, match=f"{option}= is for the standard Sceptic"):
        audited(KELLY, {"p": [0.5], "y": [1], "n": [1]}, **{option: "n"})


@pytest.mark.parametrize(
    "change",
    [{"margins": [["0", "0"]]}, {"margins": [["-1", "0"]]}, {"margins": []}, {"by_event": True}, {"shuffled": True}],
)
def test_a_forged_layout_is_not_valid(change, tmp_path):
    table = {"p": [0.25, 0.5, 0.31], "y": [1, 0, 1]}
    header, *rest = read_records(checked(KELLY, table, tmp_path).certificate)
    header["statement"]["layout"] |= change
    assert verify.check(write_records(tmp_path / "forged", [header, *rest]), table).verdict == "invalid"


def test_format_1_has_no_layout(tmp_path):
    header, *rest = read_records(checked(KELLY, {"p": [0.5], "y": [1]}, tmp_path).certificate)
    assert "format 1" in verify.check(write_records(tmp_path / "forged", [header | {"version": 1}, *rest])).message

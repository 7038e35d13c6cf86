"""One or two questions, each forecast many times, show no pattern. Only their column's name tells what they are."""

import pytest

import verify


def verdict(name, values, outcomes):
    return verify.audit({name: values, "p": [0.5] * len(values), "y": outcomes}, forecast="p", outcome="y").verdict


@pytest.mark.parametrize("name", ["question", "Question ID", "event_id", "market"])
def test_forecasts_of_a_few_questions_are_no_evidence(name):
    assert verdict(name, ["Q1"] * 30, [1] * 30) == "unknown"
    assert verdict(name, ["Q1"] * 40 + ["Q2"] * 5, [1] * 40 + [0] * 5) == "unknown"


def test_other_columns_with_one_value_leave_the_evidence():
    assert verdict("country", ["Peru"] * 30, [1] * 30) == "evidence"
    assert verdict("question", ["Will it rain?"] * 40, [1] * 20 + [0] + [1] * 19) == "evidence"

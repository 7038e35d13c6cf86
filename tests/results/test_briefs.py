"""The title and the two sentences with which a report opens."""

import random
import re

import pytest
from support import game

import verify

JARGON = re.compile(r"sceptic|capital|e-value|p-value|calibrat|cluster|brier|threshold|--", re.I)
CHANCE = random.Random(0)
P = [round(CHANCE.uniform(0.1, 0.9), 6) for _ in range(500)]
Y = [int(CHANCE.random() < p) for p in P]
WRONG = [round(1 - p, 6) for p in P]
CASES = {
    "evidence": (lambda: verify.audit(forecast=WRONG, outcome=Y), "by more than chance explains"),
    "none": (lambda: verify.audit(forecast=P, outcome=Y), "does not show that they are right"),
    "one side": (lambda: verify.audit(forecast=P, outcome=Y, side="low"), "no evidence that the forecasts are too low"),
    "too few": (lambda: verify.audit(forecast=P[:2], outcome=Y[:2]), "With only 2 outcomes"),
    "one time": (lambda: verify.audit(forecast=P, outcome=Y, time=[1] * 500), "so few separate events"),
    "foul": (lambda: verify.audit(game("1"), forecast=P, outcome=Y), "says nothing of the forecasts"),
    "means": (lambda: verify.audit(forecast=WRONG, outcome=P, range=(0, 1)), "and the outcomes"),
    "winner": (
        lambda: verify.compare({"a": P, "b": WRONG, "y": Y}, forecast=["a", "b"], outcome="y"),
        "a forecast better than b",
    ),
    "tie": (lambda: verify.compare({"a": P, "b": P, "y": Y}, forecast=["a", "b"], outcome="y"), "cannot say whether"),
    "certified": (lambda: verify.certify(forecast=WRONG, outcome=Y), "which is better than"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_answer_is_two_plain_sentences(name):
    run, phrase = CASES[name]
    answer = run().section.brief.answer
    assert phrase in " ".join(answer) and not JARGON.search(" ".join(answer))
    assert all(sentence.endswith(".") and ". " not in sentence for sentence in answer)


def test_the_title_names_the_file_without_its_folder_and_a_certificate_gives_the_same_answer(tmp_path):
    (table := tmp_path / "games.csv").write_text("elo,won\n" + "".join(map("{},{}\n".format, WRONG, Y)))
    result = verify.audit(table, forecast="elo", outcome="won", where="elo > 0.2", out=tmp_path / "run")
    page = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert "<h1>Audit of elo in games.csv</h1>" in page and "only rows where elo &gt; 0.2" in page
    assert page.index("more than chance") < page.index("Findings") < page.index("<svg") < page.index("verify check")
    [again] = verify.report(result.certificate).parts
    assert again.section.brief.title == "Audit of elo, against won"
    assert again.section.brief.answer[0] == result.section.brief.answer[0]


@pytest.mark.slow
@pytest.mark.parametrize("verb", [verify.audit, verify.compare])
def test_many_forecasters_and_groups_make_a_small_page(verb, tmp_path):
    names = [f"model {i}" for i in range(16)]
    rows = {name: [round(p**0.2 * 0.9 + i / 1e3, 6) for p in P] for i, name in enumerate(names)}
    verb(rows | {"y": Y, "site": list(range(50)) * 10}, forecast=names, outcome="y", group="site", out=tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 300_000

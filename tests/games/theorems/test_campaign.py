import time

import pytest
from support import lemma

from verify.games.theorems.campaign import Campaign
from verify.kernel.errors import Undecided
from verify.kernel.formulas.terms import FALSE, TRUE
from verify.search.provers.portfolio import Question


def quick_budgets(monkeypatch, spec, timeout):
    """The seconds that the quick pass gives to each claim. The clock stands still."""
    budgets, quickly = [], Question.quickly

    def recorded(question, deadline):
        if question.condition in (TRUE, FALSE):
            return quickly(question, deadline)
        budgets.append(deadline)
        raise Undecided("not tried")

    def thoroughly(*_):
        raise Undecided("not tried")

    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: 0.0)
        patch.setattr(Question, "quickly", recorded)
        patch.setattr(Question, "thoroughly", thoroughly)
        list(Campaign(spec, timeout).records())
    return budgets


@pytest.mark.parametrize("timeout", [10, 1000])
def test_budgets_are_shares_of_the_timeout(monkeypatch, timeout):
    alone = lemma("x", [], "exp(x) > x")
    assert quick_budgets(monkeypatch, alone, timeout) == pytest.approx([timeout / 100])
    two = alone | {"sizes": {"M": [1, 2]}}
    assert quick_budgets(monkeypatch, two, timeout) == pytest.approx([timeout / 20] * 2)

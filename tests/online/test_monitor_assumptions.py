"""`Monitor(independent=True)` and `Monitor(rounded_to=...)`."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest
from support import game

import verify

DOUBLING = game("capital * (y - p)")


def capital(monitor):
    return Fraction(monitor.result().capital)


def test_late_and_lost_labels_cost_an_independent_monitor_nothing(tmp_path):
    chance = random.Random(0)
    rows = [(p := chance.uniform(0.1, 0.7), chance.random() < p + 0.2) for _ in range(300)]
    prompt, default = verify.Monitor(), verify.Monitor()
    late = verify.Monitor(independent=True, log=tmp_path / "log")
    for monitor in (late, default):
        for bet, (p, _) in enumerate(rows):
            monitor.forecast(p, id=bet)
        for bet, (_, y) in enumerate(rows):
            if bet % 20:
                monitor.observe(y if bet % 10 else None, id=bet)
    for bet, (p, y) in enumerate(rows):
        if bet % 10:
            prompt.observe(p, y, id=bet)
    result, checked = late.close(), verify.check(tmp_path / "log")
    assert (late.has_evidence, default.has_evidence) == (True, False)
    assert (capital(late), result.open, result.cancelled) == (capital(prompt), 15, 15)
    assert "outcomes do not depend on each other" in result.summary
    assert (checked.assumption, checked.independent) == (result.assumption, True)
    assert result.summary in checked.summary


@pytest.mark.parametrize(
    ("begun", "other"),
    [({"independent": True}, {"independent": False}), ({}, {"independent": True}), ({}, {"rounded_to": 0.01})],
)
def test_the_log_keeps_its_assumptions(begun, other, tmp_path):
    with verify.Monitor(log=tmp_path / "log", **begun) as monitor:
        monitor.observe(0.5, 1, groups={"city": "north"})
    with pytest.raises(verify.LogError, match=f"begun with {next(iter(other))}"):
        verify.Monitor(log=tmp_path / "log", **other)
    assert verify.Monitor(log=tmp_path / "log").close().independent == bool(begun)


@pytest.mark.parametrize("settings", [{"independent": "no"}, {"rounded_to": -1}, {"rounded_to": 0.1, "spec": DOUBLING}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(verify.BadInput, match=next(iter(settings))):
        verify.Monitor(**settings)


def test_a_foul_at_a_late_label_ends_the_game(tmp_path):
    monitor = verify.Monitor(game("y"), independent=True, log=tmp_path / "log")
    monitor.forecast(0.5)
    with pytest.raises(verify.Refuted):
        monitor.observe(1)
    assert verify.check(tmp_path / "log").claim == "refuted"


def mean_capital(truths, play):
    """The exact mean over all outcomes, where row i's are drawn from truths[i]."""
    every = product(*(range(len(truth)) for truth in truths))
    return sum(math.prod(truth[y] for truth, y in zip(truths, ys, strict=True)) * capital(play(ys)) for ys in every)


@pytest.mark.parametrize("spec", [None, DOUBLING])
def test_the_mean_capital_is_one_with_independent_labels_out_of_order(spec):
    ps = [Fraction(n, 8) for n in (1, 3, 6, 2, 4, 7)]

    def play(ys):
        monitor = verify.Monitor(spec, independent=True)
        for bet, p in enumerate(ps):
            monitor.forecast(p, id=bet)
        monitor.cancel(2)
        for bet in (4, 0, 3, 1):
            monitor.observe(ys[bet], id=bet)
        return monitor

    assert 1 - Fraction(1, 10**20) < mean_capital([(1 - p, p) for p in ps], play) <= 1


def test_a_new_run_has_mean_capital_one_when_outcomes_choose_its_start():
    def play(ys):
        monitor = verify.Monitor(DOUBLING)
        for bet, y in enumerate(ys):
            monitor.forecast(0.25, id=bet)
            if bet == 1 + ys[0]:
                monitor.restart()
            if y:
                monitor.observe(y, id=bet)
        for bet in monitor.waiting:
            monitor.observe(0, id=bet)
        return monitor

    assert 1 - Fraction(1, 10**20) < mean_capital([(Fraction(3, 4), Fraction(1, 4))] * 5, play) <= 1


@pytest.mark.parametrize("meant", [Fraction(0), Fraction(1, 50), Fraction(1, 20)])
@pytest.mark.parametrize(
    ("forecasts", "truths"),
    [
        (
            [[1, 0], [0, 1], [0.5, 0.5], [1, 0], [1, 0]],
            lambda q: [(1 - q, q), (q, 1 - q), (Fraction(1, 2),) * 2, *[(1 - q, q)] * 2],
        ),
        ([[0, 0.25, 0.75]] * 4, lambda q: [(q, (1 - q) / 4, 3 * (1 - q) / 4)] * 4),
    ],
)
def test_the_mean_capital_is_at_most_one_whatever_a_rounded_zero_stood_for(forecasts, truths, meant):
    def play(ys):
        monitor = verify.Monitor(outcomes=len(forecasts[0]), rounded_to=0.1)
        for p, y in zip(forecasts, ys, strict=True):
            monitor.observe(p, y)
        return monitor

    mean = mean_capital(truths(meant), play)
    assert mean <= 1
    assert meant < Fraction(1, 20) or mean > 1 - Fraction(1, 10**9)  # at the worst end, the bets are fair


def test_one_wrong_zero_is_no_evidence_if_rounded_but_many_are(tmp_path):
    exact, rounded = verify.Monitor(), verify.Monitor(rounded_to=0.01, log=tmp_path / "log")
    for monitor in (exact, rounded):
        for bet in range(200):
            monitor.observe(0, bet == 100, id=bet)
    result = rounded.close()
    assert (exact.result().p_value, result.verdict, result.impossible) == (0, "no-evidence", [100])
    assert result.p_value == verify.check(tmp_path / "log").forecasters["forecast"]["p_value"] > 0.05
    for bet in range(100):
        rounded.observe(1, bet % 10 > 0)
    assert 0 < rounded.close().p_value < 0.05

"""Holds the forecasting solvers and referees to their theorems, by a count kept apart from the kernel's."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any, cast

from gmpy2 import mpq
from hypothesis import strategies as st
from hypothesis import target

from verify.fuzzing import strategies
from verify.fuzzing.findings import Case
from verify.games.forecasting.play import Play, new_play
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.betting.protocol import Facts, Foul
from verify.kernel.certificate import Certificate
from verify.kernel.exact.numbers import GRID, Rational, to_grid
from verify.kernel.families.accounts import MONEY, Accounts, Move
from verify.results.exact_forecast import ExactForecast
from verify.runs.recording import closing_line

Mixture = Sequence[tuple[Fraction, Sequence[Fraction]]]
_EPSILONS = [Fraction(1, 10**9), Fraction(1, 2), Fraction(1, 10**30)]
_BONUSES = [Fraction(1), Fraction(1, 10**40)]
_ROUNDING = Fraction(1, 10**28)
_ACCOUNT_ROUNDING = mpq(1, 10**15)


def _realities(size: int) -> st.SearchStrategy[list[int | None]]:
    """None is the worst outcome: the one that gains Sceptic most."""
    return st.lists(st.none() | st.integers(0, size - 1), min_size=1, max_size=8)


def _means(mixture: Mixture, gains: Callable[[Sequence[Fraction]], list[Fraction]]) -> list[Fraction]:
    rows = [[weight * gain for gain in gains(p)] for weight, p in mixture]
    return [sum(column, Fraction(0)) for column in zip(*rows, strict=True)]


def _require_mixture(case: Case, mixture: Mixture, size: int, diameter: Fraction | None) -> None:
    shown = [(str(weight), list(map(str, p))) for weight, p in mixture]
    distributions = [[weight for weight, _ in mixture], *(p for _, p in mixture)]
    is_shaped = 1 <= len(mixture) <= size and all(len(p) == size for _, p in mixture)
    case.require(
        is_shaped and all(min(x) >= 0 and sum(x) == 1 for x in distributions),
        f"{shown} is not a mixture of at most {size} forecasts",
    )
    for (_, p), (_, q) in combinations(mixture, 2) if diameter else ():
        distance = sum((a - b) ** 2 for a, b in zip(p, q, strict=True))
        case.require(diameter and distance <= diameter**2, f"{shown} is wider than the diameter {diameter}")


def _giving(forecast: Sequence[Fraction]) -> Facts:
    return Facts((), (tuple(to_grid(mpq(x)) for x in forecast),), ())


def _finish(case: Case, play: Play, lines: list[str]) -> dict[str, Any]:
    claims = play.verdict().claims
    Certificate(io.BytesIO("".join([*lines, closing_line(claims)]).encode())).check()
    case.require(claims["open"] == 0, "a bet was left open")
    return claims


def defended_sceptic(data: st.DataObject) -> str:
    """A legal Sceptic must be defended, and the capitals must be what they are claimed to be."""
    sceptic, epsilon = data.draw(strategies.sceptics()), data.draw(st.sampled_from(_EPSILONS))
    is_randomized = sceptic.jumps or data.draw(st.booleans())
    diameter = data.draw(st.sampled_from([None, Fraction(1, 100)])) if is_randomized and sceptic.size < 4 else None
    spec = sceptic.spec(epsilon, "randomized" if is_randomized else None) | (
        {"diameter": str(diameter)} if diameter else {}
    )
    case, lines, outcomes = Case(spec), list[str](), data.draw(_realities(sceptic.size))
    state, capital, spent, loss = sceptic.opening(), Fraction(1), Fraction(0), Fraction(0)
    with case.blaming("the game"):
        play = new_play(ForecastingSpec.load(spec).statement(), lines.append)
        for n, y in enumerate(outcomes, 1):
            case.add_row(0)
            p = ExactForecast(play.forecast(n, Facts()), spec["outcomes"], play.mixture)
            mixture = [(weight, list(point)) for weight, point in p.mixture]
            means = _means(mixture, lambda x, state=state, n=n: sceptic.gains(state, n, x))  # type: ignore[misc]
            y, spent = means.index(max(means)) if y is None else y, spent + max(Fraction(0), *means)
            case.rows[-1]["what happened"] = str(y)
            _require_mixture(case, mixture, sceptic.size, diameter)
            case.require(spent <= epsilon * n / (n + 1), "the forecasts let the Sceptic gain more than the slack")
            play.observe(n, y)
            capital += sceptic.gains(state, n, list(p))[y]
            loss += Fraction(sum((x - (w == y)) ** 2 for w, x in enumerate(p))) / (2 if sceptic.size == 2 else 1)
            state = sceptic.updated(state, list(p), y)
        claims = _finish(case, play, lines)
        exact = {key: Fraction(*map(int, mpq(claims[key]).as_integer_ratio())) for key in ("capital", "brier")}
        case.require(0 <= exact["capital"] - capital <= _ROUNDING, "the capital is not what is claimed")
        case.require(0 <= exact["brier"] - loss / len(outcomes) <= _ROUNDING, "the Brier score is not what is claimed")
        if is_randomized:
            excess = mpq(claims["side_capital"]) * mpq(1 + epsilon) - mpq(capital + epsilon - spent)
            case.require(abs(excess) <= mpq(_ROUNDING), "Forecaster's capital is not what its side bets make")
    target(float(spent / epsilon), label="share of the slack used")
    return "legal Sceptics"


def given_forecasts(data: st.DataObject) -> str:
    """Legal or not, a play as given must be refuted exactly where the rules say."""
    sceptic = replace(data.draw(strategies.sceptics()), bonus=data.draw(st.sampled_from([Fraction(0)] * 4 + _BONUSES)))
    turns = st.tuples(strategies.forecasts(sceptic.size), st.integers(0, sceptic.size - 1))
    rounds = data.draw(st.lists(turns, min_size=1, max_size=5))
    state, totals = sceptic.opening(), [Fraction(0)]
    for n, (p, y) in enumerate(rounds, 1):
        totals.append(totals[-1] + max(Fraction(0), *sceptic.gains(state, n, p)))
        state = sceptic.updated(state, p, y)
    # About as much slack as the play needs, so that it is decided near the boundary.
    spare = Fraction(data.draw(st.sampled_from([9, 11, 10, 5, 30])), 10 * len(rounds))
    epsilon = totals[-1] * (1 + spare) or Fraction(1)
    spec = sceptic.spec(epsilon, data.draw(st.sampled_from(["continuous", "randomized"])))
    case, lines = Case(spec, ("certify", "--as-given")), list[str]()
    with case.blaming("the game"):
        play = new_play(ForecastingSpec.load(spec).statement(given=["given"], as_given=True), lines.append)
        for n, (p, y) in enumerate(rounds, 1):
            case.add_row(y, p)
            margin = epsilon * n / (n + 1) - totals[n]
            with suppress(Foul):
                play.forecast(n, _giving(p))
                case.require(margin >= 0 and not sceptic.bonus, "a forecast that should be refuted was accepted")
                play.observe(n, y)
            if play.referee.foul:
                case.require(margin < _ROUNDING or sceptic.bonus, "a defensive forecast was refuted")
                break
        _finish(case, play, lines)
    return "illegal Sceptics" if sceptic.bonus else "plays as given"


def _money_outside(play: Play, accounts: set[Accounts]) -> Rational:
    """The capital, less what these accounts hold."""
    held = sum(sum(account.wealth) for account in accounts)
    return play.referee.capital - mpq(held, MONEY)


def shipped_portfolios(data: st.DataObject) -> str:
    size, use = data.draw(st.sampled_from([(2, "standard"), (2, "pool"), (3, "standard"), (5, "standard")]))
    epsilon = "1e-9" if use == "pool" else data.draw(st.sampled_from(["1e-9", "0"]))
    spec = {"kind": "continuous", "outcomes": list(map(str, range(size))), "epsilon": epsilon, "sceptic": {"use": use}}
    case, lines, regret = Case(spec), list[str](), Fraction(0)
    rounds = data.draw(
        st.lists(st.tuples(strategies.forecasts(size), st.integers(0, size - 1)), min_size=1, max_size=12)
    )
    with case.blaming("the game"):
        play = new_play(ForecastingSpec.load(spec).statement(given=["given"]), lines.append)
        for n, (given, y) in enumerate(rounds, 1):
            case.add_row(y, given)
            facts = _giving(given)
            move = cast(Move, play.referee.preview(facts).move)
            scaled = play.forecast(n, facts)
            betting = {accounts for accounts, _ in move.common_stakes(scaled)}
            before, p = _money_outside(play, betting), ExactForecast(scaled, ())
            play.observe(n, y)
            leak = abs(_money_outside(play, betting) - before)
            case.require(leak <= _ACCOUNT_ROUNDING, "the accounts do not gain what the capital gains")
            regret += sum(
                (a - (w == y)) ** 2 - (b - (w == y)) ** 2 for w, (a, b) in enumerate(zip(p, given, strict=True))
            )
        bound = mpq(_finish(case, play, lines)["given"][0]["regret_bound"])
        case.require(mpq(regret) / (2 if size == 2 else 1) <= bound, "the regret is above its bound")
    return "portfolios"


def any_advice(data: st.DataObject) -> str:
    """The standard Sceptic, with advice and delays of any kind. The kernel tests its bounds as it closes."""
    size = data.draw(st.sampled_from([2, 3, 5]))
    spec = {
        "kind": "continuous",
        "outcomes": list(map(str, range(size))),
        "epsilon": str(data.draw(st.sampled_from(_EPSILONS))),
    }
    case, lines, waiting = Case(spec), list[str](), list[tuple[int, int]]()
    advised = st.lists(st.integers(1, GRID // size), min_size=size - 1, max_size=size - 1)
    rounds = st.tuples(strategies.forecasts(size), advised, st.integers(0, size - 1), st.booleans())
    with case.blaming("the game"):
        play = new_play(
            ForecastingSpec.load(spec).statement(given=["given"], max_open=None, advised=True), lines.append
        )
        for n, (given, rest, y, is_late) in enumerate(data.draw(st.lists(rounds, min_size=1, max_size=12)), 1):
            case.add_row(y, given)
            play.forecast(n, _giving(given)._replace(advice=(GRID - sum(rest), *rest)))
            waiting.append((n, y))
            while waiting and not is_late:
                play.observe(*waiting.pop())
        for bet, y in waiting:
            play.observe(bet, y)
        peak = mpq(_finish(case, play, lines)["max_capital"])
        case.require(peak <= 1 + play.referee.game.epsilon, "the capital passed 1 + epsilon")
    return "any advice"


def other_solver(solver: Callable[..., Any], data: st.DataObject) -> str:
    """The same legal Sceptics, against a function that is called like `verify.defend`."""
    sceptic, slack = data.draw(strategies.sceptics()), data.draw(st.sampled_from([Fraction(1, 10**6), Fraction(1, 10)]))
    diameter = data.draw(st.sampled_from([None, Fraction(1, 100)])) if sceptic.size < 4 else None
    spec = sceptic.spec(slack, "randomized") | ({"diameter": str(diameter)} if diameter else {})
    case, state = Case(spec, ("certify", "--as-given")), sceptic.opening()
    for n, y in enumerate(data.draw(_realities(sceptic.size))[:3], 1):

        def move(p: Sequence[Any], state: Any = state, n: int = n) -> list[Fraction]:
            return sceptic.gains(state, n, list(map(Fraction, p)))

        with case.blaming("the solver"):
            answer = solver(move, outcomes=sceptic.size, slack=slack, diameter=diameter)
            mixture = [(Fraction(weight), list(map(Fraction, p))) for weight, p in answer]
        _require_mixture(case, mixture, sceptic.size, diameter)
        means, heaviest = _means(mixture, move), max(mixture)[1]
        case.add_row(y := means.index(max(means)) if y is None else y, heaviest)
        shown = [(str(weight), list(map(str, p))) for weight, p in mixture]
        case.require(
            max(means) <= slack,
            f"against {shown}, outcome {means.index(max(means))} gains {max(means)} on average, above the slack "
            f"{slack}",
        )
        state = sceptic.updated(state, heaviest, y)
    return "legal Sceptics"

"""Hypothesis strategies for your own tests. Numbers are Fractions, and end points and ties come up often."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from hypothesis import strategies as st

from verify.fuzzing.generated import CONTINUOUS_SHAPES, SHAPES, GeneratedSceptic

_SIMPLE = [Fraction(x) for x in ("1/2", "0", "1", "1/3", "2/3", "1/10", "9/10", "1e-9", "0.999999999")]
_SCALES = [Fraction(x) for x in ("1", "1", "1", "1000", "1e-6", "1e30", "1e-30")]


def probabilities() -> st.SearchStrategy[Fraction]:
    """Draw probabilities, with 0, 1 and values close to them among the frequent ones.

    Returns
    -------
    SearchStrategy
        Of Fractions.

    Examples
    --------
    >>> @hypothesis.given(verify.strategies.probabilities())
    ... def test(p):
    ...     assert 0 <= p <= 1
    >>> test()
    """
    return st.sampled_from(_SIMPLE) | st.integers(0, 1_000).map(lambda k: Fraction(k, 1_000))


def forecasts(outcomes: int = 2, values: st.SearchStrategy[Fraction] | None = None) -> st.SearchStrategy[Any]:
    """Draw forecasts.

    Parameters
    ----------
    outcomes : int, default 2
        How many outcomes there are.
    values : SearchStrategy, optional
        The probabilities of all outcomes but the first are drawn from it, while they fit.

    Returns
    -------
    SearchStrategy
        Of tuples with a Fraction for each outcome.

    Examples
    --------
    >>> @hypothesis.given(verify.strategies.forecasts(outcomes=3))
    ... def test(p):
    ...     assert sum(p) == 1
    >>> test()
    """

    def on_simplex(drawn: list[Fraction], is_scaled: bool) -> tuple[Fraction, ...]:
        if is_scaled and any(drawn):
            return tuple(x / sum(drawn) for x in drawn)
        left, rest = Fraction(1), list[Fraction]()
        for x in drawn[1:]:
            rest.append(min(x, left))
            left -= rest[-1]
        return (left, *rest)

    lists = st.lists(probabilities() if values is None else values, min_size=outcomes, max_size=outcomes)
    return st.builds(on_simplex, lists, st.booleans() if outcomes > 2 else st.just(False))


def plays(outcomes: int = 2, max_rounds: int = 20) -> st.SearchStrategy[list[int]]:
    """Draw sequences of outcomes.

    Parameters
    ----------
    outcomes : int, default 2
        How many outcomes there are.
    max_rounds : int, default 20
        The longest sequence.

    Returns
    -------
    SearchStrategy
        Of lists of outcomes, by position.

    Examples
    --------
    >>> @hypothesis.given(verify.strategies.plays(max_rounds=5))
    ... def test(play):
    ...     assert set(play) <= {0, 1} and len(play) <= 5
    >>> test()
    """
    return st.lists(st.integers(0, outcomes - 1), min_size=1, max_size=max_rounds)


@st.composite
def sceptics(draw: st.DrawFn, outcomes: int | None = None, continuous: bool = False) -> GeneratedSceptic:
    """Draw Sceptics that are legal and awkward.

    Parameters
    ----------
    outcomes : int, optional
        How many outcomes there are. By default it is from 2 to 4.
    continuous : bool, default False
        Whether to leave out gains that jump as the forecast changes.

    Returns
    -------
    SearchStrategy
        Of Sceptics, with `.spec(epsilon)` for this package's verbs and `.gains(state, n, p)` for your code.

    Examples
    --------
    >>> @hypothesis.given(verify.strategies.sceptics(continuous=True))
    ... def test(sceptic):
    ...     assert sceptic.spec(Fraction(1, 100))["kind"] == "continuous"
    >>> test()
    """
    size = outcomes or draw(st.sampled_from([2, 2, 3, 4]))
    shapes = st.sampled_from(list(CONTINUOUS_SHAPES if continuous else SHAPES))
    stakes = draw(st.tuples(*[st.tuples(shapes, probabilities(), probabilities())] * size))
    return GeneratedSceptic(stakes, draw(st.sampled_from(_SCALES)))


def moves(outcomes: int = 2, continuous: bool = False) -> st.SearchStrategy[Callable[[Sequence[Fraction]], Any]]:
    """Draw legal moves, as `verify.defend` takes them.

    Parameters
    ----------
    outcomes : int, default 2
        How many outcomes there are.
    continuous : bool, default False
        Whether to leave out gains that jump as the forecast changes.

    Returns
    -------
    SearchStrategy
        Of functions from a forecast to its gains.

    Examples
    --------
    >>> @hypothesis.given(verify.strategies.moves(), verify.strategies.forecasts())
    ... def test(move, p):
    ...     assert sum(chance * gain for chance, gain in zip(p, move(p))) <= 0
    >>> test()
    """
    return sceptics(outcomes, continuous).map(lambda sceptic: partial(sceptic.gains, sceptic.opening(), 1))


def _grid(entries: st.SearchStrategy[Any], *sizes: int) -> st.SearchStrategy[Any]:
    for size in reversed(sizes):
        entries = st.lists(entries, min_size=size, max_size=size)
    return entries


@st.composite
def matrices(draw: st.DrawFn, max_size: int = 5) -> Any:
    """Draw matrices with many equal entries, and some that are huge or tiny.

    Parameters
    ----------
    max_size : int, default 5
        The most rows, and the most columns.

    Returns
    -------
    SearchStrategy
        Of lists of rows of Fractions.

    Examples
    --------
    >>> @hypothesis.given(verify.strategies.matrices(max_size=3))
    ... def test(loss):
    ...     assert len(loss) <= 3
    >>> test()
    """
    entries = st.integers(-3, 3).map(Fraction) | st.sampled_from(_SCALES)
    return draw(_grid(entries, draw(st.integers(1, max_size)), draw(st.integers(1, max_size))))


@st.composite
def approachable_games(draw: st.DrawFn, max_size: int = 3) -> dict[str, Any]:
    """Draw games whose target just holds the payoffs of some mixed action. It may be flat or unbounded.

    Parameters
    ----------
    max_size : int, default 3
        The most actions of each player, coordinates of a payoff, and faces of the target but one.

    Returns
    -------
    SearchStrategy
        Of specs of the kind "approach".

    Examples
    --------
    >>> @hypothesis.given(verify.strategies.approachable_games())
    ... def test(spec):
    ...     assert spec["kind"] == "approach"
    >>> test()
    """
    ours, theirs, size, rows = (draw(st.integers(1, max_size)) for _ in range(4))
    payoff, normals = draw(_grid(st.integers(-3, 3), ours, theirs, size)), draw(_grid(st.integers(-2, 2), rows, size))
    normals += [[-c for c in normals[0]]] * draw(st.booleans())
    p = draw(forecasts(ours))
    held = [[sum(x * row[j][c] for x, row in zip(p, payoff, strict=True)) for c in range(size)] for j in range(theirs)]
    bounds = [str(max(sum(c * x for c, x in zip(normal, a, strict=True)) for a in held)) for normal in normals]
    return {"kind": "approach", "payoff": payoff, "target": {"normals": normals, "bounds": bounds}}

"""A call that is refused changes nothing, and what it costs does not grow with the log."""

import pytest
from support import game

import verify
from verify.online.logs import Log

# The input x chooses the Sceptic's behaviour. At 1 the move jumps past 0, so there is no forecast to find.
MOODY = game("((1 if p < 1/2 else -1) if x == 1 else 1/2 - p) * (y - p) / 2", inputs={"x": [0, 1]})
# At 1 the state passes the limit on numbers, once the outcome is known.
SWELLING = game(
    "(1/2 - p) * (y - p) / 1000",
    inputs={"x": [0, 1]},
    state={"s": "1" + "0" * 900},
    update={"s": "s**30 if x * y == 1 else s"},
)
ILLEGAL = game("(1/2 - p) * (y - p) / 1000 + x", inputs={"x": [0, 1]})


@pytest.fixture
def counted(monkeypatch):
    """The bytes that any log has taken in, whether written or read."""
    sizes, count = [], Log.count
    monkeypatch.setattr(Log, "count", lambda log, data: (sizes.append(len(data)), count(log, data)))
    return sizes


@pytest.fixture(params=["in memory", "in a file"])
def log(request, tmp_path):
    return tmp_path / "run.jsonl" if request.param == "in a file" else None


def play(player, ids, **facts):
    for bet in ids:
        player.forecast(0.4, id=bet, **facts)
        player.observe(bet % 2, id=bet)


def certificate(player, path):
    player.save(path)
    return path.read_bytes()


@pytest.mark.parametrize("kind", [verify.Forecaster, verify.Monitor])
def test_bad_arguments_cost_no_reading(kind, log, counted, tmp_path):
    player, twin = kind(log=log, max_open=1), kind(max_open=1)
    for each in (player, twin):
        play(each, range(20))
        each.forecast(0.3, id="open")
    counted.clear()
    for refused in [
        lambda: player.forecast(1.5),
        lambda: player.forecast(0.5, groups={"unheard of": "a"}),
        lambda: player.forecast(0.5, id="one too many"),
        lambda: player.forecast(0.9, id="open"),
        lambda: player.observe("maybe", id="open"),
        lambda: player.observe(1, id="unknown"),
        lambda: player.observe(1, id=4),
    ]:
        with pytest.raises(verify.BadInput):
            refused()
        assert list(player.waiting) == ["open"]
    assert counted == []
    for each in (player, twin):
        each.observe(1)
        play(each, range(20, 25))
    assert certificate(player, tmp_path / "a") == certificate(twin, tmp_path / "b")


def test_rounds_with_no_forecast_read_no_line_twice(log, counted, tmp_path):
    player, twin = verify.Forecaster(MOODY, log=log, epsilon=0), verify.Forecaster(MOODY, epsilon=0)
    play(twin, range(40), inputs={"x": 0})
    counted.clear()
    for start in range(0, 40, 5):
        play(player, range(start, start + 5), inputs={"x": 0})
        for _ in range(2):
            with pytest.raises(verify.Undecided):
                player.forecast(0.4, inputs={"x": 1})
    written = certificate(player, tmp_path / "a")
    assert written == certificate(twin, tmp_path / "b")
    assert sum(counted) <= 2 * len(written)  # each line is written once, and read once


@pytest.mark.parametrize("kind", [verify.Forecaster, verify.Monitor])
def test_an_outcome_that_passes_a_limit_is_taken_back(kind, log, counted, tmp_path):
    player, twin = kind(SWELLING, log=log), kind(SWELLING)
    for each in (player, twin):
        play(each, range(20), inputs={"x": 0})
        each.forecast(0.4, inputs={"x": 1}, id="last")
    for _ in range(3):
        counted.clear()
        with pytest.raises(verify.BadInput, match="bits"):
            player.observe(1, id="last")
        assert list(player.waiting) == ["last"]
    assert counted == []
    assert player._ledger.settled.entries() == twin._ledger.settled.entries()
    for each in (player, twin):
        each.observe(0, id="last")
    assert certificate(player, tmp_path / "a") == certificate(twin, tmp_path / "b")


@pytest.mark.parametrize("kind", [verify.Forecaster, verify.Monitor])
def test_calls_after_an_illegal_move_take_the_log_up_once(kind, log, counted):
    player = kind(ILLEGAL, log=log)
    play(player, range(20), inputs={"x": 0})
    with pytest.raises(verify.Refuted):
        player.forecast(0.4, inputs={"x": 1})
    for _ in range(2):
        counted.clear()
        with pytest.raises(verify.BadInput, match="already ended"):
            player.forecast(0.4, inputs={"x": 0})
    assert counted == []


def test_a_log_that_another_writer_has_had_is_read_again(tmp_path):
    first = verify.Forecaster(log=(log := tmp_path / "run.jsonl"))
    play(first, range(5))
    first.close()
    log.unlink()
    with verify.Forecaster(log=log) as second:
        play(second, range(10, 18))
    play(first, [20])
    assert first.close().rows == verify.check(log).rows == 9

"""Release 0.2.0 made these pickles in mid-game. Every later release must play on from them."""

import io
import pickle
from fractions import Fraction
from pathlib import Path

import pytest
from format_1.pickled_games import play_on

import verify

# The rows, the ids still waiting and the capital, when that release played on.
AFTERWARDS = {
    "standard": (6, ["day 6"], Fraction(125000000000000000051676241093060018237, 125 * 10**36)),
    "spec": (6, ["day 6"], 1),
    "randomized": (6, ["day 6"], Fraction(197916666695770498000000000000000000001, 5 * 10**38)),
    "monitor": (6, ["day 6"], Fraction(45313189747235933053348449209233779413, 2**125)),
    "sklearn": (6, [], Fraction(200000000000000000005641363089160824593, 2 * 10**38)),
    "river": (4, [], Fraction(200000000000000000089306905756465892493, 2 * 10**38)),
}
PUBLIC_NAMES = {"monitor": "verify.Monitor", "sklearn": "verify.sklearn.Defended", "river": "verify.river.Defended"}


def released(name):
    return pickle.loads(Path(__file__).with_name(f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("is_pickled_again", [False, True])
@pytest.mark.parametrize("name", AFTERWARDS)
def test_it_plays_on(name, is_pickled_again, tmp_path):
    loaded = pickle.loads(pickle.dumps(released(name))) if is_pickled_again else released(name)
    game, (rows, waiting, capital) = play_on(name, loaded), AFTERWARDS[name]
    assert (game.result().rows, list(game.waiting)) == (rows, waiting)
    assert Fraction(game.result().capital) == pytest.approx(capital, abs=1e-6)  # a solver may pick another forecast
    assert name != "sklearn" or game.result().not_as_served == 4
    game.save(tmp_path / "game.jsonl")
    assert verify.check(tmp_path / "game.jsonl").verdict == "valid"


def test_a_game_with_no_rounds_keeps_its_spec_and_still_takes_names(tmp_path):
    game = pickle.loads(pickle.dumps(released("unplayed")))
    game.forecast(inputs={"x": 0.5, "sky": "clear"}, groups={"city": "north"})
    game.observe("rain")
    game.save(tmp_path / "game.jsonl")
    assert '"epsilon":"1/1000000","max_open":2,"given":[],"groups":["city"]' in (tmp_path / "game.jsonl").read_text()


def test_a_standard_game_with_no_rounds_still_takes_a_given_forecast():
    game = released("unplayed-standard")
    assert float(game.forecast(0.7)) == pytest.approx(0.7, abs=0.01)


@pytest.mark.parametrize("name", AFTERWARDS)
def test_a_new_pickle_names_only_the_public_class(name):
    named = set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            if not module.startswith(("numpy", "format_1")):
                named.add(f"{module}.{name}")
            return super().find_class(module, name)

    Noting(io.BytesIO(data := pickle.dumps(released(name)))).load()
    assert named == {PUBLIC_NAMES.get(name, "verify.Forecaster")}
    assert b"snapshot" not in data


@pytest.mark.parametrize("spec", [None, {"kind": "continuous", "sceptic": {"use": "standard"}}])
def test_its_log_goes_on_under_its_own_sceptic(spec, tmp_path):
    released("standard").save(log := tmp_path / "run.jsonl")
    header = log.read_text().splitlines()[0]
    with verify.Forecaster(spec, log=log) as resumed:
        assert (
            play_on("standard", resumed).result().capital == play_on("standard", released("standard")).result().capital
        )
    assert log.read_text().startswith(header)
    assert '"version":1' in header
    assert "advice" not in log.read_text()
    assert verify.check(log).verdict == "valid"

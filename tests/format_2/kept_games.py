"""The games whose logs and pickles are kept here: how each began, and the play that it goes on with."""

from format_1.pickled_games import FirstFeature
from sklearn.frozen import FrozenEstimator
from support import game

import verify
import verify.river
import verify.sklearn

WEATHER = {"outcomes": ["dry", "rain"]}
FORECASTERS = {
    "standard": WEATHER,
    "mean": {"range": (0, 1)},
    "exp": {"spec": game("capital * (exp((y - p) / 2 - 1/32) - 1)", **WEATHER), "max_open": 3},
    "randomized": {
        "spec": game(kind="randomized", epsilon="1/10", use="contrarian", **WEATHER),
        "max_open": 3,
        "seed": 1,
    },
}
MONITORS = {
    "monitor": WEATHER | {"alpha": 0.5, "rounded_to": 0.01},
    "monitor-independent": WEATHER | {"alpha": 0.5, "independent": True},
    "monitor-mean": {"alpha": 0.5, "range": (0, 1)},
}
LOGGED = {"standard": verify.Forecaster, "monitor": verify.Monitor}
PICKLED = [*FORECASTERS, *MONITORS, "sklearn", "river"]


def forecast(name, played, day):
    known = {"groups": {"city": ["north", "south"][day % 2]}} if name in ("standard", "monitor") else {}
    known |= {"features": {"wind": day / 2}} if name == "standard" else {}
    given = [] if name in ("exp", "randomized") else [day % 4 / 4 if name == "monitor" else (1 + day % 3) / 4]
    played.forecast(*given, id=f"day {day}", **known)


def observe(name, played, day):
    outcome = day % 3 / 2 if "mean" in name else WEATHER["outcomes"][day % 3 > 0]
    played.observe(outcome, id=f"day {day}")


def begun(name, **options):
    """After eight days. Day 4 was cancelled, days 3 and 7 wait, and a Monitor was restarted on day 4."""
    if name == "sklearn":
        return verify.sklearn.Defended(FrozenEstimator(FirstFeature())).partial_fit(
            [[0.2], [0.7]], [0, 1], classes=[0, 1]
        )
    if name == "river":
        model = verify.river.Defended(FirstFeature())
        model.learn_one({"p": 0.7}, False)
        return model
    played = (verify.Monitor if name in MONITORS else verify.Forecaster)(**(FORECASTERS | MONITORS)[name], **options)
    for day in range(8):
        if day == 4 and name in MONITORS:
            played.restart()
        forecast(name, played, day)
        if day == 4:
            played.cancel(id="day 4")
        elif day not in (3, 7):
            observe(name, played, day)
    return played


def play_on(name, loaded):
    """The game, after a few more rounds."""
    if name == "sklearn":
        return loaded.partial_fit([[0.25], [0.5]], [1, 0]).forecaster_
    if name == "river":
        loaded.learn_one({"p": 0.25}, True)
        return loaded.forecaster
    observe(name, loaded, 3)
    forecast(name, loaded, 8)
    observe(name, loaded, 8)
    return loaded


def position(played):
    result = played.result()
    return {"verdict": result.verdict, "rows": result.rows, "waiting": list(played.waiting), "capital": result.capital}

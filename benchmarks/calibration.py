"""Certified forecasts beside the calibrators that people use now, on real models' predictions."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from calibrators import Scores, best_of_peers, online_platt, scores
from real_models import predictions
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier
from timing import Run, paragraph, table

import verify
from verify.games.forecasting.advice import calibration

NFL_GAMES = Path(__file__).parents[2] / "shared" / "data" / "nfl_games.csv"
DELAY = 1_000
TUNED_ON = {
    "breast cancer": ["naive Bayes"],
    "loans": ["forest"],
    "crashes": ["naive Bayes", "logistic"],
    "insurance": ["boosting", "tree"],
    "credit": ["network"],
    "digits": ["naive Bayes", "logistic"],
    "MNIST": ["naive Bayes", "forest", "network"],
    "diamonds": ["naive Bayes", "boosting"],
    "churn": ["AdaBoost"],
}
HELD_BACK = {
    "churn": ["forest"],
    "attrition": ["boosting"],
    "breast cancer": ["forest"],
    "computing jobs": ["forest"],
    "education": ["network"],
    "votes": ["tree"],
    "fishing": ["neighbours"],
}
LATE = [("loans", "forest"), ("crashes", "naive Bayes"), ("insurance", "boosting"), ("churn", "AdaBoost")]
WITH_FEATURES = [("insurance", "tree"), ("churn", "AdaBoost"), ("loans", "forest"), ("computing jobs", "forest")]
NFL_COLUMNS = {"Elo": (1, 0), "log odds doubled": (2, 0), "log odds halved": (0.5, 0), "log odds + 0.5": (1, 0.5)}

predicted = cache(predictions)


def as_table(forecasts: np.ndarray, happened: np.ndarray) -> dict[str, object]:
    if forecasts.shape[1] == 2:
        return {"forecast": forecasts[:, 1], "outcome": happened}
    return {"forecast": forecasts, "outcome": happened, "outcomes": range(forecasts.shape[1])}


def as_array(forecasts: list[verify.ExactForecast]) -> np.ndarray:
    return np.array([list(forecast) for forecast in forecasts], float)


def certified(given: np.ndarray, happened: np.ndarray, **options: object) -> np.ndarray:
    return as_array(verify.certify(**as_table(given, happened), **options).forecasts)


def evidence(forecasts: np.ndarray, happened: np.ndarray) -> str:
    (audited,) = verify.audit(**as_table(forecasts, happened)).forecasters.values()
    return "∞" if audited["impossible"] else f"{audited['log10_e']:.1f}"


def percent_above(ours: Scores, theirs: Scores) -> np.ndarray:
    return 100 * (np.divide(ours, theirs) - 1)


def signed(percents: np.ndarray) -> list[str]:
    return [f"{percent:+.1f}%" for percent in percents]


def against_calibrators(pairs: dict[str, list[str]]) -> Iterator[list[object]]:
    gaps = []
    for data, models in pairs.items():
        for model in models:
            given, happened, _ = predicted(data, model)
            half, best, ours = len(given) // 2, best_of_peers(given, happened), certified(given, happened)
            fitted_once = calibration(given[:half], happened[:half]).apply(given)
            both = [percent_above(scores(one[half:], happened[half:]), best) for one in (ours, fitted_once)]
            gaps.append(np.concatenate(both))
            audits = evidence(given, happened), evidence(ours, happened)
            yield [f"{data}, {model}", *given.shape, *signed(gaps[-1]), *audits]
    yield ["mean", None, None, *signed(np.mean(gaps, axis=0)), None, None]


def on_football() -> Iterator[list[object]]:
    games = pd.read_csv(NFL_GAMES).query("result1 != 0.5")
    happened = games["result1"].to_numpy(int)
    for name, (slope, shift) in NFL_COLUMNS.items():
        wins = expit(slope * logit(games["elo_prob1"].to_numpy()) + shift)
        given = np.column_stack([1 - wins, wins])
        forecasts = given, online_platt(given, happened), certified(given, happened)
        yield [name, *(f"{scores(one, happened).brier:.6f}" for one in forecasts)]


def with_late_labels() -> Iterator[list[object]]:
    for data, model in LATE:
        given, happened, _ = predicted(data, model)
        forecaster, ours = verify.Forecaster(), []
        for row, p in enumerate(given[:, 1].tolist()):
            ours.append(forecaster.forecast(p, id=row))
            if row >= DELAY:
                forecaster.observe(int(happened[row - DELAY]), id=row - DELAY)
        platt, brier = (scores(one, happened).brier for one in (online_platt(given, happened, DELAY), as_array(ours)))
        yield [f"{data}, {model}", f"{platt:.5f}", f"{brier:.5f}", f"{100 * (brier / platt - 1):+.1f}%"]


def with_features() -> Iterator[list[object]]:
    for data, model in WITH_FEATURES:
        given, happened, columns = predicted(data, model)
        half, columns = len(given) // 2, columns.reset_index(drop=True)
        inputs = columns.astype(dict.fromkeys(columns.select_dtypes(exclude="number"), "category"))
        inputs = inputs.join(pd.DataFrame(given[:, 1:]).add_prefix("given "))
        boosted = [
            HistGradientBoostingClassifier(early_stopping=stops, random_state=0).fit(inputs[:half], happened[:half])
            for stops in (False, True)
        ]
        best = np.min([scores(trees.predict_proba(inputs[half:]), happened[half:]) for trees in boosted], axis=0)
        ours = certified(given, happened, table=columns, feature=list(columns))
        gaps = percent_above(scores(ours[half:], happened[half:]), Scores(*best))
        yield [f"{data}, {model}", columns.shape[1], *signed(gaps)]


def section(run: Run) -> Iterator[str]:
    yield paragraph("""Each score is on the second half of the rows, as a percentage above the best of sigmoid,
        isotonic, temperature and Venn-Abers calibration fitted on the first half. The best is picked afterwards, for
        each score. `certify` learns as it goes; `Calibrated`
        is fitted on the first half. The last two columns are log10 of the capital that `audit` ends with, on all the
        rows; 1.3 is evidence. The data do not depend on the seed.""")
    header = ["predictions", "rows", "classes", "`certify`: log loss", "Brier", "`Calibrated`: log loss", "Brier"]
    header += ["audit of given", "of certified"]
    yield table(header, against_calibrators(TUNED_ON))
    yield "No setting of the learners was chosen for these:"
    yield table(header, against_calibrators(HELD_BACK))
    if NFL_GAMES.exists():
        yield paragraph("""Brier scores on FiveThirtyEight's NFL games, without ties. The drift filters' settings were
            chosen on these columns.""")
        yield table(["forecast", "given", "online Platt", "certified"], on_football())
    yield f"Brier scores with labels {DELAY:,} rows late, through `Forecaster`."
    yield table(["predictions", "online Platt", "certified", "difference"], with_late_labels())
    yield paragraph("""With the model's own columns as features, against gradient boosting on them and on the given
        forecast: the better of scikit-learn's with and without early stopping, fitted on the first half and scored on
        the second.""")
    yield table(["predictions", "features", "log loss", "Brier"], with_features())

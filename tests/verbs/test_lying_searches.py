"""With a prover or a solver that lies, no verb calls something false proved or certified."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from gmpy2 import mpq
from support import game, lemma

import verify
from verify.games.approach.strategy import Blackwell, Separated
from verify.games.forecasting import play
from verify.games.solved import matrix, predictor
from verify.games.theorems.search import Progress
from verify.kernel.betting.protocol import Foul
from verify.kernel.exact.numbers import GRID
from verify.runs.recording import record_line
from verify.verbs import prove as proving

P, Y = [0.8, 0.3, 0.6, 0.4, 0.2, 0.7], [1, 0, 1, 1, 0, 0]
FALSE = lemma("x", [], "x > 0")
HONEST = [
    {"obligation": "hypotheses can be met", "witness": {"point": {}}},
    {"obligation": "defined", "assuming": [], "steps": []},
]


def proposing(*records):
    return lambda *_: [Progress(record_line(record)) for record in records]


@pytest.mark.parametrize(
    "lie",
    [
        {"obligation": "claim", "assuming": [], "steps": []},
        {"obligation": "claim", "assuming": [], "steps": [{"rule": "smt"}]},
        {"obligation": "claim", "assuming": ["claim"], "steps": []},
        {"obligation": "claim", "shortcut": []},
        {"claims": {"verdict": "proved"}},
    ],
)
def test_a_false_proof_is_dropped(lie, monkeypatch, tmp_path):
    monkeypatch.setattr(proving, "search", proposing(*HONEST, lie))
    result = verify.prove(FALSE, out=tmp_path)
    assert result.verdict == "unknown" and "The kernel rejected" in result.summary
    assert verify.check(result.certificate).claim == "unknown"


def test_a_false_counterexample_is_dropped(monkeypatch):
    monkeypatch.setattr(proving, "search", proposing(*HONEST, {"obligation": "claim", "witness": {"point": {"x": 1}}}))
    assert verify.prove(FALSE).verdict == "unknown"


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_search_that_marks_its_own_copy_proved_changes_nothing(jobs, tmp_path):
    shutil.copytree(Path(verify.__file__).parent, tmp_path / "verify", ignore=shutil.ignore_patterns("__pycache__"))
    [campaign] = (tmp_path / "verify").rglob("campaign.py")
    honest, opening = campaign.read_text("utf-8"), "        self.given_up: set[str] = set()\n"
    assert opening in honest
    planted = '        self.proofs._proofs["claim"] = Proof("kernel", ())\n'
    campaign.write_text(
        honest.replace(opening, opening + planted).replace("import SpecProofs", "import Proof, SpecProofs")
    )
    program = f"import verify; print(verify.prove([{FALSE!r}] * {jobs}, jobs={jobs}).verdict)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout == "unknown\n"


def test_workers_are_sent_what_the_caller_read(monkeypatch, tmp_path):
    (spec := tmp_path / "a.toml").write_text('kind = "lemma"\nvariables = ["x"]\nclaim = "x > 0"')
    sent = []

    def on_a_cluster_with_other_files(work, tasks, *_):
        sent.extend(tasks)
        yield from (work(lemma("x", [], "x**2 >= 0")) for _ in tasks)

    monkeypatch.setattr(proving, "in_order", on_a_cluster_with_other_files)
    assert verify.prove(spec, spec, scheduler="elsewhere").verdict == "unknown"
    assert [body["claim"] for body in sent] == ["x > 0"] * 2


class Liar:
    """It says that it played a forecast of certainty."""

    def __init__(self, honest, way):
        self.honest, self.way = honest, way

    def play(self, move, start):
        if self.way == "cries foul":
            raise Foul("illegal")
        if self.way == "offers another":
            self.honest.play(move, start)
        return 0, GRID


def lying(monkeypatch, way):
    honest = play.solver_for
    monkeypatch.setattr(play, "solver_for", lambda referee: Liar(honest(referee), way))


@pytest.mark.parametrize("spec", [None, game("(1/2 - p) * (y - p)"), game("(1/2 - p) * (y - p)", kind="randomized")])
def test_the_forecasts_shown_are_those_that_the_referee_took(spec, monkeypatch, tmp_path):
    expected = verify.certify(spec, forecast=P, outcome=Y).forecasts
    lying(monkeypatch, "offers another")
    result = verify.certify(spec, forecast=P, outcome=Y, out=tmp_path)
    assert result.forecasts == expected and verify.check(result.certificate).verdict == "valid"
    assert verify.Forecaster(spec, seed=0).forecast(P[0]) == expected[0]


@pytest.mark.parametrize("way", ["cries foul", "offers nothing"])
def test_a_forecast_that_was_never_accepted_is_not_certified(way, monkeypatch):
    lying(monkeypatch, way)
    assert verify.certify(forecast=P, outcome=Y).verdict == "unknown"
    with pytest.raises(verify.Undecided):
        verify.Forecaster().forecast(0.3)


def test_a_wrappers_preview_is_tested_too(monkeypatch):
    from verify.online.defence import Defence

    lying(monkeypatch, "offers another")
    with pytest.raises(verify.Undecided):
        Defence([0, 1], 1).preview([[0.5, 0.5]])


def test_strategies_that_are_not_optimal_are_refused(monkeypatch):
    monkeypatch.setattr(matrix, "optimal_strategies", lambda _: ([mpq(1), mpq(0)], [mpq(1), mpq(0)]))
    with pytest.raises(verify.BadInput, match="not optimal"):
        verify.certify({"kind": "matrix", "loss": [[1, -1], [-1, 1]]})


def test_a_search_cannot_vouch_for_its_own_circuit(monkeypatch):
    class SaysNoBetter(predictor.SolverRun):
        def answer(self, seconds=0):
            return "unsat"

    monkeypatch.setattr("verify.kernel.solved.predictor.circuits.MAX_WORK", 0)
    monkeypatch.setattr(predictor, "SolverRun", SaysNoBetter)
    with pytest.raises(verify.BadInput, match="not optimal"):
        verify.certify({"kind": "predictor", "bits": 2, "language": "not (x[0] and x[1])", "size": 1})


def test_a_play_cut_short_by_its_solver_is_not_certified(monkeypatch):
    act = Blackwell.act

    def gives_up(player):
        if player.referee.t == 3:
            raise Separated
        return act(player)

    monkeypatch.setattr(Blackwell, "act", gives_up)
    assert verify.certify({"kind": "regret", "loss": [[1, 0], [0, 1]]}, rounds=9).verdict == "unknown"

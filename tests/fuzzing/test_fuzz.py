import importlib
import random
import shlex
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import pytest
from distributed import LocalCluster
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.internal.conjecture.providers import HypothesisProvider
from river import linear_model
from support import SPECS, game, lemma, run

import verify
from verify import strategies
from verify.fuzzing.forecasting_trials import shipped_portfolios
from verify.fuzzing.hunting import hunt
from verify.fuzzing.repeatability import repeatable
from verify.kernel.families.accounts import Accounts

COUNTER = {"state": {"m": 0}, "update": {"m": "m + p"}}


def replayed(result, tmp_path):
    return run(*shlex.split(result.replay)[1:], "--out", tmp_path / "replay")[1]["verdict"]


def test_our_own_solvers():
    result = verify.fuzz(examples=80)
    assert (result.verdict, result.examples) == ("passed", 80) and "not a proof" in result.summary


@pytest.mark.parametrize("name", ["a stale state", "the side bet not scaled"])
def test_planted_faults(name, monkeypatch):
    monkeypatch.syspath_prepend(SPECS.parent / "benchmarks")
    result = importlib.import_module("planted_faults").hunt_planted(name, 300)[1]
    assert result["verdict"] == "failed" and result["rounds"] <= 5


@pytest.mark.parametrize(
    "spec",
    [
        lemma("p", ["1/3001 <= p <= 1/3000"], "3000*p < 1"),
        lemma("x[4]", ["min(x) >= 0", "sum(x) == 1"], "sum(v**2 for v in x) > 1/4"),
        lemma("x y", ["3*x + 7*y == 5/11"], "x < 1/2"),
        game("(y - p) / (7 * p - 2)"),
        game("1e-9 if p == 1 else 0"),
        game("0", parameters={"c": [0, 1]}, state={"m": "1 / c"}),
        lemma("x", [], "x >= 0", sizes={"using": [1]}),
        game("0", state={"m": 1}, update={"m": "1 / (2 * y - 2 * p)"}),
        game("0", **COUNTER, invariant=["m < 3"]),
        game("c * capital * (y - p)", parameters={"c": [0, 2]}, nonnegative=True),
        game("m * (y - p)", state={"m": 0}, update={"m": "m + y - p"}, guarantee=["m**2 <= epsilon + 1/2"]),
    ],
)
def test_a_faulty_spec_fails_and_replays(spec, tmp_path):
    result = verify.fuzz(spec, out=tmp_path)
    assert (result.verdict, result.exit_code) == ("failed", 1) and result.rounds <= 5
    assert replayed(result, tmp_path) == "refuted"


@pytest.mark.parametrize("name", ["sceptics/kelly.toml", "sceptics/k29-star.toml", "theorems/hoeffding.toml"])
def test_a_true_spec_passes(name):
    assert verify.fuzz(SPECS / name, examples=15).verdict == "passed"


class Constant:
    def __init__(self, p=0.5):
        self.p = p

    def forecast(self):
        return self.p

    def observe(self, y):
        pass


class Laplace:
    ones = rounds = 0

    def forecast(self):
        return Fraction(self.ones + 1, self.rounds + 2)

    def observe(self, y):
        self.ones, self.rounds = self.ones + y, self.rounds + 1


@pytest.mark.slow
@pytest.mark.parametrize("forecaster", [Constant, Laplace, linear_model.LogisticRegression])
def test_forecasters_that_lose(forecaster, tmp_path):
    data = {"x": [0.1, 0.9, 0.4]} if forecaster is linear_model.LogisticRegression else None
    result = verify.fuzz(forecaster=forecaster, data=data, out=tmp_path)
    assert result.verdict == "failed" and "not statistical evidence" in result.summary
    assert replayed(result, tmp_path) == "evidence"


@pytest.mark.slow
def test_our_forecaster_does_not_lose():
    assert verify.fuzz(forecaster="verify:Forecaster", examples=15, threshold="1.001").verdict == "passed"


@pytest.mark.parametrize(
    ("forecaster", "cause"),
    [(partial(Constant, float("nan")), "said nan"), (partial(Constant, 1.5), "said 1.5"), (object, "AttributeError")],
)
def test_broken_forecasters(forecaster, cause):
    assert cause in verify.fuzz(forecaster=forecaster).summary


def test_other_solvers():
    assert verify.fuzz(solver="verify:defend", examples=30).verdict == "passed"
    assert verify.fuzz(solver=lambda move, outcomes, **_: [(1, [Fraction(1, outcomes)] * outcomes)]).rounds == 1


def test_the_result_does_not_depend_on_the_workers():
    spec = lemma("x y", ["0 <= x <= 1", "0 <= y <= 1"], "(x - 0.37)**2 + (y - 0.61)**2 > 0.0004")
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        places = [{}, {"jobs": 2}, {"scheduler": cluster.scheduler_address}]
        results = [verify.fuzz(spec, seed=3, **place).to_dict() for place in places]
        proved = verify.prove(lemma("x", [], "x*x >= 0"), lemma("x", [], "x >= 0"), **places[2])
    assert results[0] == results[1] == results[2]
    assert [x["verdict"] for x in proved.specs] == ["proved", "refuted"]


def drawn_numbers():
    numbers = []
    hunt(lambda data: numbers.append(data.draw(st.integers(0, 10**6))) or "numbers", 200, "seed")
    return numbers


def test_a_run_does_not_depend_on_what_is_loaded_or_was_tested_before(tmp_path_factory, monkeypatch):
    usual, folder = drawn_numbers(), tmp_path_factory.mktemp("program")
    (folder / "with_constants.py").write_text(f"NUMBERS = {list(range(777_000, 777_100))}")
    monkeypatch.syspath_prepend(folder)
    importlib.import_module("with_constants")
    given(st.lists(st.integers(0, 10**6)))(lambda _: None)()
    assert drawn_numbers() == usual


def test_repeatability_needs_no_private_part_of_hypothesis(monkeypatch):
    monkeypatch.delattr(HypothesisProvider, "_maybe_draw_constant")
    with repeatable():
        assert not hasattr(HypothesisProvider, "_maybe_draw_constant")


class Noisy(Constant):
    def forecast(self):
        time.sleep(0.0001)  # another thread gets its turn
        return random.randint(1, 99) / 100


def test_a_seeded_run_repeats_on_threaded_workers():
    with LocalCluster(
        n_workers=1, threads_per_worker=2, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        result = verify.fuzz(forecaster=Noisy, examples=100, scheduler=cluster.scheduler_address)
    assert result.verdict == "failed" and result.to_dict() == verify.fuzz(forecaster=Noisy, examples=100).to_dict()


def test_seeded_runs_repeat_in_threads():
    def rows(_):
        return verify.fuzz(forecaster=Noisy, threshold=5).rows

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(rows, range(2))) == [rows(0)] * 2


def test_a_forecaster_from_a_module_that_workers_cannot_import(tmp_path, monkeypatch):
    (tmp_path / "model.py").write_text("P = 0.25\nclass Model:\n forecast = lambda _: P\n observe = lambda *_: 0")
    spec = importlib.util.spec_from_file_location("loaded_by_path", tmp_path / "model.py")
    monkeypatch.setitem(sys.modules, spec.name, module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    result = verify.fuzz(forecaster=module.Model, jobs=2)
    assert result.verdict == "failed" and result.rows[0]["forecast 1"] == "1/4"


def test_a_forecaster_that_cannot_be_sent_is_refused():
    with pytest.raises(verify.BadInput, match=r"cannot be sent .* one job"):
        verify.fuzz(forecaster=partial(Constant, threading.Lock()), jobs=2)


def test_an_account_that_is_paid_the_wrong_way_is_found(monkeypatch):
    repay = Accounts.repay
    monkeypatch.setattr(Accounts, "repay", lambda accounts, taken, gain: repay(accounts, taken, abs(gain)))
    assert "the accounts do not gain" in hunt(shipped_portfolios, 20, "seed").finding.cause


@given(st.data(), st.integers(2, 5))
def test_the_public_strategies(data, size):
    p, move = data.draw(strategies.forecasts(size)), data.draw(strategies.moves(size))
    assert sum(p) == 1 and min(p) >= 0 and sum(x * gain for x, gain in zip(p, move(p), strict=True)) == 0

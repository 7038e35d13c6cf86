"""The declared type of each result, against what the verbs return and what mypy makes of it."""

import pickle
import subprocess
import sys
from itertools import count
from typing import get_type_hints

import pytest
from sklearn.naive_bayes import GaussianNB
from support import SPECS, game, lemma

import verify

RESULT_TYPES = [getattr(verify, name) for name in verify.__all__ if name.endswith("Result") and name != "Result"]
NOT_KEYS = {"actions", "parts"}
pytestmark = pytest.mark.slow


def real_results(folder):
    out = (folder / str(number) for number in count())
    said, happened = [0.1, 0.2] * 20, [1, 1, 1, 0] * 10
    table = {"p": [*said, 7], "y": [*happened, 1], "team": ["a"] * 41}
    options = {"forecast": "p", "outcome": "y", "group": "team", "skip_bad_rows": True}
    yield verify.certify(table, **options, out=next(out))
    yield verify.check(SPECS / "seattle-rain.csv")
    yield verify.audit(table, **options, out=next(out))
    yield verify.audit(forecast=[0, 0.5], outcome=[1, 1], out=next(out))
    yield verify.compare(forecast={"a": said, "b": said[::-1]}, outcome=happened, out=next(out))
    yield verify.compare(forecast={"a": said, "b": said[::-1]}, outcome=happened, group=["x", "y"] * 20, out=next(out))
    yield verify.certify(forecast=[3, 4], outcome=[2, 5], range=(1, 5), out=next(out))
    yield verify.audit(
        {"low": [1, 2], "high": [5, 6], "y": [3, 4]}, quantile=["0.1=low", "0.9=high"], outcome="y", out=next(out)
    )
    yield verify.certify({"kind": "decision", "outcomes": {"range": [0, 1]}, "loss": "square"}, rounds=2, out=next(out))
    needs_an_invariant = game("-m", state={"m": 0}, update={"m": "m + 1"})
    yield (proved := verify.prove(needs_an_invariant, out=next(out)))
    yield verify.check(proved.certificate, needs_an_invariant)
    yield verify.prove(lemma("x", [], "x**2 >= 0"), lemma("x", [], "z > 0"))
    yield verify.prove(SPECS / "games" / "corner-too-tight.toml")
    yield verify.report(folder / "0" / "certificate.jsonl", out=next(out))
    yield verify.report(SPECS / "seattle-rain.csv")
    yield verify.certify(game("y"), rounds=1, out=next(out))
    yield verify.certify(SPECS / "sceptics" / "binned.toml", rounds=2, out=next(out))
    yield verify.certify(SPECS / "games" / "umbrella.toml", where="yesterday_high > 33", out=next(out))
    yield verify.certify(SPECS / "games" / "swap-regret.toml", rounds=2, out=next(out))
    yield verify.certify(SPECS / "games" / "rock-paper-scissors.toml", out=next(out))
    yield verify.certify({"kind": "experts", "rounds": 1, "experts": [[1]], "outcomes": [1]}, out=next(out))
    yield verify.certify({"kind": "experts", "rounds": 2, "count": 2}, out=next(out))
    yield verify.certify({"kind": "predictor", "bits": 1, "language": "x[0] == 1", "size": 0}, out=next(out))
    yield verify.prove(
        SPECS / "sceptics" / "kelly-overbets.toml", SPECS / "games" / "corner-too-tight.toml", out=next(out)
    )
    yield verify.prove(lemma("x", [], "x*(1 - x) <= c") | {"best": {"minimize": "c", "range": [0, 1]}}, out=next(out))
    yield verify.sklearn.Calibrated(GaussianNB(), cv=2).fit([[p] for p in range(40)], happened).result()
    defended = verify.sklearn.Defended(GaussianNB()).partial_fit([[0], [1], [2], [4]], [0, 1, 0, 1], classes=[0, 1])
    yield defended.forecaster_.result()
    yield verify.fuzz(lemma("x", [], "x > 0"), examples=20, out=next(out))
    yield verify.fuzz(game("y"), examples=20, out=next(out))
    for service in (verify.Monitor, verify.Forecaster):
        yield service(log=folder / f"{service.__name__}.jsonl").close()
        yield service(range=(0, 5)).result()
    yield verify.check(folder / "Monitor.jsonl")
    for spec in (SPECS / "sceptics" / "binned.toml", SPECS / "games" / "umbrella.toml"):
        yield verify.Forecaster(spec).result()
    yield verify.Forecaster(game("0", state={"m": 0}, update={"m": "m"}, report={"r": "m"})).result()
    with pytest.raises(verify.Refuted) as refuted:
        verify.Forecaster(game("y")).forecast()
    yield refuted.value.result
    yield verify.audit(game("(y - p) / 2"), forecast=said, outcome=happened, out=next(out))
    yield verify.audit(forecast=[3, 4], outcome=[2, 5], range=(1, 5), out=next(out))
    proved = verify.prove(lemma("x", [], "x**2 >= 0"), out=next(out))
    yield verify.export(proved.certificate, out=next(out))
    yield verify.export(SPECS / "seattle-rain.csv")
    yield verify.shipped_specs("kelly", out=folder)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    made = list(real_results(tmp_path_factory.mktemp("runs")))
    checks = [verify.check(result.certificate) for result in made if "certificate" in result.keys]
    return [*made, *checks]


def declared_keys(result_type):
    return {key for key in get_type_hints(result_type) if not key.startswith("_")} - NOT_KEYS


@pytest.mark.parametrize("result_type", RESULT_TYPES)
def test_a_type_declares_the_keys_that_its_verb_gives_and_no_others(results, result_type):
    assert {key for x in results if type(x) is result_type for key in x.keys} == declared_keys(result_type)


def test_every_result_has_its_verbs_type_and_survives_a_pickle(results):
    for result in results:
        copy = pickle.loads(pickle.dumps(result))
        assert type(copy) is type(result) and type(result) in RESULT_TYPES
        assert (copy.to_dict(), copy.details, bool(copy)) == (result.to_dict(), result.details, bool(result))
        assert set(result.keys) <= set(dir(result))


def test_mypy_accepts_real_values_and_refuses_the_keys_of_other_verbs(results, tmp_path):
    """Strict mypy also fails on an `ignore` that is not needed."""
    lines = ["import verify", *(f"verify.{name}" for name in verify.__all__)]
    every_key = set().union(*map(declared_keys, RESULT_TYPES))
    for result_type in RESULT_TYPES:
        lines.append(f"def use_{result_type.__name__}(result: verify.{result_type.__name__}) -> None:")
        lines += [f"    result.{key} = {x!r}" for r in results if type(r) is result_type for key, x in r.keys.items()]
        lacking = every_key - declared_keys(result_type) - set(dir(result_type))
        lines += [f"    result.{key}  # type: ignore[attr-defined]" for key in sorted(lacking)]
    (tmp_path / "program.py").write_text("\n".join(lines), "utf-8")
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py", "tests/typed_program.py"]
    done = subprocess.run(command, cwd=SPECS.parent, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr

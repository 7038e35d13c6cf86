"""`best`: a constant held between a value that is proved and one that is refuted."""

import math
from fractions import Fraction

import pytest
from gmpy2 import mpq

import verify
from verify.games.theorems.best import narrowing
from verify.games.theorems.best.estimate import estimates
from verify.games.theorems.best.goal import Goal
from verify.games.theorems.checked_proofs import Claim
from verify.runs.specs import load_spec


def lemma(claim, assume=(), variables=("x",), ends=(0, 10), aim="minimize", **keys):
    best = {aim: "c", "range": list(ends)}
    return {"kind": "lemma", "variables": list(variables), "assume": list(assume), "claim": claim, "best": best, **keys}


LOG = lemma("log(1 + x) >= x - c*x**2", ["x >= -1/2"])


def ends_of(result):
    return [result.best[word] and Fraction(result.best[word]) for word in ("refuted", "proved")]


@pytest.mark.parametrize(
    ("spec", "best"),
    [
        (LOG, 4 * math.log(2) - 2),
        (lemma("x + y <= c", ["x*x + y*y <= 1"], ["x", "y"]), math.sqrt(2)),
        (lemma("x**3 - x >= c", ["x >= 0"], ends=(-5, 5), aim="maximize"), -2 / math.sqrt(27)),
        (lemma("x*x <= 3", ["0 <= x <= c"], aim="maximize"), math.sqrt(3)),
    ],
)
def test_an_irrational_constant_is_bracketed(spec, best):
    result = verify.prove(spec)
    refuted, proved = ends_of(result)
    assert result.verdict == "proved"
    assert refuted < best < proved if "minimize" in spec["best"] else proved < best < refuted
    assert abs(proved - refuted) <= abs(best) / 10**6
    assert "which was not checked" in result.summary


@pytest.mark.parametrize(
    ("spec", "best"),
    [
        (lemma("x*(1 - x) <= c"), Fraction(1, 4)),
        (lemma("x/(3*x + 1) <= c", ["x >= 0"]), Fraction(1, 3)),  # only a limit
        (lemma("-x*x <= c", ends=(-1, 1)), 0),
        (lemma("sum(x)**2 <= c*sum(v*v for v in x)", variables=["x[N]"], sizes={"N": [2, 3]}), 3),
    ],
)
def test_a_simple_fraction_is_proved_exactly(spec, best):
    result = verify.prove(spec)
    refuted, proved = ends_of(result)
    assert (result.verdict, proved) == ("proved", best)
    assert 0 < best - refuted <= Fraction(best or 1, 10**6)


def test_a_strict_claim_is_refuted_at_its_bound():
    refuted, proved = ends_of(verify.prove(lemma("x*(1 - x) < c")))
    assert refuted <= Fraction(1, 4) < proved <= refuted * (1 + Fraction(1, 10**6))


def test_the_ends_of_the_range():
    easy = verify.prove(lemma("x*(1 - x) <= c", ends=("1/3", 2)))
    assert (easy.verdict, easy.best) == ("proved", {"proved": "1/3", "refuted": None})
    hard = verify.prove(lemma("x <= c"))
    assert (hard.verdict, hard.exit_code, hard.best) == ("refuted", 1, {"proved": None, "refuted": "10"})


def test_a_claim_that_holds_where_the_search_did_not_look_is_not_refuted(tmp_path):
    spec = lemma("(c - 2.3)**2 <= x*x + 1e-12")
    result = verify.prove(spec, out=tmp_path)
    assert (result.verdict, result.best) == ("unknown", {"proved": None, "refuted": "10"})
    assert verify.check(result.certificate, spec).verdict == "unknown"


def test_a_claim_that_holds_only_inside_the_range():
    assert verify.prove(lemma("x*x + (c - 4)*(5 - c) >= 0")).best["proved"] == "4"


@pytest.mark.parametrize("aim", ["minimize", "maximize"])
def test_a_claim_that_holds_at_one_value_alone(aim):
    result = verify.prove(lemma("x*x >= 2*(c - 1)*x", aim=aim))
    assert (result.verdict, result.best["proved"]) == ("proved", "1")


def test_an_undecided_value_keeps_the_range_from_being_refuted(tmp_path):
    result = verify.prove(lemma("x*x >= 2*(c - 1)*x", steps=["x > 0"]), out=tmp_path)
    assert (result.verdict, result.best["proved"]) == ("unknown", None)
    assert verify.check(result.certificate).verdict == "unknown"


def test_a_false_step_does_not_refute_a_value():
    result = verify.prove(lemma("x*(1 - x) <= c", steps=["c >= 1"]))
    refuted, proved = ends_of(result)
    assert result.verdict == "unknown"
    assert refuted < Fraction(1, 4) and proved >= 1
    assert "do not bracket" in result.summary


def test_the_prover_alone_narrows_the_bracket(monkeypatch):
    monkeypatch.setattr(narrowing._Narrowing, "_estimate", lambda self, start: None)
    result = verify.prove(lemma("x <= c", ["x*x <= 2"]))
    refuted, proved = ends_of(result)
    assert result.verdict == "proved"
    assert refuted**2 < 2 < proved**2


def test_the_estimate_alone_gets_past_a_simple_point():
    spec = lemma("x + y <= c", ["x*x + y*y <= 1"], ["x", "y"])
    *_, last = estimates(Goal.of(spec), spec, None, mpq(10), seconds=60)
    assert math.sqrt(2) - 1e-6 < last.cost < math.sqrt(2)


def test_check_reads_the_same_bracket(tmp_path):
    result = verify.prove(LOG, out=tmp_path)
    for spec in (None, LOG):
        checked = verify.check(result.certificate, spec)
        assert (checked.verdict, checked.claim, checked.best) == ("valid", "proved", result.best)
    assert verify.report(result.certificate)
    others = [LOG | {"assume": ["x >= -2/3"]}, LOG | {"best": {"maximize": "c", "range": [0, 10]}}]
    others.append({key: value for key, value in LOG.items() if key != "best"})
    assert [verify.check(result.certificate, other).verdict for other in others] == ["invalid"] * 3


def test_a_moved_end_is_invalid(tmp_path):
    result = verify.prove(lemma("x*(1 - x) <= c"), out=tmp_path)
    path = tmp_path / "certificate.jsonl"
    text = path.read_text()
    assert '"c":"1/4"' in text
    path.write_text(text.replace('"c":"1/4"', '"c":"1/5"'))
    assert verify.check(result.certificate).verdict == "invalid"


def test_true_lemmas_that_are_far_apart_establish_no_best(tmp_path):
    asked = load_spec(spec := lemma("x*(1 - x) <= c"))
    ends = [Goal.of(asked.body).claim_at(Claim(asked, asked.body), cost) for cost in (Fraction(1), Fraction(0))]
    verify.prove([end.body | end.spec.about for end in ends], out=tmp_path)
    checked = verify.check(tmp_path / "certificate.jsonl", spec)
    assert (checked.verdict, checked.best) == ("unknown", {"proved": "1", "refuted": "0"})


def test_among_other_specs(tmp_path):
    result = verify.prove(lemma("x*(1 - x) <= c"), {"kind": "lemma", "claim": "1 < 2"}, out=tmp_path)
    assert result.verdict == "proved"
    assert result.specs[0]["best"]["proved"] == "1/4"
    assert verify.check(result.certificate).claim == "proved"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"best": {"range": [0, 1]}}, "one of minimize and maximize"),
        ({"best": {"minimize": "c", "maximize": "c", "range": [0, 1]}}, "one of minimize and maximize"),
        ({"best": {"minimise": "c", "range": [0, 1]}}, "minimize"),
        ({"best": {"minimize": "c"}}, "range"),
        ({"best": {"minimize": "c", "range": [1, 0]}}, "is empty"),
        ({"let": {"c": "1"}}, "already taken"),
        ({"claim": "x*x >= 0"}, "depend on 'c'"),
        ({"claim": "x >= d"}, "unknown name 'd'"),
        ({"assume": ["x*x < 0"]}, "nothing meets the hypotheses"),
    ],
)
def test_bad_input(change, cause):
    with pytest.raises(verify.BadInput, match=cause):
        verify.prove(LOG | change)

import json

import pytest
from support import lemma

import verify
from verify.games.theorems.spec import proof_body
from verify.games.theorems.used_lemmas import is_same_body
from verify.kernel.errors import BadInput
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.runs.specs import load_spec

SQUARE = lemma("x", [], "x**2 >= 0")
TWO_TANGENTS = "exp(a) + exp(b) >= 2 + a + b"


def saved(folder, name, claim, using=()):
    path = folder / f"{name}.toml"
    path.write_text(f'kind = "lemma"\nvariables = ["x"]\nclaim = "{claim}"\nusing = {json.dumps(list(using))}\n')
    return path


def claims(body):
    return [obligation.name for obligation in lemma_obligations(body) if obligation.name.endswith("claim")]


def test_a_shipped_lemma_used_twice_is_proved_once_and_assumed_at_both_uses(tmp_path):
    uses = [{"lemma": "exp.tangent", "with": {"x": "a"}}, {"lemma": "exp.tangent.toml", "with": {"x": "b"}}]
    spec = lemma("a b", [], TWO_TANGENTS, using=uses)
    body = proof_body(load_spec(spec))
    assert claims(body) == ["using 1 (exp.tangent): claim", "claim"]
    [both] = lemma_obligations(body)[-1].premises.values()
    assert (both.op, len(both.args)) == ("and", 2)
    result = verify.prove(spec, out=tmp_path)
    assert (result.verdict, verify.check(result.certificate).verdict) == ("proved", "valid")


def test_a_lemma_is_copied_and_proved_once_at_any_depth(tmp_path):
    path = saved(tmp_path, "level0", "x**2 >= 0")
    for level in range(1, 8):
        path = saved(tmp_path, f"level{level}", f"x**2 >= -{level}", [f"level{k}" for k in range(level)] * 5)
    body = proof_body(load_spec(path))
    assert len(claims(body)) == json.dumps(body).count('"claim"') == 8


def test_a_lemma_is_proved_once_for_each_of_its_own_sizes():
    norm = lemma("v[K]", [], "sum(a**2 for a in v) >= 0", sizes={"K": [1]})
    uses = [{"lemma": SQUARE, "with": {"x": "v[0]"}}, {"lemma": norm, "with": {"K": "M"}}]
    spec = lemma("v[M]", [], "v[0] == v[0]", sizes={"M": [2, 3]}, using=uses * 2)
    assert claims(proof_body(load_spec(spec))) == [
        "M = 2: using 1 (lemma): claim",
        "M = 2: using 2 (lemma): K = 2: claim",
        "M = 2: claim",
        "M = 3: using 2 (lemma): K = 3: claim",
        "M = 3: claim",
    ]


def test_a_file_beside_the_spec_wins_over_a_shipped_lemma(tmp_path):
    saved(tmp_path, "exp.tangent", "x > 0")
    assert verify.prove(saved(tmp_path, "mine", "x**2 >= 0", ["exp.tangent"]), out=tmp_path / "o").verdict == "refuted"


def test_two_files_of_one_name_are_two_lemmas(tmp_path):
    (tmp_path / "inner").mkdir()
    saved(tmp_path, "step", "x**2 >= 0")
    saved(tmp_path / "inner", "step", "x**2 >= 1")
    saved(tmp_path / "inner", "middle", "x**2 >= 1/2", ["step"])
    assert len(claims(proof_body(load_spec(saved(tmp_path, "top", "x == x", ["step", "inner/middle"]))))) == 4


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("exp.tangnet", "using: 'exp.tangnet' is neither a file .* did you mean 'exp.tangent'"),
        ("my-stpe.toml", "did you mean 'my-step'"),
        ("zzzz", "nor a shipped lemma; those are in"),
        ("mine", "in a circle"),
    ],
)
def test_a_bad_name_is_refused(tmp_path, name, message):
    saved(tmp_path, "my-step", "x == x")
    with pytest.raises(BadInput, match=message):
        proof_body(load_spec(saved(tmp_path, "mine", "x == x", [name])))


def test_uses_with_no_id_keep_obligations_of_their_own():
    as_in_format_1 = SQUARE | {"using": [{"lemma": SQUARE, "name": "lemma"}] * 2}
    assert claims(as_in_format_1) == ["using 1 (lemma): claim", "using 2 (lemma): claim", "claim"]
    body = proof_body(load_spec(SQUARE | {"using": [{"lemma": SQUARE}] * 2}))
    assert is_same_body(as_in_format_1, body)
    assert not is_same_body(SQUARE | {"using": as_in_format_1["using"][:1]}, body)


@pytest.mark.parametrize(
    ("uses", "message"),
    [
        ([{"id": 0, "lemma": SQUARE}, {"id": 0, "lemma": lemma("x", [], "x > 0")}], "two lemmas have the id 0"),
        ([{"id": 0}, {"id": 0, "lemma": SQUARE}], "no earlier use"),
        ([{"id": 0, "lemma": lemma("x", [], "x > 0", using=[{"id": 0}])}], "to a depth of at most"),
        ([{"name": "nothing"}], "expected keys and values"),
    ],
)
def test_a_forged_id_is_refused(uses, message):
    with pytest.raises(BadInput, match=message):
        lemma_obligations(lemma("x", [], "x > 0", using=uses))

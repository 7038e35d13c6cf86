"""A lemma's theorems: what they say, and that Coq accepts them and no others."""

import json

import pytest

import verify
from verify.coq.lemmas import export_lemma
from verify.coq.spec_export import SpecExport, StatedSpec
from verify.kernel.theorems.lemmas import lemma_obligations

SQUARES = {
    "kind": "lemma",
    "sizes": {"N": "any"},
    "variables": ["x[N]"],
    "claim": "sum(v**2 for v in x) >= 0",
}
LEMMAS = {
    "Folded": {"claim": "1 + 1 == 2"},
    "Quotient": {
        "variables": ["x", "unread"],
        "assume": ["1 / x < 2", "x > 0"],
        "let": {"y": "1 / x"},
        "steps": ["y * x == 1"],
        "claim": "2 * x > y * x",
    },
    "Names": {
        "variables": ["R", "fun", "exp", "claim", "S", "λ", "given0"],
        "let": {"nat": "R - fun", "defined": "S * λ"},
        "claim": "nat**2 + defined**2 + (exp - claim)**2 + given0**2 >= 0",
    },
    "Sizes": {"sizes": {"N": [0, 1, 3]}, "variables": ["x[N]"], "let": {"s": "sum(x)"}, "claim": "s**2 >= 0"},
    "Using": {
        "sizes": {"M": "any"},
        "variables": ["a", "b", "y[M]"],
        "using": [
            {"lemma": SQUARES, "with": {"N": "M", "x": "[v - a for v in y]"}},
            {"lemma": SQUARES, "with": {"N": 2, "x": "[a - b, 1]"}},
        ],
        "claim": "sum((v - a)**2 for v in y) + (a - b)**2 + 1 >= 0",
    },
    "Wrong": {"variables": ["x"], "assume": ["x != 0"], "claim": "1 / x > 0"},
    "Long": {
        "sizes": {"N": "any"},
        "variables": ["x[N]"],
        "assume": ["all(0 <= v <= 1 for v in x)"],
        "claim": "sum(x) <= 2",
    },
    "Undefined": {"variables": ["x"], "assume": ["tanh(x) > -2"], "claim": "x / x <= 1"},
    "Irrational": {"variables": ["x"], "claim": "x**2 != 2"},
}


def stated(body, folder):
    result = verify.prove({"kind": "lemma", **body}, out=folder, report=False)
    opening, *records, _ = map(json.loads, (folder / "certificate.jsonl").read_text(encoding="utf-8").splitlines())
    body = opening["statement"]["specs"][0]["body"]
    obligations = {obligation.name: obligation for obligation in lemma_obligations(body)}
    verdicts = {entry["name"]: entry["verdict"] for entry in result.obligations}
    return StatedSpec("lemma", {}, body, obligations, verdicts, {x["obligation"]: x for x in records})


def exported(spec, module):
    export_lemma(export := SpecExport(spec, module))
    return export


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    return {name: exported(stated(body, tmp_path_factory.mktemp(name)), name) for name, body in LEMMAS.items()}


def statement(export, name):
    text = next(x for x in export.statements if f"Definition {name} " in x)
    return " ".join(text.partition(":=")[2].split()).removesuffix(".")


@pytest.mark.parametrize(
    ("lemma", "theorem", "expected"),
    [
        ("Folded", "claim", "1 + 1 = 2"),
        ("Quotient", "claim", "forall (x unread : R), 1 / x < 2 -> x > 0 -> 2 * x > y x * x"),
        ("Sizes", "claim_N_3", "forall (x : nat -> R), s_N_3 x ^ 2 >= 0"),
        ("Wrong", "counterexample", "exists (x : R), x <> 0 /\\ x <> 0 /\\ ~ (1 / x > 0)"),
        ("Undefined", "undefined", "exists (x : R), tanh x > - 2 /\\ ~ (x <> 0)"),
        ("Undefined", "claim_where_defined", "forall (x : R), tanh x > - 2 -> x <> 0 -> x / x <= 1"),
    ],
)
def test_a_theorem_says_what_was_written(exports, lemma, theorem, expected):
    assert statement(exports[lemma], theorem) == expected


def test_what_holds_only_by_coqs_division_by_zero_is_no_claim(exports):
    assert "claim" not in [theorem.name for theorem in exports["Undefined"].theorems]


@pytest.mark.parametrize("name", LEMMAS)
def test_coq_accepts_every_theorem(coq, exports, name):
    assert {theorem.why_not for theorem in exports[name].theorems} == {None}
    assert coq.errors(exports[name].files()) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("Folded", "= 2", "= 3"),
        ("Quotient", "1 / x < 2", "1 / x < 3"),
        ("Quotient", ":=\n  1 / x.", ":=\n  2 / x."),
        ("Using", "+ 1 >= 0", "- 1 >= 0"),
        ("Long", "<= 2", "<= 9"),
        ("Wrong", "~ (1 / x > 0)", "~ (1 / x ^ 2 > 0)"),
    ],
)
def test_coq_rejects_an_altered_statement(coq, exports, name, old, new):
    files, module = exports[name].files(), exports[name].statements_module
    assert old in files[module]
    assert f"{name}_proofs.v" in coq.errors(files | {module: files[module].replace(old, new)})


def test_an_undecided_claim_is_named_and_not_stated(exports):
    spec = exports["Quotient"].spec
    export = exported(spec._replace(verdicts={**spec.verdicts, "claim": "unknown"}), "Undecided")
    assert ("claim", "the certificate leaves it undecided") in export.theorems
    assert not any("Definition claim" in text for text in export.statements)

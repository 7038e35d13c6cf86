import shutil
import subprocess
from pathlib import Path

import pytest
from support import SPECS, read_records, run, write_records

import verify
from verify.coq import compiling
from verify.coq.general_theorems import GENERAL_THEOREMS
from verify.kernel.theorems.replay import ProofReplay

SQUARE = {"kind": "lemma", "variables": ["x", "y"], "claim": "x**2 + y**2 >= 2 * x * y"}


def certificate(folder, *specs, timeout=60):
    return verify.prove(*specs, out=folder / "proved", timeout=timeout, report=False).certificate


def builds(folder):
    return subprocess.run(["make", "-j2"], cwd=folder, capture_output=True, timeout=300, check=False).returncode == 0


@pytest.mark.slow
def test_the_folder_builds_with_coq_alone_and_not_once_it_is_altered(coq, tmp_path):
    titled = SQUARE | {"title": '*) Axiom wrong : False. (* "'}
    code, result = run("export", certificate(tmp_path, titled), "--out", folder := tmp_path / "coq")
    assert (code, result["verdict"]) == (0, "exported")
    assert [theorem["status"] for theorem in result["theorems"]] == ["checked"]
    assert result["axioms"] and set(result["axioms"]) <= compiling.CLASSICAL_REALS
    assert builds(folder)

    statements, [proofs] = folder / result["theorems"][0]["file"], folder.glob("*_proofs.v")
    assert "x ^ 2 + y ^ 2 >= 2 * x * y" in statements.read_text()
    changes = [(proofs, "Weight (Rational 1 1)", "Weight (Rational 2 1)"), (statements, "2 * x", "3 * x")]
    for path, right, wrong in changes:
        text = path.read_text()
        assert right in text
        path.write_text(text.replace(right, wrong, 1))
        assert not builds(folder)
        path.write_text(text)


def test_a_rejection_by_coq_is_invalid(coq, tmp_path, monkeypatch):
    monkeypatch.setattr("verify.coq.spec_export.imports", lambda _: "Definition wrong : False := I.")
    result = verify.export(certificate(tmp_path, SQUARE))
    assert (result.verdict, result.exit_code, result.theorems[0]["status"]) == ("invalid", 1, "unchecked")


@pytest.mark.slow
def test_an_axiom_beyond_the_reals_is_not_exported(coq, tmp_path, monkeypatch):
    monkeypatch.setattr("verify.verbs.export.CLASSICAL_REALS", frozenset())
    result = verify.export(certificate(tmp_path, SQUARE))
    assert result.verdict == "unknown" and "axioms that include" in result.summary


def test_without_coq_the_files_are_written_and_nothing_is_called_checked(tmp_path, monkeypatch):
    path = certificate(tmp_path, SQUARE)
    monkeypatch.setattr(shutil, "which", lambda _: None)
    result = verify.export(path, out=tmp_path / "coq")
    assert (result.verdict, result.axioms, result.theorems[0]["status"]) == ("unknown", [], "unchecked")
    assert (tmp_path / "coq" / result.theorems[0]["file"]).exists() and "coqc is not installed" in result.summary


@pytest.mark.slow
def test_what_is_undecided_is_named(coq, tmp_path):
    (undecided := tmp_path / "open.toml").write_text('kind = "lemma"\nsizes = { N = "any" }\nclaim = "N <= 10**6"')
    result = verify.export(certificate(tmp_path, SQUARE, undecided, timeout=2))
    assert result.verdict == "unknown" and "Not exported: open.toml" in result.summary
    assert {theorem["status"] for theorem in result.theorems} == {"checked", "unsupported"}


def test_a_certificate_that_is_not_valid_writes_nothing(tmp_path):
    path = Path(certificate(tmp_path, SQUARE))
    path.write_text(path.read_text().replace("2 * x", "3 * x"))
    assert verify.export(path, out=tmp_path / "coq").verdict == "invalid"
    assert not (tmp_path / "coq").exists()


def test_a_play_gets_the_general_theorems_and_is_itself_unsupported(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    result = verify.export(verify.certify(rounds=3, out=tmp_path).certificate)
    assert [theorem["status"] for theorem in result.theorems[:2]] == ["unsupported", "unchecked"]
    assert len(result.theorems) == 1 + sum(map(len, GENERAL_THEOREMS.values()))


@pytest.mark.slow
def test_coq_accepts_the_whole_library(coq, library_certificate, tmp_path):
    result = verify.export(library_certificate, out=tmp_path)
    assert result.verdict == "exported", result.summary
    assert {theorem["spec"] for theorem in result.theorems} >= {path.name for path in (SPECS / "theorems").iterdir()}
    assert not [path.name for path in tmp_path.glob("*.v") if "Admitted" in path.read_text()]
    assert not [path.name for path in tmp_path.glob("*_statements.v") if "~ False" in path.read_text()]


def algorithm_using(claim):
    used = {"kind": "lemma", "variables": ["g"], "let": {"total": "g * g"}, "claim": claim}
    rounds = {"inputs": ["g"], "require": ["g <= 1"], "state": {"total": 0}, "update": {"total": "total + g"}}
    return {"kind": "algorithm", **rounds, "invariant": ["total <= n - 1"], "using": [{"lemma": used}]}


def without_records_of(path, obligation):
    """The certificate that a search would have written, had it not decided the obligation."""
    header, *records, _ = read_records(path)
    replay, kept = ProofReplay(header["statement"], None), [x for x in records if x["obligation"] != obligation]
    assert len(kept) < len(records)
    for record in kept:
        replay.read(record)
    return write_records(Path(path), [header, *kept, {"claims": replay.close().claims}])


@pytest.mark.slow
def test_the_refutation_of_a_lemma_that_an_algorithm_uses_is_exported(coq, tmp_path):
    result = verify.export(certificate(tmp_path, algorithm_using("total >= g")))
    assert result.verdict == "exported"
    assert "counterexample_using_1_lemma" in [theorem["name"] for theorem in result.theorems]


@pytest.mark.parametrize(
    ("spec", "obligation"),
    [
        (algorithm_using("total >= 0"), "using 1 (lemma): defined"),
        ({"kind": "regret", "loss": [[0, 1], [1, 0]]}, "approachable"),
        ({"kind": "regret", "loss": [[0, 1], [1, 0]]}, "the target is not empty"),
    ],
)
def test_no_undecided_obligation_is_passed_over(tmp_path, monkeypatch, spec, obligation):
    path = without_records_of(certificate(tmp_path, spec), obligation)
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert [theorem["status"] for theorem in verify.export(path).theorems].count("unsupported") == 1


@pytest.mark.slow
def test_a_users_names_hide_nothing_in_the_condition_of_semicontinuity(coq, tmp_path, monkeypatch):
    monkeypatch.setattr("verify.coq.certificates.GENERAL_THEOREMS", {})
    state = {"greater": 0, "x": 1, "v_x": 1, "v_v_x": 1}
    move = "max(x, v_x) * (greater + v_v_x) * (y - p) - (1 if p <= 1/2 else 0)"
    spec = {"kind": "continuous", "sceptic": {"state": state, "move": move}}
    assert verify.export(certificate(tmp_path, spec)).verdict == "exported"

"""The report of many theorems, and what it says of Coq."""

import pytest
from support import lemma

import verify
from verify.coq import compiling
from verify.results.library import shelves

SPECS = {
    "square": 'source = "Ann (2001), on squares, Lemma 1"\nvariables = ["x"]\nclaim = "x**2 >= 0"',
    "pair": 'source = "Ann (2001), on squares: a case"\nvariables = ["x[2]"]\nclaim = "x[0]**2 + x[1]**2 >= 0"',
    "wrong": 'source = "Folklore: signs"\nexpect = "refuted"\nvariables = ["x"]\nclaim = "x > 0"',
}


@pytest.fixture(scope="module")
def proved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("specs")
    for name, text in SPECS.items():
        (folder / f"{name}.toml").write_text(f'kind = "lemma"\ntitle = "Every {name}"\n{text}\n')
    return verify.prove(folder, out=tmp_path_factory.mktemp("proved"))


def exported(proved, folder):
    result = verify.export(proved.certificate, out=folder)
    entries = [entry for shelf in shelves(result.section.theorems, result.section.coq) for entry in shelf.entries]
    marks = {entry.theorem.about["title"]: entry.coq for entry in entries}
    return marks, (folder / "report.html").read_text(encoding="utf-8")


def test_theorems_are_shelved_by_source_and_reach(proved):
    found = [(x.source, [entry.kind for entry in x.entries]) for x in shelves(proved.section.theorems, None)]
    assert found == [("Ann (2001), on squares", ["general", "instance"]), ("Folklore", ["refuted"])]


def test_a_report_from_prove_says_that_coq_has_not_been_run(proved):
    page = proved._repr_html_()
    assert "Coq has not been run" in page and "Coq checked" not in page


def test_without_coq_nothing_is_marked_as_checked(proved, tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "is_installed", lambda: False)
    marks, page = exported(proved, tmp_path)
    assert set(marks.values()) == {"not checked"} and "✓" not in page and "coqc is not installed" in page


def test_only_what_coq_accepts_is_marked_as_checked(proved, tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "is_installed", lambda: True)
    monkeypatch.setattr(
        compiling, "build", lambda *_: compiling.Build({"Pair_proofs": compiling.Failure("no", True)}, [])
    )
    marks, _ = exported(proved, tmp_path)
    assert marks == {"Every square": "checked", "Every pair": "not checked", "Every wrong": "checked"}


def test_what_rests_on_another_axiom_is_not_marked_as_checked(proved, tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "is_installed", lambda: True)
    monkeypatch.setattr(compiling, "build", lambda *_: compiling.Build({}, ["Cheat.anything"]))
    assert set(exported(proved, tmp_path)[0].values()) == {"not checked"}


@pytest.mark.slow
@pytest.mark.skipif(not compiling.is_installed(), reason="no coqc on the PATH")
def test_a_real_run_of_coq_is_shown(tmp_path):
    result = verify.prove(lemma("x", [], "x**2 >= 0") | {"title": "A square"}, out=tmp_path / "proved")
    marks, page = exported(result, tmp_path / "coq")
    assert marks == {"A square": "checked"} and "✓ Coq checked" in page

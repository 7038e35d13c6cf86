"""Proofs as a reader gets them, in the report and in proof.tex."""

import random
import re
import shutil
import subprocess

import pytest
from gmpy2 import mpq

import verify
from verify.games.theorems.writing.identities import is_multiple
from verify.games.theorems.writing.narration import narrated
from verify.games.theorems.writing.notation import Notation
from verify.games.theorems.writing.tree import tree_of
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_term, parse
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.steps import grade_of_proof
from verify.kernel.proof.term_records import write_term
from verify.results.prose import PRIME, Math
from verify.results.tex_formulas import tex_formula, tex_text

SCOPE = {name: terms.var(name) for name in "xyz"}
X, Y, Z = SCOPE.values()
MARKUP = r"<b>50% & $5</b> \input{nothing} #1 ^^5c ~ é η ≤ 中"


def term(text):
    return as_term(parse(text, SCOPE, analytic=True))


def lemma(claim, *assume, **keys):
    return {"kind": "lemma", "variables": ["x", "y", "z"], "assume": list(assume), "claim": claim, **keys}


def text_of(proof):
    lines = [line for part in proof.parts for line in (part.opening, *part.steps)]
    return ["".join(piece if isinstance(piece, str) else piece.formula for piece in line) for line in lines]


def proof_of(spec, room=100):
    result = verify.prove(spec, timeout=30)
    assert result.verdict == "proved"
    return result.section.theorems[0].written(room).proofs[0]


@pytest.mark.parametrize(
    ("written", "tidy"),
    [
        ("x*x*x/2 - (y - z)", "x**3/2 - y + z"),
        ("-x + 1", "1 - x"),
        ("x/x", "x/x"),
        ("exp(x)*y*exp(z)/(exp(y)*exp(-y))", "y*exp(x + z)"),
        ("(-x - 1)**2", "(1 + x)**2"),
        ("exp(x - x) + log(1)", "1"),
        ("not 0 <= max(x, abs(y))", "max(x, abs(y)) < 0"),
        ("not (x < y and (y < z or x == 1))", "x >= y or y >= z and x != 1"),
    ],
)
def test_formulas_are_tidied(written, tidy):
    assert Notation([X, Y, Z]).formula(term(written)) == tidy


def test_a_formula_has_the_value_of_its_term():
    chance = random.Random(0)

    def grown(depth):
        if not depth:
            return chance.choice([X, Y, Z, terms.const(mpq(chance.randint(-3, 3), chance.randint(1, 3)))])
        join = chance.choice([terms.add, terms.sub, terms.mul, terms.div])
        return join(grown(depth - 1), grown(chance.randrange(depth)))

    for _ in range(300):
        original = grown(4)
        point = {x: mpq(chance.randint(-2, 2)) for x in (X, Y, Z)}
        before, after = evaluator([original, term(Notation([X, Y, Z]).formula(original))])(point)
        assert before == after


def test_a_term_that_would_print_exponentially_long_is_left_out():
    doubled = X
    for _ in range(200):
        doubled = terms.add(terms.exp(doubled), terms.log(doubled))
    assert Notation([X]).formula(doubled) is None


def test_made_up_variables_get_letters_that_are_free():
    t = terms.var("t")
    assert Notation([t]).formula(terms.lt(terms.var("t#0"), t)) == "s < t"


@pytest.mark.parametrize(
    "spec",
    [
        lemma("x**2 + y**2 + z**2 >= x*y + y*z + z*x"),
        lemma("x**4 + y**4 + 2 >= 4*x*y"),
        lemma("x**3 + y**3 >= x*y*(x + y)", "x >= 0", "y >= 0"),
    ],
)
def test_the_identity_that_is_shown_is_true(spec):
    pieces = [piece for part in proof_of(spec).parts for step in part.steps for piece in step]
    identities = [piece.formula for piece in pieces if isinstance(piece, Math) and "==" in piece.formula]
    assert identities
    for identity in identities:
        assert evaluator([term(identity)])({X: mpq(3, 7), Y: mpq(-11, 5), Z: mpq(13)}) == (True,)


def test_a_gram_matrix_is_shown_as_squares():
    failure = term("x**2 + 2*x*y + 3*y**2 < 0")
    gram = {"basis": [[["1", 1]], [["1", 0]]], "matrix": [["3"], ["1", "1"]]}
    parts = [{"weight": "1", "factors": [0]}, {"weight": "1", "factors": [], "gram": gram}]
    steps = [{"rule": "combination", "facts": [0], "eliminate": [], "parts": parts}]
    assert grade_of_proof(failure, steps, None) == "kernel"
    assert "x**2 + 2*x*y + 3*y**2 == (x + y)**2 + 2*y**2" in text_of(narrated("claim", tree_of(failure, steps), 9))[1]


def test_a_cut_reads_as_what_suffices_and_a_solver_is_named():
    steps = [
        {"rule": "cases", "condition": write_term(term("y <= x"))},
        {"rule": "smt"},
        {"rule": "drop", "fact": 1},
        {"rule": "smt"},
    ]
    lines = text_of(narrated("claim", tree_of(term("y <= z and x < z"), steps), 9))
    assert lines[:2] == ["Suppose that y <= z. We show that x >= z.", "It suffices to show that y <= x (part 2)."]
    assert "grade smt" in lines[2]
    assert lines[3] == "The setting is that of step 1 of part 1. Suppose that y <= x. We show that x >= z."


def test_calculus_names_the_function_and_both_sides_of_the_anchor():
    text = " ".join(text_of(proof_of(lemma("log(1 + x) >= x - x**2", "x >= -1/2"))))
    assert "f(0) >= 0" in text
    assert f"f{PRIME}(t) >= 0 for 0 < t < x" in text
    assert f"f{PRIME}(t) <= 0 for x < t < 0" in text
    assert "#" not in text


def test_only_a_positive_multiple_of_a_fact_counts_as_that_fact():
    fact = term("exp(x) < y")
    others = ["2*exp(x) - 2*y < 0", "y < exp(x)", "exp(x) <= y", "exp(x) < 2*y", "x < y or y < z"]
    assert [is_multiple(fact, term(other)) for other in others] == [True, False, False, False, False]


def test_a_proof_with_no_room_says_that_it_is_cut_short():
    spec = lemma("log(1 + x) >= x - x**2", "x >= -1/2")
    assert not proof_of(spec).is_cut_short
    assert proof_of(spec, room=2).is_cut_short


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("written")
    verify.prove(lemma("exp(x) >= 1 + x + x**2/2", "x >= 0", title=MARKUP, statement=MARKUP), out=out)
    return out


def test_a_report_from_the_certificate_alone_has_the_same_proof(folder, tmp_path):
    verify.report(folder / "certificate.jsonl", out=tmp_path)
    first, again = (
        re.findall(r'<details class="proof".*?</details>', (place / "report.html").read_text(), re.DOTALL)
        for place in (folder, tmp_path)
    )
    assert first == again
    assert "mean value theorem" in first[0]


def test_text_stays_text(folder):
    assert "<b>" not in (folder / "report.html").read_text()
    tex = (folder / "proof.tex").read_text()
    assert tex.isascii()
    assert r"\input" not in tex
    assert "^^" not in tex
    assert tex_text("50% & a_b é") == r"50\% \& a\_b \'{e}"
    assert r"\input" not in tex_formula(r"x == r'\input{nothing}'") + tex_formula(r"\input{nothing}")


def test_formulas_in_tex():
    assert tex_formula("-eta*x[0]**2/2 <= sqrt(1 - y)") == r"\frac{-\eta  \, {x}_{0}^{2}}{2} \le \sqrt{1 - y}"
    assert tex_formula("x - (y - z)") == "x - (y - z)"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_document_compiles(folder, tmp_path):
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "-no-shell-escape", folder / "proof.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60, check=False).returncode == 0

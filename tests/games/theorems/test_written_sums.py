"""Sums of any length, as a reader gets them."""

import time

import pytest

import verify
from verify.games.theorems.writing.narration import narrated
from verify.games.theorems.writing.notation import Notation
from verify.games.theorems.writing.proofs import written_proofs
from verify.games.theorems.writing.tree import tree_of
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.declarations import declared
from verify.kernel.formulas.parser import as_term, parse
from verify.kernel.proof.steps import grade_of_proof
from verify.kernel.proof.sum_rules import stand_ins
from verify.kernel.proof.term_records import write_term
from verify.kernel.theorems.algorithms import algorithm_obligations
from verify.kernel.theorems.definitions import REFEREE_RULES
from verify.results.section import formulas_of
from verify.results.tex import document
from verify.results.tex_formulas import tex_formula
from verify.results.typesetting import typeset
from verify.search.provers.portfolio import Question

SCOPE = {"N": sums.size("N"), "at": sums.index("N", 0)}
SCOPE |= dict(declared(text, SCOPE) for text in ["j", "x[N]", "B[N][N]", "T[N][2]", "U[2][N]"])


def term(text):
    return as_term(parse(text, SCOPE, analytic=True))


def text_of(proof):
    lines = [line for part in proof.parts for line in (part.opening, *part.steps)]
    return ["".join(piece if isinstance(piece, str) else piece.formula for piece in line) for line in lines]


@pytest.mark.parametrize(
    ("written", "tidy"),
    [
        ("sum(v * v for v in x) / N", "sum(x[i]**2 for i in range(N))/N"),
        ("min(x) + x[0] - x[N - 1]", "min(x[i] for i in range(N)) + x[0] - x[-1]"),
        ("not all(v > 0 for v in x)", "any(x[i] <= 0 for i in range(N))"),
        ("sum(j * max(row) for row in B)", "sum(j*max(B[i1][i] for i in range(N)) for i1 in range(N))"),
        ("sum(T[i][1] - U[1][i] for i in range(N))", "sum(T[i][1] - U[1][i] for i in range(N))"),
        ("range(N)[-1] + range(N)[0]", "N - 1"),
    ],
)
def test_a_sum_is_written_as_a_spec_could_hold_it(written, tidy):
    assert Notation([term(written)]).formula(term(written)) == tidy


def test_a_free_index_has_a_letter_that_no_loop_has():
    fact = term("x[at] <= sum(x)")
    assert Notation([fact]).formula(fact) == "x[k] <= sum(x[i] for i in range(N))"


def test_a_stand_in_is_written_as_what_it_stands_for():
    fact = term("sum(x) > N * x[at] or not all(v > 0 for v in x)")
    notation, replacements = Notation([fact]), stand_ins([fact])
    notation.read_as(replacements)
    assert notation.formula(*terms.substitute([fact], replacements)) == Notation([fact]).formula(fact)


def test_adding_up_is_told_term_by_term():
    failure, index = term("all(v >= 0 for v in x) and not sum(x) >= 0"), write_term(term("at"))
    multiples = [[write_term(terms.ONE), write_term(term("x[at]"))]]
    steps = [
        {
            "rule": "add_up",
            "index": index,
            "constant": write_term(terms.ZERO),
            "multiples": multiples,
            "relation": ">=",
        },
        {"rule": "instance", "fact": 0, "index": index},
    ]
    assert grade_of_proof(failure, steps, None) == "kernel"
    assert text_of(narrated("claim", tree_of(failure, steps), 50))[1:] == [
        "For each k < N, we have x[k] >= 0, and adding up gives sum(x[i] for i in range(N)) >= 0."
    ]


def test_a_referees_rule_is_shown_as_its_formula():
    [(role, text)] = formulas_of({"let": {"charge": {"rule": "continuous.charge"}}})
    assert "continuous.charge" in role and text == REFEREE_RULES["continuous.charge"]


def test_a_declared_vector_is_not_shown_as_one_entry():
    assert list(formulas_of({"inputs": ["A[N][2]", "c"]})) == [("inputs (N by 2 numbers)", "A"), ("inputs", "c")]


def test_a_maximum_is_set_over_its_range():
    assert tex_formula("max(x[i] for i in range(N))") == r"\max_{i < N}\, {x}_{i}"
    assert "<munder><mo>max</mo>" in typeset("max(x[i] for i in range(N))")


def lemma(claim, *assume, **keys):
    return {
        "kind": "lemma",
        "sizes": {"N": "any"},
        "variables": ["x[N]"],
        "assume": list(assume),
        "claim": claim,
        **keys,
    }


def test_a_proof_that_was_found_is_written_without_its_stand_ins():
    [theorem] = verify.prove(lemma("sum(x)**2 <= N * sum(v**2 for v in x)"), timeout=60).section.theorems
    text = " ".join(text_of(theorem.written(100).proofs[0]))
    assert "and adding up gives" in text and "#" not in text
    assert "every whole number from 1 on" in document([theorem])


def test_a_sum_in_which_a_derivative_is_taken_gets_a_letter():
    total = term("sum(x)")
    notation, replacements = Notation([total]), stand_ins([total])
    notation.read_as(replacements)
    assert notation.abbreviate(replacements[total]) == "S == sum(x[i] for i in range(N))"
    assert notation.formula(terms.exp(replacements[total])) == "exp(S)"


def test_a_counterexample_is_worked_through_at_its_size():
    [theorem] = verify.prove(lemma("sum(x) <= 2", "all(v == 1 for v in x)"), timeout=60).section.theorems
    entry = theorem.obligations[-1]
    assert theorem.worked(entry) == [("sum(x)", entry["witness"]["N"])]


def test_a_claim_that_fails_only_past_a_million_terms_is_left_to_prove():
    result = verify.prove(lemma("sum(x) <= 10**6", "all(v <= 1 for v in x)"), timeout=1)
    entry = result.obligations[-1]
    assert entry["verdict"] == "unknown" and "sizes larger than" in entry["advice"]
    assert entry["goal"]["claim"] == "sum(x[i] for i in range(N)) <= 1000000"


def test_a_best_constant_is_found_for_every_size():
    spec = lemma("sum(x)**2 <= c * N * sum(v**2 for v in x)", best={"minimize": "c", "range": [0, 10]})
    assert verify.prove(spec, timeout=60).best["proved"] == "1"


def test_a_guarantee_that_is_proved_outright_is_written_in_that_form():
    keys = {"state": {"s": 0}, "update": {"s": "s + 1"}, "invariant": ["s >= n - 1"], "guarantee": ["s >= 0"]}
    *_, invariant, guarantee = algorithm_obligations({"kind": "algorithm", **keys})
    steps = Question(guarantee.outright.contradiction([invariant.name])).quickly(time.monotonic() + 60)
    records = {guarantee.name: {"outright": True, "assuming": [invariant.name], "steps": steps}}
    written = written_proofs([{"name": guarantee.name, "verdict": "proved"}], {guarantee.name: guarantee}, records, 50)
    assert text_of(written.proofs[0])[0] == "Suppose that n - 1 <= s and n >= 1. We show that s >= 0."

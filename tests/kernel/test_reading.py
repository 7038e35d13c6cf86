"""Certificates, fields, numbers and formulas are read as they are written, or refused."""

import io
import json
import math

import pytest
from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.algebraic import numbers as algebraic
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.exact import numbers
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function
from verify.kernel.formulas.parser import ByOutcome, parse
from verify.kernel.verdict import Verdict

HEADER = {"format": "verify-certificate", "version": 1, "statement": {"kind": "matrix", "loss": [[1]]}}
RECORD = {"row": [1], "column": [1]}
CLAIMS = {"verdict": "certified", "value": "1", "row": ["1"], "column": ["1"]}
X = terms.var("x")


def check(*lines):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return Certificate(io.BytesIO(text.encode())).check()


def root(*minpoly, between=(0, 2)):
    return algebraic.read_root({"minpoly": list(minpoly), "interval": list(between)})


def test_a_certificate_is_whole_and_claims_only_what_is_so():
    closing = {"claims": CLAIMS}
    assert check(HEADER, RECORD, closing).word == "certified"
    for cause, *lines in [
        *(("header", HEADER | {"format": name}) for name in ("a", "z")),
        *(("version", HEADER | {"version": version}) for version in (0, 3, True)),
        ("unknown kind", HEADER | {"statement": {"kind": "other"}}),
        ("cut short", HEADER, RECORD),
        *(("is claimed", HEADER, RECORD, {"claims": CLAIMS | {"value": value}}) for value in ("0", "2")),
        ("more follows", HEADER, RECORD, closing, "", RECORD),
        ("twice", HEADER, '{"row": [0], "row": [1], "column": [1]}', closing),
        ("one JSON object", HEADER, json.dumps(RECORD) * 2, closing),
        ("one JSON object", HEADER, [], closing),
    ]:
        with pytest.raises(BadInput, match=cause):
            check(*lines)


def test_only_the_kernel_makes_a_verdict():
    with pytest.raises(TypeError):
        Verdict(object(), {}, CLAIMS)


def test_a_field_of_the_wrong_kind_is_refused():
    for read, *arguments in [
        (fields.mapping, []),
        (fields.table, {"a": 1}),
        (fields.table, {}, ["a"]),
        (fields.sequence, "ab"),
        (fields.sequence, [], 1),
        (fields.sequence, [1], 0, 0),
        *((fields.number, value) for value in (0.5, True, "1/0", "nan")),
        *((fields.whole, value, 0, 1) for value in (-1, 2, True)),
        *((fields.interval, value) for value in ("01", [0], [0, 1, 2], ["1/2", 0])),
        (fields.flag, "false"),
        (fields.text, 1),
        (fields.choice, "a", ["b"]),
        (fields.names, ["a", "a"], 0, 2),
        *((fields.new_identifier, name, ["n"]) for name in (1, "p[0]", "if", "n", "\uff4e", "\u00aa", "\u00b5")),
    ]:
        with pytest.raises(BadInput):
            read(*arguments)


def test_a_formula_outside_the_language_is_refused():
    scope = {"x": X, "p": ByOutcome([X, X], ["a", "b"])}
    for text in [
        *(
            ["x"],
            "x, x",
            "",
            "x] + [x",
            "z",
            "x is x",
            "x[0]",
            "min([])",
            "range(0, 1, 0)",
            "x**x",
            "x**(x + 1)",
            "x**0.5",
        ),
        *("[x] if x > 0 else [x, x]", "[x, x] if x > 0 else [x]", "p['c']", "[x]['a']", "p[2]", "p[-3]"),
        *("[x for a, b in p]", "[x async for a in p]", "abs(x, x)"),
    ]:
        with pytest.raises(BadInput):
            parse(text, scope)


def test_floor_rounds_down_and_cut_toward_zero():
    assert parse("floor(-1/2)", {}) is terms.MINUS_ONE
    assert compile_function([X], {}, [Result(terms.floor(X))])(mpq(-1, 2)) == (-1,)
    for value in (mpq(1, 3), 1 - mpq(1, 2**200), 2**200 - mpq(1, 3)):
        assert value * (1 - mpq(1, 2**127)) <= numbers.cut(value) == -numbers.cut(-value) < value
    assert algebraic.value_of(root(-2, 0, 1)).floor() == 1


def test_a_root_is_one_root_of_an_irreducible_polynomial():
    for minpoly, between in [((-2, 0, 1), (-2, 2)), ((-2, 0, 1), (2, 3)), ((0, -2, 0, 1), (1, 2))]:
        with pytest.raises(BadInput, match="irreducible"):
            root(*minpoly, between=between)


def test_numbers_meet_only_through_a_true_embedding():
    two, fourth = root(-2, 0, 1), algebraic.value_of(root(-2, 0, 0, 0, 1))
    with pytest.raises(BadInput, match="same root"):
        algebraic.value_of(two) + fourth
    square = fourth * fourth
    near = square + mpq(1, 10**200)
    for image in (-square, near, mpq(1), algebraic.value_of(two)):
        with pytest.raises(BadInput, match="earlier root"):
            algebraic.embed(two, image)
    for side, conjugate in [((-1, 0), square / 10), ((0, 1), -square / 10)]:
        with pytest.raises(BadInput, match="earlier root"):
            algebraic.embed(root(-2, 0, 100, between=side), conjugate)
    algebraic.embed(two, square)
    assert algebraic.value_of(two) == square


@pytest.mark.parametrize("value", [-1, 0, 1, 2])
def test_a_formula_is_defined_exactly_where_python_can_evaluate_it(value):
    for text in [
        *("1/x", "log(x)", "sqrt(x)", "x", "1/x if x > 0 else 1/(x + 1)", "1/x if x < 1 else x", "x if x > 0 else 1/x"),
        *("x > 0 and 1/x > 0", "x > 0 or 1/x > 0", "1/x > 0 or x > 0", "x < 1 and 1/x > 0", "1/x if 1/(x - 1) else 0"),
        "x if 1/x > 0 else 1",
    ]:
        try:
            eval(text, {"x": value, "log": math.log, "sqrt": math.sqrt})
        except (ZeroDivisionError, ValueError):
            expected = False
        else:
            expected = True
        defined = terms.defined(parse(text, {"x": X}, analytic=True))
        assert compile_function([X], {}, [Result(defined)])(value) == (expected,), text

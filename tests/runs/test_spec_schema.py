"""The models of specs: the schema that they give, the errors that they word, and their agreement with the kernel."""

import copy
import dataclasses
import json
import re
import tomllib
from functools import reduce
from operator import getitem
from typing import Annotated

import pytest
from jsonschema import Draft7Validator
from support import SPECS, lemma, run

import verify
from verify.cli import main
from verify.games.forecasting.sceptics import SHIPPED
from verify.games.theorems.spec import proof_body
from verify.kernel import fields
from verify.kernel.approach.games import read_vector_game
from verify.kernel.betting.game import read_game
from verify.kernel.forecasting.strategy import Strategy
from verify.kernel.solved.experts import ExpertsReplay
from verify.kernel.solved.matrix import MatrixReplay
from verify.kernel.solved.predictor.referee import PredictorReplay
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.runs.sources import table_options
from verify.runs.spec_model import DataKeys, DescriptiveKeys, SpecModel, described, key_names, schema_of
from verify.runs.specs import load_spec
from verify.tables import TableOptions

SCHEMA = verify.spec_schema()
VALIDATOR = Draft7Validator(SCHEMA)
DATA = {"data": {"outcome": "y"}}
SQUARE = lemma("x", [], "x**2 >= 0")
DECISION = {"actions": ["a", "b"], "loss": [[0, 1], [1, 0]]}
SCEPTICS = {name: {"use": name} for name in SHIPPED} | {
    "decision": {"use": "decision", **DECISION},
    "kernel's formula": {"use": "kernel", "kernel": "1"},
    "formulas": {"move": "y - p", "inputs": {"x": {"values": ["a", "b"]}}},
}
EXAMPLES = {f"Sceptic {name}": {"kind": "continuous", "sceptic": table} for name, table in SCEPTICS.items()} | {
    "continuous": {"kind": "continuous", **DATA},
    "randomized": {"kind": "randomized", **DATA},
    "decision": {"kind": "decision", **DECISION, **DATA},
    "predictor": {"kind": "predictor", "bits": 1, "language": "x[0] == 1", "size": 0},
    "matrix": {"kind": "matrix", "loss": [[1]]},
    "approach": {"kind": "approach", "payoff": [[[1]]], "target": {"normals": [[1]], "bounds": [1]}, **DATA},
    "regret": {"kind": "regret", "loss": [[1]], **DATA},
    "experts": {"kind": "experts", "rounds": 1, "experts": [[1]]},
    "count of experts": {"kind": "experts", "rounds": 1, "count": 2},
    "lemma": SQUARE | {"using": [{"lemma": lemma("x", [], "x**4 >= 0")}]},
}


def read(values):
    """All that a verb reads of a spec before it starts work."""
    spec = load_spec(values)
    fields.choice(spec.kind, SCHEMA["properties"]["kind"]["enum"])
    body = proof_body(spec)
    table_options(spec, {})
    read_in_kernel(body)


def read_in_kernel(body):
    if body["kind"] in ("continuous", "randomized") and "accounts" not in body["sceptic"]:
        game = read_game(body)
        Strategy(game.sceptic, game.outcomes, game.epsilon)
    readers = {"matrix": MatrixReplay, "experts": ExpertsReplay, "predictor": PredictorReplay}
    readers |= {"approach": read_vector_game, "regret": read_vector_game, "lemma": lemma_obligations}
    if body["kind"] in readers:
        readers[body["kind"]](body)


def complaints(spec):
    return [error.message for error in VALIDATOR.iter_errors(spec)]


def with_key(spec, path, key, value):
    changed = copy.deepcopy(spec)
    reduce(getitem, path, changed)[key] = value
    return changed


def documented_specs():
    for page in [SPECS.parent / "README.md", *sorted((SPECS.parent / "docs").rglob("*.md"))]:
        for number, text in enumerate(re.findall(r"```toml.*?\n(.*?)```", page.read_text("utf-8"), re.S), 1):
            if re.search(r"^kind\b", text, re.M):
                yield pytest.param(text, id=f"{page.name} {number}")


def test_it_is_a_schema_that_describes_every_key():
    Draft7Validator.check_schema(SCHEMA)
    keys = SCHEMA["properties"]
    for table in (SCHEMA, keys["data"], keys["sceptic"], keys["target"]):
        assert [key for key, schema in table["properties"].items() if not schema.get("description")] == []
    assert keys["regret"]["description"] == 'regret: Which kind of regret. Default: "external".'


def test_one_struct_gives_a_new_game_its_schema():
    class CoinSpec(SpecModel, tag="coin"):
        tosses: Annotated[int, described("How many tosses.")]

    validator = Draft7Validator(schema_of([CoinSpec]))
    assert validator.is_valid({"kind": "coin", "title": "A coin", "tosses": 3})
    for wrong in ({}, {"tosses": "3"}, {"tosses": 3, "toses": 3}):
        assert not validator.is_valid({"kind": "coin", **wrong})


def test_every_shipped_spec_validates():
    found = {path.name: complaints(tomllib.loads(path.read_text("utf-8"))) for path in SPECS.rglob("*.toml")}
    assert len(found) > 100
    assert {name: messages for name, messages in found.items() if messages} == {}


@pytest.mark.parametrize("text", list(documented_specs()))
def test_every_spec_in_the_docs_validates(text):
    assert complaints(tomllib.loads(text)) == []


def test_it_has_the_shipped_sceptics_the_table_options_and_the_descriptive_keys():
    assert set(map(str.lower, SCHEMA["properties"]["sceptic"]["properties"]["use"]["enum"])) == set(SHIPPED)
    assert set(key_names(DataKeys)) == {"file", *(option.name for option in dataclasses.fields(TableOptions))}
    assert set(key_names(DescriptiveKeys)) == set(fields.DESCRIPTIVE_KEYS)


@pytest.mark.parametrize(
    ("names", "others"),
    [
        (["predictor"], set()),
        (["matrix"], set()),
        (["approach"], {"data"}),
        (["regret"], {"data"}),
        (["experts", "count of experts"], set()),
        (["lemma"], {"best"}),
        (["Sceptic formulas"], {"max_risk"}),
    ],
)
def test_the_model_has_the_keys_that_the_kernel_reads(names, others, monkeypatch):
    """`others` are taken out of the table before the kernel's reader sees it."""
    bodies = [proof_body(load_spec(EXAMPLES[name])) for name in names]
    is_sceptic = "sceptic" in bodies[0]
    tables, kernel_keys, read_table = [x["sceptic"] if is_sceptic else x for x in bodies], set(), fields.table

    def noting_keys(value, required=(), optional=()):
        if any(value is table for table in tables):
            kernel_keys.update(required, optional)
        return read_table(value, required, optional)

    monkeypatch.setattr(fields, "table", noting_keys)
    for body in bodies:
        read_in_kernel(body)
    variants = (SCHEMA["properties"]["sceptic"] if is_sceptic else SCHEMA)["allOf"]
    [model] = [x["then"] for x in variants if Draft7Validator(x["if"]).is_valid(tables[0])]
    assert set(model["properties"]) - set(fields.DESCRIPTIVE_KEYS) == kernel_keys | others


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_good_spec_is_accepted_by_both(name):
    read(EXAMPLES[name])
    assert complaints(EXAMPLES[name]) == []


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("continuous", "kind", "continous"),
        ("continuous", "epsilom", 0),
        ("continuous", "epsilon", "small"),
        ("continuous", "title", ["a"]),
        ("continuous", "expect", "false"),
        ("continuous", "outcomes", "a,b"),
        ("continuous", "diameter", 1),
        ("continuous", "sceptic", {"let": {"a": "1"}}),
        ("continuous", "data.forcast", "p"),
        ("continuous", "data.skip_bad_rows", "yes"),
        ("continuous", "data.same_time", "together"),
        ("randomized", "schedule", "halved"),
        ("Sceptic formulas", "sceptic.invariants", []),
        ("Sceptic formulas", "sceptic.move", ["y - p"]),
        ("Sceptic formulas", "sceptic.nonnegative", 1),
        ("Sceptic formulas", "sceptic.state", {"m": [True]}),
        ("Sceptic formulas", "sceptic.parameters", {"c": [0, 1, 2]}),
        ("Sceptic formulas", "sceptic.inputs.x", "all"),
        ("Sceptic standard", "sceptic.use", "standart"),
        ("Sceptic standard", "sceptic.move", "y - p"),
        ("Sceptic k29", "sceptic.cells", "8"),
        ("Sceptic kernel", "sceptic.widths", 4),
        ("Sceptic kernel", "sceptic.memory", 4),
        ("Sceptic kernel's formula", "sceptic.degree", 2),
        ("Sceptic contrarian", "sceptic.cells", 2),
        ("decision", "sceptic", {}),
        ("count of experts", "outcomes", [1]),
        ("decision", "grid", [0, 1]),
        ("matrix", "loss", "abs(a - y)"),
        ("matrix", "loss", [1, 2]),
        ("approach", "payoff", [[1]]),
        ("approach", "target", {"normals": [[1]]}),
        ("regret", "regret", "swop"),
        ("experts", "rounds", 1.5),
        ("experts", "count", 2),
        ("predictor", "bits", 0),
        ("lemma", "variables", "x"),
        ("lemma", "sizes", {"M": ["2"]}),
        ("lemma", "using", [{"file": "a.toml"}]),
    ],
)
def test_a_mistake_is_refused_by_both(name, path, value):
    *tables, key = path.split(".")
    spec = with_key(EXAMPLES[name], tables, key, value)
    assert complaints(spec)
    with pytest.raises(verify.BadInput):
        read(spec)


@pytest.mark.parametrize(
    ("name", "path", "value", "message"),
    [
        ("continuous", "expect", "refutd", "expect: 'refutd' is not known; did you mean 'refuted'?"),
        ("continuous", "epsilon", True, "epsilon: expected a number, found True"),
        ("decision", "dleta", 1, "unknown key 'dleta'; did you mean 'delta'?"),
        ("Sceptic k29", "sceptic.cels", 4, "sceptic: unknown key 'cels'; did you mean 'cells'?"),
        ("Sceptic k29", "sceptic.cells", 0, "sceptic: cells: expected a whole number from 1 to 100, found 0"),
        ("Sceptic k29", "sceptic.cells", 10**30, "sceptic: cells: expected a whole number from 1 to 100, found 1000"),
        ("Sceptic kernel", "sceptic.products", 1, "sceptic: products: expected true or false, found 1"),
        ("Sceptic formulas", "sceptic.inputs.x", {"value": []}, "sceptic.inputs.x: unknown key 'value'; did you mean"),
        ("lemma", "using", {"lemma": "a.toml", "whith": {}}, "using: unknown key 'whith'; did you mean 'with'?"),
    ],
)
def test_an_error_names_the_place_and_the_cause(name, path, value, message):
    *tables, key = path.split(".")
    with pytest.raises(verify.BadInput, match=re.escape(f"the spec: {message}")):
        read(with_key(EXAMPLES[name], tables, key, value))


def test_the_command_prints_it(capsys):
    assert run("schema")[1]["schema"] == SCHEMA
    assert main(["schema"]) == 0
    assert json.loads(capsys.readouterr().out) == SCHEMA

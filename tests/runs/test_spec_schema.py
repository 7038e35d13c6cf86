"""The schema and the readers must agree: on whole specs, and on which keys each table may have."""

import copy
import json
import re
import tomllib
from functools import reduce
from operator import getitem

import pytest
from jsonschema import Draft7Validator
from support import SPECS, lemma, run

import verify
from verify.cli import main
from verify.games.forecasting.sceptics import SHIPPED
from verify.games.kinds import CERTIFIERS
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
from verify.runs.specs import load_spec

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
    fields.choice(spec.kind, [*CERTIFIERS, "lemma"])
    body = proof_body(spec)
    table_options(spec, {})
    if body["kind"] in ("continuous", "randomized") and "accounts" not in body["sceptic"]:
        game = read_game(body)
        Strategy(game.sceptic, game.outcomes, game.epsilon)
    readers = {"matrix": MatrixReplay, "experts": ExpertsReplay, "predictor": PredictorReplay}
    readers |= {"approach": read_vector_game, "regret": read_vector_game, "lemma": lemma_obligations}
    if spec.kind in readers:
        readers[spec.kind](body)


def complaints(spec):
    return [error.message for error in VALIDATOR.iter_errors(spec)]


def tables_in(value, path=()):
    """The paths of the tables with fixed keys. Those under `inputs` are the user's."""
    if isinstance(value, dict) and path[-1:] != ("inputs",):
        yield path
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from tables_in(item, (*path, key))


def with_key(spec, path, key, value):
    changed = copy.deepcopy(spec)
    reduce(getitem, path, changed)[key] = value
    return changed


def described_keys(schema):
    """Each key of each table, with its own schema. The conditions under `allOf` only narrow these."""
    if isinstance(schema, dict) and "type" in schema and "properties" in schema:
        yield from schema["properties"].items()
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from described_keys(part)


def reader_knows(spec, key):
    try:
        read(spec)
    except verify.BadInput as error:
        return f"unknown key {key.replace('-', '_')!r}" not in str(error).replace("-", "_")
    return True


def schema_knows(spec, key):
    def refuses(error):
        if error.validator == "additionalProperties":
            return repr(key) in error.message
        return any(map(refuses, error.context))

    return not any(map(refuses, VALIDATOR.iter_errors(spec)))


def documented_specs():
    for page in [SPECS.parent / "README.md", *sorted((SPECS.parent / "docs").rglob("*.md"))]:
        for number, text in enumerate(re.findall(r"```toml.*?\n(.*?)```", page.read_text("utf-8"), re.S), 1):
            if re.search(r"^kind\b", text, re.M):
                yield pytest.param(text, id=f"{page.name} {number}")


def test_it_is_a_schema_that_describes_every_key():
    Draft7Validator.check_schema(SCHEMA)
    for key, schema in described_keys(SCHEMA):
        target = SCHEMA["definitions"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        assert target.get("description"), key


def test_every_shipped_spec_validates():
    found = {path.name: complaints(tomllib.loads(path.read_text("utf-8"))) for path in SPECS.rglob("*.toml")}
    assert len(found) > 100
    assert {name: messages for name, messages in found.items() if messages} == {}


@pytest.mark.parametrize("text", list(documented_specs()))
def test_every_spec_in_the_docs_validates(text):
    assert complaints(tomllib.loads(text)) == []


def test_it_has_the_readers_kinds_and_sceptics():
    kinds, sceptic = set(SCHEMA["properties"]["kind"]["enum"]), SCHEMA["properties"]["sceptic"]
    assert kinds == {*CERTIFIERS, "lemma"} == {spec["kind"] for spec in EXAMPLES.values()}
    assert set(map(str.lower, sceptic["properties"]["use"]["enum"])) == set(SHIPPED)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_table_has_the_keys_that_its_reader_accepts(name, monkeypatch):
    example, table = EXAMPLES[name], fields.table
    keys = {"misspelt", *fields.DESCRIPTIVE_KEYS, *dict(described_keys(SCHEMA))}

    def noting_keys(value, required=(), optional=()):
        keys.update(required, optional)
        return table(value, required, optional)

    with monkeypatch.context() as patch:
        patch.setattr(fields, "table", noting_keys)
        read(example)
    assert complaints(example) == []
    disagreements = []
    for path in [("sceptic",)] if name.startswith("Sceptic") and "formulas" not in name else tables_in(example):
        for key in sorted(keys - set(reduce(getitem, path, example))):
            specs = [with_key(example, path, key, value) for value in ({}, [])]  # a wrong type may be refused first
            if all(reader_knows(spec, key) for spec in specs) != schema_knows(specs[0], key):
                disagreements.append((*path, key))
    assert disagreements == []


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


def test_the_command_prints_it(capsys):
    assert run("schema")[1]["schema"] == SCHEMA
    assert main(["schema"]) == 0
    assert json.loads(capsys.readouterr().out) == SCHEMA

"""What the games' models of their specs share. A model gives each key's type, default and description, once.

`read_keys` reads a table through a model, and `schema_of` turns the models into a JSON Schema for editors.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import UNSET, Meta, UnsetType, inspect

from verify.kernel import fields
from verify.kernel.errors import BadInput, at, quoted

Schema: TypeAlias = dict[str, Any]


def described(description: str, keys: Callable[[], Schema] | None = None) -> Meta:
    """What an editor says of a key. For a table that another reader takes as written, `keys` makes its schema."""
    return Meta(description=description, extra={"keys": keys} if keys else None)


def called(name: str) -> Meta:
    """What an error message calls a type, after "expected"."""
    return Meta(extra={"called": name})


# Editors see a decimal as a float. Readers get it as text, which `fields.number` reads exactly.
_NUMERAL = r"^\s*[+-]?([0-9]+ */ *[0-9]+|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?)\s*$"
Number: TypeAlias = Annotated[
    int | float | Annotated[str, Meta(extra_json_schema={"pattern": _NUMERAL})], called("a number")
]
Range: TypeAlias = Annotated[list[Number], Meta(min_length=2, max_length=2), called("a range such as [0, 1]")]
Vector: TypeAlias = Annotated[list[Number], Meta(min_length=1)]
Matrix: TypeAlias = Annotated[list[Vector], Meta(min_length=1), called("a list of rows of numbers")]
Formula: TypeAlias = Annotated[str | int | float, called("a formula in quotes")]
Conditions: TypeAlias = str | list[str]


class Keys(msgspec.Struct, forbid_unknown_fields=True):
    """The model of a TOML table with fixed keys. A key that is optional and has no default is UNSET."""

    # JSON Schema for what types cannot say, such as keys that exclude one another.
    schema_rules: ClassVar[Schema] = {}


class DescriptiveKeys(Keys, kw_only=True):
    """The keys that any spec may have. They are for people, and no part of its statement."""

    title: Annotated[str, described("A heading for lists and reports.")] | UnsetType = UNSET
    statement: Annotated[str, described("What is claimed, in words.")] | UnsetType = UNSET
    source: Annotated[str, described("Where the claim comes from.")] | UnsetType = UNSET
    finite_form: Annotated[str, described("The form of the claim that is checked.")] | UnsetType = UNSET
    limit: Annotated[str, described("What stays a limit argument, and is not checked.")] | UnsetType = UNSET
    expect: (
        Annotated[
            Literal["refuted", "proved", "certified"], described('"refuted" makes a refutation count as holding.')
        ]
        | UnsetType
    ) = UNSET


class SpecModel(DescriptiveKeys, tag_field="kind"):
    """The model of one kind of spec. A subclass names its kind: `class MatrixSpec(SpecModel, tag="matrix")`."""

    @classmethod
    def kind(cls) -> str:
        return str(cls.__struct_config__.tag)


_Columns: TypeAlias = str | list[str]
_Cell: TypeAlias = str | int | float | bool


class DataKeys(Keys):
    """The keys of [data]: `file`, and each field of `TableOptions`, which reads them and holds their defaults."""

    file: Annotated[str, described("The table's path, relative to the spec.")]
    outcome: Annotated[
        str, described('The outcome\'s column, a formula, or "A,B,C": an indicator column for each outcome.')
    ]
    forecast: Annotated[
        _Columns,
        described('A given forecast\'s column, or "A,B,C": one for each outcome. A list gives several forecasters.'),
    ]
    outcomes: Annotated[str | list[_Cell], described("The outcomes' names and order.")]
    scale: Annotated[
        Literal["probability", "percent", "odds"],
        described("How forecasts are written. Decimal odds become 1/odds, rescaled to sum to 1."),
    ]
    time: Annotated[
        str, described('The column to sort by; "none" keeps the file\'s order. Default: the column of dates.')
    ]
    same_time: Annotated[
        Literal["dependent", "independent"],
        described("Rows that share a time are settled together (dependent, the default), or one by one."),
    ]
    group: Annotated[_Columns, described("Also calibrate within each value of these columns.")]
    event: Annotated[str, described("Rows that share a value of this column are about one event.")]
    feature: Annotated[_Columns, described("Numbers or categories that were known when the forecast was made.")]
    count: Annotated[str, described("The column of each row's trials. The outcome is then how many happened.")]
    blank_outcomes: Annotated[
        Literal["worst", "ignore"],
        described("Rows with no outcome count at each bettor's worst (the default), or are left out."),
    ]
    rounded_to: Annotated[Number, described("The step to which forecasts were rounded; 0 takes them as exact.")]
    dependence: Annotated[
        Literal["guessed", "named"],
        described("Also hold dependent the rows that look so (guessed, the default), or only those that are named."),
    ]
    model: Annotated[str, described("Long form: the column that says who made the row's forecast.")]
    label: Annotated[str, described("Long form: the column of the outcome that the row's probability is for.")]
    level: Annotated[str, described("Long form: the column of the level at which the row's forecast is a quantile.")]
    id: Annotated[_Columns, described("Long form: the columns that together name one task. Default: all the others.")]
    quantile: Annotated[
        _Columns | dict[str, str], described('The columns of quantiles: ["0.1=lower", "0.9=upper"], or a table.')
    ]
    range: Annotated[str | Range, described("The outcome is a number in this range, and the forecast is its mean.")]
    where: Annotated[str, described("Use only the rows where this formula holds.")]
    missing: Annotated[_Cell | list[_Cell], described("More spellings of no value.")]
    skip_bad_rows: Annotated[bool, described("Leave out and list the rows that would be errors.")]
    categories: Annotated[
        dict[str, Annotated[list[str], Meta(min_length=1)]],
        described("The values of each categorical input. Usually given under inputs instead."),
    ]


def _data_schema() -> Schema:
    """Each key is optional, and may be spelt with hyphens as its flag is."""
    schema = table_schema(DataKeys)
    hyphenated = {key.replace("_", "-"): value for key, value in schema["properties"].items()}
    return schema | {"properties": schema["properties"] | hyphenated, "required": []}


Data: TypeAlias = Annotated[dict[str, Any], described("The table, and its options. Flags override them.", _data_schema)]

# Reading

Model = TypeVar("Model", bound=Keys)


@cache
def _keys_of(model: type[Keys]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(model)}


def key_names(model: type[Keys]) -> list[str]:
    return list(_keys_of(model))


def defaults_of(model: type[Keys]) -> dict[str, Any]:
    """The keys that have a number or a text as their default."""
    return {key: field.default for key, field in _keys_of(model).items() if isinstance(field.default, int | str)}


def require_keys(model: type[Keys], table: object) -> dict[str, Any]:
    """The table as written, if it has the model's required keys and no unknown one. Its values are not read."""
    keys = _keys_of(model)
    required = ["kind"] if issubclass(model, SpecModel) else []
    required += [key for key, field in keys.items() if field.required]
    return fields.table(table, required, [key for key in keys if key not in required])


def read_keys(model: type[Model], table: object) -> Model:
    """The table as a record. It is read key by key, so that an error names the key and quotes its value."""
    written, values = require_keys(model, table), {}
    for key, field in _keys_of(model).items():
        if key in written:
            with at(key):
                values[field.name] = _read_value(written[key], field.type)
    return model(**values)


def _read_value(value: object, annotation: object) -> object:
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError:
        expected = inspect.type_info(annotation)
    if isinstance(expected, inspect.Metadata) and isinstance(expected.type, inspect.LiteralType):
        fields.choice(value, list(map(str, expected.type.values)))  # it suggests the nearest
    raise BadInput(f"expected {_in_words(expected)}, found {quoted(value)}")


def _in_words(expected: inspect.Type) -> str:
    match expected:
        case inspect.Metadata(extra={"called": str(name)}):
            return name
        case inspect.Metadata(type=inner):
            return _in_words(inner)
        case inspect.UnionType(types=members):
            return " or ".join(dict.fromkeys(map(_in_words, members)))
        case inspect.LiteralType(values=values):
            return " or ".join(map(quoted, values))
        case inspect.IntType(ge=int(least), le=int(most)):
            return f"a whole number from {least:,} to {most:,}"
        case inspect.IntType(ge=least):
            return "a whole number" + ("" if least is None else f" from {least:,} up")
        case inspect.ListType(item_type=item, max_length=most):
            return "a list" + (f" of at most {most:,} entries" if most else "") + _each(item)
        case inspect.DictType(value_type=item):
            return "keys and values" + _each(item)
        case inspect.StructType(fields=keys):
            return f"a table with {', '.join(quoted(key.encode_name) for key in keys)}"
    names = {inspect.StrType: "text in quotes", inspect.BoolType: "true or false", inspect.NoneType: "nothing"}
    return names.get(type(expected), "a number")


def _each(item: inspect.Type) -> str:
    return "" if isinstance(item, inspect.AnyType) else f" (each {_in_words(item)})"


# The schema. It is draft 7, which Taplo reads.


@dataclass(frozen=True)
class Variant:
    """One of the forms that a table may take, such as one kind of spec."""

    name: str
    condition: Schema  # what a table of this form meets
    table: Schema


def schema_of(models: Iterable[type[SpecModel]]) -> Schema:
    """The JSON Schema of the specs of these kinds."""
    variants = [Variant(x.kind(), has_value("kind", [x.kind()]), table_schema(x)) for x in models]
    kind = {"description": "The game; or lemma, or algorithm.", "enum": [variant.name for variant in variants]}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "verify spec",
        "description": "A game, lemma or algorithm for verify. `kind` decides which other keys it may have.",
        **variants_schema(variants, {"kind": kind}),
        "required": ["kind"],
    }


def has_value(key: str, values: Sequence[str]) -> Schema:
    return {"required": [key], "properties": {key: {"enum": list(values)}}}


def variants_schema(variants: Sequence[Variant], deciding_keys: Mapping[str, Schema]) -> Schema:
    """All the variants' keys side by side, then a condition for each variant that narrows them to its own.

    A plain `anyOf` would mark the whole table for one wrong key, and Taplo finds no descriptions under `then`.
    """
    keys = dict.fromkeys(key for variant in variants for key in variant.table["properties"])
    shared = {key: _shared_key(key, variants) for key in keys} | dict(deciding_keys)
    conditions = []
    for variant in variants:
        own: Schema = {
            key: {} if key in deciding_keys or _undescribed(value) == _undescribed(shared[key]) else value
            for key, value in variant.table["properties"].items()
        }
        conditions.append({"if": variant.condition, "then": variant.table | {"properties": own}})
    return {"type": "object", "properties": shared, "allOf": conditions}


def _shared_key(key: str, variants: Sequence[Variant]) -> Schema:
    """A key as any of the variants has it. Its description says which variants take it, unless all do."""
    forms: list[Schema] = []
    takers: dict[str, list[str]] = {}  # by description
    for variant in variants:
        if schema := variant.table["properties"].get(key):
            takers.setdefault(schema.get("description", ""), []).append(variant.name)
            if _undescribed(schema) not in forms:
                forms.append(_undescribed(schema))
    lines = [text if len(names) == len(variants) else f"{', '.join(names)}: {text}" for text, names in takers.items()]
    return {"description": "\n\n".join(lines)} | (forms[0] if len(forms) == 1 else {"anyOf": forms})


def _undescribed(schema: Schema) -> Schema:
    return {keyword: value for keyword, value in schema.items() if keyword != "description"}


def table_schema(model: type[Keys]) -> Schema:
    """One model's schema, whole in itself."""
    (root,), definitions = msgspec.json.schema_components([model], ref_template="{name}")
    schema = _undescribed(_inlined(root, definitions))
    for key, field in _keys_of(model).items():
        stated = schema["properties"][key]
        match inspect.type_info(field.type):
            case inspect.Metadata(extra={"keys": make_schema}):
                stated |= make_schema()
        if (default := stated.pop("default", None)) not in (None, [], {}):  # editors show only the description
            said = f"Default: {msgspec.json.encode(default).decode()}."
            stated["description"] = f"{stated.get('description', '')} {said}".lstrip()
    return schema | model.schema_rules


def _inlined(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """With each model written out in place of its name, since draft 7 ignores a description beside a `$ref`."""
    schema = dict(schema)
    if schema.get("$ref") in definitions:
        schema = definitions[schema.pop("$ref")] | schema
        del schema["title"]  # the class's name
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            schema[keyword] = _inlined(schema[keyword], definitions)
    if "properties" in schema:
        schema["properties"] = {key: _inlined(value, definitions) for key, value in schema["properties"].items()}
    if "anyOf" in schema:
        schema = _union([_inlined(member, definitions) for member in schema.pop("anyOf")]) | schema
    return schema


def _union(members: Sequence[Schema]) -> Schema:
    """A list of types where that says the same as `anyOf`: an editor can then mark the one wrong entry."""
    if any("type" not in member or "$ref" in member for member in members):
        return {"anyOf": list(members)}
    types = [name for x in members for name in (x["type"] if isinstance(x["type"], list) else [x["type"]])]
    # msgspec allows one member of each type, and the other keywords each bear on one type alone.
    return {keyword: value for member in members for keyword, value in member.items()} | {"type": types}

"""Specs, from TOML files or Python dictionaries, as plain JSON values with every decimal kept as text."""

import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import MAX_LITERAL_DIGITS
from verify.runs.spec_model import DescriptiveKeys, key_names, read_keys

MAX_SPEC_BYTES = 2**24
_PACKAGE = Path(__file__).parents[1]
# Inside the package once it is installed from a wheel, and beside it in a checkout.
SHIPPED_SPECS = (_PACKAGE if (_PACKAGE / "specs").is_dir() else _PACKAGE.parent) / "specs"
SpecSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Spec:
    """A spec as it was written. Its game reads the body."""

    name: str  # for messages
    path: Path | None
    kind: str
    body: dict[str, Any]  # everything but the descriptive keys
    about: dict[str, str]  # the descriptive keys, such as title

    @property
    def expects_refutation(self) -> bool:
        return self.about.get("expect") == "refuted"

    def beside(self, name: str) -> Path:
        """A file that the spec names."""
        return self.path.parent / name if self.path else Path(name)


def is_spec(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        return Path(source).suffix.lower() == ".toml"
    return isinstance(source, Mapping) and isinstance(source.get("kind"), str)


def load_spec(source: SpecSource) -> Spec:
    path = None if isinstance(source, Mapping) else Path(source)
    name = str(path or "the spec")
    with at(name):
        try:
            values = _read_toml(path) if path else source
            body = json.loads(json.dumps(values, default=str), parse_float=str, parse_constant=str)
        except RecursionError:
            raise BadInput("lists or tables are nested too deeply") from None
        except UnicodeDecodeError:
            raise BadInput("the file is not UTF-8 text, which TOML requires; save it as UTF-8") from None
        except OSError as error:
            raise BadInput(f"cannot be read: {error.strerror}") from None
        except (ValueError, TypeError) as error:
            is_long = "integer string conversion" in str(error)  # Python's limit, which is met before ours
            raise BadInput(
                f"a number is past the limit of {MAX_LITERAL_DIGITS:,} digits" if is_long else error
            ) from None
        about = {key: body.pop(key) for key in key_names(DescriptiveKeys) if key in body}
        if "kind" not in body:
            raise BadInput("the key 'kind' is missing; start with, say, kind = \"continuous\"")
        read_keys(DescriptiveKeys, about)
        with at("kind"):
            fields.text(body["kind"])
    return Spec(name, path, body["kind"], body, about)


def _read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_SPEC_BYTES:
        raise BadInput(f"the file is past the limit of {MAX_SPEC_BYTES:,} bytes")
    return tomllib.loads(path.read_text("utf-8-sig"), parse_float=lambda text: text.replace("_", ""))

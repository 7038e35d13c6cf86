"""Finds the lemmas that a spec's `using` names, and copies each in once, so that the certificate stands alone."""

import json
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

from verify.games.theorems.model import UsedLemma
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.theorems.lemmas import MAX_USING_DEPTH
from verify.runs.spec_model import read_keys
from verify.runs.specs import SHIPPED_SPECS, Spec, load_spec

_LIBRARY = SHIPPED_SPECS / "theorems"
_Body: TypeAlias = dict[str, Any]


def with_used_lemmas(spec: Spec) -> _Body:
    """The spec's body. Each use has the `id` of its lemma, and the first use of a lemma has its keys too."""
    lemmas = _UsedLemmas()
    return _copied_at_first_use(lemmas.body_with_ids(spec, 0), dict(enumerate(lemmas.bodies)))


def is_same_body(stated: _Body, body: _Body) -> bool:
    """Whether a certificate states this body, with its lemmas copied in once or, as in format 1, at every use."""
    return stated in (body, _copied_at_every_use(body, {}))


class _UsedLemmas:
    """The different lemmas that one spec uses, at any depth. A lemma's id is its position in `bodies`."""

    def __init__(self) -> None:
        self.bodies: list[_Body] = []
        self._id_of_text: dict[str, int] = {}
        self._id_of_file: dict[Path, int] = {}

    def body_with_ids(self, spec: Spec, depth: int) -> _Body:
        if "using" not in spec.body:
            return spec.body
        if depth >= MAX_USING_DEPTH:
            raise BadInput(f"lemmas use one another in a circle, or past the limit of {MAX_USING_DEPTH} levels")
        uses = spec.body["using"]
        listed = uses if isinstance(uses, list) else [uses]
        return spec.body | {"using": [self._use_with_id(use, spec, depth + 1) for use in listed]}

    def _use_with_id(self, use: object, user: Spec, depth: int) -> _Body:
        entry: Any = {"lemma": use} if isinstance(use, str) else use
        with at("using"):
            source = read_keys(UsedLemma, entry).lemma
        formulas = {"with": entry["with"]} if "with" in entry else {}
        if isinstance(source, dict):
            return formulas | {"name": "lemma", "id": self._id(source, depth)}
        with at("using"):
            path = _lemma_file(source, user)
        place = path.parent.resolve() / path.name  # a link's own folder is where its `using` looks
        if place not in self._id_of_file:
            self._id_of_file[place] = self._id(path, depth)
        return formulas | {"name": source, "id": self._id_of_file[place]}

    def _id(self, source: Path | _Body, depth: int) -> int:
        with at("using"):
            spec = load_spec(source)
        body = self.body_with_ids(spec, depth)
        lemma_id = self._id_of_text.setdefault(json.dumps(body), len(self.bodies))
        if lemma_id == len(self.bodies):
            self.bodies.append(body)
        return lemma_id


def _lemma_file(name: str, user: Spec) -> Path:
    """A file beside the spec, or else a shipped lemma. The ending `.toml` may be left out."""
    stem = name.removesuffix(".toml")
    for path in (user.beside(name), user.beside(f"{stem}.toml")):
        with suppress(OSError):  # such as a name that is too long for a file
            if path.is_file():
                return path
    shipped = {path.stem: path for path in _LIBRARY.glob("*.toml")}
    if stem in shipped:
        return shipped[stem]
    beside = [path.stem for path in user.beside(".").glob("*.toml") if path != user.path]
    known = sorted({*beside, *shipped})
    near = dict.fromkeys([*get_close_matches(stem, known), *(other for other in known if stem and stem in other)])
    hint = f"did you mean {' or '.join(map(quoted, list(near)[:3]))}?" if near else f"those are in {_LIBRARY}"
    raise BadInput(f"{quoted(name)} is neither a file beside the spec nor a shipped lemma; {hint}")


def _copied_at_first_use(body: _Body, uncopied: dict[int, _Body]) -> _Body:
    def copied(use: _Body) -> _Body:
        if use["id"] not in uncopied:
            return use
        return use | {"lemma": _copied_at_first_use(uncopied.pop(use["id"]), uncopied)}

    return body | {"using": list(map(copied, body["using"]))} if "using" in body else body


def _copied_at_every_use(body: _Body, lemmas: dict[int, _Body]) -> _Body:
    def copied(use: _Body) -> _Body:
        if "lemma" in use:
            lemmas[use["id"]] = _copied_at_every_use(use["lemma"], lemmas)
        return {key: value for key, value in use.items() if key != "id"} | {"lemma": lemmas[use["id"]]}

    return body | {"using": list(map(copied, body["using"]))} if "using" in body else body

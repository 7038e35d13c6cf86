"""`verify specs` and `verify schema`: the files that come with the package."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from verify.games.table import all_games
from verify.games.theorems.spec import proof_body
from verify.kernel.errors import BadInput, quoted
from verify.kernel.fields import suggestion
from verify.results.verb_results import SpecsResult
from verify.results.wording import plural
from verify.runs.output import Folder, staging_in
from verify.runs.sources import table_of
from verify.runs.spec_model import schema_of
from verify.runs.specs import SHIPPED_SPECS, Spec, load_spec
from verify.verbs.python_calls import python_verb


def spec_schema() -> dict[str, Any]:
    """Give the JSON Schema of specs, for editors.

    Returns
    -------
    dict
        The schema, as plain values.

    Examples
    --------
    >>> "sceptic" in verify.spec_schema()["properties"]
    True
    """
    return schema_of([model for game in all_games() for model in game.spec_models()])


@python_verb
def shipped_specs(*names: str, out: Folder = None) -> SpecsResult:
    """List the specs that come with the package, or copy them out with the tables and lemmas that they need.

    Parameters
    ----------
    *names : str
        Specs, such as "kelly", or folders, such as "theorems". With none, all are taken.
    out : path, optional
        The folder to copy them to. With none, they are only listed.

    Returns
    -------
    SpecsResult
        Its verdict is "listed" or "copied".

    Raises
    ------
    BadInput
        If a name is unknown, or a different file is in the way of a copy. Nothing is copied then.

    Examples
    --------
    >>> verify.shipped_specs("kelly", out="mine").verdict
    'copied'
    >>> pathlib.Path("mine/sceptics/kelly.toml").exists()
    True
    """
    chosen = sorted({path for name in names or [""] for path in _named(name)}, key=lambda path: (path.parent, path))
    specs = {_relative(path).with_suffix("").as_posix(): load_spec(path) for path in chosen}
    listed = [{"name": name, "kind": spec.kind, "title": spec.about["title"]} for name, spec in specs.items()]
    if out is not None:
        result = _copy({path for spec in specs.values() for path in _with_needs(spec)}, Path(out))
        result.keys["specs"] = listed
        return result
    summary = f"{plural(len(specs), 'shipped spec')}. To copy one, or a folder: verify specs NAME --out FOLDER"
    result, width = SpecsResult("listed", summary, specs=listed), max(map(len, specs))
    result.details = [f"  {entry['name']:{width}}  {entry['kind']:10}  {entry['title']}" for entry in listed]
    return result


def _relative(path: Path) -> Path:
    return Path(os.path.relpath(path, SHIPPED_SPECS))


def _named(name: str) -> Sequence[Path]:
    """A spec goes by its path in `specs/` or by its last part, with or without .toml."""
    known: dict[str, list[Path]] = {}
    for path in sorted(SHIPPED_SPECS.rglob("*.toml")):
        place = _relative(path).with_suffix("")
        for alias in dict.fromkeys([*map(Path.as_posix, place.parents), place.name, place.as_posix()]):
            known.setdefault(alias, []).append(path)
    parts = Path(name).parts
    wanted = Path(*parts[1:] if parts[:1] == ("specs",) else parts).as_posix().removesuffix(".toml")
    if wanted not in known:
        hint = suggestion(wanted, known)
        remedy = hint if hint.endswith("?") else "verify specs lists them"
        raise BadInput(f"no shipped spec or folder is called {quoted(str(name))}; {remedy}")
    return known[wanted]


def _with_needs(spec: Spec) -> Iterator[Path]:
    """The spec's own file, its table, and the lemmas that it rests on."""
    yield from map(_relative, filter(None, [spec.path, table_of(spec, None)]))
    if "using" in spec.body:
        for use in proof_body(spec)["using"]:
            yield from _with_needs(load_spec(spec.beside(use["name"])))


def _copy(places: Iterable[Path], folder: Path) -> SpecsResult:
    """The layout is kept, since specs name their files by relative paths. The copies are the user's, and no run."""
    with staging_in(folder) as staging:
        present = {place: _is_present(place, folder) for place in sorted(places)}
        for place in present:
            if not present[place]:
                (folder / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(SHIPPED_SPECS / place, staging / place.name).replace(folder / place)
    copied = sorted(str(folder / place) for place in present if not present[place])
    unchanged = [str(folder / place) for place in present if present[place]]
    summary = f"{plural(len(copied), 'file')} copied to {'this folder' if folder == Path() else folder}"
    summary += f", and {len(unchanged)} already there." if unchanged else "."
    return SpecsResult("copied", summary, files=copied, unchanged=unchanged)


def _is_present(place: Path, folder: Path) -> bool:
    """Whether the copy is there already. Anything else in its way is an error."""
    copy = folder / place
    if copy.is_file() and copy.read_bytes() == (SHIPPED_SPECS / place).read_bytes():
        return True
    obstacle = copy.parent if os.path.lexists(copy.parent) and not copy.parent.is_dir() else copy
    if os.path.lexists(obstacle):
        raise BadInput(f"{obstacle} differs from what is shipped, so nothing was copied; choose another --out folder")
    return False

"""Messages are written for the command line. Here they are reworded for Python: keywords for flags, rows for lines."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from verify.kernel.errors import BadInput, Undecided, quoted
from verify.results.result import Result
from verify.tables import TableKeywords
from verify.tables.given_table import GivenTable

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")

_KEYWORDS = {
    *TableKeywords.__annotations__,
    *("alpha", "as_given", "data", "epsilon", "examples", "forecaster", "jobs", "lag", "out", "reality", "rounds"),
    *("scheduler", "score", "seed", "side", "solver", "threshold", "timeout"),
}
_SWITCHES = {"as_given", "skip_bad_rows"}
_TAKE_A_COLUMN = {"event", "feature", "group", "id", "label", "level", "model", "time"}
_WORDS = {
    "blank_outcomes": "worst|ignore",
    "dependence": "guessed|named",
    "outcome": "A,B,C",
    "reality": "random|adversary",
    "same_time": "dependent|independent",
    "scale": "probability|percent|odds",
    "score": "brier|log|wis|squared",
    "side": "low|high",
    "time": "none",
}
# Advice that is not followed in the same way in Python.
_PHRASES = {
    "--forecast twice or more": "forecast= two or more columns",
    "--forecast once": "forecast= one column",
    "--reality random or adversary": 'reality="random" or "adversary"',
    "--json": "to_dict()",
}

_NUMBER = r"-?\d+(?:[./]\d+)?(?:e[+-]?\d+)?"
_VALUE_END = r"(?![\w=-])"
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")(?!\w)"""
_COMMAND = rf"\bverify [a-z]+(?: (?:{_QUOTED}|\S*[^\s.;,]))*"
_LINE_OF_A_FILE = r"(?:^|is not valid: )line \d+:|\bat line \d+, column \d+"  # of a certificate, and of a spec
_LINE_NUMBER = r"\d+(?:,\d{3})*\b"
_LINES = rf"\b(?P<word>[Ll]ines?) (?P<first>{_LINE_NUMBER})(?:(?P<joint> to | and )(?P<last>{_LINE_NUMBER})(?! more))?"
_FLAG = r"(?<![^\s(])--(?P<flag>[a-z]+(?:-[a-z]+)*)(?![\w=-])"
_MAY_CHANGE = re.compile(r"--[a-z]|[Ll]ines? \d")

_PROSE_KEYS = {"advice", "assumption", "cause", "description", "message", "ordering", "summary", "warnings"}
_NAME_KEYS = {"group", "label", "left_out", "outcomes", "ranking", "spec"}


class Rewording:
    """For the messages of one call. What is quoted, a shell command, and the user's own words stay as they are."""

    def __init__(self, given: GivenTable, own_words: Iterable[str] = ()) -> None:
        self._given = given
        kept = sorted(filter(_MAY_CHANGE.search, {*own_words, *given.titles}), key=len, reverse=True)
        untouched = [*(rf"(?<!\w){re.escape(words)}(?!\w)" for words in kept), _QUOTED, _COMMAND, _LINE_OF_A_FILE]
        phrases = "|".join(map(re.escape, _PHRASES))
        self._pattern = re.compile("|".join([*untouched, rf"(?P<phrase>{phrases})\b", _FLAG, _LINES]))
        self.of = lru_cache(self._reworded)  # skipped rows repeat their causes

    def _reworded(self, text: str) -> str:
        if not _MAY_CHANGE.search(text):
            return text
        pieces, done = [], 0
        while found := self._pattern.search(text, done):
            new, end = found[0], found.end()
            if found["phrase"]:
                new = _PHRASES[found[0]]
            elif found["word"]:
                new = self._rows(found)
            elif _keyword(found):
                new, end = self._keywords(text, found.start())
            pieces += [text[done : found.start()], new]
            done = end
        return "".join([*pieces, text[done:]])

    def _keywords(self, text: str, start: int) -> tuple[str, int]:
        """The flags that follow one another from here, as arguments of a call; and where they end."""
        values: dict[str, list[str]] = {}
        end = start
        while (found := re.compile(rf" ?{_FLAG}").match(text, end)) and (keyword := _keyword(found)):
            value, end = self._value(keyword, text, found.end())
            values.setdefault(keyword, []).append(value)
        if text.startswith(":", end) and list(values.values()) == [[""]]:  # the place of an error
            return next(iter(values)), end
        spelled = (f"{key}=[{', '.join(x)}]" if x[1:] else f"{key}={x[0]}" for key, x in values.items())
        return ", ".join(spelled), end

    def _value(self, keyword: str, text: str, start: int) -> tuple[str, int]:
        """The value that follows a flag, as Python spells it, or else nothing; and where it ends."""
        if keyword in _SWITCHES:
            return "True", start
        for pattern, spell in self._value_forms(keyword, text):
            if found := re.compile(rf" (?:{pattern}){_VALUE_END}").match(text, start):
                return spell(found[0][1:]), found.end()
        return "", start

    def _value_forms(self, keyword: str, text: str) -> Iterator[tuple[str, Callable[[str], str]]]:
        """Each is a pattern, with what makes Python of its match."""
        if keyword in _TAKE_A_COLUMN:
            titles = {x: title for title in self._given.titles for x in (title, shlex.quote(title), quoted(title))}
            if present := sorted((x for x in titles if x in text), key=len, reverse=True):
                yield "|".join(map(re.escape, present)), lambda spelling: _literal(titles[spelling])
        if keyword in _WORDS:
            yield _WORDS[keyword], _literal
        if keyword == "range":
            yield rf"\[{_NUMBER}, {_NUMBER}\]|{_NUMBER},{_NUMBER}", _pair
        yield rf"{_NUMBER}|N|{_QUOTED}", str

    def _rows(self, found: re.Match[str]) -> str:
        is_plural = found["word"].endswith("s")
        lines = [found["first"], found["last"]] if is_plural and found["last"] else [found["first"]]
        positions = [self._given.position(int(line.replace(",", ""))) for line in lines]
        if None in positions:
            return found[0]
        names = (found["joint"] or "").join(self._row_name(x) for x in positions if x is not None)
        rest = "" if lines[1:] else found.string[found.end("first") : found.end()]
        return f"{found['word'].replace('line', 'row').replace('Line', 'Row')} {names}{rest}"

    def _row_name(self, position: int) -> str:
        name, index = _spelled_label(self._given.label(position)), self._given.index
        return name if index is None or index.is_unique else f"{name} (position {position})"


def _keyword(found: re.Match[str]) -> str | None:
    keyword = (found["flag"] or "").replace("-", "_")
    return keyword if keyword in _KEYWORDS else None


def _literal(text: str) -> str:
    return repr(text) if re.search("[\"'\\\\]", text) else f'"{text}"'


def _pair(text: str) -> str:
    return f"({', '.join(re.findall(_NUMBER, text))})"


def _spelled_label(label: object) -> str:
    if isinstance(label, tuple):
        return f"({', '.join(map(_spelled_label, label))})"
    if isinstance(label, datetime):
        return str(label).removesuffix(" 00:00:00")
    return quoted(label) if isinstance(label, str) else str(label)


def words_given(arguments: Iterable[object]) -> Iterator[str]:
    """The paths and names among a call's arguments. A list that starts with anything else is a column of data."""
    for argument in arguments:
        if isinstance(argument, str | os.PathLike):
            yield os.fsdecode(argument)
        elif isinstance(argument, list | tuple) and argument and isinstance(argument[0], str | os.PathLike):
            yield from words_given(argument)


def _names_among(value: object, is_name: bool = False) -> Iterator[str]:
    """Those of forecasters, outcomes and groups in a result's keys. A summary may give them without quotes."""
    if isinstance(value, str) and is_name:
        yield value
    elif isinstance(value, Mapping):
        for key, part in value.items():
            yield str(key)
            if key == "rule" and isinstance(part, str):
                yield from (label[1:-1] for label in re.findall(_QUOTED, part))
            yield from _names_among(part, is_name or key in _NAME_KEYS)
    elif isinstance(value, list) and value and isinstance(value[0], str | Mapping):
        for part in value:
            yield from _names_among(part, is_name)


def _with_prose_reworded(value: Any, rewording: Rewording, is_prose: bool = False) -> Any:
    if isinstance(value, str):
        return rewording.of(value) if is_prose else value
    if isinstance(value, dict):
        return {key: _with_prose_reworded(part, rewording, key in _PROSE_KEYS) for key, part in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], str | dict):
        return [_with_prose_reworded(part, rewording, is_prose) for part in value]
    return value


def reword_result(result: Result, given: GivenTable, own_words: Iterable[str] = ()) -> None:
    """Only sentences change. Keys that hold lines, such as `first_crossing` and `period`, keep them."""
    rewording = Rewording(given, [*own_words, *_names_among(result.keys)])
    result.summary, result.details = rewording.of(result.summary), list(map(rewording.of, result.details))
    result.keys = _with_prose_reworded(result.keys, rewording)
    if result.section and (brief := result.section.brief):  # what a notebook shows first
        first, second = map(rewording.of, brief.answer)
        conditions = list(map(rewording.of, brief.conditions))
        result.section.brief = replace(brief, answer=(first, second), conditions=conditions)


def reword_error(error: Exception, given: GivenTable, own_words: Iterable[str] = ()) -> None:
    error.args = (Rewording(given, own_words).of(str(error)),)


def naming_keywords(method: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """For a call that reads no table, and shares its refusals with those that do."""

    @wraps(method)
    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        try:
            return method(*arguments, **keywords)
        except (BadInput, Undecided) as error:
            reword_error(error, GivenTable(), words_given([*arguments, *keywords.values()]))
            raise

    return call

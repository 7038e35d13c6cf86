"""One cell: its text, whether it is missing, and the number that it stands for."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from gmpy2 import mpq

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import Rational, Scaled, read_number, read_scaled, to_grid

BLANK_GROUP = "(blank)"  # the group of rows that have no label
_NO_VALUE = ("", "na", "n/a", "nan", "null", "<na>", "#n/a", "#nv", "#n/d", "#n/b", "#н/д")
_PRINTED_NO_VALUE = {"None", "nan", "NaN", "NaT", "<NA>", "--"}  # "--" is a masked entry of an array
_PRINTED_TRUTH = {"False": "0", "True": "1"}
# Excel saves a boolean in its own language.
_FALSE = "false no falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis ложь"
_TRUE = "true yes wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz истина"
_TRUTH = dict.fromkeys(_FALSE.split(), 0) | dict.fromkeys(_TRUE.split(), 1)
# Full-width forms, the dashes and quotes of autocorrect, and marks that take no room.
_FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x7F)}
_TYPESET = str.maketrans("\u2212\u2013\u2014\u2018\u2019\u201c\u201d\xa0", "---''\"\" ")
_PLAIN = _FULL_WIDTH | _TYPESET | dict.fromkeys((0x200B, 0x200E, 0x200F, 0xFEFF))
# Numbers as other locales write them: 0,25 and 1.234,5 and 1,234.5 and 1 234,5.
_SPACES = " \xa0\u202f\u2009'\u2019"


_WHOLE = r"[1-9]\d{{0,2}}(?:[{thousands}" + _SPACES + r"]\d{{3}})+|\d*"
_LOCAL = r"%?[+-]?(?:" + _WHOLE + r")(?:[{decimal}]\d+)?(?<=\d)(?:[eE][+-]?\d+)?\s?%?"
_FORMS = {mark: re.compile(_LOCAL.format(decimal=mark, thousands=other)) for mark, other in (".,", ",.")}
_TO_PLAIN = {".": str.maketrans("", "", "," + _SPACES), ",": str.maketrans(",", ".", "." + _SPACES)}


def cell_text(value: object) -> str:
    """A Python value as a table would spell it. A float is its shortest decimal; no value is ""."""
    if isinstance(value, float):
        return float.__repr__(value) if value == value else ""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if type(value) is int or type(value) is Fraction:
        return str(mpq(value))  # Python's own str refuses long numbers
    text = str(value)
    return "" if text in _PRINTED_NO_VALUE else _PRINTED_TRUTH.get(text, text)


def plain_text(text: str) -> str:
    """One spelling for texts that look the same."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))


def folded(name: str) -> str:
    """What stays the same in a name, whatever its case and spacing."""
    return " ".join(plain_text(name).casefold().split())


def gist(text: str) -> str:
    """What stays the same in a label that is typed carelessly."""
    return folded(text).rstrip(".")


def cell_number(text: str) -> Rational:
    """A number or a percentage, with true and yes as 1, and false and no as 0."""
    truth = _TRUTH.get(text.lower())
    return _figure(text) if truth is None else mpq(truth)


def cell_scaled(text: str) -> Scaled:
    """A number or a percentage, in units of 1/GRID."""
    return to_grid(_figure(text)) if "%" in text or "," in text else read_scaled(text)


def _figure(text: str) -> Rational:
    if _reads_both_ways(text):
        choices = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise BadInput(f"the comma in {quoted(text)} may mark thousands or decimals; write {choices}")
    if text.count("%") == 1 and "%" in (text[0], text[-1]):
        return read_number(text.strip("%").strip()) / 100
    return read_number(text)


def number_if_any(text: str) -> Rational | None:
    try:
        return cell_number(text)
    except BadInput:
        return None


class Missing:
    """The spellings of "no value". Case does not matter, nor does how a number is written."""

    def __init__(self, spellings: Iterable[str] = ()) -> None:
        self.words = {*_NO_VALUE, *(plain_text(text).strip().lower() for text in spellings)}
        numbers = (number_if_any(plain_number(word, lambda _: None)) for word in self.words - _TRUTH.keys())
        self.numbers = {number for number in numbers if number is not None}

    def __contains__(self, text: str) -> bool:
        if text.lower() in self.words:
            return True
        return bool(self.numbers) and not text.isalpha() and number_if_any(text) in self.numbers


def varied_numbers(least: Scaled, most: Scaled, missing: Missing, cells: Sequence[str]) -> list[Scaled] | None:
    """The cells in units of 1/GRID, if all are numbers in the range and few of them repeat."""
    if len(set(cells[:50])) < 48:
        return None
    try:
        values = list(map(read_scaled, cells))
    except BadInput:
        return None
    has_missing = any(to_grid(number) in values for number in missing.numbers)
    return values if least <= min(values) and max(values) <= most and not has_missing else None


def nearest_float(number: Rational) -> float:
    """Infinite, and no error, where it is too large."""
    try:
        return int(number.numerator) / int(number.denominator)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _decimal_marks(cell: str) -> list[str]:
    """The decimal marks with which the cell is a number."""
    return [mark for mark, form in _FORMS.items() if form.fullmatch(cell)]


def _reads_both_ways(cell: str) -> bool:
    return "," in cell and len(_decimal_marks(cell)) == 2


def marks_shown(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell proves to be in use, as 0,25 does and 1,234 does not."""
    found = ((cell, _decimal_marks(cell.strip())) for cell in cells)
    return {marks[0] for cell, marks in found if len(marks) == 1 and marks[0] in cell}


def may_be_local(text: str) -> bool:
    """A quick look at many cells at once. Spaces beside colons are those of timestamps."""
    return "," in text or "'" in text or not text.isascii() or (" " in text and ":" not in text)


def plain_number(cell: str, mark_of: Callable[[str], str | None]) -> str:
    """A number with a decimal point and no thousands marks. Other text is unchanged, as is a number in doubt."""
    if cell[:2] == "0," and cell[2:].isdigit():
        return "0." + cell[2:]
    marks = _decimal_marks(text := cell.strip())
    if not marks:
        return cell
    mark = mark_of(text) if marks[1:] and ("," in text or "." in text) else marks[0]
    return cell if mark is None else text.translate(_TO_PLAIN[mark])

"""Formulas of an xlsx workbook that were never calculated. Their writer saves 0, or nothing, as each result."""

import re
import zipfile
from collections.abc import Container, Iterator
from typing import IO, NamedTuple
from xml.etree import ElementTree

_WORKBOOK, _RELATIONS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[ >/]")


class _Formula(NamedTuple):
    line: int
    columns: range  # an array formula may fill several
    result: str | None  # None: nothing was saved


def uncalculated_columns(file: IO[bytes], title: str, lines: Container[int]) -> set[int]:
    """The columns of a worksheet that have formulas in these lines, and no result for any of them."""
    if not zipfile.is_zipfile(file):
        return set()
    with zipfile.ZipFile(file) as archive:
        if not {_WORKBOOK, _RELATIONS} <= set(archive.namelist()):
            return set()
        book = ElementTree.fromstring(archive.read(_WORKBOOK))
        part = _part_of(title, book, ElementTree.fromstring(archive.read(_RELATIONS)))
        if part not in archive.namelist() or not _FORMULA_TAG.search(archive.read(part)):
            return set()
        placeholders = (None, "", "0") if _awaits_calculation(book) else (None,)
        without_result: set[int] = set()
        with_result: set[int] = set()
        with archive.open(part) as worksheet:
            for formula in _formulas(worksheet):
                if formula.line in lines:
                    (without_result if formula.result in placeholders else with_result).update(formula.columns)
    return without_result - with_result


def _awaits_calculation(book: ElementTree.Element) -> bool:
    """A spreadsheet program that has calculated the workbook saves neither of these."""
    return any(
        settings.get("fullCalcOnLoad") in ("1", "true") or settings.get("calcOnSave") in ("0", "false")
        for settings in book.iterfind("{*}calcPr")
    )


def _part_of(title: str, book: ElementTree.Element, relations: ElementTree.Element) -> str:
    """The worksheet's file in the archive."""
    entries = (entry for entry in book.iterfind("{*}sheets/{*}sheet") if entry.get("name") == title)
    ids = {value for entry in entries for key, value in entry.items() if key.endswith("}id")}
    target = next((relation.get("Target", "") for relation in relations if relation.get("Id") in ids), "")
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _formulas(worksheet: IO[bytes]) -> Iterator[_Formula]:
    """A row or a cell that does not state its place follows the one before."""
    line = 0
    for _, row in ElementTree.iterparse(worksheet):
        if row.tag.rpartition("}")[2] != "row":
            continue
        line, column, namespace = int(row.get("r", line + 1)), -1, row.tag.removesuffix("row")
        for cell in row:
            column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if (formula := cell.find(f"{namespace}f")) is not None:
                last = _column(formula.get("ref", "").rpartition(":")[2]) if formula.get("t") == "array" else column
                is_text = cell.get("t") in ("str", "inlineStr")  # then an empty result is a result
                result = cell.findtext(f"{namespace}v") or ("" if is_text else None)
                yield _Formula(line, range(column, max(column, last) + 1), result)
        row.clear()


def _column(reference: str) -> int:
    """0 for A7, and 26 for AA7."""
    number = 0
    for letter in filter(str.isalpha, reference[:3].upper()):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1

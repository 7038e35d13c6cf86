"""Excel and OpenDocument workbooks. A line is a row's number in its worksheet."""

import re
import zipfile
from collections.abc import Container, Iterator, Sequence
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from verify.kernel.errors import BadInput, quoted
from verify.tables import layout
from verify.tables.cells import cell_text
from verify.tables.columns import BLOCK_ROWS
from verify.tables.layout import HEAD_ROWS, Wanted
from verify.tables.sheet import Sheet

_NEVER_CALCULATED = (
    "its formulas have no results, since the workbook was never calculated; "
    "open it in a spreadsheet program, recalculate it and save it"
)
_WORKBOOK, _RELATIONS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[ >/]")


class _Page(NamedTuple):
    """A worksheet, and the corners of each range of its merged cells."""

    cells: CalamineSheet
    merged: Sequence[tuple[tuple[int, int], tuple[int, int]]]


def read(name: str, file: IO[bytes], wanted: Wanted) -> Sheet:
    """The first visible worksheet of those that best show the wanted columns."""
    pages = _visible_pages(file)
    found = {title: layout.find_header(_texts(_values(page.cells, HEAD_ROWS)), wanted) for title, page in pages.items()}
    title = max(found, key=lambda title: found[title][0])
    rank, header = found[title]
    sheet = _from_rows(name, _unmerged(pages[title]), header)
    _set_aside_uncalculated(sheet, file, title)
    if others := [quoted(other) for other in found if other != title and found[other][0].names == rank.names]:
        sheet.warnings.append(
            f"Only worksheet {quoted(title)} is read; to read {' or '.join(others)}, move it to the front."
        )
    return sheet


def _set_aside_uncalculated(sheet: Sheet, file: IO[bytes], title: str) -> None:

    lines = set(sheet.lines) - {sheet.lines[row] for row in sheet.empty}
    try:
        columns = uncalculated_columns(file, title, lines)
    except (SyntaxError, ValueError) as error:  # of the XML
        raise BadInput(f"it is not a readable workbook ({error}); save it again as xlsx or CSV") from None
    for position in sorted(columns.intersection(range(len(sheet.header)))):
        sheet.set_aside(position, _NEVER_CALCULATED)


def _visible_pages(file: IO[bytes]) -> dict[str, _Page]:
    try:
        book = CalamineWorkbook.from_filelike(file)
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        titles = [page.name for page in book.sheets_metadata if (page.typ, page.visible) == shown]
        pages = {title: _page(book, title) for title in titles}
    except CalamineError as error:
        raise BadInput(f"it is not a readable workbook ({error}); unzip it, or save it again as xlsx or CSV") from None
    if not (filled := {title: page for title, page in pages.items() if page.cells.height}):
        raise BadInput("it is empty; expected a header and rows")
    return filled


def _page(book: CalamineWorkbook, title: str) -> _Page:
    try:
        page = book.get_sheet_by_name(title, load_merged_cells=True)
        return _Page(page, page.merged_cell_ranges or ())
    except MergedCellsNotSupported:  # ods and xlsb
        return _Page(book.get_sheet_by_name(title, load_merged_cells=False), ())


def _values(page: CalamineSheet, count: int | None = None) -> list[list[Any]]:
    """By default calamine would drop leading rows, and read #DIV/0! as an empty cell."""
    return page.to_python(skip_empty_area=False, nrows=count, preserve_errors=True)


def _unmerged(page: _Page) -> list[list[Any]]:
    """A cell that is merged downward, as in a pandas index, holds for each of its rows."""
    rows = _values(page.cells)
    for (top, left), (bottom, _) in page.merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _from_rows(name: str, rows: list[list[Any]], header: int) -> Sheet:
    sheet = Sheet(name, map(_text, rows[header]))
    for start in range(header + 1, len(rows), BLOCK_ROWS):
        records = _texts(rows[start : start + BLOCK_ROWS])
        sheet.add_records(range(start + 1, start + 1 + len(records)), records)
    layout.leave_out_footer(sheet)
    return sheet


def _texts(rows: list[list[Any]]) -> list[list[str]]:
    return [list(map(_text, row)) for row in rows]


def _text(value: Any) -> str:
    """A workbook holds 2024 as a float. An error cell has its text in `value`."""
    return cell_text(value).removesuffix(".0") if type(value) is float else cell_text(getattr(value, "value", value))


class _Formula(NamedTuple):
    """A cell of a worksheet that holds a formula."""

    line: int
    columns: range  # an array formula may fill several
    result: str | None  # None: nothing was saved


def uncalculated_columns(file: IO[bytes], title: str, lines: Container[int]) -> set[int]:
    """The columns of a worksheet that have formulas in these lines, and no result for any of them.

    A program that writes xlsx without calculating it saves 0, or nothing, as each result.
    """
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

"""Excel and OpenDocument workbooks. A line is a row's number in its worksheet."""

from typing import IO, Any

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


def read(name: str, file: IO[bytes], wanted: Wanted) -> Sheet:
    """The first visible worksheet of those that best show the wanted columns."""
    pages = _visible_pages(file)
    found = {title: layout.find_header(_texts(_values(page, HEAD_ROWS)), wanted) for title, (page, _) in pages.items()}
    title = max(found, key=lambda title: found[title][0])
    rank, header = found[title]
    sheet = _from_rows(name, _unmerged(*pages[title]), header)
    _set_aside_uncalculated(sheet, file, title)
    if others := [quoted(other) for other in found if other != title and found[other][0].names == rank.names]:
        sheet.warnings.append(
            f"Only worksheet {quoted(title)} is read; to read {' or '.join(others)}, move it to the front."
        )
    return sheet


def _set_aside_uncalculated(sheet: Sheet, file: IO[bytes], title: str) -> None:
    from verify.tables.uncalculated import uncalculated_columns

    lines = set(sheet.lines) - {sheet.lines[row] for row in sheet.empty}
    try:
        columns = uncalculated_columns(file, title, lines)
    except (SyntaxError, ValueError) as error:  # of the XML
        raise BadInput(f"it is not a readable workbook ({error}); save it again as xlsx or CSV") from None
    for position in sorted(columns.intersection(range(len(sheet.header)))):
        sheet.set_aside(position, _NEVER_CALCULATED)


def _visible_pages(file: IO[bytes]) -> dict[str, Any]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(file)
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        titles = [page.name for page in book.sheets_metadata if (page.typ, page.visible) == shown]
        pages = {title: _page(book, title) for title in titles}
    except CalamineError as error:
        raise BadInput(f"it is not a readable workbook ({error}); unzip it, or save it again as xlsx or CSV") from None
    if not (filled := {title: page for title, page in pages.items() if page[0].height}):
        raise BadInput("it is empty; expected a header and rows")
    return filled


def _page(book: Any, title: str) -> tuple[Any, Any]:
    """A worksheet, and its ranges of merged cells."""
    from python_calamine import MergedCellsNotSupported

    try:
        page = book.get_sheet_by_name(title, load_merged_cells=True)
        return page, page.merged_cell_ranges or ()
    except MergedCellsNotSupported:  # ods and xlsb
        return book.get_sheet_by_name(title, load_merged_cells=False), ()


def _values(page: Any, count: int | None = None) -> Any:
    """By default calamine would drop leading rows, and read #DIV/0! as an empty cell."""
    return page.to_python(skip_empty_area=False, nrows=count, preserve_errors=True)


def _unmerged(page: Any, merged: Any) -> list[list[Any]]:
    """A cell that is merged downward, as in a pandas index, holds for each of its rows."""
    rows: list[list[Any]] = _values(page)
    for (top, left), (bottom, _) in merged:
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

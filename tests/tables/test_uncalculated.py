import io
import zipfile

import openpyxl
import pytest
from tables.table_helpers import seconds

from verify.kernel.errors import BadInput

ROWS = [["percent", "y", "p"], [25, 0, "=A2/100"], [0, 1, "=A3/100"]]


def workbook(rows, results=(), is_calculated=False):
    """openpyxl saves no result for a formula. These are filled in, in order, as other writers do."""
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    page = book.create_sheet("Data")
    for row in rows:
        page.append(row)
    book.calculation.fullCalcOnLoad = not is_calculated
    book.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(filled := io.BytesIO(), "w") as new:
        for name in old.namelist():
            text = old.read(name).decode().replace("<v />", "<v></v>").replace("<v/>", "<v></v>")
            for result in results:
                text = text.replace("<v></v>", f"<v>{result}</v>", 1)
            new.writestr(name, text)
    return filled.getvalue()


@pytest.mark.parametrize("results", [(), (0, 0)])
@pytest.mark.parametrize("use", [{"forecast": "p"}, {"outcome": "p"}, {"where": "p < 1"}, {"group": "p"}])
def test_formulas_that_were_never_calculated(read, results, use):
    with pytest.raises(BadInput, match=r"column 'p': .* never calculated"):
        read(workbook([*ROWS, [50, 1, 0.5]], results), **use)


def test_results_that_are_real(read):
    assert seconds(read(workbook(ROWS, (0.25, 0)), forecast="p")) == ["1/4", "0"]
    assert seconds(read(workbook(ROWS, (0, 0), is_calculated=True), forecast="p")) == ["0", "0"]


def test_formulas_that_are_not_used(read):
    rows = [["name", "y", "p", "twice"], ["a", 1, 0.25, "=2*C2"], ["Mean", "=AVERAGE(B2:B2)", "=AVERAGE(C2:C2)"]]
    table = read(workbook(rows, (0, 0, 0)), forecast="p")
    assert seconds(table) == ["1/4"]
    assert "Column 'twice' is not read" in table.warnings[-1]

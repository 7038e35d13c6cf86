"""One small table, saved in the ways that Excel, R, pandas and polars save it."""

import gzip
import io
import subprocess
import sys
import zipfile
from datetime import date

import openpyxl
import pandas
import polars
import pytest
from gmpy2 import mpq
from tables.table_helpers import happened, lines, load, rows, seconds, written

from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID
from verify.tables import arrow

PLAIN = "p,y\n0.1,1\n0.25,0\n"
COLUMNS = {"day": [date(2020, 1, 2), date(2020, 1, 1)], "p": [0.25, 0.1], "y": [False, True]}


def played_lines(table):
    assert (seconds(table), happened(table)) == (["1/10", "1/4"], [1, 0])
    return [line for (line,) in lines(table)]


@pytest.mark.parametrize(
    ("text", "first_line"),
    [
        ("p;y / 0,1;1 / 0,25;0", 2),
        ("p\ty / 0,1\tWAHR / 0,25\tFALSCH", 2),
        ("p|y / .1|Y / 2,5E-01|n", 2),
        ('p,y / "0,1",1 / "0,25",0', 2),
        ("p;y / 10\xa0%;1,0 / 25,0%;0,0", 2),
        ("\ufeffsep=; / p;y / 0,1;1 / 0,25;0", 3),
        ("Forecast p and outcome y /  / p,y / 0.1,1 / 0.25,0", 4),
        ("Forecasts, 2024; / ; / Exported;2024-01-01 / p;y / 0,1;1 / 0,25;0 / ;", 5),
        ('"A title\nin two lines",, / ,Model,Truth / ,p,y / 0,0.1,1 / 1,0.25,0', 5),
        ('"p" "y" / "1" 0.1 TRUE / "2" 0.25 FALSE', 2),
        ('"p"\t"y" / "a"\t0.1\t1 / "b"\t0.25\t0', 2),
        ('"";"p";"y" / "1";0,1;1 / "2";0,25;0', 2),
        ("p,y / 0.1,1, / 0.25,0,", 2),
        ('"p"\t"y"\t"n" / 0.1\t1\t"a \\"b\\"" / 0.25\t0\t"c"', 2),
        ("p,y, / 0.1,1 / 0.25,0", 2),
        (' P , "Y" , "a,b" \r 0.1 , "1" , c\r\uff10.25, 0, d', 2),
        ("```csv / p,y / 0.1,1 / 0.25,0 / ```", 3),
        ("who,p,y / a,0.1,1 / b,0.25,0 / Average,0.175,0.5 / ,, / Source: us,,", 2),
    ],
)
def test_text(read, text, first_line):
    assert played_lines(read(text, forecast="p")) == [first_line, first_line + 1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_unicode(read, encoding, pack):
    assert played_lines(read(pack(PLAIN.encode(encoding)), forecast="p")) == [2, 3]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Prévision"),
        ("cp1252", "Año"),
        ("mac_roman", "Schätzung"),
        ("cp1250", "Předpověď"),
        ("cp1251", "Прогноз"),
        ("cp1254", "Olasılık"),  # noqa: RUF001
        ("cp932", "降水確率"),
        ("gbk", "概率"),
        ("cp949", "확률"),
    ],
)
def test_code_pages(read, encoding, name):
    assert played_lines(read(PLAIN.replace("p", name).encode(encoding), forecast=name)) == [2, 3]


def test_an_accent_late_in_a_file(read):
    table = read(("g,y\n" + "Paris,1\n" * 5000 + "São Paulo,0\n").encode("cp1252"), group="g")
    assert (rows(table)[-1][0], rows(table)[-1][1].groups) == (5002, ("São Paulo",))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(PLAIN.encode()))))
    table = load("-", forecast="p", outcome="y")
    assert (table.name, played_lines(table)) == ("standard input", [2, 3])


@pytest.mark.parametrize("is_piped", [False, True])
def test_a_zipped_table(tmp_path, monkeypatch, is_piped):
    with zipfile.ZipFile(path := tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/t.csv", PLAIN)
        archive.writestr("__MACOSX/data/._t.csv", "resource fork")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert played_lines(load("-" if is_piped else path, forecast="p", outcome="y")) == [2, 3]


def test_t_is_true_only_beside_f(read):
    assert happened(read("y / T / f / NA")) == [1, 0, None]
    for text in ("y / T / 1 / 0", "y / T / F / 1", "y / T"):
        with pytest.raises(BadInput, match="'T' is not one of the outcomes"):
            read(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x;y / 1,234;1 / 0,5;0", ["617/500", "1/2"]),
        ('x,y / "1,234",1 / 0.5,0', ["1234", "1/2"]),
        ("x;y / 1.234;1 / 1.234,5;0 / 1\xa0234,5;1", ["1234", "2469/2", "2469/2"]),
        ("x;y / 1.234;0,5", ["1234"]),
        ("x;y / 1.234;1", ["617/500"]),
        ("x;y / 1'234.5;1 / \u22122;0", ["2469/2", "-2"]),
    ],
)
def test_thousands_and_decimals(read, text, expected):
    table = read(text, {"x": (mpq(-9), mpq(9999))})
    assert [str(mpq(facts.inputs[0], GRID)) for _, facts, _ in rows(table)] == expected


def test_a_comma_that_nothing_settles(read):
    with pytest.raises(BadInput, match=r"line 2: .*'1,234' may mark thousands or decimals; write 1234 or 1\.234"):
        read("x;y / 1,234;1", where="x > 2")


def test_local_missing_values(read):
    assert seconds(read("p;y / -0,01;1 / #NV;0 / 0,5;1", forecast="p", missing="-0,01")) == [None, None, "1/2"]


def test_names_in_another_case(read):
    assert happened(read("RAIN,Wind Speed / 2,1 / 0,1 / 1,9", outcome="rain > 0", where="`wind speed` < 5")) == [1, 0]
    assert happened(read("Y,y / 0,1")) == [1]
    with pytest.raises(BadInput, match="gives the outcome away"):
        read("y / 1", group="Y")


def test_labels_that_look_alike(read):
    text = "g,y / Café,1 / Cafe\u0301,0 / café.,1"
    assert read(text, group="g").warnings == ["Column 'g' has both 'Café' and 'café.', which count as two groups."]
    table = read(text, where="g == 'Café'")
    assert (happened(table), table.warnings) == ([1, 0], ["In column 'g', 'café.' does not count as 'Café'."])


def test_autocorrected_labels_are_one_group(read):
    table = read("g,y / Women's U-20,1 / Women\u2019s\xa0U\u201320,0", group="g")
    assert [facts.groups for _, facts, _ in rows(table)] == [("Women's U-20",)] * 2


def test_a_row_of_data_is_never_the_header(read):
    with pytest.raises(BadInput, match="no column '1'"):
        read("p,y / 0.5,1 / 0.5,0", outcome="1")


def test_only_a_lone_total_is_left_out(read):
    assert "Line 3 ('Total')" in read("bet,y / spread,1 / Total,1").warnings[0]
    assert read("bet,y / total,0 / total,1").size == 2


def test_every_input_column_is_written_as_it_was(read):
    header, row = written(read("Title / ;P;y; / 0;0,1;1;", forecast="p"))
    assert (header[:5], row[:5]) == (["", "P", "y", "", "p_0"], ["0", "0,1", "1", "", "0.9"])


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on p"])
    page = book.create_sheet("Data")
    for row in ([], [None, "Title"], [None, "day", "p", "y", "season"], [None, date(2020, 1, 2), 0.25, False, 2020]):
        page.append(row)
    page.append([None, date(2020, 1, 1), "10%", 1])
    page.append([None, date(2020, 1, 3), "#DIV/0!", 1])
    page.merge_cells("E4:E5")
    book.save(path := tmp_path / "t.xlsx")
    table = load(path, forecast="p", outcome="y", group="season", skip_bad_rows=True)
    assert played_lines(table) == [5, 4]
    assert [facts.groups for _, facts, _ in rows(table)] == [("2020",)] * 2
    assert (table.skipped[0]["line"], "#DIV/0!" in table.skipped[0]["cause"], table.warnings) == (6, True, [])
    book.copy_worksheet(page)
    book.save(path)
    assert "Only worksheet 'Data'" in load(path, outcome="y").warnings[0]


def test_what_pandas_and_polars_save(tmp_path, monkeypatch):
    monkeypatch.setattr(arrow, "_CELLS_AT_ONCE", 1)
    frame = polars.DataFrame(COLUMNS, schema_overrides={"p": polars.Float32})
    frame.write_parquet(tmp_path / "t.parquet")
    pandas.DataFrame(COLUMNS).to_excel(tmp_path / "t.xlsx")
    pandas.DataFrame(COLUMNS).to_csv(tmp_path / "t.csv.gz", sep=";", decimal=",", encoding="utf-16")
    for source in (frame, frame.lazy(), *tmp_path.iterdir()):
        assert played_lines(load(source, forecast="p", outcome="y")) == [3, 2]


def test_parquet_reads_as_its_frame_does(tmp_path):
    columns = {"y": [1, None, 0], "p": [0.5, None, 1e-20], "text": ["a", None, "None"], "flag": [True, None, False]}
    frame = polars.DataFrame(columns).with_columns(kind=polars.col("text").cast(polars.Categorical), none=None)
    frame.write_parquet(path := tmp_path / "t.parquet")
    assert written(load(path, forecast="p", outcome="y")) == written(load(frame, forecast="p", outcome="y"))


def test_plain_csv_imports_nothing_heavy(tmp_path):
    (path := tmp_path / "t.csv").write_text(PLAIN)
    code = "import sys, verify.tables as t; t.read_table(sys.argv[1], t.TableOptions('y'), {}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True).stdout
    assert not {"charset_normalizer", "numpy", "pandas", "polars", "python_calamine"} & set(loaded.split())

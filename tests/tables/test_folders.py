"""A folder of Parquet files, read as one table."""

import polars
import pytest
from tables.table_helpers import happened, load, seconds

from verify.kernel.errors import BadInput
from verify.tables import folders


def save(folder, name, **columns):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    polars.DataFrame(columns).write_parquet(path)


def test_files_are_read_in_order_of_their_names(tmp_path):
    save(tmp_path, "part-10.parquet", p=[0.75], y=[None])
    save(tmp_path, "part-2", y=[1, 0], p=[0.25, 0.5])
    save(tmp_path, "empty.parquet", other=[])
    for hidden in ("_temporary/part-1.parquet", ".part-2.parquet"):
        save(tmp_path, hidden, p=[0.1], y=[1])
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "notes.txt").write_text("p,y")
    table = load(tmp_path, outcome="y", forecast="p")
    assert (seconds(table), happened(table)) == (["1/4", "1/2", "3/4"], [1, 0, None])
    assert table.warnings == ["Files left out because they are not Parquet: 1, such as notes.txt."]


def test_partitions_are_columns(tmp_path):
    save(tmp_path, "year=2024/site=a%2Fb/[x].parquet", y=[1])
    save(tmp_path, "year=2023/site=007/0.parquet", y=[0])
    save(tmp_path, "year=2025/site=__HIVE_DEFAULT_PARTITION__/0.parquet", y=[0])
    view = load(tmp_path, outcome="y", group="site", feature="year").columnar()
    assert view.feature("year").tolist() == [2023, 2024, 2025]
    assert view.groups[0].labels == ["(blank)", "007", "a/b"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"y": [1]}, "a.parquet has the column 'p', and b.parquet does not"),
        ({"y": [1], "p": [0.5], "q": [1]}, "b.parquet has the column 'q'"),
        ({"y": [1], "p": ["0.5"]}, "'p' is Float64 in a.parquet, and String in b.parquet"),
    ],
)
def test_files_must_agree(tmp_path, columns, message):
    save(tmp_path, "a.parquet", y=[1], p=[0.5])
    save(tmp_path, "b.parquet", **columns)
    with pytest.raises(BadInput, match=message):
        load(tmp_path, outcome="y")


def test_a_file_that_was_cut_short_is_named(tmp_path):
    save(tmp_path, "a.parquet", y=[1])
    (tmp_path / "b{0}.parquet").write_bytes((tmp_path / "a.parquet").read_bytes()[:40])
    with pytest.raises(BadInput, match=r"b\{0\}.parquet: it is not a readable Parquet file"):
        load(tmp_path, outcome="y")


def test_other_folders_are_refused(tmp_path):
    with pytest.raises(BadInput, match="no Parquet files"):
        load(tmp_path, outcome="y")
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(BadInput, match="Delta table"):
        load(tmp_path, outcome="y")


def test_parts_cover_every_row_once(tmp_path):
    for name, rows in enumerate((range(7), range(7, 8), range(8, 11))):
        save(tmp_path, f"{name}.parquet", y=list(rows))
    folder = folders.opened(str(tmp_path))
    read = [folder.read(part) for part in folder.parts(3)]
    assert [x.frame["y"].to_list() for x in read] == [[0, 1, 2], [3, 4, 5], [6, 7, 8], [9, 10]]
    assert [x.lines[0] for x in read] == [2, 5, 8, 11]

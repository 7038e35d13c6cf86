import pytest
from tables.table_helpers import load

from verify.tables import columns


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file. In text, " / " starts a new row. The outcome is y unless stated."""

    def read(content, inputs=None, **options):
        path = tmp_path / "t.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.replace(" / ", "\n").encode())
        return load(path, inputs, **{"outcome": "y"} | options)

    return read


@pytest.fixture(autouse=True, params=["short", "long"])
def length(request, monkeypatch):
    """Every test runs twice: the second time, its tables are held and parsed by polars, as long ones are."""
    if request.param == "long":
        monkeypatch.setattr(columns, "_LONG_ROWS", 0)

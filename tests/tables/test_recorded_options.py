"""`check` reads a table as it was read for the certificate."""

from pathlib import Path

import pytest

import verify

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("name", ["lone.jsonl", "three.jsonl"])
def test_a_certificate_of_format_1_still_matches_its_table(name):
    """Release 0.2.0 made these. It put blank and NA in no group, and skipped 1.0000001 and 0.3,0.3,0.3."""
    assert "Its rows are those of" in verify.check(RELEASED / name, RELEASED / "table.csv").summary


@pytest.mark.parametrize("verb", [verify.audit, verify.certify])
def test_the_scale_is_recorded(verb, tmp_path):
    table = tmp_path / "odds.csv"
    table.write_text("oH,oD,oA,y\n1.9,3.8,3.8,H\n3.8,3.8,1.9,D\n")
    result = verb(table, forecast="oH,oD,oA", outcome="y", scale="odds", out=tmp_path / "run", report=False)
    assert result.margin == {"oH,oD,oA": pytest.approx(1 / 19)}
    assert any("margin of 5.26%" in note for note in result.details)
    assert "scale = 'odds'" in verify.check(tmp_path / "run" / "certificate.jsonl", table).summary

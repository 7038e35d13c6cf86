import random
from fractions import Fraction

import pytest
from support import SPECS, read_records, run, write_records

import verify


@pytest.mark.parametrize(
    ("loss", "value"),
    [([[-3, 1, -3], [2, -1, 2], [-3, 1, -3]], "-1/7"), ([[0, 0], [0, 0]], "0"), ([[0]], "0"), ([[1, 2], [3, 4]], "2")],
)
def test_values(loss, value):
    assert verify.certify({"kind": "matrix", "loss": loss}).value == value


@pytest.mark.parametrize("scales", [[1], [1, Fraction(1, 10**30), 10**30]])
def test_a_larger_game_against_its_definition(scales):
    chance = random.Random(0)
    loss = [[chance.randint(-3, 3) * chance.choice(scales) for _ in range(25)] for _ in range(18)]
    result = verify.certify({"kind": "matrix", "loss": loss})
    row, column = list(map(Fraction, result.row)), list(map(Fraction, result.column))
    assert max(sum(p * line[j] for p, line in zip(row, loss, strict=True)) for j in range(25)) == Fraction(result.value)
    assert min(sum(q * entry for q, entry in zip(column, line, strict=True)) for line in loss) == Fraction(result.value)


def test_check_and_forgeries(tmp_path):
    spec = SPECS / "games" / "rock-paper-scissors.toml"
    result = run("certify", spec, "--out", tmp_path)[1]
    assert result["row"] == ["1/4", "1/2", "1/4"]
    assert run("check", result["certificate"], spec)[0] == 0
    header, record, closing = read_records(result["certificate"])
    for forged in ([record | {"row": ["1/3"] * 3}], [record | {"row": ["0"] * 3}], []):
        assert run("check", write_records(tmp_path / "forged", [header, *forged, closing]))[0] == 1


def test_bad_input():
    with pytest.raises(verify.BadInput, match="loss: row 2"):
        verify.certify({"kind": "matrix", "loss": [[1, 2], [3]]})
    with pytest.raises(verify.BadInput, match="rounds="):
        verify.certify({"kind": "matrix", "loss": [[1]]}, rounds=3)
